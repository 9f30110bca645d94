package buffer

import (
	"runtime"
	"unsafe"

	"github.com/minidb/minidb/shmem"
)

const (
	// minPartitions gives a node several sweeps even when it has few CPUs.
	minPartitions = 4
	maxPartitions = 64
	// minPartitionSize keeps a sweep long enough to tell hot pages from cold ones.
	minPartitionSize = 16

	descriptorSize = int(unsafe.Sizeof(descriptor{}))
	// poison fills a recycled heap buffer, so that a read after Unpin gives nonsense at once.
	poison = 0xDB
)

// bufferID numbers the buffers of a pool, region after region.
type bufferID uint32

// region is a run of whole buffers with their descriptors before them. In the buffers
// layout each node has one; otherwise one covers the pool.
type region struct {
	node        int // shmem.NoNode unless the region is placed on one node
	descriptors []descriptor
	blocks      []byte   // mapped
	heapBlocks  [][]byte // on the heap, each made at its first use
}

func (p *Pool) layOut() error {
	nodes := shmem.List{shmem.NoNode}
	if p.config.Layout == LayoutBuffers && len(p.placement.Nodes) > 0 {
		nodes = p.placement.Nodes
	}
	p.perRegion = (int(p.config.Size/PageSize) + len(nodes) - 1) / len(nodes)
	p.regions = make([]region, len(nodes))
	for i, node := range nodes {
		p.regions[i].node = node
	}
	p.divide()
	if p.config.Heap {
		for i := range p.regions {
			p.regions[i].descriptors = make([]descriptor, p.perRegion)
			p.regions[i].heapBlocks = make([][]byte, p.perRegion)
		}
		return nil
	}
	return p.mapRegions()
}

func (p *Pool) mapRegions() (err error) {
	blocksAt := (p.perRegion*descriptorSize + PageSize - 1) / PageSize * PageSize
	size := blocksAt + p.perRegion*PageSize
	p.segment, err = shmem.Map(shmem.Request{
		Size:      size,
		Placement: p.placement,
		Striped:   p.config.Layout == LayoutBuffers,
		HugePages: p.config.HugePages,
		Populate:  p.config.Populate,
	})
	if err != nil {
		return err
	}
	for i := range p.regions {
		stripe := p.segment.Stripe(i)
		p.regions[i].descriptors = unsafe.Slice((*descriptor)(unsafe.Pointer(&stripe[0])), p.perRegion)
		p.regions[i].blocks = stripe[blocksAt:size]
	}
	return nil
}

// divide makes the partitions. Consecutive ones lie in different regions, so that taking
// them in turn spreads pages over the nodes. Those of one region take its buffers in turn,
// so that a pool that holds little touches one short run of memory.
func (p *Pool) divide() {
	regions := len(p.regions)
	each := p.config.Partitions
	if each <= 0 {
		each = min(max(runtime.GOMAXPROCS(0)/regions, minPartitions), maxPartitions, p.perRegion/minPartitionSize)
	}
	each = min(max(each, 1), p.perRegion)
	p.partitions = make([]partition, each*regions)
	for i := range p.partitions {
		part, offset := &p.partitions[i], i/regions
		part.node = p.regions[i%regions].node
		part.first = bufferID(i%regions*p.perRegion + offset)
		part.stride = uint32(each)
		part.size = uint32((p.perRegion - offset + each - 1) / each)
		part.free.Store(part.size)
	}
}

func (p *Pool) locate(id bufferID) (*region, int) {
	return &p.regions[uint32(id)/uint32(p.perRegion)], int(uint32(id) % uint32(p.perRegion))
}

func (p *Pool) descriptor(id bufferID) *descriptor {
	region, i := p.locate(id)
	return &region.descriptors[i]
}

func (p *Pool) partitionOf(id bufferID) *partition {
	region, i := int(id)/p.perRegion, int(id)%p.perRegion
	return &p.partitions[i%int(p.partitions[0].stride)*len(p.regions)+region]
}

// block returns the memory of a buffer that the caller has pinned.
func (p *Pool) block(id bufferID) []byte {
	region, i := p.locate(id)
	if !p.config.Heap {
		return region.blocks[i*PageSize : (i+1)*PageSize : (i+1)*PageSize]
	}
	if region.heapBlocks[i] == nil {
		region.heapBlocks[i] = make([]byte, PageSize)
	}
	return region.heapBlocks[i]
}

// scrub poisons a heap buffer that no longer holds a page.
func (p *Pool) scrub(id bufferID) {
	if !p.config.Heap {
		return
	}
	block := p.block(id)
	block[0] = poison
	for filled := 1; filled < PageSize; filled *= 2 {
		copy(block[filled:], block[:filled])
	}
}
