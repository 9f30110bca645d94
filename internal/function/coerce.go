package function

import (
	"maps"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// CastContext tells how plainly a cast was asked for. Each context allows the casts of those before it.
type CastContext uint8

// The contexts.
const (
	Implicit   CastContext = iota // an argument or an operand
	Assignment                    // a value stored in a column
	Explicit                      // CAST or ::
	never
)

// CanCast reports whether a context allows a cast.
func CanCast(from, to types.Type, context CastContext) bool { return leastContext(from, to) <= context }

func leastContext(from, to types.Type) CastContext {
	from, to = from.Base(), to.Base()
	switch {
	case from == to, from == types.Unknown:
		return Implicit
	case from.Array && to.Array:
		return leastContext(from.Elem(), to.Elem())
	case to == types.Text:
		return Assignment
	case from == types.Text:
		return Explicit
	case from.IsNumber() && to.IsNumber() && numberRanks[from.Kind] < numberRanks[to.Kind]:
		return Implicit
	case from.IsNumber() && to.IsNumber():
		return Assignment
	}
	if cast, exists := otherCasts[[2]types.Type{from, to}]; exists {
		return cast
	}
	return never
}

// numberRanks orders the numbers so that each casts implicitly to the later ones.
var numberRanks = [...]int{
	types.Int2Kind: 1, types.Int4Kind: 2, types.Int8Kind: 3, types.NumericKind: 4, types.Float4Kind: 5, types.Float8Kind: 6,
}

var otherCasts = map[[2]types.Type]CastContext{
	{types.Bool, types.Int4}:             Explicit,
	{types.Int4, types.Bool}:             Explicit,
	{types.Date, types.Timestamp}:        Implicit,
	{types.Date, types.TimestampTZ}:      Implicit,
	{types.Timestamp, types.TimestampTZ}: Implicit,
	{types.Timestamp, types.Date}:        Assignment,
	{types.Timestamp, types.Time}:        Assignment,
	{types.TimestampTZ, types.Timestamp}: Assignment,
	{types.TimestampTZ, types.Date}:      Assignment,
	{types.TimestampTZ, types.Time}:      Assignment,
	{types.Time, types.Interval}:         Implicit,
	{types.Interval, types.Time}:         Assignment,
	// These are jsonb's in PostgreSQL.
	{types.JSON, types.Bool}:    Explicit,
	{types.JSON, types.Int2}:    Explicit,
	{types.JSON, types.Int4}:    Explicit,
	{types.JSON, types.Int8}:    Explicit,
	{types.JSON, types.Float4}:  Explicit,
	{types.JSON, types.Float8}:  Explicit,
	{types.JSON, types.Numeric}: Explicit,
}

// category is a group of types that overload resolution treats as akin.
type category uint8

const (
	otherCategory category = iota
	polymorphicCategory
	arrayCategory
	boolCategory
	numberCategory
	stringCategory
	timeCategory
	intervalCategory
)

func categoryOf(t types.Type) category {
	switch {
	case !t.Kind.Valid():
		return polymorphicCategory
	case t.Array:
		return arrayCategory
	case t.IsNumber():
		return numberCategory
	}
	switch t.Kind {
	case types.BoolKind:
		return boolCategory
	case types.TextKind:
		return stringCategory
	case types.DateKind, types.TimeKind, types.TimestampKind, types.TimestampTZKind:
		return timeCategory
	case types.IntervalKind:
		return intervalCategory
	}
	return otherCategory
}

func isPreferred(t types.Type) bool {
	return t == types.Bool || t == types.Float8 || t == types.Text || t == types.TimestampTZ || t == types.Interval
}

// CommonType returns the type of a construct, such as "CASE" or "UNION", that merges values of the given types.
// It keeps modifiers that all share. Unknown values alone make text.
func CommonType(construct string, list []types.Type) (types.Type, error) {
	common := types.Unknown
	for _, t := range list {
		switch {
		case t == common, t == types.Unknown:
		case common == types.Unknown:
			common = t
		case categoryOf(t) != categoryOf(common):
			return types.Unknown, sqlerr.New(sqlerr.DatatypeMismatch,
				"%s types %s and %s cannot be matched", construct, typeName(common), typeName(t))
		default:
			common = wider(common, t)
		}
	}
	for _, t := range list {
		if !CanCast(t, common, Implicit) {
			return types.Unknown, sqlerr.New(sqlerr.CannotCoerce,
				"%s could not convert type %s to %s", construct, typeName(t), typeName(common))
		}
		if t == types.Unknown {
			// A literal must not be cut or rounded to the modifiers of its neighbours.
			common.Precision, common.Scale, common.Length = 0, max(common.Scale, 0), 0
		}
	}
	if common == types.Unknown {
		return types.Text, nil
	}
	return common, nil
}

// wider returns the one of two different types of a category that the other casts to.
func wider(a, b types.Type) types.Type {
	wide := a.Base()
	if CanCast(a, b, Implicit) {
		wide = b.Base()
	}
	if wide.Kind == types.NumericKind {
		wide.Scale = max(min(a.Scale, b.Scale), 0)
	}
	return wide
}

// ComparisonTypes returns the types that the operands of a comparison must be cast to.
// They are of one kind, or both integers.
func ComparisonTypes(op string, left, right types.Type) (types.Type, types.Type, error) {
	if left.IsInteger() && right.IsInteger() {
		return left, right, nil
	}
	common, err := CommonType("", []types.Type{left.Base(), right.Base()})
	switch {
	case left.Is(types.TimeKind) && right.Is(types.IntervalKind), left.Is(types.IntervalKind) && right.Is(types.TimeKind):
		common = types.Interval
	case err != nil, left.Array && right.Array && left.Kind != right.Kind, common.Kind == types.JSONKind:
		return left, right, noSuchCall(op, []types.Type{left, right})
	case common == types.Float4 && left.Kind != right.Kind && left != types.Unknown && right != types.Unknown:
		common = types.Float8
	}
	if left.Base() != common {
		left = common
	}
	if right.Base() != common {
		right = common
	}
	return left, right, nil
}

var typesByName = map[string]types.Type{
	"boolean": types.Bool, "bool": types.Bool,
	"smallint": types.Int2, "int2": types.Int2,
	"integer": types.Int4, "int": types.Int4, "int4": types.Int4,
	"bigint": types.Int8, "int8": types.Int8, "oid": types.Int8,
	"real": types.Float4, "float4": types.Float4,
	"double precision": types.Float8, "double": types.Float8, "float8": types.Float8, "float": types.Float8,
	"numeric": types.Numeric, "decimal": types.Numeric, "dec": types.Numeric,
	"text": types.Text, "name": types.Text, "varchar": types.Text, "char": types.Text, "bpchar": types.Text,
	"date": types.Date, "time": types.Time, "timestamp": types.Timestamp, "timestamptz": types.TimestampTZ,
	"interval": types.Interval, "json": types.JSON, "jsonb": types.JSON,
}

// missingTypes are PostgreSQL's.
var missingTypes = []string{
	"bit", "box", "bytea", "cidr", "circle", "daterange", "inet", "int4range", "int8range", "jsonpath", "line", "lseg",
	"macaddr", "money", "numrange", "path", "point", "polygon", "record", "regclass", "regtype", "timetz",
	"tsquery", "tsrange", "tstzrange", "tsvector", "uuid", "varbit", "xml",
}

// LookupType returns the scalar type with a name, as the parser spells it, and modifiers.
func LookupType(name string, modifiers []int) (types.Type, error) {
	t, exists := typesByName[name]
	switch {
	case slices.Contains(missingTypes, name):
		return t, sqlerr.Unsupported("type " + name).WithHint("Keep such values as text.")
	case foreignTypes[name] != "":
		return t, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, name).WithHint("Write %s.", foreignTypes[name])
	case !exists:
		return t, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, name).
			Suggest(name, slices.Sorted(maps.Keys(typesByName)))
	case name == "char" && len(modifiers) == 0:
		return withLength(name, 1)
	case len(modifiers) == 0:
		return t, nil
	case t == types.Numeric:
		return withPrecision(modifiers)
	case len(modifiers) > 1:
		return t, sqlerr.New(sqlerr.InvalidParameterValue, "invalid type modifier")
	case name == "varchar", name == "char", name == "bpchar":
		return withLength(name, modifiers[0])
	case name == "float":
		return floatWithBits(modifiers[0])
	case t.HasSeconds():
		return withDecimals(t, int64(modifiers[0])), nil
	}
	return t, sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, name)
}

