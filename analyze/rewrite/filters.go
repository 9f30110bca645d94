package rewrite

import (
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
)

// pushFilters moves each condition as near to the scans as it can go.
//
// One that reads an outer query's columns stays where it is, with the others below it: the executor then computes
// its input once, and looks up the rows for each outer row.
func (*rewriter) pushFilters(root plan.Node) plan.Node { return pushDown(root, nil) }

// pushDown returns n filtered by conditions, which read only its columns and are not volatile.
func pushDown(n plan.Node, conditions []plan.Expr) plan.Node {
	replaceSubplans(n, func(subplan plan.Node) plan.Node { return pushDown(subplan, nil) })
	switch n := n.(type) {
	case *plan.Filter:
		return pushThroughFilter(n, conditions)
	case *plan.Join:
		return pushThroughJoin(n, conditions)
	case *plan.Project:
		return pushThroughProject(n, conditions)
	case *plan.SetOperation:
		if n.Op == plan.UnionAll {
			return pushThroughUnion(n, conditions)
		}
	case *plan.With:
		for _, table := range n.Tables {
			table.Plan = pushDown(table.Plan, nil)
		}
		n.Input = pushDown(n.Input, conditions)
		return n
	}
	var below []plan.Expr
	if len(conditions) > 0 {
		if passable := passableColumns(n); len(passable) > 0 {
			below, conditions = split(conditions, n, movable(passable))
		}
	}
	plan.ReplaceInputs(n, func(input plan.Node) plan.Node { return pushDown(input, below) })
	return filtered(n, conditions)
}

// passableColumns returns the columns on which a condition gives the same result below n as above it.
func passableColumns(n plan.Node) plan.ColumnSet {
	switch n := n.(type) {
	case *plan.Sort:
		return columnSet(n.Input)
	case *plan.Expand:
		return columnSet(n.Input)
	case *plan.Aggregate:
		return wholeGroups(n.Keys)
	case *plan.DistinctOn:
		return wholeGroups(n.Keys)
	case *plan.Window:
		return wholeGroups(n.PartitionBy)
	case *plan.Recognize:
		// Whether an attempt has timed out depends on the greatest key of every partition.
		if !n.Timeouts {
			return wholeGroups(n.PartitionBy)
		}
	}
	return nil
}

// wholeGroups returns the keys on which a condition keeps or drops whole groups. It could tell apart equal values
// of some types: 0 and -0, or a month and 30 days.
func wholeGroups(keys []plan.Column) plan.ColumnSet {
	exact, _ := partition(keys, func(key plan.Column) bool { return !key.Type.Elem().IsFloat() && key.Type.Kind != types.IntervalKind })
	return plan.NewColumnSet(exact...)
}

// movable tells whether a condition can be given to pushDown for a node with the given columns.
func movable(columns plan.ColumnSet) func(plan.Expr) bool {
	return func(c plan.Expr) bool { return !plan.IsVolatile(c) && columns.HasAll(plan.ColumnsRead(c)) }
}

// split returns the conditions that move down into n, and those that stay. One that can fail does not overtake one
// that stays, which may be its guard, unless a join needs it to be no cross product.
func split(conditions []plan.Expr, n plan.Node, canMove func(plan.Expr) bool) (moving, staying []plan.Expr) {
	guarded := false
	return partition(conditions, func(c plan.Expr) bool {
		moves := canMove(c) && (!guarded || !plan.CanFail(c) || mayBeJoinKey(c, n))
		guarded = guarded || !moves
		return moves
	})
}

func mayBeJoinKey(condition plan.Expr, n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project:
		return mayBeJoinKey(condition, n.Input)
	case *plan.Filter:
		return mayBeJoinKey(condition, n.Input)
	case *plan.Join:
		comparison, ok := condition.(*plan.Compare)
		return ok && comparison.Op == compare.Equal && len(plan.ColumnsRead(comparison.Left)) > 0 && len(plan.ColumnsRead(comparison.Right)) > 0
	}
	return false
}

// pushThroughFilter keeps the inner conditions first, since they may guard the outer ones against errors.
func pushThroughFilter(filter *plan.Filter, outer []plan.Expr) plan.Node {
	moving, staying := split(append(plan.Conjuncts(filter.Condition), outer...), filter, movable(columnSet(filter)))
	return filtered(pushDown(filter.Input, moving), staying)
}

