package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/format/fileformat"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage/catalog"
)

// maxFunctionParams is PostgreSQL's limit.
const maxFunctionParams = 100

// IsBuiltIn reports whether a call of that name has a meaning already, so that no function of the user's may take it.
func IsBuiltIn(name string) bool {
	return analyze.IsBuiltIn(name) || sysview.IsFunction(name) || fileformat.IsFunction(name)
}

// routines returns the user's functions of a name. Stored ones hide those in Go, so that what is stored keeps its meaning.
func (c *Command) routines(name string) []*analyze.Routine {
	stored := c.Tx.FunctionsNamed(name)
	if len(stored) == 0 {
		return c.client.Functions[name]
	}
	return routinesOf(stored, &scope{command: c})
}

func (c *Command) routineNames() []string {
	names := slices.Sorted(maps.Keys(c.client.Functions))
	for _, f := range c.Tx.Functions() {
		names = append(names, f.Name)
	}
	return names
}

// routinesOf presents stored functions to the analyzer.
func routinesOf(functions []*catalog.Function, tables analyze.Catalog) []*analyze.Routine {
	routines := make([]*analyze.Routine, len(functions))
	for i, f := range functions {
		routines[i] = &analyze.Routine{
			Name: f.Name, Signature: f.Signature(), Params: f.Params, Result: f.Result, SQL: f.SQL, Calls: f.Calls, Catalog: tables,
		}
	}
	return routines
}

// noteCalls returns an analyze.Options.Called that lists the stored functions in calls.
func noteCalls(calls *[]string) func(*analyze.Routine) {
	return func(routine *analyze.Routine) {
		if routine.Scalar == nil && !slices.Contains(*calls, routine.Signature) {
			*calls = append(*calls, routine.Signature)
		}
	}
}

func (c *Command) storedFunction(signature string) *catalog.Function {
	for _, f := range c.Tx.Functions() {
		if f.Signature() == signature {
			return f
		}
	}
	return nil
}

// claimFunctionName makes the transaction the writer, in order to create or drop a function.
func (c *Command) claimFunctionName(name ast.ObjectName, verb string) error {
	if name.Schema.Name == sysview.TempSchema {
		return sqlerr.Unsupported("a temporary function").At(name.Pos())
	}
	_, _, err := c.claimName(name, false, verb)
	return err
}

func (c *Command) createFunction(create *ast.CreateFunction) error {
	if err := c.claimFunctionName(create.Name, "CREATE FUNCTION"); err != nil {
		return err
	}
	f := &catalog.Function{Name: create.Name.Name.Name, SQL: create.Source.Text}
	var err error
	f.Params, err = c.parameterFields(create.Params)
	if err != nil {
		return err
	}
	f.Result, err = c.declaredType(create.Result)
	if err != nil {
		return err
	}
	if err := c.checkFunctionName(create, f); err != nil {
		return sqlerr.Locate(err, create.Name.Pos())
	}
	// The body is checked with the new function in place, since it might come to call itself through others.
	if err := c.Tx.PutFunction(f); err != nil {
		return err
	}
	checked := *f
	options := c.storedAnalysis()
	options.Called = noteCalls(&checked.Calls)
	if err := analyze.Function(create, routinesOf([]*catalog.Function{f}, options.Catalog)[0], options); err != nil {
		return err
	}
	checked.SQL = options.Pins.Apply(create.Source)
	return c.Tx.PutFunction(&checked)
}

func (c *Command) parameterFields(params []*ast.Parameter) ([]types.Field, error) {
	if len(params) > maxFunctionParams {
		return nil, sqlerr.New(sqlerr.TooManyArguments, "functions cannot have more than %d arguments", maxFunctionParams).At(params[0].Pos())
	}
	fields := make([]types.Field, len(params))
	for i, param := range params {
		t, err := c.declaredType(param.Type)
		if err != nil {
			return nil, err
		}
		name := param.Name.Name
		if name != "" && slices.Contains(types.Names(fields), name) {
			return nil, sqlerr.New(sqlerr.InvalidFunctionDefinition, "parameter name %q used more than once", name).At(param.Pos())
		}
		fields[i] = types.Field{Name: name, Type: t}
	}
	return fields, nil
}

// declaredType returns the type of a parameter or a result. As in PostgreSQL, its modifiers do not count.
func (c *Command) declaredType(name *ast.TypeName) (types.Type, error) {
	t, err := analyze.TypeIn(&scope{command: c}, name)
	return t.Unmodified(), err
}

// checkFunctionName refuses a name that is taken, and a replacement that could break the function's callers.
func (c *Command) checkFunctionName(create *ast.CreateFunction, f *catalog.Function) error {
	old := c.storedFunction(f.Signature())
	switch {
	case old == nil && IsBuiltIn(f.Name):
		return sqlerr.Unsupported("an overload of the built-in function " + f.Name).WithHint("Choose another name.")
	case old == nil && c.client.Functions[f.Name] != nil:
		return sqlerr.New(sqlerr.DuplicateFunction, "function %q is defined by the program, in Go", f.Name)
	case old == nil:
		return nil
	case !create.OrReplace:
		return sqlerr.New(sqlerr.DuplicateFunction, "function %q already exists with same argument types", f.Name)
	}
	f.Comment = old.Comment
	refuse := func(format string, args ...any) error {
		return sqlerr.New(sqlerr.InvalidFunctionDefinition, format, args...).WithHint("Use DROP FUNCTION %s first.", functionName(old))
	}
	if old.Result != f.Result {
		return refuse("cannot change return type of existing function")
	}
	statement, err := parser.Parse(old.SQL)
	if err != nil {
		return err
	}
	for i, was := range statement.(*ast.CreateFunction).Params {
		switch now := create.Params[i]; {
		case !was.Name.IsZero() && was.Name.Name != now.Name.Name:
			return refuse("cannot change name of input parameter %q", was.Name.Name)
		case was.Default != nil && now.Default == nil:
			return refuse("cannot remove parameter defaults from existing function")
		}
	}
	return nil
}

// functionName gives the form that errors use, such as "f(integer, text)".
func functionName(f *catalog.Function) string {
	params := make([]string, len(f.Params))
	for i, param := range f.Params {
		params[i] = param.Type.String()
	}
	return sqltext.QuoteIdent(f.Name) + "(" + strings.Join(params, ", ") + ")"
}
