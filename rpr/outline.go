package rpr

import "slices"

// StepOutline tells how the search treats one of Program.Steps. It is what EXPLAIN prints.
type StepOutline struct {
	// Run lists the variables whose rows the step takes in one go: its own, or those of its choice. It is nil for an anchor.
	Run []Variable
	// Flexible is set if the number of those rows can vary, and Repeats if it can be more than one.
	Flexible, Repeats bool
	// Looped is set if the step is in a group that repeats or is permuted, and so is reached in many ways.
	Looped bool
	// Next lists the variables of which one must take the row after the run, if there are such.
	Next []Variable
	// SiftedBy lists the later variables for which a sieve may rule out the step's rows.
	SiftedBy []Variable
}

// Outline returns an entry for each step. A choice counts as one run if asRun says that its rows will allow that.
func (p *Program) Outline(asRun func(choice []Variable) bool) []StepOutline {
	o := outliner{steps: make([]StepOutline, len(p.Steps)), asRun: asRun}
	o.visit(p.root, nil, false)
	for _, plan := range p.sieves {
		step := &o.steps[plan.step.step]
		step.SiftedBy = append(step.SiftedBy, plan.reader.variable)
	}
	return o.steps
}

type outliner struct {
	steps []StepOutline
	asRun func([]Variable) bool
}

// visit returns the variables of which one must take the first row of n, given those for what follows n.
func (o *outliner) visit(n *node, next []Variable, looped bool) (first []Variable) {
	switch {
	case n.op == Row:
		return o.addRun(n, []*node{n}, next, looped)
	case n.choice != nil && o.asRun(variablesOf(n.below)):
		return o.addRun(n, n.below, next, looped)
	case n.gapped != nil:
		return o.visit(n.gapped, next, looped)
	case n.op == Sequence:
		for _, item := range slices.Backward(n.items) {
			next = o.visit(item, next, looped)
		}
		return next
	case n.op == Alternation:
		certain := true
		for _, item := range n.items {
			ofItem := o.visit(item, next, looped)
			first, certain = union(first, ofItem), certain && ofItem != nil
		}
		if certain {
			return first
		}
	default:
		for _, item := range n.items {
			o.visit(item, nil, looped || n.op == Permute || n.max > 1)
		}
	}
	return nil
}

func (o *outliner) addRun(run *node, leaves []*node, next []Variable, looped bool) []Variable {
	variables := variablesOf(leaves)
	for _, leaf := range leaves {
		// A step of a rewritten group has several leaves.
		step := &o.steps[leaf.step]
		step.Run, step.Next = variables, union(step.Next, next)
		step.Flexible = step.Flexible || run.min < run.max
		step.Repeats = step.Repeats || run.max > 1
		step.Looped = step.Looped || looped
	}
	if run.min == 0 {
		return nil
	}
	return variables
}

func variablesOf(leaves []*node) (variables []Variable) {
	for _, leaf := range leaves {
		variables = append(variables, leaf.variable)
	}
	return variables
}

func union(a, b []Variable) []Variable {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
