// Package eval computes expressions over batches. It is not supported API.
//
// An expression compiles to a tree of two kinds of node: one yields a vector, the other the bitmaps of a
// three-valued truth. Each node keeps its buffers, so a compiled tree belongs to one goroutine.
package eval

import (
	"context"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// Env is what an expression may read besides its input. It is read-only. Only Context and Functions are required.
type Env struct {
	Context    context.Context
	Functions  *function.Env
	Memory     *memory.Budget
	Disabled   shortcut.Set
	Outer      *Bindings
	Subqueries SubqueryRunner
}

// Bindings holds values of the current rows of enclosing queries, innermost first.
type Bindings struct {
	Columns []plan.Column
	Values  []vector.Value
	Outer   *Bindings
}

func (b *Bindings) lookup(id plan.ColumnID) (vector.Value, bool) {
	for ; b != nil; b = b.Outer {
		for i, column := range b.Columns {
			if column.ID == id {
				return b.Values[i], true
			}
		}
	}
	return vector.Value{}, false
}

// SubqueryRunner runs the plans inside expressions.
type SubqueryRunner interface {
	// Kernel returns a subquery as a function of the columns that it reads from outside itself.
	Kernel(subquery *plan.Subquery, env *Env) (kernel function.Kernel, args []plan.Column, err error)
}

// Expr is a compiled expression.
type Expr struct{ root valueNode }

// Compile prepares e for batches of the given columns. It evaluates nothing.
func Compile(e plan.Expr, input []plan.Column, env *Env) (*Expr, error) {
	c := compiler{env: env, scope: input}
	compiled := &Expr{root: c.value(e)}
	return compiled, c.err
}

// Eval computes a value for each row. The result is valid until the next call, and while batch is unchanged.
func (e *Expr) Eval(batch *vector.Batch) (*vector.Vector, error) { return e.root.eval(batch) }

// List is several compiled expressions over one input.
type List struct {
	roots []valueNode
	out   vector.Batch
}

// CompileList is Compile for several expressions.
func CompileList(exprs []plan.Expr, input []plan.Column, env *Env) (*List, error) {
	c := compiler{env: env, scope: input}
	list := &List{roots: c.values(exprs), out: vector.Batch{Cols: make([]*vector.Vector, len(exprs))}}
	return list, c.err
}

// Eval computes a column for each expression. The result is valid until the next call, and while batch is unchanged.
func (l *List) Eval(batch *vector.Batch) (*vector.Batch, error) {
	l.out.Len = batch.Len
	if err := evalAll(l.roots, batch, l.out.Cols); err != nil {
		return nil, err
	}
	return &l.out, nil
}

// Condition is a compiled boolean expression.
type Condition struct{ root testNode }

// CompileCondition is Compile for an expression of which only the truth is wanted.
func CompileCondition(e plan.Expr, input []plan.Column, env *Env) (*Condition, error) {
	c := compiler{env: env, scope: input}
	compiled := &Condition{root: c.test(e)}
	return compiled, c.err
}

// Test returns the rows for which the condition is true. The bitmap is the caller's to change until the next call.
func (c *Condition) Test(batch *vector.Batch) (vector.Bitmap, error) {
	result, err := c.root.test(batch)
	if err != nil {
		return nil, err
	}
	return result.yes, nil
}

// Constant computes an expression that reads no input column.
func Constant(e plan.Expr, env *Env) (vector.Value, error) {
	if constant, ok := e.(*plan.Const); ok {
		return constant.Value, nil
	}
	compiled, err := Compile(e, nil, env)
	if err != nil {
		return vector.Value{}, err
	}
	result, err := compiled.Eval(&vector.Batch{Len: 1})
	if err != nil {
		return vector.Value{}, err
	}
	value := result.Value(0)
	value.Type = e.Type()
	return value, nil
}
