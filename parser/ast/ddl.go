package ast

// CreateTable is CREATE TABLE with a list of columns.
type CreateTable struct {
	Loc
	Name        ObjectName
	Temporary   bool
	IfNotExists bool
	OrReplace   bool
	Columns     []*ColumnDef
	Constraints []*Constraint // those not written on a column
}

// ColumnDef defines a column.
type ColumnDef struct {
	Loc
	Name        Ident
	Type        *TypeName
	Constraints []*Constraint
}

// ConstraintKind is the kind of a constraint.
type ConstraintKind uint8

// The kinds of constraint. The first four are written only on a column.
const (
	NotNullConstraint ConstraintKind = iota
	NullConstraint
	DefaultConstraint
	IdentityConstraint // GENERATED ... AS IDENTITY
	CheckConstraint
	PrimaryKeyConstraint
	UniqueConstraint
)

// Constraint is a constraint of a column or a table.
type Constraint struct {
	Loc
	Name     Ident
	Kind     ConstraintKind
	Expr     *SourceExpr // of DEFAULT and CHECK
	Columns  []Ident     // of a key that is not written on a column
	Identity *Identity
}

// CreateTableAs is CREATE TABLE ... AS Query.
type CreateTableAs struct {
	Loc
	Name        ObjectName
	Temporary   bool
	IfNotExists bool
	OrReplace   bool
	Columns     []Ident
	Query       *Query
	NoData      bool
}

// CreateView is CREATE VIEW.
type CreateView struct {
	Loc
	Name      ObjectName
	Temporary bool
	OrReplace bool
	Columns   []Ident
	Query     *Query
	Source    Source // of Query
}

// ObjectKind is TABLE, VIEW or LIVE VIEW.
type ObjectKind uint8

// The kinds of object.
const (
	TableObject ObjectKind = iota
	ViewObject
	LiveViewObject
)

// Drop is DROP TABLE or DROP VIEW.
type Drop struct {
	Loc
	Kind     ObjectKind
	Names    []ObjectName
	IfExists bool
	Cascade  bool
}

// Alter is ALTER TABLE, or ALTER VIEW with a RenameTo.
type Alter struct {
	Loc
	Kind     ObjectKind
	Name     ObjectName
	IfExists bool
	Actions  []AlterAction
}

// AlterAction is one change of an Alter.
type AlterAction interface {
	Node
	alterAction()
}

// AddColumn is ADD COLUMN.
type AddColumn struct {
	Loc
	Column      *ColumnDef
	IfNotExists bool
}

// DropColumn is DROP COLUMN.
type DropColumn struct {
	Loc
	Column   Ident
	IfExists bool
	Cascade  bool
}

// RenameColumn is RENAME COLUMN.
type RenameColumn struct {
	Loc
	Column, NewName Ident
}

// RenameTo renames the table or view.
type RenameTo struct {
	Loc
	NewName Ident
}

// AddConstraint is ADD followed by a table constraint.
type AddConstraint struct {
	Loc
	Constraint *Constraint
}

// DropConstraint is DROP CONSTRAINT.
type DropConstraint struct {
	Loc
	Name     Ident
	IfExists bool
}

// SetDefault is ALTER COLUMN ... SET DEFAULT, or DROP DEFAULT if Default is nil.
type SetDefault struct {
	Loc
	Column  Ident
	Default *SourceExpr
}

// SetType is ALTER COLUMN ... TYPE. Using may be nil.
type SetType struct {
	Loc
	Column Ident
	Type   *TypeName
	Using  Expr
}

// SetNotNull is ALTER COLUMN ... SET NOT NULL, or DROP NOT NULL if NotNull is false.
type SetNotNull struct {
	Loc
	Column  Ident
	NotNull bool
}

func (*CreateTable) statement()   {}
func (*CreateTableAs) statement() {}
func (*CreateView) statement()    {}
func (*Drop) statement()          {}
func (*Alter) statement()         {}

func (*AddColumn) alterAction()      {}
func (*DropColumn) alterAction()     {}
func (*RenameColumn) alterAction()   {}
func (*RenameTo) alterAction()       {}
func (*AddConstraint) alterAction()  {}
func (*DropConstraint) alterAction() {}
func (*SetDefault) alterAction()     {}
func (*SetType) alterAction()        {}
func (*SetNotNull) alterAction()     {}
