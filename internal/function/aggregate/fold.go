package aggregate

import (
	"unsafe"

	"github.com/minidb/minidb/internal/value/vector"
)

// fold is an aggregate whose state S is small and may be copied. The zero state has taken no rows.
// Only finish fails, so that states may be built for ranges that nobody asks for.
type fold[S any] interface {
	add(states []S, groups []int32, args []*vector.Vector)
	addRange(state *S, args []*vector.Vector, from, to int)
	merge(into, later *S)
	finish(states []S, out *vector.Vector) error
}

// folding is the method of a fold.
type folding[S any] struct{ fold fold[S] }

func (m folding[S]) newAccumulator() Accumulator { return &foldAccumulator[S]{fold: m.fold} }

func (m folding[S]) newRanges() Ranges { return &foldRanges[S]{fold: m.fold} }

type foldAccumulator[S any] struct {
	fold   fold[S]
	states []S
}

func (a *foldAccumulator[S]) Grow(n int) { a.states = grown(a.states, n) }

func (a *foldAccumulator[S]) Update(groups []int32, columns []*vector.Vector) error {
	a.fold.add(a.states, groups, columns)
	return nil
}

func (a *foldAccumulator[S]) UpdateGroup(group int, columns []*vector.Vector, n int) error {
	if n > 0 {
		a.fold.addRange(&a.states[group], columns, 0, n)
	}
	return nil
}

func (a *foldAccumulator[S]) Merge(other Accumulator, from, into []int32) error {
	theirs := other.(*foldAccumulator[S]).states
	for i, group := range from {
		a.fold.merge(&a.states[into[i]], &theirs[group])
	}
	return nil
}

func (a *foldAccumulator[S]) Finish(from, to int, out *vector.Vector) error {
	return a.fold.finish(a.states[from:to], out)
}

func (a *foldAccumulator[S]) Reset() { a.states = a.states[:0] }

func (a *foldAccumulator[S]) Footprint() int64 { return footprint(a.states) }

// grown returns s with at least n elements, the new ones zero.
func grown[T any](s []T, n int) []T {
	switch {
	case n <= len(s):
		return s
	case n > cap(s):
		return append(make([]T, 0, max(n, 2*cap(s))), s...)[:n]
	}
	clear(s[len(s):n])
	return s[:n]
}

func footprint[T any](s []T) int64 {
	var element T
	return int64(cap(s)) * int64(unsafe.Sizeof(element))
}
