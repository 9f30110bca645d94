// Package formula rewrites a condition that reads the match so far into a form that indexes can answer. It is not supported API.
//
// A formula is a tree of AND, OR and NOT over inequalities. Each says that a polynomial is above zero, and its terms are
// the things that a match offers: a value of the row or of an earlier one, a count, a sum, an average, an extreme.
//
//	abs(price - a.price) < 3          3 - price + a.price > 0  AND  3 + price - a.price > 0
//	price / a.price >= 1.05           price - 1.05 a.price >= 0, where a.price is positive
//	sku = a.sku                       the same two ways round, on numbers that stand for the texts
//
// Whatever reads one row, however it is computed, is one term, which the ordinary evaluator computes for a whole block.
//
// A formula has no rules of its own for rounding or overflow. It is computed in floats, with a bound on how far that can be
// from SQL's result, and the bound is zero for whole numbers of ordinary size. Beside it stands a second formula, the doubt,
// which holds wherever SQL might raise an error or meet a NaN. Within the bound, in doubt, and for any part that has no
// such form, the formula does not answer, and the ordinary evaluator has the last word.
package formula

import (
	"github.com/minidb/minidb/window/pattern/operand"
)

// Op is the kind of a formula.
type Op uint8

// The kinds of formula.
const (
	Never Op = iota
	Always
	Unknown // only the ordinary evaluator can tell
	And
	Or
	Not
	Choose   // the second operand where the first holds, else the third
	Rows     // a condition on the row alone has some truth
	Labels   // a condition on the label of one row has some truth
	Positive // an inequality holds
)

// Formula is a test that a row passes or fails. There is no third value: an inequality with a NULL in it fails.
// Formulas never change, and may share parts.
type Formula struct {
	Op         Op
	Operands   []*Formula
	Source     int // for Rows a place in Sources.Exprs, and for Labels one in Sources.OfLabels
	Truth      bool
	Inequality *Inequality
	size       int // of the tree, counting a shared part each time
}

var (
	never   = &Formula{Op: Never}
	always  = &Formula{Op: Always}
	unknown = &Formula{Op: Unknown}
)

// Constant returns the formula that every row passes, or none.
func Constant(passes bool) *Formula {
	if passes {
		return always
	}
	return never
}

// Test is the form of one variable's conditions.
type Test struct {
	Passes *Formula
	// Doubt holds where evaluating might raise an error, or meet a value that Passes does not describe.
	Doubt *Formula
}

// Opaque is the test of a condition that has no form.
var Opaque = Test{Passes: unknown, Doubt: unknown}

func allOf(operands ...*Formula) *Formula { return junction(And, operands) }

func anyOf(operands ...*Formula) *Formula { return junction(Or, operands) }

func junction(op Op, operands []*Formula) *Formula {
	decisive := Constant(op == Or)
	joined := &Formula{Op: op}
	for _, f := range operands {
		switch f.Op {
		case decisive.Op:
			return decisive
		case Never, Always:
			continue
		case op:
			joined.Operands = append(joined.Operands, f.Operands...)
		default:
			joined.Operands = append(joined.Operands, f)
		}
		joined.size += 1 + f.size
	}
	switch len(joined.Operands) {
	case 0:
		return Constant(op == And)
	case 1:
		return joined.Operands[0]
	}
	return joined
}

func not(f *Formula) *Formula {
	switch f.Op {
	case Never, Always:
		return Constant(f.Op == Never)
	case Unknown:
		return f
	case Not:
		return f.Operands[0]
	}
	return &Formula{Op: Not, Operands: []*Formula{f}, size: 1 + f.size}
}

