package plan

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/rpr"
)

// Recognize is row pattern recognition, in either form. Its output is Pass, then Measures, then Calls.
type Recognize struct {
	Input Node
	Partitioning
	Output   PatternOutput
	Timeouts bool // SHOW TIMEOUT MATCHES

	Pattern   *rpr.Pattern
	Variables []PatternVariable // the primary variables, which Pattern indexes, and then the unions
	Skip      Skip
	Within    *Within

	// Pass lists input columns to pass on. With OneRowPerMatch they are read from the row where the attempt began.
	Pass     []Column
	Measures []Measure

	// The rest applies only to WindowRows.
	Seek bool
	// Following is the n of "n FOLLOWING", a bigint, or nil for UNBOUNDED. It may read the columns of the frame's first row.
	Following Expr
	// FrameNavigation keeps PREV and NEXT inside the full frame.
	FrameNavigation bool
	// Calls read the reduced frame, and ignore their own. Functions that read no frame belong in a Window.
	Calls []*WindowCall
}

// PatternOutput tells which rows a Recognize emits.
type PatternOutput uint8

// The output options of MATCH_RECOGNIZE, and the window form.
const (
	OneRowPerMatch PatternOutput = iota
	AllRowsShowEmpty
	AllRowsOmitEmpty
	AllRowsWithUnmatched
	WindowRows
)

// VariableID is a place in Recognize.Variables, or Universal.
type VariableID int32

// Universal is the variable that covers every row of a match.
const Universal VariableID = -1

// PatternVariable is a primary variable or a union.
type PatternVariable struct {
	Name      string       // as CLASSIFIER gives it
	Condition Expr         // nil for a union, and for a primary variable that accepts every row
	Members   []VariableID // of a union
}

// SkipKind tells where the search resumes after a match.
type SkipKind uint8

// The options of AFTER MATCH SKIP.
const (
	SkipPastLastRow SkipKind = iota
	SkipToNextRow
	SkipToFirst
	SkipToLast
)

// Skip is the AFTER MATCH SKIP clause.
type Skip struct {
	Kind     SkipKind
	Variable VariableID
	Pos      sqlerr.Pos
}

// Within limits an attempt to the rows whose Key comes before the Deadline of its first row.
type Within struct {
	Span Expr // a constant that is neither NULL nor negative
	// Key is the first ORDER BY key, and Deadline that key plus Span, or minus it if the key descends.
	// They read one input row, and are cast to one kind.
	Key, Deadline Expr
}

// Measure is an output column computed from a match.
type Measure struct {
	Expr   Expr
	Output Column
}

// Navigate evaluates Arg on one row. In a condition or a measure every read of an input column and every
// Classifier stands inside a Navigate or a MatchAggregate, and those do not nest: a bare V.x is LAST(V.x, 0).
type Navigate struct {
	Variable VariableID
	First    bool  // FIRST, not LAST
	Final    bool  // FINAL, not RUNNING
	Logical  int64 // rows of Variable to pass over
	Physical int64 // rows to move from there: negative for PREV
	Arg      Expr
}

// MatchAggregate aggregates the rows of a variable.
type MatchAggregate struct {
	Variable VariableID
	Final    bool
	Call     *AggregateCall
}

// Classifier is the name of the primary variable of the row being read.
type Classifier struct{}

// MatchNumber is MATCH_NUMBER().
type MatchNumber struct{}

// MatchStatus is MATCH_STATUS().
type MatchStatus struct{}

func (e *Navigate) Type() types.Type       { return e.Arg.Type() }
func (e *MatchAggregate) Type() types.Type { return e.Call.Func.Result }
func (*Classifier) Type() types.Type       { return types.Text }
func (*MatchNumber) Type() types.Type      { return types.Int8 }
func (*MatchStatus) Type() types.Type      { return types.Text }

func (n *Recognize) Columns() []Column {
	columns := slices.Clone(n.Pass)
	for _, measure := range n.Measures {
		columns = append(columns, measure.Output)
	}
	return appendOutputs(columns, n.Calls)
}
