package rpr

import "slices"

// This file tells what comes after a run, so that exits.go knows whom to ask where it should end.

// maxFollowers bounds the look-ups for one end of a run.
const maxFollowers = 32

// followersOf returns the edges of which one must take the row after a run. It is empty if there is no such set,
// or if none of them has a test.
func (a *automaton) followersOf(e *edge) []*edge {
	if e.followers != nil {
		return e.followers
	}
	e.followers = []*edge{}
	found := slices.Clone(a.edgesOf(e.next))
	for i := 0; i < len(found); i++ {
		switch follower := found[i]; {
		case len(found) > maxFollowers:
			return e.followers
		case follower.kind == jump:
			found = append(found, a.edgesOf(follower.next)...)
		case follower.min == 0:
			return e.followers
		}
	}
	found = slices.DeleteFunc(found, func(follower *edge) bool { return follower.kind == jump })
	if slices.ContainsFunc(found, func(follower *edge) bool { return follower.leaf.reads != 0 }) {
		e.followers = found
	}
	return e.followers
}

// distantStep is a variable that must take a row some time after a run, and what the rows until then may change of its reads.
type distantStep struct {
	variable Variable
	unknown  uint64
}

// distantSteps returns those, in order, that have a conjunct which reads neither the run nor any row between.
// The step that follows at once is left out.
func (a *automaton) distantSteps(e *edge) []distantStep {
	if e.distant != nil {
		return e.distant
	}
	e.distant = []distantStep{}
	written, adjacent := e.leaf.writes, true
	for r := a.states[e.next].remainder; r.node != nil; r = a.states[r.then].remainder {
		items := []*node{r.node}
		if r.node.op == Sequence {
			items = r.node.items[r.count:]
		}
		for _, item := range items {
			if r.node.op == Sequence && !adjacent && item.testsWithout(written) {
				e.distant = append(e.distant, distantStep{item.variable, item.reads & written})
			}
			written, adjacent = written|item.writes, false
		}
	}
	return e.distant
}
