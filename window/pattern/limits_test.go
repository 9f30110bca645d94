package pattern_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
)

// No two paths of this search agree on their labels, so no memo can help it.
const endless = `SELECT count(*) FROM generate_series(1, 200) AS t(i) MATCH_RECOGNIZE (
	ORDER BY i MEASURES count(*) AS n PATTERN ((A | B)+ C)
	DEFINE C AS string_agg(CLASSIFIER(), '') = 'never')`

func TestEndlessSearchStopsAtTheMemoryLimit(t *testing.T) {
	_, err := run(t, newSession(t), "SET memory_limit = '16MB';"+endless)
	require.ErrorContains(t, err, "the search for a row pattern needs more memory than memory_limit allows")
}

func TestEndlessSearchCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	result, err := newSession(t).Run(ctx, endless)
	if err == nil {
		err = result.Drain()
	}
	require.Equal(t, sqlerr.QueryCanceled, sqlerr.From(err).Code)
}

func TestOnePartitionIsNeverHeldWhole(t *testing.T) {
	s := newSession(t)
	mustRun(t, s, "CREATE TABLE t AS SELECT i, i % 7 AS x FROM generate_series(1, 2100000) AS g(i)")
	require.Equal(t, []string{"299999,7"}, mustRun(t, s, `SET memory_limit = '16MB'; SET threads = 2;
		SELECT count(*), max(n) FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n
		PATTERN (drop rise+) DEFINE drop AS x < PREV(x), rise AS x > PREV(x))`))
}
