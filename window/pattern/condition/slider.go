package condition

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// slider is the commonest form of a comparison, worked out once. In abs(price - a.price) <= 30 the band is always
// from -30 to 30, moved along by the anchor -a.price. So a question reads one polynomial, and subtracts it from two numbers.
type slider struct {
	anchor fixedPolynomial
	bands  [2]rowindex.Band // of the rows that fail, and of those that pass, where the anchor is zero
}

// newSlider returns nil unless the constraints differ only in their sign and their constant, and all numbers are whole and exact.
func (b *binder) newSlider(c *comparison, group []formula.Split) *slider {
	anchor := anchorOf(group[0])
	for _, split := range group {
		if len(split.Factor) != 1 || !anchorOf(split).Equal(anchor) || !b.history.isWhole(split.Polynomial) {
			return nil
		}
	}
	for _, con := range c.constraints {
		isWhole := con.rest.constant == math.Trunc(con.rest.constant)
		if con.tolerance != nil || con.factor.products != nil || math.Abs(con.factor.constant) != 1 || !isWhole {
			return nil
		}
	}
	s, first := &slider{}, &c.constraints[0]
	for _, product := range first.rest.products {
		s.anchor.add(first.factor.constant*product.coefficient, product.factors)
	}
	for _, pass := range []bool{false, true} {
		sign := c.resetBand(pass)
		for _, con := range c.constraints {
			// Of whole numbers, above zero is at least one.
			slope, intercept, step := sign*con.factor.constant, sign*con.rest.constant, float64(vector.BoolLane(con.strict == pass))
			c.add(slope, intercept-step, false)
			if con.mirrored {
				c.add(-slope, -intercept-step, false)
			}
		}
		s.bands[vector.BoolLane(pass)] = c.band
	}
	return s
}

// anchorOf returns the part of an inequality's rest that is not constant, divided by the sign of its factor.
func anchorOf(split formula.Split) formula.Polynomial {
	anchor := slices.DeleteFunc(slices.Clone(split.Rest), func(m formula.Monomial) bool { return m.Factors == nil })
	for i := range anchor {
		anchor[i].Coefficient *= math.Copysign(1, split.Factor[0].Coefficient)
	}
	return anchor
}

// isWhole reports whether a polynomial's terms are whole, and so small that the sum or difference of two is exact.
func (h *History) isWhole(p formula.Polynomial) bool {
	return !slices.ContainsFunc(p.Terms(), func(t formula.Term) bool {
		e := h.extentOf(t)
		return !e.whole || e.size >= formula.ExactFloats/4
	})
}
