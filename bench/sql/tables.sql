-- The benchmark's tables, of {rows} rows each. DuckDB runs them with integer_division set.
-- Only integer arithmetic, so every engine gets the same rows. Each table comes in three layouts:
--   ord   sorted by key and time      mix   keys interleaved, each in time order, as events arrive      shuf   random
CREATE TABLE noise AS
SELECT i,
  ((a * a + 1) % 2147483647 * ((a * a + 1) % 2147483647) + i) % 2147483647 AS h1,
  ((b * b + 2) % 2147483647 * ((b * b + 2) % 2147483647) + i) % 2147483647 AS h2,
  ((c * c + 3) % 2147483647 * ((c * c + 3) % 2147483647) + i) % 2147483647 AS h3
FROM (SELECT i, (i * 48271 + 1) % 2147483647 AS a, (i * 48271 + 2) % 2147483647 AS b, (i * 48271 + 3) % 2147483647 AS c
      FROM generate_series(CAST(0 AS bigint), {rows} - 1) AS s(i)) AS g;
CREATE TABLE ticks AS
SELECT i, h3, 'S' || lpad(CAST(i / 2000 AS text), {digits}, '0') AS sym, i AS ts,
  CAST(1000000 + sum(h1 % 21 - 10) OVER (ORDER BY i ROWS UNBOUNDED PRECEDING) AS bigint) AS price, 1 + h2 % 100 AS vol
FROM noise;
CREATE TABLE events AS
SELECT i, h3, i / 100 AS uid,
  CAST(sum(CASE WHEN h1 % 10 = 0 THEN 1801 + h1 % 3600 ELSE 1 + h1 % 120 END) OVER (ORDER BY i ROWS UNBOUNDED PRECEDING) AS bigint) AS ts,
  CASE WHEN h2 % 20 < 12 THEN 'view' WHEN h2 % 20 < 16 THEN 'search' WHEN h2 % 20 < 18 THEN 'cart'
       WHEN h2 % 20 = 18 THEN 'help' ELSE 'buy' END AS kind
FROM noise;
CREATE TABLE ticks_ord AS SELECT sym, ts, price, vol FROM ticks ORDER BY i;
CREATE TABLE ticks_mix AS SELECT sym, ts, price, vol FROM ticks ORDER BY i % 2000, i;
CREATE TABLE ticks_shuf AS SELECT sym, ts, price, vol FROM ticks ORDER BY h3, i;
CREATE TABLE events_ord AS SELECT uid, ts, kind FROM events ORDER BY i;
CREATE TABLE events_mix AS SELECT uid, ts, kind FROM events ORDER BY i % 100, i;
CREATE TABLE events_shuf AS SELECT uid, ts, kind FROM events ORDER BY h3, i;
-- Row 0 meets the last variable's condition, so noticing that it never occurs is no way out.
CREATE TABLE trap AS SELECT i AS id, least(i, 1) AS v FROM noise ORDER BY i;
-- The same rows with their keys and values in other types. {layout} stands for each of the three.
CREATE TABLE typed_ticks_{layout} AS
SELECT sym, ts / 2000 AS symno, ts / 3 AS trio, CASE WHEN ts < {rows} / 10 * 9 THEN 0 ELSE ts / 2000 END AS skewed,
  ts, TIMESTAMP '2024-01-01' + ts * INTERVAL '1 second' AS moment,
  price, CAST(price AS double precision) AS float_price, CAST(price * 0.01 AS numeric(12, 2)) AS exact_price,
  CASE WHEN ts % 97 > 0 THEN price END AS maybe_price
FROM ticks_{layout};
CREATE TABLE addressed_ticks_{layout} AS
SELECT CAST(md5(sym) AS uuid) AS id, inet '10.0.0.0' + ts / 2000 * 7919 % 16777216 AS ipv4,
  inet '2001:db8::' + ts / 2000 * 7919 % 16777216 AS ipv6, ts, price
FROM ticks_{layout};
CREATE TABLE typed_events_{layout} AS
SELECT uid, 'user-' || lpad(CAST(uid AS text), 8, '0') AS login, ts, TIMESTAMP '2024-01-01' + ts * INTERVAL '1 second' AS moment
FROM events_{layout};
CREATE TABLE paired_events_ord AS SELECT i / 2 AS uid, ts FROM events ORDER BY i;
CREATE TABLE paired_events_mix AS SELECT i / 2 AS uid, ts FROM events ORDER BY i % 2, i;
CREATE TABLE paired_events_shuf AS SELECT i / 2 AS uid, ts FROM events ORDER BY h3, i;
-- The two sides of the joins. Both have one period in each ten units of time.
CREATE TABLE quote_ticks_{layout} AS
SELECT h2 % 100 AS sym, 10 * i + h1 % 10 AS ts, 10 * i + h1 % 10 + h2 % 30 AS ended, h1 % 1000 AS price
FROM noise ORDER BY CASE '{layout}' WHEN 'ord' THEN i WHEN 'mix' THEN h2 % 100 ELSE h3 END, i;
CREATE TABLE trade_ticks_{layout} AS
SELECT h3 % 100 AS sym, 10 * i + h2 % 10 AS ts, 10 * i + h2 % 10 + h1 % 30 AS ended
FROM noise ORDER BY CASE '{layout}' WHEN 'ord' THEN i WHEN 'mix' THEN h3 % 100 ELSE h1 END, i;
-- For conditions that read the match so far, in the types that a CSV file gives. Their partitions grow with the rows.
--   walk  one price series, a row a second      shop  100 visitors, a row about every 30 seconds
CREATE TABLE walk AS
SELECT TIMESTAMP '2024-01-01' + i * INTERVAL '1 second' AS ts,
  CAST((1000000 + sum(h1 % 21 - 10) OVER (ORDER BY i ROWS UNBOUNDED PRECEDING)) / 100.0 AS numeric(12, 2)) AS price
FROM noise ORDER BY i;
CREATE TABLE shop AS
SELECT i / ({rows} / 100) AS visitor, TIMESTAMP '2024-01-01' + (i * 30 + h1 % 30) * INTERVAL '1 second' AS ts,
  CASE WHEN h2 % 20 < 12 THEN 'view' WHEN h2 % 20 < 16 THEN 'search' WHEN h2 % 20 < 18 THEN 'cart'
       WHEN h2 % 20 = 18 THEN 'help' ELSE 'buy' END AS kind,
  'sku-' || h3 % 5000 AS sku, 'city-' || h3 / 5000 % 40 AS city, CAST((1 + h1 % 10000) / 100.0 AS numeric(12, 2)) AS amount
FROM noise ORDER BY i;
