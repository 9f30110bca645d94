package shmem

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLanesHaveRoomAndComeBack(t *testing.T) {
	for _, n := range []int{1025, 4096, 4097, 65535, 100_000} {
		lanes := Lanes(n)
		require.Empty(t, lanes)
		require.GreaterOrEqual(t, cap(lanes), n)
		require.LessOrEqual(t, cap(lanes), n+n/4)
		Recycle(lanes)
		require.Same(t, &lanes[:1][0], &Lanes(n)[:1][0])
	}
}

func TestTwoSweepsDropUnusedLanes(t *testing.T) {
	Recycle(make([]int64, 5000))
	sweep()
	sweep()
	recycler.Lock()
	defer recycler.Unlock()
	require.Zero(t, recycler.fresh.bytes+recycler.stale.bytes)
}
