package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// A record has no names for its fields, so rows and JSON meet here: a whole row becomes an object as it enters a function of
// JSON, and a function that takes objects apart becomes a relation with a column for each part.

// callOperands analyzes the arguments of a call.
func (b *binder) callOperands(call *ast.Call, args []ast.Expr) []operand {
	if !function.TakesRows(call.Func.Name.Name) && call != b.arrayForJSON {
		return b.operands(args...)
	}
	return mapSlice(args, func(e ast.Expr) operand { return operand{b.valueOrRow(e), e} })
}

// valueOrRow analyzes an expression that may also be ROW(...), t.* or a table's name.
func (b *binder) valueOrRow(e ast.Expr) plan.Expr {
	if row, ok := e.(*ast.Row); ok {
		var namesAndValues []plan.Expr
		for _, field := range row.Fields {
			for _, value := range b.rowField(field, b.valueOrRow) {
				namesAndValues = append(namesAndValues, textConstant(fmt.Sprint("f", len(namesAndValues)/2+1)), value)
			}
		}
		return b.rowAsJSON(namesAndValues, e)
	}
	if call, ok := e.(*ast.Call); ok && call.Func.Name.Name == "array_agg" {
		b.arrayForJSON = call
	}
	table := b.wholeTable(e)
	if table == nil {
		value := b.expr(e)
		b.refuseRecordAsJSON(value, e)
		return value
	}
	var namesAndValues []plan.Expr
	for i, column := range table.columns {
		name := column.Name
		if table.ownNames != nil {
			name = table.ownNames[i]
		}
		namesAndValues = append(namesAndValues, textConstant(name), b.read(column, e))
	}
	return b.whereRowExists(table, b.rowAsJSON(namesAndValues, e), e)
}

func (a *analyzer) rowAsJSON(namesAndValues []plan.Expr, at ast.Node) plan.Expr {
	for _, value := range namesAndValues {
		a.refuseRecordAsJSON(value, at)
	}
	return &plan.Call{Func: function.RowAsJSON(typesOf(namesAndValues)), Args: namesAndValues, Pos: a.pos(at)}
}

// isWholeRow reports whether valueOrRow makes an object of e.
func (b *binder) isWholeRow(e ast.Expr) bool {
	_, isRow := e.(*ast.Row)
	return isRow || b.wholeTable(e) != nil
}

// recordFunction splits a name such as jsonb_each, if it is that of a function that gives rows of several columns.
func recordFunction(name string) (document types.Type, action string, exists bool) {
	spelling, action, _ := strings.Cut(name, "_")
	document, exists = map[string]types.Type{"json": types.JSON, "jsonb": types.JSONB}[spelling]
	return document, action, exists && slices.Contains([]string{"each", "each_text", "to_record", "to_recordset"}, action)
}

func returnsRecords(name string) bool {
	_, _, exists := recordFunction(name)
	return exists
}

func takesDefinitions(name string) bool {
	return returnsRecords(name) && strings.Contains(name, "_to_record")
}

// records analyzes the call of a recordFunction in FROM.
func (b *binder) records(item *ast.TableFunction) plan.Node {
	call, name := item.Call, item.Call.Func.Name.Name
	of, action, _ := recordFunction(name)
	args := b.operands(call.Args...)
	switch {
	case len(args) != 1 || !function.CanCast(args[0].Type(), of, function.Implicit):
		b.fail(call, noSuchOverload(name, args))
	case takesDefinitions(name) && item.Definitions == nil:
		b.fail(call, sqlerr.New(sqlerr.SyntaxError, `a column definition list is required for functions returning "record"`).
			WithHint("Write %s(...) AS t(name type, ...).", name))
	}
	if b.err != nil {
		return noResult().node
	}
	document := operand{b.convert(args[0].Expr, of, function.Implicit, args[0].at), args[0].at}
	switch action {
	case "each":
		return b.members(document, of, call)
	case "each_text":
		return b.members(document, types.Text, call)
	case "to_record":
		one := &plan.Values{Output: []plan.Column{b.column(name, of)}, Rows: [][]plan.Expr{{document.Expr}}}
		return b.fieldsOf(one, item)
	}
	elements := b.setCall(of.String()+"_array_elements", call, []operand{document})
	return b.fieldsOf(&plan.Expand{Input: oneRow(), Calls: []plan.SetCall{elements}}, item)
}

// members gives a row for each key and value of an object.
func (b *binder) members(object operand, valueType types.Type, at ast.Node) plan.Node {
	keys := b.setCall(object.Type().String()+"_object_keys", at, []operand{object})
	keys.Output.Name = "key"
	list := &plan.Call{Func: function.ObjectValues(object.Type(), valueType), Args: []plan.Expr{object.Expr}, Pos: b.pos(at)}
	values := plan.SetCall{Func: plan.Unnest, Args: []plan.Expr{list}, Output: b.column("value", valueType)}
	return &plan.Expand{Input: oneRow(), Calls: []plan.SetCall{keys, values}}
}

// fieldsOf reads the defined columns from the one column of objects, by name.
func (b *binder) fieldsOf(objects plan.Node, item *ast.TableFunction) plan.Node {
	object, node := objects.Columns()[0], &plan.Project{Input: objects}
	for _, definition := range item.Definitions {
		name := definition.Name.Name
		to, err := Type(definition.Type)
		b.fail(definition, err)
		if slices.Contains(mapSlice(node.Output, columnName), name) {
			b.failf(definition, sqlerr.DuplicateColumn, `column name "%s" specified more than once`, name)
		}
		context := function.Explicit
		if to.Elem().IsString() { // a text that is too long is refused, not cut
			context = function.Assignment
		}
		field := &plan.Call{Func: function.RecordField(object.Type, to), Args: []plan.Expr{object.Ref(), textConstant(name)}, Pos: b.pos(item)}
		node.Exprs = append(node.Exprs, b.convert(field, to, context, definition))
		node.Output = append(node.Output, b.column(name, to))
	}
	return node
}

// assignPath returns a column's new value under SET column[a][b] = value.
func (b *binder) assignPath(document plan.Expr, set *ast.Assignment) plan.Expr {
	t := document.Type()
	switch {
	case t.Array:
		return b.fail(set, sqlerr.Unsupported("assignment to an array element"))
	case !t.IsJSON():
		return b.failf(set, sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t)
	}
	or := func(value plan.Expr, otherwise string) plan.Expr {
		return &plan.Coalesce{Operands: []plan.Expr{value, &plan.Const{Value: vector.Value{Type: t, Text: otherwise}}}, Result: t}
	}
	steps, empty := b.operands(set.Path...), "{}"
	if steps[0].Type().IsInteger() {
		empty = "[]"
	}
	for i, step := range steps {
		if !step.Type().IsInteger() && !step.Type().IsString() {
			b.failf(step.at, sqlerr.DatatypeMismatch, "subscript type %s is not supported", step.Type())
		}
		steps[i].Expr = b.convert(step.Expr, types.Text, function.Explicit, step.at)
	}
	value := b.assign(b.expr(set.Value), types.Field{Name: set.Column.Name, Type: t}, set.Value)
	args := []plan.Expr{or(document, empty), b.apply(function.ArrayConstructor, set, steps...), or(value, "null")}
	return &plan.Call{Func: function.AssignSubscript(t), Args: args, Pos: b.pos(set)}
}
