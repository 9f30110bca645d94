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
	"github.com/minidb/minidb/window/pattern/outlook"
)

// Stream matches rows as they arrive. It keeps nothing between arrivals: the caller holds each Partition,
// and the rows that its undecided attempts need. It belongs to one goroutine.
//
// The caller first lets it skim the partitions that have new rows (skim.go). It then has it search those that woke,
// and those whose deadlines have come.
type Stream struct {
	worker  *worker
	live    *liveness
	bounds  [][]*spans       // as live.bounds
	outlook *outlook.Outlook // nil if nothing can be skimmed

	out  *vector.Batch
	emit func(*vector.Batch) error
	// failed hears of an error in the data. It fails one attempt, and the search goes on from the next row.
	failed func(partition int, err error)

	ended bool // as the arrival has it

	// These are about the partition in hand.
	progress Progress
	waiting  []int32 // the storage of progress.Waiting
	open     bool    // an attempt is undecided
	// awaited is the variable that an attempt last found might still come, and awaiting that attempt.
	awaited  rpr.Variable
	awaiting struct{ origin, start int }
}

// Arrival is some partitions that have new rows, or whose deadlines have come.
type Arrival struct {
	// Rows holds for each partition the rows that it has held, and then its new ones, in order.
	Rows   *vector.Batch
	Starts []int32 // the first row of each partition, and then the number of rows
	// Watermark is a value of the first ordering key before which no row will come, or NULL.
	Watermark vector.Value
	Ended     bool // no row will come at all
}

// Progress is what the caller must change of a partition. Its cursor and its digest have been changed in place.
type Progress struct {
	Keep    int     // how many of its first rows are no longer needed; the rest now count from there
	Waiting []int32 // replaces Partition.Waiting
	// Told is set if there was output or an error. If not, the same search could be made again without harm.
	Told bool
	// Deadline is the watermark at which the partition must be searched even without a new row, or NULL.
	// Unless it has Moved, the old one stands.
	Deadline vector.Value
	Moved    bool
}

// NewStream returns a stream of a program that was compiled as live. It gives the rows of final matches to emit,
// and reports the errors of attempts to failed. The caller must close it.
func (p *Program) NewStream(env *eval.Env, emit func(*vector.Batch) error, failed func(partition int, err error)) (*Stream, error) {
	w, err := p.newWorker(env)
	if err != nil {
		return nil, err
	}
	s := &Stream{
		worker: w, live: p.live, bounds: make([][]*spans, len(p.live.bounds)), outlook: newOutlook(w),
		out: operand.NewBatch(p.node.Columns()), emit: emit, failed: failed,
	}
	for v, bounds := range p.live.bounds {
		for _, bound := range bounds {
			ends, err := newSpans(bound.span, p.query, env)
			if err != nil {
				return nil, err
			}
			s.bounds[v] = append(s.bounds[v], ends)
		}
	}
	s.progress.Deadline = vector.Null(p.node.OrderBy[0].Column.Type)
	host := w.host()
	host.MayCome = s.mayCome
	w.matcher = p.matcher.NewMatcher(host)
	return s, nil
}

// Steps is Runner.Steps.
func (s *Stream) Steps() int64 { return s.worker.matcher.Steps() }

// Close returns the stream's memory to the budget.
func (s *Stream) Close() { s.worker.account.Release() }

