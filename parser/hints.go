package parser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const clauseOrderHint = "The clauses come in this order: PARTITION BY, ORDER BY, MEASURES, " +
	"the rows per match or the frame, AFTER MATCH SKIP, PATTERN, WITHIN, SUBSET, DEFINE."

// hint guesses at what was meant by a statement that the grammar rejected.
func (p *parser) hint() string {
	if p.scanner.patternDepth > 0 {
		return cmp.Or(p.patternHint(), p.repairHint())
	}
	return cmp.Or(p.dialectHint(), p.repairHint(), p.clauseHint())
}

// patternHint advises on a token inside PATTERN ( ).
func (p *parser) patternHint() string {
	switch typed := p.spelling(p.current); {
	case typed == ",", typed == "-" && p.follows(">"):
		return "Separate the variables of a pattern with spaces."
	case typed == "!", typed == "[", fold(typed) == "not":
		return "A pattern has no negation. Define a variable by the opposite condition, or see SHOW TIMEOUT MATCHES."
	case typed == "'":
		return "Write the pattern without quotes."
	case typed == ".":
		return "A variable without a definition accepts any row, as in PATTERN (a other*? b)."
	case typed == "$" && p.previous.kind == '{', typed == "$" && p.previous.kind == ',':
		return "A bound is a plain number. To limit a run by a parameter, compare count(a.*) with it in DEFINE."
	case isReserved(p.current.kind):
		return reservedHint(typed)
	}
	return ""
}

// dialectHint recognises the ways of other SQL engines.
func (p *parser) dialectHint() string {
	previous, current := fold(p.spelling(p.previous)), fold(p.spelling(p.current))
	switch {
	case previous == "`" || current == "`":
		return "Quote a name with double quotes."
	case previous == "connect" && current == "by", current == "connect" && p.follows("by"),
		previous == "start" && current == "with", current == "start" && p.follows("with"):
		return "Walk a tree with WITH RECURSIVE, and SEARCH DEPTH FIRST for its order, in place of START WITH and CONNECT BY."
	case previous == "show" && current == "create", previous == "columns" && current == "from":
		return "DESCRIBE shows the columns of a table, a file or a query."
	case previous == "top" && p.mendedBy(token{start: p.previous.start, end: p.current.end}, ""):
		return "Put LIMIT at the end of the query."
	case current == "," && p.mendedBy(p.current, " OFFSET "):
		return "Write LIMIT count OFFSET skipped."
	case current == "." && p.mendedBy(token{start: p.previous.start, end: p.current.end}, ""):
		return "Write this name without a qualifier."
	case strings.HasPrefix(current, "$") && previous == "interval":
		return fmt.Sprintf("Write %s::interval.", current)
	}
	return ""
}

// clauseHint advises on a clause of a pattern that is malformed or out of place.
func (p *parser) clauseHint() string {
	switch previous := fold(p.spelling(p.previous)); {
	case previous == "running" || previous == "final":
		return "RUNNING and FINAL go directly before FIRST, LAST or an aggregate."
	case p.current.kind == PATTERN:
		return "Put the pattern in parentheses, as in PATTERN (down+ up+)."
	case p.current.kind == MATCH_RECOGNIZE:
		return "MATCH_RECOGNIZE directly follows a table. To filter its input, write FROM (SELECT ... WHERE ...) MATCH_RECOGNIZE (...)."
	case previous == "match" && fold(p.spelling(p.current)) == "recognize":
		return "Write MATCH_RECOGNIZE, with an underscore."
	case len(p.openers) == 0 && p.current.kind == MEASURES, len(p.openers) == 0 && p.current.kind == PATTERN_OPEN:
		return "It belongs inside the parentheses of MATCH_RECOGNIZE (...) or of a window."
	case len(p.openers) == 0:
		return ""
	}
	switch p.current.kind {
	case PARTITION, MEASURES, ONE, AFTER, PATTERN_OPEN, WITHIN, SUBSET, DEFINE:
		return clauseOrderHint
	}
	return ""
}

