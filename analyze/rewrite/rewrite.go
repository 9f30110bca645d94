// Package rewrite improves a plan without changing its result. It is not supported API.
//
// Each rule is a function over the whole plan, with a name by which tests can switch it off.
package rewrite

import (
	"context"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// Options is what rewriting depends on.
type Options struct {
	Env *function.Env
	// Off lists the names of rules to leave out, or holds "all".
	Off []string
}

type rule struct {
	name  string
	apply func(*rewriter, plan.Node) plan.Node
}

// Until merge_projections, the order of a node's columns matters only to a Project or an Aggregate's keys:
// the analyzer puts one of those wherever columns are taken by place.
var rules = []rule{
	{"inline_common_tables", (*rewriter).inlineCommonTables},
	{"fold_constants", (*rewriter).foldConstants},
	{"factor_conditions", (*rewriter).factorConditions},
	{"flatten_laterals", (*rewriter).flattenLaterals},
	{"semi_joins", (*rewriter).semiJoins},
	{"push_filters", (*rewriter).pushFilters},
	{"order_joins", (*rewriter).orderJoins},
	{"push_correlations", (*rewriter).pushCorrelations},
	{"push_limits", (*rewriter).pushLimits},
	{"prune_columns", (*rewriter).pruneColumns},
	{"merge_projections", (*rewriter).mergeProjections},
	{"bound_scans", (*rewriter).boundScans},
}

type rewriter struct {
	env       *eval.Env
	estimates map[plan.Node]estimate
}

// Names lists the rules, in the order in which they run.
func Names() []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.name
	}
	return names
}

// Plan returns a better plan with the same columns. It takes root apart to make it.
func Plan(root plan.Node, options Options) plan.Node {
	r := &rewriter{env: &eval.Env{Context: context.Background(), Functions: foldingEnv(options.Env)}, estimates: map[plan.Node]estimate{}}
	for _, rule := range rules {
		if !slices.Contains(options.Off, rule.name) && !slices.Contains(options.Off, "all") {
			root = rule.apply(r, root)
		}
	}
	return root
}

// replaceBelow replaces the inputs of n, and the plans of its subqueries, by f's results.
func replaceBelow(n plan.Node, f func(plan.Node) plan.Node) {
	replaceSubplans(n, f)
	plan.ReplaceInputs(n, f)
}

// replaceSubplans visits a plan once, even if n's expressions share it.
func replaceSubplans(n plan.Node, f func(plan.Node) plan.Node) {
	replaced := map[plan.Node]plan.Node{}
	for _, subquery := range plan.Subqueries(n) {
		if replaced[subquery.Plan] == nil {
			result := f(subquery.Plan)
			replaced[subquery.Plan], replaced[result] = result, result
		}
		subquery.Plan = replaced[subquery.Plan]
	}
}

// bottomUp replaces every node by f's result, after the nodes below it.
func bottomUp(n plan.Node, f func(plan.Node) plan.Node) plan.Node {
	replaceBelow(n, func(below plan.Node) plan.Node { return bottomUp(below, f) })
	return f(n)
}

func filtered(input plan.Node, conditions []plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return input
	}
	return &plan.Filter{Input: input, Condition: plan.Conjunction(conditions)}
}

// partition splits items, in order, into those that pass a test and the others.
func partition[T any](items []T, test func(T) bool) (passed, others []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			others = append(others, item)
		}
	}
	return passed, others
}

// definitions maps each of columns to the expression at its place.
func definitions(columns []plan.Column, exprs []plan.Expr) map[plan.ColumnID]plan.Expr {
	defined := make(map[plan.ColumnID]plan.Expr, len(columns))
	for i, column := range columns {
		defined[column.ID] = exprs[i]
	}
	return defined
}

func isTrivial(e plan.Expr) bool {
	switch e.(type) {
	case *plan.Const, *plan.ColumnRef:
		return true
	}
	return false
}

func isRefTo(e plan.Expr, column plan.Column) bool {
	ref, ok := e.(*plan.ColumnRef)
	return ok && ref.Column.ID == column.ID
}

// onlyPassesOn reports whether p computes nothing and keeps the IDs of its columns.
func onlyPassesOn(p *plan.Project) bool { return slices.EqualFunc(p.Exprs, p.Output, isRefTo) }

// equates reports whether condition is an equality between the two sets of columns, which a hash join can use.
func equates(condition plan.Expr, left, right plan.ColumnSet) bool {
	comparison, ok := condition.(*plan.Compare)
	if !ok || comparison.Op != compare.Equal && comparison.Op != compare.NotDistinct {
		return false
	}
	a, b := plan.ColumnsRead(comparison.Left), plan.ColumnsRead(comparison.Right)
	return len(a) > 0 && len(b) > 0 && (left.HasAll(a) && right.HasAll(b) || left.HasAll(b) && right.HasAll(a))
}

func hasEquality(conditions []plan.Expr, left, right plan.ColumnSet) bool {
	return slices.ContainsFunc(conditions, func(c plan.Expr) bool { return equates(c, left, right) })
}

func columnSet(n plan.Node) plan.ColumnSet { return plan.NewColumnSet(n.Columns()...) }

// foldingEnv has a small budget, since nothing charges the constants of a plan. A larger value is left for the executor to compute.
func foldingEnv(statement *function.Env) *function.Env {
	const largestConstant = 4 << 20
	env := *statement
	env.Memory = memory.NewBudget(largestConstant)
	return &env
}
