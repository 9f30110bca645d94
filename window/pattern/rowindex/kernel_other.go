//go:build !amd64 || purego

package rowindex

import "math"

func convertWide([]float64, []int64) (done int, low, high float64) {
	return 0, math.Inf(1), math.Inf(-1)
}

func combineWide([]float64, float64, []float64, float64, []float64) (done int) { return 0 }

func divideWide([]float64, float64, []float64, float64, []float64) (done int) { return 0 }

func greaterWide(_, _, _ []float64) (done int) { return 0 }

func runningSumWide(_, _ []float64) (done int, sum float64) { return 0, 0 }

func runningMaximumWide(_, _ []float64, best float64) (done int, last float64) { return 0, best }

func extremesWide(_, _ []float64) (low, high float64, done bool) { return 0, 0, false }
