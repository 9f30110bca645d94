package shmem

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTotalMemoryFollowsGOMEMLIMIT(t *testing.T) {
	const limit = 300 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	assert.EqualValues(t, limit, TotalMemory())
}
