package rewrite

import (
	"slices"

	"github.com/minidb/minidb/plan"
)

// factorConditions turns (a AND b) OR (a AND c) into a AND (b OR c), so that a can be a join's key or a scan's bound.
func (*rewriter) factorConditions(root plan.Node) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Filter:
			n.Condition = factored(n.Condition)
		case *plan.Join:
			n.Condition = factored(n.Condition)
		}
		return n
	})
}

func factored(condition plan.Expr) plan.Expr {
	var conjuncts []plan.Expr
	for _, conjunct := range plan.Conjuncts(condition) {
		if or, ok := conjunct.(*plan.Or); ok {
			conjuncts = append(conjuncts, factors(or)...)
		} else {
			conjuncts = append(conjuncts, conjunct)
		}
	}
	return plan.Conjunction(conjuncts)
}

// factors returns conditions that are all true just where or is.
func factors(or *plan.Or) []plan.Expr {
	// The search is quadratic in a branch's conjuncts.
	const mostConjuncts = 64
	branches := make([][]plan.Expr, len(or.Operands))
	for i, operand := range or.Operands {
		branches[i] = slices.Clone(plan.Conjuncts(operand))
	}
	var common []plan.Expr
	for place, candidate := range slices.Clone(branches[0][:min(len(branches[0]), mostConjuncts)]) {
		same := func(e plan.Expr) bool { return plan.SameExpr(e, candidate) }
		// One that can fail must not overtake a condition that guards it.
		guarded := plan.CanFail(candidate) && len(common) < place
		lacksIt := func(branch []plan.Expr) bool { return !slices.ContainsFunc(branch, same) }
		if guarded || plan.IsVolatile(candidate) || slices.ContainsFunc(branches, lacksIt) {
			continue
		}
		common = append(common, candidate)
		for i := range branches {
			branches[i] = slices.DeleteFunc(branches[i], same)
		}
	}
	if common == nil {
		return []plan.Expr{or}
	}
	rest := &plan.Or{}
	for _, branch := range branches {
		if len(branch) == 0 {
			return common // that branch asks for nothing more
		}
		rest.Operands = append(rest.Operands, plan.Conjunction(branch))
	}
	return append(common, rest)
}