// repairHint tries small changes to the last few tokens, and describes the first that lets the parse go on.
func (p *parser) repairHint() string {
	// A statement that stops short is not mended by reading its last word as a name.
	stopsShort := p.current.kind == endOfText || p.current.kind == ';'
	for back, t := range p.lastTokens() {
		typed := p.spelling(t)
		switch {
		case t.kind == ',' && back > 0 && p.mendedBy(t, ""):
			if back == 1 {
				return "Remove the comma before it."
			}
			return fmt.Sprintf("Remove the comma before %s.", strings.ToUpper(p.wordAfter(t)))
		case isReserved(t.kind):
			if back < 2 && !stopsShort && t.kind != SELECT && t.kind != FROM && p.mendedBy(t, `"`+typed+`"`) {
				return reservedHint(typed)
			}
		case t.kind == IDENT && back < 3, back == 0:
			for _, keyword := range Keywords() {
				if isTypoOf(fold(typed), keyword) && p.mendedBy(t, keyword) {
					return fmt.Sprintf("Perhaps you meant %s.", strings.ToUpper(keyword))
				}
			}
		}
	}
	return p.omissionHint()
}

// lastTokens returns the rejected token and those before it, nearest first. The grammar can run
// on for a few tokens past a mistake, as when it takes ", PATTERN (a" for the start of a call.
func (p *parser) lastTokens() []token {
	const most = 6
	var tokens []token
	s := scanner{text: p.scanner.text}
	for len(s.text) <= longestTyped {
		t := s.nextPhrase()
		if t.start >= p.current.start || t.kind == endOfText || t.kind == INVALID {
			break
		}
		tokens = append(tokens, t)
	}
	tokens = append(tokens, p.current)
	slices.Reverse(tokens)
	return tokens[:min(len(tokens), most)]
}

func (p *parser) wordAfter(t token) string {
	ahead := scanner{text: p.scanner.text, offset: t.end}
	return p.spelling(ahead.next())
}

func reservedHint(word string) string {
	return fmt.Sprintf(`%s is a reserved word. To use it as a name, write "%s".`, strings.ToUpper(word), fold(word))
}

// omissionHint finds what is missing just before the rejected token. A writer who leaves it out once
// tends to do so again, so a trial need only get past the next token.
func (p *parser) omissionHint() string {
	before := token{start: p.current.start, end: p.current.start}
	amount, unit := p.spelling(p.previous), fold(p.spelling(p.current))
	switch {
	case p.current.kind == endOfText:
		return ""
	case slices.Contains(timeUnits, strings.TrimSuffix(unit, "s")) && amount != "" && strings.Trim(amount, "0123456789.") == "":
		return fmt.Sprintf("Write INTERVAL '%s %s'.", amount, unit)
	case p.advancedBy(before, " AS ") && p.follows(",", "pattern", "one", "all", "after", "rows"):
		return "Put AS before a measure's name."
	case p.advancedBy(before, " AS name "):
		return "Give it a name with AS."
	case p.follows("as") && p.advancedBy(before, ","), p.startsWord(p.current.start) && p.inList() && p.mendedBy(before, ","):
		return "Put a comma before it."
	case (p.previous.kind == GROUP || p.previous.kind == ORDER || p.previous.kind == PARTITION) && p.mendedBy(before, " BY "):
		return "Put BY before it."
	case p.previous.kind == IDENT && p.advancedBy(before, " AS "):
		return "Put AS before it."
	}
	return ""
}

// inList reports whether the rejected token stands where a column or an item of a select list could.
func (p *parser) inList() bool { return len(p.openers) > 0 || p.follows(",", "from") }

var timeUnits = []string{"millisecond", "second", "sec", "minute", "min", "hour", "day", "week", "month", "year"}

// follows reports whether the token after the rejected one is spelt in one of these ways.
func (p *parser) follows(spellings ...string) bool {
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		ahead := scanner{text: p.scanner.text, offset: p.current.end}
		return ahead.skipOver(spelling)
	})
}

// longestTyped bounds the statements that get trials. Longer ones are not typed by hand.
const longestTyped = 32 << 10

// trial parses the statement again with t replaced, or gives nil if it is too long.
func (p *parser) trial(t token, replacement string) *parser {
	text := p.scanner.text
	if len(text) > longestTyped {
		return nil
	}
	return run(p.goal, scanner{text: text[:t.start] + replacement + text[t.end:]})
}

// mendedBy reports whether the statement parses once t is replaced.
func (p *parser) mendedBy(t token, replacement string) bool {
	trial := p.trial(t, replacement)
	return trial != nil && !trial.rejected && trial.err == nil
}

// advancedBy reports whether the rejected token and the next are accepted once t is replaced.
func (p *parser) advancedBy(t token, replacement string) bool {
	trial := p.trial(t, replacement)
	if trial == nil || trial.err != nil {
		return false
	}
	return !trial.rejected || trial.previous.start >= p.current.end+len(replacement)-(t.end-t.start)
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
