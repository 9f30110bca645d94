package tests

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/minidb/minidb"
)

const strainSetup = `
CREATE TABLE ticks AS SELECT 'S' || i * 7919 % 300 AS sym, i * 104729 % 150001 AS ts, (i * i % 1009)::numeric(8, 2) AS price
FROM generate_series(1::bigint, 150000) AS g(i);
CREATE TABLE accounts (id int PRIMARY KEY, balance bigint, note text);
INSERT INTO accounts SELECT i, 100, '' FROM generate_series(0, 4999) AS g(i);
CREATE TABLE log (n bigint, note text)`

// Each of these gives one text, which the load's changes leave as it is.
var strainQueries = []string{
	`SELECT count(*) || ' ' || sum(low) FROM ticks MATCH_RECOGNIZE (PARTITION BY sym ORDER BY ts MEASURES min(d.price) AS low
	 PATTERN (s d+ u+) DEFINE d AS price < PREV(price), u AS price > PREV(price))`,
	`SELECT count(*) || ' ' || sum(n) FROM ticks MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n ALL ROWS PER MATCH
	 PATTERN (a (b | c)+) WITHIN 50 DEFINE b AS price > a.price, c AS sum(price) < 2000)`,
	`SELECT sum(m * r)::text FROM (SELECT max(price) OVER (w ROWS 9 PRECEDING) AS m, rank() OVER w AS r FROM ticks
	 WINDOW w AS (PARTITION BY sym ORDER BY ts)) q`,
	`SELECT count(*) || ' ' || sum(a.price - b.price) FROM ticks a JOIN ticks b ON a.ts = b.ts + 1`,
	`SELECT count(*) || ' ' || sum(b.ts) FROM ticks a ASOF JOIN ticks b ON a.sym = b.sym AND a.ts > b.ts`,
	`SELECT count(*) || ' ' || sum(b.price) FROM ticks a JOIN ticks b ON b.ts BETWEEN a.ts - 1 AND a.ts + 1`,
	`SELECT sum(ascii(wide))::text FROM (SELECT repeat(md5(ts::text), 5) AS wide FROM ticks ORDER BY 1 OFFSET 70000) q`,
	`SELECT count(*) || ' ' || max(total) FROM (SELECT sum(price) AS total FROM ticks GROUP BY sym, ts / 3) q`,
	`SELECT sym || ts FROM ticks ORDER BY price, sym, ts OFFSET 140000 LIMIT 1`,
	`SELECT count(*) || ' ' || sum(balance) FROM accounts`,
	`SELECT count(*)::text FROM accounts WHERE id IN (7, 2500, 4999)`,
	`SELECT coalesce(sum(n), 0)::text FROM log`,
	`SELECT (count(*) % 100)::text FROM events`,
}

var strainChanges = []string{
	`BEGIN; UPDATE accounts SET balance = balance - 7 WHERE id %% 50 = %[1]d;
	 UPDATE accounts SET balance = balance + 7, note = repeat('x', %[1]d) WHERE id %% 50 = 49 - %[1]d; COMMIT`,
	`BEGIN; DELETE FROM accounts WHERE id %% 50 = %[1]d; INSERT INTO events VALUES (%[1]d, 1e15, 0); ROLLBACK`,
	`INSERT INTO log SELECT i, md5(i::text) FROM generate_series(-%[1]d * 100, %[1]d * 100) AS g(i)`,
	`DELETE FROM log WHERE abs(n) > %[1]d`,
	`DELETE FROM log WHERE %[1]d < 10`,
	`CREATE TEMP TABLE scratch AS SELECT * FROM ticks WHERE ts %% 50 < %[1]d; DROP TABLE scratch`,
	`UPDATE ticks SET price = price WHERE ts %% 500 = %[1]d`,
	`CHECKPOINT /* %d */`,
	`VACUUM /* %d */`,
}

// strainLoad is what the clients of TestUnderStrain do, and what they must find.
type strainLoad struct {
	answers       []string // to strainQueries
	feed          strainFeed
	done, stopped atomic.Int64
}

// run takes random steps for a while, and cancels half of them.
func (l *strainLoad) run(db *sql.DB, random *rand.Rand, duration time.Duration) error {
	for end := time.Now().Add(duration); time.Now().Before(end); {
		timeout := time.Hour
		if random.IntN(2) == 0 {
			timeout = randomDelay(random)
		}
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		err := l.step(ctx, db, random)
		cancel()
		switch {
		case err == nil:
			l.done.Add(1)
		case wasCancelled(ctx, err), sqlState(err) == "40001":
			l.stopped.Add(1)
		default:
			return err
		}
	}
	return nil
}

// randomDelay is as likely to be some microseconds as a tenth of a second.
func randomDelay(random *rand.Rand) time.Duration {
	return time.Duration(random.Int64N(1 << (16 + random.IntN(12))))
}

var errWrongAnswer = errors.New("wrong answer")

// wasCancelled reports whether err comes of ctx's deadline. pgx meets that by closing its socket, which gives errors of many kinds.
func wasCancelled(ctx context.Context, err error) bool {
	deadline, _ := ctx.Deadline()
	code := sqlState(err)
	return time.Now().After(deadline) && (code == "57014" || code == "" && !errors.Is(err, errWrongAnswer))
}

// sqlState returns the code of an error that came from the engine, directly or through the server.
func sqlState(err error) string {
	if failure, ok := errors.AsType[*minidb.Error](err); ok {
		return failure.Code
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

func (l *strainLoad) step(ctx context.Context, db *sql.DB, random *rand.Rand) error {
	conn, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer func() {
		_, _ = conn.ExecContext(context.Background(), "ROLLBACK; DISCARD TEMP")
		_ = conn.Close()
	}()
	switch choice := random.IntN(20); {
	case choice < 10:
		return l.feed.add(ctx, conn, random)
	case choice == 10:
		return l.feed.dropOld(ctx, conn, random)
	case choice < 16:
		change := fmt.Sprintf(strainChanges[random.IntN(len(strainChanges))], random.IntN(50))
		if _, err := conn.ExecContext(ctx, change); err != nil {
			return fmt.Errorf("%s: %w", change, err)
		}
		return nil
	}
	return l.ask(ctx, conn, random.IntN(len(strainQueries)))
}

func (l *strainLoad) ask(ctx context.Context, conn *sql.Conn, query int) error {
	var answer string
	if err := conn.QueryRowContext(ctx, strainQueries[query]).Scan(&answer); err != nil {
		return fmt.Errorf("%s: %w", strainQueries[query], err)
	}
	if answer != l.answers[query] {
		return fmt.Errorf("%s: %w: got %s, want %s", strainQueries[query], errWrongAnswer, answer, l.answers[query])
	}
	return nil
}
