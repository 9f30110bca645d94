package analyze_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// emptyTable is a relation that is planned but never read.
type emptyTable struct {
	rowsource.Relation
	fields []types.Field
}

func (t emptyTable) Fields() []types.Field { return t.fields }
func (emptyTable) EstimateRows() int64     { return 0 }

type testCatalog map[string]*analyze.Table

func (c testCatalog) Table(_, name string) (*analyze.Table, error)          { return c[name], nil }
func (c testCatalog) TableNames(string) []string                            { return slices.Sorted(maps.Keys(c)) }
func (testCatalog) File(string) (rowsource.Relation, error)                 { return nil, sqlerr.Unsupported("a file") }
func (testCatalog) TableFunction(string) analyze.TableFunction              { return nil }
func (testCatalog) Function(string, []types.Type) (*function.Scalar, error) { return nil, nil }

func (c testCatalog) addView(name, sql string) {
	c[name] = &analyze.Table{Name: name, View: &analyze.View{SQL: sql}}
}

func newCatalog() testCatalog {
	return testCatalog{"t": {Name: "t", Writable: true, Relation: emptyTable{fields: []types.Field{
		{Name: "id", Type: types.Int4}, {Name: "ts", Type: types.Timestamp}, {Name: "kind", Type: types.Text}, {Name: "CLOSE", Type: types.Float8},
		{Name: "v", Type: types.Int4},
	}}}}
}

func options(catalog testCatalog) analyze.Options {
	return analyze.Options{Catalog: catalog, Env: &function.Env{Zone: time.UTC}}
}

func parse(t testing.TB, sql string) ast.Statement {
	t.Helper()
	statement, err := parser.Parse(sql)
	require.NoError(t, err)
	return statement
}

func planOf(t testing.TB, catalog testCatalog, sql string) (plan.Node, error) {
	t.Helper()
	return analyze.Query(parse(t, sql).(*ast.Query), options(catalog))
}

func TestDescribeInfersParameters(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT $1": "[text]",
		"SELECT * FROM t WHERE id = $2 AND ts > $1 LIMIT $3":       "[timestamp without time zone integer bigint]",
		"SELECT $1::date, $1 + 1":                                  "[date]",
		"SELECT 1 FROM t WHERE id = ANY ($1) OR kind IN ($2, 'x')": "[integer[] text]",
		"SELECT $1 UNION SELECT 1.5":                               "[numeric]",
		"INSERT INTO t VALUES ($1, $2)":                            "[integer timestamp without time zone]",
		"INSERT INTO t (close) SELECT $1":                          "[double precision]",
		"UPDATE t SET kind = $1 WHERE $2":                          "[text boolean]",
		`SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES 1 AS m
		   PATTERN (a) WITHIN $3 DEFINE a AS PREV(close, $1) > $2)`: "[bigint double precision interval]",
	} {
		description, err := analyze.Describe(parse(t, sql), nil, options(newCatalog()))
		require.NoError(t, err, sql)
		require.Equal(t, want, fmt.Sprint(description.Params), sql)
	}
}

func TestColumnNames(t *testing.T) {
	node, err := planOf(t, newCatalog(), `SELECT id, close, id + 1, id::text, 1::int, upper(kind), CASE WHEN true THEN 1 END,
		(SELECT max(id) FROM t), EXISTS (SELECT 1), ARRAY[1], true FROM t`)
	require.NoError(t, err)
	var names []string
	for _, column := range node.Columns() {
		names = append(names, column.Name)
	}
	require.Equal(t, "id CLOSE ?column? id int4 upper case max exists array ?column?", strings.Join(names, " "))
}

func TestConditionsFormatAsWritten(t *testing.T) {
	for _, condition := range []string{
		"id > PREV(id)", "A.id - (id - 1) * 2 > NEXT(FIRST(B.id, 2), 3)", "LAST(A.id + 1) IS NOT NULL", "count(A.*) < count(*)",
		"CLASSIFIER() = 'A' OR (kind LIKE 'it''s' AND id IN (1, 2))", "sum(DISTINCT B.id) FILTER (WHERE B.id > 0) = MATCH_NUMBER()",
		"PREV(CLASSIFIER(B)) = ANY (ARRAY[kind])", "CASE WHEN id < 0 THEN -id END::text = COALESCE(kind, '')",
	} {
		node, err := planOf(t, newCatalog(), "SELECT * FROM t MATCH_RECOGNIZE (MEASURES 1 AS m PATTERN (a b) DEFINE a AS "+condition+")")
		require.NoError(t, err, condition)
		variables := plan.Inputs(node)[0].(*plan.Recognize).Variables
		require.Equal(t, condition, plan.Formatter{Variables: variables}.Expr(variables[0].Condition))
	}
}

