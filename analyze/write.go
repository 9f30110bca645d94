package analyze

import (
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
)

// WriteKind is INSERT, UPDATE or DELETE.
type WriteKind uint8

// The kinds of write.
const (
	Insert WriteKind = iota
	Update
	Delete
)

// Write is the plan of a statement that changes a table. Whoever runs it enforces NOT NULL and the keys.
type Write struct {
	Kind  WriteKind
	Table *Table
	// Source yields a row for each row to write, and names no row twice. Its columns are Row; then, for UPDATE and
	// DELETE, the row's ID; then whatever else Returning reads.
	Source plan.Node
	// Row is the new row: every column of the table, of its exact type, defaults filled in. DELETE has none.
	Row []plan.Column
	// Assigned lists the fields that UPDATE sets.
	Assigned []int
	Checks   []RowCheck
	Conflict *Conflict
	// Returning reads the columns of Source. Fields names its results, and is nil without a RETURNING clause.
	Returning []plan.Expr
	Fields    []types.Field
}

// RowCheck is a CHECK constraint over Write.Row. A row breaks it if Condition is false, not if it is NULL.
type RowCheck struct {
	Name      string
	Condition plan.Expr
}

// Conflict is ON CONFLICT. Its expressions read Write.Row, the row proposed, and Existing, the row in its way.
// The updated row then takes the place of Write.Row for Checks and Returning.
type Conflict struct {
	Keys     []int // the places in Table.Keys of the keys that it guards
	Existing []plan.Column
	Set      []plan.Expr // every column of the updated row; nil for DO NOTHING
	Where    plan.Expr   // may be nil
}
