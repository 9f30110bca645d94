// Package types describes SQL types. It is not supported API.
package types

import (
	"fmt"
	"math"
	"strings"
)

// Kind is a scalar type without its modifiers. Database files store these values: add new ones at the end.
type Kind uint8

// The kinds. Each has a Descriptor.
const (
	UnknownKind Kind = iota // a NULL, string literal or parameter whose context has not typed it yet
	BoolKind
	Int2Kind
	Int4Kind
	Int8Kind
	Float4Kind
	Float8Kind
	NumericKind
	TextKind
	DateKind
	TimeKind
	TimestampKind
	TimestampTZKind
	IntervalKind
	JSONKind
	JSONBKind
	CharKind
	ByteaKind
	UUIDKind
	InetKind
	CIDRKind
	RecordKind // of ROW(...), and of the columns that SEARCH and CYCLE add; SQL cannot name it, and no table holds it
)

// UUIDBytes is the length of a uuid.
const UUIDBytes = 16

// MaxPrecision is the most digits that a numeric holds: 10^38 is the last power of ten below 2^127.
const MaxPrecision = 38

// MaxScale is the most decimals in a numeric value, as in PostgreSQL. Those before its first digit take no room.
const MaxScale = 16383

// AnyLength is the Length of a varchar that was declared without one. That tells it from text, which it is in all else
// but its name and how it compares with a char(n).
const AnyLength = math.MaxInt32

// Type is a SQL type. Types are comparable; Base strips what comparisons should usually ignore.
type Type struct {
	Kind  Kind
	Array bool // a one-dimensional array of Kind
	// Precision is p of numeric(p, s), or zero where none was declared.
	Precision int8
	// Scale is s of numeric(p, s). Without a precision it is the fewest decimals that a value prints with,
	// so that what is printed never depends on the other values in a batch.
	// In a type with seconds it is p-6 of timestamp(p): the scale of the microseconds.
	Scale int8
	// Length is n of varchar(n) or char(n), AnyLength for a plain varchar, and otherwise zero.
	Length int32
	Alias  Alias
}

// The types without modifiers.
var (
	Unknown     = Type{Kind: UnknownKind}
	Bool        = Type{Kind: BoolKind}
	Int2        = Type{Kind: Int2Kind}
	Int4        = Type{Kind: Int4Kind}
	Int8        = Type{Kind: Int8Kind}
	Float4      = Type{Kind: Float4Kind}
	Float8      = Type{Kind: Float8Kind}
	Numeric     = Type{Kind: NumericKind}
	Text        = Type{Kind: TextKind}
	Varchar     = Type{Kind: TextKind, Length: AnyLength}
	Date        = Type{Kind: DateKind}
	Time        = Type{Kind: TimeKind}
	Timestamp   = Type{Kind: TimestampKind}
	TimestampTZ = Type{Kind: TimestampTZKind}
	Interval    = Type{Kind: IntervalKind}
	JSON        = Type{Kind: JSONKind}
	JSONB       = Type{Kind: JSONBKind}
	Char        = Type{Kind: CharKind}
	Bytea       = Type{Kind: ByteaKind}
	UUID        = Type{Kind: UUIDKind}
	Inet        = Type{Kind: InetKind}
	CIDR        = Type{Kind: CIDRKind}
	Record      = Type{Kind: RecordKind}
)

// Field is a named column of a relation or a result.
type Field struct {
	Name string
	Type Type
}

// Names returns the name of each field.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// Base returns t without its modifiers.
func (t Type) Base() Type { return Type{Kind: t.Kind, Array: t.Array} }

// Unmodified is Base, except that a varchar stays one. It is the type as pg_typeof names it.
func (t Type) Unmodified() Type {
	if t.IsVarchar() {
		return t.WithoutLength()
	}
	return t.Base()
}

// ArrayOf returns the type of an array of t.
func (t Type) ArrayOf() Type {
	t.Array, t.Alias = true, NoAlias
	return t
}

// Elem returns the type of an array's elements.
func (t Type) Elem() Type {
	t.Array, t.Alias = false, NoAlias
	return t
}

