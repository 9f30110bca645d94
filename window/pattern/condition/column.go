package condition

import (
	"math"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// column is a formula.Column for one block.
type column struct {
	space   *rowindex.Workspace
	numbers []float64 // nil until fill has been called
	fill    func(numbers []float64)
	rows    int

	present   int // rows that are not NULL
	low, high float64
	scale     int  // the numbers are the values times ten to this power
	whole     bool // they are whole and exact
	oddities  vector.Bitmap
	distinct  int // for identities, how many there are

	prefix []float64
	tree   *rowindex.Tree
	marks  *rowindex.Marks
}

// adoptLanes is the common case of numbersOf. It reports false if a lane is too large for a float.
func (c *column) adoptLanes(lanes []int64) bool {
	c.low, c.high = rowindex.Convert(c.numbers, lanes)
	if max(-c.low, c.high) >= formula.ExactFloats {
		return false
	}
	c.present = len(lanes)
	return true
}

func (c *column) markOdd(row int) {
	if c.oddities == nil {
		c.oddities = c.space.Words(c.rows)
	}
	c.oddities.Set(row)
}

func (c *column) negated() *column {
	negated := &column{space: c.space, rows: c.rows, present: c.present, low: -c.high, high: -c.low, scale: c.scale, whole: c.whole}
	negated.fill = func(numbers []float64) {
		rowindex.Combine(numbers, -1, c.values(), 0, c.values())
		if c.hasNull() {
			normalizeNulls(numbers)
		}
	}
	return negated
}

// normalizeNulls makes Null of every NaN. Arithmetic keeps a NaN, but not always its sign.
func normalizeNulls(numbers []float64) {
	for row, number := range numbers {
		if math.IsNaN(number) {
			numbers[row] = rowindex.Null
		}
	}
}

func (c *column) hasNull() bool { return c.present < c.rows }

func (c *column) magnitude() float64 {
	if c.present == 0 {
		return 0
	}
	return max(-c.low, c.high)
}

func (c *column) values() []float64 {
	if c.numbers == nil {
		c.numbers = c.space.Numbers(c.rows)
		c.fill(c.numbers)
	}
	return c.numbers
}

// sums returns the sum of the first rows, for none, one, two... of them. If only is not nil, other rows add nothing.
func (c *column) sums(only *rowindex.Marks) []float64 {
	if only == nil && c.prefix != nil {
		return c.prefix
	}
	if only == nil && !c.hasNull() && c.low == 1 && c.high == 1 {
		return c.space.Counting(c.rows + 1)
	}
	sums, sum := c.space.Numbers(c.rows+1), 0.0
	sums[0] = 0
	switch after := sums[1:]; {
	case only == nil && !c.hasNull() && c.whole && c.magnitude()*float64(c.rows) < formula.ExactFloats:
		rowindex.RunningSum(after, c.values())
	case only == nil && !c.hasNull():
		for row, number := range c.values()[:len(after)] {
			sum += number
			after[row] = sum
		}
	default:
		for row, number := range c.masked(only)[:len(after)] {
			sum += orZero(number)
			after[row] = sum
		}
	}
	if only == nil {
		c.prefix = sums
	}
	return sums
}

// orZero returns zero for Null, without a branch.
func orZero(number float64) float64 {
	bits := math.Float64bits(number)
	if bits == math.Float64bits(rowindex.Null) {
		bits = 0
	}
	return math.Float64frombits(bits)
}

// masked returns the numbers with Null in the rows that are not marked. Nil marks every row.
func (c *column) masked(only *rowindex.Marks) []float64 { return c.space.Masked(c.values(), only) }

// presentRows returns the rows that are not NULL.
func (c *column) presentRows() *rowindex.Marks {
	if c.marks == nil {
		c.marks = c.space.NullRows(c.values(), nil).Complement(c.rows)
	}
	return c.marks
}

// index returns a tree of the marked rows.
func (c *column) index(only *rowindex.Marks) *rowindex.Tree {
	if only == nil && c.tree != nil {
		return c.tree
	}
	tree := c.space.NewMaskedTree(c.values(), c.hasNull(), only)
	if c.distinct > 0 {
		tree.HoldsIdentities(c.distinct)
	}
	if only == nil {
		c.tree = tree
	}
	return tree
}
