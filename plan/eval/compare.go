package eval

import (
	"bytes"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

var compareKernels = shortcut.Register("compare_kernels")

// comparison computes "left = right" or "left < right", to which swapping and negation reduce the other operators.
type comparison struct {
	left, right side
	swapped     bool // right comes first in the query, and so is evaluated first
	less        bool
	negated     bool
	nullIsValue bool
	useKernels  bool
	codes       *codeComparison
	out         truth
}

// side is an operand. One that is constant is computed for a single block, so row i is at i&mask.
type side struct {
	node    valueNode
	mask    int
	v       *vector.Vector
	block   vector.Batch
	scratch []int64
	keys    vector.Vector
}

func newSide(node valueNode) side {
	if isConstant(node) {
		return side{node: node, mask: blockRows - 1}
	}
	return side{node: node, mask: -1}
}

func (s *side) constant() bool { return s.mask > 0 }

func (s *side) eval(batch *vector.Batch) (err error) {
	if s.constant() {
		s.block.Len = min(batch.Len, blockRows)
		batch = &s.block
	}
	s.v, err = s.node.eval(batch)
	return err
}

func (s *side) lanes() lanes { return lanes{s.v.Data, s.constant()} }

// nullWord returns the NULL flags of a block.
func (s *side) nullWord(w int) uint64 {
	if s.v.Nulls == nil {
		return 0
	}
	return flagWord(s.v.Nulls[w<<6&s.mask:])
}

func (c *compiler) comparison(e *plan.Compare) testNode {
	n := &comparison{
		left: newSide(c.value(e.Left)), right: newSide(c.value(e.Right)),
		swapped:     e.Op == compare.Greater || e.Op == compare.LessOrEqual,
		less:        compare.Less <= e.Op && e.Op <= compare.GreaterOrEqual,
		negated:     e.Op == compare.NotEqual || e.Op == compare.LessOrEqual || e.Op == compare.GreaterOrEqual || e.Op == compare.Distinct,
		nullIsValue: e.Op == compare.NotDistinct || e.Op == compare.Distinct,
		useKernels:  !c.env.Disabled.Has(compareKernels),
	}
	if n.swapped {
		n.left, n.right = n.right, n.left
	}
	return n
}

func (c *comparison) test(batch *vector.Batch) (*truth, error) {
	out := c.out.resize(batch.Len)
	if batch.Len == 0 {
		return out, nil
	}
	first, second := &c.left, &c.right
	if c.swapped {
		first, second = second, first
	}
	if err := first.eval(batch); err != nil {
		return nil, err
	}
	if err := second.eval(batch); err != nil {
		return nil, err
	}
	if !c.useKernels || !c.compareLanes() {
		c.compareRows()
	}
	out.complete()
	if c.left.v.Nulls != nil || c.right.v.Nulls != nil {
		c.applyNulls()
	}
	if c.negated {
		out.negate()
	}
	return out, nil
}

func (c *comparison) applyNulls() {
	out := &c.out
	for w := range out.yes {
		rows := out.yes[w] | out.no[w]
		left, right := c.left.nullWord(w)&rows, c.right.nullWord(w)&rows
		out.yes[w] &^= left | right
		out.no[w] &^= left | right
		if c.nullIsValue {
			out.yes[w] |= left & right
			out.no[w] |= left ^ right
		}
	}
}

// compareLanes reports whether it could do the work with a kernel.
func (c *comparison) compareLanes() bool {
	a, b, ok := c.left.lanes(), c.right.lanes(), true
	equal, less := integerEqual, integerLess
	switch t := c.left.v.Type; {
	case t.OrdersAsInteger():
	case t.IsFloat():
		equal, less = floatEqual, floatLess
	case t.Is(types.NumericKind):
		scale := max(c.left.v.Scale, c.right.v.Scale)
		a.data, ok = c.left.scaledTo(scale)
		if ok {
			b.data, ok = c.right.scaledTo(scale)
		}
	case t.Is(types.IntervalKind):
		a.data, ok = c.left.intervalLengths()
		if ok {
			b.data, ok = c.right.intervalLengths()
		}
	case t.OrdersAsBytes():
		a, b, ok = c.textCodes()
	default:
		ok = false
	}
	switch {
	case ok && c.less:
		less.run(c.out.yes, a, b, c.out.rows)
	case ok:
		equal.run(c.out.yes, a, b, c.out.rows)
	}
	return ok
}

// compareRows serves every type, a row at a time.
func (c *comparison) compareRows() {
	clear(c.out.yes)
	a, b, aMask, bMask, yes := c.left.v, c.right.v, c.left.mask, c.right.mask, c.out.yes
	if a.Type.OrdersByKey() {
		a, b = c.left.asKeys(), c.right.asKeys()
	}
	if a.Type.OrdersAsBytes() && !c.less {
		for row := range c.out.rows {
			yes[row>>6] |= uint64(vector.BoolLane(bytes.Equal(a.Text(row&aMask), b.Text(row&bMask)))) << (row & 63)
		}
		return
	}
	for row := range c.out.rows {
		order := vector.Compare(a, row&aMask, b, row&bMask)
		if c.less && order < 0 || !c.less && order == 0 {
			yes.Set(row)
		}
	}
}

// asKeys returns bytes that compare as the values do.
func (s *side) asKeys() *vector.Vector {
	s.keys.SetKeys(s.v)
	return &s.keys
}

// scaledTo returns numerics as integers of the given scale, if all fit.
func (s *side) scaledTo(scale int8) ([]int64, bool) {
	const mostDigits = 18
	v := s.v
	if v.High != nil || scale-v.Scale > mostDigits {
		return nil, false
	}
	if scale == v.Scale {
		return v.Data, true
	}
	factor := int64(1)
	for range scale - v.Scale {
		factor *= 10
	}
	s.scratch = vector.Sized(s.scratch, v.Len())
	scaled, magnitudes := s.scratch[:len(v.Data)], int64(0)
	for row, lane := range v.Data {
		scaled[row] = lane * factor
		magnitudes |= lane ^ lane>>63
	}
	return scaled, magnitudes < (1<<63-1)/factor
}

// intervalLengths returns intervals as microseconds, if all fit.
func (s *side) intervalLengths() ([]int64, bool) {
	s.scratch = vector.Sized(s.scratch, s.v.Len())
	lengths, high := s.scratch[:len(s.v.Data)], s.v.High[:len(s.v.Data)]
	for row, micros := range s.v.Data {
		length, fits := vector.IntervalMicros(high[row], micros)
		if !fits {
			return nil, false
		}
		lengths[row] = length
	}
	return lengths, true
}
