package rpr

import (
	"iter"
	"slices"
	"unsafe"
)

// Segment is consecutive rows of a match that one variable took.
type Segment struct {
	From, To int32
	Next     int32 // the match's next segment, which is an earlier one of Matches.Segments, or zero
	Variable Variable
	Excluded bool
}

// Match is a match, or a partial match that timed out.
type Match struct {
	Number     int64 // from 1 in each partition
	Partition  int32
	Origin     int32 // the row that it was found for, which differs from Start only with Seek
	Start, End int32
	Head, Last int32 // its first and last segments, or zero if it is empty
	Partial    bool
}

// Matches is a batch of matches. Overlapping matches that end alike share their last segments,
// so that they cost no more than what is read of them.
type Matches struct {
	List []Match
	// Segments begins with one that stands for the end of every match.
	Segments []Segment
	// Kept is how many segments are the same as in the batch before.
	Kept int
	// Shared is false if each match has consecutive segments of its own.
	Shared bool
}

// IsBlank reports whether the batch has nothing that an Index would have to see.
func (m *Matches) IsBlank() bool { return len(m.List) == 0 && len(m.Segments) == 1 }

// SegmentsOf yields the segments of a match, in row order.
func (m *Matches) SegmentsOf(match *Match) iter.Seq[*Segment] {
	return func(yield func(*Segment) bool) {
		for at := match.Head; at != 0 && yield(&m.Segments[at]); {
			at = m.Segments[at].Next
		}
	}
}

func (m *Matches) footprint() int64 {
	return int64(cap(m.Segments))*int64(unsafe.Sizeof(Segment{})) + int64(cap(m.List))*int64(unsafe.Sizeof(Match{}))
}

// path is a list of segments that ends a match.
type path struct {
	head, last int32
	// afterTarget is one more than the row to skip to, or zero if the path has no row of the variable.
	afterTarget int32
}

// grown lengthens a slice by one element, for the caller to fill in. Appending a literal would build it on the stack
// and copy it with loads wider than its stores, which stalls the processor.
func grown[T any](s *[]T) *T {
	if len(*s) == cap(*s) {
		*s = slices.Grow(*s, len(*s)+1)
	}
	*s = (*s)[:len(*s)+1]
	return &(*s)[len(*s)-1]
}

// add appends a whole match that was found for its own first row.
func (m *Matches) add(number int64, partition, start, end int, found path) *Match {
	match := grown(&m.List)
	match.Number, match.Partition, match.Origin = number, int32(partition), int32(start)
	match.Start, match.End, match.Head, match.Last, match.Partial = int32(start), int32(end), found.head, found.last, false
	return match
}

// prepend puts some rows of a leaf in front of a path.
func (m *Matches) prepend(leaf *node, from, to int32, rest path) path {
	index := int32(len(m.Segments))
	s := grown(&m.Segments)
	s.From, s.To, s.Next, s.Variable, s.Excluded = from, to, rest.head, leaf.variable, leaf.excluded
	if rest.head == 0 {
		rest.last = index
	}
	rest.head, rest.afterTarget = index, leaf.target(from, to, rest.afterTarget)
	return rest
}

// target returns the afterTarget of a path that begins with some rows of a leaf, given that of the rest.
func (n *node) target(from, to, ofRest int32) int32 {
	switch {
	case n.skipTo == ToFirst:
		return from + 1
	case n.skipTo == ToLast && ofRest == 0:
		return to
	}
	return ofRest
}
