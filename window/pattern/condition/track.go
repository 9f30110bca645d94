package condition

import (
	"iter"
	"sort"

	"github.com/minidb/minidb/rpr"
)

// track is the rows that a variable has taken so far, as stretches of consecutive rows. A run of any length is one entry,
// and backtracking truncates the list.
type track struct {
	members   rpr.Set
	stretches []stretch
	count     int // of rows
	serials   int64
}

type stretch struct {
	from, to int
	before   int // the track's rows in earlier stretches
	// serial names the stretch's beginning and all that precedes it, so that what was computed from those can be kept.
	// A stretch that is given up and then taken again gets the same one.
	serial, parent int64
}

func (t *track) add(from, to int) {
	n := len(t.stretches)
	var parent int64
	if n > 0 {
		last := &t.stretches[n-1]
		if last.to == from {
			last.to, t.count = to, t.count+to-from
			return
		}
		parent = last.serial
	}
	if n == cap(t.stretches) {
		t.stretches = append(t.stretches, stretch{})
	}
	t.stretches = t.stretches[:n+1]
	s := &t.stretches[n]
	if s.serial == 0 || s.from != from || s.before != t.count || s.parent != parent {
		t.serials++
		s.from, s.before, s.serial, s.parent = from, t.count, t.serials, parent
	}
	s.to, t.count = to, t.count+to-from
}

// rewind forgets the rows from row on.
func (t *track) rewind(row int) {
	n := len(t.stretches)
	for n > 0 && t.stretches[n-1].from >= row {
		n--
	}
	t.stretches, t.count = t.stretches[:n], 0
	if n > 0 {
		last := &t.stretches[n-1]
		last.to = min(last.to, row)
		t.count = last.before + last.to - last.from
	}
}

func (t *track) clear() { t.stretches, t.count = t.stretches[:0], 0 }

// restart makes a track of one stretch begin at a row.
func (t *track) restart(row int) {
	t.serials++
	t.stretches[0].from, t.stretches[0].serial = row, t.serials
}

// nth returns the row that has n others before it. There must be one.
func (t *track) nth(n int) int {
	if s := &t.stretches[len(t.stretches)-1]; n >= s.before {
		return s.from + n - s.before
	}
	return t.earlierNth(n)
}

func (t *track) earlierNth(n int) int {
	s := &t.stretches[t.stretchOf(n)]
	return s.from + n - s.before
}

func (t *track) stretchOf(n int) int {
	return sort.Search(len(t.stretches), func(i int) bool { return t.stretches[i].before > n }) - 1
}

// consecutiveSince returns the first of the track's rows that lead up to end without a gap, or end if there is none.
func (t *track) consecutiveSince(end int) int {
	if n := len(t.stretches); n > 0 && t.stretches[n-1].to == end {
		return t.stretches[n-1].from
	}
	return end
}

// rowsFrom yields the rows that have at least n others before them, as ranges.
func (t *track) rowsFrom(n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		if n >= t.count {
			return
		}
		for _, s := range t.stretches[t.stretchOf(n):] {
			if !yield(s.from+max(n-s.before, 0), s.to) {
				return
			}
		}
	}
}

// snapshot remembers a track's rows, so that whoever keeps a result for each of them can tell how many are still the same.
type snapshot struct{ stretches []stretch }

// update remembers the track as it is now, and returns how many of its first rows it had before.
func (s *snapshot) update(t *track) (kept int) {
	same := min(len(s.stretches), len(t.stretches))
	for same > 0 && s.stretches[same-1].serial != t.stretches[same-1].serial {
		same--
	}
	if same > 0 {
		same--
		old := &s.stretches[same]
		kept = old.before + min(old.to, t.stretches[same].to) - old.from
	}
	s.stretches = append(s.stretches[:same], t.stretches[same:]...)
	return kept
}
