package storage

import (
	"errors"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs"
	"github.com/minidb/minidb/storage/wal"
)

// LogSuffix turns the name of a database file into that of its log.
const LogSuffix = "-wal"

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

func (db *DB) openFile(path string) (*store, error) {
	mode := vfs.Create
	if db.readOnly {
		mode = vfs.ReadOnly
	}
	s, err := db.openPages(path, mode)
	if err != nil {
		return nil, err
	}
	j := &journal{pages: s.heap.Pager, readOnly: db.readOnly}
	if err := db.recover(s, j, path); err != nil {
		if j.log != nil {
			_ = j.log.Close(false) // the first error is the one that explains
		}
		_ = s.close()
		return nil, err
	}
	s.journal = j
	return s, nil
}

// recover reads the checkpoint and the log. It writes to a database only after both have proved sound.
func (db *DB) recover(s *store, j *journal, path string) (err error) {
	defer sqlerr.Recover(&err)
	headers, err := db.readOrFormat(j.pages, path)
	if err != nil {
		return err
	}
	d, err := j.readCheckpoint(headers[headers.Newest()], &s.heap)
	if err != nil {
		return err
	}
	// The log lies beside the real file, so that every link to the database finds it.
	resolved, err := db.fs.Resolve(path)
	if err != nil {
		return vfs.Failure("resolve", path, err)
	}
	mode := vfs.ReadWrite
	if db.readOnly {
		mode = vfs.ReadOnly
	}
	if j.log, err = wal.Open(db.fs, resolved+LogSuffix, mode, j.saved.header.Salt, d.applyCommit); err != nil {
		return err
	}
	s.snapshots.publish(d.version())
	if err := j.checkLength(s.snapshots.latest); err != nil {
		return err
	}
	return j.resume(headers)
}

func (db *DB) readOrFormat(pages *pager.Pager, path string) (pager.Headers, error) {
	headers, err := pages.ReadHeaders()
	switch empty := headers == (pager.Headers{}); {
	case err != nil:
		return headers, err
	case empty && db.readOnly:
		return headers, sqlerr.New(sqlerr.DataCorrupted, `file "%s" is not a minidb database`, path).WithDetail("It is empty.")
	case db.readOnly || headers[headers.Newest()].Root.Size > 0:
		return headers, nil
	case !empty: // its creator may have been killed before the sync
		return headers, pages.Sync()
	}
	// The name becomes durable with the log's, before the first commit.
	first := pager.Header{Generation: 1, Salt: newSalt()}
	return pager.Headers{first, first}, pages.Format(first)
}

func (j *journal) readCheckpoint(header pager.Header, heap *table.Heap) (*draft, error) {
	j.saved = checkpoint{header: header, lists: map[*table.Rows]pager.Blob{}}
	d := &draft{heap: heap, tables: map[catalog.TableID]*table.Table{}, views: map[string]*catalog.View{}}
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

// resume makes what was read durable, since its writer may have been killed before a sync, and mends a torn header.
func (j *journal) resume(headers pager.Headers) error {
	other := 1 - headers.Newest()
	j.badHeader = j.readOnly && headers[other] == pager.Header{}
	switch {
	case j.readOnly:
		return nil
	case headers[other] == pager.Header{} && j.saved.header.Root.Size > 0 && !j.log.Exists():
		return j.errBadHeader().WithHint("Open it read-only, and save its contents with VACUUM INTO.")
	case headers[other] == pager.Header{}:
		j.unwritten = []int{other}
	case headers[0] != headers[1]:
		j.unwritten = []int{headers.Newest(), other}
	}
	if err := j.log.Confirm(); err != nil {
		return err
	}
	return j.finish()
}

func (j *journal) errBadHeader() *sqlerr.Error {
	return j.pages.Damaged("One of the two copies of its header is not valid.")
}
