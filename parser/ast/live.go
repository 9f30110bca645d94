package ast

// CreateLiveView is CREATE LIVE VIEW.
type CreateLiveView struct {
	Loc
	Name        ObjectName
	OrReplace   bool
	IfNotExists bool
	Options     []*LiveOption
	Query       *Query
	Source      Source // of Query
}

// LiveOption is Name = Value in the WITH list of a live view.
type LiveOption struct {
	Loc
	Name  string
	Value Expr
}

// Advance is ALTER LIVE VIEW Name ADVANCE TO To.
type Advance struct {
	Loc
	Name     ObjectName
	IfExists bool
	To       Expr
}

// Restore is ALTER LIVE VIEW or ALTER TABLE Name RESTORE Part, which only a dump writes.
type Restore struct {
	Loc
	Kind ObjectKind
	Name ObjectName
	Part *Literal
}

// Subscribe is SUBSCRIBE Name [AFTER After [WAIT Wait]].
type Subscribe struct {
	Loc
	Name        ObjectName
	After, Wait Expr
}

func (*CreateLiveView) statement() {}
func (*Advance) statement()        {}
func (*Restore) statement()        {}
func (*Subscribe) statement()      {}
