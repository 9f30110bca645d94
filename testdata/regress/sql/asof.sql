-- ASOF JOIN pairs each left row with the nearest right row.
CREATE TABLE trades (sym text, ts integer, size integer);
CREATE TABLE quotes (sym text, ts integer, price numeric);
INSERT INTO trades VALUES ('a', 5, 1), ('a', 10, 2), ('b', 1, 3), ('b', 7, 4), ('c', 7, 5), ('a', NULL, 6), (NULL, 9, 7);
INSERT INTO quotes VALUES ('a', 10, 1.1), ('a', 3, 1.0), ('b', 2, 2.0), ('b', 2, 2.5), ('b', 9, 2.9), ('a', NULL, 9), (NULL, 1, 9);
SELECT * FROM trades ASOF JOIN quotes USING (sym, ts);
SELECT size, q.* FROM trades t ASOF LEFT JOIN quotes q ON t.sym = q.sym AND t.ts > q.ts;
SELECT size, q.* FROM trades t ASOF LEFT OUTER JOIN quotes q ON q.ts >= t.ts AND t.sym = q.sym;
SELECT size, q.* FROM trades t ASOF INNER JOIN quotes q ON t.ts < q.ts - 1;
-- WHERE tests the pairs. The rest of ON picks the rows to choose from.
SELECT size, price FROM trades ASOF JOIN quotes USING (sym, ts) WHERE price <> 1.1;
SELECT size, price FROM trades t ASOF JOIN quotes q ON t.sym = q.sym AND t.ts >= q.ts AND price <> 1.1;
SELECT size, q.price, later.price FROM trades t ASOF JOIN quotes q USING (sym, ts) ASOF JOIN quotes later ON t.sym = later.sym AND t.ts < later.ts;
SELECT size, q.* FROM trades t ASOF LEFT JOIN quotes q ON t.sym <> q.sym AND t.ts >= q.ts AND t.ts - q.ts < 4;
-- Refusals.
SELECT * FROM trades t ASOF JOIN quotes q ON t.sym = q.sym;
SELECT * FROM trades t ASOF JOIN quotes q ON t.ts BETWEEN q.ts AND q.ts + 3;
SELECT * FROM trades t ASOF JOIN quotes q ON t.ts >= q.ts OR t.sym = q.sym;
SELECT * FROM trades ASOF FULL JOIN quotes USING (ts);
SELECT * FROM trades t ASOF JOIN LATERAL (SELECT t.ts) q USING (ts);
-- Elsewhere asof is a name.
CREATE TABLE asof (asof integer);
INSERT INTO asof VALUES (3);
SELECT asof asof, price FROM asof JOIN quotes ON ts = asof JOIN trades ON size = asof.asof LEFT JOIN (SELECT) b ON true;
SELECT asof.size FROM trades AS asof JOIN quotes USING (sym, ts);
SELECT asof.size FROM trades asof WHERE size = 1;
