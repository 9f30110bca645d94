package shmem

import "runtime/debug"

// TotalMemory returns the bytes of memory that the process may use: the least that the machine, the system's limits
// on the process and GOMEMLIMIT allow.
func TotalMemory() int64 {
	const unchanged = -1
	return min(systemMemory(), debug.SetMemoryLimit(unchanged))
}
