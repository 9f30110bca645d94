package ast

import (
	"path/filepath"
	"strings"
)

// Query is a body with the clauses that apply to its whole result.
// Parentheses round a query add no level: (SELECT ...) ORDER BY x is one Query, as in PostgreSQL.
type Query struct {
	Loc
	With     *With
	Body     QueryBody
	OrderBy  []*OrderItem
	Limit    Expr // from LIMIT or FETCH; LIMIT ALL is a null literal
	Offset   Expr
	WithTies bool
	Locking  *Locking // written here or anywhere before the end of the query
}

// QueryBody is a *Select, *Values or *SetOperation, or a *Query where both levels have the same clause.
// TABLE t arrives as SELECT * FROM t.
type QueryBody interface {
	Node
	queryBody()
}

// With is a WITH clause.
type With struct {
	Loc
	Recursive bool
	Tables    []*CommonTable
}

// Materialization is the [NOT] MATERIALIZED of a common table.
type Materialization uint8

// The choices of materialization.
const (
	MaterializationUnspecified Materialization = iota
	Materialized
	NotMaterialized
)

// CommonTable is one entry of a WITH clause.
type CommonTable struct {
	Loc
	Name            Ident
	Columns         []Ident
	Materialization Materialization
	Query           *Query
	Traversal       *Traversal
	Cycle           *Cycle
}

// Traversal is SEARCH DEPTH FIRST BY ... SET Column, or the same with BREADTH.
type Traversal struct {
	Loc
	BreadthFirst bool
	By           []Ident
	Column       Ident
}

// Cycle is CYCLE By SET Mark [TO Marked DEFAULT Unmarked] USING Path.
type Cycle struct {
	Loc
	By               []Ident
	Mark, Path       Ident
	Marked, Unmarked Expr
}

// Select is a SELECT without its ORDER BY and limits.
type Select struct {
	Loc
	Distinct   bool // also set with DistinctOn
	DistinctOn []Expr
	Items      []*SelectItem
	From       []TableExpr
	Where      Expr
	GroupBy    []Expr // GROUP BY () is a Row with no fields
	Having     Expr
	Windows    []*NamedWindow
	Qualify    Expr
}

// SelectItem is an output column, or several if Expr is a *Star.
type SelectItem struct {
	Loc
	Expr    Expr
	Alias   Ident
	Exclude []*ColumnRef // that a star leaves out
}

// Values is a VALUES list. VALUES 1, 2 has two rows of one value.
type Values struct {
	Loc
	Rows [][]Expr
}

// SetOp is UNION, INTERSECT or EXCEPT.
type SetOp uint8

// The set operations.
const (
	Union SetOp = iota
	Intersect
	Except
)

// SetOperation combines two queries.
type SetOperation struct {
	Loc
	Op          SetOp
	All         bool
	Left, Right *Query
}

// NullsOrder is NULLS FIRST or NULLS LAST.
type NullsOrder uint8

// The places of nulls in an order.
const (
	NullsDefault NullsOrder = iota
	NullsFirst
	NullsLast
)

// OrderItem is one key of an ORDER BY.
type OrderItem struct {
	Loc
	Expr  Expr
	Desc  bool
	Nulls NullsOrder
}

// TableExpr is an item of FROM.
type TableExpr interface {
	Node
	tableExpr()
}

// Alias renames an item of FROM and, optionally, its columns.
type Alias struct {
	Loc
	Name    Ident
	Columns []Ident
}

// TableRef names a table, view or common table.
type TableRef struct {
	Loc
	Name  ObjectName
	Alias *Alias
}

// FileRef is FROM 'path', or FROM $1.
type FileRef struct {
	Loc
	Path  string
	Param *Param // in place of Path
	Alias *Alias
}

// Name returns what the file goes by without an alias: its name without folder and extensions.
func (f *FileRef) Name() string {
	name, _, _ := strings.Cut(filepath.Base(f.Path), ".")
	return name
}

// DerivedTable is a query in FROM.
type DerivedTable struct {
	Loc
	Lateral bool
	Query   *Query
	Alias   *Alias
}

// TableFunction is a call in FROM. It may read the items to its left, with or without the word LATERAL.
type TableFunction struct {
	Loc
	Call        *Call
	Ordinality  bool
	Alias       *Alias
	Definitions []*ColumnDef // of AS t(name type, ...)
}

// JoinKind tells which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	CrossJoin
)

// Join joins two items. Unless it is a cross join it has exactly one of Natural, On and Using.
type Join struct {
	Loc
	Kind        JoinKind
	Left, Right TableExpr
	Natural     bool
	On          Expr
	Using       []Ident
	UsingAlias  Ident // names the columns of Using
	AsOf        bool
	Alias       *Alias // of a join in parentheses
}

// NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Loc
	Name   Ident
	Window *Window
}

// Window is a window specification.
type Window struct {
	Loc
	Base Ident
	// Reference marks OVER name, without parentheses: the window is Base itself rather than one derived from it.
	Reference   bool
	PartitionBy []Expr
	OrderBy     []*OrderItem
	Frame       *Frame
	Recognition *Recognition
}

// FrameUnit is ROWS, RANGE or GROUPS.
type FrameUnit uint8

// The units of a frame.
const (
	Rows FrameUnit = iota
	Range
	Groups
)

// Exclusion is a frame's EXCLUDE clause.
type Exclusion uint8

// The rows that a frame may leave out.
const (
	ExcludeNoOthers Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Frame is a window's frame. Without BETWEEN, End is the current row.
// The parser has refused bounds that are in the wrong order by their kinds alone.
type Frame struct {
	Loc
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    Exclusion
}

// BoundKind is the kind of a frame's bound. The kinds are in row order.
type BoundKind uint8

// The kinds of bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Loc
	Kind   BoundKind
	Offset Expr // for Preceding and Following
}

func (*Query) queryBody()        {}
func (*Select) queryBody()       {}
func (*Values) queryBody()       {}
func (*SetOperation) queryBody() {}

func (*TableRef) tableExpr()       {}
func (*FileRef) tableExpr()        {}
func (*DerivedTable) tableExpr()   {}
func (*TableFunction) tableExpr()  {}
func (*Join) tableExpr()           {}
func (*MatchRecognize) tableExpr() {}
