package function

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var (
	integerTypes      = []types.Type{types.Int2, types.Int4, types.Int8}
	errDivisionByZero = decimal.ErrDivisionByZero
)

// integers is the range of an integer type.
type integers struct {
	bits     uint
	overflow error
}

func integerRange(kind types.Kind) integers {
	return integers{16 << (kind - types.Int2Kind), sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", kind)}
}

// holds reports whether every value whose magnitude went into spread is in range.
func (r integers) holds(spread int64) bool { return spread>>(r.bits-1) == 0 }

// magnitude is n, or -n-1 if n is negative: it has a bit for each that n needs, apart from the sign.
func magnitude(n int64) int64 { return n ^ n>>63 }

func (r integers) check(n decimal.Int128) (int64, error) {
	if !n.IsInt64() || !r.holds(magnitude(int64(n.Lo))) {
		return 0, r.overflow
	}
	return int64(n.Lo), nil
}

func (r registry) defineIntegers() {
	for _, left := range integerTypes {
		for _, right := range integerTypes {
			result := types.Type{Kind: max(left.Kind, right.Kind)}
			o, within := takes(left, right), integerRange(result.Kind)
			r.define("+", "sum of numbers, or of a time and an interval, or of a date and days",
				o.gives(result, within.operator(addLanes, decimal.Int128.Add)))
			r.define("-", "difference of the same, or of two times; as a prefix, negation",
				o.gives(result, within.operator(subtractLanes, decimal.Int128.Sub)))
			r.define("*", "product of numbers, or of an interval and a number",
				o.gives(result, within.operator(multiplyLanes, func(a, b decimal.Int128) decimal.Int128 {
					return decimal.Product(int64(a.Lo), int64(b.Lo))
				})))
			r.define("/", "quotient of numbers, truncated for integers, or of an interval and a number",
				o.gives(result, stateless(withFallback(divideLanes, intResult(within.divide)))).refined(safeWithConstantDivisor))
		}
		r.defineIntegersOf(left)
	}
}

func (r registry) defineIntegersOf(t types.Type) {
	within, unary, binary := integerRange(t.Kind), takes(t), takes(t, t)
	r.define("% mod", "remainder, with the sign of the dividend",
		binary.gives(t, stateless(withFallback(remainderLanes, intResult(remainder)))).refined(safeWithConstantDivisor))
	r.define("+", "", unary.gives(t, stateless(relabel)).safe())
	r.define("-", "", unary.gives(t, within.signChange(negateLanes, decimal.Int128.Neg)))
	r.define("@ abs", "absolute value", unary.gives(t, within.signChange(absLanes, decimal.Int128.Abs)))
	r.define("&", "bitwise and", binary.gives(t, laneByLane(func(a, b int64) int64 { return a & b })).safe())
	r.define("|", "bitwise or", binary.gives(t, laneByLane(func(a, b int64) int64 { return a | b })).safe())
	r.define("#", "bitwise exclusive or", binary.gives(t, laneByLane(func(a, b int64) int64 { return a ^ b })).safe())
	r.define("~", "as a prefix, bitwise not; between texts, a match of a regular expression",
		unary.gives(t, laneByLane(func(a, _ int64) int64 { return ^a })).safe())
	// As in C, a shift works on at least 32 bits, and takes its count modulo that width.
	mask, unused := int64(max(within.bits, 32)-1), 64-within.bits
	r.define("<<", "shift left", takes(t, types.Int4).gives(t, laneByLane(func(a, b int64) int64 {
		return a << (b & mask) << unused >> unused
	})).safe())
	r.define(">>", "shift right", takes(t, types.Int4).gives(t, laneByLane(func(a, b int64) int64 { return a >> (b & mask) })).safe())
	if t == types.Int2 {
		return
	}
	r.define("gcd", "greatest common divisor", binary.gives(t, perRow(intResult(within.gcd))))
	r.define("lcm", "least common multiple", binary.gives(t, perRow(intResult(within.lcm))))
	for name, base := range map[string]int{"to_bin": 2, "to_oct": 8, "to_hex": 16} {
		r.define(name, "an integer in base "+strconv.Itoa(base), unary.gives(types.Text, perRow(textResult(
			func(dst []byte, args arguments, row int) ([]byte, error) {
				return strconv.AppendUint(dst, uint64(args.int(0, row))<<unused>>unused, base), nil
			}))).safe())
	}
}

// laneByLane makes the kernel of a function of one or two lanes that cannot fail.
func laneByLane(f func(a, b int64) int64) func(*Env) Kernel {
	return stateless(func(args []*vector.Vector, n int, out *vector.Vector) error {
		prepare(args, n, out)
		a, b := args[0].Data[:n], args[len(args)-1].Data[:n]
		for i := range out.Data[:n] {
			out.Data[i] = f(a[i], b[i])
		}
		return nil
	})
}

// A laneLoop returns the bitwise or of its results' magnitudes, which is negative if one may have wrapped.
type laneLoop func(out, a, b []int64) (spread int64)

func addLanes(out, a, b []int64) (spread int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		sum := a[i] + b[i]
		spread |= magnitude(sum) | (a[i]^sum)&(b[i]^sum)&math.MinInt64
		out[i] = sum
	}
	return spread
}

func subtractLanes(out, a, b []int64) (spread int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		difference := a[i] - b[i]
		spread |= magnitude(difference) | (a[i]^b[i])&(a[i]^difference)&math.MinInt64
		out[i] = difference
	}
	return spread
}

