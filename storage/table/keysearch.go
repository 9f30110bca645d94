package table

import (
	"cmp"
	"fmt"
	"slices"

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

// keyName names a key by the IDs of its columns, which outlast changes to the table.
func (t *Table) keyName(key catalog.Key) string {
	var name []byte
	for _, place := range key.Columns {
		name = fmt.Append(name, t.Def.Columns[place].ID, " ")
	}
	return string(name)
}

// keySearch looks for the live rows that have given keys.
type keySearch struct {
	name    string
	wanted  keyValues
	span    column.Summary // of the first column of wanted
	own     []int64        // if set, for each wanted key a row that does not count
	holders []int64

	reader        *blockReader // of the key's columns
	inRun, inPart []int32      // the wanted keys that passed a filter
	pairs         []keyPair
}

// keyPair is a wanted key and a row of a part that may have it.
type keyPair struct{ wanted, row int }

// holders returns, for each key, the ID of a live row that has it and is not the one in own, or NoRow.
func (t *Table) holders(key catalog.Key, wanted keyValues, own []int64) ([]int64, error) {
	groups, err := t.groups()
	if err != nil {
		return nil, err
	}
	s := keySearch{
		name: t.keyName(key), wanted: wanted, span: column.Summarize([][]*vector.Vector{wanted.columns[:1]})[0],
		own: own, holders: slices.Repeat([]int64{NoRow}, len(wanted.hashes)), reader: t.newBlockReader(key.Columns),
	}
	all := inOrder(len(s.holders))
	for run := range slices.Chunk(groups.all(), runGroups) {
		if err := s.searchRun(run, all); err != nil {
			return nil, err
		}
	}
	return s.holders, nil
}

// inRange reports whether a part's summary allows it to hold a wanted key.
func (s *keySearch) inRange(p *part) bool {
	if p.batch != nil && p.rows < minTailRows { // it is gone before summarising it would pay
		return true
	}
	a, b := &s.span, p.summary(s.reader.table.Def, s.reader.places[0])
	return !a.Known || !b.Known || column.Compare(a.Min, b.Max) <= 0 && column.Compare(b.Min, a.Max) <= 0
}

func (s *keySearch) searchRun(run []*group, wanted []int32) error {
	if len(run) == runGroups && !slices.ContainsFunc(run, func(g *group) bool { return g.tail != nil || !s.inRange(g.stored) }) {
		filter, err := s.runFilter(run)
		if err != nil {
			return err
		}
		s.inRun = filter.narrow(s.inRun, wanted, s.wanted.hashes)
		wanted = s.inRun
	}
	for _, g := range run {
		first := 0
		for _, p := range g.parts() {
			if len(wanted) > 0 && s.inRange(p) {
				if err := s.searchPart(g, p, first, wanted); err != nil {
					return err
				}
			}
			first += p.rows
		}
	}
	return nil
}

func (s *keySearch) searchPart(g *group, p *part, first int, wanted []int32) error {
	key, err := s.indexOf(p)
	if err != nil {
		return err
	}
	firstID := g.firstID() + int64(first)
	s.inPart, s.pairs = key.filter.narrow(s.inPart, wanted, s.wanted.hashes), s.pairs[:0]
	for _, i := range s.inPart {
		for row := range key.index.candidates(s.wanted.hashes[i]) {
			if !g.isDeleted(first+row) && (len(s.own) == 0 || s.own[i] != firstID+int64(row)) {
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
			s.holders[pair.wanted] = firstID + int64(pair.row)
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

func (s *keySearch) indexOf(p *part) (partKey, error) {
	return s.withKey(p, func(key *partKey) error {
		if key.index != nil {
			return nil
		}
		hashes, hasNull := make([]uint64, 0, p.rows), make([]bool, 0, p.rows)
		err := s.hashPart(p, func(k keyValues) { hashes, hasNull = append(hashes, k.hashes...), append(hasNull, k.hasNull...) })
		if err == nil {
			key.index, key.filter = newKeyIndex(hashes, hasNull), newKeyFilter(p.rows)
			key.filter.add(hashes)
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
		filter := newKeyFilter(rows)
		for _, g := range run {
			if err := s.hashPart(g.stored, func(k keyValues) { filter.add(k.hashes) }); err != nil {
				return err
			}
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
