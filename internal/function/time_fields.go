package function

import (
	"math"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// microScale is the decimals of a number of seconds that is held as microseconds.
const microScale = 6

func (r registry) defineTimeFields() {
	s := types.Text
	for _, t := range []types.Type{types.Date, types.Time, types.Timestamp, types.TimestampTZ, types.Interval} {
		r.define("extract", "a field of a time or an interval, exactly",
			takes(s, t).gives(types.Numeric, extracting(t)).dependingOn(t).refined(fieldScale))
		r.define("date_part", "a field of a time or an interval, as a float", takes(s, t).gives(types.Float8, datePart(t)).dependingOn(t))
	}
	for _, t := range timestampTypes {
		r.define("date_trunc", "the start of the unit that holds a time, in an optional zone",
			takes(s, t).gives(t, truncating(t)).dependingOn(t))
		r.define("date_bin", "the start of the bin that holds a time, given the bins' width and an origin",
			takes(types.Interval, t, t).gives(t, stateless(withFallback(binLanes, intResult(bin)))))
	}
	r.define("date_trunc", "", takes(s, types.Interval).gives(types.Interval, truncateInterval),
		takes(s, types.TimestampTZ, s).gives(types.TimestampTZ, truncateInZone))
}

// unitsOf looks up the names of units, and refuses those that a type lacks.
func unitsOf(t types.Type, known, supported func(u datetime.Unit) bool) *lastUsed[datetime.Unit] {
	return &lastUsed[datetime.Unit]{build: func(name string) (datetime.Unit, error) {
		switch u := datetime.LookupUnit(name); {
		case u == datetime.NoUnit || !known(u):
			return 0, sqlerr.New(sqlerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name), t)
		case !supported(u):
			return 0, sqlerr.New(sqlerr.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(name), t)
		default:
			return u, nil
		}
	}}
}

func fieldsOf(t types.Type) *lastUsed[datetime.Unit] {
	return unitsOf(t, func(datetime.Unit) bool { return true }, func(u datetime.Unit) bool { return datetime.HasField(t.Kind, u) })
}

func truncationsOf(t types.Type) *lastUsed[datetime.Unit] {
	return unitsOf(t,
		func(u datetime.Unit) bool { return u <= datetime.Millennia || u >= datetime.ZoneOffset },
		func(u datetime.Unit) bool {
			return u <= datetime.Millennia && (u != datetime.Weeks || t != types.Interval)
		})
}

func decimalsOf(u datetime.Unit) int8 {
	switch u {
	case datetime.Seconds, datetime.Epoch:
		return microScale
	case datetime.Milliseconds:
		return microScale / 2
	}
	return 0
}

func fieldScale(call *Scalar, args []Arg) {
	if args[0].Const != nil && call.Args[1] != types.Date {
		call.Result.Scale = decimalsOf(datetime.LookupUnit(args[0].Const.Text))
	}
}

// fieldAt returns a field of a finite value.
func fieldAt(v *vector.Vector, row int, u datetime.Unit, zone *datetime.Zone) decimal.Decimal {
	t, kind := v.Data[row], v.Type.Kind
	var n int64
	switch {
	case kind == types.IntervalKind && u == datetime.Epoch:
		seconds, micros := datetime.IntervalAt(v, row).Seconds()
		return decimal.Decimal{Coef: decimal.Product(seconds, datetime.Second).AddInt64(micros), Scale: microScale}
	case kind == types.IntervalKind:
		n = datetime.IntervalAt(v, row).Field(u)
	case kind == types.DateKind && u == datetime.Epoch:
		return decimal.FromInt(t * (datetime.Day / datetime.Second))
	case kind == types.DateKind && u <= datetime.Hours:
	case kind == types.DateKind:
		n = datetime.DateField(t, u)
	case u == datetime.Epoch:
		n = t
	case kind == types.TimeKind:
		n = datetime.ClockField(t, u)
	case u <= datetime.Hours:
		n = datetime.ClockField(datetime.FloorMod(zone.ToLocal(t), datetime.Day), u)
	case u == datetime.JulianDay:
		return julianDay(zone.ToLocal(t))
	case u == datetime.ZoneOffset:
		n = zone.Offset(t) / datetime.Second
	case u == datetime.ZoneHour:
		n = zone.Offset(t) / datetime.Hour
	case u == datetime.ZoneMinute:
		n = zone.Offset(t) / datetime.Minute % 60
	default:
		n = datetime.DateField(datetime.FloorDiv(zone.ToLocal(t), datetime.Day), u)
	}
	return decimal.Decimal{Coef: decimal.Widen(n), Scale: int(decimalsOf(u))}
}

