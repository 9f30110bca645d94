package parser

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser/ast"
)

// Parentheses leave no node, so each expression must give the tree of its plainer twin.
func TestEquivalentExpressions(t *testing.T) {
	for written, plain := range map[string]string{
		"a OR b AND NOT c":                      "a OR (b AND (NOT c))",
		"NOT a = b IS NULL":                     "NOT ((a = b) IS NULL)",
		"a < b BETWEEN c AND d AND e":           "(a < (b BETWEEN c AND d)) AND e",
		"a || b LIKE c || d":                    "(a || b) ~~ (c || d)",
		"a NOT ILIKE b ESCAPE c":                "a !~~* like_escape(b, c)",
		"a NOT SIMILAR TO b":                    "a !~ similar_to_escape(b)",
		"a || b + c * d ^ e ^ f":                "a || (b + (c * ((d ^ e) ^ f)))",
		"a - b - c / d % e":                     "(a - b) - ((c / d) % e)",
		"-a ^ b":                                "(-a) ^ b",
		"-1::int":                               "-(CAST(1 AS int))",
		"- -1":                                  "1",
		"a<-1":                                  "a < -1",
		"a*-b":                                  "a * (-b)",
		"a+/* c /* nested */ */b--d":            "a + b",
		"a != b":                                "a <> b",
		"~a + b":                                "~(a + b)",
		"a OPERATOR(pg_catalog.~) b":            "a ~ b",
		"a ->> 'k' = b":                         "(a ->> 'k') = b",
		"a + b AT TIME ZONE c":                  "a + timezone(c, b)",
		"a IS DISTINCT FROM b = c":              "a IS DISTINCT FROM (b = c)",
		"a NOTNULL":                             "a IS NOT NULL",
		"a NOT IN (SELECT 1)":                   "NOT (a = ANY (SELECT 1))",
		"a LIKE SOME (b)":                       "a ~~ ANY (b)",
		"a[1][2]::text":                         "((a[1])[2])::text",
		"DATE '2024-01-01'":                     "'2024-01-01'::date",
		"numeric(4, 1) '1.5'":                   "'1.5'::pg_catalog.numeric(4, 1)",
		"TIMESTAMP(3) WITH TIME ZONE 'x'":       "'x'::timestamptz(3)",
		"INTERVAL '1' DAY TO SECOND(2)":         "'1'::interval day to second(2)",
		"a::character varying(3) ARRAY":         "a::varchar(3)[]",
		"EXTRACT(YEAR FROM a)":                  `"extract"('year', a)`,
		"SUBSTRING(a FOR 2)":                    "substring(a, 1, 2)",
		"SUBSTRING(a FOR 2 FROM 3)":             "substring(a, 3, 2)",
		"TRIM(LEADING 'x' FROM a)":              "ltrim(a, 'x')",
		"POSITION(a IN b)":                      `"position"(b, a)`,
		"OVERLAY(a PLACING b FROM 1)":           "overlay(a, b, 1)",
		"(a, b) OVERLAPS (c, d)":                `"overlaps"(a, b, c, d)`,
		"CURRENT_DATE":                          "current_date()",
		"lag(abs(a) IGNORE NULLS) OVER w":       "lag(abs(a)) IGNORE NULLS OVER w",
		"count(ALL a)":                          "count(a)",
		"f(a := 1)":                             "f(a => 1)",
		"sum(a) OVER (ROWS 1 PRECEDING)":        "sum(a) OVER (ROWS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE NO OTHERS)",
		"0x1F + 0o17 + 0b11 + 1_000":            "31 + 15 + 3 + 1000",
		`E'\x41\101\u00e9\ud83d\ude00\'''\q\\'`: `'AAé😀''''q\'`,
		"$a$it's $$ $b$ $a$":                    "'it''s $$ $b$ '",
		"'a' -- note\n 'b'":                     "'ab'",
	} {
		assert.Equal(t, showExpr(t, plain), showExpr(t, written), written)
	}
}

