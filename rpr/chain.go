package rpr

import (
	"cmp"
	"math/bits"
	"slices"
)

// chain matches a plain sequence of quantified variables, the commonest kind of pattern. This file serves it where bitmaps
// say everything, and chain_history.go where steps have tests.
//
// Guards make the first choice of each step almost always the right one, so a chain keeps no stack. For each step it takes
// one word of the bitmaps, and reads the preferred length off it: the highest admitted bit if the step is greedy, else the lowest.
// An attempt costs a few instructions a step. One that needs a second choice, or a run longer than a word, is left to the search.
type chain []link

type link struct {
	leaf               *node
	accepts, exits     bitmap
	tooShort           uint64 // the lengths below the minimum
	max                int
	reluctant          bool
	single, acceptsAll bool
	// independent is set if the step's test reads no row since the first quantified step, and all of those are reluctant.
	// A walk then gets here as early as any path could, so if the step finds no row, no other path finds one.
	independent     bool
	role            Role
	followsFirstRun bool  // the step before is the first with a choice of lengths
	fades           bool  // see History.FadesWithStart
	recorded        bool  // some later test may read the step's rows
	end             int32 // where the step ended in the last walk
}

// windowRows is the most rows that a chain looks at: a word holds the position before each, and one more.
const windowRows = 63

// Chained reports whether the pattern takes the chain's route.
func (p *Program) Chained() bool {
	isLink := func(step *node) bool {
		// A choice is a link only so that attempts which it cannot complete need no search.
		isChoice := step.choice != nil && step.reluctant && step.reads == 0 && p.root.reads != 0
		return isChoice || step.op == Row && step.min <= windowRows
	}
	return p.uses(Chains) && !p.Seek && !p.Timeouts && all(p.sequence(), isLink)
}

func (p *Program) sequence() []*node {
	if p.root.op == Sequence {
		return p.root.items
	}
	return []*node{p.root}
}

func newChain(p *Program) (c chain) {
	var written uint64
	runs, earliest := 0, true
	for _, step := range p.sequence() {
		step = cmp.Or(step.choice, step)
		earliest = earliest && step.reads&written == 0
		c = append(c, link{
			leaf: step, tooShort: 1<<step.min - 1, max: step.max, reluctant: step.reluctant, single: step.isSingleRow(), independent: earliest,
			followsFirstRun: runs == 1 && c[len(c)-1].leaf.min < c[len(c)-1].max,
		})
		if step.min < step.max {
			runs++
		}
		earliest = earliest && (step.reluctant || step.min == step.max)
		if runs > 0 {
			written |= step.writes
		}
	}
	return c
}

// followChain makes attempts until the batch is full or the chain does not decide one.
func (m *Matcher) followChain(limits *batchLimits) error {
	if m.rows.strongest == Plain {
		m.followBitmaps(limits)
		return nil
	}
	return m.followTests(limits)
}

// followBitmaps keeps the scan's state in local variables, since an attempt costs less than storing them would.
func (m *Matcher) followBitmaps(limits *batchLimits) {
	c, partitions, stop := m.chain, m.rows.Partitions, m.chainStop()
	row, number, partition := m.progress.Row, m.progress.Matches, m.attempt.Partition
	limited := m.host.FrameEnd != nil || m.host.SpanEnd != nil
	for row < stop && limits.hasRoom(&m.found) {
		row = m.starts.next(row, stop)
		if row == stop {
			break
		}
		for row >= int(partitions[partition+1]) {
			partition, number = partition+1, 0
		}
		end, ok := c.walk(row, int(partitions[partition+1]))
		if limited {
			var result outcome
			end, result = m.walkWithinLimit(row, end, int(partitions[partition+1]), ok)
			if result == failed {
				row++
				continue
			}
			ok = result == succeeded
		}
		if !ok {
			break
		}
		found := c.collect(&m.found.Segments, row)
		next, err := m.program.Skip.resume(row, row, end, found)
		if err != nil {
			break
		}
		number++
		m.found.add(number, partition, row, end, found)
		limits.rows -= end - row
		row = next
	}
	if partition != m.attempt.Partition {
		m.enterPartition(partition)
	}
	m.progress.Row, m.progress.Matches = row, number
}

// chainStop returns the first row that the chain may not attempt: it must not see the end of an open partition.
func (m *Matcher) chainStop() int {
	if m.rows.Open == 0 {
		return m.until
	}
	open := max(m.rows.firstOpen(), m.attempt.Partition)
	margin := windowRows*len(m.chain) + m.chainMargin + 1
	return min(m.until, max(int(m.rows.Partitions[open+1])-margin, int(m.rows.Partitions[open])))
}

