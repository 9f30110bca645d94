package storage

import (
	"errors"
	"io/fs"

	"github.com/minidb/minidb/internal/dbfile"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs"
	"github.com/minidb/minidb/storage/wal"
)

// LogSuffix turns the name of a database file into that of its log.
const LogSuffix = dbfile.LogSuffix

// openPages opens and locks a database file, as a store that is still empty.
func (db *DB) openPages(path string, mode vfs.Mode) (*store, error) {
	file, err := db.fs.Open(path, mode)
	if err != nil {
		return nil, vfs.Failure("open", path, err)
	}
	if err := file.Lock(mode != vfs.ReadOnly); err != nil {
		_ = file.Close() // nothing was written
		if errors.Is(err, vfs.ErrLocked) {
			return nil, sqlerr.New(sqlerr.ObjectInUse, `database file "%s" is locked`, path).
				WithDetail("Another process, or another handle in this one, has it open.").
				WithHint("A file may be open once for writing, or any number of times read-only.")
		}
		return nil, vfs.Failure("lock", path, err)
	}
	return db.newStore(pager.New(db.pool, file, path)), nil
}

func (db *DB) mode() vfs.Mode {
	if db.readOnly {
		return vfs.ReadOnly
	}
	return vfs.ReadWrite
}

func (db *DB) openFile(path string) (*store, error) {
	s, err := db.openPages(path, db.mode())
	created := errors.Is(err, fs.ErrNotExist) && !db.readOnly
	if created {
		s, err = db.openPages(path, vfs.Create)
	}
	if err != nil {
		return nil, err
	}
	err = db.recover(s, path)
	if err == nil {
		return s, nil
	}
	// The first error is the one that explains.
	j := s.journal
	s.journal = nil
	size, sizeErr := s.heap.Pager.Size()
	_ = s.close()
	if j != nil {
		_ = j.log.Close()
		if created && size == 0 && sizeErr == nil {
			_ = db.fs.Remove(j.path)
		}
	}
	return nil, err
}

// recover reads the checkpoint and the log. It writes to a database only after both have proved sound.
func (db *DB) recover(s *store, path string) (err error) {
	defer sqlerr.Recover(&err)
	// The log lies beside the real file, so that every symbolic link to the database finds it.
	resolved, err := db.fs.Resolve(path)
	if err != nil {
		return vfs.Failure("resolve", path, err)
	}
	j := &journal{path: resolved, pages: s.heap.Pager, log: wal.New(db.fs, resolved+LogSuffix), readOnly: db.readOnly}
	s.journal = j
	headers, err := j.pages.ReadHeaders()
	if err != nil {
		return err
	}
	header := headers[headers.Newest()]
	if header == (pager.Header{}) {
		if db.readOnly {
			return sqlerr.New(sqlerr.DataCorrupted, `file "%s" is not a minidb database`, path).WithDetail("It is empty.")
		}
		header = pager.FirstHeader
	}
	d, err := j.readCheckpoint(header, &s.heap)
	if err != nil {
		return err
	}
	loss, err := j.readLog(db.mode(), headers, d.applyCommit)
	if err != nil {
		return err
	}
	if loss != nil && !db.salvage {
		return loss
	}
	s.snapshots.publish(d.version())
	if err := j.checkLength(s.snapshots.latest); err != nil {
		return err
	}
	switch {
	case db.readOnly:
		j.noteFlaws(headers, loss)
		return nil
	case j.hasDamagedCopy(headers) && !db.salvage:
		return j.errDamagedCopy().WithHint("Open it with the setting salvage=on, which writes the good copy over the other.")
	case loss != nil:
		return s.salvage(headers)
	case header.Format == 1 && headers[0] == headers[1] && j.log.Exists() && j.log.Records() == 0:
		return s.salvage(headers) // that format cannot tell its own spent log from another database's
	}
	return j.resume(headers)
}

func (j *journal) readCheckpoint(header pager.Header, heap *table.Heap) (*draft, error) {
	j.saved = checkpoint{header: header, lists: map[*table.Rows]pager.Blob{}}
	d := newDraft(heap, header.Format)
	if header.Root.Size > 0 {
		reader := pager.Reader{Pager: j.pages}
		if err := reader.Decode(header.Root, func(r *codec.Reader) { d.readRoot(r, j.saved.lists) }); err != nil {
			return nil, err
		}
	}
	j.saved.count(d.version())
	return d, nil
}

// checkLength notices a file that was cut short, as by an interrupted copy.
func (j *journal) checkLength(latest *version) error {
	size, err := j.pages.Size()
	if needed := int64(max(j.saved.pages.End(), pagesOf(latest).End())) * buffer.PageSize; err == nil && size < needed {
		return j.pages.Damaged("It has %d bytes, and should have at least %d.", size, needed)
	}
	return err
}
