package live_test

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

const createPairs = `CREATE TABLE t (k text, ts int, x int);
	CREATE LIVE VIEW v WITH (lateness = 0) AS SELECT * FROM t MATCH_RECOGNIZE (
	PARTITION BY k ORDER BY ts MEASURES b.ts AS ts PATTERN (a b) WITHIN 10 DEFINE a AS x = 1, b AS 4 / x = 2)`

func pairs(t *testing.T) *client {
	c := open(t, nil, "")
	c.do(createPairs)
	return c
}

func TestSubscriberStartsWithTheNextMatchAndEndsWithTheView(t *testing.T) {
	writer := pairs(t)
	writer.do("INSERT INTO t VALUES ('a', 1, 1), ('a', 2, 2)")
	reader := writer.another()
	reader.do("BEGIN; TABLE v")
	matches := reader.subscribe(t.Context(), "SUBSCRIBE v")
	go func() {
		_, err := writer.try(`INSERT INTO t VALUES ('b', 3, 1); INSERT INTO t VALUES ('b', 4, 2); ALTER LIVE VIEW v RENAME TO w;
			INSERT INTO t VALUES ('c', 5, 1), ('c', 6, 2); ALTER LIVE VIEW w ADVANCE TO 'infinity'`)
		assert.NoError(t, err)
	}()
	require.Equal(t, []string{"2|b|4", "3|c|6", ""}, []string{matches.next(), matches.next(), matches.next()})
	require.Equal(t, "SELECT 2", matches.result.Tag())
}

func TestSubscriberHoldsNoSnapshot(t *testing.T) {
	writer := pairs(t)
	reader := writer.another()
	reader.BeginImplicit()
	reader.do("INSERT INTO t VALUES ('a', 1, 1)")
	matches := reader.subscribe(t.Context(), "SUBSCRIBE v")
	require.False(t, reader.HoldsTransaction())
	writer.do("SET lock_timeout = '1ms'; INSERT INTO t VALUES ('a', 2, 2)")
	require.Equal(t, "1|a|2", matches.next())
}

func TestWaitEndsWithTheFirstMatches(t *testing.T) {
	writer := pairs(t)
	reader := writer.another()
	require.Empty(t, reader.do("SUBSCRIBE v AFTER 0 WAIT '1 millisecond'"))
	matches := reader.subscribe(t.Context(), "SUBSCRIBE v AFTER 0 WAIT '1 hour'")
	writer.do("INSERT INTO t VALUES ('a', 1, 1), ('a', 2, 2)")
	require.Equal(t, "1|a|2", matches.next())
	writer.do("INSERT INTO t VALUES ('a', 3, 1), ('a', 4, 2)")
	require.Empty(t, matches.next())
}

func TestSubscriberHearsOfErrorsAndOfADrop(t *testing.T) {
	writer := pairs(t)
	reader := writer.another()
	matches := reader.subscribe(t.Context(), "SUBSCRIBE v")
	writer.do("INSERT INTO t VALUES ('a', 1, 1), ('a', 2, 0), ('a', 3, 1), ('a', 4, 2)")
	require.Equal(t, "1|a|4", matches.next())
	warnings := []string{`error in live view "v": division by zero (k = 'a')`}
	require.Equal(t, warnings, reader.warnings)
	require.Equal(t, warnings, writer.warnings)
	writer.do("DROP LIVE VIEW v; DROP TABLE t; " + createPairs)
	_, err := matches.result.Next()
	require.ErrorContains(t, err, `live view "v" was dropped`)
}

func TestSubscriptionCanBeStopped(t *testing.T) {
	c := pairs(t)
	ctx, cancel := context.WithCancel(t.Context())
	matches := c.subscribe(ctx, "SUBSCRIBE v")
	time.AfterFunc(time.Millisecond, cancel)
	_, err := matches.result.Next()
	require.Equal(t, sqlerr.QueryCanceled, sqlerr.From(err).Code)

	matches = c.subscribe(t.Context(), "SUBSCRIBE v")
	time.AfterFunc(time.Millisecond, func() { assert.NoError(t, c.Database().Close()) })
	_, err = matches.result.Next()
	require.Error(t, err)
}

func TestSubscriptionToAReadOnlyFileEnds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	c := open(t, nil, path)
	c.do(createPairs + "; INSERT INTO t SELECT 'k', i, 1 + i % 2 FROM generate_series(0, 299999) AS i; DELETE FROM v WHERE seq % 2 = 0")
	require.NoError(t, c.Database().Close())
	rows := open(t, nil, path, "read_only=on").do("SUBSCRIBE v AFTER 10")
	require.Len(t, rows, 75000-5)
	require.Equal(t, []string{"11|k|21", "149999|k|299997"}, []string{rows[0], rows[len(rows)-1]})
}

