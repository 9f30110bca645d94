package shmem

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/minidb/minidb/internal/sqlerr"
)

var errNoNUMA = errors.New("macOS has no NUMA support")

func mapSegment(request Request) (*Segment, error) {
	if request.HugePages == HugeOn {
		return nil, sqlerr.Unsupported("huge_pages = on under macOS")
	}
	mapping, err := unix.Mmap(-1, 0, request.Size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, mapFailure(request.Size, err)
	}
	if request.Populate {
		touch(mapping)
	}
	return &Segment{mapping: mapping, data: mapping, stripes: 1}, nil
}

// interleaveZeros is never reached, since no placement has nodes.
func interleaveZeros([]byte, List) {}

// UsableNodes fails, since macOS has no nodes.
func UsableNodes() (List, error) { return nil, errNoNUMA }

// CurrentNode returns NoNode.
func CurrentNode() int { return NoNode }

// Locate returns NoNode for every step-th byte of mem.
func Locate(mem []byte, step int) []int32 {
	return slices.Repeat([]int32{NoNode}, (len(mem)+step-1)/step)
}

// ConfineThread fails, since macOS has no nodes.
func ConfineThread(List) error { return errNoNUMA }

// ConfineProcess fails, since macOS has no nodes.
func ConfineProcess(List) error { return errNoNUMA }

// systemMemory returns the bytes of memory in the machine.
func systemMemory() int64 {
	const smallestMac = 4 << 30
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return smallestMac
	}
	return int64(bytes)
}
