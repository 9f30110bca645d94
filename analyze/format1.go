package analyze

import (
	"strings"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
)

// The views, defaults and checks of file format 1 keep the meaning that they were stored with. Then jsonb was another
// name for json, char(n) another for varchar(n), and varchar another for text. gen_random_uuid gave text, and 1e-100 was a float.

// storedIn is stored for SQL that may be of format 1.
func (a *analyzer) storedIn(format1 bool, at ast.Node, calls []string, analysis func()) {
	before := a.format1
	a.format1 = format1
	a.stored(at, calls, analysis)
	a.format1 = before
}

// typeMeant returns the type that stands where t was named or computed.
func (a *analyzer) typeMeant(t types.Type) types.Type {
	switch {
	case a.format1 && t.Kind == types.JSONBKind:
		t.Kind = types.JSONKind
	case a.format1 && t.Kind == types.CharKind:
		t.Kind = types.TextKind
	case a.format1 && !t.HasLength():
		t.Length = 0
	}
	return t
}

// wasFloat reports whether a literal has more decimals than a numeric of format 1, where it stood for a float.
func (a *analyzer) wasFloat(literal vector.Value) bool {
	return a.format1 && literal.Scale > types.MaxPrecision
}

// functionMeant returns the name of the built-in function that a call means.
func (a *analyzer) functionMeant(call *ast.Call) string {
	if a.format1 {
		return strings.Replace(call.Func.Name.Name, "jsonb", "json", 1)
	}
	return call.Func.Name.Name
}
