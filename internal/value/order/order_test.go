package order_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/order/ordertest"
	"github.com/minidb/minidb/internal/value/vector"
)

func TestSorterAndRunsAgreeWithComparison(t *testing.T) {
	var sorter order.Sorter
	var runs order.Runs
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows := &vector.Batch{Len: r.IntN([]int{4, 70, 300, 3000}[r.IntN(4)])}
		for range 1 + r.IntN(3) {
			shape := ordertest.RandomShape(r, ordertest.Types[r.IntN(len(ordertest.Types))])
			rows.Cols = append(rows.Cols, shape.Column(r, rows.Len))
		}
		keys := ordertest.RandomKeys(r, len(rows.Cols))
		want := ordertest.SortPlainly(rows, keys)

		got, moved := sorter.Sort(rows.Cols, rows.Len, keys)
		require.Equal(t, want, got, "seed %d", seed)
		require.Equal(t, !slices.IsSorted(want), moved, "seed %d", seed)
		require.Equal(t, !moved, runs.InOrder(rows.Cols, rows.Len, keys), "seed %d", seed)

		sorted := vector.NewBatch(rows.Types())
		sorted.Gather(rows, want)
		require.True(t, runs.InOrder(sorted.Cols, sorted.Len, keys), "seed %d", seed)
		var starts []int32
		for row := range sorted.Len + 1 {
			if row == 0 || row == sorted.Len || order.CompareRows(keys, sorted.Cols, row-1, sorted.Cols, row) != 0 {
				starts = append(starts, int32(row))
			}
		}
		require.Equal(t, starts, runs.Starts(nil, sorted.Cols, sorted.Len, keys), "seed %d", seed)
		coarse := runs.Starts(nil, sorted.Cols, sorted.Len, keys[:1])
		require.Equal(t, starts, runs.Subdivide(nil, coarse, sorted.Cols, keys[1:]), "seed %d", seed)
	}
}
