package pattern

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// Stream matches rows as they arrive. It keeps nothing between calls: the caller holds each partition's cursor,
// and the rows that its undecided attempts need. It belongs to one goroutine.
type Stream struct {
	worker *worker
	live   *liveness
	bounds [][]*spans // as live.bounds
	skim   *skimmer

	out      *vector.Batch
	progress []Progress
	emit     func(*vector.Batch) error
	failed   func(partition int, err error)

	// awaited is the variable that an attempt last found might still come, and awaiting that attempt.
	awaited  rpr.Variable
	awaiting struct{ origin, start int }
}

// Arrival is the partitions that have new rows, or whose deadlines have come.
type Arrival struct {
	// Rows holds for each partition the rows that it has held, and then its new ones, in order.
	Rows    *vector.Batch
	Starts  []int32 // the first row of each partition, and then the number of rows
	Cursors []Cursor
	// Watermark is a value of the first ordering key before which no row will come, or NULL.
	Watermark vector.Value
	Ended     bool // no row will come at all
}

// Progress is the state of a partition after an arrival.
type Progress struct {
	Cursor Cursor // it counts from Keep
	Keep   int    // how many of its first rows are no longer needed
	Open   bool   // an attempt is undecided
	Forget bool   // there is no row to hold, and the zero cursor would do
	// Deadline is the watermark from which on an attempt may be decided without a further row, or NULL.
	Deadline vector.Value
}

// NewStream returns a stream of a program that was compiled as live. The caller must close it.
func (p *Program) NewStream(env *eval.Env) (*Stream, error) {
	w, err := p.newWorker(env)
	if err != nil {
		return nil, err
	}
	s := &Stream{worker: w, live: p.live, bounds: make([][]*spans, len(p.live.bounds)), out: operand.NewBatch(p.node.Columns())}
	for v, bounds := range p.live.bounds {
		for _, bound := range bounds {
			ends, err := newSpans(bound.span, p.query, env)
			if err != nil {
				return nil, err
			}
			s.bounds[v] = append(s.bounds[v], ends)
		}
	}
	host := w.host()
	host.MayCome = s.mayCome
	w.matcher = p.matcher.NewMatcher(host)
	s.skim, err = newSkimmer(p, env)
	return s, err
}

// Steps is Runner.Steps.
func (s *Stream) Steps() int64 { return s.worker.matcher.Steps() }

// Close returns the stream's memory to the budget.
func (s *Stream) Close() { s.worker.account.Release() }

// Advance emits the rows of the matches that have become final, and returns the progress of each partition, which is valid until
// the next call. An error in the data fails one attempt, which is reported, and the search goes on from the next row.
func (s *Stream) Advance(a Arrival, emit func(*vector.Batch) error, failed func(partition int, err error)) ([]Progress, error) {
	s.progress, s.emit, s.failed = s.progress[:0], emit, failed
	s.out.Reset()
	if len(a.Cursors) == 0 {
		return nil, nil
	}
	if err := s.load(&a); err != nil {
		return nil, err
	}
	for partition := range a.Cursors {
		s.progress = append(s.progress, Progress{Deadline: vector.Null(a.Watermark.Type)})
		if err := s.advance(partition, &a.Cursors[partition], &s.progress[partition]); err != nil {
			return nil, err
		}
	}
	return s.progress, s.flush()
}

func (s *Stream) load(a *Arrival) error {
	w, open := s.worker, len(a.Cursors)
	if a.Ended {
		open = 0
	}
	if w.spans != nil {
		w.spans.ended = a.Ended
		if err := w.spans.setHorizon(a.Watermark); err != nil {
			return err
		}
	}
	if err := s.loadBounds(a); err != nil {
		return err
	}
	return w.load(a.Rows, a.Starts, a.Starts, open)
}

func (s *Stream) loadBounds(a *Arrival) error {
	for _, bounds := range s.bounds {
		for _, bound := range bounds {
			if err := cmp.Or(bound.setHorizon(a.Watermark), bound.load(a.Rows)); err != nil {
				return err
			}
		}
	}
	return nil
}

// advance makes again the attempts of a partition that were undecided, and then goes on to its new rows.
func (s *Stream) advance(partition int, cursor *Cursor, result *Progress) error {
	w := s.worker
	first, end := int(w.block.Starts[partition]), int(w.block.Starts[partition+1])
	if !cursor.fits(end - first) {
		return errBadCursor
	}
	result.Cursor.wait = s.skim.ofNewRows
	at := rpr.Progress{Matches: cursor.matches, Truncated: cursor.truncated}
	for _, row := range cursor.waiting {
		at.Row, w.emitter.Covered = first+row, first+row
		if err := s.scan(partition, &at, at.Row+1, result); err != nil {
			return err
		}
	}
	at.Row, w.emitter.Covered = first+cursor.next, first+cursor.next+cursor.covered
	if err := s.scan(partition, &at, end, result); err != nil {
		return err
	}
	s.finish(at, first, end, result)
	return nil
}

