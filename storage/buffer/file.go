package buffer

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Source is where a file's pages come from and go to. Its methods are called concurrently,
// by any user of the pool, with slices of PageSize bytes that they must not keep.
// They must not call the pool.
type Source interface {
	// ReadPage fills page, and verifies it.
	ReadPage(no PageNo, page []byte) error
	// WritePage stores page. It must not change it, since others may be reading it.
	WritePage(no PageNo, page []byte) error
}

// Access says on whose behalf a page is read or stored. The zero value is valid.
type Access struct {
	Owner Owner
	Ring  *Ring
}

// File is a Source whose pages the pool caches. It is safe for concurrent use.
type File struct {
	pool   *Pool
	id     fileID
	source Source
	closed atomic.Bool

	mu    sync.Mutex
	dirty map[PageNo]struct{}
}

// Register starts to cache the pages of source.
func (p *Pool) Register(source Source) *File {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastFile++
	f := &File{pool: p, id: p.lastFile, source: source, dirty: map[PageNo]struct{}{}}
	p.files[f.id] = f
	return f
}

func (p *Pool) file(id fileID) *File {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.files[id]
}

// Page is a pinned page. It must not be copied.
type Page struct {
	data  []byte
	shard *shard
	id    bufferID
	hit   bool
}

// Hit reports whether the page was cached when Pin looked for it.
func (g *Page) Hit() bool { return g.hit }

// Bytes returns the page's PageSize bytes, which must not be changed, nor used after Unpin.
func (g *Page) Bytes() []byte { return g.data }

// Unpin lets the buffer be recycled. A second call does nothing.
func (g *Page) Unpin() {
	if s := g.shard; s != nil {
		g.data, g.shard = nil, nil
		s.pool.unpin(g.id)
		s.leave()
	}
}

// Pin returns a page, reading it from the source if it is not cached.
func (f *File) Pin(no PageNo, access Access) (Page, error) {
	p, key := f.pool, pageKey{f.id, no}
	s := p.shardOf(key)
	if !s.enter() {
		return Page{}, errClosed()
	}
	id, hit := s.pinCached(key, access)
	s.mu.Unlock()
	if !hit {
		var err error
		id, err = f.load(s, key, access)
		if err != nil {
			s.leave()
			return Page{}, err
		}
	}
	return Page{data: p.block(id), shard: s, id: id, hit: hit}, nil
}

// pinCached pins a page if the shard, whose lock must be held, has it.
func (s *shard) pinCached(key pageKey, access Access) (bufferID, bool) {
	id, found := s.find(key, loading)
	if found {
		s.pool.descriptor(id).pin(access.Ring == nil)
		s.pool.partitionOf(id).hits.Add(1)
	}
	return id, found
}

func (f *File) load(s *shard, key pageKey, access Access) (bufferID, error) {
	p := f.pool
	id, err := p.claim(s, access.Ring, false)
	if err != nil {
		return 0, err
	}
	s.mu.Lock()
	if cached, found := s.pinCached(key, access); found { // another reader came first
		s.mu.Unlock()
		p.unpin(id)
		return cached, nil
	}
	if f.closed.Load() {
		s.mu.Unlock()
		p.unpin(id)
		return 0, errClosed()
	}
	s.insert(key, id, access, loading)
	s.mu.Unlock()

	p.partitionOf(id).misses.Add(1)
	err = f.read(key.page, p.block(id))

	s.mu.Lock()
	if err != nil {
		s.remove(key, id)
	}
	p.descriptor(id).clear(loading)
	s.settled.Broadcast()
	s.mu.Unlock()
	if err != nil {
		p.unpin(id)
		return 0, err
	}
	access.Ring.add(id, key)
	return id, nil
}

// Put caches a copy of data, padded with zeros, as the new contents of a page. The source
// gets it when its buffer is needed or at Flush. Readers that have the page's old contents
// pinned keep them.
func (f *File) Put(no PageNo, data []byte, access Access) error {
	if len(data) > PageSize {
		return sqlerr.Internal("%d bytes do not fit in a page", len(data))
	}
	p, key := f.pool, pageKey{f.id, no}
	s := p.shardOf(key)
	if !s.hold() {
		return errClosed()
	}
	defer s.leave()
	id, err := p.claim(s, access.Ring, true)
	if err != nil {
		return err
	}
	defer p.unpin(id)
	block := p.block(id)
	clear(block[copy(block, data):])

	s.mu.Lock()
	defer s.mu.Unlock()
	f.drop(s, key)
	if f.closed.Load() {
		return errClosed()
	}
	s.insert(key, id, access, dirty)
	f.markDirty(no)
	access.Ring.add(id, key)
	return nil
}

// Flush gives the source every page that was put before the call, in page order.
// It does not sync. After a failure the unwritten pages stay dirty.
func (f *File) Flush() error {
	if f.closed.Load() {
		return errClosed()
	}
	f.mu.Lock()
	pages := slices.Sorted(maps.Keys(f.dirty))
	f.mu.Unlock()
	for _, no := range pages {
		if err := f.flushPage(pageKey{f.id, no}); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) flushPage(key pageKey) error {
	s := f.pool.shardOf(key)
	if !s.enter() {
		return errClosed()
	}
	defer s.leave()
	defer s.mu.Unlock()
	id, found := s.find(key, inFlight)
	if !found {
		return nil
	}
	f.pool.descriptor(id).pin(false)
	defer f.pool.unpin(id)
	return f.pool.writeBack(s, key, id)
}

// Discard forgets pages without writing them. Once it returns, no write of their old
// contents is under way, so their numbers can be used again.
func (f *File) Discard(pages ...PageNo) {
	for _, no := range pages {
		key := pageKey{f.id, no}
		if s := f.pool.shardOf(key); s.enter() {
			f.drop(s, key)
			s.mu.Unlock()
			s.leave()
		}
	}
}

// drop forgets a page if it is cached. The shard's lock must be held.
func (f *File) drop(s *shard, key pageKey) {
	if id, found := s.find(key, inFlight); found {
		f.pool.descriptor(id).pin(false)
		s.remove(key, id)
		f.markClean(key.page)
		f.pool.unpin(id)
	}
}

// Close discards all the file's pages. Once it returns, the source is no longer called.
// It must come before the pool's Close for that to hold.
func (f *File) Close() {
	f.closed.Store(true)
	p := f.pool
	for i := range p.shards {
		s := &p.shards[i]
		if !s.enter() {
			return
		}
		for key := range s.pages {
			if key.file == f.id {
				f.drop(s, key)
			}
		}
		s.mu.Unlock()
		s.leave()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.files, f.id)
}

func (f *File) markDirty(no PageNo) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dirty[no] = struct{}{}
}

func (f *File) markClean(no PageNo) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.dirty, no)
}

// read and write turn a source's panic into an error, or those who wait for the page would hang.
func (f *File) read(no PageNo, block []byte) (err error) {
	defer sqlerr.Recover(&err)
	return f.source.ReadPage(no, block)
}

func (f *File) write(no PageNo, block []byte) (err error) {
	defer sqlerr.Recover(&err)
	return f.source.WritePage(no, block)
}
