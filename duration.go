package minidb

import (
	"fmt"
	"math"
	"time"

	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
)

// Duration scans an SQL interval, such as the difference of two timestamps. A day counts as 24 hours.
// An interval of months or years has no fixed length, and is an error. For one that may be NULL, scan into a *Duration.
type Duration struct{ time.Duration }

// Scan implements [database/sql.Scanner].
func (d *Duration) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a value of type %T is not an interval", src)
	}
	value, err := textio.Parse(text, types.Interval, time.UTC)
	if err != nil {
		return fmt.Errorf("%q is not an interval", text)
	}
	const (
		microsPerDay = int64(24 * time.Hour / time.Microsecond)
		mostMicros   = math.MaxInt64 / int64(time.Microsecond)
		mostDays     = mostMicros / microsPerDay
	)
	interval := datetime.IntervalOf(value)
	if interval.Months != 0 {
		return fmt.Errorf("the interval %q has months, which have no fixed length", text)
	}
	days := int64(interval.Days)
	micros := days*microsPerDay + interval.Micros
	if max(days, -days) > mostDays || micros > mostMicros || micros < -mostMicros {
		return fmt.Errorf("the interval %q is too long for a time.Duration", text)
	}
	d.Duration = time.Duration(micros) * time.Microsecond
	return nil
}
