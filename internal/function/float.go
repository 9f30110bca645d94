package function

import (
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var (
	floatTypes        = []types.Type{types.Float4, types.Float8}
	errFloatOverflow  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	errFloatUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
)

func (r registry) defineFloats() {
	for _, left := range floatTypes {
		for _, right := range floatTypes {
			result, o := types.Type{Kind: max(left.Kind, right.Kind)}, takes(left, right)
			for _, op := range []floatOperator{'+', '-', '*', '/'} {
				r.define(string(op), "", o.gives(result, stateless(op.kernel)))
			}
		}
		r.define("+", "", takes(left).gives(left, stateless(relabel)).safe())
		r.define("-", "", takes(left).gives(left, changeSignBit(^0, math.MinInt64)).safe())
		r.define("@ abs", "", takes(left).gives(left, changeSignBit(math.MaxInt64, 0)).safe())
	}
}

func changeSignBit(keep, flip int64) func(*Env) Kernel {
	return stateless(func(args []*vector.Vector, n int, out *vector.Vector) error {
		prepare(args, n, out)
		for i, lane := range args[0].Data[:n] {
			out.Data[i] = lane&keep ^ flip
		}
		return nil
	})
}

// floatOperator is one of + - * /.
type floatOperator rune

// kernel looks at single rows only if some result is not finite, or is a zero that may have underflowed.
func (op floatOperator) kernel(args []*vector.Vector, n int, out *vector.Vector) error {
	prepare(args, n, out)
	results, a, b := out.Floats(), args[0].Floats()[:n], args[1].Floats()[:n]
	op.apply(results, a, b)
	if out.Type == types.Float4 {
		// A float64 has over twice the digits of a float32, so rounding twice does no harm.
		for i, f := range results {
			results[i] = float64(float32(f))
		}
	}
	const infinityBits = 0x7ff << 52
	least := uint64(vector.BoolLane(op == '*' || op == '/'))
	for i, lane := range out.Data {
		if uint64(lane&math.MaxInt64)-least >= infinityBits-least && !out.IsNull(i) {
			if err := op.check(results[i], a[i], b[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (op floatOperator) apply(out, a, b []float64) {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case '+':
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case '-':
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case '*':
		for i := range out {
			out[i] = a[i] * b[i]
		}
	default:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	}
}

func (op floatOperator) check(result, a, b float64) error {
	switch infiniteOperand := math.IsInf(a, 0) || math.IsInf(b, 0); {
	case op == '/' && b == 0 && !math.IsNaN(a):
		return errDivisionByZero
	case math.IsInf(result, 0) && !infiniteOperand:
		return errFloatOverflow
	case result == 0 && a != 0 && b != 0 && !infiniteOperand:
		return errFloatUnderflow
	}
	return nil
}

func toReal(f float64) (float64, error) {
	switch real := float64(float32(f)); {
	case math.IsInf(real, 0) && !math.IsInf(f, 0):
		return 0, errFloatOverflow
	case real == 0 && f != 0:
		return 0, errFloatUnderflow
	default:
		return real, nil
	}
}
