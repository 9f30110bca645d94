package pattern

import (
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/vector"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
)

// emitter turns batches of matches into batches of output rows.
type emitter struct {
	*blockState
	measurer *measurer
	calls    []*window.Framed
	passed   []int // the places of node.Pass in the input
	out      *vector.Batch

	// covered is the first row that may still be emitted as unmatched, or in a window at all.
	covered int

	view         viewpoints
	sources      []int32 // for each output row, its input row
	places       []int32 // for each output row, its viewpoint, or vector.NoRow if it has none
	starts, ends []int32
}

func newEmitter(s *blockState) (*emitter, error) {
	e := &emitter{blockState: s, out: newBatch(s.node.Columns())}
	for _, column := range s.node.Pass {
		e.passed = append(e.passed, columnIndex(s.input, column))
	}
	for _, call := range s.node.Calls {
		framed, err := window.NewFramed(call, s.input, s.env)
		if err != nil {
			return nil, err
		}
		e.calls = append(e.calls, framed)
	}
	var err error
	e.measurer, err = newMeasurer(s)
	return e, err
}

func (e *emitter) load() error {
	for _, call := range e.calls {
		if err := call.Load(e.block.Rows); err != nil {
			return err
		}
	}
	return nil
}

// emit returns the rows for some matches, and for the rows before scanned that have none.
func (e *emitter) emit(found *rpr.Matches, scanned int) (*vector.Batch, error) {
	e.view.found = found
	switch e.node.Output {
	case plan.WindowRows:
		return e.emitWindow(scanned)
	case plan.OneRowPerMatch:
		e.listMatches()
	default:
		e.listRows(scanned)
	}
	e.out.Len = len(e.sources)
	for i, column := range e.passed {
		e.out.Cols[i].Gather(e.block.Rows.Cols[column], e.sources)
	}
	return e.out, e.addMeasures()
}

// addMeasures computes the measures at the viewpoints, and spreads them over the output rows.
func (e *emitter) addMeasures() error {
	measures, err := e.measurer.measure(&e.view)
	if err != nil {
		return err
	}
	for i, out := range e.out.Cols[len(e.passed):][:len(e.measures)] {
		switch {
		case measures == nil:
			out.FillNull(e.out.Len)
		case measures.Len == e.out.Len:
			out.View(measures.Cols[i], 0, e.out.Len)
		default:
			out.GatherOrNull(measures.Cols[i], e.places)
		}
	}
	return nil
}

// listMatches gives each match one viewpoint.
func (e *emitter) listMatches() {
	matches := e.view.found.List
	e.view.match, e.sources = vector.Sized(e.view.match, len(matches)), vector.Sized(e.sources, len(matches))
	for i := range matches {
		e.view.match[i], e.sources[i] = int32(i), matches[i].Origin
	}
}

// listRows gives each row of each match a viewpoint, and lists unmatched rows between them if those are wanted.
func (e *emitter) listRows(scanned int) {
	view := &e.view
	most := 0
	for i := range view.found.List {
		most += max(int(view.found.List[i].End-view.found.List[i].Start), 1)
	}
	matchOf, ends, labels := vector.Sized(view.match, most), vector.Sized(view.end, most), vector.Sized(view.label, most)
	sources, segments, n := vector.Sized(e.sources, most), view.found.Segments, 0
	for i := range view.found.List {
		match := &view.found.List[i]
		if match.Head == 0 && e.node.Output != plan.AllRowsOmitEmpty {
			matchOf[n], ends[n], labels[n], sources[n] = int32(i), match.Start, noLabel, match.Start
			n++
		}
		for at := match.Head; at != 0; at = segments[at].Next {
			segment := segments[at]
			for row := segment.From; row < segment.To && !segment.Excluded; row++ {
				matchOf[n], ends[n], labels[n], sources[n] = int32(i), row+1, segment.Variable, row
				n++
			}
		}
	}
	view.match, view.end, view.label, e.sources = matchOf[:n], ends[:n], labels[:n], sources[:n]
	if e.node.Output == plan.AllRowsWithUnmatched {
		e.addUnmatched(scanned)
	}
}

func (e *emitter) addUnmatched(scanned int) {
	matched := e.sources
	e.sources, e.starts, e.places = e.starts[:0], matched, e.places[:0]
	addUpTo := func(end int) {
		for ; e.covered < end; e.covered++ {
			e.sources, e.places = append(e.sources, int32(e.covered)), append(e.places, vector.NoRow)
		}
	}
	for place, row := range matched {
		addUpTo(int(row))
		e.sources, e.places = append(e.sources, row), append(e.places, int32(place))
		e.covered = max(e.covered, int(row)+1)
	}
	addUpTo(scanned)
}

// emitWindow emits each row before scanned, with the match that it owns as its frame.
func (e *emitter) emitWindow(scanned int) (*vector.Batch, error) {
	first, n := e.covered, scanned-e.covered
	e.covered, e.out.Len = scanned, n
	for i, column := range e.passed {
		e.out.Cols[i].View(e.block.Rows.Cols[column], first, scanned)
	}
	e.listMatches()
	e.places, e.starts, e.ends = vector.Sized(e.places, n), vector.Sized(e.starts, n), vector.Sized(e.ends, n)
	for i := range e.places {
		e.places[i] = vector.NoRow
	}
	clear(e.starts)
	clear(e.ends)
	for i := range e.view.found.List {
		match := &e.view.found.List[i]
		row := int(match.Origin) - first
		e.places[row], e.starts[row], e.ends[row] = int32(i), match.Start, match.End
	}
	if err := e.addMeasures(); err != nil || n == 0 {
		return e.out, err
	}
	for i, out := range e.out.Cols[len(e.passed)+len(e.measures):] {
		result, err := e.calls[i].Eval(first, e.starts, e.ends)
		if err != nil {
			return nil, err
		}
		out.View(result, 0, n)
	}
	return e.out, nil
}
