package plan

import (
	"reflect"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/vector"
)

// Contains reports whether test holds for e or for any operand below it. It does not enter the plan of a subquery.
func Contains(e Expr, test func(Expr) bool) bool {
	found := false
	Inspect(e, func(e Expr) bool {
		found = found || test(e)
		return !found
	})
	return found
}

// HasSubquery reports whether e holds a subquery.
func HasSubquery(e Expr) bool {
	return Contains(e, func(e Expr) bool { _, ok := e.(*Subquery); return ok })
}

// IsVolatile reports whether two evaluations of e on one row may differ.
func IsVolatile(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Call:
			return e.Func.Volatility == function.Volatile
		case *Subquery:
			return HasVolatile(e.Plan)
		}
		return false
	})
}

// HasVolatile reports whether n or a node below it has a volatile expression.
func HasVolatile(n Node) bool {
	return slices.ContainsFunc(Exprs(n), IsVolatile) || slices.ContainsFunc(Inputs(n), HasVolatile)
}

// CanFail reports whether evaluating e may raise an error.
func CanFail(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Call:
			return !e.Func.Infallible
		case *Subquery, *MatchAggregate:
			return true
		}
		return false
	})
}

// TurnsNull reports whether e is sure to be NULL when the given columns all are.
func TurnsNull(e Expr, columns ColumnSet) bool {
	turnsNull := func(operand Expr) bool { return TurnsNull(operand, columns) }
	switch e := e.(type) {
	case *ColumnRef:
		return columns[e.Column.ID]
	case *Call:
		return e.Func.Strict && slices.ContainsFunc(e.Args, turnsNull)
	case *Compare:
		return e.Op < compare.NotDistinct && (turnsNull(e.Left) || turnsNull(e.Right))
	case *InList:
		return turnsNull(e.Operand)
	}
	return false
}

// Conjunction undoes Conjuncts: it joins conditions by AND, and is nil if there are none.
func Conjunction(conditions []Expr) Expr {
	switch len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	}
	return &And{Operands: conditions}
}

// Operands returns the direct operands of e, in the order of MapOperands. The caller must not change the slice.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Const, *ColumnRef:
		return nil
	case *Call:
		return slices.Clip(e.Args)
	case *Compare:
		return []Expr{e.Left, e.Right}
	case *And:
		return slices.Clip(e.Operands)
	case *Or:
		return slices.Clip(e.Operands)
	}
	return copyOperands(e)
}

func copyOperands(e Expr) []Expr {
	var operands []Expr
	MapOperands(e, func(operand Expr) Expr {
		operands = append(operands, operand)
		return operand
	})
	return operands
}

// SameExpr reports whether a and b are the same computation, positions aside. A subquery is the same only as itself.
// It does not ask whether they are volatile.
func SameExpr(a, b Expr) bool { return new(sameness).exprs(a, b) }

// SameAggregate is SameExpr for calls of aggregates.
func SameAggregate(a, b *AggregateCall) bool {
	return sameAggregateShape(a, b) && slices.EqualFunc(a.Args, b.Args, SameExpr) && SameExpr(a.Filter, b.Filter) &&
		slices.EqualFunc(a.OrderBy, b.OrderBy, func(x, y OrderExpr) bool { return SameExpr(x.Expr, y.Expr) })
}

// sameness pairs the columns that a Let or a Quantified binds on one side with those on the other.
type sameness struct{ paired map[ColumnID]ColumnID }

func (s *sameness) pair(a, b Column) {
	if s.paired == nil {
		s.paired = map[ColumnID]ColumnID{}
	}
	s.paired[a.ID] = b.ID
}

func (s *sameness) exprs(a, b Expr) bool {
	if a == nil || b == nil || reflect.TypeOf(a) != reflect.TypeOf(b) {
		return a == b
	}
	return s.roots(a, b) && slices.EqualFunc(Operands(a), Operands(b), s.exprs)
}

// roots compares two expressions of one Go type, apart from their operands.
func (s *sameness) roots(a, b Expr) bool {
	switch a := a.(type) {
	case *Const:
		return sameValue(a.Value, b.(*Const).Value)
	case *ColumnRef:
		id, bound := s.paired[a.Column.ID]
		if !bound {
			id = a.Column.ID
		}
		return id == b.(*ColumnRef).Column.ID
	case *Call:
		other := b.(*Call).Func
		return a.Func.Name == other.Name && a.Func.Result == other.Result
	case *Compare:
		return a.Op == b.(*Compare).Op
	case *Let:
		s.pair(a.Column, b.(*Let).Column)
	case *Quantified:
		s.pair(a.Element, b.(*Quantified).Element)
		return a.All == b.(*Quantified).All
	case *Subquery:
		return a.Kind == b.(*Subquery).Kind && a.Plan == b.(*Subquery).Plan
	case *Navigate:
		left, right := *a, *b.(*Navigate)
		left.Arg, right.Arg = nil, nil
		return left == right
	case *MatchAggregate:
		other := b.(*MatchAggregate)
		return a.Variable == other.Variable && a.Final == other.Final && sameAggregateShape(a.Call, other.Call)
	}
	return true
}

func sameValue(a, b vector.Value) bool {
	return a.Lane == b.Lane && a.Type == b.Type && a.Null == b.Null && a.High == b.High && a.Scale == b.Scale &&
		a.Text == b.Text && slices.EqualFunc(a.Elems, b.Elems, sameValue)
}

func sameAggregateShape(a, b *AggregateCall) bool {
	return a.Func.Name == b.Func.Name && a.Distinct == b.Distinct && len(a.Args) == len(b.Args) &&
		slices.EqualFunc(a.OrderBy, b.OrderBy, func(x, y OrderExpr) bool { return x.Direction == y.Direction })
}

// Negation returns NOT e, as a comparison if e is one.
func Negation(e Expr) Expr {
	switch e := e.(type) {
	case *Not:
		return e.Operand
	case *Compare:
		return &Compare{Op: e.Op.Negated(), Left: e.Left, Right: e.Right}
	}
	return &Not{Operand: e}
}

// IsNullConstant reports whether e is the constant NULL.
func IsNullConstant(e Expr) bool {
	constant, ok := e.(*Const)
	return ok && constant.Value.Null
}
