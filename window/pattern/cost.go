package pattern

import (
	"slices"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
)

// costClass tells how the work grows with the rows, at worst. docs/matcher.md gives the reasons.
type costClass uint8

const (
	linearCost costClass = iota
	indexedCost
	perStartCost
	polynomialCost
	exponentialCost
)

var costNames = [...]string{
	linearCost:      "linear in the rows",
	indexedCost:     "near linear: a few look-ups for each start row",
	perStartCost:    "at worst, linear for each start row",
	polynomialCost:  "at worst, a power of the rows that an attempt can reach",
	exponentialCost: "memoised on the values read, exponential at worst",
}

type cost struct {
	class costClass
	cause string
}

func (c *cost) raise(class costClass, cause string) {
	if class > c.class {
		c.class, c.cause = class, cause
	}
}

func (p *Program) costOf(steps []rpr.StepOutline) (c cost) {
	var looped []rpr.Variable
	scans, retries := "", 0
	for place, step := range steps {
		if step.Run == nil {
			continue
		}
		if p.conditions.HasTest(p.variableOf(place)) {
			c.raise(indexedCost, "")
		}
		if step.Looped {
			looped = append(looped, step.Run...)
		}
		if cause := p.scanCause(place, steps); cause != "" {
			scans = cause
			c.raise(perStartCost, cause)
		}
		if cause := p.retryCause(place, steps); cause != "" {
			retries++
			c.raise(perStartCost, cause)
		}
	}
	if retries > 1 || retries == 1 && scans != "" {
		c.raise(polynomialCost, c.cause)
	}
	if looped == nil {
		return c
	}
	if cause := p.tellsApart(looped); cause != "" {
		c.raise(exponentialCost, cause)
	}
	if cause := p.firstConjunct(func(rpr.Set, bool) bool { return true }); cause != "" {
		c.raise(perStartCost, cause+", with a group that repeats")
	}
	if p.span != nil || p.node.Following != nil {
		c.raise(perStartCost, "attempts with different limits share no work in a group that repeats")
	}
	return c
}

// scanCause returns the conjunct that makes a step look at its rows one by one, if there is one.
func (p *Program) scanCause(place int, steps []rpr.StepOutline) string {
	step := steps[place]
	if !step.Flexible {
		return ""
	}
	if method, cause := p.ownMethod(place, step); method >= formula.Bounds {
		return cause
	}
	if method, cause, seeks := p.exitMethod(step); seeks && method >= formula.Bounds {
		return cause
	}
	return ""
}

// retryCause returns a conjunct that may refuse one end of a step's run after another, since no look-up can rule them out together.
// That is so if it reads rows from the run on, and is not tested right after the run.
func (p *Program) retryCause(place int, steps []rpr.StepOutline) string {
	step := steps[place]
	if !step.Flexible || step.Run[len(step.Run)-1] != p.variableOf(place) {
		return ""
	}
	var between []rpr.Variable
	for later := place + 1; later < len(steps); later++ {
		between = append(between, steps[later-1].Run...)
		if steps[later].Run == nil || slices.Contains(step.Next, p.variableOf(later)) {
			continue
		}
		readsBetween := func(read rpr.Set, _ bool) bool {
			return slices.ContainsFunc(between, func(v rpr.Variable) bool { return read != nil && read[v] })
		}
		if cause := p.conjunctOf(p.variableOf(later), readsBetween); cause != "" {
			return cause
		}
	}
	return ""
}

// tellsApart returns a conjunct to which it matters which of some variables took a row, if there is one.
func (p *Program) tellsApart(variables []rpr.Variable) string {
	return p.firstConjunct(func(read rpr.Set, labels bool) bool {
		return labels || read != nil && slices.ContainsFunc(variables, func(v rpr.Variable) bool { return read[v] != read[variables[0]] })
	})
}

func (p *Program) firstConjunct(reads func(rpr.Set, bool) bool) string {
	for v := range rpr.Variable(len(p.definitions)) {
		if cause := p.conjunctOf(v, reads); cause != "" {
			return cause
		}
	}
	return ""
}

// conjunctOf returns the first conjunct of a variable that reads something for which a test holds:
// the rows of some variables, or their labels too.
func (p *Program) conjunctOf(v rpr.Variable, reads func(variables rpr.Set, labels bool) bool) string {
	for _, conjunct := range p.historicConjuncts(v) {
		for variables, labels := range p.conditions.HistoryReads(conjunct) {
			if reads(variables, labels) {
				return p.describeConjunct(v, conjunct)
			}
		}
	}
	return ""
}
