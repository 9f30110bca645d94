package storage

import (
	"context"
	"errors"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs"
)

const (
	// rewriteGroups is how many row groups a vacuum rewrites between two commits.
	rewriteGroups = 12
	// contendedGroups is how many it rewrites as the writer, after another writer has changed the groups that it was at.
	contendedGroups = 2
)

// vacuum is one VACUUM statement.
type vacuum struct {
	ctx     context.Context
	conn    *Conn
	timeout time.Duration
}

// rewriter makes the next rewrite of a table, or returns nil if none is left.
type rewriter func(t *table.Table, heap *table.Heap, span table.Span) (*table.Rewrite, error)

// Vacuum compacts the named tables, or all, and shrinks the file. It runs outside a transaction, and is the writer only in short turns.
func (c *Conn) Vacuum(ctx context.Context, timeout time.Duration, names ...string) error {
	v := vacuum{ctx: ctx, conn: c, timeout: timeout}
	defs, err := v.tables(names)
	if err != nil {
		return err
	}
	// The pages that one pass frees can be used only after a checkpoint. The last one brings the catalog itself down.
	for _, pass := range []func(*store) rewriter{v.compacting, v.movingDown} {
		for _, def := range defs {
			s := c.db.main
			if def.Temporary {
				s = c.private
			}
			if err := v.rewriteTable(s, def, pass(s)); err != nil {
				return err
			}
		}
		if err := c.db.main.checkpoint(true); err != nil {
			return err
		}
	}
	return c.db.main.checkpoint(true)
}

func (v vacuum) tables(names []string) ([]*catalog.Table, error) {
	tx, err := v.conn.Begin()
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	if err := tx.Lock(v.ctx, v.timeout); err != nil {
		return nil, err
	}
	var defs []*catalog.Table
	if len(names) == 0 {
		defs = tx.allTables()
	}
	for _, name := range names {
		if def, view := tx.Find(name); def != nil {
			defs = append(defs, def)
		} else if view == nil {
			return nil, errMissing(name)
		}
	}
	return defs, nil
}

func (v vacuum) compacting(*store) rewriter {
	return func(t *table.Table, heap *table.Heap, span table.Span) (*table.Rewrite, error) {
		return t.Compact(v.ctx, heap, span)
	}
}

// movingDown moves the groups that lie beyond where a file without gaps would end, and fit in an earlier gap.
func (v vacuum) movingDown(s *store) rewriter {
	end := s.pagesInUse()
	worthMoving := func(e pager.Extent) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return e.End > end && s.used.FirstGap(e.Pages()).First < e.First
	}
	return func(t *table.Table, heap *table.Heap, span table.Span) (*table.Rewrite, error) {
		return t.MoveDown(v.ctx, heap, span, worthMoving)
	}
}

func (s *store) pagesInUse() buffer.PageNo {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.prepare() == nil {
		s.sweep()
	}
	return buffer.PageNo(s.used.Pages())
}

// rewriteTable goes through the groups that a table has at the start.
func (v vacuum) rewriteTable(s *store, def *catalog.Table, rewrite rewriter) error {
	snapshot := s.snapshots.pinLatest()
	span, err := table.Span{Last: -1}, error(nil)
	if t := snapshot.table(def); t != nil {
		span, err = t.WholeSpan()
	}
	s.snapshots.unpin(snapshot)
	for contended := false; err == nil && span.From <= span.Last; {
		var next int64
		next, err = v.step(s, def, rewrite, span, contended)
		contended = errors.Is(err, errContended)
		if contended {
			err = nil
		} else {
			span.From = next
		}
	}
	return err
}

var errContended = errors.New("the row groups have changed")

// step commits one rewrite, and returns the number of the group with which to go on.
// It becomes the writer only to put the rewrite in place or, where the last attempt was contended, from the start.
func (v vacuum) step(s *store, def *catalog.Table, rewrite rewriter, span table.Span, contended bool) (next int64, err error) {
	tx, err := v.conn.Begin()
	if err != nil {
		return 0, err
	}
	defer tx.Rollback()
	span.Most = rewriteGroups
	if contended {
		span.Most = contendedGroups
		if err := tx.Lock(v.ctx, v.timeout); err != nil {
			return 0, err
		}
	}
	t := tx.version(def.Temporary).table(def)
	if t == nil {
		return span.Last + 1, nil
	}
	pages, heap := &allotment{}, s.heap
	defer s.release(pages)
	heap.Store = func(data []byte, owner buffer.Owner) (pager.Blob, error) { return s.allot(pages, data, owner) }
	r, err := rewrite(t, &heap, span)
	if r == nil {
		return span.Last + 1, err
	}
	if err := s.secure(pages); err != nil {
		return 0, err
	}
	if err := tx.Lock(v.ctx, v.timeout); err != nil {
		return 0, err
	}
	if err := tx.apply(def, r); err != nil {
		return 0, err
	}
	return r.Next, tx.Commit()
}

// apply puts a rewrite in place, unless the table has been dropped.
func (tx *Tx) apply(def *catalog.Table, r *table.Rewrite) error {
	if tx.version(def.Temporary).table(def) == nil {
		return nil
	}
	return tx.changeTable(def, func(b *branch, t *table.Table) (*table.Table, error) {
		b.garbage = true
		rewritten, err := t.Apply(r)
		if rewritten == nil && err == nil {
			return nil, errContended
		}
		return rewritten, err
	})
}

// VacuumInto writes what is committed to a new, compact database file. It waits for no transaction.
func (db *DB) VacuumInto(ctx context.Context, path string) (err error) {
	if err := db.checkOpen(); err != nil {
		return err
	}
	backup, err := db.openPages(path, vfs.CreateNew)
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, backup.close())
		if err != nil {
			_ = db.fs.Remove(path) // without a header, what may remain is no database
		}
	}()
	defer sqlerr.Recover(&err)
	snapshot := db.main.snapshots.pinLatest()
	defer db.main.snapshots.unpin(snapshot)
	if err := backup.fill(ctx, snapshot); err != nil {
		return err
	}
	return vfs.Failure("sync the directory of", path, db.fs.SyncDir(path))
}

// fill writes a copy of a version to an empty store. The header comes last, so that half a copy is never taken for a whole.
func (s *store) fill(ctx context.Context, v *version) error {
	copied := &version{views: v.views, functions: v.functions, lastID: v.lastID}
	for _, t := range v.tables {
		t, err := t.CopyTo(ctx, &s.heap)
		if err == nil {
			t, err = t.Settle(nil)
		}
		if err != nil {
			return err
		}
		copied.tables = append(copied.tables, t)
	}
	saved, err := s.save(copied, nil)
	if err != nil {
		return err
	}
	return s.heap.Pager.Format(saved.header)
}
