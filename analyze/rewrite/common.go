package rewrite

import (
	"slices"

	"github.com/minidb/minidb/plan"
)

// inlineCommonTables drops a common table that nothing reads, and puts one that is read once in the place of its scan,
// where other rules can reach it. A volatile table stays, and so does one whose scan may run many times.
func (*rewriter) inlineCommonTables(root plan.Node) plan.Node {
	uses := commonUses{}
	uses.count(root, 0)
	if len(uses) == 0 {
		return root
	}
	return bottomUp(root, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.CommonScan:
			if use := uses[n.Table]; use != nil && use.inlines() {
				return inlined(n)
			}
		case *plan.With:
			n.Tables = slices.DeleteFunc(n.Tables, func(t *plan.CommonTable) bool { return uses[t].scans == 0 || uses[t].inlines() })
			if len(n.Tables) == 0 {
				return n.Input
			}
		}
		return n
	})
}

type commonUse struct {
	loops  int // around the With
	scans  int
	pinned bool
}

func (u *commonUse) inlines() bool { return u.scans == 1 && !u.pinned }

type commonUses map[*plan.CommonTable]*commonUse

// count is given the number of subqueries, lateral joins and recursions around n.
func (uses commonUses) count(n plan.Node, loops int) {
	for _, subquery := range plan.Subqueries(n) {
		uses.count(subquery.Plan, loops+1)
	}
	repeatsSecond := false
	switch n := n.(type) {
	case *plan.With:
		for _, table := range n.Tables {
			uses[table] = &commonUse{loops: loops, pinned: table.Materialized || plan.HasVolatile(table.Plan)}
		}
		uses.count(n.Input, loops)
		for _, table := range slices.Backward(n.Tables) {
			if uses[table].scans > 0 {
				uses.count(table.Plan, loops)
			} else {
				table.Plan = &plan.Values{}
			}
		}
		return
	case *plan.CommonScan:
		use := uses[n.Table]
		use.scans, use.pinned = use.scans+1, use.pinned || use.loops != loops
	case *plan.Join:
		repeatsSecond = n.Lateral
	case *plan.Recursion:
		repeatsSecond = true
	}
	for i, input := range plan.Inputs(n) {
		if i == 1 && repeatsSecond {
			loops++
		}
		uses.count(input, loops)
	}
}

func inlined(scan *plan.CommonScan) plan.Node {
	columns := scan.Table.Plan.Columns()
	project := &plan.Project{Input: scan.Table.Plan, Output: scan.Output}
	for _, field := range scan.Fields {
		project.Exprs = append(project.Exprs, columns[field].Ref())
	}
	return project
}
