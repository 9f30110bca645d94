// Package spill keeps batches in temporary files. It is not supported API.
//
// The system frees a file however the process ends.
package spill

import (
	"os"
	"sync/atomic"

	"github.com/minidb/minidb/internal/osfile"
	"github.com/minidb/minidb/internal/sqlerr"
)

// File is a temporary file that only grows. It is safe for concurrent use.
type File struct {
	file *os.File
	size atomic.Int64
}

// Create makes a file in dir, or in the system's temporary directory if dir is empty.
func Create(dir string) (*File, error) {
	file, err := osfile.Temp(dir)
	if err != nil {
		return nil, failure("create", err)
	}
	return &File{file: file}, nil
}

// Size returns the bytes written.
func (f *File) Size() int64 { return f.size.Load() }

// Append writes data at the end, and returns where it begins.
func (f *File) Append(data []byte) (offset int64, err error) {
	offset = f.size.Add(int64(len(data))) - int64(len(data))
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return 0, failure("write to", err)
	}
	return offset, nil
}

// Read fills data from an offset.
func (f *File) Read(data []byte, offset int64) error {
	if _, err := f.file.ReadAt(data, offset); err != nil {
		return failure("read from", err)
	}
	return nil
}

// Close frees the file. A nil File may be closed.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	if err := f.file.Close(); err != nil {
		return failure("close", err)
	}
	return nil
}

func failure(action string, cause error) error {
	code := sqlerr.IOError
	if osfile.IsDiskFull(cause) {
		code = sqlerr.DiskFull
	}
	return sqlerr.New(code, "could not %s a temporary file: %w", action, cause).
		WithHint("The query needs more than memory_limit, so it keeps rows on disk.")
}
