package parser

import (
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

// ident reads the name that a one-word symbol spells.
func (p *parser) ident(s yySymType) ast.Ident {
	text := p.text(s)
	if text[0] != '"' {
		return ast.Ident{Loc: s.loc(), Name: fold(text), Spelling: text}
	}
	name := strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
	return ast.Ident{Loc: s.loc(), Name: name, Spelling: name, Quoted: true}
}

// word makes up the name that the syntax at s stands for.
func word(s yySymType, name string) ast.Ident {
	return ast.Ident{Loc: s.loc(), Name: name, Spelling: name}
}

// joinedName makes one name of a setting's dotted parts.
func joinedName(parts []ast.Ident) ast.Ident {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.Name
	}
	name := strings.Join(names, ".")
	return ast.Ident{Loc: parts[0].Loc, Name: name, Spelling: name}
}

func (p *parser) objectName(parts ...ast.Ident) ast.ObjectName {
	name := ast.ObjectName{Loc: parts[0].Loc, Name: parts[len(parts)-1]}
	switch len(parts) {
	case 1:
	case 2:
		name.Schema = parts[0]
	case 3:
		name.Catalog, name.Schema = parts[0], parts[1]
	default:
		p.fail(syntaxError(name.At, "improper qualified name (too many dotted names): %s", joinedName(parts).Name))
	}
	return name
}

func qualifiedColumn(parts []ast.Ident) *ast.ColumnRef {
	last := len(parts) - 1
	return &ast.ColumnRef{Loc: parts[0].Loc, Qualifier: parts[:last:last], Name: parts[last]}
}

func literal(s yySymType, kind ast.LiteralKind, text string) *ast.Literal {
	return &ast.Literal{Loc: s.loc(), Kind: kind, Text: text}
}

func negated(minus yySymType, number *ast.Literal) *ast.Literal {
	if positive, wasNegative := strings.CutPrefix(number.Text, "-"); wasNegative {
		return literal(minus, number.Kind, positive)
	}
	return literal(minus, number.Kind, "-"+number.Text)
}

// operator returns the name of an operator symbol: its node if a rule gave it one, else its text.
func (p *parser) operator(s yySymType) string {
	name := as[string](s)
	if name == "" {
		name = p.text(s)
	}
	if name == "!=" {
		return "<>"
	}
	return name
}

func (p *parser) prefix(op, operand yySymType) ast.Expr {
	name := p.operator(op)
	number, ok := operand.node.(*ast.Literal)
	if ok && name == "-" && (number.Kind == ast.IntegerLiteral || number.Kind == ast.DecimalLiteral) {
		return negated(op, number)
	}
	return &ast.Unary{Loc: op.loc(), Op: name, Operand: operand.expr()}
}

func (p *parser) infix(left, op, right yySymType) yySymType {
	left.node = p.binary(left.expr(), op, right.expr())
	left.chain++
	if left.chain > MaxDepth {
		p.fail(tooDeep().At(op.pos))
	}
	return left
}

func (p *parser) binary(left ast.Expr, op yySymType, right ast.Expr) *ast.Binary {
	return &ast.Binary{Loc: op.loc(), Op: p.operator(op), Left: left, Right: right}
}

func logic(op ast.LogicOp, left, connective, right yySymType) *ast.Logic {
	if chain, ok := left.node.(*ast.Logic); ok && chain.Op == op {
		chain.Operands = append(chain.Operands, right.expr())
		return chain
	}
	return &ast.Logic{Loc: connective.loc(), Op: op, Operands: []ast.Expr{left.expr(), right.expr()}}
}

func inQuery(left ast.Expr, in yySymType, query *ast.Query) ast.Expr {
	test := &ast.Quantified{Loc: in.loc(), Op: "=", Left: left, Query: query}
	if isNegated := in.flag(); isNegated {
		return &ast.Not{Loc: in.loc(), Operand: test}
	}
	return test
}

// unknownTest refuses IS followed by a word that is no keyword.
func (p *parser) unknownTest(test yySymType) int {
	switch name := p.ident(test).Name; name {
	case "json", "document", "normalized", "nfc", "nfd", "nfkc", "nfkd":
		return p.unsupported(test, "IS "+strings.ToUpper(name))
	default:
		return p.abort(p.unexpected(test).Suggest(name, []string{"NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT"}))
	}
}

