package rpr

import "slices"

// Two kinds of group have a simpler form, to which the shortcuts for plain steps apply.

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
}
