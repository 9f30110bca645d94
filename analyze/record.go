package analyze

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// A row that is written where it is compared, tested or made JSON is taken apart there. Anywhere else it becomes a record,
// which can be printed, sorted, grouped and collected, but has forgotten the names and the types of its fields.

func record(fields []plan.Expr) plan.Expr {
	return &plan.Call{Func: function.Record(typesOf(fields)), Args: fields}
}

// rowValue makes a record of ROW(...).
func (b *binder) rowValue(row *ast.Row) plan.Expr {
	var fields []plan.Expr
	for _, field := range row.Fields {
		fields = append(fields, b.rowField(field, b.expr)...)
	}
	return b.recordOf(fields, row)
}

// rowField returns the value of a field of ROW(...), or the several that t.* stands for.
func (b *binder) rowField(field ast.Expr, analyze func(ast.Expr) plan.Expr) []plan.Expr {
	if star, ok := field.(*ast.Star); ok && b.pattern == nil {
		return b.readAll(b.starColumns(star), star)
	}
	return []plan.Expr{b.typed(analyze(field), field)}
}

// tableValue makes a record of a table's row. The table is nil in a pattern, where a row is no value.
func (b *binder) tableValue(table *namedTable, at ast.Node) plan.Expr {
	if table == nil {
		return b.fail(at, errWholeRow)
	}
	return b.whereRowExists(table, b.recordOf(b.readAll(table.columns, at), at), at)
}

// testedFields is row for IS NULL, which also takes a table's row apart.
func (b *binder) testedFields(e ast.Expr) []operand {
	table := b.wholeTable(e)
	if table == nil || len(table.columns) == 0 {
		return b.row(e)
	}
	return mapSlice(b.readAll(table.columns, e), func(field plan.Expr) operand { return operand{field, e} })
}

func (b *binder) readAll(columns []plan.Column, at ast.Node) []plan.Expr {
	return mapSlice(columns, func(column plan.Column) plan.Expr { return b.read(column, at) })
}

func (a *analyzer) recordOf(fields []plan.Expr, at ast.Node) plan.Expr {
	if len(fields) > maxColumns {
		return a.fail(at, errWideRow)
	}
	return record(fields)
}

var errWideRow = sqlerr.New(sqlerr.TooManyColumns, "ROW expressions can have at most %d entries", maxColumns)

// refuseRecord fails if t is that of a record, for a use that must know its fields.
func (a *analyzer) refuseRecord(use string, t types.Type, at ast.Node) {
	if t.Is(types.RecordKind) {
		a.fail(at, sqlerr.Unsupported(use).WithHint("Write its fields in this place, as in (a, b)."))
	}
}

func (a *analyzer) refuseRecordAsJSON(value plan.Expr, at ast.Node) {
	a.refuseRecord("making JSON of a record", value.Type().Elem(), at)
}
