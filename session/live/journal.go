package live

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/column"
)

// A journal is a stream of bytes from which a tracker can be rebuilt. A commit appends its rows, and the progress of the keys
// that gave output, so its cost does not depend on what other keys hold. Attempts that failed unseen are left out:
// they only fail again. When the stream has grown to several times its first size, it is written anew from the tracker.
// docs/file-format.md gives the bytes.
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
	columns         []catalog.Column
	values          []*vector.Vector

	// The progress of keys that is in no section yet.
	progress      codec.Writer
	progressCount int
	cursor        []byte
}

// The kinds of section.
const (
	pendingSection byte = iota
	settledSection
	progressSection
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

// saveSettled records held rows, which replay appends to those of their keys.
func (s *shard) saveSettled(rows *vector.Batch) error {
	j, t := s.journal, s.tracker
	if j == nil || rows.Len == 0 {
		return nil
	}
	j.columns, j.values = j.columns[:0], j.values[:0]
	for _, origin := range t.origins {
		j.columns, j.values = append(j.columns, j.source[t.scanned[origin.scanned]]), append(j.values, rows.Cols[origin.held])
	}
	j.begin(settledSection)
	j.writeRows(j.columns, j.values, nil)
	return j.end()
}

// noteProgress records how many of its last rows a key holds, and how far its search has come in them.
func (j *journal) noteProgress(keys *keyTable, n keyNumber) {
	if j == nil {
		return
	}
	k, partition := keys.at(n), keys.partition(n)
	j.cursor, _ = partition.AppendBinary(j.cursor[:0]) // appending cannot fail
	writeBytes(&j.progress, keys.id(n))
	j.progress.Count(int(k.rows.len))
	writeBytes(&j.progress, j.cursor)
	j.progressCount++
}

func writeBytes(w *codec.Writer, data []byte) {
	w.Count(len(data))
	w.Bytes = append(w.Bytes, data...)
}

// saveProgress makes a section of what has been noted. It must come before those keys get more rows.
func (j *journal) saveProgress() error {
	if j == nil || j.progressCount == 0 {
		return nil
	}
	j.begin(progressSection)
	j.section.Count(j.progressCount)
	j.section.Bytes = append(j.section.Bytes, j.progress.Bytes...)
	j.progress.Bytes, j.progressCount = j.progress.Bytes[:0], 0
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
	_, settled := t.settledCounts()
	return t.eachShard(settled, (*shard).saveAll)
}

func (s *shard) saveAll() error {
	return s.inBlocks(s.keys.openKeys(), s.allRows, func(keys []keyNumber, rows *vector.Batch) error {
		for _, n := range keys {
			if !s.keys.at(n).cursor.IsZero() {
				s.journal.noteProgress(s.keys, n)
			}
		}
		return cmp.Or(s.saveSettled(rows), s.journal.saveProgress())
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

func (j *journal) end() error { return j.add(j.section.Bytes) }

func (j *journal) add(section []byte) error {
	if j.divert != nil {
		return j.divert(section)
	}
	j.stream = binary.AppendUvarint(j.stream, uint64(len(section)))
	j.stream = append(j.stream, section...)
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
