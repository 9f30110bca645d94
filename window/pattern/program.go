// Package pattern runs row pattern recognition over arranged rows, in both of SQL's forms. It is not supported API.
//
// It joins three parts: package rpr finds matches, package condition tests DEFINE for it, and package measure turns
// its matches into rows. A Runner feeds them the blocks of a query, and a Stream the rows of many partitions as they arrive.
package pattern

import (
	"slices"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/condition"
	"github.com/minidb/minidb/window/pattern/diagnosis"
	"github.com/minidb/minidb/window/pattern/operand"
)

var (
	deadlineShortcut = shortcut.Register("pattern_deadlines")
	equalityShortcut = shortcut.Register("pattern_equalities")

	matcherShortcuts = map[shortcut.Shortcut]rpr.Shortcut{
		shortcut.Register("pattern_guards"): rpr.Guards,
		shortcut.Register("pattern_runs"):   rpr.Runs,
		shortcut.Register("pattern_memos"):  rpr.Memos,
		shortcut.Register("pattern_chains"): rpr.Chains,
		shortcut.Register("pattern_sweeps"): rpr.Sweeps,
		shortcut.Register("pattern_sieves"): rpr.Sieves,
	}
)

// Options tells how to run a pattern.
type Options struct {
	BatchRows int // about how many rows to emit at a time; zero for the default
	Disabled  shortcut.Set
	Diagnosis *diagnosis.Diagnosis // if set, it collects what EXPLAIN PATTERN reports
	Live      bool                 // the program is for streams
}

// Program is a compiled plan.Recognize. It never changes, so workers share it.
type Program struct {
	query      *operand.Query
	node       *plan.Recognize
	options    Options
	matcher    *rpr.Program
	conditions *condition.Conditions
	// definitions holds the simplified condition of each primary variable, without what the span stands for.
	definitions []plan.Expr
	span        *span // nil if there is none
	live        *liveness
}

// Compile prepares a pattern for running.
func Compile(node *plan.Recognize, options Options) (*Program, error) {
	if options.BatchRows <= 0 {
		options.BatchRows = vector.DefaultBatchRows
	}
	q := operand.NewQuery(node, options.Disabled)
	p := &Program{query: q, node: node, options: options, definitions: condition.Simplified(q)}
	if node.Within != nil {
		p.span = &span{Within: *node.Within}
	} else if options.Diagnosis == nil && !options.Disabled.Has(deadlineShortcut) {
		p.inferSpan()
	}
	if options.Diagnosis == nil && !options.Disabled.Has(equalityShortcut) {
		p.followEqualities()
	}
	p.conditions = condition.Compile(q, p.definitions)
	var err error
	if p.matcher, err = rpr.Compile(p.matcherSpec()); err != nil {
		return nil, err
	}
	if options.Live {
		p.live = p.analyzeLiveness()
	}
	return p, nil
}

// NewDiagnosis returns an empty diagnosis of a pattern.
func NewDiagnosis(node *plan.Recognize) (*diagnosis.Diagnosis, error) {
	p, err := Compile(node, Options{})
	if err != nil {
		return nil, err
	}
	return diagnosis.New(p.query, p.matcher.Steps), nil
}

func (p *Program) matcherSpec() rpr.Spec {
	spec := rpr.Spec{
		Pattern: p.node.Pattern, Variables: p.conditions.Specs, Labelled: p.conditions.Labelled,
		Skip: p.skip(), Seek: p.node.Seek, Timeouts: p.node.Timeouts,
	}
	for _, measure := range p.node.Measures {
		_, ahead := operand.Reach(measure.Expr)
		spec.MeasuresAhead = max(spec.MeasuresAhead, ahead)
	}
	if p.node.FrameNavigation {
		spec.FrameReach = p.query.Behind
	}
	for name, off := range matcherShortcuts {
		if p.options.Disabled.Has(name) {
			spec.Off |= off
		}
	}
	return spec
}

func (p *Program) skip() rpr.Skip {
	switch skip := p.node.Skip; skip.Kind {
	case plan.SkipToNextRow:
		return rpr.Skip{Kind: rpr.ToNextRow}
	case plan.SkipToFirst:
		return rpr.Skip{Kind: rpr.ToFirst, Target: p.query.Set(skip.Variable)}
	case plan.SkipToLast:
		return rpr.Skip{Kind: rpr.ToLast, Target: p.query.Set(skip.Variable)}
	}
	return rpr.Skip{Kind: rpr.PastLastRow}
}

// hasAnchor reports whether the pattern has ^ or $.
func (p *Program) hasAnchor(op rpr.Op) bool {
	return slices.ContainsFunc(p.matcher.Steps, func(step *rpr.Pattern) bool { return step.Op == op })
}

// readsMatchNumber reports whether some condition or measure does.
func (p *Program) readsMatchNumber() bool {
	return slices.ContainsFunc(plan.Exprs(p.node), func(e plan.Expr) bool {
		return plan.Contains(e, func(e plan.Expr) bool {
			_, isNumber := e.(*plan.MatchNumber)
			return isNumber
		})
	})
}
