package fileformat

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
)

func saveParquet(t *testing.T, name, data, columns string) {
	relation, err := stream(t, data, columns)
	require.NoError(t, err)
	require.NoError(t, copyTo(relation, name))
}

func TestParquetHasNoMisleadingBounds(t *testing.T) {
	t.Chdir(t.TempDir())
	saveParquet(t, "x.parquet", "1\t1\t1 day\t{1,NaN}\n2\tNaN\t25 hours\t{}\n", "plain float8, nan float8, i interval, a real[]")
	data, err := os.ReadFile("x.parquet")
	require.NoError(t, err)
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true))
	require.NoError(t, err)
	for i, chunk := range file.Metadata().RowGroups[0].Columns {
		statistics := chunk.MetaData.Statistics
		hasBounds := statistics.MaxValue != nil || statistics.Max != nil || chunk.ColumnIndexOffset != 0
		assert.Equal(t, i == 0, hasBounds, "column %d", i)
	}
}

func TestParquetFilesOfDifferentTypesLoseNoDigit(t *testing.T) {
	t.Chdir(t.TempDir())
	saveParquet(t, "a.parquet", "1.5\n", "v real")
	saveParquet(t, "b.parquet", "16777217\n", "v bigint")
	assert.Equal(t, "v double\n1.5\n16777217", read("", "*.parquet"))
	saveParquet(t, "b.parquet", "9007199254740993\n", "v bigint")
	assert.Contains(t, read("", "*.parquet"), "9007199254740993 would lose digits")
	assert.Equal(t, "v numeric\n1.5\n9007199254740993", read("read_parquet", "*.parquet", "columns=v numeric"))
	saveParquet(t, "b.parquet", "1\n", "v numeric(20,2)")
	assert.Contains(t, read("", "*.parquet"), "option columns")
}

func TestParquetOfWideRowsStaysInItsBudget(t *testing.T) {
	t.Chdir(t.TempDir())
	var data strings.Builder
	for i := range 200 {
		fmt.Fprintf(&data, "%d%s\n", i, strings.Repeat("x", 100_000))
	}
	original, err := stream(t, data.String(), "s text")
	require.NoError(t, err)
	budget := memory.NewBudget(8 << 20)
	w, err := Create(Env{Access: env.Access, Memory: budget}, "x.parquet", original.Fields(), nil)
	require.NoError(t, err)
	require.NoError(t, eachBatch(original, everyField(original), w.Write))
	require.NoError(t, w.Commit())
	assert.Greater(t, budget.Peak(), int64(1<<20))

	relation, err := Open(t.Context(), env, "", []string{"x.parquet"}, nil)
	require.NoError(t, err)
	lines, err := rows(relation, rowsource.ScanRequest{Fields: []int{0}, Memory: budget})
	require.NoError(t, err)
	assert.True(t, strings.Join(lines, "\n")+"\n" == data.String())
	assert.Zero(t, budget.Used())
	_, err = rows(relation, rowsource.ScanRequest{Fields: []int{0}, Memory: memory.NewBudget(100_000)})
	assert.ErrorContains(t, err, "memory_limit")
}

func TestParquetInRawLZ4(t *testing.T) {
	var file bytes.Buffer
	type row struct{ S string }
	require.NoError(t, parquet.Write(&file, []row{{strings.Repeat("ab", 20)}, {"c"}}, parquet.Compression(&parquet.Lz4Raw)))
	data := file.Bytes()
	assert.Equal(t, "S text\n"+strings.Repeat("ab", 20)+"\nc", readParquet(data))
	for i := range data {
		data[i] ^= 0x81
		require.NotContains(t, readParquet(data), "ERROR XX000", "byte %d", i)
		data[i] ^= 0x81
	}
}

func TestParquetOfOtherWriters(t *testing.T) {
	const folder = "../../../shared/parquet"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the files of apache/parquet-testing are not part of the project, and are not in " + folder)
	}
	for name, want := range map[string]string{
		"column_chunk_key_value_metadata":   "column1 integer, column2 integer",
		"datapage_v2_empty_datapage.snappy": "value real\n∅",
		"float16_nonzeros_and_nans":         "x real\n∅\n1\n-2\nNaN\n0\n-1\n-0\n2",
		"hadoop_lz4_compressed": "c0 bigint, c1 text, v11 double\n" +
			"1593604800|abc|42\n1593604800|def|7.7\n1593604801|abc|42.125\n1593604801|def|7.7",
		"int96_from_spark": "a timestamp\n2024-01-01 20:34:56.123456\n2024-01-01 01:00:00\n9999-12-31 03:00:00\n" +
			"2024-12-30 23:00:00\n∅\n290000-12-30 23:00:00",
	} {
		assert.Equal(t, want, read("", filepath.Join(folder, name+".parquet")), name)
	}
}
