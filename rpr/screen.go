package rpr

import "math/bits"

// In A GAP* B, where B reads A, each length of the gap ends in a test of B. The gap's rows make no difference to that test,
// so once one length has failed, the others are screened many at a time.

// screener returns the tested variable that must follow a run which the history ignores, if there is one.
func (s *search) screener(e *edge) (Variable, bool) {
	next := &s.edges[s.states[e.next].firstEdge]
	return next.variable, s.uses(Guards) && s.variables[e.variable].role == Plain &&
		next.kind == takeRows && next.last && next.min > 0 && s.variables[next.variable].role == Tested
}

// screen moves the end of a run from at towards bound, past the positions whose rows v would refuse.
func (s *search) screen(e *edge, v Variable, at, bound int) (int, error) {
	for {
		if s.fuel--; s.fuel < 0 {
			if err := s.refuel(); err != nil {
				return at, err
			}
		}
		var from, to int // a word's worth of positions that have rows, from one candidate to another
		if e.reluctant {
			from = s.firstCandidate(e, at, bound)
			to, at = s.lastCandidate(e, from, min(from+63, bound, s.limit-1)), from
		} else {
			to = s.lastCandidate(e, bound, min(at, s.limit-1))
			from, at = s.firstCandidate(e, max(to-63, bound), to), to
		}
		if from > to {
			return at, nil
		}
		switch passed := s.History.Screen(v, from, to+1-from); {
		case passed != 0 && e.reluctant:
			return from + bits.TrailingZeros64(passed), nil
		case passed != 0:
			return from + bits.Len64(passed) - 1, nil
		case e.reluctant:
			at = to + 1
		default:
			at = from - 1
		}
	}
}
