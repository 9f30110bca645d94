package executor

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/plan/keyset"
)

// bandSearch holds, for each row of the batch at hand, the stretch of the index that meets its bounds.
type bandSearch struct {
	limits          [2][]*eval.Expr // for the bounds of the band's first and second value
	lows, highs     []int64
	froms, tos      []int32
	places, lengths []int32
	fetched         int64 // keeps the compiler from dropping the reads of fetch
}

// startBand reports false if it cannot compute the bounds.
func (s *search) startBand(probe *vector.Batch) bool {
	if s.band == nil && s.compileBounds() != nil {
		return false
	}
	b, x, n := s.band, s.table.index.band, probe.Len
	b.froms, b.tos = vector.Sized(b.froms, n), vector.Sized(b.tos, n)
	b.places, b.lengths = vector.Sized(b.places, n), vector.Sized(b.lengths, n)
	for row, id := range s.ids {
		b.froms[row], b.tos[row] = 0, 0
		if id != keyset.Missing {
			b.froms[row], b.tos[row] = x.starts[id], x.starts[id+1]
		}
	}
	b.confine(x.first, x.band.first.bounds, b.limits[0], probe)
	b.dropBelow(x.byFirst, s.ids)
	b.dropAbove(x.byFirst, s.ids)
	if x.second != nil {
		b.confine(x.second, x.band.second.bounds, b.limits[1], probe)
		b.dropBelow(x.reached, s.ids)
	}
	b.fetch(x)
	return true
}

func (s *search) compileBounds() error {
	b, band := &bandSearch{}, s.table.index.band.band
	for i, value := range []*boundedValue{band.first, band.second} {
		if value == nil {
			continue
		}
		for _, bound := range value.bounds {
			limit, err := eval.Compile(bound.limit, s.probeColumns, s.env)
			if err != nil {
				return err
			}
			b.limits[i] = append(b.limits[i], limit)
		}
	}
	s.band = b
	return nil
}

// confine sets lows and highs. It ignores a bound that fails, which is an error only if the condition computes it too.
func (b *bandSearch) confine(a *axis, bounds []bound, limits []*eval.Expr, probe *vector.Batch) {
	b.lows, b.highs = vector.Sized(b.lows, probe.Len), vector.Sized(b.highs, probe.Len)
	for row := range b.lows {
		b.lows[row], b.highs[row] = math.MinInt64, math.MaxInt64
	}
	for i, limit := range limits {
		if values, err := limit.Eval(probe); err == nil {
			a.confine(b.lows, b.highs, bounds[i], values)
		}
	}
}

func (b *bandSearch) dropBelow(runs *sortedRuns, ids []int32) {
	if slices.Max(b.lows) == math.MinInt64 {
		return
	}
	runs.find(ids, b.lows, false, b.places, b.lengths)
	for row, place := range b.places {
		b.froms[row] = min(max(b.froms[row], place), b.tos[row])
	}
}

func (b *bandSearch) dropAbove(runs *sortedRuns, ids []int32) {
	if slices.Min(b.highs) == math.MaxInt64 {
		return
	}
	runs.find(ids, b.highs, true, b.places, b.lengths)
	for row, place := range b.places {
		b.tos[row] = max(min(b.tos[row], place), b.froms[row])
	}
}

// fetch brings the start of each stretch into the cache. In so short a loop the misses overlap.
func (b *bandSearch) fetch(x *bandIndex) {
	for _, from := range b.froms {
		if int(from) == len(x.members) {
			continue
		}
		b.fetched += int64(x.members[from])
		if x.second != nil {
			b.fetched += x.maxima[0][from]
		}
	}
}

func (s *search) inBand(row, most int, all []int32) []int32 {
	x, from, to := s.table.index.band, int(s.band.froms[row]), int(s.band.tos[row])
	mustSort := !x.inOrder && !s.anyOrder
	if mustSort {
		most = len(all)/widestShuffledBand + 1
	}
	rows := x.members[from:to]
	if x.second != nil {
		s.rows = x.appendReaching(s.rows[:0], from, to, s.band.lows[row], most)
		rows = s.rows
	}
	if !mustSort || len(rows) < 2 {
		return rows
	}
	if len(rows) >= most {
		return all
	}
	s.rows = append(s.rows[:0], rows...)
	slices.Sort(s.rows)
	return s.rows
}
