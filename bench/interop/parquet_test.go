package interop

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/minidb/minidb"
)

type engine struct {
	testing.TB
	db *sql.DB
}

func open(tb testing.TB, driver, dsn string) engine {
	db, err := sql.Open(driver, dsn)
	require.NoError(tb, err)
	db.SetMaxOpenConns(1)
	tb.Cleanup(func() { assert.NoError(tb, db.Close()) })
	return engine{tb, db}
}

func openBoth(tb testing.TB) (mini, duck engine) {
	mini = open(tb, "minidb", "")
	mini.exec("SET timezone = 'UTC'")
	return mini, open(tb, "duckdb", "?autoinstall_known_extensions=false")
}

func (e engine) exec(format string, args ...any) {
	e.Helper()
	_, err := e.db.Exec(fmt.Sprintf(format, args...))
	require.NoError(e, err, format)
}

// column returns the one column of a result as text, with ∅ for NULL.
func (e engine) column(format string, args ...any) (texts []string) {
	e.Helper()
	rows, err := e.db.Query(fmt.Sprintf(format, args...))
	require.NoError(e, err, format)
	for rows.Next() {
		var text sql.NullString
		require.NoError(e, rows.Scan(&text))
		if !text.Valid {
			text.String = "∅"
		}
		texts = append(texts, text.String)
	}
	require.NoError(e, rows.Err())
	return texts
}

// Each value is written by DuckDB, read by minidb, written again, and compared by DuckDB with the first.
func TestParquetTypes(t *testing.T) {
	mini, duck := openBoth(t)
	for _, c := range []struct {
		duckValue, miniType, miniText string
		// lossy is set where minidb has no such type, so that the value cannot come back as it was.
		lossy bool
	}{
		{duckValue: "true", miniType: "boolean", miniText: "true"},
		{duckValue: "(-128)::tinyint", miniType: "smallint", miniText: "-128"},
		{duckValue: "(-32768)::smallint", miniType: "smallint", miniText: "-32768"},
		{duckValue: "(-2147483648)::integer", miniType: "integer", miniText: "-2147483648"},
		{duckValue: "(-9223372036854775808)::bigint", miniType: "bigint", miniText: "-9223372036854775808"},
		{duckValue: "255::utinyint", miniType: "smallint", miniText: "255"},
		{duckValue: "65535::usmallint", miniType: "integer", miniText: "65535"},
		{duckValue: "4294967295::uinteger", miniType: "bigint", miniText: "4294967295"},
		{duckValue: "18446744073709551615::ubigint", miniType: "numeric", miniText: "18446744073709551615"},
		{duckValue: "1.1::float", miniType: "real", miniText: "1.1"},
		{duckValue: "0.1::double", miniType: "double precision", miniText: "0.1"},
		{duckValue: "'nan'::double", miniType: "double precision", miniText: "NaN"},
		{duckValue: "(-12.5)::decimal(4,2)", miniType: "numeric", miniText: "-12.50"},
		{duckValue: "(-123456789012.345)::decimal(18,3)", miniType: "numeric", miniText: "-123456789012.345"},
		{duckValue: "'-1234567890123456789012345678.0123456789'::decimal(38,10)", miniType: "numeric", miniText: "-1234567890123456789012345678.0123456789"},
		{duckValue: "'Zoë 東京'", miniType: "text", miniText: "Zoë 東京"},
		{duckValue: "''", miniType: "text", miniText: ""},
		{duckValue: "'b'::enum('a', 'b')", miniType: "text", miniText: "b"},
		{duckValue: "'00112233-4455-6677-8899-aabbccddeeff'::uuid", miniType: "uuid", miniText: "00112233-4455-6677-8899-aabbccddeeff"},
		{duckValue: `'\xFF\x00'::blob`, miniType: "bytea", miniText: `\xff00`},
		{duckValue: "date '1969-07-20'", miniType: "date", miniText: "1969-07-20"},
		{duckValue: "date '-infinity'", miniType: "date", miniText: "-infinity"},
		{duckValue: "time '23:59:59.999999'", miniType: "time without time zone", miniText: "23:59:59.999999"},
		{duckValue: "timestamp '1969-12-31 23:59:59.5'", miniType: "timestamp without time zone", miniText: "1969-12-31 23:59:59.5"},
		{duckValue: "timestamp 'infinity'", miniType: "timestamp without time zone", miniText: "infinity"},
		{duckValue: "'2024-01-02 03:04:05'::timestamp_s", miniType: "timestamp without time zone", miniText: "2024-01-02 03:04:05"},
		{duckValue: "'2024-01-02 03:04:05.678'::timestamp_ms", miniType: "timestamp without time zone", miniText: "2024-01-02 03:04:05.678"},
		{duckValue: "'1960-01-02 03:04:05.123456789'::timestamp_ns", miniType: "timestamp without time zone", miniText: "1960-01-02 03:04:05.123456", lossy: true},
		{duckValue: "timestamptz '2024-01-02 03:04:05+02'", miniType: "timestamp with time zone", miniText: "2024-01-02 01:04:05+00"},
		{duckValue: "interval '14 months 3 days 4.005 seconds'", miniType: "interval", miniText: "1 year 2 mons 3 days 00:00:04.005"},
		{duckValue: `'{"a":[1,null]}'::json`, miniType: "json", miniText: `{"a":[1,null]}`},
		{duckValue: "[1, NULL, 3]", miniType: "integer[]", miniText: "{1,NULL,3}"},
		{duckValue: "[]::text[]", miniType: "text[]", miniText: "{}"},
		{duckValue: "['a b', NULL]", miniType: "text[]", miniText: `{"a b",NULL}`},
		{duckValue: "[1.5, 2.25]::decimal(20,2)[]", miniType: "numeric[]", miniText: "{1.50,2.25}"},
		{duckValue: "[[1], [], NULL, [2, NULL]]", miniType: "json", miniText: "[[1],[],null,[2,null]]", lossy: true},
		{duckValue: "{'x': NULL::int, 'y': {'z': ['a']}, 'd': date '2024-01-02'}", miniType: "json", miniText: `{"x":null,"y":{"z":["a"]},"d":"2024-01-02"}`, lossy: true},
		{duckValue: "[{'a': 1, 'b': [2, 3]}, NULL, {'a': NULL, 'b': []}]", miniType: "json", miniText: `[{"a":1,"b":[2,3]},null,{"a":null,"b":[]}]`, lossy: true},
		{duckValue: "map {1: 'a', 2: NULL}", miniType: "json", miniText: `{"1":"a","2":null}`, lossy: true},
	} {
		t.Run(c.duckValue, func(t *testing.T) {
			mini, duck := engine{t, mini.db}, engine{t, duck.db}
			theirs, ours := filepath.Join(t.TempDir(), "duck.parquet"), filepath.Join(t.TempDir(), "mini.parquet")
			duck.exec("CREATE OR REPLACE TABLE t AS SELECT i, CASE WHEN i <> 1 THEN %s END AS v FROM range(3) AS r(i)", c.duckValue)
			duck.exec("COPY t TO '%s'", theirs)
			assert.Equal(t, []string{c.miniText, "∅", c.miniText}, mini.column("SELECT v::text FROM '%s'", theirs))
			assert.Equal(t, []string{c.miniType}, mini.column("SELECT pg_typeof(v)::text FROM '%s' LIMIT 1", theirs))

			mini.exec("COPY (SELECT * FROM '%s') TO '%s'", theirs, ours)
			want := duck.column("SELECT v::text FROM t")
			if c.lossy {
				want = []string{c.miniText, "∅", c.miniText}
			}
			assert.Equal(t, want, duck.column("SELECT v::text FROM '%s'", ours))
		})
	}
}

