package spill

import (
	"unsafe"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/osfile"
)

// Space is the memory that some arrays share. It is not safe for concurrent use.
type Space struct {
	Account *memory.Account
	Limit   int64  // bytes on the heap
	Dir     string // for temporary files

	onHeap int64
}

// leastMapped is the size below which an array is not worth a file, whatever the limit.
const leastMapped = 64 << 10

// admit charges an array of a size to the heap, if there is room for it.
func (s *Space) admit(bytes int64) bool {
	total := s.onHeap + bytes
	charged := total <= s.Limit && s.Account.TryHold(total)
	if !charged && bytes >= leastMapped {
		return false
	}
	s.onHeap = total
	return true
}

func (s *Space) release(bytes int64) {
	s.onHeap -= bytes
	s.Account.TryHold(min(s.onHeap, s.Account.Held()))
}

// Array is a list for items that are read in any order, and so cannot go through a buffer. While its space has room it is
// on the heap. After that it is a temporary file that is mapped into memory, whose pages the system writes out as it needs to.
//
// The items must hold no pointers. Those into an array are valid only until its next Reserve or Free.
type Array[T any] struct {
	Items  []T
	Space  *Space
	mapped []byte
}

// Reserve makes room for n more items, so that appending them does not allocate.
func (a *Array[T]) Reserve(n int) error {
	if len(a.Items)+n <= cap(a.Items) {
		return nil
	}
	return a.move(max(len(a.Items)+n, 2*cap(a.Items)))
}

// Extend adds n items that are zero, if the array has never been shortened, and returns the place of the first.
func (a *Array[T]) Extend(n int) (first int, err error) {
	if err := a.Reserve(n); err != nil {
		return 0, err
	}
	first = len(a.Items)
	a.Items = a.Items[:first+n]
	return first, nil
}

// Bytes returns the size of the items.
func (a *Array[T]) Bytes() int64 { return a.sizeOf(len(a.Items)) }

func (a *Array[T]) sizeOf(items int) int64 {
	var item T
	return int64(items) * int64(unsafe.Sizeof(item))
}

func (a *Array[T]) move(capacity int) error {
	moved := Array[T]{Space: a.Space}
	if size := a.sizeOf(capacity); a.Space.admit(size) {
		moved.Items = make([]T, 0, capacity)
	} else {
		mapped, err := mapZeros(a.Space.Dir, size)
		if err != nil {
			return err
		}
		moved.mapped, moved.Items = mapped, unsafe.Slice((*T)(unsafe.Pointer(&mapped[0])), capacity)[:0]
	}
	moved.Items = append(moved.Items, a.Items...)
	a.Free()
	*a = moved
	return nil
}

// Free empties the array, and gives its storage back.
func (a *Array[T]) Free() {
	if a.mapped != nil {
		_ = osfile.Unmap(a.mapped) // nothing in it is needed any more
	} else {
		a.Space.release(a.sizeOf(cap(a.Items)))
	}
	a.Items, a.mapped = nil, nil
}

func mapZeros(dir string, size int64) ([]byte, error) {
	f, err := Create(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // the mapping keeps the file
	// Writing the zeros finds a full disk now. In a file with holes, that would be a fault at some later store.
	zeros := make([]byte, leastMapped)
	for f.Size() < size {
		if _, err := f.Append(zeros); err != nil {
			return nil, err
		}
	}
	mapped, err := osfile.Map(f.file, int(size))
	if err != nil {
		return nil, failure("map", err)
	}
	return mapped, nil
}
