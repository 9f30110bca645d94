package condition

import (
	"math"

	"github.com/minidb/minidb/window/pattern/formula"
)

// The range of a block's values tells two things about an inequality before any row is tested: whether its outcome is the same
// for all rows, as that of most doubts is, and how far its arithmetic can be from SQL's.

// interval bounds some numbers. It is NaN if they are all NULL.
type interval struct {
	low, high float64
	mayBeNull bool
}

func point(number float64) interval { return interval{number, number, math.IsNaN(number)} }

func (a interval) plus(b interval) interval {
	return interval{a.low + b.low, a.high + b.high, a.mayBeNull || b.mayBeNull}
}

func (a interval) times(b interval) interval {
	p, q, r, s := a.low*b.low, a.low*b.high, a.high*b.low, a.high*b.high
	return interval{min(p, q, r, s), max(p, q, r, s), a.mayBeNull || b.mayBeNull}
}

// extent is what a term can be anywhere in the block.
type extent struct {
	interval
	scale int
	whole bool
	// size is the magnitude that rounding is relative to: for each row of the match, if perRow.
	size   float64
	perRow bool
}

func (h *History) extentOf(t formula.Term) extent {
	if t.Kind == formula.MatchNumber {
		const mostMatches = 1 << 42
		return extent{interval: interval{low: 1, high: mostMatches}, whole: true, size: mostMatches}
	}
	c := h.columns.get(t.Column)
	if t.Kind == formula.Count || t.Kind == formula.Distinct {
		e := extent{interval: interval{high: float64(c.present)}, whole: true, size: 1, perRow: true}
		if t.HasRow && !c.hasNull() {
			e.low = 1
		}
		return e
	}
	e := extent{interval: interval{c.low, c.high, c.hasNull() || !t.HasRow}, scale: c.scale, whole: c.whole, size: c.magnitude()}
	if c.present == 0 {
		e.interval = point(math.NaN())
	}
	if t.Kind == formula.Sum {
		e.interval, e.perRow = e.times(interval{low: 1, high: float64(c.present)}), true
	}
	if t.Kind == formula.Sum || t.Kind == formula.Average {
		// A sum is the difference of two prefix sums. If those round, they do so at the size of the whole column.
		rows := float64(c.rows)
		if !c.whole || rows*e.size >= formula.ExactFloats {
			e.whole, e.size = false, e.size*(1+rows*0x1p-11)
		}
		e.whole = e.whole && t.Kind == formula.Sum
	}
	return e
}

// scaleOf returns the power of ten that makes every monomial a product of whole numbers, if its terms are.
func (h *History) scaleOf(p formula.Polynomial) (scale int) {
	for i := range p {
		scale = max(scale, h.scaleOfMonomial(&p[i]))
	}
	return scale
}

func (h *History) scaleOfMonomial(m *formula.Monomial) int {
	scale := m.Scale
	for _, t := range m.Factors {
		scale += h.extentOf(t).scale
	}
	return scale
}

// coefficientAt returns that of a monomial in a polynomial that has been multiplied by ten to some power.
func (h *History) coefficientAt(m *formula.Monomial, scale int) float64 {
	return m.Coefficient * math.Pow10(scale-h.scaleOfMonomial(m))
}

// tolerance bounds the distance between a polynomial's value and SQL's result.
type tolerance struct {
	// sizes is a polynomial in the length of the match, highest power last, that bounds the sum of the monomials' magnitudes.
	sizes                []float64
	rounding, exactBelow float64
}

func (h *History) toleranceOf(in *formula.Inequality, scale int) tolerance {
	if in.Verbatim {
		return tolerance{}
	}
	t := tolerance{rounding: in.Rounding, exactBelow: in.ExactBelow}
	for i := range in.Polynomial {
		m := &in.Polynomial[i]
		size, power := math.Abs(h.coefficientAt(m, scale)), 0
		for _, factor := range m.Factors {
			e := h.extentOf(factor)
			size *= e.size
			if e.perRow {
				power++
			}
			if !e.whole {
				t.exactBelow = 0
			}
		}
		for len(t.sizes) <= power {
			t.sizes = append(t.sizes, 0)
		}
		t.sizes[power] += size
	}
	return t
}

// slack returns the bound for a match of some length.
func (t *tolerance) slack(length int) float64 {
	size := 0.0
	for i := len(t.sizes) - 1; i >= 0; i-- {
		size = size*float64(length) + t.sizes[i]
	}
	if size < t.exactBelow {
		return 0
	}
	return size * t.rounding
}

// decide returns a constant in place of an inequality that every row passes, or none.
func (h *History) decide(f *formula.Formula) *formula.Formula {
	in := f.Inequality
	scale := h.scaleOf(in.Polynomial)
	var sum interval
	for i := range in.Polynomial {
		product := point(h.coefficientAt(&in.Polynomial[i], scale))
		for _, t := range in.Polynomial[i].Factors {
			product = product.times(h.extentOf(t).interval)
		}
		sum = sum.plus(product)
	}
	t := h.toleranceOf(in, scale)
	slack := t.slack(h.columns.rows)
	switch {
	case math.IsNaN(sum.high), sum.high < -slack, sum.high == 0 && slack == 0 && in.Strict:
		return formula.Constant(false)
	case !sum.mayBeNull && (sum.low > slack || sum.low == 0 && slack == 0 && !in.Strict):
		return formula.Constant(true)
	}
	return f
}
