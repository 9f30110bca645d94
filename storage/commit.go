package storage

import (
	"cmp"
	"sync"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/wal"
)

// Commits share syncs. A transaction hands its version to the queue and lets the next writer in, which builds on
// that version while it is on its way to the disk. The commits that arrive during one sync form a group. Its first member
// writes one record for them all: the difference between the last durable version and the group's newest.
// Only then is that version published, and are the members acknowledged.
//
// A commit does everything that could fail for reasons of its own, such as writing its pages, before it joins a group.

// largeCommitBytes is the size of the new rows from which a commit gets a record of its own.
// If the disk has no room for it, the small commits round it still succeed.
const largeCommitBytes = 64 << 10

// commitGroup is the commits that one record makes durable.
type commitGroup struct {
	version *version // of the last member
	done    chan struct{}
	err     error // set before done is closed
}

// wait returns once the group is durable or has failed. A nil group is durable.
func (g *commitGroup) wait() error {
	if g == nil {
		return nil
	}
	<-g.done
	return g.err
}

// commitQueue holds the groups that are not yet durable. Their members keep their versions pinned.
type commitQueue struct {
	mu        sync.Mutex
	writing   *commitGroup
	gathering *commitGroup // builds on writing, if there is one
}

// pinHead pins the version that the next writer builds on, and returns its group if it is not durable yet.
func (s *store) pinHead() (*version, *commitGroup) {
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	group := cmp.Or(s.queue.gathering, s.queue.writing)
	if group == nil {
		return s.snapshots.pinLatest(), nil
	}
	s.snapshots.pin(group.version)
	return group.version, group
}

// join adds v, which builds on the group before, to the gathering group. The first member leads: it must call flush.
func (q *commitQueue) join(v *version, before *commitGroup) (group *commitGroup, leads bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if before != nil && before.err != nil {
		return nil, false, before.err
	}
	leads = q.gathering == nil
	if leads {
		q.gathering = &commitGroup{done: make(chan struct{})}
	}
	q.gathering.version = v
	return q.gathering, leads, nil
}

// beginWrite closes a group to new members. It returns false if the group has failed along with the one before.
func (q *commitQueue) beginWrite(group *commitGroup) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.gathering != group {
		return false
	}
	q.writing, q.gathering = group, nil
	return true
}

// endWrite wakes the members of the group that was written. If it failed, so does the next, which holds its changes.
func (q *commitQueue) endWrite(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err != nil && q.gathering != nil {
		q.gathering.err = err
		close(q.gathering.done)
		q.gathering = nil
	}
	q.writing.err = err
	close(q.writing.done)
	q.writing = nil
}

// flush makes a group durable and then visible.
func (s *store) flush(group *commitGroup) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.queue.beginWrite(group) {
		return
	}
	err := s.log(group.version)
	if err == nil {
		s.snapshots.publish(group.version)
	}
	s.queue.endWrite(err)
	if err == nil && s.journal != nil && s.journal.log.Size() >= checkpointLogBytes {
		_ = s.checkpointLocked(false) // a failure harms no commit, and the next tries again
	}
}

// log writes the record that leads from the latest version to v.
func (s *store) log(v *version) (err error) {
	defer sqlerr.Recover(&err) // the members must be woken whatever happens
	j := s.journal
	if err := s.prepare(); err != nil || j == nil {
		return err
	}
	record, err := v.appendCommit(j.record[:0], s.snapshots.newest())
	if err != nil {
		return err
	}
	if cap(record) <= wal.KeptBytes {
		j.record = record
	}
	if err := s.checkInPlace(); err != nil {
		return err
	}
	if !j.attached() {
		if err := s.switchHeader(newSalt(), false); err != nil {
			return err
		}
	}
	if err := j.log.Append(record); err != nil {
		return err
	}
	j.pages.WriteReceipt(j.saved.header.Salt, j.log.Records())
	return nil
}
