package parser

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/minidb/minidb/internal/sqlerr"
)

func inPattern(pattern string) string {
	return "SELECT * FROM t MATCH_RECOGNIZE (PATTERN (" + pattern + ") DEFINE a AS true)"
}

// In each statement, ‸ marks where the error must point.
var mistakes = []struct{ sql, message, hint string }{
	{"SELECT 1 +‸", "syntax error at end of input (SQLSTATE 42601)", ""},
	{"SELECT a < b ‸< c", `syntax error at or near "<"`, ""},
	{"‸SELEC 1", `at or near "SELEC"`, "Perhaps you meant SELECT."},
	{"SELECT a FORM ‸t", `at or near "t"`, "Perhaps you meant FROM."},
	{"SELECT a, ‸FROM t", `at or near "FROM"`, "Remove the comma"},
	{"SELECT a, ‸order FROM t", `at or near "order"`, `ORDER is a reserved word. To use it as a name, write "order".`},
	{"SELECT a IS ‸nul", `at or near "nul"`, `"NULL"`},
	{"SELECT 1; ‸SELECT 2", "cannot insert multiple commands", ""},
	{"SELECT ‸'a\nb", `unterminated quoted string at or near "'a..."`, ""},
	{`SELECT ‸"a`, "unterminated quoted identifier", ""},
	{`SELECT ‸""`, "zero-length delimited identifier", ""},
	{"SELECT ‸$x$a$y$", "unterminated dollar-quoted string", ""},
	{"SELECT ‸/* /* */", "unterminated /* comment", ""},
	{"SELECT ‸12ab", "trailing junk after numeric literal", ""},
	{"SELECT ‸0x", "trailing junk after numeric literal", ""},
	{"SELECT ‸$70000", "parameter number too large", ""},
	{`SELECT E'‸\u12'`, "invalid Unicode escape (SQLSTATE 22025)", `\uXXXX`},
	{`SELECT E'‸\ud83d'`, "invalid Unicode surrogate pair", ""},
	{`SELECT ‸E'\xff'`, "0xff (SQLSTATE 22021)", ""},
	{"SELECT '‸\x00'", "0x00 (SQLSTATE 22021)", ""},
	{"SELECT INTERVAL '1' HOUR TO ‸DAY", "syntax error", ""},
	{"SELECT 1 FROM ‸a.b.c.d", "too many dotted names", ""},
	{"SELECT 1 FETCH FIRST ‸2 ROWS WITH TIES", "without ORDER BY", ""},
	{"SELECT f() OVER (ROWS ‸1 FOLLOWING)", "cannot end with current row (SQLSTATE 42P20)", ""},
	{"SELECT f() OVER (ROWS BETWEEN CURRENT ROW AND ‸1 PRECEDING)", "cannot have preceding rows", ""},
	{"COPY t FROM ‸data", "syntax error", ""},

	{inPattern("‸"), "PATTERN must not be empty", "PATTERN (())"},
	{inPattern("a | ‸"), "empty alternative", "()"},
	{inPattern("(‸| a)"), "empty alternative", "()"},
	{inPattern("a+‸*"), "cannot follow another quantifier", "(A+)*"},
	{inPattern("a{2}?‸?"), "cannot follow another quantifier", "(A+)*"},
	{inPattern("‸+a"), "nothing to repeat", "A+"},
	{inPattern("a‸{0}"), "at least 1", "()"},
	{inPattern("a‸{,0}"), "at least 1", "()"},
	{inPattern("a‸{3,2}"), "lower bound 3 exceeds its upper bound 2", ""},
	{inPattern("a{‸-1}"), "must not be negative", ""},
	{inPattern("a{‸1.5}"), "must be an integer", ""},
	{inPattern("a{1,‸2147483647}"), "at most 2147483646", "A{2,}"},
	{inPattern("a‸, b"), "syntax error", "with spaces"},
	{inPattern("‸order pay"), "syntax error", "reserved word"},
	{"SELECT * FROM t MATCH_RECOGNIZE (ORDER BY a‸)", "MATCH_RECOGNIZE requires a PATTERN clause", "PATTERN (down+ up+)"},
	{"SELECT * FROM t MATCH_RECOGNIZE (‸PATTERN a DEFINE a AS true)", "syntax error", "in parentheses"},
	{"SELECT * FROM t MATCH_RECOGNIZE (MEASURES FINAL ‸a.x AS x PATTERN (a) DEFINE a AS true)", "syntax error", "directly before"},
	{"SELECT * FROM t MATCH_RECOGNIZE (PATTERN (a) ‸MEASURES x AS x DEFINE a AS true)", "syntax error", "in this order"},
	{"SELECT f() OVER (MEASURES ‸1 AS m)", "MEASURES requires a PATTERN clause", "PATTERN"},
	{"SELECT f() OVER (ROWS CURRENT ROW ‸SEEK)", "SEEK requires a PATTERN clause", "PATTERN"},
	{inPattern("a ‸-> b"), "syntax error", "with spaces"},
	{inPattern("a ‸.* b"), "syntax error", "accepts any row"},
	{inPattern("‸order any* pay"), "syntax error", "ORDER is a reserved word"},
	{inPattern("a{‸$1}"), "syntax error", "count(a.*)"},
	{"SELECT * FROM t MATCH_RECOGNIZE (MEASURES count(*) ‸n, sum(x) s PATTERN (a) DEFINE a AS true)", "syntax error", "AS before a measure's name"},
	{"SELECT * FROM t MATCH_RECOGNIZE (MEASURES count(*) ‸PATTERN (a) DEFINE a AS true)", "syntax error", "a name with AS"},
	{"SELECT * FROM t MATCH_RECOGNIZE (MEASURES a.x‸, a.y PATTERN (a) DEFINE a AS true)", "syntax error", "a name with AS"},
	{"SELECT * FROM t MATCH_RECOGNIZE (PATTERN (a b) DEFINE a AS true ‸b AS true)", "syntax error", "a comma"},
	{"SELECT * FROM t MATCH_RECOGNIZE (PATTERN (a) DEFINE a ‸x > 1)", "syntax error", "Put AS before it."},
	{"SELECT * FROM t MATCH_RECOGNIZE (PATTERN (a) WITHIN 10 ‸minutes DEFINE a AS true)", "syntax error", "INTERVAL '10 minutes'"},
	{"SELECT * FROM t MATCH_RECOGNIZE (PATTERN (a) DEFINE a AS true ‸WITHIN 10)", "syntax error", "in this order"},
	{"SELECT * FROM t WHERE x > 1 ‸MATCH_RECOGNIZE (PATTERN (a) DEFINE a AS true)", "syntax error", "To filter its input"},
	{inPattern("a ‸not b"), "syntax error", "no negation"},
	{inPattern("‸'a b'"), "syntax error", "without quotes"},
	{"SELECT * FROM t MATCH_RECOGNIZE (MEASURES 1 AS n, PATTERN (a ‸b) DEFINE a AS true)", "syntax error", "comma before PATTERN"},
	{"SELECT * FROM t MATCH_RECOGNIZE (ORDER BY x, MEASURES ‸f(x) AS n PATTERN (a) DEFINE a AS true)", "syntax error", "comma before MEASURES"},
	{"SELECT * FROM t MATCH_RECOGNIZE (ALL ‸ROW PER MATCH PATTERN (a) DEFINE a AS true)", "syntax error", "meant ROWS"},
	{"SELECT * FROM t MATCH_RECOGNISE (‸ORDER BY x PATTERN (a) DEFINE a AS true)", "syntax error", "meant MATCH_RECOGNIZE"},
	{"SELECT * FROM t MATCH ‸RECOGNIZE (PATTERN (a) DEFINE a AS true)", "syntax error", "underscore"},
	{"SELECT * FROM t MATCH_RECOGNIZE ORDER BY x ‸MEASURES 1 AS n", "syntax error", "inside the parentheses"},
	{"SELECT * FROM t WHERE‸;", "syntax error", ""},
	{"SELECT a FROM t GROUP ‸a", "syntax error", "BY before"},
	{"CREATE TABLE t (a int ‸b int)", "syntax error", "a comma"},

	{"SHOW COLUMNS ‸FROM t", "syntax error", "DESCRIBE shows"},
	{"INSERT INTO t VALUES (‸?, ?)", "parameters are written $1", ""},
	{"SELECT 1 WHERE a = ‸?", "parameters are written $1", ""},
	{"SELECT 1 WHERE a = ‸:name", "parameters are written $1", ""},
	{"SELECT now() - INTERVAL ‸$2", "syntax error", "$2::interval"},
	{"SHOW ‸CREATE TABLE t", "syntax error", "DESCRIBE shows"},
	{"SELECT TOP ‸5 * FROM t", "syntax error", "LIMIT"},
	{"SELECT * FROM t LIMIT 1‸, 2", "syntax error", "OFFSET"},
	{"UPDATE t SET t‸.a = 1", "syntax error", "without a qualifier"},

	{"‸CREATE OR REPLACE PROCEDURE f()", "CREATE PROCEDURE is not supported", ""},
	{"CREATE UNIQUE INDEX i ON t (‸a + 1)", "an index on an expression is not supported (SQLSTATE 0A000)", "lists columns"},
	{"‸DROP MATERIALIZED VIEW v", "DROP MATERIALIZED VIEW is not supported", ""},
	{"‸GRANT ALL ON t TO u", "GRANT is not supported", ""},
	{"LOCK t IN ‸ROW MODE", "unknown lock mode", "ROW SHARE"},
	{"SELECT 1 ‸INTO t", "SELECT INTO is not supported", "CREATE TABLE"},
	{"SELECT 1 FROM t ‸TABLESAMPLE system (1)", "TABLESAMPLE is not supported", ""},
	{"WITH d AS (‸DELETE FROM t) SELECT 1", "SQLSTATE 0A000", ""},
	{"CREATE TABLE t (a int ‸REFERENCES u)", "a foreign key is not supported", ""},
	{"CREATE TABLE t (a int, UNIQUE ‸NULLS NOT DISTINCT (a))", "NULLS NOT DISTINCT is not supported", ""},
	{"SELECT ‸json_object(f('a'): 1)", "JSON_OBJECT is not supported", ""},
	{"SELECT ‸B'101'", "a bit string is not supported", ""},
}

func TestMistakes(t *testing.T) {
	for _, mistake := range mistakes {
		before, after, _ := strings.Cut(mistake.sql, "‸")
		_, err := Parse(before + after)
		if !assert.ErrorContains(t, err, mistake.message, mistake.sql) {
			continue
		}
		known := sqlerr.From(err)
		assert.Equal(t, position(len(before)), known.Pos, mistake.sql)
		assert.Contains(t, known.Hint, mistake.hint, mistake.sql)
		assert.Equal(t, mistake.hint == "", known.Hint == "", "%s: %s", mistake.sql, known.Hint)
	}
}
