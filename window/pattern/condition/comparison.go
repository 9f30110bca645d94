package condition

import (
	"math"

	"github.com/minidb/minidb/window/pattern/rowindex"
)

// comparison is the AND or the OR of some inequalities that have the same moving part. For one question the rest of each
// is a number, so together they say that the moving part lies inside, or outside, a band.
type comparison struct {
	history     *History
	moving      series // nil if nothing moves
	constraints []constraint
	any         bool
	band        rowindex.Band
}

// constraint says that factor × moving + rest is above zero or, unless it is strict, zero.
type constraint struct {
	factor, rest fixedPolynomial
	strict       bool
	tolerance    *tolerance // nil if the arithmetic is exact for any match in the block
}

type fixedPolynomial []fixedProduct

type fixedProduct struct {
	coefficient float64
	factors     []fixedTerm
}

// read returns the polynomial's value, and raises sureFrom to the first row for which that is right.
func (p fixedPolynomial) read(sureFrom *int) (sum float64) {
	for i := range p {
		product := p[i].coefficient
		for _, factor := range p[i].factors {
			number, from := factor.read()
			product, *sureFrom = product*number, max(*sureFrom, from)
		}
		sum += product
	}
	return sum
}

func (c *comparison) find(r rowindex.Range, pass bool) int {
	w := c.setBand(r, pass)
	steady := max(w.nullBefore, w.sureFrom)
	if steady <= r.From {
		return c.findInBand(r)
	}
	early, late := r, r
	early.To, late.From = min(steady, r.To), steady
	if r.Backward {
		if row := c.findInBand(late); row != rowindex.NoRow {
			return row
		}
	}
	if pass {
		early.From = max(early.From, w.nullBefore)
	}
	row := early.Nearest()
	if row == rowindex.NoRow && !r.Backward {
		return c.findInBand(late)
	}
	c.history.guessed = c.history.guessed || row >= w.nullBefore
	return row
}

func (c *comparison) findInBand(r rowindex.Range) int {
	switch {
	case r.From >= r.To:
		return rowindex.NoRow
	case c.moving != nil:
		return c.moving.find(r, &c.band)
	case c.band.Meets(0, 0):
		return r.Nearest()
	}
	return rowindex.NoRow
}

// setBand finds the numbers of the moving part for which a row of the range may pass, or else fail.
func (c *comparison) setBand(r rowindex.Range, pass bool) (w warmUp) {
	offset := 0.0
	if c.moving != nil {
		offset, w = c.moving.start()
	}
	// Failing is passing with both sides negated, so one rule serves both: slope × moving + intercept >= 0.
	sign, inf := 1.0, math.Inf(1)
	if !pass {
		sign = -1
	}
	c.band = rowindex.Band{AtLeast: -inf, AtMost: inf, Nulls: !pass}
	if pass == c.any {
		c.band = rowindex.Band{AtLeast: inf, AtMost: -inf, Either: true, Nulls: !pass}
	}
	for i := range c.constraints {
		con := &c.constraints[i]
		slope := sign * con.factor.read(&w.sureFrom)
		intercept := sign*con.rest.read(&w.sureFrom) + slope*offset
		strict := con.strict == pass
		if math.IsNaN(intercept) {
			c.addConstant(!pass)
			continue
		}
		if con.tolerance != nil {
			if slack := con.tolerance.slack(r.To - c.history.attempt.Start); slack > 0 {
				intercept, strict, c.history.guessed = intercept+slack, false, true
			}
		}
		c.add(slope, intercept, strict)
	}
	return w
}

// add combines the band with the numbers for which slope × number + intercept is above zero or, unless strict, zero.
func (c *comparison) add(slope, intercept float64, strict bool) {
	if slope == 0 {
		c.addConstant(intercept > 0 || intercept == 0 && !strict)
		return
	}
	// For whole numbers the quotient is never rounded past one, so the threshold is exact.
	threshold, band := -intercept/slope, &c.band
	if strict {
		threshold = beyond(threshold, slope > 0)
	}
	switch {
	case slope > 0 && (threshold < band.AtLeast) == band.Either:
		band.AtLeast = threshold
	case slope < 0 && (threshold > band.AtMost) == band.Either:
		band.AtMost = threshold
	}
}

// addConstant combines the band with all numbers or none.
func (c *comparison) addConstant(all bool) {
	switch {
	case all && c.band.Either:
		c.band.AtLeast = math.Inf(-1)
	case !all && !c.band.Either:
		c.band.AtLeast, c.band.AtMost = math.Inf(1), math.Inf(-1)
	}
}

// beyond returns the next float above or below a finite one.
func beyond(number float64, above bool) float64 {
	if above {
		return rowindex.Number(rowindex.Key(number+0) + 1) // adding zero turns -0 into 0
	}
	return -rowindex.Number(rowindex.Key(0-number) + 1)
}
