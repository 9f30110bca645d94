package rpr

// Wait tells which further rows leave an undecided attempt as it is: those that none of Taken accepts and all of Refused do.
// Each set has a bit for each variable. A greedy B* waits until B refuses a row, and X*? B until X refuses one or B takes it.
type Wait struct {
	Known          bool // if not, any row may change something
	Taken, Refused uint64
}

// maxWaitVariables is how many variables a Wait can name.
const maxWaitVariables = 64

// Or returns the wait that ends when either of two does.
func (w Wait) Or(other Wait) Wait {
	return Wait{Known: w.Known && other.Known, Taken: w.Taken | other.Taken, Refused: w.Refused | other.Refused}
}

// WaitForStart returns the wait for a row at which an attempt does more than fail at once.
func (p *Program) WaitForStart() Wait {
	w := Wait{Known: len(p.Variables) <= maxWaitVariables && !p.root.nullable && !p.Seek}
	for v := range p.Variables {
		if p.Pattern.Earliest(p.setOf(v)) == 0 {
			w.Taken |= 1 << v
		}
	}
	return w
}

// Wait returns what the attempt at which the scan has paused is waiting for.
func (m *Matcher) Wait() Wait {
	s := m.whole.inUse
	if !m.inSearch || len(m.program.Variables) > maxWaitVariables {
		return Wait{}
	}
	// The top frame is the step that needs a row.
	top := &s.stack[len(s.stack)-1]
	run := s.graph.edges[top.edge]
	if run.isEndless() && !run.reluctant {
		return Wait{Known: true, Refused: 1 << run.variable}
	}
	if len(s.stack) == 1 || int(top.from) < m.attempt.PartitionEnd {
		return Wait{}
	}
	run = s.graph.edges[s.stack[len(s.stack)-2].edge]
	w := Wait{Known: run.isEndless() && run.reluctant, Refused: 1 << run.variable}
	for _, follower := range s.graph.edgesOf(run.next) {
		if follower.min == 0 || follower.leaf.items != nil {
			return Wait{}
		}
		w.Taken |= 1 << follower.variable
	}
	return w
}

// isEndless reports whether an edge takes any number of rows of one variable.
func (e *edge) isEndless() bool {
	return e.kind == takeRun && e.max == Unbounded && e.leaf.items == nil
}
