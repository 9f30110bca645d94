package window

import (
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// frameFunction is a call that reads a frame.
type frameFunction struct {
	*geometry
	start, end *bound
	exclude    plan.Exclusion
	framed     *Framed
	lists      bool     // the result is as large as the frame
	outside    *outside // nil if the frame is bounded, or if the call cannot do without its rows

	parts, excluded []aggregate.Spans
}

func newFrameFunction(call *plan.WindowCall, g *geometry, window *plan.Window, env *eval.Env) (f *frameFunction, err error) {
	f = &frameFunction{geometry: g, exclude: call.Frame.Exclude}
	f.start, err = newBound(call.Frame.Unit, call.Frame.Start, false, window, env)
	if err != nil {
		return nil, err
	}
	f.end, err = newBound(call.Frame.Unit, call.Frame.End, true, window, env)
	if err != nil {
		return nil, err
	}
	if call.Aggregate != nil {
		f.lists = call.Aggregate.Func.Lists()
	}
	input := window.Input.Columns()
	if f.start.unbounded() || f.end.unbounded() {
		f.outside, err = newOutside(call, input, env)
		if err != nil {
			return nil, err
		}
	}
	f.framed, err = NewFramed(call, input, env)
	return f, err
}

func (f *frameFunction) needs() needs {
	switch {
	case !f.start.unbounded() && !f.end.unbounded():
		return needsNeighbours
	case f.outside == nil:
		return needsWhole
	case f.end.unbounded():
		return needsSurvey
	}
	return needsSummary
}

func (f *frameFunction) prepare() error {
	if err := f.start.locate(f.geometry); err != nil {
		return err
	}
	if err := f.end.locate(f.geometry); err != nil {
		return err
	}
	if f.outside != nil {
		f.outside.load(f.Rows, f.before == 0)
	}
	return f.framed.Load(f.Rows)
}

// reach returns the stretch of rows that decides a row's frame, apart from its unbounded ends.
func (f *frameFunction) reach(row int) (from, to int32) {
	from, to = int32(row), int32(row)
	if f.exclude >= plan.ExcludeGroup {
		from, to = f.excludedAround(row)
	}
	for _, b := range [...]*bound{f.start, f.end} {
		if !b.unbounded() {
			from, to = min(from, b.places[row]), max(to, b.places[row])
		}
	}
	return from, to
}

func (f *frameFunction) settled() int {
	return firstRowWhere(f.Rows.Len, func(row int) bool {
		_, to := f.reach(row)
		return int(to) >= f.Rows.Len
	})
}

func (f *frameFunction) firstNeeded(row int) int {
	from, _ := f.reach(row)
	return int(from)
}

func (f *frameFunction) drop(rows int) error {
	if f.start.unbounded() {
		return f.outside.addBefore(rows)
	}
	return nil
}

// shorten returns an end for a batch, before to if the results of its rows would be huge together.
func (f *frameFunction) shorten(from, to int) int {
	const mostValues = 1 << 18
	if !f.lists {
		return to
	}
	row := from
	for values := 0; row < to && values < mostValues; row++ {
		values += int(max(f.end.places[row]-f.start.places[row], 0))
	}
	return row
}

func (f *frameFunction) eval(from, to int) (*vector.Vector, error) {
	parts := append(f.parts[:0], aggregate.Spans{Starts: f.start.places[from:to], Ends: f.end.places[from:to]})
	f.parts = parts
	if f.exclude != plan.ExcludeNoOthers {
		parts = f.cut(from, parts[0])
	}
	if before, after := f.start.unbounded() && f.before > 0, f.end.unbounded() && f.Open; before || after {
		return f.outside.eval(parts, before, after)
	}
	return f.framed.evalParts(from, parts)
}

func (f *frameFunction) excludedAround(row int) (from, to int32) {
	if f.exclude == plan.ExcludeCurrentRow {
		return int32(row), int32(row + 1)
	}
	groupOf, starts := f.peers()
	return starts[groupOf[row]], starts[groupOf[row]+1]
}

// cut returns the parts of frames that EXCLUDE leaves: before the excluded rows, the current row, and after them.
func (f *frameFunction) cut(first int, frames aggregate.Spans) []aggregate.Spans {
	if f.excluded == nil {
		f.excluded = make([]aggregate.Spans, 2+vector.BoolLane(f.exclude == plan.ExcludeTies))
	}
	for p, part := range f.excluded {
		f.excluded[p] = aggregate.Spans{Starts: vector.Sized(part.Starts, len(frames.Starts)), Ends: vector.Sized(part.Ends, len(frames.Starts))}
	}
	before, current, after := f.excluded[0], f.excluded[1], f.excluded[len(f.excluded)-1]
	for i, start := range frames.Starts {
		row, end := int32(first+i), frames.Ends[i]
		from, to := f.excludedAround(first + i)
		before.Starts[i], before.Ends[i] = start, min(end, from)
		if f.exclude == plan.ExcludeTies {
			current.Starts[i], current.Ends[i] = max(start, row), min(end, row+1)
		}
		after.Starts[i], after.Ends[i] = max(start, to), end
	}
	return f.excluded
}
