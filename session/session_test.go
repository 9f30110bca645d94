package session_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/rowset"
	"github.com/minidb/minidb/session/settings"
)

func open(t testing.TB, path string, assignments ...string) *session.Database {
	values := settings.Defaults()
	values.Pool.Size, values.Pool.Heap = 4<<20, true
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		require.NoError(t, values.Configure(name, value))
	}
	db, err := session.Open(path, values)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

type client struct {
	*session.Session
	t testing.TB
}

func connect(t testing.TB, db *session.Database) client {
	s, err := db.NewSession(session.Options{})
	require.NoError(t, err)
	return client{s, t}
}

// read returns a result's remaining values, separated by spaces.
func read(result *session.Result) (string, error) {
	var values []string
	for {
		batch, err := result.Next()
		if batch == nil {
			return strings.Join(values, " "), err
		}
		for row := range batch.Len {
			for _, column := range batch.Cols {
				values = append(values, textio.Format(column.Value(row), result.Zone))
			}
		}
	}
}

func (c client) try(sql string, params ...vector.Value) (string, error) {
	result, err := c.Run(context.Background(), sql, params...)
	if err != nil {
		return "", err
	}
	return read(result)
}

func (c client) do(sql string, params ...vector.Value) string {
	c.t.Helper()
	values, err := c.try(sql, params...)
	require.NoError(c.t, err, sql)
	return values
}

func (c client) fails(code sqlerr.Code, sql string) {
	c.t.Helper()
	_, err := c.try(sql)
	requireCode(c.t, code, err)
}

func requireCode(t testing.TB, code sqlerr.Code, err error) {
	t.Helper()
	var known *sqlerr.Error
	require.ErrorAs(t, err, &known)
	require.Equal(t, code, known.Code, known.Message)
}

func (c client) start(sql string) *session.Result {
	c.t.Helper()
	result, err := c.Run(context.Background(), sql)
	require.NoError(c.t, err)
	return result
}

func TestIsolation(t *testing.T) {
	db := open(t, "")
	a, b := connect(t, db), connect(t, db)
	a.do("CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE other (n integer)")

	assert.Equal(t, "1", a.do("BEGIN; TABLE t"))
	b.do("UPDATE t SET n = 2")
	assert.Equal(t, "1", a.do("TABLE t"))
	a.fails(sqlerr.SerializationFailure, "UPDATE t SET n = n + 10")
	a.do("ROLLBACK")

	a.do("BEGIN; TABLE t")
	b.do("INSERT INTO other VALUES (1)")
	assert.Equal(t, "12", a.do("UPDATE t SET n = n + 10 RETURNING n"), "a change to a table that was not read is no conflict")
	assert.Equal(t, "2", b.do("TABLE t"))
	a.do("COMMIT")

	assert.Equal(t, "12", a.do("BEGIN ISOLATION LEVEL READ COMMITTED; TABLE t"))
	b.do("UPDATE t SET n = 3")
	assert.Equal(t, "3", a.do("TABLE t"))
	b.do("UPDATE t SET n = 4")
	assert.Equal(t, "14", a.do("UPDATE t SET n = n + 10 RETURNING n"))
}

func TestSavepointBeforeTheFirstChangeKeepsOthersCommits(t *testing.T) {
	db := open(t, "")
	a, b := connect(t, db), connect(t, db)
	a.do("CREATE TABLE t (n integer); BEGIN; SAVEPOINT s")
	b.do("INSERT INTO t VALUES (1)")
	a.do("INSERT INTO t VALUES (2); ROLLBACK TO s; INSERT INTO t VALUES (3); COMMIT")
	assert.Equal(t, "1 3", b.do("TABLE t"))
}

