package parser

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

const plainIndexHint = "An index lists columns, and finds the rows that have given values in them."

// indexColumns returns the columns of an index. Their directions do not matter, since an index has no order.
func (p *parser) indexColumns(items []*ast.OrderItem) []ast.Ident {
	var columns []ast.Ident
	for _, item := range items {
		column, ok := item.Expr.(*ast.ColumnRef)
		if !ok || len(column.Qualifier) > 0 {
			p.fail(sqlerr.Unsupported("an index on an expression").At(item.Pos()).WithHint(plainIndexHint))
			return nil
		}
		columns = append(columns, column.Name)
	}
	return columns
}

func (p *parser) checkIndexMethod(method yySymType) {
	if name := p.ident(method).Name; name != "btree" && name != "hash" {
		p.fail(sqlerr.Unsupported("an index USING " + name).At(method.pos).WithHint(plainIndexHint))
	}
}

// columnComment splits the name in COMMENT ON COLUMN into a relation and its column.
func (p *parser) columnComment(parts []ast.Ident) *ast.Comment {
	last := len(parts) - 1
	return &ast.Comment{Target: ast.OnColumn, Name: p.objectName(parts[:last]...), Part: parts[last]}
}

// lockRows notes FOR UPDATE or one of its kin. There is one lock for all rows, so it is the statement's as a whole.
func (p *parser) lockRows(keyword yySymType, noWait bool) {
	p.locking = &ast.Locking{Loc: keyword.loc(), NoWait: noWait}
}

// withLocking gives a query the locking clause that has been read in it, at any depth.
func (p *parser) withLocking(query *ast.Query) *ast.Query {
	query.Locking = p.locking
	return query
}

var lockModes = []string{
	"access share", "row share", "row exclusive", "share update exclusive", "share", "share row exclusive", "exclusive", "access exclusive",
}

// lockMode checks the words of a mode, and reports whether it is the one that only reads.
func (p *parser) lockMode(words []ast.Ident) (readOnly bool) {
	var names []string
	for _, word := range words {
		names = append(names, word.Name)
	}
	mode := strings.Join(names, " ")
	if !slices.Contains(lockModes, mode) {
		p.fail(syntaxError(words[0].Pos(), "unknown lock mode").WithHint("The modes are %s.", strings.ToUpper(strings.Join(lockModes, ", "))))
	}
	return mode == lockModes[0]
}

// overriding reads the two words after OVERRIDING.
func (p *parser) overriding(whose, value yySymType) ast.Overriding {
	overriding := map[string]ast.Overriding{"system": ast.OverridingSystem, "user": ast.OverridingUser}[p.ident(whose).Name]
	switch {
	case overriding == ast.NoOverriding:
		p.fail(p.unexpected(whose).WithHint("Write OVERRIDING SYSTEM VALUE or OVERRIDING USER VALUE."))
	case p.ident(value).Name != "value":
		p.fail(p.unexpected(value))
	}
	return overriding
}

// setCounter records START or INCREMENT of an identity column.
func (p *parser) setCounter(field **ast.Literal, value yySymType) {
	if *field != nil {
		p.fail(syntaxError(value.pos, "conflicting or redundant options"))
	}
	*field = value.literal()
}

// counterOption reads an option of an identity column that is a word and a number.
func (p *parser) counterOption(identity *ast.Identity, word, value yySymType) {
	switch name := p.ident(word).Name; name {
	case "increment":
		p.setCounter(&identity.Step, value)
	case "cache": // numbers are never skipped
	case "minvalue", "maxvalue":
		p.fail(sqlerr.Unsupported(strings.ToUpper(name)).At(word.pos).WithHint("A CHECK constraint can bound the numbers."))
	default:
		p.fail(p.unexpected(word))
	}
}

// expectWord fails unless a name is one of the words.
func (p *parser) expectWord(name yySymType, words ...string) {
	if !slices.Contains(words, p.ident(name).Name) {
		p.fail(p.unexpected(name))
	}
}
