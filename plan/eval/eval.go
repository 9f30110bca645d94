// Package eval computes expressions over batches. It is not supported API.
//
// An expression compiles to a tree of two kinds of node: one yields a vector, the other the bitmaps of a
// three-valued truth. Each node keeps its buffers, so a compiled tree belongs to one goroutine.
package eval

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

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
type Expr struct{ list *List }

// Compile prepares e for batches of the given columns. It evaluates nothing.
func Compile(e plan.Expr, input []plan.Column, env *Env) (*Expr, error) {
	list, err := CompileList([]plan.Expr{e}, input, env)
	return &Expr{list}, err
}

// Eval computes a value for each row. The result is valid until the next call, and while batch is unchanged.
func (e *Expr) Eval(batch *vector.Batch) (*vector.Vector, error) {
	if e.list.pacer == nil {
		return e.list.roots[0].eval(batch)
	}
	results, err := e.list.Eval(batch)
	if err != nil {
		return nil, err
	}
	return results.Cols[0], nil
}

// List is several compiled expressions over one input.
type List struct {
	env   *Env
	roots []valueNode
	// last are the volatile roots of a list with a pacer. They wait until the others have succeeded,
	// so that starting again with fewer rows draws no serial number twice.
	last   []int
	pacer  *pacer
	out    vector.Batch
	joined *vector.Batch
}

// CompileList is Compile for several expressions.
func CompileList(exprs []plan.Expr, input []plan.Column, env *Env) (*List, error) {
	c := compiler{env: env, scope: input}
	list := &List{env: env, roots: c.values(exprs), out: vector.Batch{Cols: make([]*vector.Vector, len(exprs))}}
	list.pacer = c.finish()
	for i, e := range exprs {
		if list.pacer != nil && plan.IsVolatile(e) {
			list.last = append(list.last, i)
		}
	}
	return list, c.err
}

// EvalSome is Eval for the rows from row from on, but of wide values it computes only as many as make a batch.
func (l *List) EvalSome(batch *vector.Batch, from int) (*vector.Batch, error) {
	var err error
	if l.pacer == nil {
		l.out.Len, err = batch.Len, evalAll(l.roots, batch, l.out.Cols)
	} else {
		l.out.Len, err = l.pacer.step(batch, from, l.evalPiece)
	}
	if err != nil {
		return nil, err
	}
	return &l.out, nil
}

func (l *List) evalPiece(piece *vector.Batch) (err error) {
	for i, root := range l.roots {
		if err == nil && !slices.Contains(l.last, i) {
			l.out.Cols[i], err = root.eval(piece)
		}
	}
	for _, i := range l.last {
		if err == nil {
			l.out.Cols[i], err = l.roots[i].eval(piece)
		}
	}
	return err
}

// Eval computes a column for each expression. The result is valid until the next call, and while batch is unchanged.
func (l *List) Eval(batch *vector.Batch) (*vector.Batch, error) {
	piece, err := l.EvalSome(batch, 0)
	if err != nil || piece.Len == batch.Len {
		return piece, err
	}
	if l.joined == nil {
		l.joined = vector.NewBatch(piece.Types())
	}
	l.joined.Reset()
	account := l.env.Memory.Account("a function's result")
	defer account.Release()
	for {
		if err := cmp.Or(l.joined.Append(piece), account.Hold(l.joined.Footprint()), l.env.Context.Err()); err != nil {
			return nil, err
		}
		if l.joined.Len == batch.Len {
			return l.joined, nil
		}
		piece, err = l.EvalSome(batch, l.joined.Len)
		if err != nil {
			return nil, err
		}
	}
}

// Condition is a compiled boolean expression.
type Condition struct {
	env    *Env
	root   testNode
	pacer  *pacer
	piece  *truth
	joined vector.Bitmap
}

// CompileCondition is Compile for an expression of which only the truth is wanted.
func CompileCondition(e plan.Expr, input []plan.Column, env *Env) (*Condition, error) {
	c := compiler{env: env, scope: input}
	compiled := &Condition{env: env, root: c.test(e)}
	compiled.pacer = c.finish()
	return compiled, c.err
}

// Test returns the rows for which the condition is true. The bitmap is the caller's to change until the next call.
func (c *Condition) Test(batch *vector.Batch) (vector.Bitmap, error) {
	if c.pacer != nil {
		return c.testInPieces(batch)
	}
	if err := c.testPiece(batch); err != nil {
		return nil, err
	}
	return c.piece.yes, nil
}

func (c *Condition) testPiece(piece *vector.Batch) (err error) {
	c.piece, err = c.root.test(piece)
	return err
}

func (c *Condition) testInPieces(batch *vector.Batch) (vector.Bitmap, error) {
	c.joined = vector.Sized(c.joined, vector.BitmapWords(batch.Len))
	clear(c.joined)
	for from := 0; from < batch.Len; {
		n, err := c.pacer.step(batch, from, c.testPiece)
		if err != nil {
			return nil, err
		}
		if n == batch.Len {
			return c.piece.yes, nil
		}
		if err := c.env.Context.Err(); err != nil {
			return nil, err
		}
		for row := range n {
			if c.piece.yes.Has(row) {
				c.joined.Set(from + row)
			}
		}
		from += n
	}
	return c.joined, nil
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
	if result.Type.Array {
		// Each element becomes a Value, which is far larger than its lane.
		if err := env.Functions.Reserve((result.Data[0] & vector.MaxLength) * int64(unsafe.Sizeof(vector.Value{}))); err != nil {
			return vector.Value{}, err
		}
	}
	value := result.Value(0)
	value.Type = e.Type()
	return value, nil
}
