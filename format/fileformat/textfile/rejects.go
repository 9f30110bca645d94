package textfile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// listedRejects is how many of the rows that were left out a notice names.
const listedRejects = 10

// Rejects counts the rows that IgnoreErrors leaves out, and keeps the errors of the first.
type Rejects struct {
	mu    sync.Mutex
	count int64
	first []rejectedRow
}

type rejectedRow struct {
	chunk, start int
	cause        error
}

func (r *Rejects) add(row rejectedRow) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count++
	at, _ := slices.BinarySearchFunc(r.first, row, func(a, b rejectedRow) int { return cmp.Or(a.chunk-b.chunk, a.start-b.start) })
	r.first = slices.Insert(r.first, at, row)
	r.first = r.first[:min(len(r.first), listedRejects)]
}

// Count returns the number of rows.
func (r *Rejects) Count() int64 { return r.count }

// Notice tells how many rows were left out, and where. There must be some.
func (r *Rejects) Notice() *sqlerr.Error {
	var lines []string
	for _, row := range r.first {
		lines = append(lines, sqlerr.From(row.cause).Message)
	}
	if r.count == 1 {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "1 row was left out: %s", lines[0])
	}
	notice := sqlerr.New(sqlerr.BadCopyFileFormat, "%d rows were left out, the first for %s", r.count, lines[0])
	return notice.WithDetail("The next were:\n%s", strings.Join(lines[1:], "\n"))
}

// FindRejects makes a pass over the files to find the rows that their scans will leave out.
func (r *Relation) FindRejects(ctx context.Context) (*Rejects, error) {
	pass := r.inspect(ctx, r.files)
	defer pass.chunks.close()
	pass.rejects = &Rejects{}
	return pass.rejects, inParallel(workersFor(r.files, &r.options), func() chunkWorker { return pass.newCursor() })
}

// work reads through the claimed chunk, for FindRejects.
func (c *cursor) work() error {
	for c.chunk.pos < c.chunk.end {
		if err := c.nextCells(); err != nil {
			return err
		}
	}
	return nil
}

// checkFields lists the fields that every scan must check, so that all leave out the same rows whichever
// columns they read. It is called before types are detected, as a type fits all the cells that it was chosen from.
func (r *Relation) checkFields() {
	for i, field := range r.fields {
		mayMisfit := !field.Type.TakesAnyText() && (field.Type != types.Unknown || r.options.SampleRows > 0)
		if r.options.IgnoreErrors && mayMisfit {
			r.checked = append(r.checked, i)
		}
	}
}

func (c *cursor) reject(start int, cause error) {
	if c.rejects != nil {
		c.rejects.add(rejectedRow{c.number, start, cause})
	}
}

// rejectMisfits drops the table's records that have a value which does not fit its type.
func (c *cursor) rejectMisfits() error {
	if len(c.relation.checked) == 0 {
		return nil
	}
	keep := slices.Repeat([]bool{true}, c.table.len())
	for _, field := range c.relation.checked {
		if err := c.markMisfits(field, keep); err != nil {
			return err
		}
	}
	if slices.Contains(keep, false) {
		c.table.keepRows(keep)
	}
	return nil
}

func (c *cursor) markMisfits(field int, keep []bool) error {
	const step = 256 // rows at a time, so that many bad ones do not each cost a whole batch
	cells, scratch := c.cells(field), vector.New(c.relation.fields[field].Type)
	for from := 0; from < len(cells); {
		to := min(from+step, len(cells))
		row, err := c.converter(field).Convert(scratch, c.chunk.data, cells[from:to])
		row += from
		switch {
		case err == nil:
			from = to
			continue
		case errors.Is(err, cell.ErrAmbiguous): // the row is good, and an option would read it
			return c.badValue(field, row, err)
		case keep[row] && c.rejects != nil:
			c.reject(int(c.table.starts[row]), c.badValue(field, row, err))
		}
		keep[row], from = false, row+1
	}
	return nil
}
