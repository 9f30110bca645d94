package rpr

import "math/bits"

// Input is a block of rows, as the matcher sees them.
type Input struct {
	// Partitions holds the first row of each partition, beginning with zero, and then the number of rows.
	Partitions []int32
	// Accepts has a bitmap for each variable: the rows that it may take. Nil stands for all rows.
	Accepts [][]uint64
	// Roles tells for each variable what the History has to do with it. It may be nil if the answer is nothing.
	Roles []Role
	// Exhaustive turns guards off, so that a test which raises an error is not avoided.
	Exhaustive bool

	Open      bool     // more rows of the last partition may follow
	Truncated bool     // earlier rows of the first partition are gone
	Resume    Progress // in the first partition
}

// Progress is how far the scan of a partition has come.
type Progress struct {
	Row     int   // the next one to attempt
	Matches int64 // found so far
}

// Role tells what the History has to do with a variable's rows.
type Role uint8

// The roles.
const (
	Plain    Role = iota // its bitmap says everything
	Recorded             // conditions read its rows
	Tested               // each row that its bitmap accepts needs a further test
)

// Attempt is one try at a match.
type Attempt struct {
	Partition                    int
	FrameStart, FrameEnd         int
	Start                        int
	PartitionStart, PartitionEnd int
	Number                       int64 // that the match would get
}

// History keeps the match under construction, and tests the conditions that read it.
type History interface {
	// Begin forgets all rows.
	Begin(attempt *Attempt)
	// Take labels the rows from from on as v, up to to or the first that fails v's test, and returns where it stopped.
	// It is not told of rows that nothing will read.
	Take(v Variable, from, to int) (int, error)
	// Screen returns a bit for each of n rows, at most 64: whether it might pass v's test if only rows of Plain variables
	// came between the history and it. It changes nothing.
	Screen(v Variable, from, n int) uint64
	// Rewind forgets the rows from row on.
	Rewind(row int)
	// AppendKey appends bytes that determine what later tests can learn from the given parts of the history,
	// which ends before row.
	AppendKey(key []byte, reads uint64, row int) []byte
}

// Host is what a matcher needs from the program around it.
type Host struct {
	History History // needed if any variable has a role
	// FrameEnd and SpanEnd, if set, return the end of the rows that an attempt may take: that of the frame
	// of a row, and that of the span of a start row. Only a frame in an open partition may go past end.
	FrameEnd, SpanEnd func(row, end int) int
	// InSpan must be set with SpanEnd. It tells more cheaply whether a row of the partition lies in a start row's span.
	InSpan func(start, row int) bool
	// Poll is called every few microseconds' work with the bytes that the matcher holds. An error ends the search.
	Poll func(bytes int64) error
	// Missed, if set, is told how far each failed attempt came. That takes far longer than matching.
	Missed func(attempt *Attempt, miss *Miss) error
}

// rows is an Input in the form that searches read.
type rows struct {
	Input
	count     int
	all       bitmap // every position
	variables []variableRows
	consulted bool // whether any variable has a role
	slab      slab
}

type variableRows struct {
	accepts bitmap
	role    Role
	// nextGap holds, for each word of accepts, the first word from there on that is not all ones.
	// It is built when a run first outlasts a word.
	nextGap []int32
}

func (r *rows) load(input Input) {
	r.Input, r.count, r.consulted = input, int(input.Partitions[len(input.Partitions)-1]), false
	r.slab.reset(r.count)
	r.all = r.slab.take()
	r.all.setFirst(r.count + 1)
	for v := range r.variables {
		variable := &r.variables[v]
		variable.accepts, variable.nextGap, variable.role = r.slab.take(), variable.nextGap[:0], Plain
		variable.accepts.setFirst(r.count)
		if given := input.Accepts[v]; given != nil {
			for i := range (r.count + 63) >> 6 {
				variable.accepts[i] &= given[i]
			}
		}
		if input.Roles != nil && input.Roles[v] != Plain {
			variable.role, r.consulted = input.Roles[v], true
		}
	}
}

// runEnd returns the first row from row on that the variable's bitmap refuses.
func (v *variableRows) runEnd(row int) int {
	if refused := ^v.accepts.window(row); refused != 0 {
		return row + bits.TrailingZeros64(refused)
	}
	if len(v.nextGap) == 0 {
		v.findGaps()
	}
	word := int(v.nextGap[row>>6+1])
	return word<<6 + bits.TrailingZeros64(^v.accepts[word])
}

func (v *variableRows) findGaps() {
	v.nextGap = append(v.nextGap, make([]int32, len(v.accepts))...)
	var gap int32
	for word := len(v.accepts) - 1; word >= 0; word-- {
		if v.accepts[word] != ^uint64(0) {
			gap = int32(word)
		}
		v.nextGap[word] = gap
	}
}
