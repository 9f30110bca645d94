package buffer

import (
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
)

// maxPinWait is the longest pause for a pin to be dropped when every buffer has one. The
// pauses double up to it. Pins last microseconds, so after that waiting on is no use.
const maxPinWait = 256 * time.Millisecond

// claim returns a buffer that holds no page and has only the caller's pin.
//
// If a dirty victim cannot be written, a writer gets the error. A reader goes on
// among the clean buffers, so that a full disk does not fail queries.
func (p *Pool) claim(s *shard, ring *Ring, writer bool) (bufferID, error) {
	home := int(s.turn.Add(1) % uint32(len(p.partitions)))
	if ring != nil {
		home = ring.localPartition(home)
	}
	var avoid state
	var writeErr error
	for pause := time.Microsecond; pause <= maxPinWait; {
		id, found := ring.reuse(avoid)
		if !found {
			id, found = p.takeFree(home, ring != nil)
			if found {
				return id, nil
			}
			id, found = p.takeVictim(home, avoid)
		}
		if !found {
			id, found = p.takeFree(home, false)
			if found {
				return id, nil
			}
			time.Sleep(pause)
			pause *= 2
			continue
		}
		evicted, err := p.evict(id)
		if evicted {
			return id, nil
		}
		if err != nil {
			if writer {
				return 0, err
			}
			avoid, writeErr = dirty, err
		}
	}
	if writeErr != nil {
		return 0, writeErr
	}
	return 0, sqlerr.New(sqlerr.InsufficientResources, "no unpinned buffers available").
		WithDetail("All %d buffers are in use.", p.Buffers()).
		WithHint("Raise shared_buffers, or lower threads.")
}

// takeFree looks for a free buffer in every partition, or in those of home's node, so
// that nothing is evicted while there is room.
func (p *Pool) takeFree(home int, local bool) (bufferID, bool) {
	step := 1
	if local {
		step = len(p.regions)
	}
	for i := 0; i < len(p.partitions); i += step {
		if id, found := p.partitions[(home+i)%len(p.partitions)].popFree(p); found {
			return id, true
		}
	}
	return 0, false
}

// takeVictim pins the choice of home's sweep, or of another's if home is all pinned.
func (p *Pool) takeVictim(home int, avoid state) (bufferID, bool) {
	for i := range p.partitions {
		if id, found := p.partitions[(home+i)%len(p.partitions)].sweep(p, avoid); found {
			return id, true
		}
	}
	return 0, false
}

// evict drops the page of a buffer that the caller has pinned, writing it back if it is
// dirty. If that fails or someone else has a pin, it drops the caller's pin instead.
func (p *Pool) evict(id bufferID) (evicted bool, err error) {
	d := p.descriptor(id)
	key := d.key()
	s := p.shardOf(key)
	s.mu.Lock()
	err = p.writeBack(s, key, id)
	evicted = err == nil && d.state().pins() == 1
	if evicted && d.state()&mapped != 0 {
		s.remove(key, id)
		p.partitionOf(id).evictions.Add(1)
	}
	s.mu.Unlock()
	if !evicted {
		p.unpin(id)
		return false, err
	}
	p.scrub(id)
	return true, nil
}

// writeBack cleans a buffer that the caller has pinned. The shard's lock must be held,
// and is let go during the write.
func (p *Pool) writeBack(s *shard, key pageKey, id bufferID) error {
	d := p.descriptor(id)
	for d.state()&writing != 0 {
		s.settled.Wait()
	}
	if d.state()&dirty == 0 {
		return nil
	}
	d.set(writing)
	s.mu.Unlock()
	file := p.file(key.file)
	err := file.write(key.page, p.block(id))
	s.mu.Lock()
	if err == nil {
		d.clear(dirty)
		file.markClean(key.page)
		p.partitionOf(id).writes.Add(1)
	}
	d.clear(writing)
	s.settled.Broadcast()
	return err
}
