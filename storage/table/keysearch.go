package table

import (
	"cmp"
	"encoding/binary"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/column"
)

const (
	// NoRow is the ID of no row.
	NoRow = -1
	// runGroups is how many consecutive groups share a filter, so that keys in random order need not visit each.
	runGroups = 16
)

// partKey is what a part keeps to find one key's values. Each piece is built when a look-up first needs it.
// As parts never change, it is never wrong, and a rollback has nothing to undo.
type partKey struct {
	index  *keyIndex
	filter keyFilter

	// In the last part of a run of groups: the filter of them all, and the stamps of their blobs.
	runFilter keyFilter
	run       [runGroups]uint64
}

// indexBytes is the memory that the indexes and filters of all databases take.
var indexBytes atomic.Int64

// charge counts bytes for as long as the key is reachable.
func (key *partKey) charge(bytes int) {
	indexBytes.Add(int64(bytes))
	runtime.AddCleanup(key, func(bytes int64) { indexBytes.Add(-bytes) }, int64(bytes))
}

// keyName names a key by the IDs of its columns, which outlast changes to the table.
func (t *Table) keyName(places []int) string {
	var name []byte
	for _, place := range places {
		name = binary.AppendUvarint(name, uint64(t.Def.Columns[place].ID))
	}
	return string(name)
}

// keySearch looks for the rows that have given values in some columns.
type keySearch struct {
	name   string
	wanted keyValues
	span   column.Summary // of the first column of wanted
	// optional means that the caller can scan in place of an index, which is then not built beyond the heap's limit.
	optional bool

	reader        *blockReader // of the key's columns
	inRun, inPart []int32      // the wanted keys that passed a filter
	pairs         []keyPair
}

// keyPair is a wanted key and a row of a part that may have it.
type keyPair struct{ wanted, row int }

func (t *Table) newKeySearch(places []int, wanted keyValues) *keySearch {
	span := column.Summarize([][]*vector.Vector{wanted.columns[:1]})[0]
	return &keySearch{name: t.keyName(places), wanted: wanted, span: span, reader: t.newBlockReader(places)}
}

// holders returns, for each key, the ID of a live row that has it and is not the one in own, or NoRow. own may be empty.
func (t *Table) holders(key catalog.Key, wanted keyValues, own []int64) ([]int64, error) {
	groups, err := t.groups()
	if err != nil {
		return nil, err
	}
	s, holders := t.newKeySearch(key.Columns, wanted), slices.Repeat([]int64{NoRow}, len(wanted.hashes))
	err = s.visit(groups.all(), func(g *group, p *part, first int, keys []int32) error {
		return s.searchPart(g, p, first, keys, func(key int, id int64) {
			if len(own) == 0 || own[key] != id {
				holders[key] = id
			}
		})
	})
	return holders, err
}

// shortLived reports whether a part is gone before summarising or indexing it would pay.
func (p *part) shortLived() bool { return p.batch != nil && p.rows < minTailRows }

// inRange reports whether a part's summary allows it to hold a wanted key.
func (s *keySearch) inRange(p *part) bool {
	if p.shortLived() {
		return true
	}
	a, b := &s.span, p.summary(s.reader.table.Def, s.reader.places[0])
	return !a.Known || !b.Known || column.Compare(a.Min, b.Max) <= 0 && column.Compare(b.Min, a.Max) <= 0
}

// partVisitor gets a part, the place of its first row in its group, and the wanted keys that it may hold.
type partVisitor func(g *group, p *part, first int, keys []int32) error

// visit goes through the parts that may hold a wanted key, in order.
func (s *keySearch) visit(groups []*group, use partVisitor) error {
	all := inOrder(len(s.wanted.hashes))
	for run := range slices.Chunk(groups, runGroups) {
		if err := s.visitRun(run, all, use); err != nil {
			return err
		}
	}
	return nil
}

