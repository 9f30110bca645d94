package rpr

import "errors"

// The ways in which AFTER MATCH SKIP can fail.
var (
	ErrSkipToNoRow    = errors.New("the variable to skip to has no row in the match")
	ErrSkipToFirstRow = errors.New("the row to skip to is the first of the match")
)

// Matcher is the driver: it makes an attempt at one start row after another, and applies AFTER MATCH SKIP.
// It belongs to one goroutine.
//
// The caller loads a block of rows, says which of them to scan, and finds matches until the scan is done. In an open partition
// the scan pauses at the first attempt that needs a row which has not come. Its Progress is all that a later scan needs.
type Matcher struct {
	worker
	whole, partial        engine
	guarded, unrestricted guards
	choices               []Variable // that this block lets run as one variable
	chain                 chain      // nil if the pattern has none
	chained               bool       // the chain can serve this block
	firstHope             int        // no attempt from here on can succeed without taking this row or a later one
	sweep                 sweep
	walkError             error
	chainMargin           int    // how near the end of an open partition it may take a row
	starts                bitmap // the rows worth an attempt

	progress Progress
	until    int  // the scan attempts no row from here on
	scanned  bool // since the block was loaded
	paused   bool
	inSearch bool // the pause is the search's own, and its stack shows where
	batches  int

	// failedStarts is a stretch in which no attempt succeeds, while frames end at failedFrameEnd.
	failedStarts   stretch
	failedFrameEnd int
	viableStarts   requirement // by the guards
}

// NewMatcher returns a matcher with no rows.
func (p *Program) NewMatcher(host Host) *Matcher {
	m := &Matcher{}
	m.program, m.host = p, host
	m.rows.variables = make([]variableRows, len(p.runs))
	m.whole = newEngine(&m.worker, false)
	if p.Timeouts {
		m.partial = newEngine(&m.worker, true)
	}
	if host.Missed != nil {
		m.tracer = newTracer(&m.worker)
	} else if p.Chained() {
		m.chain, m.chainMargin = newChain(p), max(p.farthestAhead, p.MeasuresAhead)
	}
	return m
}

// Load begins a block of rows. The matcher keeps input.Partitions, and copies the bitmaps.
func (m *Matcher) Load(input Input) error {
	p := m.program
	m.rows.load(p, input)
	m.choices, m.sieves = m.choices[:0], nil
	for _, choice := range p.runs[len(p.Variables):] {
		if m.rows.loadChoice(p, choice, m.firstWins(choice)) {
			m.choices = append(m.choices, Variable(choice.ID))
		}
	}
	m.guarded.compute(p, &m.rows)
	m.whole.load(&m.worker, &m.guarded, m.choices)
	m.chained = m.chain.load(&m.worker, &m.guarded, m.choices)
	m.starts = m.guarded.starts
	if p.Timeouts {
		m.unrestricted.admitAll(p, &m.rows)
		m.partial.load(&m.worker, &m.unrestricted, m.choices)
		m.starts = m.firstRows()
	}
	if m.tracer != nil {
		m.tracer.forget()
		m.starts = m.rows.all
	}
	m.viableStarts, m.scanned = requirement{rows: m.guarded.starts}, false
	return m.poll()
}

// firstWins reports whether a row that suits several variables of a choice need only be given to the first.
func (m *Matcher) firstWins(choice *Run) bool {
	for i, later := range choice.Variables[1:] {
		earlier := choice.Variables[i]
		if !m.program.alike(earlier, later) && (m.program.Labelled || !m.host.History.Dominates(earlier, later)) {
			return false
		}
	}
	return true
}

// firstRows returns the rows at which a match or a partial match may begin.
func (m *Matcher) firstRows() bitmap {
	first := m.program.root
	for first.op == Sequence {
		first = first.items[0]
	}
	if first.op != Row || first.nullable || m.program.Variables[first.variable].Ahead > 0 {
		return m.rows.all
	}
	return m.rows.variables[first.variable].accepts
}

// Scan prepares to attempt the rows from from.Row, which is in the given partition or at its end, up to until.
// It goes on into later partitions.
func (m *Matcher) Scan(partition int, from Progress, until int) {
	// A scan that goes on from the last keeps what that has found out.
	if !m.scanned || partition != m.attempt.Partition || from.Row < m.progress.Row || until < m.until {
		m.enterPartition(partition)
	}
	m.scanned = true
	m.progress, m.truncated = from, from.Truncated
	m.until, m.paused, m.inSearch = until, false, false
}

func (m *Matcher) enterPartition(index int) {
	m.attempt.Partition = index
	m.attempt.PartitionStart = int(m.rows.Partitions[index])
	m.attempt.PartitionEnd = int(m.rows.Partitions[index+1])
	m.progress = Progress{Row: m.attempt.PartitionStart}
	m.failedStarts, m.sweep.end = stretch{}, 0
	m.truncated, m.open = false, index >= m.rows.firstOpen()
}

