// Package osfile does the things with files that each operating system does in its own way. It is not supported API.
package osfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// Temp makes a file in dir, or in the system's temporary directory if dir is empty.
// The system frees it when it is closed, however the process ends.
func Temp(dir string) (*os.File, error) { return temp(cmp.Or(dir, os.TempDir())) }

// Open is os.OpenFile, but knows /dev/stdout and /dev/stderr everywhere, and keeps nobody from renaming a file that it reads.
func Open(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if stream := standardStream(name); stream != nil {
		return duplicate(stream, name)
	}
	return open(name, flag, perm)
}

// Stat is os.Stat for the names that Open takes.
func Stat(name string) (fs.FileInfo, error) {
	if stream := standardStream(name); stream != nil {
		return stream.Stat()
	}
	return os.Stat(name)
}

// IsAbsent reports whether err says that there is no such file. On Windows, a name with a wildcard can be no file's.
func IsAbsent(err error) bool { return isAny(err, absent) }

// IsDiskFull reports whether err says that there is no room for more.
func IsDiskFull(err error) bool { return isAny(err, diskFull) }

// IsClosedPipe reports whether err says that the reader of a pipe has gone.
func IsClosedPipe(err error) bool { return isAny(err, closedPipe) }

func isAny(err error, errnos []syscall.Errno) bool {
	return slices.ContainsFunc(errnos, func(errno syscall.Errno) bool { return errors.Is(err, errno) })
}