func (s *keySearch) visitRun(run []*group, keys []int32, use partVisitor) error {
	if len(run) == runGroups && !slices.ContainsFunc(run, func(g *group) bool { return g.tail != nil || !s.inRange(g.stored) }) {
		filter, err := s.runFilter(run)
		if err != nil {
			return err
		}
		if filter != nil {
			s.inRun = filter.narrow(s.inRun, keys, s.wanted.hashes)
			keys = s.inRun
		}
	}
	for _, g := range run {
		first := 0
		for _, p := range g.parts() {
			if len(keys) > 0 && s.inRange(p) {
				if err := use(g, p, first, keys); err != nil {
					return err
				}
			}
			first += p.rows
		}
	}
	return nil
}

// searchPart calls found with each of the keys that a live row of the part has, and that row's ID.
func (s *keySearch) searchPart(g *group, p *part, first int, keys []int32, found func(key int, id int64)) error {
	key, err := s.indexOf(p)
	if err != nil {
		return err
	}
	firstID := g.firstID() + int64(first)
	s.inPart, s.pairs = key.filter.narrow(s.inPart, keys, s.wanted.hashes), s.pairs[:0]
	for _, i := range s.inPart {
		for row := range key.index.candidates(s.wanted.hashes[i]) {
			if !g.isDeleted(first + row) {
				s.pairs = append(s.pairs, keyPair{int(i), row})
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
			found(pair.wanted, firstID+int64(pair.row))
		}
	}
	return nil
}

// withKey lets complete fill in what a part keeps for the key, and returns the outcome.
func (s *keySearch) withKey(p *part, complete func(*partKey) error) (partKey, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.keys == nil {
		p.keys = map[string]*partKey{}
	}
	key := p.keys[s.name]
	if key == nil {
		key = &partKey{}
		p.keys[s.name] = key
	}
	err := complete(key)
	return *key, err
}

func (s *keySearch) mayBuild() bool {
	return !s.optional || indexBytes.Load() < s.reader.table.heap.IndexLimit
}

func (s *keySearch) indexOf(p *part) (partKey, error) {
	return s.withKey(p, func(key *partKey) error {
		if key.index != nil || !s.mayBuild() {
			return nil
		}
		hashes, hasNull := make([]uint64, 0, p.rows), make([]bool, 0, p.rows)
		err := s.hashPart(p, func(k keyValues) { hashes, hasNull = append(hashes, k.hashes...), append(hasNull, k.hasNull...) })
		if err == nil {
			key.index, key.filter = newKeyIndex(hashes, hasNull), newKeyFilter(p.rows)
			key.filter.add(hashes)
			key.charge(4*len(key.index.starts) + 4*len(key.index.entries) + 8*len(key.filter))
		}
		return err
	})
}

func (s *keySearch) runFilter(run []*group) (keyFilter, error) {
	var stamps [runGroups]uint64
	rows := 0
	for i, g := range run {
		stamps[i], rows = g.stored.blob.Stamp, rows+g.rows
	}
	key, err := s.withKey(run[runGroups-1].stored, func(key *partKey) error {
		if key.runFilter != nil && key.run == stamps {
			return nil
		}
		if !s.mayBuild() {
			key.runFilter = nil
			return nil
		}
		filter := newKeyFilter(rows)
		for _, g := range run {
			if err := s.hashPart(g.stored, func(k keyValues) { filter.add(k.hashes) }); err != nil {
				return err
			}
		}
		if key.run == [runGroups]uint64{} { // a later filter only replaces the first
			key.charge(8 * len(filter))
		}
		key.runFilter, key.run = filter, stamps
		return nil
	})
	return key.runFilter, err
}

func (s *keySearch) hashPart(p *part, use func(keyValues)) error {
	for i := range p.blockEnds {
		block, err := s.reader.read(p, i)
		if err != nil {
			return err
		}
		use(hashKeys(block.Cols))
	}
	return nil
}
