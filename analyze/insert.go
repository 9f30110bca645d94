package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

func (w *writer) insert(s *ast.Insert) {
	places := w.listedFields(s.Columns)
	common := w.with(s.With, environment{})
	env := common.environment(environment{})
	source, given := oneRow(), []plan.Expr(nil)
	if values := plainValues(s.Source); values != nil {
		source = w.insertValues(values, places, s.Columns, env)
		given = plan.Refs(source.Columns())
	} else if s.Source != nil {
		query := w.query(s.Source, env)
		outputs := query.outputs(s.Source)
		source = query.node
		if w.checkWidth(len(outputs), places, s.Columns, s.Source) {
			for i, output := range outputs {
				given = append(given, w.assign(output.Expr, w.fields[places[i]], output.at))
			}
		}
	}
	if w.err != nil {
		return
	}
	w.override(s, places, given)
	w.Source = common.around(w.fullRow(source, places, given))
	if s.OnConflict != nil {
		w.onConflict(s.OnConflict)
	}
	w.returning(s.Returning, w.rowScope(w.Row))
}

// override drops the values that are given for identity columns, or refuses them, as the statement's OVERRIDING says.
func (w *writer) override(s *ast.Insert, places []int, given []plan.Expr) {
	for i := range given {
		switch d := w.defaultFor(places[i]); {
		case d.Identity && s.Overriding == ast.OverridingUser && !onlyDefaults(s.Source, i):
			given[i] = nil
		case d.Always && s.Overriding == ast.NoOverriding && !onlyDefaults(s.Source, i):
			w.fail(s.Source, w.errGenerated(`cannot insert a non-DEFAULT value into column "%s"`, places[i]).
				WithHint("Use OVERRIDING SYSTEM VALUE to override."))
		}
	}
}

// onlyDefaults reports whether a query is a VALUES list that has DEFAULT at a place in every row.
func onlyDefaults(query *ast.Query, place int) bool {
	values := plainValues(query)
	return values != nil && !slices.ContainsFunc(values.Rows, func(row []ast.Expr) bool { return !isDefault(row[place]) })
}

func isDefault(e ast.Expr) bool {
	_, ok := e.(*ast.Default)
	return ok
}

func (w *writer) errGenerated(message string, field int) *sqlerr.Error {
	name := w.fields[field].Name
	return sqlerr.New(sqlerr.GeneratedAlways, message, name).WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, name)
}

func (a *analyzer) load(ref *ast.TableRef, columns []ast.Ident, where ast.Expr, open func([]types.Field) (rowsource.Relation, error)) *Write {
	return a.write(Insert, ref, nil, func(w *writer) {
		places := w.listedFields(columns)
		if a.err != nil {
			return
		}
		source, err := open(mapSlice(places, func(place int) types.Field { return w.fields[place] }))
		if err != nil {
			a.err = err // it is about the file, not about a place in the statement
			return
		}
		scan := a.scan(source)
		if !w.checkWidth(len(scan.Output), places, columns, ref) {
			return
		}
		given := plan.Refs(scan.Output)
		for i, value := range given {
			given[i] = a.assign(value, w.fields[places[i]], ref)
		}
		node := w.fullRow(scan, places, given)
		b := a.binder(environment{}, w.rowScope(w.Row), "COPY FROM WHERE conditions")
		b.noSubqueries = true
		w.Source = filter(node, b.optionalCondition(where))
	})
}

func (w *writer) listedFields(columns []ast.Ident) []int {
	if len(columns) == 0 {
		return firstPlaces(len(w.fields))
	}
	return w.fieldsNamed(columns, sqlerr.DuplicateColumn, `column "%s" specified more than once`)
}

// plainValues returns the VALUES list that is the whole of a query, if it is one.
func plainValues(query *ast.Query) *ast.Values {
	if query == nil || query.With != nil || query.OrderBy != nil || query.Limit != nil || query.Offset != nil {
		return nil
	}
	values, _ := query.Body.(*ast.Values)
	return values
}

func (w *writer) checkWidth(width int, places []int, listed []ast.Ident, at ast.Node) bool {
	switch {
	case width > len(places):
		w.failf(at, sqlerr.SyntaxError, "INSERT has more expressions than target columns")
	case width < len(listed):
		w.failf(listed[width], sqlerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	return w.err == nil
}

// insertValues casts each value straight to its column's type, so the rows need no type in common.
func (w *writer) insertValues(values *ast.Values, places []int, listed []ast.Ident, env environment) plan.Node {
	node := &plan.Values{}
	first := values.Rows[0]
	if !w.sameLengths(values) || !w.checkWidth(len(first), places, listed, first[min(len(places), len(first)-1)]) {
		return node
	}
	b := w.binder(env, &scope{}, "VALUES")
	node.Output = w.columnsFor(mapSlice(places[:len(first)], func(place int) types.Field { return w.fields[place] }))
	node.Rows = mapSlice(values.Rows, func(row []ast.Expr) []plan.Expr {
		cells := make([]plan.Expr, len(row))
		for i, e := range row {
			cells[i] = w.valueFor(places[i], e, b)
		}
		return cells
	})
	return node
}

// fullRow puts the given values in their places, and defaults in the others.
func (w *writer) fullRow(source plan.Node, places []int, given []plan.Expr) plan.Node {
	row := make([]plan.Expr, len(w.fields))
	for i, value := range given {
		row[places[i]] = value
	}
	for field, value := range row {
		if value == nil {
			row[field] = w.defaultOf(field)
		}
	}
	w.Row = w.columnsFor(w.fields)
	return &plan.Project{Input: source, Output: slices.Clone(w.Row), Exprs: row}
}

func (w *writer) onConflict(clause *ast.OnConflict) {
	w.Conflict = &Conflict{Keys: w.conflictKeys(clause)}
	if len(clause.Set) == 0 {
		return
	}
	if clause.Constraint.IsZero() && clause.Columns == nil {
		w.fail(clause, sqlerr.New(sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name)."))
	}
	existing := w.columnsFor(w.fields)
	both := w.joinScopes(w.rowScope(existing), tableScope("excluded", w.Row), clause)
	w.Conflict.Existing = existing
	w.Conflict.Set, w.Assigned = w.assignments(clause.Set, existing, w.laterBinder(both, "UPDATE"))
	w.Conflict.Where = w.laterBinder(both, "WHERE").optionalCondition(clause.Where)
}

func (w *writer) conflictKeys(clause *ast.OnConflict) []int {
	name := clause.Constraint
	fields := w.fieldsNamed(clause.Columns, sqlerr.DuplicateColumn, `column "%s" specified more than once`)
	slices.Sort(fields)
	keys := slices.DeleteFunc(firstPlaces(len(w.Table.Keys)), func(place int) bool {
		key := w.Table.Keys[place]
		return !name.IsZero() && key.Name != name.Name || fields != nil && !slices.Equal(fields, slices.Sorted(slices.Values(key.Fields)))
	})
	switch {
	case len(keys) > 0:
	case !name.IsZero():
		w.fail(name, sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name.Name, w.Table.Name).
			Suggest(name.Name, mapSlice(w.Table.Keys, func(key Key) string { return key.Name })))
	case fields != nil:
		w.failf(clause, sqlerr.InvalidColumnReference, "there is no unique constraint matching the ON CONFLICT specification")
	}
	return keys
}
