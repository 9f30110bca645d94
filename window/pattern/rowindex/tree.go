package rowindex

import (
	"math"
	"math/bits"
	"slices"
)

// Tree finds the nearest row whose number lies in a band, in time that grows with the logarithm of the distance.
//
// Level 0 is the column. Each node of a higher level holds the least and the greatest of a group of nodes below it.
// A search looks at the rest of its group, and climbs a level if none can hold an answer; once one can, it descends.
// With groups of eight, where they really have 32:
//
//	level 1, greatest   [       7        |        9        ]     The first row from 2 on that is at least 8:
//	level 0             [3 7 2 5 1 0 4 6 | 2 5 9 1 8 3 0 4 ]     none in the group, climb, 9 will do, descend: row 10.
//
// Extremes are exact for a band that is open on one side. A closed one may lie between the values of a node.
// Where that keeps leading searches astray, nodes get sorted copies of their values, which tell for sure.
type Tree struct {
	space  *Workspace
	levels []level
	nulls  *Marks // the rows that count as NULL, or nil; other rows that hold Null are never found
	lists  *lists // for a column of identities
	// scanned and astray count the rows looked at before the tree is built, and the nodes entered in vain afterwards.
	scanned, astray int
	cleared         cleared
	stairs          []stair
	sorted          map[node][]float64
}

type level struct{ lows, highs []float64 }

type node struct{ level, index int32 }

const (
	// scansPerBuild is how many passes over a column show that rows are being looked at again and again.
	scansPerBuild = 3
	// rowsPerStep is how many rows of a scan count as a step.
	rowsPerStep = 16
	// firstSortedLevel is the lowest whose nodes are large enough to be worth sorting.
	firstSortedLevel = 2
)

// NewTree returns an index of a column that came from w.Numbers. The nulls may be nil.
func (w *Workspace) NewTree(column []float64, nulls *Marks) *Tree {
	return &Tree{space: w, levels: []level{{column, column}}, nulls: nulls}
}

// HoldsIdentities tells the tree that its numbers are whole, from zero up to count, so that lists can find equal ones.
func (t *Tree) HoldsIdentities(count int) { t.lists = &lists{count: count} }

// Column returns the numbers.
func (t *Tree) Column() []float64 { return t.levels[0].lows }

// Find returns the nearest row of a range that a band holds, or NoRow.
func (t *Tree) Find(r Range, b *Band) int {
	null := NoRow
	if b.Nulls && t.nulls != nil {
		null = t.nulls.Find(r)
		r = r.Until(null)
	}
	found := NoRow
	switch {
	case r.From >= r.To || !b.Either && b.AtLeast > b.AtMost:
	case t.lists != nil && !b.Either && b.AtLeast == b.AtMost:
		found = t.findEqual(r, b.AtLeast)
	case r.Backward:
		found = t.findLast(r.From, r.To, b)
	default:
		found = t.resumeFirst(r.From, r.To, b)
	}
	if found == NoRow {
		return null
	}
	return found
}

// hits returns a bit for each node of the group of at that may hold a number of the band.
func (t *Tree) hits(height, at int, b *Band, compared sides) uint32 {
	l := &t.levels[height]
	return b.hits(l.lows, l.highs, at&^(fanOut-1), compared)
}

// cleared is a stretch of rows in which a search found nothing of a band that is open on one side. The next search is mostly
// from a little further on, and often for a narrower band, and can then begin where this one ended.
type cleared struct {
	from, to int
	side     sides
	bound    float64 // AtLeast, or minus AtMost
}

func (t *Tree) resumeFirst(from, to int, b *Band) int {
	compared, last := b.sides(), &t.cleared
	if compared > upperSide {
		return t.findFirst(from, to, b, compared)
	}
	bound, resumed := b.AtLeast, from
	if compared == upperSide {
		bound = -b.AtMost
	}
	if compared == last.side && bound >= last.bound && from >= last.from {
		resumed = max(from, last.to)
	}
	found := t.findFirst(resumed, to, b, compared)
	last.from, last.to, last.side, last.bound = from, found, compared, bound
	if found == NoRow {
		last.to = max(to, resumed)
	}
	return found
}

func (t *Tree) findFirst(from, to int, b *Band, compared sides) int {
	t.space.Steps++
	if from >= to {
		return NoRow
	}
	// Most answers are near, so the first look is at a group's worth of rows from the very first.
	column := t.Column()
	if hits := b.hits(column, column, from, compared); hits != 0 {
		if row := from + bits.TrailingZeros32(hits); row < to {
			return row
		}
		return NoRow
	}
	for height, at := 0, from+fanOut; at<<(height*fanOutBits) < to; {
		hits := t.hits(height, at, b, compared) >> (at & (fanOut - 1))
		at += bits.TrailingZeros32(hits) // without a hit, into the next group
		switch {
		case hits == 0 && t.climbs(height, compared):
			height, at = t.highestFrom(height+1, at>>fanOutBits, 0)
		case hits == 0:
			at &^= fanOut - 1
		case at<<(height*fanOutBits) >= to:
			return NoRow
		case height == 0:
			return at
		case compared == bothSides && t.surelyMisses(height, at, b):
			at++
		default:
			height, at = height-1, at<<fanOutBits
		}
	}
	return NoRow
}

func (t *Tree) findLast(from, to int, b *Band) int {
	compared := b.sides()
	t.space.Steps++
	for height, at := 0, to-1; (at+1)<<(height*fanOutBits) > from; {
		hits := t.hits(height, at, b, compared) << (^at & (fanOut - 1))
		at -= bits.LeadingZeros32(hits) // without a hit, into the group before
		switch {
		case hits == 0 && t.climbs(height, compared):
			height, at = t.highestFrom(height+1, at>>fanOutBits, fanOut-1)
		case hits == 0:
			at |= fanOut - 1
		case (at+1)<<(height*fanOutBits) <= from:
			return NoRow
		case height == 0:
			return at
		case compared == bothSides && t.surelyMisses(height, at, b):
			at--
		default:
			height, at = height-1, at<<fanOutBits|(fanOut-1)
		}
	}
	return NoRow
}

