package storage

import (
	"math/rand/v2"

	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/wal"
)

const (
	// checkpointLogBytes is the size of the log that brings on a checkpoint. It bounds the time that recovery takes.
	checkpointLogBytes = 2 << 20
	// checkpointGarbagePages is how many pages, kept only for the last checkpoint's sake, bring on the next.
	checkpointGarbagePages = 64
)

// journal makes a store durable: it is the last checkpoint, and the log of the commits since.
type journal struct {
	pages    *pager.Pager
	log      *wal.Log
	readOnly bool
	saved    checkpoint
	// unwritten lists the header's copies that do not yet name saved, in the order in which they are to be written.
	unwritten []int
	// badHeader tells that a read-only database was opened from one copy of its header.
	badHeader bool
}

// checkpoint is a version that the database file holds by itself. Its pages are not reused before the next is durable.
type checkpoint struct {
	header pager.Header
	lists  map[*table.Rows]pager.Blob
	pages  pager.Set
}

// ownExtents returns the pages of the catalog and of the lists of row groups.
func (c *checkpoint) ownExtents() []pager.Extent {
	extents := []pager.Extent{c.header.Root.Extent()}
	for _, list := range c.lists {
		extents = append(extents, list.Extent())
	}
	return extents
}

func (c *checkpoint) count(v *version) { c.pages = pager.NewSet(append(c.ownExtents(), pagesOf(v)...)) }

func (j *journal) holdsMuchGarbage(latest *version) bool {
	return j.saved.pages.Minus(pagesOf(latest)).Minus(pager.NewSet(j.saved.ownExtents())).Pages() >= checkpointGarbagePages
}

// finish erases a failed commit's record, and writes the header where that is outstanding.
// Until it succeeds, it is not known which state a crash would bring back, so nothing else may be written.
func (j *journal) finish() error {
	if err := j.log.Repair(); err != nil {
		return err
	}
	for len(j.unwritten) > 0 {
		if err := j.pages.WriteHeader(j.unwritten[0], j.saved.header); err != nil {
			return err
		}
		j.unwritten = j.unwritten[1:]
	}
	return nil
}

// checkpoint saves the latest version. With repack it does so even if nothing has changed,
// and moves every list of row groups to the first free pages.
func (s *store) checkpoint(repack bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkpointLocked(repack)
}

func (s *store) checkpointLocked(repack bool) error {
	j := s.journal
	if err := s.prepare(); err != nil || j == nil || j.log.Size() == 0 && !repack {
		return err
	}
	// The log's presence is what tells a header that a crash tore from one that is damaged.
	if err := j.log.Create(); err != nil {
		return err
	}
	reusable := j.saved.lists
	if repack {
		reusable = nil
	}
	s.sweep()
	next, err := s.save(s.snapshots.live()[0], reusable)
	if err != nil {
		return err
	}
	next.header.Generation = j.saved.header.Generation + 1
	j.saved, j.unwritten = next, []int{0, 1}
	j.log.Restart(next.header.Salt)
	return s.shrink()
}

// save writes a version's catalog, and those of its lists of row groups that are not in reusable, and syncs.
func (s *store) save(v *version, reusable map[*table.Rows]pager.Blob) (checkpoint, error) {
	c := checkpoint{header: pager.Header{Generation: 1, Salt: newSalt()}, lists: map[*table.Rows]pager.Blob{}}
	for _, t := range v.tables {
		list, known := reusable[t.Rows()]
		if !known {
			data, err := t.EncodeRows()
			if err == nil && data != nil {
				list, err = s.write(data, buffer.Access{Owner: buffer.Owner(t.Def.ID)})
			}
			if err != nil {
				return c, err
			}
		}
		c.lists[t.Rows()] = list
	}
	var err error
	if c.header.Root, err = s.write(v.encodeRoot(c.lists), buffer.Access{}); err != nil {
		return c, err
	}
	c.count(v)
	return c, s.heap.Pager.Sync()
}

// newSalt is never zero, which is what the log's unused space holds.
func newSalt() uint64 { return rand.Uint64() | 1 }
