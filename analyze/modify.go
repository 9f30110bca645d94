package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// writer is the analysis of a statement that changes a table.
type writer struct {
	*analyzer
	*Write
	ref        *ast.TableRef
	fields     []types.Field
	withClause *ast.With
	defaults   []plan.Expr // those analyzed so far
}

// modify returns nil after an error.
func (a *analyzer) modify(statement ast.Statement) *Write {
	switch s := statement.(type) {
	case *ast.Insert:
		return a.write(Insert, s.Table, s.With, func(w *writer) { w.insert(s) })
	case *ast.Update:
		return a.write(Update, s.Table, s.With, func(w *writer) { w.update(s) })
	case *ast.Delete:
		return a.write(Delete, s.Table, s.With, func(w *writer) { w.delete(s) })
	}
	a.fail(statement, sqlerr.Internal("%T changes no table", statement))
	return nil
}

func (a *analyzer) write(kind WriteKind, ref *ast.TableRef, with *ast.With, analysis func(*writer)) *Write {
	table := a.lookup(ref.Name, nil)
	switch {
	case a.err != nil:
		return nil
	case table.View != nil || !table.Writable:
		a.failf(ref, sqlerr.FeatureNotSupported, `cannot change the rows of view "%s"`, table.Name)
		return nil
	}
	w := &writer{analyzer: a, Write: &Write{Kind: kind, Table: table}, ref: ref, fields: table.Relation.Fields(), withClause: with}
	analysis(w)
	if kind != Delete && a.err == nil {
		w.Checks = mapSlice(table.Checks, func(check Check) RowCheck {
			return RowCheck{Name: check.Name, Condition: w.storedExpr(check.SQL, check.Calls, check.Format1, func(e ast.Expr) plan.Expr {
				return a.check(e, table.Name, w.Row)
			})}
		})
	}
	return w.Write
}

func (w *writer) storedExpr(text string, calls []string, format1 bool, analysis func(ast.Expr) plan.Expr) (analyzed plan.Expr) {
	w.storedIn(format1, w.ref, calls, func() {
		e, err := parser.ParseExpr(text)
		if err != nil {
			analyzed = w.fail(w.ref, err)
			return
		}
		analyzed = analysis(e)
	})
	return analyzed
}

func (a *analyzer) check(e ast.Expr, table string, row []plan.Column) plan.Expr {
	b := a.binder(environment{}, tableScope(table, row), "check constraints")
	b.noSubqueries = true
	return b.condition(e, "CHECK")
}

func (a *analyzer) defaultExpr(e ast.Expr, column types.Field) plan.Expr {
	b := a.binder(environment{}, &scope{}, "DEFAULT expressions")
	b.noSubqueries = true
	return a.assign(b.expr(e), column, e)
}

func (w *writer) defaultFor(field int) Default {
	if field < len(w.Table.Defaults) {
		return w.Table.Defaults[field]
	}
	return Default{}
}

// defaultOf returns the default of a field.
func (w *writer) defaultOf(field int) plan.Expr {
	if w.defaults == nil {
		w.defaults = make([]plan.Expr, len(w.fields))
	}
	if w.defaults[field] != nil {
		return w.defaults[field]
	}
	column, value := w.fields[field], null(w.fields[field].Type)
	switch d := w.defaultFor(field); {
	case d.Generator != nil:
		value = w.assign(&plan.Call{Func: d.Generator}, column, w.ref)
	case d.SQL != "":
		value = w.storedExpr(d.SQL, d.Calls, d.Format1, func(e ast.Expr) plan.Expr { return w.defaultExpr(e, column) })
	}
	w.defaults[field] = value
	return value
}

// valueFor analyzes what is to be stored in a field.
func (w *writer) valueFor(field int, e ast.Expr, b *binder) plan.Expr {
	if isDefault(e) {
		return w.defaultOf(field)
	}
	return w.assign(b.expr(e), w.fields[field], e)
}

// fieldsNamed returns the places of the named columns. A name that is repeated gets the given error.
func (w *writer) fieldsNamed(names []ast.Ident, code sqlerr.Code, repeated string) []int {
	var places []int
	for _, name := range names {
		place := MatchName(name, w.fields)
		switch {
		case place < 0:
			w.fail(name, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name.Name, w.Table.Name).
				Suggest(name.Name, mapSlice(w.fields, func(f types.Field) string { return f.Name })))
			return nil
		case slices.Contains(places, place):
			w.failf(name, code, repeated, name.Name)
			return nil
		}
		places = append(places, place)
	}
	return places
}

