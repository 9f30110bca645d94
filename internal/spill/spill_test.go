package spill

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order/ordertest"
	"github.com/minidb/minidb/internal/value/vector"
)

func TestListsShareAFileAndReadBackEqual(t *testing.T) {
	file, err := Create(t.TempDir())
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	lists := []*Batches{file.NewBatches(ordertest.Types), file.NewBatches(ordertest.Types)}
	want := make([][]string, len(lists))
	r := rand.New(rand.NewPCG(1, 0))
	for i := range 200 {
		batch := &vector.Batch{Len: r.IntN(40)}
		for _, columnType := range ordertest.Types {
			batch.Cols = append(batch.Cols, ordertest.RandomShape(r, columnType).Column(r, batch.Len+2).Slice(1, batch.Len+1))
		}
		require.NoError(t, lists[i%2].Write(batch))
		want[i%2] = append(want[i%2], ordertest.Texts(batch.Cols...)...)
	}
	for i, list := range lists {
		var got []string
		for reader := list.NewReader(); ; {
			batch, err := reader.Next()
			require.NoError(t, err)
			if batch == nil {
				break
			}
			got = append(got, ordertest.Texts(batch.Cols...)...)
		}
		require.Equal(t, want[i], got)
		require.EqualValues(t, len(got), list.Rows())
	}
}

func TestFailuresHaveTheirCodes(t *testing.T) {
	_, err := Create(filepath.Join(t.TempDir(), "missing"))
	require.Equal(t, sqlerr.IOError, sqlerr.From(err).Code)
	require.Equal(t, sqlerr.DiskFull, sqlerr.From(failure("write to", &os.PathError{Err: syscall.ENOSPC})).Code)
}
