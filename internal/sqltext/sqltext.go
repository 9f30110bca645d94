// Package sqltext writes names and strings as SQL, so that they read back as they were.
package sqltext

import (
	"regexp"
	"slices"
	"strings"
)

// ReservedWords are the words that cannot be a name without quotes, sorted. A test holds them to the grammar.
var ReservedWords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric between both case cast check collate column constraint create
	cross current_catalog current_date current_role current_schema current_time current_timestamp current_user default
	deferrable desc distinct do else end except false fetch for foreign freeze from full group having ilike in inner
	intersect into is isnull join lateral leading left like limit localtime localtimestamp natural not notnull null
	offset on only or order outer overlaps placing primary references returning right select session_user similar some
	symmetric table tablesample then to trailing true union unique using values variadic verbose when where window with`)

// plainName matches what the lexer reads as one word and leaves unchanged: it lowers only ASCII letters.
var plainName = regexp.MustCompile(`^[a-z_[:^ascii:]][a-z0-9_$[:^ascii:]]*$`)

// QuoteIdent returns name as it must be typed: unchanged if it can be, else in double quotes.
func QuoteIdent(name string) string {
	if _, reserved := slices.BinarySearch(ReservedWords, name); !reserved && plainName.MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteString returns text as a string constant.
func QuoteString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// QuoteLiteral is QuoteString, but spells text with a backslash as E'...', as PostgreSQL and psql do.
// A plain string could continue an E'...' on the line before it, and the backslash would then escape its quote.
func QuoteLiteral(text string) string {
	quoted := QuoteString(text)
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}
