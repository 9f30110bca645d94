package rewrite

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/plan"
)

// orderJoins rebuilds each group of inner joins greedily: it joins the two parts, tied by an equality, that promise
// the fewest rows, and makes a cross product only when no equality is left. The executor builds its hash table
// on the right, so a much larger side goes left.
func (r *rewriter) orderJoins(n plan.Node) plan.Node {
	if join, ok := n.(*plan.Join); ok && isReorderable(join) {
		g := &joinGroup{rewriter: r, partOf: map[plan.ColumnID]int{}}
		g.collect(join)
		return g.build()
	}
	replaceBelow(n, r.orderJoins)
	if join, ok := n.(*plan.Join); ok && !join.Lateral && join.Limit == 0 && outweighs(r.estimate(join.Right), r.estimate(join.Left)) {
		mirrored := map[plan.JoinKind]plan.JoinKind{plan.LeftJoin: plan.RightJoin, plan.RightJoin: plan.LeftJoin, plan.FullJoin: plan.FullJoin}
		if kind, ok := mirrored[join.Kind]; ok {
			join.Kind, join.Left, join.Right = kind, join.Right, join.Left
		}
	}
	return n
}

// outweighs reports whether a is worth streaming in place of b. Short of that, rows keep the order that was written.
func outweighs(a, b estimate) bool {
	const smallTable = 1000
	return a.rows > smallTable && a.rows > 2*b.rows
}

func isReorderable(join *plan.Join) bool {
	return join.Kind == plan.InnerJoin && !join.Lateral && join.Limit == 0 && (join.Condition == nil || !plan.IsVolatile(join.Condition))
}

// joinGroup is a tree of inner joins, taken apart.
type joinGroup struct {
	*rewriter
	parts      []joinPart
	partOf     map[plan.ColumnID]int // the input that has the column
	conditions []plan.Expr
	joins      int
}

// joinPart is an input, or the join that it has grown into.
type joinPart struct {
	node plan.Node
	estimate
	mergedInto int // its own place, until it is joined to an earlier part
}

// joinCondition is a condition with the inputs that it reads.
type joinCondition struct {
	plan.Expr
	inputs      []int
	left, right []int   // of an equality, the inputs that each side reads
	keys        float64 // how many distinct values an equality is taken to compare
}

// leadsToJoin reports whether n is a join of the group, or only narrows one.
func leadsToJoin(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Join:
		return isReorderable(n)
	case *plan.Project:
		return onlyPassesOn(n) && leadsToJoin(n.Input)
	}
	return false
}

func (g *joinGroup) collect(n plan.Node) {
	// The bound keeps the search quick where subqueries nest groups within groups.
	const mostParts = 1000
	if g.joins >= mostParts || !leadsToJoin(n) {
		n = g.orderJoins(n)
		for _, column := range n.Columns() {
			g.partOf[column.ID] = len(g.parts)
		}
		g.parts = append(g.parts, joinPart{node: n, estimate: g.estimate(n), mergedInto: len(g.parts)})
		return
	}
	replaceSubplans(n, g.orderJoins)
	g.joins++
	for _, input := range plan.Inputs(n) {
		g.collect(input)
	}
	if join, ok := n.(*plan.Join); ok {
		g.conditions = append(g.conditions, plan.Conjuncts(join.Condition)...)
	}
}

// inputsOf returns the inputs that e reads, and whether it reads nothing else.
func (g *joinGroup) inputsOf(e plan.Expr) (inputs []int, local bool) {
	local = true
	for _, column := range plan.ColumnsRead(e) {
		input, ok := g.partOf[column.ID]
		local = local && ok
		if ok && !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
	}
	return inputs, local
}

func (g *joinGroup) build() plan.Node {
	var pending []joinCondition
	var above []plan.Expr
	for _, e := range g.conditions {
		inputs, local := g.inputsOf(e)
		if !local || len(inputs) == 0 {
			above = append(above, e)
			continue
		}
		condition := joinCondition{Expr: e, inputs: inputs, keys: math.Inf(1)}
		if comparison, ok := e.(*plan.Compare); ok && (comparison.Op == compare.Equal || comparison.Op == compare.NotDistinct) {
			condition.left, _ = g.inputsOf(comparison.Left)
			condition.right, _ = g.inputsOf(comparison.Right)
		}
		// An equality is taken to be between the key of the smaller table and a reference to it.
		for _, input := range inputs {
			condition.keys = min(condition.keys, g.parts[input].unfiltered)
		}
		pending = append(pending, condition)
	}
	for range len(g.parts) - 1 {
		pending = g.merge(g.cheapestPair(pending), pending)
	}
	return filtered(g.parts[0].node, above)
}

// partHolding returns the part that holds all of inputs, or -1.
func (g *joinGroup) partHolding(inputs []int) int {
	if len(inputs) == 0 {
		return -1
	}
	part := g.parts[inputs[0]].mergedInto
	if slices.ContainsFunc(inputs, func(input int) bool { return g.parts[input].mergedInto != part }) {
		return -1
	}
	return part
}

type partPair struct {
	first, second int
	rows          float64
}

func (g *joinGroup) cheapestPair(conditions []joinCondition) partPair {
	best := partPair{first: -1}
	consider := func(a, b int, divisor float64) {
		if a < 0 || b < 0 || a == b {
			return
		}
		if rows := g.parts[a].rows * g.parts[b].rows / divisor; best.first < 0 || rows < best.rows {
			best = partPair{min(a, b), max(a, b), bounded(rows)}
		}
	}
	for _, c := range conditions {
		consider(g.partHolding(c.left), g.partHolding(c.right), c.keys)
	}
	if best.first >= 0 {
		return best
	}
	for _, c := range conditions {
		if len(c.inputs) > 1 {
			consider(g.parts[c.inputs[0]].mergedInto, g.parts[c.inputs[1]].mergedInto, 1/otherSelectivity)
		}
	}
	if best.first >= 0 {
		return best
	}
	for i := 1; best.first < 0; i++ {
		consider(0, g.parts[i].mergedInto, 1)
	}
	return best
}

// merge joins two parts, and returns the conditions that must still wait.
func (g *joinGroup) merge(pair partPair, conditions []joinCondition) []joinCondition {
	for i := range g.parts {
		if g.parts[i].mergedInto == pair.second {
			g.parts[i].mergedInto = pair.first
		}
	}
	var on []plan.Expr
	conditions = slices.DeleteFunc(conditions, func(c joinCondition) bool {
		ready := g.partHolding(c.inputs) == pair.first
		if ready {
			on = append(on, c.Expr)
		}
		return ready
	})
	first, second := &g.parts[pair.first], &g.parts[pair.second]
	join := &plan.Join{Left: first.node, Right: second.node, Condition: plan.Conjunction(on)}
	if outweighs(second.estimate, first.estimate) {
		join.Left, join.Right = join.Right, join.Left
	}
	first.node, first.rows = join, pair.rows
	g.estimates[join] = estimate{rows: pair.rows, unfiltered: max(first.unfiltered, second.unfiltered)}
	return conditions
}
