// Package buffer caches the pages of files in memory outside the Go heap.
// It knows nothing of tables or formats. It is not supported API.
//
// A page never changes while it is cached: it is read from its Source or stored whole
// by File.Put. So readers need no content lock, only a pin that keeps the buffer from
// being recycled.
//
// Buffers are divided into partitions, each with its own free list and clock sweep, and
// several to a NUMA node. Pages are found through a sharded table, so a hit takes one
// shard's lock and nothing wider.
package buffer

import (
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/shmem"
)

// PageSize is the size in bytes of every page and buffer.
const PageSize = 32 << 10

// PageNo numbers a page within its file.
type PageNo uint64

// Owner tags a cached page, for inspection only. Storage uses its table's id.
type Owner uint64

// Pool is a set of buffers. It is safe for concurrent use.
type Pool struct {
	config        Config
	placement     shmem.Placement
	segment       *shmem.Segment // nil for a pool on the heap
	releaseArenas func()
	regions       []region
	perRegion     int // buffers in each region
	partitions    []partition
	shards        [shardCount]shard

	// busyShards counts the shards that are open or still have users. The last one unmaps the memory.
	busyShards atomic.Int32

	mu       sync.Mutex
	files    map[fileID]*File
	lastFile fileID
}

// Open makes a pool. Unless the configuration says otherwise, its memory is touched only as pages arrive.
func Open(config Config) (*Pool, error) {
	if config.Size == 0 {
		config.Size = DefaultSize()
	}
	if err := checkSize(config.Size); err != nil {
		return nil, err
	}
	placement, err := config.NUMA.Resolve()
	if err != nil {
		return nil, err
	}
	p := &Pool{config: config, placement: placement, files: map[fileID]*File{}}
	if err := p.layOut(); err != nil {
		return nil, err
	}
	for i := range p.shards {
		p.shards[i].open(p, i)
	}
	p.busyShards.Store(shardCount)
	p.releaseArenas = shmem.GovernArenas(placement)
	if config.NUMA.Mode == shmem.Confined {
		if err := shmem.ConfineProcess(placement.Nodes); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

// Close drops every page, written back or not, and makes later calls fail. Pages that are
// pinned stay readable: the memory is unmapped when the last of them is unpinned.
func (p *Pool) Close() {
	p.releaseArenas()
	for i := range p.shards {
		p.shards[i].close()
	}
}

func (p *Pool) shardRetired() {
	if p.busyShards.Add(-1) == 0 && p.segment != nil {
		_ = p.segment.Close() // unmapping a whole mapping cannot fail
	}
}

// Buffers returns how many pages the pool can hold.
func (p *Pool) Buffers() int { return p.perRegion * len(p.regions) }

func errClosed() error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the database is closed")
}
