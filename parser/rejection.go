package parser

import (
	"cmp"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// explainRejection words the error for a token that the grammar has no rule for.
func (p *parser) explainRejection() *sqlerr.Error {
	if p.goal == GOAL_STATEMENT {
		if err := unsupportedStatement(p.scanner.text); err != nil {
			return err
		}
	}
	if err := cmp.Or(p.patternMistake(), p.unsupportedSyntax(), p.foreignParameter()); err != nil {
		return err
	}
	err := syntaxError(p.current.pos(), "syntax error at end of input")
	if p.current.kind != endOfText {
		err = p.unexpected(yySymType{pos: p.current.pos(), end: position(p.current.end)})
	}
	if p.previous.kind == ';' && p.startsStatement() {
		return syntaxError(p.current.pos(), "cannot insert multiple commands into a prepared statement")
	}
	if hint := p.hint(); hint != "" {
		return err.WithHint("%s", hint)
	}
	return err
}

// startsStatement reports whether the rejected token would be accepted as the first of a statement.
func (p *parser) startsStatement() bool {
	again := run(GOAL_STATEMENT, scanner{text: p.spelling(p.current)})
	return !again.rejected || again.current.kind == endOfText
}

func (p *parser) unexpected(s yySymType) *sqlerr.Error {
	return syntaxError(s.pos, "syntax error at or near %s", excerpt(p.text(s)))
}

func (p *parser) spelling(t token) string { return p.scanner.text[t.start:t.end] }

// excerpt quotes the start of text for a message.
func excerpt(text string) string {
	const longest = 60
	shown := text[:lineEnd(text, 0)]
	if len(shown) > longest {
		shown = strings.ToValidUTF8(shown[:longest], "")
	}
	if len(shown) < len(strings.TrimRight(text, "\r\n")) {
		shown += "..."
	}
	return `"` + shown + `"`
}

// patternMistake recognises the common slips inside PATTERN ( ).
func (p *parser) patternMistake() *sqlerr.Error {
	previous, current, at := p.previous.kind, p.current.kind, p.current.pos()
	inPattern := p.scanner.patternDepth > 0 || p.current.endsPattern
	isQuantifier := current == '*' || current == '+' || current == '?' || current == '{'
	switch {
	case !inPattern:
		return nil
	case previous == '|' && (current == '|' || current == ')' || current == ',' || current == CLOSE_EXCLUSION),
		current == '|' && (previous == '(' || previous == ',' || previous == OPEN_EXCLUSION):
		return syntaxError(at, "pattern has an empty alternative").WithHint("Write () for an alternative that matches no rows.")
	case previous == '(' && p.current.endsPattern:
		return syntaxError(at, "PATTERN must not be empty").WithHint("Write PATTERN (()) for a pattern that matches no rows.")
	case isQuantifier && (previous == '*' || previous == '+' || previous == '?' || previous == '}'):
		return syntaxError(at, "quantifier cannot follow another quantifier").WithHint("Put the inner one in parentheses, as in (A+)*.")
	case isQuantifier && (previous == '(' || previous == '|'):
		return syntaxError(at, "quantifier has nothing to repeat").WithHint("A quantifier follows a variable or a group, as in A+.")
	}
	return nil
}

// foreignParameter recognises ? and :name. The advice is in the message,
// which is all that most programs print.
func (p *parser) foreignParameter() *sqlerr.Error {
	marker := p.current
	if p.spelling(p.previous) == "?" {
		marker = p.previous // it was taken for a prefix operator
	}
	if p.scanner.patternDepth > 0 || p.spelling(marker) != "?" && (marker.kind != ':' || !p.startsWord(marker.end)) {
		return nil
	}
	return syntaxError(marker.pos(), "syntax error at or near %s: parameters are written $1, $2 and so on", excerpt(p.spelling(marker)))
}

func (p *parser) startsWord(offset int) bool {
	return offset < len(p.scanner.text) && isWordStart(p.scanner.text[offset])
}
