package parser

import (
	"cmp"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

func withCommonTables(with *ast.With, change ast.Statement) ast.Statement {
	switch s := change.(type) {
	case *ast.Insert:
		s.With = with
	case *ast.Update:
		s.With = with
	case *ast.Delete:
		s.With = with
	}
	return change
}

func tableRef(name yySymType, alias ast.Ident) *ast.TableRef {
	table := &ast.TableRef{Loc: name.loc(), Name: name.objectName()}
	if !alias.IsZero() {
		table.Alias = &ast.Alias{Loc: alias.Loc, Name: alias}
	}
	return table
}

// rowAssignment spreads SET (a, b) = (x, y).
func (p *parser) rowAssignment(columns []ast.Ident, source yySymType) []*ast.Assignment {
	row, ok := source.node.(*ast.Row)
	switch {
	case !ok:
		p.fail(sqlerr.Unsupported("assigning a list of columns from anything but a row").At(source.pos).
			WithHint("Assign each column on its own, or use UPDATE ... FROM."))
		return nil
	case len(row.Fields) != len(columns):
		p.fail(syntaxError(source.pos, "number of columns does not match number of values"))
		return nil
	}
	assignments := make([]*ast.Assignment, len(columns))
	for i, column := range columns {
		assignments[i] = &ast.Assignment{Loc: column.Loc, Column: column, Value: row.Fields[i]}
	}
	return assignments
}

// checkCopyStream accepts STDIN or STDOUT in place of a file's name.
func (p *parser) checkCopyStream(s yySymType) {
	switch p.ident(s).Name {
	case "stdin", "stdout":
	case "program":
		p.fail(sqlerr.Unsupported("COPY with PROGRAM").At(s.pos).WithHint("Pipe the data and name the file '/dev/stdin' or '/dev/stdout'."))
	default:
		p.fail(p.unexpected(s).WithHint("Put a file's name in single quotes."))
	}
}

func (p *parser) option(name yySymType, value *ast.Literal) *ast.Option {
	option := &ast.Option{Loc: name.loc(), Name: p.ident(name).Name, Value: value}
	if option.Name == "analyse" {
		option.Name = "analyze"
	}
	return option
}

// oldCopyFlag turns a bare word of COPY's older syntax into an option.
func (p *parser) oldCopyFlag(flag yySymType) *ast.Option {
	if name := p.ident(flag).Name; name == "csv" || name == "binary" {
		return &ast.Option{Loc: flag.loc(), Name: "format", Value: literal(flag, ast.StringLiteral, name)}
	}
	return p.option(flag, nil)
}

func createTable(head yySymType, elements []ast.Node) *ast.CreateTable {
	table := as[*ast.CreateTable](head)
	for _, element := range elements {
		switch e := element.(type) {
		case *ast.ColumnDef:
			table.Columns = append(table.Columns, e)
		case *ast.Constraint:
			table.Constraints = append(table.Constraints, e)
		}
	}
	return table
}

func (p *parser) checkAlter(alter *ast.Alter) *ast.Alter {
	if _, renames := alter.Actions[0].(*ast.RenameTo); alter.Kind != ast.TableObject && !renames {
		p.fail(sqlerr.Unsupported("ALTER VIEW other than RENAME TO").At(alter.Actions[0].Pos()).WithHint("Use CREATE OR REPLACE VIEW."))
	}
	return alter
}

// unknownAlteration refuses an action of ALTER TABLE that begins with a word that is no keyword.
func (p *parser) unknownAlteration(action yySymType) int {
	switch name := p.ident(action).Name; name {
	case "attach", "detach", "disable", "enable", "inherit", "owner", "replica", "validate":
		return p.unsupported(action, "ALTER TABLE "+strings.ToUpper(name))
	default:
		return p.abort(p.unexpected(action).Suggest(name, []string{"ADD", "ALTER", "DROP", "RENAME"}))
	}
}

func (p *parser) discard(keyword, what yySymType) *ast.Discard {
	name := p.ident(what).Name
	switch name {
	case "all", "plans", "sequences", "temp":
	case "temporary":
		name = "temp"
	default:
		p.fail(p.unexpected(what))
	}
	return &ast.Discard{Loc: keyword.loc(), What: name}
}

func set(keyword, clause yySymType, local bool) *ast.Set {
	s := as[*ast.Set](clause)
	s.Loc, s.Local = keyword.loc(), local
	return s
}

func setTimeZone(keyword yySymType, zone *ast.Literal) *ast.Set {
	s := &ast.Set{Name: word(keyword, "timezone")}
	if zone.Text != "local" {
		s.Values = []string{zone.Text}
	}
	return s
}

func mergeModes(earlier, later ast.TransactionModes) ast.TransactionModes {
	return ast.TransactionModes{Isolation: cmp.Or(later.Isolation, earlier.Isolation), Access: cmp.Or(later.Access, earlier.Access)}
}
