package shmem

import (
	"errors"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	readWrite = unix.PROT_READ | unix.PROT_WRITE
	// MAP_POPULATE is never used: its pages would exist before their policy does.
	anonymous = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS
)

func mapSegment(request Request) (*Segment, error) {
	if request.HugePages == HugeTry || request.HugePages == HugeOn {
		segment, err := mapReserved(request)
		if err == nil {
			return segment, nil
		}
		if request.HugePages == HugeOn {
			return nil, sqlerr.New(sqlerr.OutOfMemory, "could not get %d huge pages of 2 MB: %w",
				request.Size*request.stripes()/Alignment, err).
				WithHint("Reserve more with vm.nr_hugepages, lower shared_buffers, or set huge_pages = try.")
		}
	}
	return mapOrdinary(request)
}

// mapReserved always populates. The kernel's reservation ignores nodes, cpusets and
// cgroups, so a later first touch could find no page and raise SIGBUS.
func mapReserved(request Request) (*Segment, error) {
	mapping, err := unix.Mmap(-1, 0, request.Size*request.stripes(), readWrite, anonymous|unix.MAP_HUGETLB|unix.MAP_HUGE_2MB)
	if err != nil {
		return nil, err
	}
	segment := &Segment{mapping: mapping, data: mapping, stripes: request.stripes(), pages: ReservedPages}
	if err := segment.placeReserved(request); err != nil {
		_ = segment.Close() // the first failure is the one to report
		return nil, err
	}
	return segment, nil
}

func (s *Segment) placeReserved(request Request) error {
	// Bound huge pages that run short give an error, not a kill, so they can be bound at once.
	bindFirst := request.Placement.Strict && request.Striped
	mode := spreadMode(request)
	if bindFirst {
		mode = unix.MPOL_BIND
	}
	if err := s.setPolicy(request, mode, 0); err != nil {
		return err
	}
	if err := populate(s.data); err != nil {
		return err
	}
	if request.Placement.Strict && !bindFirst {
		return s.setPolicy(request, unix.MPOL_BIND, mpolMove|mpolStrict)
	}
	return nil
}

func mapOrdinary(request Request) (*Segment, error) {
	size := request.Size * request.stripes()
	if request.Populate || request.Placement.Strict {
		if err := checkRoom(request.Placement, int64(size)); err != nil {
			return nil, err
		}
	}
	mapping, err := unix.Mmap(-1, 0, size+Alignment, readWrite, anonymous|unix.MAP_NORESERVE)
	if err != nil {
		return nil, mapFailure(size, err)
	}
	skip := int(-address(mapping) % Alignment)
	segment := &Segment{mapping: mapping, data: mapping[skip : skip+size : skip+size], stripes: request.stripes()}
	if request.HugePages == HugeOff {
		_ = unix.Madvise(segment.data, unix.MADV_NOHUGEPAGE) // fails only on a kernel that has none
	} else if unix.Madvise(segment.data, unix.MADV_HUGEPAGE) == nil && transparentPagesEnabled() {
		segment.pages = TransparentPages
	}
	if err := segment.placeOrdinary(request); err != nil {
		_ = segment.Close() // the first failure is the one to report
		return nil, err
	}
	return segment, nil
}

func (s *Segment) placeOrdinary(request Request) error {
	placement := request.Placement
	if err := s.setPolicy(request, spreadMode(request), 0); err != nil {
		return sqlerr.New(sqlerr.SystemError, "could not place shared memory on NUMA nodes %s: %w", placement.Nodes, err)
	}
	if request.Populate || placement.Strict {
		if err := populate(s.data); err != nil {
			return mapFailure(len(s.data), err)
		}
	}
	// Touching a bound page on a full node wakes the OOM killer. So pages are made under
	// a policy that may spill, and the strays are then pulled home, which can only fail.
	if placement.Strict {
		if err := s.setPolicy(request, unix.MPOL_BIND, mpolMove|mpolStrict); err != nil {
			return nodesTooSmall(placement.Nodes, int64(len(s.data))).WithDetail("The kernel answered: %v.", err)
		}
	}
	return nil
}

func spreadMode(request Request) int {
	if request.Striped {
		return unix.MPOL_PREFERRED
	}
	return unix.MPOL_INTERLEAVE
}

// setPolicy applies mode to each stripe with its own node, or to the whole segment with all of them.
func (s *Segment) setPolicy(request Request, mode, flags int) error {
	nodes := request.Placement.Nodes
	if len(nodes) > 0 && !request.Striped {
		return mbind(s.data, mode, nodes, flags)
	}
	for i := range nodes {
		if err := mbind(s.Stripe(i), mode, nodes[i:i+1], flags); err != nil {
			return err
		}
	}
	return nil
}

// checkRoom refuses to populate more than there is, which the kernel would answer with a kill.
func checkRoom(placement Placement, size int64) error {
	if total, known := nodeMemory(system, placement.Nodes); placement.Strict && known && size > total {
		return nodesTooSmall(placement.Nodes, size).WithDetail("Those nodes have %d MB.", total>>20)
	}
	if available, known := availableMemory(system); known && size > available {
		return mapFailure(int(size), unix.ENOMEM).
			WithDetail("The machine and the process's cgroup leave %d MB.", available>>20)
	}
	return nil
}

func nodesTooSmall(nodes List, size int64) *sqlerr.Error {
	return sqlerr.New(sqlerr.OutOfMemory, "could not fit %d MB of shared memory on NUMA nodes %s", size>>20, nodes).
		WithHint("Lower shared_buffers, name more nodes, or let memory spill with numa = %s.", nodes)
}

var errNoPage = errors.New("the allowed nodes have too few free pages")

func populate(mem []byte) (err error) {
	err = unix.Madvise(mem, unix.MADV_POPULATE_WRITE)
	switch {
	case errors.Is(err, unix.EFAULT):
		return errNoPage
	case !errors.Is(err, unix.EINVAL):
		return err
	}
	// Before Linux 5.14 pages must be touched, and a missing huge page is a fault.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errNoPage
		}
	}()
	touch(mem)
	return nil
}

func transparentPagesEnabled() bool {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return err == nil && !strings.Contains(string(setting), "[never]")
}

func unmap(mapping []byte) error { return unix.Munmap(mapping) }
