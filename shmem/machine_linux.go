package shmem

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// system is where /proc and /sys are read from.
var system = os.DirFS("/")

// maxCPUs is the most CPUs that a Linux kernel can be built for.
const maxCPUs = 8192

// systemMemory returns the least of the machine's memory, the cgroup's limit, and what RLIMIT_AS and RLIMIT_DATA leave.
func systemMemory() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only on a bad pointer
	total := int64(info.Totalram) * int64(info.Unit)
	for _, group := range limitedGroups(system) {
		total = min(total, group.limit)
	}
	return min(total, mappable(unix.RLIMIT_AS, "VmSize:"), mappable(unix.RLIMIT_DATA, "VmData:"))
}

// mappable returns how much memory can be used under a limit on mappings. Go's runtime has mapped a gigabyte or more before
// it uses any, and never unmaps the holes that growing slices leave, so only half of what remains is counted.
func mappable(resource int, usageField string) int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	kilobytes, _ := field(system, "proc/self/status", usageField)
	return max(int64(limit.Cur)-kilobytes<<10, 0) / 2
}

// availableMemory estimates how much more the process can have without being killed.
func availableMemory(root fs.FS) (bytes int64, known bool) {
	bytes = math.MaxInt64
	if kilobytes, ok := field(root, "proc/meminfo", "MemAvailable:"); ok {
		bytes = kilobytes << 10
	}
	for _, group := range limitedGroups(root) {
		bytes = min(bytes, max(0, group.limit-group.anonymous))
	}
	return bytes, bytes != math.MaxInt64
}

type memoryGroup struct {
	limit     int64
	anonymous int64 // in use and, unlike the page cache, not reclaimable
}

// limitedGroups returns the process's cgroups and their ancestors that limit memory, of either cgroup version.
func limitedGroups(root fs.FS) []memoryGroup {
	var groups []memoryGroup
	for line := range strings.Lines(readText(root, "proc/self/cgroup")) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) != 3 {
			continue
		}
		mount, limitFile, usageField := "sys/fs/cgroup", "memory.max", "anon"
		if strings.Contains(parts[1], "memory") {
			mount, limitFile, usageField = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"
		} else if parts[1] != "" {
			continue
		}
		for group := path.Clean("/" + parts[2]); ; group = path.Dir(group) {
			if limit, err := strconv.ParseInt(readText(root, path.Join(mount, group, limitFile)), 10, 64); err == nil {
				used, _ := field(root, path.Join(mount, group, "memory.stat"), usageField)
				groups = append(groups, memoryGroup{limit: limit, anonymous: used})
			}
			if group == "/" {
				break
			}
		}
	}
	return groups
}

func nodeFile(node int, name string) string {
	return fmt.Sprintf("sys/devices/system/node/node%d/%s", node, name)
}

func nodeMemory(root fs.FS, nodes List) (bytes int64, known bool) {
	for _, node := range nodes {
		kilobytes, ok := field(root, nodeFile(node, "meminfo"), "MemTotal:")
		if !ok {
			return 0, false
		}
		bytes += kilobytes << 10
	}
	return bytes, true
}

func nodeCPUs(root fs.FS, nodes List) []int {
	var cpus []int
	for _, node := range nodes {
		list, _ := parseList(readText(root, nodeFile(node, "cpulist")), maxCPUs) // empty for a node without CPUs
		cpus = append(cpus, list...)
	}
	return cpus
}

// readText returns a small file's text, or nothing if it cannot be read.
func readText(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(text))
}

// field returns the number that follows the word label in a file.
func field(root fs.FS, name, label string) (int64, bool) {
	words := strings.Fields(readText(root, name))
	for i := 1; i < len(words); i++ {
		if words[i-1] == label {
			value, err := strconv.ParseInt(words[i], 10, 64)
			return value, err == nil
		}
	}
	return 0, false
}
