package table

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/column"
)

const (
	// mergeBytes is the size beyond which batches of the tail are not worth copying to join them.
	mergeBytes = 1 << 20
	// hiddenMergeBytes is the same for the tables of a live view, which are seldom scanned.
	hiddenMergeBytes = 16 << 10
	// sliceBytes is the most that is appended at once, unless one row is larger, so that no group grows far beyond groupBytes.
	sliceBytes = groupBytes / 4
)

// Append returns t with a copy of rows at its end. It enforces keys and NOT NULL.
func (t *Table) Append(rows *vector.Batch) (*Table, error) { return t.replace(nil, rows) }

// Update returns t without the rows that have ids, which must be live and distinct, and with their new versions at its end.
func (t *Table) Update(ids []int64, rows *vector.Batch) (*Table, error) {
	if len(ids) != rows.Len {
		return nil, sqlerr.Internal("%d new versions were given for %d rows", rows.Len, len(ids))
	}
	return t.replace(ids, rows)
}

func (t *Table) replace(ids []int64, rows *vector.Batch) (*Table, error) {
	if err := t.checkColumns(rows); err != nil || rows.Len == 0 {
		return t, err
	}
	if rows.Len > GroupRows { // more than a key index holds
		return t.replaceInHalves(ids, rows)
	}
	for _, key := range t.Def.Keys {
		if err := t.checkKey(key, ids, rows); err != nil {
			return nil, err
		}
	}
	next, deleted, err := t.Delete(ids)
	if err != nil {
		return nil, err
	}
	if deleted != len(ids) {
		return nil, sqlerr.Internal("only %d of %d rows to update are live", deleted, len(ids))
	}
	return next.extend(rows)
}

func (t *Table) replaceInHalves(ids []int64, rows *vector.Batch) (*Table, error) {
	half, middle := vector.NewBatch(rows.Types()), rows.Len/2/column.BlockRows*column.BlockRows
	half.View(rows, 0, middle)
	cut := min(middle, len(ids))
	t, err := t.replace(ids[:cut], half)
	if err != nil {
		return nil, err
	}
	half.View(rows, middle, rows.Len)
	return t.replace(ids[cut:], half)
}

func (t *Table) checkColumns(rows *vector.Batch) error {
	if len(rows.Cols) != len(t.Def.Columns) {
		return sqlerr.Internal(`%d columns were given for table "%s"`, len(rows.Cols), t.Def.Name)
	}
	for place, c := range t.Def.Columns {
		switch v := rows.Cols[place]; {
		case v.Type.Base() != c.Type.Base() || v.Len() != rows.Len:
			return sqlerr.Internal(`%d values of type %s were given for column "%s"`, v.Len(), v.Type, c.Name)
		case c.NotNull && v.HasNulls():
			return sqlerr.New(sqlerr.NotNullViolation,
				`null value in column "%s" of relation "%s" violates not-null constraint`, c.Name, t.Def.Name).OnColumn(t.Def.Name, c.Name)
		}
	}
	return nil
}

// extend appends rows that are known to be valid, and writes each group that they fill to pages.
func (t *Table) extend(rows *vector.Batch) (*Table, error) {
	groups, err := t.groups()
	if err != nil {
		return nil, err
	}
	// A new column, or text that the log holds without its dictionary, can make a group full after the fact.
	if g := groups.last; g != nil && g.tail != nil && g.full() {
		g, err = t.seal(g)
		if err != nil {
			return nil, err
		}
		groups = groups.put(g)
	}
	for from := 0; from < rows.Len; {
		g := groups.last
		if g == nil {
			g = newGroup(0)
		} else if g.full() || t.Def.Hidden && g.holdsLargePieces() {
			g = newGroup(g.number + 1)
		}
		to := min(rows.Len, from+column.BlockRows, from+GroupRows-g.rows)
		for to-from > 1 && weigh(rows, from, to) > sliceBytes {
			to = (from + to) / 2
		}
		g, err = t.extendTail(g, rows, from, to)
		if err != nil {
			return nil, err
		}
		if g.full() {
			g, err = t.seal(g)
			if err != nil {
				return nil, err
			}
		}
		groups, from = groups.put(g), to
	}
	return t.with(groups), nil
}

// extendTail returns g with a copy of at most a block of rows.
//
// Batches of the tail never change, since snapshots share them. To keep them few, the new rows absorb the batches
// before them that are less than twice their size, like the carry of a binary counter. A row is so copied at most
// log2(BlockRows) times, whatever the size of the table.
func (t *Table) extendTail(g *group, rows *vector.Batch, from, to int) (*group, error) {
	keep, size, mostBytes := len(g.tail), to-from, int64(mergeBytes)
	if t.Def.Hidden {
		mostBytes = hiddenMergeBytes
	}
	for ; keep > 0; keep-- {
		p := g.tail[keep-1]
		if p.rows >= 2*size || p.rows+size > column.BlockRows || p.bytes > mostBytes {
			break
		}
		size += p.rows
	}
	joined, err := t.join(g.tail[keep:], rows, from, to)
	if err != nil {
		return nil, err
	}
	next := *g
	next.tail, next.rows = append(g.tail[:keep:keep], memoryPart(joined)), g.rows+to-from
	return &next, nil
}

func (t *Table) join(parts []*part, rows *vector.Batch, from, to int) (*vector.Batch, error) {
	joined, size := vector.NewBatch(t.Def.Types()), to-from
	for _, p := range parts {
		size += p.rows
	}
	for i, v := range joined.Cols {
		v.Grow(size)
		if len(rows.Cols[i].Bytes) > 0 && rows.Cols[i].Dict == nil {
			v.Bytes = make([]byte, 0, min(len(rows.Cols[i].Bytes), int(weighColumn(rows.Cols[i], from, to))))
		}
	}
	for _, p := range parts {
		if err := joined.Append(p.batch); err != nil {
			return nil, err
		}
	}
	return joined, joined.AppendRange(rows, from, to)
}

// Delete returns t without the rows that have ids, and how many of them were live.
func (t *Table) Delete(ids []int64) (next *Table, deleted int, err error) {
	if len(ids) == 0 {
		return t, 0, nil
	}
	groups, err := t.groups()
	if err != nil {
		return nil, 0, err
	}
	var edited *group
	for _, i := range ascending(ids) {
		number, row := ids[i]>>groupBits, int(ids[i]%GroupRows)
		g := groups.find(number)
		if g == nil || row >= g.rows || g.isDeleted(row) {
			continue
		}
		if g != edited {
			edited = g.withOwnBitmap()
			groups = groups.put(edited)
		}
		edited.deleted.Set(row)
		edited.dead++
		deleted++
	}
	if deleted == 0 {
		return t, 0, nil
	}
	return t.with(groups), deleted, nil
}

func (g *group) withOwnBitmap() *group {
	next := *g
	next.deleted = make(vector.Bitmap, vector.BitmapWords(g.rows))
	copy(next.deleted, g.deleted)
	return &next
}

// inOrder returns the numbers below n.
func inOrder(n int) []int32 {
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	return order
}

// ascending returns the places of ids in the order of their values.
func ascending(ids []int64) []int32 {
	order := inOrder(len(ids))
	if !slices.IsSorted(ids) {
		slices.SortFunc(order, func(i, j int32) int { return cmp.Compare(ids[i], ids[j]) })
	}
	return order
}

// NextRowID returns a number above the ID of every row, and not above that of any that is appended later.
func (t *Table) NextRowID() (int64, error) {
	groups, err := t.groups()
	if groups.last == nil {
		return 0, err
	}
	return groups.last.end(), nil
}
