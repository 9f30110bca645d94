package pattern

import (
	"encoding/binary"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
)

// Cursor is how far a stream has come in one partition. Its rows count from the first that is held. The zero cursor is a new partition.
type Cursor struct {
	next      int   // the first row that has had no attempt, or whose attempt holds the later ones back
	waiting   []int // earlier rows whose attempts are undecided
	covered   int   // how many rows from next on are in some match, for WITH UNMATCHED ROWS
	matches   int64
	truncated bool // the partition had rows before those held
	// wait tells which further rows would change nothing. It is not stored, since the next Advance finds it again.
	wait rpr.Wait
	// sliding is set if the deadline is counted from the last row alone, by the bounds of slidingBy. It is not stored either.
	sliding   bool
	slidingBy rpr.Variable
}

// IsZero reports whether the cursor of a new partition would do as well.
func (c *Cursor) IsZero() bool {
	return c.next == 0 && len(c.waiting) == 0 && c.covered == 0 && c.matches == 0 && !c.truncated
}

// AppendBinary appends the cursor as it is stored in a database: unsigned varints of next, covered, matches,
// truncated, and each waiting row.
func (c *Cursor) AppendBinary(dst []byte) ([]byte, error) {
	for _, field := range [...]int64{int64(c.next), int64(c.covered), c.matches, vector.BoolLane(c.truncated)} {
		dst = binary.AppendUvarint(dst, uint64(field))
	}
	for _, row := range c.waiting {
		dst = binary.AppendUvarint(dst, uint64(row))
	}
	return dst, nil
}

var errBadCursor = sqlerr.New(sqlerr.DataCorrupted, "the stored progress of a pattern is damaged")

// UnmarshalBinary undoes AppendBinary.
func (c *Cursor) UnmarshalBinary(data []byte) error {
	const fixedFields, largest = 4, 1 << 62
	fields := make([]int, 0, fixedFields)
	for len(data) > 0 {
		field, size := binary.Uvarint(data)
		if size <= 0 || field > largest {
			return errBadCursor
		}
		fields, data = append(fields, int(field)), data[size:]
	}
	if len(fields) < fixedFields {
		return errBadCursor
	}
	*c = Cursor{next: fields[0], covered: fields[1], matches: int64(fields[2]), truncated: fields[3] != 0, waiting: fields[fixedFields:]}
	return nil
}

// fits reports whether the cursor can be that of a partition with so many rows.
func (c *Cursor) fits(rows int) bool {
	previous := -1
	for _, row := range c.waiting {
		if row <= previous {
			return false
		}
		previous = row
	}
	return previous < c.next && c.next <= rows && c.covered <= rows-c.next
}