func TestOneWriter(t *testing.T) {
	db := open(t, "", "lock_timeout=1ms")
	a, b := connect(t, db), connect(t, db)
	a.do("CREATE TABLE t (n integer); BEGIN; INSERT INTO t VALUES (1)")
	b.fails(sqlerr.LockNotAvailable, "INSERT INTO t VALUES (2)")
	b.do("CREATE TEMP TABLE mine AS SELECT 1; CREATE VIEW of_mine AS TABLE mine")
	a.fails(sqlerr.UndefinedTable, "TABLE mine")
	assert.Equal(t, session.Failed, a.Status())
	b.do("INSERT INTO t VALUES (2)")
}

func TestTransfersKeepTheTotal(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "bank.db"))
	connect(t, db).do("CREATE TABLE account AS SELECT id, 100 AS balance FROM generate_series(0, 9) AS id")
	var clients sync.WaitGroup
	for worker := range int64(4) {
		c := connect(t, db)
		clients.Go(func() {
			for i := range int64(20) {
				_, err := c.try(`BEGIN; UPDATE account SET balance = balance - 7 WHERE id = $1;
					UPDATE account SET balance = balance + 7 WHERE id = $2; COMMIT`, vector.IntValue(worker), vector.IntValue(i%10))
				assert.NoError(t, err)
				total, err := c.try("SELECT sum(balance) FROM account")
				assert.NoError(t, err)
				assert.Equal(t, "1000", total)
			}
		})
	}
	clients.Wait()
}

func TestOpenResults(t *testing.T) {
	c := connect(t, open(t, "", "batch_rows=2"))
	c.do("CREATE TABLE t AS SELECT * FROM generate_series(1, 6)")

	first := c.start("TABLE t")
	held, err := first.Next()
	require.NoError(t, err)
	failing := c.start("SELECT 1 / (generate_series - 6) FROM t")
	c.do("DELETE FROM t WHERE generate_series > 1")
	assert.Equal(t, []int64{1, 2}, held.Cols[0].Data, "a batch stays valid until its own result moves on")
	rest, err := read(first)
	require.NoError(t, err)
	assert.Equal(t, "3 4 5 6", rest)
	assert.Equal(t, "SELECT 6", first.Tag())
	_, err = read(failing)
	requireCode(t, sqlerr.DivisionByZero, err)

	before := c.start("BEGIN; TABLE t")
	c.do("SAVEPOINT s; INSERT INTO t VALUES (2)")
	after, last := c.start("TABLE t"), c.start("ROLLBACK TO s; TABLE t")
	_, err = read(after)
	requireCode(t, sqlerr.InvalidCursorState, err)
	rest, err = read(before)
	require.NoError(t, err)
	assert.Equal(t, "1", rest)
	c.do("COMMIT")
	_, err = read(last)
	requireCode(t, sqlerr.InvalidCursorState, err)
}

func TestClosingAResultEarlyIsNoFailure(t *testing.T) {
	c := connect(t, open(t, "", "threads=4"))
	c.do("CREATE TABLE t AS SELECT * FROM generate_series(1, 300000) AS n; BEGIN")
	for _, sql := range []string{"TABLE t", "WITH w AS MATERIALIZED (TABLE t) SELECT * FROM w JOIN w AS v USING (n)", "SELECT lag(n) OVER () FROM t"} {
		result := c.start(sql)
		_, err := result.Next()
		require.NoError(t, err)
		result.Close()
		require.Equal(t, session.InTransaction, c.Status(), sql)
	}
}

func TestTemporaryViewOfWhatAnotherSessionReplaces(t *testing.T) {
	db := open(t, "")
	a, b := connect(t, db), connect(t, db)
	a.do("CREATE TABLE t (x integer); CREATE VIEW v AS SELECT 1 AS x, 2 AS y; CREATE TEMP VIEW of_t AS TABLE t; CREATE TEMP VIEW of_v AS TABLE v")
	b.do("DROP TABLE t; DROP VIEW v; CREATE VIEW v AS SELECT 1 AS x")
	a.fails(sqlerr.UndefinedTable, "TABLE of_t")
	a.fails(sqlerr.UndefinedColumn, "TABLE of_v")
	b.do("CREATE TABLE t (z integer)")
	a.fails(sqlerr.UndefinedColumn, "TABLE of_t")
}

