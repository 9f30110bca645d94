package keyset

import "math/bits"

// slots is a hash table with linear probing, at most half full. A slot holds the upper half of a hash and a number
// plus one. Those bits also give its place, so growing reads no key.
type slots []uint64

const (
	tagMask = uint64(1<<32-1) << 32
	// Rows are looked up in chunks whose slots are first all loaded, so that their cache misses overlap.
	// A byte numbers the rows of one.
	chunkRows = 256
	// A table of fewer slots is in the cache anyway.
	cachedSlots = 1 << 14
)

func mix(hash uint64, word int64) uint64 {
	hash = (hash ^ uint64(word)) * 0x9e3779b97f4a7c15
	return (hash ^ hash>>32) * 0xd6e8feb86659fd93
}

func newSlots(keys int) slots { return allocateZeroed[uint64](1 << bits.Len(uint(2*max(keys, 4)-1))) }

func (t slots) hasRoom(keys int) bool { return 2*keys <= len(t) }

// shift turns a hash or a slot into its first place.
func (t slots) shift() uint { return uint(64-bits.TrailingZeros(uint(len(t)))) & 63 }

func slotOf(hash uint64, id int) uint64 { return hash&tagMask | uint64(id+1) }

func idOf(slot uint64) int32 { return int32(uint32(slot)) - 1 }

// put adds a slot whose key is known to be new.
func (t slots) put(slot uint64) {
	at := slot >> t.shift()
	for t[at] != 0 {
		at = (at + 1) & uint64(len(t)-1)
	}
	t[at] = slot
}

// withRoom returns a table that can take the given number of keys.
func (t slots) withRoom(keys int) slots {
	if t.hasRoom(keys) {
		return t
	}
	grown := newSlots(keys)
	// Whether a slot is full cannot be predicted, so the full ones are first packed together without a branch.
	full := 0
	for _, slot := range t {
		t[full] = slot
		full += int((slot | -slot) >> 63)
	}
	for _, slot := range t[:full] {
		grown.put(slot)
	}
	recycle(t)
	return grown
}

func (s *Set) rehash() {
	s.dropIndex()
	s.slots = newSlots(s.count)
	for id := range s.count {
		var hash uint64
		for _, word := range s.words[id*s.stride:][:s.stride] {
			hash = mix(hash, word)
		}
		s.slots.put(slotOf(hash, id))
	}
}

// hashLanes hashes the rows from first on.
func hashLanes(hashes []uint64, lanes [][]int64, first int) {
	clear(hashes)
	for _, lane := range lanes {
		for i, word := range lane[first:][:len(hashes)] {
			hashes[i] = mix(hashes[i], word)
		}
	}
}

// hashChunk is hashLanes that also warms the cache for those rows.
func (s *Set) hashChunk(lanes [][]int64, first int, hashes []uint64, p *Prober) {
	hashLanes(hashes, lanes, first)
	if len(s.slots) < cachedSlots || s.count == 0 {
		return
	}
	table, shift, touched := s.slots, s.slots.shift(), uint64(0)
	var candidates [chunkRows]uint64
	for i, hash := range hashes {
		candidates[i] = table[hash>>shift]
	}
	for i, hash := range hashes {
		id := int(idOf(candidates[i]))
		if candidates[i]&tagMask != hash&tagMask {
			id = 0
		}
		touched += uint64(s.words[max(id, 0)*s.stride])
	}
	p.touched += touched
}

// seek returns the number of a row's key, or Missing and the empty slot where it belongs.
func (s *Set) seek(lanes [][]int64, row int, hash uint64, shift uint) (id int32, at uint64) {
	table := s.slots
	for at = hash >> (shift & 63); ; at = (at + 1) & uint64(len(table)-1) {
		slot := table[at]
		if slot == 0 {
			return Missing, at
		}
		if (slot^hash)&tagMask == 0 && s.hasKey(idOf(slot), lanes, row) {
			return idOf(slot), at
		}
	}
}

func (s *Set) hasKey(id int32, lanes [][]int64, row int) bool {
	key := s.words[int(id)*len(lanes):]
	for i, lane := range lanes {
		if key[i] != lane[row] {
			return false
		}
	}
	return true
}

func (s *Set) findHashed(lanes [][]int64, p *Prober) {
	var buffer [chunkRows]uint64
	shift := s.slots.shift()
	for first := 0; first < len(p.ids); first += chunkRows {
		hashes := buffer[:min(chunkRows, len(p.ids)-first)]
		s.hashChunk(lanes, first, hashes, p)
		for i, hash := range hashes {
			p.ids[first+i], _ = s.seek(lanes, first+i, hash, shift)
		}
	}
}

func (s *Set) insertHashed(lanes [][]int64, p *Prober) {
	var buffer [chunkRows]uint64
	for first := 0; first < len(p.ids); first += chunkRows {
		hashes := buffer[:min(chunkRows, len(p.ids)-first)]
		s.slots = s.slots.withRoom(s.count + len(hashes))
		s.words = withRoom(s.words, len(hashes)*s.stride)
		s.hashChunk(lanes, first, hashes, p)
		shift := s.slots.shift()
		for i, hash := range hashes {
			row := first + i
			id, at := s.seek(lanes, row, hash, shift)
			if id == Missing {
				id, s.slots[at] = int32(s.count), slotOf(hash, s.count)
				s.count++
				s.added = append(s.added, int32(row))
				for _, lane := range lanes {
					s.words = append(s.words, lane[row])
				}
			}
			p.ids[row] = id
		}
	}
}
