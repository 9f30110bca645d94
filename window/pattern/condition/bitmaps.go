package condition

import (
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// Bitmaps evaluates the row-local conjuncts of every variable for a whole block.
type Bitmaps struct {
	conditions *Conditions
	env        *eval.Env
	tests      []*eval.Condition // nil for a variable that has no such conjunct
	operands   *vector.Batch
	part       *vector.Batch

	// Accepts holds the rows that pass, or nil for a variable that has no such conjunct.
	Accepts [][]uint64
	// faults marks the rows where evaluating raised an error, which counts only if the search tests that row.
	// They are accepted, so that it can. A variable without any has nil.
	faults []vector.Bitmap
}

// NewBitmaps returns bitmaps for one worker.
func (c *Conditions) NewBitmaps(env *eval.Env) (*Bitmaps, error) {
	n := len(c.variables)
	b := &Bitmaps{
		conditions: c, env: env, tests: make([]*eval.Condition, n),
		operands: operand.NewBatch(c.rowReads.Columns), part: operand.NewBatch(c.rowReads.Columns),
		Accepts: make([][]uint64, n), faults: make([]vector.Bitmap, n),
	}
	for v, d := range c.variables {
		if d.rowLocal == nil {
			continue
		}
		var err error
		if b.tests[v], err = eval.CompileCondition(d.rowLocal, c.rowReads.Columns, env); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// Load computes the bitmaps of some rows, whose partitions begin at starts.
func (b *Bitmaps) Load(rows *vector.Batch, starts []int32) error {
	b.operands.Len = rows.Len
	for i, o := range b.conditions.rowReads.Operands {
		switch out := b.operands.Cols[i]; {
		case o.Kind == operand.Presence:
			shiftPresence(out, starts, o.At.Physical)
		case o.At.Physical == 0:
			out.View(rows.Cols[o.Column], 0, rows.Len)
		default:
			shift(out, rows.Cols[o.Column], starts, o.At.Physical)
		}
	}
	for v, test := range b.tests {
		b.Accepts[v], b.faults[v] = nil, nil
		if test == nil {
			continue
		}
		accepted, err := test.Test(b.operands)
		b.Accepts[v] = accepted
		if operand.IsDataError(err) {
			err = b.loadWithFaults(v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Bitmaps) loadWithFaults(v int) error {
	words := vector.BitmapWords(b.operands.Len)
	accepts, faults := make(vector.Bitmap, words), make(vector.Bitmap, words)
	b.Accepts[v], b.faults[v] = accepts, faults
	test := func(from int) error {
		accepted, err := b.tests[v].Test(b.part)
		for row := 0; err == nil && row < b.part.Len; row++ {
			if accepted.Has(row) {
				accepts.Set(from + row)
			}
		}
		return err
	}
	return b.isolateFaults(0, b.operands.Len, test, func(row int) {
		accepts.Set(row)
		faults.Set(row)
	})
}

// isolateFaults lets evaluate work on a range of rows as b.part, and halves the range for as long as that raises an error.
// It goes through the rows in order.
func (b *Bitmaps) isolateFaults(from, to int, evaluate func(from int) error, fault func(row int)) error {
	b.part.View(b.operands, from, to)
	err := evaluate(from)
	if !operand.IsDataError(err) {
		return err
	}
	if to-from == 1 {
		fault(from)
		return b.env.Context.Err()
	}
	middle := from + (to-from)/2
	if err := b.isolateFaults(from, middle, evaluate, fault); err != nil {
		return err
	}
	return b.isolateFaults(middle, to, evaluate, fault)
}

// HasFaults reports whether some row raises an error.
func (b *Bitmaps) HasFaults() bool {
	return slices.ContainsFunc(b.faults, func(faults vector.Bitmap) bool { return faults != nil })
}

// Footprint returns the bytes held.
func (b *Bitmaps) Footprint() int64 { return b.operands.Footprint() }

// Truths returns the value of a variable's row-local conjuncts for some rows.
func (b *Bitmaps) Truths(v rpr.Variable, from, to int) (*vector.Vector, error) {
	b.part.View(b.operands, from, to)
	return evaluate(b.conditions.variables[v].rowLocal, b.conditions.rowReads.Columns, b.part, b.env)
}

func evaluate(e plan.Expr, columns []plan.Column, rows *vector.Batch, env *eval.Env) (*vector.Vector, error) {
	compiled, err := eval.Compile(e, columns, env)
	if err != nil {
		return nil, err
	}
	return compiled.Eval(rows)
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
