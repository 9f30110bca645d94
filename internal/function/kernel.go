package function

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
)

// Hot functions are loops over whole lanes. The others are written a row at a time, and perRow makes kernels of them.

// arguments are the vectors of a call, with a reader for each way that values are held.
type arguments []*vector.Vector

func (a arguments) int(arg, row int) int64     { return a[arg].Data[row] }
func (a arguments) float(arg, row int) float64 { return math.Float64frombits(uint64(a.int(arg, row))) }

// text returns a string that is valid only during the call.
func (a arguments) text(arg, row int) string { return a[arg].BorrowString(row) }

// intOr and textOr read an optional argument.
func (a arguments) intOr(arg, row int, absent int64) int64 {
	if arg >= len(a) {
		return absent
	}
	return a.int(arg, row)
}

func (a arguments) textOr(arg, row int, absent string) string {
	if arg >= len(a) {
		return absent
	}
	return a.text(arg, row)
}

// rowFunc computes one row of out, whose lane starts as zero.
type rowFunc func(args arguments, row int, out *vector.Vector) error

// stateless is for a kernel that needs neither scratch space nor the statement's environment.
func stateless(kernel Kernel) func(*Env) Kernel { return func(*Env) Kernel { return kernel } }

// perRow makes a strict function's kernel.
func perRow(f rowFunc) func(*Env) Kernel { return perRowWith(func(*Env) rowFunc { return f }) }

// perRowWith is perRow for a function with state.
func perRowWith(newFunc func(env *Env) rowFunc) func(*Env) Kernel {
	return func(env *Env) Kernel { return overDictionary(strictRows(env, newFunc(env))) }
}

func strictRows(env *Env, f rowFunc) Kernel {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		prepare(args, n, out)
		clearLanes(out)
		return eachRow(env, f, args, out)
	}
}

// everyRow makes the kernel of a function that sees NULL arguments.
func everyRow(newFunc func(env *Env) rowFunc) func(*Env) Kernel {
	return func(env *Env) Kernel {
		f := newFunc(env)
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			out.Resize(n)
			clearLanes(out)
			return eachRow(env, f, args, out)
		}
	}
}

// strictInFirst makes the kernel of a function that is NULL only where its first argument is.
func strictInFirst(f rowFunc) func(*Env) Kernel {
	return strictInFirstWith(func(*Env) rowFunc { return f })
}

// strictInFirstWith is strictInFirst for a function with state.
func strictInFirstWith(newFunc func(env *Env) rowFunc) func(*Env) Kernel {
	return func(env *Env) Kernel {
		f := newFunc(env)
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			prepare(args[:1], n, out)
			clearLanes(out)
			return eachRow(env, f, args, out)
		}
	}
}

// withEnv adapts a row function whose only state is the statement's environment.
func withEnv(f func(env *Env, args arguments, row int, out *vector.Vector) error) func(*Env) rowFunc {
	return func(env *Env) rowFunc {
		return func(args arguments, row int, out *vector.Vector) error { return f(env, args, row, out) }
	}
}

// prepare gives out n rows, which are NULL where an argument is.
func prepare(args []*vector.Vector, n int, out *vector.Vector) {
	out.Resize(n)
	for _, arg := range args {
		out.MergeNulls(arg)
	}
}

func clearLanes(out *vector.Vector) {
	clear(out.Data)
	clear(out.High)
}

// eachRow computes the rows of out that are not NULL.
func eachRow(env *Env, f rowFunc, args arguments, out *vector.Vector) error {
	n, stride := out.Len(), rowsPerLook(args)
	for first := 0; first < n; first += stride {
		if err := env.Err(); err != nil {
			return err
		}
		for row := first; row < min(first+stride, n); row++ {
			if out.IsNull(row) {
				continue
			}
			if err := f(args, row, out); err != nil {
				return err
			}
		}
	}
	return nil
}

// fastLoop computes every row of a prepared vector, NULL or not, without a branch for errors.
// It reports whether it succeeded; it may fail because of a NULL row, or of a case that it leaves to the exact function.
type fastLoop func(args arguments, out *vector.Vector) bool

// withFallback makes a strict kernel that goes row by row only if its fast loop fails.
func withFallback(fast fastLoop, exact rowFunc) Kernel {
	slow := strictRows(nil, exact)
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		prepare(args, n, out)
		if n == 0 || fast(args, out) {
			return nil
		}
		return slow(args, n, out)
	}
}

// intResult adapts a function that returns a lane.
func intResult(f func(args arguments, row int) (int64, error)) rowFunc {
	return func(args arguments, row int, out *vector.Vector) (err error) {
		out.Data[row], err = f(args, row)
		return err
	}
}

func floatResult(f func(args arguments, row int) (float64, error)) rowFunc {
	return func(args arguments, row int, out *vector.Vector) (err error) {
		out.Floats()[row], err = f(args, row)
		return err
	}
}

// textResult adapts a function that appends its result to dst.
func textResult(f func(dst []byte, args arguments, row int) ([]byte, error)) rowFunc {
	return func(args arguments, row int, out *vector.Vector) error {
		extended, err := f(out.Bytes, args, row)
		if err != nil {
			return err
		}
		from := len(out.Bytes)
		out.Bytes, out.Data[row] = extended, vector.Span(from, len(extended)-from)
		return checkRoom(extended, 0)
	}
}

// stringResult adapts a function whose result is at hand, such as a part of an argument.
func stringResult(f func(args arguments, row int) (string, error)) rowFunc {
	return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
		text, err := f(args, row)
		return append(dst, text...), err
	})
}

// lastUsed keeps what was built from the latest text, such as a compiled pattern, for as long as the text repeats.
type lastUsed[T any] struct {
	build func(text string) (T, error)
	text  string
	built T
	valid bool
}

func (c *lastUsed[T]) get(text string) (built T, err error) {
	if !c.valid || text != c.text {
		c.text = string([]byte(text))
		c.built, err = c.build(c.text)
		c.valid = err == nil
	}
	return c.built, err
}

func allConst(args []*vector.Vector) bool {
	return !slices.ContainsFunc(args, func(arg *vector.Vector) bool { return !arg.Const })
}
