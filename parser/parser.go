// Package parser turns SQL text into a syntax tree with positions. It is not supported API.
//
// The grammar is grammar.y at the module's root. Every error is a *sqlerr.Error whose position,
// like those in the tree, counts from the start of the text that was passed in.
package parser

//go:generate go run ./gen ../grammar.y grammar.go

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

// Parse parses one statement, which may end in semicolons.
// Text that holds only spaces, comments and semicolons gives a nil statement and no error.
func Parse(text string) (ast.Statement, error) {
	return parseAs[ast.Statement](GOAL_STATEMENT, scanner{text: text})
}

// ParseFormat1 parses the query of a view that was stored in file format 1, and must keep the meaning that it had then:
// asof before JOIN is an alias, and VALUES ((1, 2)) has two columns.
func ParseFormat1(text string) (ast.Statement, error) {
	return parseAs[ast.Statement](GOAL_STATEMENT, scanner{text: text, firstRelease: true})
}

// ParseExpr parses one value expression.
func ParseExpr(text string) (ast.Expr, error) {
	return parseAs[ast.Expr](GOAL_EXPR, scanner{text: text})
}

// ParseType parses the name of a type, such as "numeric(10, 2)[]".
func ParseType(text string) (*ast.TypeName, error) {
	return parseAs[*ast.TypeName](GOAL_TYPE, scanner{text: text})
}

func parseAs[T any](goal int, source scanner) (tree T, err error) {
	defer sqlerr.Recover(&err)
	if err := checkText(source.text); err != nil {
		return tree, err
	}
	p := run(goal, source)
	switch {
	case p.rejected:
		return tree, p.explainRejection()
	case p.err != nil:
		return tree, p.err
	}
	if err := checkDepth(p.result, p.tokens); err != nil {
		return tree, err
	}
	return as[T](yySymType{node: p.result}), nil
}

// parser feeds tokens to the generated code and holds what its actions share.
type parser struct {
	yacc    yyParserImpl
	scanner scanner
	goal    int
	tokens  int     // handed out so far
	openers []token // the one before each open parenthesis or bracket

	previous, current token // the last two tokens handed out

	locking *ast.Locking // the last that was read

	result   any
	err      *sqlerr.Error // the first error
	rejected bool          // the grammar had no rule for the current token
}

func run(goal int, source scanner) *parser {
	p := &parser{scanner: source, goal: goal}
	p.yacc.Parse(p)
	return p
}

// Lex implements yyLexer.
func (p *parser) Lex(symbol *yySymType) int {
	p.tokens++
	if p.tokens == 1 {
		return p.goal
	}
	next := p.scanner.nextPhrase()
	p.previous, p.current = p.current, next
	switch next.kind {
	case INVALID:
		p.fail(next.value.(*sqlerr.Error))
	case '(', '[':
		p.openers = append(p.openers, p.previous)
	case ')', ']':
		p.openers = p.openers[:max(len(p.openers)-1, 0)]
	}
	if len(p.openers) > MaxDepth {
		p.fail(tooDeep().At(next.pos()))
	}
	if p.tokens > MaxTokens {
		p.fail(tooLong("tokens", MaxTokens))
	}
	if p.err != nil {
		return INVALID
	}
	*symbol = yySymType{node: next.value, pos: next.pos(), end: position(next.end)}
	return next.kind
}

// Error implements yyLexer.
func (p *parser) Error(string) { p.rejected = p.err == nil }

// fail records err unless there is an earlier one. The parse ends at the next token.
func (p *parser) fail(err *sqlerr.Error) {
	if p.err == nil {
		p.err = err
	}
}

// abort records err and returns the status with which an action ends the parse.
func (p *parser) abort(err *sqlerr.Error) int {
	p.fail(err)
	return 1
}

func (p *parser) unsupported(at yySymType, feature string) int {
	return p.abort(sqlerr.Unsupported(feature).At(at.pos))
}

func (p *parser) unsupportedWithHint(at yySymType, feature, hint string) int {
	return p.abort(sqlerr.Unsupported(feature).At(at.pos).WithHint("%s", hint))
}

// source returns the text from the start of first to the end of the rule that is being reduced.
func (p *parser) source(first yySymType) ast.Source {
	last := p.current
	if p.yacc.Lookahead() >= 0 {
		last = p.previous
	}
	return ast.Source{Loc: first.loc(), Text: p.scanner.text[first.pos-1 : last.end]}
}

func (p *parser) sourceExpr(expr yySymType) *ast.SourceExpr {
	return &ast.SourceExpr{Source: p.source(expr), Expr: expr.expr()}
}

// text returns the first token of s as it was typed.
func (p *parser) text(s yySymType) string { return p.scanner.text[s.pos-1 : s.end-1] }

func position(offset int) sqlerr.Pos { return sqlerr.Pos(offset + 1) }

func syntaxError(at sqlerr.Pos, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.SyntaxError, format, args...).At(at)
}
