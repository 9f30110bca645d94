package rpr

import "slices"

// Three kinds of group have a simpler form, to which the shortcuts for plain steps apply.

// maxSpelledLeaves bounds a spelled-out PERMUTE, since each leaf costs the guards a pass over the block.
// It admits four arguments of two steps each.
const maxSpelledLeaves = 192

// hasFewOrders reports whether n is a PERMUTE that is better written as the alternation of its orders.
// Each step then knows what follows it, so a gap jumps to the next row of that kind.
func (n *node) hasFewOrders() bool {
	if n.op != Permute || n.hasRigidItems() {
		return false
	}
	leaves := max(len(n.below), 1)
	for factor := len(n.items); factor > 1 && leaves <= maxSpelledLeaves; factor-- {
		leaves *= factor
	}
	return leaves <= maxSpelledLeaves
}

// spellOrders turns PERMUTE(A, B, C) into A B C | A C B | B A C | B C A | C A B | C B A.
func (p *Program) spellOrders(permute *node) *node {
	orders := &node{op: Alternation}
	var place func(placed, others []*node)
	place = func(placed, others []*node) {
		for i := range others {
			place(slices.Concat(placed, others[i:i+1]), slices.Concat(others[:i], others[i+1:]))
		}
		if len(others) == 0 {
			orders.items = append(orders.items, &node{op: Sequence, items: placed})
		}
	}
	place(nil, permute.items)
	return p.copyNode(orders)
}

// copyNode copies a tree, with leaves of its own.
func (p *Program) copyNode(n *node) *node {
	firstLeaf := len(p.leaves)
	copied := *n
	copied.items = nil
	if n.op == Row {
		p.addLeaf(&copied)
	}
	for _, item := range n.items {
		copied.add(p.copyNode(item))
	}
	copied.below = slices.Clone(p.leaves[firstLeaf:])
	copied.classify()
	return &copied
}

// addChoices gives each loop over single rows, such as (A | B)+, the form of one quantified variable that accepts
// what any alternative does. Whether that form may be used depends on the rows: see rows.loadChoice.
func (p *Program) addChoices(n *node) {
	for _, item := range n.items {
		p.addChoices(item)
	}
	if n.op != Repeat || n.items[0].op != Alternation || !all(n.items[0].items, (*node).isSingleRow) {
		return
	}
	run := &Run{ID: len(p.runs)}
	for _, leaf := range n.below {
		run.Variables = append(run.Variables, leaf.variable)
	}
	p.runs = append(p.runs, run)
	n.choice = &node{
		op: Row, variable: Variable(run.ID), items: n.below, step: n.below[0].step,
		min: n.min, max: n.max, reluctant: n.reluctant, reads: n.reads, writes: n.writes,
	}
	p.addLeaf(n.choice)
	if gap := p.gapOf(n); gap != nil {
		n.gapped = p.spellGap(n, gap)
	}
}

// gapOf returns the alternative that takes the rows between the others in a loop over single rows with tests,
// as other does in (same | other)*, if there is one. Its own test must not depend on how the loop went.
func (p *Program) gapOf(n *node) *node {
	if n.max != Unbounded || n.reads == 0 || p.Labelled {
		return nil
	}
	first, last := n.below[0], n.below[len(n.below)-1]
	gap := last
	if last.reads != 0 && (first.reads == 0 || p.Variables[last.variable].Narrow) {
		gap = first
	}
	if gap.reads&n.writes != 0 {
		return nil
	}
	return gap
}

// spellGap makes a run of a loop's gap, which can then jump from one row of the other alternatives to the next.
// Each form has the same matches as the loop, in the same order of preference.
//
//	(B | X)*?   X*? (B X*?)*?          (B | X)*    (X*? B)* X*
//	(X | B)*    X*  (B X*)*            (X | B)*?   (X* B)*? X*?
func (p *Program) spellGap(loop, gap *node) *node {
	star := func(body *node, reluctant bool) *node {
		return &node{op: Repeat, items: []*node{body}, max: Unbounded, reluctant: reluctant}
	}
	sequence := func(items ...*node) *node { return &node{op: Sequence, items: items} }
	run := func(reluctant bool) *node {
		run := *gap
		run.min, run.max, run.reluctant = 0, Unbounded, reluctant
		return &run
	}
	others := &node{op: Alternation, items: slices.DeleteFunc(slices.Clone(loop.below), func(leaf *node) bool { return leaf == gap })}
	if len(others.items) == 1 {
		others = others.items[0]
	}
	comesLast := gap != loop.below[0]
	spelled := sequence(star(sequence(run(comesLast), others), loop.reluctant), run(loop.reluctant))
	if comesLast == loop.reluctant {
		spelled = sequence(run(comesLast), star(sequence(others, run(comesLast)), loop.reluctant))
	}
	if loop.min > 0 {
		spelled = sequence(&node{op: Repeat, items: loop.items, min: loop.min, max: loop.min}, spelled)
	}
	spelled = p.copyNode(spelled)
	if comesLast {
		for _, leaf := range spelled.below {
			leaf.gapIn = loop.choice
		}
	}
	return spelled
}
