//go:build linux

package shmem

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMemoryIsTouchedLazily(t *testing.T) {
	if !Available() {
		t.Skip("the kernel refuses NUMA calls here")
	}
	segment, err := Map(Request{Size: 3 << 20, HugePages: HugeOff})
	require.NoError(t, err)
	mem, page := segment.Bytes(), os.Getpagesize()
	assert.Len(t, mem, 2*Alignment)
	assert.Zero(t, address(mem)%Alignment)

	mem[page] = 1
	assert.EqualValues(t, len(mem)-page, Distribution(mem)[NoNode])
	slow := make([]int32, 2)
	locateEach([]uintptr{address(mem), address(mem[page:])}, slow)
	assert.Equal(t, Locate(mem[:2*page], page), slow)

	require.NoError(t, segment.Close())
	require.NoError(t, segment.Close())
}

func TestPopulate(t *testing.T) {
	if !Available() {
		t.Skip("the kernel refuses NUMA calls here")
	}
	segment, err := Map(Request{Size: Alignment, Populate: true})
	require.NoError(t, err)
	assert.Zero(t, Distribution(segment.Bytes())[NoNode])
	require.NoError(t, segment.Close())

	_, err = Map(Request{Size: 30 << 40, Populate: true})
	assert.ErrorContains(t, err, "could not map")
}

func TestAvailableMemory(t *testing.T) {
	const meminfo = "MemTotal: 4000 kB\nMemAvailable: 1000 kB\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no limit": {map[string]string{"proc/self/cgroup": "0::/a\n", "sys/fs/cgroup/a/memory.max": "max\n"}, 1000 << 10},
		"limit on an ancestor": {map[string]string{
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/b/memory.max": "9000\n",
			"sys/fs/cgroup/a/memory.max":   "5000\n",
			"sys/fs/cgroup/a/memory.stat":  "anon 1000\nfile 3000\n",
		}, 4000},
		"version 1 in a container": {map[string]string{
			"proc/self/cgroup":                           "5:cpu:/x\n4:memory:/docker/x\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "7000\n",
		}, 7000},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte(meminfo)}}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		available, known := availableMemory(root)
		assert.True(t, known, name)
		assert.Equal(t, c.want, available, name)
	}
}