func withDecimals(t types.Type, decimals int64) types.Type {
	t.Scale = int8(min(max(decimals, 0), microScale)) - microScale
	return t
}

func withLength(name string, length int) (types.Type, error) {
	const longest = 10 << 20 // PostgreSQL's limit
	if length < 1 || length > longest {
		return types.Text, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s must be between 1 and %d", name, longest)
	}
	return types.Type{Kind: types.TextKind, Length: int32(length)}, nil
}

func floatWithBits(bits int) (types.Type, error) {
	const realBits, doubleBits = 24, 53
	switch {
	case bits < 1 || bits > doubleBits:
		return types.Float8, sqlerr.New(sqlerr.InvalidParameterValue, "precision for type float must be between 1 and %d bits", doubleBits)
	case bits <= realBits:
		return types.Float4, nil
	}
	return types.Float8, nil
}

func withPrecision(modifiers []int) (types.Type, error) {
	const most = types.MaxPrecision
	precision, scale := modifiers[0], 0
	if len(modifiers) > 1 {
		scale = modifiers[1]
	}
	switch {
	case len(modifiers) > 2:
		return types.Numeric, sqlerr.New(sqlerr.InvalidParameterValue, "invalid NUMERIC type modifier")
	case precision < 1 || precision > most:
		return types.Numeric, sqlerr.New(sqlerr.InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", precision, most)
	case scale < precision-most || scale > most:
		return types.Numeric, sqlerr.New(sqlerr.InvalidParameterValue, "NUMERIC scale %d must be between %d and %d", scale, precision-most, most)
	}
	return types.Type{Kind: types.NumericKind, Precision: int8(precision), Scale: int8(scale)}, nil
}

// foreignTypes gives what to write in place of other engines' types.
var foreignTypes = map[string]string{
	"number": "numeric", "varchar2": "varchar", "nvarchar": "varchar", "nvarchar2": "varchar", "string": "text", "clob": "text",
	"datetime": "timestamp", "datetime2": "timestamp", "timestamp_ntz": "timestamp", "timestamp_tz": "timestamptz", "tinyint": "smallint",
}
