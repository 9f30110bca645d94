package pattern

import (
	"context"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window"
)

// bitmaps evaluates the row-local conjuncts of every variable for a whole block.
type bitmaps struct {
	program  *Program
	ctx      context.Context
	tests    []*eval.Condition // nil for a variable that has no such conjunct
	operands *vector.Batch
	part     *vector.Batch

	accepts [][]uint64
	// faults marks the rows where evaluating raised an error, which counts only if the search tests that row.
	// They are accepted, so that it can. A variable without any has nil.
	faults []vector.Bitmap
}

func newBitmaps(p *Program, env *eval.Env) (*bitmaps, error) {
	n := len(p.conditions)
	b := &bitmaps{
		program: p, ctx: env.Context, tests: make([]*eval.Condition, n), operands: p.rowLocal.newBatch(), part: p.rowLocal.newBatch(),
		accepts: make([][]uint64, n), faults: make([]vector.Bitmap, n),
	}
	for v, c := range p.conditions {
		if c.rowLocal == nil {
			continue
		}
		var err error
		if b.tests[v], err = eval.CompileCondition(c.rowLocal, p.rowLocal.columns, env); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *bitmaps) load(block *window.Block) error {
	n := block.Rows.Len
	b.operands.Len = n
	for i, o := range b.program.rowLocal.operands {
		switch out := b.operands.Cols[i]; {
		case o.kind == presenceOperand:
			shiftPresence(out, block.Starts, o.at.physical)
		case o.at.physical == 0:
			out.View(block.Rows.Cols[o.column], 0, n)
		default:
			shift(out, block.Rows.Cols[o.column], block.Starts, o.at.physical)
		}
	}
	for v, test := range b.tests {
		if b.faults[v] = nil; test == nil {
			continue
		}
		accepted, err := test.Test(b.operands)
		if b.accepts[v] = accepted; isDataError(err) {
			b.accepts[v], b.faults[v] = make([]uint64, vector.BitmapWords(n)), make(vector.Bitmap, vector.BitmapWords(n))
			err = b.isolateFaults(v, 0, n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isolateFaults evaluates a range of rows, and halves it for as long as that raises an error.
func (b *bitmaps) isolateFaults(v, from, to int) error {
	b.part.View(b.operands, from, to)
	accepted, err := b.tests[v].Test(b.part)
	switch {
	case err == nil:
		for row := from; row < to; row++ {
			if accepted.Has(row - from) {
				vector.Bitmap(b.accepts[v]).Set(row)
			}
		}
		return nil
	case !isDataError(err):
		return err
	case to-from == 1:
		vector.Bitmap(b.accepts[v]).Set(from)
		b.faults[v].Set(from)
		return nil
	}
	if err := b.ctx.Err(); err != nil {
		return err
	}
	middle := from + (to-from)/2
	if err := b.isolateFaults(v, from, middle); err != nil {
		return err
	}
	return b.isolateFaults(v, middle, to)
}

func (b *bitmaps) hasFaults() bool {
	return slices.ContainsFunc(b.faults, func(faults vector.Bitmap) bool { return faults != nil })
}

// isDataError reports whether err is due to the values evaluated, and not to resources, a cancellation or a bug.
func isDataError(err error) bool {
	if err == nil {
		return false
	}
	code := sqlerr.From(err).Code
	return strings.HasPrefix(string(code), "2") || code == sqlerr.ProgramLimitExceeded || code == sqlerr.FeatureNotSupported
}

// shift gives each row of out the value that src has offset rows further on, or NULL outside the row's partition.
func shift(out, src *vector.Vector, starts []int32, offset int) {
	out.Resize(src.Len())
	out.ShareHeap(src)
	shiftLane(out.Data, src.Data, offset)
	if src.High != nil {
		shiftLane(out.EnsureHigh(), src.High, offset)
	}
	if src.Scales != nil {
		shiftLane(out.EnsureScales(), src.Scales, offset)
	}
	nulls := out.EnsureNulls()
	if src.Nulls != nil {
		shiftLane(nulls, src.Nulls, offset)
	}
	fillEdges(nulls, starts, offset, true)
}

func shiftPresence(out *vector.Vector, starts []int32, offset int) {
	out.Resize(int(starts[len(starts)-1]))
	for row := range out.Data {
		out.Data[row] = 1
	}
	fillEdges(out.Data, starts, offset, 0)
}

func shiftLane[T int64 | int16 | bool](dst, src []T, offset int) {
	if offset < 0 {
		gap := min(-offset, len(dst))
		copy(dst[gap:], src)
		clear(dst[:gap])
	} else {
		clear(dst[copy(dst, src[min(offset, len(src)):]):])
	}
}

// fillEdges sets the rows from which offset leads out of the partition.
func fillEdges[T int64 | bool](lane []T, starts []int32, offset int, value T) {
	for i, end := range starts[1:] {
		from, to := int(starts[i]), int(end)
		if offset < 0 {
			to = min(to, from-offset)
		} else {
			from = max(from, to-offset)
		}
		for row := from; row < to; row++ {
			lane[row] = value
		}
	}
}
