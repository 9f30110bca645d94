package session

import (
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/sysview"
)

// GoFunctions holds, by name, the functions that a program gives its sessions.
type GoFunctions map[string][]*analyze.Routine

// Add adds a function, or an overload of one.
func (g GoFunctions) Add(scalar *function.Scalar) error {
	name := scalar.Name
	if command.IsBuiltIn(name) {
		return sqlerr.New(sqlerr.DuplicateFunction, "function %q is built in", name).WithHint("Choose another name.")
	}
	if slices.ContainsFunc(g[name], func(other *analyze.Routine) bool { return slices.Equal(other.Scalar.Args, scalar.Args) }) {
		return sqlerr.New(sqlerr.DuplicateFunction, "function %q is given twice with the same argument types", name)
	}
	routine := &analyze.Routine{Name: name, Result: scalar.Result, Scalar: scalar}
	for _, t := range scalar.Args {
		routine.Params = append(routine.Params, types.Field{Type: t})
	}
	g[name] = append(g[name], routine)
	return nil
}

// Functions lists the stored functions as the session sees them.
func (s *Session) Functions() (functions []sysview.FunctionInfo, err error) {
	err = s.step(func() error {
		tx, err := s.snapshot()
		if err == nil {
			functions = sysview.Functions(tx)
		}
		return err
	})
	return functions, err
}
