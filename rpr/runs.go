package rpr

import "math/bits"

// beginRun gives f the preferred number of rows for an edge, and reports whether any number is worth trying.
func (s *search) beginRun(e *edge, f *frame) (bool, error) {
	row := int(f.from)
	if e.min == 1 && e.max == 1 {
		return s.takeOne(e, f)
	}
	least := min(row+int(e.min), s.stop)
	most := min(s.variables[e.variable].runEnd(row), row+int(e.max), s.limit)
	if most < least {
		return false, nil
	}
	var moved bool
	var err error
	if e.reluctant {
		f.bound = int32(most)
		moved, err = s.lengthen(e, f, least)
	} else {
		f.bound = int32(least)
		moved, err = s.takeLongest(e, f, most)
	}
	if !moved {
		s.rewind(row)
	}
	return moved, err
}

func (s *search) takeOne(e *edge, f *frame) (bool, error) {
	row, to := int(f.from), int(f.from)+1
	f.to, f.bound = int32(to), int32(to)
	if to > s.limit || !s.variables[e.variable].accepts.has(row) || s.candidates(e, to>>6)>>(to&63)&1 == 0 {
		return false, nil
	}
	if !s.consults(e) {
		return true, nil
	}
	reached, err := s.consult(e, row, to)
	return reached == to && err == nil, err
}

// resizeRun gives f the next number of rows that is worth trying.
func (s *search) resizeRun(e *edge, f *frame) (moved bool, err error) {
	at := int(f.to) - 1
	if e.reluctant {
		at = int(f.to) + 1
		s.rewind(int(f.to))
	}
	if v, ok := s.screener(e); ok {
		s.rewind(int(f.from))
		if at, err = s.screen(e, v, at, int(f.bound)); err != nil {
			return false, err
		}
	}
	if e.reluctant {
		return s.lengthen(e, f, at)
	}
	return s.shorten(e, f, at), nil
}

func (s *search) takeLongest(e *edge, f *frame, most int) (bool, error) {
	if s.consults(e) {
		if most = s.lastCandidate(e, int(f.bound), most); most < int(f.bound) {
			return false, nil
		}
		var err error
		if most, err = s.consult(e, int(f.from), most); err != nil {
			return false, err
		}
	}
	return s.shorten(e, f, most), nil
}

func (s *search) shorten(e *edge, f *frame, most int) bool {
	to := s.lastCandidate(e, int(f.bound), most)
	if to < int(f.bound) {
		return false
	}
	f.to = int32(to)
	s.rewind(to)
	return true
}

func (s *search) lengthen(e *edge, f *frame, least int) (bool, error) {
	to := s.firstCandidate(e, least, int(f.bound))
	if to > int(f.bound) {
		return false, nil
	}
	if s.consults(e) {
		if reached, err := s.consult(e, int(f.to), to); reached < to || err != nil {
			return false, err
		}
	}
	f.to = int32(to)
	return true, nil
}

func (s *search) consults(e *edge) bool {
	role := s.variables[e.variable].role
	return role == Tested || role == Recorded && s.states[e.next].reads != 0
}

// consult offers rows to the history, and returns the first that it refuses.
func (s *search) consult(e *edge, from, to int) (int, error) {
	for from < to {
		offered := min(to, from+pollSteps)
		reached, err := s.History.Take(e.variable, from, offered)
		if err != nil {
			return from, testError{err}
		}
		if s.fuel -= reached - from; s.fuel < 0 {
			err = s.refuel()
		}
		if reached < offered || err != nil {
			return reached, err
		}
		from = reached
	}
	return to, nil
}

// candidates returns one word of the positions at which a run may end: its guard admits them, and none has failed.
func (s *search) candidates(e *edge, word int) uint64 {
	admitted := s.exits[e.leaf][word]
	if s.states[e.next].epoch != s.epoch {
		return admitted
	}
	return admitted &^ s.failedWord(e.next, word)
}

// lastCandidate returns the greatest candidate from least to most, or less than least.
func (s *search) lastCandidate(e *edge, least, most int) int {
	for at := most; at >= least; {
		if below := s.candidates(e, at>>6) << (63 - at&63); below != 0 {
			at -= bits.LeadingZeros64(below)
			s.noteBarren(e.next, max(at+1, least), most+1)
			return at
		}
		at = at&^63 - 1
		if known := s.barren(e.next); known.has(at) {
			at = int(known.from) - 1
		}
	}
	s.noteBarren(e.next, least, most+1)
	return least - 1
}

// firstCandidate returns the least candidate from least to most, or more than most.
func (s *search) firstCandidate(e *edge, least, most int) int {
	for at := least; at <= most; {
		if above := s.candidates(e, at>>6) >> (at & 63); above != 0 {
			at += bits.TrailingZeros64(above)
			s.noteBarren(e.next, least, min(at, most+1))
			return at
		}
		at = at | 63 + 1
		if known := s.barren(e.next); known.has(at) {
			at = int(known.to)
		}
	}
	s.noteBarren(e.next, least, most+1)
	return most + 1
}
