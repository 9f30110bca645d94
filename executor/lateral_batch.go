package executor

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// planLateralBatches returns the plan that runs a LATERAL query for a batch of left rows at once, or nil.
// The batch's result is held whole, so the query must give a bounded number of rows for each.
func planLateralBatches(right plan.Node, bound []plan.Column) *batchedPlan {
	if mostRows(right) == 0 || plan.HasVolatile(right) {
		return nil
	}
	p := newBatchedPlan(bound)
	lifted := p.lift(right)
	if lifted == nil {
		return nil
	}
	p.root = projection(lifted, plan.Refs(append([]plan.Column{outerNumber}, right.Columns()...)))
	return p
}

// mostRows returns a bound on the rows of a query, or zero if none is known.
func mostRows(node plan.Node) int32 {
	switch node := node.(type) {
	case *plan.Project:
		return mostRows(node.Input)
	case *plan.Filter:
		return mostRows(node.Input)
	case *plan.Aggregate:
		if len(node.Keys) == 0 {
			return 1
		}
	case *plan.Limit:
		limit, offset := joinLimit(node)
		return limit - offset
	}
	return 0
}

// lateralBatch is the result of a lateral join for some rows of the left batch at hand.
type lateralBatch struct {
	rows    *vector.Batch // a left row's number, then the right side's columns; nil if the batch goes row by row
	pairs   pairList      // the left rows in order, each with its places in rows
	taken   int           // how many of the pairs
	end     int           // of the left rows
	failed  bool
	account *memory.Account
}

// joinBatch tries to join the next rows of the left batch. After any failure it leaves this batch and the later ones to go
// row by row, which fails only where the query as written does.
func (c *lateralCursor) joinBatch() error {
	ready := &c.ready
	ready.rows, ready.end = nil, c.left.Len
	if c.batched == nil || ready.failed || c.run.Disabled.Has(batchedSubqueries) || c.left.Len < min(leastBatchedRows, c.run.BatchRows) {
		return nil
	}
	rows := vector.NewBatch(columnTypes(c.batched.root.Columns()))
	ready.end = min(c.row+max(rowsAtOnce(mostRows(c.right)), leastBatchedRows), c.left.Len)
	leftRows := firstRows(ready.end)[c.row:]
	err := c.run.readBatched(c.env.Context, c.batched, c.args.Cols, leftRows, func(batch *vector.Batch) error {
		return cmp.Or(rows.Append(batch), ready.account.Hold(rows.Footprint()))
	})
	if err != nil {
		ready.failed, ready.end = true, c.left.Len
		ready.account.Release()
		return c.env.Context.Err()
	}
	ready.rows, ready.taken = rows, 0
	ready.pair(leftRows, c.kind == plan.LeftJoin)
	return nil
}

func firstRows(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// pair lists the pairs in the order of the left rows, which a join that spilled did not keep.
func (b *lateralBatch) pair(leftRows []int32, padded bool) {
	numbers, places := b.rows.Cols[0].Data, firstRows(b.rows.Len)
	if !slices.IsSorted(numbers) {
		slices.SortStableFunc(places, func(i, j int32) int { return cmp.Compare(numbers[i], numbers[j]) })
	}
	b.pairs.truncate(0)
	for number, row := range leftRows {
		before := len(places)
		for len(places) > 0 && numbers[places[0]] == int64(number) {
			b.pairs.add(row, places[0])
			places = places[1:]
		}
		if padded && len(places) == before {
			b.pairs.add(row, vector.NoRow)
		}
	}
}

// takeReady sets origins and the right side's columns from the next pairs.
func (c *lateralCursor) takeReady() {
	ready := &c.ready
	from, to := ready.taken, min(ready.taken+c.run.BatchRows, len(ready.pairs.probe))
	c.origins = append(c.origins, ready.pairs.probe[from:to]...)
	ready.taken = to
	if to == len(ready.pairs.probe) {
		c.row = ready.end
	}
	if from == to {
		return
	}
	for i, column := range ready.rows.Cols[1:] {
		c.out.Cols[c.leftWidth+i].GatherOrNull(column, ready.pairs.build[from:to])
	}
}
