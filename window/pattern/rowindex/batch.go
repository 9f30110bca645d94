package rowindex

import (
	"math"
	"slices"
)

// FindAll moves each of some rows on to the first, before its limit, that lies in its band, or else to that limit.
// The bands hold no NULL. A row that is past its limit stays.
func (t *Tree) FindAll(rows, limits []int32, atLeast, atMost []float64, either bool) {
	band := Band{AtLeast: atLeast[0], AtMost: atMost[0], Either: either}
	isOpen := func(bounds []float64, sign int) bool {
		return !slices.ContainsFunc(bounds, func(bound float64) bool { return !math.IsInf(bound, sign) })
	}
	// A staircase looks at every row between the first search and the last.
	const mostRowsPerSearch = 4
	climbs := !either && !t.space.Unindexed && int(rows[len(rows)-1]-rows[0]) < mostRowsPerSearch*len(rows) && slices.IsSorted(rows)
	switch {
	case !either && t.lists != nil && t.lists.offsets != nil && slices.Equal(atLeast, atMost):
		t.space.Steps += len(rows)
		t.lists.findAll(rows, limits, atLeast)
	case climbs && isOpen(atMost, 1):
		t.climbStairs(rows, limits, atLeast, 1)
	case climbs && isOpen(atLeast, -1):
		t.climbStairs(rows, limits, atMost, -1)
	default:
		for i, row := range rows {
			if row >= limits[i] {
				continue
			}
			band.AtLeast, band.AtMost = atLeast[i], atMost[i]
			rows[i] = limits[i]
			if found := t.Find(Range{From: int(row), To: int(limits[i])}, &band); found != NoRow {
				rows[i] = int32(found)
			}
		}
	}
}

// stair is a row that is higher than all before it, from some row on.
type stair struct {
	height float64
	row    int32
}

// maxStairsAhead bounds the part of a staircase that lies past the searches. One that climbs further asks the tree.
const maxStairsAhead = 128

// climbStairs finds for each of some ascending rows the first from there on whose number, times a sign, reaches its bound's.
//
// Only a row that is higher than all before it can be the first to reach anything. Those rows form a staircase, in which a bound
// is found by halving. Going from the last search to the first, each new row becomes the lowest stair, and hides those below it:
//
//	numbers  3 5 2 4 7     from the 2 on, the stairs are 2 4 7; the 5 hides 2 and 4; with the 3 they are 3 5 7
func (t *Tree) climbStairs(rows, limits []int32, bounds []float64, sign float64) {
	column := t.Column()
	row := min(int(rows[len(rows)-1]), len(column))
	stairs, beyond := t.stairsFrom(row, int(slices.Max(limits)), bounds, sign)
	t.space.Steps += len(rows)
	for i := len(rows) - 1; i >= 0; i-- {
		for ; row > int(rows[i]); row-- {
			height := sign * column[row-1]
			for len(stairs) > 0 && stairs[len(stairs)-1].height <= height {
				stairs = stairs[:len(stairs)-1]
			}
			if !math.IsNaN(height) {
				stairs = append(stairs, stair{height, int32(row - 1)})
			}
		}
		bound, found := sign*bounds[i], limits[i]
		if high := countReaching(stairs, bound); high > 0 {
			found = min(found, stairs[high-1].row)
		} else if far := t.firstReaching(beyond, int(found), bound, sign); far != NoRow {
			found = int32(far)
		}
		rows[i] = max(rows[i], found)
	}
	t.stairs = stairs
}

// stairsFrom returns the staircase from a row on, highest first, as far as the bounds need it, and the row at which it stops.
func (t *Tree) stairsFrom(row, end int, bounds []float64, sign float64) (stairs []stair, beyond int) {
	highest := math.Inf(-1)
	for _, bound := range bounds {
		if sign*bound > highest {
			highest = sign * bound
		}
	}
	stairs = t.stairs[:0]
	for above := -math.MaxFloat64; above <= highest && len(stairs) < maxStairsAhead; {
		next := t.firstReaching(row, end, above, sign)
		if next == NoRow {
			row = end
			break
		}
		height := sign*t.Column()[next] + 0 // adding zero turns -0 into 0
		stairs = append(stairs, stair{height, int32(next)})
		row, above = next+1, Number(Key(height)+1)
	}
	slices.Reverse(stairs)
	return stairs, row
}

func (t *Tree) firstReaching(from, to int, bound, sign float64) int {
	if from >= to {
		return NoRow
	}
	band := Band{AtLeast: bound, AtMost: math.Inf(1)}
	if sign < 0 {
		band = Band{AtLeast: math.Inf(-1), AtMost: -bound}
	}
	return t.resumeFirst(from, to, &band)
}

// countReaching is a binary search without a branch on the heights, which descend.
func countReaching(stairs []stair, bound float64) int {
	count := 0
	for n := len(stairs); n > 0; n >>= 1 {
		count += (n + 1) >> 1 & -int(bit(stairs[count+n>>1].height >= bound))
	}
	return count
}

// Maxima finds the greatest number of many windows of one width.
//
// Each pass joins every window with one a little further on, and so doubles the width, until a last one overlaps to make it up:
//
//	numbers  3 5 2 4 1     width 2:  5 5 4 4     width 3:  5 5 4
type Maxima struct{ greatest []float64 }

// Find sets out to the maximum of the window at each of some offsets.
func (m *Maxima) Find(numbers []float64, width int, offsets []int32, out []float64) {
	m.greatest = slices.Grow(m.greatest[:0], len(numbers))
	for reached := 1; reached < width; {
		step := min(reached, width-reached)
		wider := m.greatest[:len(numbers)-step]
		Greater(wider, numbers, numbers[step:])
		numbers, reached = wider, reached+step
	}
	Gather(out, numbers, offsets)
}

// Gather sets out to the numbers at some offsets, which ascend strictly from zero or more.
func Gather(out, numbers []float64, offsets []int32) {
	if last := len(offsets) - 1; int(offsets[last]) == last {
		copy(out, numbers[:len(offsets)])
		return
	}
	for i, offset := range offsets {
		out[i] = numbers[offset]
	}
}
