package table

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/column"
	"github.com/minidb/minidb/storage/pager"
)

// blockReader decodes some columns of a table, a block at a time, for one goroutine.
type blockReader struct {
	table   *Table
	places  []int
	pages   pager.Reader
	decoder column.Decoder

	part  *part // and the block of it that batch holds
	block int
	batch vector.Batch
	own   []*vector.Vector
	dicts []*vector.Dictionary // of part
}

func (t *Table) pageReader() pager.Reader {
	return pager.Reader{Pager: t.heap.Pager, Access: buffer.Access{Owner: buffer.Owner(t.Def.ID)}}
}

func (t *Table) allPlaces() []int {
	places := make([]int, len(t.Def.Columns))
	for i := range places {
		places[i] = i
	}
	return places
}

func (t *Table) newBlockReader(places []int) *blockReader {
	r := &blockReader{table: t, places: places, pages: t.pageReader(), dicts: make([]*vector.Dictionary, len(places))}
	r.batch.Cols = make([]*vector.Vector, len(places))
	for _, place := range places {
		r.own = append(r.own, vector.New(t.Def.Columns[place].Type))
	}
	return r
}

// read returns a block, deleted rows included. The batch is valid until the next call.
func (r *blockReader) read(p *part, block int) (*vector.Batch, error) {
	if p == r.part && block == r.block {
		return &r.batch, nil
	}
	if p != r.part {
		clear(r.dicts)
	}
	from, to := p.blockSpan(block)
	r.part, r.batch.Len = nil, to-from
	for i, place := range r.places {
		if p.batch != nil {
			r.batch.Cols[i] = p.batch.Cols[place]
			continue
		}
		r.batch.Cols[i] = r.own[i]
		if err := r.decode(p, block, i); err != nil {
			return nil, err
		}
	}
	r.part, r.block = p, block
	return &r.batch, nil
}

func (r *blockReader) decode(p *part, block, i int) error {
	slot := p.slot(r.table.Def, r.places[i])
	if slot < 0 {
		return backfill(r.own[i], r.table.Def.Columns[r.places[i]], r.batch.Len)
	}
	c := &p.chunks[slot]
	if c.coded() && r.dicts[i] == nil {
		err := r.pages.Visit(p.blob, c.offsets[0], c.offsets[1], func(data []byte) (err error) {
			r.dicts[i], err = r.table.heap.Dictionaries.Decode(data)
			return err
		})
		if err != nil {
			return err
		}
	}
	return r.pages.Visit(p.blob, c.offsets[block+1], c.offsets[block+2], func(data []byte) error {
		items := codec.NewReader(data)
		r.decoder.Block(items, r.own[i], r.batch.Len, r.dicts[i])
		return items.End()
	})
}

// readRow returns the block that holds a row of a part, and the row's place in it.
func (r *blockReader) readRow(p *part, row int) (*vector.Batch, int, error) {
	block := p.blockOf(row)
	from, _ := p.blockSpan(block)
	batch, err := r.read(p, block)
	return batch, row - from, err
}

// locate returns the part that holds a live row and the row's place in it, or nil.
func (l groupList) locate(id int64) (*part, int) {
	g, row := l.find(id>>groupBits), int(id%GroupRows)
	if g == nil || g.isDeleted(row) {
		return nil, 0
	}
	for _, p := range g.parts() {
		if row < p.rows {
			return p, row
		}
		row -= p.rows
	}
	return nil, 0
}

// Live reports whether a row exists.
func (t *Table) Live(id int64) (bool, error) {
	groups, err := t.groups()
	p, _ := groups.locate(id)
	return p != nil, err
}

// Fetch returns whole rows by ID, in a batch that the caller owns.
func (t *Table) Fetch(ids []int64) (*vector.Batch, error) {
	groups, err := t.groups()
	if err != nil {
		return nil, err
	}
	// Reading in the order of the IDs decodes each block once.
	sorted, order := vector.NewBatch(t.Def.Types()), make([]int32, len(ids))
	reader := t.newBlockReader(t.allPlaces())
	for _, i := range ascending(ids) {
		p, row := groups.locate(ids[i])
		if p == nil {
			return nil, sqlerr.Internal(`table "%s" has no row %d`, t.Def.Name, ids[i])
		}
		batch, row, err := reader.readRow(p, row)
		if err != nil {
			return nil, err
		}
		order[i] = int32(sorted.Len)
		if err := sorted.AppendRange(batch, row, row+1); err != nil {
			return nil, err
		}
	}
	fetched := vector.NewBatch(t.Def.Types())
	return fetched, fetched.AppendRows(sorted, order)
}

// liveRows appends to rows the places, counted from from, of the group's live rows from from up to to.
func (g *group) liveRows(rows []int32, from, to int) []int32 {
	for row := from; row < to; row++ {
		if !g.isDeleted(row) {
			rows = append(rows, int32(row-from))
		}
	}
	return rows
}

// anyDeleted reports whether a row from from up to to, or one near them, is deleted.
func (g *group) anyDeleted(from, to int) bool {
	for word := from >> 6; word < min(vector.BitmapWords(to), len(g.deleted)); word++ {
		if g.deleted[word] != 0 {
			return true
		}
	}
	return false
}
