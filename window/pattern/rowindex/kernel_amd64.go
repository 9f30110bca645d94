//go:build !purego

package rowindex

import "math"

// wideRows returns how many of n rows the assembly takes. It checks no bounds, and needs at least one.
func wideRows(n int) int {
	if !hasAVX2 {
		return 0
	}
	return n &^ 3
}

func convertWide(out []float64, lanes []int64) (done int, low, high float64) {
	n := wideRows(len(out[:len(lanes)]))
	if n > 0 {
		if low, high, fits := convertAVX2(&out[0], &lanes[0], n); fits {
			return n, low, high
		}
	}
	return 0, math.Inf(1), math.Inf(-1)
}

func combineWide(out []float64, p float64, a []float64, q float64, b []float64) (done int) {
	n := wideRows(len(out))
	if n > 0 {
		combineAVX2(&out[0], &a[0], &b[0], n, p, q)
	}
	return n
}

func divideWide(out []float64, p float64, a []float64, q float64, b []float64) (done int) {
	n := wideRows(len(out))
	if n > 0 {
		divideAVX2(&out[0], &a[0], &b[0], n, p, q)
	}
	return n
}

func greaterWide(out, a, b []float64) (done int) {
	n := wideRows(len(out))
	if n > 0 {
		greaterAVX2(&out[0], &a[0], &b[0], n)
	}
	return n
}

func runningSumWide(out, numbers []float64) (done int, sum float64) {
	n := wideRows(len(out))
	if n == 0 {
		return 0, 0
	}
	runningSumAVX2(&out[0], &numbers[0], n)
	return n, out[n-1]
}

func runningMaximumWide(out, numbers []float64, best float64) (done int, last float64) {
	n := wideRows(len(out))
	if n == 0 {
		return 0, best
	}
	runningMaximumAVX2(&out[0], &numbers[0], n, best)
	return n, out[n-1]
}

//go:noescape
func convertAVX2(out *float64, lanes *int64, n int) (low, high float64, fits bool)

//go:noescape
func combineAVX2(out, a, b *float64, n int, p, q float64)

//go:noescape
func divideAVX2(out, a, b *float64, n int, p, q float64)

//go:noescape
func greaterAVX2(out, a, b *float64, n int)

//go:noescape
func runningSumAVX2(out, numbers *float64, n int)

//go:noescape
func runningMaximumAVX2(out, numbers *float64, n int, best float64)

// extremesWide is level.extremes, if there are enough nodes.
func extremesWide(lows, highs []float64) (low, high float64, done bool) {
	if wideRows(len(lows)) == 0 {
		return 0, 0, false
	}
	low, high = extremesAVX2(&lows[0], &highs[:len(lows)][0], len(lows))
	if low > high {
		return Null, Null, true
	}
	return low, high, true
}

//go:noescape
func extremesAVX2(lows, highs *float64, n int) (low, high float64)
