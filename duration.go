package minidb

import (
	"fmt"
	"time"

	"github.com/minidb/minidb/format/gotypes"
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
	d.Duration, err = gotypes.Duration(value)
	return err
}
