package pattern

import (
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

// scalar computes one lane while a row is tested. The lane is zero unless the value is known.
//
// Scalars are the quick way to test a condition that reads the history. They cover common operators on values that fit
// one lane. For anything else, an overflow or an error included, they are unsure, and the interpreter decides.
type scalar func(row int) (int64, certainty)

type certainty uint8

const (
	known certainty = iota
	null
	unsure
)

func alwaysUnsure(int) (int64, certainty) { return 0, unsure }

// term is a compiled expression. An interval is held as its length in microseconds.
type term struct {
	eval  scalar
	scale int8 // of a numeric
	// A numeric quotient is kept as a fraction, since the comparison above it can be decided without dividing.
	divisor scalar
	rounded bool // the quotient was multiplied, which magnifies its rounding

	isConstant bool
	constant   int64
}

var unsupported = term{eval: alwaysUnsure}

func constantTerm(lane int64, scale int8) term {
	return term{eval: func(int) (int64, certainty) { return lane, known }, scale: scale, isConstant: true, constant: lane}
}

// whole returns the scalar of a term that is not a fraction.
func (t term) whole() scalar {
	if t.divisor != nil {
		return alwaysUnsure
	}
	return t.eval
}

// scalarCompiler makes the scalars for one block. They hold its vectors and scales.
type scalarCompiler struct {
	*history
	leaves map[plan.Expr]*leaf
}

// compileTest returns the test of a variable's historic conjuncts, or nil if its bitmap says everything.
func (c *scalarCompiler) compileTest(historic plan.Expr, faults vector.Bitmap) scalar {
	var test scalar
	switch {
	case historic != nil && c.options.Disabled.Has(scalarShortcut):
		return alwaysUnsure
	case historic != nil:
		test = c.compile(historic).eval
	case faults != nil:
		test = constantTerm(1, 0).eval
	}
	if faults == nil {
		return test
	}
	return func(row int) (int64, certainty) {
		if faults.Has(row) {
			return 0, unsure
		}
		return test(row)
	}
}

func (c *scalarCompiler) compile(e plan.Expr) term {
	if l := c.leaf(e); l != nil {
		return c.leafTerm(l)
	}
	switch e := e.(type) {
	case *plan.And:
		return c.connective(e.Operands, 0)
	case *plan.Or:
		return c.connective(e.Operands, 1)
	case *plan.Not:
		return unary(c.compile(e.Operand), func(truth int64) (int64, bool) { return truth ^ 1, true })
	case *plan.IsNull:
		return isNull(c.nullness(e.Operand))
	case *plan.Coalesce:
		return c.coalesce(e.Operands)
	case *plan.Compare:
		return c.compare(e)
	case *plan.Call:
		return c.call(e)
	case *plan.MatchAggregate:
		return c.aggregate(e)
	case *plan.MatchNumber:
		return term{eval: func(int) (int64, certainty) { return c.attempt.Number, known }}
	}
	return unsupported
}

// connective compiles AND, which an operand of 0 decides, or OR, which an operand of 1 decides.
func (c *scalarCompiler) connective(operands []plan.Expr, decisive int64) term {
	scalars := make([]scalar, len(operands))
	for i, operand := range operands {
		scalars[i] = c.compile(operand).eval
	}
	return term{eval: func(row int) (int64, certainty) {
		result, overall := decisive^1, known
		for _, operand := range scalars {
			switch truth, certainty := operand(row); {
			case certainty == null:
				result, overall = 0, null
			case certainty == unsure || truth == decisive:
				return truth, certainty
			}
		}
		return result, overall
	}}
}

func isNull(operand scalar) term {
	return term{eval: func(row int) (int64, certainty) {
		_, certainty := operand(row)
		if certainty == unsure {
			return 0, unsure
		}
		return vector.BoolLane(certainty == null), known
	}}
}

// nullness returns a scalar whose certainty alone has a meaning. It serves leaves of any type.
func (c *scalarCompiler) nullness(e plan.Expr) scalar {
	if l := c.leaf(e); l != nil && l.values != nil {
		return c.leafRow(l)
	}
	return c.compile(e).whole()
}

func (c *scalarCompiler) coalesce(operands []plan.Expr) term {
	first := c.compile(operands[0])
	if len(operands) == 1 {
		return first
	}
	first, rest := aligned(first, c.coalesce(operands[1:]))
	preferred, fallback := first.whole(), rest.whole()
	return term{scale: first.scale, eval: func(row int) (int64, certainty) {
		if lane, certainty := preferred(row); certainty != null {
			return lane, certainty
		}
		return fallback(row)
	}}
}

func (c *scalarCompiler) aggregate(e *plan.MatchAggregate) term {
	for _, o := range c.keyed {
		if a := o.aggregation; a != nil && plan.SameExpr(a.MatchAggregate, e) {
			return c.aggregationTerm(a)
		}
	}
	return unsupported
}

func (c *scalarCompiler) aggregationTerm(a *aggregation) term {
	h, t, r := c.history, c.trackOf(a.Variable), c.registers[a]
	switch {
	case a.countsRows() && a.Variable == plan.Universal:
		return term{eval: func(row int) (int64, certainty) { return int64(row + 1 - h.attempt.Start), known }}
	case a.countsRows():
		return term{eval: func(int) (int64, certainty) { return int64(len(t.rows)), known }}
	case r == nil || r.values == nil:
		return unsupported
	case r.kind == countRegister:
		return term{eval: func(int) (int64, certainty) { return r.current().count, known }}
	}
	value := func(int) (int64, certainty) {
		switch total := r.current(); {
		case total.count > 0:
			return total.value, known
		case total.count == 0:
			return 0, null
		}
		return 0, unsure
	}
	if r.holdsRow() {
		return laneAt(r.values, value)
	}
	return term{eval: value, scale: r.values.Scale}
}

// fitsLane reports whether scalars can compute with a type.
func fitsLane(t types.Type) bool { return !t.Array && !t.HoldsBytes() }
