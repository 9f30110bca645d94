package rowindex

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Marks is a set of rows in which the next member is found at once, however far away it is.
type Marks struct {
	Words []uint64
	space *Workspace
	// after and before hold, for each word, the nearest word in that direction that is not empty, or one past the end.
	// They are built when a search first crosses a few empty words.
	after, before []int32
}

// NewMarks returns the set of the rows of a bitmap, which it keeps.
func (w *Workspace) NewMarks(words []uint64) *Marks { return &Marks{Words: words, space: w} }

// Has reports whether a row is marked.
func (m *Marks) Has(row int) bool { return m.Words[row>>6]>>(row&63)&1 != 0 }

// Find returns the nearest marked row of a range, or NoRow.
func (m *Marks) Find(r Range) int {
	if r.From >= r.To {
		return NoRow
	}
	var row int
	if r.Backward {
		row = m.previous(r.To-1, r.From)
	} else {
		row = m.next(r.From, r.To)
	}
	if row < r.From || row >= r.To {
		return NoRow
	}
	return row
}

// wordsScanned is how many words are cheaper to look at than to have a table for.
const wordsScanned = 4

func (m *Marks) next(row, to int) int {
	if above := m.Words[row>>6] >> (row & 63); above != 0 {
		return row + bits.TrailingZeros64(above)
	}
	word := row>>6 + 1
	for word<<6 < to && m.Words[word] == 0 {
		word++
		if word > row>>6+wordsScanned && word<<6 < to {
			m.build()
			word = int(m.after[word])
		}
	}
	if word<<6 >= to {
		return to
	}
	return word<<6 + bits.TrailingZeros64(m.Words[word])
}

func (m *Marks) previous(row, from int) int {
	if below := m.Words[row>>6] << (63 - row&63); below != 0 {
		return row - bits.LeadingZeros64(below)
	}
	word := row>>6 - 1
	for word >= from>>6 && m.Words[word] == 0 {
		word--
		if word < row>>6-wordsScanned && word >= from>>6 {
			m.build()
			word = int(m.before[word])
		}
	}
	if word < from>>6 {
		return NoRow
	}
	return word<<6 + bits.Len64(m.Words[word]) - 1
}

func (m *Marks) build() {
	if m.after != nil {
		return
	}
	n := len(m.Words)
	m.after, m.before = m.space.rows.take(n), m.space.rows.take(n)
	after, before := int32(n), int32(-1)
	for i := range n {
		if m.Words[i] != 0 {
			before = int32(i)
		}
		if m.Words[n-1-i] != 0 {
			after = int32(n - 1 - i)
		}
		m.before[i], m.after[n-1-i] = before, after
	}
}

// Complement returns the others of the first n rows.
func (m *Marks) Complement(n int) *Marks {
	words := m.space.Words(n)
	for i := range words {
		words[i] = ^m.Words[i] & (1<<min(n-i<<6, 64) - 1)
	}
	return m.space.NewMarks(words)
}

// Intersect returns the rows of both sets. Here and below, nil stands for every row.
func (m *Marks) Intersect(other *Marks) *Marks {
	if m == nil || other == nil {
		return cmp.Or(m, other)
	}
	words := m.space.words.take(len(m.Words))
	for i := range words {
		words[i] = m.Words[i] & other.Words[i]
	}
	return m.space.NewMarks(words)
}

// NullRows returns those of some rows in which a column is NULL.
func (w *Workspace) NullRows(column []float64, only *Marks) *Marks {
	words := w.Words(len(column))
	for row, number := range column {
		words[row>>6] |= uint64(bit(math.IsNaN(number))) << (row & 63)
	}
	return w.NewMarks(words).Intersect(only)
}

var allNull = slices.Repeat([]float64{Null}, 64)

// Masked returns a column with Null in all but some rows.
func (w *Workspace) Masked(column []float64, only *Marks) []float64 {
	if only == nil {
		return column
	}
	masked := w.Numbers(len(column))
	for i, word := range only.Words[:(len(column)+63)>>6] {
		part := masked[i<<6 : min(i<<6+64, len(masked))]
		copy(part, allNull)
		for ; word != 0 && bits.TrailingZeros64(word) < len(part); word &= word - 1 {
			part[bits.TrailingZeros64(word)] = column[i<<6+bits.TrailingZeros64(word)]
		}
	}
	return masked
}

// NewMaskedTree returns a tree that finds only some rows of a column.
func (w *Workspace) NewMaskedTree(column []float64, hasNull bool, only *Marks) *Tree {
	var nulls *Marks
	if hasNull {
		nulls = w.NullRows(column, only)
	}
	return w.NewTree(w.Masked(column, only), nulls)
}
