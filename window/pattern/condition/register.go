package condition

import (
	"encoding/binary"
	"math"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window/pattern/operand"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// register keeps a running count, sum, minimum or maximum exactly as SQL computes it, at constant cost for each row.
// It serves the evaluator and the memo's keys, and does no work until one of them asks.
// Other aggregates, and a sum that outgrows its lane, are computed afresh from the variable's rows.
type register struct {
	kind  registerKind
	block *operand.Block
	track *track
	input *eval.Expr // the argument, NULL where FILTER drops the row

	loaded  bool
	values  *vector.Vector // of input for the block, or nil if it cannot be used
	compare func(i, j int) int
	seen    snapshot
	// entries has one for none, one, two... of the track's rows. It ends early where a sum overflowed.
	entries []entry
	rows    []int32
}

type entry struct {
	count int64 // of the values that are not NULL
	total int64 // the lane of the sum, or the row of the extreme
}

type registerKind uint8

const (
	countRegister registerKind = iota
	exactSumRegister
	floatSumRegister
	minRegister
	maxRegister
)

// newRegister returns nil for an aggregate that no register can keep.
func newRegister(a *operand.Aggregation, t *track, block *operand.Block) (*register, error) {
	arg := a.Argument()
	if arg == nil || a.CountsRows() || a.Call.Distinct {
		return nil, nil
	}
	kind, ok := registerKindOf(a.Call.Func.Name, arg.Type())
	if !ok {
		return nil, nil
	}
	input, err := eval.Compile(arg, block.Input, block.Env)
	return &register{kind: kind, block: block, track: t, input: input}, err
}

func registerKindOf(name string, arg types.Type) (registerKind, bool) {
	switch name {
	case "count":
		return countRegister, true
	case "min", "bool_and", "every":
		return minRegister, true
	case "max", "bool_or":
		return maxRegister, true
	case "sum":
		if arg.Is(types.Float8Kind) {
			return floatSumRegister, true
		}
		return exactSumRegister, arg.IsInteger() || arg.Is(types.NumericKind)
	}
	return 0, false
}

func (r *register) forget() { r.loaded = false }

func (r *register) footprint() int64 { return int64(16 * cap(r.entries)) }

func (r *register) load() error {
	values, err := r.input.Eval(r.block.Rows)
	if err != nil && !operand.IsDataError(err) {
		return err
	}
	r.loaded, r.values = true, nil
	r.seen.stretches, r.entries = r.seen.stretches[:0], append(r.entries[:0], entry{})
	if err == nil && (r.kind != exactSumRegister || values.IsNarrow()) {
		r.values, r.compare = values, order.Comparer(values, values)
	}
	return nil
}

// catchUp makes an entry for each of the track's rows, and reports whether it could.
func (r *register) catchUp(space *rowindex.Workspace) (bool, error) {
	if !r.loaded {
		if err := r.load(); err != nil {
			return false, err
		}
	}
	if r.values == nil {
		return false, nil
	}
	kept := min(r.seen.update(r.track), len(r.entries)-1)
	r.entries = r.entries[:kept+1]
	space.Steps += r.track.count - kept
	last := r.entries[kept]
	for from, to := range r.track.rowsFrom(kept) {
		for row := from; row < to; row++ {
			if !r.values.IsNull(row) && !r.include(&last, row) {
				return false, nil
			}
			r.entries = append(r.entries, last)
		}
	}
	return true, nil
}

// include reports false if a sum overflows.
func (r *register) include(e *entry, row int) bool {
	e.count++
	switch lane := r.values.Data[row]; r.kind {
	case exactSumRegister:
		before := e.total
		e.total += lane
		return (e.total^before)&(e.total^lane) >= 0
	case floatSumRegister:
		sum := math.Float64frombits(uint64(e.total)) + r.values.Floats()[row]
		e.total = int64(math.Float64bits(sum))
		return math.Abs(sum) <= math.MaxFloat64
	case minRegister:
		if e.count == 1 || r.compare(row, int(e.total)) < 0 {
			e.total = int64(row)
		}
	case maxRegister:
		if e.count == 1 || r.compare(row, int(e.total)) > 0 {
			e.total = int64(row)
		}
	}
	return true
}

func (r *register) holdsRow() bool { return r.kind == minRegister || r.kind == maxRegister }

// fill gives out the results for some numbers of the track's rows.
func (r *register) fill(out *vector.Vector, counts []int32) {
	if r.holdsRow() {
		r.rows = vector.Sized(r.rows, len(counts))
		for i, count := range counts {
			r.rows[i] = int32(r.entries[count].total)
			if r.entries[count].count == 0 {
				r.rows[i] = vector.NoRow
			}
		}
		out.GatherOrNull(r.values, r.rows)
		return
	}
	out.Resize(len(counts))
	for i, count := range counts {
		switch e := r.entries[count]; {
		case r.kind == countRegister:
			out.Data[i] = e.count
		case e.count == 0:
			out.SetNull(i)
		default:
			out.Data[i], out.Scale = e.total, r.values.Scale
		}
	}
}

func (r *register) appendKey(key []byte) []byte {
	switch e := r.entries[r.track.count]; {
	case r.kind == countRegister:
		return binary.AppendVarint(key, e.count)
	case e.count == 0:
		return append(key, 0)
	case r.holdsRow():
		return appendValue(key, r.values, int(e.total))
	default:
		return binary.AppendVarint(append(key, 1), e.total)
	}
}
