// Package pattern runs row pattern recognition over arranged blocks of rows, in both of SQL's forms.
// It gives package rpr the conditions of DEFINE, and turns its matches into output rows. It is not supported API.
package pattern

import (
	"math"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

var (
	bitmapShortcut   = shortcut.Register("pattern_bitmaps")
	deadlineShortcut = shortcut.Register("pattern_deadlines")
	scalarShortcut   = shortcut.Register("pattern_scalars")

	matcherShortcuts = map[shortcut.Shortcut]rpr.Shortcut{
		shortcut.Register("pattern_guards"): rpr.Guards,
		shortcut.Register("pattern_runs"):   rpr.Runs,
		shortcut.Register("pattern_memos"):  rpr.Memos,
		shortcut.Register("pattern_chains"): rpr.Chains,
	}
)

// Options tells how to run a pattern.
type Options struct {
	BatchRows int // about how many rows to emit at a time; zero for the default
	Disabled  shortcut.Set
	Diagnosis *Diagnosis // if set, it collects what EXPLAIN PATTERN reports
}

// Program is a compiled plan.Recognize. It never changes, so workers share it.
type Program struct {
	node       *plan.Recognize
	options    Options
	input      []plan.Column
	matcher    *rpr.Program
	span       *span              // nil if there is none
	spanSource plan.Expr          // the conjunct that the span stands for, if it is implied
	labelNames *vector.Dictionary // the names of the primary variables

	definitions []plan.Expr // for each primary variable, simplified; nil if it accepts every row that it can see
	conditions  []condition // for each primary variable
	rowLocal    lowering    // of the conjuncts that become bitmaps
	keyed       []operand   // what conditions read of the history; a place here gives the bit in rpr.Spec.Reads

	measures     []plan.Expr
	measureReads lowering

	// behind and ahead are how far PREV and NEXT reach.
	behind, ahead int
}

// Compile prepares a pattern for running.
func Compile(node *plan.Recognize, options Options) (*Program, error) {
	if options.BatchRows <= 0 {
		options.BatchRows = vector.DefaultBatchRows
	}
	p := &Program{node: node, options: options, input: node.Input.Columns()}
	p.rowLocal, p.measureReads = lowering{input: p.input}, lowering{input: p.input}
	var names []string
	for _, variable := range node.Variables {
		if variable.Members == nil {
			names = append(names, variable.Name)
			p.measureReach(variable.Condition)
		}
	}
	p.labelNames, p.conditions = vector.NewDictionary(names), make([]condition, len(names))
	p.definitions = make([]plan.Expr, len(names))
	for v, variable := range node.Variables[:len(names)] {
		if variable.Condition != nil {
			p.definitions[v] = p.simplify(variable.Condition, rpr.Variable(v))
		}
	}
	for _, measure := range node.Measures {
		p.measures = append(p.measures, p.measureReads.lower(measure.Expr))
		p.measureReach(measure.Expr)
	}

	spec := rpr.Spec{
		Pattern: node.Pattern, Reads: make([]uint64, len(names)),
		Skip: p.skip(), Seek: node.Seek, Timeouts: node.Timeouts,
	}
	if node.Within != nil {
		p.span = &span{Within: *node.Within}
	} else if options.Diagnosis == nil && !options.Disabled.Has(deadlineShortcut) {
		p.inferSpan()
	}
	for v := range p.conditions {
		p.conditions[v] = p.compileCondition(rpr.Variable(v))
		spec.Reads[v] = p.conditions[v].reads
	}
	if options.Diagnosis != nil {
		p.behind = max(p.behind, 1) // to see a tie between two blocks
	}
	if node.FrameNavigation {
		spec.FrameReach = p.behind
	}
	for name, off := range matcherShortcuts {
		if options.Disabled.Has(name) {
			spec.Off |= off
		}
	}
	var err error
	p.matcher, err = rpr.Compile(spec)
	return p, err
}

// NeedsHorizon reports whether runners must be told how far the whole input's first ordering key goes.
func (p *Program) NeedsHorizon() bool { return p.node.Timeouts }

func (p *Program) measureReach(e plan.Expr) {
	if e == nil {
		return
	}
	plan.Inspect(e, func(e plan.Expr) bool {
		if navigate, ok := e.(*plan.Navigate); ok {
			physical := positionOf(navigate).physical
			p.behind, p.ahead = max(p.behind, -physical), max(p.ahead, physical)
		}
		return true
	})
}

func (p *Program) skip() rpr.Skip {
	switch skip := p.node.Skip; skip.Kind {
	case plan.SkipToNextRow:
		return rpr.Skip{Kind: rpr.ToNextRow}
	case plan.SkipToFirst:
		return rpr.Skip{Kind: rpr.ToFirst, Target: p.set(skip.Variable)}
	case plan.SkipToLast:
		return rpr.Skip{Kind: rpr.ToLast, Target: p.set(skip.Variable)}
	}
	return rpr.Skip{Kind: rpr.PastLastRow}
}

// set returns the primary variables that a variable covers.
func (p *Program) set(id plan.VariableID) rpr.Set {
	set := make(rpr.Set, len(p.conditions))
	for v := range set {
		set[v] = id == plan.Universal || id == plan.VariableID(v)
	}
	if id != plan.Universal {
		for _, member := range p.node.Variables[id].Members {
			set[member] = true
		}
	}
	return set
}

// position is the row that a navigation reads.
type position struct {
	variable          plan.VariableID
	first, final      bool
	logical, physical int
}

// currentRow is the last row of the visible part of a match.
var currentRow = position{variable: plan.Universal}

func positionOf(n *plan.Navigate) position {
	// No block has this many rows, so a larger offset makes no difference, and sums of offsets cannot overflow.
	const farthest = math.MaxInt32
	return position{
		variable: n.Variable, first: n.First, final: n.Final,
		logical: int(min(n.Logical, farthest)), physical: int(max(min(n.Physical, farthest), -farthest)),
	}
}

// anchor returns the position before PREV or NEXT moves it.
func (at position) anchor() position {
	at.physical = 0
	return at
}
