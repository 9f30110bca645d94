package executor

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// A condition such as "b.ts BETWEEN a.ts AND a.ts + 60" confines a column of the table to a band. Once a join has
// tested many pairs, it sorts each key's rows by that column, and tests only those in each probe row's band.
// The condition is still tested in full, and the rows keep their order, so only the time changes.
var bandJoins = shortcut.Register("band_joins")

const (
	// Sorting a row costs about as much as testing this many pairs.
	pairsPerSortedRow = 16
	// Fewer candidates are tested sooner than searched.
	leastBandCandidates = 16
	// A band that is out of row order must be sorted back, which pays only if it is under this part of the candidates.
	widestShuffledBand = 8
)

// band is a column of a join's table, and expressions of the probe row that bound it. Either may be missing.
type band struct {
	place        int // among the table's columns
	lower, upper plan.Expr
}

// findBand returns the first column that a condition bounds from both sides, or else from one, or nil.
func findBand(condition plan.Expr, columns []plan.Column, isProbe func([]plan.Column) bool) *band {
	var bands []*band
	note := func(column, bound plan.Expr, isUpper bool) {
		ref, ok := column.(*plan.ColumnRef)
		if !ok || placeOf(ref.Column, columns) < 0 || !isProbe(plan.ColumnsRead(bound)) || plan.IsVolatile(bound) || plan.HasSubquery(bound) {
			return
		}
		place := placeOf(ref.Column, columns)
		at := slices.IndexFunc(bands, func(b *band) bool { return b.place == place })
		if at < 0 {
			at, bands = len(bands), append(bands, &band{place: place})
		}
		if isUpper {
			bands[at].upper = bound
		} else {
			bands[at].lower = bound
		}
	}
	for _, conjunct := range plan.Conjuncts(condition) {
		if c, ok := conjunct.(*plan.Compare); ok && compare.Less <= c.Op && c.Op <= compare.GreaterOrEqual {
			note(c.Left, c.Right, c.Op <= compare.LessOrEqual)
			note(c.Right, c.Left, c.Op > compare.LessOrEqual)
		}
	}
	if len(bands) == 0 {
		return nil
	}
	return bands[max(0, slices.IndexFunc(bands, func(b *band) bool { return b.lower != nil && b.upper != nil }))]
}

// bandIndex is a table's members, sorted within each key by the column of a band. NULLs come last.
type bandIndex struct {
	pairs   atomic.Int64 // tested without it
	once    sync.Once
	members []int32
	inOrder bool // members is the table's own
}

// sortedMembers returns nil while sorting is not yet worth it, and otherwise notes that so many pairs will be tested.
func (t *joinTable) sortedMembers(place, pairs int, stopped func() error) []int32 {
	index := &t.band
	if threshold := int64(pairsPerSortedRow * t.rows.Len); index.pairs.Load() < threshold {
		index.pairs.Add(int64(pairs))
		return nil
	}
	index.once.Do(func() {
		var sorter order.Sorter
		column, values, byValue := t.rows.Cols[place], vector.New(t.rows.Cols[place].Type), order.Ascending(1)
		index.members, index.inOrder = slices.Clone(t.members), true
		for id := range t.keys.Len() {
			from, to := t.starts[id], t.starts[id+1]
			if to-from < leastBandCandidates {
				continue
			}
			values.Gather(column, t.members[from:to])
			rows, moved, err := sorter.SortUntil(stopped, []*vector.Vector{values}, values.Len(), byValue)
			if cmp.Or(err, stopped()) != nil {
				// The search goes on without an index, until it sees for itself that the statement has ended.
				index.members = nil
				return
			}
			if moved {
				for i, row := range rows {
					index.members[int(from)+i] = t.members[from+row]
				}
				index.inOrder = false
			}
		}
	})
	return index.members
}

// bandSearch narrows the candidates of one worker's probe rows.
type bandSearch struct {
	*band
	table   *joinTable
	stopped func() error
	exprs   [2]*eval.Expr
	probe   *vector.Batch // whose bounds have not been computed yet
	bounds  [2]*vector.Vector
	rows    []int32
}

// newBandSearch returns nil, which narrows nothing, if there is no band.
func newBandSearch(b *band, table *joinTable, probeColumns []plan.Column, env *eval.Env) (s *bandSearch, err error) {
	if b == nil || table.unique() || env.Disabled.Has(bandJoins) {
		return nil, nil
	}
	s = &bandSearch{stopped: env.Functions.Err, band: b, table: table}
	for i, bound := range []plan.Expr{b.lower, b.upper} {
		if bound != nil && err == nil {
			s.exprs[i], err = eval.Compile(bound, probeColumns, env)
		}
	}
	return s, err
}

func (s *bandSearch) start(probe *vector.Batch) {
	if s != nil {
		s.probe = probe
	}
}

// computeBounds drops a bound that fails, which is an error only if the condition gets as far as computing it.
func (s *bandSearch) computeBounds() {
	for i, expr := range s.exprs {
		if s.bounds[i] = nil; expr != nil {
			if v, err := expr.Eval(s.probe); err == nil {
				s.bounds[i] = v
			}
		}
	}
	s.probe = nil
}

// narrow takes the rows of the key with the given number, and returns those that may suit a probe row, in order.
// They are valid until the next call.
func (s *bandSearch) narrow(candidates []int32, id int32, row int) []int32 {
	if s == nil || len(candidates) < leastBandCandidates {
		return candidates
	}
	sorted := s.table.sortedMembers(s.place, len(candidates), s.stopped)
	if sorted == nil {
		return candidates
	}
	if s.probe != nil {
		s.computeBounds()
	}
	sorted = sorted[s.table.starts[id]:][:len(candidates)]
	column := s.table.rows.Cols[s.place]
	if lower := s.bounds[0]; lower != nil {
		sorted = sorted[sort.Search(len(sorted), func(i int) bool { return vector.Compare(column, int(sorted[i]), lower, row) >= 0 }):]
	}
	if upper := s.bounds[1]; upper != nil {
		sorted = sorted[:sort.Search(len(sorted), func(i int) bool { return vector.Compare(column, int(sorted[i]), upper, row) > 0 })]
	}
	switch {
	case s.table.band.inOrder:
		return sorted
	case len(sorted)*widestShuffledBand > len(candidates):
		return candidates
	}
	s.rows = append(s.rows[:0], sorted...)
	slices.Sort(s.rows)
	return s.rows
}
