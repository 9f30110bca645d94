package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/session/settings"
)

// Variables are psql's: texts that take the place of :name, :'name' and :"name".
type Variables map[string]string

// These variables mean something to psql itself, and its scripts rely on that.
const stopVariable, autocommitVariable = "ON_ERROR_STOP", "AUTOCOMMIT"

// Set gives a variable its value.
func (vs Variables) Set(name, value string) error {
	if !parser.IsVariableName(name) {
		return sqlerr.New(sqlerr.InvalidName, `invalid variable name "%s"`, name).WithHint("A name has letters, digits and underscores.")
	}
	if name == stopVariable || name == autocommitVariable {
		on, err := settings.ParseBool(name, cmp.Or(value, "on"))
		if err != nil {
			return err
		}
		if name == autocommitVariable && !on {
			// Ignoring it would commit what the script means to roll back.
			return sqlerr.Unsupported("AUTOCOMMIT off").WithHint("Start a transaction with BEGIN.")
		}
	}
	vs[name] = value
	return nil
}

// keepsGoing reports whether a script carries on after an error.
func (c *Console) keepsGoing() bool {
	value, isSet := c.variables[stopVariable]
	if !isSet {
		return c.options.KeepGoing
	}
	stops, _ := settings.ParseBool(stopVariable, cmp.Or(value, "on")) // Set has checked it
	return !stops
}

// written returns a variable's value in the quotes that were asked for, and whether it is set.
func (vs Variables) written(v parser.Variable) (string, bool) {
	value, isSet := vs[v.Name]
	switch v.Quote {
	case '\'':
		return sqltext.QuoteLiteral(value), isSet
	case '"':
		return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`, isSet
	}
	return value, isSet
}

// expand replaces the variables in a statement. One that is not set stays, since a[1:n] looks like one too.
func (vs Variables) expand(sql string) string {
	if len(vs) == 0 {
		return sql
	}
	var out []byte
	done := 0
	for _, v := range parser.Variables(sql) {
		value, isSet := vs.written(v)
		if !isSet {
			continue
		}
		out, done = append(out, sql[done:v.Start]...), v.End
		if len(out) > 0 && wouldJoin(out[len(out)-1], v, value) {
			out = append(out, ' ')
		}
		out = append(out, value...)
	}
	return string(append(out, sql[done:]...))
}

// wouldJoin reports whether a value needs a space to keep it apart from the byte before it. A quoted one could run on
// from a string or a word. A negative number could make a comment, as in 1-:n.
func wouldJoin(before byte, v parser.Variable, value string) bool {
	if v.Quote != 0 {
		return strings.IndexByte(" \n(.", before) < 0
	}
	return before == '-' && strings.HasPrefix(value, "-")
}

// explainUnset names the cause of a syntax error at a variable that has no value.
func explainUnset(err error, sql string) error {
	problem := sqlerr.From(err)
	if problem.Code != sqlerr.SyntaxError {
		return err
	}
	for _, v := range parser.Variables(sql) {
		if v.Start+1 == int(problem.Pos) {
			return sqlerr.New(sqlerr.SyntaxError, `variable "%s" is not set`, v.Name).
				WithHint(`Give it with -v %s=VALUE, or with \set.`, v.Name).At(problem.Pos)
		}
	}
	return err
}

// VariableNames returns the names of the variables that are set.
func (s *Script) VariableNames() []string { return slices.Sorted(maps.Keys(s.console.variables)) }

func (c *Console) setVariable(in invocation) error {
	if len(in.args) > 0 {
		return c.variables.Set(in.args[0], strings.Join(in.args[1:], ""))
	}
	var list strings.Builder
	for _, name := range c.script.VariableNames() {
		fmt.Fprintf(&list, "%s = %s\n", name, sqltext.QuoteString(c.variables[name]))
	}
	return c.pageText(render.Safe(list.String()))
}

func (c *Console) unsetVariable(in invocation) error {
	delete(c.variables, in.args[0])
	return nil
}
