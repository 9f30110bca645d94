package live

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/column"
)

// sections puts the pieces of a stream together again.
type sections struct {
	rest []byte
	// use gets each section that is whole.
	use func(kind byte, r *codec.Reader) error
}

func (s *sections) add(piece []byte) error {
	s.rest = append(s.rest, piece...)
	for {
		size, head := binary.Uvarint(s.rest)
		if head <= 0 || size > uint64(len(s.rest)-head) {
			return nil
		}
		r := codec.NewReader(s.rest[head:][:size])
		s.rest = s.rest[head+int(size):]
		if err := s.use(r.Byte(), r); err != nil {
			return err
		}
	}
}

// end adds the last piece.
func (s *sections) end(piece []byte) error {
	if err := s.add(piece); err != nil || len(s.rest) == 0 {
		return err
	}
	return codec.ErrMalformed
}

// readRows reads what writeRows wrote, as rows of the given columns.
func readRows(r *codec.Reader, columns []catalog.Column) (*vector.Batch, error) {
	var stored []catalog.Column
	var rows vector.Batch
	r.Each(func() {
		c := catalog.Column{ID: catalog.ColumnID(r.Count(math.MaxUint32)), Type: r.Type()}
		values := readColumn(r, c.Type)
		r.Require(stored == nil || values.Len() == rows.Len)
		stored, rows.Cols, rows.Len = append(stored, c), append(rows.Cols, values), values.Len()
	})
	if err := r.Err(); err != nil {
		return nil, err
	}
	return reshape(&rows, stored, columns)
}

func readColumn(r *codec.Reader, t types.Type) *vector.Vector {
	n, texts, stored := r.Count(math.MaxInt32), codec.ReadList(r, r.Text), t
	if texts != nil {
		stored = types.Int8
	}
	var decoder column.Decoder
	values, block := vector.New(stored), vector.New(stored)
	for values.Len() < n && r.Err() == nil {
		decoder.Block(r, block, min(n-values.Len(), column.BlockRows), nil)
		r.Require(r.Err() == nil && values.Append(block) == nil)
	}
	if texts == nil {
		return values
	}
	for row, code := range values.Data {
		if values.IsNull(row) {
			values.Data[row] = 0
		} else {
			r.Require(t.HoldsBytes() && 0 <= code && code < int64(len(texts)))
		}
	}
	values.Type, values.Dict = t, vector.NewDictionary(texts)
	return values
}

// replay applies a section of a journal to a tracker. The journal names the source's columns by the IDs in columns.
func (t *tracker) replay(kind byte, r *codec.Reader, columns []catalog.Column, status *Status) error {
	var err error
	switch {
	case kind == pendingSection:
		err = t.replayPending(r, columns, status.settledBefore)
	case status.replaced:
		return nil
	case kind == settledSection:
		err = t.replaySettled(r, columns)
	case kind == progressSection:
		err = t.replayProgress(r)
	default:
		err = codec.ErrMalformed
	}
	return cmp.Or(err, r.End())
}

func (t *tracker) replayPending(r *codec.Reader, columns []catalog.Column, settledBefore instant) error {
	rows, err := readRows(r, columns)
	if err != nil {
		return err
	}
	times, err := t.eventTimes(rows)
	if err != nil {
		return err
	}
	t.waiting = t.waiting[:0]
	for row, at := range times {
		if !at.before(later(settledBefore, beginning)) {
			t.waiting = append(t.waiting, int32(row))
		}
	}
	if len(t.waiting) == 0 {
		return nil
	}
	if err := t.pending.add(rows, t.waiting, times); err != nil {
		return err
	}
	return t.pending.tidy()
}

func (t *tracker) replaySettled(r *codec.Reader, columns []catalog.Column) error {
	rows, err := readRows(r, columns)
	if err != nil {
		return err
	}
	// The rows passed the filters once, and lack the columns that only those read.
	computed, err := t.below.exprs.Eval(narrow(&t.narrowed, rows, t.scanned))
	if err != nil {
		return err
	}
	return t.hold(computed, nil)
}

func (t *tracker) replayProgress(r *codec.Reader) error {
	for range r.Count(math.MaxInt32) {
		id := []byte(r.Text())
		s := t.shardOf(id)
		n, err := s.keys.find(id)
		if err != nil {
			return err
		}
		held, partition := len(s.keys.rows(n)), s.keys.partition(n)
		dropped := held - r.Count(held)
		if !r.Require(partition.UnmarshalBinary([]byte(r.Text())) == nil) {
			return r.Err()
		}
		s.held.release(dropped)
		if err := s.keys.trim(n, dropped, partition.Waiting); err != nil {
			return err
		}
	}
	return t.eachShard(0, (*shard).tidyHeld)
}
