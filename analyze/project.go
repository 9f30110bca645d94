package analyze

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// unnamed is PostgreSQL's name for a column that has none.
const unnamed = "?column?"

// projection builds a Project in which no column appears twice.
type projection struct {
	*analyzer
	project plan.Project
	// unused holds the input columns that can still be passed on under their own IDs.
	unused plan.ColumnSet
	kept   int // the leading outputs that are the input's columns
}

// project begins a projection with no output.
func (a *analyzer) project(input plan.Node) *projection {
	return &projection{analyzer: a, project: plan.Project{Input: input}, unused: plan.NewColumnSet(input.Columns()...)}
}

// extend begins a projection that passes on every column of its input.
func (a *analyzer) extend(input plan.Node) *projection {
	columns := slices.Clone(input.Columns())
	return &projection{analyzer: a, project: plan.Project{Input: input, Output: columns, Exprs: plan.Refs(columns)}, kept: len(columns)}
}

// add appends an output.
func (p *projection) add(e plan.Expr, name string) plan.Column {
	column := plan.Column{Name: name, Type: e.Type()}
	if ref, ok := e.(*plan.ColumnRef); ok && p.unused[ref.Column.ID] {
		column.ID = ref.Column.ID
		delete(p.unused, column.ID)
	} else {
		column = p.analyzer.column(name, e.Type())
	}
	p.project.Output, p.project.Exprs = append(p.project.Output, column), append(p.project.Exprs, e)
	return column
}

// column returns an output that holds e, adding one if there is none.
func (p *projection) column(e plan.Expr, name string) plan.Column {
	if place := slices.IndexFunc(p.project.Exprs, func(other plan.Expr) bool { return plan.SameExpr(e, other) }); place >= 0 {
		column := p.project.Output[place]
		if ref, ok := e.(*plan.ColumnRef); ok {
			column.Name = ref.Column.Name // which an alias may have changed
		}
		return column
	}
	return p.add(e, name)
}

// key returns a column for a key of a grouping or a window. A computed one is named by its text, for EXPLAIN.
func (p *projection) key(e plan.Expr) plan.Column {
	if p.err != nil || plan.Contains(e, is[*parameter]) {
		return p.column(e, unnamed)
	}
	return p.column(e, plan.FormatExpr(e))
}

// node returns the Project, or its input if it was extended by nothing.
func (p *projection) node() plan.Node {
	if p.kept > 0 && p.kept == len(p.project.Output) {
		return p.project.Input
	}
	return &p.project
}

// passOn returns a Project of the given columns of input.
func passOn(input plan.Node, columns []plan.Column) plan.Node {
	if slices.Equal(input.Columns(), columns) {
		return input
	}
	return &plan.Project{Input: input, Output: slices.Clone(columns), Exprs: plan.Refs(columns)}
}

func filter(input plan.Node, condition plan.Expr) plan.Node {
	if condition == nil {
		return input
	}
	return &plan.Filter{Input: input, Condition: condition}
}

// oneRow is what a SELECT without FROM reads.
func oneRow() plan.Node { return &plan.Values{Rows: [][]plan.Expr{{}}} }

func distinct(input plan.Node) plan.Node {
	if len(input.Columns()) == 0 {
		return &plan.Limit{Input: input, Count: integer(1, types.Int8)}
	}
	return &plan.Aggregate{Input: input, Keys: slices.Clone(input.Columns())}
}

// outputName names the column of an expression as PostgreSQL does.
func outputName(e ast.Expr, analyzed plan.Expr) string {
	name, _ := figureName(e)
	// A name that matched in another case, and a subquery, take the name of the column that they read.
	switch analyzed := analyzed.(type) {
	case *plan.ColumnRef:
		if _, ok := e.(*ast.ColumnRef); ok {
			return analyzed.Column.Name
		}
	case *plan.Subquery:
		if subquery, ok := e.(*ast.Subquery); ok && subquery.Kind == ast.ScalarSubquery {
			return analyzed.Plan.Columns()[0].Name
		}
	}
	return name
}

// internalTypeNames are the names that PostgreSQL gives the column of a cast, where they differ from what is written.
var internalTypeNames = map[string]string{
	"boolean": "bool", "smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8", "real": "float4",
	"float": "float8", "double precision": "float8", "decimal": "numeric", "dec": "numeric", "char": "bpchar",
}

// figureName reports as firm a name that a cast or a CASE around the expression does not replace.
func figureName(e ast.Expr) (name string, firm bool) {
	switch e := e.(type) {
	case *ast.ColumnRef:
		return e.Name.Name, true
	case *ast.MeasureRef:
		return e.Name.Name, true
	case *ast.Call:
		return e.Func.Name.Name, true
	case *ast.Array:
		return "array", true
	case *ast.Row:
		return "row", true
	case *ast.FieldSelect:
		return e.Field.Name, true
	case *ast.Subscript:
		return figureName(e.Operand)
	case *ast.Slice:
		return figureName(e.Operand)
	case *ast.Collate:
		return figureName(e.Operand)
	case *ast.Cast:
		if name, firm := figureName(e.Operand); firm {
			return name, true
		}
		return cmp.Or(internalTypeNames[e.Type.Name], e.Type.Name), false
	case *ast.Case:
		if name, firm := figureName(e.Else); firm {
			return name, true
		}
		return "case", false
	case *ast.Subquery:
		return subqueryName(e), true
	}
	return unnamed, false
}

func subqueryName(e *ast.Subquery) string {
	switch e.Kind {
	case ast.ExistsSubquery:
		return "exists"
	case ast.ArraySubquery:
		return "array"
	}
	if body, ok := e.Query.Body.(*ast.Select); ok && len(body.Items) == 1 {
		name, _ := figureName(body.Items[0].Expr)
		return cmp.Or(body.Items[0].Alias.Name, name)
	}
	return unnamed
}