func TestExpressionTrees(t *testing.T) {
	for text, want := range map[string]string{
		"a AND b AND c":                   "Logic{Operands:[a b c]}",
		"-1.5e3":                          "-1.5e3",
		`S."Mixed ""q""".Élan`:            `ColumnRef{Qualifier:[s "Mixed ""q"""] Name:Élan}`,
		"a NOT BETWEEN SYMMETRIC 1 AND 2": "Between{Operand:a Low:1 High:2 Not:true Symmetric:true}",
		"a NOT IN (1, $2)":                "InList{Operand:a List:[1 Param{Number:2}] Not:true}",
		"a[:2]":                           "Slice{Operand:a Upper:2}",
		"ARRAY[[1], []]":                  "Array{Elements:[Array{Elements:[1]} Array{}]}",
		"CASE a WHEN 1 THEN b ELSE c END": "Case{Operand:a Whens:[When{Condition:1 Result:b}] Else:c}",
		"FINAL count(v.*)":                "Call{Func:count Args:[Star{Qualifier:[v]}] Semantics:2}",
		"RUNNING LAST(x, 1)":              "Call{Func:last Args:[x 1] Semantics:1}",
		"peak OVER w":                     "MeasureRef{Name:peak Over:Window{Base:w Reference:true}}",
		"f(DISTINCT a ORDER BY b DESC NULLS LAST) FILTER (WHERE c)": "Call{Func:f Args:[a] Distinct:true " +
			"OrderBy:[OrderItem{Expr:b Desc:true Nulls:2}] Filter:c}",
	} {
		assert.Equal(t, want, showExpr(t, text), text)
	}
}

func TestEquivalentStatements(t *testing.T) {
	for written, plain := range map[string]string{
		"; TABLE t;;":                                "SELECT * FROM t",
		"VALUES 1, (2)":                              "VALUES (1), ROW(2)",
		"SELECT 1 end":                               `SELECT 1 AS "end"`,
		"SELECT 1 AS from":                           `SELECT 1 "from"`,
		"(SELECT a FROM t LIMIT 1) ORDER BY a":       "SELECT a FROM t ORDER BY a LIMIT 1",
		"SELECT 1 OFFSET 2 ROWS FETCH NEXT ROW ONLY": "SELECT 1 LIMIT 1 OFFSET 2",
		"TABLE a UNION TABLE b INTERSECT TABLE c EXCEPT TABLE d":   "(TABLE a UNION (TABLE b INTERSECT TABLE c)) EXCEPT TABLE d",
		"SELECT 1 FROM a CROSS JOIN b LEFT OUTER JOIN c USING (x)": "SELECT 1 FROM (a CROSS JOIN b) LEFT JOIN c USING (x)",
		"SELECT 1 FROM a JOIN b JOIN c ON x ON y":                  "SELECT 1 FROM a INNER JOIN (b JOIN c ON x) ON y",
		"SELECT 1 FROM (t AS u(a, b)) v(c)":                        "SELECT 1 FROM t v(c, b)",
		"SELECT 1 FROM t ORDER BY a USING >":                       "SELECT 1 FROM t ORDER BY a DESC",
		"UPDATE t SET (a, b) = (1, DEFAULT)":                       "UPDATE t SET a = 1, b = DEFAULT",
		"COPY t FROM 'f' CSV HEADER DELIMITER AS ';' FORCE NULL a": "COPY t FROM 'f' WITH (FORMAT csv, HEADER, DELIMITER ';', force_null (a))",
		"EXPLAIN ANALYSE PATTERN (SELECT 1)":                       "EXPLAIN (ANALYZE, PATTERN) SELECT 1",
		"SET SESSION TIME ZONE 'UTC'":                              "SET timezone = 'UTC'",
		"SET TIME ZONE LOCAL":                                      "SET timezone TO DEFAULT",
		"END WORK":                                                 "COMMIT",
	} {
		assert.Equal(t, show(mustParse(t, plain)), show(mustParse(t, written)), written)
	}
}