// Many rows bring in row groups, dictionaries, and each encoding and compression that DuckDB has.
func TestLargeFilesGoThereAndBack(t *testing.T) {
	mini, duck := openBoth(t)
	duck.exec(`CREATE TABLE t AS SELECT i, (i %% 7)::int AS few, i %% 3 = 0 AS flag, nullif(hash(i) %% 1000, 5) / 8 AS ratio,
		(i / 100)::decimal(12,2) AS price, 'k' || nullif(i %% 50, 7) AS kind, md5(i::text) || ', "x"' AS digest,
		timestamp '2024-01-01' + i * interval '1.5 seconds' AS seen, range(i %% 3) AS list FROM range(125000) AS r(i)`)
	dir := t.TempDir()
	for _, c := range []struct{ name, options, columns string }{
		{"a.parquet", "COMPRESSION snappy", "*"},
		{"b.parquet", "COMPRESSION zstd, PARQUET_VERSION v2, ROW_GROUP_SIZE 20000", "*"},
		{"c.parquet", "COMPRESSION gzip", "i, kind"},
		{"d.parquet", "COMPRESSION brotli", "i, kind"},
		{"e.parquet", "COMPRESSION lz4", "i, kind"},
		{"f.csv.gz", "HEADER", "* EXCLUDE (list)"},
		{"g.json", "FORMAT json", "*"},
	} {
		theirs, ours := filepath.Join(dir, c.name), filepath.Join(dir, "mini-"+c.name)
		duck.exec("CREATE OR REPLACE TABLE sent AS SELECT %s FROM t", c.columns)
		duck.exec("COPY sent TO '%s' (%s)", theirs, c.options)
		mini.exec("COPY (SELECT * FROM '%s') TO '%s'", theirs, ours)
		duck.exec("CREATE OR REPLACE TABLE received AS FROM sent LIMIT 0")
		duck.exec("COPY received FROM '%s'", ours)
		differing := duck.column("SELECT count(*) FROM sent POSITIONAL JOIN received WHERE sent IS DISTINCT FROM received")
		assert.Equal(t, []string{"0"}, differing, c.name)
	}
}
