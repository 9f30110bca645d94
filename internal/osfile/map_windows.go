package osfile

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Map makes the first bytes of a file, which must have so many, readable and writable as memory. The file may then be closed.
func Map(file *os.File, size int) ([]byte, error) {
	section, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READWRITE, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	address, err := windows.MapViewOfFile(section, windows.FILE_MAP_WRITE, 0, 0, uintptr(size))
	// The view keeps the section open.
	if err = errors.Join(err, windows.CloseHandle(section)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

// Unmap undoes Map.
func Unmap(mapped []byte) error { return windows.UnmapViewOfFile(uintptr(unsafe.Pointer(&mapped[0]))) }
