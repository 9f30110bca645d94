package function

import (
	"math"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (r registry) defineTimeFunctions() {
	s, i, f, local, instant, span := types.Text, types.Int4, types.Float8, types.Timestamp, types.TimestampTZ, types.Interval
	r.define("now transaction_timestamp", "when the transaction began", takes().gives(instant, current).safe().stable())
	r.define("current_date", "the date of now()", takes().gives(types.Date, current).safe().stable())
	for _, signature := range []overload{takes(), takes(i)} {
		r.define("current_timestamp", "now(), with so many decimals", signature.gives(instant, current).safe().stable())
		r.define("localtimestamp", "now() without time zone", signature.gives(local, current).safe().stable())
		r.define("localtime current_time", "the time of day of now()", signature.gives(types.Time, current).safe().stable())
	}
	r.define("clock_timestamp", "the time of the call", takes().gives(instant, perRow(intResult(
		func(arguments, int) (int64, error) { return time.Now().UnixMicro(), nil }))).safe().volatile())

	r.define("timezone", "AT TIME ZONE: the local time of an instant, or the instant of a local time",
		takes(s, instant).gives(local, atTimeZone((*datetime.Zone).ToLocal)), takes(s, local).gives(instant, atTimeZone((*datetime.Zone).ToUTC)),
		takes(span, instant).gives(local, atOffset(1)), takes(span, local).gives(instant, atOffset(-1)),
		takes(instant).gives(local, timeConversion(instant.Kind, local.Kind)).stable(),
		takes(local).gives(instant, timeConversion(local.Kind, instant.Kind)).stable())
	r.define("date", "the date of a timestamp", takes(local).gives(types.Date, timeConversion(local.Kind, types.DateKind)),
		takes(instant).gives(types.Date, timeConversion(instant.Kind, types.DateKind)).stable(),
		takes(types.Date).gives(types.Date, stateless(relabel)).safe(),
		takes(s).gives(types.Date, castFromText(types.Date, Explicit)).stable())
	r.define("date_add", "an instant plus an interval, by the calendar of an optional zone",
		takes(instant, span).gives(instant, shifting(instant, 1)).stable(), takes(instant, span, s).gives(instant, shiftingInZone(false)))
	r.define("date_subtract", "an instant minus an interval, by the calendar of an optional zone",
		takes(instant, span).gives(instant, shifting(instant, -1)).stable(), takes(instant, span, s).gives(instant, shiftingInZone(true)))
	for _, t := range timestampTypes {
		r.define("age", "the years, months, days and time between two timestamps, or up to today",
			takes(t, t).gives(span, age(t)).dependingOn(t), takes(t).gives(span, age(t)).stable())
	}
	for _, t := range []types.Type{types.Date, local, instant} {
		r.define("isfinite", "whether a date, a timestamp or an interval is finite", takes(t).gives(types.Bool, laneByLane(
			func(t, _ int64) int64 { return vector.BoolLane(!datetime.IsInfinite(t)) })).safe())
	}
	r.define("isfinite", "", takes(types.Interval).gives(types.Bool, laneByLane(func(_, _ int64) int64 { return 1 })).safe())
	for _, t := range []types.Type{types.Time, local, instant} {
		r.define("overlaps", "OVERLAPS: whether two periods, each a start and an end or a length, share a moment",
			takes(t, t, t, t).gives(types.Bool, overlapping(t)).nonStrict().safe(),
			takes(t, span, t, span).gives(types.Bool, overlapping(t)).nonStrict().dependingOn(t),
			takes(t, t, t, span).gives(types.Bool, overlapping(t)).nonStrict().dependingOn(t),
			takes(t, span, t, t).gives(types.Bool, overlapping(t)).nonStrict().dependingOn(t))
	}

	r.define("to_timestamp", "the instant so many seconds after 1970, or one read by a template",
		takes(f).gives(instant, perRow(intResult(fromEpoch))))
	r.define("make_date", "the date of a year, a month and a day", takes(i, i, i).gives(types.Date, perRow(intResult(makeDate))))
	r.define("make_time", "the time of hours, minutes and seconds", takes(i, i, f).gives(types.Time, perRow(intResult(makeTime))))
	r.define("make_timestamp", "the timestamp of six fields", takes(i, i, i, i, i, f).gives(local, perRow(intResult(makeTimestamp))))
	r.define("make_timestamptz", "the instant of six fields, in an optional zone",
		takes(i, i, i, i, i, f).gives(instant, makeInstant).stable(), takes(i, i, i, i, i, f, s).gives(instant, makeInstant))
	for params, n := []types.Type{i, i, i, i, i, i, f}, 0; n <= len(params); n++ {
		r.define("make_interval", "the interval of years, months, weeks, days, hours, mins and secs",
			takes(params[:n]...).gives(span, perRow(intervalResult(makeInterval))))
	}
}

// current gives the start of the transaction in the type of the result.
func current(env *Env) Kernel {
	zone := datetime.NewZone(env.Zone)
	return strictRows(env, func(args arguments, row int, out *vector.Vector) error {
		now := datetime.Round(env.Now.UnixMicro(), withDecimals(types.TimestampTZ, args.intOr(0, row, microScale)))
		switch out.Type.Kind {
		case types.TimestampKind:
			now = zone.ToLocal(now)
		case types.DateKind:
			now, _ = datetime.Split(zone.ToLocal(now))
		case types.TimeKind:
			_, now = datetime.Split(zone.ToLocal(now))
		}
		out.Data[row] = now
		return nil
	})
}

// namedZones keeps every zone that it has looked up, since a column of names alternates between a few.
func namedZones(env *Env) *lastUsed[*datetime.Zone] {
	const mostKept = 1024
	session, kept := datetime.NewZone(env.Zone), map[string]*datetime.Zone{}
	return &lastUsed[*datetime.Zone]{build: func(name string) (*datetime.Zone, error) {
		if zone := kept[name]; zone != nil {
			return zone, nil
		}
		zone, err := session.Lookup(name)
		if err != nil {
			return nil, err
		}
		if len(kept) == mostKept {
			clear(kept)
		}
		kept[name] = zone
		return zone, nil
	}}
}

func atTimeZone(convert func(*datetime.Zone, int64) int64) func(*Env) Kernel {
	return perRowWith(func(env *Env) rowFunc {
		zones := namedZones(env)
		return intResult(func(args arguments, row int) (int64, error) {
			t := args.int(1, row)
			if datetime.IsInfinite(t) {
				return t, nil
			}
			zone, err := zones.get(args.text(0, row))
			if err != nil {
				return 0, err
			}
			return datetime.CheckTimestamp(convert(zone, t))
		})
	})
}

func shiftingInZone(backwards bool) func(*Env) Kernel {
	return perRowWith(func(env *Env) rowFunc {
		zones := namedZones(env)
		return intResult(func(args arguments, row int) (int64, error) {
			zone, err := zones.get(args.text(2, row))
			step := args.interval(1, row)
			if err == nil && backwards {
				step, err = step.Neg()
			}
			if err != nil {
				return 0, err
			}
			return zone.AddInterval(args.int(0, row), step)
		})
	})
}

func atOffset(sign int64) func(*Env) Kernel {
	return perRow(intResult(func(args arguments, row int) (int64, error) {
		offset := args.interval(0, row)
		if offset.Months != 0 || offset.Days != 0 {
			return 0, sqlerr.New(sqlerr.InvalidParameterValue, `interval time zone "%s" must not include months or days`, offset.Append(nil))
		}
		return datetime.AddInterval(args.int(1, row), datetime.Interval{Micros: sign * (offset.Micros - offset.Micros%datetime.Second)})
	}))
}

func age(t types.Type) func(*Env) Kernel {
	return perRowWith(func(env *Env) rowFunc {
		zone := zoneOf(t, env)
		today, _ := datetime.Split(datetime.NewZone(env.Zone).ToLocal(env.Now.UnixMicro()))
		return intervalResult(func(args arguments, row int) (datetime.Interval, error) {
			if len(args) == 1 {
				return zone.Age(zone.ToUTC(today*datetime.Day), args.int(0, row))
			}
			return zone.Age(args.int(0, row), args.int(1, row))
		})
	})
}

// period is a stretch of time whose start is known, and whose end may not be.
type period struct {
	start, end       int64
	hasStart, hasEnd bool
}

func periodAt(args arguments, row int, zone *datetime.Zone) (p period, err error) {
	p = period{args.int(0, row), args.int(1, row), !args[0].IsNull(row), !args[1].IsNull(row)}
	if args[1].Type == types.Interval {
		p.hasEnd = p.hasEnd && p.hasStart
		switch {
		case !p.hasEnd:
		case args[0].Type == types.Time:
			p.end = datetime.FloorMod(p.start+p.end%datetime.Day, datetime.Day)
		default:
			p.end, err = zone.AddInterval(p.start, args.interval(1, row))
		}
	}
	if p.hasEnd && (!p.hasStart || p.end < p.start) {
		p = period{p.end, p.start, true, p.hasStart}
	}
	return p, err
}

func overlapping(t types.Type) func(*Env) Kernel {
	return everyRow(func(env *Env) rowFunc {
		zone := zoneOf(t, env)
		return func(args arguments, row int, out *vector.Vector) error {
			first, err := periodAt(args[:2], row, zone)
			if err != nil {
				return err
			}
			second, err := periodAt(args[2:], row, zone)
			if second.start < first.start {
				first, second = second, first
			}
			switch {
			case first.hasStart && second.hasStart && first.hasEnd && first.start < second.start && second.start < first.end:
				out.Data[row] = 1
			case !first.hasEnd || !second.hasEnd:
				out.SetNull(row)
			default:
				out.Data[row] = vector.BoolLane(first.start == second.start)
			}
			return err
		}
	})
}

func fromEpoch(args arguments, row int) (int64, error) {
	switch seconds := args.float(0, row); {
	case math.IsInf(seconds, 1):
		return datetime.Infinity, nil
	case math.IsInf(seconds, -1):
		return datetime.NegativeInfinity, nil
	case !(math.Abs(seconds) <= datetime.MaxTimestamp/datetime.Second):
		return 0, datetime.ErrTimestampRange
	default:
		since2000 := math.RoundToEven((seconds - datetime.Year2000/datetime.Second) * datetime.Second)
		return datetime.CheckTimestamp(datetime.Year2000 + int64(since2000))
	}
}

func makeDate(args arguments, row int) (int64, error) {
	year := args.int(0, row)
	c := datetime.Civil{Year: year - year>>63, Month: args.int(1, row), Day: args.int(2, row)}
	if year == 0 || !c.Valid() {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", year, c.Month, c.Day)
	}
	return datetime.CheckDate(c.Date())
}

func makeTime(args arguments, row int) (int64, error) {
	hours, minutes, micros := args.int(0, row), args.int(1, row), math.RoundToEven(args.float(2, row)*datetime.Second)
	if hours >= 0 && minutes >= 0 && minutes < 60 && micros >= 0 && micros <= datetime.Minute {
		if clock := hours*datetime.Hour + minutes*datetime.Minute + int64(micros); clock <= datetime.Day {
			return clock, nil
		}
	}
	return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02g", hours, minutes, args.float(2, row))
}

func makeTimestamp(args arguments, row int) (int64, error) {
	date, err := makeDate(args, row)
	if err != nil {
		return 0, err
	}
	clock, err := makeTime(args[3:], row)
	if err != nil {
		return 0, err
	}
	return datetime.Join(date, clock)
}

var makeInstant = perRowWith(func(env *Env) rowFunc {
	const zoneArg = 6
	sessionZone, zones := datetime.NewZone(env.Zone), namedZones(env)
	return intResult(func(args arguments, row int) (int64, error) {
		local, err := makeTimestamp(args, row)
		zone, name := sessionZone, args.textOr(zoneArg, row, "")
		switch {
		case err != nil || len(args) == zoneArg:
		case name != "" && (name[0] == '+' || name[0] == '-'):
			// A bare offset counts eastwards here, as in a literal.
			return zone.Parse(string(datetime.AppendTimestamp(nil, local))+" "+name, types.TimestampTZKind)
		default:
			zone, err = zones.get(name)
		}
		if err != nil {
			return 0, err
		}
		return datetime.CheckTimestamp(zone.ToUTC(local))
	})
})

func makeInterval(args arguments, row int) (datetime.Interval, error) {
	field := func(arg int) int64 { return args.intOr(arg, row, 0) }
	seconds := math.RoundToEven(math.Float64frombits(uint64(field(6))) * datetime.Second)
	micros := decimal.Widen(field(4) * datetime.Hour).AddInt64(field(5) * datetime.Minute).AddInt64(int64(seconds))
	if !(math.Abs(seconds) < math.MaxInt64) || !micros.IsInt64() {
		return datetime.Interval{}, datetime.ErrIntervalRange
	}
	return datetime.NewInterval(12*field(0)+field(1), 7*field(2)+field(3), int64(micros.Lo))
}
