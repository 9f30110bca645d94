package ast

// Identity is GENERATED ... AS IDENTITY.
type Identity struct {
	Always      bool
	Start, Step *Literal // nil unless given
}

// Overriding is what INSERT does with values for identity columns.
type Overriding uint8

// The clauses OVERRIDING ... VALUE.
const (
	NoOverriding Overriding = iota
	OverridingSystem
	OverridingUser
)

// AddIdentity is ALTER COLUMN ... ADD GENERATED.
type AddIdentity struct {
	Loc
	Column   Ident
	Identity *Identity
}

// SetGenerated is ALTER COLUMN ... SET GENERATED.
type SetGenerated struct {
	Loc
	Column Ident
	Always bool
}

// DropIdentity is ALTER COLUMN ... DROP IDENTITY.
type DropIdentity struct {
	Loc
	Column   Ident
	IfExists bool
}

// RestartIdentity is ALTER COLUMN ... RESTART. With may be nil.
type RestartIdentity struct {
	Loc
	Column Ident
	With   *Literal
}

func (*AddIdentity) alterAction()     {}
func (*SetGenerated) alterAction()    {}
func (*DropIdentity) alterAction()    {}
func (*RestartIdentity) alterAction() {}
