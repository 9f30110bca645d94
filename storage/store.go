package storage

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/table"
)

// store is a file of pages and the versions that live in it: the database, or one connection's temporary tables.
//
// There is no free list to keep right. A page is in use if a snapshot, an allotment or the last checkpoint
// refers to it, and sweep works that out afresh. So no crash or failure can leak a page, or free one twice.
type store struct {
	heap      table.Heap
	snapshots snapshots
	queue     commitQueue
	fresh     *allotment // of the write transaction, which alone touches this field; nil until it writes a page

	// mu orders allocation, records and checkpoints. Readers never take it, nor does a small commit that joins a group.
	mu         sync.Mutex
	journal    *journal  // nil for a temporary store
	used       pager.Set // as of the last sweep, and what was allocated since
	allotments map[*allotment]bool
	closed     bool
}

// snapshots knows the latest version, and the older ones that are still read.
type snapshots struct {
	mu     sync.Mutex
	latest *version
	pins   map[*version]int
}

func (s *snapshots) pinLatest() *version {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pins[s.latest]++
	return s.latest
}

func (s *snapshots) pin(v *version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pins[v]++
}

func (s *snapshots) unpin(v *version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pins[v]--
	if s.pins[v] == 0 {
		delete(s.pins, v)
	}
}

func (s *snapshots) publish(v *version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest = v
}

// newest returns the latest version, without pinning it.
func (s *snapshots) newest() *version {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

// live returns the latest version, and then those that are pinned.
func (s *snapshots) live() []*version {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.AppendSeq([]*version{s.latest}, maps.Keys(s.pins))
}

var headerPage = pager.Extent{First: 0, End: 1}

func (db *DB) newStore(pages *pager.Pager) *store {
	s := &store{snapshots: snapshots{latest: &version{}, pins: map[*version]int{}}, used: pager.Set{headerPage}}
	s.allotments = map[*allotment]bool{}
	s.heap = table.Heap{Pager: pages, Dictionaries: &db.dictionaries, IndexLimit: db.indexLimit, Store: s.storeFresh}
	return s
}

// pagesOf returns the pages that the versions' rows need.
func pagesOf(versions ...*version) pager.Set {
	var extents []pager.Extent
	seen := map[*table.Rows]bool{}
	for _, v := range versions {
		for _, t := range v.tables {
			if rows := t.Rows(); !seen[rows] {
				seen[rows], extents = true, append(extents, rows.Pages()...)
			}
		}
	}
	return pager.NewSet(extents)
}

// prepare must succeed before anything is written or any page is reused. It finishes what an earlier failure left undone.
func (s *store) prepare() error {
	if s.closed {
		return errClosed
	}
	if s.journal == nil {
		return nil
	}
	return s.journal.finish()
}

// sweep frees the pages that nothing refers to.
func (s *store) sweep() {
	used := slices.Concat(pager.Set{headerPage}, pagesOf(s.snapshots.live()...))
	for a := range s.allotments {
		used = append(used, a.pages...)
	}
	if s.journal != nil {
		used = append(used, s.journal.saved.pages...)
	}
	used = pager.NewSet(used)
	s.heap.Pager.Discard(s.used.Minus(used))
	s.used = used
}

// write puts data in the first free pages.
func (s *store) write(data []byte, access buffer.Access) (pager.Blob, error) {
	extent := s.used.FirstGap(pager.PagesFor(len(data)))
	s.used = pager.NewSet(append(s.used, extent))
	return s.heap.Pager.Store(extent.First, data, access)
}

// collectGarbage follows a transaction that may have left pages without a use.
// A failure here harms no commit, and the work is tried again after the next.
func (s *store) collectGarbage() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journal != nil && s.journal.holdsMuchGarbage(s.snapshots.newest()) {
		_ = s.checkpointLocked(false)
	}
	_ = s.shrink()
}

// shrink gives the free pages at the end of the file back to the file system.
func (s *store) shrink() error {
	if err := s.prepare(); err != nil {
		return err
	}
	s.sweep()
	return s.heap.Pager.Shrink(s.used.End())
}

func (s *store) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	var err error
	if j := s.journal; j != nil {
		if !j.readOnly {
			clear(s.allotments)
			err = s.closeLog()
		}
		err = errors.Join(err, j.log.Close())
	}
	s.closed = true
	return errors.Join(err, s.heap.Pager.Close())
}