func (p *parser) overlaps(left, keyword, right yySymType) *ast.Call {
	leftRow, rightRow := as[*ast.Row](left), as[*ast.Row](right)
	if len(leftRow.Fields) != 2 {
		p.fail(syntaxError(left.pos, "wrong number of parameters on left side of OVERLAPS expression"))
	}
	if len(rightRow.Fields) != 2 {
		p.fail(syntaxError(right.pos, "wrong number of parameters on right side of OVERLAPS expression"))
	}
	return call(keyword, "overlaps", slices.Concat(leftRow.Fields, rightRow.Fields)...)
}

// call builds the plain call that special syntax stands for.
func call(at yySymType, name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{Loc: at.loc(), Func: ast.ObjectName{Loc: at.loc(), Name: word(at, name)}, Args: args}
}

// finishCall checks the clauses after a call's parentheses against those inside.
func (p *parser) finishCall(c *ast.Call, nulls ast.NullTreatment) {
	switch {
	case c.WithinGroup != nil && c.OrderBy != nil:
		p.fail(syntaxError(c.At, "cannot use multiple ORDER BY clauses with WITHIN GROUP"))
	case c.WithinGroup != nil && c.Distinct:
		p.fail(syntaxError(c.At, "cannot use DISTINCT with WITHIN GROUP"))
	case nulls != ast.NullsUnspecified && c.Nulls != ast.NullsUnspecified:
		p.fail(syntaxError(c.At, "cannot use RESPECT NULLS or IGNORE NULLS twice in one call"))
	case nulls != ast.NullsUnspecified:
		c.Nulls = nulls
	}
}

func (p *parser) nullTreatment(s yySymType) ast.NullTreatment {
	if strings.HasPrefix(fold(p.text(s)), "ignore") {
		return ast.IgnoreNulls
	}
	return ast.RespectNulls
}

func (p *parser) withSemantics(keyword yySymType, c *ast.Call) *ast.Call {
	c.Loc, c.Semantics = keyword.loc(), ast.Running
	if p.ident(keyword).Name == "final" {
		c.Semantics = ast.Final
	}
	return c
}

func cast(at yySymType, operand ast.Expr, to *ast.TypeName) *ast.Cast {
	return &ast.Cast{Loc: at.loc(), Operand: operand, Type: to}
}

// namedType builds a type that has no syntax of its own.
func (p *parser) namedType(name ast.ObjectName, modifiers []ast.Expr) *ast.TypeName {
	typeName := &ast.TypeName{Loc: name.Loc, Name: name.Name.Name, Modifiers: p.modifiers(modifiers)}
	switch {
	case !name.Schema.IsZero() && name.Schema.Name != "pg_catalog":
		typeName.Name = name.Schema.Name + "." + name.Name.Name
	case typeName.Name == "character":
		typeName.Name = "char"
	}
	return typeName
}

func (p *parser) typeName(at yySymType, name string, modifiers []ast.Expr) *ast.TypeName {
	return &ast.TypeName{Loc: at.loc(), Name: name, Modifiers: p.modifiers(modifiers)}
}

func (p *parser) modifiers(exprs []ast.Expr) []int {
	var modifiers []int
	for _, expr := range exprs {
		number, ok := expr.(*ast.Literal)
		if !ok || number.Kind != ast.IntegerLiteral {
			p.fail(syntaxError(expr.Pos(), "type modifiers must be integer constants"))
			return nil
		}
		value, err := strconv.ParseInt(number.Text, 10, 32)
		if err != nil {
			p.fail(sqlerr.New(sqlerr.NumericValueOutOfRange, "type modifier %s is out of range", excerpt(number.Text)).At(number.At))
		}
		modifiers = append(modifiers, int(value))
	}
	return modifiers
}

// intervalFields builds the qualifier FIRST TO LAST. The node of last is the precision of SECOND.
func (p *parser) intervalFields(first, last yySymType) *ast.TypeName {
	fields := &ast.TypeName{FirstField: p.ident(first).Name, LastField: p.ident(last).Name, Modifiers: p.modifiers(last.exprs())}
	dayTime := []string{"day", "hour", "minute", "second"}
	from, to := slices.Index(dayTime, fields.FirstField), slices.Index(dayTime, fields.LastField)
	valid := first.pos == last.pos || fields.FirstField == "year" && fields.LastField == "month" || 0 <= from && from < to
	if !valid {
		p.fail(p.unexpected(last))
	}
	return fields
}

func intervalType(keyword yySymType, fields *ast.TypeName) *ast.TypeName {
	fields.Loc, fields.Name = keyword.loc(), "interval"
	return fields
}
