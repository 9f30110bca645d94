package rpr

import (
	"iter"
	"slices"
)

// NoRow is the answer where a match has no such row.
const NoRow = -1

// Index answers questions about the rows that a set of variables took, for a batch of matches at a time.
//
// It holds, for each segment, the answer for the list that begins there. A segment comes after its successor,
// so one pass computes them all, and matches that share segments share that work. The pass is made only if needed.
type Index struct {
	members []int32 // for each variable, all ones if it is in the set, to select without a branch
	found   *Matches
	tallies []tally
}

type tally struct {
	count       int32 // of the set's rows
	first, last int32 // the set's first and last segments, or zero
}

// NewIndex returns an index of the rows of a set.
func NewIndex(set Set) *Index {
	x := &Index{members: make([]int32, len(set))}
	for v, member := range set {
		if member {
			x.members[v] = -1
		}
	}
	return x
}

// Load must be called with every batch of a matcher, in order.
func (x *Index) Load(found *Matches) {
	x.found, x.tallies = found, x.tallies[:min(len(x.tallies), found.Kept)]
}

func (x *Index) tallied() []tally {
	if len(x.tallies) < len(x.found.Segments) {
		x.tally()
	}
	return x.tallies
}

func (x *Index) tally() {
	found, first := x.found, max(len(x.tallies), 1)
	x.tallies = slices.Grow(x.tallies, len(found.Segments)-len(x.tallies))[:len(found.Segments)]
	tallies := x.tallies
	tallies[0] = tally{}
	segments, members := found.Segments[:len(tallies)], x.members
	t := tallies[first-1]
	for i := first; i < len(tallies); i++ {
		segment := &segments[i]
		// Most segments follow their successor directly, whose tally is still at hand.
		if int(segment.Next) != i-1 {
			t = tallies[segment.Next]
		}
		member := members[segment.Variable]
		// The list grows at its front, so the first member met is its last. (count-1)>>31 is all ones while count is zero,
		// and member is all ones for a member: last becomes i only then, and first becomes i for every member.
		t.last |= int32(i) & member & ((t.count - 1) >> 31)
		t.first = t.first&^member | int32(i)&member
		t.count += (segment.To - segment.From) & member
		tallies[i] = t
	}
}

// Count returns how many rows the set has in a match.
func (x *Index) Count(match *Match) int32 { return x.tallied()[match.Head].count }

// LastRows sets rows to the set's last row in each match of the batch, or NoRow.
func (x *Index) LastRows(rows []int32) {
	matches, segments, members := x.found.List[:len(rows)], x.found.Segments, x.members
	for i := range matches {
		at, head := matches[i].Last, matches[i].Head
		if x.found.Shared {
			at = x.tallied()[head].last
		} else {
			for at < head && members[segments[at].Variable] == 0 {
				at++
			}
		}
		rows[i] = (segments[at].To & members[segments[at].Variable]) - 1
	}
}

// FirstRows is LastRows for the first row.
func (x *Index) FirstRows(rows []int32) {
	matches, segments, members := x.found.List[:len(rows)], x.found.Segments, x.members
	for i := range matches {
		at := matches[i].Head
		if x.found.Shared {
			at = x.tallied()[at].first
		}
		for at != 0 && members[segments[at].Variable] == 0 {
			at = segments[at].Next
		}
		rows[i] = segments[at].From
		if at == 0 {
			rows[i] = NoRow
		}
	}
}

// Nth returns the set's row in a match that has n others before it, or NoRow.
func (x *Index) Nth(match *Match, n int64) int32 {
	if n < 0 || n >= int64(x.Count(match)) {
		return NoRow
	}
	for at := match.Head; ; {
		segment := &x.found.Segments[x.tallies[at].first]
		if n < int64(segment.To-segment.From) {
			return segment.From + int32(n)
		}
		n, at = n-int64(segment.To-segment.From), segment.Next
	}
}

// Segments yields the set's segments in a match.
func (x *Index) Segments(match *Match) iter.Seq[*Segment] {
	return func(yield func(*Segment) bool) {
		for at := x.tallied()[match.Head].first; at != 0 && yield(&x.found.Segments[at]); {
			at = x.tallies[x.found.Segments[at].Next].first
		}
	}
}

// Countdown finds the row of a set that has a fixed number of others after it. It is an Index in method.
type Countdown struct {
	index *Index
	after int64
	rows  []int32
}

// Countdown returns a finder of the row with after others behind it.
func (x *Index) Countdown(after int64) *Countdown { return &Countdown{index: x, after: after} }

// Load must be called after every Load of the index.
func (c *Countdown) Load() {
	found, tallies := c.index.found, c.index.tallied()
	c.rows = c.rows[:found.Kept]
	for i := found.Kept; i < len(found.Segments); i++ {
		segment, row := &found.Segments[i], int32(NoRow)
		if behind := int64(tallies[segment.Next].count); behind > c.after {
			row = c.rows[segment.Next]
		} else if int64(tallies[i].count) > c.after {
			row = segment.To - 1 - int32(c.after-behind)
		}
		c.rows = append(c.rows, row)
	}
}

// Row returns the row in a match, or NoRow.
func (c *Countdown) Row(match *Match) int32 { return c.rows[match.Head] }
