package column

import "golang.org/x/sys/cpu"

// vectorRows returns how many of n rows the AVX2 kernels take: they work eight at a time.
func vectorRows(n int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n &^ 7
}

func widen(dst []int64, src []byte, width int, base, step int64) {
	n := vectorRows(len(dst))
	src = src[:len(dst)*width]
	switch {
	case n == 0:
	case width == 8 && step == 1:
		widen64(&dst[0], &src[0], n, base, step)
	case width == 8: // the encoder never pairs this width with a step
		n = 0
	case width == 1:
		widen8(&dst[0], &src[0], n, base, step)
	case width == 2:
		widen16(&dst[0], &src[0], n, base, step)
	case width == 4:
		widen32(&dst[0], &src[0], n, base, step)
	}
	widenPortable(dst[n:], src[n*width:], width, base, step)
}

func ramp(dst []int64, start, step int64) {
	n := vectorRows(len(dst))
	if n > 0 {
		rampAVX2(&dst[0], n, &[4]int64{start, start + step, start + 2*step, start + 3*step}, 4*step)
	}
	rampPortable(dst[n:], start+int64(n)*step, step)
}

func divide(lane []int64, divisor float64) {
	n := vectorRows(len(lane))
	if n > 0 {
		divideAVX2(&lane[0], n, divisor)
	}
	dividePortable(lane[n:], divisor)
}

func accumulate(lane []int64) {
	n, sum := vectorRows(len(lane)), int64(0)
	if n > 0 {
		accumulateAVX2(&lane[0], n)
		sum = lane[n-1]
	}
	accumulatePortable(lane[n:], sum)
}

//go:noescape
func widen8(dst *int64, src *byte, n int, base, step int64)

//go:noescape
func widen16(dst *int64, src *byte, n int, base, step int64)

//go:noescape
func widen32(dst *int64, src *byte, n int, base, step int64)

//go:noescape
func widen64(dst *int64, src *byte, n int, base, step int64)

//go:noescape
func rampAVX2(dst *int64, n int, first *[4]int64, stride int64)

//go:noescape
func divideAVX2(lane *int64, n int, divisor float64)

//go:noescape
func accumulateAVX2(lane *int64, n int)
