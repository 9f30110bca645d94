package fileformat

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/format/fileformat/fileio"
)

func smallParquet(tb testing.TB) []byte {
	relation, err := stream(tb, everyValue, everyType, "delimiter=;")
	require.NoError(tb, err)
	var file bytes.Buffer
	w, err := NewStreamWriter(env, func() (io.Writer, error) { return &file, nil }, relation.Fields(), options("format=parquet", "compression=none"))
	require.NoError(tb, err)
	require.NoError(tb, eachBatch(relation, everyField(relation), w.Write))
	require.NoError(tb, w.Commit())
	return file.Bytes()
}

func readParquet(data []byte) string {
	ctx := context.Background()
	source, err := fileio.Spool(ctx, "x.parquet", bytes.NewReader(data))
	if err != nil {
		return show(nil, err)
	}
	return show(newSettings(env, parquetFormat, 0).open(ctx, &inputs{name: source.Name(), sources: []*fileio.Source{source}}))
}

func FuzzParquet(f *testing.F) {
	f.Add(smallParquet(f))
	f.Fuzz(func(t *testing.T, data []byte) { require.NotContains(t, readParquet(data), "ERROR XX000") })
}

func TestParquetWithAnyByteDamaged(t *testing.T) {
	data := smallParquet(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range data {
		data[i] ^= 0x81
		require.NotContains(t, readParquet(data), "ERROR XX000", "byte %d", i)
		data[i] ^= 0x81
	}
	runtime.ReadMemStats(&after)
	require.Less(t, after.Sys-before.Sys, uint64(200<<20), "a damaged length must not be allocated")
}
