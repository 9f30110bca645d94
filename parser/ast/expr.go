package ast

// Expr is a value expression.
type Expr interface {
	Node
	expr()
}

// LiteralKind tells how a literal was written.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral    LiteralKind = iota
	BoolLiteral                // Text is "true" or "false"
	IntegerLiteral             // decimal digits, of any length, after an optional minus sign
	DecimalLiteral             // has a point or an exponent
	StringLiteral              // Text has its escapes resolved
)

// Literal is a constant. As in PostgreSQL, a minus sign directly applied to a number is part of it.
type Literal struct {
	Loc
	Kind LiteralKind
	Text string
}

// Param is $Number, counted from 1.
type Param struct {
	Loc
	Number int
}

// ColumnRef is a column, t.column or schema.t.column. In a pattern the qualifier is a variable.
type ColumnRef struct {
	Loc
	Qualifier []Ident
	Name      Ident
}

// Star is * or t.*. A bare star appears only as a select item; count(v.*) has a Star as its argument.
type Star struct {
	Loc
	Qualifier []Ident
}

// Default is the word DEFAULT, which has a meaning only as a value in INSERT and UPDATE.
type Default struct{ Loc }

// Unary is a prefix operator such as - + ~ or @.
type Unary struct {
	Loc
	Op      string
	Operand Expr
}

// Binary is an infix operator. != arrives as <>, and OPERATOR(pg_catalog.~) as ~.
//
// As in PostgreSQL, LIKE, NOT LIKE, ILIKE and NOT ILIKE arrive as ~~, !~~, ~~* and !~~*, with
// like_escape(pattern, escape) on the right if ESCAPE is given. SIMILAR TO and NOT SIMILAR TO arrive
// as ~ and !~, with similar_to_escape(pattern [, escape]) on the right.
// A comparison of rows has a *Row on the left and a *Row or *Subquery on the right.
type Binary struct {
	Loc
	Op          string
	Left, Right Expr
}

// LogicOp is AND or OR.
type LogicOp uint8

// The logical connectives.
const (
	And LogicOp = iota
	Or
)

// Logic joins two or more conditions; a chain of one connective is one node.
type Logic struct {
	Loc
	Op       LogicOp
	Operands []Expr
}

// Not is NOT Operand.
type Not struct {
	Loc
	Operand Expr
}

// IsTest is what follows IS.
type IsTest uint8

// The tests of IS.
const (
	IsNull IsTest = iota
	IsTrue
	IsFalse
	IsUnknown
)

// Is is Operand IS [NOT] Test, or ISNULL or NOTNULL.
type Is struct {
	Loc
	Operand Expr
	Test    IsTest
	Not     bool
}

// IsDistinct is Left IS [NOT] DISTINCT FROM Right.
type IsDistinct struct {
	Loc
	Left, Right Expr
	Not         bool
}

// Between is Operand [NOT] BETWEEN [SYMMETRIC] Low AND High.
type Between struct {
	Loc
	Operand, Low, High Expr
	Not, Symmetric     bool
}

// InList is Operand [NOT] IN (List).
type InList struct {
	Loc
	Operand Expr
	List    []Expr
	Not     bool
}

// Quantified is Left Op ANY (...) or Left Op ALL (...), over either a Query or an Array. Op is as in Binary.
// x IN (query) arrives as x = ANY (query), and NOT IN as a Not around that.
type Quantified struct {
	Loc
	Op    string
	All   bool
	Left  Expr
	Query *Query
	Array Expr
}

// SubqueryKind tells what a subquery in an expression yields.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota
	ExistsSubquery
	ArraySubquery
)

// Subquery is (query), EXISTS (query) or ARRAY(query).
type Subquery struct {
	Loc
	Kind  SubqueryKind
	Query *Query
}

// Case is CASE [Operand] WHEN ... [ELSE ...] END.
type Case struct {
	Loc
	Operand Expr
	Whens   []*When
	Else    Expr
}

// When is one branch of a Case.
type When struct {
	Loc
	Condition, Result Expr
}

// Cast is CAST(Operand AS Type), Operand::Type, or a typed literal such as DATE '2024-01-01' or INTERVAL '10' MINUTE.
type Cast struct {
	Loc
	Operand Expr
	Type    *TypeName
	Try     bool // TRY_CAST, which gives NULL where CAST fails
}

// Collate is Operand COLLATE Collation.
type Collate struct {
	Loc
	Operand   Expr
	Collation ObjectName
}

