package pattern

import (
	"fmt"
	"slices"

	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// liveness is what a stream must know of a pattern: when time ends an attempt, and what must be remembered of a partition's past.
type liveness struct {
	bounds  [][]timeBound // for each variable
	bounded bool          // some variable has one
	// behind is how many rows before its first an attempt can read, and behindCause the expression that does.
	behind      int
	behindCause string
	numbered    bool // MATCH_NUMBER() is read
	anchored    bool // the pattern has ^
	// independent is set if an undecided attempt holds no later one back.
	independent bool
	// failsUnseen is set if an attempt that finds no match gives no output.
	failsUnseen bool
	// hasNoReserve is set if an undecided attempt has tried all that the rows so far allow, so that it has no match to fall back on.
	hasNoReserve bool
	// waitsForEnding is set if, beyond that, an undecided attempt can be left alone until a row may end it.
	waitsForEnding bool
}

// timeBound is a conjunct that refuses every row past a deadline.
type timeBound struct {
	*span
	// sincePrevious is set if the deadline is counted from the row before, not from the start row.
	sincePrevious bool
}

func (p *Program) analyzeLiveness() *liveness {
	l := &liveness{bounds: make([][]timeBound, len(p.definitions)), numbered: p.readsMatchNumber(), anchored: p.hasAnchor(rpr.Start)}
	// Whether a row is unmatched depends on all attempts before it.
	l.independent = p.node.Skip.Kind == plan.SkipToNextRow && !l.numbered && p.node.Output != plan.AllRowsWithUnmatched
	l.failsUnseen = !p.showsEveryRow() && !p.node.Timeouts
	l.hasNoReserve = l.independent && !p.node.Seek && p.matcher.EndsAtFirstChance()
	for v, definition := range p.definitions {
		for _, conjunct := range plan.Conjuncts(definition) {
			if s := p.boundOf(conjunct, p.isStartRow); s != nil {
				l.bounds[v] = append(l.bounds[v], timeBound{span: s})
			} else if s := p.boundOf(conjunct, isPreviousRow); s != nil {
				l.bounds[v] = append(l.bounds[v], timeBound{span: s, sincePrevious: true})
			}
		}
		l.bounded = l.bounded || l.bounds[v] != nil
		p.noteReachBehind(l, definition, p.query.Set(plan.VariableID(v)))
	}
	l.waitsForEnding = l.hasNoReserve && l.failsUnseen && !l.bounded && (p.span != nil || p.gapsTakeAnyRow())
	for _, measure := range p.node.Measures {
		p.noteReachBehind(l, measure.Expr, p.query.Set(plan.Universal))
	}
	return l
}

// gapsTakeAnyRow reports whether a pattern is single rows with a gap between each two that neither fills up nor refuses a row.
// Once it has begun, only the end of the input can fail such an attempt.
func (p *Program) gapsTakeAnyRow() bool {
	for place, step := range p.matcher.Steps {
		isGap := step.Op == rpr.Repeat && step.Max == rpr.Unbounded && p.definitions[p.variableOf(place)] == nil
		if place%2 == 1 && !isGap || place%2 == 0 && step.Op != rpr.Row {
			return false
		}
	}
	return true
}

func isPreviousRow(at operand.Position) bool {
	return at.Variable == plan.Universal && !at.First && at.Logical-at.Physical == 1 && at.Physical <= 0
}

// boundOf is spanOf, but also sees through `PREV(ts) IS NULL OR`, since a row that comes later always has one before it.
func (p *Program) boundOf(conjunct plan.Expr, isOrigin func(operand.Position) bool) *span {
	bound := conjunct
	if either, ok := conjunct.(*plan.Or); ok {
		others := slices.DeleteFunc(slices.Clone(either.Operands), func(e plan.Expr) bool {
			isNull, ok := e.(*plan.IsNull)
			return ok && p.readsKey(isNull.Operand, isPreviousRow)
		})
		if len(others) == 1 {
			bound = others[0]
		}
	}
	return p.spanOf(bound, isOrigin)
}

// noteReachBehind finds how far before the start row an expression can read, when the current row is one of some variables'.
func (p *Program) noteReachBehind(l *liveness, e plan.Expr, current rpr.Set) {
	if e == nil || p.node.FrameNavigation {
		return
	}
	plan.Inspect(e, func(e plan.Expr) bool {
		navigate, ok := e.(*plan.Navigate)
		if !ok {
			return true
		}
		at := operand.PositionOf(navigate)
		anchors := p.query.Set(at.Variable)
		if at.Anchor() == operand.CurrentRow {
			anchors = current
		}
		if behind := -at.Physical - p.node.Pattern.Earliest(anchors); behind > l.behind {
			l.behind, l.behindCause = behind, p.query.Formatter().Expr(e)
		}
		return false
	})
}

// TimeBounds lists what lets the watermark end an attempt of a live program.
func (p *Program) TimeBounds() (bounds []string) {
	format := p.query.Formatter()
	if p.node.Within != nil {
		bounds = append(bounds, "WITHIN "+format.Expr(p.node.Within.Span))
	} else if p.span != nil {
		bounds = append(bounds, format.Expr(p.span.source))
	}
	for v, ofVariable := range p.live.bounds {
		for _, bound := range ofVariable {
			bounds = append(bounds, p.query.Names[v]+" AS "+format.Expr(bound.source))
		}
	}
	return bounds
}

// Unbounded tells why the state of a live program can grow for ever, or is empty.
func (p *Program) Unbounded() string {
	switch waiting := p.waitsForEver(); {
	case p.node.Seek:
		return "with SEEK, a row waits for the next match however long that takes"
	case p.hasAnchor(rpr.End):
		return "$ waits for the next row of its key, or the end of the input"
	case p.query.Ahead > 0:
		return "NEXT waits for the next row of its key, however long that takes"
	case waiting != "":
		return fmt.Sprintf("an attempt can wait for %s for ever, since neither WITHIN nor a bound on event time ends it", waiting)
	case p.live.numbered:
		return "MATCH_NUMBER() needs a count for every key that has had a match"
	case p.live.anchored:
		return "^ needs every key that has had a row to be remembered"
	case p.live.behind > 0:
		return p.live.behindCause + " can read a row before the match, so every key keeps its last rows"
	}
	return ""
}

// waitsForEver returns a variable whose row no deadline stops an attempt from waiting for.
func (p *Program) waitsForEver() string {
	for _, v := range p.node.Pattern.Followers() {
		if p.span == nil && p.live.bounds[v] == nil {
			return p.query.Names[v]
		}
	}
	return ""
}
