package condition

import (
	"slices"

	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// resumer is the method of two pointers, for a comparison that would otherwise scan.
//
// Leaving out an aggregate's first rows can only lower a maximum or a count. So if max(price) - price first exceeds 3 at row 900
// for the attempt at row 1, it does so no sooner for the attempt at row 2, whose search can begin at row 900.
type resumer struct {
	history *History
	operand *comparison
	terms   []resumedTerm
	// harder is the outcome that gets harder to reach as the aggregates begin later.
	harder bool
	// from and to bound the rows that are known not to have that outcome.
	from, to int
	// mayBeNull is set if a row that passed can fail later on, because an aggregate has lost all its values.
	mayBeNull bool
}

type resumedTerm struct {
	track   *track
	partial bool // the run gives it only some of its rows
	first   int  // the row at which it began when last asked
}

// resumed returns a resumer of a comparison if its aggregates all move one way, and else the comparison.
func (b *binder) resumed(c *comparison, group []formula.Split) finder {
	h := b.history
	r := &resumer{history: h, operand: c}
	var rises, falls, partial bool
	for _, split := range group {
		for _, m := range split.Polynomial {
			if len(m.Factors) == 0 || len(m.Factors) == 1 && m.Factors[0].IsCurrentRow() {
				continue
			}
			t := m.Factors[0]
			if len(m.Factors) > 1 || !h.shrinksWithRows(t) {
				return c
			}
			track := h.trackOf(t.At.Variable)
			share := b.step.Cover(track.members).Run
			if share == formula.NoRows {
				return c
			}
			r.terms = append(r.terms, resumedTerm{track: track, partial: share == formula.SomeRows})
			rises, falls = rises || m.Coefficient > 0, falls || m.Coefficient < 0
			partial = partial || share == formula.SomeRows
			r.mayBeNull = r.mayBeNull || h.extentOf(t).mayBeNull
		}
	}
	r.harder = rises
	r.mayBeNull = r.mayBeNull && falls
	if rises == falls || r.mayBeNull && partial {
		return c
	}
	return r
}

func (s *resumer) find(r rowindex.Range, pass bool) int {
	if pass != s.harder || r.Backward || r.From >= r.To || !s.locate() {
		return s.operand.find(r, pass)
	}
	if r.From < s.from || r.From > s.to {
		s.from, s.to = r.From, r.From
	}
	// An aggregate that has a value keeps one as the run grows, so the first row tells for all.
	if s.mayBeNull && s.to > r.From && s.operand.find(r.Through(r.From), pass) != rowindex.NoRow {
		return r.From
	}
	for size := firstWindow; s.to < r.To; size *= 4 {
		near, _ := r.Since(s.to).Cut(size)
		if row := s.operand.find(near, pass); row != rowindex.NoRow {
			s.to = row
			return row
		}
		s.to = near.To
	}
	return rowindex.NoRow
}

// locate reports whether each aggregate covers consecutive rows. It forgets what is known if one begins sooner than it did.
func (s *resumer) locate() bool {
	end := s.history.end
	scattered := func(t resumedTerm) bool {
		return t.track.count > 0 && (t.partial || end-t.track.consecutiveSince(end) < t.track.count)
	}
	if slices.ContainsFunc(s.terms, scattered) {
		return false
	}
	for i := range s.terms {
		t := &s.terms[i]
		first := end - t.track.count
		if first < t.first {
			s.from, s.to = 0, 0
		}
		t.first = first
	}
	return true
}
