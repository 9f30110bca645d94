package function

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (a arguments) interval(arg, row int) datetime.Interval { return datetime.IntervalAt(a[arg], row) }

func intervalResult(f func(args arguments, row int) (datetime.Interval, error)) rowFunc {
	return func(args arguments, row int, out *vector.Vector) error {
		iv, err := f(args, row)
		iv.Store(out, row)
		return err
	}
}

// zoneOf returns the zone in which a type's calendar runs.
func zoneOf(t types.Type, env *Env) *datetime.Zone {
	if t.Kind == types.TimestampTZKind {
		return datetime.NewZone(env.Zone)
	}
	return datetime.NewZone(nil)
}

// dependingOn marks an overload as stable if it works on instants, whose calendar is the time zone's.
func (o overload) dependingOn(t types.Type) overload {
	if t.Kind == types.TimestampTZKind {
		return o.stable()
	}
	return o
}

// bothWays returns a binary overload, and the same with its operands swapped.
func bothWays(o overload) []overload {
	swapped := o
	swapped.params = []types.Type{o.params[1], o.params[0]}
	swapped.newKernel = func(env *Env) Kernel {
		kernel, operands := o.newKernel(env), make([]*vector.Vector, 2)
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			operands[0], operands[1] = args[1], args[0]
			return kernel(operands, n, out)
		}
	}
	return []overload{o, swapped}
}

var timestampTypes = []types.Type{types.Timestamp, types.TimestampTZ}

func (r registry) defineTimeOperators() {
	date, clock, span := types.Date, types.Time, types.Interval
	for _, t := range timestampTypes {
		r.define("+", "", bothWays(takes(t, span).gives(t, shifting(t, 1)).dependingOn(t))...)
		r.define("-", "", takes(t, span).gives(t, shifting(t, -1)).dependingOn(t),
			takes(t, t).gives(span, stateless(withFallback(subtractTimestamps, intervalResult(
				func(args arguments, row int) (datetime.Interval, error) {
					return datetime.Subtract(args.int(0, row), args.int(1, row))
				})))))
	}
	r.define("+", "", bothWays(takes(date, types.Int4).gives(date, shiftingDays(1)))...)
	r.define("+", "", bothWays(takes(date, span).gives(types.Timestamp, shifting(date, 1)))...)
	r.define("+", "", bothWays(takes(date, clock).gives(types.Timestamp, perRow(intResult(
		func(args arguments, row int) (int64, error) { return datetime.Join(args.int(0, row), args.int(1, row)) }))))...)
	r.define("+", "", bothWays(takes(clock, span).gives(clock, shiftingClock(1)).safe())...)
	r.define("-", "", takes(date, types.Int4).gives(date, shiftingDays(-1)),
		takes(date, span).gives(types.Timestamp, shifting(date, -1)),
		takes(date, date).gives(types.Int4, subtractDates),
		takes(clock, span).gives(clock, shiftingClock(-1)).safe(),
		takes(clock, clock).gives(span, perRow(intResult(func(args arguments, row int) (int64, error) {
			return args.int(0, row) - args.int(1, row), nil
		}))).safe())

	r.define("+", "", ofTwoIntervals(datetime.Interval.Add))
	r.define("-", "", ofTwoIntervals(datetime.Interval.Sub), ofOneInterval(datetime.Interval.Neg))
	r.define("*", "", bothWays(scalingInterval(datetime.Interval.Mul))...)
	r.define("/", "", scalingInterval(datetime.Interval.Div))
	r.define("justify_hours", "an interval with each 24 hours as a day", ofOneInterval(datetime.Interval.JustifyHours))
	r.define("justify_days", "an interval with each 30 days as a month", ofOneInterval(datetime.Interval.JustifyDays))
	r.define("justify_interval", "an interval justified both ways, with one sign", ofOneInterval(datetime.Interval.Justify))
}

func ofOneInterval(f func(datetime.Interval) (datetime.Interval, error)) overload {
	return takes(types.Interval).gives(types.Interval, perRow(intervalResult(
		func(args arguments, row int) (datetime.Interval, error) { return f(args.interval(0, row)) })))
}

func ofTwoIntervals(f func(a, b datetime.Interval) (datetime.Interval, error)) overload {
	return takes(types.Interval, types.Interval).gives(types.Interval, perRow(intervalResult(
		func(args arguments, row int) (datetime.Interval, error) {
			return f(args.interval(0, row), args.interval(1, row))
		})))
}

func scalingInterval(f func(datetime.Interval, float64) (datetime.Interval, error)) overload {
	return takes(types.Interval, types.Float8).gives(types.Interval, perRow(intervalResult(
		func(args arguments, row int) (datetime.Interval, error) {
			return f(args.interval(0, row), args.float(1, row))
		})))
}

