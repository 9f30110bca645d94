package spill

import (
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Batches is a list of batches in a File, which any number of lists may share.
// One goroutine writes it; afterwards any number may read it.
type Batches struct {
	file    *File
	columns []types.Type
	extents []extent
	rows    int64
	encoded []byte
}

type extent struct {
	offset int64
	length int
}

// NewBatches returns an empty list of batches with the given columns.
func (f *File) NewBatches(columns []types.Type) *Batches { return &Batches{file: f, columns: columns} }

// Len returns the number of batches.
func (b *Batches) Len() int { return len(b.extents) }

// Rows returns the number of rows.
func (b *Batches) Rows() int64 { return b.rows }

// Write adds a batch, with one system call. It ignores an empty one.
func (b *Batches) Write(batch *vector.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	b.encoded = Encode(b.encoded[:0], batch, 0, batch.Len)
	offset, err := b.file.Append(b.encoded)
	if err != nil {
		return err
	}
	b.extents, b.rows = append(b.extents, extent{offset, len(b.encoded)}), b.rows+int64(batch.Len)
	return nil
}

// Reader reads the batches of a list. It belongs to one goroutine.
type Reader struct {
	batches *Batches
	next    int
	encoded []byte
	batch   *vector.Batch
}

// NewReader returns a reader at the first batch.
func (b *Batches) NewReader() *Reader { return &Reader{batches: b, batch: vector.NewBatch(b.columns)} }

// Next returns the next batch, valid until the next call, or nil at the end.
func (r *Reader) Next() (*vector.Batch, error) {
	if r.next >= r.batches.Len() {
		return nil, nil
	}
	return r.Read(r.next)
}

// Read is Next for the batch with the given number.
func (r *Reader) Read(number int) (*vector.Batch, error) {
	at := r.batches.extents[number]
	r.encoded, r.next = vector.Sized(r.encoded, at.length), number+1
	if err := r.batches.file.Read(r.encoded, at.offset); err != nil {
		return nil, err
	}
	Decode(r.batch, r.encoded)
	return r.batch, nil
}
