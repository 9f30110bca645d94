package server_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const patternQuery = `
	SELECT began, length FROM ticks MATCH_RECOGNIZE (
		PARTITION BY sym ORDER BY at MEASURES FIRST(at) AS began, count(*) AS length
		PATTERN (down+ up+) DEFINE down AS price < PREV(price), up AS price > PREV(price) + $1)`

func TestPatternQueryInEveryMode(t *testing.T) {
	f := serve(t)
	conn := f.connect()
	f.exec(conn, `CREATE TABLE ticks (sym text, at integer, price integer);
		INSERT INTO ticks VALUES ('a', 1, 9), ('a', 2, 5), ('a', 3, 4), ('a', 4, 8), ('a', 5, 7), ('a', 6, 8)`)
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec,
		pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		type match struct{ Began, Length int }
		rows, _ := conn.Query(t.Context(), patternQuery, mode, 1)
		matches, err := pgx.CollectRows(rows, pgx.RowToStructByPos[match])
		require.NoError(t, err, mode)
		assert.Equal(t, []match{{2, 3}}, matches, mode)
	}
}

func numeric(t *testing.T, text string) (n pgtype.Numeric) {
	require.NoError(t, n.Scan(text))
	return n
}

// pgx's codecs are the second opinion: the server must read what they write, and write what they read.
func TestValuesInBothFormats(t *testing.T) {
	f := serve(t)
	conn := f.connect()
	moment := time.Date(1969, 7, 20, 20, 17, 40, 123456000, time.UTC)
	for _, c := range []struct {
		sqlType, text string
		value         any
	}{
		{"boolean", "true", true},
		{"smallint", "-32768", int16(math.MinInt16)},
		{"integer", "-7", int32(-7)},
		{"bigint", "9223372036854775807", int64(math.MaxInt64)},
		{"real", "0.1", float32(0.1)},
		{"double precision", "-Infinity", math.Inf(-1)},
		{"numeric", "0.00001230", numeric(t, "0.00001230")},
		{"numeric", "-123456789012345678901234567890.12345", numeric(t, "-123456789012345678901234567890.12345")},
		{"numeric", "10000.5", numeric(t, "10000.5")},
		{"text", "naïve", "naïve"},
		{"text", "", ""},
		{"date", "1969-07-20", moment.Truncate(24 * time.Hour)},
		{"date", "infinity", pgtype.Infinity},
		{"time", "01:00:00.5", pgtype.Time{Microseconds: 3_600_500_000, Valid: true}},
		{"timestamp", "1969-07-20 20:17:40.123456", moment},
		{"timestamptz", "1969-07-20 20:17:40.123456+00", moment.Local()},
		{"interval", "1 year 2 mons -3 days +00:00:04", pgtype.Interval{Months: 14, Days: -3, Microseconds: 4e6, Valid: true}},
		{"json", `{"a":1}`, map[string]any{"a": 1.0}},
		{"jsonb", `{"a": 1}`, map[string]any{"a": 1.0}},
		{"char(3)", "ab", "ab "},
		{"bytea", `\x005cff`, []byte{0, '\\', 0xff}},
		{"uuid", "a0000000-0000-0000-0000-000000000011", [16]byte{0: 0xa0, 15: 0x11}},
		{"inet", "10.1.2.3/8", netip.MustParsePrefix("10.1.2.3/8")},
		{"cidr", "2001:db8::/32", netip.MustParsePrefix("2001:db8::/32")},
		{"inet[]", "{::1}", []any{netip.MustParsePrefix("::1/128")}},
		{"integer[]", "{1,NULL,3}", []any{int32(1), nil, int32(3)}},
		{"text[]", `{"a b",""}`, []any{"a b", ""}},
		{"bigint[]", "{}", []any{}},
	} {
		param := c.value
		if param == pgtype.Infinity {
			param = pgtype.Date{InfinityModifier: pgtype.Infinity, Valid: true}
		}
		for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
			var text string
			var value, null any
			sql := fmt.Sprintf("SELECT $1::%[1]s::text, $1::%[1]s, $2::%[1]s", c.sqlType)
			require.NoError(t, conn.QueryRow(t.Context(), sql, pgx.QueryResultFormats{format}, param, nil).Scan(&text, &value, &null), c.text)
			assert.Equal(t, c.text, text)
			if instant, ok := c.value.(time.Time); ok {
				assert.WithinDuration(t, instant, value.(time.Time), 0)
			} else {
				assert.Equal(t, c.value, value, "%s in format %d", c.text, format)
			}
			assert.Nil(t, null)
		}
	}
}

func TestDescribe(t *testing.T) {
	f := serve(t)
	conn := f.connect()
	f.exec(conn, "CREATE TABLE t (id bigint, code varchar(5), price numeric(8,2))")
	described, err := conn.Prepare(t.Context(), "add", "INSERT INTO t VALUES ($1, $2, $3) RETURNING *")
	require.NoError(t, err)
	assert.Equal(t, []uint32{pgtype.Int8OID, pgtype.TextOID, pgtype.NumericOID}, described.ParamOIDs)
	assert.Equal(t, []pgconn.FieldDescription{
		{Name: "id", DataTypeOID: pgtype.Int8OID, DataTypeSize: 8, TypeModifier: -1},
		{Name: "code", DataTypeOID: pgtype.VarcharOID, DataTypeSize: -1, TypeModifier: 9},
		{Name: "price", DataTypeOID: pgtype.NumericOID, DataTypeSize: -1, TypeModifier: 524294},
	}, described.Fields)
	assert.Equal(t, "INSERT 0 1", f.exec(conn, "add", 1, "a", 2.5))

	f.exec(conn, "ALTER TABLE t ADD COLUMN more text")
	f.refuses(conn, "0A000", "add", 2, "b", 1)
	assert.Equal(t, 1, f.count(conn, "t"))
}

