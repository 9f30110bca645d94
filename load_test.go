package minidb_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

func count(n int, row func(a *minidb.Appender, i int) error) func(*minidb.Appender) error {
	return func(a *minidb.Appender) error {
		for i := range n {
			if err := row(a, i); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestAppendFillsDefaultsAndIsDurable(t *testing.T) {
	const rows = 70_000
	path := filepath.Join(t.TempDir(), "a.db")
	db := dbtest.Open(t, path)
	dbtest.Run(t, db, `CREATE TABLE "Log" (id serial PRIMARY KEY, kind text, n bigint CHECK (n >= 0), source text DEFAULT 'go')`)
	require.NoError(t, minidb.Append(t.Context(), db, `"Log"`, []string{"n", "kind"}, count(rows, func(a *minidb.Appender, i int) error {
		return a.Row(i, fmt.Sprint("k", i/3))
	})))
	require.NoError(t, db.Close())
	require.Equal(t, rows, dbtest.One[int](t, dbtest.Open(t, path), `SELECT count(*) FROM "Log" WHERE id = n + 1 AND kind = 'k' || n / 3 AND source = 'go'`))
}

func TestFailedAppendAddsNothing(t *testing.T) {
	db := dbtest.Open(t, "?lock_timeout=1s")
	dbtest.Run(t, db, "CREATE TABLE t (n int PRIMARY KEY CHECK (n >= 0))")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var leaked *minidb.Appender
	after := func(last func(*minidb.Appender) error) error {
		return minidb.Append(ctx, db, "t", nil, func(a *minidb.Appender) error {
			leaked = a
			require.NoError(t, count(5000, func(a *minidb.Appender, i int) error { return a.Row(i) })(a))
			return last(a)
		})
	}
	dbtest.RequireCode(t, "23505", after(func(a *minidb.Appender) error { return a.Row(0) }))
	dbtest.RequireCode(t, "23505", after(count(math.MaxInt32, func(a *minidb.Appender, i int) error { return a.Row(i) })))
	dbtest.RequireCode(t, "23514", after(func(a *minidb.Appender) error { return a.Row(-1) }))
	dbtest.RequireCode(t, "23502", after(func(a *minidb.Appender) error { return a.Row(nil) }))
	dbtest.RequireCode(t, "42601", after(func(a *minidb.Appender) error { return a.Row(1, 2) }))
	ignored := after(func(a *minidb.Appender) error {
		require.Error(t, a.Row("x"))
		return nil
	})
	require.ErrorContains(t, ignored, `row 5001, column "n"`)
	require.Equal(t, io.ErrUnexpectedEOF, after(func(*minidb.Appender) error { return io.ErrUnexpectedEOF }))
	require.PanicsWithValue(t, "the caller's", func() { _ = after(func(*minidb.Appender) error { panic("the caller's") }) })
	require.ErrorIs(t, after(func(*minidb.Appender) error {
		cancel()
		return nil
	}), context.Canceled)
	dbtest.RequireCode(t, "55000", leaked.Row(1))
	dbtest.RequireCode(t, "42P01", minidb.Append(t.Context(), db, "absent", nil, nil))
	dbtest.RequireCode(t, "42703", minidb.Append(t.Context(), db, "t", []string{"absent"}, nil))
	dbtest.Run(t, db, "INSERT INTO t VALUES (0)")
	require.Len(t, dbtest.All(t, db, "TABLE t"), 1)
}

func TestAppendJoinsATransaction(t *testing.T) {
	db := dbtest.Open(t, "")
	dbtest.Run(t, db, "CREATE TABLE t (n int)")
	conn, err := db.Conn(t.Context())
	require.NoError(t, err)
	tx, err := conn.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	require.NoError(t, minidb.Append(t.Context(), conn, "t", nil, func(a *minidb.Appender) error { return a.Row(1) }))
	require.Len(t, dbtest.All(t, tx, "TABLE t"), 1)
	require.NoError(t, errors.Join(tx.Rollback(), conn.Close()))
	require.Empty(t, dbtest.All(t, db, "TABLE t"))
}

type Origin struct{ Host string }

type stamp struct{ At time.Time }

type event struct {
	stamp
	*Origin
	UserID  int32 `minidb:"user_id"`
	Score   *float64
	Note    sql.NullString
	Tags    []string
	Took    time.Duration
	Cry     shout
	Size    uint64
	Ignored chan int `minidb:"-"`
	private chan int
}

func TestSliceAsATable(t *testing.T) {
	db := dbtest.Open(t, "")
	events := []*event{
		{stamp{moment}, &Origin{"a"}, 1, new(0.5), sql.NullString{String: "n", Valid: true}, []string{"x"}, time.Second, "oh", 1 << 63, nil, nil},
		{Cry: "ah", private: make(chan int)},
		nil,
	}
	require.Equal(t, [][]any{
		{moment, "a", int64(1), 0.5, "n", []string{"x"}, "00:00:01", "oh!", "9223372036854775808"},
		{time.Time{}, nil, int64(0), nil, nil, nil, "00:00:00", "ah!", "0"},
		make([]any, 9),
	}, dbtest.All(t, db, "TABLE events", minidb.Table("events", events)))
	require.Equal(t, "a", dbtest.One[string](t, db, "SELECT host FROM events WHERE user_id = $1", minidb.Table("events", events), 1))
	require.Empty(t, dbtest.All(t, db, "SELECT at FROM events", minidb.Table[event]("events", nil)))
	dbtest.RequireCode(t, "42P01", dbtest.Failure(db, "TABLE events"))

	require.Error(t, dbtest.Failure(db, "DELETE FROM events", minidb.Table("events", events)))
	dbtest.RequireCode(t, "42804", dbtest.Failure(db, "TABLE t", minidb.Table("t", []int{1})))
	dbtest.RequireCode(t, "42804", dbtest.Failure(db, "TABLE t", minidb.Table("t", []struct{ M map[int]int }{})))
	dbtest.RequireCode(t, "42701", dbtest.Failure(db, "TABLE t", minidb.Table("t", []struct{ Id, ID int }{})))
	dbtest.RequireCode(t, "42602", dbtest.Failure(db, "TABLE t", minidb.TableArg{}))
	err := dbtest.RequireCode(t, "22021", dbtest.Failure(db, "TABLE t", minidb.Table("t", []Origin{{"a"}, {"\xff"}})))
	require.Equal(t, `The value is in column "host" of t[1].`, err.Detail)
}

type tick struct {
	Sym   string
	At    time.Time
	Price float64
	Vol   int
}

func someTicks(n int) []tick {
	ticks, symbols := make([]tick, n), make([]string, 1000)
	for i := range symbols {
		symbols[i] = fmt.Sprintf("S%04d", i)
	}
	for i := range ticks {
		ticks[i] = tick{symbols[i%1000], moment.Add(time.Duration(i) * time.Second), float64(i*7919%10007) / 100, i}
	}
	return ticks
}

func TestLargeSliceKeepsItsOrder(t *testing.T) {
	db, ticks := dbtest.Open(t, "?threads=4"), someTicks(150_000)
	dbtest.Run(t, db, "CREATE TABLE t AS TABLE ticks", minidb.Table("ticks", ticks))
	rows, err := db.Query("TABLE t")
	require.NoError(t, err)
	for _, want := range ticks {
		var got tick
		if !rows.Next() || rows.Scan(&got.Sym, &got.At, &got.Price, &got.Vol) != nil || got != want {
			require.Equal(t, want, got)
		}
	}
	require.False(t, rows.Next())
}

// BenchmarkAppend loads rows of four columns into a database file, commit included.
func BenchmarkAppend(b *testing.B) {
	db, ticks := dbtest.Open(b, filepath.Join(b.TempDir(), "a.db")), someTicks(2_000_000)
	dbtest.Run(b, db, "CREATE TABLE ticks (sym text, at timestamptz, price double precision, vol integer)")
	for b.Loop() {
		require.NoError(b, minidb.Append(b.Context(), db, "ticks", nil, count(len(ticks), func(a *minidb.Appender, i int) error {
			t := &ticks[i]
			return a.Row(t.Sym, t.At, t.Price, t.Vol)
		})))
	}
	b.ReportMetric(float64(b.N*len(ticks))/b.Elapsed().Seconds(), "rows/s")
}

func BenchmarkSliceScan(b *testing.B) {
	db, ticks := dbtest.Open(b, "?threads=1"), someTicks(1_000_000)
	for b.Loop() {
		dbtest.Run(b, db, "TABLE ticks", minidb.Table("ticks", ticks))
	}
	b.ReportMetric(float64(b.N*len(ticks))/b.Elapsed().Seconds(), "rows/s")
}

// BenchmarkInsert is the cost of a one-row statement without the disk's.
func BenchmarkInsert(b *testing.B) {
	db := dbtest.Open(b, "")
	dbtest.Run(b, db, "CREATE TABLE ticks (sym text, at timestamptz, price double precision, vol integer)")
	insert, err := db.Prepare("INSERT INTO ticks VALUES ($1, $2, $3, $4)")
	require.NoError(b, err)
	for i := 0; b.Loop() && err == nil; i++ {
		_, err = insert.Exec("S0001", moment, 1.5, i)
	}
	require.NoError(b, err)
}

func BenchmarkOpen(b *testing.B) {
	for path := filepath.Join(b.TempDir(), "a.db"); b.Loop(); {
		db := dbtest.Open(b, path)
		require.NoError(b, errors.Join(db.Ping(), db.Close()))
	}
}
