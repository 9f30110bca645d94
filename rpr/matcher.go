package rpr

import "errors"

// The ways in which AFTER MATCH SKIP can fail.
var (
	ErrSkipToNoRow    = errors.New("the variable to skip to has no row in the match")
	ErrSkipToFirstRow = errors.New("the row to skip to is the first of the match")
)

// Matcher finds the matches of a program in one block of rows after another. It belongs to one goroutine.
type Matcher struct {
	worker
	whole, partial        engine
	guarded, unrestricted guards
	chain                 chain
	chained               bool // whether the chain applies to this block
	endsEarliest          bool // of the chain

	progress Progress
	open     bool // whether the current partition may have more rows
	paused   bool
	// barrenStarts is a stretch in which no attempt succeeds, while frames end at barrenFrameEnd.
	barrenStarts   stretch
	barrenFrameEnd int
	// unviable and endless are stretches that the guards of starts and of finals rule out.
	unviable, endless stretch
}

// NewMatcher returns a matcher with no rows.
func (p *Program) NewMatcher(host Host) *Matcher {
	m := &Matcher{chain: newChain(p)}
	m.endsEarliest = m.chain.endsEarliest()
	m.Program, m.Host, m.variables = p, host, make([]variableRows, len(p.Reads))
	m.whole = newEngine(&m.worker, false)
	if p.Timeouts {
		m.partial = newEngine(&m.worker, true)
	}
	if host.Missed != nil {
		m.tracer = newTracer(&m.worker)
	}
	return m
}

// Load begins a block of rows. The matcher keeps input.Partitions, and copies the bitmaps.
func (m *Matcher) Load(input Input) error {
	m.load(input)
	m.guarded.compute(m.Program, &m.rows)
	m.whole.load(&m.worker, &m.guarded)
	if m.Timeouts {
		m.unrestricted.admitAll(m.Program, &m.rows)
		m.unrestricted.starts = m.firstRows()
		m.partial.load(&m.worker, &m.unrestricted)
	}
	if m.chained = m.chain != nil && !m.consulted; m.chained {
		m.chain.load(&m.rows, &m.guarded)
	}
	if m.tracer != nil {
		m.tracer.forget()
	}
	m.enterPartition(0)
	m.progress, m.paused, m.unviable, m.endless = input.Resume, false, stretch{}, stretch{}
	return m.poll()
}

// firstRows returns the rows at which a match or a partial match may begin.
func (m *Matcher) firstRows() bitmap {
	first := m.root
	for first.op == Sequence {
		first = first.items[0]
	}
	if first.op != Row || first.nullable {
		return m.all
	}
	return m.variables[first.variable].accepts
}

func (m *Matcher) enterPartition(index int) {
	m.attempt.Partition = index
	m.attempt.PartitionStart, m.attempt.PartitionEnd = int(m.Partitions[index]), int(m.Partitions[index+1])
	m.progress, m.barrenStarts = Progress{Row: m.attempt.PartitionStart}, stretch{}
	m.open = m.Open && index == len(m.Partitions)-2
}

// Progress tells how far the scan has come. Every row before Progress.Row has had its attempt or has been skipped.
// Once an open block is done, it is where the next one must resume.
func (m *Matcher) Progress() Progress { return m.progress }

// Done reports whether the block has no more matches, or none that can be told without more rows.
func (m *Matcher) Done() bool {
	return m.paused || m.attempt.Partition == len(m.Partitions)-2 && m.progress.Row >= m.count
}

