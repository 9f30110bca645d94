package parser

import "github.com/minidb/minidb/parser/ast"

// as returns the node of a grammar symbol, or the zero T for one that was left out.
func as[T any](s yySymType) T {
	if s.node == nil {
		var zero T
		return zero
	}
	return s.node.(T)
}

// list begins a list with the node of first.
func list[T any](first yySymType) []T { return []T{as[T](first)} }

// extend adds the node of item to the list that items holds.
func extend[T any](items, item yySymType) []T { return append(as[[]T](items), as[T](item)) }

func (s yySymType) loc() ast.Loc { return ast.Loc{At: s.pos} }

func (s yySymType) alias() *ast.Alias              { return as[*ast.Alias](s) }
func (s yySymType) assignments() []*ast.Assignment { return as[[]*ast.Assignment](s) }
func (s yySymType) call() *ast.Call                { return as[*ast.Call](s) }
func (s yySymType) constraint() *ast.Constraint    { return as[*ast.Constraint](s) }
func (s yySymType) expr() ast.Expr                 { return as[ast.Expr](s) }
func (s yySymType) exprs() []ast.Expr              { return as[[]ast.Expr](s) }
func (s yySymType) flag() bool                     { return as[bool](s) }
func (s yySymType) idents() []ast.Ident            { return as[[]ast.Ident](s) }
func (s yySymType) items() []*ast.SelectItem       { return as[[]*ast.SelectItem](s) }
func (s yySymType) literal() *ast.Literal          { return as[*ast.Literal](s) }
func (s yySymType) modes() ast.TransactionModes    { return as[ast.TransactionModes](s) }
func (s yySymType) number() int                    { return as[int](s) }
func (s yySymType) objectName() ast.ObjectName     { return as[ast.ObjectName](s) }
func (s yySymType) objectNames() []ast.ObjectName  { return as[[]ast.ObjectName](s) }
func (s yySymType) options() []*ast.Option         { return as[[]*ast.Option](s) }
func (s yySymType) order() []*ast.OrderItem        { return as[[]*ast.OrderItem](s) }
func (s yySymType) pattern() ast.Pattern           { return as[ast.Pattern](s) }
func (s yySymType) patterns() []ast.Pattern        { return as[[]ast.Pattern](s) }
func (s yySymType) query() *ast.Query              { return as[*ast.Query](s) }
func (s yySymType) statement() ast.Statement       { return as[ast.Statement](s) }
func (s yySymType) table() ast.TableExpr           { return as[ast.TableExpr](s) }
func (s yySymType) tables() []ast.TableExpr        { return as[[]ast.TableExpr](s) }
func (s yySymType) typeName() *ast.TypeName        { return as[*ast.TypeName](s) }
func (s yySymType) with() *ast.With                { return as[*ast.With](s) }
