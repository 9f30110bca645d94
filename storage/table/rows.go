package table

import (
	"cmp"
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/column"
	"github.com/minidb/minidb/storage/pager"
)

const (
	// A row's ID is its group's number followed by this many bits of its place in the group.
	groupBits = 16
	// GroupRows is the most rows in a row group, which is also a scan's morsel.
	GroupRows = 1 << groupBits
	// groupBytes ends a group of wide rows early, since a whole group is in memory while it is encoded.
	groupBytes = 32 << 20
)

// Rows is a table's list of row groups. One that comes from a checkpoint is read when first needed,
// which is why opening a database does not depend on its size.
type Rows struct {
	mu      sync.Mutex
	pending pager.Blob // where the list is, until it has been read
	groups  groupList
	pages   pager.Set
	counted bool // pages is set
}

func loaded(groups groupList) *Rows { return &Rows{groups: groups} }

func (t *Table) groups() (groupList, error) {
	rows := t.rows
	rows.mu.Lock()
	defer rows.mu.Unlock()
	if rows.pending.Size > 0 {
		var groups groupList
		reader := t.pageReader()
		if err := reader.Decode(rows.pending, func(r *codec.Reader) { groups = t.readChanges(r, groupList{}) }); err != nil {
			return groupList{}, err
		}
		rows.groups, rows.pending = groups, pager.Blob{}
	}
	return rows.groups, nil
}

// Pages returns the pages that the rows need.
func (r *Rows) Pages() pager.Set {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.counted {
		r.pages, r.counted = pager.NewSet(r.groups.extents()), true
	}
	if r.pending.Size > 0 {
		return pager.NewSet(append(slices.Clone(r.pages), r.pending.Extent()))
	}
	return r.pages
}

// groupList is a table's groups in the order of their numbers.
// The last is kept apart, so that appending a row copies nothing that grows with the table.
type groupList struct {
	closed []*group
	last   *group
}

func listOf(groups []*group) groupList {
	if len(groups) == 0 {
		return groupList{}
	}
	return groupList{closed: groups[:len(groups)-1], last: groups[len(groups)-1]}
}

// all returns the groups in a slice that the caller owns.
func (l groupList) all() []*group {
	if l.last == nil {
		return nil
	}
	return append(slices.Clip(l.closed), l.last)
}

func (l groupList) search(number int64) (int, bool) {
	return slices.BinarySearchFunc(l.closed, number, func(g *group, n int64) int { return cmp.Compare(g.number, n) })
}

// find returns the group with a number, or nil.
func (l groupList) find(number int64) *group {
	if l.last != nil && l.last.number == number {
		return l.last
	}
	if i, found := l.search(number); found {
		return l.closed[i]
	}
	return nil
}

// put returns the list with g added, or in place of the group with its number.
func (l groupList) put(g *group) groupList {
	switch {
	case l.last == nil || g.number == l.last.number:
		return groupList{l.closed, g}
	case g.number > l.last.number:
		return groupList{l.all(), g}
	}
	i, found := l.search(g.number)
	end := i + int(vector.BoolLane(found))
	return groupList{slices.Replace(slices.Clone(l.closed), i, end, g), l.last}
}

func (l groupList) without(numbers []int64) groupList {
	if len(numbers) == 0 {
		return l
	}
	return listOf(slices.DeleteFunc(l.all(), func(g *group) bool {
		_, found := slices.BinarySearch(numbers, g.number)
		return found
	}))
}

// since returns the groups that old lacks or has in another version, and the numbers that only old has.
func (l groupList) since(old groupList) (changed []*group, removed []int64) {
	mine, theirs := []*group{l.last}, []*group{old.last}
	sameClosed := len(l.closed) == len(old.closed) && (len(l.closed) == 0 || &l.closed[0] == &old.closed[0])
	if !sameClosed {
		mine, theirs = l.all(), old.all()
	}
	for _, g := range mine {
		if g != nil && g != old.find(g.number) {
			changed = append(changed, g)
		}
	}
	for _, g := range theirs {
		if g != nil && l.find(g.number) == nil {
			removed = append(removed, g.number)
		}
	}
	return changed, removed
}

func (l groupList) extents() []pager.Extent {
	var extents []pager.Extent
	for _, g := range l.all() {
		if g.stored != nil {
			extents = append(extents, g.stored.blob.Extent())
		}
	}
	return extents
}

// lineage is shared by the versions of a group that differ only by appended and deleted rows.
// It has a size so that its address is unique.
type lineage struct{ _ byte }

// group is a row group: rows in pages, then rows in memory. Only a table's last group has the latter.
type group struct {
	number  int64
	lineage *lineage
	stored  *part // may be nil
	tail    []*part
	rows    int           // the deleted too
	deleted vector.Bitmap // may be shorter than rows
	dead    int
}

