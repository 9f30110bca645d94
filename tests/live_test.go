package tests

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

const rise = "MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES high.x AS x PATTERN (low high) WITHIN %s DEFINE high AS x > PREV(x))"

// warned opens a database, and returns the channel that its warnings go to.
func warned(t *testing.T) (*sql.DB, chan string) {
	warnings := make(chan string, 10)
	connector, err := minidb.NewConnector("", minidb.Options{Notice: func(n minidb.Notice) { warnings <- n.Severity + ": " + n.Message }})
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db, warnings
}

// stream starts a query that need not end, and returns a function that waits for its next row of two columns.
func stream(t *testing.T, db *sql.DB, query string, args ...any) func() string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	rows, err := db.QueryContext(ctx, query, args...)
	require.NoError(t, err)
	return func() string {
		if !rows.Next() {
			require.NoError(t, rows.Err())
			return "the end"
		}
		var first, second string
		require.NoError(t, rows.Scan(&first, &second))
		return first + " " + second
	}
}

func TestLiveViewThroughTheDriver(t *testing.T) {
	db, warnings := warned(t)
	dbtest.Run(t, db, "CREATE TABLE t (k text, ts int, x int); CREATE LIVE VIEW v WITH (lateness = 0) AS SELECT x FROM t "+fmt.Sprintf(rise, "5"))
	next := stream(t, db, "SUBSCRIBE v AFTER $1", 0)
	load := func(failure error, ts ...int) error {
		return minidb.Append(t.Context(), db, "t", nil, func(a *minidb.Appender) error {
			for _, at := range ts {
				require.NoError(t, a.Row("a", at, 10*at))
			}
			return failure
		})
	}
	require.Error(t, load(os.ErrInvalid, 7, 8))
	require.NoError(t, load(nil, 2, 1))
	require.Equal(t, "1 20", next())
	require.NoError(t, load(nil, 1))
	require.Equal(t, `WARNING: 1 row came too late for live view "v"`, <-warnings)
	dbtest.Run(t, db, "ALTER LIVE VIEW v ADVANCE TO $1", "infinity")
	require.Equal(t, "the end", next())
}

func TestPatternOverAFollowedFile(t *testing.T) {
	db, warnings := warned(t)
	path := filepath.Join(t.TempDir(), "app.csv")
	log, err := os.Create(path)
	require.NoError(t, err)
	defer func() { require.NoError(t, log.Close()) }()
	write := func(lines string) {
		_, err := log.WriteString(lines)
		require.NoError(t, err)
	}
	// The line at 12:00:01 is late, though it is read together with the line that makes it so.
	write("k,ts,x\na,2025-01-01 12:00:02,2\na,2025-01-01 12:00:00,1\nb,2025-01-01 12:00:09,5\na,2025-01-01 12:00:01,9\n")
	dbtest.Run(t, db, "CREATE TABLE names AS SELECT * FROM (VALUES ('a', 'Ann'), ('b', 'Bob')) AS v (k, name)")
	matches := func(options string) string {
		return fmt.Sprintf("read_csv('%s', follow => true%s) ", path, options) + fmt.Sprintf(rise, "'1 minute'") + " AS m"
	}
	next := stream(t, db, "SELECT name, x FROM names JOIN "+matches(", lateness => '2 seconds'")+" USING (k) LIMIT 2")
	require.Equal(t, "Ann 2", next())
	require.Equal(t, "WARNING: 1 line came too late, and will not be matched", <-warnings)
	write("b,2025-01-01 12:00:10,6\nc,2025-01-01 12:00:12,0\n")
	require.Equal(t, []string{"Bob 6", "the end"}, []string{next(), next()})

	// Only the clock can settle the last line.
	write("c,2025-01-01 12:00:13,1\n")
	next = stream(t, db, "SELECT k, x FROM "+matches(", lateness => '10 milliseconds', idle => '10 milliseconds'")+" WHERE k = 'c'")
	require.Equal(t, "c 1", next())

	dbtest.RequireCode(t, "22023", dbtest.Failure(db, "SELECT * FROM "+matches("")))
	live := matches(", lateness => '1 second'")
	for _, endless := range []string{
		"SELECT * FROM " + live + " ORDER BY x", "SELECT count(*) FROM " + live, "SELECT * FROM names LEFT JOIN " + live + " USING (k)",
		"CREATE TABLE copied AS SELECT * FROM " + live, "INSERT INTO names SELECT k, k FROM " + live, "EXPLAIN ANALYZE SELECT * FROM " + live,
		"SELECT * FROM names WHERE k IN (SELECT k FROM " + live + ")", "COPY (SELECT * FROM " + live + ") TO '" + path + ".out'",
	} {
		require.NotZero(t, dbtest.RequireCode(t, "0A000", dbtest.Failure(db, endless)).Position, endless)
	}
}
