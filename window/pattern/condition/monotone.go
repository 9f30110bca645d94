package condition

import (
	"slices"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
)

// FadesWithStart implements rpr.History. Leaving out a match's first rows can only lower a count, a maximum,
// or a sum of values that are not negative. So a test fades if it wants those to be high, and otherwise reads only the row.
func (h *History) FadesWithStart(v rpr.Variable, opens bool) bool {
	sameForAllStarts := func(t formula.Term) bool {
		// A row has the same label in every attempt only if the run begins the match.
		return opens || !slices.Contains(h.trackOf(t.At.Variable).members, false)
	}
	fades := func(m formula.Monomial) bool {
		if len(m.Factors) != 1 {
			return len(m.Factors) == 0
		}
		switch t := m.Factors[0]; t.Kind {
		case formula.Value:
			return t.IsCurrentRow()
		case formula.Count, formula.Distinct, formula.Maximum:
			return m.Coefficient > 0 && sameForAllStarts(t)
		case formula.Sum:
			return m.Coefficient > 0 && sameForAllStarts(t) && h.columns.get(t.Column).low >= 0
		}
		return false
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
