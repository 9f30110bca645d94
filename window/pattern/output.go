package pattern

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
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

	view          viewpoints
	sources       []int32 // for each output row, its input row
	places        []int32 // for each viewpoint, its output row, where there are other rows too
	listing       listing
	withUnmatched []int32
	starts, ends  []int32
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
			out.Scatter(measures.Cols[i], e.places, e.out.Len, vector.NoRow)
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
	e.listing.reset()
	for i := range view.found.List {
		match := &view.found.List[i]
		if match.Head == 0 && e.node.Output != plan.AllRowsOmitEmpty {
			e.listing.add(i, match.Start, match.Start+1, noLabel)
		}
		for segment := range view.found.SegmentsOf(match) {
			if !segment.Excluded {
				e.listing.add(i, segment.From, segment.To, segment.Variable)
			}
		}
	}
	e.listing.spell()
	view.match, view.label, e.sources = e.listing.matches, e.listing.labels, e.listing.rows
	view.end = vector.Sized(view.end, len(e.sources))
	for i, row := range e.sources {
		view.end[i] = row + int32(vector.BoolLane(view.label[i] != noLabel))
	}
	if e.node.Output == plan.AllRowsWithUnmatched {
		e.addUnmatched(scanned)
	}
}

func (e *emitter) addUnmatched(scanned int) {
	rows := e.withUnmatched[:0]
	e.places = e.places[:0]
	addUpTo := func(end int) {
		for ; e.covered < end; e.covered++ {
			rows = append(rows, int32(e.covered))
		}
	}
	for _, row := range e.sources {
		addUpTo(int(row))
		rows, e.places = append(rows, row), append(e.places, int32(len(rows)))
		e.covered = max(e.covered, int(row)+1)
	}
	addUpTo(scanned)
	e.sources, e.withUnmatched = rows, rows
}

// emitWindow emits each row before scanned, with the match that it owns as its frame.
func (e *emitter) emitWindow(scanned int) (*vector.Batch, error) {
	first := e.covered
	e.covered, e.out.Len = scanned, scanned-first
	for i, column := range e.passed {
		e.out.Cols[i].View(e.block.Rows.Cols[column], first, scanned)
	}
	e.listMatches()
	e.places = vector.Sized(e.places, len(e.sources))
	for i, origin := range e.sources {
		e.places[i] = origin - int32(first)
	}
	if err := e.addMeasures(); err != nil || e.out.Len == 0 {
		return e.out, err
	}
	for i, out := range e.out.Cols[len(e.passed)+len(e.measures):] {
		if err := e.addCall(out, i, first); err != nil {
			return nil, err
		}
	}
	return e.out, nil
}

// addCall computes a window function once for each match, and once for all the empty frames.
// Only nth_value reads the row that it is computed for, and needs a frame for each.
func (e *emitter) addCall(out *vector.Vector, call, first int) error {
	matches, perRow := e.view.found.List, e.node.Calls[call].Func == plan.NthValue
	frames := len(matches) + 1
	if perRow {
		frames = e.out.Len
	}
	e.starts, e.ends = vector.Sized(e.starts, frames), vector.Sized(e.ends, frames)
	clear(e.starts)
	clear(e.ends)
	for i := range matches {
		frame := i
		if perRow {
			frame = int(e.places[i])
		}
		e.starts[frame], e.ends[frame] = matches[i].Start, matches[i].End
	}
	result, err := e.calls[call].Eval(first, e.starts, e.ends)
	switch {
	case err != nil:
		return err
	case perRow:
		out.View(result, 0, frames)
	default:
		out.Scatter(result, e.places, e.out.Len, len(matches))
	}
	return nil
}
