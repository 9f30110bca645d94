package fileformat

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/vector"
)

func TestEachFileHasItsOwnConventions(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "n/de.csv", "k;v\na;1,50\nb;1.234\n")
	save(t, "n/us.csv", "k,v\nc,1.234\n")
	assert.Equal(t, "k text, v numeric\na|1.5\nb|1234\nc|1.234", read("", "n/*.csv"))

	save(t, "d/uk.csv", "d,n\n25/03/2024,1\n")
	save(t, "d/us.csv", "d,n\n03/25/2024,2\n")
	assert.Equal(t, "d date, n bigint\n2024-03-25|1\n2024-03-25|2", read("", "d/*.csv"))
	save(t, "d/x.csv", "d,n\n03/04/2024,3\n")
	assert.Contains(t, read("", "d/*.csv"), `is ambiguous (file "d/x.csv", line 2`)
	assert.Equal(t, "d date, n bigint\n2024-03-25|2\n2024-03-25|1", show(Open(t.Context(), env, "read_csv", []string{"d/us.csv", "d/uk.csv"}, nil)))
}

func TestEpochs(t *testing.T) {
	t.Chdir(t.TempDir())
	for unit, count := range map[string]string{"s": "1741770105.25", "ms": "1741770105250", "us": "1741770105250000", "ns": "1741770105250000000"} {
		assert.Equal(t, "at timestamptz\n2025-03-12 09:01:45.25+00", read("read_csv", save(t, "x.csv", "at\n"+count), "types=at timestamptz", "epoch_unit="+unit))
	}
	assert.Equal(t, "at date\n2025-03-12", read("read_csv", save(t, "x.csv", "at\n20250312"), "types=at date"))
	assert.Contains(t, read("read_json", save(t, "x.json", `{"at":1741770105250}`), "types=at timestamp", "epoch_unit=s"), "out of range")
}

func noticesOf(t *testing.T, content string, pairs ...string) (told string) {
	listening := env
	listening.Notify = func(notice *sqlerr.Error) { told += notice.Message }
	_, err := Open(t.Context(), listening, "", []string{save(t, "x", content)}, options(pairs...))
	require.NoError(t, err)
	return told
}

func TestSumsWithoutALabel(t *testing.T) {
	t.Chdir(t.TempDir())
	const rows = "day,price,paid\n2024-01-02,5,$0.10\n2024-01-03,6,$0.20\n2024-01-04,7,$1.00\n"
	assert.Contains(t, noticesOf(t, rows+",,$1.30\n\n"), `the sum of the rows above (file "x", line 5)`)
	assert.Empty(t, noticesOf(t, rows+",,$1.30\n", "skip_totals=false"))
	assert.Empty(t, noticesOf(t, rows+",,$1.31\n"))
	assert.Empty(t, noticesOf(t, rows+"2024-01-05,,$1.30\n"))
}

func TestSerialDates(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "x.csv", "day,at\n45306,45306.39583\n45307,45306.3958362268\n")
	assert.Equal(t, "day date, at timestamp\n2024-01-15|2024-01-15 09:30:00\n2024-01-16|2024-01-15 09:30:00.25",
		read("read_csv", "x.csv", "types=day date, at timestamp", "epoch_unit=spreadsheet"))
	assert.Equal(t, "at timestamp\n2024-01-15 12:00:00",
		read("read_csv", save(t, "x.csv", "at;\n45306,5;\n"), "types=at timestamp", "epoch_unit=spreadsheet"))
	assert.Contains(t, read("read_csv", save(t, "x.csv", "at\n1741770105"), "types=at date", "epoch_unit=spreadsheet"), "out of range")

	for content, doubted := range map[string]bool{
		"Run Date,n\n,1\n45306,2\n": true, `{"tradeDate":45306.5}`: true,
		"updates\n45306\n": false, "day\n45306\n7\n": false, "date\n20240115\n": false, "date\n$45306\n": false,
	} {
		told := noticesOf(t, content)
		assert.Equal(t, doubted, strings.HasSuffix(told, " is 2024-01-15"), content)
		assert.Equal(t, doubted, told != "", content)
	}
}

func TestIDsFromPandasAreIntegers(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Equal(t, "user_id bigint, rule_id numeric, paid numeric\n1001|1.0|12.0\n∅|1.5|13.0",
		read("", save(t, "x.csv", "user_id,rule_id,paid\n1001.0,1.0,12.0\n,1.5,13.0\n")))
	assert.Equal(t, "orderId bigint\n7\n-8", read("", save(t, "x.json", `{"orderId":7.0} {"orderId":-8}`)))
}

