CREATE TABLE ticks AS SELECT n AS at, n * 10 AS close FROM generate_series(1, 9) AS n;

-- A cursor lives in a transaction, and sees the rows as they were when it was declared.
DECLARE c CURSOR FOR TABLE ticks;
BEGIN;
DECLARE c NO SCROLL CURSOR WITHOUT HOLD FOR SELECT at, close FROM ticks ORDER BY at;
DELETE FROM ticks WHERE at > 1;
FETCH c;
FETCH NEXT FROM c;
FETCH FORWARD 2 IN c;
MOVE 1 c;
FETCH RELATIVE 2 c;
SELECT name, is_holdable FROM pg_cursors;
FETCH ALL c;
FETCH c;
CLOSE c;
FETCH c;
ROLLBACK;

-- Only as much is computed as is fetched.
BEGIN;
DECLARE endless CURSOR FOR SELECT * FROM generate_series(1, 1000000000000000) AS n;
FETCH 2 FROM endless;
SAVEPOINT s;
DECLARE later CURSOR FOR SELECT 1;
ROLLBACK TO s;
SELECT name FROM pg_cursors;
DECLARE endless CURSOR FOR SELECT 1;
ROLLBACK TO s;
FETCH 1 FROM endless;
COMMIT;
FETCH 1 FROM endless;

-- One WITH HOLD outlasts a commit, but not the rollback of the transaction that declared it.
DECLARE held CURSOR WITH HOLD FOR SELECT at FROM ticks ORDER BY at DESC;
BEGIN;
DECLARE lost CURSOR WITH HOLD FOR SELECT 1;
FETCH 2 held;
ROLLBACK;
FETCH held;
FETCH lost;
CLOSE ALL;
SELECT count(*) FROM pg_cursors;

-- Cursors only move forward.
DECLARE c SCROLL CURSOR FOR SELECT 1;
FETCH BACKWARD 1 FROM c;
FETCH -1 FROM c;
FETCH SIDEWAYS FROM c;
