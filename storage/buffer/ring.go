package buffer

import (
	"slices"
	"sync"

	"github.com/minidb/minidb/shmem"
)

// ringSize is the number of buffers in a ring: 512 kB, which stays in a core's cache.
const ringSize = 16

// Ring confines a large scan or load to a few buffers on its own node, so that it leaves
// the pool's hot pages in place. It holds no pins and needs no closing. It is safe for
// concurrent use, but each worker does best with its own for the whole of the scan.
type Ring struct {
	pool   *Pool
	region int // of the node that the scan started on, or -1

	mu    sync.Mutex
	slots []ringSlot // oldest first
	size  int
}

type ringSlot struct {
	id  bufferID
	key pageKey
}

// RingFor returns a ring for a scan or load of so many pages. It returns nil, which
// stands for no ring, if they fit in three quarters of the pool and so are worth caching.
func (p *Pool) RingFor(pages int) *Ring {
	if pages <= p.Buffers()/4*3 {
		return nil
	}
	ring := &Ring{pool: p, region: -1, size: min(ringSize, max(1, p.Buffers()/8))}
	if len(p.regions) > 1 {
		ring.region = slices.Index(p.placement.Nodes, shmem.CurrentNode())
	}
	return ring
}

// localPartition returns the counterpart of a partition on the ring's node.
func (r *Ring) localPartition(partition int) int {
	if r.region < 0 {
		return partition
	}
	return partition - partition%len(r.pool.regions) + r.region
}

// reuse pins the oldest buffer of a full ring, unless someone else has taken to it.
func (r *Ring) reuse(avoid state) (bufferID, bool) {
	if r == nil {
		return 0, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.slots) < r.size {
		return 0, false
	}
	oldest := r.slots[0]
	r.slots = slices.Delete(r.slots, 0, 1)
	d := r.pool.descriptor(oldest.id)
	s := d.state()
	return oldest.id, s.idle() && s&(useMask|avoid) == 0 && d.key() == oldest.key && d.swap(s, s+onePin)
}

func (r *Ring) add(id bufferID, key pageKey) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.slots = append(r.slots, ringSlot{id, key})
}
