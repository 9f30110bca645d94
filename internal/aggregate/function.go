// Package aggregate is the registry of aggregate functions, and computes them for groups and for ranges of rows.
// It is not supported API.
package aggregate

import "github.com/minidb/minidb/internal/types"

// Function is one overload of an aggregate, bound to the exact types of a call.
type Function struct {
	Name   string
	Args   []types.Type // what the arguments must be cast to; none for count(*)
	Result types.Type
}
