package rpr

import (
	"math"
	"math/bits"
	"slices"
)

// Where nearly every row gets an attempt, the chain makes the look-ups of many attempts at once, a step at a time.
// That is possible while their histories are the same but for a shift: the rows before the first quantified step.
//
// For each attempt a sweep keeps the earliest row at which the next step could begin, and moves that on to the first row that
// passes the step's test. An attempt that runs out of rows has failed. If the gaps take any row and every look-up is exact,
// the others have found their matches. Otherwise they are walked as usual.

const (
	// sweptRows is how many start rows are swept at once, so that their columns stay in the first-level cache.
	sweptRows = 1024
	// leastSwept is the fewest attempts that are worth a sweep.
	leastSwept = 16
)

// everyShift is the shifts of a sweep in which every row starts an attempt.
var everyShift = func() (shifts [sweptRows]int32) {
	for i := range shifts {
		shifts[i] = int32(i)
	}
	return shifts
}()

// Lanes is many attempts, as columns.
type Lanes struct {
	// Shifts tells how far each attempt's start lies after that of the first. They ascend.
	Shifts []int32
	// Rows and Limits give the range of rows that each asks about.
	Rows, Limits []int32
}

// Refused is the row of a lane that has failed whatever rows may come. It is past every limit.
const Refused = 1<<31 - 1<<20

type sweep struct {
	Lanes
	first, end int       // the start rows that it covers
	next       int       // the first lane that the driver has not passed
	ends       [][]int32 // for each link, where it ends in each lane, if complete
	complete   bool      // a lane that has not failed is a match
	// skipped is how many of its rows the driver has passed over. Sweeping those was, or would have been, wasted.
	rows, skipped int
}

// sweepFrom begins a new stretch of start rows at the current attempt, and sweeps it if the last was densely attempted.
func (m *Matcher) sweepFrom(row int) {
	s := &m.sweep
	dense := s.skipped*8 <= s.rows*7
	s.first, s.end = row, min(row+sweptRows, m.attempt.PartitionEnd, m.until)
	s.next, s.rows, s.skipped, s.Shifts = 0, s.end-row, 0, s.Shifts[:0]
	last := min(s.end, m.knownEnd()-m.chain.leastRows())
	if !dense || !m.program.uses(Sweeps) || m.host.FrameEnd != nil || last-row < leastSwept {
		return
	}
	shifts := s.Shifts
	for first := 0; row+first < last; first += 64 {
		word := m.starts.window(row+first) & (1<<min(last-row-first, 64) - 1)
		if word == math.MaxUint64 {
			shifts = append(shifts, everyShift[first:first+64]...)
			continue
		}
		for ; word != 0; word &= word - 1 {
			shifts = append(shifts, int32(first+bits.TrailingZeros64(word)))
		}
	}
	if len(shifts) < leastSwept {
		return
	}
	n, known := len(shifts), m.knownEnd()
	rows, ends := slices.Grow(s.Rows[:0], n)[:n], slices.Grow(s.Limits[:0], n)[:n]
	for i, shift := range shifts {
		rows[i], ends[i] = int32(row)+shift, int32(known)
	}
	for i := 0; m.host.SpanEnd != nil && i < n; i++ {
		ends[i] = int32(m.host.SpanEnd(int(rows[i]), known))
	}
	s.Lanes = Lanes{Shifts: shifts, Rows: rows, Limits: ends}
	m.attempt.Steps += len(s.Shifts)
	m.sweepSteps()
}

// leastRows returns how many rows the steps take at least.
func (c chain) leastRows() (rows int) {
	for i := range c {
		rows += c[i].leaf.min
	}
	return rows
}