func TestStatementTrees(t *testing.T) {
	for sql, want := range map[string]string{
		"(VALUES (1) LIMIT 2) LIMIT 3": "Query{Body:Query{Body:Values{Rows:[[1]]} Limit:2} Limit:3}",
		"SELECT DISTINCT ON (a) b FROM 'f.csv' f QUALIFY c": "Query{Body:Select{Distinct:true DistinctOn:[a] Items:[SelectItem{Expr:b}] " +
			"From:[FileRef{Path:f.csv Alias:Alias{Name:f}}] Qualify:c}}",
		"INSERT INTO t (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 2 RETURNING a": "Insert{Table:TableRef{Name:t} Columns:[a] " +
			"Source:Query{Body:Values{Rows:[[1]]}} OnConflict:OnConflict{Columns:[a] Set:[Assignment{Column:a Value:2}]} " +
			"Returning:[SelectItem{Expr:a}]}",
		"DELETE FROM s.t u USING v WHERE a": "Delete{Table:TableRef{Name:s.t Alias:Alias{Name:u}} Using:[TableRef{Name:v}] Where:a}",
		"CREATE TEMP TABLE IF NOT EXISTS t (a int DEFAULT (1) + 2 NOT NULL, CONSTRAINT c CHECK ( (a) ))": "CreateTable{Name:t " +
			"Temporary:true IfNotExists:true Columns:[ColumnDef{Name:a Type:TypeName{Name:int} Constraints:[Constraint{Kind:2 " +
			"Expr:SourceExpr{Source:`(1) + 2` Expr:Binary{Op:+ Left:1 Right:2}}} Constraint{}]}] " +
			"Constraints:[Constraint{Name:c Kind:4 Expr:SourceExpr{Source:`(a)` Expr:a}}]}",
		"CREATE OR REPLACE VIEW v AS (VALUES (1)) -- end": "CreateView{Name:v OrReplace:true Query:Query{Body:Values{Rows:[[1]]}} Source:`(VALUES (1))`}",
		"PREPARE p (date) AS VALUES ($1);": "Prepare{Name:p Types:[TypeName{Name:date}] " +
			"Statement:Query{Body:Values{Rows:[[Param{Number:1}]]}} Source:`VALUES ($1)`}",
		"ALTER TABLE t DROP IF EXISTS a, ALTER b SET NOT NULL": "Alter{Name:t Actions:[DropColumn{Column:a IfExists:true} SetNotNull{Column:b NotNull:true}]}",
		"DROP VIEW IF EXISTS a, b CASCADE":                     "Drop{Kind:1 Names:[a b] IfExists:true Cascade:true}",
		"SET LOCAL a.b = on, -1, 'X'":                          `Set{Name:"a.b" Values:[on -1 X] Local:true}`,
		"BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY":     "Begin{Modes:TransactionModes{Isolation:repeatable read Access:2}}",
		"ROLLBACK TO SAVEPOINT s":                              "Savepoint{Action:2 Name:s}",
		"VACUUM FULL t":                                        "Vacuum{Options:[Option{Name:full}] Tables:[t]}",
		"CLUSTER t BY (a DESC)":                                "Cluster{Table:t Keys:[OrderItem{Expr:a Desc:true}]}",
		"COPY t TO STDOUT":                                     "Copy{Table:TableRef{Name:t}}",
	} {
		assert.Equal(t, want, show(mustParse(t, sql)), sql)
	}
	assert.Nil(t, mustParse(t, " ; -- nothing"))
}

func TestPatterns(t *testing.T) {
	for written, plain := range map[string]string{
		"A+|B*?C??|D":      "(A{1,}) | ((B{0,}?) (C{0,1}?)) | D",
		"^A$":              "^ A $",
		"{-A+-}B{2}":       "{- A{1,} -} B{2,2}",
		"A{,}B{,3}":        "A* B{0,3}",
		"A*/* c */start":   `A* "start"`,
		"permute pattern ": `"permute" "pattern"`,
	} {
		assert.Equal(t, showPattern(t, plain), showPattern(t, written), written)
	}
	assert.Equal(t,
		"PatternAlternation{Alternatives:[PatternPermute{Items:[a PatternSequence{Items:[b PatternEmpty{}]}]} "+
			"PatternRepeat{Body:c Min:2 Max:2147483646 Reluctant:true}]}",
		showPattern(t, "PERMUTE(A, B ()) | C{2,2147483646}?"))
}