// pushThroughProject moves only conditions on columns that cost nothing to compute again.
func pushThroughProject(project *plan.Project, conditions []plan.Expr) plan.Node {
	var moving []plan.Expr
	if len(conditions) > 0 {
		defined, local := definitions(project.Output, project.Exprs), columnSet(project.Input)
		moving, conditions = split(conditions, project, func(condition plan.Expr) bool {
			return !slices.ContainsFunc(plan.ColumnsRead(condition), func(column plan.Column) bool {
				definition := defined[column.ID]
				return !isTrivial(definition) || !local.HasAll(plan.ColumnsRead(definition)) ||
					!isRefTo(definition, column) && plan.HasSubquery(condition)
			})
		})
		for i, condition := range moving {
			moving[i] = plan.Substitute(condition, defined)
		}
	}
	project.Input = pushDown(project.Input, moving)
	return filtered(project, conditions)
}

func pushThroughUnion(union *plan.SetOperation, conditions []plan.Expr) plan.Node {
	// Each input gets a copy, so only a short list is worth it.
	const mostCopied = 8
	moving := slices.IndexFunc(conditions, plan.HasSubquery)
	if moving < 0 {
		moving = len(conditions)
	}
	moving = min(moving, mostCopied)
	for i, input := range union.Inputs {
		defined := definitions(union.Output, plan.Refs(input.Columns()))
		below := make([]plan.Expr, moving)
		for j := range below {
			below[j] = plan.Substitute(conditions[j], defined)
		}
		union.Inputs[i] = pushDown(input, below)
	}
	return filtered(union, conditions[moving:])
}

func pushThroughJoin(join *plan.Join, conditions []plan.Expr) plan.Node {
	left, right := columnSet(join.Left), columnSet(join.Right)
	narrowOuterJoin(join, conditions, left, right)
	on := plan.Conjuncts(join.Condition)
	var toLeft, toRight []plan.Expr
	kind := join.Kind
	if join.Limit > 0 {
		kind = plan.LeftJoin // a condition above the join must not change which partners come first
	}
	switch kind {
	case plan.InnerJoin:
		toLeft, on = partition(slices.Concat(on, conditions), movable(left))
		toRight, on = partition(on, movable(right))
		conditions = nil
	case plan.LeftJoin, plan.SemiJoin, plan.AntiJoin:
		toLeft, conditions = partition(conditions, movable(left))
		toRight, on = partition(on, movable(right))
	case plan.RightJoin:
		toRight, conditions = partition(conditions, movable(right))
		toLeft, on = partition(on, movable(left))
	case plan.FullJoin:
	}
	join.Left, join.Right, join.Condition = pushDown(join.Left, toLeft), pushDown(join.Right, toRight), plan.Conjunction(on)
	return filtered(join, conditions)
}

// narrowOuterJoin stops a join from padding rows with NULLs that the conditions above it would drop.
func narrowOuterJoin(join *plan.Join, conditions []plan.Expr, left, right plan.ColumnSet) {
	needs := func(side plan.ColumnSet) bool {
		return slices.ContainsFunc(conditions, func(c plan.Expr) bool { return rejectsNulls(c, side) })
	}
	if join.Kind == plan.FullJoin && needs(left) {
		join.Kind = plan.LeftJoin
	} else if join.Kind == plan.FullJoin && needs(right) {
		join.Kind = plan.RightJoin
	}
	if join.Kind == plan.LeftJoin && needs(right) || join.Kind == plan.RightJoin && needs(left) {
		join.Kind = plan.InnerJoin
	}
}

// rejectsNulls reports whether a condition is never true when the given columns are all NULL.
func rejectsNulls(condition plan.Expr, columns plan.ColumnSet) bool {
	if not, ok := condition.(*plan.Not); ok {
		test, ok := not.Operand.(*plan.IsNull)
		return ok && plan.TurnsNull(test.Operand, columns)
	}
	return plan.TurnsNull(condition, columns)
}

// pushCorrelations moves a condition that reads an outer query's columns below a cross product, which would cost
// more to compute once than its filtered sides cost for each outer row.
func (*rewriter) pushCorrelations(root plan.Node) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		if filter, ok := n.(*plan.Filter); ok {
			return belowCrossProducts(filter.Input, plan.Conjuncts(filter.Condition))
		}
		return n
	})
}

func belowCrossProducts(n plan.Node, conditions []plan.Expr) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind != plan.InnerJoin || join.Lateral || join.Limit > 0 || len(conditions) == 0 {
		return filtered(n, conditions)
	}
	left, right := columnSet(join.Left), columnSet(join.Right)
	if hasEquality(plan.Conjuncts(join.Condition), left, right) {
		return filtered(n, conditions)
	}
	ignores := func(side plan.ColumnSet) func(plan.Expr) bool {
		return func(c plan.Expr) bool { return !plan.IsVolatile(c) && !side.HasAny(plan.ColumnsRead(c)) }
	}
	toLeft, conditions := partition(conditions, ignores(right))
	toRight, conditions := partition(conditions, ignores(left))
	join.Left, join.Right = belowCrossProducts(join.Left, toLeft), belowCrossProducts(join.Right, toRight)
	return filtered(join, conditions)
}
