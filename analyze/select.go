package analyze

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// target is an entry of a select list, or a hidden one that ORDER BY or DISTINCT ON needs.
type target struct {
	name string
	expr plan.Expr
	at   ast.Node
}

func targetName(t target) string { return t.name }

// selection is the analysis of one SELECT. Its clauses are first analyzed over the columns of FROM,
// with each aggregate, window call and set-returning call standing as the column of its result.
type selection struct {
	*analyzer
	env   environment
	scope *scope

	targets []target
	visible int // how many of the targets are in the result

	grouping grouping
	windows  windowSet
	sets     setCalls
}

// placedKey is a key of ORDER BY: a place among the targets.
type placedKey struct {
	place int
	compare.Direction
}

// selectQuery analyzes a SELECT with the ORDER BY and limits of its query.
func (a *analyzer) selectQuery(body *ast.Select, query *ast.Query, env environment) result {
	from := a.fromList(body.From, env)
	s := &selection{analyzer: a, env: env, scope: from.scope}
	s.namedWindows(body.Windows)
	s.targets = s.outputBinder("SELECT").selectList(body.Items)
	s.visible = len(s.targets)
	node := filter(from.node, a.binder(env, from.scope, "WHERE").optionalCondition(body.Where))
	s.groupBy(body.GroupBy)

	b := s.binder(env, s.scope, "HAVING")
	b.grouping = &s.grouping
	having := b.optionalCondition(body.Having)
	b = s.outputBinder("QUALIFY")
	b.sets, b.outputs = nil, s.targets
	qualify := b.optionalCondition(body.Qualify)
	if s.sets.depthOf(qualify) > 0 {
		a.failf(body.Qualify, sqlerr.FeatureNotSupported, "set-returning functions are not allowed in QUALIFY")
	}
	order := s.orderKeys(query.OrderBy, body.Distinct && body.DistinctOn == nil)
	distinctOn := s.distinctOnKeys(fieldsOfRows(body.DistinctOn), order)
	if a.err != nil {
		return noResult()
	}

	regroup := func(e plan.Expr) plan.Expr { return e }
	inKeys := s.sets.behind(s.grouping.exprs...)
	node = s.sets.expand(node, func(call plan.SetCall) bool { return inKeys[call.Output.ID] }, regroup)
	if len(body.GroupBy) > 0 || having != nil || len(s.grouping.calls) > 0 {
		node, regroup = s.aggregate(node, body)
		if having != nil {
			node = filter(node, regroup(s.havingOverTwins(having)))
		}
	}
	node = s.stackWindows(node, regroup)
	if qualify != nil {
		node = filter(node, regroup(qualify))
	}
	for i := range s.targets {
		s.targets[i].expr = regroup(s.targets[i].expr)
	}
	if s.setsComeLast(order, distinctOn) && !query.WithTies {
		node, order, distinctOn = s.firstOfEach(node, order, distinctOn), nil, nil
	}
	node = s.sets.expand(node, func(plan.SetCall) bool { return true }, regroup)
	return s.finish(node, query, body.Distinct && body.DistinctOn == nil, order, distinctOn)
}

func (s *selection) outputBinder(clause string) *binder {
	b := s.binder(s.env, s.scope, clause)
	b.grouping, b.windows, b.sets = &s.grouping, &s.windows, &s.sets
	return b
}

func (b *binder) optionalCondition(e ast.Expr) plan.Expr {
	if e == nil {
		return nil
	}
	return b.predicate(e, b.clause)
}

func (b *binder) selectList(items []*ast.SelectItem) []target {
	if len(items) > maxColumns {
		b.fail(items[maxColumns], errTooManyTargets)
		return nil
	}
	var targets []target
	for _, item := range items {
		if star, ok := item.Expr.(*ast.Star); ok {
			for _, column := range b.without(b.starColumns(star), item.Exclude) {
				targets = append(targets, target{name: column.Name, expr: b.read(column, star), at: star})
			}
		} else {
			e := b.expr(item.Expr)
			targets = append(targets, target{name: cmp.Or(item.Alias.Name, outputName(item.Expr, e)), expr: e, at: item.Expr})
		}
		if len(targets) > maxColumns {
			b.fail(item, errTooManyTargets)
			break
		}
	}
	return targets
}

