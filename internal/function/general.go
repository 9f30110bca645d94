package function

import (
	"math"
	"math/rand/v2"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (r registry) defineGeneral() {
	r.define("greatest", "the greatest argument that is not NULL", takes(anyElement).repeated().gives(anyElement, extreme(1)).nonStrict())
	r.define("least", "the least argument that is not NULL", takes(anyElement).repeated().gives(anyElement, extreme(-1)).nonStrict())
	r.define("num_nulls", "how many arguments are NULL", countingNulls(true))
	r.define("num_nonnulls", "how many arguments are not NULL", countingNulls(false))

	f := types.Float8
	r.define("random", "a random number from 0 up to 1, or a random integer between two bounds",
		takes().gives(f, perRow(floatResult(func(arguments, int) (float64, error) { return rand.Float64(), nil }))).safe().volatile(),
		takes(types.Int4, types.Int4).gives(types.Int4, perRow(intResult(randomInteger))).volatile(),
		takes(types.Int8, types.Int8).gives(types.Int8, perRow(intResult(randomInteger))).volatile())
	r.define("random_normal", "a normally distributed number, with a mean and a standard deviation or with 0 and 1",
		takes().gives(f, perRow(floatResult(func(arguments, int) (float64, error) { return rand.NormFloat64(), nil }))).safe().volatile(),
		takes(f, f).gives(f, perRow(floatResult(func(args arguments, row int) (float64, error) {
			return args.float(0, row) + args.float(1, row)*rand.NormFloat64(), nil
		}))).safe().volatile())
}

func constant(x vector.Value) func(*Env) Kernel {
	return stateless(func(_ []*vector.Vector, n int, out *vector.Vector) error { return out.Fill(x, n) })
}

func countingNulls(counted bool) overload {
	return takes(anyType).repeated().gives(types.Int4, everyRow(func(*Env) rowFunc {
		return func(args arguments, row int, out *vector.Vector) error {
			for _, arg := range args {
				out.Data[row] += vector.BoolLane(arg.IsNull(row) == counted)
			}
			return nil
		}
	})).nonStrict().safe()
}

// extreme makes the kernel of greatest, with the sign 1, or of least.
func extreme(sign int) func(*Env) Kernel {
	return func(env *Env) Kernel {
		pool := argumentPool{env: env}
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			prepare(args, n, out)
			if out.Type.OrdersAsInteger() && !out.HasNulls() {
				extremeLanes(args, sign, out.Data)
				return nil
			}
			if err := pool.load(args, n); err != nil {
				return err
			}
			for row := range n {
				best := 0
				for i := 1; i < len(args); i++ {
					if args[best].IsNull(row) || !args[i].IsNull(row) && vector.Compare(args[i], row, args[best], row) == sign {
						best = i
					}
				}
				pool.pick(best, row)
			}
			out.Reset()
			return pool.appendPicked(out)
		}
	}
}

func extremeLanes(args []*vector.Vector, sign int, out []int64) {
	// Inverting the bits reverses the order.
	invert := int64(sign >> 1)
	copy(out, args[0].Data)
	for _, arg := range args[1:] {
		for i, lane := range arg.Data[:len(out)] {
			out[i] = max(out[i]^invert, lane^invert) ^ invert
		}
	}
}

// argumentPool copies rows from several arguments of one type in any order.
type argumentPool struct {
	env    *Env
	all    *vector.Vector
	rows   int
	picked []int32
}

func (p *argumentPool) load(args []*vector.Vector, n int) error {
	if int64(n)*int64(len(args)) > vector.MaxLength {
		return vector.ErrTooLong
	}
	var width int64
	for _, arg := range args {
		width += arg.Width(0, n)
	}
	if err := p.env.claim(width); err != nil {
		return err
	}
	if p.all == nil {
		p.all = vector.New(args[0].Type)
	}
	p.all.Reset()
	p.rows, p.picked = n, p.picked[:0]
	for _, arg := range args {
		if err := p.all.AppendRange(arg, 0, n); err != nil {
			return err
		}
	}
	return nil
}

func (p *argumentPool) pick(arg, row int) { p.picked = append(p.picked, int32(arg*p.rows+row)) }

func (p *argumentPool) appendPicked(out *vector.Vector) error { return out.AppendRows(p.all, p.picked) }

func randomInteger(args arguments, row int) (int64, error) {
	switch low, high := args.int(0, row), args.int(1, row); {
	case low > high:
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "lower bound must be less than or equal to upper bound")
	case uint64(high-low) == math.MaxUint64:
		return int64(rand.Uint64()), nil
	default:
		return low + int64(rand.Uint64N(uint64(high-low)+1)), nil
	}
}
