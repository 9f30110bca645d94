-- Names, grouping, ordering and limits.
CREATE TABLE staff (id integer PRIMARY KEY, name text, team text, pay integer);
INSERT INTO staff VALUES (1, 'ann', 'red', 30), (2, 'bob', 'red', 20), (3, 'cy', 'blue', 20), (4, 'di', NULL, NULL), (5, 'ed', 'blue', 50);

SELECT id, id, s.name, pay + 1, pay::text, 1::bigint, lower(name), CASE WHEN true THEN 1 END, (SELECT max(pay) FROM staff) FROM staff s WHERE id = 1;
SELECT public.staff.name, staff.* FROM public.staff WHERE id = 2;
SELECT nam FROM staff;
SELECT staff.name FROM staff s;
SELECT x.name FROM staff;
SELECT * FROM staf;
SELECT uper(name) FROM staff;
SELECT * FROM staff WHERE name = "ann";
SELECT * FROM staff WHERE pay;
SELECT * FROM staff WHERE pay = 'high';
SELECT * FROM staff s(a, b, c, d, e);
SELECT *;

-- ORDER BY prefers an output's name, GROUP BY an input's.
SELECT -id AS id FROM staff ORDER BY id LIMIT 2;
SELECT -id AS id FROM staff ORDER BY id + 0 LIMIT 2;
SELECT pay / 25 AS pay, count(*) FROM staff GROUP BY pay ORDER BY 1, 2;
SELECT pay / 25 AS band, count(*) FROM staff GROUP BY band ORDER BY band DESC NULLS LAST;
SELECT id AS x, pay AS x FROM staff ORDER BY x;
SELECT id FROM staff ORDER BY 2;
SELECT id FROM staff ORDER BY 'id';

SELECT upper(team) || '!', sum(pay) FILTER (WHERE id > 1), count(DISTINCT pay) FROM staff GROUP BY upper(team) HAVING count(*) > 1 ORDER BY min(id);
SELECT name, count(*) FROM staff GROUP BY id ORDER BY id LIMIT 1;
SELECT 1 FROM staff HAVING true;
SELECT count(*) FROM staff WHERE false GROUP BY ();
SELECT name, count(*) FROM staff GROUP BY team;
SELECT (SELECT pay) FROM staff GROUP BY team;
SELECT * FROM staff WHERE sum(pay) > 0;
SELECT sum(count(*)) FROM staff;
SELECT count(*) FROM staff GROUP BY 1;
SELECT lower(DISTINCT name) FROM staff;
SELECT array_agg(DISTINCT pay ORDER BY id) FROM staff;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY pay), string_agg(name, ',' ORDER BY pay DESC, id) FROM staff;

SELECT DISTINCT pay FROM staff ORDER BY pay;
SELECT DISTINCT ON (team) team, name FROM staff ORDER BY team, pay DESC;
SELECT DISTINCT team FROM staff ORDER BY pay;
SELECT DISTINCT ON (team) name FROM staff ORDER BY pay;
SELECT pay FROM staff ORDER BY pay FETCH FIRST 1 ROW WITH TIES;
SELECT id FROM staff ORDER BY id LIMIT (SELECT 2) OFFSET '1';
SELECT id FROM staff LIMIT id;

-- Rows compare field by field.
SELECT (1, 2) < (1, 3), (1, NULL) < (2, 0), (1, NULL) < (1, 0), (1, NULL) = (2, 0), (1, NULL) IS NULL, (1, NULL) IS NOT NULL,
       (1, NULL) IS DISTINCT FROM (1, NULL), (1, 2) IN ((0, 0), (1, 2)), (2, 5) BETWEEN (1, 9) AND (2, 5);
SELECT (1, 2) = (1, 2, 3);
SELECT id, count(DISTINCT (team, pay / 100)) OVER () FROM staff ORDER BY (pay, -id) DESC;
SELECT (SELECT pay / 25), count(*) FROM staff GROUP BY (SELECT pay / 25) ORDER BY (SELECT pay / 25);
SELECT percentile_cont(id / 10.0) WITHIN GROUP (ORDER BY pay) FROM staff;
SELECT 2 BETWEEN SYMMETRIC 3 AND 1, 1 IN (2, NULL), 1 IN ('1', 2.5), nullif(1, 1.0), NULL IS NOT TRUE, 2 = ANY ('{1,2}'), 'ab' LIKE ALL (ARRAY['a%', '%b']);
SELECT CASE WHEN true THEN 1 ELSE 'x'::text END;
SELECT CASE WHEN id > 9 THEN 1 / 0 ELSE 1 END, coalesce(id, 1 / 0) FROM staff WHERE id = 1;

