package pattern

import (
	"cmp"

	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/outlook"
)

// Most new rows give no output: they begin an attempt, lengthen a session, or fall into the gap of a funnel. A search for each
// would cost all the rows held. So a partition sleeps between searches, and Skim tells from its new rows alone, by the digest
// of package outlook, whether it must wake.

// sleep tells what wakes a partition.
type sleep uint8

const (
	// untilEnding is for a partition in whose held rows no match can end. Its attempts can only fail, which nobody sees,
	// so they need not even be made before a row comes at which a match could end. To let go of rows,
	// it also wakes when they have doubled, and when the span of its latest attempt has run out.
	untilEnding sleep = iota
	// untilChange is for one whose attempts would give output if they ended now, as those of a session do.
	// It wakes for any row that does not leave them waiting as they were (rpr.Wait), and at the earliest deadline.
	untilChange
	awake
)

// spareRows is how many rows a partition may gather beyond twice those that its last search kept.
const spareRows = 16

// newOutlook returns nil for a pattern whose partitions cannot sleep: a frame ends after so many rows, and NEXT reads any row.
func newOutlook(w *worker) *outlook.Outlook {
	q := w.program.query
	if len(q.Names) > rpr.MaskVariables || w.block.Frames != nil || q.Ahead > 0 {
		return nil
	}
	return outlook.New(q, w.program.conditions, w.bitmaps, w.history)
}

// showsEveryRow reports whether even a row that suits no variable may give output.
func (p *Program) showsEveryRow() bool {
	return p.node.Output == plan.WindowRows || p.node.Output == plan.AllRowsWithUnmatched || p.node.Pattern.MatchesEmpty()
}

// DigestRanges returns the length of a partition's digest.
func (s *Stream) DigestRanges() int {
	if s.outlook == nil {
		return 0
	}
	return s.outlook.Ranges()
}

// SkimFrom returns the first of a partition's rows that Skim needs, or false if the partition must be searched.
func (s *Stream) SkimFrom(c *Cursor, held int) (row int, ok bool) {
	if s.outlook == nil || c.sleep == awake || c.sleep == untilEnding && (!s.live.failsUnseen || held > 2*int(c.searched)+spareRows) {
		return 0, false
	}
	return max(int(c.seen)-s.worker.block.Behind, 0), true
}

// LoadToSkim begins an arrival that has the rows of each partition from SkimFrom on.
func (s *Stream) LoadToSkim(a *Arrival) error {
	w := s.worker
	w.block.Starts = a.Starts
	if err := cmp.Or(s.loadBounds(a), w.bitmaps.Load(a.Rows, a.Starts)); err != nil {
		return err
	}
	if w.spans != nil {
		if err := w.spans.load(a.Rows); err != nil {
			return err
		}
	}
	if err := w.history.LoadSources(); err != nil {
		return err
	}
	s.outlook.Load(a.Rows.Len)
	return nil
}

// Skim takes in the new rows of a partition that holds so many with them. It returns nil if the partition must be searched.
// The result is valid until the next call.
func (s *Stream) Skim(partition int, p Partition, held int) *Progress {
	c, end := p.Cursor, int(s.worker.block.Starts[partition+1])
	first := end - held // where the partition would begin, if the block had all its rows
	result := s.beginProgress()
	result.Waiting = p.Waiting
	s.outlook.Enter(&c.outlook, p.Digest)
	var sleeps bool
	if c.sleep == untilEnding {
		sleeps = s.skimForEnding(c, first, end)
	} else {
		sleeps = s.skimForChange(c, first, end)
	}
	if !sleeps {
		c.Wake()
		return nil
	}
	c.seen = int32(held - result.Keep)
	return result
}

