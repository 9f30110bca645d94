package table

import (
	"context"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
)

// DuplicateKey is the error for two rows with one key. Whoever can print values turns it into a full one.
type DuplicateKey struct {
	table   string
	key     catalog.Key
	columns []string
	values  []vector.Value
	stored  bool // both rows are in the table already
}

func (t *Table) duplicateKey(key catalog.Key, k keyValues, row int) *DuplicateKey {
	d := &DuplicateKey{table: t.Def.Name, key: key}
	for i, place := range key.Columns {
		d.columns, d.values = append(d.columns, t.Def.Columns[place].Name), append(d.values, k.columns[i].Value(row))
	}
	return d
}

func (d *DuplicateKey) Error() string { return `two rows have the same key "` + d.key.Name + `"` }

// Describe returns the error in PostgreSQL's words.
func (d *DuplicateKey) Describe(format func(vector.Value) string) error {
	var values []string
	for _, x := range d.values {
		values = append(values, format(x))
	}
	message, detail := `duplicate key value violates unique constraint "%s"`, "Key (%s)=(%s) already exists."
	if d.stored {
		message, detail = `could not create unique index "%s"`, "Key (%s)=(%s) is duplicated."
	}
	return sqlerr.New(sqlerr.UniqueViolation, message, d.key.Name).OnConstraint(d.table, d.key.Name).
		WithDetail(detail, strings.Join(d.columns, ", "), strings.Join(values, ", "))
}

// keysOf returns the keys of a batch of all columns.
func keysOf(key catalog.Key, rows *vector.Batch) keyValues {
	columns := make([]*vector.Vector, len(key.Columns))
	for i, place := range key.Columns {
		columns[i] = rows.Cols[place]
	}
	return hashKeys(columns)
}

// FindKey returns, for each of rows, the ID of the live row with the same key, or NoRow.
func (t *Table) FindKey(key catalog.Key, rows *vector.Batch) ([]int64, error) {
	if rows.Len == 0 {
		return nil, nil
	}
	return t.holders(key, keysOf(key, rows), nil)
}

// checkKey verifies at most GroupRows rows that are to be added, in place of those with ids if there are any.
// As in PostgreSQL the rows count one by one: a row may take the key that an earlier one gave up, but not a later one's.
func (t *Table) checkKey(key catalog.Key, ids []int64, rows *vector.Batch) error {
	wanted := keysOf(key, rows)
	holders, err := t.holders(key, wanted, ids)
	if err != nil {
		return err
	}
	repeat := wanted.firstRepeat()
	released, counted := map[int64]bool{}, 0
	for row, holder := range holders[:repeat] {
		if holder == NoRow {
			continue
		}
		for ; counted < min(row, len(ids)); counted++ {
			released[ids[counted]] = true
		}
		if !released[holder] {
			return t.duplicateKey(key, wanted, row)
		}
	}
	if repeat < rows.Len {
		return t.duplicateKey(key, wanted, repeat)
	}
	return nil
}

// verifyKey makes sure that no two live rows have the same key.
func (t *Table) verifyKey(ctx context.Context, key catalog.Key) error {
	return t.each(ctx, append([]int{rowsource.RowIDField}, key.Columns...), func(rows *vector.Batch) error {
		wanted := hashKeys(rows.Cols[1:])
		row := wanted.firstRepeat()
		if row == rows.Len {
			holders, err := t.holders(key, wanted, rows.Cols[0].Data)
			row = slices.IndexFunc(holders, func(id int64) bool { return id != NoRow })
			if row < 0 {
				return err
			}
		}
		duplicate := t.duplicateKey(key, wanted, row)
		duplicate.stored = true
		return duplicate
	})
}

func (t *Table) verifyNotNull(ctx context.Context, places []int) error {
	if len(places) == 0 {
		return nil
	}
	return t.each(ctx, places, func(rows *vector.Batch) error {
		if i := slices.IndexFunc(rows.Cols, (*vector.Vector).HasNulls); i >= 0 {
			name := t.Def.Columns[places[i]].Name
			return sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, name, t.Def.Name).
				OnColumn(t.Def.Name, name)
		}
		return nil
	})
}