// walkWithinLimit decides an attempt that a frame or a span limits, given how the walk without that limit went.
func (m *Matcher) walkWithinLimit(start, end, limit int, walked bool) (int, outcome) {
	if m.host.FrameEnd != nil {
		limit = m.host.FrameEnd(start, limit)
	}
	if walked {
		// The best match of all is also the best in a span that holds it, and then the span's end need not be found.
		// Nor need it if no shorter match exists.
		if end <= limit && (m.host.InSpan == nil || end == start || m.host.InSpan(start, end-1)) {
			return end, succeeded
		}
		if m.chain.endsEarliest() || m.chain.cannotMatch(start, end-1) {
			return end, failed
		}
	}
	if m.host.SpanEnd != nil {
		limit = m.host.SpanEnd(start, limit)
	}
	end, walked = m.chain.walk(start, limit)
	switch {
	case walked:
		return end, succeeded
	case m.chain.cannotMatch(start, limit):
		return end, failed
	}
	return end, undecided
}

// endsEarliest reports whether no match ends before that of a walk. It holds if no step is greedy, since each then stops
// at the first viable position after one that no other match has passed.
func (c chain) endsEarliest() bool {
	for i := range c {
		if !c[i].reluctant && c[i].leaf.min < c[i].max {
			return false
		}
	}
	return true
}

// load reports whether the chain can serve a block. It cannot if a test may raise an error, which must come in the search's order.
func (c chain) load(w *worker, g *guards, choices []Variable) bool {
	r := &w.rows
	var laterReads uint64
	for i := len(c) - 1; i >= 0; i-- {
		step, v := &c[i], c[i].leaf.variable
		if step.leaf.items != nil && !slices.Contains(choices, v) {
			return false
		}
		step.accepts, step.acceptsAll = r.variables[v].accepts, r.variables[v].runEnd(0) >= r.count
		step.exits, step.role = g.exits[step.leaf.leaf], r.variables[v].role
		step.recorded = step.role != Plain && laterReads != 0
		step.fades = step.followsFirstRun && step.role == Indexed && w.host.FrameEnd == nil && w.host.History.FadesWithStart(v, i == 1)
		laterReads |= step.leaf.reads
	}
	return c != nil && r.strongest != Tested
}

// walk follows the first choice of every step, and reports whether that leads to a match, and where that ends.
func (c chain) walk(row, limit int) (end int, ok bool) {
	for i := range c {
		step := &c[i]
		if step.single {
			if row >= limit || !step.accepts.has(row) {
				return row, false
			}
			row++
			step.end = int32(row)
			continue
		}
		most := min(step.max, limit-row)
		if !step.acceptsAll {
			most = min(most, bits.TrailingZeros64(^step.accepts.window(row)))
		}
		if most > windowRows {
			if !step.reluctant {
				return row, false
			}
			most = windowRows
		}
		lengths := step.exits.window(row) & (2<<(uint(most)&63) - 1) &^ step.tooShort
		if lengths == 0 {
			return row, false
		}
		if step.reluctant {
			row += bits.TrailingZeros64(lengths)
		} else {
			row += bits.Len64(lengths) - 1
		}
		step.end = int32(row)
	}
	return row, true
}

// cannotMatch reports whether an attempt surely fails. It follows all choices at once, as a set of positions.
func (c chain) cannotMatch(start, limit int) bool {
	if limit-start > windowRows {
		return false
	}
	reached, inside := uint64(1), uint64(1)<<(uint(limit-start)&63)-1
	for i := range c {
		accepts := c[i].accepts.window(start) & inside
		for range c[i].leaf.min {
			reached = (reached & accepts) << 1
		}
		if c[i].leaf.min < c[i].max {
			// Adding sends a carry from each position through the run of accepted rows that begins there:
			// 00010 + 01110 = 10000, which differs from 01110 in the positions 11110.
			reached |= (reached&accepts + accepts) ^ accepts
		}
	}
	return reached == 0
}

// collect adds the segments of the last walk to a list.
func (c chain) collect(segments *[]Segment, start int) (found path) {
	first := len(*segments)
	room := slices.Grow(*segments, len(c))[:first+len(c)]
	next, end := first, c[len(c)-1].end
	// A step that took no rows is written too, and then overwritten: that costs less than a mispredicted branch.
	for i := len(c) - 1; i >= 0; i-- {
		from, leaf, s := int32(start), c[i].leaf, &room[next]
		if i > 0 {
			from = c[i-1].end
		}
		s.From, s.To, s.Next, s.Variable, s.Excluded = from, end, found.head, leaf.variable, leaf.excluded
		taken := (from - end) >> 31 // all ones or zero
		found.head += (int32(next) - found.head) & taken
		next -= int(taken)
		if leaf.skipTo != PastLastRow && end > from {
			found.afterTarget = leaf.target(from, end, found.afterTarget)
		}
		end = from
	}
	*segments = room[:next]
	if next > first {
		found.last = int32(first)
	}
	return found
}
