//go:build !purego

package rowindex

import (
	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2

// hits is portableHits with vector instructions.
func (b *Band) hits(lows, highs []float64, first int, compared sides) uint32 {
	switch {
	case !hasAVX2:
		return b.portableHits(lows, highs, first, compared)
	case compared == lowerSide:
		return atLeastAVX2(groupAt(highs, first), b.AtLeast)
	case compared == upperSide:
		return atMostAVX2(groupAt(lows, first), b.AtMost)
	}
	return compared.combine(atLeastAVX2(groupAt(highs, first), b.AtLeast), atMostAVX2(groupAt(lows, first), b.AtMost))
}

//go:noescape
func atLeastAVX2(numbers *group, bound float64) uint32

//go:noescape
func atMostAVX2(numbers *group, bound float64) uint32
