package eval

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// valueNode computes a vector, which is valid until its next call.
type valueNode interface {
	eval(batch *vector.Batch) (*vector.Vector, error)
}

// testNode computes a truth, which its caller may change until the next call.
type testNode interface {
	test(batch *vector.Batch) (*truth, error)
}

// compiler builds nodes. After an error it builds placeholders, so that only its last user checks.
type compiler struct {
	env   *Env
	scope []plan.Column // the input, and then what Let and Quantified bind
	err   error
	pacer *pacer // nil until a node makes texts or arrays

	// These only grow, so that a guard can tell what was compiled inside it.
	reads  []int // places in scope
	costly int   // nodes that must not run for rows that do not need them
}

func (c *compiler) fail(err error) valueNode {
	if c.err == nil {
		c.err = err
	}
	return &constant{}
}

func (c *compiler) values(exprs []plan.Expr) []valueNode {
	nodes := make([]valueNode, len(exprs))
	for i, e := range exprs {
		nodes[i] = c.value(e)
	}
	return nodes
}

func (c *compiler) value(e plan.Expr) valueNode {
	switch e := e.(type) {
	case *plan.Const:
		return &constant{value: e.Value}
	case *plan.ColumnRef:
		return c.column(e.Column)
	case *plan.Call:
		return c.call(e)
	case *plan.Case:
		return c.searchedCase(e)
	case *plan.Coalesce:
		return c.coalesce(e)
	case *plan.Let:
		node := &letValue{binder: binder{bound: c.value(e.Value)}}
		defer c.bind(e.Column)()
		node.body = c.value(e.Body)
		return node
	case *plan.Subquery:
		return c.subquery(e)
	case *plan.Compare, *plan.And, *plan.Or, *plan.Not, *plan.IsNull, *plan.InList, *plan.Quantified:
		return &truthAsValue{operand: c.test(e), out: vector.Vector{Type: types.Bool}}
	}
	return c.fail(sqlerr.Internal("cannot evaluate %T here", e))
}

func (c *compiler) test(e plan.Expr) testNode {
	switch e := e.(type) {
	case *plan.Compare:
		return c.comparison(e)
	case *plan.And:
		return c.junction(e.Operands, false)
	case *plan.Or:
		return c.junction(e.Operands, true)
	case *plan.Not:
		return negation{c.test(e.Operand)}
	case *plan.IsNull:
		return &nullTest{operand: c.value(e.Operand)}
	case *plan.InList:
		return c.inList(e)
	case *plan.Quantified:
		return c.quantified(e)
	case *plan.Let:
		node := &letTest{binder: binder{bound: c.value(e.Value)}}
		defer c.bind(e.Column)()
		node.body = c.test(e.Body)
		return node
	}
	return &valueAsTruth{operand: c.value(e)}
}

// bind adds a column to the scope, and returns the function that removes it.
func (c *compiler) bind(column plan.Column) (unbind func()) {
	outer := c.scope
	c.scope = append(slices.Clip(outer), column)
	return func() { c.scope = outer }
}

func (c *compiler) column(column plan.Column) valueNode {
	for place := len(c.scope) - 1; place >= 0; place-- {
		if c.scope[place].ID == column.ID {
			c.reads = append(c.reads, place)
			return columnAt(place)
		}
	}
	if value, ok := c.env.Outer.lookup(column.ID); ok {
		return &constant{value: value}
	}
	return c.fail(sqlerr.Internal(`column "%s" (%d) is not in scope`, column.Name, column.ID))
}

func (c *compiler) call(e *plan.Call) valueNode {
	volatile := e.Func.Volatility == function.Volatile
	if volatile || isVariableWidth(e.Func.Result) || slices.ContainsFunc(e.Func.Args, isVariableWidth) {
		c.costly++
	}
	if !isVariableWidth(e.Func.Result) {
		return newCall(e.Func.NewKernel(c.env.Functions), c.values(e.Args), e.Func.Result, e.Pos, volatile)
	}
	pacer := c.pacing()
	node := newCall(e.Func.NewKernel(&pacer.functions), c.values(e.Args), e.Func.Result, e.Pos, volatile)
	node.pacer = pacer
	return node
}

func isVariableWidth(t types.Type) bool { return t.Array || t.HoldsBytes() }

func (c *compiler) subquery(e *plan.Subquery) valueNode {
	if c.env.Subqueries == nil {
		return c.fail(sqlerr.New(sqlerr.FeatureNotSupported, "cannot use a subquery here").At(e.Pos))
	}
	kernel, columns, err := c.env.Subqueries.Kernel(e, c.env)
	if err != nil {
		return c.fail(err)
	}
	c.costly++
	args := make([]valueNode, len(columns))
	for i, column := range columns {
		args[i] = c.column(column)
	}
	varies := len(args) > 0 || e.Test != nil && plan.IsVolatile(e.Test)
	node := newCall(kernel, args, e.Result, e.Pos, varies)
	if varies && isVariableWidth(e.Result) {
		node.pacer = c.pacing()
		node.kernel = node.pacer.slowlyAtFirst(kernel)
	}
	return node
}