// assignments returns the row that SET makes of old, and the fields that it sets.
func (w *writer) assignments(set []*ast.Assignment, old []plan.Column, b *binder) ([]plan.Expr, []int) {
	row := plan.Refs(old)
	// One column may be set at several paths, each in turn.
	var names []ast.Ident
	for i, assignment := range set {
		continues := func(earlier *ast.Assignment) bool {
			return earlier.Path != nil && earlier.Column.Name == assignment.Column.Name
		}
		if assignment.Path == nil || !slices.ContainsFunc(set[:i], continues) {
			names = append(names, assignment.Column)
		}
	}
	places := w.fieldsNamed(names, sqlerr.SyntaxError, `multiple assignments to same column "%s"`)
	for _, assignment := range set {
		switch place := MatchName(assignment.Column, w.fields); {
		case w.err != nil:
		case w.defaultFor(place).Always && !isDefault(assignment.Value):
			w.fail(assignment, w.errGenerated(`column "%s" can only be updated to DEFAULT`, place))
		case assignment.Path != nil:
			row[place] = b.assignPath(row[place], assignment)
		default:
			row[place] = w.valueFor(place, assignment.Value, b)
		}
	}
	return row, places
}

// rowScope names a row as the statement names its table.
func (w *writer) rowScope(row []plan.Column) *scope {
	return w.tableRelation(&plan.Values{Output: row}, w.Table, w.ref).scope
}

// laterBinder analyzes a clause that runs apart from Source, and so needs common tables of its own.
func (w *writer) laterBinder(s *scope, clause string) *binder {
	b := w.binder(environment{}, s, clause)
	b.ownWith = w.withClause
	return b
}

func (w *writer) returning(items []*ast.SelectItem, s *scope) {
	for _, t := range w.laterBinder(s, "RETURNING").selectList(items) {
		value := w.typed(t.expr, t.at)
		w.Returning, w.Fields = append(w.Returning, value), append(w.Fields, types.Field{Name: t.name, Type: value.Type()})
	}
}

// targetRows is what UPDATE and DELETE act on.
type targetRows struct {
	relation
	env    environment
	common *commonTables
	old    []plan.Column
	rowID  plan.Column
}

func (w *writer) targetRows(others []ast.TableExpr, where ast.Expr) targetRows {
	scan := w.scan(w.Table.Relation)
	rows := targetRows{common: w.with(w.withClause, environment{}), old: slices.Clone(scan.Output), rowID: w.column("row_id", types.Int8)}
	rows.env = rows.common.environment(environment{})
	scan.Output, scan.Fields = append(scan.Output, rows.rowID), append(scan.Fields, rowsource.RowIDField)
	rows.relation = w.crossJoins(relation{node: scan, scope: w.rowScope(rows.old)}, others, fromContext{environment: rows.env})
	rows.node = filter(rows.node, w.binder(rows.env, rows.scope, "WHERE").optionalCondition(where))
	if len(others) > 0 {
		rows.node = &plan.DistinctOn{Input: rows.node, Keys: []plan.Column{rows.rowID}}
	}
	return rows
}

// finish makes Source of the new row, the row's ID and the other columns that Returning reads.
func (w *writer) finish(rows targetRows, row []plan.Expr) {
	isNew := plan.NewColumnSet(w.Row...)
	rest := slices.DeleteFunc(plan.ColumnsRead(w.Returning...), func(c plan.Column) bool { return isNew[c.ID] })
	rest = append([]plan.Column{rows.rowID}, rest...)
	w.Source = rows.common.around(&plan.Project{Input: rows.node, Output: slices.Concat(w.Row, rest), Exprs: append(row, plan.Refs(rest)...)})
}

func (w *writer) update(s *ast.Update) {
	rows := w.targetRows(s.From, s.Where)
	if w.err != nil {
		return
	}
	var row []plan.Expr
	row, w.Assigned = w.assignments(s.Set, rows.old, w.binder(rows.env, rows.scope, "UPDATE"))
	w.Row = w.columnsFor(w.fields)
	others := &scope{columns: rows.scope.columns[len(w.Row):], tables: rows.scope.tables[1:]}
	w.returning(s.Returning, w.joinScopes(w.rowScope(w.Row), others, s))
	w.finish(rows, row)
}

func (w *writer) delete(s *ast.Delete) {
	rows := w.targetRows(s.Using, s.Where)
	w.returning(s.Returning, rows.scope)
	w.finish(rows, nil)
}
