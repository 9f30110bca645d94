package table

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/column"
	"github.com/minidb/minidb/storage/pager"
)

// The log holds the difference between two versions of a table, and a checkpoint the difference from an empty one.
// So there is one format, and recovery neither runs statements again nor reads a row group's pages.

// The flags that tell which sections a table's change has.
const (
	hasDefinition byte = 1 << iota
	hasSerials
	hasRows
	startsEmpty // the change of rows applies to an empty table
	hasState    // and the rest of the definition is as it was
)

// WriteChange writes how t differs from old, which is nil for a new table.
func (t *Table) WriteChange(w *codec.Writer, old *Table) error {
	var flags byte
	switch {
	case old == nil || old.Def != t.Def && !old.sharesDefinition(t):
		flags |= hasDefinition | hasSerials
	case old.Def != t.Def:
		flags |= hasState
	}
	if old != nil && !slices.Equal(old.serials, t.serials) {
		flags |= hasSerials
	}
	if old != nil && old.rows == t.rows {
		t.writeHead(w, flags)
		return nil
	}
	groups, before, err := t.groupsAndThoseOf(old)
	if before.last == nil {
		flags |= startsEmpty
	}
	t.writeHead(w, flags|hasRows)
	t.writeChanges(w, groups, before)
	return err
}

// ReadChange returns the version that WriteChange described.
func ReadChange(r *codec.Reader, heap *Heap, id catalog.TableID, old *Table) (*Table, error) {
	t, flags := readHead(r, heap, id, old)
	if flags&hasRows == 0 || r.Err() != nil {
		return t, r.Err()
	}
	var before groupList
	if flags&startsEmpty == 0 && r.Require(old != nil) {
		var err error
		before, err = old.groups()
		if err != nil {
			return nil, err
		}
	}
	return t.with(t.readChanges(r, before)), r.Err()
}

// EncodeRows returns the list of row groups for a checkpoint, or nothing if there are none.
func (t *Table) EncodeRows() ([]byte, error) {
	groups, err := t.groups()
	if groups.last == nil {
		return nil, err
	}
	var w codec.Writer
	t.writeChanges(&w, groups, groupList{})
	return w.Bytes, nil
}

// WriteSaved writes a checkpoint's entry for t, given the blob that holds what EncodeRows returned.
func (t *Table) WriteSaved(w *codec.Writer, list pager.Blob) {
	t.writeHead(w, hasDefinition|hasSerials)
	list.Write(w)
	t.rows.Pages().Minus(pager.Set{list.Extent()}).Write(w)
}

// ReadSaved reads what WriteSaved wrote, and no page.
func ReadSaved(r *codec.Reader, heap *Heap, id catalog.TableID) (t *Table, list pager.Blob) {
	t, _ = readHead(r, heap, id, nil)
	list = pager.ReadBlob(r)
	t.rows = &Rows{pending: list, pages: pager.ReadSet(r), counted: true}
	return t, list
}

func (t *Table) writeHead(w *codec.Writer, flags byte) {
	w.Byte(flags)
	if flags&hasDefinition != 0 {
		t.Def.Write(w)
		w.Uint(uint64(t.lastColumn))
	}
	if flags&hasSerials != 0 {
		codec.List(w, t.serials, func(s serial) { w.Int(s.last) })
	}
	if flags&hasState != 0 {
		w.Text(t.Def.State)
	}
}

func readHead(r *codec.Reader, heap *Heap, id catalog.TableID, old *Table) (*Table, byte) {
	t := Table{Def: &catalog.Table{}, heap: heap, rows: loaded(groupList{})}
	if old != nil {
		t = *old
	}
	flags := r.Byte()
	if flags&hasDefinition != 0 {
		t.Def = catalog.ReadTable(r, id)
		t.lastColumn = catalog.ColumnID(r.Count(math.MaxUint32))
	}
	if flags&hasSerials != 0 {
		t.serials = codec.ReadList(r, func() serial { return newSerial(r.Int()) })
	}
	if flags&hasState != 0 {
		t = *t.WithState(r.Text())
	}
	r.Require(t.Def.ID == id && len(t.serials) == len(t.Def.Columns))
	return &t, flags
}

// How a group's entry begins.
const (
	extendsGroup byte = iota
	inMemoryGroup
	storedGroup
)

func (t *Table) writeChanges(w *codec.Writer, groups, before groupList) {
	changed, removed := groups.since(before)
	codec.List(w, removed, func(number int64) { w.Uint(uint64(number)) })
	codec.List(w, changed, func(g *group) {
		w.Uint(uint64(g.number))
		old := before.find(g.number)
		switch {
		case old != nil && old.lineage == g.lineage:
			w.Byte(extendsGroup)
		case g.stored == nil:
			w.Byte(inMemoryGroup)
			old = &group{}
		default:
			w.Byte(storedGroup)
			writeStored(w, g.stored)
			old = &group{rows: g.stored.rows}
		}
		writeLastRows(w, g.tail, g.rows-old.rows)
		writeDeletions(w, g.deleted, old.deleted)
	})
}

