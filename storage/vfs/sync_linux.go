package vfs

import "golang.org/x/sys/unix"

// Sync leaves out the file's times, which would cost a journal write. On macOS, os.File.Sync is the full flush.
func (f osFile) Sync() error { return f.control(unix.Fdatasync) }
