package plan

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Partitioning tells how rows are grouped and ordered for a window or a pattern. Ties keep their input order.
// The order in which partitions are emitted is unspecified, but does not depend on the number of threads.
type Partitioning struct {
	PartitionBy []Column // of the input
	OrderBy     []SortKey
}

// Window adds a column for each call to the input columns that it passes on.
type Window struct {
	Input Node
	Partitioning
	Pass  []Column
	Calls []*WindowCall
}

// WindowFunc is a window function.
type WindowFunc uint8

// The window functions. Those from FirstValue on read the frame.
const (
	RowNumber WindowFunc = iota
	Rank
	DenseRank
	PercentRank
	CumeDist
	Ntile // (buckets)
	Lag   // (value, offset, default)
	Lead  // (value, offset, default)
	FirstValue
	LastValue
	NthValue // (value, n)
	WindowAggregate
)

// WindowCall is a call over a window.
type WindowCall struct {
	Func        WindowFunc
	Args        []Expr
	Aggregate   *AggregateCall // for WindowAggregate, which has no Args of its own
	IgnoreNulls bool
	Frame       Frame
	Output      Column
	Pos         sqlerr.Pos
}

// FrameUnit is ROWS, RANGE or GROUPS.
type FrameUnit uint8

// The units of a frame.
const (
	Rows FrameUnit = iota
	Range
	Groups
)

// Exclusion tells which rows are left out of a frame.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNoOthers Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Frame is the part of its partition that a call reads for a row.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    Exclusion
}

// BoundKind is the kind of a frame's bound.
type BoundKind uint8

// The kinds of bound, in row order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset reads no input column. It is a bigint for ROWS and GROUPS. For RANGE it is an interval if the
	// ordering key is a time, a bigint if the key is an integer, and otherwise of the key's kind.
	Offset Expr
	Pos    sqlerr.Pos
}

func (n *Window) Columns() []Column { return appendOutputs(slices.Clone(n.Pass), n.Calls) }

func appendOutputs(columns []Column, calls []*WindowCall) []Column {
	for _, call := range calls {
		columns = append(columns, call.Output)
	}
	return columns
}
