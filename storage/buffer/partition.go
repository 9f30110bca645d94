package buffer

import (
	"sync"
	"sync/atomic"
)

// partition is a share of the buffers with its own free list and clock hand.
// Its buffers are first, first+stride, and so on.
type partition struct {
	node   int
	first  bufferID
	stride uint32
	size   uint32
	_      [40]byte // keeps what never changes off the cache lines that do

	mu       sync.Mutex
	used     uint32 // buffers from here on were never handed out, and their memory is untouched
	listed   uint32 // length of the free list
	freeHead bufferID
	free     atomic.Uint32 // listed + size - used, readable without the lock
	hand     atomic.Uint64

	misses, evictions, writes atomic.Uint64
	_                         [8]byte
	hits                      atomic.Uint64
	_                         [56]byte
}

func (t *partition) buffer(i uint32) bufferID { return t.first + bufferID(i*t.stride) }

// touched returns how many of the partition's buffers have ever been used.
func (t *partition) touched() uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.used
}

// popFree claims a buffer that holds no page, preferring one whose memory is already resident.
func (t *partition) popFree(p *Pool) (id bufferID, found bool) {
	if t.free.Load() == 0 {
		return 0, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.listed > 0:
		id = t.freeHead
		t.freeHead = p.descriptor(id).nextFree
		t.listed--
	case t.used < t.size:
		id = t.buffer(t.used)
		t.used++
	default:
		return 0, false
	}
	t.free.Add(^uint32(0))
	p.descriptor(id).word.Store(uint64(onePin))
	return id, true
}

func (t *partition) pushFree(p *Pool, id bufferID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p.descriptor(id).nextFree = t.freeHead
	t.freeHead = id
	t.listed++
	t.free.Add(1)
}

// sweep turns the clock until it can pin an idle buffer with no recent use and none of
// the flags in avoid. It gives up after a whole turn without a candidate.
func (t *partition) sweep(p *Pool, avoid state) (bufferID, bool) {
	for left := t.size; left > 0; left-- {
		id := t.buffer(uint32((t.hand.Add(1) - 1) % uint64(t.size)))
		d := p.descriptor(id)
		switch s := d.state(); {
		case !s.idle() || s&avoid != 0:
		case s.usage() > 0:
			d.swap(s, s-oneUse)
			left = t.size + 1
		case d.swap(s, s+onePin):
			return id, true
		}
	}
	return 0, false
}
