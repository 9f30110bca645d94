package eval

import (
	"encoding/binary"
	"unsafe"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// truth is a three-valued result for each row. A row that is in neither bitmap is NULL.
type truth struct {
	yes, no vector.Bitmap
	rows    int
}

// resize leaves the bits arbitrary.
func (t *truth) resize(rows int) *truth {
	words := vector.BitmapWords(rows)
	if words > cap(t.yes) {
		both := make(vector.Bitmap, 2*words)
		t.yes, t.no = both[:words:words], both[words:]
	}
	t.yes, t.no, t.rows = t.yes[:words], t.no[:words], rows
	return t
}

// fill gives every row one value.
func (t *truth) fill(rows int, value bool) *truth {
	t.resize(rows)
	clear(t.yes)
	t.no.SetFirst(rows)
	if value {
		t.negate()
	}
	return t
}

func (t *truth) negate() { t.yes, t.no = t.no, t.yes }

// complete makes false every row that is not true.
func (t *truth) complete() {
	no := t.no[:len(t.yes)]
	for i, word := range t.yes {
		no[i] = ^word
	}
	if tail := t.rows & 63; tail != 0 {
		no[len(no)-1] &= 1<<tail - 1
	}
}

// forget makes NULL the rows that are flagged. The flags may be nil.
func (t *truth) forget(nulls []bool) {
	for i := 0; i<<6 < len(nulls); i++ {
		word := flagWord(nulls[i<<6:])
		t.yes[i] &^= word
		t.no[i] &^= word
	}
}

// flagWord packs the first 64 flags, or all if there are fewer.
func flagWord(flags []bool) (word uint64) {
	if len(flags) < 64 {
		for i, flag := range flags {
			word |= uint64(vector.BoolLane(flag)) << (i & 63)
		}
		return word
	}
	// The product gathers the lowest bit of each of eight bytes in its top byte.
	const gatherBits = 0x0102040810204080
	bytes := (*[64]byte)(unsafe.Pointer(&flags[0]))
	for i := 0; i < 64; i += 8 {
		word |= binary.LittleEndian.Uint64(bytes[i:]) * gatherBits >> 56 << i
	}
	return word
}

type truthAsValue struct {
	operand testNode
	out     vector.Vector
}

func (n *truthAsValue) eval(batch *vector.Batch) (*vector.Vector, error) {
	t, err := n.operand.test(batch)
	if err != nil {
		return nil, err
	}
	n.out.Resize(batch.Len)
	for row := range n.out.Data {
		n.out.Data[row] = int64(t.yes[row>>6] >> (row & 63) & 1)
	}
	if t.yes.Count()+t.no.Count() < batch.Len {
		nulls := n.out.EnsureNulls()
		for row := range nulls {
			nulls[row] = (t.yes[row>>6]|t.no[row>>6])>>(row&63)&1 == 0
		}
	}
	return &n.out, nil
}

type valueAsTruth struct {
	operand valueNode
	out     truth
}

var falseLanes [blockRows]int64

func (n *valueAsTruth) test(batch *vector.Batch) (*truth, error) {
	v, err := n.operand.eval(batch)
	if err != nil {
		return nil, err
	}
	n.out.resize(batch.Len)
	integerLess.run(n.out.yes, lanes{falseLanes[:], true}, lanes{v.Data, false}, batch.Len)
	n.out.complete()
	n.out.forget(v.Nulls)
	return &n.out, nil
}

type negation struct{ operand testNode }

func (n negation) test(batch *vector.Batch) (*truth, error) {
	t, err := n.operand.test(batch)
	if err == nil {
		t.negate()
	}
	return t, err
}

type nullTest struct {
	operand valueNode
	out     truth
}

func (n *nullTest) test(batch *vector.Batch) (*truth, error) {
	v, err := n.operand.eval(batch)
	if err != nil {
		return nil, err
	}
	clear(n.out.resize(batch.Len).yes)
	for i := 0; i<<6 < len(v.Nulls); i++ {
		n.out.yes[i] = flagWord(v.Nulls[i<<6:])
	}
	n.out.complete()
	return &n.out, nil
}

// junction is AND. OR is computed as the negated AND of the negated operands.
type junction struct {
	operands []guardedTest
	isOr     bool
	open     vector.Bitmap // the rows that no operand has decided
	out      truth
}

func (c *compiler) junction(operands []plan.Expr, isOr bool) testNode {
	j := &junction{operands: make([]guardedTest, len(operands)), isOr: isOr}
	for i, operand := range operands {
		j.operands[i] = c.guardedTest(operand)
	}
	return j
}

func (j *junction) test(batch *vector.Batch) (*truth, error) {
	out := j.out.fill(batch.Len, true)
	j.open = allRows(j.open, batch.Len)
	for i, open := 0, batch.Len; i < len(j.operands) && open > 0; i++ {
		t, err := j.operands[i].test(batch, j.open, open)
		if err != nil {
			return nil, err
		}
		if j.isOr {
			t.negate()
		}
		for w := range j.open {
			out.yes[w] &= t.yes[w]
			out.no[w] |= t.no[w]
			j.open[w] &^= t.no[w]
		}
		open = j.open.Count()
	}
	if j.isOr {
		out.negate()
	}
	return out, nil
}

// allRows returns a bitmap of n set bits, in the storage of buffer if that is large enough.
func allRows(buffer vector.Bitmap, n int) vector.Bitmap {
	buffer = vector.Sized(buffer, vector.BitmapWords(n))
	buffer.SetFirst(n)
	return buffer
}