func (t *Table) readChanges(r *codec.Reader, groups groupList) groupList {
	const maxNumber = math.MaxInt64 >> groupBits
	groups = groups.without(codec.ReadList(r, func() int64 { return int64(r.Count(maxNumber)) }))
	var added []*group
	r.Each(func() {
		g := newGroup(int64(r.Count(maxNumber)))
		switch kind := r.Byte(); {
		case kind == extendsGroup && groups.find(g.number) != nil:
			g = groups.find(g.number)
		case kind == storedGroup:
			g.stored = readStored(r)
			g.rows = g.stored.rows
		default:
			r.Require(kind == inMemoryGroup)
		}
		g = readDeletions(r, t.readTail(r, g))
		if len(added) > 0 {
			r.Require(g.number > added[len(added)-1].number)
		}
		if groups.last == nil { // a whole list, which one put after another would copy over and over
			added = append(added, g)
		} else {
			groups = groups.put(g)
		}
	})
	if added != nil {
		return listOf(added)
	}
	return groups
}

func writeStored(w *codec.Writer, p *part) {
	p.blob.Write(w)
	w.Uint(uint64(p.bytes))
	w.Count(len(p.blockEnds))
	for block := range p.blockEnds {
		from, to := p.blockSpan(block)
		w.Count(to - from)
	}
	w.Count(len(p.chunks))
	for slot, c := range p.chunks {
		w.Uint(uint64(c.column))
		for i, end := range c.offsets[1:] {
			w.Count(end - c.offsets[i])
		}
		p.summaries[slot].Write(w)
	}
}

func readStored(r *codec.Reader) *part {
	p := &part{blob: pager.ReadBlob(r), bytes: int64(r.Count(math.MaxInt64))}
	p.blockEnds = codec.ReadList(r, func() int {
		rows := r.Count(column.BlockRows)
		p.rows += rows
		r.Require(rows > 0 && p.rows <= GroupRows)
		return p.rows
	})
	r.Require(p.rows > 0)
	offset := 0
	r.Each(func() {
		c := chunk{column: catalog.ColumnID(r.Count(math.MaxUint32)), offsets: make([]int, 1, len(p.blockEnds)+2)}
		c.offsets[0] = offset
		for range len(p.blockEnds) + 1 {
			offset += r.Count(p.blob.Size - offset)
			c.offsets = append(c.offsets, offset)
		}
		p.chunks, p.summaries = append(p.chunks, c), append(p.summaries, column.ReadSummary(r))
	})
	return p
}

// writeLastRows writes so many rows from the end of a tail.
func writeLastRows(w *codec.Writer, tail []*part, rows int) {
	first := len(tail)
	for ; rows > 0; rows -= tail[first].rows {
		first--
	}
	var encoder column.Encoder
	skip := -rows
	codec.List(w, tail[first:], func(p *part) {
		w.Count(p.rows - skip)
		for _, v := range p.batch.Cols {
			encoder.Plain(w, v.Slice(skip, p.rows))
		}
		skip = 0
	})
}

func (t *Table) readTail(r *codec.Reader, g *group) *group {
	var decoder column.Decoder
	r.Each(func() {
		batch := vector.NewBatch(t.Def.Types())
		batch.Len = r.Count(min(column.BlockRows, GroupRows-g.rows))
		for _, v := range batch.Cols {
			decoder.Block(r, v, batch.Len, nil)
		}
		if r.Require(batch.Len > 0) {
			if extended, err := t.extendTail(g, batch, 0, batch.Len); r.Require(err == nil) {
				g = extended
			}
		}
	})
	return g
}

// writeDeletions writes the words of the bitmap that differ from before.
func writeDeletions(w *codec.Writer, deleted, before vector.Bitmap) {
	var changed []int
	for i, word := range deleted {
		if i < len(before) && word != before[i] || i >= len(before) && word != 0 {
			changed = append(changed, i)
		}
	}
	codec.List(w, changed, func(i int) {
		w.Count(i)
		w.Word(deleted[i])
	})
}

func readDeletions(r *codec.Reader, g *group) *group {
	edited := g
	r.Each(func() {
		if edited == g {
			edited = g.withOwnBitmap()
		}
		if i, word := r.Count(len(edited.deleted)-1), r.Word(); r.Err() == nil {
			edited.deleted[i] = word
		}
	})
	if edited != g {
		edited.dead = edited.deleted.Count()
	}
	return edited
}
