package pgwire

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const (
	copySignature = "PGCOPY\n\xff\r\n\x00"
	// copyHeader begins the data of a binary COPY: the signature, no flags and no extension.
	copyHeader = copySignature + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	// copyTrailer ends it.
	copyTrailer = "\xff\xff"

	// copyBatchBytes ends a batch of long rows early.
	copyBatchBytes = 4 << 20
)

// CopyReader reads the rows of a binary COPY.
type CopyReader struct {
	in      *bufio.Reader
	fields  []types.Field
	infos   []TypeInfo
	batch   *vector.Batch
	scratch bytes.Buffer
	rows    int64
	ended   bool
}

// NewCopyReader reads the header. The reader's batches have the fields' types, without modifiers.
func NewCopyReader(in io.Reader, fields []types.Field) (*CopyReader, error) {
	r := &CopyReader{in: bufio.NewReader(in), fields: fields, batch: &vector.Batch{}}
	for _, field := range fields {
		r.infos = append(r.infos, Describe(field.Type))
		r.batch.Cols = append(r.batch.Cols, vector.New(field.Type.Base()))
	}
	header, err := r.take(len(copyHeader))
	if err != nil {
		return nil, err
	}
	// Only the upper half of the flags must be understood.
	if !bytes.HasPrefix(header, []byte(copyHeader[:len(copySignature)+2])) {
		return nil, sqlerr.New(sqlerr.BadCopyFileFormat, "COPY file signature not recognized")
	}
	_, err = r.in.Discard(int(order.Uint32(header[len(header)-4:])))
	return r, truncated(err)
}

// Next returns rows that are valid until the next call, or nil at the end.
func (r *CopyReader) Next() (*vector.Batch, error) {
	r.batch.Reset()
	for size := 0; !r.ended && r.batch.Len < vector.DefaultBatchRows && size < copyBatchBytes; {
		rowSize, err := r.readRow()
		if err != nil {
			return nil, err
		}
		size += rowSize
	}
	if r.batch.Len == 0 {
		return nil, nil
	}
	return r.batch, nil
}

// Close does nothing: the input belongs to the caller.
func (r *CopyReader) Close() error { return nil }

func (r *CopyReader) readRow() (size int, err error) {
	// Some drivers send no trailer.
	if _, err := r.in.Peek(1); errors.Is(err, io.EOF) {
		r.ended = true
		return 0, nil
	}
	count, err := r.take(2)
	r.rows++
	switch {
	case err != nil:
		return 0, err
	case string(count) == copyTrailer:
		return 0, r.expectEnd()
	case int(order.Uint16(count)) != len(r.fields):
		return 0, sqlerr.New(sqlerr.BadCopyFileFormat, "row %d has %d fields, expected %d", r.rows, order.Uint16(count), len(r.fields))
	}
	for i := range r.fields {
		length, err := r.readField(i)
		if err != nil {
			return 0, sqlerr.From(err).WithDetail("COPY was reading row %d, column %q.", r.rows, r.fields[i].Name)
		}
		size += length
	}
	r.batch.Len++
	return size, nil
}

func (r *CopyReader) expectEnd() error {
	r.ended = true
	switch _, err := r.in.Peek(1); {
	case err == nil:
		return sqlerr.New(sqlerr.BadCopyFileFormat, "received copy data after EOF marker")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (r *CopyReader) readField(i int) (int, error) {
	counted, err := r.take(4)
	if err != nil {
		return 0, err
	}
	length := order.Uint32(counted)
	if length == nullLength {
		r.batch.Cols[i].AppendNulls(1)
		return 0, nil
	}
	if length > vector.MaxLength {
		return 0, sqlerr.New(sqlerr.BadCopyFileFormat, "invalid field size")
	}
	data, err := r.take(int(length))
	if err != nil {
		return 0, err
	}
	value, err := decodeBinary(r.infos[i], data)
	if err != nil {
		return 0, err
	}
	return len(data), r.batch.Cols[i].AppendValue(value)
}

// take returns the next n bytes, valid until the next read. Its memory grows only as the bytes arrive.
func (r *CopyReader) take(n int) ([]byte, error) {
	if n > r.in.Size() {
		r.scratch.Reset()
		_, err := io.CopyN(&r.scratch, r.in, int64(n))
		return r.scratch.Bytes(), truncated(err)
	}
	data, err := r.in.Peek(n)
	if err == nil {
		_, err = r.in.Discard(n)
	}
	return data, truncated(err)
}

func truncated(err error) error {
	if errors.Is(err, io.EOF) {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "unexpected EOF in COPY data")
	}
	return err
}

// CopyWriter writes the rows of a binary COPY, each in one call of Write.
type CopyWriter struct {
	out     io.Writer
	encoder *RowEncoder
	pending []byte // the header goes with the first row
}

// NewCopyWriter returns a writer of rows with the given fields.
func NewCopyWriter(out io.Writer, fields []types.Field) *CopyWriter {
	return &CopyWriter{out, NewRowEncoder(fields, func(int) bool { return true }, nil), []byte(copyHeader)}
}

// Write adds rows.
func (w *CopyWriter) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		w.pending = w.encoder.Append(w.pending, batch, row)
		if _, err := w.out.Write(w.pending); err != nil {
			return err
		}
		w.pending = w.pending[:0]
	}
	return nil
}

// Commit ends the data.
func (w *CopyWriter) Commit() error {
	_, err := w.out.Write(append(w.pending, copyTrailer...))
	return err
}

// Abort does nothing: what was written cannot be taken back.
func (w *CopyWriter) Abort() {}
