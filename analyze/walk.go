package analyze

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// walk adds the columns of SEARCH and CYCLE to a recursive query. Each row computes them from its own columns and from
// those of the row that it came from, which the second term's select list is made to carry along:
//
//	                  a first row         a later row
//	DEPTH FIRST       ARRAY[ROW(by)]      before || ROW(by)
//	BREADTH FIRST     ROW(0, by)          ROW(depth + 1, by)
//	CYCLE's mark      false               ROW(by) = ANY (path before)
//	CYCLE's path      ARRAY[ROW(by)]      path before || ROW(by)
//
// With neither clause, its methods change nothing.
type walk struct {
	*analyzer
	table            *commonTable
	own              int // how many columns the query has without them
	traversal        *ast.Traversal
	cycle            *ast.Cycle
	marked, unmarked plan.Expr
}

// depthColumn is the last column of a walk by breadth, which does not leave the recursion. No written name is equal to it.
const depthColumn = "\x00depth"

func (a *analyzer) newWalk(t *commonTable) *walk {
	w := &walk{analyzer: a, table: t, own: len(t.columns), traversal: t.syntax.Traversal, cycle: t.syntax.Cycle}
	if w.cycle == nil {
		return w
	}
	w.marked, w.unmarked = boolean(true), boolean(false)
	if w.cycle.Marked != nil {
		marks, _ := a.unified("CYCLE", a.binder(environment{}, &scope{}, "CYCLE").operands(w.cycle.Marked, w.cycle.Unmarked))
		w.marked, w.unmarked = marks[0], marks[1]
	}
	return w
}

func (w *walk) isIdle() bool { return w.traversal == nil && w.cycle == nil || w.err != nil }

func (w *walk) byBreadth() bool { return w.traversal != nil && w.traversal.BreadthFirst }

// names returns those of the added columns.
func (w *walk) names() []ast.Ident {
	var names []ast.Ident
	if w.traversal != nil {
		names = append(names, w.traversal.Column)
	}
	if w.cycle != nil {
		names = append(names, w.cycle.Mark, w.cycle.Path)
	}
	if w.byBreadth() {
		names = append(names, ast.Ident{Loc: w.traversal.Loc, Name: depthColumn})
	}
	return names
}

// begin adds the columns to the first term, and to the table as the second term sees it.
func (w *walk) begin(seed result) result {
	if w.isIdle() {
		return seed
	}
	t, p := w.table, w.extend(seed.node)
	values := w.values(plan.Refs(seed.node.Columns()), nil)
	for i, name := range w.names() {
		if slices.ContainsFunc(t.columns, func(c plan.Column) bool { return c.Name == name.Name }) {
			w.failf(name, sqlerr.SyntaxError, `column name "%s" of SEARCH or CYCLE is already used in the WITH query`, name.Name)
		}
		t.columns = append(t.columns, p.add(values[i], name.Name))
	}
	t.added = len(values)
	return result{node: p.node()}
}

// carrying returns the second term with the added columns of the row before at the end of its select list.
func (w *walk) carrying(term *ast.Query) *ast.Query {
	if w.isIdle() {
		return term
	}
	body, ok := term.Body.(*ast.Select)
	var before ast.Ident
	if ok {
		before = nameInFrom(w.table.syntax.Name.Name, body.From...)
	}
	if before.IsZero() {
		w.fail(term, sqlerr.Unsupported("SEARCH or CYCLE without the recursive reference in the FROM of the second SELECT"))
		return term
	}
	query, longer := *term, *body
	query.Body, longer.Items = &longer, slices.Clone(body.Items)
	for _, name := range w.names() {
		ref := &ast.ColumnRef{Loc: name.Loc, Qualifier: []ast.Ident{before}, Name: name}
		longer.Items = append(longer.Items, &ast.SelectItem{Loc: name.Loc, Expr: ref})
	}
	return &query
}

