// Package keyset numbers the distinct keys of a stream of rows. It is not supported API.
//
// It is the table behind grouping, hash joins and IN. Each column of a key is first reduced to one word, by interning
// where a value is longer. While the words span small ranges they index an array; otherwise they are hashed.
// Keys are equal as in GROUP BY: NULL equals NULL.
package keyset

import (
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var directKeys = shortcut.Register("direct_keys")

// Missing is the number of a key that is not in a set.
const Missing = -1

// MaxLen is the most keys that a caller may put in a set, which leaves room for any last batch.
const MaxLen = 1 << 30

// Set numbers keys from zero, in order of first appearance. It does not give the keys back.
type Set struct {
	columns []column
	// Once a NULL has been inserted, each key ends in words that hold a NULL flag for each column.
	nullable bool
	stride   int     // words in a key
	words    []int64 // key after key
	count    int
	rowsSeen int

	mayIndex bool
	retryAt  int // the rows seen at which a hashed set next asks whether an array would do
	direct   directIndex
	slots    slots // nil while direct is in use

	inserter Prober
	added    []int32
}

// New returns an empty set of keys whose columns have the given types.
func New(columns []types.Type, disabled shortcut.Set) *Set {
	s := &Set{columns: make([]column, len(columns)), stride: len(columns), mayIndex: !disabled.Has(directKeys)}
	for i, t := range columns {
		s.columns[i].typ = t
	}
	s.inserter.init(s, interning)
	return s
}

// Len returns the number of keys.
func (s *Set) Len() int { return s.count }

// Footprint returns the bytes held.
func (s *Set) Footprint() int64 {
	size := int64(8*cap(s.words) + 8*cap(s.slots) + 4*cap(s.direct.ids))
	for i := range s.columns {
		size += s.columns[i].interned.footprint()
	}
	return size
}

// Insert returns the number of the key of each of n rows, and the rows that brought a new key, in order.
// Both are valid until the next call.
func (s *Set) Insert(columns []*vector.Vector, n int) (ids, added []int32) {
	p := &s.inserter
	p.ids, s.added = vector.Sized(p.ids, n), s.added[:0]
	if n == 0 || len(columns) == 0 {
		clear(p.ids)
		if n > 0 && s.count == 0 {
			s.count, s.added = 1, append(s.added, 0)
		}
		return p.ids, s.added
	}
	s.rowsSeen += n
	if !s.nullable && hasNulls(columns) {
		s.addNullFlags()
	}
	lanes := p.encode(columns, n)
	if s.slots != nil && s.mayIndex && s.rowsSeen >= s.retryAt {
		s.retryAt = 2 * s.rowsSeen
		s.tryDirect(lanes, s.directLimit())
	}
	if s.slots == nil && !s.insertDirect(lanes, p) {
		s.retryAt = 2 * s.rowsSeen
		s.rehash()
	}
	if s.slots != nil {
		s.insertHashed(lanes, p)
	}
	return p.ids, s.added
}

func hasNulls(columns []*vector.Vector) bool {
	for _, v := range columns {
		if v.HasNulls() {
			return true
		}
	}
	return false
}

func (s *Set) addNullFlags() {
	old, oldStride := s.words, s.stride
	s.nullable, s.stride = true, s.stride+vector.BitmapWords(len(s.columns))
	s.words = allocateZeroed[int64](s.count * s.stride)
	for id := range s.count {
		copy(s.words[id*s.stride:], old[id*oldStride:][:oldStride])
	}
	recycle(old)
	s.dropIndex()
}

// store appends the keys of the listed rows.
func (s *Set) store(lanes [][]int64, added []int32) {
	first := len(s.words)
	s.words = withRoom(s.words, len(added)*s.stride)[:first+len(added)*s.stride]
	for i, lane := range lanes {
		at := first + i
		for _, row := range added {
			s.words[at] = lane[row]
			at += s.stride
		}
	}
}

// Prober looks keys up for one goroutine. It is valid while its set does not change.
type Prober struct {
	set     *Set
	coders  []coder
	lanes   [][]int64
	flags   [][]int64
	scratch []int64
	ids     []int32
	touched uint64 // keeps the compiler from dropping loads that only warm the cache
}

// NewProber returns a prober. Any number may be in use at once.
func (s *Set) NewProber() *Prober {
	p := &Prober{}
	p.init(s, finding)
	return p
}

func (p *Prober) init(s *Set, mode codingMode) {
	p.set, p.coders = s, make([]coder, len(s.columns))
	for i := range p.coders {
		p.coders[i] = coder{column: &s.columns[i], mode: mode}
	}
}

// Find returns the number of the key of each of n rows, or Missing. The result is the caller's to change until the next call.
func (p *Prober) Find(columns []*vector.Vector, n int) []int32 {
	s := p.set
	p.ids = vector.Sized(p.ids, n)
	switch {
	case s.count == 0 || len(columns) == 0 || n == 0:
		for row := range p.ids {
			p.ids[row] = int32(s.count - 1)
		}
		return p.ids
	case s.slots == nil:
		s.direct.find(p.encode(columns, n), p)
	default:
		s.findHashed(p.encode(columns, n), p)
	}
	if !s.nullable {
		for _, v := range columns {
			MarkMissing(p.ids, v.Nulls)
		}
	}
	return p.ids
}

// MarkMissing sets to Missing the numbers of the rows that are flagged.
func MarkMissing(ids []int32, flags []bool) {
	for row, flag := range flags {
		ids[row] |= -int32(vector.BoolLane(flag))
	}
}

// encode returns a lane for each word of the keys.
func (p *Prober) encode(columns []*vector.Vector, n int) [][]int64 {
	p.lanes = p.lanes[:0]
	for i, v := range columns {
		p.lanes = append(p.lanes, p.coders[i].encode(v))
	}
	if !p.set.nullable {
		return p.lanes
	}
	if p.flags == nil {
		p.flags = make([][]int64, vector.BitmapWords(len(columns)))
	}
	for i := range p.flags {
		p.flags[i] = vector.Sized(p.flags[i], n)
		clear(p.flags[i])
	}
	for i, v := range columns {
		flags := p.flags[i>>6]
		for row, null := range v.Nulls {
			flags[row] |= vector.BoolLane(null) << (i & 63)
		}
	}
	p.lanes = append(p.lanes, p.flags...)
	return p.lanes
}

// Hasher spreads keys evenly, the same way in every process. It belongs to one goroutine.
type Hasher struct {
	coders []coder
	seed   uint64
	hashes []uint64
}

// NewHasher returns a hasher for keys of the given types. Different seeds give unrelated hashes.
func NewHasher(columns []types.Type, seed int) *Hasher {
	h := &Hasher{coders: make([]coder, len(columns)), seed: mix(0, int64(seed)+1)}
	for i, t := range columns {
		h.coders[i] = coder{column: &column{typ: t, hasFiller: true}, mode: digesting}
	}
	return h
}

// Hash returns a hash for each of n rows, valid until the next call. Its upper bits are the best.
func (h *Hasher) Hash(columns []*vector.Vector, n int) []uint64 {
	h.hashes = vector.Sized(h.hashes, n)
	for row := range h.hashes {
		h.hashes[row] = h.seed
	}
	for i, v := range columns {
		for row, word := range h.coders[i].encode(v) {
			h.hashes[row] = mix(h.hashes[row], word)
		}
	}
	return h.hashes
}
