package osfile

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

var (
	absent = []syscall.Errno{windows.ERROR_FILE_NOT_FOUND, windows.ERROR_PATH_NOT_FOUND, windows.ERROR_INVALID_NAME}
	// ENOSPC and EPIPE are Go's own numbers here, which other packages may return.
	diskFull   = []syscall.Errno{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED, syscall.ENOSPC}
	closedPipe = []syscall.Errno{windows.ERROR_BROKEN_PIPE, windows.ERROR_NO_DATA, syscall.EPIPE}
)

func temp(dir string) (*os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_EXCL | windows.O_FILE_FLAG_DELETE_ON_CLOSE
	return os.OpenFile(filepath.Join(dir, "minidb-"+rand.Text()), flags, 0o600)
}

// open shares the right to delete, which os.OpenFile does not, so that a log can be rotated while it is read.
func open(name string, flag int, perm fs.FileMode) (*os.File, error) {
	path, err := windows.UTF16PtrFromString(name)
	if err != nil || flag != os.O_RDONLY {
		return os.OpenFile(name, flag, perm)
	}
	const (
		shareAll       = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
		allowDirectory = windows.FILE_FLAG_BACKUP_SEMANTICS
	)
	handle, err := windows.CreateFile(path, windows.GENERIC_READ, shareAll, nil, windows.OPEN_EXISTING, allowDirectory, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(handle), name), nil
}

func standardStream(name string) *os.File {
	return map[string]*os.File{"/dev/stdin": os.Stdin, "/dev/stdout": os.Stdout, "/dev/stderr": os.Stderr}[name]
}

func duplicate(stream *os.File, name string) (*os.File, error) {
	var handle windows.Handle
	self := windows.CurrentProcess()
	err := windows.DuplicateHandle(self, windows.Handle(stream.Fd()), self, &handle, 0, false, windows.DUPLICATE_SAME_ACCESS)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), name), nil
}
