package rpr

import (
	"cmp"
	"slices"
)

// A sieve serves a step whose row a later step reads. Take a dip, and then a rebound from that dip:
//
//	PATTERN (top gap*? dip gap*? rebound) DEFINE dip AS price < top.price - 1, rebound AS price > dip.price + 3
//
// An attempt that finds no rebound tries every other dip, and so does the next attempt. But whether a row has a rebound,
// and where, does not depend on the top. So once that has proved slow, each row is asked once, and those without one
// stop being exits of the gap. Under a span, a row becomes an exit again when the attempts' limit passes its rebound.
type sieve struct {
	sievePlan
	exits   bitmap  // of the gap, that can lead to a match within the limit reached
	hopeful bitmap  // those that can within some limit
	soonest []int32 // for each row, the least such limit of any exit from there on

	readers requirement // the rows that the reader may take
	later   *sieve      // the reader's own, if it has one

	// The rows that become exits at a limit form a list. Each entry is a row plus one, and zero ends the list.
	firstDue, nextDue []int32
	reached           int     // the greatest limit so far
	empty             stretch // that is known to have no exit
}

// sievePlan names the steps of a sequence that a sieve is about.
type sievePlan struct {
	gap, step, reader *node
	known             uint64 // the parts of the history that the step's row alone determines
}

// maxSieveTurns bounds the look-ups for one row. Stopping early only keeps a row that could have gone.
const maxSieveTurns = 8

// planSieves returns the sieves that a pattern can have, from the last step to the first.
func (p *Program) planSieves() (plans []sievePlan) {
	steps := p.sequence()
	for i := len(steps) - 2; i > 0 && !p.Labelled; i-- {
		gap := cmp.Or(steps[i-1].choice, steps[i-1])
		if gap.op != Row || gap.min == gap.max || !steps[i].isSingleRow() {
			continue
		}
		known := p.Variables[steps[i].variable].Overwrites
		for _, later := range steps[i+1:] {
			known &^= later.writes
			if later.testsWithout(^known) {
				plans = append(plans, sievePlan{gap, steps[i], later, known})
				break
			}
		}
	}
	return plans
}

// testsWithout reports whether n must take a row, and can test it in part without some parts of the history.
func (n *node) testsWithout(unknown uint64) bool {
	return n.op == Row && n.min > 0 && slices.ContainsFunc(n.conjuncts, func(reads uint64) bool { return reads&unknown == 0 })
}

// canSift reports whether the block may have sieves. They spare tests, so none must be able to raise an error.
func (w *worker) canSift() bool {
	return w.program.sieves != nil && w.rows.strongest == Indexed && !w.rows.Exhaustive
}

// sift makes the block's sieves, and puts them in the place of the guards that they narrow.
func (w *worker) sift(g *guards) error {
	for _, plan := range w.program.sieves {
		s := w.newSieve(plan, g.exits[plan.gap.leaf])
		for partition := range len(w.rows.Partitions) - 1 {
			if err := w.siftPartition(s, partition); err != nil {
				return err
			}
		}
		for row := w.rows.count - 2; row >= 0; row-- {
			s.soonest[row] = min(s.soonest[row], s.soonest[row+1])
		}
		s.admit(w.limit)
		w.sieves, g.exits[plan.gap.leaf] = append(w.sieves, s), s.exits
	}
	return nil
}

func (w *worker) newSieve(plan sievePlan, guard bitmap) *sieve {
	s := &sieve{
		sievePlan: plan, exits: w.rows.slab.take(), hopeful: w.rows.slab.take(),
		readers:  requirement{rows: w.rows.variables[plan.reader.variable].accepts},
		firstDue: make([]int32, w.rows.count+1), nextDue: make([]int32, w.rows.count),
		soonest: slices.Repeat([]int32{noGoal}, w.rows.count),
	}
	copy(s.exits, guard)
	copy(s.hopeful, guard)
	for _, later := range w.sieves {
		if later.step == plan.reader {
			s.later, s.readers.rows = later, later.hopeful
		}
	}
	return s
}

