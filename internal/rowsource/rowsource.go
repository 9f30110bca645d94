// Package rowsource is the contract between what holds rows, such as a table or a file, and the scans that read them.
package rowsource

import (
	"context"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Relation is a source of rows in a fixed order: a table at one snapshot, a file, a system view, a Go slice.
// It may be opened any number of times, and gives the same rows each time.
type Relation interface {
	Name() string
	Fields() []types.Field
	EstimateRows() int64
	Open(ctx context.Context, request ScanRequest) (Reading, error)
}

// RowIDField asks a table for the bigint by which UPDATE and DELETE name a row.
const RowIDField = -1

// ScanRequest tells a relation what to read.
type ScanRequest struct {
	Fields    []int // places among the relation's fields, or RowIDField; may be empty
	Bounds    []Bound
	BatchRows int // the most rows in a batch
	Memory    *memory.Budget
}

// Bound says that only rows where "Field Op Value" is true are wanted. A relation may return others as well.
type Bound struct {
	Field int
	Op    compare.Op
	Value vector.Value // of the field's kind, and not NULL
	// Among, if set, says more: the field is one of these values, which are as Value is.
	Among []vector.Value
}

// Reading is one pass over a relation, cut into morsels: stretches of some tens of thousands of rows
// that workers read side by side.
type Reading interface {
	// NewCursor returns a cursor for one worker. It is safe for concurrent use.
	NewCursor() Cursor
	// Close ends the pass, after all work with its cursors has ended.
	Close() error
}

// BoundedReading is a Reading that knows how many rows its request leaves, and so how many workers it is worth.
type BoundedReading interface {
	Reading
	MostRows() int64
}

// Cursor reads one morsel after another. It holds no pin or lock between calls.
type Cursor interface {
	// Claim takes the first morsel that no cursor has taken. Morsels are numbered from zero, in row order and without gaps.
	Claim() (morsel int, ok bool, err error)
	// Next returns the next rows of the claimed morsel, or nil at its end.
	Next() (*vector.Batch, error)
}

// FieldOrder is a key of an ordering of a relation.
type FieldOrder struct {
	Field int
	compare.Direction
}

// OrderedRelation is a relation that can know its order without reading its rows.
type OrderedRelation interface {
	Relation
	// OrderedBy reports whether the rows are known to be sorted by keys.
	OrderedBy(keys []FieldOrder) bool
}

// DetectedRelation is a relation whose columns were worked out from its values, as those of a CSV file are.
type DetectedRelation interface {
	Relation
	// IsEmpty reports whether a text field has no value at all, so that any other type would do as well.
	IsEmpty(field int) bool
	// Doubt returns the error for a query that orders by a text field or computes with it, if the field would be numbers
	// or dates but for a few odd cells. Otherwise it returns nil. It may read the relation.
	Doubt(ctx context.Context, field int) error
	// MissingColumnHint returns advice for a query that names a column which the relation lacks, or nothing.
	MissingColumnHint() string
}

// Followed is a file that is read as it grows, or a pipe. Its rows may never end, and differ from pass to pass.
//
// A pass has one cursor. Claim waits for rows for a tenth of a second at most, and then gives a morsel without any,
// so that a reader can act on the time that passes. It returns false only at the end of a pipe.
type Followed interface {
	Relation
	Following() Following
}

// Following holds the options that a followed file was given for a pattern above it.
type Following struct{ Lateness, Idle FollowOption }

// FollowOption is an option as it was written. Its text is empty if it was not given.
type FollowOption struct {
	Text string
	Pos  sqlerr.Pos
}
