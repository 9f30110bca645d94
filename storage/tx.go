package storage

import (
	"context"
	"sync"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/table"
)

var errEnded = sqlerr.New(sqlerr.NoActiveTransaction, "the transaction has ended")

// Tx is a snapshot and the changes made to it. It is safe for concurrent use, and its relations may be read until it ends.
// A method that fails changes nothing.
type Tx struct {
	conn *Conn

	mu              sync.Mutex
	main, temporary branch
	writing, ended  bool
	// ahead is the group of the commit that the writer builds on, if that was not yet durable.
	ahead *commitGroup
	// scanned holds the version of each permanent table that was read before the transaction became the writer.
	scanned map[catalog.TableID]*table.Table
}

// branch is a transaction's line of versions in one store.
type branch struct {
	store     *store // nil for a connection that has nothing temporary
	base, now *version
	pinned    []*version
	garbage   bool // pages may have lost their use
}

var emptyVersion = &version{}

// attach moves the branch, which must have no changes, to the store's latest version.
func (b *branch) attach(s *store) {
	if s == nil {
		b.base, b.now = emptyVersion, emptyVersion
		return
	}
	b.store = s
	b.moveTo(s.snapshots.pinLatest())
}

// moveTo takes over a pinned version as the base.
func (b *branch) moveTo(v *version) {
	if v == b.base {
		b.store.snapshots.unpin(v)
		return
	}
	b.base, b.now, b.pinned = v, v, append(b.pinned, v)
}

func (b *branch) settle() (err error) {
	if b.now != b.base {
		b.now, err = b.now.settle(b.base)
	}
	return err
}

// commit makes the branch's version, which builds on the group ahead, durable and visible.
// It calls letNextIn as soon as the next writer may build on that version, unless that is only at the end.
func (b *branch) commit(ahead *commitGroup, letNextIn func()) error {
	if b.now == b.base {
		letNextIn()
		return ahead.wait()
	}
	s := b.store
	if err := s.secure(s.fresh); err != nil {
		return err
	}
	alone := b.now.tailGrowth(b.base) > largeCommitBytes
	if alone {
		_ = ahead.wait() // join reports a failure
	}
	s.snapshots.pin(b.now)
	b.pinned = append(b.pinned, b.now)
	group, leads, err := s.queue.join(b.now, ahead)
	if err != nil {
		return err
	}
	if !alone {
		letNextIn()
	}
	if leads {
		_ = ahead.wait() // the group gathers members meanwhile, and shares a failure
		s.flush(group)
	}
	return group.wait()
}

// releaseFresh must be called while the transaction is still the store's one writer.
func (b *branch) releaseFresh() {
	if b.store != nil && b.store.releaseFresh() {
		b.garbage = true
	}
}

func (b *branch) end() {
	for _, v := range b.pinned {
		b.store.snapshots.unpin(v)
	}
	b.base, b.now, b.pinned = emptyVersion, emptyVersion, nil
	if b.garbage {
		b.store.collectGarbage()
	}
}

func (tx *Tx) branch(temporary bool) *branch {
	if temporary {
		return &tx.temporary
	}
	return &tx.main
}

func (tx *Tx) check() error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return tx.checkLocked()
}

func (tx *Tx) checkLocked() error {
	if err := tx.conn.db.checkOpen(); err != nil || !tx.ended {
		return err
	}
	return errEnded
}

// Refresh moves the snapshot to the latest commit and forgets what was scanned, unless tx is the writer.
// Relations from before stay readable.
func (tx *Tx) Refresh() {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if !tx.writing && !tx.ended {
		tx.main.attach(tx.main.store)
		clear(tx.scanned)
	}
}

// Lock makes tx the one writer, which it must be to change anything that is not temporary. It waits up to timeout,
// or without limit if that is zero, and then moves the snapshot to the latest commit: so look tables up after it.
// It fails with 40001 if a table that tx has scanned has changed. A second call does nothing.
func (tx *Tx) Lock(ctx context.Context, timeout time.Duration) error {
	if err := tx.LockAhead(ctx, timeout); err != nil {
		return err
	}
	return tx.AwaitSnapshot()
}

// AwaitSnapshot returns once everything in the snapshot is durable, or with the reason why it never will be.
func (tx *Tx) AwaitSnapshot() error {
	tx.mu.Lock()
	ahead := tx.ahead
	tx.mu.Unlock()
	return ahead.wait()
}

