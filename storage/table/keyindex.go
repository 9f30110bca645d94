package table

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/minidb/minidb/internal/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/column"
)

// NoRow is the ID of no row.
const NoRow = -1

// keyIndex finds rows by the hash of a key. Each part has its own, built when a look-up first falls within the
// part's range. As a part never changes, its index is never wrong, and a rollback has nothing to undo.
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

// keyName names a key by the IDs of its columns, which outlast changes to the table.
func (t *Table) keyName(key catalog.Key) string {
	var name []byte
	for _, place := range key.Columns {
		name = fmt.Append(name, t.Def.Columns[place].ID, " ")
	}
	return string(name)
}

// index returns the part's index of the reader's columns.
func (p *part) index(name string, reader *blockReader) (*keyIndex, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if index := p.indexes[name]; index != nil {
		return index, nil
	}
	hashes, hasNull := make([]uint64, 0, p.rows), make([]bool, 0, p.rows)
	for i := range p.blockEnds {
		block, err := reader.read(p, i)
		if err != nil {
			return nil, err
		}
		k := hashKeys(block.Cols)
		hashes, hasNull = append(hashes, k.hashes...), append(hasNull, k.hasNull...)
	}
	if p.indexes == nil {
		p.indexes = map[string]*keyIndex{}
	}
	p.indexes[name] = newKeyIndex(hashes, hasNull)
	return p.indexes[name], nil
}

// keySearch looks for the live rows that have given keys.
type keySearch struct {
	name    string
	wanted  keyValues
	own     []int64 // if set, for each wanted key a row that does not count
	holders []int64
	reader  *blockReader
	pairs   []keyPair
}

// keyPair is a wanted key and a row of a part that may have it.
type keyPair struct{ wanted, row int }

// holders returns, for each key, the ID of a live row that has it and is not the one in own, or NoRow.
func (t *Table) holders(key catalog.Key, wanted keyValues, own []int64) ([]int64, error) {
	groups, err := t.groups()
	if err != nil {
		return nil, err
	}
	s := keySearch{name: t.keyName(key), wanted: wanted, own: own, reader: t.newBlockReader(key.Columns)}
	s.holders = slices.Repeat([]int64{NoRow}, len(wanted.hashes))
	span := &column.Summarize([][]*vector.Vector{wanted.columns[:1]})[0]
	for _, g := range groups.all() {
		first := 0
		for _, p := range g.parts() {
			// A small batch of the tail is gone before summarising it would pay.
			if p.rows < minTailRows && p.batch != nil || overlap(span, p.summary(t.Def, key.Columns[0])) {
				if err := s.searchPart(g, p, first); err != nil {
					return nil, err
				}
			}
			first += p.rows
		}
	}
	return s.holders, nil
}

func overlap(a, b *column.Summary) bool {
	return !a.Known || !b.Known || column.Compare(a.Min, b.Max) <= 0 && column.Compare(b.Min, a.Max) <= 0
}

func (s *keySearch) searchPart(g *group, p *part, first int) error {
	index, err := p.index(s.name, s.reader)
	if err != nil {
		return err
	}
	firstID := g.firstID() + int64(first)
	s.pairs = s.pairs[:0]
	for wanted, hash := range s.wanted.hashes {
		for row := range index.candidates(hash) {
			if !g.isDeleted(first+row) && (s.own == nil || s.own[wanted] != firstID+int64(row)) {
				s.pairs = append(s.pairs, keyPair{wanted, row})
			}
		}
	}
	slices.SortFunc(s.pairs, func(a, b keyPair) int { return cmp.Compare(a.row, b.row) })
	for _, pair := range s.pairs {
		block, row, err := s.reader.readRow(p, pair.row)
		if err != nil {
			return err
		}
		if s.wanted.equal(pair.wanted, block.Cols, row) {
			s.holders[pair.wanted] = firstID + int64(pair.row)
		}
	}
	return nil
}