// LoadToSearch begins an arrival. The caller must search its partitions in order, and then flush.
func (s *Stream) LoadToSearch(a *Arrival) error {
	w, open := s.worker, len(a.Starts)-1
	s.ended = a.Ended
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
	if err := w.load(a.Rows, a.Starts, a.Starts, open); err != nil {
		return err
	}
	if s.outlook != nil {
		s.outlook.Load(a.Rows.Len)
	}
	return nil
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

func (s *Stream) beginProgress() *Progress {
	p := &s.progress
	p.Keep, p.Waiting, p.Told, p.Deadline.Null, p.Moved = 0, nil, false, true, false
	return p
}

// Search makes again the attempts of a partition that were undecided, and then goes on to its new rows.
// The result is valid until the next call.
func (s *Stream) Search(partition int, p Partition) (*Progress, error) {
	w, c := s.worker, p.Cursor
	first, end := int(w.block.Starts[partition]), int(w.block.Starts[partition+1])
	if !p.fits(end - first) {
		return nil, errBadCursor
	}
	result := s.beginProgress()
	s.waiting, s.open, c.wait, c.sliding = s.waiting[:0], false, rpr.Wait{Known: true}, 0
	at := rpr.Progress{Matches: c.matches, Truncated: c.truncated}
	for _, row := range p.Waiting {
		at.Row = first + int(row)
		if s.passesOver(partition, at.Row, first+int(c.seen)) {
			continue
		}
		w.emitter.Covered = at.Row
		if err := s.scan(partition, c, &at, at.Row+1); err != nil {
			return nil, err
		}
	}
	at.Row = first + int(c.next)
	w.emitter.Covered = at.Row + int(c.covered)
	if err := s.scan(partition, c, &at, end); err != nil {
		return nil, err
	}

	if w.block.Node.Output == plan.AllRowsWithUnmatched {
		c.covered = int32(w.emitter.Covered - at.Row)
	}
	if s.live.numbered {
		c.matches = at.Matches
	}
	result.Waiting, result.Moved = s.waiting, true
	s.keepFrom(c, at.Row, first)
	s.fallAsleep(p, first+result.Keep, end)
	return result, nil
}

// passesOver settles a waiting attempt without making it again, if no new row can end it. Most of a partition's are so
// when one wakes it. The attempt may have failed meanwhile, but nobody sees that, and its span will end it.
func (s *Stream) passesOver(partition, start, firstNew int) bool {
	w := s.worker
	if !s.live.waitsForEnding || s.outlook == nil || s.ended || w.matcher.MayEndFrom(partition, start, firstNew) {
		return false
	}
	if w.spans == nil || !w.spans.expired(start) {
		s.waiting, s.open = append(s.waiting, int32(start)), true
	}
	return true
}

// scan attempts rows up to until, or up to an undecided attempt that holds the others back.
func (s *Stream) scan(partition int, c *Cursor, at *rpr.Progress, until int) error {
	w := s.worker
	for {
		if s.out.Len >= w.program.options.BatchRows {
			if err := s.Flush(); err != nil {
				return err
			}
		}
		s.awaiting.origin = rpr.NoRow
		w.matcher.Scan(partition, *at, until)
		origin, err := s.emitNextMatch(at)
		switch {
		case operand.IsDataError(err):
			s.failed(partition, err)
			at.Row, s.progress.Told = origin+1, true
			continue // even at the end, since the row may have to be emitted as unmatched
		case err != nil:
			return err
		case w.matcher.Paused():
			s.notePause(partition, c, at.Row)
			if !s.live.independent {
				return nil
			}
			s.waiting = append(s.waiting, int32(at.Row))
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
	s.progress.Told = true
	return at.Row, s.out.Append(rows)
}

// Flush emits the rows that the stream has gathered.
func (s *Stream) Flush() error {
	if s.out.Len == 0 {
		return nil
	}
	defer s.out.Reset()
	return s.emit(s.out)
}

// keepFrom moves a cursor to a row of the block, and lets go of the rows that neither it nor a waiting attempt can read.
// It makes the waiting rows count from the first that is kept.
func (s *Stream) keepFrom(c *Cursor, next, first int) {
	result, needed := &s.progress, next
	if len(result.Waiting) > 0 {
		needed = int(result.Waiting[0])
	}
	keep := max(needed-s.live.behind, first)
	for i := range result.Waiting {
		result.Waiting[i] -= int32(keep)
	}
	c.next, result.Keep = int32(next-keep), keep-first
	c.truncated = s.live.anchored && (c.truncated || keep > first)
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
func (s *Stream) notePause(partition int, c *Cursor, origin int) {
	s.open, c.wait = true, c.wait.And(s.worker.matcher.Wait())
	if s.awaiting.origin != origin {
		return
	}
	if s.slides(s.awaited) {
		c.sliding = rpr.MaskOf(s.awaited)
	}
	for bound, row := range s.boundsOf(s.awaited, s.awaiting.start, int(s.worker.block.Starts[partition+1])) {
		bound.lowerToDeadline(&s.progress.Deadline, row)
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
