package tests

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
)

var strainFor = flag.Duration("strain", 2*time.Second, "how long TestUnderStrain keeps up its load")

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
	`SELECT sum(m * r)::text FROM (SELECT max(price) OVER (w ROWS 9 PRECEDING) AS m, rank() OVER w AS r FROM ticks WINDOW w AS (PARTITION BY sym ORDER BY ts)) q`,
	`SELECT count(*) || ' ' || sum(a.price - b.price) FROM ticks a JOIN ticks b ON a.ts = b.ts + 1`,
	`SELECT count(*) || ' ' || max(total) FROM (SELECT sum(price) AS total FROM ticks GROUP BY sym, ts / 3) q`,
	`SELECT sym || ts FROM ticks ORDER BY price, sym, ts OFFSET 140000 LIMIT 1`,
	`SELECT count(*) || ' ' || sum(balance) FROM accounts`,
	`SELECT coalesce(sum(n), 0)::text FROM log`,
}

var strainChanges = []string{
	`BEGIN; UPDATE accounts SET balance = balance - 7 WHERE id %% 50 = %[1]d;
	 UPDATE accounts SET balance = balance + 7, note = repeat('x', %[1]d) WHERE id %% 50 = 49 - %[1]d; COMMIT`,
	`INSERT INTO log SELECT i, md5(i::text) FROM generate_series(-%[1]d * 100, %[1]d * 100) AS g(i)`,
	`DELETE FROM log WHERE abs(n) > %[1]d`,
	`DELETE FROM log WHERE %[1]d < 10`,
	`CREATE TEMP TABLE scratch AS SELECT * FROM ticks WHERE ts %% 50 < %[1]d; DROP TABLE scratch`,
	`UPDATE ticks SET price = price WHERE ts %% 500 = %[1]d`,
	`CHECKPOINT /* %d */`,
	`VACUUM /* %d */`,
}

// TestUnderStrain reads and writes from several connections, with a small pool and little memory, and cancels at random moments.
func TestUnderStrain(t *testing.T) {
	before, heapBefore := held(t), heapMB()
	db, err := sql.Open("minidb", filepath.Join(t.TempDir(), "strain.db")+"?shared_buffers=2MB&memory_limit=16MB&threads=3")
	require.NoError(t, err)
	_, err = db.Exec(strainSetup)
	require.NoError(t, err)
	load := &strainLoad{db: db, answers: make([]string, len(strainQueries))}
	for i, query := range strainQueries {
		require.NoError(t, db.QueryRow(query).Scan(&load.answers[i]), query)
	}

	const rounds, clients = 6, 4
	for round := range uint64(rounds) {
		var group sync.WaitGroup
		errs := make([]error, clients)
		for client := range uint64(clients) {
			group.Go(func() { errs[client] = load.run(rand.New(rand.NewPCG(round, client)), *strainFor/rounds) })
		}
		group.Wait()
		require.NoError(t, errors.Join(errs...))
		t.Logf("%d statements done, %d stopped; heap %d MB, %+v", load.done.Load(), load.stopped.Load(), heapMB(), held(t))
		require.Less(t, heapMB(), heapBefore+200)
	}
	require.Positive(t, load.done.Load())
	require.NoError(t, db.Close())
	awaitRelease(t, before, func(now resources) bool { return now.goroutines <= before.goroutines && now.files <= before.files })
}

func heapMB() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc >> 20
}

type strainLoad struct {
	db            *sql.DB
	answers       []string
	done, stopped atomic.Int64
}

func (l *strainLoad) run(random *rand.Rand, duration time.Duration) error {
	for end := time.Now().Add(duration); time.Now().Before(end); {
		timeout := time.Hour
		if random.IntN(2) == 0 {
			timeout = time.Duration(random.Int64N(1 << (16 + random.IntN(12))))
		}
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		err := l.step(ctx, random)
		expired := ctx.Err() != nil
		cancel()
		// A statement may be cancelled, or lose a race with another writer.
		switch failure, ofEngine := errors.AsType[*minidb.Error](err); {
		case err == nil:
			l.done.Add(1)
		case ofEngine && slices.Contains([]string{"57014", "40001"}, failure.Code), expired && errors.Is(err, context.DeadlineExceeded):
			l.stopped.Add(1)
		default:
			return err
		}
	}
	return nil
}

func (l *strainLoad) step(ctx context.Context, random *rand.Rand) error {
	conn, err := l.db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer func() {
		_, _ = conn.ExecContext(context.Background(), "ROLLBACK; DISCARD TEMP")
		_ = conn.Close()
	}()
	if random.IntN(2) == 0 {
		_, err := conn.ExecContext(ctx, fmt.Sprintf(strainChanges[random.IntN(len(strainChanges))], random.IntN(50)))
		return err
	}
	var answer string
	i := random.IntN(len(strainQueries))
	if err := conn.QueryRowContext(ctx, strainQueries[i]).Scan(&answer); err != nil {
		return fmt.Errorf("%s: %w", strainQueries[i], err)
	}
	if answer != l.answers[i] {
		return fmt.Errorf("%s: got %s, want %s", strainQueries[i], answer, l.answers[i])
	}
	return nil
}
