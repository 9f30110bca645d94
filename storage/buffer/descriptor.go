package buffer

import "sync/atomic"

// state is a buffer's pin count, usage count and flags, in one word that changes atomically.
// The flags change only under the lock of the page's shard.
type state uint64

const (
	onePin   state = 1
	pinMask  state = 1<<32 - 1
	oneUse   state = 1 << 32
	useMask  state = 7 * oneUse
	mapped   state = 1 << 40 // the look-up table leads here
	loading  state = 1 << 41 // the block is not filled yet
	dirty    state = 1 << 42
	writing  state = 1 << 43 // the block is being written back
	inFlight       = loading | writing

	// maxUsage is how many passes of the clock a hot page survives without a hit.
	maxUsage = 5
)

func (s state) pins() int  { return int(s & pinMask) }
func (s state) usage() int { return int(s & useMask / oneUse) }

// idle reports whether the buffer holds a page that nobody has pinned.
func (s state) idle() bool { return s&(mapped|pinMask) == mapped }

// descriptor describes one buffer. It lives in mapped memory, so it holds no pointers,
// and it fills a cache line, so that neighbours do not contend.
type descriptor struct {
	word atomic.Uint64
	// The page's identity changes only while the buffer is unmapped and has a single pin.
	page  atomic.Uint64
	owner atomic.Uint64
	file  atomic.Uint64
	// nextFree links the partition's free list, under its lock.
	nextFree bufferID
	_        [28]byte
}

func (d *descriptor) state() state { return state(d.word.Load()) }

func (d *descriptor) swap(from, to state) bool {
	return d.word.CompareAndSwap(uint64(from), uint64(to))
}

func (d *descriptor) set(flags state)   { d.word.Or(uint64(flags)) }
func (d *descriptor) clear(flags state) { d.word.And(^uint64(flags)) }

func (d *descriptor) key() pageKey { return pageKey{fileID(d.file.Load()), PageNo(d.page.Load())} }

// pin adds a pin to a mapped buffer, under its shard's lock, and counts a use if asked.
func (d *descriptor) pin(countUse bool) {
	for {
		old := d.state()
		pinned := old + onePin
		if countUse && old.usage() < maxUsage {
			pinned += oneUse
		}
		if d.swap(old, pinned) {
			return
		}
	}
}

// unpin drops a pin. Whoever drops the last pin of a buffer that holds no page frees it.
func (p *Pool) unpin(id bufferID) {
	left := state(p.descriptor(id).word.Add(^uint64(0)))
	if left&(mapped|pinMask) == 0 {
		p.scrub(id)
		p.partitionOf(id).pushFree(p, id)
	}
}
