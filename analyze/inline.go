package analyze

import (
	"slices"
	"strconv"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// The body of an SQL function is analyzed afresh for each call, with a column for each parameter. The arguments then take
// the place of those columns, so that falls(price, PREV(price)) gives the very plan of price < PREV(price).

// inlining is a function whose body, or one of whose defaults, is being analyzed.
type inlining struct {
	routine   *Routine
	arguments int  // how many are in reach
	isNew     bool // the statement defines it
}

// inline returns a routine's body for the given arguments, of which those that are nil have defaults.
func (b *binder) inline(routine *Routine, args []plan.Expr, at *ast.Call) plan.Expr {
	if slices.ContainsFunc(b.inlining, func(open *inlining) bool { return open.routine.Signature == routine.Signature }) {
		return b.fail(at, sqlerr.Unsupported("a recursive function").
			WithDetail(`Function "%s" calls itself.`, routine.Name).WithHint("Use WITH RECURSIVE in its body."))
	}
	b.inlined++
	if b.inlined > maxInlined {
		return b.fail(at, sqlerr.New(sqlerr.StatementTooComplex, "statement calls too many functions").
			WithDetail("The limit is %d, and the calls inside a function count each time that it is called.", maxInlined))
	}
	create := b.definition(routine, at)
	if create == nil {
		return null(routine.Result)
	}
	var body plan.Expr
	params := make([]plan.Column, len(args))
	callersCatalog := b.Catalog
	b.Catalog = routine.Catalog
	b.stored(at, routine.Calls, func() {
		for i := range args {
			if args[i] == nil {
				args[i] = b.parameterDefault(routine, create, i)
			}
			params[i] = b.column(routine.Params[i].Name, args[i].Type())
		}
		body = b.functionBody(routine, create, params, b, at)
	})
	b.Catalog = callersCatalog
	if b.err != nil {
		return null(routine.Result)
	}
	return bindArguments(body, params, args)
}

// functionBody analyzes what a function returns. It has no caller and no call if the statement defines it.
func (a *analyzer) functionBody(routine *Routine, create *ast.CreateFunction, params []plan.Column, caller *binder, call ast.Expr) plan.Expr {
	a.inlining = append(a.inlining, &inlining{routine: routine, arguments: len(params), isNew: caller == nil})
	defer func() { a.inlining = a.inlining[:len(a.inlining)-1] }()
	numbered := slices.Clone(params)
	for i := range numbered {
		numbered[i].Name = strconv.Itoa(i + 1)
	}
	names := tableScope(routine.Name, params)
	names.tables = append(names.tables, &namedTable{name: numberedArguments, columns: numbered})
	b := a.binder(environment{}, names, "a function's body")
	if caller != nil && caller.noSubqueries {
		b.noSubqueries, b.clause = true, caller.clause
	}

	isTested := caller != nil && routine.Result == types.Bool && slices.Contains(caller.tested, call)
	var value operand
	if create.Return != nil {
		value = operand{b.returned(create.Return, isTested), create.Return}
	} else {
		a.stored(create.Body, a.storedCalls, func() { value = operand{b.quotedBody(create.Body, isTested), create.Body} })
	}
	if !function.CanCast(value.Type(), routine.Result, function.Assignment) {
		return a.fail(value.at, sqlerr.New(sqlerr.InvalidFunctionDefinition,
			"return type mismatch in function declared to return %s", routine.Result).
			WithDetail("Actual return type is %s.", value.Type().Base()))
	}
	body := a.asDeclared(value, routine.Result, function.Assignment)
	switch {
	case create.Strict && isTested:
		return untrueOnNull(body, params)
	case create.Strict:
		return nullOnNull(body, params)
	}
	return body
}

// returned analyzes the expression that a function returns. If the call is only tested, so are its conjuncts.
func (b *binder) returned(e ast.Expr, isTested bool) plan.Expr {
	if isTested {
		b.tested = conjunctsOf(e)
	}
	return b.expr(e)
}

// quotedBody analyzes the text after AS: a query, whose first row gives the result.
func (b *binder) quotedBody(text *ast.Literal, isTested bool) plan.Expr {
	if len(parser.Split(text.Text)) > 1 {
		return b.fail(text, sqlerr.Unsupported("a function of several statements"))
	}
	statement, err := parser.Parse(text.Text)
	if err != nil {
		return b.fail(text, err)
	}
	query, ok := statement.(*ast.Query)
	if !ok {
		return b.fail(text, sqlerr.Unsupported("a function whose body is not a query"))
	}
	if e := onlyExpression(query); e != nil {
		// A set among its calls makes it a query after all.
		b.sets = &setCalls{}
		if value := b.returned(e, isTested); b.sets.used() == 0 {
			return value
		}
	}
	node := b.subplan(query, text)
	if b.err == nil && len(node.Columns()) != 1 {
		b.fail(text, sqlerr.New(sqlerr.InvalidFunctionDefinition, "return type mismatch in function").
			WithDetail("Final statement must return exactly one column."))
	}
	if b.err != nil {
		return null(types.Unknown)
	}
	if !givesOneRow(node) {
		node = &plan.Limit{Input: node, Count: integer(1, types.Int8)}
	}
	return &plan.Subquery{Kind: plan.ScalarSubquery, Plan: node, Result: node.Columns()[0].Type, Pos: b.pos(text)}
}

// onlyExpression returns e if the query is SELECT e and no more.
func onlyExpression(query *ast.Query) ast.Expr {
	body, ok := query.Body.(*ast.Select)
	if !ok || query.With != nil || query.Limit != nil || query.Offset != nil || query.OrderBy != nil || len(body.Items) != 1 ||
		body.From != nil || body.Where != nil || body.GroupBy != nil || body.Having != nil || body.Qualify != nil {
		return nil
	}
	return body.Items[0].Expr
}

// givesOneRow reports whether a node is sure to give no more than one row.
func givesOneRow(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Project:
		return givesOneRow(node.Input)
	case *plan.Aggregate:
		return len(node.Keys) == 0
	case *plan.Limit:
		return node.Ties == nil && plan.SameExpr(node.Count, integer(1, types.Int8))
	}
	return false
}

