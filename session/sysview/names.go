package sysview

import (
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
)

// tableFunctions are the relations that FROM reaches by a call without arguments.
var tableFunctions = []*definition{
	evictAll,
	{"pg_get_keywords", columns(types.Text, "word", "catcode", "catdesc"), keywordRows},
	{"pg_available_extensions", columns(types.Text, "name", "default_version", "comment"), func(*Source, emitter) error { return nil }},
}

// TableFunction returns the relation of a built-in function without arguments, or nil.
func (s *Source) TableFunction(name string) *Relation {
	at := slices.IndexFunc(tableFunctions, func(d *definition) bool { return d.name == name })
	if at < 0 {
		return nil
	}
	return s.relation(tableFunctions[at])
}

func keywordRows(_ *Source, emit emitter) error {
	for _, word := range parser.Keywords() {
		if sqltext.QuoteIdent(word) == word {
			emit(text(word), text("U"), text("unreserved"))
		} else {
			emit(text(word), text("R"), text("reserved"))
		}
	}
	return nil
}

// namePart is a quoted or a plain identifier at the start of a text, with the space around it.
var namePart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*`)

// parseIdent splits a qualified name. Unless it is told not to be strict, nothing may follow the name.
func parseIdent(_ *Source, args row) (vector.Value, error) {
	invalid := sqlerr.New(sqlerr.InvalidParameterValue, "string is not a valid identifier: %q", args[0].Text)
	rest, strict := args[0].Text, len(args) == 1 || args[1].Lane != 0
	var parts []string
	for more := true; more; {
		found := namePart.FindStringSubmatch(rest)
		if found == nil {
			return null, invalid
		}
		quoted, plain := found[1], found[2]
		parts = append(parts, strings.ReplaceAll(quoted, `""`, `"`)+strings.Map(lowerASCII, plain))
		rest, more = strings.CutPrefix(rest[len(found[0]):], ".")
	}
	if strict && rest != "" {
		return null, invalid
	}
	return texts(parts), nil
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
