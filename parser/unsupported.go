package parser

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// missingStatements are the first words of PostgreSQL's statements that minidb lacks.
var missingStatements = []string{
	"CALL", "CLOSE", "COMMENT", "COMMIT PREPARED", "DECLARE", "DO", "FETCH", "GRANT", "IMPORT FOREIGN SCHEMA",
	"LISTEN", "LOAD", "LOCK", "MERGE", "MOVE", "NOTIFY", "PREPARE TRANSACTION", "REASSIGN OWNED",
	"REFRESH MATERIALIZED VIEW", "REINDEX", "RESET SESSION AUTHORIZATION", "REVOKE", "ROLLBACK PREPARED",
	"SECURITY LABEL", "SET CONSTRAINTS", "SET NAMES", "SET ROLE", "SET SCHEMA", "SET SESSION AUTHORIZATION",
	"SET TRANSACTION SNAPSHOT", "UNLISTEN",
}

// missingObjects are the kinds of object that PostgreSQL can CREATE, ALTER or DROP and minidb cannot.
var missingObjects = []string{
	"ACCESS METHOD", "AGGREGATE", "CAST", "COLLATION", "CONVERSION", "DATABASE", "DEFAULT PRIVILEGES", "DOMAIN",
	"EVENT TRIGGER", "EXTENSION", "FOREIGN DATA WRAPPER", "FOREIGN TABLE", "FUNCTION", "GROUP", "INDEX", "LANGUAGE",
	"LARGE OBJECT", "MATERIALIZED VIEW", "OPERATOR", "OWNED", "POLICY", "PROCEDURE", "PUBLICATION", "RECURSIVE VIEW",
	"ROLE", "ROUTINE", "RULE", "SCHEMA", "SEQUENCE", "SERVER", "STATISTICS", "SUBSCRIPTION", "SYSTEM", "TABLESPACE",
	"TEXT SEARCH", "TRANSFORM", "TRIGGER", "TYPE", "USER",
}

// objectModifiers may stand between CREATE and the kind of object.
var objectModifiers = []string{"OR", "REPLACE", "UNIQUE", "TEMP", "TEMPORARY", "UNLOGGED", "CONSTRAINT", "TRUSTED"}

var alternatives = map[string]string{
	"CREATE INDEX": "minidb skips row groups by their minima and maxima instead. " +
		"CLUSTER table BY (column) orders a table to suit, and a UNIQUE constraint enforces a key.",
	"CREATE MATERIALIZED VIEW": "Use CREATE TABLE name AS SELECT.",
	"CREATE RECURSIVE VIEW":    "Use WITH RECURSIVE inside the view.",
	"CREATE SEQUENCE":          "A column of type serial numbers rows.",
	"MERGE":                    "Use INSERT ... ON CONFLICT, or UPDATE and INSERT in one transaction.",
}

// unsupportedStatement refuses text by its first words if it is a statement that minidb lacks.
func unsupportedStatement(text string) *sqlerr.Error {
	const mostWords = 6
	var words []string
	s := scanner{text: text}
	t := s.next()
	start := t.pos()
	for ; len(words) < mostWords && t.kind != endOfText; t = s.next() {
		words = append(words, strings.ToUpper(text[t.start:t.end]))
	}
	feature := leadingEntry(words, missingStatements)
	if len(words) > 0 && (words[0] == "CREATE" || words[0] == "ALTER" || words[0] == "DROP") {
		rest := words[1:]
		for len(rest) > 0 && slices.Contains(objectModifiers, rest[0]) {
			rest = rest[1:]
		}
		if object := leadingEntry(rest, missingObjects); object != "" {
			feature = words[0] + " " + object
		}
	}
	if feature == "" {
		return nil
	}
	return sqlerr.Unsupported(feature).At(start).WithHint("%s", alternatives[feature])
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
