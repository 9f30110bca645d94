package plot

import (
	"math"
	"strconv"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// Lengths of time, in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	month  = 30.44 * day
)

// axis is the range of a column's values.
type axis struct {
	types.Field
	low, high float64
	whole     bool // every value is, as years are even where their type is numeric
}

// tick is a round value on an axis.
type tick struct {
	value float64
	text  string
}

func newAxis(field types.Field) (axis, error) {
	a := axis{Field: field, low: math.Inf(1), high: math.Inf(-1), whole: true}
	if field.Type.IsNumber() || field.Type.Is(types.BoolKind) || a.isTime() {
		return a, nil
	}
	return a, sqlerr.New(sqlerr.DatatypeMismatch, `cannot plot column "%s" of type %s`, field.Name, field.Type).
		WithHint("An axis takes a number, a date or a time. For an interval, plot extract(epoch FROM x).")
}

// sharedAxis returns the axis of columns that are all numbers or all times.
func sharedAxis(fields []types.Field, columns []int) (axis, error) {
	shared, err := newAxis(fields[columns[0]])
	if err != nil {
		return shared, err
	}
	if len(columns) >= len(inks) {
		return shared, sqlerr.New(sqlerr.ProgramLimitExceeded, "cannot plot more than %d columns", len(inks)-1)
	}
	for _, column := range columns[1:] {
		a, err := newAxis(fields[column])
		switch {
		case err != nil:
			return shared, err
		case a.isTime() != shared.isTime():
			return shared, sqlerr.New(sqlerr.DatatypeMismatch, `columns "%s" and "%s" cannot share an axis`, shared.Name, a.Name)
		case a.Type.Kind > shared.Type.Kind: // a later kind has the finer steps
			shared = a
		}
	}
	return shared, nil
}

func (a *axis) isTime() bool {
	t := a.Type
	return t.Is(types.DateKind) || t.Is(types.TimeKind) || t.Is(types.TimestampKind) || t.Is(types.TimestampTZKind)
}

func (a *axis) include(value float64) {
	a.low, a.high = min(a.low, value), max(a.high, value)
	a.whole = a.whole && value == math.Trunc(value)
}

// halfSpan cannot overflow, as the whole span could.
func (a *axis) halfSpan() float64 { return a.high/2 - a.low/2 }

// fraction places a value between 0 and 1.
func (a *axis) fraction(value float64) float64 {
	if a.halfSpan() == 0 {
		return 0.5
	}
	return min(max((value/2-a.low/2)/a.halfSpan(), 0), 1)
}

// step places a value on one of count steps.
func (a *axis) step(value float64, count int) int {
	return int(math.Round(a.fraction(value) * float64(count-1)))
}

// ticks returns at least one round value, and not many more than most.
func (a *axis) ticks(most int) []tick {
	least := a.halfSpan() / float64(most) * 2 // the shortest step
	var ticks []tick
	switch {
	case least == 0:
	case !a.isTime():
		ticks = a.numberTicks(least)
	case least > month/2:
		ticks = a.monthTicks(least)
	default:
		ticks = a.clockTicks(least)
	}
	if len(ticks) > 0 {
		return ticks
	}
	if a.isTime() {
		return []tick{{a.low, timeAt(a.low).Format(a.layout(1, math.Inf(1)))}}
	}
	return []tick{{a.low, strconv.FormatFloat(a.low, 'g', -1, 64)}}
}

// roundStep returns the first of 1, 2 and 5 times a power of ten that is at least least.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// multiples returns the multiples of step that lie on the axis.
func (a *axis) multiples(step float64) []float64 {
	var values []float64
	// The second test ends the loop where the values are too large for n to count.
	for n := math.Ceil(a.low / step); n*step <= a.high && n+1 != n; n++ {
		values = append(values, n*step+0) // adding zero turns -0 into 0
	}
	return values
}

func (a *axis) numberTicks(least float64) []tick {
	step := roundStep(least)
	if a.whole {
		step = max(step, 1)
	}
	format, digits := byte('f'), max(0, int(math.Ceil(-math.Log10(step)-1e-9)))
	if largest := max(-a.low, a.high); largest >= 1e15 || largest < 1e-4 {
		format, digits = 'g', 2+int(math.Log10(largest/step))
	}
	var ticks []tick
	for _, value := range a.multiples(step) {
		ticks = append(ticks, tick{value, strconv.FormatFloat(value, format, digits, 64)})
	}
	return ticks
}

func (a *axis) clockTicks(least float64) []tick {
	if a.Type.Is(types.DateKind) {
		least = max(least, day)
	}
	step := roundStep(least)
	if least > 1 {
		for _, step = range []float64{
			2, 5, 15, 30, minute, 2 * minute, 5 * minute, 15 * minute, 30 * minute,
			hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 4 * day, 7 * day, 14 * day, 21 * day,
		} {
			if step >= least {
				break
			}
		}
	}
	var ticks []tick
	for _, value := range a.multiples(step) {
		ticks = append(ticks, tick{value, timeAt(value).Format(a.layout(step, a.high-a.low))})
	}
	return ticks
}

// layout returns the shortest form of a time that tells ticks a step apart over a span.
func (a *axis) layout(step, span float64) string {
	clock := "15:04"
	switch {
	case step >= day || a.Type.Is(types.DateKind):
		return time.DateOnly
	case step < 1:
		clock = "15:04:05.999999"
	case step < minute:
		clock = time.TimeOnly
	}
	switch {
	case a.Type.Is(types.TimeKind) || span < day/2:
		return clock
	case span < 12*month:
		return "Jan 2 " + clock
	}
	return time.DateOnly + " " + clock
}

func (a *axis) monthTicks(least float64) []tick {
	months, layout := 12*int(roundStep(max(least/month/12, 1))), "2006"
	for _, fewer := range []int{6, 3, 2, 1} {
		if float64(fewer)*month >= least {
			months, layout = fewer, "2006-01"
		}
	}
	var ticks []tick
	first := timeAt(a.low)
	for n := (first.Year()*12 + int(first.Month()) - 1) / months * months; ; n += months {
		at := time.Date(0, time.Month(n+1), 1, 0, 0, 0, 0, time.UTC)
		value := float64(at.Unix())
		if value > a.high {
			return ticks
		}
		if value >= a.low {
			ticks = append(ticks, tick{value, at.Format(layout)})
		}
	}
}

func timeAt(seconds float64) time.Time {
	whole, part := math.Modf(seconds)
	return time.Unix(int64(whole), int64(math.Round(part*1e6))*1000).UTC()
}
