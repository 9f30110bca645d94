// Package pgwire gives values and types the forms that PostgreSQL's clients know: type OIDs, the text and binary
// formats of the wire protocol, and binary COPY. It is not supported API.
package pgwire

import (
	"fmt"
	"slices"

	"github.com/minidb/minidb/internal/value/types"
)

// TypeInfo is a row of PostgreSQL's pg_type.
type TypeInfo struct {
	Name       string
	OID        uint32
	Size       int16 // in bytes, or -1 if it varies
	ArrayOID   uint32
	ElementOID uint32
	sqlType    types.Type
}

const (
	oidOID     = 26
	unknownOID = 705
	varcharOID = 1043
	// modifierBias is added to the modifiers of texts and numerics, for reasons of PostgreSQL's storage.
	modifierBias = 4
	// scaleBits of a numeric's modifier hold its scale, with a sign.
	scaleBits = 11
	// allIntervalFields is the upper half of an interval's modifier, whose lower half is its precision.
	allIntervalFields = 0x7fff << 16
	// mostDecimals is those of a second.
	mostDecimals = 6
)

// known lists each of minidb's types, and then the others that they stand in for as parameters.
var known = withArrays(append(ownTypes(),
	TypeInfo{"varchar", varcharOID, -1, 1015, 0, types.Varchar},
	TypeInfo{"name", 19, 64, 1003, 0, types.Text},
	TypeInfo{"oid", oidOID, 4, 1028, 0, types.Int8},
))

func ownTypes() (infos []TypeInfo) {
	for _, t := range types.Scalars() {
		wire := t.Describe().Wire
		infos = append(infos, TypeInfo{Name: wire.Name, OID: wire.OID, Size: wire.Size, ArrayOID: wire.ArrayOID, sqlType: t})
	}
	return infos
}

func withArrays(scalars []TypeInfo) []TypeInfo {
	all := slices.Clone(scalars)
	for _, scalar := range scalars {
		all = append(all, TypeInfo{
			Name: "_" + scalar.Name, OID: scalar.ArrayOID, Size: -1, ElementOID: scalar.OID, sqlType: scalar.sqlType.ArrayOf(),
		})
	}
	return all
}

// Types returns the types that clients can name.
func Types() []TypeInfo { return known }

func lookup(oid uint32) (TypeInfo, bool) {
	at := slices.IndexFunc(known, func(info TypeInfo) bool { return info.OID == oid })
	if at < 0 {
		return TypeInfo{}, false
	}
	return known[at], true
}

// Describe returns the type that clients are told for t. An unknown one, a record, or a vector of the catalogs, is text.
func Describe(t types.Type) TypeInfo {
	if t.Alias == types.VectorAlias {
		t = types.Text
	}
	if t.Kind == types.UnknownKind || t.Kind == types.RecordKind {
		t.Kind = types.TextKind
	}
	return known[slices.IndexFunc(known, func(info TypeInfo) bool { return info.sqlType == t.Unmodified() })]
}

// TypeOf returns the type that a client's OID stands for. Zero leaves it unknown.
func TypeOf(oid uint32) (types.Type, bool) {
	info, ok := lookup(oid)
	return info.sqlType, ok || oid == 0 || oid == unknownOID
}

// Modifier returns t's length, or its precision and scale, as a typmod.
func Modifier(t types.Type) int32 {
	switch {
	case t.HasLength():
		return t.Length + modifierBias
	case t.Precision > 0:
		return (int32(t.Precision)<<16 | int32(t.Scale)&(1<<scaleBits-1)) + modifierBias
	case t.Kind == types.IntervalKind && t.Scale < 0:
		return allIntervalFields | int32(mostDecimals+t.Scale)
	case t.Elem().HasSeconds() && t.Scale < 0:
		return int32(mostDecimals + t.Scale)
	}
	return -1
}

// FormatType names a type as PostgreSQL's format_type does.
func FormatType(oid uint32, modifier int32) string {
	info, ok := lookup(oid)
	switch {
	case !ok:
		return "???"
	case info.ElementOID != 0:
		return FormatType(info.ElementOID, modifier) + "[]"
	case oid == varcharOID && modifier > modifierBias:
		return fmt.Sprintf("character varying(%d)", modifier-modifierBias)
	case info.sqlType == types.Char && modifier > modifierBias:
		return fmt.Sprintf("character(%d)", modifier-modifierBias)
	case info.sqlType == types.Numeric && modifier > modifierBias:
		packed := modifier - modifierBias
		scale := packed << (32 - scaleBits) >> (32 - scaleBits) // the shift back extends the sign
		return fmt.Sprintf("numeric(%d,%d)", packed>>16, scale)
	case info.sqlType.HasSeconds() && modifier >= 0 && uint16(modifier) < mostDecimals:
		return types.Type{Kind: info.sqlType.Kind, Scale: int8(modifier) - mostDecimals}.String()
	case Describe(info.sqlType).OID != oid:
		return info.Name
	}
	return info.sqlType.String()
}
