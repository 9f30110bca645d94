package executor

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// planLateralBatches returns the plan that runs a LATERAL query for a batch of left rows at once, or nil.
// The batch's result is held whole, so the query must give few rows for each.
func planLateralBatches(right plan.Node, bound []plan.Column) *batchedPlan {
	if !givesFewRows(right) || plan.HasVolatile(right) {
		return nil
	}
	p := newBatchedPlan(bound)
	lifted := p.lift(right)
	if lifted == nil {
		return nil
	}
	p.root = projection(lifted, columnRefs(append([]plan.Column{outerNumber}, right.Columns()...)))
	return p
}

func givesFewRows(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Project:
		return givesFewRows(node.Input)
	case *plan.Filter:
		return givesFewRows(node.Input)
	case *plan.Aggregate:
		return len(node.Keys) == 0
	case *plan.Limit:
		limit, _ := smallLimit(node)
		return limit > 0
	}
	return false
}

// lateralBatch is the result of a lateral join for the left batch at hand.
type lateralBatch struct {
	rows    *vector.Batch // a left row's number, then the right side's columns; nil if the batch goes row by row
	pairs   pairList      // the left rows in order, each with its places in rows
	taken   int           // how many of the pairs
	failed  bool
	account *memory.Account
}

// joinBatch tries to join all of the left batch. After any failure it leaves this batch and the later ones to go
// row by row, which fails only where the query as written does.
func (c *lateralCursor) joinBatch() error {
	ready := &c.ready
	ready.rows = nil
	if c.batched == nil || ready.failed || c.run.Disabled.Has(batchedSubqueries) || c.left.Len < min(leastBatchedRows, c.run.BatchRows) {
		return nil
	}
	rows := vector.NewBatch(columnTypes(c.batched.root.Columns()))
	err := c.run.readBatched(c.env.Context, c.batched, c.args.Cols, firstRows(c.left.Len), func(batch *vector.Batch) error {
		return cmp.Or(rows.Append(batch), ready.account.Hold(rows.Footprint()))
	})
	if err != nil {
		ready.failed = true
		ready.account.Release()
		return c.env.Context.Err()
	}
	ready.rows, ready.taken = rows, 0
	ready.pair(c.left.Len, c.kind == plan.LeftJoin)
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
func (b *lateralBatch) pair(leftRows int, padded bool) {
	numbers, places := b.rows.Cols[0].Data, firstRows(b.rows.Len)
	if !slices.IsSorted(numbers) {
		slices.SortStableFunc(places, func(i, j int32) int { return cmp.Compare(numbers[i], numbers[j]) })
	}
	b.pairs.truncate(0)
	for row := range int32(leftRows) {
		before := len(places)
		for len(places) > 0 && numbers[places[0]] == int64(row) {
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
		c.row = c.left.Len
	}
	if from == to {
		return
	}
	for i, column := range ready.rows.Cols[1:] {
		c.out.Cols[c.leftWidth+i].GatherOrNull(column, ready.pairs.build[from:to])
	}
}
