package rpr

// Miss tells how far a failed attempt came: the last step that it had to take and could not, at the last row tried for it.
type Miss struct {
	Step  int // a place in Program.Steps
	Row   int // the row that the step refused, or Limit if none was left
	Limit int

	tracer *tracer
}

// tracer explores all paths of an attempt that is known to fail, one row at a time and without guards.
type tracer struct {
	*worker
	graph    automaton
	held     scope
	furthest map[string]progress
	bytes    int64
	most     int // entries that one attempt has added
	stack    []visit
	visits   int
}

// progress is the furthest miss from some state, and the edge that leads towards it.
type progress struct{ step, row, edge int32 }

var noProgress = progress{step: -1}

func (p *progress) improve(other progress, edge int32) {
	if other.step > p.step || other.step == p.step && other.row > p.row {
		*p = progress{other.step, other.row, edge}
	}
}

type visit struct {
	state     stateID
	row, edge int32 // edge is the one being explored
	best      progress
}

func newTracer(w *worker) *tracer {
	return &tracer{worker: w, graph: newAutomaton(w.program.root, form{})}
}

func (t *tracer) footprint() int64 { return t.graph.footprint() + t.bytes }

func (t *tracer) forget() { t.furthest, t.bytes, t.held = map[string]progress{}, 0, scope{} }

func (t *tracer) trace() error {
	now := t.scope()
	if len(t.furthest) > 0 && (now != t.held || len(t.furthest) > 4*t.most+minTrimmed) {
		t.forget()
	}
	t.held = now
	before := len(t.furthest)
	t.host.History.Begin(&t.attempt)
	best, err := t.explore()
	if err != nil {
		return err
	}
	t.most = max(t.most, len(t.furthest)-before)
	t.stack = append(t.stack[:0], visit{best: best})
	return t.host.Missed(&t.attempt, &Miss{Step: int(best.step), Row: int(best.row), Limit: t.limit, tracer: t})
}

func (t *tracer) push(id stateID, row int) {
	t.stack = append(t.stack, visit{state: id, row: int32(row), edge: t.graph.firstEdge(id), best: noProgress})
}

func (t *tracer) explore() (progress, error) {
	t.stack = t.stack[:0]
	t.push(t.graph.start, t.attempt.Start)
	for {
		t.visits++
		if err := t.pollAt(t.visits); err != nil {
			return noProgress, err
		}
		top := &t.stack[len(t.stack)-1]
		e := t.graph.edges[top.edge]
		if to, moved := t.follow(e, int(top.row)); moved {
			known, seen := t.furthest[string(t.memoKey(e.next, t.graph.states[e.next].reads, to))]
			if !seen {
				t.push(e.next, to)
				continue
			}
			top.best.improve(known, top.edge)
		} else if e.kind == takeRow && e.leaf.min > 0 || e.kind == jumpAtStart || e.kind == jumpAtEnd {
			top.best.improve(progress{step: e.step, row: top.row}, 0)
		}
		for t.host.History.Rewind(int(top.row)); t.graph.edges[top.edge].last; t.host.History.Rewind(int(top.row)) {
			if len(t.stack) == 1 {
				return top.best, nil
			}
			key := t.memoKey(top.state, t.graph.states[top.state].reads, int(top.row))
			t.furthest[string(key)], t.bytes = top.best, t.bytes+entryBytes+int64(len(key))
			best := top.best
			t.stack = t.stack[:len(t.stack)-1]
			top = &t.stack[len(t.stack)-1]
			top.best.improve(best, top.edge)
		}
		top.edge++
	}
}

// follow tries an edge. A test that raises an error refuses its row: the search proper did not need it.
func (t *tracer) follow(e *edge, row int) (to int, moved bool) {
	switch e.kind {
	case takeRow:
		if row >= t.limit || !t.rows.variables[e.variable].accepts.has(row) {
			return row, false
		}
		to, err := t.host.History.Take(e.variable, row, row+1)
		return to, to > row && err == nil
	case jumpAtStart, jumpAtEnd:
		return row, t.atAnchor(e.kind, row)
	}
	return row, e.kind == jump || e.kind == skipToProbe
}

// Replay returns the labels of the rows before the miss, and leaves the History holding them.
func (m *Miss) Replay() []Variable {
	t := m.tracer
	t.host.History.Begin(&t.attempt)
	var labels []Variable
	row := t.attempt.Start
	for at := t.stack[0].best; at.edge != 0; {
		e := t.graph.edges[at.edge]
		row, _ = t.follow(e, row)
		if e.kind == takeRow {
			labels = append(labels, e.variable)
		}
		at = t.furthest[string(t.memoKey(e.next, t.graph.states[e.next].reads, row))]
	}
	return labels
}
