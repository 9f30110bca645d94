package parser

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

const clauseOrderHint = "The clauses come in this order: PARTITION BY, ORDER BY, MEASURES, " +
	"the rows per match or the frame, AFTER MATCH SKIP, PATTERN, WITHIN, SUBSET, DEFINE."

// explainRejection words the error for a token that the grammar has no rule for.
func (p *parser) explainRejection() *sqlerr.Error {
	if p.goal == GOAL_STATEMENT {
		if err := unsupportedStatement(p.scanner.text); err != nil {
			return err
		}
	}
	if err := cmp.Or(p.patternMistake(), p.unsupportedSyntax()); err != nil {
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
	again := run(GOAL_STATEMENT, p.spelling(p.current))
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

func (p *parser) hint() string {
	if hint := p.repairHint(); hint != "" {
		return hint
	}
	switch previous := fold(p.spelling(p.previous)); {
	case previous == "running" || previous == "final":
		return "RUNNING and FINAL go directly before FIRST, LAST or an aggregate."
	case p.current.kind == PATTERN:
		return "Put the pattern in parentheses, as in PATTERN (down+ up+)."
	case p.scanner.patternDepth > 0 && p.current.kind == ',':
		return "Separate the variables of a pattern with spaces."
	case p.spelling(p.current) == "`" || p.spelling(p.previous) == "`":
		return "Quote a name with double quotes."
	}
	switch p.current.kind {
	case PARTITION, MEASURES, ONE, AFTER, PATTERN_OPEN, SUBSET, DEFINE:
		if len(p.openers) > 0 {
			return clauseOrderHint
		}
	}
	return ""
}

// repairHint tries small changes to the last two tokens, and describes the first that lets the parse go on.
func (p *parser) repairHint() string {
	// Each trial parses the statement again, and longer ones are not typed by hand.
	const longestStatement = 32 << 10
	if len(p.scanner.text) > longestStatement {
		return ""
	}
	if p.previous.kind == ',' && p.mendedBy(p.previous, "") {
		return "Remove the comma before it."
	}
	for _, t := range []token{p.current, p.previous} {
		typed := p.spelling(t)
		if isReserved(t.kind) && t.kind != SELECT && t.kind != FROM && p.mendedBy(t, `"`+typed+`"`) {
			return fmt.Sprintf(`%s is a reserved word. To use it as a name, write "%s".`, strings.ToUpper(typed), fold(typed))
		}
		if t.kind != IDENT {
			continue
		}
		for _, keyword := range Keywords() {
			if isTypoOf(fold(typed), keyword) && p.mendedBy(t, keyword) {
				return fmt.Sprintf("Perhaps you meant %s.", strings.ToUpper(keyword))
			}
		}
	}
	return ""
}

// mendedBy reports whether the statement parses once t is replaced.
func (p *parser) mendedBy(t token, replacement string) bool {
	text := p.scanner.text
	trial := run(p.goal, text[:t.start]+replacement+text[t.end:])
	return !trial.rejected && trial.err == nil
}

// isTypoOf reports whether typed is word with one letter added, dropped or changed, or with two swapped.
func isTypoOf(typed, word string) bool {
	if len(word) < 3 || typed == word {
		return false
	}
	for typed != "" && word != "" && typed[0] == word[0] {
		typed, word = typed[1:], word[1:]
	}
	for typed != "" && word != "" && typed[len(typed)-1] == word[len(word)-1] {
		typed, word = typed[:len(typed)-1], word[:len(word)-1]
	}
	return len(typed) <= 1 && len(word) <= 1 || len(typed) == 2 && len(word) == 2 && typed[0] == word[1] && typed[1] == word[0]
}
