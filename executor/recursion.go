package executor

import (
	"errors"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/keyset"
)

// recursion passes rows on as they are made, so a reader that stops also stops a recursion that would not.
type recursion struct {
	run     *run
	node    *plan.Recursion
	account *memory.Account

	rows        *stream // of the seed or the current round; nil between rounds
	round       *scope
	work, added *vector.Batch
	seen        *keyset.Set // for UNION
	selector    selector
}

func (r *run) openRecursion(node *plan.Recursion) (source, error) {
	seed, err := r.openStream(node.Seed)
	if err != nil {
		return nil, err
	}
	columns := columnTypes(node.Output)
	c := &recursion{
		run: r, node: node, account: r.Memory.Account("a recursive query"), rows: seed,
		work: vector.NewBatch(columns), added: vector.NewBatch(columns), selector: selector{columns: node.Output},
	}
	if node.Distinct {
		c.seen = keyset.New(columns, r.Disabled)
	}
	return &serial{next: c.next, release: c.close}, nil
}

func (c *recursion) next() (*vector.Batch, error) {
	for {
		if c.rows == nil {
			if c.added.Len == 0 {
				return nil, nil
			}
			if err := c.startRound(); err != nil {
				return nil, err
			}
		}
		batch, err := c.rows.next()
		switch {
		case err != nil:
		case batch == nil:
			err = c.endRound()
		default:
			batch, err = c.admit(batch)
		}
		if err != nil || batch != nil {
			return batch, err
		}
	}
}

func (c *recursion) startRound() (err error) {
	ctx := c.run.env.Context
	if err := ctx.Err(); err != nil {
		return err
	}
	c.work, c.added = c.added, c.work
	c.added.Reset()
	c.round = c.run.scope.child()
	c.round.repeats, c.round.work, c.round.workRows = true, c.node.Work, c.work
	c.rows, err = c.run.within(ctx, c.round).openStream(c.node.Step)
	return err
}

func (c *recursion) endRound() (err error) {
	if c.rows != nil {
		err = c.rows.close()
	}
	if c.round != nil {
		err = errors.Join(err, c.round.close())
	}
	c.rows, c.round = nil, nil
	return err
}

// admit adds the new rows of a batch to the next round's work, and returns them.
func (c *recursion) admit(batch *vector.Batch) (*vector.Batch, error) {
	var held int64
	if c.seen != nil {
		_, fresh := c.seen.Insert(batch.Cols, batch.Len)
		batch = c.selector.gather(batch, fresh)
		if batch == nil {
			return nil, nil
		}
		held = keysFootprint(c.seen)
	}
	held += c.work.Footprint()
	if batch.Len == 1 {
		// One row may be of any size, and is about to exist twice.
		if err := c.account.Hold(held + c.added.Footprint() + 2*batch.UncodedWidth(0, 1)); err != nil {
			return nil, err
		}
	}
	if err := c.added.Append(batch); err != nil {
		return nil, err
	}
	return batch, c.account.Hold(held + rowsFootprint(c.added))
}

func (c *recursion) close() error {
	defer c.account.Release()
	return c.endRound()
}

func (r *run) openWorkScan(node *plan.WorkScan) (source, error) {
	for s := r.scope; s != nil; s = s.parent {
		if s.work == node.Work {
			return r.batchSource(s.workRows), nil
		}
	}
	return nil, sqlerr.Internal(`work table "%s" is not in scope`, node.Work.Name)
}
