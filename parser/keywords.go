package parser

import (
	"maps"
	"slices"
	"strings"
)

// valueFunctions are the reserved words that call a function without parentheses.
// USER is left out on purpose: in event data it is far more often a column. The analyzer falls back on the function.
var valueFunctions = []string{
	"current_catalog", "current_date", "current_role", "current_schema", "current_time",
	"current_timestamp", "current_user", "localtime", "localtimestamp", "session_user",
}

// keywordTokens maps each keyword, in lower case, to its token. The grammar names a keyword's token after it.
var keywordTokens = func() map[string]int {
	tokens := make(map[string]int, END_OF_KEYWORDS-UNRESERVED_KEYWORDS+len(valueFunctions))
	// The names are in the order of their declaration, as the tokens are.
	names := yyToknames[slices.Index(yyToknames[:], "UNRESERVED_KEYWORDS"):]
	for kind := UNRESERVED_KEYWORDS + 1; kind < END_OF_KEYWORDS; kind++ {
		if kind != RESERVED_KEYWORDS {
			tokens[strings.ToLower(names[kind-UNRESERVED_KEYWORDS])] = kind
		}
	}
	for _, name := range valueFunctions {
		tokens[name] = VALUE_FUNCTION
	}
	return tokens
}()

// longestKeyword is room for any word that the lexer looks up.
const longestKeyword = 24

// wordToken returns the token of an unquoted word.
func wordToken(word string) int {
	var buffer [longestKeyword]byte
	if kind, ok := keywordTokens[string(foldInto(&buffer, word))]; ok {
		return kind
	}
	return IDENT
}

// foldInto lowers word without allocating. It returns nothing for a word too long to be a keyword.
func foldInto(buffer *[longestKeyword]byte, word string) []byte {
	if len(word) > len(buffer) {
		return nil
	}
	for i := range len(word) {
		buffer[i] = lower(word[i])
	}
	return buffer[:len(word)]
}

func isReserved(kind int) bool {
	return kind > RESERVED_KEYWORDS && kind < END_OF_KEYWORDS || kind == VALUE_FUNCTION
}

// Keywords returns the words of the grammar, in lower case and sorted.
func Keywords() []string {
	words := slices.Collect(maps.Keys(keywordTokens))
	for first, candidates := range phrases {
		words = append(words, first)
		for _, phrase := range candidates {
			words = append(words, phrase.rest...)
		}
	}
	words = append(words, "final", "permute", "running")
	slices.Sort(words)
	return slices.Compact(words)
}

// fold lowers the ASCII letters of a name and, like PostgreSQL, no others.
func fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
		return name
	}
	folded := []byte(name)
	for i, c := range folded {
		folded[i] = lower(c)
	}
	return string(folded)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
