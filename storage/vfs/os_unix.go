//go:build unix

package vfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// withoutWaiting keeps the opening of a named pipe from waiting for its other end.
const withoutWaiting = unix.O_NONBLOCK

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

func (f osFile) Locate(path string) (Place, error) {
	if f.surelyAt(path) {
		return InPlace, nil
	}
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
