package pattern

import (
	"encoding/binary"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// register keeps a running count, sum, minimum or maximum for DEFINE, at constant cost for each row.
// Other aggregates, and a register that is spoiled, are computed afresh from the variable's rows.
type register struct {
	kind   registerKind
	track  *track
	input  *eval.Expr     // the argument, NULL where FILTER drops the row
	values *vector.Vector // of input for the block, or nil if it cannot be used
	// These have an entry for none, one, two... of the track's rows.
	counts []int64 // of the values that are not NULL
	totals []int64 // the lane of the sum, or the row of the extreme
	// soundRows is how many of the track's rows the entries are right for. It is short where a sum overflowed.
	soundRows int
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
func newRegister(a *aggregation, t *track, env *eval.Env) (*register, error) {
	call := a.Call
	if a.countsRows() || call.Distinct || len(call.OrderBy) > 0 || len(call.Args) > 1 || !a.readsOnlyColumns() {
		return nil, nil
	}
	var arg plan.Expr = &plan.Const{Value: vector.BoolValue(true)}
	if len(call.Args) == 1 {
		arg = call.Args[0]
	}
	kind, ok := registerKindOf(call.Func.Name, arg.Type())
	if !ok {
		return nil, nil
	}
	if call.Filter != nil {
		arg = &plan.Case{
			Whens: []plan.When{{Condition: call.Filter, Result: arg}},
			Else:  &plan.Const{Value: vector.Null(arg.Type())}, Result: arg.Type(),
		}
	}
	input, err := eval.Compile(arg, a.members.input, env)
	return &register{kind: kind, track: t, input: input}, err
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

func (r *register) load(rows *vector.Batch) (err error) {
	if r.values, err = r.input.Eval(rows); err != nil && !isDataError(err) {
		return err
	}
	r.counts, r.totals, r.soundRows = append(r.counts[:0], 0), append(r.totals[:0], 0), 0
	if err != nil || r.kind == exactSumRegister && r.values.High != nil {
		r.values, r.soundRows = nil, -1
	}
	return nil
}

func (r *register) spoiled() bool { return len(r.track.rows) > r.soundRows }

// push records the totals after rows from to to, which have taken others before them.
func (r *register) push(taken, from, to int) {
	if taken > r.soundRows {
		return
	}
	r.counts, r.totals = resized(r.counts, taken+1+to-from), resized(r.totals, taken+1+to-from)
	counts, totals, lanes := r.counts[taken:], r.totals[taken:], r.values.Data[from:to]
	r.soundRows = taken + len(lanes)
	if r.kind == exactSumRegister && r.values.Nulls == nil && addUp(counts, totals, lanes) {
		return
	}
	for i := range lanes {
		count, total, sound := counts[i], totals[i], true
		if !r.values.IsNull(from + i) {
			total, sound = r.include(total, from+i, count == 0)
			count++
		}
		if counts[i+1], totals[i+1] = count, total; !sound {
			r.soundRows = taken + i
			return
		}
	}
}

// addUp is the common case of push, in a loop of its own. It reports false after an overflow.
func addUp(counts, totals, lanes []int64) bool {
	count, total, overflow := counts[0], totals[0], int64(0)
	counts, totals = counts[1:][:len(lanes)], totals[1:][:len(lanes)]
	for i, lane := range lanes {
		sum := total + lane
		count, total, overflow = count+1, sum, overflow|(sum^total)&(sum^lane)
		counts[i], totals[i] = count, total
	}
	return overflow >= 0
}

func (r *register) include(total int64, row int, first bool) (result int64, sound bool) {
	switch lane := r.values.Data[row]; r.kind {
	case exactSumRegister:
		sum := total + lane
		return sum, (sum^total)&(sum^lane) >= 0
	case floatSumRegister:
		return finite(toFloat(total)+toFloat(lane), true)
	case minRegister, maxRegister:
		if first || r.beats(row, int(total)) {
			return int64(row), true
		}
	}
	return total, true
}

func (r *register) beats(row, best int) bool {
	if r.kind == maxRegister {
		row, best = best, row
	}
	if r.values.Type.OrdersAsInteger() {
		return r.values.Data[row] < r.values.Data[best]
	}
	return vector.Compare(r.values, row, r.values, best) < 0
}

func (r *register) holdsRow() bool { return r.kind == minRegister || r.kind == maxRegister }

// fill gives out the one row of a register that is not spoiled.
func (r *register) fill(out *vector.Vector) {
	switch count, total := r.counts[len(r.track.rows)], r.totals[len(r.track.rows)]; {
	case r.kind == countRegister:
		fillLane(out, count)
	case count == 0:
		out.FillNull(1)
	case r.holdsRow():
		out.View(r.values, int(total), int(total)+1)
	default:
		fillLane(out, total)
		out.Scale = r.values.Scale
	}
}

func (r *register) appendKey(key []byte) []byte {
	switch count, total := r.counts[len(r.track.rows)], r.totals[len(r.track.rows)]; {
	case r.kind == countRegister:
		return binary.AppendVarint(key, count)
	case count == 0:
		return append(key, 0)
	case r.holdsRow():
		return appendValue(key, r.values, int(total))
	default:
		return binary.AppendVarint(append(key, 1), total)
	}
}

func fillLane(out *vector.Vector, lane int64) {
	out.Resize(1)
	out.Data[0] = lane
}