// without returns the columns of a star less those of its EXCLUDE. A bare name stands for every column of that name.
func (b *binder) without(columns []plan.Column, excluded []*ast.ColumnRef) []plan.Column {
	if len(excluded) == 0 {
		return columns
	}
	dropped := plan.ColumnSet{}
	for _, ref := range excluded {
		candidates := columns
		if len(ref.Qualifier) > 0 {
			own := plan.NewColumnSet(b.starColumns(&ast.Star{Loc: ref.Loc, Qualifier: ref.Qualifier})...)
			candidates = slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool { return !own[c.ID] })
		}
		places := matchName(ref.Name, candidates, columnName)
		if places == nil {
			b.fail(ref, b.noSuchColumn(ref, candidates))
		}
		for _, place := range places {
			dropped.Add(candidates[place])
		}
	}
	return slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool { return dropped[c.ID] })
}

var errTooManyTargets = sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", maxColumns)

// findOutput returns the place of the output column that e names or numbers, or -1.
func (s *selection) findOutput(e ast.Expr, clause string) int {
	switch e := e.(type) {
	case *ast.Literal:
		if e.Kind != ast.IntegerLiteral {
			s.failf(e, sqlerr.SyntaxError, "non-integer constant in %s", clause)
			return -1
		}
		number, err := strconv.Atoi(e.Text)
		if err != nil || number < 1 || number > s.visible {
			s.failf(e, sqlerr.InvalidColumnReference, "%s position %s is not in select list", clause, e.Text)
			return -1
		}
		return number - 1
	case *ast.ColumnRef:
		places := matchName(e.Name, s.targets[:s.visible], targetName)
		if len(e.Qualifier) > 0 || places == nil {
			return -1
		}
		isInput := func(c plan.Column) bool { return c.Name == e.Name.Name }
		if s.targets[places[0]].name != e.Name.Name && slices.ContainsFunc(s.scope.columns, isInput) {
			return -1
		}
		for _, place := range places[1:] {
			if !plan.SameExpr(s.targets[place].expr, s.targets[places[0]].expr) {
				s.failf(e, sqlerr.AmbiguousColumn, `%s "%s" is ambiguous`, clause, e.Name.Name)
			}
		}
		return places[0]
	}
	return -1
}

// findTarget returns the place of the target that computes a key, or -1.
func (s *selection) findTarget(key plan.Expr, written ast.Expr) int {
	byText := plan.HasSubquery(key)
	return slices.IndexFunc(s.targets, func(t target) bool {
		return plan.SameExpr(t.expr, key) || byText && sameSyntax(reflect.ValueOf(t.at), reflect.ValueOf(written))
	})
}

// sameSyntax compares two parts of a syntax tree, positions and spellings aside.
func sameSyntax(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return sameSyntax(a.Elem(), b.Elem())
	case reflect.Slice:
		return a.Len() == b.Len() && !slices.ContainsFunc(firstPlaces(a.Len()), func(i int) bool { return !sameSyntax(a.Index(i), b.Index(i)) })
	case reflect.Struct:
		return !slices.ContainsFunc(firstPlaces(a.NumField()), func(i int) bool {
			return !slices.Contains([]string{"Loc", "Spelling", "Source"}, a.Type().Field(i).Name) && !sameSyntax(a.Field(i), b.Field(i))
		})
	}
	return a.Equal(b)
}

// targetFor returns the place of the target that a key of ORDER BY or DISTINCT ON means.
func (s *selection) targetFor(e ast.Expr, clause string) int {
	if place := s.findOutput(e, clause); place >= 0 {
		s.targets[place].expr = s.sortKey(s.targets[place].expr, e)
		return place
	}
	return s.targetComputing(e, clause)
}

// targetComputing returns the place of a target that computes e, adding a hidden one if need be.
func (s *selection) targetComputing(e ast.Expr, clause string) int {
	key := s.sortKey(s.outputBinder(clause).expr(e), e)
	if s.err != nil {
		return len(s.targets)
	}
	place := s.findTarget(key, e)
	if place < 0 {
		place, s.targets = len(s.targets), append(s.targets, target{name: outputName(e, key), expr: key, at: e})
	}
	if place >= maxColumns {
		s.fail(e, errTooManyTargets)
	}
	return place
}

