package rpr

import (
	"errors"
	"math/bits"
	"sort"
)

// Where steps have tests, a chain's walk keeps the History up to date, and asks it the search's own questions: how far a greedy
// run goes, and where the step after a reluctant one can begin. It still makes only first choices, so that an attempt costs
// little more than its look-ups. It also knows when no second choice could do better, which is how most attempts end.

// guardedRows is how far a walk looks for the end of a run in the guards. The search remembers longer stretches that have none.
const guardedRows = 256

// leastPrechecked is the minimum from which it pays to test a run's last required row before the others.
const leastPrechecked = 8

// stepsPerPayment lets most walks leave their few steps for a later one to count.
const stepsPerPayment = 64

// followTests is followChain where steps have tests. Its work counts against the quick search's turn, so that
// the keyed search takes over if attempts keep going over the same rows.
func (m *Matcher) followTests(limits *batchLimits) error {
	a, quick := &m.attempt, m.whole.quick
	for !m.Done() && limits.hasRoom(&m.found) && m.whole.inUse == quick && quick.credit >= 0 {
		row := m.starts.next(m.progress.Row, m.until)
		m.progress.Row = row
		if row >= m.until {
			break
		}
		if row >= a.PartitionEnd {
			m.reachPartition()
		}
		m.beginFrame(row)
		if row >= m.sweep.end {
			m.sweepFrom(row)
			if err := m.payForWalks(); err != nil {
				return err
			}
		}
		if m.sweep.next < len(m.sweep.Shifts) {
			m.followSweep(limits)
		}
		if m.progress.Row != row {
			continue
		}
		limit := min(a.FrameEnd, a.PartitionEnd)
		if m.host.SpanEnd != nil {
			limit = m.host.SpanEnd(row, limit)
		}
		m.firstHope = NoRow
		result := failed
		if m.sieves == nil || !m.siftedOut(limit) {
			result = m.walkTests(limit)
		}
		a.Steps++
		if err := m.payForWalks(); err != nil {
			return err
		}
		switch result {
		case undecided:
			return nil
		case failed:
			m.progress.Row++
			if m.firstHope >= limit {
				m.progress.Row = m.firstStartReaching(m.firstHope)
			}
		case succeeded:
			length, err := m.report(m.chain.collect(&m.found.Segments, row), false)
			if err != nil {
				return err
			}
			limits.rows -= length
		}
		m.sweep.skipped += m.progress.Row - row - 1
	}
	return nil
}

// payForWalks counts the steps made, and returns an error that the History has met meanwhile.
func (m *Matcher) payForWalks() error {
	if m.walkError == nil && m.attempt.Steps < stepsPerPayment {
		return nil
	}
	return m.pay()
}

func (m *Matcher) pay() error {
	err := m.walkError
	if err == nil {
		err = m.whole.quick.payHistory()
	}
	m.walkError = nil
	if err == nil || errors.Is(err, errOutOfCredit) {
		return nil
	}
	return err
}

// firstStartReaching returns the first row after the attempt's whose span holds a row, or that row.
//
// This is how a rule such as "more than 1,200 within two hours" passes over its start rows. If the sum from one start
// first exceeds that after five hours, no start in the next three can do it in time.
func (m *Matcher) firstStartReaching(row int) int {
	from := m.attempt.Start + 1
	switch {
	case row == m.attempt.PartitionEnd && !m.open:
		return min(row, m.until)
	case m.host.InSpan == nil || row < from:
		return from
	}
	row = min(row, m.attempt.PartitionEnd-1)
	return min(from+sort.Search(row-from, func(i int) bool { return m.host.InSpan(from+i, row) }), m.until)
}

// walkTests follows the first choice of every step. The outcome is undecided if the search must make the attempt.
func (m *Matcher) walkTests(limit int) outcome {
	history, row := m.host.History, m.attempt.Start
	// In an open partition, running out of rows decides nothing. Nor does a refusal, once an earlier step has another choice.
	atLimit := failed
	if m.open && limit >= m.knownEnd() {
		limit, atLimit = m.knownEnd(), undecided
	}
	history.Begin(&m.attempt)
	refused, passed := failed, NoRow // what a refusal means now; and a row that is known to pass the next step's test
	for i := range m.chain {
		step := &m.chain[i]
		switch from := row; {
		case !step.single:
			var result outcome
			row, passed, result = m.walkRun(i, row, limit, refused, atLimit)
			if result != succeeded {
				return result
			}
			if step.reluctant || row-from > step.leaf.min {
				refused = undecided
			}
		case row >= limit:
			return max(refused, atLimit)
		case !step.accepts.has(row):
			return refused
		case step.role.tests() && row != passed:
			row = m.takeRun(step, row, row+1)
			if row == from {
				return refused
			}
		default:
			row++
			if step.recorded {
				history.Add(step.leaf.variable, from, row)
			}
		}
		step.end = int32(row)
	}
	if row > limit {
		return undecided
	}
	return succeeded
}

