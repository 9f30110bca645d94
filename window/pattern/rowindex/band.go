package rowindex

import (
	"math"
	"math/bits"
)

// Band is a set of numbers: those that are at least AtLeast and at most AtMost or, if Either is set, one of the two.
type Band struct {
	AtLeast, AtMost float64
	Either          bool
	Nulls           bool // it also holds NULL
}

// Meets reports whether the band may hold a number from low to high.
func (b *Band) Meets(low, high float64) bool {
	if b.Either {
		return high >= b.AtLeast || low <= b.AtMost
	}
	return high >= b.AtLeast && low <= b.AtMost
}

// sides tells which ends of a band have to be compared.
type sides uint8

const (
	lowerSide sides = iota // AtLeast alone
	upperSide
	eitherSide
	bothSides
)

func (b *Band) sides() sides {
	switch {
	case b.Either && b.AtMost < -math.MaxFloat64, !b.Either && b.AtMost > math.MaxFloat64:
		return lowerSide
	case b.Either && b.AtLeast > math.MaxFloat64, !b.Either && b.AtLeast < -math.MaxFloat64:
		return upperSide
	case b.Either:
		return eitherSide
	}
	return bothSides
}

// group is as many numbers as are compared at once, without a branch.
type group [fanOut]float64

const (
	fanOutBits = 5
	fanOut     = 1 << fanOutBits
)

// groupAt returns a group of some numbers, which may reach past their length.
func groupAt(numbers []float64, first int) *group { return (*group)(numbers[first : first+fanOut]) }

// combine joins the bits of the numbers that are at least a band's lower end with those that are at most its upper end.
func (s sides) combine(atLeast, atMost uint32) uint32 {
	switch s {
	case lowerSide:
		return atLeast
	case upperSide:
		return atMost
	case eitherSide:
		return atLeast | atMost
	}
	return atLeast & atMost
}

// portableHits returns a bit for each of a group's ranges, from first on, that may hold a number of the band.
func (b *Band) portableHits(lows, highs []float64, first int, compared sides) uint32 {
	var atLeast, atMost uint32
	low, high := groupAt(lows, first), groupAt(highs, first)
	for i := range fanOut {
		atLeast |= uint32(bit(high[i] >= b.AtLeast)) << i
		atMost |= uint32(bit(low[i] <= b.AtMost)) << i
	}
	return compared.combine(atLeast, atMost)
}

var anyNumber = Band{AtLeast: math.Inf(-1)}

// Scan returns the place of the first, or the last, of some numbers that the band holds, or NoRow.
// Their capacity must reach the end of a group.
func (b *Band) Scan(numbers []float64, backward bool) int {
	found, compared := NoRow, b.sides()
	for first := 0; first < len(numbers); first += fanOut {
		hits := b.hits(numbers, numbers, first, compared)
		if b.Nulls {
			hits |= ^anyNumber.hits(numbers, numbers, first, lowerSide)
		}
		hits &= 1<<min(len(numbers)-first, fanOut) - 1
		if hits != 0 && !backward {
			return first + bits.TrailingZeros32(hits)
		}
		if hits != 0 {
			found = first + bits.Len32(hits) - 1
		}
	}
	return found
}

func bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}
