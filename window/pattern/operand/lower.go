package operand

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// Lowering rewrites expressions of DEFINE and MEASURES as ordinary ones over made-up columns, the operands.
// Whoever evaluates them only has to fill a batch of operands: for all rows, for some tests, or for many matches.
type Lowering struct {
	Input    []plan.Column
	Operands []Operand
	Columns  []plan.Column // one for each operand
}

// Kind tells what an operand reads.
type Kind uint8

// The kinds of operand.
const (
	Column     Kind = iota // an input column at a position
	Presence               // whether a position has a row
	Classifier             // the label at a position
	Aggregate
	Number // MATCH_NUMBER()
	Status // MATCH_STATUS()
)

// Operand is one thing that an expression reads of a match.
type Operand struct {
	Kind        Kind
	At          Position
	Column      int // its place in the input
	Aggregation *Aggregation
}

// ReadsRow reports whether the operand is a column of the row at its position, or that row's presence.
func (o Operand) ReadsRow() bool { return o.Kind == Column || o.Kind == Presence }

// Aggregation is an aggregate over the rows of a variable.
type Aggregation struct {
	*plan.MatchAggregate
	Members Lowering // of the arguments; every position is that of the row being aggregated
	window  *plan.WindowCall
}

// Reads returns the operands of one expression.
func (q *Query) Reads(e plan.Expr) []Operand {
	l := Lowering{Input: q.Input}
	l.Lower(e)
	return l.Operands
}

// Lower returns e in terms of operands, which it adds as needed.
func (l *Lowering) Lower(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Navigate:
		return l.lowerNavigation(e)
	case *plan.MatchAggregate:
		return l.ref(Operand{Kind: Aggregate, Aggregation: l.aggregation(e)}, e.Type())
	case *plan.MatchNumber, *plan.MatchStatus:
		return l.lowerAt(e, CurrentRow)
	}
	return plan.MapOperands(e, l.Lower)
}

func (l *Lowering) lowerNavigation(e *plan.Navigate) plan.Expr {
	at := PositionOf(e)
	arg := l.lowerAt(e.Arg, at)
	if _, bare := arg.(*plan.ColumnRef); bare {
		return arg
	}
	// Where there is no row the argument is not evaluated: PREV(x IS NULL) is NULL, not true.
	return OnlyIf(l.ref(Operand{Kind: Presence, At: at}, types.Bool), arg)
}

// OnlyIf returns an expression that is e where a condition holds, and NULL elsewhere.
func OnlyIf(condition, e plan.Expr) plan.Expr {
	return &plan.Case{
		Whens: []plan.When{{Condition: condition, Result: e}},
		Else:  &plan.Const{Value: vector.Null(e.Type())}, Result: e.Type(),
	}
}

func (l *Lowering) lowerAt(e plan.Expr, at Position) plan.Expr {
	switch e := e.(type) {
	case *plan.ColumnRef:
		if column := ColumnIndex(l.Input, e.Column); column >= 0 {
			return l.ref(Operand{Kind: Column, At: at, Column: column}, e.Type())
		}
	case *plan.Classifier:
		return l.ref(Operand{Kind: Classifier, At: at}, e.Type())
	case *plan.MatchNumber:
		return l.ref(Operand{Kind: Number}, e.Type())
	case *plan.MatchStatus:
		return l.ref(Operand{Kind: Status}, e.Type())
	}
	return plan.MapOperands(e, func(operand plan.Expr) plan.Expr { return l.lowerAt(operand, at) })
}

func (l *Lowering) aggregation(e *plan.MatchAggregate) *Aggregation {
	for _, known := range l.Operands {
		if known.Kind == Aggregate && plan.SameExpr(known.Aggregation.MatchAggregate, e) && !plan.IsVolatile(e) {
			return known.Aggregation
		}
	}
	a := &Aggregation{MatchAggregate: e, Members: Lowering{Input: l.Input}}
	a.window = &plan.WindowCall{
		Func: plan.WindowAggregate, Output: plan.Column{Type: e.Type()}, Pos: e.Call.Pos,
		Aggregate: e.Call.Map(func(arg plan.Expr) plan.Expr { return a.Members.lowerAt(arg, CurrentRow) }),
	}
	return a
}

func (l *Lowering) ref(o Operand, t types.Type) plan.Expr {
	index := slices.Index(l.Operands, o)
	if index < 0 {
		index = len(l.Operands)
		l.Operands = append(l.Operands, o)
		// The analyzer's IDs are never negative.
		l.Columns = append(l.Columns, plan.Column{ID: plan.ColumnID(-1 - index), Type: t})
	}
	return l.Columns[index].Ref()
}

// NewBatch returns an empty batch of some columns.
func NewBatch(columns []plan.Column) *vector.Batch {
	batch := &vector.Batch{}
	for _, column := range columns {
		batch.Cols = append(batch.Cols, vector.New(column.Type))
	}
	return batch
}

// ColumnIndex returns the place of a column among some, or -1.
func ColumnIndex(columns []plan.Column, column plan.Column) int {
	return slices.IndexFunc(columns, func(c plan.Column) bool { return c.ID == column.ID })
}

// CountsRows reports whether a is count(*) or count(V.*).
func (a *Aggregation) CountsRows() bool { return len(a.Call.Args) == 0 && a.Call.Filter == nil }

// ReadsOnlyColumns reports whether a row's arguments are the same in every match.
func (a *Aggregation) ReadsOnlyColumns() bool {
	return !slices.ContainsFunc(a.Members.Operands, func(o Operand) bool { return o.Kind != Column })
}

// Argument returns what each row gives to an aggregate of at most one argument: NULL where FILTER drops the row.
// It is nil for an aggregate with more arguments or an order, and for one that reads more than its rows' columns.
func (a *Aggregation) Argument() plan.Expr {
	call := a.Call
	if len(call.OrderBy) > 0 || len(call.Args) > 1 || !a.ReadsOnlyColumns() {
		return nil
	}
	var arg plan.Expr = &plan.Const{Value: vector.BoolValue(true)}
	if len(call.Args) == 1 {
		arg = call.Args[0]
	}
	if call.Filter != nil {
		arg = OnlyIf(call.Filter, arg)
	}
	return arg
}
