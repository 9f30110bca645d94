package minidb_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

var moment = time.Date(2024, 3, 10, 7, 30, 0, 123456000, time.UTC)

type shout string

func (s shout) Value() (driver.Value, error) {
	if s == "" {
		return nil, fs.ErrInvalid
	}
	return string(s) + "!", nil
}

// conversions are a column's type, a Go value to store in it, and the Go value that comes back.
var conversions = []struct {
	column  string
	in, out any
}{
	{"boolean", true, true},
	{"smallint", int8(-5), int64(-5)},
	{"integer", uint16(7), int64(7)},
	{"integer", "42", int64(42)},
	{"bigint", int64(math.MinInt64), int64(math.MinInt64)},
	{"bigint", 2.5, int64(2)},
	{"bigint", new(9), int64(9)},
	{"bigint", (*int)(nil), nil},
	{"bigint", new(int64(8)), int64(8)},
	{"double precision", new(0.25), 0.25},
	{"text", new("a"), "a"},
	{"text", (*string)(nil), nil},
	{"timestamptz", &moment, moment},
	{"bigint", sql.NullInt64{Int64: 3, Valid: true}, int64(3)},
	{"bigint", sql.Null[int]{}, nil},
	{"real", float32(1.5), 1.5},
	{"double precision", math.Inf(-1), math.Inf(-1)},
	{"double precision", 3, 3.0},
	{"numeric", uint64(math.MaxUint64), "18446744073709551615"},
	{"numeric(6,2)", 1.005, "1.01"},
	{"numeric(6,2)", 7, "7.00"},
	{"numeric(38,10)", "1234567890123456789012345678.0123456789", "1234567890123456789012345678.0123456789"},
	{"text", "naïve", "naïve"},
	{"text", "", ""},
	{"text", nil, nil},
	{"text", []byte("bytes"), "bytes"},
	{"text", shout("hey"), "hey!"},
	{"varchar(3)", "ab   ", "ab "},
	{"json", `{"a": 1}`, `{"a": 1}`},
	{"date", moment, moment.Truncate(24 * time.Hour)},
	{"date", "infinity", "infinity"},
	{"time", "07:30:00.5", "07:30:00.5"},
	{"timestamp", moment.In(time.FixedZone("", 3600)), moment},
	{"timestamp", time.Time{}, time.Time{}},
	{"timestamptz", moment.Add(999), moment},
	{"interval", 90 * time.Minute, "01:30:00"},
	{"interval", "1 mon 2 days", "1 mon 2 days"},
	{"integer[]", []int{1, 2}, []int64{1, 2}},
	{"integer[]", []int{}, []int64{}},
	{"integer[]", []int(nil), nil},
	{"integer[]", []*int{new(1), nil}, []any{int64(1), nil}},
	{"integer[]", "{3,4}", []int64{3, 4}},
	{"double precision[]", []any{1, 2.5}, []float64{1, 2.5}},
	{"numeric(4,1)[]", [2]int{1, 2}, []string{"1.0", "2.0"}},
	{"text[]", []string{"a,b", `"`, ""}, []string{"a,b", `"`, ""}},
	{"timestamptz[]", []time.Time{moment}, []time.Time{moment}},
}

func TestValuesRoundTripAsParametersAndThroughTheAppender(t *testing.T) {
	db := dbtest.Open(t, "")
	for _, c := range conversions {
		dbtest.Run(t, db, "DROP TABLE IF EXISTS t; CREATE TABLE t (x "+c.column+"); INSERT INTO t VALUES ($1)", c.in)
		require.NoError(t, minidb.Append(t.Context(), db, "t", nil, func(a *minidb.Appender) error {
			return errors.Join(a.Row(c.in), a.Row(nil), a.Row(c.in))
		}), "%+v", c)
		require.Equal(t, [][]any{{c.out}, {c.out}, {nil}, {c.out}}, dbtest.All(t, db, "SELECT x FROM t"), "%+v", c)
	}
}

func TestBadValuesAreRefusedAsParametersAndByTheAppender(t *testing.T) {
	type loop *loop
	var cycle loop
	cycle = &cycle
	db := dbtest.Open(t, "")
	for _, c := range []struct {
		column string
		in     any
		code   string
	}{
		{"smallint", 40000, "22003"},
		{"integer", math.MaxInt32 + 1, "22003"},
		{"integer", "many", "22P02"},
		{"integer", true, "42804"},
		{"integer", struct{}{}, "42804"},
		{"integer", cycle, "42804"},
		{"numeric(3,1)", 100, "22003"},
		{"text", "\xff", "22021"},
		{"text", "a\x00", "22021"},
		{"text", shout(""), "22000"},
		{"varchar(2)", "abc", "22001"},
		{"json", "{", "22P02"},
		{"timestamptz", time.Date(300000, 1, 1, 0, 0, 0, 0, time.UTC), "22008"},
		{"integer[]", [][]int{{1}}, "0A000"},
	} {
		dbtest.Run(t, db, "DROP TABLE IF EXISTS t; CREATE TABLE t (x "+c.column+")")
		dbtest.RequireCode(t, c.code, dbtest.Failure(db, "INSERT INTO t VALUES ($1)", c.in))
		dbtest.RequireCode(t, c.code, minidb.Append(t.Context(), db, "t", nil, func(a *minidb.Appender) error { return a.Row(c.in) }))
		require.Empty(t, dbtest.All(t, db, "TABLE t"))
	}
}

