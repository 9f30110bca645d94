package rewrite

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// foldConstants computes what reads no column, and drops the branches that constants rule out.
// An expression that fails is left for the executor, which raises the error only if a row needs the value.
func (r *rewriter) foldConstants(root plan.Node) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		if _, ok := n.(*plan.Values); ok {
			return n // each cell is computed once in any case
		}
		plan.ReplaceExprs(n, r.fold)
		switch n := n.(type) {
		case *plan.Filter:
			if isConstant(n.Condition, true) {
				return n.Input
			}
			if isConstant(n.Condition, false) || plan.IsNullConstant(n.Condition) {
				return &plan.Values{Output: slices.Clone(n.Columns())}
			}
		case *plan.Join:
			if isConstant(n.Condition, true) {
				n.Condition = nil
			}
		}
		return n
	})
}

func (r *rewriter) fold(e plan.Expr) plan.Expr {
	e = plan.MapOperands(e, r.fold)
	switch e := e.(type) {
	case *plan.And:
		return foldLogic(e.Operands, false, func(operands []plan.Expr) plan.Expr { return &plan.And{Operands: operands} })
	case *plan.Or:
		return foldLogic(e.Operands, true, func(operands []plan.Expr) plan.Expr { return &plan.Or{Operands: operands} })
	case *plan.Case:
		return foldCase(e)
	case *plan.Coalesce:
		return foldCoalesce(e)
	case *plan.Let:
		if _, ok := e.Value.(*plan.Const); ok && !plan.HasSubquery(e.Body) && !plan.Contains(e.Body, isLet) {
			return r.fold(plan.Substitute(e.Body, map[plan.ColumnID]plan.Expr{e.Column.ID: e.Value}))
		}
	case *plan.Not:
		return r.computed(plan.Negation(e.Operand))
	default:
		return r.computed(e)
	}
	return e
}

func isLet(e plan.Expr) bool {
	_, ok := e.(*plan.Let)
	return ok
}

// computed returns the value of an operation on constants, and otherwise e.
func (r *rewriter) computed(e plan.Expr) plan.Expr {
	if isStrict(e) && slices.ContainsFunc(plan.Operands(e), plan.IsNullConstant) {
		return &plan.Const{Value: vector.Null(e.Type())}
	}
	switch e := e.(type) {
	case *plan.Call:
		if e.Func.Volatility == function.Volatile {
			return e
		}
	case *plan.Compare, *plan.Not, *plan.IsNull, *plan.InList:
	default:
		return e
	}
	for _, operand := range plan.Operands(e) {
		if _, ok := operand.(*plan.Const); !ok {
			return e
		}
	}
	value, err := eval.Constant(e, r.env)
	if err != nil {
		return e
	}
	value.Type = e.Type()
	return &plan.Const{Value: value}
}

// isStrict reports whether any NULL operand makes e NULL.
func isStrict(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Call:
		return e.Func.Strict
	case *plan.Compare:
		return e.Op != compare.NotDistinct && e.Op != compare.Distinct
	}
	return false
}

func isConstant(e plan.Expr, truth bool) bool {
	constant, ok := e.(*plan.Const)
	return ok && !constant.Value.Null && (constant.Value.Lane != 0) == truth
}

// foldLogic simplifies AND, which false decides, or OR, which true decides.
func foldLogic(operands []plan.Expr, decisive bool, join func([]plan.Expr) plan.Expr) plan.Expr {
	if slices.ContainsFunc(operands, func(e plan.Expr) bool { return isConstant(e, decisive) }) {
		return &plan.Const{Value: vector.BoolValue(decisive)}
	}
	operands = slices.DeleteFunc(operands, func(e plan.Expr) bool { return isConstant(e, !decisive) })
	switch len(operands) {
	case 0:
		return &plan.Const{Value: vector.BoolValue(!decisive)}
	case 1:
		return operands[0]
	}
	if !slices.ContainsFunc(operands, func(e plan.Expr) bool { return !plan.IsNullConstant(e) }) {
		return operands[0]
	}
	return join(operands)
}

func foldCase(e *plan.Case) plan.Expr {
	whens := slices.DeleteFunc(slices.Clone(e.Whens), func(w plan.When) bool { return isConstant(w.Condition, false) || plan.IsNullConstant(w.Condition) })
	otherwise := e.Else
	if taken := slices.IndexFunc(whens, func(w plan.When) bool { return isConstant(w.Condition, true) }); taken >= 0 {
		whens, otherwise = whens[:taken], whens[taken].Result
	}
	if len(whens) > 0 {
		return &plan.Case{Whens: whens, Else: otherwise, Result: e.Result}
	}
	return inPlaceOf(e, otherwise)
}

func foldCoalesce(e *plan.Coalesce) plan.Expr {
	operands := slices.DeleteFunc(slices.Clone(e.Operands), plan.IsNullConstant)
	if len(operands) == 0 {
		return &plan.Const{Value: vector.Null(e.Result)}
	}
	if _, ok := operands[0].(*plan.Const); ok || len(operands) == 1 {
		return inPlaceOf(e, operands[0])
	}
	return &plan.Coalesce{Operands: operands, Result: e.Result}
}

// inPlaceOf returns the branch that e always takes, unless their types print differently.
func inPlaceOf(e, branch plan.Expr) plan.Expr {
	if branch.Type() == e.Type() {
		return branch
	}
	return e
}
