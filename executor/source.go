package executor

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/shmem"
)

// source is an open node: its rows, cut into morsels whose bounds do not depend on the number of threads.
//
// Its cursors follow rowsource.Cursor. A morsel may be empty, or endless; a batch has at least one row and may have any
// number. A cursor's user reads a morsel to its end before claiming the next, or else stops using the cursor.
// A cursor that can work for long without calling its input polls its env.Context.
type source interface {
	// width returns how many workers the source could keep busy. One means that no goroutine is worth starting.
	width() int
	// newCursor returns a cursor for the worker that owns env. It is safe for concurrent use.
	newCursor(env *eval.Env) (rowsource.Cursor, error)
	// close frees what the source and its inputs hold. It is called once, after all work with its cursors has ended.
	close() error
}

// sink takes the rows that one worker reads.
type sink interface {
	// add takes the next batch of a morsel. A worker's morsels come in ascending order.
	add(morsel int, batch *vector.Batch) error
}

// wrapped is the source of a streaming operator.
type wrapped struct {
	source
	wrap func(input rowsource.Cursor, env *eval.Env) (rowsource.Cursor, error)
}

func (w *wrapped) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	input, err := w.source.newCursor(env)
	if err != nil {
		return nil, err
	}
	return w.wrap(input, env)
}

// openWrapped opens a streaming operator above input.
func (r *run) openWrapped(input plan.Node, wrap func(rowsource.Cursor, *eval.Env) (rowsource.Cursor, error)) (source, error) {
	src, err := r.open(input)
	if err != nil {
		return nil, err
	}
	return &wrapped{src, wrap}, nil
}

// closing is a source that frees something more when it closes.
type closing struct {
	source
	release func() error
}

func (c *closing) close() error { return errors.Join(c.source.close(), c.release()) }

// morselCounter hands out the numbers of a known count of morsels.
type morselCounter struct {
	count int
	next  atomic.Int64
}

func (m *morselCounter) claim() (morsel int, ok bool) {
	morsel = int(m.next.Add(1) - 1)
	return morsel, morsel < m.count
}

// serial is a source of one morsel, whose batches come from a function.
type serial struct {
	next    func() (*vector.Batch, error)
	release func() error // may be nil
	claimed atomic.Bool
}

func (s *serial) width() int                                    { return 1 }
func (s *serial) newCursor(*eval.Env) (rowsource.Cursor, error) { return s, nil }
func (s *serial) Claim() (int, bool, error)                     { return 0, !s.claimed.Swap(true), nil }
func (s *serial) Next() (*vector.Batch, error)                  { return s.next() }

func (s *serial) close() error {
	if s.release == nil {
		return nil
	}
	return s.release()
}

func noRows() source { return &serial{next: func() (*vector.Batch, error) { return nil, nil }} }

// batchesPerMorsel makes a morsel long enough to hide the cost of claiming it, and short enough to share work evenly.
const batchesPerMorsel = 8

// rowRange is a source of a known number of rows, any stretch of which can be made on its own.
type rowRange struct {
	rows, batchRows int
	morsels         morselCounter
	newReader       func() rangeReader
}

// rangeReader makes rows from to to, for one worker.
type rangeReader func(from, to int) (*vector.Batch, error)

func (r *run) newRowRange(rows int, newReader func() rangeReader) source {
	s := &rowRange{rows: rows, batchRows: r.BatchRows, newReader: newReader}
	if rows > 0 {
		s.morsels.count = (rows-1)/(batchesPerMorsel*r.BatchRows) + 1
	}
	return s
}

// batchSource returns a source of rows that are in memory.
func (r *run) batchSource(rows *vector.Batch) source {
	return r.newRowRange(rows.Len, func() rangeReader {
		if rows.Len <= r.BatchRows {
			return func(int, int) (*vector.Batch, error) { return rows, nil }
		}
		view := vector.NewBatch(rows.Types())
		return func(from, to int) (*vector.Batch, error) {
			view.View(rows, from, to)
			return view, nil
		}
	})
}

func (s *rowRange) width() int   { return s.morsels.count }
func (s *rowRange) close() error { return nil }

func (s *rowRange) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	return &rangeCursor{rowRange: s, env: env, read: s.newReader()}, nil
}

type rangeCursor struct {
	*rowRange
	env      *eval.Env
	read     rangeReader
	from, to int
}

func (c *rangeCursor) Claim() (int, bool, error) {
	morsel, ok := c.morsels.claim()
	if ok {
		c.from = morsel * batchesPerMorsel * c.batchRows
		c.to = c.from + min(batchesPerMorsel*c.batchRows, c.rows-c.from)
	}
	return morsel, ok, nil
}

func (c *rangeCursor) Next() (*vector.Batch, error) {
	if err := c.env.Context.Err(); err != nil || c.from == c.to {
		return nil, err
	}
	from := c.from
	c.from += min(c.batchRows, c.to-from)
	return c.read(from, c.from)
}

// recycle gives up the lanes of rows that own them, and that nothing refers to any longer.
func recycle(rows *vector.Batch) {
	for _, column := range rows.Cols {
		shmem.Recycle(column.Data)
		*column = vector.Vector{Type: column.Type}
	}
	rows.Len = 0
}

func columnTypes(columns []plan.Column) []types.Type {
	result := make([]types.Type, len(columns))
	for i, column := range columns {
		result[i] = column.Type
	}
	return result
}

// placeOf returns where a column is among others, or -1.
func placeOf(column plan.Column, columns []plan.Column) int {
	return slices.IndexFunc(columns, func(other plan.Column) bool { return other.ID == column.ID })
}
