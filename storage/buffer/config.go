package buffer

import (
	"math"
	"runtime"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/shmem"
)

const (
	minSize = 4 * PageSize
	// maxSize keeps buffer numbers within 32 bits.
	maxSize = 32 << 40
)

// Layout is a value of the numa_interleave setting.
type Layout uint8

// The ways to spread a pool over nodes.
const (
	LayoutBuffers Layout = iota // each node holds whole buffers with their descriptors
	LayoutPages                 // the kernel interleaves the pages of the whole segment
)

func (l Layout) String() string { return [...]string{"buffers", "pages"}[l] }

// Config holds the pool's settings. The zero value gives the defaults.
type Config struct {
	Size      int64 // shared_buffers, in bytes; 0 for DefaultSize
	Populate  bool  // shared_buffers_populate
	NUMA      shmem.Policy
	Layout    Layout
	HugePages shmem.HugePages

	// Partitions is the number of clock sweeps on each node; 0 follows the number of CPUs.
	Partitions int
	// Heap keeps the buffers on the Go heap, where the race detector sees them,
	// and poisons each one that is recycled. It is for tests.
	Heap bool
}

// DefaultSize returns a quarter of the memory that the process may use.
func DefaultSize() int64 {
	const megabyte = 1 << 20
	most := int64(maxSize)
	if runtime.GOOS == "windows" { // it sets the whole pool aside at once, so a few open databases would use up the machine
		most = 256 * megabyte
	}
	return min(max(shmem.TotalMemory()/4/megabyte, 1)*megabyte, most)
}

func checkSize(size int64) error {
	if size < minSize || size > maxSize {
		return sqlerr.New(sqlerr.InvalidParameterValue, `%s is outside the valid range for parameter "shared_buffers" (%s .. %s)`,
			formatSize(size), formatSize(minSize), formatSize(maxSize))
	}
	return nil
}

// Set parses the value of a setting into c. It returns false for a name that is not one of
// shared_buffers, shared_buffers_populate, numa, numa_interleave and huge_pages.
func (c *Config) Set(name, value string) (known bool, err error) {
	changed := *c
	switch name {
	case "shared_buffers":
		changed.Size, err = parseSize(value)
	case "shared_buffers_populate":
		changed.Populate, err = parseBool(name, value)
	case "numa":
		changed.NUMA, err = shmem.ParsePolicy(value)
	case "numa_interleave":
		changed.Layout, err = parseLayout(value)
	case "huge_pages":
		changed.HugePages, err = shmem.ParseHugePages(value)
	default:
		return false, nil
	}
	if err == nil {
		*c = changed
	}
	return true, err
}

// Show returns the value of a setting that Config.Set knows, or of the read-only
// huge_pages_status and numa_status.
func (p *Pool) Show(name string) (value string, known bool) {
	switch name {
	case "shared_buffers":
		return formatSize(p.config.Size), true
	case "shared_buffers_populate":
		if p.config.Populate {
			return "on", true
		}
		return "off", true
	case "numa":
		return p.config.NUMA.String(), true
	case "numa_interleave":
		return p.config.Layout.String(), true
	case "huge_pages":
		return p.config.HugePages.String(), true
	case "huge_pages_status":
		if p.segment == nil {
			return shmem.OrdinaryPages.String(), true
		}
		return p.segment.Pages().String(), true
	case "numa_status":
		return p.placement.String(), true
	}
	return "", false
}

var sizeUnits = []struct {
	name  string
	bytes int64
}{{"TB", 1 << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"B", 1}}

// parseSize reads an amount with a unit. A bare number counts buffers, as in PostgreSQL.
func parseSize(text string) (int64, error) {
	number, unit := strings.ToUpper(strings.TrimSpace(text)), int64(PageSize)
	for _, candidate := range sizeUnits {
		if rest, found := strings.CutSuffix(number, strings.ToUpper(candidate.name)); found {
			number, unit = strings.TrimSpace(rest), candidate.bytes
			break
		}
	}
	amount, err := strconv.ParseFloat(number, 64)
	if bytes := amount * float64(unit); err == nil && math.Abs(bytes) < math.MaxInt64 {
		return int64(bytes) / PageSize * PageSize, checkSize(int64(bytes))
	}
	return 0, invalidValue("shared_buffers", text).WithHint(`Valid units for this parameter are "B", "kB", "MB", "GB", and "TB".`)
}

func formatSize(size int64) string {
	for _, unit := range sizeUnits {
		if size != 0 && size%unit.bytes == 0 {
			return strconv.FormatInt(size/unit.bytes, 10) + unit.name
		}
	}
	return "0"
}

func parseBool(name, text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "on", "true", "t", "yes", "1":
		return true, nil
	case "off", "false", "f", "no", "0":
		return false, nil
	}
	return false, sqlerr.New(sqlerr.InvalidParameterValue, "parameter %q requires a Boolean value", name)
}

func parseLayout(text string) (Layout, error) {
	for _, layout := range []Layout{LayoutBuffers, LayoutPages} {
		if strings.EqualFold(strings.TrimSpace(text), layout.String()) {
			return layout, nil
		}
	}
	return 0, invalidValue("numa_interleave", text).WithHint("Available values: buffers, pages.")
}

func invalidValue(name, text string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for parameter %q: %q", name, text)
}
