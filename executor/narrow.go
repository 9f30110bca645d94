package executor

import (
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// narrowed cuts the batches of an operator that can repeat one long text or array in many rows, as a join does.
// Those rows share the value, but a sort or a writer above would make a copy for each.
func (r *run) narrowed(node plan.Node, src source) source {
	switch node.(type) {
	case *plan.Join, *plan.Expand, *plan.Project, *plan.Window, *plan.Recognize, *plan.Aggregate:
	default:
		return src
	}
	room := vector.BatchBytes(r.Memory.Limit())
	return &wrapped{src, func(input rowsource.Cursor, _ *eval.Env) (rowsource.Cursor, error) {
		return &narrowCursor{Cursor: input, room: room}, nil
	}}
}

type narrowCursor struct {
	rowsource.Cursor
	room  int64
	input *vector.Batch // nil once all of it has been passed on
	from  int
	pace  int // the rows of the last piece
	view  *vector.Batch
}

func (c *narrowCursor) Next() (*vector.Batch, error) {
	if c.input == nil {
		batch, err := c.Cursor.Next()
		if err != nil || batch == nil || c.fits(batch, 0, batch.Len) {
			return batch, err
		}
		c.input, c.from, c.pace = batch, 0, batch.Len
	}
	c.pace = min(2*c.pace, c.input.Len-c.from)
	for !c.fits(c.input, c.from, c.from+c.pace) {
		c.pace /= 2
	}
	c.cut(c.from, c.from+c.pace)
	c.from += c.pace
	if c.from == c.input.Len {
		c.input = nil
	}
	return c.view, nil
}

func (c *narrowCursor) fits(batch *vector.Batch, from, to int) bool {
	return to-from <= 1 || batch.UncodedWidth(from, to) <= c.room
}

func (c *narrowCursor) cut(from, to int) {
	if c.view == nil {
		c.view = vector.NewBatch(c.input.Types())
	}
	for i, column := range c.input.Cols {
		// A column that the reader does not want is empty.
		if column.Len() == c.input.Len {
			c.view.Cols[i].View(column, from, to)
		} else {
			c.view.Cols[i].Reset()
		}
	}
	c.view.Len = to - from
}
