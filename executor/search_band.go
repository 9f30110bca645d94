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
	allComputed     bool            // no bound has failed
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
	b.allComputed = true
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
		values, err := limit.Eval(probe)
		if err != nil {
			b.allComputed = false
			continue
		}
		a.confine(b.lows, b.highs, bounds[i], values)
	}
	for row, low := range b.lows {
		if low > b.highs[row] {
			b.tos[row] = b.froms[row]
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

func (s *search) inBand(row, most int) []int32 {
	x, from, to := s.table.index.band, int(s.band.froms[row]), int(s.band.tos[row])
	mustSort := !x.inOrder && !s.anyOrder
	if mustSort {
		most = s.mostWorthSorting(row)
	}
	rows := x.members[from:to]
	if x.second != nil {
		s.rows = x.appendReaching(s.rows[:0], from, to, s.band.lows[row], most)
		rows = s.rows
	}
	switch {
	case !mustSort || len(rows) < 2:
		return rows
	case len(rows) >= most:
		return s.table.matches(s.ids, row)
	}
	return s.inTableOrder(rows)
}

// mostWorthSorting bounds the rows of a band that is out of order. If k of a key's n rows are in it, a caller that
// wants the first can expect to find it by testing n/k of them in order, which is soon less than sorting k.
func (s *search) mostWorthSorting(row int) int {
	if !s.firstOnly {
		return allCandidates
	}
	return leastSearchedCandidates + int(math.Sqrt(float64(len(s.table.matches(s.ids, row)))))
}

// inTableOrder sorts some rows of the table. If they are many it marks them in a bitmap, and reads that.
func (s *search) inTableOrder(rows []int32) []int32 {
	const wordsPerSortedRow = 8 // about as many are read in the time that sorting takes for a row
	words := vector.BitmapWords(s.table.rows.Len)
	if len(rows)*wordsPerSortedRow < words {
		s.rows = append(s.rows[:0], rows...)
		slices.Sort(s.rows)
		return s.rows
	}
	s.marks = vector.Sized(s.marks, words)
	clear(s.marks)
	for _, row := range rows {
		s.marks.Set(int(row))
	}
	s.rows = s.marks.AppendRows(s.rows[:0])
	return s.rows
}
