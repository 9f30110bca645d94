package rpr

// Input is a block of rows, as the matcher sees them.
type Input struct {
	// Partitions holds the first row of each partition, beginning with zero, and then the number of rows.
	Partitions []int32
	// Open is how many of the last partitions may get more rows.
	Open int
	// Accepts has a bitmap for each variable: the rows that it may take. Nil stands for all rows.
	Accepts [][]uint64
	// Roles tells for each variable what the History has to do with it. It may be nil if the answer is nothing.
	Roles []Role
	// Exhaustive turns guards off, so that a test which raises an error is not avoided.
	Exhaustive bool
}

// Progress is how far the scan of a partition has come.
type Progress struct {
	Row       int   // the next one to attempt
	Matches   int64 // found so far
	Truncated bool  // the partition has rows before the block
}

// Role tells what the History has to do with a variable's rows.
type Role uint8

// The roles.
const (
	Plain    Role = iota // its bitmap says everything
	Recorded             // conditions read its rows
	Indexed              // its rows need a further test, which raises no error and is cheap to ask of many rows
	Tested               // its rows need a further test of any other kind
)

func (r Role) tests() bool { return r >= Indexed }

// Attempt is one try at a match.
type Attempt struct {
	Partition                    int
	FrameStart, FrameEnd         int
	Start                        int
	PartitionStart, PartitionEnd int
	Number                       int64 // that the match would get
	// Steps is where the History adds its work, in units of a few nanoseconds. The search takes it from there.
	Steps int
}

// Run is a quantified variable, or a quantified choice of variables such as (A | B)+.
type Run struct {
	// ID is the variable, or for a choice a small number beyond those of all variables.
	ID int
	// Variables are in the order of preference. A row is labelled with the first whose bitmap accepts it.
	Variables []Variable
}

// Question asks where a variable can follow a run: which is the first, or the last, row from From up to To that may
// pass Variable's test, if the rows from Begin up to that row were Run's. The history ends before Begin.
type Question struct {
	Run             *Run
	Variable        Variable
	Begin, From, To int
	Last            bool
	// Unknown, if set, is the parts of the history that may yet change. The conjuncts that read them are left out.
	Unknown uint64
}

// History keeps the match under construction, and tests the conditions that read it.
type History interface {
	// Begin forgets all rows.
	Begin(attempt *Attempt)
	// Add labels the rows from from up to to as v, without testing them. It is not told of rows that nothing will read.
	Add(v Variable, from, to int)
	// Take is Add, but stops before the first row that fails v's test, and returns where it stopped.
	Take(v Variable, from, to int) (int, error)
	// Seek returns the row that answers a question, or NoRow. Unless it is sure, Take may yet refuse that row. It never passes over
	// one that Take would accept or raise an error for. It raises no condition's error, and leaves the history as it was.
	Seek(q *Question) (row int, sure bool, err error)
	// Sweep asks a question for many attempts, whose histories are the present one, shifted. It moves each lane's row on,
	// at most to its limit and never past one that passes. It reports whether each row that it stops at surely passes.
	Sweep(q *Question, lanes *Lanes) (exact bool)
	// SweepLast does so for the last row of the history, which is v's. A lane in which that fails gets the row Refused.
	SweepLast(v Variable, row int, lanes *Lanes) (exact bool)
	// FadesWithStart reports whether a row that fails v's test in one attempt fails it in every later one too, as it does
	// sum(x) > 100 if no x is negative. Opens tells that one run takes all the rows before v's.
	FadesWithStart(v Variable, opens bool) bool
	// Dominates reports whether giving a row to other in place of v can make no later test pass or raise an error.
	// That is so if tests only want sum(v.x) to be high, and no x is negative.
	Dominates(v, other Variable) bool
	// Rewind forgets the rows from row on.
	Rewind(row int)
	// AppendKey appends bytes that determine what later tests can learn from the given parts of the history,
	// which ends before row.
	AppendKey(key []byte, reads uint64, row int) []byte
}

// AnyVariable asks Host.MayCome about the attempt's span alone.
const AnyVariable Variable = -1

// Host is what a matcher needs from the program around it.
type Host struct {
	History History // needed if any variable has a role
	// FrameEnd and SpanEnd, if set, return the end of the rows that an attempt may take, which is at most end:
	// that of the frame of a row, and that of the span of a start row.
	FrameEnd, SpanEnd func(row, end int) int
	// InSpan must be set with SpanEnd. It tells more cheaply whether a row of the partition lies in a start row's span.
	InSpan func(start, row int) bool
	// MayCome, if set, tells whether the next row of an open partition could still be v's in an attempt. It is how a caller
	// says that no row before some key will come.
	MayCome func(v Variable, attempt *Attempt) bool
	// Poll is called every few microseconds' work with the bytes that the matcher holds. An error ends the search.
	Poll func(bytes int64) error
	// Missed, if set, is told how far each failed attempt came. That takes far longer than matching.
	Missed func(attempt *Attempt, miss *Miss) error
}

// TestError wraps an error that History.Take returned.
type TestError struct{ error }

func (e TestError) Unwrap() error { return e.error }
