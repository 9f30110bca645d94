package order_test

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/order/ordertest"
	"github.com/minidb/minidb/internal/value/types"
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

func TestSortUntilGivesUp(t *testing.T) {
	const rows = 1 << 20
	column := vector.New(types.Int8)
	for i := range int64(rows) {
		column.Data = append(column.Data, i*2654435761%rows)
	}
	var sorter order.Sorter
	// Each look at the context is in turn the one that finds it ended, until the sort needs no more.
	for allowed := 0; ; allowed++ {
		looks := 0
		sorted, _, err := sorter.SortUntil(func() error {
			looks++
			if looks > allowed {
				return context.Canceled
			}
			return nil
		}, []*vector.Vector{column}, rows, order.Ascending(1))
		if looks > allowed {
			require.ErrorIs(t, err, context.Canceled)
			continue
		}
		require.NoError(t, err)
		require.Greater(t, allowed, 8)
		require.True(t, slices.IsSortedFunc(sorted, func(a, b int32) int { return cmp.Compare(column.Data[a], column.Data[b]) }))
		return
	}
}
