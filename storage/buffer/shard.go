package buffer

import (
	"sync"
	"sync/atomic"
)

const (
	shardBits  = 7
	shardCount = 1 << shardBits
)

type fileID uint64

type pageKey struct {
	file fileID
	page PageNo
}

// shard is a part of the look-up table. It also counts its users, the calls in progress and
// the pins held on its pages, so that keeping the memory mapped needs no shared counter.
type shard struct {
	pool *Pool

	mu      sync.Mutex
	settled sync.Cond // signalled when one of the shard's pages has been read or written
	pages   map[pageKey]bufferID
	closed  bool

	users atomic.Int32  // one more while the shard is open
	turn  atomic.Uint32 // picks the partition for the shard's next page
	_     [24]byte      // fills two cache lines
}

func (p *Pool) shardOf(key pageKey) *shard {
	const goldenRatio = 0x9E3779B97F4A7C15
	return &p.shards[(uint64(key.page)+uint64(key.file)<<40)*goldenRatio>>(64-shardBits)]
}

func (s *shard) open(pool *Pool, index int) {
	s.pool = pool
	s.settled.L = &s.mu
	s.users.Store(1)
	s.turn.Store(uint32(index))
}

func (s *shard) close() {
	s.mu.Lock()
	wasClosed := s.closed
	s.closed = true
	s.mu.Unlock()
	if !wasClosed {
		s.leave()
	}
}

// enter locks the shard and keeps the pool's memory mapped until leave.
// If the pool is closed, it does neither and returns false.
func (s *shard) enter() bool {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return false
	}
	s.users.Add(1)
	return true
}

// hold is enter without the lock.
func (s *shard) hold() bool {
	if !s.enter() {
		return false
	}
	s.mu.Unlock()
	return true
}

func (s *shard) leave() {
	if s.users.Add(-1) == 0 {
		s.pool.shardRetired()
	}
}

// find looks a page up, waiting while it has any of the flags in busy. The lock must be held.
func (s *shard) find(key pageKey, busy state) (bufferID, bool) {
	for {
		id, found := s.pages[key]
		if !found || s.pool.descriptor(id).state()&busy == 0 {
			return id, found
		}
		s.settled.Wait()
	}
}

// insert maps key to a buffer that the caller has claimed. The lock must be held.
func (s *shard) insert(key pageKey, id bufferID, access Access, flags state) {
	if s.pages == nil {
		s.pages = map[pageKey]bufferID{}
	}
	s.pages[key] = id
	d := s.pool.descriptor(id)
	d.file.Store(uint64(key.file))
	d.page.Store(uint64(key.page))
	d.owner.Store(uint64(access.Owner))
	if access.Ring == nil {
		flags |= oneUse
	}
	d.word.Store(uint64(onePin | mapped | flags))
}

// remove unmaps a page that the caller has pinned. The lock must be held.
func (s *shard) remove(key pageKey, id bufferID) {
	delete(s.pages, key)
	s.pool.descriptor(id).clear(^pinMask)
}
