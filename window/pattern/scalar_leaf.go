package pattern

import (
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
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
func (c scalarCompiler) leaf(e plan.Expr) *leaf {
	l, seen := c.leaves[e]
	if !seen {
		l = c.newLeaf(e)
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

func (c scalarCompiler) newLeaf(e plan.Expr) *leaf {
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
		strict = e.Op != compare.Distinct && e.Op != compare.NotDistinct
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

func (c scalarCompiler) leafTerm(l *leaf) term {
	if l.values == nil || !fitsLane(l.values.Type) {
		return unsupported
	}
	result := c.leafLanes(l)
	if l.isConstant {
		if value := result.eval(0, 1); !value.unsure() && value.nulls == 0 {
			return constantTerm(value.lanes[0], l.values.Scale)
		}
	}
	return result
}

func (c scalarCompiler) leafLanes(l *leaf) term {
	values, locate, out := l.values, c.locator(l), new(buffer)
	gathered := lanesAt(values, c.leafRows(l))
	switch {
	case values.High != nil:
		return gathered
	case l.at == currentRow && !l.isConstant:
		return term{scale: values.Scale, eval: func(from, n int) chunk {
			result := chunk{lanes: values.Data[from : from+n]}
			for i := 0; values.Nulls != nil && i < n; i++ {
				result.nulls |= uint64(vector.BoolLane(values.Nulls[from+i])) << (i & 63)
			}
			return result
		}}
	}
	return term{scale: values.Scale, eval: func(from, n int) chunk {
		switch row, fixed := locate(from, n, 0); {
		case !fixed:
			return gathered.eval(from, n)
		case row == rpr.NoRow || values.IsNull(row):
			return out.null(n)
		default:
			return out.repeat(values.Data[row], n)
		}
	}}
}

// locator returns a function that finds a leaf's row for row i of a chunk, and tells whether it is the same for all later ones.
func (c scalarCompiler) locator(l *leaf) func(from, n, i int) (row int, fixed bool) {
	h, at := c.history, l.at
	switch {
	case l.isConstant:
		return func(int, int, int) (int, bool) { return 0, true }
	case !c.grows(at.variable):
		return func(from, _, _ int) (int, bool) { return h.locate(at, h.count(at.variable, from)), true }
	}
	return func(from, n, i int) (int, bool) {
		count := h.count(at.variable, from+n) - (n - 1 - i)
		return h.locate(at, count), at.first && count > at.logical || i == n-1
	}
}

// leafRows returns a scalar of the rows of l.values to read. It is NULL where those values are.
func (c scalarCompiler) leafRows(l *leaf) scalar {
	locate, out := c.locator(l), new(buffer)
	return func(from, n int) chunk {
		result, row, fixed := chunk{lanes: out[:n]}, 0, false
		for i := range n {
			if !fixed {
				row, fixed = locate(from, n, i)
			}
			if out[i] = int64(max(row, 0)); row == rpr.NoRow || l.values.IsNull(row) {
				result.nulls |= 1 << i
			}
		}
		return result
	}
}

// lanesAt returns the term that reads values at the rows which a scalar gives.
func lanesAt(values *vector.Vector, rows scalar) term {
	read := func(out, rows []int64) bool {
		return each(out, rows, func(row int64) (int64, bool) { return values.Data[row], true })
	}
	switch {
	case values.Type.Is(types.IntervalKind):
		read = func(out, rows []int64) bool {
			return each(out, rows, func(row int64) (int64, bool) { return vector.IntervalMicros(values.High[row], values.Data[row]) })
		}
	case values.Scales != nil:
		return unsupported
	case values.High != nil:
		read = func(out, rows []int64) bool {
			return each(out, rows, func(row int64) (int64, bool) { return values.Data[row], values.High[row] == values.Data[row]>>63 })
		}
	}
	return unary(term{eval: rows, scale: values.Scale}, read)
}
