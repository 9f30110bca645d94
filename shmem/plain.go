//go:build !linux

package shmem

import (
	"errors"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
)

// On macOS and Windows, memory is mapped without regard to nodes or huge pages.

var errNoNUMA = errors.New("NUMA placement needs Linux")

// assumedMemory stands for the machine's memory if the system does not tell it.
const assumedMemory = 4 << 30

func mapSegment(request Request) (*Segment, error) {
	if request.HugePages == HugeOn {
		return nil, sqlerr.Unsupported("huge_pages = on outside Linux")
	}
	mapping, err := mapPlain(request.Size)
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

// UsableNodes fails, since no nodes are known.
func UsableNodes() (List, error) { return nil, errNoNUMA }

// CurrentNode returns NoNode.
func CurrentNode() int { return NoNode }

// Locate returns NoNode for every step-th byte of mem.
func Locate(mem []byte, step int) []int32 {
	return slices.Repeat([]int32{NoNode}, (len(mem)+step-1)/step)
}

// ConfineThread fails, since no nodes are known.
func ConfineThread(List) error { return errNoNUMA }

// ConfineProcess fails, since no nodes are known.
func ConfineProcess(List) error { return errNoNUMA }
