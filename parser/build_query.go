package parser

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

func queryOf(body ast.QueryBody) *ast.Query {
	return &ast.Query{Loc: ast.Loc{At: body.Pos()}, Body: body}
}

// extendQuery gives q a WITH clause and the ORDER BY and limits of tail.
// If q, being in parentheses, has such a clause already, the result is a new level round it.
func (p *parser) extendQuery(with *ast.With, q, tail *ast.Query) *ast.Query {
	if with != nil && q.With != nil || tail.OrderBy != nil && q.OrderBy != nil ||
		tail.Limit != nil && q.Limit != nil || tail.Offset != nil && q.Offset != nil {
		q = queryOf(q)
	}
	if with != nil {
		q.Loc, q.With = with.Loc, with
	}
	if tail.OrderBy != nil {
		q.OrderBy = tail.OrderBy
	}
	if tail.Limit != nil {
		q.Limit, q.WithTies = tail.Limit, tail.WithTies
	}
	if tail.Offset != nil {
		q.Offset = tail.Offset
	}
	if q.WithTies && q.OrderBy == nil {
		p.fail(syntaxError(q.Limit.Pos(), "WITH TIES cannot be specified without ORDER BY clause"))
	}
	return q
}

// valueRow returns the values of a row of VALUES. In (ROW(7, 8)) the parentheses are the row's, which has one value.
func (p *parser) valueRow(written yySymType) []ast.Expr {
	row, ok := written.node.(*ast.Row)
	if ok && len(row.Fields) > 0 && (row.At == written.pos || p.scanner.firstRelease) {
		return row.Fields
	}
	return []ast.Expr{written.expr()}
}

func selectAll(keyword yySymType, from ast.TableExpr) *ast.Query {
	return queryOf(&ast.Select{
		Loc:   keyword.loc(),
		Items: []*ast.SelectItem{{Loc: keyword.loc(), Expr: &ast.Star{Loc: keyword.loc()}}},
		From:  []ast.TableExpr{from},
	})
}

// excluding builds the select item * EXCLUDE (columns).
func (p *parser) excluding(at yySymType, star ast.Expr, columns []ast.Expr) *ast.SelectItem {
	if _, ok := star.(*ast.Star); !ok {
		p.fail(syntaxError(at.pos, "EXCLUDE can follow only * or table.*"))
	}
	item := &ast.SelectItem{Loc: at.loc(), Expr: star}
	for _, column := range columns {
		ref, ok := column.(*ast.ColumnRef)
		if !ok {
			p.fail(syntaxError(column.Pos(), "EXCLUDE takes only the names of columns"))
		}
		item.Exclude = append(item.Exclude, ref)
	}
	return item
}

func setOperation(op ast.SetOp, left, keyword, all, right yySymType) *ast.Query {
	body := &ast.SetOperation{Loc: keyword.loc(), Op: op, All: all.flag(), Left: left.query(), Right: right.query()}
	return &ast.Query{Loc: body.Left.Loc, Body: body}
}

// groupItem recognises ROLLUP and CUBE, which read like calls.
func groupItem(key ast.Expr) ast.Expr {
	c, ok := key.(*ast.Call)
	if !ok || len(c.Args) == 0 || c.Distinct || c.OrderBy != nil || c.WithinGroup != nil || c.Filter != nil || c.Over != nil {
		return key
	}
	switch c.Func.Name.Name {
	case "rollup":
		return &ast.GroupingSets{Loc: c.Loc, Kind: ast.Rollup, Items: c.Args}
	case "cube":
		return &ast.GroupingSets{Loc: c.Loc, Kind: ast.Cube, Items: c.Args}
	}
	return key
}

// isBreadth reads the word after SEARCH.
func (p *parser) isBreadth(word yySymType) bool {
	name := p.ident(word).Name
	if name != "breadth" && name != "depth" {
		p.fail(p.unexpected(word).Suggest(name, []string{"BREADTH", "DEPTH"}))
	}
	return name == "breadth"
}

// sortsDescending interprets ORDER BY ... USING op.
func (p *parser) sortsDescending(op yySymType) bool {
	name := p.operator(op)
	if name != "<" && name != ">" {
		p.fail(sqlerr.New(sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", name).At(op.pos))
	}
	return name == ">"
}

// join completes j, which holds only the condition.
func join(j *ast.Join, kind ast.JoinKind, left, keyword, right yySymType) *ast.Join {
	j.Loc, j.Kind, j.Left, j.Right = keyword.loc(), kind, left.table(), right.table()
	return j
}

func (p *parser) asOfJoin(j *ast.Join, kind ast.JoinKind, left, keyword, right yySymType) *ast.Join {
	if kind != ast.InnerJoin && kind != ast.LeftJoin {
		p.fail(sqlerr.Unsupported("ASOF RIGHT JOIN or ASOF FULL JOIN").At(keyword.pos))
	}
	j.AsOf = true
	return join(j, kind, left, keyword, right)
}

// withAlias applies the alias after a FROM item in parentheses. Column names given inside stay unless replaced.
func withAlias(table ast.TableExpr, alias *ast.Alias) ast.TableExpr {
	if alias == nil {
		return table
	}
	var slot **ast.Alias
	switch t := table.(type) {
	case *ast.TableRef:
		slot = &t.Alias
	case *ast.FileRef:
		slot = &t.Alias
	case *ast.DerivedTable:
		slot = &t.Alias
	case *ast.TableFunction:
		slot = &t.Alias
	case *ast.Join:
		slot = &t.Alias
	case *ast.MatchRecognize:
		slot = &t.Alias
	}
	if inner := *slot; inner != nil && len(inner.Columns) > len(alias.Columns) {
		alias.Columns = append(alias.Columns, inner.Columns[len(alias.Columns):]...)
	}
	*slot = alias
	return table
}

func (p *parser) frame(unit yySymType, start, end ast.FrameBound, exclusion yySymType) *ast.Frame {
	refuse := func(at ast.FrameBound, message string) {
		p.fail(sqlerr.New(sqlerr.WindowingError, "%s", message).At(at.At))
	}
	switch {
	case start.Kind == ast.UnboundedFollowing:
		refuse(start, "frame start cannot be UNBOUNDED FOLLOWING")
	case end.Kind == ast.UnboundedPreceding:
		refuse(end, "frame end cannot be UNBOUNDED PRECEDING")
	case start.Kind == ast.CurrentRow && end.Kind < start.Kind:
		refuse(end, "frame starting from current row cannot have preceding rows")
	case start.Kind == ast.Following && end.At == start.At:
		refuse(start, "frame starting from following row cannot end with current row")
	case start.Kind == ast.Following && end.Kind < start.Kind:
		refuse(end, "frame starting from following row cannot have preceding rows")
	}
	return &ast.Frame{Loc: unit.loc(), Unit: as[ast.FrameUnit](unit), Start: start, End: end, Exclude: as[ast.Exclusion](exclusion)}
}

// recordCall builds f(...) AS alias(name type, ...).
func recordCall(call, definitions yySymType, alias *ast.Alias) *ast.TableFunction {
	return &ast.TableFunction{Loc: call.loc(), Call: call.call(), Alias: alias, Definitions: as[[]*ast.ColumnDef](definitions)}
}
