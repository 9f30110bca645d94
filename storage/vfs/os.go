package vfs

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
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
	// Without O_NONBLOCK, opening a named pipe would wait for its other end.
	file, err := os.OpenFile(path, openFlags[mode]|unix.O_NONBLOCK, cmp.Or(o.Permissions, 0o666))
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
	file, err := os.CreateTemp(o.TempDirectory, "minidb-*")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return osFile{File: file}, nil
}

// Remove removes a file.
func (OS) Remove(path string) error { return os.Remove(path) }

// SyncDir syncs the directory that holds path.
func (OS) SyncDir(path string) error {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(unlessUnsupported(dir.Sync()), dir.Close())
}

// unlessUnsupported drops the errors of a file system that cannot sync a directory, and so offers no more than it has done.
func unlessUnsupported(err error) error {
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EBADF) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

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

func (f osFile) Locate(path string) (Place, error) {
	named, err := os.Stat(path)
	if err == nil && os.SameFile(named, f.identity) {
		return InPlace, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) {
		return InPlace, err
	}
	var stat unix.Stat_t
	err = f.control(func(fd int) error { return unix.Fstat(fd, &stat) })
	if stat.Nlink == 0 {
		return Removed, err
	}
	return Moved, err
}

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f osFile) Lock(exclusive bool) error {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	err := f.control(func(fd int) error { return unix.Flock(fd, how|unix.LOCK_NB) })
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}

// control makes a system call on the descriptor, which cannot be closed meanwhile.
func (f osFile) control(call func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	var result error = unix.EINTR
	err = raw.Control(func(fd uintptr) {
		for errors.Is(result, unix.EINTR) {
			result = call(int(fd))
		}
	})
	if err != nil {
		return err
	}
	return result
}
