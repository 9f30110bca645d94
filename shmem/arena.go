package shmem

import (
	"slices"
	"sync"
	"unsafe"
)

// minArena is the size from which an allocation is beyond the CPU caches, so that its node matters.
const minArena = 4 * Alignment

// arenaPlacements are those of the open buffer pools. A process has one heap, so the latest applies.
var arenaPlacements struct {
	sync.Mutex
	list []*Placement
}

// GovernArenas makes NewArena follow a placement until release is called.
func GovernArenas(placement Placement) (release func()) {
	arenaPlacements.Lock()
	defer arenaPlacements.Unlock()
	arenaPlacements.list = append(arenaPlacements.list, &placement)
	return func() {
		arenaPlacements.Lock()
		defer arenaPlacements.Unlock()
		arenaPlacements.list = slices.DeleteFunc(arenaPlacements.list, func(p *Placement) bool { return p == &placement })
	}
}

func arenaNodes() List {
	arenaPlacements.Lock()
	defer arenaPlacements.Unlock()
	if n := len(arenaPlacements.list); n > 0 {
		return arenaPlacements.list[n-1].Nodes
	}
	return nil
}

// NewArena returns n zeroed lanes for parallel workers to share. If they are many, they are
// interleaved over the buffer pool's nodes. They are on the Go heap, so no late reader can fault.
func NewArena(n int) []int64 {
	lanes := make([]int64, n)
	if size := 8 * n; size >= minArena {
		if nodes := arenaNodes(); len(nodes) > 0 {
			interleaveZeros(unsafe.Slice((*byte)(unsafe.Pointer(&lanes[0])), size), nodes)
		}
	}
	return lanes
}
