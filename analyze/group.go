package analyze

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/aggregate"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/parser/ast"
)

// grouping collects the aggregates of one SELECT, and its keys.
type grouping struct {
	calls   []*plan.AggregateCall
	results []plan.Column
	exprs   []plan.Expr // the keys
	keys    []plan.Column
	direct  []plan.Expr // arguments before WITHIN GROUP, which must have one value for each group
}

var errNestedAggregate = sqlerr.New(sqlerr.GroupingError, "aggregate function calls cannot be nested")

// groupAggregate analyzes an aggregate of a query's groups. As in PostgreSQL, it belongs to the innermost query
// whose columns it reads.
func (b *binder) groupAggregate(e *ast.Call) plan.Expr {
	inside := *b
	inside.inAggregate, inside.windows, inside.sets = true, nil, nil
	call := inside.aggregateCall(e)
	if call == nil {
		return null(types.Unknown)
	}
	read := plan.ColumnsRead(plan.Operands(&plan.MatchAggregate{Call: call})...)
	owner := b.ownerOf(read)
	switch {
	case owner.grouping == nil:
		return b.failf(e, sqlerr.GroupingError, "aggregate functions are not allowed in %s", owner.clause)
	case owner.inAggregate, plan.NewColumnSet(read...).HasAny(owner.grouping.results):
		return b.fail(e, errNestedAggregate)
	}
	g := owner.grouping
	if e.WithinGroup != nil {
		g.direct = append(g.direct, call.Args[:len(e.Args)]...)
	}
	// The search is bounded, to stay linear; a call that it misses is merely computed twice.
	for i, earlier := range g.calls[:min(len(g.calls), maxColumns)] {
		if plan.SameAggregate(earlier, call) {
			return g.results[i].Ref()
		}
	}
	result := b.column(e.Func.Name.Name, call.Func.Result)
	g.calls, g.results = append(g.calls, call), append(g.results, result)
	return result.Ref()
}

func (b *binder) ownerOf(read []plan.Column) *binder {
	wanted := plan.NewColumnSet(read...)
	for level := b; level != nil && len(read) > 0; level = level.outer {
		if wanted.HasAny(level.scope.all()) {
			return level
		}
	}
	return b
}

// all returns every column that a name can reach, some of them twice.
func (s *scope) all() []plan.Column {
	columns := slices.Clone(s.columns)
	for _, table := range s.tables {
		columns = append(columns, table.columns...)
	}
	return columns
}

