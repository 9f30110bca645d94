package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// namesObject reports whether a type is one of PostgreSQL's OIDs that print as names. minidb has no such types:
// a cast to one calls the catalog's function of that name, which turns a name into an OID and an OID into a name.
func namesObject(name *ast.TypeName) bool {
	return name.ArrayDims == 0 && slices.Contains([]string{"regclass", "regtype", "regproc", "regnamespace"}, name.Name)
}

func (b *binder) objectCast(e *ast.Cast, args []operand) plan.Expr {
	if b.Catalog != nil {
		scalar, err := b.Catalog.Function(e.Type.Name, typesOf(exprsOf(args)))
		if err != nil {
			return b.fail(e, err)
		}
		if scalar != nil {
			return &plan.Call{Func: scalar, Args: b.arguments(args, scalar.Args), Pos: b.pos(e)}
		}
	}
	return b.fail(e.Type, sqlerr.Unsupported("type "+e.Type.Name))
}

// objectAs is such a cast under another, which says whether the name or the OID is wanted.
func (b *binder) objectAs(e *ast.Cast, to types.Type) plan.Expr {
	converted := b.objectCast(e, b.operands(e.Operand))
	if converted.Type().HoldsBytes() == to.HoldsBytes() {
		return converted
	}
	return b.objectCast(e, []operand{{converted, e}})
}
