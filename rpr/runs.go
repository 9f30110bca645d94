package rpr

// A run is all the rows of one quantified variable, taken in one step. Its bitmap and its test tell how far it can go.
// Where it should end is asked of what follows (exits.go), so that lengths which cannot lead to a match are never tried.
//
// In `entry wait*? gain`, with gain AS price > entry.price, the run of wait goes straight to the first higher price.
// In `peak under+ back` the run of under goes as far as it can, and gives rows back straight to the last that passes back.

// takeOne takes the row of an edge that has no quantifier.
func (s *search) takeOne(e *edge, f *frame) (bool, error) {
	row, to := int(f.from), int(f.from)+1
	f.to = int32(to)
	if s.open && row >= s.judged(e.variable) {
		return false, s.await(e, row)
	}
	if to > s.limit || !s.rows.variables[e.variable].accepts.has(row) || s.exitWord(e, to>>6)>>(to&63)&1 == 0 {
		return false, nil
	}
	if s.passed == (passedRow{e, row}) {
		s.add(e, row, to)
	} else if reached, err := s.take(e, row, to); reached < to || err != nil {
		return false, err
	}
	if e.leaf.gapIn != nil {
		s.closeGap(e.leaf)
	}
	return true, nil
}

// closeGap is called when an alternative of a gapped loop has taken a row. If the first alternative wins,
// the gap before it need never take that row instead. That spares (same_card | other)*? all subsets of the card's rows.
func (s *search) closeGap(taker *node) {
	choice := taker.gapIn
	if !s.rows.variables[choice.variable].firstWins || taker.variable == choice.items[len(choice.items)-1].variable {
		return
	}
	for i := len(s.stack) - 2; i >= 0; i-- {
		f := &s.stack[i]
		e := s.graph.edges[f.edge]
		if e.kind == takeRun && e.reluctant && e.leaf.gapIn == choice {
			f.bound = f.to
		}
		if e.kind != jump {
			return
		}
	}
}

