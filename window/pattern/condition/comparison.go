package condition

import (
	"math"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// comparison is the AND or the OR of some inequalities that have the same moving part. For one question the rest of each
// is a number, so together they say that the moving part lies inside, or outside, a band.
type comparison struct {
	history     *History
	moving      series         // nil if nothing moves
	tree        *rowindex.Tree // that of moving, if it has one
	restarts    bool           // moving must be started for each question
	constraints []constraint
	any         bool
	band        rowindex.Band
	// margin is how far inside the band a number must be for its row to be sure. It is zero if the arithmetic is exact.
	margin float64
	slider *slider // nil unless the band keeps its width
}

// constraint says that factor × moving + rest is above zero or, unless it is strict, zero.
type constraint struct {
	factor, rest fixedPolynomial
	strict       bool
	mirrored     bool       // the same is said of its negative, as in an equality
	tolerance    *tolerance // nil if the arithmetic is exact for any match in the block
}

// fixedPolynomial is a polynomial of fixed terms.
type fixedPolynomial struct {
	constant float64
	products []fixedProduct
}

type fixedProduct struct {
	coefficient float64
	factors     []fixedTerm
}

func (p *fixedPolynomial) add(coefficient float64, factors []fixedTerm) {
	if factors == nil {
		p.constant += coefficient
	} else {
		p.products = append(p.products, fixedProduct{coefficient, factors})
	}
}

// read returns the polynomial's value, and raises sureFrom to the first row for which that is right.
func (p *fixedPolynomial) read(sureFrom *int) float64 {
	if p.products == nil {
		return p.constant
	}
	return p.compute(sureFrom)
}

func (p *fixedPolynomial) compute(sureFrom *int) float64 {
	sum := p.constant
	for i := range p.products {
		product := p.products[i].coefficient
		for _, factor := range p.products[i].factors {
			number, from := factor.read()
			product, *sureFrom = product*number, max(*sureFrom, from)
		}
		sum += product
	}
	return sum
}

func (c *comparison) find(r rowindex.Range, pass bool) int {
	if c.moving == nil {
		return c.findWithoutMotion(r, pass)
	}
	w := c.setBand(r, pass)
	switch {
	case max(w.nullBefore, w.sureFrom) > r.From:
		return c.findDuringWarmUp(r, pass, w)
	case c.tree != nil && c.margin == 0:
		return c.tree.Find(r, &c.band)
	}
	return c.findInBand(r)
}

// findWithoutMotion needs no band, since all rows have the same outcome once the fixed terms are known.
func (c *comparison) findWithoutMotion(r rowindex.Range, pass bool) int {
	h, sureFrom := c.history, 0
	needsAll := pass != c.any
	may := needsAll
	for i := 0; i < len(c.constraints) && may == needsAll; i++ {
		con := &c.constraints[i]
		number, slack := con.rest.read(&sureFrom), 0.0
		if con.tolerance != nil {
			slack = con.tolerance.slack(r.To - h.attempt.Start)
		}
		if con.mirrored && c.any {
			number = math.Abs(number)
		} else if con.mirrored {
			number = -math.Abs(number)
		}
		may = (number > 0 || number == 0 && !con.strict) == pass
		if slack > 0 && math.Abs(number) <= slack {
			may, h.guessed = true, true
		}
	}
	if sureFrom > r.From {
		h.guessed = true
		if !may {
			r.To = min(r.To, sureFrom)
		}
		return r.Nearest()
	}
	if !may {
		return rowindex.NoRow
	}
	return r.Nearest()
}

func (c *comparison) findDuringWarmUp(r rowindex.Range, pass bool, w warmUp) int {
	steady := max(w.nullBefore, w.sureFrom)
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
	if r.From >= r.To {
		return rowindex.NoRow
	}
	row := c.moving.find(r, &c.band)
	if c.margin > 0 && row != rowindex.NoRow {
		inner := rowindex.Band{AtLeast: c.band.AtLeast + c.margin, AtMost: c.band.AtMost - c.margin, Either: c.band.Either}
		number := c.moving.found(row)
		c.history.guessed = c.history.guessed || !inner.Meets(number, number)
	}
	return row
}

// setBand finds the numbers of the moving part for which a row of the range may pass, or else fail.
func (c *comparison) setBand(r rowindex.Range, pass bool) (w warmUp) {
	offset := 0.0
	if c.restarts {
		offset, w = c.moving.start()
	}
	if s := c.slider; s != nil {
		shift, band := offset+s.anchor.read(&w.sureFrom), &s.bands[vector.BoolLane(pass)]
		if !math.IsNaN(shift) {
			c.band.AtLeast, c.band.AtMost, c.band.Either, c.band.Nulls = band.AtLeast-shift, band.AtMost-shift, band.Either, band.Nulls
			return w
		}
	}
	sign := c.resetBand(pass)
	for i := range c.constraints {
		con := &c.constraints[i]
		slope := sign * con.factor.read(&w.sureFrom)
		intercept := sign*con.rest.read(&w.sureFrom) + slope*offset
		strict, slack := con.strict == pass, 0.0
		if math.IsNaN(intercept) {
			c.addConstant(!pass)
			continue
		}
		if con.tolerance != nil {
			slack = con.tolerance.slack(r.To - c.history.attempt.Start)
		}
		if slack > 0 {
			strict, c.margin = false, max(c.margin, 2*slack/math.Abs(slope))
		}
		c.add(slope, slack+intercept, strict)
		if con.mirrored {
			c.add(-slope, slack-intercept, strict)
		}
	}
	return w
}

// resetBand makes the band that of no constraint. Failing is passing with both sides negated, so one rule serves both,
// slope × moving + intercept >= 0, once they are multiplied by the sign that it returns.
func (c *comparison) resetBand(pass bool) (sign float64) {
	band := &c.band
	band.Either, band.Nulls, c.margin = pass == c.any, !pass, 0
	band.AtLeast, band.AtMost = math.Inf(-1), math.Inf(1)
	if band.Either {
		band.AtLeast, band.AtMost = band.AtMost, band.AtLeast
	}
	if pass {
		return 1
	}
	return -1
}

// add combines the band with the numbers for which slope × number + intercept is above zero or, unless strict, zero.
func (c *comparison) add(slope, intercept float64, strict bool) {
	if slope == 0 {
		c.addConstant(intercept > 0 || intercept == 0 && !strict)
		return
	}
	least, band := leastPassing(math.Abs(slope), intercept), &c.band
	if strict {
		least = rowindex.Number(rowindex.Key(least) + 1)
	}
	switch {
	case slope > 0 && (least < band.AtLeast) == band.Either:
		band.AtLeast = least
	case slope < 0 && (-least > band.AtMost) == band.Either:
		band.AtMost = -least
	}
}

// leastPassing returns what a number, or its negative if the slope is, must be at least.
// For whole numbers the quotient is never rounded past one, so it is exact.
func leastPassing(steepness, intercept float64) float64 {
	if steepness == 1 {
		return 0 - intercept
	}
	return -intercept/steepness + 0 // adding zero turns -0 into 0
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
