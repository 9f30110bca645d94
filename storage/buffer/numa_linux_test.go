package buffer

import (
	"maps"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/shmem"
)

func severalNodes(t *testing.T) shmem.List {
	nodes, err := shmem.UsableNodes()
	if len(nodes) < 2 {
		t.Skipf("needs two NUMA nodes, and has %d (error: %v); scripts/test-numa emulates them", len(nodes), err)
	}
	return nodes
}

// emulatedNodes guards the tests that exhaust a node or change a cgroup.
func emulatedNodes(t *testing.T) shmem.List {
	nodes := severalNodes(t)
	if os.Getenv("NUMA_VM") == "" {
		t.Skip("runs only on the throw-away machine of scripts/test-numa")
	}
	return nodes
}

// configure reads "name=value ...", over a 32 MB pool of ordinary pages.
func configure(tb testing.TB, settings string) Config {
	config := Config{Size: 32 << 20, HugePages: shmem.HugeOff}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		known, err := config.Set(name, value)
		require.True(tb, known, name)
		require.NoError(tb, err)
	}
	return config
}

// onNode runs work on a thread confined to a node.
func onNode(tb testing.TB, node int, work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if assert.NoError(tb, shmem.ConfineThread(shmem.List{node})) {
			work()
		}
	}()
	<-done
}

// wholePages writes all of every page, as a real read does.
type wholePages struct{ Source }

func (wholePages) ReadPage(no PageNo, page []byte) error {
	clear(page)
	copy(page, stamp(uint64(no)))
	return nil
}

// warmPool fills a share of a new pool from one thread on the first node.
func warmPool(tb testing.TB, settings string, share float64) (*Pool, *File) {
	pool, _, _ := openPool(tb, configure(tb, settings))
	file := pool.Register(wholePages{})
	warm := func() { scan(tb, file, 0, int(share*float64(pool.Buffers())), Access{}) }
	if nodes, err := shmem.UsableNodes(); err == nil {
		onNode(tb, nodes[0], warm)
	} else {
		warm()
	}
	return pool, file
}

func residentBytes(t *testing.T, pool *Pool, name string) map[int]int64 {
	allocations, err := pool.Allocations()
	require.NoError(t, err)
	sizes := map[int]int64{}
	for _, row := range allocations {
		if row.Name == name && row.Node != shmem.NoNode {
			sizes[row.Node] = row.Size
		}
	}
	return sizes
}

func assertEvenOver(t *testing.T, nodes shmem.List, sizes map[int]int64) {
	t.Helper()
	require.Equal(t, []int(nodes), slices.Sorted(maps.Keys(sizes)))
	var total int64
	for _, size := range sizes {
		total += size
	}
	for node, size := range sizes {
		assert.InEpsilon(t, total/int64(len(nodes)), size, 0.1, "node %d of %v", node, sizes)
	}
}

// inChild reports whether this is a child process that runs only t. The parent waits for it.
func inChild(t *testing.T) bool {
	const marker = "BUFFER_TEST_CHILD"
	if os.Getenv(marker) != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), marker+"=1")
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	return false
}

func TestIdlePoolTouchesLittle(t *testing.T) {
	if !shmem.Available() {
		t.Skip("the kernel refuses NUMA calls here")
	}
	pool, file, _ := openPool(t, configure(t, "shared_buffers=8GB numa=off huge_pages=transparent"))
	assert.Empty(t, residentBytes(t, pool, BlocksName))
	assert.Empty(t, residentBytes(t, pool, DescriptorsName))
	scan(t, file, 0, 20, Access{})
	var total int64
	for _, size := range residentBytes(t, pool, BlocksName) {
		total += size
	}
	assert.Positive(t, total)
	assert.LessOrEqual(t, total, int64(2*shmem.Alignment))
}

func TestNUMAOffLandsOnOneNode(t *testing.T) {
	nodes := severalNodes(t)
	pool, _ := warmPool(t, "numa=off", 1)
	assertEvenOver(t, nodes[:1], residentBytes(t, pool, BlocksName))
}

