package buffer

import "github.com/minidb/minidb/shmem"

// Arena is zeroed memory outside the Go heap for parallel workers to share. Its pages are
// interleaved over the pool's nodes. It must hold no Go pointers. It outlives the pool's
// Close: only its own unmaps it.
type Arena struct {
	pool    *Pool
	name    string
	data    []byte
	segment *shmem.Segment // nil for a pool on the heap
}

// NewArena maps size bytes, which Allocations lists under name.
func (p *Pool) NewArena(name string, size int) (*Arena, error) {
	if p.config.Heap {
		return &Arena{pool: p, data: make([]byte, size)}, nil
	}
	request := shmem.Request{Size: size, Placement: p.placement, HugePages: shmem.HugeTransparent}
	if p.config.HugePages == shmem.HugeOff {
		request.HugePages = shmem.HugeOff
	}
	segment, err := shmem.Map(request)
	if err != nil {
		return nil, err
	}
	arena := &Arena{pool: p, name: name, data: segment.Bytes()[:size:size], segment: segment}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.arenas[arena] = struct{}{}
	return arena, nil
}

// Bytes returns the arena's memory. A touch after Close is a fault that ends the process.
func (a *Arena) Bytes() []byte { return a.data }

// Close unmaps the arena. A second call does nothing.
func (a *Arena) Close() {
	a.pool.mu.Lock()
	delete(a.pool.arenas, a)
	a.data = nil
	a.pool.mu.Unlock()
	if a.segment != nil {
		_ = a.segment.Close() // unmapping a whole mapping cannot fail
	}
}
