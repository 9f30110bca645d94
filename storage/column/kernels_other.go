//go:build !amd64

package column

func widen(dst []int64, src []byte, width int, base, step int64) {
	widenPortable(dst, src, width, base, step)
}

func ramp(dst []int64, start, step int64)  { rampPortable(dst, start, step) }
func divide(lane []int64, divisor float64) { dividePortable(lane, divisor) }
func accumulate(lane []int64)              { accumulatePortable(lane, 0) }
