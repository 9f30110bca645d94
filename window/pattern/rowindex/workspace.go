// Package rowindex answers questions about ranges of a block's rows: which is the next to have a value in some band,
// what are their extremes, how many values do they have. It knows no SQL. It is not supported API.
//
// Each index begins by scanning, and builds itself only when scanning has cost as much as building would.
// So short matches pay nothing, and long ones pay once.
package rowindex

import "math"

// NoRow is the answer where no row qualifies.
const NoRow = -1

// Null stands for SQL's NULL in a column of numbers. It is a NaN, so it spreads through arithmetic and fails every comparison.
// Its sign bit is set, which puts it below every number in the order of Key.
var Null = math.Float64frombits(0xfff8_0000_0000_0001)

// Key returns an integer that orders as a number does, so that maxima need no branch.
// Negative floats order backwards by their bits, so all of those but the sign are flipped.
func Key(number float64) int64 { return flip(int64(math.Float64bits(number))) }

// Number undoes Key.
func Number(key int64) float64 { return math.Float64frombits(uint64(flip(key))) }

func flip(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

// Workspace holds the storage of one block's columns and indexes, and serves block after block.
type Workspace struct {
	// Steps counts work, in units of a few nanoseconds. Its reader resets it.
	Steps int
	// Unindexed keeps every index scanning.
	Unindexed bool

	counting []float64
	numbers  pool[float64]
	rows     pool[int32]
	words    pool[uint64]
}

// Reset takes back all storage.
func (w *Workspace) Reset() { w.numbers.used, w.rows.used, w.words.used = 0, 0, 0 }

// Footprint returns the bytes held.
func (w *Workspace) Footprint() int64 {
	return 8*int64(cap(w.counting)) + 8*w.numbers.size + 4*w.rows.size + 8*w.words.size
}

// Numbers returns a column with arbitrary contents. A tree may read a group's worth past its end.
func (w *Workspace) Numbers(n int) []float64 { return w.numbers.take(n + fanOut)[:n] }

// Counting returns a column of 0, 1, 2 and so on, which must not be changed.
func (w *Workspace) Counting(n int) []float64 {
	for len(w.counting) < n+fanOut {
		w.counting = append(w.counting, float64(len(w.counting)))
	}
	return w.counting[:n]
}

// Words returns a bitmap of n rows with none set.
func (w *Workspace) Words(n int) []uint64 {
	words := w.words.take((n + 63) >> 6)
	clear(words)
	return words
}

// pool hands out slices in the same order for every block, so that each soon has the size it needs.
type pool[T any] struct {
	slices [][]T
	used   int
	size   int64
}

func (p *pool[T]) take(n int) []T {
	if p.used == len(p.slices) {
		p.slices = append(p.slices, nil)
	}
	slice := &p.slices[p.used]
	p.used++
	if len(*slice) < n {
		p.size += int64(n + n/16 - len(*slice))
		*slice = make([]T, n+n/16)
	}
	return (*slice)[:n]
}

// Range is the rows that a question is about, and the end from which they are searched.
type Range struct {
	From, To int
	Backward bool
}

// Nearest returns the first row of the range in the order of search, or NoRow if it is empty.
func (r Range) Nearest() int {
	switch {
	case r.From >= r.To:
		return NoRow
	case r.Backward:
		return r.To - 1
	}
	return r.From
}

// Until returns the part of the range that is searched before a row, or all of it for NoRow.
func (r Range) Until(row int) Range {
	switch {
	case row == NoRow:
	case r.Backward:
		r.From = row + 1
	default:
		r.To = row
	}
	return r
}

// Through returns the part of the range that is searched up to and with a row.
func (r Range) Through(row int) Range {
	if r.Backward {
		r.From = row
	} else {
		r.To = row + 1
	}
	return r
}

// Since returns the part of the range that is searched from a row on.
func (r Range) Since(row int) Range {
	if r.Backward {
		r.To = row + 1
	} else {
		r.From = row
	}
	return r
}

// Cut returns the n rows that are searched first, or as many as there are, and the rest.
func (r Range) Cut(n int) (near, far Range) {
	near, far = r, r
	if r.Backward {
		near.From = max(r.To-n, r.From)
		far.To = near.From
	} else {
		near.To = min(r.From+n, r.To)
		far.From = near.To
	}
	return near, far
}
