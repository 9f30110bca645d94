package eval

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
)

// Nobody knows how wide a text or an array will be before it is computed: a batch of repeat('x', n) may take 4 kB or 4 TB.
// So a kernel claims room before it makes much. If it is working on several rows, and they would exceed the bytes of
// a batch, the claim is refused, and the expression starts again on fewer rows. A single row is charged to the budget.

var errTooWide = sqlerr.Internal("a batch is too wide")

// pacer chooses how many rows a compiled expression computes at a time. One without texts or arrays needs none.
type pacer struct {
	functions function.Env // whose claims come here
	account   *memory.Account
	room      int64 // for the result of one kernel over several rows
	pace      int   // the most rows of a piece; zero for whole batches
	input     guard

	// These describe the piece that is being computed.
	shrinks bool  // it has more than one row
	several bool  // and so has the kernel at work
	refused bool  // a claim has failed that fewer rows may meet
	widest  int64 // of the claims
	made    int64 // the bytes of large results
}

// pacing returns the expression's pacer, after making it if there is none.
func (c *compiler) pacing() *pacer {
	if c.pacer == nil {
		budget := c.env.Functions.Memory
		c.pacer = &pacer{functions: *c.env.Functions, account: budget.Account("a function's result"), room: vector.BatchBytes(budget.Limit())}
		c.pacer.functions.Claim = c.pacer.claim
	}
	return c.pacer
}

// finish returns the pacer of what has been compiled, or nil.
func (c *compiler) finish() *pacer {
	if c.pacer != nil {
		c.pacer.input.reads = c.reads
	}
	return c.pacer
}

func (p *pacer) claim(bytes int64) error {
	p.widest = max(p.widest, bytes)
	switch {
	case bytes <= p.room:
		return nil
	case p.several:
		p.refused = true
		return errTooWide
	}
	return p.account.Hold(p.made + bytes)
}

// apply runs a kernel whose result is a text or an array. Most such results are no wider than the arguments together.
func (p *pacer) apply(kernel function.Kernel, args []*vector.Vector, n int, out *vector.Vector) error {
	var width int64
	for _, arg := range args {
		width += arg.Width(0, n)
	}
	p.several = p.shrinks && n > 1
	if p.several {
		if err := p.claim(width); err != nil {
			return err
		}
	}
	if err := kernel(args, n, out); err != nil {
		return err
	}
	p.widest = max(p.widest, madeBytes(out))
	return p.keep(out)
}

// madeBytes returns the size of a kernel's texts or elements. A result that only borrows from an argument costs nothing.
func madeBytes(out *vector.Vector) int64 {
	size := int64(len(out.Bytes))
	if out.Elems != nil {
		size = out.Elems.Footprint()
	}
	return min(size, out.Footprint())
}

// keep charges a large result until the piece has been computed. Without a pacer there is none.
func (p *pacer) keep(out *vector.Vector) error {
	if p == nil || madeBytes(out) <= p.room {
		return nil
	}
	p.made += madeBytes(out)
	return p.account.Hold(p.made)
}

// slowlyAtFirst paces a subquery, which claims no room and cannot be tried again, by the width of its results so far.
func (p *pacer) slowlyAtFirst(subquery function.Kernel) function.Kernel {
	const firstPace = 16
	p.pace = firstPace
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if err := subquery(args, n, out); err != nil {
			return err
		}
		p.widest = max(p.widest, out.Width(0, n))
		return nil
	}
}

// step gives compute as many of a batch's rows as fit, beginning with row from, and returns how many those were.
func (p *pacer) step(batch *vector.Batch, from int, compute func(*vector.Batch) error) (int, error) {
	defer p.account.Release()
	for {
		n := batch.Len - from
		if p.pace > 0 {
			n = min(n, p.pace)
		}
		p.shrinks, p.refused, p.widest, p.made = n > 1, false, 0, 0
		err := compute(p.piece(batch, from, n))
		switch {
		case err != nil && !p.refused:
			return 0, err
		case p.widest > p.room:
			p.pace = max(int(int64(n)*p.room/p.widest/2), 1)
		case p.widest < p.room/4 && n == p.pace:
			p.pace *= 2
		}
		if err == nil {
			return n, nil
		}
	}
}

// piece returns n rows of the columns that the expression reads.
func (p *pacer) piece(batch *vector.Batch, from, n int) *vector.Batch {
	if n == batch.Len {
		return batch
	}
	p.input.rows = vector.Sized(p.input.rows, n)
	for i := range p.input.rows {
		p.input.rows[i] = int32(from + i)
	}
	return p.input.gather(batch, p.input.rows)
}
