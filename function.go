package minidb

import (
	"github.com/minidb/minidb/format/gotypes"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

// Function is a Go function that SQL can call wherever it can call a built-in one, DEFINE included. See [Options].
type Function struct {
	// Name is matched exactly, so give it in lower case unless SQL is to quote it. Functions may share a name
	// if their parameters differ, but none may take that of a built-in one.
	Name string
	// Func is a func that returns a value, or a value and an error. Its parameters and its result have the SQL types that
	// [Table] gives to a struct's fields. A first parameter of type context.Context ends when the statement must stop.
	//
	// A NULL argument gives NULL without a call, unless the parameter is a pointer or one of the sql.Null types.
	// An error or a panic fails the statement, with SQLSTATE 38000.
	//
	// Several goroutines may call it at once. It must not use the database.
	Func any
	// Volatile is for a function that can give another result for the same arguments within one statement.
	// Any other may be called more or less often than there are rows.
	Volatile bool
}

func goFunctions(given []Function) (session.GoFunctions, error) {
	functions := session.GoFunctions{}
	for _, f := range given {
		if f.Name == "" {
			return nil, sqlerr.New(sqlerr.InvalidName, "a Go function needs a name")
		}
		scalar, err := gotypes.Function(f.Name, f.Func, f.Volatile)
		if err != nil {
			return nil, err
		}
		if err := functions.Add(scalar); err != nil {
			return nil, err
		}
	}
	return functions, nil
}
