package condition

import (
	"math"

	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// series is the moving part of an inequality: a number for each row of a question.
type series interface {
	// start prepares for the question in hand, and returns what must be added to the numbers that find sees.
	start() (offset float64, w warmUp)
	find(r rowindex.Range, band *rowindex.Band) int
	// found returns the number of the row that find has just returned.
	found(row int) float64
}

// indexedSeries is a sum of shifted terms. That is itself one column plus an offset, so a tree answers for all attempts.
type indexedSeries struct {
	tree         *rowindex.Tree
	terms        []*shiftedTerm
	coefficients []float64
}

// indexed makes a series that finds only the marked rows.
func (b *binder) indexed(p formula.Polynomial, scale int, only *rowindex.Marks) *indexedSeries {
	s := &indexedSeries{}
	hasNull := false
	for i := range p {
		term := b.shifted(p[i].Factors[0])
		s.terms, s.coefficients = append(s.terms, term), append(s.coefficients, b.history.coefficientAt(&p[i], scale))
		hasNull = hasNull || term.column.hasNull()
	}
	first := s.terms[0].column
	if len(p) == 1 && s.coefficients[0] == 1 {
		s.tree = first.index(only)
		return s
	}
	sum := first.space.Numbers(first.rows)
	clear(sum)
	for i, term := range s.terms {
		addScaled(sum, s.coefficients[i], term.column.values())
	}
	if hasNull {
		normalizeNulls(sum)
	}
	s.tree = first.space.NewMaskedTree(sum, hasNull, only)
	return s
}

func addScaled(sum []float64, coefficient float64, numbers []float64) {
	rowindex.Combine(sum, 1, sum, coefficient, numbers)
}

func (s *indexedSeries) start() (offset float64, w warmUp) {
	for i, term := range s.terms {
		if term.locate != nil {
			w = w.and(term.locate())
			offset += s.coefficients[i] * term.offset
		}
	}
	return offset, w
}

func (s *indexedSeries) find(r rowindex.Range, band *rowindex.Band) int { return s.tree.Find(r, band) }

func (s *indexedSeries) found(row int) float64 { return s.tree.Column()[row] }

// scannedSeries is any polynomial. It is computed for a few rows at a time. A longer range is halved,
// and a half is skipped if the bounds of the terms keep the polynomial out of the band.
type scannedSeries struct {
	history   *History
	terms     []movingTerm
	monomials []scannedMonomial
	// boundsFirst is set if bounds cost less than computing even a few rows.
	boundsFirst bool

	numbers      [][]float64 // of each term, for the rows in hand
	intervals    []interval
	sum, product buffer
	place        int // in sum, of the last row found
}

type scannedMonomial struct {
	fixed       fixedPolynomial
	coefficient float64 // the value of fixed
	terms       []int   // places in scannedSeries.terms
}

func (b *binder) scanned(p formula.Polynomial, scale int) *scannedSeries {
	s := &scannedSeries{history: b.history, boundsFirst: true}
	places := map[formula.Term]int{}
	for i := range p {
		var factors []fixedTerm
		var terms []int
		for _, t := range p[i].Factors {
			if b.step.Motion(t) == formula.Fixed {
				factors = append(factors, b.fixed(t))
				continue
			}
			if _, known := places[t]; !known {
				places[t], s.terms = len(s.terms), append(s.terms, b.moving(t))
			}
			terms = append(terms, places[t])
			s.boundsFirst = s.boundsFirst && t.Kind == formula.Distinct
		}
		s.monomials = append(s.monomials, scannedMonomial{terms: terms})
		s.monomials[i].fixed.add(b.history.coefficientAt(&p[i], scale), factors)
	}
	s.numbers, s.intervals = make([][]float64, len(s.terms)), make([]interval, len(s.terms))
	return s
}

func (s *scannedSeries) start() (offset float64, w warmUp) {
	for _, term := range s.terms {
		w = w.and(term.start())
	}
	for i := range s.monomials {
		m := &s.monomials[i]
		m.coefficient = m.fixed.read(&w.sureFrom)
	}
	return 0, w
}

func (s *scannedSeries) find(r rowindex.Range, band *rowindex.Band) int {
	rows := r.To - r.From
	if (rows > scanRows || s.boundsFirst) && !s.history.space.Unindexed {
		b := s.bounds(r.From, r.To)
		possible := band.Meets(b.low, b.high) || band.Nulls && b.mayBeNull
		if !possible {
			return rowindex.NoRow
		}
	}
	if rows > scanRows {
		near, far := r.Cut(rows / 2)
		if row := s.find(near, band); row != rowindex.NoRow {
			return row
		}
		return s.find(far, band)
	}
	s.history.space.Steps += 1 + rows/4
	place := band.Scan(s.compute(r.From, r.To), r.Backward)
	if place == rowindex.NoRow {
		return place
	}
	s.place = place
	return r.From + place
}

func (s *scannedSeries) found(int) float64 { return s.sum[s.place] }

func (s *scannedSeries) bounds(from, to int) (sum interval) {
	s.history.space.Steps++
	if m := &s.monomials[0]; len(s.monomials) == 1 && len(m.terms) == 1 && m.coefficient == 1 {
		return s.terms[0].bounds(from, to)
	}
	for i, term := range s.terms {
		s.intervals[i] = term.bounds(from, to)
	}
	for i := range s.monomials {
		product := point(s.monomials[i].coefficient)
		for _, place := range s.monomials[i].terms {
			product = product.times(s.intervals[place])
		}
		sum = sum.plus(product)
	}
	sum.mayBeNull = sum.mayBeNull || math.IsNaN(sum.low)
	return sum
}

func (s *scannedSeries) compute(from, to int) []float64 {
	for i, term := range s.terms {
		s.numbers[i] = term.fill(from, to)
	}
	sum, rest := s.sum[:to-from], s.monomials
	if len(rest) > 1 && len(rest[0].terms) == 1 && len(rest[1].terms) == 1 {
		// Most series are the difference of two terms.
		rowindex.Combine(sum, rest[0].coefficient, s.numbers[rest[0].terms[0]], rest[1].coefficient, s.numbers[rest[1].terms[0]])
		rest = rest[2:]
	} else {
		clear(sum)
	}
	for i := range rest {
		addScaled(sum, rest[i].coefficient, s.multiply(rest[i].terms))
	}
	return sum
}

func (s *scannedSeries) multiply(terms []int) []float64 {
	product := s.numbers[terms[0]]
	for _, place := range terms[1:] {
		for i, number := range s.numbers[place] {
			s.product[i] = product[i] * number
		}
		product = s.product[:len(product)]
	}
	return product
}
