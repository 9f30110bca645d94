package types

// Alias marks a value as one of the types that PostgreSQL has for its own catalogs, and that its clients rely on.
// It is a modifier: the value is an ordinary one of its kind, and no table stores the mark.
type Alias uint8

// The aliases.
const (
	NoAlias Alias = iota
	// VectorAlias is an array whose subscripts start at zero, and which prints as "1 2 3".
	VectorAlias
	// ProcedureAlias is the name of a function. PostgreSQL holds its OID, so clients compare it with 0, which means none.
	ProcedureAlias
	// PairAlias is the text "(x,n)" of an element and its place, as information_schema._pg_expandarray gives.
	PairAlias
)

// The types of PostgreSQL's catalogs.
var (
	Int2Vector = Type{Kind: Int2Kind, Array: true, Alias: VectorAlias}
	OIDVector  = Type{Kind: Int8Kind, Array: true, Alias: VectorAlias}
	RegProc    = Type{Kind: TextKind, Alias: ProcedureAlias}
)
