// Package compare names the ways to compare and to order values, for plans and for the sources of rows alike.
package compare

// Op is a comparison.
type Op uint8

// The comparisons. The last two treat NULL as a value.
const (
	Equal Op = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	NotDistinct
	Distinct
)

var symbols = [...]string{
	Equal: "=", NotEqual: "<>", Less: "<", LessOrEqual: "<=", Greater: ">", GreaterOrEqual: ">=",
	NotDistinct: "IS NOT DISTINCT FROM", Distinct: "IS DISTINCT FROM",
}

func (op Op) String() string { return symbols[op] }

// Mirrored returns the comparison that says the same with its operands exchanged: > for <.
func (op Op) Mirrored() Op {
	switch op {
	case Less:
		return Greater
	case LessOrEqual:
		return GreaterOrEqual
	case Greater:
		return Less
	case GreaterOrEqual:
		return LessOrEqual
	}
	return op
}

var negations = [...]Op{
	Equal: NotEqual, Less: GreaterOrEqual, Greater: LessOrEqual, NotDistinct: Distinct,
	NotEqual: Equal, GreaterOrEqual: Less, LessOrEqual: Greater, Distinct: NotDistinct,
}

// Negated returns the comparison that is true where op is false: >= for <.
func (op Op) Negated() Op { return negations[op] }

// IsLess reports whether op is < or <=.
func (op Op) IsLess() bool { return op == Less || op == LessOrEqual }

// IsGreater reports whether op is > or >=.
func (op Op) IsGreater() bool { return op == Greater || op == GreaterOrEqual }

// Direction is the sense of an ordering.
type Direction struct{ Desc, NullsFirst bool }

// Suffix returns what follows a key in ORDER BY, with a leading space, or nothing for the default.
func (d Direction) Suffix() string {
	switch d {
	case Direction{Desc: true, NullsFirst: true}:
		return " DESC"
	case Direction{Desc: true}:
		return " DESC NULLS LAST"
	case Direction{NullsFirst: true}:
		return " NULLS FIRST"
	}
	return ""
}