func (w *worker) siftPartition(s *sieve, partition int) error {
	start, end := int(w.rows.Partitions[partition]), int(w.rows.Partitions[partition+1])
	attempt := Attempt{Partition: partition, PartitionStart: start, PartitionEnd: end, FrameEnd: end}
	// In an open partition, any row may find its reader among those that cannot be tested yet.
	known, latest := end, noGoal
	if partition >= w.rows.firstOpen() {
		known = end - w.program.farthestAhead
		latest = known
	}
	// The position before the first row is also the end of the partition before, so it stays.
	for row := s.exits.next(start+1, known); row < known; row = s.exits.next(row+1, known) {
		attempt.FrameStart, attempt.Start = row, row
		w.host.History.Begin(&attempt)
		w.host.History.Add(s.step.variable, row, row+1)
		due, err := w.leastLimit(s, row+1, known)
		if err != nil {
			return err
		}
		s.postpone(row, min(due, latest))
		attempt.Steps++
		if attempt.Steps > pollSteps {
			w.steps, attempt.Steps = w.steps+int64(attempt.Steps), 0
			if err := w.poll(); err != nil {
				return err
			}
		}
	}
	w.steps += int64(attempt.Steps)
	return w.pollAt(partition)
}

// leastLimit returns a limit below which no match can go on from the history's one row, or noGoal if none can with the rows up to end.
func (w *worker) leastLimit(s *sieve, begin, end int) (int, error) {
	v, q := s.reader.variable, &w.question
	*q = Question{Run: w.program.runs[v], Variable: v, Unknown: ^s.known, Begin: begin, To: end}
	q.From = s.readers.next(begin, w.rows.count)
	for turn := 0; turn < maxSieveTurns && q.From < end; turn++ {
		row, _, err := w.host.History.Seek(q)
		if row == NoRow || err != nil {
			return noGoal, err
		}
		q.From = s.readers.next(row, w.rows.count)
		if q.From == row {
			break
		}
	}
	switch {
	case q.From >= end:
		return noGoal, nil
	case s.later != nil:
		return int(s.later.soonest[q.From]), nil
	}
	return q.From + 1, nil
}

// postpone takes a row out of the exits until attempts have a limit.
func (s *sieve) postpone(row, limit int) {
	s.exits.unset(row)
	s.soonest[row] = int32(limit)
	if limit == noGoal {
		s.hopeful.unset(row)
		return
	}
	s.nextDue[row], s.firstDue[limit] = s.firstDue[limit], int32(row+1)
}

// siftedOut brings the sieves up to the attempt's limit, and reports whether one leaves it no way through.
func (w *worker) siftedOut(limit int) bool {
	mayGrow := w.open && limit+w.program.farthestAhead >= w.attempt.PartitionEnd
	for _, s := range w.sieves {
		s.admit(limit)
		if !mayGrow && !s.hasExit(w.attempt.Start, limit) {
			return true
		}
	}
	return false
}

// admit makes exits of the rows that can lead to a match within a limit.
func (s *sieve) admit(limit int) {
	for ; s.reached < limit; s.reached++ {
		for entry := s.firstDue[s.reached+1]; entry != 0; entry = s.nextDue[entry-1] {
			s.exits.set(int(entry - 1))
			if s.empty.has(int(entry - 1)) {
				s.empty.to = entry - 1
			}
		}
	}
}

// hasExit reports whether the gap can end anywhere from start up to limit.
func (s *sieve) hasExit(start, limit int) bool {
	from := start
	if s.empty.has(start) {
		from = min(int(s.empty.to), limit)
	}
	s.empty = stretch{int32(start), int32(s.exits.next(from, limit))}
	return int(s.empty.to) < limit
}

func (s *sieve) footprint() int64 { return 4 * int64(len(s.firstDue)+len(s.nextDue)+len(s.soonest)) }
