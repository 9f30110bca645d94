package fileformat

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParquet(f *testing.F) {
	relation, err := stream(f, everyValue, everyType, "delimiter=;")
	require.NoError(f, err)
	var seed bytes.Buffer
	w, err := NewStreamWriter(env, func() (io.Writer, error) { return &seed, nil }, relation.Fields(), options("format=parquet", "compression=none"))
	require.NoError(f, err)
	require.NoError(f, eachBatch(relation, everyField(relation), w.Write))
	require.NoError(f, w.Commit())
	f.Add(seed.Bytes())
	path := f.TempDir() + "/x.parquet"
	f.Fuzz(func(t *testing.T, data []byte) {
		require.NotContains(t, read("", save(t, path, string(data))), "ERROR XX000")
	})
}
