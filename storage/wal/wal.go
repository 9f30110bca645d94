// Package wal is the write-ahead log: one record for each commit since the last checkpoint. It is not supported API.
//
// Records follow each other from the start of the file:
//
//	checksum (4) | salt (8) | number (4) | length (4) | payload
//
// The checksum covers the rest of the record. The salt is drawn anew for each checkpoint, so the log is emptied
// without a write, and its space is reused. Records are numbered from zero.
//
// A record is synced before the next is written, so a crash can tear only the last. An invalid record is therefore
// the end of the log, unless a valid one with a higher number follows it: that is damage.
package wal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/vfs"
)

const (
	saltAt, numberAt, lengthAt, headerSize = 4, 12, 16, 20

	// The file grows by zeros ahead of the records, because a sync that changes a file's size costs a journal write too.
	minGrowth, maxGrowth = 32 << 10, 512 << 10
)

// Log is a log file, which is created when first needed. It is not safe for concurrent use.
type Log struct {
	fs   vfs.FS
	path string
	file vfs.File

	salt      uint64
	records   uint32
	end       int64 // of the last record
	allocated int64
	listed    bool   // the file's name is known to be durable
	doubtful  bool   // a failed record may lie at end
	record    []byte // after Open the last record, and later scratch space
}

// Open reads the log at path, if there is one, and calls apply with each record that has the salt. It writes nothing.
func Open(files vfs.FS, path string, mode vfs.Mode, salt uint64, apply func(payload []byte) error) (*Log, error) {
	l := &Log{fs: files, path: path, salt: salt}
	file, err := files.Open(path, mode)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, vfs.Failure("open", path, err)
	}
	l.file = file
	if err := l.replay(apply); err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return l, nil
}

func (l *Log) replay(apply func(payload []byte) error) (err error) {
	if l.allocated, err = l.file.Size(); err != nil {
		return vfs.Failure("measure", l.path, err)
	}
	data, err := io.ReadAll(io.NewSectionReader(l.file, 0, l.allocated))
	if err != nil {
		return vfs.Failure("read", l.path, err)
	}
	for {
		number, payload, valid := l.parse(data[l.end:])
		if !valid || number != l.records {
			return l.checkEnd(data[l.end:])
		}
		if err := apply(payload); err != nil {
			return err
		}
		l.record = append(l.record[:0], data[l.end:][:headerSize+len(payload)]...)
		l.records, l.end = l.records+1, l.end+int64(len(l.record))
	}
}

func (l *Log) parse(data []byte) (number uint32, payload []byte, valid bool) {
	if len(data) < headerSize || binary.LittleEndian.Uint64(data[saltAt:]) != l.salt {
		return 0, nil, false
	}
	end := headerSize + int(binary.LittleEndian.Uint32(data[lengthAt:]))
	if end > len(data) || binary.LittleEndian.Uint32(data) != codec.Checksum(data[saltAt:end]) {
		return 0, nil, false
	}
	return binary.LittleEndian.Uint32(data[numberAt:]), data[headerSize:end], true
}

// checkEnd makes sure that no later record lies in the rest of the file.
func (l *Log) checkEnd(rest []byte) error {
	salt := binary.LittleEndian.AppendUint64(nil, l.salt)
	for len(rest) >= headerSize {
		at := bytes.Index(rest[saltAt:], salt)
		if at < 0 {
			break
		}
		if number, _, valid := l.parse(rest[at:]); valid && number > l.records {
			return sqlerr.New(sqlerr.DataCorrupted, `log file "%s" is damaged`, l.path).
				WithDetail("The record at byte %d is not valid, but later ones are.", l.end)
		}
		rest = rest[at+1:]
	}
	return nil
}

// Exists reports whether the file does.
func (l *Log) Exists() bool { return l.file != nil }

// Size returns the bytes that the records take.
func (l *Log) Size() int64 { return l.end }

// Create makes sure that the file exists, and will after a crash.
func (l *Log) Create() error {
	if l.file == nil {
		file, err := l.fs.Open(l.path, vfs.Create)
		if err != nil {
			return vfs.Failure("create", l.path, err)
		}
		l.file = file
	}
	if !l.listed {
		if err := l.fs.SyncDir(l.path); err != nil {
			return vfs.Failure("sync the directory of", l.path, err)
		}
		l.listed = true
	}
	return nil
}

// Confirm makes the records that Open found durable. The last is written again, because its writer may have died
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
	if len(payload) > math.MaxUint32 {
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
	if len(record) <= minGrowth {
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
	if size, err := l.file.Size(); err != nil || size >= l.end+headerSize {
		if err := l.write(make([]byte, headerSize), l.end); err != nil {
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

// Restart empties the log, after a checkpoint with a new salt has become durable.
func (l *Log) Restart(salt uint64) { l.salt, l.records, l.end = salt, 0, 0 }

// Close closes the file, and removes it if asked to.
func (l *Log) Close(remove bool) error {
	if l.file == nil {
		return nil
	}
	if err := l.file.Close(); err != nil || !remove {
		return vfs.Failure("close", l.path, err)
	}
	return vfs.Failure("remove", l.path, l.fs.Remove(l.path))
}
