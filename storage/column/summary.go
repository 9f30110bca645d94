package column

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/codec"
)

const (
	// maxSummaryText is the longest text that a summary keeps.
	maxSummaryText = 256
	// maxLeadingColumns is for how many ascending columns the order within runs is recorded.
	// It keeps the work and the space linear in a table's width.
	maxLeadingColumns = 16
)

// Summary describes one column over a stretch of rows. Order is that of ORDER BY: NULL is greatest.
type Summary struct {
	Known       bool // if false, nothing else is set
	HasNulls    bool
	Ascending   bool         // no value is less than the one before
	Min, Max    vector.Value // of the values that are not NULL; NULL if there are none
	First, Last vector.Value
	// Within, which only an ascending column may have, tells which columns never descend while this one stays the same.
	Within vector.Bitmap
}

// Summarize describes columns, each given as the same sequence of blocks, none empty.
func Summarize(columns [][]*vector.Vector) []Summary {
	summaries, steps := make([]Summary, len(columns)), make([][]int8, len(columns))
	for i, blocks := range columns {
		if t := blocks[0].Type; !t.Array && !t.OrdersByKey() {
			summaries[i], steps[i] = summarize(blocks)
		}
	}
	leaders := 0
	for lead := range summaries {
		if !summaries[lead].Ascending || leaders == maxLeadingColumns {
			continue
		}
		leaders++
		within := make(vector.Bitmap, vector.BitmapWords(len(columns)))
		strict := !slices.Contains(steps[lead], 0)
		for i, other := range summaries {
			if other.Known && (strict || other.Ascending || ascendsWithinRuns(steps[lead], steps[i])) {
				within.Set(i)
			}
		}
		summaries[lead].Within = within
	}
	return summaries
}

func ascendsWithinRuns(lead, other []int8) bool {
	for row, step := range lead {
		if step == 0 && other[row] < 0 {
			return false
		}
	}
	return true
}

// summarize also returns each row's comparison with the row before it.
func summarize(blocks []*vector.Vector) (Summary, []int8) {
	last := blocks[len(blocks)-1]
	s := Summary{Known: true, First: blocks[0].Value(0), Last: last.Value(last.Len() - 1)}
	s.Min, s.Max = vector.Null(last.Type), vector.Null(last.Type)
	steps := make([]int8, 0, len(blocks)*blocks[0].Len())
	var scratch []int64
	for i, v := range blocks {
		step := 1
		if i > 0 {
			step = vector.Compare(v, 0, blocks[i-1], blocks[i-1].Len()-1)
		}
		from := len(steps)
		steps = slices.Grow(steps, v.Len())[:from+v.Len()]
		least, greatest := survey(v, steps[from:], &scratch)
		steps[from] = int8(step)
		s.HasNulls = s.HasNulls || v.HasNulls()
		if least < 0 {
			continue
		}
		if x := v.Value(least); Compare(x, s.Min) < 0 {
			s.Min = x
		}
		if x := v.Value(greatest); s.Max.Null || Compare(x, s.Max) > 0 {
			s.Max = x
		}
	}
	if max(len(s.Min.Text), len(s.Max.Text), len(s.First.Text), len(s.Last.Text)) > maxSummaryText {
		return Summary{}, nil
	}
	s.Ascending = !slices.Contains(steps, -1)
	return s, steps
}

// survey sets steps from the second row on, and returns the rows of the extremes, or -1 if all are NULL.
func survey(v *vector.Vector, steps []int8, scratch *[]int64) (least, greatest int) {
	keys := orderKeys(v, scratch)
	if keys != nil && !v.HasNulls() {
		low, high, previous := keys[0], keys[0], keys[0]
		for row, key := range keys {
			steps[row] = int8(vector.BoolLane(key > previous) - vector.BoolLane(key < previous))
			low, high, previous = min(low, key), max(high, key), key
		}
		return slices.Index(keys, low), slices.Index(keys, high)
	}
	compare := func(i, j int) int {
		if keys == nil || v.Nulls[i] || v.Nulls[j] {
			return vector.Compare(v, i, v, j)
		}
		return cmp.Compare(keys[i], keys[j])
	}
	least, greatest = -1, -1
	for row := range steps {
		steps[row] = int8(compare(row, max(row-1, 0)))
		switch {
		case v.IsNull(row):
		case least < 0:
			least, greatest = row, row
		case compare(row, least) < 0:
			least = row
		case compare(row, greatest) > 0:
			greatest = row
		}
	}
	return least, greatest
}

// orderKeys returns integers that compare as v's values do, or nil if there are none at hand.
func orderKeys(v *vector.Vector, scratch *[]int64) []int64 {
	switch t := v.Type; {
	case t.OrdersAsInteger(), t.Kind == types.NumericKind && v.IsNarrow(), v.CodesOrder():
		return v.Data
	case t.IsFloat():
		*scratch = vector.Sized(*scratch, v.Len())
		for row, f := range v.Floats() {
			(*scratch)[row] = floatKey(f)
		}
		return *scratch
	}
	return nil
}

// floatKey gives equal keys to the two zeros, and the greatest to every NaN.
func floatKey(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(f))
	sign := bits >> 63
	return (bits&math.MaxInt64 ^ sign) - sign
}

// Compare orders two scalars of one kind as ORDER BY does.
func Compare(a, b vector.Value) int {
	switch t := a.Type; {
	case a.Null || b.Null:
		return int(vector.BoolLane(a.Null) - vector.BoolLane(b.Null))
	case t.OrdersAsInteger():
		return cmp.Compare(a.Lane, b.Lane)
	case t.IsFloat():
		return vector.CompareFloats(a.Float(), b.Float())
	case t.OrdersByKey():
		key := t.Describe().Key
		return bytes.Compare(key(nil, []byte(a.Text)), key(nil, []byte(b.Text)))
	case t.HoldsBytes():
		return strings.Compare(a.Text, b.Text)
	}
	wide := func(x vector.Value) *vector.Vector {
		return &vector.Vector{Type: x.Type, Data: []int64{x.Lane}, High: []int64{x.High}, Scales: []int16{x.Scale}}
	}
	return vector.Compare(wide(a), 0, wide(b), 0)
}

// Write writes the summary. It includes the type, so that a dropped column's can still be read.
func (s *Summary) Write(w *codec.Writer) {
	w.Bool(s.Known)
	if !s.Known {
		return
	}
	t := s.First.Type
	w.Type(t)
	w.Bool(s.HasNulls)
	w.Bool(s.Ascending)
	for _, x := range []vector.Value{s.Min, s.Max, s.First, s.Last} {
		w.Value(t, x)
	}
	codec.List(w, s.Within, w.Uint)
}

// ReadSummary reads what Summary.Write wrote.
func ReadSummary(r *codec.Reader) Summary {
	if !r.Bool() {
		return Summary{}
	}
	t := r.Type()
	return Summary{
		Known: true, HasNulls: r.Bool(), Ascending: r.Bool(),
		Min: r.Value(t), Max: r.Value(t), First: r.Value(t), Last: r.Value(t),
		Within: codec.ReadList(r, r.Uint),
	}
}
