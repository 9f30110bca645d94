package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

var joinKinds = [...]plan.JoinKind{
	ast.InnerJoin: plan.InnerJoin, ast.CrossJoin: plan.InnerJoin,
	ast.LeftJoin: plan.LeftJoin, ast.RightJoin: plan.RightJoin, ast.FullJoin: plan.FullJoin,
}

// joinTo joins the right side of a join to its left side, which has been analyzed.
func (a *analyzer) joinTo(left relation, join *ast.Join, from fromContext) relation {
	before := a.binder(from.lateral(), left.scope, "FROM clause of their own query level")
	right := a.fromItem(join.Right, fromContext{environment: from.environment, left: before})
	node := &plan.Join{Kind: joinKinds[join.Kind], Left: left.node, Right: right.node, Lateral: before.correlated}
	if node.Lateral && node.Kind.KeepsRight() {
		a.fail(join, sqlerr.New(sqlerr.InvalidColumnReference, "invalid reference to the left side of a join").
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
	notePadding(node, left.scope, right.scope)
	joined := relation{node: node, scope: a.joinScopes(left.scope, right.scope, join), joined: left.joined + right.joined + 1}
	if joined.joined >= maxJoined {
		a.failf(join, sqlerr.StatementTooComplex, "a FROM clause can join at most %d relations", maxJoined)
	}
	switch {
	case a.err != nil:
		return noRelation()
	case join.On != nil:
		node.Condition = a.binder(from.apart(), joined.scope, "JOIN conditions").predicate(join.On, "JOIN/ON")
	case join.Natural:
		return a.joinUsing(joined, left.scope, right.scope, commonNames(left.scope, right.scope, join.Loc), join)
	case join.Using != nil:
		return a.joinUsing(joined, left.scope, right.scope, join.Using, join)
	}
	if join.AsOf {
		a.pairAsOf(node, join)
	}
	return joined
}

func (a *analyzer) joinScopes(left, right *scope, at ast.Node) *scope {
	for _, table := range right.tables {
		clashes := func(other *namedTable) bool {
			return other.name == table.name && (other.schema == table.schema || other.schema == "" || table.schema == "")
		}
		if slices.ContainsFunc(left.tables, clashes) {
			a.failf(at, sqlerr.DuplicateAlias, `table name "%s" specified more than once`, table.name)
		}
	}
	if len(left.columns)+len(right.columns) > maxJoinColumns {
		a.failf(at, sqlerr.ProgramLimitExceeded, "joins can have at most %d columns", maxJoinColumns)
	}
	return &scope{
		columns: slices.Concat(left.columns, right.columns), tables: slices.Concat(left.tables, right.tables),
		unstarred: slices.Concat(left.unstarred, right.unstarred),
	}
}

func commonNames(left, right *scope, at ast.Loc) []ast.Ident {
	var names []ast.Ident
	for _, column := range left.starred(left.columns) {
		if slices.ContainsFunc(right.starred(right.columns), func(other plan.Column) bool { return other.Name == column.Name }) {
			names = append(names, ast.Ident{Loc: at, Name: column.Name})
		}
	}
	return names
}

// joinUsing equates the named columns of both sides, and shows each pair as one column before all others.
// In an as-of join the last pair is the times, of which the left is the later.
func (a *analyzer) joinUsing(joined relation, left, right *scope, names []ast.Ident, join *ast.Join) relation {
	node := joined.node.(*plan.Join)
	p, paired := a.extend(node), plan.ColumnSet{}
	var conditions []plan.Expr
	var merged []plan.Column
	for i, name := range names {
		l, r := a.usingColumn(name, left, "left"), a.usingColumn(name, right, "right")
		if paired[l.ID] {
			a.failf(name, sqlerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name.Name)
		}
		if a.err != nil {
			return noRelation()
		}
		paired.Add(l, r)
		pair := []operand{{l.Ref(), name}, {r.Ref(), name}}
		sides, common := a.unified("JOIN/USING", pair)
		op := "="
		if join.AsOf && i == len(names)-1 {
			op = ">="
		}
		conditions = append(conditions, a.compare(op, name, pair[0], pair[1]))
		value := sides[0]
		switch node.Kind {
		case plan.RightJoin:
			value = sides[1]
		case plan.FullJoin:
			value = &plan.Coalesce{Operands: sides, Result: common}
		}
		column := p.column(value, l.Name)
		column.Name = l.Name
		if !is[*plan.ColumnRef](value) {
			a.merged[column.ID] = value
		}
		merged = append(merged, column)
	}
	node.Condition = allOf(conditions)
	if join.AsOf {
		a.pairAsOf(node, join)
	}
	if !join.UsingAlias.IsZero() {
		joined.scope.tables = a.joinScopes(joined.scope, tableScope(join.UsingAlias.Name, slices.Clone(merged)), join.UsingAlias).tables
	}
	joined.node = p.node()
	for _, table := range joined.scope.tables {
		table.padding.top = joined.node
	}
	joined.scope.columns = append(merged, slices.DeleteFunc(joined.scope.columns, func(c plan.Column) bool { return paired[c.ID] })...)
	return joined
}

func (a *analyzer) usingColumn(name ast.Ident, side *scope, sideName string) plan.Column {
	switch places := matchName(name, side.columns, columnName); len(places) {
	case 1:
		return side.columns[places[0]]
	case 0:
		a.fail(name, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name.Name, sideName).
			Suggest(name.Name, mapSlice(side.columns, columnName)))
	default:
		a.failf(name, sqlerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name.Name, sideName)
	}
	return plan.Column{}
}
