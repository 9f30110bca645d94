package pattern

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// lowering rewrites expressions of DEFINE and MEASURES as ordinary ones over made-up columns, the operands.
// Whoever evaluates them only has to fill a batch of operands: for all rows, for one test, or for many matches.
type lowering struct {
	input    []plan.Column
	operands []operand
	columns  []plan.Column // one for each operand
}

type operandKind uint8

const (
	columnOperand     operandKind = iota // an input column at a position
	presenceOperand                      // whether a position has a row
	classifierOperand                    // the label at a position
	aggregateOperand
	numberOperand // MATCH_NUMBER()
	statusOperand // MATCH_STATUS()
)

type operand struct {
	kind        operandKind
	at          position
	column      int // its place in the input
	aggregation *aggregation
}

// aggregation is an aggregate over the rows of a variable.
type aggregation struct {
	*plan.MatchAggregate
	members lowering // of the arguments; every position is that of the row being aggregated
	call    *plan.WindowCall
}

func (l *lowering) lower(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Navigate:
		return l.lowerNavigation(e)
	case *plan.MatchAggregate:
		return l.ref(operand{kind: aggregateOperand, aggregation: l.aggregation(e)}, e.Type())
	case *plan.MatchNumber, *plan.MatchStatus:
		return l.lowerAt(e, currentRow)
	}
	return plan.MapOperands(e, l.lower)
}

func (l *lowering) lowerNavigation(e *plan.Navigate) plan.Expr {
	at := positionOf(e)
	arg := l.lowerAt(e.Arg, at)
	if _, bare := arg.(*plan.ColumnRef); bare {
		return arg
	}
	// Where there is no row the argument is not evaluated: PREV(x IS NULL) is NULL, not true.
	present := l.ref(operand{kind: presenceOperand, at: at}, types.Bool)
	return &plan.Case{
		Whens: []plan.When{{Condition: present, Result: arg}},
		Else:  &plan.Const{Value: vector.Null(arg.Type())}, Result: arg.Type(),
	}
}

func (l *lowering) lowerAt(e plan.Expr, at position) plan.Expr {
	switch e := e.(type) {
	case *plan.ColumnRef:
		if column := columnIndex(l.input, e.Column); column >= 0 {
			return l.ref(operand{kind: columnOperand, at: at, column: column}, e.Type())
		}
	case *plan.Classifier:
		return l.ref(operand{kind: classifierOperand, at: at}, e.Type())
	case *plan.MatchNumber:
		return l.ref(operand{kind: numberOperand}, e.Type())
	case *plan.MatchStatus:
		return l.ref(operand{kind: statusOperand}, e.Type())
	}
	return plan.MapOperands(e, func(operand plan.Expr) plan.Expr { return l.lowerAt(operand, at) })
}

func (l *lowering) aggregation(e *plan.MatchAggregate) *aggregation {
	for _, known := range l.operands {
		if known.kind == aggregateOperand && plan.SameExpr(known.aggregation.MatchAggregate, e) && !plan.IsVolatile(e) {
			return known.aggregation
		}
	}
	a := &aggregation{MatchAggregate: e, members: lowering{input: l.input}}
	a.call = &plan.WindowCall{
		Func: plan.WindowAggregate, Output: plan.Column{Type: e.Type()}, Pos: e.Call.Pos,
		Aggregate: e.Call.Map(func(arg plan.Expr) plan.Expr { return a.members.lowerAt(arg, currentRow) }),
	}
	return a
}

func (l *lowering) ref(o operand, t types.Type) plan.Expr {
	index := slices.Index(l.operands, o)
	if index < 0 {
		index = len(l.operands)
		// The analyzer's IDs are never negative.
		l.operands, l.columns = append(l.operands, o), append(l.columns, plan.Column{ID: plan.ColumnID(-1 - index), Type: t})
	}
	return l.columns[index].Ref()
}

// newBatch returns an empty batch of the operands.
func (l *lowering) newBatch() *vector.Batch { return newBatch(l.columns) }

func newBatch(columns []plan.Column) *vector.Batch {
	batch := &vector.Batch{}
	for _, column := range columns {
		batch.Cols = append(batch.Cols, vector.New(column.Type))
	}
	return batch
}

func columnIndex(columns []plan.Column, column plan.Column) int {
	return slices.IndexFunc(columns, func(c plan.Column) bool { return c.ID == column.ID })
}

// countsRows reports whether a is count(*) or count(V.*).
func (a *aggregation) countsRows() bool { return len(a.Call.Args) == 0 && a.Call.Filter == nil }

// readsOnlyColumns reports whether a row's arguments are the same in every match.
func (a *aggregation) readsOnlyColumns() bool {
	return !slices.ContainsFunc(a.members.operands, func(o operand) bool { return o.kind != columnOperand })
}
