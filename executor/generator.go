package executor

import (
	"cmp"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// generator yields the values of one set-returning call.
type generator interface {
	// start takes the arguments from a row where none is NULL.
	start(args []*vector.Vector, row int) error
	// appendTo adds the next n values, or all that are left.
	appendTo(out *vector.Vector, n int) error
}

var errZeroStep = sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")

func newGenerator(call plan.SetCall, env *function.Env) generator {
	switch t := call.Output.Type; {
	case call.Func == plan.Unnest:
		return &elements{}
	case t.IsInteger():
		return &progression{}
	case t.Is(types.NumericKind):
		return &numericSeries{}
	case t.Is(types.TimestampTZKind):
		return &timeSeries{add: datetime.NewZone(env.Zone).AddInterval}
	}
	return &timeSeries{add: datetime.AddInterval}
}

type elements struct {
	all      *vector.Vector
	from, to int
}

func (e *elements) start(args []*vector.Vector, row int) error {
	e.all = args[0].Elems
	e.from, e.to = vector.SpanBounds(args[0].Data[row])
	return nil
}

func (e *elements) appendTo(out *vector.Vector, n int) error {
	from := e.from
	e.from = min(from+n, e.to)
	if from == e.from {
		return nil
	}
	return out.AppendRange(e.all, from, e.from)
}

// progression is evenly spaced lanes.
type progression struct {
	next, step int64
	count      uint64
}

func newProgression(first, last, step int64) progression {
	distance, stride := uint64(last-first), uint64(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	if cmp.Compare(first, last) == cmp.Compare(step, 0) {
		return progression{}
	}
	// Nobody will miss the last of 2^64 rows.
	return progression{next: first, step: step, count: min(distance/stride, math.MaxUint64-1) + 1}
}

// evenStep returns the step of a series as a difference of lanes, if it is always the same.
func evenStep(element types.Type, step vector.Value, env *function.Env) (int64, bool) {
	const microsPerDay, mostDays = 86_400_000_000, 1 << 20
	if element.IsInteger() {
		return step.Lane, true
	}
	iv := datetime.IntervalOf(step)
	days, _ := vector.IntervalLength(step.High, step.Lane)
	daysAreEven := iv.Days == 0 || element.Is(types.TimestampKind) || datetime.NewZone(env.Zone).Fixed()
	return int64(iv.Days)*microsPerDay + iv.Micros, iv.Months == 0 && daysAreEven && -mostDays < days && days < mostDays
}

func isFinite(times ...int64) bool { return !slices.ContainsFunc(times, datetime.IsInfinite) }

func (p *progression) start(args []*vector.Vector, row int) error {
	if args[2].Data[row] == 0 {
		return errZeroStep
	}
	*p = newProgression(args[0].Data[row], args[1].Data[row], args[2].Data[row])
	return nil
}

func (p *progression) appendTo(out *vector.Vector, n int) error {
	n = int(min(uint64(n), p.count))
	appendProgression(out, p.next, p.step, n)
	p.next, p.count = p.next+int64(n)*p.step, p.count-uint64(n)
	return nil
}

func appendProgression(out *vector.Vector, first, step int64, n int) {
	had := out.Len()
	out.Data = slices.Grow(out.Data, n)[:had+n]
	for i := range out.Data[had:] {
		out.Data[had+i] = first + int64(i)*step
	}
	if out.Nulls != nil {
		out.Nulls = append(out.Nulls, make([]bool, n)...)
	}
}

type numericSeries struct {
	next, last, step decimal.Decimal
	overflowed       bool
}

func (s *numericSeries) start(args []*vector.Vector, row int) error {
	*s = numericSeries{next: decimal.At(args[0], row), last: decimal.At(args[1], row), step: decimal.At(args[2], row)}
	if s.step.Sign() == 0 {
		return errZeroStep
	}
	return nil
}

func (s *numericSeries) appendTo(out *vector.Vector, n int) error {
	for ; n > 0 && !s.overflowed && decimal.Cmp(s.next, s.last) != s.step.Sign(); n-- {
		decimal.Append(out, s.next)
		// A sum that overflows is past the last value.
		next, err := decimal.Add(s.next, s.step)
		if err == nil && decimal.Cmp(next, s.next) == 0 {
			return decimal.ErrOverflow
		}
		s.next, s.overflowed = next, err != nil
	}
	return nil
}

// timeSeries adds its step again and again, so a series by months that meets February stays on an early day.
type timeSeries struct {
	add        func(int64, datetime.Interval) (int64, error)
	next, last int64
	step       datetime.Interval
	sign       int
}

func (s *timeSeries) start(args []*vector.Vector, row int) error {
	s.next, s.last, s.step = args[0].Data[row], args[1].Data[row], datetime.IntervalAt(args[2], row)
	days, micros := vector.IntervalLength(args[2].High[row], args[2].Data[row])
	s.sign = cmp.Or(cmp.Compare(days, 0), cmp.Compare(micros, 0))
	if s.sign == 0 {
		return errZeroStep
	}
	return nil
}

func (s *timeSeries) appendTo(out *vector.Vector, n int) (err error) {
	for ; err == nil && n > 0 && cmp.Compare(s.next, s.last) != s.sign; n-- {
		appendProgression(out, s.next, 0, 1)
		s.next, err = s.add(s.next, s.step)
	}
	return err
}