func julianDay(t int64) decimal.Decimal {
	const fractionScale = 20
	sinceFirstDay := decimal.Decimal{Coef: decimal.Widen(t).AddInt64(-datetime.MinTimestamp)}
	days, _ := decimal.Div(sinceFirstDay, decimal.FromInt(datetime.Day), fractionScale) // the divisor is not zero
	return days
}

// withField makes a row function that hands a field of the second argument to store. An infinite time has NULL
// for the fields that cycle, and gives the others to storeInfinite.
func withField(t types.Type, units *lastUsed[datetime.Unit], env *Env,
	store func(out *vector.Vector, row int, field decimal.Decimal),
	storeInfinite func(out *vector.Vector, row int, infinity float64) error,
) rowFunc {
	zone := zoneOf(t, env)
	return func(args arguments, row int, out *vector.Vector) error {
		u, err := units.get(args.text(0, row))
		switch lane := args.int(1, row); {
		case t == types.Timestamp && datetime.IsInfinite(lane) && datetime.LookupUnit(args.text(0, row)) >= datetime.ZoneOffset:
		case err != nil:
			return err
		case t == types.Interval || !datetime.IsInfinite(lane):
			store(out, row, fieldAt(args[1], row, u, zone))
			return nil
		case u.Grows():
			return storeInfinite(out, row, math.Inf(int(lane>>63)))
		}
		out.SetNull(row)
		return nil
	}
}

func extracting(t types.Type) func(*Env) Kernel {
	return func(env *Env) Kernel {
		return withFallback(fieldLanes(t, env), withField(t, fieldsOf(t), env, decimal.Set,
			func(_ *vector.Vector, _ int, infinity float64) error {
				_, err := decimal.FromFloat(infinity, 1)
				return err
			}))
	}
}

func datePart(t types.Type) func(*Env) Kernel {
	// A date has the fields of its midnight here.
	named := t
	if t == types.Date {
		named = types.Timestamp
	}
	storeFloat := func(out *vector.Vector, row int, f float64) error {
		out.Floats()[row] = f
		return nil
	}
	return func(env *Env) Kernel {
		units, lanes, exact := fieldsOf(named), fieldLanes(t, env), vector.New(types.Numeric)
		isSeconds := func(args arguments) bool {
			u, _ := units.get(args.text(0, 0))
			return u <= datetime.Seconds
		}
		return withFallback(
			func(args arguments, out *vector.Vector) bool {
				prepare(args, out.Len(), exact)
				if isSeconds(args) || !lanes(args, exact) {
					return false
				}
				numericsToFloats(exact, out)
				return true
			},
			withField(t, units, env, func(out *vector.Vector, row int, field decimal.Decimal) {
				if units.built <= datetime.Seconds {
					out.Floats()[row] = secondsAsFloat(field)
				} else {
					out.Floats()[row] = field.Float64()
				}
			}, storeFloat))
	}
}

// secondsAsFloat adds the fraction to the whole seconds, which rounds as PostgreSQL does.
func secondsAsFloat(field decimal.Decimal) float64 {
	micros := int64(field.Coef.Lo)
	fraction := micros % datetime.Second
	unit := float64(decimal.Pow10(int8(field.Scale)))
	return float64(micros-fraction)/unit + float64(fraction)/unit
}

