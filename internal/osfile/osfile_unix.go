//go:build unix

package osfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

var (
	absent     = []syscall.Errno{unix.ENOENT}
	diskFull   = []syscall.Errno{unix.ENOSPC, unix.EDQUOT, unix.EFBIG}
	closedPipe = []syscall.Errno{unix.EPIPE}
)

func createAndUnlink(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "minidb-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func open(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}

// standardStream knows the outputs, which Linux would open afresh if they are redirected, so that two positions overwrite each other.
func standardStream(name string) *os.File {
	return map[string]*os.File{"/dev/stdout": os.Stdout, "/dev/stderr": os.Stderr}[name]
}

func duplicate(stream *os.File, name string) (*os.File, error) {
	fd, err := unix.FcntlInt(stream.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}
