package executor

import (
	"errors"
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// lateralPlan is the right side of a lateral join under the join's condition, and the left columns that it reads.
type lateralPlan struct {
	right   plan.Node
	bound   []plan.Column
	places  []int
	batched *batchedPlan // or nil
}

func planLateral(node *plan.Join) *lateralPlan {
	p, left := &lateralPlan{right: node.Right}, node.Left.Columns()
	if node.Condition != nil {
		p.right = &plan.Filter{Input: node.Right, Condition: node.Condition}
	}
	p.bound = slices.DeleteFunc(plan.OuterColumns(p.right), func(column plan.Column) bool { return placeOf(column, left) < 0 })
	p.places = placesOf(p.bound, left)
	if node.Kind == plan.InnerJoin || node.Kind == plan.LeftJoin {
		p.batched = planLateralBatches(p.right, p.bound)
	}
	return p
}

// openLateral opens the right side once for each left row, or for each batch of them.
func (r *run) openLateral(node *plan.Join) (source, error) {
	p := prepared(r, node, func() *lateralPlan { return planLateral(node) })
	var mutex sync.Mutex
	var cursors []*lateralCursor
	src, err := r.openWrapped(node.Left, func(input rowsource.Cursor, env *eval.Env) (rowsource.Cursor, error) {
		c := &lateralCursor{
			Cursor: input, lateralPlan: p, run: r, env: env, kind: node.Kind,
			leftWidth: len(node.Left.Columns()), out: vector.NewBatch(columnTypes(node.Columns())),
		}
		c.ready.account = r.Memory.Account("a LATERAL join")
		mutex.Lock()
		defer mutex.Unlock()
		cursors = append(cursors, c)
		return c, nil
	})
	if err != nil {
		return nil, err
	}
	return &closing{src, func() (err error) {
		for _, c := range cursors {
			err = errors.Join(err, c.closeRight())
			c.ready.account.Release()
		}
		return err
	}}, nil
}

type lateralCursor struct {
	rowsource.Cursor
	*lateralPlan
	run       *run
	env       *eval.Env
	kind      plan.JoinKind
	leftWidth int

	left    *vector.Batch
	args    vector.Batch
	row     int
	rows    *boundRows // of the current row; nil between rows
	matched bool
	ready   lateralBatch
	origins []int32
	out     *vector.Batch
}

func (c *lateralCursor) Next() (*vector.Batch, error) {
	c.out.Reset()
	for c.origins = c.origins[:0]; len(c.origins) == 0; {
		if c.left == nil || c.row == c.left.Len {
			var err error
			c.left, err = c.Cursor.Next()
			if err != nil || c.left == nil {
				return nil, err
			}
			c.row = 0
			c.ready.end = 0
			pick(&c.args, c.left, c.places)
		}
		if c.row == c.ready.end {
			if err := c.joinBatch(); err != nil {
				return nil, err
			}
		}
		if c.ready.rows != nil {
			c.takeReady()
			continue
		}
		for c.row < c.left.Len && len(c.origins) < c.run.BatchRows {
			if err := c.step(); err != nil {
				return nil, err
			}
		}
	}
	for i, column := range c.left.Cols {
		c.out.Cols[i].Gather(column, c.origins)
	}
	c.out.Len = len(c.origins)
	return c.out, nil
}

// step takes one batch of the current row's partners.
func (c *lateralCursor) step() (err error) {
	if c.rows == nil {
		c.rows, err = c.run.openBound(c.env.Context, c.right, c.bound, c.args.Cols, c.row)
		if err != nil {
			return err
		}
		c.matched = false
	}
	batch, err := c.rows.next()
	if err != nil {
		return err
	}
	c.matched = c.matched || batch != nil
	right := vector.Batch{Cols: c.out.Cols[c.leftWidth:]}
	if batch != nil && c.kind != plan.SemiJoin && c.kind != plan.AntiJoin {
		for range batch.Len {
			c.origins = append(c.origins, int32(c.row))
		}
		return right.Append(batch)
	}
	if c.matched && c.kind == plan.SemiJoin || !c.matched && (c.kind == plan.AntiJoin || c.kind == plan.LeftJoin) {
		c.origins = append(c.origins, int32(c.row))
		for _, column := range right.Cols {
			column.AppendNulls(1)
		}
	}
	c.row++
	return c.closeRight()
}

func (c *lateralCursor) closeRight() error {
	rows := c.rows
	c.rows = nil
	if rows == nil {
		return nil
	}
	return rows.close()
}
