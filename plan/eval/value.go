package eval

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func evalAll(nodes []valueNode, batch *vector.Batch, results []*vector.Vector) (err error) {
	for i, node := range nodes {
		results[i], err = node.eval(batch)
		if err != nil {
			return err
		}
	}
	return nil
}

// columnAt reads a column by its place in the batch.
type columnAt int

func (c columnAt) eval(batch *vector.Batch) (*vector.Vector, error) { return batch.Cols[c], nil }

// constant fills its lanes once, for the longest batch so far.
type constant struct {
	value  vector.Value
	filled *vector.Vector
	prefix *vector.Vector
}

func (c *constant) eval(batch *vector.Batch) (*vector.Vector, error) { return c.repeated(batch.Len) }

func (c *constant) repeated(n int) (*vector.Vector, error) {
	if c.filled == nil || c.filled.Len() < n {
		if c.filled == nil {
			c.filled = &vector.Vector{Type: c.value.Type}
		}
		if err := c.filled.Fill(c.value, n); err != nil {
			c.filled = nil
			return nil, err
		}
		c.prefix = nil
	}
	switch {
	case c.filled.Len() == n:
		return c.filled, nil
	case c.prefix == nil:
		c.prefix = c.filled.Slice(0, n)
	case c.prefix.Len() != n:
		c.prefix.View(c.filled, 0, n)
	}
	return c.prefix, nil
}

// sharedConstant repeats the one row of a vector. As a Value, a long text would be copied, and a long array
// would take ten times the memory.
type sharedConstant struct {
	value *vector.Vector
	zeros []int32
	out   vector.Vector
}

func (c *sharedConstant) eval(batch *vector.Batch) (*vector.Vector, error) {
	if c.out.Len() != batch.Len || !c.out.Const {
		c.zeros = vector.Sized(c.zeros, batch.Len)
		c.out.Gather(c.value, c.zeros)
		c.out.Const = true
	}
	return &c.out, nil
}

// longText is the length from which a constant is shared rather than copied.
const longText = 64 << 10

// call applies a kernel.
type call struct {
	kernel  function.Kernel
	args    []valueNode
	vectors []*vector.Vector
	out     vector.Vector
	pos     sqlerr.Pos
	pacer   *pacer // nil if the result has a fixed width

	// A call of constants is computed for one row, when a row first needs it.
	isConstant bool
	folded     valueNode
}

func newCall(kernel function.Kernel, args []valueNode, result types.Type, pos sqlerr.Pos, volatile bool) *call {
	c := &call{
		kernel: kernel, args: args, vectors: make([]*vector.Vector, len(args)),
		out: vector.Vector{Type: result}, pos: pos, isConstant: !volatile,
	}
	for _, arg := range args {
		c.isConstant = c.isConstant && isConstant(arg)
	}
	return c
}

// isConstant reports whether a node gives one value for all rows of all batches.
func isConstant(node valueNode) bool {
	switch node := node.(type) {
	case *constant:
		return true
	case *call:
		return node.isConstant
	}
	return false
}

func (c *call) eval(batch *vector.Batch) (*vector.Vector, error) {
	switch {
	case c.folded != nil:
		if err := c.pacer.keep(&c.out); err != nil {
			return nil, sqlerr.Locate(err, c.pos)
		}
		return c.folded.eval(batch)
	case batch.Len == 0:
		c.out.Reset()
		return &c.out, nil
	case c.isConstant:
		if err := c.apply(&vector.Batch{Len: 1}); err != nil {
			return nil, err
		}
		if c.out.Type.Array || len(c.out.Bytes) > longText {
			c.folded = &sharedConstant{value: &c.out, out: vector.Vector{Type: c.out.Type}}
		} else {
			c.folded = &constant{value: c.out.Value(0)}
		}
		return c.folded.eval(batch)
	}
	return &c.out, c.apply(batch)
}

func (c *call) apply(batch *vector.Batch) error {
	if err := evalAll(c.args, batch, c.vectors); err != nil {
		return err
	}
	if c.pacer != nil {
		return sqlerr.Locate(c.pacer.apply(c.kernel, c.vectors, batch.Len, &c.out), c.pos)
	}
	return sqlerr.Locate(c.kernel(c.vectors, batch.Len, &c.out), c.pos)
}

// binder adds the value of a Let to a batch.
type binder struct {
	bound    valueNode
	extended vector.Batch
}

func (b *binder) extend(batch *vector.Batch) (*vector.Batch, error) {
	value, err := b.bound.eval(batch)
	b.extended.Cols = append(append(b.extended.Cols[:0], batch.Cols...), value)
	b.extended.Len = batch.Len
	return &b.extended, err
}

type letValue struct {
	binder
	body valueNode
}

func (l *letValue) eval(batch *vector.Batch) (*vector.Vector, error) {
	extended, err := l.extend(batch)
	if err != nil {
		return nil, err
	}
	return l.body.eval(extended)
}

type letTest struct {
	binder
	body testNode
}

func (l *letTest) test(batch *vector.Batch) (*truth, error) {
	extended, err := l.extend(batch)
	if err != nil {
		return nil, err
	}
	return l.body.test(extended)
}