// multiplyLanes checks each product for wrapping only if the longest operands are long enough for it.
func multiplyLanes(out, a, b []int64) (spread int64) {
	a, b = a[:len(out)], b[:len(out)]
	var aSpread, bSpread int64
	for i := range out {
		x, y := a[i], b[i]
		aSpread, bSpread, spread = aSpread|magnitude(x), bSpread|magnitude(y), spread|magnitude(x*y)
		out[i] = x * y
	}
	if bits.Len64(uint64(aSpread))+bits.Len64(uint64(bSpread)) < 63 {
		return spread
	}
	for i := range out {
		if !decimal.Product(a[i], b[i]).IsInt64() {
			return -1
		}
	}
	return spread
}

func spreadOf(lanes []int64) (spread int64) {
	for _, n := range lanes {
		spread |= magnitude(n)
	}
	return spread
}

// negateLanes and absLanes ignore their second operand. The least int64 stays negative in both.
func negateLanes(out, a, _ []int64) (spread int64) {
	for i, n := range a[:len(out)] {
		spread |= magnitude(-n) | n&-n&math.MinInt64
		out[i] = -n
	}
	return spread
}

func absLanes(out, a, _ []int64) (spread int64) {
	for i, n := range a[:len(out)] {
		n = magnitude(n) - n>>63
		spread |= n
		out[i] = n
	}
	return spread
}

func (r integers) operator(loop laneLoop, exact func(a, b decimal.Int128) decimal.Int128) func(*Env) Kernel {
	return stateless(withFallback(
		func(args arguments, out *vector.Vector) bool {
			return r.holds(loop(out.Data, args[0].Data, args[len(args)-1].Data))
		},
		intResult(func(args arguments, row int) (int64, error) {
			return r.check(exact(decimal.Widen(args.int(0, row)), decimal.Widen(args.int(len(args)-1, row))))
		})))
}

func (r integers) signChange(loop laneLoop, exact func(decimal.Int128) decimal.Int128) func(*Env) Kernel {
	return r.operator(loop, func(a, _ decimal.Int128) decimal.Int128 { return exact(a) })
}

func (r integers) narrowing() func(*Env) Kernel {
	return r.operator(
		func(out, a, _ []int64) int64 { return spreadOf(out[:copy(out, a)]) },
		func(a, _ decimal.Int128) decimal.Int128 { return a })
}

func (r integers) fromFloat(args arguments, row int, out *vector.Vector) error {
	f, limit := math.RoundToEven(args.float(0, row)), float64(uint64(1)<<(r.bits-1))
	if !(f >= -limit && f < limit) {
		return r.overflow
	}
	out.Data[row] = int64(f)
	return nil
}

func (r integers) fromNumeric(args arguments, row int, out *vector.Vector) error {
	n, fits := args.decimal(0, row).Int64()
	if !fits || !r.holds(magnitude(n)) {
		return r.overflow
	}
	out.Data[row] = n
	return nil
}

// safeWithConstantDivisor marks a division that cannot fail: only 0 and -1 make one.
func safeWithConstantDivisor(call *Scalar, args []Arg) {
	divisor := args[1].Const
	call.Infallible = divisor != nil && divisor.Type.IsInteger() && divisor.Lane > 0
}

// reciprocal divides by a constant of at least 2 with a multiplication and a shift (Granlund and Montgomery, 1994).
type reciprocal struct {
	factor uint64
	shift  uint
}

func newReciprocal(divisor int64) reciprocal {
	shift := uint(bits.Len64(uint64(divisor-1))) - 1
	factor, _ := bits.Div64(1<<shift, 0, uint64(divisor))
	return reciprocal{factor + 1, shift}
}

// divide truncates towards zero.
func (r reciprocal) divide(n int64) int64 {
	sign := n >> 63
	quotient, _ := bits.Mul64(uint64(n^sign-sign), r.factor)
	return int64(quotient>>(r.shift&63)) ^ sign - sign
}

func divideLanes(args arguments, out *vector.Vector) bool {
	a, b, quotients := args[0].Data[:out.Len()], args[1].Data[:out.Len()], out.Data
	if args[1].Const && b[0] > 1 {
		by := newReciprocal(b[0])
		for i, n := range a {
			quotients[i] = by.divide(n)
		}
		return true
	}
	for i, n := range a {
		if uint64(b[i]+1) > 1 {
			quotients[i] = n / b[i]
		} else if !out.IsNull(i) {
			return false
		}
	}
	return true
}

func remainderLanes(args arguments, out *vector.Vector) bool {
	a, b, remainders := args[0].Data[:out.Len()], args[1].Data[:out.Len()], out.Data
	if divisor := b[0]; args[1].Const && divisor > 1 {
		by := newReciprocal(divisor)
		for i, n := range a {
			remainders[i] = n - by.divide(n)*divisor
		}
		return true
	}
	for i, n := range a {
		if b[i] != 0 {
			remainders[i] = n % b[i]
		} else if !out.IsNull(i) {
			return false
		}
	}
	return true
}

func (r integers) divide(args arguments, row int) (int64, error) {
	switch a, b := args.int(0, row), args.int(1, row); b {
	case 0:
		return 0, errDivisionByZero
	case -1:
		return r.check(decimal.Widen(a).Neg())
	default:
		return a / b, nil
	}
}

func remainder(args arguments, row int) (int64, error) {
	if args.int(1, row) == 0 {
		return 0, errDivisionByZero
	}
	return args.int(0, row) % args.int(1, row), nil
}

// euclid returns the greatest common divisor, or its negation.
func euclid(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (r integers) gcd(args arguments, row int) (int64, error) {
	return r.check(decimal.Widen(euclid(args.int(0, row), args.int(1, row))).Abs())
}

func (r integers) lcm(args arguments, row int) (int64, error) {
	a, b := args.int(0, row), args.int(1, row)
	if a == 0 || b == 0 {
		return 0, nil
	}
	return r.check(decimal.Product(a/euclid(a, b), b).Abs())
}
