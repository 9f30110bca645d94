package analyze

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// A column of a file is text where nothing else fits, which a query must not be left to find out by a wrong answer.
// So the analyzer follows such columns through the query, for two cases:
//
//   - The column is numbers but for one "see note". Ordering by it or computing with it gives the file's error, which names the cell.
//   - The column has no values. Wherever text does not suit, it stands for a NULL of a type that does.

// detectedField is a text column of a file, whose type was not declared.
type detectedField struct {
	relation rowsource.DetectedRelation
	place    int
}

// lineage tells which such columns a value comes from.
type lineage struct {
	fields []detectedField
	empty  bool // it is missing in every row
}

// detection is the analyzer's knowledge of them.
type detection struct {
	columns  map[plan.ColumnID]lineage
	nulls    map[plan.Expr]bool // the results of computing with empty columns, whose types are as arbitrary as theirs
	declared map[plan.Expr]bool // cast by the query
	cleared  map[detectedField]bool
	traced   map[*plan.CommonTable]bool
	hint     string // for a column that does not exist
}

func (a *analyzer) noteDetected(scan *plan.Scan) {
	relation, ok := scan.Relation.(rowsource.DetectedRelation)
	if !ok {
		return
	}
	if a.detection == nil {
		a.detection = &detection{
			columns: map[plan.ColumnID]lineage{}, nulls: map[plan.Expr]bool{}, declared: map[plan.Expr]bool{},
			cleared: map[detectedField]bool{}, traced: map[*plan.CommonTable]bool{},
		}
	}
	a.detection.hint = cmp.Or(a.detection.hint, relation.MissingColumnHint())
	for place, column := range scan.Output {
		if column.Type == types.Text {
			a.detection.columns[column.ID] = lineage{fields: []detectedField{{relation, place}}, empty: relation.IsEmpty(place)}
		}
	}
}

// trace gives the columns that a plan passes on under new IDs the lineage of their values.
func (d *detection) trace(root plan.Node) {
	if d == nil {
		return
	}
	var nodes []plan.Node
	plan.Walk(root, func(n plan.Node) { nodes = append(nodes, n) })
	for _, node := range slices.Backward(nodes) {
		switch node := node.(type) {
		case *plan.Project:
			for i, e := range node.Exprs {
				d.derive(node.Output[i], e)
			}
		case *plan.Recognize:
			for _, measure := range node.Measures {
				d.derive(measure.Output, measure.Expr)
			}
		case *plan.SetOperation:
			for i, column := range node.Output {
				d.derive(column, mapSlice(node.Inputs, func(input plan.Node) plan.Expr { return input.Columns()[i].Ref() })...)
			}
		case *plan.CommonScan:
			d.traceCommon(node)
		}
	}
}

func (d *detection) traceCommon(scan *plan.CommonScan) {
	if scan.Table.Plan == nil {
		return
	}
	if !d.traced[scan.Table] {
		d.traced[scan.Table] = true
		d.trace(scan.Table.Plan)
	}
	columns := scan.Table.Plan.Columns()
	for i, place := range scan.Fields {
		d.derive(scan.Output[i], columns[place].Ref())
	}
}

// derive notes that a column's value is always that of one of sources.
func (d *detection) derive(column plan.Column, sources ...plan.Expr) {
	if d != nil && len(sources) > 0 {
		d.columns[column.ID] = d.lineageOf(sources...)
	}
}

// lineageOf returns the lineage of a value that is always that of one of exprs.
func (d *detection) lineageOf(exprs ...plan.Expr) lineage {
	var sum lineage
	hasValues := false
	for _, e := range exprs {
		part := d.lineageOfOne(e)
		constant, isConstant := e.(*plan.Const)
		hasValues = hasValues || !part.empty && (!isConstant || !constant.Value.Null)
		sum.empty = (sum.empty || part.empty) && !hasValues
		for _, field := range part.fields {
			if !slices.Contains(sum.fields, field) {
				sum.fields = append(sum.fields, field)
			}
		}
	}
	return sum
}

func (d *detection) lineageOfOne(e plan.Expr) lineage {
	if d.declared[e] {
		return lineage{}
	}
	switch e := e.(type) {
	case *plan.ColumnRef:
		return d.columns[e.Column.ID]
	case *plan.Const:
		return lineage{empty: d.nulls[e]}
	case *plan.Navigate:
		return d.lineageOfOne(e.Arg)
	case *plan.MatchAggregate:
		return d.lineageOf(pickedBy(e.Call)...)
	case *plan.Coalesce:
		return d.lineageOf(e.Operands...)
	case *plan.Case:
		return d.lineageOf(append(mapSlice(e.Whens, func(w plan.When) plan.Expr { return w.Result }), e.Else)...)
	case *plan.Let:
		return d.lineageOfOne(e.Body)
	}
	return lineage{}
}

