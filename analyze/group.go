package analyze

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// grouping collects the aggregates of one SELECT, and its keys.
type grouping struct {
	calls   []*plan.AggregateCall
	results []plan.Column
	exprs   []plan.Expr // the keys
	keys    []plan.Column
	outputs map[int]int // for each key that is an output, by the key's place, the output's
	direct  []plan.Expr // arguments before WITHIN GROUP, which must have one value for each group

	sets          []groupingSet // one, unless GROUP BY has ROLLUP, CUBE or GROUPING SETS
	hasSets       bool          // GROUP BY has one of those
	groupingCalls []groupingCall
	earlierTwins  map[int]int // for a key whose value GROUP BY has listed before as another output, the place of that one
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
	if b.err != nil {
		return null(call.Func.Result)
	}
	for i, earlier := range g.calls {
		if plan.SameAggregate(earlier, call) {
			return g.results[i].Ref()
		}
	}
	return g.add(b.analyzer, e.Func.Name.Name, call, e)
}

// add returns the result of a new call.
func (g *grouping) add(a *analyzer, name string, call *plan.AggregateCall, at ast.Node) plan.Expr {
	result := a.column(name, call.Func.Result)
	a.detection.derive(result, pickedBy(call)...)
	if len(g.calls) >= maxAggregates {
		a.failf(at, sqlerr.TooManyColumns, "a query can have at most %d different aggregate calls", maxAggregates)
	}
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

// groupKey analyzes a key of GROUP BY, and returns its place. A name means an input column before an output column.
func (s *selection) groupKey(item ast.Expr) int {
	if s.err != nil {
		return 0
	}
	ref, isName := item.(*ast.ColumnRef)
	if !isName || matchName(ref.Name, s.scope.columns, columnName) == nil {
		if output := s.findOutput(item, "GROUP BY"); output >= 0 {
			return s.outputKey(output, item)
		}
	}
	b := s.binder(s.env, s.scope, "GROUP BY")
	b.sets = &s.sets
	key := b.expr(item)
	if output := s.findTarget(key, item); output >= 0 {
		return s.outputKey(output, item)
	}
	return s.addKey(key, item)
}

func (s *selection) addKey(key plan.Expr, at ast.Node) int {
	g := &s.grouping
	key = s.typed(key, at)
	if place := s.keyPlace(key); place >= 0 {
		return place
	}
	g.exprs = append(g.exprs, key)
	if len(g.exprs) > maxColumns {
		s.failf(at, sqlerr.TooManyColumns, "GROUP BY can have at most %d entries", maxColumns)
	}
	return len(g.exprs) - 1
}

// keyPlace returns the place of e among the keys, or -1.
func (s *selection) keyPlace(e plan.Expr) int {
	return slices.IndexFunc(s.grouping.exprs, func(key plan.Expr) bool { return plan.SameExpr(e, key) || s.writtenAlike(e, key) })
}

// writtenAlike reports whether two expressions with subqueries, which SameExpr never matches, have the same text and
// read the same columns.
func (a *analyzer) writtenAlike(x, y plan.Expr) bool {
	first, second := a.subqueryTexts[x], a.subqueryTexts[y]
	return first != nil && second != nil && sameSyntax(reflect.ValueOf(first), reflect.ValueOf(second)) &&
		slices.Equal(plan.ColumnsRead(x), plan.ColumnsRead(y))
}

// writtenAs notes, for writtenAlike, the text of an expression that has a subquery.
func (a *analyzer) writtenAs(text ast.Expr, e plan.Expr) plan.Expr {
	if plan.HasSubquery(e) {
		a.subqueryTexts[e] = text
	}
	return e
}

// outputKey makes a key of an output, and returns the key's place.
func (s *selection) outputKey(output int, at ast.Node) int {
	key := s.typed(s.targets[output].expr, at)
	switch read := s.sets.behind(key); {
	case read.HasAny(s.grouping.results):
		s.failf(at, sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
	case read.HasAny(s.windows.results):
		s.failf(at, sqlerr.WindowingError, "window functions are not allowed in GROUP BY")
	}
	// Two outputs of one value are two keys, of which a grouping set may leave out either. Elsewhere the value means the first.
	g := &s.grouping
	if place := s.keyPlace(key); g.hasSets && place >= 0 && g.outputs[place] != output {
		if other := g.outputs[place]; other > output {
			g.exprs[place] = s.unlikeKeys(key)
			s.targets[other].expr = g.exprs[place]
			g.earlierTwins[len(g.exprs)] = g.firstListed(place)
		} else {
			key = s.unlikeKeys(key)
		}
	}
	s.targets[output].expr = key
	place := s.addKey(key, at)
	g.outputs[place] = output
	return place
}

// firstListed returns the place of the first key in GROUP BY that has the value of the one at a place.
func (g *grouping) firstListed(place int) int {
	if twin, exists := g.earlierTwins[place]; exists {
		return twin
	}
	return place
}

// havingOverTwins makes each conjunct of HAVING that has no aggregate read the first listed of two keys of one value,
// if every set has that key. PostgreSQL tests such a conjunct before it groups.
func (s *selection) havingOverTwins(having plan.Expr) plan.Expr {
	g := &s.grouping
	if len(g.earlierTwins) == 0 {
		return having
	}
	var redirect func(e plan.Expr) plan.Expr
	redirect = func(e plan.Expr) plan.Expr {
		twin, exists := g.earlierTwins[s.keyPlace(e)]
		if exists && len(g.holdersOf(twin)) == len(g.sets) {
			return g.exprs[twin]
		}
		return plan.MapOperands(e, redirect)
	}
	return plan.Conjunction(mapSlice(plan.Conjuncts(having), func(conjunct plan.Expr) plan.Expr {
		if plan.NewColumnSet(g.results...).HasAny(plan.ColumnsRead(conjunct)) {
			return conjunct
		}
		return redirect(conjunct)
	}))
}

// unlikeKeys returns the value of e, wrapped in COALESCE as often as it takes to tell it from all keys.
func (s *selection) unlikeKeys(e plan.Expr) plan.Expr {
	for s.keyPlace(e) >= 0 {
		e = &plan.Coalesce{Operands: []plan.Expr{e}, Result: e.Type()}
	}
	return e
}

// allOutputKeys returns the keys of GROUP BY ALL: the outputs that read the input, but no aggregate or window function.
func (s *selection) allOutputKeys() groupingSet {
	var keys groupingSet
	for output, t := range s.targets {
		read := s.sets.behind(t.expr)
		if len(read) > 0 && !read.HasAny(s.grouping.results) && !read.HasAny(s.windows.results) {
			keys = append(keys, s.outputKey(output, t.at))
		}
	}
	return keys
}

// aggregate adds the Aggregate, and returns what rewrites an expression over its input to one over its output.
func (s *selection) aggregate(input plan.Node, at ast.Node) (plan.Node, func(plan.Expr) plan.Expr) {
	g := &s.grouping
	ungrouped := plan.NewColumnSet(input.Columns()...)
	keys := s.extend(input)
	g.keys = mapSlice(g.exprs, func(e plan.Expr) plan.Column { return keys.key(e) })
	node := &plan.Aggregate{Input: keys.node(), Keys: distinctColumns(g.keys), Calls: g.calls, Results: g.results}
	whole := slices.Clone(g.keys)
	grouped := plan.NewColumnSet(s.spreadOverSets(node, at)...)
	for _, table := range s.scope.tables {
		if len(table.primaryKey) > 0 && grouped.HasAll(table.primaryKey) {
			node.Keys = distinctColumns(slices.Concat(node.Keys, table.columns))
			if present := table.padding.present; present.ID != 0 {
				node.Keys = append(node.Keys, present)
			}
		}
	}
	for _, key := range slices.Concat(node.Keys, whole) {
		delete(ungrouped, key.ID)
	}
	r := regrouper{selection: s, ungrouped: ungrouped, nulled: map[plan.ColumnID]plan.Expr{}, at: at}
	for place, key := range whole {
		if key.ID != g.keys[place].ID {
			r.nulled[key.ID] = g.keys[place].Ref()
		}
	}
	for _, arg := range g.direct {
		if read := plan.ColumnsRead(r.expr(arg)); len(g.sets) > 1 && !grouped.HasAll(read) {
			s.fail(at, sqlerr.Unsupported("an argument before WITHIN GROUP that reads a key which a grouping set leaves out"))
		}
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
	nulled    map[plan.ColumnID]plan.Expr // what stands for each key that some grouping set leaves out
	at        ast.Node
	hint      string // for an ungrouped column
}

func (r regrouper) expr(e plan.Expr) plan.Expr {
	if is[*plan.Const](e) && len(r.nulled) == 0 {
		return e
	}
	if place := r.keyPlace(e); place >= 0 {
		return r.grouping.keys[place].Ref()
	}
	switch e := e.(type) {
	case *plan.ColumnRef:
		if value := r.merged[e.Column.ID]; value != nil && r.ungrouped[e.Column.ID] {
			return r.expr(value)
		}
		if r.ungrouped[e.Column.ID] {
			r.fail(ast.Loc{At: cmp.Or(r.readAt[e], r.at.Pos())}, sqlerr.New(sqlerr.GroupingError,
				`column "%s" must appear in the GROUP BY clause or be used in an aggregate function`, r.scope.fullName(e.Column)).
				WithHint("%s", r.hint))
		}
	case *plan.Navigate, *plan.MatchAggregate:
		r.hint = "MEASURES and DEFINE see only the keys of GROUP BY, and their aggregates read the match. " +
			"Group in a subquery, and match its rows."
	case *plan.Subquery:
		for _, column := range plan.OuterColumns(e.Plan) {
			if r.ungrouped[column.ID] {
				r.failf(ast.Loc{At: e.Pos}, sqlerr.GroupingError,
					`subquery uses ungrouped column "%s" from outer query`, r.scope.fullName(column))
			}
		}
		if len(r.nulled) > 0 {
			regroupInside(e.Plan, r.nulled)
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