// shifting makes the kernel that adds an interval to a date or a timestamp, or with the sign -1 subtracts it.
func shifting(t types.Type, sign int64) func(*Env) Kernel {
	return func(env *Env) Kernel {
		zone := zoneOf(t, env)
		fixed := zone.Fixed()
		return withFallback(
			func(args arguments, out *vector.Vector) bool {
				switch elapsed, exact := elapsedTime(args.interval(1, 0), fixed); {
				case t == types.Date:
					return false
				case args[1].Const:
					return exact && shiftLanes(out.Data, args[0].Data, sign*elapsed, datetime.MinTimestamp, latestFastTimestamp)
				}
				return shiftEach(out.Data, args[0].Data, args[1], sign, fixed)
			},
			intResult(func(args arguments, row int) (start int64, err error) {
				start, iv := args.int(0, row), args.interval(1, row)
				if t == types.Date {
					start, err = datetime.Join(start, 0)
				}
				if sign < 0 && err == nil {
					iv, err = iv.Neg()
				}
				if err != nil {
					return 0, err
				}
				return zone.AddInterval(start, iv)
			}))
	}
}

// latestFastTimestamp leaves the fast loops room to test ranges by subtracting.
const latestFastTimestamp = 1 << 62

// shiftEach adds each row's own interval, and reports whether all were exact and all sums in range.
func shiftEach(out, in []int64, intervals *vector.Vector, sign int64, daysAreFixed bool) bool {
	var outside int64
	for i, t := range in[:len(out)] {
		elapsed, exact := elapsedTime(datetime.IntervalAt(intervals, i), daysAreFixed)
		sum := t + sign*elapsed
		outside |= (t - datetime.MinTimestamp) | (latestFastTimestamp - t) | (sum - datetime.MinTimestamp) | (vector.BoolLane(exact) - 1)
		out[i] = sum
	}
	return outside >= 0
}

// elapsedTime returns an interval's length, if that is the same wherever it begins and far from overflowing.
func elapsedTime(iv datetime.Interval, daysAreFixed bool) (micros int64, exact bool) {
	return int64(iv.Days)*datetime.Day + iv.Micros,
		iv.Months == 0 && (iv.Days == 0 || daysAreFixed) && magnitude(int64(iv.Days))>>22|magnitude(iv.Micros)>>60 == 0
}

// shiftLanes adds a constant, and reports whether all operands and sums are between two bounds.
func shiftLanes(out, in []int64, shift, least, most int64) bool {
	least, most = least-min(shift, 0), most-max(shift, 0)
	var outside int64
	for i, t := range in[:len(out)] {
		outside |= (t - least) | (most - t)
		out[i] = t + shift
	}
	return outside >= 0
}

func subtractTimestamps(args arguments, out *vector.Vector) bool {
	micros := out.Data
	a, b, high := args[0].Data[:len(micros)], args[1].Data[:len(micros)], out.High[:len(micros)]
	var spread int64
	for i := range micros {
		elapsed := a[i] - b[i]
		days := elapsed / datetime.Day
		spread |= magnitude(a[i]) | magnitude(b[i])
		high[i], micros[i] = vector.PackMonthsDays(0, int32(days)), elapsed-days*datetime.Day
	}
	return spread>>62 == 0
}

func shiftingDays(sign int64) func(*Env) Kernel {
	return stateless(withFallback(
		func(args arguments, out *vector.Vector) bool {
			return args[1].Const && shiftLanes(out.Data, args[0].Data, sign*args.int(1, 0), datetime.MinDate, datetime.MaxDate)
		},
		intResult(func(args arguments, row int) (int64, error) {
			date := args.int(0, row)
			if datetime.IsInfinite(date) {
				return date, nil
			}
			return datetime.CheckDate(date + sign*args.int(1, row))
		})))
}

var subtractDates = stateless(withFallback(
	func(args arguments, out *vector.Vector) bool {
		subtractLanes(out.Data, args[0].Data, args[1].Data)
		return (spreadOf(args[0].Data[:out.Len()])|spreadOf(args[1].Data[:out.Len()]))>>31 == 0
	},
	intResult(func(args arguments, row int) (int64, error) {
		a, b := args.int(0, row), args.int(1, row)
		if datetime.IsInfinite(a) || datetime.IsInfinite(b) {
			return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
		}
		return a - b, nil
	})))

func shiftingClock(sign int64) func(*Env) Kernel {
	return laneByLane(func(clock, micros int64) int64 {
		return datetime.FloorMod(clock+sign*(micros%datetime.Day), datetime.Day)
	})
}
