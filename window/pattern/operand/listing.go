package operand

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
)

// Listing spells segments out as rows. Segments are short and of any length, so a loop for each would mispredict
// its end every time. It marks where each begins instead, and makes one pass over all rows.
type Listing struct {
	pieces []piece
	Length int32
	begins []uint8

	// These have an entry for each row.
	Rows, Matches []int32
	Labels        []rpr.Variable
}

type piece struct {
	at, shift int32 // where it begins in the listing, and how far from there its first row is
	match     int32
	label     rpr.Variable
}

// Reset empties the listing.
func (l *Listing) Reset() { l.pieces, l.Length = l.pieces[:0], 0 }

// Add lists at least one row.
func (l *Listing) Add(match int, from, to int32, label rpr.Variable) {
	l.pieces = append(l.pieces, piece{at: l.Length, shift: from - l.Length, match: int32(match), label: label})
	l.Length += to - from
}

// Spell fills in the rows of what has been added.
func (l *Listing) Spell() {
	n := int(l.Length)
	l.begins, l.Rows = vector.Sized(l.begins, n), vector.Sized(l.Rows, n)
	l.Matches, l.Labels = vector.Sized(l.Matches, n), vector.Sized(l.Labels, n)
	begins, rows, matches, labels, pieces := l.begins, l.Rows[:n], l.Matches[:n], l.Labels[:n], l.pieces
	clear(begins)
	for i := range pieces {
		begins[pieces[i].at] = 1
	}
	current := -1
	for i, begun := range begins[:n] {
		current += int(begun)
		p := &pieces[current]
		rows[i], matches[i], labels[i] = int32(i)+p.shift, p.match, p.label
	}
}
