package pattern

import (
	"encoding/binary"
	"math"

	"github.com/minidb/minidb/internal/eval"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

// register keeps a running count, sum, minimum or maximum for DEFINE, at constant cost for each row.
// Other aggregates, and a register that is spoiled, are computed afresh from the variable's rows.
type register struct {
	kind   registerKind
	track  *track
	input  *eval.Expr     // the argument, NULL where FILTER drops the row
	values *vector.Vector // of input for the block, or nil if it cannot be used
	totals []total        // after none, one, two... of the track's rows
}

type registerKind uint8

const (
	countRegister registerKind = iota
	exactSumRegister
	floatSumRegister
	minRegister
	maxRegister
)

type total struct {
	count int64 // of the values that are not NULL, or spoiled
	value int64 // the lane of the sum, or the row of the extreme
}

// spoiled marks a total that overflowed, or whose input is unusable.
const spoiled = -1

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
	r.totals = append(r.totals[:0], total{})
	if err != nil || r.kind == exactSumRegister && r.values.High != nil {
		r.values, r.totals[0].count = nil, spoiled
	}
	return nil
}

func (r *register) current() total { return r.totals[len(r.track.rows)] }

// push records the total after row, which has taken others before it.
func (r *register) push(taken, row int) {
	t := r.totals[taken]
	if t.count != spoiled && !r.values.IsNull(row) {
		t.count++
		switch lane := r.values.Data[row]; r.kind {
		case exactSumRegister:
			sum := t.value + lane
			if (sum^t.value)&(sum^lane) < 0 {
				t.count = spoiled
			}
			t.value = sum
		case floatSumRegister:
			sum := toFloat(t.value) + toFloat(lane)
			if math.IsInf(sum, 0) {
				t.count = spoiled
			}
			t.value = fromFloat(sum)
		case minRegister, maxRegister:
			if t.count == 1 || r.beats(row, int(t.value)) {
				t.value = int64(row)
			}
		}
	}
	r.totals = append(r.totals[:taken+1], t)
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

// fill gives out the one row of a total that is not spoiled.
func (r *register) fill(out *vector.Vector) {
	switch t := r.current(); {
	case r.kind == countRegister:
		fillLane(out, t.count)
	case t.count == 0:
		out.FillNull(1)
	case r.holdsRow():
		out.View(r.values, int(t.value), int(t.value)+1)
	default:
		fillLane(out, t.value)
		out.Scale = r.values.Scale
	}
}

func (r *register) appendKey(key []byte) []byte {
	switch t := r.current(); {
	case r.kind == countRegister:
		return binary.AppendVarint(key, t.count)
	case t.count == 0:
		return append(key, 0)
	case r.holdsRow():
		return appendValue(key, r.values, int(t.value))
	default:
		return binary.AppendVarint(append(key, 1), t.value)
	}
}

func fillLane(out *vector.Vector, lane int64) {
	out.Resize(1)
	out.Data[0] = lane
}

func toFloat(lane int64) float64 { return math.Float64frombits(uint64(lane)) }

func fromFloat(f float64) int64 { return int64(math.Float64bits(f)) }