// highestFrom climbs on from a node for as long as that is at the near edge of its group.
func (t *Tree) highestFrom(height, at, edge int) (int, int) {
	for at&(fanOut-1) == edge && height+1 < len(t.levels) {
		height, at = height+1, at>>fanOutBits
	}
	return height, at
}

// climbs reports whether there is a level above a group that had no answer.
func (t *Tree) climbs(height int, compared sides) bool {
	if compared == bothSides {
		t.astray++
		t.space.Steps++
	}
	return height+1 < len(t.levels) || t.countScan(fanOut) && height+1 < len(t.levels)
}

// countScan notes that some rows were scanned, and reports whether the tree is built.
func (t *Tree) countScan(rows int) bool {
	if len(t.levels) > 1 {
		return true
	}
	t.scanned += rows
	t.space.Steps += rows / rowsPerStep
	if t.scanned <= scansPerBuild*len(t.Column()) || t.space.Unindexed {
		return false
	}
	for len(t.levels) == 1 || len(t.levels[len(t.levels)-1].lows) > fanOut {
		t.addLevel()
	}
	t.astray = 0
	return true
}

func (t *Tree) addLevel() {
	below := t.levels[len(t.levels)-1]
	n := (len(below.lows) + fanOut - 1) / fanOut
	above := level{t.space.Numbers(n), t.space.Numbers(n)}
	for i := range n {
		above.lows[i], above.highs[i] = below.extremes(i*fanOut, min((i+1)*fanOut, len(below.lows)))
	}
	t.levels = append(t.levels, above)
}

// extremes returns the least and the greatest number of some nodes, or Null twice if they have none.
func (l *level) extremes(from, to int) (low, high float64) {
	if low, high, done := extremesWide(l.lows[from:to], l.highs[from:to]); done {
		return low, high
	}
	// Null is the least key. Adding to it wraps it round to the greatest, and keeps the order of the others.
	wrap := Key(Null) - math.MinInt64 + 1
	least, greatest := int64(math.MaxInt64), Key(Null)
	highs := l.highs[from:to]
	for i, low := range l.lows[from:to] {
		least, greatest = min(least, Key(low)-wrap), max(greatest, Key(highs[i]))
	}
	return Number(least + wrap), Number(greatest)
}

// Extremes returns the least and the greatest number of some rows, or Null twice if they have none.
func (t *Tree) Extremes(from, to int) (low, high float64) {
	if to-from <= 2*fanOut || !t.countScan(to-from) {
		return t.levels[0].extremes(from, to)
	}
	// Each level contributes the nodes at the two ends that do not fill a group.
	low, high = Null, Null
	add := func(l *level, from, to int) {
		least, greatest := l.extremes(from, to)
		if least < low || math.IsNaN(low) {
			low = least
		}
		high = Number(max(Key(high), Key(greatest)))
	}
	height := 0
	for ; to-from > 2*fanOut; height++ {
		innerFrom, innerTo := (from+fanOut-1)/fanOut, to/fanOut
		add(&t.levels[height], from, innerFrom*fanOut)
		add(&t.levels[height], innerTo*fanOut, to)
		from, to = innerFrom, innerTo
	}
	add(&t.levels[height], from, to)
	t.space.Steps += 2*height + 1
	return low, high
}

// Greatest returns the greatest number of some rows, or Null. For a window that moves on a little from call to call,
// it looks only at the new rows, for as long as the row with the last answer stays inside.
func (t *Tree) Greatest(from, to int, w *Window) float64 {
	if to-from > 2*fanOut && (w.best < from || from < w.from || to < w.to || to-w.to > 2*fanOut) {
		_, high := t.Extremes(from, to)
		*w = Window{}
		return high
	}
	column, row, best, key := t.Column(), from, NoRow, Key(Null)
	if w.from <= from && from <= w.best && w.best < w.to && w.to <= to {
		row, best, key = w.to, w.best, Key(column[w.best])
	}
	for i, number := range column[row:to] {
		if k := Key(number); k >= key {
			best, key = row+i, k
		}
	}
	w.from, w.to, w.best = from, to, best
	return Number(key)
}

// Window is what Greatest remembers between calls. The zero value is ready.
type Window struct{ from, to, best int }

// HasNull reports whether some rows include a NULL.
func (t *Tree) HasNull(from, to int) bool {
	return t.nulls != nil && t.nulls.Find(Range{From: from, To: to}) != NoRow
}

// surelyMisses reports whether a node has no number of a closed band, once searches have gone astray for long enough.
func (t *Tree) surelyMisses(height, index int, b *Band) bool {
	// Sorting a row costs about as much as this many looks at a group.
	const sortCost = 8
	column := t.Column()
	if height < firstSortedLevel || t.astray < sortCost*len(column) {
		return false
	}
	key := node{int32(height), int32(index)}
	numbers, known := t.sorted[key]
	if !known {
		rows := column[index<<(height*fanOutBits) : min((index+1)<<(height*fanOutBits), len(column))]
		numbers = slices.DeleteFunc(append(t.space.Numbers(len(rows))[:0], rows...), math.IsNaN)
		slices.Sort(numbers)
		if t.sorted == nil {
			t.sorted = map[node][]float64{}
		}
		t.sorted[key] = numbers
	}
	t.space.Steps++
	at, _ := slices.BinarySearch(numbers, b.AtLeast)
	return at == len(numbers) || numbers[at] > b.AtMost
}
