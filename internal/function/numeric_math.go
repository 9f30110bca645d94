package function

import (
	"math/big"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
)

func (r registry) defineNumericMath() {
	n := types.Numeric
	unary := func(f func(d decimal.Decimal, minScale int8) (decimal.Decimal, error)) overload {
		return takes(n).refined(widestScale).gives(n, perRow(inexactNumeric(
			func(d, _ decimal.Decimal, minScale int8) (decimal.Decimal, error) { return f(d, minScale) })))
	}
	binary := func(f func(a, b decimal.Decimal, minScale int8) (decimal.Decimal, error)) overload {
		return takes(n, n).refined(widestScale).gives(n, perRow(inexactNumeric(f)))
	}
	r.define("sqrt", "", unary(decimal.Sqrt))
	r.define("exp", "", unary(decimal.Exp))
	r.define("ln", "", unary(decimal.Ln))
	r.define("log log10", "", unary(func(d decimal.Decimal, minScale int8) (decimal.Decimal, error) {
		return decimal.Log(decimal.FromInt(10), d, minScale)
	}))
	r.define("log", "", binary(decimal.Log))
	r.define("^ power pow", "", binary(decimal.Pow))
	r.define("factorial", "factorial", takes(types.Int8).gives(n, perRow(numericResult(factorial))))
	r.define("width_bucket", "", takes(n, n, n, types.Int4).gives(types.Int4, perRow(intResult(numericBucket))))
}

func factorial(args arguments, row int) (decimal.Decimal, error) {
	n := args.int(0, row)
	if n < 0 {
		return decimal.Decimal{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	}
	// From 10 on, each factor adds a digit, so twice the digits are sure to overflow.
	return decimal.FromBig(new(big.Int).MulRange(1, min(n, 2*decimal.MaxDigits)), 0)
}

func numericBucket(args arguments, row int) (int64, error) {
	x, low, high, count := args.decimal(0, row), args.decimal(1, row), args.decimal(2, row), args.int(3, row)
	direction := decimal.Cmp(high, low)
	switch {
	case count <= 0:
		return 0, errBucketCount
	case direction == 0:
		return 0, errBucketBounds
	case decimal.Cmp(x, low) == -direction:
		return 0, nil
	case decimal.Cmp(x, high) != -direction:
		return lastBucket(count)
	}
	scale := max(x.Scale, low.Scale, high.Scale)
	offset, width := x.BigAt(scale), high.BigAt(scale)
	offset.Sub(offset, low.BigAt(scale)).Mul(offset, big.NewInt(count))
	return offset.Quo(offset, width.Sub(width, low.BigAt(scale))).Int64() + 1, nil
}
