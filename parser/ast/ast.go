// Package ast is the syntax tree of minidb's SQL. It is not supported API.
//
// The tree records what was written and resolves nothing. An absent clause is nil, empty or zero.
// Parentheses leave no node. The parser bounds a tree's depth, so a pass may recurse over it.
// A tree may be analyzed many times, by several goroutines, so no pass may change it.
package ast

import "github.com/minidb/minidb/internal/sqlerr"

// Node is any part of the tree.
type Node interface {
	// Pos is where an error about the node should point: at the operator or keyword
	// of an infix or postfix form, and otherwise at the first token.
	Pos() sqlerr.Pos
}

// Loc gives a node its position.
type Loc struct{ At sqlerr.Pos }

// Pos implements Node.
func (l Loc) Pos() sqlerr.Pos { return l.At }

// Ident is a name. The zero Ident stands for a name that was left out.
type Ident struct {
	Loc
	Name     string // in lower case unless Quoted
	Spelling string // as typed, without quotes
	Quoted   bool
}

// IsZero reports whether the name was left out.
func (i Ident) IsZero() bool { return i.Name == "" }

// ObjectName names a table, view, function or other schema object.
type ObjectName struct {
	Loc
	Catalog, Schema Ident // optional
	Name            Ident
}

// Source is a stretch of the statement, from the first byte of one token to the last byte of another.
// A node inside it begins at Text[node.Pos()-At].
type Source struct {
	Loc
	Text string
}

// SourceExpr is an expression with its text, for the catalog to store or a diagnosis to quote.
type SourceExpr struct {
	Source
	Expr Expr
}

// TypeName is a type as written.
//
// The standard's spellings of several words arrive as one name: "double precision", "varchar", "char",
// "timestamp", "timestamptz", "time" and "timetz". Other aliases (int, int4, decimal, float) are left as typed,
// and a pg_catalog qualifier is dropped.
type TypeName struct {
	Loc
	Name      string
	Modifiers []int // length, or precision and scale
	ArrayDims int   // pairs of brackets
	// FirstField and LastField hold the qualifier of an interval: "day" and "second" for DAY TO SECOND,
	// "minute" twice for MINUTE, and nothing where there is none.
	FirstField, LastField string
}

// Option is one entry of a list such as COPY's or EXPLAIN's.
type Option struct {
	Loc
	Name string
	// Value is nil for a bare name. A word, TRUE and FALSE included, arrives as a string literal.
	Value *Literal
	// Columns and AllColumns hold a parenthesised list of names, or a star, given in place of a value.
	Columns    []Ident
	AllColumns bool
}
