package eval

import (
	"context"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// quantified is ANY over an array. ALL is computed as the negated ANY of the negated test.
// It pairs rows with their elements, and tests a batch of pairs at a time.
type quantified struct {
	ctx   context.Context
	all   bool
	array valueNode
	guard guard
	body  testNode

	owners, places []int32
	elements       vector.Vector
	pairs          vector.Batch
	out            truth
}

func (c *compiler) quantified(e *plan.Quantified) testNode {
	if lookUp := c.arrayMembership(e); lookUp != nil {
		return lookUp
	}
	q := &quantified{ctx: c.env.Context, all: e.All, array: c.value(e.Array), elements: vector.Vector{Type: e.Element.Type}}
	c.costly++
	defer c.bind(e.Element)()
	q.guard = c.guarding(func() { q.body = c.test(e.Test) })
	return q
}

func (q *quantified) test(batch *vector.Batch) (*truth, error) {
	arrays, err := q.array.eval(batch)
	if err != nil {
		return nil, err
	}
	out := q.out.fill(batch.Len, false)
	out.forget(arrays.Nulls)
	q.owners, q.places = q.owners[:0], q.places[:0]
	for row, span := range arrays.Data {
		if arrays.IsNull(row) {
			continue
		}
		for place, end := vector.SpanBounds(span); place < end && !out.yes.Has(row); place++ {
			q.owners, q.places = append(q.owners, int32(row)), append(q.places, int32(place))
			if len(q.owners) < vector.DefaultBatchRows {
				continue
			}
			if err := q.testPairs(batch, arrays.Elems); err != nil {
				return nil, err
			}
		}
	}
	if err := q.testPairs(batch, arrays.Elems); err != nil {
		return nil, err
	}
	if q.all {
		out.negate()
	}
	return out, nil
}

func (q *quantified) testPairs(batch *vector.Batch, elements *vector.Vector) error {
	if len(q.owners) == 0 {
		return nil
	}
	q.elements.Gather(elements, q.places)
	q.pairs.Cols = append(append(q.pairs.Cols[:0], q.guard.gather(batch, q.owners).Cols...), &q.elements)
	q.pairs.Len = len(q.owners)
	t, err := q.body.test(&q.pairs)
	if err != nil {
		return err
	}
	if q.all {
		t.negate()
	}
	for i, row := range q.owners {
		if !t.no.Has(i) {
			q.out.no.Clear(int(row))
		}
		if t.yes.Has(i) {
			q.out.yes.Set(int(row))
		}
	}
	q.owners, q.places = q.owners[:0], q.places[:0]
	return q.ctx.Err()
}
