package vfs

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// Sync leaves out the file's times, which would cost a journal write. On macOS, os.File.Sync is the full flush.
func (f osFile) Sync() error { return f.control(unix.Fdatasync) }

// surelyAt reports whether path leads to the file, without asking for its times. Once they have been asked for,
// Linux gives the next write an exact time, and then each sync has an inode to write as well.
func (f osFile) surelyAt(path string) bool {
	var named unix.Statx_t
	own := f.identity.Sys().(*syscall.Stat_t)
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO, &named)
	return err == nil && named.Ino == own.Ino && unix.Mkdev(named.Dev_major, named.Dev_minor) == own.Dev
}
