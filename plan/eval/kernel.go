package eval

import (
	"math"

	"github.com/minidb/minidb/internal/value/vector"
)

// blockRows is the number of rows behind one word of a bitmap.
const blockRows = 64

// lanes is one side of a comparison. A constant side holds only its first block, which serves for all.
type lanes struct {
	data     []int64
	constant bool
}

// step returns how many lanes lie between one block and the next.
func (l lanes) step() int {
	if l.constant {
		return 0
	}
	return blockRows
}

// bitKernel compares lanes and packs the outcomes. Every comparison is one of these four, swapped or negated.
type bitKernel uint8

const (
	integerEqual bitKernel = iota
	integerLess
	floatEqual
	floatLess
)

// run sets the bits of n rows.
func (k bitKernel) run(out vector.Bitmap, a, b lanes, n int) {
	done := k.runWide(out[:n/blockRows], a, b)
	k.runPortable(out, a, b, done, n)
}

// runPortable sets the words of out from first on.
func (k bitKernel) runPortable(out vector.Bitmap, a, b lanes, first, n int) {
	for w := first; w*blockRows < n; w++ {
		size := min(blockRows, n-w*blockRows)
		out[w] = k.word(a.data[w*a.step():][:size], b.data[w*b.step():][:size])
	}
}

func (k bitKernel) word(a, b []int64) uint64 {
	var word int64
	b = b[:len(a)]
	switch k {
	case integerEqual:
		for i := len(a) - 1; i >= 0; i-- {
			word = word<<1 | vector.BoolLane(a[i] == b[i])
		}
	case integerLess:
		for i := len(a) - 1; i >= 0; i-- {
			word = word<<1 | vector.BoolLane(a[i] < b[i])
		}
	case floatEqual:
		for i := len(a) - 1; i >= 0; i-- {
			x, y := asFloat(a[i]), asFloat(b[i])
			word = word<<1 | vector.BoolLane(x == y) | nanLane(x)&nanLane(y)
		}
	case floatLess:
		for i := len(a) - 1; i >= 0; i-- {
			x, y := asFloat(a[i]), asFloat(b[i])
			word = word<<1 | vector.BoolLane(x < y) | nanLane(y)&^nanLane(x)
		}
	}
	return uint64(word)
}

func asFloat(lane int64) float64 { return math.Float64frombits(uint64(lane)) }

func nanLane(x float64) int64 { return vector.BoolLane(math.IsNaN(x)) }
