-- Changes over many batches and row groups.
-- regress: default settings only
CREATE TABLE big (id serial PRIMARY KEY, n integer);
INSERT INTO big (n) SELECT n FROM generate_series(1, 70000) AS n;
SELECT count(*) AS out_of_order FROM big WHERE id <> n;
UPDATE big SET n = -n WHERE id % 3 = 0;
DELETE FROM big WHERE id % 5 = 0;
INSERT INTO big SELECT n, 0 FROM generate_series(69001, 71000) AS n ON CONFLICT (id) DO UPDATE SET n = 1;
INSERT INTO big SELECT n % 7, 7 FROM generate_series(1, 10000) AS n ON CONFLICT DO NOTHING RETURNING *;
SELECT count(*), sum(n), sum(id) FROM big;
UPDATE big SET n = 100 / (id - 66001);
SELECT count(*), sum(n), sum(id) FROM big;
