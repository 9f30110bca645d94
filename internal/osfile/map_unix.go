//go:build unix

package osfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// Map makes the first bytes of a file, which must have so many, readable and writable as memory. The file may then be closed.
func Map(file *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

// Unmap undoes Map.
func Unmap(mapped []byte) error { return unix.Munmap(mapped) }
