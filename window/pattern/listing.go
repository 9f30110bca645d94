package pattern

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
)

// listing spells segments out as rows. Segments are short and of any length, so a loop for each would mispredict
// its end every time. It marks where each begins instead, and makes one pass over all rows.
type listing struct {
	pieces []piece
	length int32
	begins []uint8

	// These have an entry for each row.
	rows, matches []int32
	labels        []rpr.Variable
}

type piece struct {
	at, shift int32 // where it begins in the listing, and how far from there its first row is
	match     int32
	label     rpr.Variable
}

func (l *listing) reset() { l.pieces, l.length = l.pieces[:0], 0 }

// add lists at least one row.
func (l *listing) add(match int, from, to int32, label rpr.Variable) {
	l.pieces = append(l.pieces, piece{at: l.length, shift: from - l.length, match: int32(match), label: label})
	l.length += to - from
}

func (l *listing) spell() {
	n := int(l.length)
	l.begins, l.rows = vector.Sized(l.begins, n), vector.Sized(l.rows, n)
	l.matches, l.labels = vector.Sized(l.matches, n), vector.Sized(l.labels, n)
	begins, rows, matches, labels, pieces := l.begins, l.rows[:n], l.matches[:n], l.labels[:n], l.pieces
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
