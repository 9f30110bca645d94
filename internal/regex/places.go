package regex

import "math/bits"

// placeSet is a set of places in a text, none before its origin. It takes a bit for each up to the last that it holds.
type placeSet struct {
	origin int
	words  []uint64
}

func (s *placeSet) reset(origin int) { s.origin, s.words = origin, s.words[:0] }

func (s *placeSet) add(place int) {
	bit := place - s.origin
	if missing := bit/64 + 1 - len(s.words); missing > 0 {
		s.words = append(s.words, make([]uint64, missing)...)
	}
	s.words[bit/64] |= 1 << (bit & 63)
}

func (s *placeSet) has(place int) bool {
	bit := place - s.origin
	return bit/64 < len(s.words) && s.words[bit/64]>>(bit&63)&1 != 0
}

// next returns the first member at or after a place, or -1.
func (s *placeSet) next(place int) int {
	for bit := place - s.origin; bit/64 < len(s.words); bit = bit&^63 + 64 {
		if rest := s.words[bit/64] >> (bit & 63); rest != 0 {
			return s.origin + bit + bits.TrailingZeros64(rest)
		}
	}
	return -1
}