func (s *selection) orderKeys(items []*ast.OrderItem, distinct bool) []placedKey {
	var keys []placedKey
	add := func(item *ast.OrderItem, place int) {
		if distinct && place >= s.visible {
			s.failf(item.Expr, sqlerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		}
		if !slices.ContainsFunc(keys, func(key placedKey) bool { return key.place == place }) {
			keys = append(keys, placedKey{place, direction(item)})
		}
	}
	for _, item := range items {
		if row, ok := item.Expr.(*ast.Row); ok {
			for _, field := range fieldOrder(item, row) {
				add(field, s.targetComputing(field.Expr, "ORDER BY"))
			}
		} else {
			add(item, s.targetFor(item.Expr, "ORDER BY"))
		}
	}
	return keys
}

func (s *selection) distinctOnKeys(exprs []ast.Expr, order []placedKey) []int {
	places := mapSlice(exprs, func(e ast.Expr) int { return s.targetFor(e, "DISTINCT ON") })
	leading := slices.IndexFunc(order, func(key placedKey) bool { return !slices.Contains(places, key.place) })
	for i, place := range places {
		if leading >= 0 && !slices.ContainsFunc(order[:leading], func(key placedKey) bool { return key.place == place }) {
			s.failf(exprs[i], sqlerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
	}
	return places
}

// finish computes the targets, and applies DISTINCT, ORDER BY and the limits.
func (s *selection) finish(input plan.Node, query *ast.Query, isDistinct bool, order []placedKey, distinctOn []int) result {
	out := result{literals: make([]operand, s.visible)}
	p := s.project(input)
	columns := make([]plan.Column, len(s.targets))
	for i, t := range s.targets {
		if t.expr.Type() == types.Unknown {
			out.literals[i] = operand{t.expr, t.at}
		}
		if param, ok := t.expr.(*parameter); ok && param.of == types.Unknown {
			t.expr = null(types.Text) // its type is for whoever reads the result to choose
		}
		columns[i] = p.add(s.typed(t.expr, t.at), t.name)
	}
	node := p.node()
	if isDistinct {
		node = distinct(node)
	}
	keys := mapSlice(order, func(key placedKey) plan.SortKey {
		return plan.SortKey{Column: columns[key.place], Direction: key.Direction}
	})
	if len(keys) > 0 {
		node = &plan.Sort{Input: node, Keys: keys}
	}
	if len(distinctOn) > 0 {
		node = &plan.DistinctOn{Input: node, Keys: distinctColumns(mapSlice(distinctOn, func(place int) plan.Column { return columns[place] }))}
	}
	out.node = passOn(s.limit(node, query, keys), columns[:s.visible])
	return out
}

func (s *selection) limit(input plan.Node, query *ast.Query, order []plan.SortKey) plan.Node {
	if query.Limit == nil && query.Offset == nil {
		return input
	}
	node := &plan.Limit{Input: input, Offset: s.rowCount(query.Offset, "OFFSET"), Count: s.rowCount(query.Limit, "LIMIT")}
	if query.WithTies {
		node.Ties = slices.Clone(order)
		if len(order) == 0 {
			s.failf(query.Limit, sqlerr.SyntaxError, "WITH TIES cannot be specified without ORDER BY clause")
		}
	}
	return node
}

func (s *selection) rowCount(e ast.Expr, clause string) plan.Expr {
	if e == nil {
		return nil
	}
	b := s.binder(s.env, s.scope, clause)
	return b.expect(b.withoutColumns(e, clause), types.Int8, function.Assignment, clause, e)
}

// withoutColumns analyzes an expression that is computed once for all rows of its query.
func (b *binder) withoutColumns(e ast.Expr, construct string) plan.Expr {
	analyzed := b.expr(e)
	if read := plan.ColumnsRead(analyzed); len(read) > 0 && plan.NewColumnSet(read...).HasAny(b.scope.all()) {
		return b.failf(e, sqlerr.InvalidColumnReference, "argument of %s must not contain variables", construct)
	}
	return analyzed
}
