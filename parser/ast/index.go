package ast

// CreateIndex is CREATE [UNIQUE] INDEX on columns.
type CreateIndex struct {
	Loc
	Name        Ident // may be left out
	Unique      bool
	IfNotExists bool
	Table       ObjectName
	Columns     []Ident
}

// DropIndex is DROP INDEX.
type DropIndex struct {
	Loc
	Names    []ObjectName
	IfExists bool
}

// RenameIndex is ALTER INDEX ... RENAME TO.
type RenameIndex struct {
	Loc
	Name     ObjectName
	IfExists bool
	NewName  Ident
}

func (*CreateIndex) statement() {}
func (*DropIndex) statement()   {}
func (*RenameIndex) statement() {}