// beginRun gives f the preferred number of rows for an edge, and reports whether any number is worth trying.
func (s *search) beginRun(e *edge, f *frame) (moved bool, err error) {
	row := int(f.from)
	least := min(row+int(e.min), s.goal)
	most := min(row+int(e.max), s.limit)
	if s.open {
		most = min(most, max(s.judged(e.variable), row))
	}
	most = min(most, s.rows.variables[e.variable].runEnd(row))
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

// resizeRun gives f the next number of rows that is worth trying.
func (s *search) resizeRun(e *edge, f *frame) (bool, error) {
	if f.to == f.bound && !s.open {
		return false, nil
	}
	if e.reluctant {
		s.rewind(int(f.to))
		latest, err := s.latestExit(e, int(f.to))
		// A run that has reached the limit may still have to wait for its next row.
		if latest <= int(f.to) && latest < s.limit || err != nil {
			return false, err
		}
		f.bound = min(f.bound, int32(latest))
		return s.lengthen(e, f, int(f.to)+1)
	}
	s.rewind(int(f.from))
	latest, err := s.latestExit(e, int(f.from))
	if err != nil {
		return false, err
	}
	return s.shorten(e, f, min(int(f.to)-1, latest))
}

// takeLongest begins a greedy run, whose bitmap accepts the rows up to most.
func (s *search) takeLongest(e *edge, f *frame, most int) (bool, error) {
	row, least := int(f.from), int(f.bound)
	if s.wantsMore(e, row, most) {
		reached, err := s.take(e, row, most)
		if reached == most && err == nil {
			err = s.await(e, most)
		}
		if err != nil {
			return false, err
		}
		s.rewind(row)
		return s.shorten(e, f, reached)
	}
	if !s.rows.variables[e.variable].role.tests() {
		return s.shorten(e, f, most)
	}
	if !s.rows.Exhaustive && s.program.uses(Guards) {
		// Rows past the last exit need no test.
		most = s.lastExit(e, least, most)
		if most < least {
			return false, nil
		}
	}
	reached, err := s.take(e, row, most)
	if err != nil {
		return false, err
	}
	// The row that ends a run usually begins the next step, so that is tried without asking.
	to := s.lastExit(e, least, reached)
	if to < reached {
		s.rewind(max(to, row))
	}
	f.to = int32(to)
	return to >= least, nil
}

// shorten ends a greedy run at the last position worth trying, up to most. Its rows have passed their tests, and are not in the history.
func (s *search) shorten(e *edge, f *frame, most int) (bool, error) {
	to, err := s.lastEnd(e, int(f.from), int(f.bound), most)
	if to < int(f.bound) || err != nil {
		return false, err
	}
	f.to = int32(to)
	s.add(e, int(f.from), to)
	return true, nil
}

// lengthen ends a reluctant run at the first position worth trying, from least on.
func (s *search) lengthen(e *edge, f *frame, least int) (bool, error) {
	taken, most := int(f.to), int(f.bound)
	tests := s.rows.variables[e.variable].role.tests()
	// The run's own test may end it long before the next step can begin, so it looks ahead only a growing distance.
	// That begins near the length of the last such runs, which have paid for it.
	const leastReach, growth = 64, 8
	for reach := leastReach + 2*int(e.lastLength); ; reach *= growth {
		far := most
		if tests {
			far = min(most, max(least, taken)+reach)
		}
		to, err := s.firstEnd(e, taken, least, far)
		if err != nil {
			return false, err
		}
		found := to <= far
		if !found && !tests {
			break
		}
		to = min(to, far)
		reached, err := s.take(e, taken, to)
		e.lastLength = (e.lastLength + int32(reached) - f.from) / 2
		if reached < to || err != nil {
			s.passed = passedRow{}
			return false, err
		}
		if found {
			f.to = int32(to)
			return true, nil
		}
		if far == most {
			break
		}
		taken, least = far, max(least, far+1)
	}
	if s.wantsMore(e, int(f.from), most) {
		return false, s.await(e, most)
	}
	return false, nil
}

// judged returns the first row of an open partition that cannot be tested for a variable yet.
func (s *search) judged(v Variable) int {
	if int(v) >= len(s.program.Variables) {
		return s.attempt.PartitionEnd // a choice does not read ahead
	}
	return s.attempt.PartitionEnd - s.program.Variables[v].Ahead
}

// wantsMore reports whether a run from row that gets to end would next test a row which cannot be tested yet.
func (s *search) wantsMore(e *edge, row, end int) bool {
	return s.open && end >= s.judged(e.variable) && end < row+int(e.max)
}

// await returns errUndecided if an edge may yet take the row at a position, which cannot be tested now.
func (s *search) await(e *edge, row int) error {
	if row < s.limit {
		return errUndecided
	}
	for _, v := range s.program.runs[e.variable].Variables {
		if s.growing && (s.host.MayCome == nil || s.host.MayCome(v, &s.attempt)) {
			return errUndecided
		}
	}
	return nil
}

// take labels rows that the edge's bitmap accepts, and returns the first that fails its test.
func (s *search) take(e *edge, from, to int) (int, error) {
	if !s.rows.variables[e.variable].role.tests() {
		s.add(e, from, to)
		return to, nil
	}
	if from == to {
		return to, nil
	}
	reached, err := s.host.History.Take(e.variable, from, to)
	if err != nil {
		return from, TestError{err}
	}
	return reached, s.payHistory()
}

func (s *search) payHistory() error {
	steps := s.attempt.Steps
	s.attempt.Steps = 0
	return s.spend(steps)
}

// add labels rows without testing them, if the rest of the pattern may read them.
func (s *search) add(e *edge, from, to int) {
	if s.rows.variables[e.variable].role == Plain || from == to || s.graph.states[e.next].reads == 0 {
		return
	}
	if e.leaf.items == nil {
		s.host.History.Add(e.variable, from, to)
		return
	}
	s.fuel -= to - from
	leaf := s.rows.alternativeAt(e.leaf, from)
	for row := from + 1; row < to; row++ {
		if next := s.rows.alternativeAt(e.leaf, row); next != leaf {
			s.host.History.Add(leaf.variable, from, row)
			leaf, from = next, row
		}
	}
	s.host.History.Add(leaf.variable, from, to)
}
