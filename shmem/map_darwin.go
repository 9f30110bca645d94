package shmem

import "golang.org/x/sys/unix"

func mapPlain(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

func unmap(mapping []byte) error { return unix.Munmap(mapping) }

// systemMemory returns the bytes of memory in the machine.
func systemMemory() int64 {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return assumedMemory
	}
	return int64(bytes)
}
