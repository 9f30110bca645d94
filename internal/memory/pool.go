package memory

import (
	"runtime"
	"sync/atomic"
)

// Pool is the memory that all statements of a database share. It is safe for concurrent use. A nil Pool has no limit.
type Pool struct {
	limit int64
	used  atomic.Int64
	grown atomic.Int64 // what has been charged since the last collection
}

// NewPool returns a pool of limit bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit} }

// NewBudget returns a budget of at most limit bytes that draws on the pool. The caller must close it.
func (p *Pool) NewBudget(limit int64) *Budget { return &Budget{limit: min(limit, p.limit), pool: p} }

// Used returns the bytes that budgets have drawn.
func (p *Pool) Used() int64 { return p.used.Load() }

func (p *Pool) free() int64 {
	if p == nil {
		return unlimited
	}
	return max(p.limit-p.used.Load(), 0)
}

func (p *Pool) charge(bytes int64) bool {
	if p == nil || bytes == 0 {
		return true
	}
	used := p.used.Add(bytes)
	if bytes < 0 {
		return true
	}
	if used > p.limit {
		p.used.Add(-bytes)
		return false
	}
	if used > p.limit/2 || bytes > p.limit/collectionsPerPool {
		p.collectAfter(bytes)
	}
	return true
}

const collectionsPerPool = 8

// collectAfter keeps garbage small while the pool is nearly full, or fills in leaps. Left alone, the collector lets the heap
// reach twice what is in use, which is more than the process may have. It waits, so that what was charged can reuse the room.
func (p *Pool) collectAfter(bytes int64) {
	const leastGrowth = 64 << 20
	if p.grown.Add(bytes) > max(p.limit/collectionsPerPool, leastGrowth) {
		p.grown.Store(0)
		runtime.GC()
	}
}
