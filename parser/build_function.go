package parser

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

func (p *parser) namedParameter(name yySymType, of *ast.TypeName) *ast.Parameter {
	ident := p.ident(name)
	if !ident.Quoted && (ident.Name == "out" || ident.Name == "inout") {
		p.fail(sqlerr.Unsupported("an OUT parameter").At(name.pos))
	}
	return &ast.Parameter{Loc: name.loc(), Name: ident, Type: of}
}

// functionOptions are those that CREATE FUNCTION takes. A ? stands for any one token.
// Most tell PostgreSQL's planner what it cannot see, and say nothing of a function that is inlined.
var functionOptions = []string{
	"AS ?", "LANGUAGE ?", "STRICT", "RETURNS NULL ON NULL INPUT", "CALLED ON NULL INPUT", "IMMUTABLE", "STABLE", "VOLATILE",
	"LEAKPROOF", "NOT LEAKPROOF", "SECURITY INVOKER", "SECURITY DEFINER", "PARALLEL SAFE", "PARALLEL RESTRICTED", "PARALLEL UNSAFE", "COST ?",
}

// createFunction completes the statement that head began.
func (p *parser) createFunction(head, options yySymType, returned ast.Expr) *ast.CreateFunction {
	create := as[*ast.CreateFunction](head)
	create.Return, create.Source = returned, p.source(head)
	if create.Result.Name == "setof" {
		p.fail(sqlerr.Unsupported("a function that returns a set").At(create.Result.At))
	}
	hasLanguage := false
	for words := as[[]yySymType](options); len(words) > 0; {
		option, length := p.functionOption(words)
		switch option {
		case "":
			p.fail(p.unexpected(words[0]))
			return create
		case "AS ?":
			create.Body = p.functionBody(words[1])
		case "LANGUAGE ?":
			p.checkLanguage(words[1])
			hasLanguage = true
		case "STRICT", "RETURNS NULL ON NULL INPUT":
			create.Strict = true
		}
		words = words[length:]
	}
	invalid := func(message string) { p.fail(sqlerr.New(sqlerr.InvalidFunctionDefinition, "%s", message).At(head.pos)) }
	switch {
	case create.Body == nil && returned == nil:
		invalid("no function body specified")
	case create.Body != nil && returned != nil:
		invalid("duplicate function body specified")
	case create.Body != nil && !hasLanguage:
		invalid("no language specified")
	}
	return create
}

// functionOption returns the option that words begin with, if any, and how many of them it takes.
func (p *parser) functionOption(words []yySymType) (option string, length int) {
	for _, option := range functionOptions {
		wanted := strings.Fields(option)
		if len(words) >= len(wanted) && slices.EqualFunc(wanted, words[:len(wanted)], func(want string, word yySymType) bool {
			return want == "?" || strings.EqualFold(want, p.text(word))
		}) {
			return option, len(wanted)
		}
	}
	return "", 0
}

func (p *parser) functionBody(word yySymType) *ast.Literal {
	body, ok := word.node.(*ast.Literal)
	if !ok || body.Kind != ast.StringLiteral {
		p.fail(p.unexpected(word))
	}
	return body
}

func (p *parser) checkLanguage(word yySymType) {
	name := strings.Trim(p.text(word), `'"`)
	if !strings.EqualFold(name, "sql") {
		p.fail(sqlerr.Unsupported("the language " + excerpt(name)).At(word.pos).
			WithHint("Write the function in SQL, or in Go through the connector's options."))
	}
}
