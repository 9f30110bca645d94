package aggregate

import "github.com/minidb/minidb/internal/value/vector"

// counting is the method of count, whose ranges need no rows.
type counting struct{ folding[int64] }

func (counting) newRanges() Ranges { return countRanges{} }

type countFold struct{}

func (countFold) add(states []int64, groups []int32, _ []*vector.Vector) {
	for _, group := range groups {
		states[group]++
	}
}

func (countFold) addRange(state *int64, _ []*vector.Vector, from, to int) { *state += int64(to - from) }

func (countFold) addPresent(state *int64, v *vector.Vector) bool {
	*state += countPresent(v.Nulls)
	return true
}

func (countFold) remove(state *int64, _ []*vector.Vector, _ int) { *state-- }

func (countFold) merge(into, later *int64) { *into += *later }

func (countFold) finish(states []int64, out *vector.Vector) error {
	out.Resize(len(states))
	copy(out.Data, states)
	return nil
}

type countRanges struct{}

func (countRanges) Load([]*vector.Vector, int) {}

func (countRanges) Eval(parts []Spans, out *vector.Vector) error {
	out.Resize(len(parts[0].Starts))
	counts := out.Data
	clear(counts)
	for _, part := range parts {
		starts, ends := part.Starts[:len(counts)], part.Ends[:len(counts)]
		for i := range counts {
			counts[i] += int64(max(ends[i]-starts[i], 0))
		}
	}
	return nil
}

func (countRanges) Accumulate(parts []Spans, into Accumulator, groups []int32) error {
	counts := into.(*foldAccumulator[int64]).states
	for _, part := range parts {
		for i, group := range groups {
			counts[group] += int64(max(part.Ends[i]-part.Starts[i], 0))
		}
	}
	return nil
}