func TestTimesFollowTheTimeZoneSetting(t *testing.T) {
	db := dbtest.Open(t, "?timezone=America/New_York")
	require.Equal(t, "2024-03-10 03:30:00.123456", dbtest.One[string](t, db, "SELECT $1::timestamp::text", moment))
	for _, literal := range []string{"timestamp '2024-03-10 12:00'", "timestamp '2024-11-03 01:30'", "date '2024-07-01'", "timestamptz '2024-07-01'"} {
		require.True(t, dbtest.One[bool](t, db, "SELECT $1 = "+literal, dbtest.One[time.Time](t, db, "SELECT "+literal)), literal)
	}
	skipped := dbtest.One[time.Time](t, db, "SELECT timestamp '2024-03-10 02:30'")
	require.Equal(t, "2024-03-10 02:30:00", skipped.Format(time.DateTime))
	require.Equal(t, 5874897, dbtest.One[time.Time](t, db, "SELECT date '5874897-12-31'").Year())
}

func TestArrayScansIntoAnySlice(t *testing.T) {
	db := dbtest.Open(t, "")
	require.Equal(t, []int64{1, 2}, dbtest.One[[]int64](t, db, "SELECT ARRAY[1, 2]"))
	require.Equal(t, minidb.Array[float64]{1.5}, dbtest.One[minidb.Array[float64]](t, db, "SELECT ARRAY[1.5]"))
	require.Equal(t, minidb.Array[*int]{new(1), nil}, dbtest.One[minidb.Array[*int]](t, db, "SELECT ARRAY[1, NULL]"))
	require.Nil(t, dbtest.One[minidb.Array[int]](t, db, "SELECT NULL::int[]"))
	require.True(t, dbtest.One[bool](t, db, "SELECT 2 = ANY($1)", minidb.Array[int]{1, 2}))
	require.ErrorContains(t, db.QueryRow("SELECT ARRAY[1, NULL]").Scan(new(minidb.Array[int])), "array element 2")
	require.ErrorContains(t, db.QueryRow("SELECT 1").Scan(new(minidb.Array[int])), "not an array")
}

func TestColumnTypes(t *testing.T) {
	rows, err := dbtest.Open(t, "").Query("SELECT 1 AS n, 'a'::varchar(5), 1::numeric(6,2), now(), ARRAY['a']")
	require.NoError(t, err)
	columns, err := rows.ColumnTypes()
	require.NoError(t, err)
	require.NoError(t, rows.Close())
	for i, want := range []struct {
		name string
		like any
	}{{"INTEGER", int64(0)}, {"VARCHAR", ""}, {"NUMERIC", ""}, {"TIMESTAMPTZ", moment}, {"TEXT[]", []string{}}} {
		require.Equal(t, want.name, columns[i].DatabaseTypeName())
		require.Equal(t, reflect.TypeOf(want.like), columns[i].ScanType())
	}
	length, _ := columns[1].Length()
	precision, scale, _ := columns[2].DecimalSize()
	require.Equal(t, []any{"n", int64(5), int64(6), int64(2)}, []any{columns[0].Name(), length, precision, scale})
}

func TestErrorsCarryTheirPosition(t *testing.T) {
	db := dbtest.Open(t, "")
	err := dbtest.RequireCode(t, "42703", dbtest.Failure(db, "SELECT 'é'; SELECT prise FROM (VALUES (1)) t (price)"))
	require.Equal(t, 20, err.Position)
	require.Contains(t, err.Hint, "price")
	_, parseErr := db.Prepare("SELECT 1 +")
	require.Equal(t, 11, dbtest.RequireCode(t, "42601", parseErr).Position)
	dbtest.RequireCode(t, "22012", db.QueryRow("SELECT 1 / i FROM generate_series(0, 1) i").Scan(new(int)))
	dbtest.RequireCode(t, "42P02", dbtest.Failure(db, "SELECT $2", 1))
	dbtest.RequireCode(t, "08P01", dbtest.Failure(db, "SELECT $1", 1, 2))
	dbtest.RequireCode(t, "0A000", dbtest.Failure(db, "SELECT $1", sql.Named("a", 1)))
}

