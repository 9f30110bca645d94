package function

import (
	"math"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// laneDigits is the exponent of the largest power of ten in an int64.
const laneDigits = 18

func (a arguments) decimal(arg, row int) decimal.Decimal { return decimal.At(a[arg], row) }

func numericResult(f func(args arguments, row int) (decimal.Decimal, error)) rowFunc {
	return func(args arguments, row int, out *vector.Vector) error {
		d, err := f(args, row)
		if err != nil {
			return err
		}
		decimal.Set(out, row, d)
		return nil
	}
}

func ofTwoNumerics(f func(a, b decimal.Decimal) (decimal.Decimal, error)) rowFunc {
	return numericResult(func(args arguments, row int) (decimal.Decimal, error) {
		return f(args.decimal(0, row), args.decimal(len(args)-1, row))
	})
}

// inexactNumeric is for an operation that must know how many decimals its result is to have at least.
func inexactNumeric(f func(a, b decimal.Decimal, minScale int8) (decimal.Decimal, error)) rowFunc {
	return func(args arguments, row int, out *vector.Vector) error {
		d, err := f(args.decimal(0, row), args.decimal(len(args)-1, row), out.Type.Scale)
		if err != nil {
			return err
		}
		decimal.Set(out, row, d)
		return nil
	}
}

func (r registry) defineNumerics() {
	n := types.Numeric
	unary, binary := takes(n).refined(widestScale), takes(n, n).refined(widestScale)
	r.define("+", "", binary.gives(n, alignedOperator(addLanes, decimal.Add)), unary.gives(n, stateless(relabel)).safe())
	r.define("-", "", binary.gives(n, alignedOperator(subtractLanes, decimal.Sub)),
		unary.gives(n, numericSignChange(negateLanes, decimal.Decimal.Neg)).safe())
	r.define("*", "", takes(n, n).refined(summedScale).gives(n, stateless(withFallback(multiplyNumerics, ofTwoNumerics(decimal.Mul)))))
	r.define("/", "", binary.gives(n, perRow(inexactNumeric(decimal.Div))))
	r.define("% mod", "", binary.gives(n, perRow(ofTwoNumerics(decimal.Mod))))
	r.define("div", "quotient, truncated", takes(n, n).gives(n, perRow(ofTwoNumerics(decimal.Quo))))
	r.define("@ abs", "", unary.gives(n, numericSignChange(absLanes, decimal.Decimal.Abs)).safe())
	r.define("round", "the nearest number with so many decimals",
		takes(n).gives(n, rounding(decimal.Nearest)), takes(n, types.Int4).gives(n, rounding(decimal.Nearest)).refined(givenScale))
	r.define("trunc", "a number cut to so many decimals",
		takes(n).gives(n, rounding(decimal.TowardZero)), takes(n, types.Int4).gives(n, rounding(decimal.TowardZero)).refined(givenScale))
	r.define("floor", "the nearest integer that is not greater", takes(n).gives(n, rounding(decimal.Floor)))
	r.define("ceil ceiling", "the nearest integer that is not less", takes(n).gives(n, rounding(decimal.Ceiling)))
	r.define("sign", "-1, 0 or 1", takes(n).gives(n, perRow(intResult(func(args arguments, row int) (int64, error) {
		return int64(args.decimal(0, row).Sign()), nil
	}))).safe())
	r.define("trim_scale", "a numeric printed without trailing zeros", takes(n).gives(n, stateless(relabel)).safe())
	r.define("min_scale", "the decimals that a numeric needs", takes(n).gives(types.Int4, perRow(intResult(
		func(args arguments, row int) (int64, error) { return int64(args.decimal(0, row).Trim(0).Scale), nil }))).safe())
	r.define("scale", "the decimals that a numeric prints with", takes(n).gives(types.Int4, perRow(intResult(
		func(args arguments, row int) (int64, error) {
			return int64(max(args.decimal(0, row).Trim(0).Scale, int(args[0].Type.Scale))), nil
		}))).safe())
}

func widestScale(call *Scalar, _ []Arg) {
	for _, arg := range call.Args {
		call.Result.Scale = max(call.Result.Scale, arg.Scale)
	}
}

func summedScale(call *Scalar, _ []Arg) {
	call.Result.Scale = min(max(call.Args[0].Scale, 0)+max(call.Args[1].Scale, 0), decimal.MaxDigits)
}

func givenScale(call *Scalar, args []Arg) {
	if decimals := args[1].Const; decimals != nil && decimals.Type.IsInteger() {
		call.Result.Scale = int8(min(max(decimals.Lane, 0), decimal.MaxDigits))
	}
}

func allNarrow(args arguments) bool { return args[0].IsNarrow() && args[len(args)-1].IsNarrow() }

// alignedOperator makes + or -, which work on lanes once the operands have one scale.
func alignedOperator(loop laneLoop, exact func(a, b decimal.Decimal) (decimal.Decimal, error)) func(*Env) Kernel {
	return stateless(withFallback(func(args arguments, out *vector.Vector) bool {
		a, b, gap := args[0].Data, args[1].Data, args[0].Scale-args[1].Scale
		out.Scale = max(args[0].Scale, args[1].Scale)
		switch {
		case !allNarrow(args), gap < 0 && !scaleLanes(out.Data, a, -gap), gap > 0 && !scaleLanes(out.Data, b, gap):
			return false
		case gap < 0:
			a = out.Data
		case gap > 0:
			b = out.Data
		}
		return loop(out.Data, a, b) >= 0
	}, ofTwoNumerics(exact)))
}

// scaleLanes multiplies by a power of ten, and reports whether all products fit.
func scaleLanes(out, in []int64, digits int8) bool {
	if digits > laneDigits {
		return false
	}
	factor, spread := decimal.Pow10(digits), int64(0)
	for i, n := range in[:len(out)] {
		spread |= magnitude(n)
		out[i] = n * factor
	}
	return spread < math.MaxInt64/factor
}

func multiplyNumerics(args arguments, out *vector.Vector) bool {
	out.Scale = args[0].Scale + args[1].Scale
	return allNarrow(args) && out.Scale <= decimal.MaxDigits && multiplyLanes(out.Data, args[0].Data, args[1].Data) >= 0
}

func numericSignChange(loop laneLoop, exact func(decimal.Decimal) decimal.Decimal) func(*Env) Kernel {
	return stateless(withFallback(func(args arguments, out *vector.Vector) bool {
		out.Scale = args[0].Scale
		return allNarrow(args) && loop(out.Data, args[0].Data, nil) >= 0
	}, numericResult(func(args arguments, row int) (decimal.Decimal, error) { return exact(args.decimal(0, row)), nil })))
}

func rounding(mode decimal.Rounding) func(*Env) Kernel {
	return stateless(withFallback(
		func(args arguments, out *vector.Vector) bool {
			in, decimals := args[0], args.intOr(1, 0, 0)
			dropped := int64(in.Scale) - decimals
			if !in.IsNarrow() || !allConst(args[1:]) || decimals < 0 || dropped < 1 || dropped > laneDigits {
				return false
			}
			out.Scale = int8(decimals)
			return roundLanes(out.Data, in.Data, decimal.Pow10(int8(dropped)), mode)
		},
		numericResult(func(args arguments, row int) (decimal.Decimal, error) {
			return args.decimal(0, row).Round(int(args.intOr(1, row, 0)), mode)
		})))
}

// roundLanes moves each value away from zero by as much as makes a truncating division round it.
func roundLanes(out, in []int64, divisor int64, mode decimal.Rounding) bool {
	var ifPositive, ifNegative, spread int64
	switch mode {
	case decimal.Nearest:
		ifPositive, ifNegative = divisor/2, -divisor/2
	case decimal.Floor:
		ifNegative = 1 - divisor
	case decimal.Ceiling:
		ifPositive = divisor - 1
	}
	by := newReciprocal(divisor)
	for i, n := range in[:len(out)] {
		spread |= magnitude(n)
		out[i] = by.divide(n + ifPositive&^(n>>63) + ifNegative&(n>>63))
	}
	return spread < math.MaxInt64-divisor
}
