package function

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// ResolveVariadic binds f(a, VARIADIC array), in which the elements of each row's array are the last arguments.
func ResolveVariadic(name string, given []types.Type) (*Scalar, error) {
	last := len(given) - 1
	if given[last] == types.Unknown {
		given[last] = types.Text.ArrayOf()
	}
	overloads := overloadsOf(name, nil)
	place := slices.IndexFunc(overloads, func(o overload) bool { return o.variadic && len(o.params) == len(given) })
	spread := append(slices.Clone(given[:last]), given[last].Elem())
	if place < 0 || unifyingConstructs[name] != "" || !given[last].Array || !accepts(overloads[place].params, spread) {
		return nil, noSuchCall(name, given)
	}
	inner, err := overloads[place].bind(name, make([]Arg, len(given)), spread)
	if err != nil {
		return nil, err
	}
	return &Scalar{
		Name: name + " VARIADIC", Args: append(slices.Clone(inner.Args[:last]), inner.Args[last].ArrayOf()), Result: inner.Result,
		Volatility: inner.Volatility, NewKernel: func(env *Env) Kernel { return spreading(inner, env) },
	}, nil
}

// spreading calls a function once for each row, since each has its own number of arguments.
func spreading(inner *Scalar, env *Env) Kernel {
	const argumentBytes = 256 // a view of one element
	kernel, result := inner.NewKernel(env), vector.New(inner.Result)
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		out.Reset()
		last := len(args) - 1
		for row := range n {
			from, to := arguments(args).bounds(last, row)
			if args[last].IsNull(row) && inner.Name != "format" { // which alone takes NULL for no arguments
				out.AppendNulls(1)
				continue
			}
			if err := env.claim(int64(to-from)*argumentBytes + int64(len(out.Bytes))); err != nil {
				return err
			}
			var spread []*vector.Vector
			for _, arg := range args[:last] {
				spread = append(spread, arg.Slice(row, row+1))
			}
			for element := from; element < to && !args[last].IsNull(row); element++ {
				view := args[last].Elems.Slice(element, element+1)
				view.Type = args[last].Type.Elem()
				spread = append(spread, view)
			}
			if err := kernel(spread, 1, result); err != nil {
				return err
			}
			if err := out.Append(result); err != nil {
				return err
			}
		}
		return nil
	}
}
