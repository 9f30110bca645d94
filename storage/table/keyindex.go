package table

import (
	"math/bits"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/column"
)

// keyIndex finds rows by the hash of a key.
type keyIndex struct {
	shift   int      // leaves the bucket of a hash
	starts  []uint32 // of each bucket in entries
	entries []uint32 // a tag of the hash, then the row; in row order within a bucket
}

const tagMask = 1<<32 - GroupRows

// newKeyIndex indexes at most GroupRows hashes, except those of the rows that absent marks.
func newKeyIndex(hashes []uint64, absent []bool) *keyIndex {
	bucketBits := bits.Len(uint(len(hashes)) / 4)
	x := &keyIndex{shift: 64 - bucketBits, starts: make([]uint32, 1<<bucketBits+1)}
	for row, hash := range hashes {
		x.starts[hash>>x.shift] += uint32(vector.BoolLane(!absent[row]))
	}
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.entries = make([]uint32, x.starts[len(x.starts)-1])
	for row, hash := range slices.Backward(hashes) {
		if start := &x.starts[hash>>x.shift]; !absent[row] {
			*start--
			x.entries[*start] = uint32(hash)&tagMask | uint32(row)
		}
	}
	return x
}

// candidates yields the rows that may have the hash, in order.
func (x *keyIndex) candidates(hash uint64) func(yield func(row int) bool) {
	return func(yield func(row int) bool) {
		bucket := hash >> x.shift
		for _, entry := range x.entries[x.starts[bucket]:x.starts[bucket+1]] {
			if (entry^uint32(hash))&tagMask == 0 && !yield(int(entry%GroupRows)) {
				return
			}
		}
	}
}

// keyFilter is a Bloom filter that sets four bits of one word for each hash, and has at least 16 bits for each.
// It turns away all but about one in 200 absent keys with one load and no branch, where an index takes two and several.
type keyFilter []uint64

func newKeyFilter(keys int) keyFilter { return make(keyFilter, 1<<bits.Len(uint(keys-1)/4)) }

func (f keyFilter) place(hash uint64) (word *uint64, mask uint64) {
	return &f[hash>>32&uint64(len(f)-1)], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

func (f keyFilter) add(hashes []uint64) {
	for _, hash := range hashes {
		word, mask := f.place(hash)
		*word |= mask
	}
}

// narrow returns, in the storage of passed, those of places whose hashes may have been added.
func (f keyFilter) narrow(passed, places []int32, hashes []uint64) []int32 {
	passed, n := vector.Sized(passed, len(places)), int64(0)
	for _, place := range places {
		word, mask := f.place(hashes[place])
		passed[n] = place
		n += vector.BoolLane(*word&mask == mask)
	}
	return passed[:n]
}

// keyValues is the key's columns for some rows.
type keyValues struct {
	columns []*vector.Vector
	hashes  []uint64
	hasNull []bool
}

func hashKeys(columns []*vector.Vector) keyValues {
	k := keyValues{columns: columns, hashes: make([]uint64, columns[0].Len()), hasNull: make([]bool, columns[0].Len())}
	for _, v := range columns {
		column.MixHashes(k.hashes, v)
		for row, null := range v.Nulls {
			k.hasNull[row] = k.hasNull[row] || null
		}
	}
	return k
}

func (k keyValues) equal(row int, other []*vector.Vector, otherRow int) bool {
	for i, v := range k.columns {
		if vector.Compare(v, row, other[i], otherRow) != 0 {
			return false
		}
	}
	return true
}

// firstRepeat returns the first row whose key an earlier row has, or the number of rows.
func (k keyValues) firstRepeat() int {
	if len(k.hashes) == 1 {
		return 1
	}
	index := newKeyIndex(k.hashes, k.hasNull)
	for row, hash := range k.hashes {
		for earlier := range index.candidates(hash) {
			if earlier >= row || k.hasNull[row] {
				break
			}
			if k.equal(row, k.columns, earlier) {
				return row
			}
		}
	}
	return len(k.hashes)
}
