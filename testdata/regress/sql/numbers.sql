-- Integers
SELECT 7 / 2 AS a, -7 / 2 AS b, -7 % 2 AS c, 1 << 31 AS d, 5 # 3 AS e, gcd(12, -18), lcm(4, 6), to_hex(-1);
SELECT 32767::smallint + 1::smallint;
SELECT (-9223372036854775808) / -1;
SELECT 3037000500 * 3037000500;
SELECT 1 % 0;
SELECT 2.5::integer AS a, 2.5::float8::integer AS b, (-3.5)::float8::integer AS c, true::integer AS d;

-- Floats
SELECT floor(log(1000::float8)), 10::float8 ^ -5 AS a, exp(1::float8), 0.1::real + 0.2::real AS b, 1.5e10::real AS c;
SELECT 1e308::float8 * 10;
SELECT 1e-308::float8 / 1e100::float8;
SELECT ln(0::float8);
SELECT (-8)::float8 ^ 0.5;
SELECT pg_typeof(nullif(1::real, 2::float8));

-- Numerics
SELECT 1.50 + 2 AS a, 1.50 * 2.0 AS b, 7.5 % 2 AS c, round(2.345, 2), trunc(-2.7), round(1250, -2), 1 / 3.0 AS d;
SELECT 99999999999999999999 * 1000000000000000000 AS a, 9223372036854775807.5 + 0.5 AS b, '0x1F'::numeric AS c;
SELECT sqrt(2.0), ln(10.0), exp(1.0), 1.05 ^ 10 AS power, width_bucket(5.35, 0.024, 10.06, 5);
SELECT 999.995::numeric(5, 2);
SELECT stddev_pop(i) FROM (VALUES (0), (2147483647)) AS t(i);

-- Templates
SELECT '[' || to_char(-1234.5, template) || ']' AS shown
FROM unnest(ARRAY['9,999.99', 'FM99999.99', '000000', '9999.9S', '9999PR', '99', '9.99EEEE']) AS template;
SELECT to_char(1994, 'FMRN'), to_char(23, 'FM99th'), to_number('-1,234.5', 'S9G999D9');
SELECT '-NaN'::float8 AS negative, '+nan'::real AS positive;
SELECT 1::bit varying(3);
SELECT x, width_bucket(x, ARRAY[1, 10, 100]) AS bucket, width_bucket(x, '{}') AS none FROM unnest(ARRAY[0.5, 1, 99.9, 100, NULL]) AS x;
SELECT width_bucket(1, ARRAY[0, NULL]);
SELECT 1e-400::float8;
SELECT to_char(12, 'B999') AS b, to_char('NaN'::float8, '999.9') AS nan, '%' SIMILAR TO '[^]%]' AS bracket;