// nameInFrom returns the name by which items of FROM know a common table, if one of them is that table.
func nameInFrom(table string, items ...ast.TableExpr) ast.Ident {
	var found ast.Ident
	for _, item := range items {
		switch item := item.(type) {
		case *ast.Join:
			found = cmp.Or(found, nameInFrom(table, item.Left, item.Right))
		case *ast.TableRef:
			if item.Name.Name.Name != table || !item.Name.Schema.IsZero() {
				continue
			}
			found = item.Name.Name
			if item.Alias != nil {
				found = item.Alias.Name
			}
		}
	}
	return found
}

// advance replaces the columns that the second term has carried along by the new row's.
func (w *walk) advance(step result, at ast.Node) result {
	outputs := step.outputs(at)
	if w.isIdle() || len(outputs) != len(w.table.columns) {
		return step
	}
	own, before := exprsOf(outputs[:w.own]), exprsOf(outputs[w.own:])
	for i, value := range own {
		// A key must have one type in all rounds. If the term's cannot become that, the UNION will say so.
		if to := w.table.columns[i].Type; value.Type().Base() != to.Base() && function.CanCast(value.Type(), to, function.Implicit) {
			own[i] = w.convert(value, to, function.Implicit, at)
		}
	}
	input := step.node
	if w.cycle != nil {
		input = filter(input, &plan.Compare{Op: compare.NotEqual, Left: before[w.markPlace()], Right: w.marked})
	}
	p := w.project(input)
	for i, value := range slices.Concat(own, w.values(own, before)) {
		p.add(value, w.table.columns[i].Name)
	}
	return result{node: p.node()}
}

// markPlace returns the place of CYCLE's mark among the added columns. The path follows it.
func (w *walk) markPlace() int {
	if w.traversal != nil {
		return 1
	}
	return 0
}

// values computes the added columns of a row, from its own and from the added ones of the row before, if there is one.
func (w *walk) values(own, before []plan.Expr) []plan.Expr {
	at := w.table.syntax
	path := func(place int, key plan.Expr) plan.Expr {
		if before == nil {
			return w.arrayOf([]plan.Expr{key}, at)
		}
		return w.apply("array_append", at, operand{before[place], at}, operand{key, at})
	}
	depth := integer(0, types.Int8)
	if w.byBreadth() && before != nil {
		depth = w.apply("+", at, operand{before[len(before)-1], at}, operand{integer(1, types.Int8), at})
	}
	var values []plan.Expr
	if w.byBreadth() {
		values = append(values, record(append([]plan.Expr{depth}, w.keys(w.traversal.By, own)...)))
	} else if w.traversal != nil {
		values = append(values, path(0, record(w.keys(w.traversal.By, own))))
	}
	if w.cycle != nil {
		key, pathPlace, mark := record(w.keys(w.cycle.By, own)), w.markPlace()+1, w.unmarked
		if before != nil {
			visited := w.column("visited", types.Record)
			same := &plan.Compare{Op: compare.Equal, Left: key, Right: visited.Ref()}
			isCycle := &plan.Quantified{Array: before[pathPlace], Element: visited, Test: same}
			mark = &plan.Case{Whens: []plan.When{{Condition: isCycle, Result: w.marked}}, Else: w.unmarked, Result: mark.Type()}
		}
		values = append(values, mark, path(pathPlace, key))
	}
	if w.byBreadth() {
		values = append(values, depth)
	}
	return values
}

// keys returns the values of the named columns.
func (w *walk) keys(names []ast.Ident, own []plan.Expr) []plan.Expr {
	var keys []plan.Expr
	for _, name := range names {
		places := matchName(name, w.table.columns[:w.own], columnName)
		if len(places) != 1 {
			w.failf(name, sqlerr.SyntaxError, `column "%s" of SEARCH or CYCLE is not in the WITH query's column list`, name.Name)
			return nil
		}
		keys = append(keys, own[places[0]])
	}
	return keys
}

// finish drops the column that only the recursion needs.
func (w *walk) finish(node *plan.Recursion) plan.Node {
	if w.isIdle() || !w.byBreadth() {
		return node
	}
	return passOn(node, node.Output[:len(node.Output)-1])
}
