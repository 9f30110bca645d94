package ast

// Locking is FOR UPDATE or one of its kin.
type Locking struct {
	Loc
	NoWait bool
}

// Lock is LOCK TABLE.
type Lock struct {
	Loc
	Tables   []ObjectName
	ReadOnly bool // IN ACCESS SHARE MODE, which keeps no writer out
	NoWait   bool
}

func (*Lock) statement() {}
