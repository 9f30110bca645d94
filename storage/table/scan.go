package table

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/column"
)

// Relation is a version of a table as a rowsource.OrderedRelation. It is safe for concurrent use.
type Relation struct {
	table  *Table
	groups []*group
	onOpen func() error

	hits, reads, scanned, skipped atomic.Int64
}

// ScanStats counts what the scans of a relation have done.
type ScanStats struct {
	Hits, Reads           int64 // pages found in the pool, and pages read into it
	Groups, SkippedGroups int64 // row groups read, and those that bounds ruled out
}

// Relation returns t's rows. Each scan of them begins with a call of onOpen.
func (t *Table) Relation(onOpen func() error) (*Relation, error) {
	groups, err := t.groups()
	return &Relation{table: t, groups: groups.all(), onOpen: onOpen}, err
}

// Name returns the table's name.
func (r *Relation) Name() string { return r.table.Def.Name }

// Fields returns the table's columns.
func (r *Relation) Fields() []types.Field { return r.table.Def.Fields() }

// EstimateRows returns the exact number of rows.
func (r *Relation) EstimateRows() (rows int64) {
	for _, g := range r.groups {
		rows += int64(g.rows - g.dead)
	}
	return rows
}

// Stats returns the counts so far.
func (r *Relation) Stats() ScanStats {
	return ScanStats{Hits: r.hits.Load(), Reads: r.reads.Load(), Groups: r.scanned.Load(), SkippedGroups: r.skipped.Load()}
}

// Progress returns the share of the row groups that scans have begun or skipped. It passes 1 if they are read again.
func (r *Relation) Progress() float64 {
	return float64(r.scanned.Load()+r.skipped.Load()) / float64(max(len(r.groups), 1))
}

// Size returns the bytes that the rows take, encoded in pages and plain in memory.
func (r *Relation) Size() (bytes int64) {
	for _, g := range r.groups {
		bytes += g.tailBytes()
		if g.stored != nil {
			bytes += int64(g.stored.blob.Size)
		}
	}
	return bytes
}

// Prewarm reads every page into the pool, and returns how many there are.
func (r *Relation) Prewarm(ctx context.Context) (int64, error) {
	reader := r.table.pageReader()
	for _, g := range r.groups {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if g.stored != nil {
			if err := reader.Touch(g.stored.blob); err != nil {
				return 0, err
			}
		}
	}
	return reader.Hits + reader.Reads, nil
}

// Open begins a scan, with a morsel for each row group that the bounds, or an index that they fit, do not rule out.
func (r *Relation) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	if err := r.onOpen(); err != nil {
		return nil, err
	}
	s := &scan{ctx: ctx, relation: r, fields: request.Fields, batchRows: request.BatchRows}
	if s.batchRows <= 0 {
		s.batchRows = vector.DefaultBatchRows
	}
	s.places = slices.DeleteFunc(slices.Clone(s.fields), func(field int) bool { return field == rowsource.RowIDField })
	if l := r.table.planLookup(request.Bounds); l.name != "" {
		var err error
		s.morsels, err = r.lookUp(ctx, l, request.Bounds)
		if err != nil {
			return nil, err
		}
	} else {
		s.morsels = r.morselsWithin(request.Bounds)
	}
	for _, m := range s.morsels {
		if !m.picks {
			s.bytes += m.parts[0].encodedBytes(r.table, s.places)
		}
	}
	r.skipped.Add(int64(len(r.groups) - len(s.morsels)))
	s.coded = r.lastCoded(s.places)
	return s, nil
}

func (r *Relation) morselsWithin(bounds []rowsource.Bound) []morsel {
	var morsels []morsel
	for _, g := range r.groups {
		m := morsel{group: g, parts: g.parts()}
		if g.stored != nil && g.stored.rulesOut(r.table.Def, bounds) {
			m.parts, m.first = g.tail, g.stored.rows
		}
		if len(m.parts) > 0 {
			morsels = append(morsels, m)
		}
	}
	return morsels
}

func (p *part) encodedBytes(t *Table, places []int) (bytes int) {
	if p.batch != nil {
		return 0
	}
	for _, place := range places {
		if slot := p.slot(t.Def, place); slot >= 0 {
			offsets := p.chunks[slot].offsets
			bytes += offsets[len(offsets)-1] - offsets[0]
		}
	}
	return bytes
}

// lastCoded returns which of places have a dictionary in the last rows that are in pages.
func (r *Relation) lastCoded(places []int) []int {
	var coded []int
	for _, g := range slices.Backward(r.groups) {
		if g.stored == nil {
			continue
		}
		for i, place := range places {
			if slot := g.stored.slot(r.table.Def, place); slot >= 0 && g.stored.chunks[slot].coded() {
				coded = append(coded, i)
			}
		}
		break
	}
	return coded
}

type scan struct {
	ctx       context.Context
	relation  *Relation
	fields    []int
	places    []int // the fields that are columns
	coded     []int // those of places that are delivered as codes even from the tail
	batchRows int
	bytes     int
	morsels   []morsel
	claimed   atomic.Int64
}

// morsel is what remains to be read of a group.
type morsel struct {
	group *group
	parts []*part
	block int // the next of parts[0]
	first int // that block's first row within the group

	picks  bool    // only the picked rows are wanted
	picked []int32 // in order
}