-- Functions that return sets.
SELECT generate_series(1, 3), unnest(ARRAY['a', 'b']), generate_series(1, 3) * 10;
SELECT generate_series(1, generate_series(1, 2));
SELECT unnest(ARRAY[pay, 20]) AS p, count(*) FROM staff GROUP BY p ORDER BY p;
SELECT unnest(ARRAY[id % 2]) AS odd, generate_series(3, count(*)) FROM staff GROUP BY odd;
SELECT unnest(ARRAY[sum(pay)]) FROM staff GROUP BY 1;
SELECT * FROM unnest(ARRAY[1, 2], ARRAY['x']) WITH ORDINALITY;
SELECT * FROM generate_series(TIMESTAMP '2024-01-31', '2024-03-31', '1 month') AS month;
SELECT * FROM upper('a') WITH ORDINALITY AS u, regexp_split_to_table('x y', ' ') AS word;
SELECT * FROM staff WHERE generate_series(1, 2) = id;
SELECT CASE WHEN true THEN generate_series(1, 2) END;

-- Windows.
SELECT id, rank() OVER byteam, sum(pay) OVER (byteam ROWS 1 PRECEDING), lag(pay, 1, 0.5) OVER (ORDER BY id)
FROM staff WINDOW teams AS (PARTITION BY team), byteam AS (teams ORDER BY pay) ORDER BY id;
SELECT team, sum(sum(pay)) OVER (ORDER BY max(id)) FROM staff GROUP BY team ORDER BY 2;
SELECT rank() FROM staff;
SELECT rank() OVER w FROM staff;
SELECT * FROM staff WHERE rank() OVER () = 1;
SELECT sum(rank() OVER ()) FROM staff;
SELECT sum(pay) OVER (w ORDER BY id) FROM staff WINDOW w AS (ORDER BY pay);
SELECT sum(pay) OVER (w) FROM staff WINDOW w AS (ROWS 1 PRECEDING);
SELECT sum(pay) OVER (ORDER BY id, pay RANGE 1 PRECEDING) FROM staff;
SELECT sum(pay) OVER (ORDER BY name RANGE 1 PRECEDING) FROM staff;
SELECT sum(pay) OVER (ROWS id PRECEDING) FROM staff;

-- What PostgreSQL lacks. Ties keep the table's order in every window.
SELECT id, row_number() OVER (ORDER BY id DESC), row_number() OVER (ORDER BY pay) FROM staff ORDER BY id;
SELECT name, rank() OVER (PARTITION BY team ORDER BY pay DESC) AS place FROM staff QUALIFY place = 1 ORDER BY name;
SELECT close, "Open", "open" FROM (SELECT 1 AS "CLOSE", 2 AS "Open", 3 AS open);
SELECT close FROM (SELECT 1 AS "CLOSE", 2 AS "Close");

-- A condition that can fail stays behind the one that guards it, wherever filters are moved.
CREATE TABLE notes AS SELECT * FROM (VALUES ('number', '1', 1), ('word', 'x', 0)) AS v(kind, body, n);
SELECT body FROM (SELECT *, upper(kind) AS label FROM notes) WHERE label = 'NUMBER' AND body::integer = n;
SELECT body FROM (SELECT body FROM notes GROUP BY body HAVING max(n) > 0) WHERE body::integer = 1;
SELECT body FROM (SELECT *, rank() OVER (PARTITION BY body) FROM notes) WHERE n > 0 AND body::integer = 1;
-- A row in the parentheses of VALUES is one value.
VALUES ROW(7, 8);
SELECT x FROM (VALUES (ROW(7, 8))) t(x);
VALUES ((7, 8));
SELECT ROW(NULL) IS DISTINCT FROM NULL;
SELECT a FROM nosuch UNION SELECT 1 ORDER BY 1;
-- With ORDER BY, DISTINCT ON comes before the sets that no key reads.
SELECT DISTINCT ON (a) a, b, generate_series(1, 2) FROM (VALUES (2, 1), (1, 1), (1, 5)) t(a, b) ORDER BY a, b DESC LIMIT 3;
SELECT DISTINCT ON (a) a, generate_series(1, 2) AS g FROM (VALUES (2), (1), (1)) t(a) ORDER BY a, g DESC;
SELECT DISTINCT ON (a % 2) a % 2 AS parity, a, generate_series(1, 2) FROM generate_series(1, 4) a ORDER BY a % 2, -a;