// Is reports whether t is a scalar of the given kind.
func (t Type) Is(kind Kind) bool { return t.Kind == kind && !t.Array }

// IsInteger reports whether t is smallint, integer or bigint.
func (t Type) IsInteger() bool { return t.between(Int2Kind, Int8Kind) }

// Greatest returns the greatest value of an integer type. The least is one below its negative.
func (t Type) Greatest() int64 { return math.MaxInt64 >> (64 - 8*t.Describe().Wire.Size) }

// IsFloat reports whether t is real or double precision.
func (t Type) IsFloat() bool { return t.between(Float4Kind, Float8Kind) }

// IsNumber reports whether t is an integer, a float or numeric.
func (t Type) IsNumber() bool { return t.between(Int2Kind, NumericKind) }

// HasSeconds reports whether t is time, interval or either timestamp.
func (t Type) HasSeconds() bool { return t.between(TimeKind, IntervalKind) }

// IsJSON reports whether t is json or jsonb.
func (t Type) IsJSON() bool { return t.between(JSONKind, JSONBKind) }

// IsString reports whether t is text, varchar, char or a literal of no type yet.
func (t Type) IsString() bool { return t.Is(TextKind) || t.Is(CharKind) || t.Is(UnknownKind) }

// IsVarchar reports whether t, or its element, is a varchar with or without a length.
func (t Type) IsVarchar() bool { return t.Kind == TextKind && t.Length > 0 }

// HasLength reports whether t, or its element, limits the length of a text.
func (t Type) HasLength() bool { return t.Length > 0 && t.Length != AnyLength }

// TakesAnyText reports whether t is text, or a varchar without a length.
func (t Type) TakesAnyText() bool { return t == Text || t == Varchar }

// WithoutLength returns t with no limit on the length of a text. A varchar stays one.
func (t Type) WithoutLength() Type {
	if t.IsVarchar() {
		t.Length = AnyLength
	} else {
		t.Length = 0
	}
	return t
}

// layout returns zero for an array, and for what is not a kind.
func (t Type) layout() Layout {
	if t.Array || !t.Kind.Valid() {
		return 0
	}
	return descriptors[t.Kind].Layout
}

// HoldsBytes reports whether t's values are held as strings of bytes. It tells nothing of how they print or compare.
func (t Type) HoldsBytes() bool { return t.layout() >= TextLayout }

// HoldsText reports whether t's values are held as the text that they print as.
func (t Type) HoldsText() bool { return t.layout() == TextLayout }

// OrdersAsInteger reports whether t's values are held as single integers that compare as the values do.
func (t Type) OrdersAsInteger() bool { return t.layout() == IntegerLayout }

// OrdersAsBytes reports whether t's values are held as strings of bytes that compare as the values do.
func (t Type) OrdersAsBytes() bool { return t.HoldsBytes() && descriptors[t.Kind].Key == nil }

// OrdersByKey reports whether t's values are held as strings of bytes, and compare by their descriptor's Key.
func (t Type) OrdersByKey() bool { return t.HoldsBytes() && descriptors[t.Kind].Key != nil }

func (t Type) between(first, last Kind) bool { return !t.Array && first <= t.Kind && t.Kind <= last }

func (k Kind) String() string { return descriptors[k].Name }

// String names t as PostgreSQL does.
func (t Type) String() string {
	name := t.Kind.String()
	switch {
	case t.Kind == NumericKind && t.Precision > 0:
		name = fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	case t.Elem().HasSeconds() && t.Scale < 0:
		word, zone, _ := strings.Cut(name, " ")
		name = strings.TrimSpace(fmt.Sprintf("%s(%d) %s", word, 6+t.Scale, zone))
	case t.IsVarchar() && !t.HasLength():
		name = "character varying"
	case t.IsVarchar():
		name = fmt.Sprintf("character varying(%d)", t.Length)
	case t.Length > 0:
		name = fmt.Sprintf("%s(%d)", name, t.Length)
	}
	if t.Array {
		name += "[]"
	}
	return name
}
