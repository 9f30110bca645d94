package storage

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/pager"
)

// allotment is the pages that a write transaction or a vacuum has written, and that no version of the store holds yet.
// Its fields are guarded by the store's mu.
type allotment struct {
	pages pager.Set
	ring  *buffer.Ring
	// earlierFailure is the last failed sync before the first of the pages was written.
	earlierFailure *sqlerr.Error
}

// allot writes a blob to free pages, which stay in use until the allotment is released.
func (s *store) allot(a *allotment, data []byte, owner buffer.Owner) (pager.Blob, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.prepare(); err != nil {
		return pager.Blob{}, err
	}
	if !s.allotments[a] {
		s.sweep()
		s.allotments[a] = true
		a.earlierFailure = s.heap.Pager.LastSyncFailure()
	}
	if a.ring == nil {
		a.ring = s.heap.Pager.Pool.RingFor(a.pages.Pages())
	}
	blob, err := s.write(data, buffer.Access{Owner: owner, Ring: a.ring})
	a.pages = pager.NewSet(append(a.pages, blob.Extent()))
	return blob, err
}

// secure makes an allotment's pages durable, which they must be before a record refers to them. Commits go on meanwhile.
func (s *store) secure(a *allotment) error {
	if a == nil || a.pages == nil || s.journal == nil {
		return nil
	}
	if err := s.heap.Pager.Sync(); err != nil {
		return err
	}
	// A sync that failed for someone else may have lost these pages too, and this one would not say so.
	if failure := s.heap.Pager.LastSyncFailure(); failure != a.earlierFailure {
		return failure
	}
	return nil
}

// release ends an allotment. The pages that were committed are by now held by a version.
func (s *store) release(a *allotment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.allotments, a)
}

// storeFresh writes a blob for the write transaction.
func (s *store) storeFresh(data []byte, owner buffer.Owner) (pager.Blob, error) {
	if s.fresh == nil {
		s.fresh = &allotment{}
	}
	return s.allot(s.fresh, data, owner)
}

// releaseFresh ends the write transaction's allotment, and reports whether it had one.
func (s *store) releaseFresh() bool {
	if s.fresh == nil {
		return false
	}
	s.release(s.fresh)
	s.fresh = nil
	return true
}
