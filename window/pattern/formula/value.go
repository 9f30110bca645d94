package formula

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
)

// value is the form of a number: a fraction, or a tree of choices between fractions.
// Arithmetic moves down to the fractions, and a comparison then turns the choices into AND and OR:
// greatest(a, b) + c > 0 is greatest(a + c, b + c) > 0, which is a + c > 0 OR b + c > 0.
//
// A nil value stands for an expression that has no form, and every operation on it gives nil.
type value struct {
	choice    choice
	fraction  fraction
	a, b      *value
	condition *Formula // of a branch
	// alike is set if a and b are NULL together, as those of abs(x) = greatest(x, -x) are.
	alike  bool
	leaves int
	doubt  *Formula // of the whole expression; it is kept at the root only
}

type choice uint8

const (
	noChoice choice = iota
	greatest        // of those that are not NULL
	least
	branch // a where the condition holds, else b
)

// These bound the growth of a value. With the degree, and the ordinary range of a double, no product overflows or underflows.
const (
	maxLeaves    = 16
	maxMonomials = 32
	maxDegree    = 6
)

// fraction is a quotient of polynomials.
type fraction struct {
	numerator   Polynomial // nil for the constant NULL
	denominator Polynomial // nil for one
	degree      int        // how many values have been multiplied or divided
	// rounding is not zero if the arithmetic rounds even where all terms are whole numbers.
	rounding float64
}

func (f fraction) plus(g fraction) fraction {
	if f.numerator == nil || g.numerator == nil {
		return fraction{}
	}
	return fraction{
		numerator:   slices.Concat(f.numerator.times(g.denominator), g.numerator.times(f.denominator)),
		denominator: f.denominator.times(g.denominator),
		degree:      max(f.degree, g.degree), rounding: max(f.rounding, g.rounding),
	}
}

func (f fraction) times(g fraction) fraction {
	if f.numerator == nil || g.numerator == nil {
		return fraction{}
	}
	return fraction{f.numerator.times(g.numerator), f.denominator.times(g.denominator), f.degree + g.degree, max(f.rounding, g.rounding)}
}

func (f fraction) over(g fraction) fraction {
	if g.numerator == nil {
		return fraction{}
	}
	return f.times(fraction{constant(1).times(g.denominator), g.numerator, g.degree, max(g.rounding, fineRounding)})
}

// positive returns the formula that f is above zero or, unless strict, zero. A zero denominator is left to the doubt.
func (f fraction) positive(strict, verbatim bool) *Formula {
	if f.numerator == nil {
		return never
	}
	above, below := f.inequality(f.numerator, strict, verbatim), f.inequality(f.numerator.negated(), strict, verbatim)
	if f.denominator == nil {
		return above
	}
	return anyOf(allOf(f.inequality(f.denominator, true, false), above), allOf(f.inequality(f.denominator.negated(), true, false), below))
}

func (f fraction) inequality(p Polynomial, strict, verbatim bool) *Formula {
	in := &Inequality{Polynomial: p, Strict: strict, Rounding: max(f.rounding, fineRounding), Verbatim: verbatim}
	if f.rounding == 0 {
		in.ExactBelow = ExactFloats
	}
	return &Formula{Op: Positive, Inequality: in, size: len(p)}
}

func constantValue(number float64) *value {
	return &value{fraction: fraction{numerator: constant(number), degree: 1}, leaves: 1, doubt: never}
}

// sign returns that of a constant, or zero for any other value.
func (v *value) sign() float64 {
	if p := v.fraction.numerator; len(p) == 1 && p[0].Factors == nil && p[0].Coefficient != 0 && v.fraction.denominator == nil {
		return math.Copysign(1, p[0].Coefficient)
	}
	return 0
}

func chooseValue(kind choice, condition *Formula, a, b *value) *value {
	if a == nil || b == nil || a.leaves+b.leaves > maxLeaves {
		return nil
	}
	return &value{choice: kind, condition: condition, a: a, b: b, leaves: a.leaves + b.leaves, doubt: anyOf(a.doubt, b.doubt)}
}

func (v *value) withDoubt(doubt *Formula) *value {
	if v == nil {
		return nil
	}
	doubted := *v
	doubted.doubt = doubt
	return &doubted
}

// mapped replaces each fraction by a value. If that reverses their order, greatest and least change places.
func (v *value) mapped(reverses bool, replace func(fraction) *value) *value {
	if v == nil {
		return nil
	}
	if v.choice == noChoice {
		return replace(v.fraction).withDoubt(v.doubt)
	}
	kind := v.choice
	if reverses && kind != branch {
		kind = greatest + least - kind
	}
	result := chooseValue(kind, v.condition, v.a.mapped(reverses, replace), v.b.mapped(reverses, replace))
	if result != nil {
		result.alike, result.doubt = v.alike, v.doubt
	}
	return result
}

