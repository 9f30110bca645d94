// Package vfs is the one interface through which storage reaches files, so that tests can break it.
// It is not supported API.
package vfs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"syscall"

	"github.com/minidb/minidb/internal/osfile"
	"github.com/minidb/minidb/internal/sqlerr"
)

// Mode tells how a file is opened.
type Mode uint8

// The modes. All but ReadOnly allow writing.
const (
	ReadOnly  Mode = iota
	ReadWrite      // the file must exist
	Create         // the file may exist
	CreateNew      // the file must not exist
)

// ErrLocked is File.Lock's answer when someone else holds a conflicting lock.
var ErrLocked = errors.New("file is locked")

// FS is a file system.
type FS interface {
	Open(path string, mode Mode) (File, error)
	// Temp returns a new file that has no name, and so vanishes with the process.
	Temp() (File, error)
	Remove(path string) error
	// SyncDir makes it durable that path exists, or does not.
	SyncDir(path string) error
	// Resolve returns the absolute name of an existing file, without symbolic links.
	Resolve(path string) (string, error)
}

// File is an open file. It is safe for concurrent use.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	// Sync makes the contents and the size durable. After a failure, what was written since the last Sync may be lost.
	Sync() error
	// Lock takes a lock that lasts until Close, without waiting.
	Lock(exclusive bool) error
	// Locate tells whether path, by which the file was opened, still leads to it.
	Locate(path string) (Place, error)
}

// Place is where an open file is now.
type Place uint8

// The places.
const (
	InPlace Place = iota
	Moved         // it has another name
	Removed       // it has no name, and will vanish when it is closed
)

// ReadAll returns the contents of a file.
func ReadAll(file File) ([]byte, error) {
	size, err := file.Size()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, 0, size))
}

// WriteNew makes a new file with the data, durably.
func WriteNew(files FS, path string, data []byte) error {
	file, err := files.Open(path, CreateNew)
	if err != nil {
		return Failure("create", path, err)
	}
	_, err = file.WriteAt(data, 0)
	return Failure("write to", path, cmp.Or(err, file.Sync(), file.Close(), files.SyncDir(path)))
}

// Failure reports that an action, such as "write to", failed on a file. It passes nil through.
func Failure(action, path string, err error) error {
	if err == nil {
		return nil
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	code := sqlerr.IOError
	switch {
	case osfile.IsDiskFull(err):
		code = sqlerr.DiskFull
	case errors.Is(err, fs.ErrNotExist):
		code = sqlerr.UndefinedFile
	case errors.Is(err, fs.ErrExist):
		code = sqlerr.DuplicateFile
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		code = sqlerr.InsufficientPrivilege
	}
	return sqlerr.New(code, `could not %s file "%s": %w`, action, path, err)
}