func TestRecognitionClauses(t *testing.T) {
	assert.Equal(t,
		"MatchRecognize{Input:TableRef{Name:t} PartitionBy:[p] OrderBy:[OrderItem{Expr:o}] Output:2 Timeouts:true "+
			"Recognition:Recognition{Measures:[Measure{Expr:x Name:m}] Skip:Skip{Kind:2 Variable:u} Pattern:a Within:10 "+
			"Subsets:[Subset{Name:u Members:[a]}] Definitions:[Definition{Name:a Condition:SourceExpr{Source:`(x)` Expr:x}}]}}",
		show(recognitionOf(t, `PARTITION BY p ORDER BY o MEASURES x AS m ALL ROWS PER MATCH OMIT EMPTY MATCHES SHOW TIMEOUT MATCHES
			AFTER MATCH SKIP TO FIRST u PATTERN (a) WITHIN 10 SUBSET u = (a) DEFINE a AS (x) `)))
	for target, want := range map[string]string{
		"NEXT ROW":     "Skip{Kind:1}",
		"next":         "Skip{Kind:3 Variable:next}",
		"first":        "Skip{Kind:3 Variable:first}",
		"FIRST last":   "Skip{Kind:2 Variable:last}",
		"LAST pattern": "Skip{Kind:3 Variable:pattern}",
		"LAST initial": "Skip{Kind:3 Variable:initial}",
	} {
		assert.Equal(t, want, show(recognitionOf(t, "AFTER MATCH SKIP TO "+target+" PATTERN (a) DEFINE a AS true").Recognition.Skip))
	}
}

func TestEveryUnreservedWordIsAName(t *testing.T) {
	templates := []string{
		"CREATE TABLE @ (@ numeric(5, 2), b time)",
		"INSERT INTO @ (@) SELECT @, @.@ + 1 AS @ FROM @ @ WHERE @ IN (@) GROUP BY @ ORDER BY @ NULLS FIRST",
		"WITH a AS (SELECT 1), @ (@) AS (SELECT 1) SELECT sum(@) OVER (PARTITION BY @ ORDER BY @ ROWS 1 PRECEDING) FROM @ b(c)",
		"SELECT @ OVER @ FROM t WINDOW @ AS (ORDER BY @ MEASURES @.@ AS @ ROWS CURRENT ROW PATTERN (@+) DEFINE @ AS @)",
		"SELECT * FROM @ MATCH_RECOGNIZE (ORDER BY @ MEASURES FINAL LAST(@) AS @ AFTER MATCH SKIP TO LAST @ " +
			"PATTERN (@ @*) SUBSET @ = (@) DEFINE @ AS @ > PREV(@.@)) AS @",
	}
	for _, word := range append(Keywords(), "date", "value", "user", "classifier", "prev") {
		if isReserved(wordToken(word)) {
			mustParse(t, "SELECT t."+word+" AS "+word)
			assert.Equal(t, `"`+word+`"`, sqltext.QuoteIdent(word))
			continue
		}
		for _, template := range templates {
			if word == "qualify" || word == "match_recognize" {
				template = strings.NewReplacer("FROM @ @", "FROM @ AS @", "@ (@", `"@" (@`).Replace(template)
			}
			_, err := Parse(strings.ReplaceAll(template, "@", word))
			if assert.NoError(t, err, "%s in %s", word, template) {
				assert.Equal(t, word, sqltext.QuoteIdent(word))
			}
		}
	}
}

func TestPositions(t *testing.T) {
	const sql = "SELECT é + f(b) IS NULL"
	test := mustParse(t, sql).(*ast.Query).Body.(*ast.Select).Items[0].Expr.(*ast.Is)
	sum := test.Operand.(*ast.Binary)
	for node, text := range map[ast.Node]string{test: "IS", sum: "+", sum.Left: "é", sum.Right: "f("} {
		assert.True(t, strings.HasPrefix(sql[node.Pos()-1:], text), text)
	}
}

