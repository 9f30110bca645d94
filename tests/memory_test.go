package tests

import (
	"runtime/metrics"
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

// In whole batches, each of these queries would hold 400 MB or more.
func TestWideRowsComeInSmallBatches(t *testing.T) {
	const rows = "generate_series(1, 4000) i"
	db := dbtest.Open(t, "?memory_limit=32MB&threads=2")
	dbtest.Run(t, db, "CREATE TABLE long AS SELECT repeat(n::text, 100000) AS body FROM generate_series(1, 2) n")
	for query, expected := range map[string]int64{
		"SELECT sum(length(repeat('x', 100000) || i)) FROM " + rows:                                                          400_014_893,
		"SELECT count(*) FROM " + rows + " WHERE repeat('x', 100000) || i LIKE '%7'":                                         400,
		"SELECT sum(length(CASE WHEN i > 100 THEN repeat('x', 100000) ELSE '' END || i)) FROM " + rows:                       390_014_893,
		"SELECT count(*) FROM " + rows + ", unnest(ARRAY[repeat('x', 100000) || i])":                                         4000,
		"SELECT sum(length((SELECT max(body) || i FROM long))) FROM " + rows:                                                 400_014_893,
		"SELECT sum(length(body)) FROM (SELECT body FROM generate_series(1, 2000) i, long ORDER BY -i) s":                    400_000_000,
		"SELECT sum(n) FROM (SELECT count(*) FILTER (WHERE repeat('x', 100000) || i > '') OVER () AS n FROM " + rows + ") s": 16_000_000,
	} {
		var got int64
		var err error
		peak := peakHeap(func() { err = db.QueryRow(query).Scan(&got) })
		require.NoError(t, err, query)
		assert.Equal(t, expected, got, query)
		assert.Less(t, peak, int64(200), query)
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
