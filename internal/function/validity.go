package function

import (
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// InputIsValid returns the function that tells whether a text can be read as a value of a type.
// The type's name is its second argument, by which calls for different types are told apart.
func InputIsValid(t types.Type) *Scalar {
	return &Scalar{
		Name: "pg_input_is_valid", Args: []types.Type{types.Text, types.Text}, Result: types.Bool,
		Strict: true, Infallible: true, Volatility: Stable,
		NewKernel: perRowWith(func(env *Env) rowFunc {
			return func(args arguments, row int, out *vector.Vector) error {
				_, err := textio.Parse(args.text(0, row), t, env.Zone)
				out.Data[row] = vector.BoolLane(err == nil)
				return nil
			}
		}),
	}
}
