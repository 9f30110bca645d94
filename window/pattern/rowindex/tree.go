package rowindex

import (
	"math"
	"math/bits"
	"slices"
)

// Tree finds the nearest row whose number lies in a band, in time that grows with the logarithm of the distance.
//
// Level 0 is the column. Each node of a higher level holds the least and the greatest of eight nodes below it.
// A search looks at the rest of its group of eight, and climbs a level if none can hold an answer; once one can, it descends:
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
	sorted          map[node][]float64
}

type level struct{ lows, highs []float64 }

type node struct{ level, index int32 }

const (
	fanOutBits = 3
	fanOut     = 1 << fanOutBits
	// scansPerBuild is how many passes over a column show that rows are being looked at again and again.
	scansPerBuild = 2
	// firstSortedLevel is the lowest whose nodes are large enough to be worth sorting.
	firstSortedLevel = 2
)

// Band is a set of numbers: those that are at least AtLeast and at most AtMost or, if Either is set, one of the two.
type Band struct {
	AtLeast, AtMost float64
	Either          bool
	Nulls           bool // it also holds NULL
}

// Meets reports whether the band may hold a number from low to high.
func (b *Band) Meets(low, high float64) bool {
	if b.Either {
		return high >= b.AtLeast || low <= b.AtMost
	}
	return high >= b.AtLeast && low <= b.AtMost
}

// Scan returns the place of the first, or the last, of some numbers that the band holds, or NoRow.
func (b *Band) Scan(numbers []float64, backward bool) int {
	if backward {
		for i, number := range slices.Backward(numbers) {
			if b.Meets(number, number) || b.Nulls && math.IsNaN(number) {
				return i
			}
		}
		return NoRow
	}
	atLeast, atMost := b.AtLeast, b.AtMost
	if b.Either && b.Nulls {
		// The end of a run, and so the commonest search. NULL fails both comparisons.
		for i, number := range numbers {
			if inside := number < atLeast && number > atMost; !inside {
				return i
			}
		}
		return NoRow
	}
	for i, number := range numbers {
		if b.Meets(number, number) || b.Nulls && math.IsNaN(number) {
			return i
		}
	}
	return NoRow
}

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
		found = t.findFirst(r.From, r.To, b)
	}
	if found == NoRow {
		return null
	}
	return found
}

// sides tells which ends of a band have to be compared.
type sides uint8

const (
	lowerSide sides = iota // AtLeast alone
	upperSide
	eitherSide
	bothSides
)

func (b *Band) sides() sides {
	switch {
	case b.Either && b.AtMost < -math.MaxFloat64, !b.Either && b.AtMost > math.MaxFloat64:
		return lowerSide
	case b.Either && b.AtLeast > math.MaxFloat64, !b.Either && b.AtLeast < -math.MaxFloat64:
		return upperSide
	case b.Either:
		return eitherSide
	}
	return bothSides
}

// hits returns a bit for each node of a group that may hold a number of the band.
func (l *level) hits(group int, b *Band, compared sides) uint8 {
	first := group << fanOutBits
	var above, below uint8
	if compared != upperSide {
		x, bound := (*[fanOut]float64)(l.highs[first:first+fanOut]), b.AtLeast
		above = bit(x[0] >= bound) | bit(x[1] >= bound)<<1 | bit(x[2] >= bound)<<2 | bit(x[3] >= bound)<<3 |
			bit(x[4] >= bound)<<4 | bit(x[5] >= bound)<<5 | bit(x[6] >= bound)<<6 | bit(x[7] >= bound)<<7
	}
	if compared != lowerSide {
		x, bound := (*[fanOut]float64)(l.lows[first:first+fanOut]), b.AtMost
		below = bit(x[0] <= bound) | bit(x[1] <= bound)<<1 | bit(x[2] <= bound)<<2 | bit(x[3] <= bound)<<3 |
			bit(x[4] <= bound)<<4 | bit(x[5] <= bound)<<5 | bit(x[6] <= bound)<<6 | bit(x[7] <= bound)<<7
	}
	if compared == bothSides {
		return above & below
	}
	return above | below
}

func bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

func (t *Tree) findFirst(from, to int, b *Band) int {
	compared := b.sides()
	t.space.Steps++
	for height, at := 0, from; at<<(height*fanOutBits) < to; {
		hits := t.levels[height].hits(at>>fanOutBits, b, compared) >> (at % fanOut)
		at += bits.TrailingZeros8(hits) // without a hit, into the next group
		switch {
		case hits == 0 && t.climbs(height, compared):
			height, at = height+1, at>>fanOutBits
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
		hits := t.levels[height].hits(at>>fanOutBits, b, compared) << (fanOut - 1 - at%fanOut)
		at -= bits.LeadingZeros8(hits) // without a hit, into the group before
		switch {
		case hits == 0 && t.climbs(height, compared):
			height, at = height+1, at>>fanOutBits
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
	t.space.Steps += rows / fanOut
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
		above.lows[i], above.highs[i] = below.extremes(i*fanOut, min(i*fanOut+fanOut, len(below.lows)))
	}
	t.levels = append(t.levels, above)
}

// extremes returns the least and the greatest number of some nodes, or Null twice if they have none.
func (l *level) extremes(from, to int) (low, high float64) {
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
	var lows, highs [32]float64
	parts := 0
	add := func(l *level, from, to int) {
		lows[parts], highs[parts] = l.extremes(from, to)
		parts++
	}
	height := 0
	for ; to-from > 2*fanOut; height++ {
		innerFrom, innerTo := (from+fanOut-1)/fanOut, to/fanOut
		add(&t.levels[height], from, innerFrom*fanOut)
		add(&t.levels[height], innerTo*fanOut, to)
		from, to = innerFrom, innerTo
	}
	add(&t.levels[height], from, to)
	t.space.Steps += parts
	return (&level{lows[:], highs[:]}).extremes(0, parts)
}

// HasNull reports whether some rows include a NULL.
func (t *Tree) HasNull(from, to int) bool {
	return t.nulls != nil && t.nulls.Find(Range{From: from, To: to}) != NoRow
}

// surelyMisses reports whether a node has no number of a closed band, once searches have gone astray for long enough.
func (t *Tree) surelyMisses(height, index int, b *Band) bool {
	// Sorting a row costs about as much as this many looks at a group.
	const sortCost = 16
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
