package live

import (
	"cmp"
	"errors"
	"slices"

	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/window/pattern"
)

// A shard has some of a tracker's keys, their settled rows, and a matcher. A tracker begins with one. When it first gets
// many rows at once it divides its keys between several, which from then on work on a large commit side by side.
//
// Only the goroutine that called the tracker touches its listener and its journal. The other shards send it what they have
// for those, and it takes that in shard by shard, so that no result depends on timing.
type shard struct {
	tracker *tracker
	env     *eval.Env
	held    *shelf
	keys    *keyTable
	stream  *pattern.Stream
	journal *journal // makes sections for the tracker's; nil if that has none
	handed  int64    // rows that the matcher has been given, which is the measure of its work

	// outbox is nil unless the shard is working on a goroutine of its own. That sets err before it closes it.
	outbox chan func() error
	err    error

	// The rest is storage that is used again and again.
	incoming []int32
	finder   keyFinder
	arrived  []keyNumber
	tickets  []ticket
	input    vector.Batch
	arrival  pattern.Arrival
}

const (
	// mostShards keeps a shard's part of a commit worth the waking of a thread.
	mostShards = 4
	// outboxSize is how many batches of matches, errors or sections a shard may be ahead of the tracker.
	outboxSize = 64
)

// addShards gives a tracker that has none so many shards. They share its memory.
func (t *tracker) addShards(count int) error {
	resources := t.resources
	resources.HeldBytes /= int64(count)
	for range count {
		s := &shard{tracker: t, env: t.newEnv(), held: newShelf(t.ready.Types(), resources)}
		s.held.codeTexts()
		var err error
		if s.stream, err = t.program.NewStream(s.env, s.emit, s.failed); err != nil {
			return err
		}
		s.keys = newKeyTable(resources.newSpace("the keys of a live pattern"), s.stream.DigestRanges())
		t.shards = append(t.shards, s)
	}
	return nil
}

func (r Resources) newSpace(purpose string) *spill.Space {
	return &spill.Space{Account: r.Memory.Account(purpose), Limit: r.HeldBytes, Dir: r.TempDir}
}

func (s *shard) close() {
	s.stream.Close()
	s.held.close()
	s.keys.free()
}

// shardOf returns the shard of the key with an ID. Its hash has no seed, so that every run gives matches in the same order.
func (t *tracker) shardOf(id []byte) *shard {
	if len(t.shards) == 1 {
		return t.shards[0]
	}
	return t.shards[uint64(codec.Checksum(id))*uint64(len(t.shards))>>32]
}

// divide replaces the only shard by several, if there are threads and keys for them.
func (t *tracker) divide() error {
	count := min(t.resources.Threads, mostShards)
	if len(t.shards) > 1 || count < 2 || len(t.keyPlaces) == 0 {
		return nil
	}
	old := t.shards[0]
	defer old.close()
	t.shards = nil
	if err := t.addShards(count); err != nil {
		return err
	}
	// The journal has these rows already.
	journal := t.journal
	t.journal = nil
	defer func() { t.journal = journal }()
	return old.inBlocks(old.keys.openKeys(), old.allRows, func(keys []keyNumber, rows *vector.Batch) error {
		if err := t.distribute(rows, nil); err != nil {
			return err
		}
		for _, n := range keys {
			id := old.keys.id(n)
			if err := t.shardOf(id).keys.adopt(id, old.keys.partition(n)); err != nil {
				return err
			}
		}
		return nil
	})
}

// hold appends each of the listed rows, or of all if the list is nil, to those of its key.
func (t *tracker) hold(rows *vector.Batch, listed []int32) error {
	if rows.Len >= limits.sharedRows {
		if err := t.divide(); err != nil {
			return err
		}
	}
	t.unmatched += rows.Len
	return t.distribute(rows, listed)
}

