package pattern

import (
	"encoding/binary"
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/outlook"
)

// Partition is what the caller of a stream keeps of one partition, beside its rows. Rows count from the first that is held.
type Partition struct {
	Cursor *Cursor
	// Waiting lists the rows before the cursor whose attempts are undecided.
	Waiting []int32
	// Digest has Stream.DigestRanges ranges, which the stream fills.
	Digest []outlook.Range
}

// Cursor is how far a stream has come in one partition. The zero cursor is a new partition. It holds no pointer.
type Cursor struct {
	matches   int64
	next      int32 // the first row that has had no attempt, or whose attempt holds the later ones back
	covered   int32 // how many rows from next on are in some match, for WITH UNMATCHED ROWS
	truncated bool  // the partition had rows before those held

	// The rest serves Skim. It is not stored, since the next search finds it again.
	sleep    sleep
	seen     int32 // how many rows have been searched or skimmed
	searched int32 // how many were held after the last search
	outlook  outlook.State
	wait     rpr.Wait
	// sliding is the variable whose bounds give the deadline, if that is counted from the last row alone.
	sliding rpr.Mask
}

// Wake makes sure that the partition is searched, and not skimmed.
func (c *Cursor) Wake() { c.sleep = awake }

// IsZero reports whether the cursor of a new partition would do as well.
func (c *Cursor) IsZero() bool {
	return c.next == 0 && c.covered == 0 && c.matches == 0 && !c.truncated
}

// AppendBinary appends the partition's progress as it is stored in a database: unsigned varints of next, covered, matches,
// truncated, and each waiting row.
func (p *Partition) AppendBinary(dst []byte) ([]byte, error) {
	c := p.Cursor
	for _, field := range [...]int64{int64(c.next), int64(c.covered), c.matches, vector.BoolLane(c.truncated)} {
		dst = binary.AppendUvarint(dst, uint64(field))
	}
	for _, row := range p.Waiting {
		dst = binary.AppendUvarint(dst, uint64(row))
	}
	return dst, nil
}

var errBadCursor = sqlerr.New(sqlerr.DataCorrupted, "the stored progress of a pattern is damaged")

// UnmarshalBinary undoes AppendBinary. It gives Waiting new storage.
func (p *Partition) UnmarshalBinary(data []byte) error {
	const next, covered, matches, truncated, fixedFields = 0, 1, 2, 3, 4
	var fields []int64
	for len(data) > 0 {
		largest := uint64(math.MaxInt32)
		if len(fields) == matches {
			largest = math.MaxInt64 / 2
		}
		field, size := binary.Uvarint(data)
		if size <= 0 || field > largest {
			return errBadCursor
		}
		fields, data = append(fields, int64(field)), data[size:]
	}
	if len(fields) < fixedFields {
		return errBadCursor
	}
	*p.Cursor = Cursor{
		next: int32(fields[next]), covered: int32(fields[covered]), matches: fields[matches], truncated: fields[truncated] != 0, sleep: awake,
	}
	p.Waiting = nil
	for _, row := range fields[fixedFields:] {
		p.Waiting = append(p.Waiting, int32(row))
	}
	return nil
}

// fits reports whether the progress can be that of a partition with so many rows.
func (p *Partition) fits(rows int) bool {
	previous := int32(-1)
	for _, row := range p.Waiting {
		if row <= previous {
			return false
		}
		previous = row
	}
	return previous < p.Cursor.next && int(p.Cursor.next)+int(p.Cursor.covered) <= rows
}
