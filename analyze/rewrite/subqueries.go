package rewrite

import (
	"slices"

	"github.com/minidb/minidb/plan"
)

// flattenLaterals turns a lateral join with a function, or with a SELECT without FROM, into a step over the left rows.
func (*rewriter) flattenLaterals(root plan.Node) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		join, ok := n.(*plan.Join)
		if !ok || !join.Lateral || join.Kind != plan.InnerJoin {
			return n
		}
		if flat := over(join.Left, join.Right); flat != nil {
			return filtered(flat, plan.Conjuncts(join.Condition))
		}
		return n
	})
}

// over returns the steps that n applies to its single row, applied to each row of left; or nil if n is more than that.
func over(left, n plan.Node) plan.Node {
	var input plan.Node
	switch n := n.(type) {
	case *plan.Values:
		if len(n.Rows) == 1 {
			return extended(left, left.Columns(), n.Output, n.Rows[0])
		}
	case *plan.Expand:
		input = over(left, n.Input)
		if input != nil {
			return &plan.Expand{Input: input, Calls: n.Calls, Ordinality: n.Ordinality}
		}
	case *plan.Filter:
		input = over(left, n.Input)
		if input != nil {
			return &plan.Filter{Input: input, Condition: n.Condition}
		}
	case *plan.Project:
		input = over(left, n.Input)
		if input != nil {
			return extended(input, left.Columns(), n.Output, n.Exprs)
		}
	}
	return nil
}

func extended(input plan.Node, kept, added []plan.Column, exprs []plan.Expr) plan.Node {
	if len(added) == 0 {
		return input
	}
	return &plan.Project{Input: input, Output: slices.Concat(kept, added), Exprs: append(plan.Refs(kept), exprs...)}
}

// semiJoins turns EXISTS, NOT EXISTS and IN into joins, where a filter needs them to be true and an equality ties them
// to its rows. It leaves a correlated filter alone: its joins would be built again for each outer row.
func (*rewriter) semiJoins(root plan.Node) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		filter, ok := n.(*plan.Filter)
		if !ok || !plan.HasSubquery(filter.Condition) || plan.IsVolatile(filter.Condition) || len(plan.OuterColumns(n)) > 0 {
			return n
		}
		left := columnSet(filter.Input)
		var joins []*plan.Join
		_, rest := partition(plan.Conjuncts(filter.Condition), func(condition plan.Expr) bool {
			join := semiJoin(condition, left)
			if join == nil || len(joins) == maxSemiJoins {
				return false
			}
			joins = append(joins, join)
			return true
		})
		n = filtered(filter.Input, rest)
		for _, join := range joins {
			join.Left, n = n, join
		}
		return n
	})
}

// maxSemiJoins keeps a long list of conditions from becoming a deep plan.
const maxSemiJoins = 16

// semiJoin returns the join that does the work of a condition, without its left side, or nil.
func semiJoin(condition plan.Expr, left plan.ColumnSet) *plan.Join {
	kind := plan.SemiJoin
	if not, ok := condition.(*plan.Not); ok {
		kind, condition = plan.AntiJoin, not.Operand
	}
	subquery, ok := condition.(*plan.Subquery)
	// NOT IN is no anti join, since one NULL in the subquery keeps it from being true.
	if !ok || subquery.Kind != plan.ExistsSubquery && (subquery.Kind != plan.AnySubquery || kind == plan.AntiJoin) {
		return nil
	}
	right, conditions := subquery.Plan, plan.Conjuncts(subquery.Test)
	if len(plan.OuterColumns(right)) > 0 {
		right, conditions = withoutCorrelation(right, conditions, left)
	}
	if right == nil || slices.ContainsFunc(conditions, plan.HasSubquery) || !hasEquality(conditions, left, columnSet(right)) {
		return nil
	}
	return &plan.Join{Kind: kind, Right: right, Condition: plan.Conjunction(conditions)}
}

// withoutCorrelation moves the conditions of a SELECT's WHERE that read outer columns to those of the join.
// It returns nil if anything else reads them.
func withoutCorrelation(n plan.Node, conditions []plan.Expr, outer plan.ColumnSet) (plan.Node, []plan.Expr) {
	project, ok := n.(*plan.Project)
	if !ok || slices.ContainsFunc(conditions, plan.HasSubquery) {
		return nil, nil
	}
	filter, ok := project.Input.(*plan.Filter)
	if !ok || len(plan.OuterColumns(filter.Input)) > 0 {
		return nil, nil
	}
	correlated, local := partition(plan.Conjuncts(filter.Condition), func(c plan.Expr) bool { return outer.HasAny(plan.ColumnsRead(c)) })
	defined := definitions(project.Output, project.Exprs)
	for _, condition := range conditions {
		correlated = append(correlated, plan.Substitute(condition, defined))
	}
	return filtered(filter.Input, local), correlated
}
