-- A view, then a cart, then a purchase, all of one product.
SELECT count(*), sum(n) FROM shop MATCH_RECOGNIZE (PARTITION BY visitor ORDER BY ts MEASURES count(*) AS n
  AFTER MATCH SKIP TO NEXT ROW PATTERN (seen other*? carted other*? bought)
  DEFINE seen AS kind = 'view', carted AS kind = 'cart' AND sku = seen.sku, bought AS kind = 'buy' AND sku = seen.sku);
