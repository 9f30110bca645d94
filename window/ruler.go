package window

import (
	"cmp"
	"math"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// ruler measures the offset of a RANGE bound from one row's key, and compares other rows' keys with that mark.
type ruler struct {
	mark    func(keys *vector.Vector, row int) error
	compare func(keys *vector.Vector, row int) int
}

// newRuler returns a ruler whose mark lies below the key if subtract is set. Upper means that the frame's keys do not exceed it.
func newRuler(key types.Type, offset vector.Value, subtract, upper bool, zone *time.Location) *ruler {
	var r *ruler
	var valid bool
	switch {
	case key.IsInteger() || key.Is(types.TimeKind):
		r, valid = integerRuler(offset.Lane, subtract), offset.Lane >= 0
	case key.IsFloat():
		r, valid = floatRuler(offset.Float(), subtract, upper), offset.Float() >= 0
	case key.Is(types.NumericKind):
		r, valid = numericRuler(decimal.Of(offset), subtract), decimal.Of(offset).Sign() >= 0
	default:
		days, _ := vector.IntervalLength(offset.High, offset.Lane)
		r, valid = calendarRuler(key, datetime.IntervalOf(offset), subtract, zone), days >= 0
	}
	if !valid {
		r.mark = func(*vector.Vector, int) error {
			return sqlerr.New(sqlerr.InvalidFrameOffset, "invalid preceding or following size in window function")
		}
	}
	return r
}

func integerRuler(offset int64, subtract bool) *ruler {
	if subtract {
		offset = -offset
	}
	var mark decimal.Int128
	return &ruler{
		mark: func(keys *vector.Vector, row int) error {
			mark = decimal.Widen(keys.Data[row]).AddInt64(offset)
			return nil
		},
		compare: func(keys *vector.Vector, row int) int { return decimal.Widen(keys.Data[row]).Cmp(mark) },
	}
}

func floatRuler(offset float64, subtract, upper bool) *ruler {
	if subtract {
		offset = -offset
	}
	var mark float64
	return &ruler{
		mark: func(keys *vector.Vector, row int) error {
			key := keys.Floats()[row]
			mark = key + offset
			if math.IsNaN(mark) && !math.IsNaN(key) {
				// An infinite step back from an infinity leaves every number within the bound.
				mark = math.Inf(int(vector.BoolLane(upper)) - 1)
			}
			return nil
		},
		compare: func(keys *vector.Vector, row int) int { return vector.CompareFloats(keys.Floats()[row], mark) },
	}
}

func numericRuler(offset decimal.Decimal, subtract bool) *ruler {
	if subtract {
		offset = offset.Neg()
	}
	var mark decimal.Decimal
	return &ruler{
		mark: func(keys *vector.Vector, row int) (err error) {
			mark, err = decimal.Add(decimal.At(keys, row), offset)
			return err
		},
		compare: func(keys *vector.Vector, row int) int { return decimal.Cmp(decimal.At(keys, row), mark) },
	}
}

func calendarRuler(key types.Type, offset datetime.Interval, subtract bool, location *time.Location) *ruler {
	if subtract {
		var err error
		offset, err = offset.Neg()
		if err != nil {
			return &ruler{mark: func(*vector.Vector, int) error { return err }}
		}
	}
	if key.Is(types.IntervalKind) {
		return intervalRuler(offset)
	}
	add := datetime.AddInterval
	if key.Is(types.TimestampTZKind) {
		add = datetime.NewZone(location).AddInterval
	}
	instant := func(keys *vector.Vector, row int) int64 { return keys.Data[row] }
	if key.Is(types.DateKind) {
		instant = midnight
	}
	var mark int64
	return &ruler{
		mark: func(keys *vector.Vector, row int) (err error) {
			mark, err = add(instant(keys, row), offset)
			return err
		},
		compare: func(keys *vector.Vector, row int) int { return cmp.Compare(instant(keys, row), mark) },
	}
}

// midnight returns a date as a timestamp. One too late to be a timestamp gives a value that adding to fails.
func midnight(dates *vector.Vector, row int) int64 {
	date := dates.Data[row]
	if date == datetime.Infinity || date == datetime.NegativeInfinity {
		return date
	}
	if date > math.MaxInt64/datetime.Day {
		return datetime.Infinity - 1
	}
	return date * datetime.Day
}

func intervalRuler(offset datetime.Interval) *ruler {
	mark := vector.New(types.Interval)
	mark.Resize(1)
	return &ruler{
		mark: func(keys *vector.Vector, row int) error {
			sum, err := datetime.IntervalAt(keys, row).Add(offset)
			sum.Store(mark, 0)
			return err
		},
		compare: func(keys *vector.Vector, row int) int { return vector.Compare(keys, row, mark, 0) },
	}
}