func TestPreparedStatementsAndResults(t *testing.T) {
	db := dbtest.Open(t, "")
	dbtest.Run(t, db, "CREATE TABLE t (id serial PRIMARY KEY, n int); -- nothing follows")
	dbtest.Run(t, db, "")
	insert, err := db.Prepare("INSERT INTO t (n) SELECT generate_series(1, $1)")
	require.NoError(t, err)
	for n := range int64(3) {
		result, err := insert.Exec(n)
		require.NoError(t, err)
		affected, err := result.RowsAffected()
		require.NoError(t, err)
		require.Equal(t, n, affected)
		_, err = result.LastInsertId()
		dbtest.RequireCode(t, "0A000", err)
	}
	require.Equal(t, 4, dbtest.One[int](t, db, "INSERT INTO t (n) VALUES (1), (2) RETURNING id"))
	require.Equal(t, 5, dbtest.One[int](t, db, "SELECT count(*) FROM t LIMIT $1", 1))
}

func TestParametersInPatterns(t *testing.T) {
	matches := dbtest.All(t, dbtest.Open(t, ""), `
		SELECT * FROM (VALUES (1, 10), (2, 11), (3, 30), (4, 12)) AS t (i, v)
		MATCH_RECOGNIZE (ORDER BY i MEASURES jump.i AS at, PREV(jump.v, $1) AS was
			PATTERN (jump) DEFINE jump AS v > PREV(v, $1) + $2)`, 2, 15)
	require.Equal(t, [][]any{{int64(3), int64(10)}}, matches)
}

func TestTransactions(t *testing.T) {
	db := dbtest.Open(t, "?lock_timeout=10ms")
	begin := func(options *sql.TxOptions) *sql.Tx {
		tx, err := db.BeginTx(t.Context(), options)
		require.NoError(t, err)
		return tx
	}
	tx := begin(nil)
	dbtest.Run(t, tx, "CREATE TABLE t (n int PRIMARY KEY)")
	dbtest.RequireCode(t, "42P01", dbtest.Failure(db, "TABLE t"))
	dbtest.RequireCode(t, "55P03", dbtest.Failure(db, "CREATE TABLE u (n int)"))
	require.NoError(t, tx.Commit())

	reader, current := begin(nil), begin(&sql.TxOptions{Isolation: sql.LevelReadCommitted, ReadOnly: true})
	require.Empty(t, append(dbtest.All(t, reader, "TABLE t"), dbtest.All(t, current, "TABLE t")...))
	dbtest.Run(t, db, "INSERT INTO t VALUES (1)")
	require.Empty(t, dbtest.All(t, reader, "TABLE t"))
	require.Len(t, dbtest.All(t, current, "TABLE t"), 1)
	dbtest.RequireCode(t, "40001", dbtest.Failure(reader, "INSERT INTO t VALUES (2)"))
	dbtest.RequireCode(t, "25006", dbtest.Failure(current, "INSERT INTO t VALUES (2)"))
	require.NoError(t, current.Rollback())
	dbtest.RequireCode(t, "25P02", reader.Commit())

	db.SetMaxOpenConns(1)
	dbtest.RequireCode(t, "23505", dbtest.Failure(db, "BEGIN; INSERT INTO t VALUES (5); INSERT INTO t VALUES (1); COMMIT"))
	require.Equal(t, [][]any{{int64(1)}}, dbtest.All(t, db, "TABLE t"))
	_, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelLinearizable})
	dbtest.RequireCode(t, "0A000", err)
}

func TestWritingWhileRowsAreOpenOnTheSameConnection(t *testing.T) {
	db := dbtest.Open(t, "?batch_rows=7")
	dbtest.Run(t, db, "CREATE TABLE t AS SELECT i, 'row ' || i AS label FROM generate_series(1, 100) i")
	tx, err := db.Begin()
	require.NoError(t, err)
	rows, err := tx.Query("TABLE t")
	require.NoError(t, err)
	for i, label := 0, ""; rows.Next(); {
		require.NoError(t, rows.Scan(&i, &label))
		dbtest.Run(t, tx, "INSERT INTO t VALUES ($1, $2)", i, label)
	}
	require.NoError(t, errors.Join(rows.Err(), tx.Commit()))
	require.Equal(t, 100, dbtest.One[int](t, db, "SELECT count(*) FROM (SELECT 1 FROM t GROUP BY i, label HAVING count(*) = 2)"))
}

func TestContextsCancel(t *testing.T) {
	db := dbtest.Open(t, "")
	db.SetMaxOpenConns(1)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := db.ExecContext(ctx, "CREATE TABLE t AS SELECT sum(i) FROM ("+dbtest.Endless+")")
	require.ErrorIs(t, err, context.DeadlineExceeded)

	ctx, cancel = context.WithCancel(t.Context())
	rows, err := db.QueryContext(ctx, dbtest.Endless)
	require.NoError(t, err)
	require.True(t, rows.Next(), "rows stream")
	for cancel(); rows.Next(); {
	}
	require.ErrorIs(t, rows.Err(), context.Canceled)
	dbtest.Run(t, db, "CREATE TABLE t (n int)")
}

