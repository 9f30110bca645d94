package fileformat

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func TestJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	const first, second = `{"id":1,"at":"2024-03-04T10:15:00Z","s":"a\u00e9\n","code":"12","geo":{"x":[1,"}"]}}`, `{"geo":"none","id":2.5,"s":null,"new":true}`
	const want = "id numeric, at timestamptz, s text, code text, geo json, new boolean\n" +
		"1|2024-03-04 10:15:00+00|aé\n|12|{\"x\":[1,\"}\"]}|∅\n2.5|∅|∅|∅|\"none\"|t"
	for _, content := range []string{
		first + "\n" + second, "\uFEFF" + first + "\r\n \r\n" + second + "\r\n", first + "\r" + second + "\r", first + second,
		"[" + first + "," + second + "]", "[\n  " + first + ",\n  " + strings.ReplaceAll(second, ",", ",\n ") + "\n]\n",
		"{\n" + strings.Replace(first[1:], "[1,", "[\n  1,", 1) + "\n" + second,
	} {
		assert.Equal(t, want, read("", save(t, "x.log", content)), content)
	}
	assert.Equal(t, "a text, b double\n1|NaN\nx|2", read("", save(t, "x.json", `{"a":1,"b":"NaN"}`+"\n"+`{"a":"x","b":2}`)))
	assert.Equal(t, "tags text[], n integer\n{a,\"b c\",NULL}|7", read("read_json", save(t, "x.json", `{"N":"7","tags":["a","b c",null],"x":1}`), "columns=tags text[], n int"))

	for _, bad := range []string{`{"a":1`, `{"a":01}`, `{"a":[1,}`, `{a:1}`, `{"a":"x}`, `[1]`, `{"a":"\u0000"}`, `{"a" 1}`, `{"a":tru}`} {
		assert.Contains(t, read("", save(t, "x.jsonl", `{"a":1}`+"\n"+bad+"\n"+`{"a":1}`)), `(file "x.jsonl", line 2)`, bad)
	}
	assert.Contains(t, read("", save(t, "x.json", `[{"a":1},`)), "does not end with a bracket")
}

func TestLines(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Equal(t, "line bigint, text text\n1|a,\"b\n2|\n3|é \uFFFD\uFFFD\n4|50%\r100%\n5|last",
		read("read_lines", save(t, "x.log", "a,\"b\r\n\né \xe9\x00\n50%\r100%\nlast")))
	assert.Equal(t, "line bigint, text text", read("read_lines", save(t, "x.log", "")))
	assert.Equal(t, "line bigint, text text\n2|b", read("read_lines", save(t, "x.log", "a\rb\r"), "skip=1"))
}

func TestGlobs(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "d/2.csv", "B;a\n3,5;y\n")
	save(t, "d/1.csv", "a,b\nx,1\n")
	save(t, "d/.hidden.csv", "z\n1\n")
	save(t, "d/e/3.csv", "a,c\nz,7\n")
	assert.Equal(t, "a text, b numeric, filename text\nx|1|d/1.csv\ny|3.5|d/2.csv", read("read_csv", "d/*.csv", "filename=true"))
	assert.Contains(t, read("", "**/*.csv"), "union_by_name")
	assert.Equal(t, "a text, b numeric, c bigint\nx|1|∅\ny|3.5|∅\nz|∅|7", read("read_csv", "**/*.csv", "union_by_name=true"))
	assert.Equal(t, "n bigint\n1", read("", save(t, "report [1].csv", "n\n1\n")))
	assert.Contains(t, read("", "*.tsv"), "58P01: no file matches")
	assert.Contains(t, read("", "none.csv"), `58P01: could not open file "none.csv": no such file or directory`)
	assert.Equal(t, "a text, c bigint\nz|7", read("", "d/e"))
}

func TestFileThatChangesAfterOpen(t *testing.T) {
	t.Chdir(t.TempDir())
	relation, err := Open(t.Context(), env, "", []string{save(t, "x.csv", "n\n1\n2\n")}, nil)
	save(t, "x.csv", "n\n1\n2\nmore\n")
	assert.Equal(t, "n bigint\n1\n2", show(relation, err))
	save(t, "x.csv", "n\n1\n")
	assert.Contains(t, show(relation, err), "changed while it was being read")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Contains(t, show(Open(ctx, env, "", []string{"x.csv"}, nil)), "57014")
}

