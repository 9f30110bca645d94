// Package fileio finds, opens, decompresses and atomically writes the files that queries name.
// It is not supported API.
package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/minidb/minidb/internal/osfile"
	"github.com/minidb/minidb/internal/sqlerr"
)

// Access is the only way from SQL to the file system. Its methods are those of package os.
type Access interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	Rename(from, to string) error
	Remove(name string) error
	RemoveAll(name string) error
	Mkdir(name string, perm fs.FileMode) error
}

// Anywhere allows every file that the process may use.
type Anywhere struct{}

func (Anywhere) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return osfile.Open(name, flag, perm)
}

func (Anywhere) Stat(name string) (fs.FileInfo, error)     { return osfile.Stat(name) }
func (Anywhere) Readlink(name string) (string, error)      { return os.Readlink(name) }
func (Anywhere) Rename(from, to string) error              { return os.Rename(from, to) }
func (Anywhere) Remove(name string) error                  { return os.Remove(name) }
func (Anywhere) RemoveAll(name string) error               { return os.RemoveAll(name) }
func (Anywhere) Mkdir(name string, perm fs.FileMode) error { return os.Mkdir(name, perm) }

// Nowhere allows no file.
type Nowhere struct{}

var errForbidden = sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to use files").
	WithHint(`COPY FROM STDIN and COPY TO STDOUT, which psql's \copy uses, need no permission.`)

func (Nowhere) OpenFile(string, int, fs.FileMode) (*os.File, error) { return nil, errForbidden }
func (Nowhere) Stat(string) (fs.FileInfo, error)                    { return nil, errForbidden }
func (Nowhere) Readlink(string) (string, error)                     { return "", errForbidden }
func (Nowhere) Rename(string, string) error                         { return errForbidden }
func (Nowhere) Remove(string) error                                 { return errForbidden }
func (Nowhere) RemoveAll(string) error                              { return errForbidden }
func (Nowhere) Mkdir(string, fs.FileMode) error                     { return errForbidden }

// Folder allows the files under one directory, which relative names start from.
// Neither ".." nor a symbolic link leads out of it.
type Folder struct {
	root *os.Root
	path string
}

// OpenFolder returns access to the files under dir.
func OpenFolder(dir string) (*Folder, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, Failure("open directory", dir, err)
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, Failure("open directory", dir, err)
	}
	return &Folder{root: root, path: path}, nil
}

// Close releases the directory.
func (f *Folder) Close() error { return f.root.Close() }

func (f *Folder) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	file, err := f.root.OpenFile(f.relative(name), flag, perm)
	return file, confined(name, err)
}

func (f *Folder) Stat(name string) (fs.FileInfo, error) {
	info, err := f.root.Stat(f.relative(name))
	return info, confined(name, err)
}

func (f *Folder) Readlink(name string) (string, error) {
	target, err := f.root.Readlink(f.relative(name))
	return target, confined(name, err)
}

func (f *Folder) Rename(from, to string) error {
	return confined(to, f.root.Rename(f.relative(from), f.relative(to)))
}

func (f *Folder) Remove(name string) error { return confined(name, f.root.Remove(f.relative(name))) }

func (f *Folder) RemoveAll(name string) error {
	return confined(name, f.root.RemoveAll(f.relative(name)))
}

func (f *Folder) Mkdir(name string, perm fs.FileMode) error {
	return confined(name, f.root.Mkdir(f.relative(name), perm))
}

func (f *Folder) relative(name string) string {
	if rest, inside := strings.CutPrefix(filepath.ToSlash(name), strings.TrimSuffix(filepath.ToSlash(f.path), "/")+"/"); inside {
		return "./" + rest
	}
	return name
}

// confined explains os.Root's own refusals, which are the errors that no system call gave.
func confined(name string, err error) error {
	if _, fromKernel := errors.AsType[syscall.Errno](err); err == nil || fromKernel {
		return err
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for file %q", name).
		WithDetail("Only files inside the permitted folder can be used.")
}

// errAbsent reads the same on every system, so that a regression file's expected output does.
type errAbsent struct{}

func (errAbsent) Error() string { return "no such file or directory" }
func (errAbsent) Unwrap() error { return syscall.ENOENT }

// Failure words an error of the operating system as "could not ACTION NAME".
func Failure(action, name string, err error) *sqlerr.Error {
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		return known
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	code := sqlerr.IOError
	switch {
	case errors.Is(err, fs.ErrNotExist), osfile.IsAbsent(err):
		code, err = sqlerr.UndefinedFile, errAbsent{}
	case errors.Is(err, fs.ErrPermission):
		code = sqlerr.InsufficientPrivilege
	case osfile.IsDiskFull(err):
		code = sqlerr.DiskFull
	case errors.Is(err, syscall.EISDIR), errors.Is(err, syscall.ENOTDIR):
		code = sqlerr.WrongObjectType
	}
	return sqlerr.New(code, "could not %s %q: %w", action, name, err)
}