func TestCloseStopsEverything(t *testing.T) {
	db := open(t, "")
	reader, writer := connect(t, db), connect(t, db)
	writer.do("CREATE TABLE t AS SELECT * FROM generate_series(1, 200000); BEGIN; DELETE FROM t")
	rows := reader.start("TABLE t")
	_, err := rows.Next()
	require.NoError(t, err)

	var running sync.WaitGroup
	for _, sql := range []string{"SELECT pg_sleep(3600)", "INSERT INTO t VALUES (0)", "SELECT sum(n) FROM generate_series(1, 1e15::bigint) AS n"} {
		c := connect(t, db)
		running.Go(func() {
			_, err := c.try(sql)
			assert.ErrorIs(t, err, session.ErrClosed, sql)
		})
	}
	require.NoError(t, db.Close())
	running.Wait()

	_, err = rows.Next()
	assert.ErrorIs(t, err, session.ErrClosed)
	rows.Close()
	writer.fails(sqlerr.ConnectionDoesNotExist, "COMMIT")
	_, err = db.NewSession(session.Options{})
	assert.ErrorIs(t, err, session.ErrClosed)
}

func TestCancelledContext(t *testing.T) {
	c := connect(t, open(t, ""))
	ctx, cancel := context.WithCancel(t.Context())
	result, err := c.Run(ctx, "SELECT * FROM generate_series(1, 1e15::bigint)")
	require.NoError(t, err)
	cancel()
	err = result.Drain()
	requireCode(t, sqlerr.QueryCanceled, err)
	assert.ErrorIs(t, err, context.Canceled)
	c.do("BEGIN")
	_, err = c.Run(ctx, "ROLLBACK")
	assert.NoError(t, err, "nothing keeps a transaction from being given up")
}

func TestPositionsCountFromTheWholeText(t *testing.T) {
	c := connect(t, open(t, ""))
	for code, mistake := range map[sqlerr.Code]string{sqlerr.SyntaxError: ")", sqlerr.UndefinedFunction: "|| 1", sqlerr.DivisionByZero: "/ (n - 1)"} {
		sql := "SELECT 1; SELECT 1 + 1 * n " + mistake + " FROM generate_series(1, 2) AS n"
		_, err := c.try(sql)
		requireCode(t, code, err)
		assert.True(t, strings.HasPrefix(sql[sqlerr.From(err).Pos-1:], mistake), sql)
	}
}

func batchOf(t testing.TB, values ...vector.Value) *vector.Batch {
	column := vector.New(values[0].Type)
	for _, value := range values {
		require.NoError(t, column.AppendValue(value))
	}
	return &vector.Batch{Cols: []*vector.Vector{column}, Len: len(values)}
}

func TestAppender(t *testing.T) {
	c := connect(t, open(t, ""))
	c.do(`CREATE TABLE "Readings" (id serial, level smallint CHECK (level >= 0), unit text DEFAULT 'mm')`)
	load := func(values ...vector.Value) (*session.Appender, error) {
		appender, err := c.Append(t.Context(), `public."Readings"`, []string{"level"})
		require.NoError(t, err)
		return appender, appender.Add(batchOf(t, values...))
	}

	appender, err := load(vector.IntValue(5), vector.IntValue(6))
	require.NoError(t, err)
	require.NoError(t, appender.Add(batchOf(t, vector.FloatValue(6.6))))
	c.fails(sqlerr.ObjectInUse, "SELECT 1")
	require.NoError(t, appender.Commit())
	appender.Abort()
	const loaded = "1 5 mm 2 6 mm 3 7 mm"
	assert.Equal(t, loaded, c.do(`TABLE "Readings"`))

	for code, value := range map[sqlerr.Code]vector.Value{
		sqlerr.CheckViolation: vector.IntValue(-1), sqlerr.NumericValueOutOfRange: vector.IntValue(1 << 20), sqlerr.DatatypeMismatch: vector.BoolValue(true),
	} {
		appender, err = load(vector.IntValue(1))
		require.NoError(t, err)
		requireCode(t, code, appender.Add(batchOf(t, value)))
		requireCode(t, sqlerr.ObjectNotInPrerequisiteState, appender.Commit())
	}

	c.do("BEGIN; CREATE TABLE kept (n integer)")
	appender, err = load(vector.IntValue(1))
	require.NoError(t, err)
	appender.Abort()
	assert.Equal(t, loaded, c.do(`COMMIT; TABLE kept; TABLE "Readings"`))
}