// choose is a where the condition holds, else b.
func choose(condition, a, b *Formula) *Formula {
	switch {
	case a == b || condition.Op == Always:
		return a
	case condition.Op == Never:
		return b
	case a.Op <= Always || b.Op <= Always || condition.Op == Rows || condition.Op == Unknown:
		// A condition on the row may change at every row, and is better kept out of the branches' indexes.
		return anyOf(allOf(a, condition), allOf(b, not(condition)))
	}
	return &Formula{Op: Choose, Operands: []*Formula{condition, a, b}, size: 1 + condition.size + a.size + b.size}
}

// Fold returns f without the inequalities whose outcome is the same for all rows, as decide tells by returning a Constant.
func (f *Formula) Fold(decide func(*Formula) *Formula) *Formula {
	switch f.Op {
	case Positive:
		return decide(f)
	case Not:
		return not(f.Operands[0].Fold(decide))
	case Choose:
		a, b := f.Operands[1].Fold(decide), f.Operands[2].Fold(decide)
		if a == b {
			return a
		}
		return choose(f.Operands[0].Fold(decide), a, b)
	case And, Or:
		folded := make([]*Formula, len(f.Operands))
		for i, part := range f.Operands {
			folded[i] = part.Fold(decide)
			if folded[i] == Constant(f.Op == Or) {
				return folded[i]
			}
		}
		return junction(f.Op, folded)
	}
	return f
}

// Leaves calls visit for each part of f that has no operands.
func (f *Formula) Leaves(visit func(*Formula)) {
	if f.Operands == nil {
		visit(f)
	}
	for _, part := range f.Operands {
		part.Leaves(visit)
	}
}

// Columns calls visit for each column that a test reads, some more than once.
func (t Test) Columns(visit func(Column)) {
	read := func(leaf *Formula) {
		if leaf.Op == Rows {
			visit(Column{Source: leaf.Source})
		}
		if leaf.Op == Positive {
			for _, term := range leaf.Inequality.Polynomial.Terms() {
				visit(term.Column)
			}
		}
	}
	t.Passes.Leaves(read)
	t.Doubt.Leaves(read)
}

// HasUnknown reports whether some part of f has no form.
func (f *Formula) HasUnknown() (found bool) {
	f.Leaves(func(leaf *Formula) { found = found || leaf.Op == Unknown })
	return found
}

// Term is a number that a match offers.
type Term struct {
	Kind   Kind
	Column Column
	// At is the row that a Value reads. For an aggregate, only its variable counts.
	At operand.Position
	// HasRow promises that there is such a row, or that the variable has one.
	HasRow bool
}

// IsCurrentRow reports whether t is a value of the row under test.
func (t Term) IsCurrentRow() bool { return t.Kind == Value && t.At == operand.CurrentRow }

// Kind is the kind of a term.
type Kind uint8

// The kinds of term. A minimum is minus the maximum of the negated column.
const (
	Value Kind = iota
	Count      // of the rows that are not NULL
	Sum
	Average
	Maximum
	Distinct
	MatchNumber
)

// Column is a number, or NULL, for each row of a block.
type Column struct {
	Source  int // a place in Sources.Exprs, or EveryRow
	View    View
	Negated bool
}

// Place returns a small number that no other column has.
func (c Column) Place() int {
	place := Places(c.Source) + 2*int(c.View)
	if c.Negated {
		place++
	}
	return place
}

// Places returns a bound on the places of the columns of so many sources, and of EveryRow.
func Places(sources int) int { return (sources - EveryRow) * 2 * int(Oddities+1) }

// EveryRow is the source that count(*) counts.
const EveryRow = -1

// View tells how a source's values become numbers.
type View uint8

// The views. The last three are 1 for some rows and NULL for the others.
const (
	Numbers  View = iota // the values themselves; a time is its lane and an interval its length. An oddity is NULL
	Order                // numbers that order as the values of all such columns of that type do
	Identity             // the same for equality; they are whole, and count from zero
	Presence             // the value is not NULL
	Faults               // computing the value raises an error
	Oddities             // that, or the value is NaN, infinite, or too large or small for arithmetic to be safe
)
