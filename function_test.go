package minidb_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

func openWith(t *testing.T, path string, functions ...minidb.Function) *sql.DB {
	connector, err := minidb.NewConnector(path, minidb.Options{Functions: functions})
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func identity[T any](x T) T { return x }

func TestGoFunctionsTakeAndGiveEachType(t *testing.T) {
	for value, fn := range map[string]any{
		`true`: identity[bool], `7::smallint`: identity[int8], `70000`: identity[int32], `5000000000`: identity[int],
		`1.5::real`: identity[float32], `'NaN'::float8`: identity[float64], `'é'::text`: identity[string], `'\x00ff'::bytea`: identity[[]byte],
		`'2024-03-01 12:00:00.000001Z'::timestamptz`: identity[time.Time], `'26:00:01'::interval`: identity[time.Duration],
		`'{a,""}'::text[]`: identity[[]string], `'{1,NULL}'::bigint[]`: identity[[]*int64], `'::1'::inet`: identity[netip.Addr],
		`'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid`: identity[[16]byte], `'{"a": 1}'::json`: identity[json.RawMessage],
		`'x'::text`: identity[sql.NullString], `2.5::float8`: identity[*float64],
	} {
		db := openWith(t, "", minidb.Function{Name: "same", Func: fn})
		query := fmt.Sprintf("SELECT count(*) FROM (VALUES (%s), (NULL), (%[1]s)) t (x) WHERE same(x)::text IS NOT DISTINCT FROM x::text", value)
		require.Equal(t, 3, dbtest.One[int](t, db, query), value)
	}
}

func TestGoFunctionsInQueries(t *testing.T) {
	var counter atomic.Int64
	db := openWith(t, "",
		minidb.Function{Name: "distance", Func: func(x1, y1, x2, y2 float64) float64 { return math.Hypot(x1-x2, y1-y2) }},
		minidb.Function{Name: "twice", Func: func(n int64) int64 { return 2 * n }},
		minidb.Function{Name: "twice", Func: func(s string) string { return s + s }},
		minidb.Function{Name: "or_none", Func: func(s sql.NullString) string { return map[bool]string{true: s.String, false: "none"}[s.Valid] }},
		minidb.Function{Name: "tick", Func: func() int64 { return counter.Add(1) }, Volatile: true})
	require.Equal(t, "42 abab none", dbtest.One[string](t, db, "SELECT concat_ws(' ', twice(21), twice($1), twice(NULL::int), or_none(NULL))", "ab"))
	require.Equal(t, 100000, dbtest.One[int](t, db, "SELECT count(DISTINCT tick()) FROM generate_series(1, 100000)"))
	require.Equal(t, [][]any{{int64(1), int64(2)}, {int64(4), int64(2)}}, dbtest.All(t, db, `
		SELECT * FROM (VALUES (1, 0, 0), (2, 3, 4), (3, 6, 8), (4, 50, 50), (5, 50, 51)) t (id, x, y)
		MATCH_RECOGNIZE (ORDER BY id MEASURES FIRST(id) AS began, count(*) AS n PATTERN (start near+)
		  DEFINE near AS distance(x, y, start.x, start.y) <= 5 AND twice(id) > twice(PREV(id)))`))
	dbtest.RequireCode(t, "42883", dbtest.Failure(db, "SELECT twice(1.5)"))
	dbtest.RequireCode(t, "42723", dbtest.Failure(db, "CREATE FUNCTION twice(date) RETURNS date RETURN $1"))
}

func TestGoFunctionFailsOnlyItsStatement(t *testing.T) {
	errOdd := errors.New("odd")
	db := openWith(t, "",
		minidb.Function{Name: "letter", Func: func(n int) string { return "abc"[n : n+1] }},
		minidb.Function{Name: "small", Func: identity[uint8]},
		minidb.Function{Name: "half", Func: func(n int) (int, error) { return n / 2, map[int]error{1: errOdd}[n%2] }},
		minidb.Function{Name: "garbage", Func: func() string { return "\xff" }},
		minidb.Function{Name: "hang", Func: func(ctx context.Context) (bool, error) { <-ctx.Done(); return false, ctx.Err() }})
	db.SetMaxOpenConns(1)
	for _, query := range []string{"SELECT letter(9)", "SELECT max(letter(i / 90000 * 9)) FROM generate_series(1, 200000) i"} {
		require.Contains(t, dbtest.RequireCode(t, "38000", dbtest.Failure(db, query)).Message, "letter panicked: runtime error")
	}
	require.ErrorIs(t, dbtest.Failure(db, "SELECT half(3)"), errOdd)
	require.Equal(t, 3, dbtest.One[int](t, db, "SELECT sum(CASE WHEN i % 2 = 0 THEN half(i) END) FROM generate_series(1, 4) i"))
	dbtest.RequireCode(t, "22023", dbtest.Failure(db, "SELECT small(256::smallint)"))
	dbtest.RequireCode(t, "22021", dbtest.Failure(db, "SELECT garbage()"))
	dbtest.Run(t, db, "SET statement_timeout = 20")
	dbtest.RequireCode(t, "57014", dbtest.Failure(db, "SELECT hang()"))
}

func TestBadGoFunctionsAreRefusedAtOnce(t *testing.T) {
	for want, functions := range map[string][]minidb.Function{
		"needs a name": {{Func: math.Abs}},
		"is built in":  {{Name: "abs", Func: math.Abs}},
		"given twice":  {{Name: "f", Func: math.Abs}, {Name: "f", Func: math.Floor}},
		"not a func":   {{Name: "f"}},
		"variadic":     {{Name: "f", Func: fmt.Sprint}},
		"must return":  {{Name: "f", Func: math.Modf}},
		"no SQL type":  {{Name: "f", Func: strings.NewReader}},
		"takes a chan": {{Name: "f", Func: func(chan int) int { return 0 }}},
	} {
		_, err := minidb.NewConnector("", minidb.Options{Functions: functions})
		require.ErrorContains(t, err, want)
	}
}

func TestStoredFunctionsOutliveTheProgram(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rules.db")
	db := openWith(t, path, minidb.Function{Name: "shout", Func: strings.ToUpper})
	dbtest.Run(t, db, `CREATE FUNCTION kind(x numeric) RETURNS text RETURN 'number';
		CREATE TABLE t (a text DEFAULT kind(1) CHECK (a = kind(1)));
		CREATE VIEW v AS SELECT kind(1);
		CREATE VIEW loud AS SELECT shout(kind(1));
		CREATE FUNCTION kind(x integer) RETURNS text RETURN 'integer'`)
	require.Equal(t, "NUMBER", dbtest.One[string](t, db, "TABLE loud"))
	require.NoError(t, db.Close())

	db = dbtest.Open(t, path)
	require.Equal(t, "integer", dbtest.One[string](t, db, "SELECT kind(1)"))
	require.Equal(t, "number", dbtest.One[string](t, db, "TABLE v"))
	require.Equal(t, "number", dbtest.One[string](t, db, "INSERT INTO t DEFAULT VALUES RETURNING a"))
	dbtest.RequireCode(t, "2BP01", dbtest.Failure(db, "DROP FUNCTION kind(numeric)"))
	dbtest.RequireCode(t, "42883", dbtest.Failure(db, "TABLE loud"))
}

func TestANamedConditionHasThePlanOfItsText(t *testing.T) {
	db := dbtest.Open(t, "")
	dbtest.Run(t, db, `CREATE TABLE t (ts timestamp, price integer);
		CREATE FUNCTION falls(a float8, b float8) RETURNS boolean STRICT LANGUAGE sql AS 'SELECT a < b AND a > 0';
		CREATE FUNCTION dips(price integer, top integer, age interval) RETURNS boolean STRICT RETURN falls(price, top) AND age < '1 hour'`)
	planOf := func(condition string) [][]any {
		return dbtest.All(t, db, "EXPLAIN SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES 1 AS one PATTERN (a b+) DEFINE b AS "+condition+")")
	}
	require.Equal(t, planOf("price::float8 < a.price::float8 AND price::float8 > 0 AND ts - a.ts < '1 hour'"),
		planOf("dips(price, a.price, ts - a.ts)"))
}
