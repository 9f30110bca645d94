// Package storage keeps a database's tables and views, and makes changes to them atomic and durable.
// docs/storage.md gives the design, and docs/file-format.md the bytes. It is not supported API.
package storage

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/shmem"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/column"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/vfs"
)

// firstTemporaryID keeps temporary tables apart from the others in the buffer pool's reports.
const firstTemporaryID catalog.TableID = 1 << 32

// indexShare is the share of the process's memory, as 1 in so many, that look-ups may fill with indexes.
const indexShare = 8

var errClosed = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the database is closed")

// Options are the settings that are fixed at open.
type Options struct {
	ReadOnly bool
	// Salvage opens a database whose log is missing, damaged or another's, with the commits that can be found.
	Salvage       bool
	Pool          buffer.Config
	TempDirectory string // empty for the system's
	FS            vfs.FS // nil for the operating system's
}

// DB is an open database. It is safe for concurrent use.
type DB struct {
	fs           vfs.FS
	pool         *buffer.Pool
	dictionaries column.DictionaryCache
	readOnly     bool
	salvage      bool
	indexLimit   int64
	main         *store

	writer          chan struct{} // holds a token while a transaction is the writer
	closing         chan struct{}
	temporaryTables atomic.Uint64

	mu      sync.Mutex
	private map[*store]struct{} // for connections' temporary tables; nil once closed
}

// Open opens or creates a database file. An empty path gives a temporary database.
func Open(path string, options Options) (*DB, error) {
	db := &DB{
		fs: options.FS, readOnly: options.ReadOnly, salvage: options.Salvage, indexLimit: shmem.TotalMemory() / indexShare,
		writer: make(chan struct{}, 1), closing: make(chan struct{}), private: map[*store]struct{}{},
	}
	if db.fs == nil {
		files := vfs.OS{TempDirectory: options.TempDirectory}
		if info, err := os.Stat(path); err == nil { // the log and backups are to be as private as the database
			files.Permissions = info.Mode().Perm() | 0o600
		}
		db.fs = files
	}
	var err error
	db.pool, err = buffer.Open(options.Pool)
	if err != nil {
		return nil, err
	}
	if path == "" {
		db.main = db.newStore(pager.NewTemporary(db.pool, db.fs))
		return db, nil
	}
	db.main, err = db.openFile(path)
	if err != nil {
		db.pool.Close()
		return nil, err
	}
	return db, nil
}

// Close checkpoints and releases everything. Open transactions are lost, and their later calls fail.
// If it fails, what was committed is still safe in the log. A second call does nothing.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.private == nil {
		return nil
	}
	close(db.closing)
	err := db.main.close()
	for s := range db.private {
		err = errors.Join(err, s.close())
	}
	db.private = nil
	db.pool.Close()
	return err
}

func (db *DB) checkOpen() error {
	select {
	case <-db.closing:
		return errClosed
	default:
		return nil
	}
}

// Pool returns the buffer pool. A page's Owner is its table's catalog.TableID, or zero for the catalog.
func (db *DB) Pool() *buffer.Pool { return db.pool }

// ReadOnly reports whether only temporary tables can be changed.
func (db *DB) ReadOnly() bool { return db.readOnly }

// Checkpoint moves what is committed from the log to the database file. It waits for no transaction.
func (db *DB) Checkpoint() error {
	if db.readOnly {
		return db.checkOpen()
	}
	return db.main.checkpoint(false)
}

// Conn is one session's access to a database, and holds its temporary tables and views.
// It has one transaction at a time, and is not safe for concurrent use.
type Conn struct {
	db       *DB
	format   func(vector.Value) string
	private  *store // nil until something temporary is made
	tx       *Tx
	readOnly bool
}

// Connect returns a new Conn. format prints a key's value in the detail of an error.
func (db *DB) Connect(format func(vector.Value) string) *Conn { return &Conn{db: db, format: format} }

// ForbidWriting leaves the Conn able to change only its temporary tables.
func (c *Conn) ForbidWriting() { c.readOnly = true }

// Begin takes a snapshot. It never waits. The transaction must end with Commit or Rollback.
func (c *Conn) Begin() (*Tx, error) {
	if err := c.db.checkOpen(); err != nil {
		return nil, err
	}
	if c.tx != nil && c.tx.check() == nil {
		return nil, sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress")
	}
	c.tx = &Tx{conn: c}
	c.tx.main.attach(c.db.main)
	c.tx.temporary.attach(c.private)
	return c.tx, nil
}

func (c *Conn) openPrivate() error {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if c.db.private == nil {
		return errClosed
	}
	c.private = c.db.newStore(pager.NewTemporary(c.db.pool, c.db.fs))
	c.db.private[c.private] = struct{}{}
	return nil
}

// Close rolls back the open transaction and drops the temporary tables.
func (c *Conn) Close() {
	if c.tx != nil {
		c.tx.Rollback()
	}
	if c.private == nil {
		return
	}
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	_ = c.private.close() // nothing in it was to be kept
	delete(c.db.private, c.private)
	c.private = nil
}
