package tests

import (
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/tests/dbtest"
)

const outOfMemory = "53200"

// peakHeap returns by how many megabytes the live heap grew at most while work ran.
func peakHeap(work func()) int64 {
	live := func() int64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	before, done := live(), make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for peak := before; ; peak = max(peak, live()) {
		select {
		case <-done:
			return (peak - before) >> 20
		case <-time.After(time.Millisecond):
		}
	}
}

// In whole batches, each of these queries would hold 160 MB or more.
func TestWideRowsComeInSmallBatches(t *testing.T) {
	const total = 160_014_893 // the length of all texts that WIDE gives
	spelt := strings.NewReplacer("WIDE", "repeat('x', 40000) || i", "SERIES", "generate_series(1, 4000) i")
	db := dbtest.Open(t, "?memory_limit=16MB&threads=2")
	dbtest.Run(t, db, "CREATE TABLE long AS SELECT repeat(n::text, 40000) AS body FROM generate_series(1, 2) n")
	for _, c := range []struct {
		query    string
		expected int64
	}{
		{"SELECT sum(length(WIDE)) FROM SERIES", total},
		{"SELECT count(*) FROM SERIES WHERE WIDE LIKE '%7'", 400},
		{"SELECT sum(length(CASE WHEN i > 100 THEN WIDE ELSE i::text END)) FROM SERIES", total - 100*40000},
		{"SELECT count(*) FROM SERIES, unnest(ARRAY[WIDE])", 4000},
		{"SELECT sum(length((SELECT max(body) || i FROM long))) FROM SERIES", total},
		{"SELECT max(n) FROM (SELECT count(*) FILTER (WHERE WIDE > '') OVER () AS n FROM SERIES) s", 4000},
		{"SELECT sum(length(body)) FROM (SELECT body FROM generate_series(1, 2000) i, long ORDER BY -i) s", 160_000_000},
		{"SELECT sum(length(m)) FROM (SELECT max(WIDE) AS m FROM SERIES GROUP BY i) s", total},
		{`SELECT sum(length(m)) FROM (SELECT i, WIDE AS body FROM SERIES) s
			MATCH_RECOGNIZE (ORDER BY i MEASURES body AS m PATTERN (a) DEFINE a AS body > '')`, total},
	} {
		var got int64
		var err error
		runtime.GC()
		peak := peakHeap(func() { err = db.QueryRow(spelt.Replace(c.query)).Scan(&got) })
		require.NoError(t, err, c.query)
		assert.Equal(t, c.expected, got, c.query)
		assert.Less(t, peak, int64(100), c.query)
	}
}

func TestShrinkingABatchSkipsNoSerialNumber(t *testing.T) {
	db := dbtest.Open(t, "?memory_limit=8MB")
	dbtest.Run(t, db, "CREATE TABLE t (id serial, n integer, body text)")
	dbtest.Run(t, db, "INSERT INTO t (n, body) SELECT i, repeat('x', 10000) || i FROM generate_series(1, 300) i")
	assert.Equal(t, 300, dbtest.One[int](t, db, "SELECT count(*) FROM t WHERE id = n"))
}

func TestOneValueBeyondTheLimitIsRefused(t *testing.T) {
	db := dbtest.Open(t, "?memory_limit=8MB")
	for _, query := range []string{
		"SELECT length(string_agg(repeat('x', 100000), '')) FROM generate_series(1, 4000)",
		"WITH RECURSIVE r(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM r) SELECT max(length(s)) FROM r",
		"SELECT repeat('x', 3000000) || i, repeat('y', 3000000) || i, repeat('z', 3000000) || i FROM generate_series(1, 2) i",
		"SELECT length(a || a || a || a) FROM (SELECT repeat('x', 3000000) || random() AS a) s",
	} {
		dbtest.RequireCode(t, outOfMemory, dbtest.Failure(db, query))
	}
}

func TestStatementsShareOneBudget(t *testing.T) {
	const runaway = "SET memory_limit = '1TB'; SELECT cardinality(array_agg(i)) FROM generate_series(1, 1000000000000) i"
	db := dbtest.Open(t, "?total_memory_limit=64MB")
	dbtest.RequireCode(t, "55P02", dbtest.Failure(db, "SET total_memory_limit = '1TB'"))
	failures := make([]error, 4)
	var running sync.WaitGroup
	for i := range failures {
		running.Go(func() { failures[i] = dbtest.Failure(db, runaway) })
	}
	running.Wait()
	for _, err := range failures {
		assert.Contains(t, dbtest.RequireCode(t, outOfMemory, err).Message, "total_memory_limit")
	}
	assert.Equal(t, 500_000, dbtest.One[int](t, db, "SELECT cardinality(array_agg(i)) FROM generate_series(1, 500000) i"))
}
