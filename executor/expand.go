package executor

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

func (r *run) openExpand(node *plan.Expand) (source, error) {
	if p, ok := r.loneProgression(node); ok {
		return r.progressionSource(node, p), nil
	}
	return r.openWrapped(node.Input, func(input rowsource.Cursor, env *eval.Env) (rowsource.Cursor, error) {
		c := &expandCursor{Cursor: input, env: env, batchRows: r.BatchRows, out: vector.NewBatch(columnTypes(node.Columns()))}
		c.inputWidth = len(node.Input.Columns())
		for _, call := range node.Calls {
			args, err := eval.CompileList(call.Args, node.Input.Columns(), env)
			if err != nil {
				return nil, err
			}
			c.calls = append(c.calls, setCall{args: args, generator: newGenerator(call, env.Functions)})
		}
		return c, nil
	})
}

// loneProgression recognises one series of evenly spaced integers or times, any stretch of which can be made on its own.
// It leaves errors to the general path.
func (r *run) loneProgression(node *plan.Expand) (progression, bool) {
	values, ok := node.Input.(*plan.Values)
	if !ok || len(values.Rows) != 1 || len(values.Output) > 0 || len(node.Calls) != 1 {
		return progression{}, false
	}
	call := node.Calls[0]
	if call.Func != plan.GenerateSeries || !call.Output.Type.OrdersAsInteger() || slices.ContainsFunc(call.Args, plan.IsVolatile) {
		return progression{}, false
	}
	var args [3]vector.Value
	for i, arg := range call.Args {
		var err error
		args[i], err = eval.Constant(arg, &r.env)
		if err != nil || args[i].Null {
			return progression{}, false
		}
	}
	step, even := evenStep(call.Output.Type, args[2], r.Functions)
	if !even || step == 0 {
		return progression{}, false
	}
	p := newProgression(args[0].Lane, args[1].Lane, step)
	return p, p.count < math.MaxInt64 && (call.Output.Type.IsInteger() || isFinite(args[0].Lane, args[1].Lane))
}

// estimateSeries returns the rows of a series between constants, or zero.
func (r *run) estimateSeries(node *plan.Expand) int64 {
	if slices.ContainsFunc(plan.Exprs(node), func(e plan.Expr) bool { _, ok := e.(*plan.Const); return !ok }) {
		return 0
	}
	if p, ok := r.loneProgression(node); ok {
		return int64(p.count)
	}
	return 0
}

func (r *run) progressionSource(node *plan.Expand, p progression) source {
	return r.newRowRange(int(p.count), func() rangeReader {
		out := vector.NewBatch(columnTypes(node.Columns()))
		return func(from, to int) (*vector.Batch, error) {
			out.Reset()
			out.Len = to - from
			appendProgression(out.Cols[0], p.next+int64(from)*p.step, p.step, out.Len)
			if node.Ordinality != nil {
				appendProgression(out.Cols[1], int64(from)+1, 1, out.Len)
			}
			return out, nil
		}
	})
}

type setCall struct {
	args      *eval.List
	values    *vector.Batch
	generator generator
	idle      bool // the call has no more values for the current row
}

type expandCursor struct {
	rowsource.Cursor
	env        *eval.Env
	calls      []setCall
	batchRows  int
	inputWidth int

	whole   *vector.Batch // the input's batch, until all of it has been taken
	taken   int
	input   *vector.Batch // as many of its rows as the first call's arguments have room for
	row     int
	emitted int64 // for the current row
	origins []int32
	out     *vector.Batch
}

func (c *expandCursor) Next() (*vector.Batch, error) {
	c.origins = c.origins[:0]
	for _, column := range c.out.Cols[c.inputWidth:] {
		column.Reset()
	}
	for len(c.origins) == 0 {
		if err := c.env.Context.Err(); err != nil {
			return nil, err
		}
		if c.input == nil || c.row == c.input.Len {
			if err := c.advance(); err != nil || c.input == nil {
				return nil, err
			}
		}
		for c.row < c.input.Len && len(c.origins) < c.batchRows {
			if err := c.expandRow(c.batchRows - len(c.origins)); err != nil {
				return nil, err
			}
		}
	}
	for i, column := range c.input.Cols {
		c.out.Cols[i].Gather(column, c.origins)
	}
	c.out.Len = len(c.origins)
	return c.out, nil
}

func (c *expandCursor) advance() (err error) {
	c.row, c.input = 0, nil
	if c.whole == nil || c.taken == c.whole.Len {
		c.taken = 0
		c.whole, err = c.Cursor.Next()
		if err != nil || c.whole == nil {
			return err
		}
	}
	first := &c.calls[0]
	first.values, err = first.args.EvalSome(c.whole, c.taken)
	if err != nil {
		return err
	}
	c.input = c.whole
	if n := first.values.Len; n < c.whole.Len {
		c.input = vector.NewBatch(c.whole.Types())
		c.input.View(c.whole, c.taken, c.taken+n)
	}
	c.taken += c.input.Len
	for i := 1; i < len(c.calls) && err == nil; i++ {
		c.calls[i].values, err = c.calls[i].args.Eval(c.input)
	}
	return err
}

// expandRow adds at most room rows for the current input row, and moves on if it has no more.
func (c *expandCursor) expandRow(room int) error {
	first, added, outputs := len(c.origins), 0, c.out.Cols[c.inputWidth:]
	for i := range c.calls {
		if err := c.calls[i].generate(outputs[i], c.row, c.emitted == 0, room); err != nil {
			return err
		}
		added = max(added, outputs[i].Len()-first)
	}
	for _, output := range outputs[:len(c.calls)] {
		if short := first + added - output.Len(); short > 0 {
			output.AppendNulls(short)
		}
	}
	if len(outputs) > len(c.calls) {
		appendProgression(outputs[len(c.calls)], c.emitted+1, 1, added)
	}
	for range added {
		c.origins = append(c.origins, int32(c.row))
	}
	c.emitted += int64(added)
	if added < room {
		c.row, c.emitted = c.row+1, 0
	}
	return nil
}

func (c *setCall) generate(out *vector.Vector, row int, isFirst bool, room int) error {
	if isFirst {
		c.idle = slices.ContainsFunc(c.values.Cols, func(arg *vector.Vector) bool { return arg.IsNull(row) })
		if !c.idle {
			if err := c.generator.start(c.values.Cols, row); err != nil {
				return err
			}
		}
	}
	if c.idle {
		return nil
	}
	return c.generator.appendTo(out, room)
}
