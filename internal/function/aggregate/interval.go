package aggregate

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/vector"
)

var errIntervalRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")

// intervalSum is the state of sum and avg over intervals.
type intervalSum struct {
	months, days, count int64
	micros              decimal.Int128
}

func (s *intervalSum) take(v *vector.Vector, row int) {
	months, days := vector.UnpackMonthsDays(v.High[row])
	*s = intervalSum{s.months + int64(months), s.days + int64(days), s.count + 1, s.micros.AddInt64(v.Data[row])}
}

type intervalSumFold struct{ average bool }

func (intervalSumFold) add(states []intervalSum, groups []int32, args []*vector.Vector) {
	for row, group := range groups {
		states[group].take(args[0], row)
	}
}

func (intervalSumFold) addRange(state *intervalSum, args []*vector.Vector, from, to int) {
	for row := from; row < to; row++ {
		state.take(args[0], row)
	}
}

func (intervalSumFold) merge(a, b *intervalSum) {
	*a = intervalSum{a.months + b.months, a.days + b.days, a.count + b.count, a.micros.Add(b.micros)}
}

func (f intervalSumFold) finish(states []intervalSum, out *vector.Vector) error {
	out.Resize(len(states))
	for i, s := range states {
		if !s.micros.IsInt64() {
			return errIntervalRange
		}
		result, err := datetime.NewInterval(s.months, s.days, int64(s.micros.Lo))
		if err == nil && f.average && s.count > 0 {
			result, err = result.Div(float64(s.count))
		}
		if err != nil {
			return err
		}
		result.Store(out, i)
		if s.count == 0 {
			out.SetNull(i)
		}
	}
	return nil
}

func interpolateIntervals(values *vector.Vector, q quantiles, out *vector.Vector) error {
	out.GatherOrNull(values, q.rows)
	for i, part := range q.parts {
		if part == 0 {
			continue
		}
		low := datetime.IntervalAt(out, i)
		result, err := datetime.IntervalAt(values, int(q.rows[i])+1).Sub(low)
		if err == nil {
			result, err = result.Mul(part)
		}
		if err == nil {
			result, err = result.Add(low)
		}
		if err != nil {
			return err
		}
		result.Store(out, i)
	}
	return nil
}
