// Package wal is the write-ahead log: the records of the commits since the last checkpoint. It is not supported API.
//
// The file begins with a header, in a sector of its own, and then records follow each other:
//
//	header: magic (8) | salt (8) | checksum (4)
//	record: checksum (4) | salt (8) | number (4) | length (4) | payload
//
// The salt is drawn anew for each checkpoint, and the database file holds it too. So it ties the log to one state of one
// database, and the space of older records is reused without erasing them. Records are numbered from zero.
//
// A record is synced before the next is written, so a crash can tear only the last, and only if it was not acknowledged.
// Any other record that is not valid is damage.
package wal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"

	"github.com/minidb/minidb/internal/dbfile"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/vfs"
)

const (
	magic = dbfile.LogMagic
	// RecordsAt is where the first record begins. In format 1, which had no header, it began at zero.
	RecordsAt = 512
	// KeptBytes is the most storage that is kept from one record for the next.
	KeptBytes = 2 << 20

	saltAt, numberAt, lengthAt, prefixSize = 4, 12, 16, 20

	// The file grows by zeros ahead of the records, because a sync that changes a file's size costs a journal write too.
	minGrowth, maxGrowth = 32 << 10, 512 << 10
)

// Log is a log file, which is created when first needed. It is not safe for concurrent use.
type Log struct {
	fs   vfs.FS
	path string
	file vfs.File

	salt       uint64
	records    uint32
	start, end int64 // of the records
	allocated  int64
	listed     bool   // the file's name is known to be durable
	doubtful   bool   // a failed record may lie at end
	record     []byte // after Replay the last record, and later scratch space
}

// New returns the log at path, without looking at the file.
func New(files vfs.FS, path string) *Log { return &Log{fs: files, path: path} }

// Path returns the file's name.
func (l *Log) Path() string { return l.path }

// Exists reports whether the file is open.
func (l *Log) Exists() bool { return l.file != nil }

// Size returns the bytes that the records take.
func (l *Log) Size() int64 { return l.end - l.start }

// Records returns the number of records.
func (l *Log) Records() uint32 { return l.records }

// Open opens and locks the file, if there is one, and returns what it holds. It writes nothing.
func (l *Log) Open(mode vfs.Mode) (Contents, error) {
	file, err := l.fs.Open(l.path, mode)
	if errors.Is(err, fs.ErrNotExist) && mode != vfs.Create {
		return nil, nil
	}
	if err != nil {
		return nil, vfs.Failure("open", l.path, err)
	}
	contents, err := l.lockAndRead(file, mode)
	if err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	l.file, l.allocated, l.listed = file, int64(len(contents)), false
	return contents, nil
}

func (l *Log) lockAndRead(file vfs.File, mode vfs.Mode) (Contents, error) {
	err := file.Lock(mode != vfs.ReadOnly)
	if errors.Is(err, vfs.ErrLocked) {
		return nil, sqlerr.New(sqlerr.ObjectInUse, `log file "%s" is in use by another database`, l.path).
			WithDetail("A database of the same name was removed or renamed, and is still open.").
			WithHint("Close that database first.")
	}
	if err != nil {
		return nil, vfs.Failure("lock", l.path, err)
	}
	data, err := vfs.ReadAll(file)
	return data, vfs.Failure("read", l.path, err)
}

// Create makes sure that the file exists, and will after a crash. It refuses to take over another database's log.
func (l *Log) Create() error {
	if l.file == nil {
		contents, err := l.Open(vfs.Create)
		if err != nil {
			return err
		}
		if !contents.Blank() {
			return errors.Join(l.ErrForeign(), l.Close())
		}
	}
	if !l.listed {
		if err := l.fs.SyncDir(l.path); err != nil {
			return vfs.Failure("sync the directory of", l.path, err)
		}
		l.listed = true
	}
	return nil
}

// ErrForeign returns the error for a log whose salt is not the database's.
func (l *Log) ErrForeign() *sqlerr.Error {
	return sqlerr.New(sqlerr.DataCorrupted, `log file "%s" does not belong to this database`, l.path).
		WithDetail("It was written for another database, or for an older or newer copy of this one, and may hold commits.")
}