func TestAccess(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	save(t, "outside.csv", "n\n1\n")
	save(t, "data/x.csv", "n\n2\n")
	require.NoError(t, os.Symlink("../outside.csv", "data/link"))
	folder, err := fileio.OpenFolder("data")
	require.NoError(t, err)
	defer func() { assert.NoError(t, folder.Close()) }()

	for _, path := range []string{"x.csv", "*.csv", dir + "/data/x.csv", dir + "/data/*.csv"} {
		assert.Equal(t, "n bigint\n2", show(Open(t.Context(), Env{Access: folder}, "", []string{path}, nil)), path)
	}
	for _, path := range []string{"../outside.csv", "../*.csv", "link", dir + "/outside.csv", dir + "/data/../outside.csv"} {
		for _, access := range []fileio.Access{folder, fileio.Nowhere{}} {
			assert.Contains(t, show(Open(t.Context(), Env{Access: access}, "", []string{path}, nil)), "42501", path)
			_, err := Create(Env{Access: access}, path, fields(t, "n int"), nil)
			assert.ErrorContains(t, err, "42501", path)
		}
	}
}

func stream(t testing.TB, data, columns string, pairs ...string) (rowsource.Relation, error) {
	start := func() (io.Reader, error) { return strings.NewReader(data), nil }
	return OpenCopyStream(context.Background(), env, start, fields(t, columns), options(pairs...))
}

func TestCopyFromStreamFollowsPostgreSQL(t *testing.T) {
	for _, c := range []struct{ data, options, want string }{
		{"1\ta\\tb\\\\\\x41\\101\\\nc\n\\N\t\n\\.\n", "", "1|a\tb\\AA\nc\n∅|"},
		{"n|s\n1|a\\|b\n2|-\n", "delimiter=| null=- header=match", "1|a|b\n2|∅"},
		{"1, a \n,\n2,\"\"\n3,x\"y,z\"w\n4,NULL\r\n", "format=csv", "1| a \n∅|∅\n2|\n3|xy,zw\n4|NULL"},
		{"1,\"\"\n2,\n", "format=csv force_null=(s) force_not_null=(s)", "1|∅\n2|"},
		{"1,'a\\'b'\n", "format=csv quote=' escape=\\", "1|a'b"},
		{`{"s":"x","n":1}`, "format=json", "1|x"},
		{"", "", ""},
	} {
		assert.Equal(t, strings.TrimSpace("n integer, s text\n"+c.want), show(stream(t, c.data, "n int, s text", strings.Fields(c.options)...)), c.data)
	}
	for _, c := range []struct{ data, options, want string }{
		{"n,s\n", "format=csv", `"n" (file "STDIN", line 1, column "n")`},
		{"NA,x\n", "format=csv", `"NA"`},
		{"1\ta\n\n", "", `missing data for column "s" (file "STDIN", line 2)`},
		{"1\ta\tb\n", "", "extra data"},
		{"3000000000\ta\n", "", "22003"},
		{"1\t\\xff\n", "", "22021"},
		{"1\t\xff\n", "", "22021"},
		{"s\tn\n", "header=match", "column name mismatch"},
		{"", "quote=x", "cannot be used with the format text"},
		{"", "format=binary", "0A000"},
	} {
		assert.Contains(t, show(stream(t, c.data, "n int, s text", strings.Fields(c.options)...)), c.want, c.data)
	}
}

