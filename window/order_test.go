package window_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
)

func TestEveryRouteToOrderGivesTheSameRows(t *testing.T) {
	d := open(t, 3000)
	d.must("CREATE TABLE up AS SELECT * FROM t WHERE g IS NOT NULL ORDER BY g, id", "CREATE TABLE down AS SELECT * FROM t ORDER BY k DESC")
	for sql, route := range map[string]string{
		"SELECT id, lag(v) OVER (PARTITION BY g ORDER BY id) FROM up WHERE v <> 3":                                     "known",
		"SELECT id, rank() OVER (ORDER BY k DESC) FROM down":                                                           "checked",
		"SELECT id, rank() OVER (PARTITION BY s ORDER BY k) FROM down":                                                 "sorted",
		"SELECT id FROM down ORDER BY s, v DESC LIMIT 70 OFFSET 9":                                                     "top rows kept",
		"SELECT id, sum(r) OVER (ORDER BY s) FROM (SELECT id, s, rank() OVER (PARTITION BY s ORDER BY v) AS r FROM t)": "known",
		`SELECT * FROM up MATCH_RECOGNIZE (PARTITION BY g ORDER BY id MEASURES count(*) AS n ALL ROWS PER MATCH
			AFTER MATCH SKIP TO NEXT ROW PATTERN (a b+) DEFINE b AS k > PREV(k)) ORDER BY g, id`: "sorted",
	} {
		want := d.must("RESET ALL", "SET disable = 'all'", sql)
		require.NotEmpty(t, want)
		plan := d.must("RESET ALL", "SET batch_rows = 16", "SET threads = 3", "EXPLAIN ANALYZE "+sql)
		require.Contains(t, strings.Join(plan, "\n"), "Order: "+route, sql)
		require.Equal(t, want, d.must(sql), sql)
		require.Equal(t, want, d.must("SET memory_limit = '1MB'", sql), sql)
	}
}

func TestALimitStopsAWindowOverEndlessInput(t *testing.T) {
	d := open(t, 30)
	require.Equal(t, []string{"|=2", "|=3"}, d.must("SELECT lead(n) OVER () FROM generate_series(1, 1e15::bigint) AS n LIMIT 2"))
}

// The other workers are waiting for the end of the partition when the one that has it fails.
func TestAnErrorWithinALargePartitionEndsTheQuery(t *testing.T) {
	d := open(t, 20_000)
	d.must("SET batch_rows = 16", "SET threads = 4")
	for _, key := range []string{"id", "k"} {
		_, err := d.query("SELECT sum(1 / (b - 900)) FROM (SELECT lag(a) OVER () AS b FROM (SELECT row_number() OVER (ORDER BY " + key + ") AS a FROM t))")
		require.Equal(t, sqlerr.DivisionByZero, sqlerr.From(err).Code)
	}
}
