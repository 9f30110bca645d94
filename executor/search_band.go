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
	b.dropBelow(x.coordinates)
	b.dropAbove(x.coordinates)
	if x.second != nil {
		b.confine(x.second, x.band.second.bounds, b.limits[1], probe)
		b.dropBelow(x.reached)
	}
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

func (b *bandSearch) dropBelow(coordinates []int64) {
	if slices.Max(b.lows) > math.MinInt64 {
		countBelow(coordinates, b.froms, b.tos, b.lows, false, b.places, b.lengths)
		b.froms, b.places = b.places, b.froms
	}
}

func (b *bandSearch) dropAbove(coordinates []int64) {
	if slices.Min(b.highs) < math.MaxInt64 {
		countBelow(coordinates, b.froms, b.tos, b.highs, true, b.places, b.lengths)
		b.tos, b.places = b.places, b.tos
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
