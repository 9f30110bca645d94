package condition

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// A sweep answers one question for many attempts whose histories are the present one, shifted. Each fixed term is then
// a column, and so are the two ends of a comparison's band. A sweep looks at one comparison that the test requires, and leaves
// the rows as they are if it cannot: it may only pass over rows that fail.

// shiftable is a fixed term that can be read for such attempts.
type shiftable interface {
	// readShifted reports false if it cannot be read so.
	readShifted(shifts []int32, out []float64) bool
}

// sweeper holds the columns of a sweep.
type sweeper struct {
	atLeast, atMost    []float64
	sum, product, term []float64
}

// Sweep implements rpr.History.
func (h *History) Sweep(q *rpr.Question, lanes *rpr.Lanes) (exact bool) {
	c, alone := h.binding(q.Run, q.Variable).requiredComparison(true)
	h.ask(q.Begin)
	if c == nil || c.restarts || !h.sweeper.setBands(c, lanes, q.From) {
		return false
	}
	s := &h.sweeper
	c.tree.FindAll(lanes.Rows, lanes.Limits, s.atLeast, s.atMost, c.any)
	h.paySteps()
	return alone && !h.guessed
}

// SweepLast implements rpr.History.
func (h *History) SweepLast(v rpr.Variable, row int, lanes *rpr.Lanes) (exact bool) {
	c, alone := h.restingBinding(v).requiredComparison(false)
	h.ask(row + 1)
	if c == nil || c.any && len(c.constraints) > 1 || c.any && c.constraints[0].mirrored {
		return false
	}
	s := &h.sweeper
	for i := range c.constraints {
		con := &c.constraints[i]
		slack, ok := s.computeRest(c, con, lanes, row)
		if !ok {
			return false
		}
		least := -slack
		if con.strict && slack == 0 {
			least = math.SmallestNonzeroFloat64
		}
		refuseBelow(lanes.Rows, s.sum, 1, least)
		if con.mirrored {
			refuseBelow(lanes.Rows, s.sum, -1, least)
		}
	}
	return alone && !h.guessed
}

// refuseBelow refuses the lanes whose number, times a sign, is NULL or below a bound.
func refuseBelow(rows []int32, numbers []float64, sign, least float64) {
	for i, number := range numbers[:len(rows)] {
		row := int32(rpr.Refused)
		if sign*number >= least {
			row = rows[i]
		}
		rows[i] = row
	}
}

// requiredComparison returns a comparison that every passing row passes, and whether it is the whole test.
func (b *binding) requiredComparison(moves bool) (c *comparison, alone bool) {
	parts := []finder{b.root}
	if j, ok := b.root.(*junction); ok && !j.any {
		parts = j.operands
	}
	for _, part := range parts {
		if c, ok := part.(*comparison); ok && (c.moving != nil) == moves {
			return c, len(parts) == 1
		}
	}
	return nil, false
}

// setBands is comparison.setBand for passing rows, and for all lanes. The first lane asks about the rows from a given one on.
func (s *sweeper) setBands(c *comparison, lanes *rpr.Lanes, from int) bool {
	n, widest := len(lanes.Shifts), math.Inf(1)
	if c.any {
		widest = -widest
	}
	s.atLeast, s.atMost = filled(s.atLeast, n, -widest), filled(s.atMost, n, widest)
	for i := range c.constraints {
		con := &c.constraints[i]
		slope := con.factor.constant
		if con.factor.products != nil || slope == 0 {
			return false
		}
		slack, ok := s.computeRest(c, con, lanes, from)
		if !ok {
			return false
		}
		strict := con.strict && slack == 0
		s.add(slope, 1, slack, strict, c.any)
		if con.mirrored {
			s.add(-slope, -1, slack, strict, c.any)
		}
	}
	return true
}