// Array is ARRAY[Elements]. Inner brackets arrive as an Array element.
type Array struct {
	Loc
	Elements []Expr
}

// Row is ROW(Fields), or two or more values in parentheses.
type Row struct {
	Loc
	Fields []Expr
}

// GroupingKind tells how the items of a GroupingSets make sets.
type GroupingKind uint8

// The kinds of GroupingSets.
const (
	ListedSets   GroupingKind = iota // GROUPING SETS (Items)
	Rollup                           // ROLLUP (Items)
	Cube                             // CUBE (Items)
	DistinctSets                     // GROUP BY DISTINCT Items
	AllOutputs                       // GROUP BY ALL, with no items
)

// GroupingSets is an item of GROUP BY that stands for several sets of keys. It occurs nowhere else.
type GroupingSets struct {
	Loc
	Kind  GroupingKind
	Items []Expr
}

// Subscript is Operand[Index].
type Subscript struct {
	Loc
	Operand, Index Expr
}

// FieldSelect is (Operand).Field.
type FieldSelect struct {
	Loc
	Operand Expr
	Field   Ident
}

// Slice is Operand[Lower:Upper]; either bound may be left out.
type Slice struct {
	Loc
	Operand, Lower, Upper Expr
}

// Variadic is VARIADIC Array. It appears only among the arguments of a Call.
type Variadic struct {
	Loc
	Array Expr
}

// NamedArg is Name => Value. It appears only among the arguments of a Call.
type NamedArg struct {
	Loc
	Name  Ident
	Value Expr
}

// NullTreatment is RESPECT NULLS or IGNORE NULLS.
type NullTreatment uint8

// The treatments of nulls.
const (
	NullsUnspecified NullTreatment = iota
	RespectNulls
	IgnoreNulls
)

// Semantics is the RUNNING or FINAL before a call.
type Semantics uint8

// The semantics of a call in a pattern.
const (
	SemanticsUnspecified Semantics = iota
	Running
	Final
)

// Call is a call of any kind of function, navigation such as PREV and CLASSIFIER(v) included.
//
// Special syntax arrives as the plain call that PostgreSQL makes of it:
//
//	EXTRACT(f FROM x)                   extract('f', x)
//	SUBSTRING(s FROM a FOR n)           substring(s, a, n); with FOR alone, a is 1
//	SUBSTRING(s SIMILAR p ESCAPE e)     substring(s, p, e)
//	TRIM(BOTH c FROM s)                 btrim(s, c); also ltrim and rtrim
//	POSITION(a IN s)                    position(s, a)
//	OVERLAY(s PLACING r FROM a FOR n)   overlay(s, r, a, n)
//	x AT TIME ZONE z, x AT LOCAL        timezone(z, x), timezone(x)
//	(a, b) OVERLAPS (c, d)              overlaps(a, b, c, d)
//	CURRENT_DATE, CURRENT_USER, ...     current_date(), current_user(), ...; a precision is the argument
//
// COALESCE, NULLIF, GREATEST and LEAST are calls of those names.
type Call struct {
	Loc
	Func        ObjectName
	Args        []Expr
	Star        bool // f(*)
	Distinct    bool
	OrderBy     []*OrderItem // inside the parentheses
	WithinGroup []*OrderItem
	Filter      Expr
	Nulls       NullTreatment
	Semantics   Semantics
	Over        *Window
}

// MeasureRef is Name OVER window: it reads a measure of a pattern window.
type MeasureRef struct {
	Loc
	Name Ident
	Over *Window
}

func (*Literal) expr()      {}
func (*Param) expr()        {}
func (*ColumnRef) expr()    {}
func (*Star) expr()         {}
func (*Default) expr()      {}
func (*Unary) expr()        {}
func (*Binary) expr()       {}
func (*Logic) expr()        {}
func (*Not) expr()          {}
func (*Is) expr()           {}
func (*IsDistinct) expr()   {}
func (*Between) expr()      {}
func (*InList) expr()       {}
func (*Quantified) expr()   {}
func (*Subquery) expr()     {}
func (*Case) expr()         {}
func (*Cast) expr()         {}
func (*Collate) expr()      {}
func (*Array) expr()        {}
func (*GroupingSets) expr() {}
func (*Row) expr()          {}
func (*Subscript) expr()    {}
func (*FieldSelect) expr()  {}
func (*Slice) expr()        {}
func (*NamedArg) expr()     {}
func (*Variadic) expr()     {}
func (*Call) expr()         {}
func (*MeasureRef) expr()   {}
