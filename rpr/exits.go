package rpr

import (
	"math/bits"
	"slices"
)

// This file finds where a run should end. An exit is a position that the guards admit and the memo has not seen fail.
// An end is an exit whose row may also pass the test of a variable that follows, which the History finds in its indexes.
// Each of the two jumps to its next candidate in turn, until they agree.

// firstEnd returns the least end from least to most, or more than most. The history holds the run's rows before begin.
func (s *search) firstEnd(e *edge, begin, least, most int) (int, error) {
	followers, known := s.followers(e)
	for {
		exit := s.firstExit(e, least, most)
		if followers == nil || exit > most || exit >= known && s.admitsLimit() {
			return exit, nil
		}
		if exit >= known {
			return most + 1, nil
		}
		to := min(most+1, known)
		for _, follower := range followers {
			row, err := s.seekFollower(e, follower, begin, exit, to, false)
			if err != nil {
				return 0, err
			}
			if row != NoRow {
				to = row
			}
		}
		if to > most {
			return to, nil
		}
		if to < known && s.isExit(e, to) {
			s.notePassed(followers, to)
			return to, nil
		}
		least = to
	}
}

// lastEnd returns the greatest end from least to most, or less than least. The history holds none of the run's rows.
func (s *search) lastEnd(e *edge, begin, least, most int) (int, error) {
	followers, known := s.followers(e)
	if followers != nil && !s.admitsLimit() {
		most = min(most, known-1)
	}
	for {
		exit := s.lastExit(e, least, most)
		if followers == nil || exit < least || exit >= known {
			return exit, nil
		}
		most = least - 1
		for _, follower := range followers {
			row, err := s.seekFollower(e, follower, begin, most+1, exit+1, true)
			if err != nil {
				return 0, err
			}
			most = max(most, row)
		}
		if most < least {
			return most, nil
		}
		if s.isExit(e, most) {
			s.notePassed(followers, most)
			return most, nil
		}
	}
}

// notePassed spares the next step its test of a row, if the History was sure of it.
func (s *search) notePassed(followers []*edge, row int) {
	if s.sure && len(followers) == 1 {
		s.passed = passedRow{followers[0], row}
	}
}

// passedRow is a row that is known to pass the test of an edge, after the path that is on the stack.
type passedRow struct {
	edge *edge
	row  int
}

// admitsLimit reports whether a position with no row to test may still be worth reaching.
func (s *search) admitsLimit() bool { return s.open || s.partial }

// followers returns the edges of which one must take the row after a run, if some have tests, and the first row that they cannot test.
func (s *search) followers(e *edge) (followers []*edge, known int) {
	if s.rows.strongest < Indexed || !s.program.uses(Runs) {
		return nil, 0
	}
	followers, known = s.graph.followersOf(e), s.limit
	if len(followers) == 0 {
		return nil, 0
	}
	for i := 0; s.open && i < len(followers); i++ {
		known = min(known, s.judged(followers[i].variable))
	}
	return followers, known
}

// seekFollower returns the first or the last row of a range that an edge may take after a run, or NoRow.
func (s *search) seekFollower(e, follower *edge, begin, from, to int, last bool) (int, error) {
	rows := &s.rows.variables[follower.variable]
	if rows.role.tests() {
		return s.seek(e, distantStep{variable: follower.variable}, begin, from, to, last)
	}
	row := to - 1
	if !last {
		row = rows.accepts.next(from, to)
		s.fuel -= (row - from) >> 6
	}
	if row < from || row >= to {
		return NoRow, nil
	}
	return row, nil
}

func (s *search) seek(e *edge, step distantStep, begin, from, to int, last bool) (int, error) {
	if from >= to {
		return NoRow, nil
	}
	q := &s.question
	q.Run, q.Variable, q.Unknown = s.program.runs[e.variable], step.variable, step.unknown
	q.Begin, q.From, q.To, q.Last = begin, from, to, last
	row, sure, err := s.host.History.Seek(q)
	if err != nil {
		return NoRow, err
	}
	s.attempt.Steps++
	s.sure = sure
	return row, s.payHistory()
}

// latestExit returns a position after which a run need not end, since a later step would find no row.
//
// In `seen gap*? carted gap*? bought`, bought reads only seen. Once the first cart has led nowhere, the last row that passes
// bought tells whether any other cart can do better. Without that, each start would try every later cart.
func (s *search) latestExit(e *edge, begin int) (int, error) {
	latest := s.limit
	// A test that may raise an error must not be avoided, and rows that have not come may pass any.
	if s.rows.strongest != Indexed || s.admitsLimit() && (s.partial || s.limit+s.program.farthestAhead >= s.attempt.PartitionEnd) {
		return latest, nil
	}
	for _, step := range slices.Backward(s.graph.distantSteps(e)) {
		if s.rows.variables[step.variable].role != Indexed {
			continue
		}
		var err error
		latest, err = s.seek(e, step, begin, begin, latest, true)
		if latest == NoRow || err != nil {
			return NoRow, err
		}
	}
	return latest, nil
}

// exitWord returns one word of the exits of an edge.
func (s *search) exitWord(e *edge, word int) uint64 {
	admitted := s.exits[e.leaf.leaf][word]
	if s.graph.states[e.next].epoch != s.memo.epoch {
		return admitted
	}
	return admitted &^ s.failedWord(e.next, word)
}

func (s *search) isExit(e *edge, at int) bool { return s.exitWord(e, at>>6)>>(at&63)&1 != 0 }

// lastExit returns the greatest exit from least to most, or less than least.
func (s *search) lastExit(e *edge, least, most int) int {
	for at := most; at >= least; {
		if below := s.exitWord(e, at>>6) << (63 - at&63); below != 0 {
			at -= bits.LeadingZeros64(below)
			s.noteRuledOut(e.next, max(at+1, least), most+1)
			return at
		}
		at = at&^63 - 1
		if known := s.ruledOut(e.next); known.has(at) {
			at = int(known.from) - 1
		}
		s.fuel--
	}
	s.noteRuledOut(e.next, least, most+1)
	return least - 1
}

// firstExit returns the least exit from least to most, or more than most.
func (s *search) firstExit(e *edge, least, most int) int {
	for at := least; at <= most; {
		if above := s.exitWord(e, at>>6) >> (at & 63); above != 0 {
			at += bits.TrailingZeros64(above)
			s.noteRuledOut(e.next, least, min(at, most+1))
			return at
		}
		at = at | 63 + 1
		if known := s.ruledOut(e.next); known.has(at) {
			at = int(known.to)
		}
		s.fuel--
	}
	s.noteRuledOut(e.next, least, most+1)
	return most + 1
}
