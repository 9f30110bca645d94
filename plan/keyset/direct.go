package keyset

import (
	"math"
	"math/bits"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
)

// directIndex is an array with an entry for each combination of words within ranges.
type directIndex struct {
	ranges []wordRange
	ids    []int32 // plus one, so that zero is empty
}

type wordRange struct {
	least int64
	size  uint64
}

// smallIndex is a number of entries that costs next to nothing.
const smallIndex = 1 << 8

// directLimit returns the most entries worth allocating. An entry takes a quarter of a hashed key's bytes
// and a small part of its time, so a sparse array still wins; but it must be cleared, so few rows get a small one.
func (s *Set) directLimit() uint64 {
	const cached, perKey = 1 << 18, 16
	return uint64(max(smallIndex, min(perKey*s.rowsSeen, max(cached, perKey*s.count))))
}

// places returns a lane and an offset whose difference is each row's entry, or out of range.
func (d *directIndex) places(lanes [][]int64, p *Prober) (lane []int64, offset int64) {
	if len(lanes) == 1 {
		return lanes[0], d.ranges[0].least
	}
	p.scratch = vector.Sized(p.scratch, len(lanes[0]))
	places := p.scratch
	clear(places)
	for i, lane := range lanes {
		r := d.ranges[i]
		for row, word := range lane[:len(places)] {
			at := word - r.least
			outside := -vector.BoolLane(uint64(at) >= r.size) | places[row]>>63
			places[row] = (places[row]*int64(r.size) + at) | outside
		}
	}
	return places, 0
}

func (d *directIndex) find(lanes [][]int64, p *Prober) {
	lane, offset := d.places(lanes, p)
	ids, entries := p.ids[:len(lane)], d.ids
	for row, word := range lane {
		id := int32(Missing)
		if at := uint64(word - offset); at < uint64(len(entries)) {
			id = entries[at] - 1
		}
		ids[row] = id
	}
}

// insertDirect reports false if the keys outgrew the array. Some may have been added by then.
func (s *Set) insertDirect(lanes [][]int64, p *Prober) bool {
	if s.direct.ids != nil && s.insertInRange(lanes, p) {
		return true
	}
	return s.mayIndex && s.tryDirect(lanes, s.directLimit()) && s.insertInRange(lanes, p)
}

// insertInRange stops at the first key that is out of range.
func (s *Set) insertInRange(lanes [][]int64, p *Prober) bool {
	lane, offset := s.direct.places(lanes, p)
	ids, entries, before := p.ids[:len(lane)], s.direct.ids, len(s.added)
	s.added = slices.Grow(s.added, len(lane))
	added, count, done := s.added, int32(s.count), true
	for row, word := range lane {
		at := uint64(word - offset)
		if at >= uint64(len(entries)) {
			done = false
			break
		}
		id := entries[at]
		if id == 0 {
			count++
			id, entries[at] = count, count
			added = added[:len(added)+1]
			added[len(added)-1] = int32(row)
		}
		ids[row] = id - 1
	}
	s.added, s.count = added, int(count)
	s.store(lanes, s.added[before:])
	return done
}

// tryDirect indexes the stored keys by an array that also has room for lanes, if one has at most limit entries.
func (s *Set) tryDirect(lanes [][]int64, limit uint64) bool {
	ranges, entries := make([]wordRange, len(lanes)), uint64(1)
	for i, lane := range lanes {
		ranges[i] = s.rangeOf(i, lane)
		overflow, product := bits.Mul64(entries, ranges[i].size)
		entries = product
		if overflow != 0 || entries == 0 || entries > limit {
			return false
		}
	}
	s.dropIndex()
	s.direct = directIndex{ranges, allocateZeroed[int32](int(entries))}
	for id := range s.count {
		var at uint64
		for i, word := range s.words[id*s.stride:][:s.stride] {
			at = at*ranges[i].size + uint64(word-ranges[i].least)
		}
		s.direct.ids[at] = int32(id + 1)
	}
	return true
}

// rangeOf returns a range for one word of the stored keys and of lane. Its size is zero if it is too large to tell.
// A range that has been outgrown at least doubles, so that rebuilding takes linear time in all.
func (s *Set) rangeOf(word int, lane []int64) wordRange {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, w := range lane {
		least, greatest = min(least, w), max(greatest, w)
	}
	if s.direct.ids == nil {
		for at := word; at < len(s.words); at += s.stride {
			least, greatest = min(least, s.words[at]), max(greatest, s.words[at])
		}
		return wordRange{least, uint64(greatest-least) + 1}
	}
	old := s.direct.ranges[word]
	last := old.least + int64(old.size-1)
	// Where these wrap round, the other operand wins.
	if least < old.least {
		least = min(least, old.least-int64(old.size))
	}
	if greatest > last {
		greatest = max(greatest, last+int64(old.size))
	}
	least, greatest = min(least, old.least), max(greatest, last)
	return wordRange{least, uint64(greatest-least) + 1}
}
