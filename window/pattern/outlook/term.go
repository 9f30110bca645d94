package outlook

import (
	"math"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/keyset"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
)

// Range covers the values that a term has in the attempts of a digest. It holds no pointer.
type Range struct {
	low, high float64 // there is no number if low is the greater
	// hashes is a Bloom filter of values that are only tested for equality. Each has a bit in either half.
	hashes uint64
	null   bool // the term may be NULL because a row's value is
	unset  bool // or because it has read no row yet
}

var nothing = Range{low: math.Inf(1), high: math.Inf(-1)}

// ulps is more than a few roundings can change a number by, as a share of it.
const ulps = 0x1p-50

func (r *Range) hasNumber() bool { return r.low <= r.high }

func (r *Range) mayBeNull() bool { return r.null || r.unset }

func (r *Range) magnitude() float64 { return greater(-r.low, r.high) }

func (r *Range) include(other Range) {
	r.low, r.high = lesser(r.low, other.low), greater(r.high, other.high)
	r.hashes |= other.hashes
	r.null, r.unset = r.null || other.null, r.unset || other.unset
}

// lesser and greater are several times faster than min and max, which must look out for NaN.
func lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

// term is a formula.Term that reads earlier rows.
type term struct {
	formula.Term
	column  *column // nil for count(*)
	members rpr.Mask
}

// initial returns the term's range before an attempt's first row.
func (t *term) initial() Range {
	if t.Kind == formula.Count || t.Kind == formula.Distinct {
		return Range{}
	}
	r := nothing
	r.unset = true
	return r
}

// add updates a range for a row that one of some variables takes.
func (t *term) add(r *Range, takers rpr.Mask, row int) {
	switch {
	case takers&t.members == 0:
	case takers&^t.members == 0:
		t.read(r, row)
	default:
		before := *r
		t.read(r, row)
		r.include(before)
	}
}

// read updates a range for a row that is sure to count.
func (t *term) read(r *Range, row int) {
	value := Range{low: 1, high: 1}
	if t.column != nil {
		value = t.column.at(row)
	}
	if t.Kind == formula.Value {
		t.readValue(r, value)
		return
	}
	if value.null {
		return
	}
	switch {
	case t.Kind == formula.Count:
		r.low, r.high = r.low+1, r.high+1
	case t.Kind == formula.Distinct:
		r.low, r.high = greater(r.low, 1), r.high+1
	case !r.hasNumber():
	case t.Kind == formula.Maximum:
		r.low, r.high = greater(r.low, value.low), greater(r.high, value.high)
	default:
		size, rounding := r.magnitude()+value.magnitude(), 0.0
		if !t.column.whole || size >= formula.ExactFloats {
			rounding = size * ulps
		}
		r.low, r.high = r.low+value.low-rounding, r.high+value.high+rounding
	}
	if r.unset {
		r.unset = false
		r.include(value)
	}
}

func (t *term) readValue(r *Range, value Range) {
	switch {
	case t.At.Logical > 0:
		r.include(value) // any row could come to be the one that is read
	case !t.At.First:
		*r = value
	case r.unset:
		r.unset = false
		r.include(value)
	}
}

// column is a formula.Column for one block. Unlike the matcher's own, its numbers mean the same in every block.
type column struct {
	formula.Column
	whole  bool
	hasher *keyset.Hasher // for identities

	numbers []float64 // NaN for NULL
	// rounded is set if two values of the block could have one number.
	rounded bool
}

// hashBits is how much of a hash a float holds.
const hashBits = 52

func newColumn(of formula.Column, t types.Type) *column {
	c := &column{Column: of, whole: of.View == formula.Presence || !t.IsFloat() && !t.Is(types.NumericKind)}
	if of.View == formula.Identity {
		c.hasher = keyset.NewHasher([]types.Type{t}, 0)
	}
	return c
}

// load marks the rows whose values have no number as odd.
func (c *column) load(values *vector.Vector, odd vector.Bitmap) {
	c.numbers, c.rounded = vector.Sized(c.numbers, values.Len()), false
	switch c.View {
	case formula.Presence:
		for row := range c.numbers {
			c.numbers[row] = 1
		}
	case formula.Identity:
		for row, hash := range c.hasher.Hash([]*vector.Vector{values}, values.Len()) {
			c.numbers[row] = float64(int64(hash >> (64 - hashBits)))
		}
	default:
		c.loadNumbers(values, odd)
	}
	for row, null := range values.Nulls {
		if null {
			c.numbers[row] = math.NaN()
		}
	}
}

func (c *column) loadNumbers(values *vector.Vector, odd vector.Bitmap) {
	unit, largest := math.Pow10(formula.ScaleOf(values)), 0.0
	if c.Negated {
		unit = -unit
	}
	for row := range c.numbers {
		number, ordinary := formula.NumberAt(values, row)
		if !ordinary && !values.IsNull(row) {
			odd.Set(row)
		}
		c.numbers[row], largest = number/unit, greater(math.Abs(number), largest)
	}
	const distinctDecimals, exactUnits = 1e15, 1e22
	switch {
	case c.whole:
		c.rounded = !(largest < formula.ExactFloats)
	case values.Type.Is(types.NumericKind):
		c.rounded = !(largest < distinctDecimals) || !values.IsNarrow() || math.Abs(unit) > exactUnits
	}
}

// at returns the range of one row.
func (c *column) at(row int) Range {
	number := c.numbers[row]
	switch {
	case math.IsNaN(number):
		r := nothing
		r.null = true
		return r
	case c.hasher != nil:
		hash := int64(number)
		return Range{low: number, high: number, hashes: 1<<(hash>>(hashBits-5)&31) | 1<<(32+hash>>(hashBits-10)&31)}
	case c.rounded:
		return Range{low: number - math.Abs(number)*ulps, high: number + math.Abs(number)*ulps}
	}
	return Range{low: number, high: number}
}

// mayShareValue reports whether two ranges of identities could have one in common.
func mayShareValue(a, b *Range) bool {
	common := a.hashes & b.hashes
	return uint32(common) != 0 && common>>32 != 0
}
