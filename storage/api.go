// Package storage keeps a database's tables and views. It is not supported API.
package storage

import (
	"context"
	"time"

	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/vector"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/vfs"
)

var errPending = sqlerr.Unsupported("storage")

// Options are the settings that are fixed at open.
type Options struct {
	ReadOnly      bool
	Pool          buffer.Config
	TempDirectory string // empty for the system's
	FS            vfs.FS // nil for the operating system's
}

// DB is an open database. It is safe for concurrent use.
type DB struct{}

// Open opens or creates a database file. An empty path gives a temporary database.
func Open(path string, options Options) (*DB, error) { return nil, errPending }

// Close checkpoints and releases everything. Open transactions are lost, and their later calls fail.
func (db *DB) Close() error { return errPending }

// Pool returns the buffer pool. A page's Owner is its catalog.TableID.
func (db *DB) Pool() *buffer.Pool { return nil }

// ReadOnly reports whether only temporary tables can be changed.
func (db *DB) ReadOnly() bool { return false }

// Checkpoint moves what is committed from the log to the database file. It waits for no transaction.
func (db *DB) Checkpoint() error { return errPending }

// VacuumInto writes what is committed to a new, compact database file. It waits for no transaction.
func (db *DB) VacuumInto(ctx context.Context, path string) error { return errPending }

// Report is the outcome of a check.
type Report struct {
	Tables, Rows, Pages, FreePages int64
	Problems                       []error
}

// Check reads and verifies everything that is committed.
func (db *DB) Check(ctx context.Context) (Report, error) { return Report{}, errPending }

// Conn is one session's access to a database, and holds its temporary tables and views.
// It has one transaction at a time.
type Conn struct{}

// Connect returns a new Conn. format prints a key's value in the detail of an error.
func (db *DB) Connect(format func(vector.Value) string) *Conn { return nil }

// Close rolls back the open transaction and drops the temporary tables.
func (c *Conn) Close() {}

// Vacuum compacts the named tables, or all, and shrinks the file. It runs outside a transaction.
func (c *Conn) Vacuum(ctx context.Context, timeout time.Duration, tables ...string) error {
	return errPending
}

// Begin takes a snapshot. It never waits. The transaction must end with Commit or Rollback.
func (c *Conn) Begin() (*Tx, error) { return nil, errPending }

// Tx is a snapshot and the changes made to it. Its relations may be read from any goroutine until it ends.
// A method that fails changes nothing.
type Tx struct{}

// Lock makes tx the one writer, which it must be to change anything that is not temporary. It waits up to timeout,
// or without limit if that is zero, and then moves the snapshot to the latest commit: so look tables up after it.
// It fails with 40001 if a table that tx has scanned has changed. A second call does nothing.
func (tx *Tx) Lock(ctx context.Context, timeout time.Duration) error { return errPending }

// Refresh moves the snapshot to the latest commit, unless tx is the writer.
func (tx *Tx) Refresh() {}

// Commit makes the changes durable and visible. It ends tx even if it fails.
func (tx *Tx) Commit() error { return errPending }

// Rollback ends tx. It does nothing if tx has ended.
func (tx *Tx) Rollback() {}

// Savepoint is the state of a transaction at one moment. It costs nothing and needs no release.
type Savepoint struct{}

// Savepoint returns the present state.
func (tx *Tx) Savepoint() Savepoint { return Savepoint{} }

// RollbackTo undoes the changes since a savepoint.
func (tx *Tx) RollbackTo(savepoint Savepoint) {}

// Lookup returns the table or the view of that name among the temporary or the permanent ones, or two nils.
func (tx *Tx) Lookup(name string, temporary bool) (*catalog.Table, *catalog.View) { return nil, nil }

// Find is Lookup among the temporary ones first, and then the permanent ones.
func (tx *Tx) Find(name string) (*catalog.Table, *catalog.View) { return nil, nil }

// Tables lists the temporary tables and then the others, each by name.
func (tx *Tx) Tables() []*catalog.Table { return nil }

// Views lists the temporary views and then the others, each by name.
func (tx *Tx) Views() []*catalog.View { return nil }

// CreateTable adds an empty table, and returns its definition with the IDs set.
func (tx *Tx) CreateTable(def *catalog.Table) (*catalog.Table, error) { return nil, errPending }

// AlterTable replaces the definition that has def's ID by def, an edited Clone, and returns it with new columns' IDs set.
// It verifies new keys and NOT NULL constraints against the rows, but not checks.
func (tx *Tx) AlterTable(ctx context.Context, def *catalog.Table) (*catalog.Table, error) {
	return nil, errPending
}

// DropTable removes a table, without regard to views.
func (tx *Tx) DropTable(def *catalog.Table) error { return errPending }

// PutView adds a view, or replaces the one of that name.
func (tx *Tx) PutView(view *catalog.View) error { return errPending }

// DropView removes a view, without regard to other views.
func (tx *Tx) DropView(view *catalog.View) error { return errPending }

// Truncate removes every row. To rewrite a table, take its Relation, truncate it, and append from the relation.
func (tx *Tx) Truncate(def *catalog.Table, restartSerials bool) error { return errPending }

// NextSerial takes n numbers from the counter of the column at a place, and returns the first.
// As in PostgreSQL, a rollback does not give them back. The caller checks that they fit the column's type.
func (tx *Tx) NextSerial(def *catalog.Table, column, n int) (int64, error) { return 0, errPending }

// Append copies a batch, which has the table's columns and types, to the end of a table.
// It enforces keys and NOT NULL, but not checks.
func (tx *Tx) Append(def *catalog.Table, rows *vector.Batch) error { return errPending }

// Delete removes rows by their plan.RowIDField, and passes over those that are gone.
// A row keeps its ID until the transaction ends.
func (tx *Tx) Delete(def *catalog.Table, ids []int64) (deleted int, err error) { return 0, errPending }

// Update deletes rows, which must be live and distinct, and appends their whole new versions.
func (tx *Tx) Update(def *catalog.Table, ids []int64, rows *vector.Batch) error { return errPending }

// Live reports whether a row exists.
func (tx *Tx) Live(def *catalog.Table, id int64) (bool, error) { return false, errPending }

// NoRow is the ID of no row.
const NoRow = -1

// FindKey returns, for each of rows, the ID of the live row with its values in def.Keys[key], or NoRow.
// rows has all the table's columns.
func (tx *Tx) FindKey(def *catalog.Table, key int, rows *vector.Batch) ([]int64, error) {
	return nil, errPending
}

// NextRowID returns a number above the ID of every row so far, and not above that of any later one.
func (tx *Tx) NextRowID(def *catalog.Table) (int64, error) { return 0, errPending }

// Fetch returns whole rows by ID, in a batch that the caller owns.
func (tx *Tx) Fetch(def *catalog.Table, ids []int64) (*vector.Batch, error) { return nil, errPending }

// Relation returns a table's rows as they are now. Later changes do not show in it.
func (tx *Tx) Relation(def *catalog.Table) (*Relation, error) { return nil, errPending }

// Relation is a table at one moment.
type Relation struct{ plan.OrderedRelation }

// ScanStats counts what the scans of a relation have done.
type ScanStats struct {
	Hits, Reads           int64 // of pages
	Groups, SkippedGroups int64
}

// Stats returns the counts so far.
func (r *Relation) Stats() ScanStats { return ScanStats{} }

// Prewarm reads every page into the pool, and returns how many there are.
func (r *Relation) Prewarm(ctx context.Context) (int64, error) { return 0, errPending }

// Size returns the bytes that the rows take, in pages and in memory.
func (r *Relation) Size() int64 { return 0 }
