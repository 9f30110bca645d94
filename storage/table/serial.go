package table

import (
	"math/big"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
)

// serial is a column's counter. It holds how far the next number lies from the column's first, so that a new counter
// is zero whatever its column. For one that begins with 1 and adds 1, that is the last number issued.
type serial struct {
	last int64 // as of this version
	// issued is the same for any version, even one that was rolled back. Only the writer touches it.
	issued *int64
}

func newSerial(last int64) serial { return serial{last: last, issued: &last} }

func (t *Table) withSerial(place int, counter serial) *Table {
	next := *t
	next.serials = slices.Clone(t.serials)
	next.serials[place] = counter
	return &next
}

func (t *Table) errExhausted(place int) error {
	return sqlerr.New(sqlerr.SequenceLimitExceeded, `the counter of column "%s" is exhausted`, t.Def.Columns[place].Name)
}

// NextSerial takes n numbers from a column's counter, and returns the first.
func (t *Table) NextSerial(place, n int) (next *Table, first int64, err error) {
	issued := t.serials[place].issued
	start, step := t.Def.Columns[place].Counter()
	after, fits := addSteps(*issued, int64(n), step)
	first, firstFits := addSteps(start, 1, *issued)
	_, lastFits := addSteps(first, int64(max(n-1, 0)), step)
	if !fits || !firstFits || !lastFits {
		return nil, 0, t.errExhausted(place)
	}
	*issued = after
	return t.withSerial(place, serial{last: after, issued: issued}), first, nil
}

// PeekSerial returns the number that a column's counter gives next in this version.
func (t *Table) PeekSerial(place int) (int64, error) {
	start, _ := t.Def.Columns[place].Counter()
	next, fits := addSteps(start, 1, t.serials[place].last)
	if !fits {
		return 0, t.errExhausted(place)
	}
	return next, nil
}

// RestartSerial returns t with a new counter for a column, which gives next first.
func (t *Table) RestartSerial(place int, next int64) (*Table, error) {
	start, _ := t.Def.Columns[place].Counter()
	distance, fits := addSteps(next, -1, start)
	if !fits {
		return nil, t.errExhausted(place)
	}
	return t.withSerial(place, newSerial(distance)), nil
}

// addSteps returns from + n * step, and whether that fits.
func addSteps(from, n, step int64) (int64, bool) {
	var sum big.Int
	sum.Mul(big.NewInt(n), big.NewInt(step))
	sum.Add(&sum, big.NewInt(from))
	return sum.Int64(), sum.IsInt64()
}
