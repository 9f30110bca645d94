package aggregate

import (
	"context"
	"math/bits"

	"github.com/minidb/minidb/internal/value/vector"
)

// waveletMatrix finds the nth least rank within ranges of rows, in a step for each bit of a rank.
// A level records one bit of every rank, highest first, and passes on those that have it clear before the others.
type waveletMatrix struct {
	levels       [][]rankedWord
	ranks, spare []int32
}

// rankedWord is 64 bits of a level, and how many of those before them are set.
type rankedWord struct {
	bits   uint64
	before int32
}

func setBefore(level []rankedWord, place int32) int32 {
	word := level[place>>6]
	return word.before + int32(bits.OnesCount64(word.bits&(1<<(place&63)-1)))
}

// build indexes rows, given their numbers in sorted order.
func (m *waveletMatrix) build(ctx context.Context, sorted []int32) error {
	n := len(sorted)
	m.ranks, m.spare = vector.Sized(m.ranks, n), vector.Sized(m.spare, n)
	for rank, row := range sorted {
		m.ranks[row] = int32(rank)
	}
	m.levels = vector.Sized(m.levels, bits.Len(uint(n)))
	for depth := range m.levels {
		if err := ctx.Err(); err != nil {
			return err
		}
		level, shift := grown(m.levels[depth][:0], n>>6+1), len(m.levels)-1-depth
		cleared, set := 0, 0
		for place, rank := range m.ranks {
			bit := int(rank >> shift & 1)
			level[place>>6].bits |= uint64(bit) << (place & 63)
			m.ranks[cleared], m.spare[set] = rank, rank
			cleared, set = cleared+1-bit, set+bit
		}
		copy(m.ranks[cleared:], m.spare[:set])
		for i := 1; i < len(level); i++ {
			level[i].before = level[i-1].before + int32(bits.OnesCount64(level[i-1].bits))
		}
		m.levels[depth] = level
	}
	return nil
}

// nth returns the rank that n others are less than in some ranges. It overwrites ends, which holds both ends of each.
func (m *waveletMatrix) nth(ends []int32, n int32) (rank int32) {
	rows := int32(len(m.ranks))
	for _, level := range m.levels {
		var cleared int32
		for i := 0; i < len(ends); i += 2 {
			cleared += ends[i+1] - setBefore(level, ends[i+1]) - ends[i] + setBefore(level, ends[i])
		}
		bit, allCleared := int32(vector.BoolLane(n >= cleared)), rows-setBefore(level, rows)
		rank, n = rank<<1|bit, n-cleared&-bit
		for i, end := range ends {
			set := setBefore(level, end)
			ends[i] = (allCleared+set)&-bit | (end-set)&(bit-1)
		}
	}
	return rank
}
