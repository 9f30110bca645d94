CREATE TABLE mixed (id integer, grp text, big bigint, amount numeric(10,2), ratio double precision, word text, day date, at timestamp, flag boolean);
INSERT INTO mixed VALUES
  (1, 'a', 9000000000000000000, 10.50, 2.5, 'Hello, world', '2024-01-31', '2024-01-31 10:00:00.000001', true),
  (2, 'a', 9000000000000000000, 7.25, 3.5, 'it''s 100%', '2024-02-29', '2024-01-31 10:04:59.999999', false),
  (3, 'a', -5, 8.00, -0.5, '', '2023-12-31', '2024-01-31 10:05:00.000001', NULL),
  (4, 'a', 7, 9.75, 'NaN', E'two\nlines\\', '2024-03-10', '2024-02-02 00:00:00', true),
  (5, 'b', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (6, 'b', 0, -2.50, 1e10, ' é,ü ', '1969-07-20', '1969-07-20 20:17:40.5', false),
  (7, 'b', 3, 0.01, 0.1, '42', '2000-01-01', '2000-01-01 00:00:10', true),
  (8, NULL, 4, 3.00, 0, 'a,b,,c', '2000-01-02', '2000-01-01 00:00:20', true);
CREATE TABLE floats (id integer, x double precision, pattern text);
INSERT INTO floats VALUES (1, 0, '%\.com'), (2, 'NaN', 'a\%'), (3, NULL, '\a\\'), (4, '-0', NULL), (5, 'Infinity', '%'), (6, 'NaN', '\_'), (7, -1, 'a');
CREATE TABLE extremes (id integer, micros bigint, tiny numeric(38,30), price numeric(10,2));
INSERT INTO extremes SELECT n, 1700000000000000 + n * 7, n * 0.000000000000000000000000001, n * 1.37 FROM generate_series(1, 1000) AS n;