func TestNUMASharesAreEven(t *testing.T) {
	nodes := severalNodes(t)
	for _, mode := range []string{"auto", "all"} {
		for _, layout := range []string{"buffers", "pages"} {
			// Huge pages are interleaved 2 MB at a time, so evenness needs a larger pool.
			for _, pages := range []string{"off", "transparent shared_buffers=96MB", "try shared_buffers=96MB"} {
				settings := "numa=" + mode + " numa_interleave=" + layout + " huge_pages=" + pages
				t.Run(settings, func(t *testing.T) {
					pool, _ := warmPool(t, settings, 1)
					assertEvenOver(t, nodes, residentBytes(t, pool, BlocksName))
				})
			}
		}
	}
}

func TestNUMAPartlyFilledPoolIsEven(t *testing.T) {
	nodes := severalNodes(t)
	pool, _ := warmPool(t, "numa=auto", 0.4)
	contents, err := pool.Contents()
	require.NoError(t, err)
	cached := map[int]int64{}
	for _, row := range contents {
		cached[row.Node]++
	}
	assertEvenOver(t, nodes, cached)
}

func TestNUMABuffersLieWholeWithTheirDescriptors(t *testing.T) {
	nodes := severalNodes(t)
	for _, pages := range []string{"off", "transparent", "try"} {
		pool, _ := warmPool(t, "huge_pages="+pages, 1)
		assertEvenOver(t, nodes, residentBytes(t, pool, DescriptorsName))
		for id := range bufferID(pool.Buffers()) {
			region, i := pool.locate(id)
			home := shmem.Locate(region.descriptorBytes()[i*descriptorSize:][:1], 1)[0]
			require.EqualValues(t, pool.partitionOf(id).node, home)
			require.Equal(t, map[int]int64{int(home): PageSize}, shmem.Distribution(pool.block(id)))
		}
	}
}

func TestNUMALists(t *testing.T) {
	nodes := severalNodes(t)
	for _, list := range []shmem.List{nodes[len(nodes)-1:], {nodes[0], nodes[len(nodes)-1]}} {
		for _, prefix := range []string{"", "="} {
			for _, layout := range []string{"buffers", "pages"} {
				settings := "numa=" + prefix + list.String() + " numa_interleave=" + layout
				t.Run(settings, func(t *testing.T) {
					pool, _ := warmPool(t, settings, 1)
					assertEvenOver(t, list, residentBytes(t, pool, BlocksName))
				})
			}
		}
	}
	_, err := Open(configure(t, "numa=0,900"))
	require.ErrorContains(t, err, "node 900 is not usable")
	assert.Contains(t, sqlerr.From(err).Detail, nodes.String())
}

func TestNUMAConfinesTheProcess(t *testing.T) {
	nodes := emulatedNodes(t)
	if !inChild(t) {
		return
	}
	if len(nodes) == 4 {
		_, err := Open(configure(t, "numa=@3"))
		require.ErrorContains(t, err, "have no CPU")
	}
	node := nodes[1]
	pool, _, _ := openPool(t, configure(t, "numa=@"+strconv.Itoa(node)))
	assert.Equal(t, map[int]int64{node: 32 << 20}, residentBytes(t, pool, BlocksName))
	assert.Equal(t, node, shmem.CurrentNode())
	threads, err := os.ReadDir("/proc/self/task")
	require.NoError(t, err)
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		var cpus unix.CPUSet
		require.NoError(t, unix.SchedGetaffinity(id, &cpus))
		assert.True(t, cpus.Count() == 1 && cpus.IsSet(node), "thread %d; the machine has CPU n on node n", id)
	}
}

func TestNUMAShortNode(t *testing.T) {
	nodes := emulatedNodes(t)
	last := strconv.Itoa(nodes[len(nodes)-1])
	meminfo, err := os.ReadFile("/sys/devices/system/node/node" + last + "/meminfo")
	require.NoError(t, err)
	kilobytes, err := strconv.Atoi(strings.Fields(string(meminfo))[3])
	require.NoError(t, err)
	// Reserved huge pages take a part of the node, so only the kernel can tell that this is too much.
	nearlyAll := " shared_buffers=" + strconv.Itoa(kilobytes>>10-16) + "MB"

	for _, size := range []string{" shared_buffers=4GB", nearlyAll} {
		_, err = Open(configure(t, "numa=="+last+size))
		require.ErrorContains(t, err, "could not fit")
		assert.Equal(t, sqlerr.OutOfMemory, sqlerr.From(err).Code)
	}
	pool, _, _ := openPool(t, configure(t, "shared_buffers_populate=on numa="+last+nearlyAll))
	assert.Greater(t, len(residentBytes(t, pool, BlocksName)), 1, "a preferred node spills")
}