// advance goes on to the next block, after one of so many rows.
func (m *morsel) advance(rows int) {
	m.first += rows
	m.block++
	if m.block == len(m.parts[0].blockEnds) {
		m.parts, m.block = m.parts[1:], 0
	}
}

// MostRows implements rowsource.BoundedReading.
func (s *scan) MostRows() (rows int64) {
	for _, m := range s.morsels {
		if m.picks {
			rows += int64(len(m.picked))
		} else {
			rows += int64(m.group.rows - m.first)
		}
	}
	return rows
}

func (s *scan) Close() error { return nil }

func (s *scan) NewCursor() rowsource.Cursor {
	t := s.relation.table
	c := &cursor{scan: s, reader: t.newBlockReader(s.places), ids: vector.New(types.Int8)}
	c.reader.pages.UseRingFor(s.bytes)
	c.whole.Cols = make([]*vector.Vector, len(s.fields))
	columns := make([]types.Type, len(s.fields))
	for i, field := range s.fields {
		columns[i] = types.Int8
		if field != rowsource.RowIDField {
			columns[i] = t.Def.Columns[field].Type
		}
	}
	c.live, c.window = vector.NewBatch(columns), vector.NewBatch(columns)
	return c
}

type cursor struct {
	scan   *scan
	reader *blockReader
	morsel morsel

	ids      *vector.Vector
	whole    vector.Batch  // the block
	live     *vector.Batch // the block without its deleted rows
	liveRows []int32
	current  *vector.Batch // whole or live
	served   int           // rows of current
	window   *vector.Batch // a piece of current, where batches are smaller than blocks
}

func (c *cursor) Claim() (int, bool, error) {
	if err := c.scan.ctx.Err(); err != nil {
		return 0, false, sqlerr.From(err)
	}
	next := int(c.scan.claimed.Add(1) - 1)
	if next >= len(c.scan.morsels) {
		return 0, false, nil
	}
	c.scan.relation.scanned.Add(1)
	c.morsel, c.current = c.scan.morsels[next], nil
	return next, true, nil
}

func (c *cursor) Next() (*vector.Batch, error) {
	for c.current == nil || c.served == c.current.Len {
		if c.morsel.picks {
			c.morsel.skipToPicked()
		}
		if len(c.morsel.parts) == 0 {
			return nil, nil
		}
		if err := c.readBlock(); err != nil {
			return nil, err
		}
	}
	from := c.served
	c.served = min(from+c.scan.batchRows, c.current.Len)
	if c.served-from == c.current.Len {
		return c.current, nil
	}
	c.window.View(c.current, from, c.served)
	return c.window, nil
}

func (c *cursor) readBlock() error {
	m, pages := &c.morsel, &c.reader.pages
	p := m.parts[0]
	block, err := c.reader.read(p, m.block)
	c.scan.relation.hits.Add(pages.Hits)
	c.scan.relation.reads.Add(pages.Reads)
	pages.Hits, pages.Reads = 0, 0
	if err != nil {
		return err
	}
	if p.batch != nil && !m.picks {
		c.codeTail(block)
	}
	c.assemble(block, m.group.firstID()+int64(m.first))
	c.current, c.served = &c.whole, 0
	switch end := m.first + block.Len; {
	case m.picks:
		c.keep(m.takePicked(c.liveRows[:0], end))
	case m.group.anyDeleted(m.first, end):
		c.keep(m.group.liveRows(c.liveRows[:0], m.first, end))
	}
	m.advance(block.Len)
	return nil
}

// keep narrows the block to some of its rows.
func (c *cursor) keep(rows []int32) {
	c.live.Gather(&c.whole, rows)
	c.liveRows, c.current = rows, c.live
}

// codeTail keeps a few inserted rows from turning a coded column into plain text for every operator above.
func (c *cursor) codeTail(block *vector.Batch) {
	for _, i := range c.scan.coded {
		if v := block.Cols[i]; v.Dict == nil {
			if coded := column.Code([]*vector.Vector{v}, v.Len()); coded != nil {
				block.Cols[i] = coded[0]
			}
		}
	}
}

// assemble lays out a block's columns and row IDs as the request asked.
func (c *cursor) assemble(block *vector.Batch, firstID int64) {
	columns := block.Cols
	for i, field := range c.scan.fields {
		if field != rowsource.RowIDField {
			c.whole.Cols[i], columns = columns[0], columns[1:]
			continue
		}
		c.ids.Resize(block.Len)
		for row := range c.ids.Data {
			c.ids.Data[row] = firstID + int64(row)
		}
		c.whole.Cols[i] = c.ids
	}
	c.whole.Len = block.Len
}

// each calls use with every batch of the given fields, in order.
func (t *Table) each(ctx context.Context, fields []int, use func(*vector.Batch) error) error {
	relation, err := t.Relation(ctx.Err)
	if err != nil {
		return err
	}
	reading, err := relation.Open(ctx, rowsource.ScanRequest{Fields: fields})
	if err != nil {
		return err
	}
	for cursor := reading.NewCursor(); ; {
		rows, err := cursor.Next()
		if err == nil && rows != nil {
			err = use(rows)
		} else if err == nil {
			var claimed bool
			_, claimed, err = cursor.Claim()
			if !claimed {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
}
