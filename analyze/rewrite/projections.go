package rewrite

import (
	"slices"

	"github.com/minidb/minidb/plan"
)

// mergeProjections makes one Project of two where that neither repeats nor deepens an expression,
// and drops a Project that changes nothing.
func (*rewriter) mergeProjections(root plan.Node) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		outer, ok := n.(*plan.Project)
		if !ok {
			return n
		}
		if inner, ok := outer.Input.(*plan.Project); ok {
			if defined := definitions(inner.Output, inner.Exprs); canMerge(outer, inner, defined) {
				plan.ReplaceExprs(outer, func(e plan.Expr) plan.Expr { return plan.Substitute(e, defined) })
				outer.Input = inner.Input
			}
		}
		if onlyPassesOn(outer) && slices.Equal(outer.Output, outer.Input.Columns()) {
			return outer.Input
		}
		return outer
	})
}

func canMerge(outer, inner *plan.Project, defined map[plan.ColumnID]plan.Expr) bool {
	moved := plan.ColumnSet{}
	for _, e := range outer.Exprs {
		for _, column := range plan.ColumnsRead(e) {
			switch definition := defined[column.ID]; {
			case definition == nil || isRefTo(definition, column):
			case plan.HasSubquery(e), !isTrivial(definition) && (!isTrivial(e) || moved[column.ID]):
				return false
			default:
				moved.Add(column)
			}
		}
	}
	return !slices.ContainsFunc(inner.Exprs, plan.IsVolatile)
}

// pushLimits moves a Limit below the projections that part it from a Sort, which then keeps only the rows needed.
func (*rewriter) pushLimits(root plan.Node) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		limit, ok := n.(*plan.Limit)
		if !ok || limit.Ties != nil {
			return n
		}
		var lowest *plan.Project
		for project, ok := limit.Input.(*plan.Project); ok; project, ok = project.Input.(*plan.Project) {
			if slices.ContainsFunc(project.Exprs, plan.IsVolatile) {
				return n
			}
			lowest = project
		}
		if lowest == nil {
			return n
		}
		if _, sorted := lowest.Input.(*plan.Sort); !sorted {
			return n
		}
		top := limit.Input
		limit.Input, lowest.Input = lowest.Input, limit
		return top
	})
}
