package command

import (
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/rowset"
	"github.com/minidb/minidb/storage/catalog"
)

// describeFields are the columns of DESCRIBE's result, which are DuckDB's.
var describeFields = []types.Field{
	{Name: "column_name", Type: types.Text}, {Name: "column_type", Type: types.Text}, {Name: "null", Type: types.Text},
	{Name: "key", Type: types.Text}, {Name: "default", Type: types.Text}, {Name: "extra", Type: types.Text},
}

// describeColumns runs DESCRIBE: a row for each column of a table, a file or a query.
func (c *Command) describeColumns(describe *ast.Describe) (Outcome, error) {
	node, err := analyze.Query(describe.Query, c.analysis())
	if err != nil {
		return Outcome{}, err
	}
	def := c.wholeTable(describe.Query)
	if def == nil {
		def = &catalog.Table{}
		for _, column := range node.Columns() {
			def.Columns = append(def.Columns, catalog.Column{Name: column.Name, Type: column.Type})
		}
	}
	rows := rowset.NewBuilder("DESCRIBE", describeFields)
	for place, column := range def.Columns {
		nullable, extra := "YES", ""
		if column.NotNull {
			nullable = "NO"
		}
		if column.Serial {
			extra = "auto_increment"
		}
		rows.Add(vector.TextValue(column.Name), vector.TextValue(column.Type.String()), vector.TextValue(nullable),
			textOrNull(keyRole(def, place)), textOrNull(column.Default), textOrNull(extra))
	}
	set, err := rows.Finish()
	return Outcome{Verb: "DESCRIBE", Fields: describeFields, Rows: set}, err
}

// wholeTable returns the stored table t if the query is SELECT * FROM t, and otherwise nil.
func (c *Command) wholeTable(query *ast.Query) *catalog.Table {
	body, ok := query.Body.(*ast.Select)
	if !ok || c.client.Remote != nil || query.With != nil || len(body.Items) != 1 || len(body.From) != 1 || body.GroupBy != nil {
		return nil
	}
	_, isStar := body.Items[0].Expr.(*ast.Star)
	ref, isTable := body.From[0].(*ast.TableRef)
	if !isStar || body.Items[0].Exclude != nil || !isTable || ref.Alias != nil {
		return nil
	}
	return c.find(ref.Name.Schema.Name, ref.Name.Name.Name).table
}

// keyRole returns PRI for a column of the primary key, UNI for one of another key, or nothing.
func keyRole(def *catalog.Table, place int) string {
	role := ""
	for _, key := range def.Keys {
		switch {
		case !slices.Contains(key.Columns, place):
		case key.Primary:
			return "PRI"
		default:
			role = "UNI"
		}
	}
	return role
}

func textOrNull(text string) vector.Value {
	if text == "" {
		return vector.Null(types.Text)
	}
	return vector.TextValue(text)
}
