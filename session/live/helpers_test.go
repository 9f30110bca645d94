package live_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/storage/vfs"
)

// client is a session, with the warnings that it has had.
type client struct {
	*session.Session
	t        testing.TB
	warnings []string
}

func tryOpen(fs vfs.FS, path string, assignments ...string) (*session.Database, error) {
	values := settings.Defaults()
	values.Pool.Size, values.Pool.Heap, values.Threads = 2<<20, true, 3
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		if err := values.Configure(name, value); err != nil {
			return nil, err
		}
	}
	return session.OpenOn(fs, path, values)
}

// open returns a client of a database that is closed when the test ends.
func open(t testing.TB, fs vfs.FS, path string, assignments ...string) *client {
	db, err := tryOpen(fs, path, assignments...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() }) // some tests have broken the disk
	return connect(t, db)
}

func connect(t testing.TB, db *session.Database) *client {
	c := &client{t: t}
	var err error
	c.Session, err = db.NewSession(session.Options{Notice: func(n session.Notice) { c.warnings = append(c.warnings, n.Message) }})
	require.NoError(t, err)
	return c
}

func (c *client) another() *client { return connect(c.t, c.Database()) }

// lines returns a line for each row of a batch, with its values separated by bars.
func lines(batch *vector.Batch, result *session.Result) (rows []string) {
	for row := range batch.Len {
		var values []string
		for _, column := range batch.Cols {
			values = append(values, textio.Format(column.Value(row), result.Zone))
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return rows
}

func (c *client) try(sql string) (rows []string, err error) {
	result, err := c.Run(context.Background(), sql)
	for err == nil {
		var batch *vector.Batch
		if batch, err = result.Next(); batch == nil {
			break
		}
		rows = append(rows, lines(batch, result)...)
	}
	return rows, err
}

func (c *client) do(sql string) []string {
	c.t.Helper()
	rows, err := c.try(sql)
	require.NoError(c.t, err, sql)
	return rows
}

func (c *client) one(sql string) string {
	c.t.Helper()
	rows := c.do(sql)
	require.Len(c.t, rows, 1, sql)
	return rows[0]
}

// subscription is a SUBSCRIBE that is read a row at a time.
type subscription struct {
	t      testing.TB
	result *session.Result
	unread []string
}

func (c *client) subscribe(ctx context.Context, sql string) *subscription {
	// A match that never comes is to fail the test, and not hang it.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	c.t.Cleanup(cancel)
	result, err := c.Run(ctx, sql)
	require.NoError(c.t, err)
	return &subscription{t: c.t, result: result}
}

// next returns the empty string at the end.
func (s *subscription) next() string {
	if len(s.unread) == 0 {
		batch, err := s.result.Next()
		require.NoError(s.t, err)
		if batch == nil {
			return ""
		}
		s.unread = lines(batch, s.result)
	}
	row := s.unread[0]
	s.unread = s.unread[1:]
	return row
}

// dumpAndRestore returns a client of a new database, into which a live view v of a table has been restored.
func (c *client) dumpAndRestore(fs vfs.FS, path, createTable, query string) *client {
	restored := open(c.t, fs, path)
	restored.do(createTable)
	require.NoError(c.t, c.DumpLiveView(context.Background(), "v", query, func(statement string) error {
		_, err := restored.try(statement)
		return err
	}))
	return restored
}