// pickedBy returns the argument of an aggregate whose result is one of its values, or is NULL without any.
func pickedBy(call *plan.AggregateCall) []plan.Expr {
	if slices.Contains([]string{"min", "max", "min_by", "max_by", "any_value", "mode", "sum", "avg"}, call.Func.Name) {
		return call.Args[:1]
	}
	return nil
}

// pickedOver is pickedBy for a call over a window.
func pickedOver(call *plan.WindowCall) []plan.Expr {
	switch {
	case call.Aggregate != nil:
		return pickedBy(call.Aggregate)
	case call.Func == plan.Lag || call.Func == plan.Lead:
		return []plan.Expr{call.Args[0], call.Args[2]}
	case call.Func >= plan.FirstValue:
		return call.Args[:1]
	}
	return nil
}

// orderedArguments gives, for the functions that compare their arguments, the place from which they do.
var orderedArguments = map[string]int{"min": 0, "max": 0, "min_by": 1, "max_by": 1, "greatest": 0, "least": 0}

// refuseDoubtful reports the first of values that is text only for an odd cell.
func (a *analyzer) refuseDoubtful(values ...operand) {
	if a.detection == nil {
		return
	}
	for _, value := range values {
		for _, field := range a.detection.lineageOf(value.Expr).fields {
			if a.err == nil && !a.detection.cleared[field] {
				a.detection.cleared[field] = true
				a.fail(value.at, field.relation.Doubt(a.Env.Context, field.place))
			}
		}
	}
}

// standInTypes are tried in turn for an empty column.
var standInTypes = []types.Type{types.Int8, types.Date, types.Int4, types.Bool, types.Interval, types.Time, types.JSON, types.Unknown}

// suited returns the arguments of a function or an operator, with NULLs of a suitable type for empty columns if text does not suit.
// If that is no cure, it reports an odd cell as the likelier cause. It also tells whether it has replaced any argument.
func (a *analyzer) suited(name string, args []operand, suits func([]operand) bool) (_ []operand, replaced bool) {
	if a.detection == nil {
		return args, false
	}
	if from, orders := orderedArguments[name]; orders && from < len(args) {
		a.refuseDoubtful(args[from:]...)
	}
	if suits(args) {
		return args, slices.ContainsFunc(args, func(arg operand) bool { return a.detection.nulls[arg.Expr] })
	}
	for _, t := range standInTypes {
		trial := mapSlice(args, func(arg operand) operand { return operand{a.emptyAs(arg.Expr, t), arg.at} })
		if suits(trial) {
			return trial, true
		}
	}
	a.refuseDoubtful(args...)
	return args, false
}

// emptyAs returns a NULL of type t in place of an empty column, and any other expression as it is.
func (a *analyzer) emptyAs(e plan.Expr, t types.Type) plan.Expr {
	if a.detection == nil || !a.detection.lineageOf(e).empty {
		return e
	}
	return a.arbitraryNull(t)
}

func (a *analyzer) arbitraryNull(t types.Type) plan.Expr {
	standIn := null(t)
	a.detection.nulls[standIn] = true
	return standIn
}

// suitedTo is suited for a value that must have one type.
func (a *analyzer) suitedTo(e plan.Expr, to types.Type, context function.CastContext, at ast.Node) plan.Expr {
	if function.CanCast(e.Type(), to, context) {
		return e
	}
	a.refuseDoubtful(operand{e, at})
	return a.emptyAs(e, to)
}

// suitEachOther is suited, in place, for the values of a construct such as CASE, which must have a common type.
func (a *analyzer) suitEachOther(construct string, exprs []plan.Expr, at func(i int) ast.Node) {
	if a.detection == nil {
		return
	}
	values := make([]operand, len(exprs))
	for i, e := range exprs {
		values[i] = operand{e, at(i)}
	}
	values, _ = a.suited(construct, values, func(values []operand) bool {
		_, err := function.CommonType(construct, typesOf(exprsOf(values)))
		return err == nil
	})
	copy(exprs, exprsOf(values))
}

// keyFor gives an empty column that orders a window or a pattern a type that a span can be added to.
func (a *analyzer) keyFor(key, span plan.Expr) plan.Expr {
	if span.Type().IsNumber() {
		return a.emptyAs(key, types.Numeric)
	}
	return a.emptyAs(key, types.Timestamp)
}

// declare notes that a query has cast a value, which declares its type as much as an option does.
func (d *detection) declare(e plan.Expr) {
	if d != nil {
		d.declared[e] = true
	}
}