func TestParseType(t *testing.T) {
	name, err := ParseType("DOUBLE PRECISION[]")
	require.NoError(t, err)
	assert.Equal(t, "TypeName{Name:double precision ArrayDims:1}", show(name))
}

func TestLimits(t *testing.T) {
	for name, sql := range map[string]string{
		"parentheses": "SELECT " + strings.Repeat("(", 100_000) + "1" + strings.Repeat(")", 100_000),
		"additions":   "SELECT 1" + strings.Repeat("+1", 1_000_000),
		"signs":       "SELECT " + strings.Repeat("+", 100_000) + "a",
		"casts":       "SELECT 1" + strings.Repeat("::int", 10_000),
		"cases":       "SELECT " + strings.Repeat("CASE WHEN a THEN ", 10_000) + "1" + strings.Repeat(" END", 10_000),
		"unions":      "SELECT 1" + strings.Repeat(" UNION SELECT 1", 10_000),
		"joins":       "SELECT 1 FROM a" + strings.Repeat(" CROSS JOIN a", 10_000),
		"chains":      "SELECT " + strings.Repeat("(", 100) + "1" + strings.Repeat(strings.Repeat("+1", 100)+")", 100),
		"patterns":    "SELECT 1 FROM t MATCH_RECOGNIZE (PATTERN (" + strings.Repeat("{- ", 10_000) + "a" + strings.Repeat(" -}", 10_000) + ") DEFINE a AS b)",
	} {
		_, err := Parse(sql)
		require.Error(t, err, name)
		assert.Equal(t, sqlerr.StatementTooComplex, sqlerr.From(err).Code, name)
	}
}

func TestLongListsAreNotDeep(t *testing.T) {
	const n = 100_000
	insert := mustParse(t, "INSERT INTO t VALUES (1, 'a')"+strings.Repeat(", (1, 'a')", n-1)).(*ast.Insert)
	assert.Len(t, insert.Source.Body.(*ast.Values).Rows, n)
	expr, err := ParseExpr("a IN (1" + strings.Repeat(", 1", n-1) + ")" + strings.Repeat(" OR b", n-1))
	require.NoError(t, err)
	assert.Len(t, expr.(*ast.Logic).Operands, n)
	assert.Len(t, expr.(*ast.Logic).Operands[0].(*ast.InList).List, n)
}

func BenchmarkInsert(b *testing.B) {
	sql := "INSERT INTO t VALUES (1, 'a', 2.5)" + strings.Repeat(", (1234, 'text', 2.5)", 100_000)
	b.SetBytes(int64(len(sql)))
	for b.Loop() {
		_, err := Parse(sql)
		require.NoError(b, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, mistake := range mistakes {
		f.Add(strings.Replace(mistake.sql, "‸", "", 1))
	}
	f.Add(`SELECT E'\u00e9', $a$;$a$, x::int[] FROM t MATCH_RECOGNIZE (MEASURES FINAL sum(a.x) AS s PATTERN (^a{1,2}? | {-b-}) DEFINE a AS x > 1); TABLE t`)
	f.Add("CREATE TABLE t (a int DEFAULT 1 CHECK (a > 0)); WITH w AS (VALUES 1) UPDATE t SET a = 1 FROM (w) x RETURNING *")
	f.Fuzz(func(t *testing.T, sql string) {
		statement, err := Parse(sql)
		if err != nil {
			require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code, "%v: %s", err, sqlerr.From(err).Detail)
			require.LessOrEqual(t, int(sqlerr.From(err).Pos), len(sql)+1)
		}
		pieces := Split(sql)
		require.Equal(t, pieces, splitByLine(sql, false))
		// The splitter reads each part of an E string that goes on over several lines as a plain string.
		if statement != nil && !strings.Contains(sql, `\'`) {
			require.Len(t, pieces, 1)
			require.Equal(t, show(statement), show(mustParse(t, pieces[0].Text)))
		}
	})
}
