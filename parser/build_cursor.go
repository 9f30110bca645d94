package parser

import (
	"math"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

// The words of cursor statements, such as FORWARD and HOLD, are not keywords. They are checked here.

// cursorOptions checks the words between a cursor's name and CURSOR.
func (p *parser) cursorOptions(words []ast.Ident) {
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word.Name == "insensitive", word.Name == "asensitive":
		case word.Name == "no" && i+1 < len(words) && words[i+1].Name == "scroll":
			i++
		case word.Name == "scroll", word.Name == "binary":
			p.fail(sqlerr.Unsupported("a " + strings.ToUpper(word.Name) + " cursor").At(word.Pos()))
		default:
			p.fail(misplacedWord(word))
		}
	}
}

func misplacedWord(word ast.Ident) *sqlerr.Error {
	return sqlerr.New(sqlerr.SyntaxError, "syntax error at or near %q", word.Spelling).At(word.Pos())
}

// fetchDirection reads a direction of FETCH or MOVE. Either the word or the count may be absent.
func (p *parser) fetchDirection(at yySymType, word ast.Ident, count *int64) *ast.Fetch {
	counted := count != nil
	switch word.Name {
	case "next":
		if !counted {
			return &ast.Fetch{Count: 1}
		}
	case "", "forward":
		if !counted {
			return &ast.Fetch{Count: 1}
		}
		if *count > 0 {
			return &ast.Fetch{Count: *count}
		}
	case "relative":
		if counted && *count > 0 {
			return &ast.Fetch{Skip: *count - 1, Count: 1}
		}
	case "prior", "first", "last", "absolute", "backward":
	default:
		p.fail(misplacedWord(word))
	}
	p.fail(sqlerr.Unsupported("this direction of a cursor").At(at.pos).WithHint("A cursor only moves forward."))
	return &ast.Fetch{}
}

// rowCount reads the count of a direction.
func (p *parser) rowCount(number *ast.Literal) *int64 {
	count, err := strconv.ParseInt(number.Text, 10, 64)
	if err != nil {
		p.fail(sqlerr.New(sqlerr.SyntaxError, "invalid count of rows %q", number.Text).At(number.Pos()))
	}
	return &count
}

func allRows() *int64 { return new(int64(math.MaxInt64)) }

func (p *parser) fetch(verb yySymType, direction *ast.Fetch, name yySymType) *ast.Fetch {
	direction.Loc, direction.Move, direction.Name = verb.loc(), verb.flag(), p.ident(name)
	return direction
}
