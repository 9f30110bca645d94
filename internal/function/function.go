// Package function is the registry of scalar functions, operators and casts, with their vectorized kernels.
// It is not supported API.
package function

import (
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Kernel computes n rows into out, which has the call's result type and is resized by the kernel.
// The result may borrow from the arguments. A kernel raises no error for a row where a strict function's argument is NULL.
// It may keep scratch space, so it belongs to one goroutine.
type Kernel func(args []*vector.Vector, n int, out *vector.Vector) error

// Volatility tells when a call with the same arguments may give another result.
type Volatility uint8

// The volatilities.
const (
	Immutable Volatility = iota
	Stable               // in another statement
	Volatile             // at any time
)

// Scalar is one overload of a function or an operator, or one cast, bound to the exact types of a call.
type Scalar struct {
	Name       string       // "abs", "+", or "cast"
	Args       []types.Type // what the arguments must be cast to
	Result     types.Type
	Strict     bool // a NULL argument gives NULL
	Infallible bool // no argument makes it fail, so it may be evaluated for rows that do not need it
	Volatility Volatility
	External   bool // it is a Go function of the program that embeds minidb
	NewKernel  func(env *Env) Kernel
}