func TestRegisteredRelation(t *testing.T) {
	c := connect(t, open(t, ""))
	builder := rowset.NewBuilder("mine", []types.Field{{Name: "n", Type: types.Int8}})
	builder.Add(vector.IntValue(4))
	rows, err := builder.Finish()
	require.NoError(t, err)
	c.do("CREATE TABLE mine AS SELECT 1 AS n")
	require.NoError(t, c.Register("mine", rows))
	assert.Equal(t, "4 1", c.do("SELECT * FROM mine, public.mine AS stored"))
	c.fails(sqlerr.WrongObjectType, "DELETE FROM mine")
	require.NoError(t, c.Register("mine", nil))
	assert.Equal(t, "1", c.do("TABLE mine"))
}

func TestDefinitionsSurviveReopening(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.db")
	db := open(t, path)
	c := connect(t, db)
	c.do(`CREATE TABLE t (id serial PRIMARY KEY, qty integer DEFAULT 2 + 3 CHECK (qty > 0));
		INSERT INTO t DEFAULT VALUES; CREATE VIEW v AS SELECT *, 'end' FROM t;
		ALTER TABLE t ADD late text DEFAULT 'old'; ALTER TABLE t RENAME qty TO amount; CREATE TEMP TABLE gone (n integer)`)
	for _, own := range []string{path, path + "-wal"} {
		c.fails(sqlerr.ObjectInUse, fmt.Sprintf("COPY t TO '%s'", own))
	}
	require.NoError(t, db.Close())

	db = open(t, path)
	c = connect(t, db)
	c.fails(sqlerr.CheckViolation, "UPDATE t SET amount = 0")
	c.fails(sqlerr.DependentObjectsStillExist, "DROP TABLE t")
	c.fails(sqlerr.UndefinedTable, "TABLE gone")
	assert.Equal(t, "1 5 end 2 5 end", c.do("INSERT INTO t DEFAULT VALUES; TABLE v"))
	require.NoError(t, db.Close())

	c = connect(t, open(t, path, "read_only=on"))
	for _, change := range []string{"DELETE FROM t", "BEGIN READ WRITE; DROP VIEW v", "ROLLBACK; VACUUM"} {
		c.fails(sqlerr.ReadOnlyTransaction, change)
	}
	assert.Equal(t, "old old", c.do("CREATE TEMP TABLE late AS SELECT late FROM t; TABLE late"))
}

func BenchmarkSmallStatement(b *testing.B) {
	for name, sql := range map[string]string{
		"constant": "SELECT $1::bigint + 1",
		"lookup":   "SELECT note FROM t WHERE id = $1",
		"insert":   "INSERT INTO t VALUES ($1 + 100, 'new')",
		"upsert":   "INSERT INTO t VALUES ($1 % 100, 'new') ON CONFLICT (id) DO UPDATE SET note = excluded.note RETURNING id",
	} {
		b.Run(name, func(b *testing.B) {
			c := connect(b, open(b, ""))
			c.do("CREATE TABLE t (id bigint PRIMARY KEY, note text); INSERT INTO t SELECT n, 'old' FROM generate_series(0, 99) AS n")
			statements, err := c.Parse(sql)
			require.NoError(b, err)
			b.ReportAllocs()
			for n := int64(0); b.Loop(); n++ {
				result, err := c.Execute(b.Context(), statements[0], []vector.Value{vector.IntValue(n)})
				if err == nil {
					err = result.Drain()
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
