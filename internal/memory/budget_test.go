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
