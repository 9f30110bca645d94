package live

import (
	"container/heap"
	"encoding/binary"
	"slices"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/window/pattern"
)

// key is what is remembered of one partition.
type key struct {
	rows     []ticket // settled, in order
	seen     int32    // how many of rows the matcher has searched or skimmed; zero if it must search, whatever is new
	saved    int32    // how many of rows the journal has, or -1 if it does not know the key
	slot     int32    // its place in the deadlines, or -1
	place    int32    // in the list of all keys
	queued   bool     // it is in the list of keys to search
	id       keyID
	cursor   pattern.Cursor
	deadline instant // when to search again even without a new row
}

// keyID holds what appendKey gave. Most are short, and a word is found in a map much sooner than a string.
type keyID struct {
	short uint64 // up to seven bytes, and in the top byte their number
	long  string
}

const shortBytes = 7

func shortID(id []byte) uint64 {
	var word [8]byte
	copy(word[:], id)
	word[shortBytes] = byte(len(id))
	return binary.LittleEndian.Uint64(word[:])
}

func (id keyID) write(w *codec.Writer) {
	if id.long != "" {
		w.Text(id.long)
		return
	}
	size := int(id.short >> (8 * shortBytes))
	w.Count(size)
	w.Bytes = binary.LittleEndian.AppendUint64(w.Bytes, id.short)[:len(w.Bytes)+size]
}

// keyTable holds the keys that have state, and knows which of them must be searched.
type keyTable struct {
	all       []*key
	short     map[uint64]*key
	long      map[string]*key
	deadlines deadlineQueue
	queue     []*key // to be searched
	spare     []*key // forgotten ones, to be used again
}

func newKeyTable() keyTable { return keyTable{short: map[uint64]*key{}, long: map[string]*key{}} }

// mostSpares bounds the memory that forgotten keys keep, and spareRows that of each.
const (
	mostSpares = 16384
	spareRows  = 16
)

// get returns the key with an ID, which it adds if need be.
func (t *keyTable) get(id []byte) *key {
	if len(id) <= shortBytes {
		short := shortID(id)
		k := t.short[short]
		if k == nil {
			k = t.add(keyID{short: short})
			t.short[short] = k
		}
		return k
	}
	k := t.long[string(id)]
	if k == nil {
		k = t.add(keyID{long: string(id)})
		t.long[k.id.long] = k
	}
	return k
}

func (t *keyTable) add(id keyID) (k *key) {
	if n := len(t.spare); n > 0 {
		k, t.spare = t.spare[n-1], t.spare[:n-1]
	} else {
		k = &key{}
	}
	*k = key{id: id, rows: k.rows[:0], deadline: end, slot: -1, saved: -1, place: int32(len(t.all))}
	t.all = append(t.all, k)
	return k
}

func (t *keyTable) forget(k *key) {
	t.setDeadline(k, end)
	if k.id.long != "" {
		delete(t.long, k.id.long)
	} else {
		delete(t.short, k.id.short)
	}
	last := len(t.all) - 1
	moved := t.all[last]
	t.all[k.place], moved.place = moved, k.place
	t.all = slices.Delete(t.all, last, last+1)
	if len(t.spare) < mostSpares && cap(k.rows) <= spareRows {
		t.spare = append(t.spare, k)
	}
}

func (t *keyTable) enqueue(k *key) {
	if !k.queued {
		k.queued = true
		t.queue = append(t.queue, k)
	}
}

// enqueueDue adds the keys whose deadline the watermark has reached.
func (t *keyTable) enqueueDue(watermark instant) {
	for len(t.deadlines) > 0 && !watermark.before(t.deadlines[0].at) {
		k := t.deadlines[0].key
		t.setDeadline(k, end)
		k.seen = 0
		t.enqueue(k)
	}
}

// enqueueAll adds every key that holds a row.
func (t *keyTable) enqueueAll() {
	for _, k := range t.all {
		if len(k.rows) > 0 {
			k.seen = 0
			t.enqueue(k)
		}
	}
}

// setDeadline takes the end for none.
func (t *keyTable) setDeadline(k *key, at instant) {
	if at == k.deadline {
		return
	}
	k.deadline = at
	switch {
	case at == end:
		heap.Remove(&t.deadlines, int(k.slot))
	case k.slot < 0:
		heap.Push(&t.deadlines, k)
	default:
		t.deadlines[k.slot].at = at
		heap.Fix(&t.deadlines, int(k.slot))
	}
}

func (t *keyTable) earliestDeadline() instant {
	if len(t.deadlines) == 0 {
		return end
	}
	return t.deadlines[0].at
}

// tickets yields every ticket, key by key.
func (t *keyTable) tickets(yield func(*ticket) bool) {
	for _, k := range t.all {
		for i := range k.rows {
			if !yield(&k.rows[i]) {
				return
			}
		}
	}
}

// deadlineQueue is a heap with the earliest deadline first. It has its own copies of them, so that comparing reads no key.
type deadlineQueue []deadline

type deadline struct {
	at  instant
	key *key
}

func (q deadlineQueue) Len() int           { return len(q) }
func (q deadlineQueue) Less(i, j int) bool { return q[i].at.before(q[j].at) }

func (q deadlineQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].key.slot, q[j].key.slot = int32(i), int32(j)
}

func (q *deadlineQueue) Push(item any) {
	k := item.(*key)
	k.slot = int32(len(*q))
	*q = append(*q, deadline{k.deadline, k})
}

func (q *deadlineQueue) Pop() any {
	last := len(*q) - 1
	(*q)[last].key.slot = -1
	*q = slices.Delete(*q, last, last+1)
	return nil
}

// appendKey appends bytes that are the same for two values exactly if PARTITION BY takes them for equal.
// Journals hold these bytes, so they must never change.
func appendKey(id []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(id, 0)
	}
	id = append(id, 1)
	switch t, lane := v.Type, v.Data[row]; {
	case t.OrdersAsInteger():
		return binary.AppendVarint(id, lane)
	case t.Array:
		from, to := vector.SpanBounds(lane)
		id = binary.AppendUvarint(id, uint64(to-from))
		for element := from; element < to; element++ {
			id = appendKey(id, v.Elems, element)
		}
		return id
	case t.IsFloat():
		return binary.AppendVarint(id, floatInstant(v.Floats()[row]).whole)
	case t.Kind == types.NumericKind:
		return append(decimal.At(v, row).Append(id, 0), ';')
	case t.Kind == types.IntervalKind:
		days, micros := vector.IntervalLength(v.High[row], lane)
		return binary.AppendVarint(binary.AppendVarint(id, days), micros)
	}
	start := len(id)
	id = v.AppendKey(id, row)
	var length [binary.MaxVarintLen64]byte
	return slices.Insert(id, start, binary.AppendUvarint(length[:0], uint64(len(id)-start))...)
}