const createUnpaid = `CREATE TABLE t (id int, ts timestamptz, kind text);
	CREATE LIVE VIEW v WITH (lateness = '10 milliseconds', idle = '30 milliseconds') AS SELECT * FROM t MATCH_RECOGNIZE (
	PARTITION BY id ORDER BY ts MEASURES MATCH_STATUS() AS status ONE ROW PER MATCH SHOW TIMEOUT MATCHES
	PATTERN (ordered paid) WITHIN '100 milliseconds' DEFINE ordered AS kind = 'order', paid AS kind = 'pay')`

func TestIdleGivesAQuietSourceItsTimeouts(t *testing.T) {
	fs := crashfs.New(1)
	c := open(t, fs, "db")
	c.do(createUnpaid + "; INSERT INTO t VALUES (1, '2020-01-01', 'order')")
	require.Equal(t, []string{"1|1|timeout"}, c.do("SUBSCRIBE v AFTER 0 WAIT '1 minute'"))

	c.do("INSERT INTO t VALUES (2, '2020-01-02', 'order')")
	c = open(t, fs.PowerCut(), "db")
	require.Equal(t, []string{"2|2|timeout"}, c.do("SUBSCRIBE v AFTER 1 WAIT '1 minute'"))
	require.Equal(t, "t", c.one("SELECT watermark::timestamptz BETWEEN '2020-01-02' AND '2020-01-02 00:10' FROM live_views"))
}

// TestStateLevelsOff gives a view ever new keys, of which each leaves an attempt open for a while.
func TestStateLevelsOff(t *testing.T) {
	fs := crashfs.New(1)
	c := open(t, fs, "db")
	c.do(createPairs)
	load := func(from, to int) (largest int) {
		for step := from; step < to; step++ {
			c.do(fmt.Sprintf("INSERT INTO t SELECT 'key ' || i, i / 500, 1 FROM generate_series(%d * 5000, %[1]d * 5000 + 4999) AS i", step))
			c.do("TRUNCATE t; CHECKPOINT")
			largest = max(largest, len(fs.Files()["db"]))
		}
		return largest
	}
	early, late := load(0, 15), load(15, 45)
	require.Equal(t, "5000|5000", c.one("SELECT open_keys, held_rows FROM live_views"))
	require.LessOrEqual(t, late, early*3/2)
}

func TestStateBeyondMemoryGoesToDisk(t *testing.T) {
	c := open(t, nil, "", "memory_limit=16MB")
	c.do(`CREATE TABLE t (k int, ts int, note text);
		CREATE LIVE VIEW v WITH (lateness = 20000) AS SELECT * FROM t MATCH_RECOGNIZE (
		PARTITION BY k ORDER BY ts MEASURES sum(length(note)) AS bytes PATTERN (other+ last) DEFINE other AS note <> '', last AS note = '')`)
	for step := range 6 {
		c.do(fmt.Sprintf("INSERT INTO t SELECT i %% 5000, i, repeat(i::text, 200) FROM generate_series(%d * 10000, %[1]d * 10000 + 9999) AS i", step))
	}
	require.Equal(t, "60000", c.one("SELECT held_rows FROM live_views"))
	c.do("INSERT INTO t SELECT i, 100000, '' FROM generate_series(0, 4999) AS i; ALTER LIVE VIEW v ADVANCE TO 100000")
	require.Equal(t, c.one("SELECT 5000, sum(length(note)), 0 FROM t"), c.one("SELECT count(*), sum(bytes), (SELECT held_rows FROM live_views) FROM v"))
}

