package rpr

import "math/bits"

// bitmap has a bit for each row or position, and a spare word at its end so that a window may begin at any of them.
// Position p is the place before row p.
type bitmap []uint64

func (b bitmap) has(at int) bool { return b[at>>6]>>(at&63)&1 != 0 }

func (b bitmap) set(at int) { b[at>>6] |= 1 << (at & 63) }

func (b bitmap) unset(at int) { b[at>>6] &^= 1 << (at & 63) }

// window returns the 64 bits from at on.
func (b bitmap) window(at int) uint64 {
	word, shift := at>>6, uint(at)&63
	return b[word]>>shift | b[word+1]<<1<<(63-shift)
}

// next returns the first set bit from at on, or end if there is none before end.
func (b bitmap) next(at, end int) int {
	for at < end {
		if word := b[at>>6] >> (at & 63); word != 0 {
			return min(at+bits.TrailingZeros64(word), end)
		}
		at = at | 63 + 1
	}
	return end
}

// setFirst sets the first n bits and clears the others.
func (b bitmap) setFirst(n int) {
	for i := range n >> 6 {
		b[i] = ^uint64(0)
	}
	clear(b[n>>6:])
	b[n>>6] = 1<<(n&63) - 1
}

func unite(dst, src bitmap) {
	for i, word := range src {
		dst[i] |= word
	}
}

func intersect(a, b bitmap) bool {
	for i, word := range a {
		if word&b[i] != 0 {
			return true
		}
	}
	return false
}

// slab hands out bitmaps of one length from storage that serves block after block.
type slab struct {
	words   int
	bitmaps []bitmap
	used    int
}

func (s *slab) reset(rows int) { s.words, s.used = rows>>6+2, 0 }

// take returns a bitmap with arbitrary contents.
func (s *slab) take() bitmap {
	if s.used == len(s.bitmaps) {
		s.bitmaps = append(s.bitmaps, nil)
	}
	if cap(s.bitmaps[s.used]) < s.words {
		s.bitmaps[s.used] = make(bitmap, s.words)
	}
	s.used++
	return s.bitmaps[s.used-1][:s.words]
}

func (s *slab) footprint() int64 { return 8 * int64(s.used) * int64(s.words) }