func leaf(f fraction) *value {
	if len(f.numerator) > maxMonomials || len(f.denominator) > maxMonomials || f.degree > maxDegree {
		return nil
	}
	return &value{fraction: f, leaves: 1, doubt: never}
}

// combined applies an operation to each pair of fractions.
func (v *value) combined(w *value, reverses bool, op func(f, g fraction) fraction) *value {
	if v == nil || w == nil {
		return nil
	}
	result := v.mapped(reverses, func(f fraction) *value {
		return w.mapped(false, func(g fraction) *value { return leaf(op(f, g)) })
	})
	return result.withDoubt(anyOf(v.doubt, w.doubt))
}

func (v *value) plus(w *value) *value { return v.combined(w, false, fraction.plus) }

func (v *value) negated() *value {
	return v.mapped(true, func(f fraction) *value {
		if f.numerator != nil {
			f.numerator = f.numerator.negated()
		}
		return leaf(f)
	})
}

// scaled multiplies or divides. Only a constant is known to keep or to reverse the order of greatest's arguments.
func (v *value) scaled(w *value, op func(f, g fraction) fraction) *value {
	if v == nil || w == nil {
		return nil
	}
	if sign := w.sign(); sign != 0 {
		return v.combined(w, sign < 0, op)
	}
	return v.asBranches().combined(w.asBranches(), false, op)
}

// asBranches writes greatest(a, b) as CASE WHEN a >= b OR b IS NULL THEN a ELSE b END.
func (v *value) asBranches() *value {
	if v == nil || v.choice == noChoice {
		return v
	}
	condition := v.condition
	if v.choice != branch {
		lead := v.a.plus(v.b.negated())
		if v.choice == least {
			lead = lead.negated()
		}
		if lead == nil {
			return nil
		}
		condition = anyOf(lead.positive(false, false), not(v.b.present()))
	}
	return chooseValue(branch, condition, v.a.asBranches(), v.b.asBranches()).withDoubt(v.doubt)
}

func (v *value) rounded(rounding float64) *value {
	return v.mapped(false, func(f fraction) *value {
		f.rounding = max(f.rounding, rounding)
		return leaf(f)
	})
}

// limited doubts a value whose magnitude is beyond a limit.
func (v *value) limited(limit float64) *value {
	above, below := v.plus(constantValue(-limit)), v.negated().plus(constantValue(-limit))
	if above == nil || below == nil {
		return nil
	}
	return v.withDoubt(anyOf(v.doubt, above.positive(true, false), below.positive(true, false)))
}

// present returns the formula that v is not NULL.
func (v *value) present() *Formula {
	switch {
	case v.choice == branch:
		return choose(v.condition, v.a.present(), v.b.present())
	case v.alike:
		return v.a.present()
	case v.choice != noChoice:
		return anyOf(v.a.present(), v.b.present())
	case v.fraction.numerator == nil:
		return never
	}
	present := always
	for _, t := range slices.Concat(v.fraction.numerator, v.fraction.denominator).Terms() {
		present = allOf(present, t.present())
	}
	return present
}

// positive returns the formula that v is above zero or, unless strict, zero.
func (v *value) positive(strict, verbatim bool) *Formula {
	if v.choice == noChoice {
		return v.fraction.positive(strict, verbatim)
	}
	a, b := v.a.positive(strict, verbatim), v.b.positive(strict, verbatim)
	switch {
	case v.choice == branch:
		return choose(v.condition, a, b)
	case v.choice == greatest:
		return anyOf(a, b)
	case v.alike:
		return allOf(a, b)
	}
	return allOf(anyOf(a, not(v.a.present())), anyOf(b, not(v.b.present())), v.present())
}

// compared returns the form of a comparison of v with zero.
func (v *value) compared(op compare.Op, verbatim bool) truth {
	minus := v.negated()
	greater, less := v.positive(true, verbatim), minus.positive(true, verbatim)
	atLeast, atMost := v.positive(false, verbatim), minus.positive(false, verbatim)
	switch op {
	case compare.Greater:
		return truth{greater, atMost, v.doubt}
	case compare.GreaterOrEqual:
		return truth{atLeast, less, v.doubt}
	case compare.Less:
		return truth{less, atLeast, v.doubt}
	case compare.LessOrEqual:
		return truth{atMost, greater, v.doubt}
	case compare.Equal:
		return truth{allOf(atLeast, atMost), anyOf(greater, less), v.doubt}
	}
	return truth{anyOf(greater, less), allOf(atLeast, atMost), v.doubt}
}
