package buffer

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"github.com/minidb/minidb/shmem"
)

// The names under which Allocations lists the pool's own memory.
const (
	BlocksName      = "Buffer Blocks"
	DescriptorsName = "Buffer Descriptors"
)

// Allocation is a row of pg_shmem_allocations_numa.
type Allocation struct {
	Name string
	Node int // shmem.NoNode for memory that is untouched, or whose node is unknown
	Size int64
}

// Allocations reports on which nodes the kernel says that the pool lies,
// ordered by name and node. It makes no memory resident.
func (p *Pool) Allocations() ([]Allocation, error) {
	gate := &p.shards[0]
	if !gate.hold() {
		return nil, errClosed()
	}
	defer gate.leave()
	sizes := map[Allocation]int64{}
	count := func(name string, mem []byte) {
		for node, size := range shmem.Distribution(mem) {
			sizes[Allocation{Name: name, Node: node}] += size
		}
	}
	for i := range p.regions {
		count(DescriptorsName, p.regions[i].descriptorBytes())
		count(BlocksName, p.regions[i].blocks)
	}
	if p.config.Heap {
		sizes[Allocation{Name: BlocksName, Node: shmem.NoNode}] = int64(p.Buffers()) * PageSize
	}

	rows := make([]Allocation, 0, len(sizes))
	for row, size := range sizes {
		row.Size = size
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Allocation) int { return cmp.Or(cmp.Compare(a.Name, b.Name), a.Node-b.Node) })
	return rows, nil
}

func (r *region) descriptorBytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&r.descriptors[0])), len(r.descriptors)*descriptorSize)
}

// CachedPage is a row of pg_buffercache.
type CachedPage struct {
	Buffer    int
	Partition int
	Node      int // where the kernel says that the buffer starts, or shmem.NoNode
	Owner     Owner
	Page      PageNo
	Usage     int
	Pins      int
	Dirty     bool
}

// Contents lists the buffers that hold a page, in order. It stops nobody, so its rows
// are not all of one instant.
func (p *Pool) Contents() ([]CachedPage, error) {
	gate := &p.shards[0]
	if !gate.hold() {
		return nil, errClosed()
	}
	defer gate.leave()
	nodes := make([][]int32, len(p.regions))
	for i := range p.regions {
		nodes[i] = shmem.Locate(p.regions[i].blocks, PageSize)
	}
	var rows []CachedPage
	for partition, id := range p.touchedBuffers() {
		d := p.descriptor(id)
		s := d.state()
		if s&mapped == 0 {
			continue
		}
		row := CachedPage{
			Buffer: int(id), Partition: partition, Node: shmem.NoNode, Owner: Owner(d.owner.Load()), Page: d.key().page,
			Usage: s.usage(), Pins: s.pins(), Dirty: s&dirty != 0,
		}
		if !p.config.Heap {
			row.Node = int(nodes[int(id)/p.perRegion][int(id)%p.perRegion])
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b CachedPage) int { return a.Buffer - b.Buffer })
	return rows, nil
}

// touchedBuffers yields each buffer that has ever been used, with its partition.
func (p *Pool) touchedBuffers() iter.Seq2[int, bufferID] {
	return func(yield func(int, bufferID) bool) {
		for partition := range p.partitions {
			t := &p.partitions[partition]
			for i := range t.touched() {
				if !yield(partition, t.buffer(i)) {
					return
				}
			}
		}
	}
}

// PartitionStats counts what one partition has done since the pool opened.
type PartitionStats struct {
	Node      int // the node that the partition is meant for, or shmem.NoNode
	Buffers   int
	Free      int
	Hits      int64
	Misses    int64
	Evictions int64
	Writes    int64
}

// Stats returns the counters of each partition, in the numbering of CachedPage.Partition.
func (p *Pool) Stats() []PartitionStats {
	stats := make([]PartitionStats, len(p.partitions))
	for i := range stats {
		t := &p.partitions[i]
		stats[i] = PartitionStats{
			Node: t.node, Buffers: int(t.size), Free: int(t.free.Load()),
			Hits: int64(t.hits.Load()), Misses: int64(t.misses.Load()),
			Evictions: int64(t.evictions.Load()), Writes: int64(t.writes.Load()),
		}
	}
	return stats
}

// Evicted is the result of pg_buffercache_evict_all.
type Evicted struct {
	Evicted int
	Flushed int // those of the evicted that were dirty
	Skipped int // pinned
}

// EvictAll empties every buffer that is not pinned, writing dirty pages back.
func (p *Pool) EvictAll() (Evicted, error) {
	var result Evicted
	gate := &p.shards[0]
	if !gate.hold() {
		return result, errClosed()
	}
	defer gate.leave()
	for _, id := range p.touchedBuffers() {
		d := p.descriptor(id)
		s := d.state()
		if s&mapped == 0 {
			continue
		}
		evicted := false
		if s.idle() && d.swap(s, s+onePin) {
			var err error
			evicted, err = p.evict(id)
			if err != nil {
				return result, err
			}
		}
		if !evicted {
			result.Skipped++
			continue
		}
		p.unpin(id)
		result.Evicted++
		if s&dirty != 0 {
			result.Flushed++
		}
	}
	return result, nil
}