// Restart empties the log, for the checkpoint that has the salt. WriteHeader must follow before the next record.
func (l *Log) Restart(salt uint64) { l.salt, l.records, l.start, l.end = salt, 0, RecordsAt, RecordsAt }

// WriteHeader writes the salt, and syncs.
func (l *Log) WriteHeader() error {
	if err := l.Create(); err != nil {
		return err
	}
	return l.write(encodeHeader(l.salt), 0)
}

func encodeHeader(salt uint64) []byte {
	header := binary.LittleEndian.AppendUint64([]byte(magic), salt)
	return binary.LittleEndian.AppendUint32(header, codec.Checksum(header))
}

// Confirm makes the records that Replay found durable. The last is written again, because its writer may have died
// after a failed sync, which leaves data readable that no later sync will save.
func (l *Log) Confirm() error {
	if l.records == 0 {
		return nil
	}
	if err := l.Create(); err != nil {
		return err
	}
	return l.write(l.record, l.end-int64(len(l.record)))
}

// Append adds a record durably, with one write and one sync. If it fails, a crash may still bring the record back,
// until Repair has succeeded.
func (l *Log) Append(payload []byte) error {
	if int64(len(payload)) > math.MaxUint32 {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the transaction is too large for one log record")
	}
	if err := l.Create(); err != nil {
		return err
	}
	record := append(l.record[:0], 0, 0, 0, 0)
	record = binary.LittleEndian.AppendUint64(record, l.salt)
	record = binary.LittleEndian.AppendUint32(record, l.records)
	record = binary.LittleEndian.AppendUint32(record, uint32(len(payload)))
	record = append(record, payload...)
	binary.LittleEndian.PutUint32(record, codec.Checksum(record[saltAt:]))
	if cap(record) <= KeptBytes {
		l.record = record
	}
	end := l.end + int64(len(record))
	if end > l.allocated {
		record = append(record, make([]byte, min(max(end, minGrowth), maxGrowth))...)
	}
	if err := l.write(record, l.end); err != nil {
		l.doubtful = true
		_ = l.Repair() // the caller repeats it before anything else is written
		return err
	}
	l.allocated = max(l.allocated, l.end+int64(len(record)))
	l.records, l.end = l.records+1, end
	return nil
}

// Repair erases the record of a failed Append, if that has not been done yet.
func (l *Log) Repair() error {
	if !l.doubtful {
		return nil
	}
	// Where a failed write did not even extend the file this far, there is no record and maybe no room.
	if size, err := l.file.Size(); err != nil || size >= l.end+prefixSize {
		if err := l.write(make([]byte, prefixSize), l.end); err != nil {
			return err
		}
	}
	l.doubtful = false
	return nil
}

func (l *Log) write(data []byte, offset int64) error {
	if _, err := l.file.WriteAt(data, offset); err != nil {
		return vfs.Failure("write to", l.path, err)
	}
	return vfs.Failure("sync", l.path, l.file.Sync())
}

// InPlace reports whether the name still leads to the open file, or no file is open.
func (l *Log) InPlace() (bool, error) {
	if l.file == nil {
		return true, nil
	}
	place, err := l.file.Locate(l.path)
	return place == vfs.InPlace, vfs.Failure("find", l.path, err)
}

// SetAside copies the file, durably, to a new name beside it, which it returns.
func (l *Log) SetAside() (string, error) {
	data, err := vfs.ReadAll(l.file)
	if err != nil {
		return "", vfs.Failure("read", l.path, err)
	}
	path := fmt.Sprintf("%s.unapplied-%08x", l.path, rand.Uint32())
	return path, vfs.WriteNew(l.fs, path, data)
}

// Close closes the file. Create may open it again.
func (l *Log) Close() error {
	if l.file == nil {
		return nil
	}
	file := l.file
	l.file = nil
	return vfs.Failure("close", l.path, file.Close())
}

// Remove closes the file and removes it, unless its name has passed to another file.
func (l *Log) Remove() error {
	if l.file == nil {
		return nil
	}
	inPlace, err := l.InPlace()
	if err := errors.Join(err, l.Close()); err != nil || !inPlace {
		return err
	}
	return vfs.Failure("remove", l.path, l.fs.Remove(l.path))
}
