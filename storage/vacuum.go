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

// Vacuum compacts the named tables, or all, and shrinks the file. It runs outside a transaction.
func (c *Conn) Vacuum(ctx context.Context, timeout time.Duration, tables ...string) error {
	compact := func(_ *branch, t *table.Table) (*table.Table, error) { return t.Compacted(ctx) }
	moveDown := func(b *branch, t *table.Table) (*table.Table, error) { return t.MovedDown(ctx, b.store.worthMoving) }
	// The pages that one step frees can be used only after a checkpoint. The last one brings the catalog itself down.
	for _, step := range []func(*branch, *table.Table) (*table.Table, error){compact, moveDown} {
		if err := c.rewrite(ctx, timeout, tables, step); err != nil {
			return err
		}
		if err := c.db.main.checkpoint(true); err != nil {
			return err
		}
	}
	return c.db.main.checkpoint(true)
}

// rewrite applies edit to the named tables, or all, in one transaction.
func (c *Conn) rewrite(ctx context.Context, timeout time.Duration, names []string, edit func(*branch, *table.Table) (*table.Table, error)) error {
	tx, err := c.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := tx.Lock(ctx, timeout); err != nil {
		return err
	}
	var defs []*catalog.Table
	if len(names) == 0 {
		defs = tx.allTables()
	}
	for _, name := range names {
		if def, view := tx.Find(name); def != nil {
			defs = append(defs, def)
		} else if view == nil {
			return errMissing(name)
		}
	}
	for _, def := range defs {
		if err := tx.changeTable(def, edit); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// worthMoving reports whether an extent lies beyond where a file without gaps would end, and fits in an earlier gap.
func (s *store) worthMoving(e pager.Extent) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.prepare() != nil {
		return false
	}
	if s.fresh == nil {
		s.sweep()
	}
	return e.End > buffer.PageNo(s.used.Pages()-s.fresh.Pages()) && s.used.FirstGap(e.Pages()).First < e.First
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
		if err = errors.Join(err, backup.close()); err != nil {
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
