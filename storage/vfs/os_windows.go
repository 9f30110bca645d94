package vfs

import (
	"errors"

	"golang.org/x/sys/windows"
)

const withoutWaiting = 0

// SyncDir does nothing: Windows cannot sync a directory, and makes a file's name durable with the file.
func (OS) SyncDir(string) error { return nil }

// Locate needs no look, since Windows lets no one rename or remove a file that Go has open.
func (osFile) Locate(string) (Place, error) { return InPlace, nil }

// Lock takes one byte far beyond the end. Windows enforces its locks, and others must still be able to read the file.
func (f osFile) Lock(exclusive bool) error {
	how := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		how |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(f.Fd()), how, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}
