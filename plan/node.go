package plan

import (
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/compare"
)

// Node is an operator of a plan. Unless its comment says otherwise it keeps the order of its input.
type Node interface {
	// Columns returns the output columns, in the order in which batches hold them.
	Columns() []Column
}

// Scan reads a table, a file or any other relation.
type Scan struct {
	Relation rowsource.Relation
	Output   []Column
	Fields   []int             // for each output column, its place among the relation's fields, or rowsource.RowIDField
	Bounds   []rowsource.Bound // implied by a filter above
}

// Values is a list of rows. A SELECT without FROM reads one row of no columns.
type Values struct {
	Output []Column
	Rows   [][]Expr
}

// Expand repeats each input row for every row that its set-returning calls yield. The calls run in step,
// and the shorter are padded with NULL. It serves both FROM and the select list.
type Expand struct {
	Input      Node
	Calls      []SetCall
	Ordinality *Column
}

// SetFunc is a function that returns a set.
type SetFunc uint8

// The functions that return sets. Others are the unnesting of a function that returns an array.
const (
	Unnest         SetFunc = iota // (array)
	GenerateSeries                // (start, stop, step), over numbers or times
)

// SetCall is one call of an Expand.
type SetCall struct {
	Func   SetFunc
	Args   []Expr
	Output Column
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Input     Node
	Condition Expr
}

// Project computes its output from each input row. A column that is only passed on may keep its ID.
type Project struct {
	Input  Node
	Output []Column
	Exprs  []Expr
}

// JoinKind tells which rows a join emits.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin // the left rows that have a partner, without the right columns
	AntiJoin // the left rows that have none
)

// KeepsLeft reports whether the join pads the left rows that have no partner with NULLs.
func (k JoinKind) KeepsLeft() bool { return k == LeftJoin || k == FullJoin }

// KeepsRight is the same for the right rows.
func (k JoinKind) KeepsRight() bool { return k == RightJoin || k == FullJoin }

// Join pairs the rows for which Condition, if there is one, is true. The executor takes its hash keys from the
// equalities in Condition, builds on Right and streams Left.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Condition   Expr
	Lateral     bool // Right reads columns of Left
	// Limit, unless zero, lets each left row of an inner or a left join have only so many partners: its first in Right.
	// Of those, the first Offset are left out.
	Limit, Offset int32
}

// Aggregate emits a row for each group, or exactly one if there are no keys. Without calls it is DISTINCT.
type Aggregate struct {
	Input   Node
	Keys    []Column // of the input
	Calls   []*AggregateCall
	Results []Column // one for each call
}

// SortKey is a key of an ordering: a column of the input.
type SortKey struct {
	Column Column
	compare.Direction
}

// Sort orders its input, keeping ties in input order. Directly below a Limit it keeps only the rows needed.
type Sort struct {
	Input Node
	Keys  []SortKey
}

// DistinctOn keeps the first row of each combination of keys.
type DistinctOn struct {
	Input Node
	Keys  []Column
}

// Limit skips Offset rows and passes Count. Both are bigints that read no input column; nil or NULL means none.
type Limit struct {
	Input         Node
	Count, Offset Expr
	Ties          []SortKey // for WITH TIES
}

// SetOp is a way of combining queries. UNION is an Aggregate over UnionAll.
type SetOp uint8

// The set operations.
const (
	UnionAll SetOp = iota
	Intersect
	IntersectAll
	Except
	ExceptAll
)

// SetOperation combines inputs whose columns have, place by place, the types of Output.
// Only UnionAll takes more than two.
type SetOperation struct {
	Op     SetOp
	Inputs []Node
	Output []Column
}

// CommonTable is a WITH query that is computed at most once for each run of its With.
type CommonTable struct {
	Name string
	Plan Node
	// Materialized keeps the table from being inlined.
	Materialized bool
}

// With is the scope of common tables that are not inlined.
type With struct {
	Tables []*CommonTable
	Input  Node
}

// CommonScan reads a common table of an enclosing With.
type CommonScan struct {
	Table  *CommonTable
	Output []Column
	Fields []int // for each output column, its place among the columns of the table's plan
}

// WorkTable holds the rows that the last round of a Recursion added.
type WorkTable struct{ Name string }

// Recursion emits Seed, then runs Step on the rows of the round before until it adds none.
type Recursion struct {
	Work       *WorkTable
	Seed, Step Node
	Distinct   bool
	Output     []Column
}

// WorkScan reads all columns of the work table of an enclosing Recursion.
type WorkScan struct {
	Work   *WorkTable
	Output []Column
}

func (n *Scan) Columns() []Column         { return n.Output }
func (n *Values) Columns() []Column       { return n.Output }
func (n *Filter) Columns() []Column       { return n.Input.Columns() }
func (n *Project) Columns() []Column      { return n.Output }
func (n *Aggregate) Columns() []Column    { return slices.Concat(n.Keys, n.Results) }
func (n *Sort) Columns() []Column         { return n.Input.Columns() }
func (n *DistinctOn) Columns() []Column   { return n.Input.Columns() }
func (n *Limit) Columns() []Column        { return n.Input.Columns() }
func (n *SetOperation) Columns() []Column { return n.Output }
func (n *With) Columns() []Column         { return n.Input.Columns() }
func (n *CommonScan) Columns() []Column   { return n.Output }
func (n *Recursion) Columns() []Column    { return n.Output }
func (n *WorkScan) Columns() []Column     { return n.Output }

func (n *Expand) Columns() []Column {
	columns := slices.Clone(n.Input.Columns())
	for _, call := range n.Calls {
		columns = append(columns, call.Output)
	}
	if n.Ordinality != nil {
		columns = append(columns, *n.Ordinality)
	}
	return columns
}

func (n *Join) Columns() []Column { return appendJoined(nil, n) }

// appendJoined takes linear time however the joins nest.
func appendJoined(columns []Column, n Node) []Column {
	join, ok := n.(*Join)
	if !ok {
		return append(columns, n.Columns()...)
	}
	columns = appendJoined(columns, join.Left)
	if join.Kind == SemiJoin || join.Kind == AntiJoin {
		return columns
	}
	return appendJoined(columns, join.Right)
}
