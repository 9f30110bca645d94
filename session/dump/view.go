package dump

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/storage/catalog"
)

// functions writes those with some signatures, unless that has been done.
func (d *dumper) functions(signatures []string) {
	for _, function := range d.tx.Functions() {
		if slices.Contains(signatures, function.Signature()) {
			d.function(function)
		}
	}
}

func (d *dumper) function(function *catalog.Function) {
	if d.functionsWritten[function.Signature()] || d.err != nil {
		return
	}
	d.functionsWritten[function.Signature()] = true
	d.functions(function.Calls)
	var tree ast.Statement
	tree, d.err = parser.Parse(function.SQL)
	if create, ok := tree.(*ast.CreateFunction); ok && create.Body != nil {
		tree, d.err = parser.Parse(create.Body.Text)
	}
	for _, ref := range ast.All[*ast.TableRef](tree) {
		d.viewNamed(ref.Name.Name.Name)
	}
	d.printf("\n%s;\n", function.SQL)
}

// viewNamed writes the view of a name, if there is one.
func (d *dumper) viewNamed(name string) {
	if _, view := d.tx.Lookup(name, false); view != nil {
		d.view(view)
	}
}

func (d *dumper) view(view *catalog.View) {
	if d.viewsWritten[view.Name] {
		return
	}
	d.viewsWritten[view.Name] = true
	d.functions(view.Calls)
	for _, use := range view.Uses {
		d.viewNamed(use.Name)
	}
	name, columns := qualified(view.Name), make([]string, len(view.Columns))
	for i, column := range view.Columns {
		columns[i] = quote(column.Name)
	}
	d.printf("\n")
	if view.Live != nil {
		d.liveView(view.Name, d.query(view))
	} else {
		d.printf("CREATE VIEW %s (%s) AS\n%s;\n", name, strings.Join(columns, ", "), d.query(view))
	}
	d.comment("VIEW "+name, view.Comment)
	for place, comment := range view.ColumnComments {
		d.comment("COLUMN "+name+"."+columns[place], comment)
	}
}

func (d *dumper) liveView(name, query string) {
	if d.err == nil {
		d.err = d.session.DumpLiveView(d.ctx, name, query, func(statement string) error {
			d.printf("%s;\n", statement)
			return d.err
		})
	}
}

// query returns a view's query as it must be written today.
//
// The stored text knows each table by the name and the columns that it had when the view was made. Where those have
// changed, a WITH query gives the table its former shape: after orders has become sales, and has gained a column,
//
//	SELECT * FROM orders
//
// becomes
//
//	WITH orders AS NOT MATERIALIZED (SELECT id, total FROM public.sales) SELECT * FROM (SELECT * FROM orders) AS query
func (d *dumper) query(view *catalog.View) string {
	parse := parser.Parse
	if view.Format1 {
		parse = parser.ParseFormat1
	}
	tree, err := parse(view.SQL)
	if err != nil {
		d.err = cmp.Or(d.err, err)
		return ""
	}
	text := &editor{text: view.SQL}
	if view.Format1 {
		text.upgrade(tree)
	}
	var shapes []string
	for _, use := range view.Uses {
		now := d.fieldsOf(use.Name)
		if !showsChange(use, now, tree, view.SQL) {
			continue
		}
		shape := " AS NOT MATERIALIZED (" + formerShape(use, now) + ")"
		shapes = append(shapes, quote(use.Original)+shape)
		if standIn := text.redirectQualified(tree, use.Original); standIn != "" {
			shapes = append(shapes, standIn+shape)
		}
	}
	if shapes == nil {
		return text.apply()
	}
	return "WITH " + strings.Join(shapes, ",\n     ") + "\nSELECT * FROM (" + text.apply() + ") AS query"
}

func (d *dumper) fieldsOf(name string) []types.Field {
	table, view := d.tx.Lookup(name, false)
	if table != nil {
		return table.Fields()
	}
	return view.Columns
}

// showsChange reports whether a query could tell a relation from what it was.
func showsChange(use catalog.Dependency, now []types.Field, tree ast.Statement, sql string) bool {
	if use.Name != use.Original || len(now) < len(use.Columns) {
		return true
	}
	for i, column := range use.Columns {
		if column.Name != now[i].Name || column.Name != column.Original {
			return true
		}
	}
	// A new column shows in a star, a whole row or a natural join, or by taking the place of another of its name.
	sql = strings.ToLower(sql)
	takesAll := len(ast.All[*ast.Star](tree)) > 0 || strings.Contains(sql, "natural") || strings.Contains(sql, "json")
	return slices.ContainsFunc(now[len(use.Columns):], func(added types.Field) bool {
		return takesAll || strings.Contains(sql, strings.ToLower(added.Name))
	})
}

func formerShape(use catalog.Dependency, now []types.Field) string {
	items := make([]string, len(use.Columns))
	for i, column := range use.Columns {
		items[i] = quote(column.Name)
		// A column that was dropped keeps its place. The view does not read it.
		if !slices.ContainsFunc(now, func(field types.Field) bool { return field.Name == column.Name }) {
			items[i] = "NULL"
		}
		if items[i] != quote(column.Original) {
			items[i] += " AS " + quote(column.Original)
		}
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + qualified(use.Name)
}

// expression returns a default or a check as it must be written today.
func (d *dumper) expression(sql string, format1 bool) string {
	if !format1 {
		return sql
	}
	tree, err := parser.ParseExpr(sql)
	d.err = cmp.Or(d.err, err)
	text := &editor{text: sql}
	text.upgrade(tree)
	return text.apply()
}
