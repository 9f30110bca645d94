package shmem

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Flags of mbind and get_mempolicy, from <linux/mempolicy.h>.
const (
	mpolStrict      = 1 << 0
	mpolMove        = 1 << 1
	mpolMemsAllowed = 1 << 2
)

type nodeMask [maxNodes / 64]uint64

// maskBits is one more than a mask holds: the kernel silently ignores the last bit that it is told of.
const maskBits = maxNodes + 1

func address(mem []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(mem))) }

func mbind(mem []byte, mode int, nodes List, flags int) error {
	return mbindRange(address(mem), len(mem), mode, nodes, flags)
}

func mbindRange(start uintptr, size, mode int, nodes List, flags int) error {
	var mask nodeMask
	for _, node := range nodes {
		mask[node/64] |= 1 << (node % 64)
	}
	_, _, errno := unix.Syscall6(unix.SYS_MBIND, start, uintptr(size), uintptr(mode),
		uintptr(unsafe.Pointer(&mask)), maskBits, uintptr(flags))
	if errno != 0 {
		return explain("mbind", errno)
	}
	return nil
}

// interleaveZeros spreads the aligned part of a zeroed heap object over nodes, until the object is collected.
// Only speed depends on that, so failures are ignored.
func interleaveZeros(object []byte, nodes List) {
	inner := object[-address(object)%Alignment:]
	inner = inner[:len(inner)/Alignment*Alignment]
	if mbind(inner, unix.MPOL_INTERLEAVE, nodes, 0) != nil {
		return
	}
	// A policy leaves resident pages where they are. Dropped ones come back, as zeros, where it says.
	_ = unix.Madvise(inner, unix.MADV_DONTNEED)
	size := len(inner)
	runtime.AddCleanup(&object[0], func(start uintptr) { _ = mbindRange(start, size, unix.MPOL_DEFAULT, nil, 0) }, address(inner))
}

// explain adds the usual cause to a NUMA system call's error.
func explain(call string, errno unix.Errno) error {
	switch errno {
	case unix.EPERM:
		return fmt.Errorf("%s: %w (a container needs CAP_SYS_NICE)", call, errno)
	case unix.ENOSYS:
		return fmt.Errorf("%s: %w (the kernel has no NUMA support)", call, errno)
	}
	return os.NewSyscallError(call, errno)
}

// UsableNodes returns the nodes that have memory and that the process's cpuset allows.
func UsableNodes() (List, error) {
	var mask nodeMask
	_, _, errno := unix.Syscall6(unix.SYS_GET_MEMPOLICY, 0, uintptr(unsafe.Pointer(&mask)), maskBits, 0, mpolMemsAllowed, 0)
	if errno != 0 {
		return nil, explain("get_mempolicy", errno)
	}
	var nodes List
	for node := range maxNodes {
		if mask[node/64]&(1<<(node%64)) != 0 {
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}

// CurrentNode returns the node of the CPU that runs the caller. It is only a hint:
// goroutines migrate, and the node may have no memory.
func CurrentNode() int {
	var node uint32
	if _, _, errno := unix.RawSyscall(unix.SYS_GETCPU, 0, uintptr(unsafe.Pointer(&node)), 0); errno != 0 {
		return NoNode
	}
	return int(node)
}

// Locate asks the kernel for the node of every step-th byte of mem. It makes no page resident.
func Locate(mem []byte, step int) []int32 {
	addresses := make([]uintptr, (len(mem)+step-1)/step)
	for i := range addresses {
		addresses[i] = address(mem) + uintptr(i*step)
	}
	nodes := make([]int32, len(addresses))
	_, _, errno := unix.Syscall6(unix.SYS_MOVE_PAGES, 0, uintptr(len(addresses)),
		uintptr(unsafe.Pointer(unsafe.SliceData(addresses))), 0, uintptr(unsafe.Pointer(unsafe.SliceData(nodes))), 0)
	if errno != 0 {
		locateEach(addresses, nodes)
	}
	for i, node := range nodes {
		nodes[i] = max(node, NoNode)
	}
	return nodes
}

// locateEach serves where move_pages is refused, as in Docker even with CAP_SYS_NICE.
// get_mempolicy would fault a missing page in, so mincore is asked first.
func locateEach(addresses []uintptr, nodes []int32) {
	const nodeOfAddress = 1<<0 | 1<<1 // MPOL_F_NODE | MPOL_F_ADDR
	pageSize := uintptr(os.Getpagesize())
	for i, at := range addresses {
		nodes[i] = NoNode
		var resident byte
		_, _, errno := unix.Syscall(unix.SYS_MINCORE, at&^(pageSize-1), 1, uintptr(unsafe.Pointer(&resident)))
		if errno == 0 && resident&1 != 0 {
			// A refusal leaves NoNode in place.
			_, _, _ = unix.Syscall6(unix.SYS_GET_MEMPOLICY, uintptr(unsafe.Pointer(&nodes[i])), 0, 0, at, nodeOfAddress, 0)
		}
	}
}

// allowedCPUs returns the CPUs of nodes on which the calling thread may run.
func allowedCPUs(nodes List) (*unix.CPUSet, error) {
	var current, allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &current); err != nil {
		return nil, sqlerr.New(sqlerr.SystemError, "could not read the CPU affinity: %w", err)
	}
	for _, cpu := range nodeCPUs(system, nodes) {
		if current.IsSet(cpu) {
			allowed.Set(cpu)
		}
	}
	if allowed.Count() == 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "NUMA nodes %s have no CPU that the process may use", nodes).
			WithHint("Bind only the memory, with numa = '=%s'.", nodes)
	}
	return &allowed, nil
}

// ConfineThread limits the calling thread to the CPUs of nodes. The goroutine must be
// locked to its thread, and should exit so, which makes Go discard the thread.
func ConfineThread(nodes List) error {
	cpus, err := allowedCPUs(nodes)
	if err != nil {
		return err
	}
	return confinementError(unix.SchedSetaffinity(0, cpus))
}

// ConfineProcess limits every thread of the process, present and future, to the CPUs of nodes.
func ConfineProcess(nodes List) error {
	cpus, err := allowedCPUs(nodes)
	if err != nil {
		return err
	}
	// syscall.AllThreadsSyscall fails once cgo is linked in. A new thread inherits its
	// creator's CPUs, so it is enough to repeat until a pass finds no new thread.
	confined := map[int]bool{}
	for known := -1; known != len(confined); {
		known = len(confined)
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return confinementError(err)
		}
		for _, thread := range threads {
			id, err := strconv.Atoi(thread.Name())
			if err != nil || confined[id] {
				continue
			}
			if err := unix.SchedSetaffinity(id, cpus); err != nil && !errors.Is(err, unix.ESRCH) {
				return confinementError(err)
			}
			confined[id] = true
		}
	}
	return nil
}

func confinementError(cause error) error {
	if cause == nil {
		return nil
	}
	return sqlerr.New(sqlerr.SystemError, "could not set the CPU affinity: %w", cause)
}
