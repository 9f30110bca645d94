package ast

// DeclareCursor is DECLARE Name CURSOR [WITH HOLD] FOR Query.
type DeclareCursor struct {
	Loc
	Name  Ident
	Hold  bool
	Query *Query
}

// Fetch is FETCH or MOVE, which only go forward: past Skip rows, and then over Count.
type Fetch struct {
	Loc
	Name        Ident
	Move        bool
	Skip, Count int64
}

// CloseCursor is CLOSE Name, or CLOSE ALL if the name is zero.
type CloseCursor struct {
	Loc
	Name Ident
}

func (*DeclareCursor) statement() {}
func (*Fetch) statement()         {}
func (*CloseCursor) statement()   {}
