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
	case compared == eitherSide:
		return eitherAVX2(groupAt(lows, first), groupAt(highs, first), b.AtLeast, b.AtMost)
	}
	return bothAVX2(groupAt(lows, first), groupAt(highs, first), b.AtLeast, b.AtMost)
}

//go:noescape
func atLeastAVX2(highs *group, bound float64) uint32

//go:noescape
func atMostAVX2(lows *group, bound float64) uint32

//go:noescape
func eitherAVX2(lows, highs *group, atLeast, atMost float64) uint32

//go:noescape
func bothAVX2(lows, highs *group, atLeast, atMost float64) uint32
