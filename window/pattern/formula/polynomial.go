package formula

import (
	"math"
	"slices"
)

// Monomial is a constant times some terms.
type Monomial struct {
	Coefficient float64
	Scale       int // the constant is Coefficient divided by ten to this power, so that 1.05 is exact
	Factors     []Term
}

// Polynomial is a sum. Like monomials are never collected, since x - x is NULL where x is, and rounds where x is large.
type Polynomial []Monomial

func constant(number float64) Polynomial { return Polynomial{{Coefficient: number}} }

func single(t Term) Polynomial { return Polynomial{{Coefficient: 1, Factors: []Term{t}}} }

func (p Polynomial) negated() Polynomial { return p.times(constant(-1)) }

// times multiplies out. A nil polynomial stands for one.
func (p Polynomial) times(q Polynomial) Polynomial {
	if p == nil {
		return q
	}
	if q == nil {
		return p
	}
	product := make(Polynomial, 0, len(p)*len(q))
	for _, a := range p {
		for _, b := range q {
			product = append(product, Monomial{a.Coefficient * b.Coefficient, a.Scale + b.Scale, slices.Concat(a.Factors, b.Factors)})
		}
	}
	return product
}

// Equal reports whether two polynomials are written alike.
func (p Polynomial) Equal(q Polynomial) bool {
	return slices.EqualFunc(p, q, func(a, b Monomial) bool {
		return a.Coefficient == b.Coefficient && a.Scale == b.Scale && slices.Equal(a.Factors, b.Factors)
	})
}

// Terms returns each term of p once.
func (p Polynomial) Terms() (terms []Term) {
	for _, m := range p {
		for _, t := range m.Factors {
			if !slices.Contains(terms, t) {
				terms = append(terms, t)
			}
		}
	}
	return terms
}

// Inequality says that a polynomial is above zero or, unless it is strict, zero.
type Inequality struct {
	Polynomial Polynomial
	Strict     bool
	// Rounding, times the sum of the magnitudes of the monomials, bounds how far SQL's arithmetic can be from the polynomial.
	Rounding float64
	// ExactBelow is the sum of magnitudes below which there is no rounding at all, if every term is a whole number.
	ExactBelow float64
	// Verbatim is set if SQL computes nothing and only compares two values, which is exact whatever they are.
	Verbatim bool
}

const (
	// fineRounding covers hundreds of operations on doubles, and numeric quotients, which have at least 16 digits.
	fineRounding = 0x1p-40
	// coarseRounding does the same for real.
	coarseRounding = 0x1p-18
	// ExactFloats is where floats stop holding every whole number.
	ExactFloats = 1 << 53
	// exactAverages is where the 16 digits of a rounded average could first change the order of two whole numbers.
	exactAverages = 1e14
)

// Mirrors reports whether two inequalities say the same of a polynomial and of its negative.
func (in *Inequality) Mirrors(other *Inequality) bool {
	return in.Strict == other.Strict && in.Rounding == other.Rounding && in.ExactBelow == other.ExactBelow && in.Verbatim == other.Verbatim &&
		in.Polynomial.Equal(other.Polynomial.negated())
}

// WithoutAverages multiplies an inequality through by the count of each of its averages: x > avg(y) becomes
// x count(y) > sum(y). A count is positive unless the sum is NULL.
func (in *Inequality) WithoutAverages() *Inequality {
	for i, m := range in.Polynomial {
		place := slices.IndexFunc(m.Factors, func(t Term) bool { return t.Kind == Average })
		if place < 0 {
			continue
		}
		cleared := *in
		cleared.Polynomial = in.Polynomial.timesCountOf(m.Factors[place])
		// Where the two sides are equal, one average that is only added to has few digits, and so is not rounded.
		cleared.ExactBelow = min(in.ExactBelow, exactAverages)
		others := slices.Concat(in.Polynomial[:i], in.Polynomial[i+1:]).Terms()
		if len(m.Factors) > 1 || math.Abs(m.Coefficient) != 1 || slices.ContainsFunc(others, func(t Term) bool { return t.Kind == Average }) {
			cleared.ExactBelow = 0
		}
		return cleared.WithoutAverages()
	}
	return in
}

func (p Polynomial) timesCountOf(average Term) Polynomial {
	sum, count := average.Parts()
	product := slices.Clone(p)
	for i := range product {
		factors := slices.Clone(product[i].Factors)
		if place := slices.Index(factors, average); place >= 0 {
			factors[place] = sum
		} else {
			factors = append(factors, count)
		}
		product[i].Factors = factors
	}
	return product
}

// Parts returns the sum and the count of the values that an aggregate reads.
func (t Term) Parts() (sum, count Term) {
	sum, count = t, t
	sum.Kind = Sum
	count.Kind, count.Column = Count, Column{Source: t.Column.Source, View: Presence}
	return sum, count
}
