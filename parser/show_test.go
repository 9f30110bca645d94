package parser

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser/ast"
)

// show prints a tree without its positions and its zero fields.
func show(tree any) string {
	switch node := tree.(type) {
	case ast.Ident:
		return sqltext.QuoteIdent(node.Name)
	case ast.ObjectName:
		if node.Schema.IsZero() {
			return show(node.Name)
		}
		return show(node.Schema) + "." + show(node.Name)
	case ast.Source:
		return "`" + node.Text + "`"
	case *ast.Literal:
		return map[ast.LiteralKind]string{ast.NullLiteral: "null", ast.StringLiteral: "'"}[node.Kind] + node.Text
	case *ast.ColumnRef:
		if node.Qualifier == nil {
			return show(node.Name)
		}
	case *ast.PatternVariable:
		return show(node.Name)
	}
	var parts []string
	switch v := reflect.Indirect(reflect.ValueOf(tree)); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, show(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name != "Loc" && !value.IsZero() {
				parts = append(parts, field.Name+":"+show(value.Interface()))
			}
		}
		return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	default:
		return fmt.Sprint(tree)
	}
}

func mustParse(t *testing.T, sql string) ast.Statement {
	t.Helper()
	statement, err := Parse(sql)
	require.NoError(t, err, sql)
	return statement
}

func showExpr(t *testing.T, text string) string {
	t.Helper()
	expr, err := ParseExpr(text)
	require.NoError(t, err, text)
	return show(expr)
}

func recognitionOf(t *testing.T, clauses string) *ast.MatchRecognize {
	t.Helper()
	query := mustParse(t, "SELECT * FROM t MATCH_RECOGNIZE ("+clauses+")").(*ast.Query)
	return query.Body.(*ast.Select).From[0].(*ast.MatchRecognize)
}

func showPattern(t *testing.T, pattern string) string {
	t.Helper()
	return show(recognitionOf(t, "PATTERN ("+pattern+") DEFINE a AS true").Recognition.Pattern)
}