func newGroup(number int64) *group { return &group{number: number, lineage: new(lineage)} }

func (g *group) firstID() int64 { return g.number << groupBits }

// end returns the ID after that of the last row.
func (g *group) end() int64 { return g.firstID() + int64(g.rows) }

func (g *group) isDeleted(row int) bool { return row>>6 < len(g.deleted) && g.deleted.Has(row) }

func (g *group) parts() []*part {
	if g.stored == nil {
		return g.tail
	}
	return append([]*part{g.stored}, g.tail...)
}

func (g *group) storedSize() (rows int, bytes int64) {
	if g.stored == nil {
		return 0, 0
	}
	return g.stored.rows, g.stored.bytes
}

func (g *group) tailBytes() (bytes int64) {
	for _, p := range g.tail {
		bytes += p.bytes
	}
	return bytes
}

func (g *group) full() bool {
	_, stored := g.storedSize()
	return g.rows >= GroupRows || stored+g.tailBytes() >= groupBytes
}

// holdsLargePieces reports whether g is all in pages, in rows so large that a longer group would encode them no better.
// The journal of a live view has such rows, and would otherwise be written again and again as its group grew.
func (g *group) holdsLargePieces() bool {
	const largePiece = 16 << 10
	rows, bytes := g.storedSize()
	return g.tail == nil && bytes >= minTailBytes && bytes >= int64(rows)*largePiece
}

// part is a stretch of rows that never changes: one batch in memory, or blocks in a blob.
type part struct {
	rows      int
	bytes     int64 // when decoded
	blockEnds []int // the row after each block

	batch *vector.Batch // has the table's present columns

	blob   pager.Blob
	chunks []chunk // for the columns that the table had when the blob was written

	summarize sync.Once
	summaries []column.Summary // for each of batch's columns, or each chunk

	mu   sync.Mutex
	keys map[string]*partKey // by keyName
}

// chunk is one column of a blob: its dictionary, which may be empty, and then its blocks.
type chunk struct {
	column catalog.ColumnID
	// offsets holds where the dictionary begins, where each block does, and where the last ends.
	offsets []int
}

func (c *chunk) coded() bool { return c.offsets[1] > c.offsets[0] }

func memoryPart(batch *vector.Batch) *part {
	return &part{rows: batch.Len, bytes: weigh(batch, 0, batch.Len), blockEnds: []int{batch.Len}, batch: batch}
}

// weigh returns the bytes of some rows' values. A text counts for each row that has it,
// since rows that share it in memory may not when they are encoded.
func weigh(batch *vector.Batch, from, to int) (bytes int64) {
	for _, v := range batch.Cols {
		bytes += weighColumn(v, from, to)
	}
	return bytes
}

func weighColumn(v *vector.Vector, from, to int) int64 {
	lane := v.Data[from:to]
	bytes := int64(8 * len(lane))
	switch {
	case v.High != nil:
		bytes *= 2
	case v.Type.Array:
		for _, span := range lane {
			first, end := vector.SpanBounds(span)
			bytes += weighColumn(v.Elems, first, end)
		}
	case v.Dict != nil:
		for _, code := range lane {
			bytes += v.Dict.Spans[code] & vector.MaxLength
		}
	case v.Type.HoldsBytes():
		for _, span := range lane {
			bytes += span & vector.MaxLength
		}
	}
	return bytes
}

// blockSpan returns the rows of a block.
func (p *part) blockSpan(block int) (from, to int) {
	if block > 0 {
		from = p.blockEnds[block-1]
	}
	return from, p.blockEnds[block]
}

// blockOf returns the block that holds a row.
func (p *part) blockOf(row int) int {
	block, _ := slices.BinarySearch(p.blockEnds, row+1)
	return block
}

// slot returns where the part keeps the column at a place in def, or -1 if it is older than the column.
func (p *part) slot(def *catalog.Table, place int) int {
	id := def.Columns[place].ID
	if p.batch != nil || place < len(p.chunks) && p.chunks[place].column == id {
		return place
	}
	return slices.IndexFunc(p.chunks, func(c chunk) bool { return c.column == id })
}

var unknownSummary column.Summary

// summary describes the column at a place in def, deleted rows included.
func (p *part) summary(def *catalog.Table, place int) *column.Summary {
	if p.batch != nil {
		p.summarize.Do(func() { p.summaries = column.Summarize(transpose([]*vector.Batch{p.batch})) })
	}
	if slot := p.slot(def, place); slot >= 0 {
		return &p.summaries[slot]
	}
	return &unknownSummary
}

// transpose returns, for each column, its vector in every batch.
func transpose(batches []*vector.Batch) [][]*vector.Vector {
	columns := make([][]*vector.Vector, len(batches[0].Cols))
	for _, batch := range batches {
		for i, v := range batch.Cols {
			columns[i] = append(columns[i], v)
		}
	}
	return columns
}
