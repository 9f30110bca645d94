package condition

import (
	"slices"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
)

// shrinksWithRows reports whether leaving rows out can only lower a term: a count, a maximum, or a sum of values that are not negative.
func (h *History) shrinksWithRows(t formula.Term) bool {
	switch t.Kind {
	case formula.Count, formula.Distinct, formula.Maximum:
		return true
	case formula.Sum:
		return h.columns.get(t.Column).low >= 0
	}
	return false
}

// FadesWithStart implements rpr.History. A test fades if it wants terms to be high that shrink with their rows,
// and otherwise reads only the row.
func (h *History) FadesWithStart(v rpr.Variable, opens bool) bool {
	sameForAllStarts := func(t formula.Term) bool {
		// A row has the same label in every attempt only if the run begins the match.
		return opens || !slices.Contains(h.trackOf(t.At.Variable).members, false)
	}
	fades := func(m formula.Monomial) bool {
		if len(m.Factors) != 1 {
			return len(m.Factors) == 0
		}
		t := m.Factors[0]
		return t.IsCurrentRow() || m.Coefficient > 0 && h.shrinksWithRows(t) && sameForAllStarts(t)
	}
	var holds func(f *formula.Formula) bool
	holds = func(f *formula.Formula) bool {
		switch f.Op {
		case formula.And, formula.Or:
			return !slices.ContainsFunc(f.Operands, func(part *formula.Formula) bool { return !holds(part) })
		case formula.Positive:
			return !slices.ContainsFunc(f.Inequality.Polynomial, func(m formula.Monomial) bool { return !fades(m) })
		}
		return f.Op == formula.Rows
	}
	return h.Roles[v] == rpr.Indexed && holds(h.variables[v].test.Passes)
}

// Dominates implements rpr.History. It holds if each test reads the rows of the two only through terms that have v's,
// that shrink without them, and that it wants to be high.
func (h *History) Dominates(v, other rpr.Variable) bool {
	differs := func(t formula.Term) bool {
		return t.Kind != formula.MatchNumber && h.trackOf(t.At.Variable).members[v] != h.trackOf(t.At.Variable).members[other]
	}
	mayGain := func(m formula.Monomial, wantsHigh bool) bool {
		if !slices.ContainsFunc(m.Factors, differs) {
			return false
		}
		t := m.Factors[0]
		loses := wantsHigh && len(m.Factors) == 1 && m.Coefficient > 0 && h.shrinksWithRows(t) && h.trackOf(t.At.Variable).members[v]
		return !loses
	}
	var mayPass func(f *formula.Formula, wantsHigh bool) bool
	mayPass = func(f *formula.Formula, wantsHigh bool) bool {
		if f.Op == formula.Positive {
			return slices.ContainsFunc(f.Inequality.Polynomial, func(m formula.Monomial) bool { return mayGain(m, wantsHigh) })
		}
		wantsHigh = wantsHigh && (f.Op == formula.And || f.Op == formula.Or)
		return slices.ContainsFunc(f.Operands, func(part *formula.Formula) bool { return mayPass(part, wantsHigh) })
	}
	for tested, variable := range h.variables {
		if h.Roles[tested] == rpr.Tested || mayPass(variable.test.Passes, true) {
			return false
		}
	}
	return true
}