// Progress tells how far the scan has come. Every row before Progress.Row has had its attempt or has been skipped.
func (m *Matcher) Progress() Progress { return m.progress }

// Paused reports whether the scan has stopped at an attempt that needs more rows.
func (m *Matcher) Paused() bool { return m.paused }

// Done reports whether the scan has no more matches, or none that can be told without more rows.
func (m *Matcher) Done() bool { return m.paused || m.progress.Row >= m.until }

// Steps returns how many steps the searches have made in all blocks.
func (m *Matcher) Steps() int64 {
	steps := m.steps
	for _, s := range m.searches {
		steps += int64(pollSteps - s.fuel)
	}
	return steps
}

// batchLimits tells when a batch of matches is full.
type batchLimits struct {
	matches, segments int
	rows              int // that further matches may cover
}

func (l *batchLimits) hasRoom(found *Matches) bool {
	return len(found.List) < l.matches && len(found.Segments) < l.segments && l.rows > 0
}

// maxSegmentsPerMatch ends a batch of long matches early, to keep it small.
const maxSegmentsPerMatch = 16

// Find returns the scan's next matches: at most maxMatches, and no more once they cover maxRows rows.
// They are valid until the next call. After an error, Progress is at the attempt that raised it.
func (m *Matcher) Find(maxMatches, maxRows int) (*Matches, error) {
	m.beginBatch()
	limits := batchLimits{matches: maxMatches, segments: len(m.found.Segments) + maxSegmentsPerMatch*maxMatches, rows: maxRows}
	for !m.Done() && limits.hasRoom(&m.found) {
		if err := m.advance(&limits); err != nil {
			// The caller sees none of this batch, so no later one may refer to its segments.
			for _, s := range m.searches {
				s.memo.forget()
			}
			return nil, err
		}
	}
	if m.progress.Row > m.attempt.PartitionEnd {
		m.reachPartition() // so that Progress counts the matches of the right one
	}
	// A caller that scans row by row would spend more time on polls than on matches.
	const smallBatchesPerPoll = 64
	m.batches++
	if maxMatches == 1 && m.batches%smallBatchesPerPoll != 0 {
		return &m.found, nil
	}
	return &m.found, m.poll()
}

// advance is where the route is chosen: the chain makes the attempts that it can decide, and the search the next one.
func (m *Matcher) advance(limits *batchLimits) error {
	// An attempt that is made alone in an open partition will probably have to wait, which only the search can tell.
	alone := m.open && m.until == m.progress.Row+1
	if m.chained && !alone {
		if err := m.followChain(limits); err != nil {
			return err
		}
	}
	if !m.program.Seek && !m.Done() {
		m.progress.Row = m.starts.next(m.progress.Row, m.until)
	}
	if m.Done() || !limits.hasRoom(&m.found) {
		return nil
	}
	if m.progress.Row >= m.attempt.PartitionEnd {
		m.reachPartition()
	}
	covered, err := m.matchRow(m.progress.Row)
	limits.rows -= covered
	return err
}

// beginBatch keeps the segments of earlier batches while a memo refers to a fair share of them.
func (m *Matcher) beginBatch() {
	m.found.List, m.found.Kept, m.found.Shared = m.found.List[:0], len(m.found.Segments), false
	for _, s := range m.searches {
		if s.memo.sharesSegments && len(m.found.Segments) < 8*(s.memo.size()+minTrimmed) {
			return
		}
	}
	for _, s := range m.searches {
		if s.memo.sharesSegments {
			s.memo.dropEntries()
		}
	}
	m.found.Segments, m.found.Kept = append(m.found.Segments[:0], Segment{}), 0
}

// reachPartition enters the partition of the current row.
func (m *Matcher) reachPartition() {
	row, index := m.progress.Row, m.attempt.Partition
	for index < len(m.rows.Partitions)-2 && int(m.rows.Partitions[index+1]) <= row {
		index++
	}
	m.enterPartition(index)
	m.progress.Row = row
}

// matchRow finds the match of one row, moves on, and returns the length of the match.
func (m *Matcher) matchRow(row int) (int, error) {
	m.beginFrame(row)
	var result outcome
	var found path
	var err error
	if m.program.Seek {
		result, found, err = m.seek()
	} else {
		result, found, err = m.try()
	}
	if result == failed && m.tracer != nil && err == nil {
		m.attempt.Start = row
		m.setLimit()
		err = m.tracer.trace()
	}
	partial := result == failed && m.program.Timeouts
	if partial && err == nil {
		result, found, err = m.tryPartial()
	}
	switch {
	case err != nil:
		return 0, err
	case result == failed:
		m.progress.Row++
		return 0, nil
	case result == undecided || m.open && m.endOf(found)+m.program.MeasuresAhead > m.attempt.PartitionEnd:
		m.paused = true
		return 0, nil
	}
	return m.report(found, partial)
}