func TestErrorsAndNotices(t *testing.T) {
	f := serve(t)
	config, err := pgx.ParseConfig(f.dsn("application_name=tester options='-c TimeZone=Asia/Tokyo'"))
	require.NoError(t, err)
	var notices []string
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		notices = append(notices, notice.Severity+" "+notice.Code)
	}
	conn, err := pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	defer func() { assert.NoError(t, conn.Close(context.Background())) }()

	_, err = conn.Exec(t.Context(), "SELECT 'é'; SELECT prise FROM (SELECT 1 AS price)")
	var refusal *pgconn.PgError
	require.ErrorAs(t, err, &refusal)
	assert.EqualValues(t, 20, refusal.Position, "counted in characters, from the start of the message")
	assert.Contains(t, refusal.Hint, "price")

	f.exec(conn, "DROP TABLE IF EXISTS t")
	f.exec(conn, "COMMIT")
	assert.Equal(t, []string{"NOTICE 00000", "WARNING 25P01"}, notices)

	assert.Equal(t, "tester", conn.PgConn().ParameterStatus("application_name"))
	f.exec(conn, "SET TIME ZONE 'UTC'")
	assert.Equal(t, "UTC", conn.PgConn().ParameterStatus("TimeZone"))
	f.exec(conn, "RESET ALL")
	assert.Equal(t, "Asia/Tokyo", conn.PgConn().ParameterStatus("TimeZone"))

	_, err = f.tryConnect("no_such_setting=1")
	f.hasCode(err, "42704")
}

func TestBatchIsOneTransaction(t *testing.T) {
	f := serve(t)
	conn := f.connect()
	f.exec(conn, "CREATE TABLE t (n integer PRIMARY KEY)")
	batch := &pgx.Batch{}
	for _, n := range []int{1, 2, 1} {
		batch.Queue("INSERT INTO t VALUES ($1)", n)
	}
	f.hasCode(conn.SendBatch(t.Context(), batch).Close(), "23505")
	f.refuses(conn, "23505", "INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)")
	assert.Zero(t, f.count(conn, "t"))
	f.refuses(conn, "23505", "INSERT INTO t VALUES (1); COMMIT; INSERT INTO t VALUES (2); INSERT INTO t VALUES (1)")
	assert.Equal(t, 1, f.count(conn, "t"))
}

func TestCopy(t *testing.T) {
	f := serve(t)
	conn := f.connect()
	f.exec(conn, "CREATE TABLE t (id serial, name varchar(9000), price numeric(6,2)); CREATE TABLE twin AS TABLE t")
	const rows = 10_000
	loaded, err := conn.CopyFrom(t.Context(), pgx.Identifier{"t"}, []string{"name", "price"}, pgx.CopyFromSlice(rows, func(i int) ([]any, error) {
		if i == 0 {
			return []any{strings.Repeat("long", 2000), nil}, nil
		}
		return []any{fmt.Sprint("tab\t", i), float64(i) / 8}, nil
	}))
	require.NoError(t, err)
	assert.EqualValues(t, rows, loaded)
	assert.Equal(t, 1, f.count(conn, `t WHERE id = 2 AND name = E'tab\t1' AND price = 0.13`))

	for _, format := range []string{"text", "csv", "binary"} {
		var data strings.Builder
		tag, err := conn.PgConn().CopyTo(t.Context(), &data, "COPY t TO STDOUT (FORMAT "+format+")")
		require.NoError(t, err)
		assert.EqualValues(t, rows, tag.RowsAffected())
		f.exec(conn, "TRUNCATE twin")
		_, err = conn.PgConn().CopyFrom(t.Context(), strings.NewReader(data.String()), "COPY twin FROM STDIN (FORMAT "+format+")")
		require.NoError(t, err)
		assert.Equal(t, rows, f.count(conn, "(TABLE t INTERSECT TABLE twin)"), format)
	}

	_, err = conn.PgConn().CopyFrom(t.Context(), strings.NewReader("1\ta\t1\nx\tb\t2\n"), "COPY t FROM STDIN")
	f.hasCode(err, "22P02")
	_, err = conn.CopyFrom(t.Context(), pgx.Identifier{"t"}, []string{"price"}, pgx.CopyFromSlice(rows, func(i int) ([]any, error) {
		if i == rows-1 {
			return nil, errors.New("the source broke")
		}
		return []any{1}, nil
	}))
	f.hasCode(err, "57014")
	assert.Equal(t, rows, f.count(conn, "t"))
}

func TestCancel(t *testing.T) {
	f := serve(t)
	for _, protocol := range []string{"3.0", "3.2"} {
		conn, err := f.tryConnect("max_protocol_version=" + protocol)
		require.NoError(t, err)
		// A request that comes before the statement starts does nothing, so it is repeated.
		ctx, finished := context.WithCancel(t.Context())
		cancelling := make(chan struct{})
		go func() {
			defer close(cancelling)
			for ctx.Err() == nil && conn.PgConn().CancelRequest(t.Context()) == nil {
				time.Sleep(10 * time.Millisecond)
			}
		}()
		f.refuses(conn, "57014", "SELECT count(*) FROM generate_series(1, 1000000000000)")
		finished()
		<-cancelling
		assert.Equal(t, 1, f.count(conn, "(SELECT 1)"))
	}
}