// knownEnd returns the end of the rows that a walk may take, whatever its limit.
func (m *Matcher) knownEnd() int {
	if m.open {
		return m.attempt.PartitionEnd - m.chainMargin
	}
	return m.attempt.PartitionEnd
}

// walkRun takes the preferred rows of a quantified step, and returns their end.
func (m *Matcher) walkRun(place, row, limit int, refused, atLimit outcome) (end, passed int, result outcome) {
	step := &m.chain[place]
	least, most := row+step.leaf.min, min(row+step.max, limit)
	if !step.acceptsAll {
		most = min(most, m.rows.variables[step.leaf.variable].runEnd(row))
	}
	switch {
	case most < least && most >= limit:
		return row, NoRow, max(refused, atLimit)
	case most < least:
		return row, NoRow, refused
	case !step.reluctant:
		if place+1 < len(m.chain) && m.chain[place+1].fades && m.chain[place+1].leaf.min > 0 {
			if first, _ := m.firstEndOf(place, row, least, most, limit); first == NoRow && (most < limit || atLimit == failed) {
				return row, NoRow, failed
			}
		}
		end, result = m.walkGreedy(step, row, most, refused)
		if end >= limit && atLimit == undecided {
			result = undecided
		}
		return end, NoRow, result
	}
	end, passed = least, NoRow
	if place+1 < len(m.chain) {
		end, passed = m.firstEndOf(place, row, least, most, limit)
	}
	switch {
	case end == NoRow && most >= limit && m.chain[place+1].independent:
		return row, NoRow, atLimit
	case end == NoRow && most >= limit:
		return row, NoRow, max(refused, atLimit)
	case end == NoRow:
		return row, NoRow, refused
	case end > most || step.leaf.items != nil || m.takeRun(step, row, end) < end:
		return row, NoRow, undecided
	}
	return end, passed, succeeded
}

// walkGreedy takes as many rows as pass, up to most.
func (m *Matcher) walkGreedy(step *link, row, most int, refused outcome) (end int, result outcome) {
	history, least := m.host.History, row+step.leaf.min
	if step.leaf.min >= leastPrechecked && step.role.tests() && !m.sweep.hasNext(m.attempt.Start) {
		// Indexed tests raise no error, so the order makes no difference, and the last is the likeliest to fail.
		history.Add(step.leaf.variable, row, least-1)
		if m.takeRun(step, least-1, least) < least {
			return row, refused
		}
		history.Rewind(row)
	}
	end = m.takeRun(step, row, most)
	switch {
	case end < least:
		return row, refused
	case step.exits.has(end):
		return end, succeeded
	}
	return end, undecided
}

// noteError keeps an error for the end of the walk. No test raises one here, but the statement may have been cancelled.
func (m *Matcher) noteError(err error) {
	if err != nil {
		m.walkError = err
	}
}

// takeRun gives a step some rows, as far as they pass its test, and returns their end.
func (m *Matcher) takeRun(step *link, from, to int) int {
	if step.role.tests() && from < to {
		var err error
		to, err = m.host.History.Take(step.leaf.variable, from, to)
		m.noteError(err)
	} else if step.recorded {
		m.host.History.Add(step.leaf.variable, from, to)
	}
	return to
}

// firstEndOf returns the first position from least to most at which the step after a reluctant run may begin.
// That is NoRow if there is none, and more than most if the walk cannot tell.
func (m *Matcher) firstEndOf(place, row, least, most, limit int) (end, passed int) {
	step, next := &m.chain[place], &m.chain[place+1]
	if !next.role.tests() || next.leaf.min == 0 {
		for at := least; at <= min(most, least+guardedRows); at += 64 {
			if exits := step.exits.window(at); exits != 0 {
				return at + bits.TrailingZeros64(exits), NoRow
			}
		}
		return most + 1, NoRow
	}
	q := &m.question
	q.Run, q.Variable, q.Last, q.Unknown = m.program.runs[step.leaf.variable], next.leaf.variable, false, 0
	q.Begin, q.From, q.To = row, least, min(most+1, limit)
	if q.From >= q.To {
		return NoRow, NoRow
	}
	to := q.To
	if next.fades {
		q.To = m.knownEnd()
	}
	end, sure, err := m.host.History.Seek(q)
	m.noteError(err)
	if next.fades && (end == NoRow || end >= to) {
		m.firstHope = end
		if end == NoRow {
			m.firstHope = q.To
		}
		return NoRow, NoRow
	}
	if sure && next.single {
		return end, end
	}
	return end, NoRow
}
