package keyset

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// internTable numbers strings of bytes from zero.
type internTable struct {
	slots slots
	ends  []int64 // of each string in bytes, after a leading zero
	bytes []byte
}

var internSeed = maphash.MakeSeed()

func (t *internTable) footprint() int64 { return int64(8*cap(t.slots) + 8*cap(t.ends) + cap(t.bytes)) }

func (t *internTable) find(text []byte, hash uint64) int64 {
	if t.slots == nil {
		return Missing
	}
	for at := hash >> t.slots.shift(); ; at = (at + 1) & uint64(len(t.slots)-1) {
		slot := t.slots[at]
		if slot == 0 {
			return Missing
		}
		if id := idOf(slot); (slot^hash)&tagMask == 0 && bytes.Equal(t.bytes[t.ends[id]:t.ends[id+1]], text) {
			return int64(id)
		}
	}
}

func (t *internTable) add(text []byte, hash uint64) int64 {
	if t.ends == nil {
		t.ends = append(withRoom(t.ends, 1), 0)
	}
	if len(t.bytes)+len(text) > cap(t.bytes) {
		t.bytes = slices.Grow(t.bytes, len(t.bytes)+len(text))
	}
	id := len(t.ends) - 1
	t.bytes = append(t.bytes, text...)
	t.ends = append(withRoom(t.ends, 1), int64(len(t.bytes)))
	t.slots = t.slots.withRoom(id + 1)
	t.slots.put(slotOf(hash, id))
	return int64(id)
}

// touch loads the first slot of each hash, so that their cache misses overlap.
func (t *internTable) touch(hashes []uint64) (touched uint64) {
	if len(t.slots) >= cachedSlots {
		shift := t.slots.shift()
		for _, hash := range hashes {
			touched += t.slots[hash>>shift]
		}
	}
	return touched
}
