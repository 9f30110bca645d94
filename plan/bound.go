package plan

// RulesOut reports whether no value from a least to a greatest meets the bound,
// given how those two compare with the bound's value. It never rules out Distinct, which a NULL meets.
func (b Bound) RulesOut(least, greatest int) bool {
	switch b.Op {
	case Equal, NotDistinct:
		return least > 0 || greatest < 0
	case NotEqual:
		return least == 0 && greatest == 0
	case Less:
		return least >= 0
	case LessOrEqual:
		return least > 0
	case Greater:
		return greatest <= 0
	case GreaterOrEqual:
		return greatest < 0
	}
	return false
}
