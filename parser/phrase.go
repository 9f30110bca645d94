package parser

import "strings"

// A phrase is a word that has a token of its own only in a certain company. Looking ahead here keeps
// the grammar LALR(1) and leaves words such as at, filter and running free to be names.
type phrase struct {
	kind   int
	rest   []string // further words, which become part of the token
	before []string // tokens that must follow, and stay
}

// phrases holds the phrases that begin with each word. The first that fits is taken.
var phrases = map[string][]phrase{
	"asof":            asOfJoins,
	"at":              {{kind: AT_TIME_ZONE, rest: []string{"time", "zone"}}, {kind: AT_LOCAL, rest: []string{"local"}}},
	"bit":             {{kind: BIT_VARYING, rest: []string{"varying"}}},
	"char":            {{kind: CHARACTER_VARYING, rest: []string{"varying"}}},
	"character":       {{kind: CHARACTER_VARYING, rest: []string{"varying"}}},
	"double":          {{kind: DOUBLE_PRECISION, rest: []string{"precision"}}},
	"filter":          {{kind: FILTER, before: []string{"(", "where"}}},
	"grouping":        {{kind: GROUPING_SETS, rest: []string{"sets"}}},
	"if":              {{kind: IF_EXISTS, rest: []string{"exists"}}, {kind: IF_NOT_EXISTS, rest: []string{"not", "exists"}}},
	"ignore":          nullTreatments,
	"match_recognize": {{kind: MATCH_RECOGNIZE, before: []string{"("}}},
	"not": {
		{kind: NOT_IN, rest: []string{"in"}},
		{kind: NOT_BETWEEN, rest: []string{"between"}},
		{kind: NOT_LIKE, rest: []string{"like"}},
		{kind: NOT_ILIKE, rest: []string{"ilike"}},
		{kind: NOT_SIMILAR_TO, rest: []string{"similar", "to"}},
	},
	"nulls":    {{kind: NULLS_FIRST, rest: []string{"first"}}, {kind: NULLS_LAST, rest: []string{"last"}}},
	"operator": {{kind: OPERATOR, before: []string{"(", "pg_catalog", "."}}},
	"pattern":  {{kind: PATTERN_OPEN, before: []string{"("}}},
	"respect":  nullTreatments,
	"similar":  {{kind: SIMILAR_TO, rest: []string{"to"}}},
	"with":     {{kind: WITH_TIME_ZONE, rest: []string{"time", "zone"}}, {kind: WITH_ORDINALITY, rest: []string{"ordinality"}}},
	"within":   {{kind: WITHIN_GROUP, rest: []string{"group"}, before: []string{"("}}},
	"without":  {{kind: WITHOUT_TIME_ZONE, rest: []string{"time", "zone"}}},
}

var asOfJoins = []phrase{
	{kind: ASOF, before: []string{"join"}},
	{kind: ASOF, before: []string{"inner", "join"}},
	{kind: ASOF, before: []string{"left", "join"}},
	{kind: ASOF, before: []string{"left", "outer"}},
	{kind: ASOF, before: []string{"right", "join"}},
	{kind: ASOF, before: []string{"right", "outer"}},
	{kind: ASOF, before: []string{"full", "join"}},
	{kind: ASOF, before: []string{"full", "outer"}},
}

var nullTreatments = []phrase{
	{kind: NULL_TREATMENT, rest: []string{"nulls"}, before: []string{"over"}},
	{kind: INNER_NULL_TREATMENT, rest: []string{"nulls"}, before: []string{")"}},
	{kind: INNER_NULL_TREATMENT, rest: []string{"nulls"}, before: []string{"order"}},
}

// nextPhrase returns the next token for the grammar.
func (s *scanner) nextPhrase() token {
	inPattern := s.patternDepth > 0
	t := s.next()
	if t.kind == endOfText || t.kind == INVALID || !isWordStart(s.text[t.start]) {
		return t
	}
	var buffer [longestKeyword]byte
	word := foldInto(&buffer, s.text[t.start:t.end])
	switch {
	case inPattern:
		if ahead := *s; string(word) == "permute" && ahead.skipOver("(") {
			t.kind = PERMUTE
		}
	case string(word) == "asof" && s.firstRelease:
	case string(word) == "running" || string(word) == "final":
		if s.callFollows() {
			t.kind = RUNNING_OR_FINAL
		}
	default:
		for _, phrase := range phrases[string(word)] {
			ahead := *s
			if !ahead.skipOver(phrase.rest...) {
				continue
			}
			if end := ahead.offset; ahead.skipOver(phrase.before...) {
				t.kind, t.end, s.offset = phrase.kind, end, end
				break
			}
		}
	}
	return t
}

// skipOver reads tokens while they are spelt as given, and reports whether all were.
func (s *scanner) skipOver(spellings ...string) bool {
	for _, spelling := range spellings {
		if t := s.next(); t.end-t.start != len(spelling) || !strings.EqualFold(s.text[t.start:t.end], spelling) {
			return false
		}
	}
	return true
}

// callFollows reports whether a call comes next that RUNNING or FINAL could govern.
func (s *scanner) callFollows() bool {
	ahead := *s
	switch t := ahead.next(); t.kind {
	case IDENT, FIRST, LAST, NEXT:
		return !strings.EqualFold(s.text[t.start:t.end], "match_recognize") && ahead.skipOver("(")
	}
	return false
}
