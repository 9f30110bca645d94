// Package shmem maps memory outside the Go heap and places it on NUMA nodes.
// It is the only package that makes those system calls. It is not supported API.
//
// The collector does not scan a Segment, so it must hold no Go pointers, and a
// touch after Close is a fault from which the process cannot recover.
package shmem

import (
	"os"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Alignment is the size of a huge page. Segments and their stripes start and end
// on multiples of it, because a policy border inside a huge page forbids that page.
const Alignment = 2 << 20

// NoNode stands for memory that is not resident, or whose node the kernel does not tell.
const NoNode = -1

// Request describes a segment to map.
type Request struct {
	// Size is the least number of bytes in each stripe.
	Size      int
	Placement Placement
	// Striped asks for one contiguous stripe on each node of the placement.
	// Otherwise there is one stripe, whose pages the kernel interleaves over the nodes.
	Striped   bool
	HugePages HugePages
	// Populate makes every page resident at once, rather than at its first use.
	Populate bool
}

func (r Request) stripes() int {
	if r.Striped {
		return max(1, len(r.Placement.Nodes))
	}
	return 1
}

// PageKind says which pages back a segment.
type PageKind uint8

// The kinds of page.
const (
	OrdinaryPages    PageKind = iota
	TransparentPages          // huge where the kernel can find them
	ReservedPages             // huge, from the machine's hugetlb pool
)

// String returns the value of the setting huge_pages_status.
func (k PageKind) String() string { return [...]string{"off", "transparent", "on"}[k] }

// Segment is zeroed, private, anonymous memory.
type Segment struct {
	mapping []byte // as the kernel returned it
	data    []byte // the aligned part of mapping
	stripes int
	pages   PageKind
}

// Map maps and places a segment.
func Map(request Request) (*Segment, error) {
	if request.Size <= 0 {
		return nil, sqlerr.Internal("cannot map %d bytes", request.Size)
	}
	request.Size = (request.Size + Alignment - 1) / Alignment * Alignment
	return mapSegment(request)
}

// Bytes returns the whole segment.
func (s *Segment) Bytes() []byte { return s.data }

// Stripe returns the part of a striped segment that lies on the placement's i-th node.
func (s *Segment) Stripe(i int) []byte {
	size := len(s.data) / s.stripes
	return s.data[i*size : (i+1)*size : (i+1)*size]
}

// Pages reports which pages back the segment.
func (s *Segment) Pages() PageKind { return s.pages }

// Close unmaps the segment. A second call does nothing.
func (s *Segment) Close() error {
	mapping := s.mapping
	if mapping == nil {
		return nil
	}
	s.mapping, s.data = nil, nil
	if err := unmap(mapping); err != nil {
		return sqlerr.New(sqlerr.SystemError, "could not unmap shared memory: %w", err)
	}
	return nil
}

// Distribution asks the kernel how many bytes of mem lie on each node.
// It makes no page resident.
func Distribution(mem []byte) map[int]int64 {
	const pagesPerCall = 1024
	pageSize := os.Getpagesize()
	sizes := map[int]int64{}
	for len(mem) > 0 {
		left := min(len(mem), pagesPerCall*pageSize)
		part := mem[:left]
		mem = mem[left:]
		for _, node := range Locate(part, pageSize) {
			sizes[int(node)] += int64(min(left, pageSize))
			left -= pageSize
		}
	}
	return sizes
}

func mapFailure(size int, cause error) *sqlerr.Error {
	return sqlerr.New(sqlerr.OutOfMemory, "could not map %d MB of shared memory: %w", size>>20, cause).
		WithHint("Lower shared_buffers.")
}

// touch makes mem resident by writing the zeros that it already holds.
func touch(mem []byte) {
	for i := 0; i < len(mem); i += os.Getpagesize() {
		mem[i] = 0
	}
}
