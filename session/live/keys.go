package live

import (
	"cmp"

	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/window/pattern"
	"github.com/minidb/minidb/window/pattern/outlook"
)

// keyTable holds what is remembered of each partition. It is a few arrays without pointers, which cost the collector nothing
// and can go to disk. They only grow: a key with nothing to remember stays, blank, until compact copies the others.
type keyTable struct {
	space   *spill.Space
	keys    spill.Array[key]
	slots   spill.Array[slot] // a hash table of the keys, with linear probing, at most half full
	ids     pool[byte]
	lists   pool[int32]
	digests spill.Array[outlook.Range]
	ranges  int // in each key's digest
	alarms  alarmQueue

	queue []keyNumber // to be skimmed or searched
	open  int         // keys that are not blank
	// What the last compact left.
	keptKeys  int
	keptBytes int64
}

// keyNumber is a key's place in its table, until that is next compacted.
type keyNumber = int32

const noKey keyNumber = -1

type key struct {
	cursor   pattern.Cursor
	id       list // what appendKey gave
	rows     list // the tickets of its settled rows, in order
	waiting  list // see pattern.Partition
	queued   bool
	open     bool
	alarm    uint32  // tells its latest alarm from earlier ones
	deadline instant // when to search it even without a new row, or the end
}

func newKeyTable(space *spill.Space, ranges int) *keyTable {
	t := &keyTable{space: space, ranges: ranges}
	t.keys.Space, t.slots.Space, t.ids.Space, t.lists.Space, t.digests.Space, t.alarms.Space = space, space, space, space, space, space
	return t
}

func (t *keyTable) free() {
	t.keys.Free()
	t.slots.Free()
	t.ids.Free()
	t.lists.Free()
	t.digests.Free()
	t.alarms.Free()
}

func (t *keyTable) len() int { return len(t.keys.Items) }

// at returns a key, which is valid until the next is added.
func (t *keyTable) at(n keyNumber) *key { return &t.keys.Items[n] }

func (t *keyTable) id(n keyNumber) []byte { return t.ids.of(t.at(n).id) }

func (t *keyTable) rows(n keyNumber) []ticket { return t.lists.of(t.at(n).rows) }

func (t *keyTable) partition(n keyNumber) pattern.Partition {
	k := t.at(n)
	return pattern.Partition{Cursor: &k.cursor, Waiting: t.lists.of(k.waiting), Digest: t.digests.Items[int(n)*t.ranges:][:t.ranges]}
}

// hold gives a key a new row, and so queues it.
func (t *keyTable) hold(n keyNumber, row ticket) error {
	k := t.at(n)
	t.enqueue(n)
	t.setOpen(k, true)
	return t.lists.append(&k.rows, row)
}

// trim lets go of a key's first rows, and gives it new waiting ones.
func (t *keyTable) trim(n keyNumber, dropped int, waiting []int32) error {
	k := t.at(n)
	if dropped > 0 {
		rows := t.lists.of(k.rows)
		k.rows.len = int32(copy(rows, rows[dropped:]))
	}
	t.setOpen(k, k.rows.len > 0 || !k.cursor.IsZero())
	return t.lists.set(&k.waiting, waiting)
}

// adopt gives a key the progress that it had in another table. Its rows have come before.
func (t *keyTable) adopt(id []byte, progress pattern.Partition) error {
	n, err := t.find(id)
	if err != nil {
		return err
	}
	t.at(n).cursor = *progress.Cursor
	if t.at(n).rows.len > 0 {
		t.wake(n) // to find its deadline and its digest
	}
	return t.trim(n, 0, progress.Waiting)
}

func (t *keyTable) openKeys() (open []keyNumber) {
	for n := range keyNumber(t.len()) {
		if t.at(n).open {
			open = append(open, n)
		}
	}
	return open
}

func (t *keyTable) setOpen(k *key, open bool) {
	t.open += int(vector.BoolLane(open) - vector.BoolLane(k.open))
	k.open = open
}

func (t *keyTable) enqueue(n keyNumber) {
	if k := t.at(n); !k.queued {
		k.queued = true
		t.queue = append(t.queue, n)
	}
}

// orderQueue puts a long queue in the order in which its keys lie in memory, which the processor can then read ahead.
func (t *keyTable) orderQueue() {
	const leastShare = 8
	if len(t.queue) < max(t.len()/leastShare, limits.sharedRows) {
		return
	}
	t.queue = t.queue[:0]
	for n := range keyNumber(t.len()) {
		if t.at(n).queued {
			t.queue = append(t.queue, n)
		}
	}
}

// wake makes sure that the next search has a key.
func (t *keyTable) wake(n keyNumber) {
	t.at(n).cursor.Wake()
	t.enqueue(n)
}

// wakeAll wakes every key that holds a row.
func (t *keyTable) wakeAll() {
	for n := range keyNumber(t.len()) {
		if t.at(n).rows.len > 0 {
			t.wake(n)
		}
	}
}

// tickets yields every ticket, key by key.
func (t *keyTable) tickets(yield func(*ticket) bool) {
	for n := range keyNumber(t.len()) {
		rows := t.rows(n)
		for i := range rows {
			if !yield(&rows[i]) {
				return
			}
		}
	}
}

func (t *keyTable) bytes() int64 {
	return t.keys.Bytes() + t.ids.Bytes() + t.lists.Bytes() + t.digests.Bytes() + t.alarms.Bytes()
}

// compact copies the open keys to new arrays, if the old have doubled or most of their keys have gone blank. No key may be queued.
func (t *keyTable) compact() error {
	hasShrunk := t.open < t.keptKeys/4 && t.keptBytes > limits.spareKeyBytes
	if !hasShrunk && t.bytes() <= 2*t.keptBytes+limits.spareKeyBytes {
		return nil
	}
	old := *t
	defer old.free()
	*t = *newKeyTable(old.space, old.ranges)
	// Without room to spare, the very next key would copy them all again.
	room := 2 * old.open
	if err := cmp.Or(t.keys.Reserve(room), t.digests.Reserve(room*t.ranges)); err != nil {
		return err
	}
	for n := range keyNumber(old.len()) {
		if !old.at(n).open {
			continue
		}
		if err := t.copyKey(&old, n); err != nil {
			return err
		}
	}
	t.keptKeys, t.keptBytes = t.len(), t.bytes()
	return nil
}

func (t *keyTable) copyKey(from *keyTable, theirs keyNumber) error {
	old, oldState := from.at(theirs), from.partition(theirs)
	n, err := t.find(from.id(theirs))
	if err != nil {
		return err
	}
	k := t.at(n)
	k.cursor = old.cursor
	copy(t.partition(n).Digest, oldState.Digest)
	t.setOpen(k, true)
	return cmp.Or(t.lists.set(&k.rows, from.rows(theirs)), t.lists.set(&k.waiting, oldState.Waiting), t.setDeadline(n, old.deadline))
}
