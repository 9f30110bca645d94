package live

import (
	"cmp"
	"container/heap"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/window/pattern"
)

// key is what is remembered of one partition.
type key struct {
	id       string   // see appendKey
	rows     []ticket // settled, in order
	cursor   pattern.Cursor
	deadline instant // when to search again even without a new row
	slot     int32   // its place in the deadlines, or -1
	saved    int32   // how many of rows the journal has, or -1 if it does not know the key
	seen     int32   // how many of rows the matcher has searched or skimmed; zero if it must search, whatever is new
	queued   bool    // it is in the list of keys to search
}

// keyTable holds the keys that have state, and knows which of them must be searched.
type keyTable struct {
	byID      map[string]*key
	deadlines deadlineQueue
	queue     []*key // to be searched
	spare     []*key // forgotten ones, to be used again
}

// mostSpares bounds the memory that forgotten keys keep, and spareRows that of each.
const (
	mostSpares = 16384
	spareRows  = 16
)

// get returns the key with an ID, which it adds if need be.
func (t *keyTable) get(id []byte) *key {
	k := t.byID[string(id)]
	if k != nil {
		return k
	}
	if n := len(t.spare); n > 0 {
		k, t.spare = t.spare[n-1], t.spare[:n-1]
	} else {
		k = &key{}
	}
	*k = key{id: string(id), rows: k.rows[:0], deadline: end, slot: -1, saved: -1}
	t.byID[k.id] = k
	return k
}

func (t *keyTable) forget(k *key) {
	t.setDeadline(k, end)
	delete(t.byID, k.id)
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
	for len(t.deadlines) > 0 && !watermark.before(t.deadlines[0].deadline) {
		k := t.deadlines[0]
		t.setDeadline(k, end)
		k.seen = 0
		t.enqueue(k)
	}
}

// enqueueAll adds every key that holds a row, in an order that does not depend on the map's.
func (t *keyTable) enqueueAll() {
	byDeadline := func(a, b *key) int { return cmp.Or(a.deadline.compare(b.deadline), cmp.Compare(a.id, b.id)) }
	for _, k := range slices.SortedFunc(maps.Values(t.byID), byDeadline) {
		if len(k.rows) > 0 {
			k.seen = 0
			t.enqueue(k)
		}
	}
}

// setDeadline takes the end for none.
func (t *keyTable) setDeadline(k *key, deadline instant) {
	if deadline == k.deadline {
		return
	}
	k.deadline = deadline
	switch {
	case deadline == end:
		heap.Remove(&t.deadlines, int(k.slot))
	case k.slot < 0:
		heap.Push(&t.deadlines, k)
	default:
		heap.Fix(&t.deadlines, int(k.slot))
	}
}

func (t *keyTable) earliestDeadline() instant {
	if len(t.deadlines) == 0 {
		return end
	}
	return t.deadlines[0].deadline
}

// tickets yields every ticket, key by key.
func (t *keyTable) tickets(yield func(*ticket) bool) {
	for _, k := range t.byID {
		for i := range k.rows {
			if !yield(&k.rows[i]) {
				return
			}
		}
	}
}

// deadlineQueue is a heap with the earliest deadline first.
type deadlineQueue []*key

func (q deadlineQueue) Len() int           { return len(q) }
func (q deadlineQueue) Less(i, j int) bool { return q[i].deadline.before(q[j].deadline) }

func (q deadlineQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].slot, q[j].slot = int32(i), int32(j)
}

func (q *deadlineQueue) Push(item any) {
	k := item.(*key)
	k.slot = int32(len(*q))
	*q = append(*q, k)
}

func (q *deadlineQueue) Pop() any {
	last := len(*q) - 1
	(*q)[last].slot = -1
	(*q)[last] = nil
	*q = (*q)[:last]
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