// scan attempts rows up to until, or up to an undecided attempt that holds the others back.
func (s *Stream) scan(partition int, at *rpr.Progress, until int, result *Progress) error {
	w := s.worker
	for {
		if s.out.Len >= w.program.options.BatchRows {
			if err := s.flush(); err != nil {
				return err
			}
		}
		s.awaiting.origin = rpr.NoRow
		w.matcher.Scan(partition, *at, until)
		origin, err := s.emitNextMatch(at)
		switch {
		case operand.IsDataError(err):
			s.failed(partition, err)
			at.Row = origin + 1
			continue // even at the end, since the row may have to be emitted as unmatched
		case err != nil:
			return err
		case w.matcher.Paused():
			s.notePause(partition, at.Row, result)
			if !s.live.independent {
				return nil
			}
			result.Cursor.waiting = append(result.Cursor.waiting, at.Row)
			at.Row++
			w.emitter.Covered = at.Row
		}
		if at.Row >= until {
			return nil
		}
	}
}

// emitNextMatch goes on to the scan's next match. Matches are measured one by one, since an error must fail only its own.
// With an error it returns the row of the attempt that raised it.
func (s *Stream) emitNextMatch(at *rpr.Progress) (int, error) {
	w := s.worker
	found, err := w.find(1, math.MaxInt)
	reached := w.matcher.Progress()
	if err != nil {
		return reached.Row, err
	}
	if found.IsBlank() && w.block.Node.Output != plan.WindowRows && w.block.Node.Output != plan.AllRowsWithUnmatched {
		at.Row = reached.Row
		return at.Row, nil
	}
	covered := w.emitter.Covered
	rows, err := w.emitter.Emit(found, reached.Row)
	if err != nil && len(found.List) == 0 {
		return reached.Row - 1, err
	}
	if err != nil {
		w.emitter.Covered = covered
		return int(found.List[0].Origin), err
	}
	at.Row, at.Matches = reached.Row, reached.Matches
	if rows.Len == 0 {
		return at.Row, nil
	}
	return at.Row, s.out.Append(rows)
}

func (s *Stream) flush() error {
	if s.out.Len == 0 {
		return nil
	}
	defer s.out.Reset()
	return s.emit(s.out)
}

// finish tells what a partition must keep.
func (s *Stream) finish(at rpr.Progress, first, end int, result *Progress) {
	c, needed := &result.Cursor, at.Row
	if len(c.waiting) > 0 {
		needed = c.waiting[0]
	}
	keep := max(needed-s.live.behind, first)
	for i := range c.waiting {
		c.waiting[i] -= keep
	}
	c.next = at.Row - keep
	if s.worker.block.Node.Output == plan.AllRowsWithUnmatched {
		c.covered = s.worker.emitter.Covered - at.Row
	}
	if s.live.numbered {
		c.matches = at.Matches
	}
	if !result.Open {
		c.wait = rpr.Wait{} // with nothing open, new rows should be let go at once
	}
	c.truncated = s.live.anchored && (at.Truncated || keep > first)
	result.Keep, result.Forget = keep-first, keep == end && c.IsZero()
}

// mayCome implements rpr.Host.MayCome.
func (s *Stream) mayCome(v rpr.Variable, attempt *rpr.Attempt) bool {
	for bound, row := range s.boundsOf(v, attempt.Start, attempt.PartitionEnd) {
		if bound.expired(row) {
			return false
		}
	}
	s.awaited, s.awaiting.origin, s.awaiting.start = v, attempt.FrameStart, attempt.Start
	return true
}

// boundsOf yields what limits the next row of a variable, each with the row from which its deadline is counted.
func (s *Stream) boundsOf(v rpr.Variable, start, end int) iter.Seq2[*spans, int] {
	return func(yield func(*spans, int) bool) {
		if s.worker.spans != nil && !yield(s.worker.spans, start) || v == rpr.AnyVariable {
			return
		}
		for i, bound := range s.bounds[v] {
			row := start
			if s.live.bounds[v][i].sincePrevious {
				row = end - 1
			}
			if !yield(bound, row) {
				return
			}
		}
	}
}

// notePause adds what the undecided attempt of a row is waiting for.
func (s *Stream) notePause(partition, origin int, result *Progress) {
	wait := s.worker.matcher.Wait()
	if s.live.independent {
		wait = wait.Or(result.Cursor.wait)
	}
	result.Open, result.Cursor.wait = true, wait
	if s.awaiting.origin != origin {
		return
	}
	result.Cursor.sliding, result.Cursor.slidingBy = s.slides(s.awaited), s.awaited
	for bound, row := range s.boundsOf(s.awaited, s.awaiting.start, int(s.worker.block.Starts[partition+1])) {
		bound.lowerToDeadline(&result.Deadline, row)
	}
}

// slides reports whether each further row moves the deadline of a partition that waits for a variable, as in a session.
func (s *Stream) slides(v rpr.Variable) bool {
	if s.live.independent || s.worker.spans != nil || v == rpr.AnyVariable {
		return false
	}
	fixed := func(bound timeBound) bool { return !bound.sincePrevious }
	return len(s.live.bounds[v]) > 0 && !slices.ContainsFunc(s.live.bounds[v], fixed)
}
