package storage

import (
	"errors"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/table"
)

// NoRow is the ID of no row.
const NoRow = table.NoRow

type (
	// Relation is a table at one moment, as a rowsource.OrderedRelation.
	Relation = table.Relation
	// ScanStats counts what the scans of a relation have done.
	ScanStats = table.ScanStats
)

// describe completes a duplicate key's error with the printed values, and passes any other through.
func describe(err error, format func(vector.Value) string) error {
	if duplicate, ok := errors.AsType[*table.DuplicateKey](err); ok {
		return duplicate.Describe(format)
	}
	return err
}

// readTable applies read to the present version of a table.
func readTable[T any](tx *Tx, def *catalog.Table, read func(*table.Table) (T, error)) (none T, err error) {
	if err := tx.check(); err != nil {
		return none, err
	}
	t := tx.version(def.Temporary).table(def)
	if t == nil {
		return none, errMissing(def.Name)
	}
	return read(t)
}

// Relation returns a table's rows as they are now. Later changes do not show in it.
func (tx *Tx) Relation(def *catalog.Table) (*Relation, error) {
	return readTable(tx, def, func(t *table.Table) (*Relation, error) {
		return t.Relation(func() error { return tx.noteScan(t) })
	})
}

func (tx *Tx) noteScan(t *table.Table) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if !tx.writing && !t.Def.Temporary {
		if tx.scanned == nil {
			tx.scanned = map[catalog.TableID]*table.Table{}
		}
		tx.scanned[t.Def.ID] = t
	}
	return tx.checkLocked()
}

// Live reports whether a row exists.
func (tx *Tx) Live(def *catalog.Table, id int64) (bool, error) {
	return readTable(tx, def, func(t *table.Table) (bool, error) { return t.Live(id) })
}

// FindKey returns, for each of rows, the ID of the live row with its values in def.Keys[key], or NoRow.
// rows has all the table's columns.
func (tx *Tx) FindKey(def *catalog.Table, key int, rows *vector.Batch) ([]int64, error) {
	return readTable(tx, def, func(t *table.Table) ([]int64, error) { return t.FindKey(t.Def.Keys[key], rows) })
}

// NextRowID returns a number above the ID of every row so far, and not above that of any later one.
func (tx *Tx) NextRowID(def *catalog.Table) (int64, error) {
	return readTable(tx, def, (*table.Table).NextRowID)
}

// Fetch returns whole rows by ID, in a batch that the caller owns.
func (tx *Tx) Fetch(def *catalog.Table, ids []int64) (*vector.Batch, error) {
	return readTable(tx, def, func(t *table.Table) (*vector.Batch, error) { return t.Fetch(ids) })
}

// Truncate removes every row. To rewrite a table, take its Relation, truncate it, and append from the relation.
func (tx *Tx) Truncate(def *catalog.Table, restartSerials bool) error {
	return tx.changeTable(def, func(b *branch, t *table.Table) (*table.Table, error) {
		b.garbage = true
		return t.Truncate(restartSerials), nil
	})
}

// NextSerial takes n numbers from the counter of the column at a place, and returns the first.
// As in PostgreSQL, a rollback does not give them back. The caller checks that they fit the column's type.
func (tx *Tx) NextSerial(def *catalog.Table, column, n int) (first int64, err error) {
	err = tx.changeTable(def, func(_ *branch, t *table.Table) (next *table.Table, err error) {
		next, first, err = t.NextSerial(column, n)
		return next, err
	})
	return first, err
}

// PeekSerial returns the next number of the counter of the column at a place, as of the snapshot.
func (tx *Tx) PeekSerial(def *catalog.Table, column int) (int64, error) {
	return readTable(tx, def, func(t *table.Table) (int64, error) { return t.PeekSerial(column) })
}

// RestartSerial makes next the next number of the counter of the column at a place. A rollback undoes that.
func (tx *Tx) RestartSerial(def *catalog.Table, column int, next int64) error {
	return tx.changeTable(def, func(_ *branch, t *table.Table) (*table.Table, error) { return t.RestartSerial(column, next) })
}

// Append copies a batch, which has the table's columns and types, to the end of a table.
// It enforces keys and NOT NULL, but not checks.
func (tx *Tx) Append(def *catalog.Table, rows *vector.Batch) error {
	return tx.changeTable(def, func(_ *branch, t *table.Table) (*table.Table, error) { return t.Append(rows) })
}

// Delete removes rows by their rowsource.RowIDField, and passes over those that are gone.
// A row keeps its ID until the transaction ends.
func (tx *Tx) Delete(def *catalog.Table, ids []int64) (deleted int, err error) {
	err = tx.changeTable(def, func(b *branch, t *table.Table) (next *table.Table, err error) {
		b.garbage = true
		next, deleted, err = t.Delete(ids)
		return next, err
	})
	return deleted, err
}

// Update deletes rows, which must be live and distinct, and appends their whole new versions.
func (tx *Tx) Update(def *catalog.Table, ids []int64, rows *vector.Batch) error {
	return tx.changeTable(def, func(_ *branch, t *table.Table) (*table.Table, error) { return t.Update(ids, rows) })
}