// aggregateCall analyzes the call of an aggregate, wherever it stands. It returns nil after an error.
func (b *binder) aggregateCall(e *ast.Call) *plan.AggregateCall {
	name := e.Func.Name.Name
	b.refuseNullTreatment(e)
	args := b.aggregateArguments(e)
	call := &plan.AggregateCall{Distinct: e.Distinct, OrderBy: b.orderExprs(slices.Concat(e.OrderBy, e.WithinGroup)), Pos: b.pos(e)}
	switch ordered := aggregate.IsWithinGroup(name); {
	case ordered && e.WithinGroup == nil:
		b.failf(e, sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name)
	case !ordered && e.WithinGroup != nil:
		b.failf(e, sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name)
	}
	for i, item := range e.WithinGroup {
		if _, isRow := item.Expr.(*ast.Row); isRow {
			b.fail(item, errWholeRow)
			return nil
		}
		args = append(args, operand{call.OrderBy[i].Expr, item.Expr})
	}
	if e.Filter != nil {
		call.Filter = b.condition(e.Filter, "FILTER")
	}
	var err error
	if call.Func, err = aggregate.Resolve(name, typesOf(exprsOf(args))); err != nil {
		b.fail(e, err)
		return nil
	}
	for _, key := range call.OrderBy {
		isKey := func(arg operand) bool { return plan.SameExpr(b.typed(arg.Expr, arg.at), key.Expr) }
		if e.Distinct && !slices.ContainsFunc(args, isKey) {
			b.failf(e, sqlerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
	}
	call.Args = b.arguments(args, call.Func.Args)
	if e.Distinct {
		for i, arg := range call.Args {
			b.keyable(arg, "equality", args[i].at)
		}
	}
	return call
}

// aggregateArguments lets count(DISTINCT (a, b)) count rows, each as the array of its fields' texts.
func (b *binder) aggregateArguments(e *ast.Call) []operand {
	if e.Func.Name.Name != "count" || !e.Distinct || len(e.Args) != 1 {
		return b.operands(e.Args...)
	}
	fields := b.row(e.Args[0])
	if _, isRow := e.Args[0].(*ast.Row); !isRow {
		return fields
	}
	for i, field := range fields {
		value := b.keyable(field.Expr, "equality", field.at)
		switch t := value.Type(); {
		case t.IsFloat(): // -0 becomes 0
			value = b.apply("+", e, field, operand{integer(0, types.Int4), e})
		case t.Is(types.NumericKind):
			value = b.apply("trim_scale", e, field)
		case t.Is(types.IntervalKind), t.Array && !t.Elem().OrdersAsInteger() && t.Kind != types.TextKind:
			b.fail(field.at, sqlerr.Unsupported("counting distinct rows with a field of type "+t.String()))
		}
		fields[i].Expr = b.convert(value, types.Text, function.Explicit, field.at)
	}
	return []operand{{b.apply(function.ArrayConstructor, e, fields...), e}}
}

// fieldsOfRows replaces each row among keys by its fields.
func fieldsOfRows(keys []ast.Expr) []ast.Expr {
	var fields []ast.Expr
	for _, key := range keys {
		if row, ok := key.(*ast.Row); ok {
			fields = append(fields, fieldsOfRows(row.Fields)...)
		} else {
			fields = append(fields, key)
		}
	}
	return fields
}

func (b *binder) orderExprs(items []*ast.OrderItem) []plan.OrderExpr {
	var keys []plan.OrderExpr
	for _, item := range items {
		if row, ok := item.Expr.(*ast.Row); ok {
			keys = append(keys, b.orderExprs(fieldOrder(item, row))...)
			continue
		}
		keys = append(keys, plan.OrderExpr{Expr: b.keyable(b.expr(item.Expr), "ordering", item), Direction: direction(item)})
	}
	return keys
}

// fieldOrder returns the keys that order as a row does. Within a row a NULL is always the greatest value.
func fieldOrder(item *ast.OrderItem, row *ast.Row) []*ast.OrderItem {
	return mapSlice(fieldsOfRows(row.Fields), func(field ast.Expr) *ast.OrderItem {
		return &ast.OrderItem{Loc: ast.Loc{At: field.Pos()}, Expr: field, Desc: item.Desc}
	})
}

func direction(item *ast.OrderItem) plan.Direction {
	return plan.Direction{Desc: item.Desc, NullsFirst: item.Nulls == ast.NullsFirst || item.Nulls == ast.NullsDefault && item.Desc}
}

// groupKeys analyzes GROUP BY. A name means an input column before an output column.
func (s *selection) groupKeys(items []ast.Expr) {
	for _, item := range fieldsOfRows(items) {
		var key plan.Expr
		ref, isName := item.(*ast.ColumnRef)
		if !isName || matchName(ref.Name, s.scope.columns, columnName) == nil {
			if place := s.findOutput(item, "GROUP BY"); place >= 0 {
				key = s.outputAsKey(place, item)
			}
		}
		if key == nil {
			b := s.binder(s.env, s.scope, "GROUP BY")
			b.sets = &s.sets
			if key = b.expr(item); s.findTarget(key, item) >= 0 {
				key = s.targets[s.findTarget(key, item)].expr
			}
		}
		if s.grouping.exprs = append(s.grouping.exprs, s.keyable(key, "equality", item)); len(s.grouping.exprs) > maxColumns {
			s.failf(item, sqlerr.TooManyColumns, "GROUP BY can have at most %d entries", maxColumns)
			return
		}
	}
}

func (s *selection) outputAsKey(place int, at ast.Node) plan.Expr {
	key := s.targets[place].expr
	switch read := s.sets.behind(key); {
	case read.HasAny(s.grouping.results):
		return s.failf(at, sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
	case read.HasAny(s.windows.results):
		return s.failf(at, sqlerr.WindowingError, "window functions are not allowed in GROUP BY")
	}
	return key
}

// aggregate adds the Aggregate, and returns what rewrites an expression over its input to one over its output.
func (s *selection) aggregate(input plan.Node, at ast.Node) (plan.Node, func(plan.Expr) plan.Expr) {
	g := &s.grouping
	ungrouped := plan.NewColumnSet(input.Columns()...)
	keys := s.extend(input)
	g.keys = mapSlice(g.exprs, func(e plan.Expr) plan.Column { return keys.key(e) })
	node := &plan.Aggregate{Input: keys.node(), Keys: distinctColumns(g.keys), Calls: g.calls, Results: g.results}
	grouped := plan.NewColumnSet(node.Keys...)
	for _, table := range s.scope.tables {
		if len(table.primaryKey) > 0 && grouped.HasAll(table.primaryKey) {
			node.Keys = distinctColumns(slices.Concat(node.Keys, table.columns))
		}
	}
	for _, key := range node.Keys {
		delete(ungrouped, key.ID)
	}
	r := regrouper{selection: s, ungrouped: ungrouped, at: at}
	for _, arg := range g.direct {
		r.expr(arg)
	}
	return node, r.expr
}

func distinctColumns(columns []plan.Column) []plan.Column {
	seen := plan.ColumnSet{}
	return slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool {
		repeated := seen[c.ID]
		seen.Add(c)
		return repeated
	})
}

// regrouper replaces the keys in an expression by their columns, and refuses any other column of the input.
type regrouper struct {
	*selection
	ungrouped plan.ColumnSet
	at        ast.Node
}

func (r regrouper) expr(e plan.Expr) plan.Expr {
	if is[*plan.Const](e) {
		return e
	}
	for i, key := range r.grouping.exprs {
		if plan.SameExpr(e, key) {
			return r.grouping.keys[i].Ref()
		}
	}
	switch e := e.(type) {
	case *plan.ColumnRef:
		if r.ungrouped[e.Column.ID] {
			r.failf(ast.Loc{At: cmp.Or(r.readAt[e], r.at.Pos())}, sqlerr.GroupingError,
				`column "%s" must appear in the GROUP BY clause or be used in an aggregate function`, r.scope.fullName(e.Column))
		}
	case *plan.Subquery:
		for _, column := range plan.OuterColumns(e.Plan) {
			if r.ungrouped[column.ID] {
				r.failf(ast.Loc{At: e.Pos}, sqlerr.GroupingError,
					`subquery uses ungrouped column "%s" from outer query`, r.scope.fullName(column))
			}
		}
	}
	return plan.MapOperands(e, r.expr)
}

func (s *scope) fullName(column plan.Column) string {
	for _, table := range s.tables {
		if slices.Contains(table.columns, column) {
			return table.name + "." + column.Name
		}
	}
	return column.Name
}
