package rowindex

import "math"

// These loops make the columns that indexes read, and the numbers that scans compare. Each lets a routine with
// vector instructions take the rows that it can, four at a time, and does the rest itself.

// Convert sets out to some whole numbers, of which there is at least one, and returns their extremes.
func Convert(out []float64, lanes []int64) (low, high float64) {
	done, low, high := convertWide(out, lanes)
	for i := done; i < len(lanes); i++ {
		out[i] = float64(lanes[i])
		low, high = min(low, out[i]), max(high, out[i])
	}
	return low, high
}

// Combine sets out to p × a + q × b. It may be a or b.
func Combine(out []float64, p float64, a []float64, q float64, b []float64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := combineWide(out, p, a, q, b); i < len(out); i++ {
		out[i] = p*a[i] + q*b[i]
	}
}

// Divide sets out to (a + p) / (b + q).
func Divide(out []float64, p float64, a []float64, q float64, b []float64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := divideWide(out, p, a, q, b); i < len(out); i++ {
		out[i] = (a[i] + p) / (b[i] + q)
	}
}

// Greater sets out to the greater of a and b, or the one that is not Null. It may be a, and b may lie further on in it.
func Greater(out, a, b []float64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := greaterWide(out, a, b); i < len(out); i++ {
		out[i] = Number(max(Key(a[i]), Key(b[i])))
	}
}

// RunningSum sets out to the sum of the numbers so far. It adds them in any order, so all sums must be exact.
func RunningSum(out, numbers []float64) {
	numbers = numbers[:len(out)]
	done, sum := runningSumWide(out, numbers)
	for i := done; i < len(out); i++ {
		sum += numbers[i]
		out[i] = sum
	}
}

// RunningMaximum sets out to the greatest of best and the numbers so far, and returns the last. It passes over Null.
func RunningMaximum(out, numbers []float64, best float64) float64 {
	numbers = numbers[:len(out)]
	done := 0
	if len(out) > 0 && math.IsNaN(best) {
		best = numbers[0]
	}
	if !math.IsNaN(best) {
		done, best = runningMaximumWide(out, numbers, best)
	}
	key := Key(best)
	for i := done; i < len(out); i++ {
		key = max(key, Key(numbers[i]))
		out[i] = Number(key)
	}
	return Number(key)
}
