package aggregate

import (
	"math"
	"math/big"
	"slices"

	"github.com/minidb/minidb/internal/value/datetime"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// halvable are the types that have a value halfway between two others, or cast to one that has.
var halvable = append(slices.Clip(summable), types.Date, types.Time, types.Timestamp, types.TimestampTZ)

func bindMedian(f *Function) error {
	p := &percentile{median: true}
	switch arg := f.Args[0]; {
	case arg.IsFloat():
		f.Args[0], p.interpolate = types.Float8, halfway(floatsHalfway)
	case arg.IsNumber():
		f.Args[0], p.interpolate = unconstrained(arg), halfway(numericsHalfway)
	case arg.Is(types.IntervalKind):
		f.Args[0], p.interpolate = types.Interval, interpolateIntervals
	case arg.Is(types.DateKind):
		f.Args[0], p.interpolate = types.Timestamp, halfway(timesHalfway)
	default:
		f.Args[0], p.interpolate = arg.Base(), halfway(timesHalfway)
	}
	f.Result, f.SortsArgument, f.percentile, f.method = f.Args[0], true, p, listing{f.Args, p.ofSorted}
	return nil
}

// halfway makes an interpolation from a function that stores the mean of a row of values and the next.
func halfway(store func(values *vector.Vector, low int, out *vector.Vector, row int) error) interpolation {
	return func(values *vector.Vector, q quantiles, out *vector.Vector) error {
		out.GatherOrNull(values, q.rows)
		for row, part := range q.parts {
			if part == 0 {
				continue
			}
			if err := store(values, int(q.rows[row]), out, row); err != nil {
				return err
			}
		}
		return nil
	}
}

func floatsHalfway(values *vector.Vector, low int, out *vector.Vector, row int) error {
	a, b := values.Floats()[low], values.Floats()[low+1]
	mean := (a + b) / 2
	if math.IsInf(mean, 0) {
		mean = a/2 + b/2
	}
	out.Floats()[row] = mean
	return nil
}

func numericsHalfway(values *vector.Vector, low int, out *vector.Vector, row int) error {
	a, b := decimal.At(values, low), decimal.At(values, low+1)
	scale := max(a.Scale, b.Scale)
	sum := a.BigAt(scale)
	sum.Add(sum, b.BigAt(scale))
	// Five times the sum, with one more decimal, is exactly half of it.
	mean, err := decimal.FromBig(sum.Mul(sum, big.NewInt(5)), scale+1)
	decimal.Set(out, row, mean)
	return err
}

// timesHalfway rounds down to a microsecond. An infinite time stays as it is.
func timesHalfway(values *vector.Vector, low int, out *vector.Vector, row int) error {
	switch a, b := values.Data[low], values.Data[low+1]; {
	case datetime.IsInfinite(a):
	case datetime.IsInfinite(b):
		out.Data[row] = b
	default:
		out.Data[row] = a + int64(uint64(b-a)/2)
	}
	return nil
}