func TestKeysBeyondMemoryGoToDisk(t *testing.T) {
	const keys, limit = 300_000, 16 << 20
	c := open(t, nil, "", fmt.Sprintf("memory_limit=%dB", limit))
	c.do(createPairs)
	load := func(x int) {
		for from := 0; from < keys; from += keys / 10 {
			c.do(fmt.Sprintf("INSERT INTO t SELECT 'key ' || i, 1, %d FROM generate_series(%d, %d) AS i", x, from+1, from+keys/10))
		}
	}
	before := liveHeap()
	load(1)
	require.Equal(t, fmt.Sprint(keys), c.one("SELECT open_keys FROM live_views"))
	require.Less(t, liveHeap()-before, int64(limit))
	load(2)
	require.Equal(t, fmt.Sprint(keys, "|0"), c.one("SELECT matches, open_keys FROM live_views"))
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// TestShardsChangeNothingButTheOrder divides keys that are in mid-match. Every seventh key raises an error.
func TestShardsChangeNothingButTheOrder(t *testing.T) {
	run := func(threads string) (matches, warnings []string) {
		c := open(t, nil, "", "threads="+threads)
		c.do(createPairs + "; INSERT INTO t SELECT i, 1, 1 FROM generate_series(1, 500) AS i")
		c.do("INSERT INTO t SELECT i, 2, 1 FROM generate_series(501, 7000) AS i")
		c.do("INSERT INTO t SELECT i, 3, CASE WHEN i % 7 > 0 THEN 2 ELSE 0 END FROM generate_series(1, 7000) AS i")
		require.Equal(t, "6000|1000|0", c.one("SELECT matches, errors, open_keys FROM live_views"))
		return c.do("SELECT * FROM v ORDER BY seq"), c.warnings
	}
	matches, warnings := run("4")
	again, warningsAgain := run("4")
	require.Equal(t, matches, again)
	require.Equal(t, warnings, warningsAgain)
	alone, _ := run("1")
	require.Equal(t, slices.Sorted(slices.Values(alone)), slices.Sorted(slices.Values(matches)))
}

// TestLongAttemptsAreNotSearchedForEachRow counts the rows that the matcher is handed.
func TestLongAttemptsAreNotSearchedForEachRow(t *testing.T) {
	for name, rule := range map[string]string{
		"session": "(a b*) DEFINE b AS ts <= PREV(ts) + 2",
		"gap":     "(a other*? b) WITHIN 1000000 DEFINE a AS ts = 0, b AS x = 1",
		"same":    "(a other*? b) WITHIN 1000000 DEFINE a AS ts = 0, b AS ts > 0 AND x = a.x + 1",
		"sum":     "(a other*? b) WITHIN 1000000 DEFINE a AS ts = 0, b AS sum(x) > 0",
	} {
		c := open(t, nil, "")
		c.do("CREATE TABLE t (ts int, x int); CREATE LIVE VIEW v WITH (lateness = 0) AS " +
			"SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN " + rule + ")")
		const rows = 500
		for ts := range rows {
			c.do(fmt.Sprintf("INSERT INTO t VALUES (%d, 0)", ts))
		}
		require.Less(t, c.Database().LiveViews().RowsSearched(), int64(4*rows), name)
		c.do(fmt.Sprintf("INSERT INTO t VALUES (%d, 1); ALTER LIVE VIEW v ADVANCE TO %d", rows, rows+3))
		require.Equal(t, fmt.Sprint(rows+1), c.one("TABLE v"), name)
	}
}

func TestHeldTextsSurviveAReopening(t *testing.T) {
	fs := crashfs.New(1)
	c := open(t, fs, "db")
	const rule = `SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts
		MEASURES md5(string_agg(coalesce(few, '?') || many, ' ')) AS taken PATTERN (a+ z) DEFINE z AS few = 'z')`
	c.do("CREATE TABLE t (k int, ts int, few text, many text); CREATE LIVE VIEW v WITH (lateness = 100) AS " + rule)
	// The second column outgrows its dictionary in the second commit.
	for step := range 3 {
		c.do(fmt.Sprintf(`INSERT INTO t SELECT i %% 7, i, nullif(chr(97 + i %% 5), 'c'), 'text ' || i
			FROM generate_series(%d * 3000, %[1]d * 3000 + 2999) AS i`, step))
	}
	c = open(t, fs.PowerCut(), "db")
	c.do("INSERT INTO t SELECT k, 9000, 'z', '' FROM generate_series(0, 6) AS k; ALTER LIVE VIEW v ADVANCE TO 'infinity'")
	require.Len(t, c.do("TABLE v"), 7)
	require.ElementsMatch(t, c.do(rule), c.do("TABLE v"))
}

func TestTrackerOutlastsChangesThatLeaveTheColumnsAlone(t *testing.T) {
	c := pairs(t)
	before := c.Database().LiveViews().Tracker()
	c.do("ALTER TABLE t ALTER x SET DEFAULT 1; INSERT INTO t VALUES ('a', 1); BEGIN; INSERT INTO t VALUES ('a', 2); ROLLBACK")
	c.do("INSERT INTO t VALUES ('a', 2, 2)")
	require.Same(t, before, c.Database().LiveViews().Tracker())
	require.Equal(t, "a|2", c.one("TABLE v"))
}

func TestOverlappingFunnelsAreNotSearchedForEachNewAttempt(t *testing.T) {
	c := open(t, nil, "")
	c.do(`CREATE TABLE t (ts int, kind text, item int);
		CREATE LIVE VIEW v WITH (lateness = 0) AS SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n
		AFTER MATCH SKIP TO NEXT ROW PATTERN (seen other*? carted other*? bought) WITHIN 1000000
		DEFINE seen AS kind = 'view', carted AS kind = 'cart' AND item = seen.item, bought AS kind = 'buy' AND item = carted.item);
		INSERT INTO t VALUES (0, 'view', 0), (1, 'cart', 1), (2, 'buy', 0)`)
	const rows = 500
	for ts := 3; ts < rows; ts++ {
		c.do(fmt.Sprintf("INSERT INTO t VALUES (%d, 'view', %[1]d)", ts))
	}
	require.Less(t, c.Database().LiveViews().RowsSearched(), int64(4*rows))
	c.do(fmt.Sprintf("INSERT INTO t VALUES (%d, 'cart', 0), (%d, 'buy', 0)", rows, rows+1))
	require.Equal(t, fmt.Sprint(rows+2), c.one("TABLE v"))
}
