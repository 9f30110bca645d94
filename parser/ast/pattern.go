package ast

import "math"

// MatchRecognize is the FROM-clause form of row pattern recognition.
type MatchRecognize struct {
	Loc
	Input       TableExpr
	PartitionBy []Expr
	OrderBy     []*OrderItem
	Output      RowsPerMatch
	Timeouts    bool // SHOW TIMEOUT MATCHES
	Recognition *Recognition
	Alias       *Alias
}

// RowsPerMatch tells which rows MATCH_RECOGNIZE emits.
type RowsPerMatch uint8

// The output options.
const (
	OneRowPerMatch RowsPerMatch = iota
	AllRowsShowEmpty
	AllRowsOmitEmpty
	AllRowsWithUnmatched
)

// Recognition holds the clauses that both forms share. Its position is that of the word PATTERN.
// The parser has made sure that PATTERN and DEFINE are there.
type Recognition struct {
	Loc
	Measures    []*Measure
	Skip        Skip
	Search      Search
	Pattern     Pattern
	Within      Expr
	Subsets     []*Subset
	Definitions []*Definition
}

// Measure is one entry of MEASURES.
type Measure struct {
	Loc
	Expr Expr
	Name Ident
}

// SkipKind tells where the search resumes after a match.
type SkipKind uint8

// The options of AFTER MATCH SKIP. TO v arrives as SkipToLast.
const (
	SkipPastLastRow SkipKind = iota
	SkipToNextRow
	SkipToFirst
	SkipToLast
)

// Skip is the AFTER MATCH SKIP clause. The zero Skip is the default.
type Skip struct {
	Loc
	Kind     SkipKind
	Variable Ident
}

// SearchMode is INITIAL or SEEK.
type SearchMode uint8

// The search modes.
const (
	SearchUnspecified SearchMode = iota
	Initial
	Seek
)

// Search is the INITIAL or SEEK before PATTERN. The parser accepts it in both forms.
type Search struct {
	Loc
	Mode SearchMode
}

// Subset is a union variable.
type Subset struct {
	Loc
	Name    Ident
	Members []Ident
}

// Definition is one entry of DEFINE.
type Definition struct {
	Loc
	Name      Ident
	Condition SourceExpr
}

// Pattern is a row pattern or a part of one.
type Pattern interface {
	Node
	pattern()
}

// PatternVariable matches one row.
type PatternVariable struct {
	Loc
	Name Ident
}

// PatternEmpty is ().
type PatternEmpty struct{ Loc }

// PatternAnchor is ^, or $ if End is set.
type PatternAnchor struct {
	Loc
	End bool
}

// PatternSequence matches two or more patterns one after another.
type PatternSequence struct {
	Loc
	Items []Pattern
}

// PatternAlternation matches one of two or more patterns, preferring the earlier.
type PatternAlternation struct {
	Loc
	Alternatives []Pattern
}

// PatternPermute is PERMUTE(Items).
type PatternPermute struct {
	Loc
	Items []Pattern
}

// PatternExclusion is {- Body -}.
type PatternExclusion struct {
	Loc
	Body Pattern
}

// Unbounded is the Max of a quantifier that has none. Every bound that can be written is smaller.
const Unbounded = math.MaxInt32

// PatternRepeat is a quantified pattern. The parser has made sure that 0 <= Min <= Max and that Max > 0.
type PatternRepeat struct {
	Loc
	Body      Pattern
	Min, Max  int
	Reluctant bool
}

func (*PatternVariable) pattern()    {}
func (*PatternEmpty) pattern()       {}
func (*PatternAnchor) pattern()      {}
func (*PatternSequence) pattern()    {}
func (*PatternAlternation) pattern() {}
func (*PatternPermute) pattern()     {}
func (*PatternExclusion) pattern()   {}
func (*PatternRepeat) pattern()      {}
