package aggregate

import (
	"math"

	"github.com/minidb/minidb/internal/value/vector"
)

// laneState is the state of the folds whose result is one lane. Each encodes it so that zero changes nothing.
type laneState struct {
	bits uint64
	seen bool
}

func finishLanes(states []laneState, out *vector.Vector, decode func(uint64) int64) error {
	out.Resize(len(states))
	for i, s := range states {
		out.Data[i] = decode(s.bits)
		if !s.seen {
			out.SetNull(i)
		}
	}
	return nil
}

const signBit = 1 << 63

// extremeFold is min or max over integers or floats. It keeps the greatest of keys that order as the values do,
// or for min the other way.
type extremeFold struct {
	flip  uint64
	float bool
}

func newExtremeFold(descending, float bool) extremeFold {
	return extremeFold{flip: signBit ^ uint64(-vector.BoolLane(descending)), float: float}
}

// orderedFloat turns the lane of a float into an integer of the same order, with NaN last.
func orderedFloat(lane int64) int64 {
	if math.IsNaN(math.Float64frombits(uint64(lane))) {
		return lane & math.MaxInt64
	}
	return lane ^ lane>>63&math.MaxInt64
}

func (f extremeFold) key(lane int64) uint64 {
	if f.float {
		lane = orderedFloat(lane)
	}
	return uint64(lane) ^ f.flip
}

func (f extremeFold) add(states []laneState, groups []int32, args []*vector.Vector) {
	for row, lane := range args[0].Data[:len(groups)] {
		s := &states[groups[row]]
		s.bits, s.seen = max(s.bits, f.key(lane)), true
	}
}

func (f extremeFold) addRange(state *laneState, args []*vector.Vector, from, to int) {
	best := state.bits
	for _, lane := range args[0].Data[from:to] {
		best = max(best, f.key(lane))
	}
	*state = laneState{best, true}
}

func (extremeFold) merge(into, later *laneState) {
	*into = laneState{max(into.bits, later.bits), into.seen || later.seen}
}

func (f extremeFold) finish(states []laneState, out *vector.Vector) error {
	return finishLanes(states, out, func(key uint64) int64 {
		lane := int64(key ^ f.flip)
		if f.float {
			lane ^= lane >> 63 & math.MaxInt64
		}
		return lane
	})
}

// bitwiseFold is bit_or, bit_xor, or bit_and as the complement of bit_or over complements.
type bitwiseFold struct {
	flip      uint64
	exclusive bool
}

func (f bitwiseFold) take(s *laneState, bits uint64) {
	if f.exclusive {
		s.bits ^= bits
	} else {
		s.bits |= bits
	}
	s.seen = true
}

func (f bitwiseFold) add(states []laneState, groups []int32, args []*vector.Vector) {
	for row, lane := range args[0].Data[:len(groups)] {
		f.take(&states[groups[row]], uint64(lane)^f.flip)
	}
}

func (f bitwiseFold) addRange(state *laneState, args []*vector.Vector, from, to int) {
	for _, lane := range args[0].Data[from:to] {
		f.take(state, uint64(lane)^f.flip)
	}
}

func (f bitwiseFold) merge(into, later *laneState) {
	if later.seen {
		f.take(into, later.bits)
	}
}

func (f bitwiseFold) finish(states []laneState, out *vector.Vector) error {
	return finishLanes(states, out, func(bits uint64) int64 { return int64(bits ^ f.flip) })
}