func TestNUMAShortOfHugePages(t *testing.T) {
	emulatedNodes(t)
	// The machine reserves 256 MB, shared among its nodes.
	for _, settings := range []string{"shared_buffers=300MB", "shared_buffers=160MB numa==0"} {
		_, err := Open(configure(t, "huge_pages=on "+settings))
		require.ErrorContains(t, err, "huge pages", settings)
		pool, _, _ := openPool(t, configure(t, "huge_pages=try "+settings))
		status, _ := pool.Show("huge_pages_status")
		assert.NotEqual(t, "on", status)
		pool.Close()
	}
	// Interleaved pages spill and are then pulled home, for which the kernel may find more huge pages.
	if pool, err := Open(configure(t, "huge_pages=on shared_buffers=160MB numa==0 numa_interleave=pages")); err == nil {
		assert.Equal(t, map[int]int64{0: 160 << 20}, residentBytes(t, pool, BlocksName))
		pool.Close()
	}
	pool, _ := warmPool(t, "huge_pages=on", 1)
	status, _ := pool.Show("huge_pages_status")
	assert.Equal(t, "on", status)
}

func TestNUMAHonoursCpuset(t *testing.T) {
	nodes := emulatedNodes(t)
	allow := func(nodes shmem.List) {
		require.NoError(t, os.WriteFile("/sys/fs/cgroup/program/cpuset.mems", []byte(nodes.String()), 0))
	}
	allow(nodes[1:])
	defer allow(nodes)
	pool, _ := warmPool(t, "numa=all", 1)
	assertEvenOver(t, nodes[1:], residentBytes(t, pool, BlocksName))
	_, err := Open(configure(t, "numa=0"))
	assert.ErrorContains(t, err, "node 0 is not usable")
}

func TestNUMARingStaysOnItsNode(t *testing.T) {
	nodes := severalNodes(t)
	pool, file := warmPool(t, "numa=all", 1)
	onNode(t, nodes[1], func() { scan(t, file, 10_000, 12_000, Access{Owner: 1, Ring: pool.RingFor(2000)}) })
	contents, err := pool.Contents()
	require.NoError(t, err)
	scanned := map[int]int{}
	for _, row := range contents {
		if row.Owner == 1 {
			scanned[row.Node]++
		}
	}
	assert.Equal(t, map[int]int{nodes[1]: ringSize}, scanned)
}

func TestNUMARingOnNodeWithoutMemory(t *testing.T) {
	if nodes := emulatedNodes(t); slices.Contains(nodes, 1) {
		t.Skip("node 1 of this machine has memory")
	}
	pool, file := warmPool(t, "numa=auto", 1)
	onNode(t, 1, func() { scan(t, file, 10_000, 12_000, Access{Ring: pool.RingFor(2000)}) })
}

func TestNUMAArenaFollowsThePolicy(t *testing.T) {
	nodes := severalNodes(t)
	placed := func(size int) (sizes map[int]int64) {
		onNode(t, nodes[0], func() {
			debug.FreeOSMemory()
			lanes := shmem.NewArena(size / 8)
			mem := unsafe.Slice((*byte)(unsafe.Pointer(&lanes[0])), size)
			for i := 0; i < size; i += os.Getpagesize() {
				mem[i] = 1
			}
			sizes = shmem.Distribution(mem)
		})
		return sizes
	}
	pool, _, _ := openPool(t, configure(t, "numa=auto"))
	assertEvenOver(t, nodes, placed(192<<20))
	pool.Close()

	// Once the arena is collected, its addresses serve private memory again.
	require.Eventually(t, func() bool {
		runtime.GC()
		policies, err := os.ReadFile("/proc/self/numa_maps")
		return err == nil && !strings.Contains(string(policies), "interleave")
	}, time.Minute, 10*time.Millisecond)
	local := placed(32 << 20)
	assert.InEpsilon(t, 32<<20, local[nodes[0]], 0.25, "the heap keeps a few pages from before: %v", local)
}
