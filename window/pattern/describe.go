package pattern

import (
	"fmt"

	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// costClass tells what a search result can be reused for, and so how the work grows.
type costClass uint8

const (
	linearCost   costClass = iota // for every start row
	perStartCost                  // for one attempt
	historyCost                   // for paths that agree on the values still to be read
)

var costNames = [...]string{
	linearCost:   "linear in the rows",
	perStartCost: "linear for each start row",
	historyCost:  "memoised on the values read, exponential at worst",
}

func (p *Program) costOf(o operand) costClass {
	switch a := o.aggregation; {
	case o.kind == numberOperand, a != nil && a.Variable == plan.Universal && a.readsOnlyColumns():
		return perStartCost
	case a != nil, o.kind == classifierOperand, o.at.variable != plan.Universal:
		return historyCost
	case o.at.first:
		return perStartCost
	}
	return linearCost
}

// Describe returns the lines that EXPLAIN shows: the pattern, its cost class, and the condition that causes that class.
func (p *Program) Describe() []string {
	class, cause := linearCost, ""
	for v, variable := range p.node.Variables[:len(p.conditions)] {
		for _, conjunct := range plan.Conjuncts(variable.Condition) {
			simplified := p.simplify(conjunct, rpr.Variable(v))
			if p.impliesSpan(simplified) {
				continue
			}
			reads := lowering{input: p.input}
			reads.lower(simplified)
			for _, o := range reads.operands {
				if cost := p.costOf(o); cost > class {
					class, cause = cost, fmt.Sprintf("%s AS %s", variable.Name, p.formatter().Expr(conjunct))
				}
			}
		}
	}
	lines := []string{"Pattern: " + p.node.Pattern.Format(p.names()), "Cost: " + costNames[class]}
	if class != linearCost {
		lines = append(lines, "Because: "+cause)
	}
	if p.spanSource != nil {
		lines = append(lines, "Attempts end at: "+p.formatter().Expr(p.spanSource))
	}
	return lines
}

func (p *Program) formatter() plan.Formatter { return plan.Formatter{Variables: p.node.Variables} }

func (p *Program) names() []string {
	names := make([]string, len(p.conditions))
	for v := range names {
		names[v] = p.node.Variables[v].Name
	}
	return names
}
