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
