package rpr

import (
	"iter"
	"math/bits"
)

// Mask is a set of the variables of a pattern that has at most MaskVariables.
type Mask uint32

// MaskVariables is how many variables a Mask can name.
const MaskVariables = 32

// MaskOf returns the set of some variables.
func MaskOf(variables ...Variable) (m Mask) {
	for _, v := range variables {
		m |= 1 << v
	}
	return m
}

// All yields the variables of the set.
func (m Mask) All() iter.Seq[Variable] {
	return func(yield func(Variable) bool) {
		for rest := m; rest != 0; rest &= rest - 1 {
			if !yield(Variable(bits.TrailingZeros32(uint32(rest)))) {
				return
			}
		}
	}
}

// Wait tells which further rows leave an undecided attempt as it is.
// A greedy B* goes on waiting while B takes the rows, and X*? B while X takes them and B does not.
type Wait struct {
	Known bool // if not, any row may change something
	// Such a row suits every variable of All, at least one of Any unless that is empty, and no variable of None.
	All, Any, None Mask
}

// And returns the wait that goes on while both of two do.
func (w Wait) And(other Wait) Wait {
	oneChoice := w.Any == other.Any || w.Any == 0 || other.Any == 0
	return Wait{Known: w.Known && other.Known && oneChoice, All: w.All | other.All, Any: w.Any | other.Any, None: w.None | other.None}
}

// Wait returns what the attempt at which the scan has paused is waiting for.
func (m *Matcher) Wait() Wait {
	s := m.whole.inUse
	if !m.inSearch || len(m.program.Variables) > MaskVariables {
		return Wait{}
	}
	// The top frame is the step that needs a row.
	top := &s.stack[len(s.stack)-1]
	run := s.graph.edges[top.edge]
	if run.isEndless() && !run.reluctant {
		return m.whileTaking(run)
	}
	if len(s.stack) == 1 || int(top.from) < m.attempt.PartitionEnd {
		return Wait{}
	}
	run = s.graph.edges[s.stack[len(s.stack)-2].edge]
	if !run.isEndless() || !run.reluctant {
		return Wait{}
	}
	w := m.whileTaking(run)
	for _, follower := range s.graph.edgesOf(run.next) {
		if follower.min == 0 {
			return Wait{}
		}
		w.None |= m.takers(follower)
	}
	return w
}

// EndsAtFirstChance reports whether an undecided attempt never has a match among the rows so far to fall back on.
//
// That is so in `seen other*? carted other*? bought` if no test reads a row from the first gap on. A later cart then leaves
// only purchases that the first has tried. With one gap, before the last row, there is nothing to try again whatever is read.
func (p *Program) EndsAtFirstChance() bool {
	steps := p.sequence()
	var written uint64
	afterGap := false
	for i, step := range steps {
		isGap := step.min < step.max
		switch {
		case step.op != Row || isGap && !step.reluctant || step.reads&written != 0:
			return false
		case isGap && !afterGap && i == len(steps)-2 && steps[i+1].isSingleRow():
			return true
		case isGap && step.max != Unbounded:
			return false
		}
		afterGap = afterGap || isGap
		if afterGap {
			written |= step.writes
		}
	}
	return true
}

// MayEndFrom reports whether the attempt at start might raise an error, or have a match whose last row is from or a later one.
// It asks only the last step, and only what that reads of the first row, which costs far less than the attempt.
func (m *Matcher) MayEndFrom(partition, start, from int) bool {
	steps := m.program.sequence()
	first, last := steps[0], steps[len(steps)-1]
	if len(steps) == 1 || !first.isSingleRow() || !last.isSingleRow() || m.rows.strongest == Tested {
		return true
	}
	ender, end := &m.rows.variables[last.variable], int(m.rows.Partitions[partition+1])
	from = ender.accepts.next(max(from, start+1), end)
	if from == end || !ender.role.tests() {
		return from < end
	}
	q := &m.question
	q.Run, q.Variable, q.Unknown = m.program.runs[last.variable], last.variable, 0
	q.Begin, q.From, q.To, q.Last = start+1, from, end, false
	for _, step := range steps[1:] {
		q.Unknown |= step.writes
	}
	if partition != m.attempt.Partition || !m.scanned {
		m.enterPartition(partition)
	}
	m.beginFrame(start)
	m.host.History.Begin(&m.attempt)
	m.host.History.Add(first.variable, start, start+1)
	row, _, err := m.host.History.Seek(q)
	return row != NoRow || err != nil
}

// whileTaking returns the wait that goes on while a run takes each row.
func (m *Matcher) whileTaking(run *edge) Wait {
	if run.leaf.items != nil {
		return Wait{Known: true, Any: m.takers(run)}
	}
	return Wait{Known: true, All: m.takers(run)}
}

// takers returns the variable of an edge, or those of its choice.
func (m *Matcher) takers(e *edge) Mask { return MaskOf(m.program.runs[e.variable].Variables...) }

// isEndless reports whether an edge takes any number of rows.
func (e *edge) isEndless() bool { return e.kind == takeRun && e.max == Unbounded }
