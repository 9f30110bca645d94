package vector

import "github.com/minidb/minidb/internal/value/types"

// DefaultBatchRows keeps a handful of lanes within a core's second-level cache.
// It is a target: whoever takes a batch must take one of any length.
const DefaultBatchRows = 4096

// Batch is a set of rows, a vector for each column. It may have rows and no columns.
// A batch that is handed over is read-only, and valid until its maker is next called.
type Batch struct {
	Cols []*Vector
	Len  int
}

// NewBatch returns an empty batch with columns of the given types.
func NewBatch(columns []types.Type) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Cols[i] = New(t)
	}
	return b
}

// Types returns the types of the columns.
func (b *Batch) Types() []types.Type {
	columns := make([]types.Type, len(b.Cols))
	for i, col := range b.Cols {
		columns[i] = col.Type
	}
	return columns
}

// Reset empties every column.
func (b *Batch) Reset() {
	for _, col := range b.Cols {
		col.Reset()
	}
	b.Len = 0
}

// View applies Vector.View to every column.
func (b *Batch) View(src *Batch, from, to int) {
	for i, col := range b.Cols {
		col.View(src.Cols[i], from, to)
	}
	b.Len = to - from
}

// Gather applies Vector.Gather to every column.
func (b *Batch) Gather(src *Batch, rows []int32) {
	for i, col := range b.Cols {
		col.Gather(src.Cols[i], rows)
	}
	b.Len = len(rows)
}

// Append applies Vector.Append to every column.
func (b *Batch) Append(src *Batch) error { return b.AppendRange(src, 0, src.Len) }

// AppendRange applies Vector.AppendRange to every column.
func (b *Batch) AppendRange(src *Batch, from, to int) error {
	for i, col := range b.Cols {
		if err := col.AppendRange(src.Cols[i], from, to); err != nil {
			return err
		}
	}
	b.Len += to - from
	return nil
}

// AppendRows applies Vector.AppendRows to every column.
func (b *Batch) AppendRows(src *Batch, rows []int32) error {
	for i, col := range b.Cols {
		if err := col.AppendRows(src.Cols[i], rows); err != nil {
			return err
		}
	}
	b.Len += len(rows)
	return nil
}

// Clone returns a copy that the caller owns.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Cols: make([]*Vector, len(b.Cols)), Len: b.Len}
	for i, col := range b.Cols {
		clone.Cols[i] = col.Clone()
	}
	return clone
}

// Footprint returns the bytes of storage that the columns own.
func (b *Batch) Footprint() int64 {
	var size int64
	for _, col := range b.Cols {
		size += col.Footprint()
	}
	return size
}
