package eval

import (
	"math/bits"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// searchedCase is CASE. Its last branch has no condition.
type searchedCase struct {
	conditions  []guardedTest
	results     []guardedValue
	open, taken vector.Bitmap
	blend       blender
}

func (c *compiler) searchedCase(e *plan.Case) valueNode {
	n := &searchedCase{
		conditions: make([]guardedTest, len(e.Whens)),
		results:    make([]guardedValue, len(e.Whens)+1),
		blend:      newBlender(e.Result),
	}
	for i, when := range e.Whens {
		n.conditions[i], n.results[i] = c.guardedTest(when.Condition), c.guardedValue(when.Result)
	}
	n.results[len(e.Whens)] = c.guardedValue(e.Else)
	return n
}

func (n *searchedCase) eval(batch *vector.Batch) (*vector.Vector, error) {
	n.open = allRows(n.open, batch.Len)
	n.blend.start(batch.Len)
	for i, open := 0, batch.Len; open > 0; i++ {
		n.taken = append(n.taken[:0], n.open...)
		if i < len(n.conditions) {
			t, err := n.conditions[i].test(batch, n.open, open)
			if err != nil {
				return nil, err
			}
			for w := range n.open {
				n.taken[w] &= t.yes[w]
				n.open[w] &^= t.yes[w]
			}
		}
		count := n.taken.Count()
		if count == 0 {
			continue
		}
		v, compact, err := n.results[i].eval(batch, n.taken, count)
		if err != nil || count == batch.Len {
			return n.blend.whole(v, err)
		}
		if err := n.blend.add(v, compact, n.taken); err != nil {
			return nil, err
		}
		open -= count
	}
	return n.blend.finish(), nil
}

type coalesce struct {
	operands []guardedValue
	open     vector.Bitmap
	blend    blender
}

func (c *compiler) coalesce(e *plan.Coalesce) valueNode {
	n := &coalesce{operands: make([]guardedValue, len(e.Operands)), blend: newBlender(e.Result)}
	for i, operand := range e.Operands {
		n.operands[i] = c.guardedValue(operand)
	}
	return n
}

func (n *coalesce) eval(batch *vector.Batch) (*vector.Vector, error) {
	n.open = allRows(n.open, batch.Len)
	n.blend.start(batch.Len)
	for i, open := 0, batch.Len; open > 0 && i < len(n.operands); i++ {
		operand := &n.operands[i]
		v, compact, err := operand.eval(batch, n.open, open)
		if err != nil || open == batch.Len && !v.HasNulls() {
			return n.blend.whole(v, err)
		}
		// Rows that are still NULL are added too: a later operand overwrites them.
		if err := n.blend.add(v, compact, n.open); err != nil {
			return nil, err
		}
		switch {
		case v.Nulls == nil:
			clear(n.open)
		case compact:
			for at, row := range operand.rows {
				if !v.Nulls[at] {
					n.open.Clear(int(row))
				}
			}
		default:
			for w := range n.open {
				n.open[w] &= flagWord(v.Nulls[w<<6:])
			}
		}
		open = n.open.Count()
	}
	return n.blend.finish(), nil
}

// blender assembles one vector from pieces that each cover some rows.
//
// A type whose lane is the whole value is written in place. For the others the pieces are appended to a pool,
// which gives them one heap and one scale, and gathered from there.
type blender struct {
	out, pool vector.Vector
	inPlace   bool
	origins   []int32 // for each row, its place in the pool
	rows      []int32
}

func newBlender(t types.Type) blender {
	return blender{out: vector.Vector{Type: t}, pool: vector.Vector{Type: t}, inPlace: t.OrdersAsInteger() || t.IsFloat()}
}

func (b *blender) start(rows int) {
	if b.inPlace {
		b.out.Resize(rows)
		return
	}
	b.pool.Reset()
	b.origins = vector.Sized(b.origins, rows)
}

// whole returns a piece that covers every row, under the result's type.
func (b *blender) whole(v *vector.Vector, err error) (*vector.Vector, error) {
	if err != nil || v.Type == b.out.Type {
		return v, err
	}
	b.pool.View(v, 0, v.Len())
	return &b.pool, nil
}

// add takes the given rows from v, which holds only those if it is compact.
func (b *blender) add(v *vector.Vector, compact bool, rows vector.Bitmap) error {
	if b.inPlace && !compact {
		b.overlay(v, rows)
		return nil
	}
	b.rows = rows.AppendRows(b.rows[:0])
	if b.inPlace {
		b.scatter(v)
		return nil
	}
	first := int32(b.pool.Len())
	if v.Const {
		for _, row := range b.rows {
			b.origins[row] = first
		}
		return b.pool.AppendRange(v, 0, 1)
	}
	for i, row := range b.rows {
		b.origins[row] = first + int32(i)
	}
	if compact {
		return b.pool.Append(v)
	}
	return b.pool.AppendRows(v, b.rows)
}

func (b *blender) overlay(v *vector.Vector, rows vector.Bitmap) {
	out, in := b.out.Data, v.Data
	for w, word := range rows {
		for ; word != 0; word &= word - 1 {
			row := w<<6 + bits.TrailingZeros64(word)
			out[row] = in[row]
		}
	}
	if v.Nulls == nil && b.out.Nulls == nil {
		return
	}
	nulls := b.out.EnsureNulls()
	for w, word := range rows {
		for ; word != 0; word &= word - 1 {
			row := w<<6 + bits.TrailingZeros64(word)
			nulls[row] = v.IsNull(row)
		}
	}
}

func (b *blender) scatter(v *vector.Vector) {
	for i, row := range b.rows {
		b.out.Data[row] = v.Data[i]
	}
	if v.Nulls == nil && b.out.Nulls == nil {
		return
	}
	nulls := b.out.EnsureNulls()
	for i, row := range b.rows {
		nulls[row] = v.IsNull(i)
	}
}

func (b *blender) finish() *vector.Vector {
	if !b.inPlace {
		b.out.Gather(&b.pool, b.origins)
	}
	return &b.out
}
