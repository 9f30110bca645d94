package aggregate

import (
	"math/bits"

	"github.com/minidb/minidb/internal/value/vector"
)

// shortRange is the most rows that are always folded one by one. That is also how PostgreSQL rounds floats.
const shortRange = 32

// foldRanges evaluates a fold over ranges in amortised constant time. A range that is short, that has not been
// read before, or that extends the one before it is folded directly. The others are looked up in an index.
type foldRanges[S any] struct {
	fold    fold[S]
	args    []*vector.Vector
	n       int
	cursors []foldCursor[S] // one for each part of a frame
	index   foldIndex[S]
	sums    prefixSums

	states, partStates []S
}

// foldCursor is the range that was folded last, and the end of all that have been folded directly.
type foldCursor[S any] struct {
	state               S
	start, end, reached int32
}

func (r *foldRanges[S]) Load(columns []*vector.Vector, n int) {
	r.args, r.n, r.cursors, r.index.built, r.sums.tried = columns, n, r.cursors[:0], false, false
}

func (r *foldRanges[S]) Eval(parts []Spans, out *vector.Vector) error {
	return r.fold.finish(r.foldFrames(parts), out)
}

func (r *foldRanges[S]) Accumulate(parts []Spans, into Accumulator, groups []int32) error {
	targets, states := into.(*foldAccumulator[S]).states, r.foldFrames(parts)
	for i, group := range groups {
		r.fold.merge(&targets[group], &states[i])
	}
	return nil
}

func (r *foldRanges[S]) foldFrames(parts []Spans) []S {
	r.cursors = grown(r.cursors, len(parts))
	r.states = vector.Sized(r.states, len(parts[0].Starts))
	r.foldPart(r.states, parts[0], &r.cursors[0])
	for p := 1; p < len(parts); p++ {
		r.partStates = vector.Sized(r.partStates, len(r.states))
		r.foldPart(r.partStates, parts[p], &r.cursors[p])
		for i := range r.states {
			r.fold.merge(&r.states[i], &r.partStates[i])
		}
	}
	return r.states
}

func (r *foldRanges[S]) foldPart(states []S, spans Spans, c *foldCursor[S]) {
	if summing, ok := r.fold.(summingFold[S]); ok && r.sums.prepare(r.args[0]) {
		summing.subtractPrefixes(states, r.sums.sums, spans, r.args[0].Scale)
		return
	}
	var empty S
	for i, start := range spans.Starts {
		end := spans.Ends[i]
		if end <= start {
			states[i] = empty
			continue
		}
		if start != c.start || end < c.end {
			c.state, c.start, c.end = empty, start, start
		}
		switch {
		case end == c.end:
		case min(end, c.reached)-c.end <= shortRange:
			r.fold.addRange(&c.state, r.args, int(c.end), int(end))
			c.reached = max(c.reached, end)
		default:
			if !r.index.built {
				r.index.build(r.fold, r.args, r.n)
			}
			r.index.lookUp(r.fold, &c.state, int(start), int(end-1))
		}
		states[i], c.end = c.state, end
	}
}

// foldIndex gives the state of a range longer than a block by three merges. It is a disjoint sparse table over
// blocks of rows, with the states from every row to both ends of its block.
type foldIndex[S any] struct {
	built            bool
	prefixes, suffix []S
	// Level l of the table cuts the blocks into stretches of 2^l. An even stretch holds the states from each
	// block to its end, and an odd one those from its start to each block.
	table  []S
	blocks int
}

func (x *foldIndex[S]) build(f fold[S], args []*vector.Vector, n int) {
	x.prefixes, x.suffix = grown(x.prefixes[:0], n), grown(x.suffix[:0], n)
	for row := range n {
		if row%shortRange != 0 {
			x.prefixes[row] = x.prefixes[row-1]
		}
		f.addRange(&x.prefixes[row], args, row, row+1)
	}
	for row := n - 1; row >= 0; row-- {
		f.addRange(&x.suffix[row], args, row, row+1)
		if (row+1)%shortRange != 0 && row+1 < n {
			f.merge(&x.suffix[row], &x.suffix[row+1])
		}
	}
	x.blocks = (n + shortRange - 1) / shortRange
	levels := bits.Len(uint(x.blocks))
	x.table = vector.Sized(x.table, levels*x.blocks)
	for level := range levels {
		x.buildLevel(f, x.table[level*x.blocks:][:x.blocks], 1<<level)
	}
	x.built = true
}

func (x *foldIndex[S]) buildLevel(f fold[S], states []S, stretch int) {
	for middle := stretch; middle < len(states); middle += 2 * stretch {
		states[middle-1], states[middle] = x.suffix[(middle-1)*shortRange], x.suffix[middle*shortRange]
		for block := middle - 2; block >= middle-stretch; block-- {
			states[block] = x.suffix[block*shortRange]
			f.merge(&states[block], &states[block+1])
		}
		for block := middle + 1; block < min(middle+stretch, len(states)); block++ {
			states[block] = states[block-1]
			f.merge(&states[block], &x.suffix[block*shortRange])
		}
	}
}

// lookUp sets state to that of the rows first to last, which lie in different blocks.
func (x *foldIndex[S]) lookUp(f fold[S], state *S, first, last int) {
	*state = x.suffix[first]
	switch low, high := first/shortRange+1, last/shortRange-1; {
	case low == high:
		f.merge(state, &x.suffix[low*shortRange])
	case low < high:
		level := x.table[(bits.Len(uint(low^high))-1)*x.blocks:]
		f.merge(state, &level[low])
		f.merge(state, &level[high])
	}
	f.merge(state, &x.prefixes[last])
}

// summingFold is a fold whose state follows from the count and the sum of the lanes.
type summingFold[S any] interface {
	subtractPrefixes(states []S, sums []int64, spans Spans, scale int8)
}

// prefixSums holds the sum of the lanes before each row, where no sum of them can overflow.
type prefixSums struct {
	sums          []int64
	tried, usable bool
}

func (p *prefixSums) prepare(v *vector.Vector) bool {
	if p.tried {
		return p.usable
	}
	p.tried, p.usable = true, false
	if !v.IsNarrow() {
		return false
	}
	p.sums = vector.Sized(p.sums, v.Len()+1)
	var sum, magnitude int64
	after := p.sums[1:][:v.Len()]
	for row, lane := range v.Data {
		sum += lane
		magnitude |= lane ^ lane>>63
		after[row] = sum
	}
	p.sums[0] = 0
	p.usable = bits.Len64(uint64(magnitude))+bits.Len(uint(v.Len())) < 63
	return p.usable
}
