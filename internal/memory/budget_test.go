package memory

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAccountsShareALimit(t *testing.T) {
	budget := NewBudget(100)
	sort, join := budget.Account("a sort"), budget.Account("a join")
	require.NoError(t, sort.Hold(70))
	require.ErrorContains(t, join.Hold(40), "a join needs more memory than memory_limit allows")
	sort.Release()
	require.NoError(t, join.Hold(40))
	require.Equal(t, []int64{40, 70}, []int64{budget.Used(), budget.Peak()})
}

func TestBudgetsShareAPool(t *testing.T) {
	const megabyte = 1 << 20
	pool := NewPool(10 * megabyte)
	greedy, modest := pool.NewBudget(1<<40), pool.NewBudget(4*megabyte)
	require.EqualValues(t, 10*megabyte, greedy.Limit())
	require.ErrorContains(t, modest.Check("a sort", 5*megabyte), "than memory_limit allows")

	runaway := greedy.Account("a grouping")
	require.NoError(t, runaway.Hold(10*megabyte))
	require.EqualValues(t, 2*megabyte, modest.Free())
	require.ErrorContains(t, modest.Account("a sort").Hold(3*megabyte), "than total_memory_limit allows")

	greedy.Close()
	require.Zero(t, pool.Used())
	runaway.Release()
	require.Zero(t, pool.Used())
	require.NoError(t, modest.Account("a sort").Hold(4*megabyte))
}
