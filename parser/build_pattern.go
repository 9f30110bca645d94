package parser

import (
	"strconv"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

// recognition joins MEASURES to the later clauses, and requires PATTERN.
func (p *parser) recognition(measures, clauses, closing yySymType) *ast.Recognition {
	r := as[*ast.Recognition](clauses)
	r.Measures = as[[]*ast.Measure](measures)
	if r.Pattern == nil {
		clause, at := firstClause(r)
		if clause == "" {
			clause, at = "MATCH_RECOGNIZE", closing.pos
		}
		p.fail(syntaxError(at, "%s requires a PATTERN clause", clause).
			WithHint("Write PATTERN (...) before DEFINE, as in PATTERN (down+ up+)."))
	}
	return r
}

// windowRecognition is recognition for a window, which may have none of the clauses.
func (p *parser) windowRecognition(measures, clauses, closing yySymType) *ast.Recognition {
	r := as[*ast.Recognition](clauses)
	if clause, _ := firstClause(r); clause == "" && r.Pattern == nil && measures.node == nil {
		return nil
	}
	return p.recognition(measures, clauses, closing)
}

// firstClause names the first clause of r other than PATTERN.
func firstClause(r *ast.Recognition) (string, sqlerr.Pos) {
	switch {
	case r.Measures != nil:
		return "MEASURES", r.Measures[0].At
	case r.Skip.At != 0:
		return "AFTER MATCH SKIP", r.Skip.At
	case r.Search.Mode == ast.Initial:
		return "INITIAL", r.Search.At
	case r.Search.Mode == ast.Seek:
		return "SEEK", r.Search.At
	case r.Subsets != nil:
		return "SUBSET", r.Subsets[0].At
	case r.Definitions != nil:
		return "DEFINE", r.Definitions[0].At
	}
	return "", 0
}

func alternation(s yySymType) ast.Pattern {
	alternatives := s.patterns()
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return &ast.PatternAlternation{Loc: s.loc(), Alternatives: alternatives}
}

func sequence(s yySymType) ast.Pattern {
	items := s.patterns()
	if len(items) == 1 {
		return items[0]
	}
	return &ast.PatternSequence{Loc: s.loc(), Items: items}
}

func repeat(body, quantifier yySymType, reluctant bool) *ast.PatternRepeat {
	r := as[*ast.PatternRepeat](quantifier)
	r.Body, r.Reluctant = body.pattern(), reluctant
	return r
}

// quantifier builds a repetition that has no body yet.
func (p *parser) quantifier(at yySymType, least, most int) *ast.PatternRepeat {
	switch {
	case most == 0:
		p.fail(syntaxError(at.pos, "quantifier's upper bound must be at least 1").WithHint("The pattern () matches no rows."))
	case least > most:
		p.fail(syntaxError(at.pos, "quantifier's lower bound %d exceeds its upper bound %d", least, most))
	}
	return &ast.PatternRepeat{Loc: at.loc(), Min: least, Max: most}
}

func (p *parser) bound(number *ast.Literal) int {
	value, err := strconv.Atoi(number.Text)
	switch {
	case number.Kind != ast.IntegerLiteral:
		p.fail(syntaxError(number.At, "quantifier's bound must be an integer"))
	case number.Text[0] == '-':
		p.fail(syntaxError(number.At, "quantifier's bound must not be negative"))
	case err != nil || value >= ast.Unbounded:
		p.fail(syntaxError(number.At, "quantifier's bound must be at most %d", ast.Unbounded-1).
			WithHint("Leave the upper bound out for no limit, as in A{2,}."))
	}
	return value
}