// computeRest sets s.sum to the rest of a constraint in each lane, and returns how far that can be from SQL's result.
func (s *sweeper) computeRest(c *comparison, con *constraint, lanes *rpr.Lanes, from int) (slack float64, ok bool) {
	sureFrom := 0
	con.rest.read(&sureFrom)
	if sureFrom > from || !s.compute(&con.rest, lanes.Shifts) {
		return 0, false
	}
	if con.tolerance != nil {
		slack = con.tolerance.slack(int(slices.Max(lanes.Limits)) - c.history.attempt.Start)
		c.history.guessed = c.history.guessed || slack > 0
	}
	return slack, true
}

func filled(numbers []float64, n int, number float64) []float64 {
	numbers = vector.Sized(numbers, n)
	numbers[0] = number
	for done := 1; done < n; done *= 2 {
		copy(numbers[done:], numbers[:done])
	}
	return numbers
}

// compute sets s.sum to a polynomial's value in each lane.
func (s *sweeper) compute(p *fixedPolynomial, shifts []int32) bool {
	s.sum = filled(s.sum, len(shifts), p.constant)
	s.product, s.term = vector.Sized(s.product, len(shifts)), vector.Sized(s.term, len(shifts))
	for _, product := range p.products {
		for i, factor := range product.factors {
			out := s.term
			if i == 0 {
				out = s.product
			}
			if term, ok := factor.(shiftable); !ok || !term.readShifted(shifts, out) {
				return false
			}
			for lane := 0; i > 0 && lane < len(out); lane++ {
				s.product[lane] *= out[lane]
			}
		}
		addScaled(s.sum, product.coefficient, s.product)
	}
	return true
}

// add is comparison.add for the intercepts sign × s.sum + slack. One that is NULL makes an AND's band NaN, which holds nothing.
func (s *sweeper) add(slope, sign, slack float64, strict, any bool) {
	bounds, direction := s.atLeast[:len(s.sum)], 1.0
	if slope < 0 {
		bounds, direction = s.atMost[:len(s.sum)], -1
	}
	steepness, nudge := math.Abs(slope), vector.BoolLane(strict)
	if math.IsInf(bounds[0], 0) && !any && steepness == 1 {
		// The commonest case: this is the only constraint on one end, and nothing is divided.
		for i, sum := range s.sum {
			bounds[i] = direction * rowindex.Number(rowindex.Key(0-(sign*sum+slack))+nudge)
		}
		return
	}
	for i, sum := range s.sum {
		least := rowindex.Number(rowindex.Key(leastPassing(steepness, sign*sum+slack)) + nudge)
		if !any {
			bounds[i] = direction * max(least, direction*bounds[i])
		} else if least < direction*bounds[i] {
			bounds[i] = direction * least
		}
	}
}

func gather(numbers []float64, row int, shifts []int32, out []float64) bool {
	rowindex.Gather(out, numbers[row:], shifts)
	return true
}

func (l *lastValue) readShifted(shifts []int32, out []float64) bool {
	return l.back < l.track.count && gather(l.numbers, l.track.nth(l.track.count-1-l.back), shifts, out)
}

func (f *firstValue) readShifted(shifts []int32, out []float64) bool {
	if f.passed < f.track.count {
		return gather(f.numbers, f.track.nth(f.passed), shifts, out)
	}
	return f.passed == f.track.count && f.cover.Run == formula.AllRows && gather(f.numbers, f.history.end, shifts, out)
}

func (c counter) readShifted(shifts []int32, out []float64) bool {
	if c.fold != nil {
		return c.fold.readShifted(shifts, out)
	}
	filled(out, len(out), float64(c.track.count))
	return true
}

func (f *fixedSum) readShifted(shifts []int32, out []float64) bool {
	return !f.divides && f.count.fold == nil && f.sum.readShifted(shifts, out)
}

func (f *fold) readShifted(shifts []int32, out []float64) bool {
	if len(f.track.stretches) != 1 || f.track.count == 0 {
		return false
	}
	from, to := f.track.stretches[0].from, f.track.stretches[0].to
	if f.maximum {
		f.maxima.Find(f.column.values()[from:to+int(shifts[len(shifts)-1])], to-from, shifts, out)
		return true
	}
	sums := f.column.sums(nil)
	for i, shift := range shifts {
		out[i] = sums[to+int(shift)] - sums[from+int(shift)]
	}
	return true
}
