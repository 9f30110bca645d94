package vfs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/minidb/minidb/internal/osfile"
)

// OS is the operating system's file system.
type OS struct {
	TempDirectory string      // empty for os.TempDir
	Permissions   os.FileMode // of new files, before the umask; zero for 0666
}

var openFlags = [...]int{
	ReadOnly:  os.O_RDONLY,
	ReadWrite: os.O_RDWR,
	Create:    os.O_RDWR | os.O_CREATE,
	CreateNew: os.O_RDWR | os.O_CREATE | os.O_EXCL,
}

// Open opens a regular file.
func (o OS) Open(path string, mode Mode) (File, error) {
	file, err := os.OpenFile(path, openFlags[mode]|withoutWaiting, cmp.Or(o.Permissions, 0o666))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return osFile{file, info}, nil
}

// Temp makes its file in TempDirectory.
func (o OS) Temp() (File, error) {
	file, err := osfile.Temp(o.TempDirectory)
	if err != nil {
		return nil, err
	}
	return osFile{File: file}, nil
}

// Remove removes a file.
func (OS) Remove(path string) error { return os.Remove(path) }

// Resolve follows symbolic links.
func (OS) Resolve(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

type osFile struct {
	*os.File
	identity fs.FileInfo
}

// Size seeks, which nothing else does, since Stat can make the next sync dearer: see surelyAt.
func (f osFile) Size() (int64, error) { return f.Seek(0, io.SeekEnd) }