// fieldLanes extracts a constant field of finite values into a numeric vector.
func fieldLanes(t types.Type, env *Env) fastLoop {
	units, zone := fieldsOf(t), zoneOf(t, env)
	return func(args arguments, out *vector.Vector) bool {
		u, err := units.get(args.text(0, 0))
		in := args[1]
		if err != nil || !args[0].Const || spreadOf(in.Data[:out.Len()])>>62 != 0 {
			return false
		}
		if u == datetime.Epoch && t != types.Date {
			out.Scale = microScale
			return epochLanes(out.Data, in)
		}
		for row := range out.Data {
			if out.IsNull(row) {
				out.Data[row] = 0
				continue
			}
			field := fieldAt(in, row, u, zone)
			out.Data[row], out.Scale = int64(field.Coef.Lo), int8(field.Scale)
		}
		return u != datetime.JulianDay
	}
}

// epochLanes leaves intervals with months, or with days enough to overflow, to the exact function.
func epochLanes(out []int64, in *vector.Vector) bool {
	copy(out, in.Data)
	if in.Type != types.Interval {
		return true
	}
	var unusual int64
	for i, high := range in.High[:len(out)] {
		months, days := vector.UnpackMonthsDays(high)
		unusual |= int64(months) | magnitude(int64(days))>>24
		out[i] += int64(days) * datetime.Day
	}
	return unusual == 0
}

func truncating(t types.Type) func(*Env) Kernel {
	return func(env *Env) Kernel {
		units, zone := truncationsOf(t), zoneOf(t, env)
		fixed := zone.Fixed()
		return withFallback(
			func(args arguments, out *vector.Vector) bool {
				u, err := units.get(args.text(0, 0))
				return err == nil && args[0].Const && fixed && u <= datetime.Days &&
					floorLanes(out.Data, args[1].Data, u.Micros(), -zone.Offset(0))
			},
			intResult(func(args arguments, row int) (int64, error) {
				u, err := units.get(args.text(0, row))
				if err != nil {
					return 0, err
				}
				return zone.Truncate(args.int(1, row), u)
			}))
	}
}

var truncateInZone = perRowWith(func(env *Env) rowFunc {
	units, zones := truncationsOf(types.TimestampTZ), namedZones(env)
	return intResult(func(args arguments, row int) (int64, error) {
		zone, err := zones.get(args.text(2, row))
		if err != nil {
			return 0, err
		}
		u, err := units.get(args.text(0, row))
		if err != nil {
			return 0, err
		}
		return zone.Truncate(args.int(1, row), u)
	})
})

var truncateInterval = perRowWith(func(*Env) rowFunc {
	units := truncationsOf(types.Interval)
	return intervalResult(func(args arguments, row int) (datetime.Interval, error) {
		u, err := units.get(args.text(0, row))
		if err != nil {
			return datetime.Interval{}, err
		}
		return args.interval(1, row).Truncate(u), nil
	})
})

// floorLanes rounds down to the origin plus a multiple of the width. It takes times within 2,000 years of 1970.
func floorLanes(out, in []int64, width, origin int64) bool {
	if width < 2 {
		return false
	}
	by, spread := newReciprocal(width), magnitude(origin)|width
	for i, t := range in[:len(out)] {
		spread |= magnitude(t)
		offset := t - origin
		out[i] = origin + (by.divide(magnitude(offset))^offset>>63)*width
	}
	return spread>>56 == 0
}

func binLanes(args arguments, out *vector.Vector) bool {
	width, exact := elapsedTime(args.interval(0, 0), true)
	return exact && args[0].Const && args[2].Const && floorLanes(out.Data, args[1].Data, width, args.int(2, 0))
}

func bin(args arguments, row int) (int64, error) {
	stride, t, origin := args.interval(0, row), args.int(1, row), args.int(2, row)
	width := decimal.Product(int64(stride.Days), datetime.Day).AddInt64(stride.Micros)
	switch {
	case datetime.IsInfinite(t):
		return t, nil
	case datetime.IsInfinite(origin):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "origin out of range")
	case stride.Months != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case width.Sign() <= 0:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "stride must be greater than zero")
	case !width.IsInt64() || !decimal.Widen(t).AddInt64(-origin).IsInt64():
		return 0, datetime.ErrIntervalRange
	}
	excess := datetime.FloorMod(t-origin, int64(width.Lo))
	if t < math.MinInt64+excess {
		return 0, datetime.ErrTimestampRange
	}
	return datetime.CheckTimestamp(t - excess)
}
