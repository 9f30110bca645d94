package interop

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// ticks has the shape of the benchmark's ticks_ord: 2M rows of a random walk, 48 MB as CSV.
const ticks = `SELECT 'S' || lpad((i // 2000)::text, 4, '0') AS sym, i AS ts,
	(1000000 + sum((hash(i) % 21)::int - 10) OVER (ORDER BY i))::bigint AS price, 1 + hash(-i) % 100 AS vol
	FROM range(2000000) AS r(i) ORDER BY i`

const vShapes = `SELECT count(*)::text FROM '%s' MATCH_RECOGNIZE (
	PARTITION BY sym ORDER BY ts
	MEASURES STRT.ts AS t0, LAST(DOWN.price) AS bottom, count(*) AS len
	AFTER MATCH SKIP TO LAST UP
	PATTERN (STRT DOWN+ UP+)
	DEFINE DOWN AS price < PREV(price), UP AS price > PREV(price))`

// A V has its bottom at each row that is below both its neighbours.
const bottoms = `SELECT count(*) FROM (SELECT 1 FROM '%s' WINDOW w AS (PARTITION BY sym ORDER BY ts)
	QUALIFY price < lag(price) OVER w AND price < lead(price) OVER w)`

// BenchmarkPatternOverCSV alternates a pattern query over a CSV file with DuckDB's load of it, and reports the medians.
func BenchmarkPatternOverCSV(b *testing.B) {
	mini, duck := openBoth(b)
	path := filepath.Join(b.TempDir(), "ticks.csv")
	duck.exec("COPY (%s) TO '%s'", ticks, path)
	info, err := os.Stat(path)
	require.NoError(b, err)
	want := duck.column(bottoms, path)

	var queries, loads []float64
	timed := func(times *[]float64, work func()) {
		start := time.Now()
		work()
		*times = append(*times, float64(time.Since(start).Microseconds())/1000)
	}
	for b.Loop() {
		timed(&queries, func() { require.Equal(b, want, mini.column(vShapes, path)) })
		timed(&loads, func() { duck.exec("CREATE TABLE loaded AS FROM '%s'", path) })
		duck.exec("DROP TABLE loaded")
	}
	median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(info.Size())/1e6, "MB")
	b.ReportMetric(median(queries), "minidb-query-ms")
	b.ReportMetric(median(loads), "duckdb-load-ms")
	b.ReportMetric(median(queries)/median(loads), "ratio")
}
