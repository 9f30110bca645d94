package analyze

import (
	"slices"
	"strconv"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// result is an analyzed query.
type result struct {
	node plan.Node
	// literals holds, at its place, each output that is a literal of unknown type. The node has it as text,
	// but a set operation or an INSERT may read it as another type.
	literals []operand
}

func noResult() result { return result{node: &plan.Values{}} }

// outputs returns an expression for each column.
func (r result) outputs(at ast.Node) []operand {
	outputs := mapSlice(r.node.Columns(), func(c plan.Column) operand { return operand{c.Ref(), at} })
	for i, literal := range r.literals {
		if literal.Expr != nil {
			outputs[i] = literal
		}
	}
	return outputs
}

func (a *analyzer) query(query *ast.Query, env environment) result {
	defer a.leave()
	if !a.enter(query) {
		return noResult()
	}
	common := a.with(query.With, env)
	out := a.queryBody(query, common.environment(env))
	out.node = common.around(out.node)
	return out
}

func (a *analyzer) queryBody(query *ast.Query, env environment) result {
	var node plan.Node
	switch body := query.Body.(type) {
	case *ast.Select:
		return a.selectQuery(body, query, env)
	case *ast.Query:
		node = a.query(body, env).node
	case *ast.Values:
		node = a.values(body, env)
	case *ast.SetOperation:
		node = a.setOperation(body, a.query(body.Left, env), a.query(body.Right, env))
	}
	return a.orderAndLimit(node, query, env)
}

// orderAndLimit applies a query's last clauses to a body that is not a SELECT.
func (a *analyzer) orderAndLimit(node plan.Node, query *ast.Query, env environment) result {
	if a.err != nil || query.OrderBy == nil && query.Limit == nil && query.Offset == nil {
		return result{node: node}
	}
	a.detection.trace(node)
	s := &selection{analyzer: a, env: env, scope: tableScope("", node.Columns()), visible: len(node.Columns())}
	s.targets = mapSlice(node.Columns(), func(c plan.Column) target { return target{name: c.Name, expr: c.Ref(), at: query} })
	order := s.orderKeys(query.OrderBy, false)
	if _, combined := query.Body.(*ast.SetOperation); len(s.targets) > s.visible && combined ||
		len(s.grouping.calls)+len(s.windows.results)+s.sets.used() > 0 {
		a.fail(s.targets[len(s.targets)-1].at, sqlerr.New(sqlerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.").
			WithHint("Add the expression to every SELECT, or move the query into a FROM clause."))
	}
	if a.err != nil {
		return noResult()
	}
	return s.finish(node, query, false, order, nil)
}

// sameLengths checks that the rows of a VALUES list are equally long.
func (a *analyzer) sameLengths(values *ast.Values) bool {
	for _, row := range values.Rows {
		if len(row) != len(values.Rows[0]) {
			a.failf(row[0], sqlerr.SyntaxError, "VALUES lists must all be the same length")
		}
	}
	if len(values.Rows[0]) > maxColumns {
		a.fail(values, errTooManyTargets)
	}
	return a.err == nil
}

func (a *analyzer) values(values *ast.Values, env environment) plan.Node {
	if !a.sameLengths(values) {
		return noResult().node
	}
	b := a.binder(env, &scope{}, "VALUES")
	node := &plan.Values{Rows: mapSlice(values.Rows, func(row []ast.Expr) []plan.Expr { return mapSlice(row, b.expr) })}
	cells := make([]plan.Expr, len(node.Rows))
	for place := range values.Rows[0] {
		for i, row := range node.Rows {
			cells[i] = row[place]
		}
		common := a.unify("VALUES", cells, func(i int) ast.Node { return values.Rows[i][place] })
		for i, row := range node.Rows {
			row[place] = cells[i]
		}
		node.Output = append(node.Output, a.column("column"+strconv.Itoa(place+1), common))
	}
	return node
}

var setOpNames = [...]string{ast.Union: "UNION", ast.Intersect: "INTERSECT", ast.Except: "EXCEPT"}

func (a *analyzer) setOperation(op *ast.SetOperation, left, right result) plan.Node {
	inputs, output := a.matchColumns(op, left, right)
	node := &plan.SetOperation{Inputs: inputs, Output: output}
	switch {
	case op.Op == ast.Union:
		if chain, ok := inputs[0].(*plan.SetOperation); ok && chain.Op == plan.UnionAll {
			node.Inputs = append(chain.Inputs, inputs[1])
		}
		if !op.All {
			return distinct(node)
		}
	case op.Op == ast.Intersect && op.All:
		node.Op = plan.IntersectAll
	case op.Op == ast.Intersect:
		node.Op = plan.Intersect
	case op.All:
		node.Op = plan.ExceptAll
	default:
		node.Op = plan.Except
	}
	return node
}

// matchColumns casts the two sides of a set operation to the types of its output.
func (a *analyzer) matchColumns(op *ast.SetOperation, left, right result) (inputs []plan.Node, output []plan.Column) {
	name := setOpNames[op.Op]
	a.detection.trace(left.node)
	a.detection.trace(right.node)
	lefts, rights := left.outputs(op.Left), right.outputs(op.Right)
	if len(lefts) != len(rights) {
		a.failf(op.Right, sqlerr.SyntaxError, "each %s query must have the same number of columns", name)
		return []plan.Node{left.node, right.node}, nil
	}
	leftExprs, rightExprs := make([]plan.Expr, len(lefts)), make([]plan.Expr, len(lefts))
	for i, column := range left.node.Columns() {
		pair, common := a.unified(name, []operand{lefts[i], rights[i]})
		leftExprs[i], rightExprs[i] = pair[0], pair[1]
		output = append(output, a.column(column.Name, common))
	}
	return []plan.Node{a.recast(left.node, leftExprs), a.recast(right.node, rightExprs)}, output
}

// recast replaces each column of input by the expression at its place.
func (a *analyzer) recast(input plan.Node, exprs []plan.Expr) plan.Node {
	if !slices.ContainsFunc(exprs, func(e plan.Expr) bool { return !is[*plan.ColumnRef](e) }) {
		return input
	}
	p := a.project(input)
	for i, column := range input.Columns() {
		p.add(exprs[i], column.Name)
	}
	return p.node()
}
