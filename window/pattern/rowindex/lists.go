package rowindex

import (
	"math/bits"
	"slices"
)

// lists holds, for each identity, the rows that have it, in order. The next row with a value is a binary search in its list.
type lists struct {
	count   int     // of identities
	offsets []int32 // where each list begins in rows, and then their total; nil until they are built
	rows    []int32
	scanned int
}

func (t *Tree) findEqual(r Range, identity float64) int {
	l, column := t.lists, t.Column()
	if l.offsets == nil {
		if l.scanned <= scansPerBuild*len(column)+l.count || t.space.Unindexed {
			return t.scanEqual(r, identity)
		}
		l.build(t.space, column)
	}
	t.space.Steps++
	list := l.rows[l.offsets[int(identity)]:l.offsets[int(identity)+1]]
	row := NoRow
	if r.Backward {
		if before := countBelow(list, r.To); before > 0 {
			row = int(list[before-1])
		}
	} else if before := countBelow(list, r.From); before < len(list) {
		row = int(list[before])
	}
	if row < r.From || row >= r.To {
		return NoRow
	}
	return row
}

func (l *lists) findAll(rows, limits []int32, identities []float64) {
	for i, row := range rows {
		if row >= limits[i] {
			continue
		}
		from, to := int(l.offsets[int(identities[i])]), int(l.offsets[int(identities[i])+1])
		place := from + countBelow(l.rows[from:to], int(row))
		// The rows end with a spare one, so that the list's end needs no branch.
		found := l.rows[place]
		if place == to {
			found = limits[i]
		}
		rows[i] = min(found, limits[i])
	}
}

// countBelow is a binary search without a branch on the rows.
func countBelow(list []int32, row int) int {
	below := 0
	for n := len(list); n > 0; n >>= 1 {
		below += (n + 1) >> 1 & ((int(list[below+n>>1]) - row) >> 63)
	}
	return below
}

func (t *Tree) scanEqual(r Range, identity float64) int {
	band := Band{AtLeast: identity, AtMost: identity}
	for r.From < r.To {
		var near Range
		near, r = r.Cut(4 * fanOut)
		t.lists.scanned += near.To - near.From
		t.space.Steps += 1 + (near.To-near.From)/rowsPerStep
		if found := band.Scan(t.Column()[near.From:near.To], near.Backward); found != NoRow {
			return near.From + found
		}
	}
	return NoRow
}

// build is a counting sort of the rows that have an identity.
func (l *lists) build(space *Workspace, column []float64) {
	present := space.rows.take(len(column))[:0]
	for first := 0; first < len(column); first += fanOut {
		hits := anyNumber.hits(column, column, first, lowerSide) & (1<<min(len(column)-first, fanOut) - 1)
		for ; hits != 0; hits &= hits - 1 {
			present = append(present, int32(first+bits.TrailingZeros32(hits)))
		}
	}
	l.offsets, l.rows = space.rows.take(l.count+1), space.rows.take(len(present)+1)
	clear(l.offsets)
	for _, row := range present {
		l.offsets[int(column[row])]++
	}
	for list := range l.count {
		l.offsets[list+1] += l.offsets[list]
	}
	for _, row := range slices.Backward(present) {
		end := &l.offsets[int(column[row])]
		*end--
		l.rows[*end] = row
	}
}

// HasLists reports whether the tree holds identities.
func (t *Tree) HasLists() bool { return t.lists != nil }

// Grouped finds the nearest row that has some identity in one column and a number of some band in another.
// It is a tree of the second column in the order of the first one's lists, so that each list is a range of it.
type Grouped struct {
	keys, numbers *Tree
}

// Group returns the index of a tree of identities and another. It is nil if no index is to be built.
func (t *Tree) Group(other *Tree) *Grouped {
	if t.space.Unindexed {
		return nil
	}
	if t.lists.offsets == nil {
		t.lists.build(t.space, t.Column())
	}
	rows := t.lists.rows[:len(t.lists.rows)-1]
	numbers, nulls := t.space.Numbers(len(rows)), t.space.Words(len(rows))
	for place, row := range rows {
		numbers[place] = other.Column()[row]
		nulls[place>>6] |= uint64(bit(other.nulls != nil && other.nulls.Has(int(row)))) << (place & 63)
	}
	return &Grouped{keys: t, numbers: t.space.NewTree(numbers, t.space.NewMarks(nulls))}
}

// Find returns the nearest row of a range that may lie in both bands, of which the first holds one identity.
func (g *Grouped) Find(r Range, key, band *Band) int {
	null := NoRow
	if key.Nulls && g.keys.nulls != nil {
		null = g.keys.nulls.Find(r)
		r = r.Until(null)
	}
	l := g.keys.lists
	first := int(l.offsets[int(key.AtLeast)])
	list := l.rows[first:l.offsets[int(key.AtLeast)+1]]
	r.From, r.To = first+countBelow(list, r.From), first+countBelow(list, r.To)
	place := g.numbers.Find(r, band)
	if place == NoRow {
		return null
	}
	return int(l.rows[place])
}
