package live

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/column"
)

// A journal is a stream of bytes from which a tracker can be rebuilt. A commit appends only what it changed, so its cost
// does not depend on what other keys hold. When the stream has grown to several times its first size, it is written anew
// from the tracker. docs/file-format.md gives the bytes.
//
// It stores columns of the source, never computed ones, and so does not depend on how a release plans the query.
type journal struct {
	source []catalog.Column
	// store takes the next piece of the stream.
	store func(piece []byte) error
	// divert, if set, takes each section in place of the stream.
	divert func(section []byte) error

	stream          []byte // whole sections that store has not had yet
	section         codec.Writer
	encoder         column.Encoder
	gathered, block vector.Vector

	// The changes to keys that are in no section yet, and the rows that they add.
	changes     codec.Writer
	changeCount int
	added       []ticket
	cursor      []byte
}

// The kinds of section.
const (
	pendingSection byte = iota
	keysSection
)

// addPending records the listed source rows. Nothing need say when they settle: the watermark tells.
func (j *journal) addPending(rows *vector.Batch, listed []int32) error {
	if j == nil {
		return nil
	}
	j.begin(pendingSection)
	j.writeRows(j.source, rows.Cols, listed)
	return j.end()
}

// changeKey records a key's new cursor and its new rows, after some rows have been dropped from its front.
func (j *journal) changeKey(k *key, dropped int) {
	if j == nil {
		return
	}
	j.cursor, _ = k.cursor.AppendBinary(j.cursor[:0]) // appending cannot fail
	j.writeKey(k, j.cursor, dropped)
}

// extendKey records a key's new rows alone.
func (j *journal) extendKey(k *key) {
	if j != nil {
		j.writeKey(k, nil, 0)
	}
}

func (j *journal) writeKey(k *key, cursor []byte, dropped int) {
	saved := int(max(k.saved, 0))
	dropped = min(dropped, saved)
	added := k.rows[saved-dropped:]
	k.id.write(&j.changes)
	j.changes.Count(len(cursor) + 1)
	j.changes.Bytes = append(j.changes.Bytes, cursor...)
	j.changes.Count(dropped)
	j.changes.Count(len(added))
	j.added, k.saved = append(j.added, added...), int32(len(k.rows))
	j.changeCount++
}

func (j *journal) forgetKey(k *key) {
	if j == nil || k.saved < 0 {
		return
	}
	k.id.write(&j.changes)
	j.changes.Count(0)
	j.changeCount++
}

// saveKeys makes a section of the changes to keys. It must come before the held rows are next tidied.
func (t *tracker) saveKeys() error {
	j := t.journal
	if j == nil || j.changeCount == 0 {
		return nil
	}
	rows, err := t.held.fetch(j.added)
	if err != nil {
		return err
	}
	columns, values := make([]catalog.Column, len(t.origins)), make([]*vector.Vector, len(t.origins))
	for i, origin := range t.origins {
		columns[i], values[i] = j.source[t.scanned[origin.scanned]], rows.Cols[origin.held]
	}
	j.begin(keysSection)
	j.writeRows(columns, values, nil)
	j.section.Count(j.changeCount)
	j.section.Bytes = append(j.section.Bytes, j.changes.Bytes...)
	j.changes.Bytes, j.changeCount, j.added = j.changes.Bytes[:0], 0, j.added[:0]
	return j.end()
}

// saveAll writes everything that the tracker holds to a journal that is empty.
func (t *tracker) saveAll() error {
	err := inGroups(t.pending.tickets, column.BlockRows, func(_ []*ticket, group []ticket) error {
		rows, err := t.pending.shelf.fetch(group)
		if err != nil {
			return err
		}
		return t.journal.addPending(rows, nil)
	})
	if err != nil {
		return err
	}
	return inBlocks(t.keys.all, func(keys []*key) error {
		for _, k := range keys {
			k.saved = -1
			t.journal.changeKey(k, 0)
		}
		return t.saveKeys()
	})
}

func (j *journal) begin(kind byte) { j.section.Bytes = append(j.section.Bytes[:0], kind) }

// writeRows writes the listed rows of at least one column, or all if the list is nil.
func (j *journal) writeRows(columns []catalog.Column, values []*vector.Vector, listed []int32) {
	w := &j.section
	w.Count(len(columns))
	for i, v := range values {
		if listed != nil {
			j.gathered.Type = v.Type
			j.gathered.Gather(v, listed)
			v = &j.gathered
		}
		w.Uint(uint64(columns[i].ID))
		w.Type(columns[i].Type)
		w.Count(v.Len())
		// A dictionary pays only if it is much shorter than the rows.
		var spans []int64
		if v.Dict != nil && v.Dict.Len() <= v.Len()/4 {
			spans = v.Dict.Spans
		}
		codec.List(w, spans, func(span int64) {
			from, to := vector.SpanBounds(span)
			w.Text(string(v.Dict.Bytes[from:to]))
		})
		if spans != nil {
			v = &vector.Vector{Type: types.Int8, Data: v.Data, Nulls: v.Nulls}
		}
		for from := 0; from < v.Len(); from += column.BlockRows {
			j.block.Type = v.Type
			j.block.View(v, from, min(from+column.BlockRows, v.Len()))
			j.encoder.Plain(w, &j.block)
		}
	}
}

func (j *journal) end() error {
	if j.divert != nil {
		return j.divert(j.section.Bytes)
	}
	j.stream = binary.AppendUvarint(j.stream, uint64(len(j.section.Bytes)))
	j.stream = append(j.stream, j.section.Bytes...)
	if len(j.stream) < limits.pieceBytes {
		return nil
	}
	return j.flush()
}

func (j *journal) flush() error {
	for piece := range slices.Chunk(j.stream, limits.pieceBytes) {
		if err := j.store(piece); err != nil {
			return err
		}
	}
	j.stream = j.stream[:0]
	return nil
}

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
	if kind == keysSection && status.replaced {
		return nil
	}
	rows, err := readRows(r, columns)
	switch {
	case err != nil:
		return err
	case kind == pendingSection:
		err = t.replayPending(rows, status.settledBefore)
	case kind == keysSection:
		err = t.replayKeys(rows, r)
	default:
		err = codec.ErrMalformed
	}
	return cmp.Or(err, r.End())
}

func (t *tracker) replayPending(rows *vector.Batch, settledBefore instant) error {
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
	return t.pending.shelf.tidy(t.pending.tickets)
}

func (t *tracker) replayKeys(added *vector.Batch, r *codec.Reader) error {
	// The rows passed the filters once, and lack the columns that only those read.
	computed, err := t.below.exprs.Eval(narrow(&t.narrowed, added, t.scanned))
	if err != nil {
		return err
	}
	next, err := t.held.add(computed, nil)
	if err != nil {
		return err
	}
	last := next + ticket(added.Len)
	r.Each(func() {
		k := t.keys.get([]byte(r.Text()))
		size := r.Count(math.MaxInt32)
		if size == 0 {
			t.held.release(len(k.rows))
			t.keys.forget(k)
			return
		}
		r.Require(size == 1 || k.cursor.UnmarshalBinary(r.Take(size-1)) == nil)
		dropped := r.Count(len(k.rows))
		t.held.release(dropped)
		k.rows = k.rows[dropped:]
		for range r.Count(int(last - next)) {
			k.rows = append(k.rows, next)
			next++
		}
		k.saved = int32(len(k.rows))
	})
	if !r.Require(next == last) {
		return r.Err()
	}
	return t.held.tidy(t.keys.tickets)
}