func TestViewsAreBounded(t *testing.T) {
	catalog := newCatalog()
	catalog.addView("loop", "SELECT * FROM loop")
	catalog.addView("doubling0", "SELECT 1")
	catalog.addView("deep0", "SELECT 1")
	for i := 1; i <= 60; i++ {
		catalog.addView(fmt.Sprint("doubling", i), fmt.Sprintf("SELECT 1 FROM doubling%d a, doubling%[1]d b", i-1))
		catalog.addView(fmt.Sprint("deep", i), fmt.Sprintf("SELECT (SELECT * FROM deep%d)%s", i-1, strings.Repeat(" + 1", 1000)))
	}
	for view, want := range map[string]sqlerr.Code{
		"loop": sqlerr.InvalidObjectDefinition, "doubling60": sqlerr.StatementTooComplex, "deep60": sqlerr.StatementTooComplex,
	} {
		_, err := planOf(t, catalog, "TABLE "+view)
		require.Error(t, err, view)
		require.Equal(t, want, sqlerr.From(err).Code, view)
		require.Equal(t, sqlerr.Pos(len("TABLE ")+1), sqlerr.From(err).Pos, view)
	}
}

// Each of these would not finish if an operand or a common table were copied for each use, or a list took quadratic time.
func TestLargeStatementsFinish(t *testing.T) {
	nest := func(format, innermost string) string {
		for range 200 {
			innermost = fmt.Sprintf(format, innermost)
		}
		return "SELECT " + innermost + " FROM t"
	}
	var numbers, commonTables []string
	for i := range 100_000 {
		numbers = append(numbers, strconv.Itoa(i))
	}
	for i := range 200 {
		commonTables = append(commonTables, fmt.Sprintf("c%d AS (SELECT a.x FROM c%d a, c%[2]d b WHERE a.x = b.x)", i+1, i))
	}
	for _, sql := range []string{
		nest("nullif(%s, 1)", "id"),
		nest("(%s BETWEEN SYMMETRIC false AND true)", "(id > 0)"),
		nest("CASE %s WHEN 1 THEN 2 WHEN 3 THEN 4 END", "id"),
		nest("((%s, 1) < (true, 2))", "id > 0"),
		nest("(%s IN (SELECT true))", "(id > 0)"),
		"SELECT * FROM " + strings.Repeat("(SELECT id + id AS id FROM ", 200) + "t" + strings.Repeat(") WHERE id > 0", 200),
		"WITH c0 AS (SELECT 1 AS x), " + strings.Join(commonTables, ", ") + " SELECT EXISTS (TABLE c200) FROM t, c200",
		"SELECT * FROM t WHERE id IN (" + strings.Join(numbers, ", ") + ", 0.5)",
		"VALUES " + strings.Join(numbers, ", ") + ", 5000000000",
	} {
		node, err := planOf(t, newCatalog(), sql)
		require.NoError(t, err, sql[:40])
		columns := slices.Clone(node.Columns())
		require.Equal(t, columns, rewrite.Plan(node, rewrite.Options{Env: &function.Env{Zone: time.UTC}}).Columns(), sql[:40])
	}
}

// FuzzAnalyze checks that no statement makes the analyzer or a rewrite panic, also once it has met an error.
func FuzzAnalyze(f *testing.F) {
	for _, name := range []string{"select", "from_clause", "pattern_errors"} {
		script, err := os.ReadFile("../testdata/regress/sql/" + name + ".sql")
		require.NoError(f, err)
		for _, piece := range parser.Split(string(script)) {
			f.Add(piece.Text)
		}
	}
	catalog := newCatalog()
	for name, columns := range map[string]string{"staff": "id, kind AS name, kind AS team, id AS pay", "l": "id AS k, kind AS a", "r": "id AS k, kind AS b"} {
		catalog.addView(name, "SELECT "+columns+" FROM t")
	}
	f.Fuzz(func(t *testing.T, sql string) {
		var err error
		switch statement, _ := parser.Parse(sql); statement := statement.(type) {
		case *ast.Insert, *ast.Update, *ast.Delete:
			_, err = analyze.Describe(statement, nil, options(catalog))
		case *ast.Query:
			var node plan.Node
			if node, err = analyze.Query(statement, options(catalog)); err == nil {
				require.Empty(t, plan.OuterColumns(rewrite.Plan(node, rewrite.Options{Env: options(catalog).Env})))
			}
		}
		if err != nil {
			require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code, err)
		}
	})
}