func TestCompressionsAndArchives(t *testing.T) {
	t.Chdir(t.TempDir())
	const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x3c\x85\x41\x12\x00\x00\x01\x41\x00\x00" +
		"\x10\x30\x00\x20\x00\x30\xcc\x0c\x7a\x82\x71\x77\x24\x53\x85\x09\x03\xc8\x54\x11\x20"
	assert.Equal(t, "line bigint, text text\n1|a\n2|b", read("", save(t, "x.log.1.bz2", bzipped)))
	assert.Contains(t, read("read_lines", save(t, "x.log.bz2", bzipped[:30])), "could not decompress")

	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: "x.log"}))
	require.NoError(t, archive.Close())
	require.NoError(t, compressor.Close())
	for content, kind := range map[string]string{packed.String(): "tar inside gzip", "7z\xbc\xaf\x27\x1c": "7z", "\x04\x22\x4d\x18": "lz4"} {
		assert.Contains(t, read("read_lines", save(t, "x", content)), "is in the format "+kind)
	}
}

func TestZeekLog(t *testing.T) {
	t.Chdir(t.TempDir())
	const log = "#separator \\x09\n#empty_field\t(empty)\n#unset_field\t-\n#fields\tts\tuid\tid.resp_p\tbytes\tlocal\tquery\n" +
		"#types\ttime\tstring\tport\tcount\tbool\tstring\n1741770105.500000\t007\t80\t-\tT\t\"a\n1741770106.000000\t1\t443\t9\tF\t(empty)\n#close\t2025\n"
	assert.Equal(t, "ts timestamptz, uid text, id.resp_p bigint, bytes bigint, local boolean, query text\n"+
		"2025-03-12 09:01:45.5+00|007|80|∅|t|\"a\n2025-03-12 09:01:46+00|1|443|9|f|", read("", save(t, "conn.log", log)))
}

func TestRecordsInsideAnObject(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "x.json", `{"note":"Records", "other":[{"z":1}], "Records":[{"a":1,"s":"]\""},`+"\n"+`{"a":2}], "n":2}`+"\n"+`{"Records":[{"a":3}]}`)
	assert.Equal(t, "a bigint, s text\n1|]\"\n2|∅\n3|∅", read("read_json", "x.json", "records=Records"))
	assert.Contains(t, read("read_json", "x.json", "records=records"), `no outer object with an array under the key "records"`)
	assert.Contains(t, read("read_json", save(t, "x.json", `{"r":[{"a":1},`), "records=r"), "not complete")
}

func TestRowsLeftOut(t *testing.T) {
	t.Chdir(t.TempDir())
	var notice *sqlerr.Error
	noting := Env{Access: env.Access, Notify: func(e *sqlerr.Error) { notice = e }}
	open := func(name, content string, pairs ...string) (rowsource.Relation, error) {
		return Open(t.Context(), noting, "", []string{save(t, name, content)}, options(append(pairs, "on_error=ignore")...))
	}
	const damaged = "n,s\n1,a\n2\nx,b\n3,\"cut\n4,\"d\"\n5,\xc3\n\x00\x006,e\n7,f\n8,\"cut"
	relation, err := open("x.csv", damaged, "types=n int")
	assert.Equal(t, "n integer, s text\n1|a\n4|d\n7|f", show(relation, err))
	assert.Equal(t, `6 rows were left out, the first for missing data for column "s" (file "x.csv", line 3)`, notice.Message)
	for _, line := range []string{"line 4,", "line 5)", "line 7)", "line 8)", "line 10)"} {
		assert.Contains(t, notice.Detail, line)
	}
	lines, err := rows(relation, rowsource.ScanRequest{Fields: []int{1}})
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "d", "f"}, lines, "the rows do not depend on the columns read")

	assert.Contains(t, show(open("x.csv", damaged, "types=n int", "reject_limit=5")), "more rows than reject_limit")
	assert.Contains(t, show(open("x.csv", "d,n\n03/04/2024,1\n", "types=d date")), "ambiguous", "a good row is never left out")
	assert.Equal(t, "a bigint\n1\n3", show(open("x.jsonl", "\":0}\n{\"a\":1}\n{\"a\":2,\n{\"a\":3}\n{\"a\":")))
	assert.Contains(t, notice.Message, "3 rows")
}

