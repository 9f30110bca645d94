-- Each of these gives the same rows on Trino, in the same order.
SELECT * FROM mixed ORDER BY id;
SELECT id AS "Odd ""name""", 'x'') OR 1=1 --$1' AS "select", E'tab\there\\' || word FROM mixed ORDER BY big DESC, id;
SELECT id, amount::integer, (-amount)::numeric(5,0), id::text AS label, amount::text, at::text, flag::text, flag::integer, day::timestamp, at::date, at::time, word::varchar(3) FROM mixed ORDER BY id;
SELECT id, ratio::bigint, round(ratio), round(ratio::numeric, 2), trunc(ratio), floor(ratio), ceil(ratio), sqrt(abs(ratio)) FROM mixed WHERE id <> 4 ORDER BY id;
SELECT id, -id / 2, -id % 3, amount * amount - 1, amount / 3, 100.0 * id / 7, round(amount, 1), round(amount), trunc(amount), trunc(amount, 1), sign(amount), ratio / 2, id ^ 2 FROM mixed ORDER BY id;
SELECT id, ratio > 3, ratio < 3, ratio = ratio, ratio >= amount, 3 <= ratio, ratio <> 'NaN', ratio IN (2.5, 'NaN') FROM mixed ORDER BY ratio, id;
SELECT id, greatest(big, id), least(big, id, NULL), nullif(id, 3), coalesce(word, grp), CASE grp WHEN 'a' THEN 1 WHEN 'b' THEN 2.5 END, id + 1 BETWEEN 3 AND 5, flag IS NOT TRUE FROM mixed ORDER BY id;
SELECT id, length(word), upper(word), substr(word, 0, 3), substr(word, -1), substr(word, 2, 2), left(word, -2), right(word, 3), right(word, -1), strpos(word, 'l'), btrim(word), ltrim(word, 'H '), replace(word, '', 'x'), replace(word, 'l', 'L'), lpad(word, 5, '*') FROM mixed ORDER BY id;
SELECT id, split_part(word, ',', 2), split_part(word, ',', -1), split_part(word, ',', 9), concat(id, word, flag), id || grp, word LIKE '%0\%', word ILIKE 'hello%', word NOT LIKE '_2' FROM mixed ORDER BY id;
SELECT id, day + 1, day - DATE '2024-01-01', day + INTERVAL '1 month', at - INTERVAL '1 year 2 days 3.5 seconds', at - TIMESTAMP '2024-01-31 10:00', at - day > INTERVAL '10 hours' FROM mixed ORDER BY id;
SELECT id, date_trunc('week', at), date_trunc('hour', at), extract(dow FROM day), extract(year FROM at), extract(epoch FROM at), date_part('minute', at), at::timestamptz FROM mixed ORDER BY id;
SELECT grp, count(*), count(DISTINCT big), sum(big), sum(id), avg(id), avg(amount), max(ratio), min(ratio), bool_and(flag), count(*) FILTER (WHERE flag), string_agg(word, '|' ORDER BY id DESC), array_agg(day ORDER BY id), min_by(id, amount) FROM mixed GROUP BY grp ORDER BY grp DESC;
SELECT count(*), sum(big), avg(id), string_agg(word, ','), array_agg(id) FROM mixed WHERE id < 0;
SELECT array_agg(id), string_agg(grp, '') FROM (SELECT * FROM mixed ORDER BY amount DESC);
SELECT DISTINCT ON (grp) grp, id FROM mixed ORDER BY grp, amount DESC;
SELECT id FROM (SELECT * FROM mixed ORDER BY amount NULLS FIRST) LIMIT 3 OFFSET 1;
SELECT grp FROM mixed ORDER BY grp FETCH FIRST 1 ROW WITH TIES;
SELECT a.id, b.id FROM mixed a FULL JOIN mixed b ON a.big = b.id ORDER BY 1, 2;
SELECT id, (SELECT max(big) FROM mixed), EXISTS (SELECT 1 FROM mixed b WHERE b.big = a.id), id NOT IN (SELECT big FROM mixed), id > ALL (SELECT big FROM mixed WHERE id > 5) FROM mixed a ORDER BY id;
WITH small AS (SELECT id, big FROM mixed WHERE id < 8 ORDER BY id) SELECT id FROM small UNION SELECT big FROM small EXCEPT SELECT 2 ORDER BY 1;
SELECT id, n, e FROM mixed, generate_series(6, id) AS n, unnest(ARRAY[grp, word]) AS e ORDER BY id, n, e;
SELECT id, (ARRAY[id, big])[2], (ARRAY[id])[-1], 7 = ANY (ARRAY[id, big]), 3 < ALL (ARRAY[id, big]), ARRAY(SELECT id FROM mixed ORDER BY amount) FROM mixed ORDER BY id;
SELECT x, row_number() OVER (ORDER BY k), lag(x) OVER (), string_agg(x, '') OVER (ROWS 1 PRECEDING) FROM (VALUES ('p', 2), ('q', 1), ('r', 2), ('s', 1)) AS v(x, k) ORDER BY x;
SELECT id, rank() OVER (ORDER BY grp DESC), ntile(3) OVER (ORDER BY id), lag(big, -1, 0) OVER (ORDER BY id), sum(big) OVER (PARTITION BY grp), avg(id) FILTER (WHERE flag) OVER (ORDER BY id), count(*) OVER (ORDER BY at RANGE INTERVAL '5 minutes' PRECEDING), last_value(flag) IGNORE NULLS OVER (ORDER BY id) FROM mixed ORDER BY id;
-- PREV before a frame's start, and NEXT past its end.
SELECT id, count(*) OVER w, before OVER w, after OVER w FROM mixed WINDOW w AS (ORDER BY id MEASURES PREV(FIRST(amount)) AS before, NEXT(amount + 1) AS after ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING PATTERN (up+) DEFINE up AS amount > PREV(amount)) ORDER BY id;
-- Navigation to a missing row, and RUNNING FIRST ahead of the current one.
SELECT id, missing, third, first_b, label FROM mixed MATCH_RECOGNIZE (ORDER BY id MEASURES PREV(word IS NULL) AS missing, FIRST(id, 2) AS third, FIRST(b.id) AS first_b, CLASSIFIER() AS label ALL ROWS PER MATCH PATTERN ("a"+ PERMUTE(b)) DEFINE "a" AS grp = 'a') ORDER BY id;
SELECT * FROM mixed MATCH_RECOGNIZE (PARTITION BY grp ORDER BY at MEASURES FIRST(id) AS began, count(*) AS n, count(*) FILTER (WHERE u.flag) AS flagged, avg(u.amount) AS mean, MATCH_STATUS() AS status PATTERN (a b*) WITHIN INTERVAL '5 minutes' SUBSET u = (a, b) DEFINE a AS true) ORDER BY began;
SELECT * FROM mixed MATCH_RECOGNIZE (ORDER BY big DESC, id MEASURES FIRST(id) AS began, array_agg(id) AS ids AFTER MATCH SKIP TO NEXT ROW PATTERN (a+) WITHIN 4 DEFINE a AS id IN (SELECT id FROM mixed)) ORDER BY began;
SELECT id, twin, n, ARRAY[big] = ARRAY[NULL::bigint] FROM (SELECT id, id AS twin, big FROM mixed ORDER BY big) MATCH_RECOGNIZE (ORDER BY id MEASURES count(*) AS n ALL ROWS PER MATCH PATTERN (a+) WITHIN 3 DEFINE a AS true) ORDER BY id;
