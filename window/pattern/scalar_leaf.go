package pattern

import (
	"slices"

	"github.com/minidb/minidb/internal/eval"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
	"github.com/minidb/minidb/rpr"
)

// leaf is an expression that reads one position, or none. It is evaluated for every row of the block at once,
// whatever its functions and types, so that FIRST(ts) + INTERVAL '10' MINUTE costs a test no more than FIRST(ts).
type leaf struct {
	at         position
	isConstant bool
	expr       *eval.Expr
	values     *vector.Vector // nil if evaluating failed
	serial     int            // of the block that values are for
}

// leaf returns e as a leaf that is evaluated for the block, or nil.
func (c *scalarCompiler) leaf(e plan.Expr) *leaf {
	l, seen := c.leaves[e]
	if !seen {
		if l = c.newLeaf(e); c.leaves == nil {
			c.leaves = map[plan.Expr]*leaf{}
		}
		c.leaves[e] = l
	}
	if l == nil || l.serial == c.serial {
		return l
	}
	rows := c.block.Rows
	if l.isConstant {
		rows = &vector.Batch{Len: 1}
	}
	// An error is left for the interpreter to raise, if the search gets to a row that has it.
	values, err := l.expr.Eval(rows)
	if l.values, l.serial = values, c.serial; err != nil {
		l.values = nil
	}
	return l
}

func (c *scalarCompiler) newLeaf(e plan.Expr) *leaf {
	reads := lowering{input: c.input}
	reads.lower(e)
	l := &leaf{isConstant: len(reads.operands) == 0}
	var input []plan.Column
	if !l.isConstant {
		l.at, input = reads.operands[0].at, c.input
	}
	elsewhere := func(o operand) bool { return o.kind != columnOperand && o.kind != presenceOperand || o.at != l.at }
	if slices.ContainsFunc(reads.operands, elsewhere) || plan.IsVolatile(e) ||
		!l.isConstant && l.at != currentRow && !isNullWithoutRow(e) {
		return nil
	}
	var err error
	if l.expr, err = eval.Compile(withoutNavigation(e), input, c.env); err != nil {
		return nil
	}
	return l
}

// isNullWithoutRow reports whether e is sure to be NULL where its navigations find no row.
func isNullWithoutRow(e plan.Expr) bool {
	strict := false
	switch e := e.(type) {
	case *plan.Navigate:
		return true
	case *plan.Call:
		strict = e.Func.Strict
	case *plan.Compare:
		strict = e.Op != plan.Distinct && e.Op != plan.NotDistinct
	case *plan.Not:
		strict = true
	case *plan.InList:
		return isNullWithoutRow(e.Operand)
	}
	return strict && slices.ContainsFunc(plan.Operands(e), isNullWithoutRow)
}

func withoutNavigation(e plan.Expr) plan.Expr {
	if navigate, ok := e.(*plan.Navigate); ok {
		return navigate.Arg
	}
	return plan.MapOperands(e, withoutNavigation)
}

func (c *scalarCompiler) leafTerm(l *leaf) term {
	if l.values == nil || !fitsLane(l.values.Type) {
		return unsupported
	}
	if l.isConstant {
		if lane, certainty := laneAt(l.values, c.leafRow(l)).eval(0); certainty == known {
			return constantTerm(lane, l.values.Scale)
		}
	}
	if l.isConstant || l.values.High != nil {
		return laneAt(l.values, c.leafRow(l))
	}
	h, data, nulls := c.history, l.values.Data, l.values.Nulls
	read := func(row int) (int64, certainty) {
		if nulls != nil && nulls[row] {
			return 0, null
		}
		return data[row], known
	}
	// The commonest positions get closures of their own, which saves a call for each test.
	result := term{scale: l.values.Scale}
	switch t := c.trackOf(l.at.variable); {
	case l.at == currentRow:
		result.eval = read
	case l.at == position{variable: plan.Universal, first: true}:
		result.eval = func(int) (int64, certainty) { return read(h.attempt.Start) }
	case l.at == position{variable: l.at.variable, first: true}:
		result.eval = func(int) (int64, certainty) {
			if len(t.rows) == 0 {
				return 0, null
			}
			return read(int(t.rows[0]))
		}
	case l.at == position{variable: l.at.variable}:
		result.eval = func(int) (int64, certainty) {
			if len(t.rows) == 0 {
				return 0, null
			}
			return read(int(t.rows[len(t.rows)-1]))
		}
	default:
		return laneAt(l.values, c.leafRow(l))
	}
	return result
}

// leafRow returns a scalar of the row of l.values to read. It is NULL if that value is.
func (c *scalarCompiler) leafRow(l *leaf) scalar {
	h := c.history
	return func(row int) (int64, certainty) {
		if l.isConstant {
			row = 0
		} else if l.at != currentRow {
			row = h.locate(l.at, row)
		}
		if row == rpr.NoRow || l.values.IsNull(row) {
			return 0, null
		}
		return int64(row), known
	}
}

// laneAt returns the term that reads values at the row which another scalar gives.
func laneAt(values *vector.Vector, rowOf scalar) term {
	if !fitsLane(values.Type) {
		return unsupported
	}
	read := func(row int64) (int64, bool) { return values.Data[row], true }
	switch {
	case values.Type.Is(types.IntervalKind):
		read = func(row int64) (int64, bool) { return intervalMicros(values.High[row], values.Data[row]) }
	case values.High != nil:
		read = func(row int64) (int64, bool) { return values.Data[row], values.High[row] == values.Data[row]>>63 }
	}
	return unary(term{eval: rowOf, scale: values.Scale}, read)
}