// beginFrame begins the attempts for a row. A frame that more rows would lengthen ends one past the partition.
func (m *Matcher) beginFrame(row int) {
	a := &m.attempt
	a.FrameStart, a.Start, a.Number = row, row, m.progress.Matches+1
	a.FrameEnd = a.PartitionEnd
	if m.open {
		a.FrameEnd++
	}
	if m.host.FrameEnd != nil {
		a.FrameEnd = m.host.FrameEnd(row, a.FrameEnd)
	}
}

// setLimit finds the end of the rows that the attempt may take.
func (m *Matcher) setLimit() {
	a := &m.attempt
	m.limit = min(a.FrameEnd, a.PartitionEnd)
	if m.host.SpanEnd != nil {
		m.limit = m.host.SpanEnd(a.Start, m.limit)
	}
	m.growing = m.limit == a.PartitionEnd && a.FrameEnd > m.limit && (m.host.MayCome == nil || m.host.MayCome(AnyVariable, a))
}

func (m *Matcher) try() (outcome, path, error) {
	m.setLimit()
	if m.siftedOut(m.limit) || m.lacksRequiredRow() {
		return failed, path{}, nil
	}
	result, found, err := m.whole.try()
	m.inSearch = result == undecided
	return result, found, err
}

// lacksRequiredRow reports whether the attempt cannot reach a row that every match needs. Attempts with different limits or counts
// share no memos, so without this each would search all its rows for one that is rare.
func (m *Matcher) lacksRequiredRow() bool {
	start := m.attempt.Start
	reach := min(m.limit, start+m.program.longest)
	if reach+m.program.farthestAhead >= m.attempt.PartitionEnd {
		return false
	}
	for i := range m.guarded.required {
		if m.guarded.required[i].next(start, m.rows.count) >= reach {
			return true
		}
	}
	return false
}

// tryPartial looks for a partial match that takes every row of the span. That is not known while the span can get more.
func (m *Matcher) tryPartial() (outcome, path, error) {
	if m.limit == m.attempt.Start {
		return failed, path{}, nil
	}
	result, found, err := m.partial.try()
	if result == succeeded && m.growing {
		result = undecided
	}
	return result, found, err
}

// seek tries each start row of the frame in turn. What fails for one row's frame is not tried again for the next,
// unless the frame's end has moved or conditions can see its start from there.
func (m *Matcher) seek() (outcome, path, error) {
	a := &m.attempt
	farStart, end := min(a.FrameStart+m.program.FrameReach, noGoal), min(a.FrameEnd, a.PartitionEnd)
	if a.FrameEnd != m.failedFrameEnd || int(m.failedStarts.to) < farStart {
		m.failedStarts, m.failedFrameEnd = stretch{int32(farStart), int32(farStart)}, a.FrameEnd
	}
	for ; ; a.Start++ {
		if a.Start >= farStart {
			a.Start = max(a.Start, int(m.failedStarts.to))
		}
		a.Start = m.viableStarts.next(a.Start, m.rows.count)
		if a.Start > farStart {
			m.failedStarts.to = int32(min(a.Start, end))
		}
		if a.Start >= end {
			break
		}
		result, found, err := m.try()
		if err == nil {
			err = m.pollAt(a.Start) // an attempt that lacks a required row makes no step
		}
		if result != failed || err != nil {
			return result, found, err
		}
	}
	if a.FrameEnd > a.PartitionEnd {
		return undecided, path{}, nil
	}
	return failed, path{}, nil
}

func (m *Matcher) endOf(found path) int {
	return max(m.attempt.Start, int(m.found.Segments[found.last].To))
}

// report applies AFTER MATCH SKIP, and adds the match to the batch.
func (m *Matcher) report(found path, partial bool) (length int, err error) {
	a, end := &m.attempt, m.endOf(found)
	next := a.FrameStart + 1
	if !partial {
		next, err = m.program.Skip.resume(a.FrameStart, a.Start, end, found)
		if err != nil {
			return 0, err
		}
	}
	match := m.found.add(a.Number, a.Partition, a.Start, end, found)
	match.Origin, match.Partial = int32(a.FrameStart), partial
	m.progress.Row = next
	m.progress.Matches++
	return end - a.Start, nil
}

// resume returns the row of the attempt that follows a match which was found for the row origin.
func (s *Skip) resume(origin, start, end int, found path) (int, error) {
	switch {
	case end == start || s.Kind == ToNextRow:
		return origin + 1, nil
	case s.Kind == PastLastRow:
		return end, nil
	case found.afterTarget == 0:
		return origin, ErrSkipToNoRow
	case int(found.afterTarget) == start+1:
		return origin, ErrSkipToFirstRow
	}
	return int(found.afterTarget) - 1, nil
}
