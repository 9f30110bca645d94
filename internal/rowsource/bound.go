package rowsource

import "github.com/minidb/minidb/internal/value/compare"

// RulesOut reports whether no value from a least to a greatest meets the bound,
// given how those two compare with the bound's value. It never rules out Distinct, which a NULL meets.
func (b Bound) RulesOut(least, greatest int) bool {
	switch b.Op {
	case compare.Equal, compare.NotDistinct:
		return least > 0 || greatest < 0
	case compare.NotEqual:
		return least == 0 && greatest == 0
	case compare.Less:
		return least >= 0
	case compare.LessOrEqual:
		return least > 0
	case compare.Greater:
		return greatest <= 0
	case compare.GreaterOrEqual:
		return greatest < 0
	}
	return false
}