// Find returns the next matches: at most maxMatches, and no more once they cover maxRows rows.
// They are valid until the next call.
func (m *Matcher) Find(maxMatches, maxRows int) (*Matches, error) {
	m.beginBatch()
	starts := m.guarded.starts
	if m.Timeouts {
		starts = m.unrestricted.starts
	}
	if m.tracer != nil {
		starts = m.all
	}
	sweeps := m.chained && !m.Seek && !m.Timeouts && m.FrameEnd == nil && m.tracer == nil
	maxSegments := len(m.found.Segments) + maxSegmentsPerMatch*maxMatches
	for len(m.found.List) < maxMatches && maxRows > 0 && len(m.found.Segments) < maxSegments && !m.paused {
		if sweeps {
			if maxRows = m.sweep(maxMatches, maxRows, maxSegments); len(m.found.List) == maxMatches || maxRows <= 0 {
				break
			}
		}
		if !m.Seek {
			m.progress.Row = starts.next(m.progress.Row, m.count)
		}
		if m.progress.Row >= m.attempt.PartitionEnd && !m.reachPartition() {
			break
		}
		covered, err := m.matchRow(m.progress.Row)
		if err != nil {
			return nil, err
		}
		maxRows -= covered
	}
	return &m.found, m.poll()
}

// maxSegmentsPerMatch ends a batch of long matches early, to keep it small.
const maxSegmentsPerMatch = 16

// beginBatch keeps the segments of earlier batches while a memo refers to a fair share of them.
func (m *Matcher) beginBatch() {
	m.found.List, m.found.Kept, m.found.Shared = m.found.List[:0], len(m.found.Segments), false
	for _, s := range m.searches {
		if s.sharesSegments && len(m.found.Segments) < 8*(s.size()+minTrimmed) {
			return
		}
	}
	for _, s := range m.searches {
		if s.sharesSegments {
			s.dropEntries()
		}
	}
	m.found.Segments, m.found.Kept = append(m.found.Segments[:0], Segment{}), 0
}

// reachPartition enters the partition of the current row, and reports whether there is such a row.
func (m *Matcher) reachPartition() bool {
	row, index, last := m.progress.Row, m.attempt.Partition, len(m.Partitions)-2
	for index < last && int(m.Partitions[index+1]) <= row {
		index++
	}
	if index != m.attempt.Partition {
		m.enterPartition(index)
		m.progress.Row = row
	}
	return row < m.count
}

// matchRow finds the match of one row, moves on, and returns the length of the match.
func (m *Matcher) matchRow(row int) (int, error) {
	a := &m.attempt
	a.FrameStart, a.Start, a.FrameEnd, a.Number = row, row, a.PartitionEnd, m.progress.Matches+1
	if m.FrameEnd != nil {
		a.FrameEnd = m.FrameEnd(row, a.PartitionEnd)
	}
	var result outcome
	var found path
	var err error
	if m.Seek {
		result, found, err = m.seek()
	} else {
		result, found, err = m.try()
	}
	if result == failed && m.tracer != nil && err == nil {
		a.Start = row
		err = m.tracer.trace(m.limit())
	}
	partial := false
	if result == failed && m.Timeouts && err == nil {
		result, found, err = m.tryPartial()
		partial = true
	}
	switch {
	case err != nil:
		return 0, err
	case result == stopped:
		m.paused = true
		return 0, nil
	case result == failed:
		m.progress.Row++
		return 0, nil
	}
	return m.report(found, partial)
}

// limit returns the end of the rows that the attempt may take.
func (m *Matcher) limit() int {
	end := min(m.attempt.FrameEnd, m.attempt.PartitionEnd)
	if m.SpanEnd != nil {
		return m.SpanEnd(m.attempt.Start, end)
	}
	return end
}

