package column

import (
	"encoding/binary"
	"math"
)

// The portable kernels. They also finish what the vector kernels leave of a lane.

// widenPortable sets dst[i] to base + step*x, where x is the i-th unsigned number of width bytes in src.
func widenPortable(dst []int64, src []byte, width int, base, step int64) {
	switch width {
	case 1:
		for i, x := range src[:len(dst)] {
			dst[i] = base + step*int64(x)
		}
	case 2:
		for i := range dst {
			dst[i] = base + step*int64(binary.LittleEndian.Uint16(src[2*i:]))
		}
	case 4:
		for i := range dst {
			dst[i] = base + step*int64(binary.LittleEndian.Uint32(src[4*i:]))
		}
	case 8:
		for i := range dst {
			dst[i] = base + step*int64(binary.LittleEndian.Uint64(src[8*i:]))
		}
	}
}

// rampPortable sets dst[i] to start + step*i.
func rampPortable(dst []int64, start, step int64) {
	for i := range dst {
		dst[i] = start
		start += step
	}
}

// dividePortable replaces each integer, of a magnitude below maxScaled, by the bits of its quotient.
func dividePortable(lane []int64, divisor float64) {
	for i, n := range lane {
		lane[i] = int64(math.Float64bits(float64(n) / divisor))
	}
}

// accumulatePortable replaces each number by sum plus the numbers up to and including it.
func accumulatePortable(lane []int64, sum int64) {
	for i, n := range lane {
		sum += n
		lane[i] = sum
	}
}