func (s *Stream) skimForEnding(c *Cursor, first, end int) (sleeps bool) {
	o, result := s.outlook, &s.progress
	lastStart, failedBefore := rpr.NoRow, first
	for row := first + int(c.seen); row < end; row++ {
		if c.outlook.Next != 0 && o.Continue(row) {
			return false
		}
		if c.outlook.Next == 0 {
			failedBefore = row + 1
		}
		if !o.MayBegin(row) {
			continue
		}
		if o.Begin(row) {
			return false
		}
		lastStart, failedBefore = row, min(failedBefore, row)
	}
	if c.outlook.Next == 0 {
		failedBefore = end
	}
	if failedBefore > first {
		result.Waiting = nil
		s.keepFrom(c, failedBefore, first)
		c.searched = 0
	}
	switch {
	case c.outlook.Next == 0:
		result.Moved = true
	case s.live.bounded:
		s.moveDeadline(c.outlook.Next, end-1)
	case lastStart != rpr.NoRow:
		s.moveDeadline(0, lastStart)
	}
	return true
}

func (s *Stream) skimForChange(c *Cursor, first, end int) (sleeps bool) {
	for row := first + int(c.seen); row < end; row++ {
		if !s.outlook.GoesOn(c.wait, row) || s.live.independent && s.outlook.MayBegin(row) {
			return false
		}
	}
	// Without this a long session would be searched again each time that the gap after an earlier row had passed.
	if c.sliding != 0 {
		s.moveDeadline(c.sliding, end-1)
	}
	return true
}

// moveDeadline sets the earliest deadline that the span, or a bound of some variables, has if it is counted from a row.
func (s *Stream) moveDeadline(variables rpr.Mask, row int) {
	result := &s.progress
	result.Deadline.Null, result.Moved = true, true
	if s.worker.spans != nil {
		s.worker.spans.lowerToDeadline(&result.Deadline, row)
	}
	for v := range variables.All() {
		for _, bound := range s.bounds[v] {
			bound.lowerToDeadline(&result.Deadline, row)
		}
	}
}

// fallAsleep chooses the sleep of a partition that has been searched, and makes its digest. Its kept rows begin at first.
func (s *Stream) fallAsleep(p Partition, first, end int) {
	c := p.Cursor
	c.seen, c.searched = int32(end-first), int32(end-first)
	c.sleep, c.outlook = untilEnding, outlook.State{}
	if s.outlook == nil || !s.open {
		return
	}
	s.outlook.Enter(&c.outlook, p.Digest)
	next := first + int(c.next)
	if s.live.failsUnseen {
		lastStart, eventful := s.digest(c, first, next, end, end)
		if !eventful {
			if !s.live.bounded {
				s.moveDeadline(0, lastStart)
			}
			return
		}
	}
	if !c.wait.Known || s.live.independent && s.worker.program.showsEveryRow() {
		c.sleep = awake
		return
	}
	// Only the attempts that have been made count now, which narrows the ranges.
	c.sleep = untilChange
	until := next + 1
	if s.worker.block.Node.Seek {
		until = end // the attempt may have got to any start
	}
	s.digest(c, first, next, until, end)
}

// digest makes the digest of a partition's waiting attempts, and of those that the rows from next up to until may begin.
// It reports whether a match may end in those rows.
func (s *Stream) digest(c *Cursor, first, next, until, end int) (lastStart int, eventful bool) {
	o, waiting, from := s.outlook, s.progress.Waiting, next
	if len(waiting) > 0 {
		from = first + int(waiting[0])
	}
	c.outlook, lastStart = outlook.State{}, from
	for row := from; row < end; row++ {
		if eventful || s.live.hasNoReserve {
			o.Take(row)
		} else {
			eventful = o.Continue(row)
		}
		starts := next <= row && row < until
		if len(waiting) > 0 && row == first+int(waiting[0]) {
			starts, waiting = true, waiting[1:]
		}
		if starts && o.MayBegin(row) {
			lastStart, eventful = row, o.Begin(row) || eventful
		}
	}
	return lastStart, eventful && !s.live.hasNoReserve
}