func TestFoldersAsColumns(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "t/day=2025-03-01/k=a%2Fb/p.csv", "n\n1\n")
	save(t, "t/day=2025-03-02/k=__HIVE_DEFAULT_PARTITION__/p.csv", "n\n2\n")
	for _, clutter := range []string{"t/_SUCCESS", "t/_temporary/0/p.csv", "t/day=2025-03-01/k=a%2Fb/.p.csv.crc"} {
		save(t, clutter, "z\nz\n")
	}
	const want = "n bigint, day date, k text\n1|2025-03-01|a/b\n2|2025-03-02|∅"
	for _, path := range []string{"t", "t/**", "t/*/*/*", "t/**/*.csv"} {
		assert.Equal(t, want, read("", path), path)
	}
	assert.Equal(t, "n bigint\n1\n2", read("read_csv", "t", "hive_partitioning=false"))
	assert.Equal(t, "n bigint\n1", read("", "t/day=2025-03-01/k=a%2Fb/p.csv"))
	assert.Contains(t, read("read_csv", "t", "types=day text"), "day text")

	save(t, "t/day=2025-03-03/k=c/p.csv", "\xff")
	relation, err := Open(t.Context(), env, "read_csv", []string{"t"}, options("columns=k text, n int"))
	require.NoError(t, err)
	bound := rowsource.Bound{Field: 0, Op: compare.Less, Value: vector.TextValue("b")}
	lines, err := rows(relation, rowsource.ScanRequest{Fields: []int{0, 1}, Bounds: []rowsource.Bound{bound}})
	require.NoError(t, err, "the damaged file is in a folder that the filter skips")
	assert.Equal(t, []string{"a/b|1"}, lines)
}

func TestPartitionedOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	original, err := stream(t, "1\t\t10\n1\t../x\t11\n1\t../x\t12\n2\t__HIVE_DEFAULT_PARTITION__\t13\n2\t\\N\t14\n", "a int, s text, n int")
	want := strings.Split(show(original, err), "\n")
	for dir, format := range map[string]string{"p": "parquet", "c": "csv", "j": "json"} {
		require.NoError(t, copyTo(original, dir, "partition_by=(a,s)", "format="+format))
		assert.FileExists(t, dir+"/a=1/s=%2E.%2Fx/data."+format)
		assert.ElementsMatch(t, want, strings.Split(show(OpenCopy(t.Context(), env, dir, original.Fields(), nil)), "\n"))
	}
	assert.ErrorContains(t, copyTo(original, "p", "partition_by=a"), "not an empty directory")

	bad, err := stream(t, "1\t1\n2\t2\n3\t3\n4\tx\n", "a int, n int")
	require.NoError(t, err)
	require.Error(t, copyTo(bad, "q", "partition_by=a"))
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, entries, 3, "a failure leaves nothing behind")
}

func TestLongRecordsAreCharged(t *testing.T) {
	t.Chdir(t.TempDir())
	budget := memory.NewBudget(8 << 20)
	small := Env{Access: env.Access, Memory: budget}
	open := func(function, content string) string {
		return show(Open(t.Context(), small, function, []string{save(t, "x", content)}, nil))
	}
	commas, rows := strings.Repeat(",", 10<<20), "a,b\n"+strings.Repeat("1,2\n", 50)
	assert.Contains(t, open("read_csv", commas), "memory_limit")
	assert.Contains(t, open("read_csv", rows+commas), "memory_limit")
	assert.Contains(t, open("read_lines", commas), "memory_limit")
	assert.Contains(t, open("read_json", `{"a":"`+commas), "memory_limit")
	assert.Contains(t, open("read_csv", rows+commas[:100_000]), "at most 1600 columns")
	assert.Contains(t, open("read_lines", commas[:1<<20]), "1|,,,")
	assert.Zero(t, budget.Used())
}

func TestFormulasAfterWhiteSpace(t *testing.T) {
	t.Chdir(t.TempDir())
	original, err := stream(t, "\\n=1\n\u00a0@a\n \\v-1\na=b\n", "s text")
	require.NoError(t, err)
	require.NoError(t, copyTo(original, "x.csv", "escape_formulas=true"))
	assert.Equal(t, "s text\n'\n=1\n'\u00a0@a\n' \v-1\na=b", read("", "x.csv"))
}