func (t *tracker) distribute(rows *vector.Batch, listed []int32) error {
	for _, s := range t.shards {
		s.incoming = s.incoming[:0]
		s.finder.reset()
	}
	for row := range rows.Len {
		if listed != nil {
			row = int(listed[row])
		}
		t.id = t.id[:0]
		for _, place := range t.keyPlaces {
			t.id = appendKey(t.id, rows.Cols[place], row)
		}
		s := t.shardOf(t.id)
		s.incoming = append(s.incoming, int32(row))
		s.finder.add(t.id)
	}
	return t.eachShard(rows.Len, func(s *shard) error { return s.hold(rows) })
}

// hold takes the incoming rows of a batch.
func (s *shard) hold(rows *vector.Batch) error {
	if len(s.incoming) == 0 {
		return nil
	}
	first, err := s.held.add(rows, s.incoming)
	if err != nil {
		return err
	}
	owners, err := s.finder.find(s.keys)
	if err != nil {
		return err
	}
	for row, n := range owners {
		if err := s.keys.hold(n, first+ticket(row)); err != nil {
			return err
		}
	}
	return errors.Join(s.saveSettled(s.held.since(first)), s.tidyHeld())
}

func (s *shard) tidyHeld() error { return s.held.tidy(s.keys.tickets, s.keys.len()) }

// eachShard calls work with every shard: all at once, if there are so many rows to work on that it pays.
func (t *tracker) eachShard(rows int, work func(*shard) error) (err error) {
	for i, s := range t.shards {
		s.joinJournal()
		if i > 0 && rows >= limits.sharedRows {
			s.outbox = make(chan func() error, outboxSize)
			go s.workAside(work)
		}
	}
	for _, s := range t.shards {
		if s.outbox == nil {
			err = unlessFailed(err, func() error { return work(s) })
			continue
		}
		for delivery := range s.outbox {
			err = unlessFailed(err, delivery)
		}
		s.outbox, err = nil, cmp.Or(err, s.err)
	}
	return err
}

func (s *shard) workAside(work func(*shard) error) {
	defer close(s.outbox)
	s.err = unlessFailed(nil, func() error { return work(s) })
}

// unlessFailed makes a step if there has been no error. A panic becomes one, since the other shards must be waited for.
func unlessFailed(earlier error, step func() error) (err error) {
	if earlier != nil {
		return earlier
	}
	defer sqlerr.Recover(&err)
	return step()
}

func (s *shard) joinJournal() {
	switch j := s.tracker.journal; {
	case j == nil:
		s.journal = nil
	case s.journal == nil:
		s.journal = &journal{source: j.source, divert: s.record}
	}
}

// record hands a section to the tracker's journal.
func (s *shard) record(section []byte) error {
	if s.outbox == nil {
		return s.tracker.journal.add(section)
	}
	copied := slices.Clone(section)
	s.outbox <- func() error { return s.tracker.journal.add(copied) }
	return nil
}

// emit hands matches to the tracker.
func (s *shard) emit(matches *vector.Batch) error {
	if s.outbox == nil {
		return s.tracker.emit(matches)
	}
	copied := matches.Clone()
	s.outbox <- func() error { return s.tracker.emit(copied) }
	return nil
}

// failed reports the error of an attempt.
func (s *shard) failed(partition int, err error) {
	t := s.tracker
	failure := t.withKey(err, pick(s.arrival.Rows.Cols, t.keyPlaces), int(s.arrival.Starts[partition]))
	if s.outbox == nil {
		t.listener.failed(failure)
		return
	}
	s.outbox <- func() error {
		t.listener.failed(failure)
		return nil
	}
}

// settledCounts returns how many keys are open, and how many rows they hold.
func (t *tracker) settledCounts() (keys, rows int) {
	for _, s := range t.shards {
		keys, rows = keys+s.keys.open, rows+s.held.rows
	}
	return keys, rows
}

// earliestAlarm returns a time before which no deadline comes.
func (t *tracker) earliestAlarm() instant {
	earliest := end
	for _, s := range t.shards {
		if at := s.keys.earliestAlarm(); at.before(earliest) {
			earliest = at
		}
	}
	return earliest
}
