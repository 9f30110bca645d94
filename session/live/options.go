package live

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/settings"
)

// Option is an option as it was given.
type Option struct {
	Name, Value string
	Pos         sqlerr.Pos
}

// Options tell how rows may arrive.
type Options struct {
	Backfill bool
	lateness instant
	idle     time.Duration
	maxAhead time.Duration
}

// off is the length of an option that is turned off.
const off time.Duration = -1

var optionNames = []string{"lateness", "on_late", "idle", "max_ahead", "backfill"}

// ParseOptions checks options against the type of the event time. A missing lateness is reported at pos.
func ParseOptions(given []Option, eventType types.Type, pos sqlerr.Pos) (Options, error) {
	x := axis{eventType}
	options := Options{Backfill: true, lateness: noTime, idle: off, maxAhead: time.Minute}
	for i, option := range given {
		if slices.ContainsFunc(given[:i], func(earlier Option) bool { return earlier.Name == option.Name }) {
			return options, sqlerr.New(sqlerr.SyntaxError, "option %q is given more than once", option.Name).At(option.Pos)
		}
		if err := options.set(option.Name, option.Value, x); err != nil {
			return options, sqlerr.From(err).At(option.Pos)
		}
	}
	if options.lateness == noTime {
		example := "0"
		if x.isTime() {
			example = "'5 seconds'"
		}
		return options, sqlerr.New(sqlerr.InvalidParameterValue, `a live pattern needs the option "lateness"`).At(pos).
			WithHint("Say how far out of order rows may come, such as %s.", example)
	}
	return options, nil
}

func (o *Options) set(name, value string, x axis) (err error) {
	switch name {
	case "lateness":
		o.lateness, err = parseLateness(value, x)
	case "on_late":
		if !strings.EqualFold(value, "error") && !strings.EqualFold(value, "keep") {
			err = badValue(name, value).WithHint("Write 'keep' or 'error'.")
		}
	case "idle":
		o.idle, err = parseClockOption(name, value, x)
		if err == nil && o.idle == 0 {
			err = badValue(name, value).WithHint("It must be longer than zero, or 'off'.")
		}
	case "max_ahead":
		o.maxAhead, err = parseClockOption(name, value, x)
	case "backfill":
		o.Backfill, err = settings.ParseBool(name, value)
	default:
		err = sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized option %q", name).
			WithHint("The options are %s.", strings.Join(optionNames, ", ")).Suggest(name, optionNames)
	}
	return err
}

func badValue(name, value string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for option %q: %q", name, value)
}

func parseLateness(text string, x axis) (instant, error) {
	if x.isTime() {
		length, err := parseLength("lateness", text)
		return instant{whole: length.Microseconds()}, err
	}
	numberType, hint := x.Base(), "The event time is of type %s, so write a number in its unit that is not negative."
	if x.IsInteger() {
		numberType, hint = types.Int8, "The event time is of type %s, so write a whole number in its unit that is not negative."
	}
	number, err := textio.Parse(text, numberType, time.UTC)
	length := x.instantOf(number)
	if err != nil || length.whole < 0 || x.horizon(time.Time{}, nil, off).before(length) {
		return noTime, badValue("lateness", text).WithHint(hint, x.Type)
	}
	return length, nil
}

func parseClockOption(name, text string, x axis) (time.Duration, error) {
	if !x.hasDate() {
		return off, sqlerr.New(sqlerr.InvalidParameterValue, "option %q needs an event time that is a date or a timestamp", name).
			WithDetail("The first ORDER BY key is of type %s.", x.Type)
	}
	if strings.EqualFold(text, "off") || strings.EqualFold(text, "infinity") {
		return off, nil
	}
	return parseLength(name, text)
}

// parseLength reads an interval.
func parseLength(name, text string) (time.Duration, error) {
	number, notNumber := strconv.ParseFloat(text, 64)
	value, err := textio.Parse(text, types.Interval, time.UTC)
	if err != nil || notNumber == nil && number != 0 {
		return 0, badValue(name, text).WithHint("Write an interval with its unit, such as '5 seconds'.")
	}
	length := Duration(value)
	if length < 0 {
		return 0, badValue(name, text).WithHint("It must not be negative.")
	}
	return length, nil
}

// Duration returns the length of an interval, at 30 days to a month, and at most about 292 years either way.
func Duration(interval vector.Value) time.Duration {
	const mostDays = math.MaxInt64/(1000*datetime.Day) - 1
	days, micros := vector.IntervalLength(interval.High, interval.Lane)
	return time.Duration(max(min(days, mostDays), -mostDays)*datetime.Day+micros) * time.Microsecond
}
