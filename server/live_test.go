package server_test

import (
	"bufio"
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSubscriptionsSendEachRowAtOnce(t *testing.T) {
	f := serve(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	writer, reader, copier := f.connect(), f.connect(), f.connect()
	f.exec(writer, `CREATE TABLE t (ts timestamptz, x int); CREATE LIVE VIEW v WITH (lateness = '1 second') AS
		SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES x AS x PATTERN (a) DEFINE a AS x > 0)`)

	// pgx returns from Query only with the first row.
	at := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	f.exec(writer, "INSERT INTO t VALUES ($1, 6), ($2, 7)", at.Add(-time.Hour), at)
	rows, err := reader.Query(ctx, "SUBSCRIBE v AFTER $1", 0)
	require.NoError(t, err)
	copied, into := io.Pipe()
	go func() {
		_, err := copier.PgConn().CopyTo(ctx, into, "COPY (SUBSCRIBE v AFTER 0) TO STDOUT (FORMAT csv)")
		assert.NoError(t, into.CloseWithError(err))
	}()
	lines := bufio.NewScanner(copied)
	next := func() []any {
		var seq, x int
		require.True(t, rows.Next())
		require.NoError(t, rows.Scan(&seq, &x))
		require.True(t, lines.Scan())
		return []any{seq, x, lines.Text()}
	}

	require.Equal(t, []any{1, 6, "1,6"}, next())
	f.exec(writer, "ALTER LIVE VIEW v ADVANCE TO $1", at)
	require.Equal(t, []any{2, 7, "2,7"}, next())
	require.Equal(t, "SELECT 2", f.exec(writer, "SUBSCRIBE v AFTER $1 WAIT $2", 0, time.Hour))

	f.exec(writer, "ALTER LIVE VIEW v ADVANCE TO 'infinity'")
	require.False(t, rows.Next())
	require.NoError(t, rows.Err())
	require.False(t, lines.Scan())
	require.NoError(t, lines.Err())
}