func (m *Matcher) try() (outcome, path, error) {
	start := m.attempt.Start
	chained := m.chained && (!m.open || m.count-start > windowRows*len(m.chain))
	if chained {
		// The best match of all is also the best in a span that holds it, and then the span's end need not be found.
		// Nor need it if no shorter match exists.
		switch end, ok := m.chain.walk(start, min(m.attempt.FrameEnd, m.attempt.PartitionEnd)); {
		case ok && m.withinSpan(start, end):
			return succeeded, m.chain.collect(&m.found.Segments, start), nil
		case ok && m.nothingShorter(start, end):
			return failed, path{}, nil
		}
	}
	limit := m.limit()
	if chained && m.SpanEnd != nil {
		if _, ok := m.chain.walk(start, limit); ok {
			return succeeded, m.chain.collect(&m.found.Segments, start), nil
		}
	}
	reach := min(limit, start+m.longest)
	if chained && m.chain.hopeless(start, limit) || reach < m.attempt.PartitionEnd && m.cannotEnd(start, reach) {
		return failed, path{}, nil
	}
	return m.whole.try(limit, m.open && limit == m.count)
}

func (m *Matcher) withinSpan(start, end int) bool {
	return m.InSpan == nil || end == start || m.InSpan(start, end-1)
}

// nothingShorter reports whether it is sure that no match from start ends before a walk did.
func (m *Matcher) nothingShorter(start, end int) bool {
	return m.endsEarliest || m.chain.hopeless(start, end-1)
}

// cannotEnd reports whether no row before limit can end a match. Attempts with different limits or counts share no memos,
// so without this each would search all its rows for an end that is rare.
func (m *Matcher) cannotEnd(start, limit int) bool {
	if m.guarded.finals == nil {
		return false
	}
	if !m.endless.has(start) {
		m.endless = stretch{int32(start), int32(m.guarded.finals.next(start, m.count))}
	}
	return int(m.endless.to) >= limit
}

func (m *Matcher) tryPartial() (outcome, path, error) {
	limit := m.limit()
	if limit == m.attempt.Start {
		return failed, path{}, nil
	}
	return m.partial.try(limit, false)
}

// seek tries each start row of the frame in turn. What fails for one row's frame is not tried again for the next,
// unless the frame's end has moved or conditions can see its start from there.
func (m *Matcher) seek() (outcome, path, error) {
	a := &m.attempt
	farStart, end := a.FrameStart+m.FrameReach, min(a.FrameEnd, a.PartitionEnd)
	if a.FrameEnd != m.barrenFrameEnd || int(m.barrenStarts.to) < farStart {
		m.barrenStarts, m.barrenFrameEnd = stretch{int32(min(farStart, noStop)), int32(min(farStart, noStop))}, a.FrameEnd
	}
	for ; ; a.Start++ {
		if a.Start >= farStart {
			a.Start = max(a.Start, int(m.barrenStarts.to))
		}
		if a.Start = m.nextViable(a.Start); a.Start > farStart {
			m.barrenStarts.to = int32(min(a.Start, end))
		}
		if a.Start >= end {
			break
		}
		result, found, err := m.try()
		if a.Start%pollSteps == 0 && err == nil {
			err = m.poll() // chains do not poll, and each row may try a whole frame
		}
		if result != failed || err != nil {
			return result, found, err
		}
	}
	if m.open && end == m.count {
		return stopped, path{}, nil
	}
	return failed, path{}, nil
}

func (m *Matcher) nextViable(row int) int {
	if !m.unviable.has(row) {
		m.unviable = stretch{int32(row), int32(m.guarded.starts.next(row, m.count))}
	}
	return int(m.unviable.to)
}

// report adds a match to the batch, and applies AFTER MATCH SKIP.
func (m *Matcher) report(found path, partial bool) (length int, err error) {
	a := &m.attempt
	end := max(a.Start, int(m.found.Segments[found.last].To))
	match := grown(&m.found.List)
	match.Number, match.Partition, match.Origin = a.Number, int32(a.Partition), int32(a.FrameStart)
	match.Start, match.End, match.Head, match.Last, match.Partial = int32(a.Start), int32(end), found.head, found.last, partial
	m.progress.Matches++
	if partial {
		m.progress.Row++
	} else if m.progress.Row, err = m.Skip.resume(a.FrameStart, a.Start, end, found); err != nil {
		return 0, err
	}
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
