package keyset

import (
	"unsafe"

	"github.com/minidb/minidb/shmem"
)

// element is what the large arrays of a set hold. All are made of recycled lanes, since touching fresh memory
// costs more than the look-ups in it.
type element interface{ ~int32 | ~int64 | ~uint64 }

func perLane[T element]() int {
	var one T
	return int(8 / unsafe.Sizeof(one))
}

// allocate returns n arbitrary elements.
func allocate[T element](n int) []T {
	lanes := shmem.Lanes(n/perLane[T]() + n%perLane[T]())
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(lanes))), cap(lanes)*perLane[T]())[:n]
}

func allocateZeroed[T element](n int) []T {
	s := allocate[T](n)
	clear(s)
	return s
}

// recycle takes a slice that allocate returned.
func recycle[T element](s []T) {
	shmem.Recycle(unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)/perLane[T]()))
}

// withRoom returns s with capacity for n more elements.
func withRoom[T element](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	grown := allocate[T](max(len(s)+n, 2*len(s)))[:len(s)]
	copy(grown, s)
	recycle(s)
	return grown
}

// Release gives up the storage of a set that neither it nor a prober will use again. A nil set has none.
func (s *Set) Release() {
	if s == nil {
		return
	}
	s.dropIndex()
	recycle(s.words)
	for i := range s.columns {
		recycle(s.columns[i].interned.slots)
		recycle(s.columns[i].interned.ends)
	}
	*s = Set{}
}

func (s *Set) dropIndex() {
	recycle(s.slots)
	recycle(s.direct.ids)
	s.direct, s.slots = directIndex{}, nil
}
