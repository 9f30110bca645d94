package pattern

import (
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// scalar computes a value for each of the last n rows of the history, which begin at from and have one label,
// as it would be while that row is tested. So a run of a variable is tested a chunk at a time, on the guess that it goes on.
//
// Scalars are the quick way to test a condition that reads the history. They cover common operators on values that fit
// one lane. For anything else, an overflow or an error included, they are unsure, and the interpreter decides.
type scalar func(from, n int) chunk

// chunk is a scalar's result. The zero chunk means that it is unsure of some row.
type chunk struct {
	lanes []int64
	nulls uint64 // a bit for each row
}

// maxChunk is the most rows in a chunk.
const maxChunk = 64

func (c chunk) unsure() bool { return c.lanes == nil }

func allRows(n int) uint64 { return 1<<n - 1 }

// buffer holds the lanes of one scalar.
type buffer [maxChunk]int64

func (b *buffer) repeat(lane int64, n int) chunk {
	lanes := b[:n]
	for i := range lanes {
		lanes[i] = lane
	}
	return chunk{lanes: lanes}
}

func (b *buffer) null(n int) chunk { return chunk{b[:n], allRows(n)} }

func (b *buffer) count(first, n int) chunk {
	lanes := b[:n]
	for i := range lanes {
		lanes[i] = int64(first + i)
	}
	return chunk{lanes: lanes}
}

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

var unsupported = term{eval: func(int, int) chunk { return chunk{} }}

func constantTerm(lane int64, scale int8) term {
	lanes := new(buffer).repeat(lane, maxChunk).lanes
	return term{eval: func(_, n int) chunk { return chunk{lanes: lanes[:n]} }, scale: scale, isConstant: true, constant: lane}
}

// whole returns the scalar of a term that is not a fraction.
func (t term) whole() scalar {
	if t.divisor != nil {
		return unsupported.eval
	}
	return t.eval
}

// scalarCompiler makes the scalars of one variable's condition for one block. They hold the block's vectors and scales.
type scalarCompiler struct {
	*history
	variable rpr.Variable
}

// compileTest returns the test of the variable's historic conjuncts, or nil if its bitmap says everything.
func (c scalarCompiler) compileTest(faults vector.Bitmap) scalar {
	var test scalar
	switch historic := c.conditions[c.variable].historic; {
	case historic != nil && c.options.Disabled.Has(scalarShortcut):
		return unsupported.eval
	case historic != nil:
		test = c.compile(historic).eval
	case faults != nil:
		test = constantTerm(1, 0).eval
	}
	if faults == nil {
		return test
	}
	return func(from, n int) chunk {
		for row := from; row < from+n; row++ {
			if faults.Has(row) {
				return chunk{}
			}
		}
		return test(from, n)
	}
}

func (c scalarCompiler) compile(e plan.Expr) term {
	if l := c.leaf(e); l != nil {
		return c.leafTerm(l)
	}
	switch e := e.(type) {
	case *plan.And:
		return c.connective(e.Operands, 0)
	case *plan.Or:
		return c.connective(e.Operands, 1)
	case *plan.Not:
		return binaryOp(constantTerm(1, 0), c.compile(e.Operand), subtract)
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
		out := new(buffer)
		return term{eval: func(_, n int) chunk { return out.repeat(c.attempt.Number, n) }}
	}
	return unsupported
}

// connective compiles AND, which an operand of 0 decides, or OR, which an operand of 1 decides.
func (c scalarCompiler) connective(operands []plan.Expr, decisive int64) term {
	scalars, out := make([]scalar, len(operands)), new(buffer)
	for i, operand := range operands {
		scalars[i] = c.compile(operand).eval
	}
	return term{eval: func(from, n int) chunk {
		var decided, nulls uint64
		for _, eval := range scalars {
			operand := eval(from, n)
			if operand.unsure() {
				return operand
			}
			for i, truth := range operand.lanes {
				decided |= uint64(vector.BoolLane(truth == decisive)) << (i & 63) &^ operand.nulls
			}
			if nulls |= operand.nulls; decided == allRows(n) {
				break
			}
		}
		for i := range out[:n] {
			out[i] = int64(decided>>(i&63)&1) ^ decisive ^ 1
		}
		return chunk{out[:n], nulls &^ decided}
	}}
}

func isNull(eval scalar) term {
	out := new(buffer)
	return term{eval: func(from, n int) chunk {
		operand := eval(from, n)
		if operand.unsure() {
			return operand
		}
		for i := range out[:n] {
			out[i] = int64(operand.nulls >> (i & 63) & 1)
		}
		return chunk{lanes: out[:n]}
	}}
}

// nullness returns a scalar whose lanes may have no meaning. It serves leaves of any type.
func (c scalarCompiler) nullness(e plan.Expr) scalar {
	if l := c.leaf(e); l != nil && l.values != nil {
		return c.leafRows(l)
	}
	return c.compile(e).whole()
}

func (c scalarCompiler) coalesce(operands []plan.Expr) term {
	first := c.compile(operands[0])
	if len(operands) == 1 {
		return first
	}
	first, rest := aligned(first, c.coalesce(operands[1:]))
	evalFirst, evalRest, out := first.whole(), rest.whole(), new(buffer)
	return term{scale: first.scale, eval: func(from, n int) chunk {
		preferred := evalFirst(from, n)
		if preferred.nulls == 0 {
			return preferred
		}
		fallback := evalRest(from, n)
		if fallback.unsure() {
			return fallback
		}
		for i, lane := range preferred.lanes {
			if out[i] = lane; preferred.nulls>>(i&63)&1 != 0 {
				out[i] = fallback.lanes[i]
			}
		}
		return chunk{out[:n], preferred.nulls & fallback.nulls}
	}}
}

// grows reports whether the rows under test belong to a variable.
func (c scalarCompiler) grows(id plan.VariableID) bool { return c.set(id)[c.variable] }

func (c scalarCompiler) aggregate(e *plan.MatchAggregate) term {
	for _, o := range c.keyed {
		switch a := o.aggregation; {
		case a == nil || !plan.SameExpr(a.MatchAggregate, e):
		case a.countsRows():
			return c.countTerm(a.Variable)
		case c.registers[a] != nil && c.registers[a].values != nil:
			return registerTerm(c.registers[a], c.grows(a.Variable))
		}
	}
	return unsupported
}

func (c scalarCompiler) countTerm(id plan.VariableID) term {
	out := new(buffer)
	if c.grows(id) {
		return term{eval: func(from, n int) chunk { return out.count(c.count(id, from+n)-n+1, n) }}
	}
	return term{eval: func(from, n int) chunk { return out.repeat(int64(c.count(id, from+n)), n) }}
}

func registerTerm(r *register, grows bool) term {
	out := new(buffer)
	eval := func(_, n int) chunk {
		taken, totals := len(r.track.rows), r.totals
		if r.kind == countRegister {
			totals = r.counts
		}
		switch {
		case r.spoiled():
			return chunk{}
		case r.kind != countRegister && r.counts[taken] == 0:
			return out.null(n)
		case !grows:
			return out.repeat(totals[taken], n)
		}
		result := chunk{lanes: totals[taken+1-n : taken+1]}
		for i := 0; r.kind != countRegister && r.counts[taken+1-n+i] == 0; i++ {
			result.nulls |= 1 << i
		}
		return result
	}
	switch {
	case r.holdsRow() && !fitsLane(r.values.Type):
		return unsupported
	case r.holdsRow():
		return lanesAt(r.values, eval)
	case r.kind == countRegister:
		return term{eval: eval}
	}
	return term{eval: eval, scale: r.values.Scale}
}

// fitsLane reports whether scalars can compute with a type.
func fitsLane(t types.Type) bool { return !t.Array && !t.HoldsBytes() }
