package pattern

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
)

var methodNames = [...]string{
	formula.Once:     "one test",
	formula.Lists:    "lists of equal values",
	formula.Tree:     "a tree of minima and maxima",
	formula.Bounds:   "a scan that skips by bounds",
	formula.RowByRow: "a test of each row",
	formula.General:  "evaluating each row",
}

// Describe returns the lines that EXPLAIN shows: the pattern, how each step is taken, the cost, and what causes that.
func (p *Program) Describe() []string {
	route := "search"
	if p.matcher.Chained() {
		route = "chain"
	}
	lines := []string{"Pattern: " + p.node.Pattern.Format(p.query.Names), "Route: " + route}
	steps := p.matcher.Outline(p.mayRunAsOne)
	for i, step := range steps {
		if step.Run != nil {
			lines = append(lines, fmt.Sprintf("Step %s: %s", p.matcher.Steps[i].Format(p.query.Names), p.strategy(i, step)))
		}
	}
	c := p.costOf(steps)
	lines = append(lines, "Cost: "+costNames[c.class])
	if c.cause != "" {
		lines = append(lines, "Because: "+c.cause)
	}
	if p.live != nil {
		for _, bound := range p.TimeBounds() {
			lines = append(lines, "Attempts end at: "+bound)
		}
	} else if p.span != nil && p.span.source != nil {
		lines = append(lines, "Attempts end at: "+p.query.Formatter().Expr(p.span.source))
	}
	return lines
}

// mayRunAsOne reports whether rows can exist for which a choice such as (A | B)+ is run as one variable.
func (p *Program) mayRunAsOne(choice []rpr.Variable) bool {
	takesAnyRow := func(v rpr.Variable) bool { return !p.conditions.HasBitmap(v) }
	ambiguous := slices.ContainsFunc(choice, takesAnyRow) && p.tellsApart(choice) != ""
	return !ambiguous && !slices.ContainsFunc(choice, p.conditions.HasTest)
}

func (p *Program) variableOf(step int) rpr.Variable {
	pattern := p.matcher.Steps[step]
	for len(pattern.Items) > 0 {
		pattern = pattern.Items[0]
	}
	return pattern.Variable
}

func (p *Program) strategy(place int, step rpr.StepOutline) string {
	v := p.variableOf(place)
	var parts []string
	if p.conditions.HasBitmap(v) {
		parts = append(parts, "a bitmap")
	}
	if p.conditions.HasTest(v) {
		method, _ := p.ownMethod(place, step)
		parts = append(parts, methodNames[method])
	}
	text := "takes any row"
	if parts != nil {
		text = "takes rows by " + strings.Join(parts, " and ")
	}
	if len(step.Run) > 1 {
		text += ", in one run of " + p.names(step.Run, " | ")
		if p.tellsApart(step.Run) != "" {
			text += " if no row suits two"
		}
	}
	if method, _, seeks := p.exitMethod(step); seeks {
		text += fmt.Sprintf("; finds %s by %s", p.names(step.Next, " or "), methodNames[method])
	}
	if step.SiftedBy != nil {
		text += "; a sieve drops those that lead to no " + p.names(step.SiftedBy, " or ")
	}
	return text
}

func (p *Program) names(variables []rpr.Variable, separator string) string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = p.query.Names[v]
	}
	return strings.Join(names, separator)
}

// ownMethod returns how a step's own rows are tested, and the conjunct that decides that.
func (p *Program) ownMethod(place int, step rpr.StepOutline) (formula.Method, string) {
	question := formula.Step{Query: p.query, Variable: p.variableOf(place)}
	if step.Repeats {
		question.Run = step.Run
	}
	return p.slowestConjunct(question)
}

// exitMethod returns how the end of a step's run is found, if a test follows it.
func (p *Program) exitMethod(step rpr.StepOutline) (slowest formula.Method, cause string, seeks bool) {
	seeks = step.Flexible && slices.ContainsFunc(step.Next, p.conditions.HasTest)
	for _, v := range step.Next {
		if method, conjunct := p.slowestConjunct(formula.Step{Query: p.query, Run: step.Run, Variable: v}); method >= slowest {
			slowest, cause = method, conjunct
		}
	}
	return slowest, cause, seeks
}

func (p *Program) slowestConjunct(question formula.Step) (slowest formula.Method, cause string) {
	for _, conjunct := range p.historicConjuncts(question.Variable) {
		if method := p.conditions.Method(question, conjunct); method > slowest || cause == "" {
			slowest, cause = method, p.describeConjunct(question.Variable, conjunct)
		}
	}
	return slowest, cause
}

func (p *Program) historicConjuncts(v rpr.Variable) []plan.Expr {
	return slices.DeleteFunc(plan.Conjuncts(p.definitions[v]), func(e plan.Expr) bool { return !p.conditions.ReadsHistory(e) })
}

func (p *Program) describeConjunct(v rpr.Variable, conjunct plan.Expr) string {
	return p.query.Names[v] + " AS " + p.query.Formatter().Expr(conjunct)
}
