package rpr

import (
	"math/bits"
	"slices"
)

// chain matches a plain sequence of quantified variables, the commonest kind of pattern, inside one word of rows.
// Guards make the first choice of each step almost always the right one, so it keeps no stack.
// Whatever it cannot decide is left to the search.
type chain []link

type link struct {
	leaf               *node
	accepts, exits     bitmap
	tooShort           uint64 // the lengths below the minimum
	max                int
	reluctant          bool
	single, acceptsAll bool
	end                int32 // where the step ended in the last walk
}

// windowRows is the most rows that a chain looks at: a word holds the position before each, and one more.
const windowRows = 63

// newChain returns nil for any other kind of pattern.
func newChain(p *Program) chain {
	steps := []*node{p.root}
	if p.root.op == Sequence {
		steps = p.root.items
	}
	var c chain
	for _, step := range steps {
		if step.op != Row || step.min > windowRows || !p.uses(Chains) {
			return nil
		}
		c = append(c, link{leaf: step, tooShort: 1<<step.min - 1, max: step.max, reluctant: step.reluctant, single: step.min == 1 && step.max == 1})
	}
	return c
}

// endsEarliest reports whether no match ends before that of a walk. It holds if no step is greedy, since each then stops
// at the first viable position after one that no other match has passed.
func (c chain) endsEarliest() bool {
	return !slices.ContainsFunc(c, func(step link) bool { return !step.reluctant && step.leaf.min < step.max })
}

func (c chain) load(r *rows, g *guards) {
	for i := range c {
		v := c[i].leaf.variable
		c[i].accepts, c[i].acceptsAll, c[i].exits = r.variables[v].accepts, r.Accepts[v] == nil, g.exits[c[i].leaf.leaf]
	}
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

// hopeless reports whether an attempt surely fails. It follows all choices at once, as a set of positions.
func (c chain) hopeless(start, limit int) bool {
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
			// Adding sends a carry from each position through the run of accepted rows that begins there.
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
	if *segments = room[:next]; next > first {
		found.last = int32(first)
	}
	return found
}