func (m *Matcher) sweepSteps() {
	s, history := &m.sweep, m.host.History
	history.Begin(&m.attempt)
	s.complete = true
	end, rigid := s.first, true // the first lane's history, and whether all paths have that
	for i := range m.chain {
		step := &m.chain[i]
		least, asks := step.leaf.min, step.role.tests() && step.leaf.min > 0
		exact := !step.role.tests()
		switch {
		case rigid && step.leaf.items == nil:
			history.Add(step.leaf.variable, end, end+least)
			if asks {
				s.advance(least - 1)
				exact, least = history.SweepLast(step.leaf.variable, end+least-1, &s.Lanes), 1
			}
			// Only the rows before a run are the same in every path.
			if step.leaf.min == step.max {
				end += step.leaf.min
			}
			history.Rewind(end)
		case asks && (step.independent || step.followsFirstRun):
			q := &m.question
			*q = Question{Run: m.program.runs[m.chain[i-1].leaf.variable], Variable: step.leaf.variable, Begin: end, From: int(s.Rows[0])}
			exact = history.Sweep(q, &s.Lanes) && m.chain[i-1].isGap()
		case !step.isGap():
			exact = false
		}
		s.advance(least)
		rigid = rigid && step.leaf.min == step.max
		s.complete = s.complete && exact && (step.single || step.isGap() && !step.role.tests() && m.endsGap(i))
		s.noteEnds(i, m.chain)
	}
}

// isGap reports whether a step takes whatever rows lie before the next.
func (l *link) isGap() bool {
	return l.reluctant && l.acceptsAll && l.max == Unbounded && l.leaf.items == nil
}

// endsGap reports whether the step after a gap is one whose look-up tells where the gap ends.
func (m *Matcher) endsGap(gap int) bool {
	return gap+1 < len(m.chain) && m.chain[gap+1].single && m.chain[gap+1].role.tests()
}

// hasNext reports whether the attempt at a row has been swept, and has not failed.
func (s *sweep) hasNext(row int) bool {
	return s.next < len(s.Shifts) && s.first+int(s.Shifts[s.next]) == row
}

func (s *sweep) advance(rows int) {
	lanes := s.Rows
	for i := 0; rows > 0 && i < len(lanes); i++ {
		lanes[i] += int32(rows)
	}
}

func (s *sweep) noteEnds(link int, c chain) {
	if s.ends == nil {
		s.ends = make([][]int32, len(c))
	}
	if s.complete && c[link].single {
		s.ends[link] = append(s.ends[link][:0], s.Rows...)
	}
}

// followSweep moves on past the attempts that the sweep has decided, and reports their matches.
func (m *Matcher) followSweep(limits *batchLimits) {
	s, c, known := &m.sweep, m.chain, int32(m.knownEnd())
	row, found := m.progress.Row, &m.found
	lane, shifts := s.next, s.Shifts
	ends, laneLimits := s.Rows[:len(shifts)], s.Limits[:len(shifts)]
	for room := true; room && lane < len(shifts); lane++ {
		lane = s.firstOpenLane(lane, row)
		start, end, limit := s.first+int(shifts[lane]), ends[lane], laneLimits[lane]
		if start < row {
			continue
		}
		row = start
		mayGrow := m.open && limit == known
		if end >= Refused || end > limit && !mayGrow {
			row++
			continue
		}
		if end > limit || !s.complete || !c.adopt(s.ends, lane) {
			break
		}
		path := c.collect(&found.Segments, start)
		next, err := m.program.Skip.resume(start, start, int(end), path)
		if err != nil {
			break
		}
		m.progress.Matches++
		found.add(m.progress.Matches, m.attempt.Partition, start, int(end), path)
		limits.rows -= int(end) - start
		s.skipped += next - start - 1
		row, room = next, limits.hasRoom(found)
	}
	m.progress.Row, s.next = row, lane
}

// firstOpenLane passes over the lanes that start before a row, and then over those that are refused, but never over the last.
func (s *sweep) firstOpenLane(lane, row int) int {
	shifts, shift := s.Shifts, int32(row-s.first)
	last := len(shifts) - 1
	// Where no row lacks a lane, the distance in rows is that in lanes.
	if guess := min(lane+int(shift-shifts[lane]), last); guess > lane && shifts[guess] <= shift {
		lane = guess
	}
	for _, end := range s.Rows[lane:last] {
		if end < Refused {
			break
		}
		lane++
	}
	return lane
}

// adopt makes a lane of a complete sweep the chain's last walk, and reports whether the bitmaps agree.
func (c chain) adopt(ends [][]int32, lane int) bool {
	for i := range c {
		if !c[i].single {
			c[i].end = ends[i+1][lane] - 1
			continue
		}
		c[i].end = ends[i][lane]
		if !c[i].acceptsAll && !c[i].accepts.has(int(c[i].end-1)) {
			return false
		}
	}
	return true
}
