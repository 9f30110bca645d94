package table

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/column"
)

// A commit moves a long tail into its group's pages, by writing the whole group again. So small commits never leave
// small groups. The tail may grow with the group, which keeps the rewriting to a constant for each row.
//
// A table that has full groups already, and gets less than a group in a commit, is being *fed*: more will come. Its tail
// stays in memory and in the log until the group is full, so that each row is encoded for pages only once.
const (
	minTailRows, maxTailRows = 512, 2 * column.BlockRows
	minTailBytes             = 1 << 20
	fedTailBytes             = 6 << 20
	// minDeadRows is the fewest deleted rows for which a commit rewrites a group that is mostly dead.
	minDeadRows = 256
)

func (g *group) tailIsLong() bool {
	rows, bytes := g.storedSize()
	return g.rows-rows >= min(max(rows/2, minTailRows), maxTailRows) || g.tailBytes() >= max(bytes/4, minTailBytes)
}

// Settle prepares t for a commit. Of the groups that changed since old, which may be nil, it drops the empty,
// compacts the mostly dead and seals a long tail. Row IDs may change.
func (t *Table) Settle(old *Table) (*Table, error) {
	if old != nil && old.rows == t.rows {
		return t, nil
	}
	groups, before, err := t.groupsAndThoseOf(old)
	if err != nil {
		return nil, err
	}
	changed, _ := groups.since(before)
	fed := len(before.closed) > 0 && groups.last != nil && groups.last.end()-before.last.end() < GroupRows
	var emptied []int64
	for _, g := range changed {
		switch {
		case g.dead == g.rows:
			emptied = append(emptied, g.number)
			continue
		case g.dead >= minDeadRows && g.dead > g.rows/2:
			g, err = t.compact(g, g == groups.last)
		case g.tailIsLong() && (!fed || g.tailBytes() >= fedTailBytes):
			g, err = t.seal(g)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		groups = groups.put(g)
	}
	return t.with(groups.without(emptied)), nil
}

// TailGrowth returns the bytes that t has in memory and old, which may be nil, has not. t must be settled.
func (t *Table) TailGrowth(old *Table) int64 {
	if old != nil && old.rows == t.rows {
		return 0
	}
	groups, before, _ := t.groupsAndThoseOf(old) // Settle has read them
	switch {
	case groups.last == nil:
		return 0
	case before.last != nil && before.last.lineage == groups.last.lineage:
		return groups.last.tailBytes() - before.last.tailBytes()
	}
	return groups.last.tailBytes()
}

// groupsAndThoseOf returns t's groups and those of old, which may be nil. If old's were never read, then t's do not
// come from them, and they are left unread: a table whose list is damaged can still be truncated.
func (t *Table) groupsAndThoseOf(old *Table) (mine, theirs groupList, err error) {
	if old != nil {
		old.rows.mu.Lock()
		theirs = old.rows.groups
		old.rows.mu.Unlock()
	}
	mine, err = t.groups()
	return mine, theirs, err
}

// eachBlock calls use with each block of g and the place of its first row.
func (t *Table) eachBlock(g *group, use func(p *part, block *vector.Batch, first int) error) error {
	reader, first := t.newBlockReader(t.allPlaces()), 0
	for _, p := range g.parts() {
		for i := range p.blockEnds {
			block, err := reader.read(p, i)
			if err != nil {
				return err
			}
			if err := use(p, block, first); err != nil {
				return err
			}
			first += block.Len
		}
	}
	return nil
}

// compact returns g without its deleted rows, of which it must have fewer than rows.
func (t *Table) compact(g *group, last bool) (*group, error) {
	compacted, live := newGroup(g.number), vector.NewBatch(t.Def.Types())
	var rows []int32
	err := t.eachBlock(g, func(_ *part, block *vector.Batch, first int) (err error) {
		rows = g.liveRows(rows[:0], first, first+block.Len)
		if len(rows) > 0 {
			live.Gather(block, rows)
			compacted, err = t.extendTail(compacted, live, 0, live.Len)
		}
		return err
	})
	if err != nil || last && !compacted.tailIsLong() {
		return compacted, err
	}
	return t.seal(compacted)
}

// seal returns g with all its rows in pages, under the same IDs.
func (t *Table) seal(g *group) (*group, error) {
	list := blockList{columns: t.Def.Types()}
	err := t.eachBlock(g, func(p *part, block *vector.Batch, _ int) error { return list.add(block, p.batch != nil) })
	if err != nil {
		return nil, err
	}
	sealed := *g
	sealed.lineage, sealed.tail = new(lineage), nil
	sealed.stored, err = t.store(list.blocks)
	return &sealed, err
}

// blockList cuts rows into blocks that are full, but for the last.
type blockList struct {
	columns []types.Type
	blocks  []*vector.Batch
	open    bool // the last block has room
}

// add appends at most a block of rows. If their vectors are lasting, it may keep those in place of a copy.
func (l *blockList) add(rows *vector.Batch, lasting bool) error {
	taken, err := l.topUp(rows)
	if err != nil || taken == rows.Len {
		return err
	}
	l.open = rows.Len-taken < column.BlockRows
	if !l.open && lasting {
		l.blocks = append(l.blocks, &vector.Batch{Cols: slices.Clone(rows.Cols), Len: rows.Len})
		return nil
	}
	rest := vector.NewBatch(l.columns)
	if len(l.blocks) > 0 { // it will probably fill up too
		for _, v := range rest.Cols {
			v.Grow(column.BlockRows)
		}
	}
	l.blocks = append(l.blocks, rest)
	return rest.AppendRange(rows, taken, rows.Len)
}

// topUp adds as many of the first rows to the last block as fit, and returns how many that is.
func (l *blockList) topUp(rows *vector.Batch) (int, error) {
	if !l.open {
		return 0, nil
	}
	last := l.blocks[len(l.blocks)-1]
	taken := min(rows.Len, column.BlockRows-last.Len)
	l.open = last.Len+taken < column.BlockRows
	return taken, last.AppendRange(rows, 0, taken)
}

// store encodes blocks into a new blob.
func (t *Table) store(blocks []*vector.Batch) (*part, error) {
	p := &part{}
	for _, block := range blocks {
		p.rows += block.Len
		p.bytes += weigh(block, 0, block.Len)
		p.blockEnds = append(p.blockEnds, p.rows)
	}
	w, columns := codec.Writer{Bytes: make([]byte, 0, p.bytes/4)}, transpose(blocks)
	var encoder column.Encoder
	for place, c := range t.Def.Columns {
		offsets, encode := []int{len(w.Bytes)}, encoder.Plain
		if c.Type.HoldsBytes() {
			if coded := column.Code(columns[place], p.rows/2); coded != nil {
				encoder.Dictionary(&w, coded[0].Dict)
				columns[place], encode = coded, encoder.Coded
			}
		}
		for _, v := range columns[place] {
			offsets = append(offsets, len(w.Bytes))
			encode(&w, v)
		}
		p.chunks = append(p.chunks, chunk{column: c.ID, offsets: append(offsets, len(w.Bytes))})
	}
	p.summaries = column.Summarize(columns)
	if len(w.Bytes) == 0 { // a table may have rows and no columns
		return p, nil
	}
	var err error
	p.blob, err = t.heap.Store(w.Bytes, buffer.Owner(t.Def.ID))
	return p, err
}