// nullOnNull makes body NULL where a parameter is, unless it is so already.
func nullOnNull(body plan.Expr, params []plan.Column) plan.Expr {
	var tests []plan.Expr
	for _, param := range params {
		if !plan.TurnsNull(body, plan.NewColumnSet(param)) {
			tests = append(tests, &plan.IsNull{Operand: param.Ref()})
		}
	}
	if len(tests) == 0 {
		return body
	}
	return &plan.Case{Whens: []plan.When{{Condition: anyOf(tests), Result: null(body.Type())}}, Else: body, Result: body.Type()}
}

// untrueOnNull is nullOnNull where false will do. It leaves a conjunction, whose parts joins and patterns can use.
func untrueOnNull(body plan.Expr, params []plan.Column) plan.Expr {
	var tests []plan.Expr
	conjuncts := plan.Conjuncts(body)
	for _, param := range params {
		if !slices.ContainsFunc(conjuncts, func(c plan.Expr) bool { return plan.TurnsNull(c, plan.NewColumnSet(param)) }) {
			tests = append(tests, &plan.Not{Operand: &plan.IsNull{Operand: param.Ref()}})
		}
	}
	return allOf(append(tests, conjuncts...))
}

// mostCopiedParts bounds the size of an argument that is written out at each of several uses, and with it the growth
// of f(f(f(x))).
const mostCopiedParts = 12

// bindArguments puts each argument in the place of its parameter, or else computes it once, ahead of the body.
func bindArguments(body plan.Expr, params []plan.Column, args []plan.Expr) plan.Expr {
	uses, inSubqueries := map[plan.ColumnID]int{}, plan.ColumnSet{}
	plan.Inspect(body, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.ColumnRef:
			uses[e.Column.ID]++
		case *plan.Subquery:
			inSubqueries.Add(plan.OuterColumns(e.Plan)...)
		}
		return true
	})
	written := map[plan.ColumnID]plan.Expr{}
	var lets []*plan.Let
	for i, param := range params {
		if inSubqueries[param.ID] || plan.IsVolatile(args[i]) || uses[param.ID] > 1 && !isCheap(args[i]) {
			lets = append(lets, &plan.Let{Column: param, Value: args[i]})
		} else {
			written[param.ID] = args[i]
		}
	}
	body = plan.Substitute(body, written)
	for _, let := range slices.Backward(lets) {
		let.Body, body = body, let
	}
	return body
}

func isCheap(e plan.Expr) bool {
	parts := 0
	return !plan.Contains(e, func(part plan.Expr) bool {
		parts++
		call, isCall := part.(*plan.Call)
		return parts > mostCopiedParts || is[*plan.Subquery](part) || is[*plan.Let](part) || isCall && call.Func.External
	})
}
