package storage

import (
	"errors"
	"math/rand/v2"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs"
	"github.com/minidb/minidb/storage/wal"
)

const (
	// checkpointLogBytes is the size of the log that brings on a checkpoint. It bounds the time that recovery takes.
	checkpointLogBytes = 8 << 20
	// checkpointGarbagePages is how many pages, kept only for the last checkpoint's sake, bring on the next.
	checkpointGarbagePages = 64
	// noLog is the salt of a database file that is whole by itself.
	noLog = 0
)

// journal makes a store durable: it is the last checkpoint, and the log of the commits since.
//
// The file moves from one header to the next in three synced steps: the first copy, the log's header, the second copy.
// So while the two copies agree, exactly one log belongs to the file, and while they differ none is needed.
// The same steps attach a log before the first commit, give it up at close, and migrate a file of format 1.
type journal struct {
	path     string // of the database file, absolute and without links
	pages    *pager.Pager
	log      *wal.Log
	readOnly bool
	saved    checkpoint
	record   []byte // storage for the next
	// unfinished lists the steps that remain until the files name saved.
	unfinished []func() error
	// flaws are what was wrong with a read-only database that was opened all the same.
	flaws []error
}

// checkpoint is a version that the database file holds by itself. Its pages are not reused before the next is durable.
type checkpoint struct {
	header pager.Header
	lists  map[*table.Rows]pager.Blob
	pages  pager.Set
}

// ownExtents returns the pages of the catalog and of the lists of row groups.
func (c *checkpoint) ownExtents() []pager.Extent {
	extents := []pager.Extent{c.header.Root.Extent()}
	for _, list := range c.lists {
		extents = append(extents, list.Extent())
	}
	return extents
}

func (c *checkpoint) count(v *version) { c.pages = pager.NewSet(append(c.ownExtents(), pagesOf(v)...)) }

func (j *journal) holdsMuchGarbage(latest *version) bool {
	return j.saved.pages.Minus(pagesOf(latest)).Minus(pager.NewSet(j.saved.ownExtents())).Pages() >= checkpointGarbagePages
}

// attached reports whether the file names a log that may be appended to.
func (j *journal) attached() bool {
	return j.saved.header.Format == pager.FormatVersion && j.saved.header.Salt != noLog
}

// writingCopy returns the step that writes one copy of the header.
func (j *journal) writingCopy(place int) func() error {
	return func() error { return j.pages.WriteHeader(place, j.saved.header) }
}

// finish erases a failed commit's record, and writes the headers that are outstanding.
// Until it succeeds, it is not known which state a crash would bring back, so nothing else may be written.
func (j *journal) finish() error {
	if err := j.log.Repair(); err != nil {
		return err
	}
	for len(j.unfinished) > 0 {
		if err := j.unfinished[0](); err != nil {
			return err
		}
		j.unfinished = j.unfinished[1:]
	}
	return nil
}

// checkpoint saves the latest version. With repack it does so even if nothing has changed,
// and moves every list of row groups to the first free pages.
func (s *store) checkpoint(repack bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkpointLocked(repack)
}

func (s *store) checkpointLocked(repack bool) error {
	if err := s.prepare(); err != nil || s.journal == nil || s.journal.log.Size() == 0 && !repack {
		return err
	}
	if err := s.checkInPlace(); err != nil {
		return err
	}
	return s.switchHeader(newSalt(), repack)
}

// switchHeader makes the file hold the latest version, and name an empty log with the salt.
func (s *store) switchHeader(salt uint64, repack bool) error {
	j := s.journal
	// The log's presence is what tells a header that a crash tore from one that is damaged.
	if err := j.log.Create(); err != nil {
		return err
	}
	next := j.saved
	if repack || j.log.Size() > 0 || next.header.Format != pager.FormatVersion {
		reusable := j.saved.lists
		if repack {
			reusable = nil
		}
		s.sweep()
		var err error
		if next, err = s.save(s.snapshots.newest(), reusable); err != nil {
			return err
		}
	}
	next.header.Generation, next.header.Salt = j.saved.header.Generation+1, salt
	j.saved = next
	j.log.Restart(salt)
	j.unfinished = []func() error{j.writingCopy(0), j.log.WriteHeader, j.writingCopy(1)}
	return s.shrink()
}

// save writes a version's catalog, and those of its lists of row groups that are not in reusable, and syncs.
func (s *store) save(v *version, reusable map[*table.Rows]pager.Blob) (checkpoint, error) {
	c := checkpoint{header: pager.FirstHeader, lists: map[*table.Rows]pager.Blob{}}
	for _, t := range v.tables {
		list, known := reusable[t.Rows()]
		if !known {
			data, err := t.EncodeRows()
			if err == nil && data != nil {
				list, err = s.write(data, buffer.Access{Owner: buffer.Owner(t.Def.ID)})
			}
			if err != nil {
				return c, err
			}
		}
		c.lists[t.Rows()] = list
	}
	var err error
	if c.header.Root, err = s.write(v.encodeRoot(c.lists), buffer.Access{}); err != nil {
		return c, err
	}
	c.count(v)
	return c, s.heap.Pager.Sync()
}

// detachLog moves what the log holds into the file, which is then whole by itself, and removes the log.
func (s *store) detachLog() error {
	if err := s.prepare(); err != nil {
		return err
	}
	if j := s.journal; j.attached() || j.log.Size() > 0 {
		if err := s.switchHeader(noLog, false); err != nil {
			return err
		}
	}
	return s.journal.log.Remove()
}

// checkInPlace makes sure that a later open would find what is written now. If the files have been parted,
// it first saves what the log holds, through the descriptors that are still open.
func (s *store) checkInPlace() error {
	j := s.journal
	place, err := j.pages.Locate(j.path)
	if err != nil {
		return err
	}
	logInPlace, err := j.log.InPlace()
	switch {
	case err != nil || place == vfs.InPlace && logInPlace:
		return err
	case place == vfs.Removed:
		return j.errRemoved().WithHint("Save its contents with VACUUM INTO before closing it.")
	}
	if err := s.detachLog(); err != nil {
		return err
	}
	const saved = "Earlier commits have been saved in the database file."
	if place == vfs.Moved {
		return sqlerr.New(sqlerr.UndefinedFile, `database file "%s" was renamed while it was open`, j.path).
			WithDetail(saved).WithHint("Close it, and open it by its new name.")
	}
	return sqlerr.New(sqlerr.UndefinedFile, `log file "%s" was removed or renamed while it was open`, j.log.Path()).
		WithDetail(saved).WithHint("Try again, which makes a new log.")
}

func (j *journal) errRemoved() *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedFile, `database file "%s" was removed while it was open`, j.path)
}

// closeLog leaves the database as one file. If that file is gone, it may have been moved to another file system,
// where it lacks what the log holds. So the log is kept, under a name that will not hinder a new database.
func (s *store) closeLog() error {
	j := s.journal
	place, err := j.pages.Locate(j.path)
	if err != nil {
		return err
	}
	if place != vfs.Removed {
		return s.detachLog()
	}
	logInPlace, err := j.log.InPlace()
	if err != nil {
		return err
	}
	if !logInPlace || j.log.Size() == 0 {
		return j.log.Remove()
	}
	kept, err := j.log.SetAside()
	if err != nil {
		return err
	}
	return errors.Join(j.errRemoved().WithDetail(`The log of its last commits is now "%s".`, kept), j.log.Remove())
}

// newSalt is never noLog, which is also what the log's unused space holds.
func newSalt() uint64 { return rand.Uint64() | 1 }
