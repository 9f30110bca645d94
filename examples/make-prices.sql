-- Makes prices.csv: waves and some noise, as the daily price of an imaginary share.
COPY (
  SELECT DATE '2025-01-01' + i AS day,
         round((100 + i / 12.0 + 3 * sin(i / 11.0) + 5 * sin(i / 2.7) * sin(i / 12.0) ^ 4 + (i * i * 37 % 23 - 11) / 20.0)::numeric, 2) AS price
  FROM generate_series(0, 149) AS s(i)
) TO 'examples/prices.csv' (FORMAT csv, HEADER);
