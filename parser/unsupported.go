package parser

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// missingStatements are the first words of PostgreSQL's statements that minidb lacks.
var missingStatements = []string{
	"CALL", "COMMIT PREPARED", "DO", "GRANT", "IMPORT FOREIGN SCHEMA",
	"LISTEN", "LOAD", "MERGE", "NOTIFY", "PREPARE TRANSACTION", "REASSIGN OWNED",
	"REFRESH MATERIALIZED VIEW", "REINDEX", "RESET SESSION AUTHORIZATION", "REVOKE", "ROLLBACK PREPARED",
	"SECURITY LABEL", "SET CONSTRAINTS", "SET NAMES", "SET ROLE", "SET SCHEMA", "SET SESSION AUTHORIZATION",
	"SET TRANSACTION SNAPSHOT", "SHOW SESSION AUTHORIZATION", "UNLISTEN",
}

// missingObjects are the kinds of object that PostgreSQL can CREATE, ALTER or DROP and minidb cannot.
var missingObjects = []string{
	"ACCESS METHOD", "AGGREGATE", "CAST", "COLLATION", "CONVERSION", "DATABASE", "DEFAULT PRIVILEGES", "DOMAIN",
	"EVENT TRIGGER", "EXTENSION", "FOREIGN DATA WRAPPER", "FOREIGN TABLE", "FUNCTION", "GROUP", "LANGUAGE",
	"LARGE OBJECT", "MATERIALIZED VIEW", "OPERATOR", "OWNED", "POLICY", "PROCEDURE", "PUBLICATION", "RECURSIVE VIEW",
	"ROLE", "ROUTINE", "RULE", "SCHEMA", "SEQUENCE", "SERVER", "STATISTICS", "SUBSCRIPTION", "SYSTEM", "TABLESPACE",
	"TEXT SEARCH", "TRANSFORM", "TRIGGER", "TYPE", "USER",
}

// objectModifiers may stand between CREATE and the kind of object.
var objectModifiers = []string{"OR", "REPLACE", "UNIQUE", "TEMP", "TEMPORARY", "UNLOGGED", "CONSTRAINT", "TRUSTED"}

// missingClauses are further words of PostgreSQL's that the grammar has no rule for.
var missingClauses = []string{
	"EXCLUDE (", "EXCLUDE USING", "INCLUDE (",
	"INITIALLY DEFERRED", "INITIALLY IMMEDIATE", "NATIONAL CHAR", "NATIONAL CHARACTER", "NO INHERIT",
	"NOT DEFERRABLE", "NOT ENFORCED", "NOT VALID", "NULLS DISTINCT", "NULLS NOT DISTINCT", "WITHOUT OVERLAPS",
}

// missingCalls have a syntax of their own inside their parentheses.
var missingCalls = []string{
	"json_array", "json_arrayagg", "json_exists", "json_object", "json_objectagg", "json_query", "json_serialize",
	"json_table", "json_value", "treat", "xmlelement", "xmlexists", "xmlforest", "xmlparse", "xmlpi", "xmlroot",
	"xmlserialize", "xmltable",
}

var alternatives = map[string]string{
	"CREATE MATERIALIZED VIEW": "Use CREATE TABLE name AS SELECT.",
	"CREATE RECURSIVE VIEW":    "Use WITH RECURSIVE inside the view.",
	"CREATE SEQUENCE":          "A column of type serial numbers rows.",
	"MERGE":                    "Use INSERT ... ON CONFLICT, or UPDATE and INSERT in one transaction.",
}

// unsupportedStatement refuses text by its first words if it is a statement that minidb lacks.
func unsupportedStatement(text string) *sqlerr.Error {
	words, start := wordsAt(text, 0)
	feature := leadingEntry(words, missingStatements)
	if len(words) > 0 && (words[0] == "CREATE" || words[0] == "ALTER" || words[0] == "DROP") {
		rest := words[1:]
		for len(rest) > 0 && slices.Contains(objectModifiers, rest[0]) {
			rest = rest[1:]
		}
		if object := leadingEntry(rest, missingObjects); object != "" && (object != "FUNCTION" || words[0] == "ALTER") {
			feature = words[0] + " " + object
		}
	}
	if len(words) > 2 && words[0] == "COMMENT" && words[1] == "ON" {
		if object := leadingEntry(words[2:], missingObjects); object != "" {
			feature = "COMMENT ON " + object
		}
	}
	if feature == "" {
		return nil
	}
	return sqlerr.Unsupported(feature).At(start).WithHint("%s", alternatives[feature])
}

// unsupportedSyntax refuses the rejected token if it is part of a clause or a call that minidb lacks.
func (p *parser) unsupportedSyntax() *sqlerr.Error {
	for _, t := range []token{p.current, p.previous} {
		words, start := wordsAt(p.scanner.text, t.start)
		if clause := leadingEntry(words, missingClauses); clause != "" {
			return sqlerr.Unsupported(strings.TrimSuffix(clause, " (")).At(start)
		}
	}
	for _, t := range p.openers {
		if name := fold(p.spelling(t)); slices.Contains(missingCalls, name) {
			return sqlerr.Unsupported(strings.ToUpper(name)).At(t.pos())
		}
	}
	return nil
}

// wordsAt returns the first few tokens from an offset on, in upper case, and where they begin.
func wordsAt(text string, offset int) (words []string, start sqlerr.Pos) {
	const mostWords = 6
	s := scanner{text: text, offset: offset}
	t := s.next()
	for start = t.pos(); len(words) < mostWords && t.kind != endOfText; t = s.next() {
		words = append(words, strings.ToUpper(text[t.start:t.end]))
	}
	return words, start
}

// leadingEntry returns the entry that words begin with, if any.
func leadingEntry(words, entries []string) string {
	text := strings.Join(words, " ") + " "
	for _, entry := range entries {
		if strings.HasPrefix(text, entry+" ") {
			return entry
		}
	}
	return ""
}
