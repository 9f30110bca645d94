package function

import (
	"maps"
	"slices"
	"strings"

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
	case from.IsString() && to.IsString(), from.IsJSON() && to.IsJSON():
		return Implicit
	case to == types.Text, to == types.Char:
		return Assignment
	case from.IsString():
		return Explicit
	case from.IsJSON() && (to.IsNumber() || to == types.Bool),
		from.IsInteger() && to == types.Bytea, from == types.Bytea && to.IsInteger():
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
	{types.CIDR, types.Inet}:             Implicit,
	{types.Inet, types.CIDR}:             Assignment,
	{types.UUID, types.Bytea}:            Assignment,
	{types.Bytea, types.UUID}:            Explicit,
}

func categoryOf(t types.Type) types.Category {
	switch {
	case !t.Kind.Valid():
		return types.PolymorphicCategory
	case t.Array:
		return types.ArrayCategory
	}
	return t.Describe().Category
}

func isPreferred(t types.Type) bool {
	return t.Kind.Valid() && t == types.Type{Kind: t.Kind} && t.Describe().Preferred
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
			common = common.WithoutLength()
			common.Precision, common.Scale = 0, max(common.Scale, 0)
		}
	}
	if common == types.Unknown {
		return types.Text, nil
	}
	return common, nil
}

// wider returns the one of two different types of a category that the other casts to.
func wider(a, b types.Type) types.Type {
	wide := a.Unmodified()
	// Of two that cast to each other PostgreSQL keeps the first. It has no such cast between json and jsonb.
	if CanCast(a, b, Implicit) && (!CanCast(b, a, Implicit) || b.Kind == types.JSONBKind) {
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
	case err == nil && left.Elem().IsJSON() && right.Elem().IsJSON() && left.Kind != right.Kind:
		common.Kind = types.JSONKind // which compares as jsonb does, and to which the cast is free
	case err != nil, left.Array && right.Array && left.Kind != right.Kind:
		return left, right, noSuchCall(op, []types.Type{left, right})
	case left == types.Text && right.Is(types.CharKind), left.Is(types.CharKind) && right == types.Text:
		common = types.Text
	case left.Is(types.CharKind), right.Is(types.CharKind): // also with a varchar
		common = types.Char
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

var typesByName = func() map[string]types.Type {
	named := map[string]types.Type{}
	for _, t := range types.Scalars() {
		named[t.String()] = t
		for _, alias := range t.Describe().Aliases {
			named[alias] = t
		}
	}
	return named
}()

// missingTypes are PostgreSQL's.
var missingTypes = strings.Fields(`
	bit varbit money timetz xml jsonpath macaddr macaddr8 box circle line lseg path point polygon
	tsquery tsvector regconfig regdictionary
	int4range int8range numrange tsrange tstzrange daterange
	int4multirange int8multirange nummultirange tsmultirange tstzmultirange datemultirange
	record void trigger event_trigger cstring refcursor anyelement anyarray anynonarray anyenum anyrange anycompatible anycompatiblearray
	regclass regtype xid xid8 cid tid pg_lsn`)

// LookupType returns the type with a name, as the parser spells it, and modifiers.
func LookupType(name string, modifiers []int) (types.Type, error) {
	t, exists := typesByName[name]
	if element, isArray := typesByName[strings.TrimPrefix(name, "_")]; isArray && !exists && len(modifiers) == 0 {
		return element.ArrayOf(), nil // the catalog's name, such as _int4
	}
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
	case name == "varchar" && len(modifiers) == 0:
		return types.Varchar, nil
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
	return types.Type{Kind: typesByName[name].Kind, Length: int32(length)}, nil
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
