package rprtest

import (
	"math/rand/v2"

	"github.com/minidb/minidb/rpr"
)

// Generator makes random patterns.
type Generator struct {
	*rand.Rand
	Variables int
	Anchors   bool
	Exclusion bool
}

// Pattern returns a random pattern. One in three is a plain sequence, since those have shortcuts of their own.
func (g Generator) Pattern() *rpr.Pattern {
	if g.IntN(3) > 0 {
		return g.group(1 + g.IntN(3))
	}
	return &rpr.Pattern{Op: rpr.Sequence, Items: g.items(0, 4)}
}

func (g Generator) items(depth, most int) []*rpr.Pattern {
	items := make([]*rpr.Pattern, 2+g.IntN(most-1))
	for i := range items {
		items[i] = g.factor(depth)
	}
	return items
}

func (g Generator) group(depth int) *rpr.Pattern {
	switch kind := g.IntN(10); {
	case kind < 5:
		return &rpr.Pattern{Op: rpr.Sequence, Items: g.items(depth-1, 3)}
	case kind < 8:
		return &rpr.Pattern{Op: rpr.Alternation, Items: g.items(depth-1, 3)}
	case kind < 9:
		return &rpr.Pattern{Op: rpr.Permute, Items: g.items(depth-1, 3)}
	}
	return g.quantified(g.factor(depth - 1))
}

func (g Generator) factor(depth int) *rpr.Pattern {
	atom := &rpr.Pattern{Op: rpr.Row, Variable: rpr.Variable(g.IntN(g.Variables))}
	switch kind := g.IntN(40); {
	case depth > 0 && kind < 20:
		atom = g.group(depth)
	case kind == 20:
		atom = &rpr.Pattern{Op: rpr.Empty}
	case kind == 21 && g.Anchors:
		atom = &rpr.Pattern{Op: rpr.Start}
	case kind == 22 && g.Anchors:
		atom = &rpr.Pattern{Op: rpr.End}
	}
	if g.Exclusion && g.IntN(12) == 0 {
		atom = &rpr.Pattern{Op: rpr.Exclude, Items: []*rpr.Pattern{atom}}
	}
	if g.IntN(2) == 0 {
		return g.quantified(atom)
	}
	return atom
}

func (g Generator) quantified(body *rpr.Pattern) *rpr.Pattern {
	p := &rpr.Pattern{Op: rpr.Repeat, Items: []*rpr.Pattern{body}, Max: rpr.Unbounded, Reluctant: g.IntN(3) == 0}
	p.Min = []int{0, 0, 0, 1, 1, 1, 2, 3}[g.IntN(8)]
	if g.IntN(2) == 0 {
		p.Max = max(p.Min+g.IntN(3), 1)
	}
	return p
}

// Set returns a random set of variables that is not empty.
func (g Generator) Set() rpr.Set {
	set := make(rpr.Set, g.Variables)
	for range 1 + g.IntN(2) {
		set[g.IntN(g.Variables)] = true
	}
	return set
}

// Skip returns a random AFTER MATCH SKIP.
func (g Generator) Skip() rpr.Skip {
	kinds := []rpr.SkipKind{rpr.PastLastRow, rpr.PastLastRow, rpr.ToNextRow, rpr.ToNextRow, rpr.ToFirst, rpr.ToLast}
	skip := rpr.Skip{Kind: kinds[g.IntN(len(kinds))]}
	if skip.Kind >= rpr.ToFirst {
		skip.Target = g.Set()
	}
	return skip
}