func TestCopyFromFile(t *testing.T) {
	t.Chdir(t.TempDir())
	copyFrom := func(name, content string, pairs ...string) string {
		relation, err := OpenCopy(t.Context(), env, save(t, name, content), fields(t, "n int, s text, p numeric(6,2)"), options(pairs...))
		return strings.TrimPrefix(show(relation, err), "n integer, s text, p numeric(6,2)\n")
	}
	assert.Equal(t, "1|a|1234.50", copyFrom("x.csv", "Title\n\nP;extra;S;N\n1.234,5;?; a ;1\n"))
	assert.Equal(t, "1| a |1.24\n∅|NULL|∅", copyFrom("x.csv", "n,s,p\n1, a ,1.235\nNA,NULL,\n", "format=csv"))
	assert.Equal(t, "12|a|1.00", copyFrom("x.csv", "12.0,a,1\n"))
	assert.Equal(t, "1|a,b|∅", copyFrom("x.dat", "1\ta,b\t\\N\n"))
	assert.Equal(t, "1|a|∅", copyFrom("x.dat", "n,s,p\n1,a,\n"))
	assert.Contains(t, copyFrom("x.csv", "short row\n1,a,1\n2,b,2\n", "format=csv"), "missing data")
	assert.Equal(t, "1|a|∅", copyFrom("x.jsonl", `{"s":"a","n":1}`))
	assert.Contains(t, copyFrom("x.csv", "oops,a,1\n2,b,2\n"), `"oops" (file "x.csv", line 1, column "n")`)
	assert.Contains(t, copyFrom("x.csv", "1,a,1\n2,b,12345\n"), `line 2, column "p"`)
	assert.Contains(t, copyFrom("x.jsonl", `{"other":1}`), "no key")
	assert.Contains(t, copyFrom("x.csv", "s,n,other\na,1,2\n"), "does not match")

	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	save(t, "x.csv", "15.07.2024 12:00\n2024-01-15T12:00Z\n")
	assert.Equal(t, "at timestamptz\n2024-07-15 10:00:00+00\n2024-01-15 12:00:00+00",
		show(OpenCopy(t.Context(), Env{Access: env.Access, Zone: berlin}, "x.csv", fields(t, "at timestamptz"), nil)))
}

const (
	everyType = "b bool, i2 smallint, i4 int, i8 bigint, f4 real, f8 double precision, n numeric, n2 numeric(9,2), s text, " +
		"d date, t time, ts timestamp, tz timestamptz, iv interval, j json, a bigint[], sa text[]"
	everyValue = `t;-32768;-2147483648;-9223372036854775808;1.1;0.1;-12345678901234567890.123456789;-1234567.89;a,"b"\n\t\\é;2024-02-29;23:59:59.999999;1969-12-31 23:59:59.5;2024-03-04 10:15:00+02;1 year 2 days 00:00:03.004;{"a":[1,null]};{1,NULL,3};{"a b","",NULL}
f;1;1;9223372036854775807;NaN;-Infinity;0.5;0;;infinity;00:00;-infinity;0044-03-15 12:00 BC;0;[];{};{"\\""}
\N;\N;\N;\N;\N;\N;\N;\N;\N;\N;\N;\N;\N;\N;\N;\N;\N
\N;\N;\N;\N;\N;1e-300;\N;\N;NULL;\N;\N;\N;\N;\N;\N;\N;\N
\N;\N;\N;\N;\N;-0;\N;\N; x ;\N;\N;\N;\N;\N;\N;\N;\N
`
)

func TestOutputReadsBackWithTheSameValues(t *testing.T) {
	t.Chdir(t.TempDir())
	original, err := stream(t, everyValue, everyType, "delimiter=;")
	want := show(original, err)
	require.NotContains(t, want, "ERROR")
	for _, c := range []struct{ name, writing, reading string }{
		{name: "x.csv"}, {name: "x.tsv"}, {name: "x.csv.gz"}, {name: "x.jsonl.zst"}, {name: "x.txt"}, {name: "x.parquet"},
		{name: "x.json", writing: "array=true"}, {name: "x.parquet", writing: "compression=zstd"},
		{name: "x.csv", writing: "delimiter=; decimal_separator=, encoding=utf-16le", reading: "encoding=utf-16le"}, {name: "x.csv.xz"},
		{name: "x", writing: "format=csv force_quote=* null=-", reading: "format=csv null=-"},
	} {
		require.NoError(t, copyTo(original, c.name, strings.Fields(c.writing)...), c)
		assert.Equal(t, want, show(OpenCopy(t.Context(), env, c.name, original.Fields(), options(strings.Fields(c.reading)...))), c)
	}
	assert.Equal(t, strings.Replace(want, "n numeric,", "n numeric(38,9),", 1), strings.Replace(read("", "x.parquet"), "0.500000000", "0.5", 1))
}

func TestDamagedCompressionIsAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	original, err := stream(t, strings.Repeat("1\n22\n", 1000), "n int")
	require.NoError(t, err)
	for _, name := range []string{"x.csv.gz", "x.csv.zst", "x.parquet"} {
		require.NoError(t, copyTo(original, name))
		whole, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Contains(t, read("", save(t, name, string(whole[:len(whole)-5]))), "ERROR 22P04", name)
	}
}

func TestOutputAppearsWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "x.csv", "old")
	require.NoError(t, os.Chmod("x.csv", 0o600))
	require.NoError(t, os.Symlink("x.csv", "link.csv"))
	bad, err := stream(t, "1\n2\n3\n4\nfive\n", "n int")
	require.NoError(t, err)
	require.ErrorContains(t, copyTo(bad, "link.csv"), "five")
	assert.Equal(t, "old text", read("", "x.csv"))

	good, err := stream(t, "1\n", "n int")
	require.NoError(t, err)
	require.NoError(t, copyTo(good, "link.csv"))
	assert.Equal(t, "n bigint\n1", read("", "x.csv"))
	info, err := os.Stat("x.csv")
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode())
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, entries, 2)
}

func TestCopyToStream(t *testing.T) {
	relation, err := stream(t, "-1\t=1+1\n\\N\t\n2\t a\\tb\n", "n int, s text")
	require.NoError(t, err)
	for pairs, want := range map[string]string{
		"":                                "-1\t=1+1\n\\N\t\n2\t a\\tb\n",
		"format=csv header=true":          "n,s\n-1,=1+1\n,\"\"\n2, a\tb\n",
		"format=csv escape_formulas=true": "-1,'=1+1\n,\"\"\n2, a\tb\n",
		"format=json":                     `{"n":-1,"s":"=1+1"}` + "\n" + `{"n":null,"s":""}` + "\n" + `{"n":2,"s":" a\tb"}` + "\n",
	} {
		var out bytes.Buffer
		w, err := NewStreamWriter(env, func() (io.Writer, error) { return &out, nil }, relation.Fields(), options(strings.Fields(pairs)...))
		require.NoError(t, err)
		require.NoError(t, eachBatch(relation, everyField(relation), w.Write))
		require.NoError(t, w.Commit())
		assert.Equal(t, want, out.String())
	}
}

func TestParquetSkipsRowGroups(t *testing.T) {
	t.Chdir(t.TempDir())
	const count = 130_000
	var data strings.Builder
	for i := range count {
		fmt.Fprintf(&data, "%d\tk%d\n", i, i%3)
	}
	require.NoError(t, os.WriteFile("x.txt", []byte(data.String()), 0o600))
	original, err := OpenCopy(t.Context(), env, "x.txt", []types.Field{{Name: "n", Type: types.Int8}, {Name: "s", Type: types.Text}}, nil)
	require.NoError(t, err)
	require.NoError(t, copyTo(original, "x.parquet"))
	relation, err := Open(t.Context(), env, "read_parquet", []string{"x.parquet"}, nil)
	require.NoError(t, err)
	assert.True(t, show(original, nil) == show(relation, nil))

	assert.EqualValues(t, 2, original.(fileRelation).Progress(), "it was read twice")
	assert.EqualValues(t, 1, relation.(fileRelation).Progress())

	const inFirstGroup = 122_880
	for _, c := range []struct {
		op    compare.Op
		value int64
		want  int
	}{
		{compare.Less, inFirstGroup, inFirstGroup}, {compare.LessOrEqual, inFirstGroup, count}, {compare.Equal, -1, 0}, {compare.NotEqual, 0, count},
		{compare.Greater, inFirstGroup - 1, count - inFirstGroup}, {compare.GreaterOrEqual, inFirstGroup - 1, count},
	} {
		lines, err := rows(relation, rowsource.ScanRequest{Bounds: []rowsource.Bound{{Op: c.op, Value: vector.IntValue(c.value)}}})
		require.NoError(t, err)
		assert.Equal(t, c.want, len(lines), c)
	}
}

func TestParquetRefusesWhatItCannotHold(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, interval := range []string{"-1 day", "00:00:00.000001", "2000 hours"} {
		relation, err := stream(t, interval, "i interval")
		require.NoError(t, err)
		assert.ErrorContains(t, copyTo(relation, "x.parquet"), "does not fit")
		assert.NoFileExists(t, "x.parquet")
	}
}
