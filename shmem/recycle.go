package shmem

import (
	"math/bits"
	"sync"
	"time"
)

// Fresh memory costs a page fault and a clearing for every 4 kB, which is more than sorting the rows in it.
// So large lanes pass from one statement to the next, until they have lain unused for a while.
const (
	smallestRecycled = 1 << 10 // lanes; the allocator is quick with less
	mostRecycled     = 1 << 30 // bytes
	recycledLifetime = 2 * time.Second
	classesPerOctave = 4
)

var recycler struct {
	sync.Mutex
	fresh, stale shelf
	sweeping     bool
}

// shelf holds unused slices by the class of their capacity.
type shelf struct {
	classes [64 * classesPerOctave][][]int64
	bytes   int
}

// classOf returns the largest class whose size is at most n, which is not tiny.
func classOf(n int) int {
	shift := bits.Len(uint(n)) - 3
	return shift*classesPerOctave + n>>shift - classesPerOctave
}

func sizeOf(class int) int {
	return (classesPerOctave + class%classesPerOctave) << (class / classesPerOctave)
}

func (s *shelf) take(class int) []int64 {
	last := len(s.classes[class]) - 1
	if last < 0 {
		return nil
	}
	lanes := s.classes[class][last]
	s.classes[class][last], s.classes[class] = nil, s.classes[class][:last]
	s.bytes -= 8 * cap(lanes)
	return lanes
}

// Lanes returns an empty slice with room for n lanes or up to a quarter more. That room holds arbitrary values.
func Lanes(n int) []int64 {
	if n <= smallestRecycled {
		return make([]int64, 0, n)
	}
	class := classOf(n-1) + 1
	recycler.Lock()
	lanes := recycler.fresh.take(class)
	if lanes == nil {
		lanes = recycler.stale.take(class)
	}
	recycler.Unlock()
	if lanes == nil {
		return NewArena(sizeOf(class))[:0]
	}
	return lanes
}

// Recycle offers a slice that nothing refers to any longer to later calls of Lanes.
func Recycle(lanes []int64) {
	if cap(lanes) <= smallestRecycled {
		return
	}
	recycler.Lock()
	defer recycler.Unlock()
	if recycler.fresh.bytes+recycler.stale.bytes+8*cap(lanes) > mostRecycled {
		return
	}
	class := &recycler.fresh.classes[classOf(cap(lanes))]
	*class = append(*class, lanes[:0])
	recycler.fresh.bytes += 8 * cap(lanes)
	if !recycler.sweeping {
		recycler.sweeping = true
		time.AfterFunc(recycledLifetime, sweep)
	}
}

// sweep leaves to the collector what has not been taken since the sweep before.
func sweep() {
	recycler.Lock()
	defer recycler.Unlock()
	recycler.stale, recycler.fresh = recycler.fresh, shelf{}
	recycler.sweeping = recycler.stale.bytes > 0
	if recycler.sweeping {
		time.AfterFunc(recycledLifetime, sweep)
	}
}