func TestOptionsAndDataSourceNames(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a?b.db")
	if runtime.GOOS == "windows" { // where no name has a question mark
		path = strings.ReplaceAll(path, "?", "&")
	}
	connector, err := minidb.NewConnector(path, minidb.Options{
		SharedBuffers: 4 << 20, MemoryLimit: 64 << 20, Threads: 3, LockTimeout: time.Microsecond, TimeZone: "Asia/Tokyo", NUMA: "off",
		Settings: map[string]string{"threads": "1", "pattern_navigation": "frame"},
	})
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	for name, want := range map[string]string{
		"shared_buffers": "4MB", "memory_limit": "64MB", "threads": "3", "lock_timeout": "1ms", "timezone": "Asia/Tokyo",
		"numa": "off", "pattern_navigation": "frame",
	} {
		require.Equal(t, want, dbtest.One[string](t, db, "SHOW "+name))
	}
	require.NoError(t, db.Close())
	require.FileExists(t, path)

	require.Equal(t, "a&b+c", dbtest.One[string](t, dbtest.Open(t, ":memory:?application_name=a%26b+c&threads=1"), "SHOW application_name"))
	for name, code := range map[string]string{"?shared_bufers=1GB": "42704", "?threads=many": "22023", "?read_only": "22023", "?threads=%": "22023"} {
		_, err := sql.Open("minidb", name)
		dbtest.RequireCode(t, code, err)
	}
	require.ErrorIs(t, dbtest.Open(t, filepath.Join(t.TempDir(), "absent.db?read_only=on")).Ping(), fs.ErrNotExist)
}

func TestLockedFileOpensOnceItIsFree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	first, second := dbtest.Open(t, path), dbtest.Open(t, path)
	dbtest.Run(t, first, "CREATE TABLE t AS SELECT 1")
	dbtest.RequireCode(t, "55006", second.Ping())
	require.NoError(t, first.Close())
	require.Equal(t, 1, dbtest.One[int](t, second, "TABLE t"))

	require.NoError(t, second.Close())
	alone, err := first.Driver().Open(path)
	require.NoError(t, err)
	require.NoError(t, alone.Close())
	require.NoError(t, dbtest.Open(t, path).Ping())
}

func TestConcurrentTransfersKeepTheTotal(t *testing.T) {
	const accounts, workers, rounds = 150_000, 3, 10
	db := dbtest.Open(t, filepath.Join(t.TempDir(), "bank.db?shared_buffers=256kB&threads=2"))
	dbtest.Run(t, db, "CREATE TABLE accounts (id int PRIMARY KEY, amount bigint)")
	dbtest.Run(t, db, "INSERT INTO accounts SELECT i, i::bigint * i * 48271 % 2147483647 FROM generate_series(1, $1) i", accounts)
	total := dbtest.One[int64](t, db, "SELECT sum(amount) FROM accounts")
	transfer := func(from, to int) error {
		tx, err := db.Begin()
		if err != nil {
			return err
		}
		var amount int64
		if err = tx.QueryRow("SELECT amount FROM accounts WHERE id = $1", from).Scan(&amount); err == nil {
			err = dbtest.Failure(tx, "UPDATE accounts SET amount = 0 WHERE id = $1; UPDATE accounts SET amount = amount + $3 WHERE id = $2", from, to, amount)
		}
		return errors.Join(err, tx.Commit())
	}
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for round := 0; round < rounds; {
				if err := transfer(1+round%3, accounts-worker*70_000); err == nil {
					round++
				} else if !assert.ErrorContains(t, err, "40001") {
					return
				}
			}
		})
		group.Go(func() {
			for range rounds {
				var seen int64
				assert.NoError(t, db.QueryRow("SELECT sum(amount) FROM accounts").Scan(&seen))
				assert.Equal(t, total, seen)
			}
		})
	}
	group.Wait()
	require.Equal(t, total, dbtest.One[int64](t, db, "SELECT sum(amount) FROM accounts"))
}

func TestParameterNamesAFile(t *testing.T) {
	db := dbtest.Open(t, "")
	for _, from := range []string{"$1", "read_csv($1)"} {
		rows := dbtest.All(t, db, "SELECT count(*) FROM "+from+" AS f WHERE f.celsius > $2", "examples/freezer.csv", -15)
		require.Equal(t, [][]any{{int64(8)}}, rows, from)
	}
	_, err := db.Exec("PREPARE p AS SELECT * FROM $1")
	require.ErrorContains(t, err, "a parameter as a file's name")
}
