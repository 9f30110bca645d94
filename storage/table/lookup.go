package table

import (
	"context"
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/vector"
)

// A scan whose bounds give values for the first columns of a key or an index reads only the rows that the groups' hash
// indexes name. They are candidates, as every row that bounds let through is: the filter above the scan tests them.

const (
	// mostLookupKeys bounds the combinations of the columns' lists of values.
	mostLookupKeys = 10_000
	// denseShare is the share of a part's rows, as 1 in so many, from which reading them all is cheaper than picking.
	denseShare = 16
)

// lookup is the values that a scan wants in the first columns of an index.
type lookup struct {
	name   string
	places []int
	values [][]vector.Value // for each place
	unique bool
}

// planLookup picks a whole key if the bounds give one, and otherwise the index of which they give the most columns.
func (t *Table) planLookup(bounds []rowsource.Bound) (best lookup) {
	if len(bounds) == 0 {
		return best
	}
	consider := func(name string, places []int, unique bool) {
		values := wantedValues(places, bounds)
		found := lookup{name: name, places: places[:len(values)], values: values, unique: unique && len(values) == len(places)}
		if !best.unique && (found.unique || len(found.places) > len(best.places)) {
			best = found
		}
	}
	for _, key := range t.Def.Keys {
		consider(key.Name, key.Columns, true)
	}
	for _, index := range t.Def.Indexes {
		consider(index.Name, index.Columns, false)
	}
	return best
}

// wantedValues returns the values that bounds allow in each of places, up to the first for which they list none.
func wantedValues(places []int, bounds []rowsource.Bound) (lists [][]vector.Value) {
	keys := 1
	for _, place := range places {
		var list []vector.Value
		for _, bound := range bounds {
			switch {
			case bound.Field != place:
			case bound.Op == compare.Equal:
				list = []vector.Value{bound.Value}
			case list == nil:
				list = bound.Among
			}
		}
		keys *= len(list)
		if keys == 0 || keys > mostLookupKeys {
			break
		}
		lists = append(lists, list)
	}
	return lists
}

// keys returns every combination of the values.
func (l lookup) keys() (keyValues, error) {
	total := 1
	for _, list := range l.values {
		total *= len(list)
	}
	columns, period := make([]*vector.Vector, len(l.values)), 1
	for i, list := range l.values {
		columns[i] = vector.New(list[0].Type)
		for row := range total {
			if err := columns[i].AppendValue(list[row/period%len(list)]); err != nil {
				return keyValues{}, err
			}
		}
		period *= len(list)
	}
	return hashKeys(columns), nil
}

// IndexFor returns the name of the key or index that a scan with these bounds uses, if any.
func (r *Relation) IndexFor(bounds []rowsource.Bound) string { return r.table.planLookup(bounds).name }

// lookUp returns a morsel for each group that has candidates.
func (r *Relation) lookUp(ctx context.Context, l lookup, bounds []rowsource.Bound) ([]morsel, error) {
	wanted, err := l.keys()
	if err != nil {
		return nil, err
	}
	var morsels []morsel
	s := r.table.newKeySearch(l.places, wanted)
	s.optional = true
	err = s.visit(r.groups, func(g *group, p *part, first int, keys []int32) error {
		if err := ctx.Err(); err != nil || p == g.stored && p.rulesOut(r.table.Def, bounds) {
			return err
		}
		rows, dense, err := s.candidates(p, first, keys)
		if err != nil || len(rows) == 0 && !dense {
			return err
		}
		if len(morsels) == 0 || morsels[len(morsels)-1].group != g {
			morsels = append(morsels, morsel{group: g, parts: g.parts(), picks: true})
		}
		m := &morsels[len(morsels)-1]
		m.picked, m.picks = append(m.picked, rows...), m.picks && !dense
		return nil
	})
	return morsels, err
}

// candidates returns, in order, the rows of a part that may have one of the keys, counted from first.
// Or it says that the part is to be read whole.
func (s *keySearch) candidates(p *part, first int, keys []int32) (rows []int32, dense bool, err error) {
	if p.shortLived() {
		for row := range p.rows {
			rows = append(rows, int32(first+row))
		}
		return rows, false, nil
	}
	key, err := s.indexOf(p)
	if key.index == nil {
		return nil, true, err
	}
	s.inPart = key.filter.narrow(s.inPart, keys, s.wanted.hashes)
	for _, i := range s.inPart {
		for row := range key.index.candidates(s.wanted.hashes[i]) {
			if len(rows) > p.rows/denseShare {
				return nil, true, nil
			}
			rows = append(rows, int32(first+row))
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows), false, nil
}

// skipToPicked passes over the blocks that have no picked row.
func (m *morsel) skipToPicked() {
	if len(m.picked) == 0 {
		m.parts = nil
	}
	for len(m.parts) > 0 {
		from, to := m.parts[0].blockSpan(m.block)
		if int(m.picked[0]) < m.first+to-from {
			return
		}
		m.advance(to - from)
	}
}

// takePicked appends to rows the places, counted from the present block's first row, of the live picked rows before end.
func (m *morsel) takePicked(rows []int32, end int) []int32 {
	for ; len(m.picked) > 0 && int(m.picked[0]) < end; m.picked = m.picked[1:] {
		if row := int(m.picked[0]); !m.group.isDeleted(row) {
			rows = append(rows, int32(row-m.first))
		}
	}
	return rows
}
