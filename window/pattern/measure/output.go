// Package measure turns matches into output rows, a column at a time. It is not supported API.
package measure

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
	"github.com/minidb/minidb/window/pattern/operand"
)

// Emitter turns batches of matches into batches of output rows.
type Emitter struct {
	block    *operand.Block
	measurer *measurer
	calls    []*window.Framed
	passed   []int // the places of node.Pass in the input
	out      *vector.Batch

	// Covered is the first row that may still be emitted as unmatched, or in a window at all.
	Covered int

	view          viewpoints
	sources       []int32 // for each output row, its input row
	places        []int32 // for each viewpoint, its output row, where there are other rows too
	listing       operand.Listing
	withUnmatched []int32
	starts, ends  []int32
}

// NewEmitter returns an emitter for the rows that a block will hold.
func NewEmitter(block *operand.Block) (*Emitter, error) {
	e := &Emitter{block: block, out: operand.NewBatch(block.Node.Columns())}
	for _, column := range block.Node.Pass {
		e.passed = append(e.passed, operand.ColumnIndex(block.Input, column))
	}
	for _, call := range block.Node.Calls {
		framed, err := window.NewFramed(call, block.Input, block.Env)
		if err != nil {
			return nil, err
		}
		e.calls = append(e.calls, framed)
	}
	var err error
	e.measurer, err = newMeasurer(block)
	return e, err
}

// ListsRows reports whether the work for a match grows with its rows.
func (e *Emitter) ListsRows() bool {
	lists := e.block.Node.Output != plan.OneRowPerMatch && e.block.Node.Output != plan.WindowRows
	for _, a := range e.measurer.aggregators {
		lists = lists || !a.Direct
	}
	return lists
}

// Load must be called when the block has new rows.
func (e *Emitter) Load() error {
	for _, call := range e.calls {
		if err := call.Load(e.block.Rows); err != nil {
			return err
		}
	}
	return nil
}

// Emit returns the rows for some matches, and for the rows before scanned that have none.
func (e *Emitter) Emit(found *rpr.Matches, scanned int) (*vector.Batch, error) {
	e.view.found = found
	switch e.block.Node.Output {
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
func (e *Emitter) addMeasures() error {
	measures, err := e.measurer.measure(&e.view)
	if err != nil {
		return err
	}
	for i, out := range e.out.Cols[len(e.passed):][:len(e.block.Node.Measures)] {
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
func (e *Emitter) listMatches() {
	matches := e.view.found.List
	e.view.match, e.sources = vector.Sized(e.view.match, len(matches)), vector.Sized(e.sources, len(matches))
	for i := range matches {
		e.view.match[i], e.sources[i] = int32(i), matches[i].Origin
	}
}

// listRows gives each row of each match a viewpoint, and lists unmatched rows between them if those are wanted.
func (e *Emitter) listRows(scanned int) {
	view := &e.view
	e.listing.Reset()
	for i := range view.found.List {
		match := &view.found.List[i]
		if match.Head == 0 && e.block.Node.Output != plan.AllRowsOmitEmpty {
			e.listing.Add(i, match.Start, match.Start+1, operand.NoLabel)
		}
		for segment := range view.found.SegmentsOf(match) {
			if !segment.Excluded {
				e.listing.Add(i, segment.From, segment.To, segment.Variable)
			}
		}
	}
	e.listing.Spell()
	view.match, view.label, e.sources = e.listing.Matches, e.listing.Labels, e.listing.Rows
	view.end = vector.Sized(view.end, len(e.sources))
	for i, row := range e.sources {
		view.end[i] = row + int32(vector.BoolLane(view.label[i] != operand.NoLabel))
	}
	if e.block.Node.Output == plan.AllRowsWithUnmatched {
		e.addUnmatched(scanned)
	}
}

func (e *Emitter) addUnmatched(scanned int) {
	rows := e.withUnmatched[:0]
	e.places = e.places[:0]
	addUpTo := func(end int) {
		for ; e.Covered < end; e.Covered++ {
			rows = append(rows, int32(e.Covered))
		}
	}
	for _, row := range e.sources {
		addUpTo(int(row))
		rows, e.places = append(rows, row), append(e.places, int32(len(rows)))
		e.Covered = max(e.Covered, int(row)+1)
	}
	addUpTo(scanned)
	e.sources, e.withUnmatched = rows, rows
}

// emitWindow emits each row before scanned, with the match that it owns as its frame.
func (e *Emitter) emitWindow(scanned int) (*vector.Batch, error) {
	first := e.Covered
	e.Covered, e.out.Len = scanned, scanned-first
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
	for i, out := range e.out.Cols[len(e.passed)+len(e.block.Node.Measures):] {
		if err := e.addCall(out, i, first); err != nil {
			return nil, err
		}
	}
	return e.out, nil
}

// addCall computes a window function once for each match, and once for all the empty frames.
// Only nth_value reads the row that it is computed for, and needs a frame for each.
func (e *Emitter) addCall(out *vector.Vector, call, first int) error {
	matches, perRow := e.view.found.List, e.block.Node.Calls[call].Func == plan.NthValue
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
