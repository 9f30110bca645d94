package function

import (
	"math"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
)

// roundingFloats returns the overloads that round a float to so many decimals. They round the number as it prints,
// and a half away from zero as a numeric's is: 2.675 gives 2.68, though the float lies a little below 2.675.
func roundingFloats(mode decimal.Rounding) (overloads []overload) {
	for _, t := range floatTypes {
		overloads = append(overloads, takes(t, types.Int4).gives(t, perRow(floatResult(func(args arguments, row int) (float64, error) {
			x, decimals := args.float(0, row), int(args.int(1, row))
			if t == types.Float4 {
				return roundPrinted(x, decimals, mode, 32)
			}
			if rounded, certain := roundScaled(x, decimals, mode); certain {
				return rounded, nil
			}
			return roundPrinted(x, decimals, mode, 64)
		}))).extension())
	}
	return overloads
}

// roundScaled multiplies, rounds and divides. That is certain unless the product lies so near
// to where the rounding turns that its own error matters.
func roundScaled(x float64, decimals int, mode decimal.Rounding) (rounded float64, certain bool) {
	const exactPowers, largest, margin = 22, 1e12, 1e-3
	if decimals < 0 || decimals > exactPowers {
		return 0, false
	}
	unit := math.Pow10(decimals)
	scaled := math.Abs(x) * unit
	if nearest := math.Round(scaled); nearest < largest && nearest/unit == math.Abs(x) {
		return x, true // it has no more decimals than that
	}
	if mode == decimal.Nearest {
		scaled += 0.5
	}
	whole := math.Floor(scaled)
	certain = whole < largest && scaled-whole > margin && scaled-whole < 1-margin
	return math.Copysign(whole/unit, x) + 0, certain // adding zero turns -0 into 0
}

func roundPrinted(x float64, decimals int, mode decimal.Rounding, bitSize int) (float64, error) {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return x, nil
	}
	// The exponent is kept apart, since a float can be larger than any numeric.
	digits, exponentText, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, bitSize), "e")
	exponent, _ := strconv.Atoi(exponentText)
	d, err := decimal.Parse(digits)
	if err == nil {
		d, err = d.Round(decimals+exponent, mode)
	}
	if err != nil {
		return 0, err
	}
	rounded, _ := strconv.ParseFloat(d.String()+"e"+exponentText, bitSize)
	return rounded, checkMagnitude(rounded, false, true)
}