// LockAhead is Lock for a transaction whose commit may share a sync with others. Its snapshot may hold commits that
// are not durable yet, so nothing that it reads may be shown before AwaitSnapshot or the end of tx.
func (tx *Tx) LockAhead(ctx context.Context, timeout time.Duration) error {
	tx.mu.Lock()
	writing, err := tx.writing, tx.checkLocked()
	tx.mu.Unlock()
	if writing || err != nil {
		return err
	}
	if tx.conn.readOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot change a database that is served read-only")
	}
	db := tx.conn.db
	if err := db.awaitTurn(ctx, timeout); err != nil {
		return err
	}
	if err := tx.becomeWriter(); err != nil {
		<-db.writer
		return err
	}
	return nil
}

func (db *DB) awaitTurn(ctx context.Context, timeout time.Duration) error {
	if db.readOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot change a database that is open read-only")
	}
	select {
	case db.writer <- struct{}{}:
		return nil
	default:
	}
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case db.writer <- struct{}{}:
		return nil
	case <-db.closing:
		return errClosed
	case <-ctx.Done():
		return sqlerr.From(ctx.Err())
	case <-expired:
		return sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout").
			WithDetail("Another transaction is writing, and did not end within %v.", timeout).
			WithHint("End that transaction, or raise lock_timeout.")
	}
}

func (tx *Tx) becomeWriter() error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.checkLocked(); err != nil {
		return err
	}
	head, ahead := tx.main.store.pinHead()
	tx.ahead = ahead
	for _, read := range tx.scanned {
		if head.table(read.Def) != read {
			tx.main.store.snapshots.unpin(head)
			return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
				WithDetail(`Table "%s" has changed since this transaction read it.`, read.Def.Name).
				WithHint("The transaction might succeed if retried.")
		}
	}
	tx.main.moveTo(head)
	tx.writing, tx.scanned = true, nil
	return nil
}

// Commit makes the changes durable and visible. It ends tx even if it fails.
func (tx *Tx) Commit() error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	defer tx.end()
	if err := tx.checkLocked(); err != nil {
		return err
	}
	if err := tx.temporary.settle(); err != nil {
		return err
	}
	if err := tx.main.settle(); err != nil {
		return err
	}
	if err := tx.main.commit(tx.ahead, tx.stopWriting); err != nil {
		return err
	}
	// The temporary commit comes last because it has nothing to write, and so cannot fail after the other has succeeded.
	return tx.temporary.commit(nil, func() {})
}

// stopWriting lets the next writer in.
func (tx *Tx) stopWriting() {
	if tx.writing {
		tx.writing = false
		tx.main.releaseFresh()
		<-tx.conn.db.writer
	}
}

// Rollback ends tx. It does nothing if tx has ended.
func (tx *Tx) Rollback() {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.end()
}

func (tx *Tx) end() {
	if tx.ended {
		return
	}
	tx.ended, tx.scanned = true, nil
	tx.stopWriting()
	_ = tx.ahead.wait() // the reason for a rollback, such as a duplicate key, may lie in those commits
	tx.temporary.releaseFresh()
	tx.main.end()
	tx.temporary.end()
}

// Savepoint is the state of a transaction at one moment. It costs nothing and needs no release.
type Savepoint struct {
	main, temporary *version // nil for no changes, since the snapshot may yet move
}

// Savepoint returns the present state.
func (tx *Tx) Savepoint() Savepoint {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return Savepoint{tx.main.changes(), tx.temporary.changes()}
}

// RollbackTo undoes the changes since a savepoint.
func (tx *Tx) RollbackTo(savepoint Savepoint) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if !tx.ended {
		tx.main.restore(savepoint.main)
		tx.temporary.restore(savepoint.temporary)
	}
}

func (b *branch) changes() *version {
	if b.now == b.base {
		return nil
	}
	return b.now
}

func (b *branch) restore(changes *version) {
	b.now = changes
	if changes == nil {
		b.now = b.base
	}
}

// change applies edit to the temporary or the permanent branch.
func (tx *Tx) change(temporary bool, edit func(*branch) error) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.checkLocked(); err != nil {
		return err
	}
	b := tx.branch(temporary)
	if !temporary && !tx.writing {
		return sqlerr.Internal("a transaction that is not the writer tried to write")
	}
	if b.store == nil {
		if err := tx.conn.openPrivate(); err != nil {
			return err
		}
		b.attach(tx.conn.private)
	}
	return describe(edit(b), tx.conn.format)
}
