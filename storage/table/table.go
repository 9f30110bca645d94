// Package table holds the immutable versions of a table: its row groups, how they are scanned and changed,
// and how a change is written down. It is not supported API.
//
// Every change returns a new Table that shares what it did not touch. So a snapshot or a savepoint is a pointer,
// and undoing a change is forgetting its result.
package table

import (
	"context"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/column"
	"github.com/minidb/minidb/storage/pager"
)

// Heap is where tables keep their pages.
type Heap struct {
	Pager        *pager.Pager
	Dictionaries *column.DictionaryCache
	// IndexLimit is the memory in indexes from which a look-up scans, where it would have to build another.
	IndexLimit int64
	// Store writes data to free pages on behalf of the write transaction.
	Store func(data []byte, owner buffer.Owner) (pager.Blob, error)
}

// Table is one version of a table. It is safe for concurrent use.
type Table struct {
	Def *catalog.Table

	heap       *Heap
	lastColumn catalog.ColumnID
	serials    []serial // one for each column
	rows       *Rows
}

// New returns an empty table, whose definition is a copy of def with the IDs set.
func New(heap *Heap, id catalog.TableID, def *catalog.Table) (*Table, error) {
	def = def.Clone()
	def.ID = id
	for i := range def.Columns {
		def.Columns[i].ID = 0
	}
	blank := Table{Def: &catalog.Table{}, heap: heap, rows: loaded(groupList{})}
	return blank.redefined(def)
}

// redefined returns t with def, which it takes over, and the same rows.
func (t *Table) redefined(def *catalog.Table) (*Table, error) {
	if len(def.Columns) > catalog.MaxColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", catalog.MaxColumns)
	}
	next := *t
	next.Def, next.serials = def, make([]serial, len(def.Columns))
	for i := range def.Columns {
		if old := t.placeOf(def.Columns[i].ID); old >= 0 {
			next.serials[i] = t.serials[old]
			continue
		}
		next.lastColumn++
		def.Columns[i].ID, next.serials[i] = next.lastColumn, newSerial(0)
	}
	return &next, nil
}

func (t *Table) placeOf(id catalog.ColumnID) int {
	return slices.IndexFunc(t.Def.Columns, func(c catalog.Column) bool { return c.ID == id })
}

func (t *Table) with(groups groupList) *Table {
	next := *t
	next.rows = loaded(groups)
	return &next
}

// WithState returns t with another Def.State. It is much cheaper than Alter, in memory and in the log.
func (t *Table) WithState(state string) *Table {
	next, def := *t, *t.Def
	def.State, next.Def = state, &def
	return &next
}

// sharesDefinition reports whether only WithState lies between two definitions. Any other change copies the columns.
func (t *Table) sharesDefinition(other *Table) bool {
	mine, theirs := t.Def.Columns, other.Def.Columns
	return t.Def.Hidden && len(mine) > 0 && len(theirs) > 0 && &mine[0] == &theirs[0]
}

// Rows returns the table's rows. Two versions that return the same pointer have the same rows.
func (t *Table) Rows() *Rows { return t.rows }

// Alter returns t with an edited definition, after verifying the new keys and NOT NULL constraints.
// No page is rewritten: a new column reads as its backfill, and a dropped one stays until its row group is.
func (t *Table) Alter(ctx context.Context, def *catalog.Table) (*Table, error) {
	groups, err := t.groups()
	if err != nil {
		return nil, err
	}
	next, err := t.redefined(def.Clone())
	if err != nil {
		return nil, err
	}
	sameID := func(a, b catalog.Column) bool { return a.ID == b.ID }
	if groups.last != nil && !slices.EqualFunc(t.Def.Columns, next.Def.Columns, sameID) {
		reshaped, err := next.reshapeTail(groups.last, t)
		if err != nil {
			return nil, err
		}
		next = next.with(groups.put(reshaped))
	}
	var strict []int
	for place, c := range next.Def.Columns {
		if old := t.placeOf(c.ID); c.NotNull && (old < 0 || !t.Def.Columns[old].NotNull) {
			strict = append(strict, place)
		}
	}
	if err := next.verifyNotNull(ctx, strict); err != nil {
		return nil, err
	}
	for _, key := range next.Def.Keys {
		known := func(old catalog.Key) bool { return t.keyName(old.Columns) == next.keyName(key.Columns) }
		if !slices.ContainsFunc(t.Def.Keys, known) {
			if err := next.verifyKey(ctx, key); err != nil {
				return nil, err
			}
		}
	}
	return next, nil
}

// reshapeTail gives the tail of g, which has the columns of old, those of t.
func (t *Table) reshapeTail(g *group, old *Table) (*group, error) {
	reshaped := *g
	reshaped.lineage, reshaped.tail = new(lineage), nil
	for _, p := range g.tail {
		batch := vector.NewBatch(t.Def.Types())
		batch.Len = p.rows
		for place, c := range t.Def.Columns {
			if from := old.placeOf(c.ID); from >= 0 {
				batch.Cols[place] = p.batch.Cols[from]
			} else if err := backfill(batch.Cols[place], c, p.rows); err != nil {
				return nil, err
			}
		}
		reshaped.tail = append(reshaped.tail, memoryPart(batch))
	}
	return &reshaped, nil
}

func backfill(v *vector.Vector, c catalog.Column, rows int) error {
	if c.Backfill == nil {
		v.FillNull(rows)
		return nil
	}
	return v.Fill(*c.Backfill, rows)
}

// Truncate returns t without rows.
func (t *Table) Truncate(restartSerials bool) *Table {
	next := t.with(groupList{})
	if restartSerials {
		next.serials = make([]serial, len(t.serials))
		for i := range next.serials {
			next.serials[i] = newSerial(0)
		}
	}
	return next
}
