package types

import (
	"bytes"
	"encoding/binary"

	"github.com/minidb/minidb/internal/value/jsontext"
)

// Descriptor is all that the engine knows of a kind, as a row of pg_type is in PostgreSQL.
// It names the kind's forms. The routines of each form are in the package that needs them, and kinds may share them.
type Descriptor struct {
	Name    string   // as PostgreSQL prints it
	Aliases []string // the other names that SQL may give it
	Wire    Wire

	// How values are held.
	Layout Layout
	// Key is for a kind held as bytes in which different bytes can be equal values, such as JSON's 1 and 1.0.
	// It appends the bytes by which a value is ordered, grouped and hashed. Where it is nil, the layout decides.
	Key func(dst, held []byte) []byte

	// How calls are resolved.
	Category  Category
	Preferred bool // within its category

	// How values look outside the engine.
	Text    TextForm
	Binary  BinaryForm
	JSON    JSONForm
	Go      GoForm
	Parquet ParquetForm
}

// Wire is a type's identity in PostgreSQL's catalog and protocol.
type Wire struct {
	Name          string
	OID, ArrayOID uint32
	Size          int16 // in bytes, or -1 if it varies
}

var descriptors = [...]Descriptor{
	UnknownKind: {
		Name: "unknown", Wire: Wire{"text", 25, 1009, -1}, Layout: TextLayout, Category: UnknownCategory,
		Text: PlainText, Binary: TextBinary, JSON: JSONString, Go: GoString, Parquet: ParquetString,
	},
	BoolKind: {
		Name: "boolean", Aliases: []string{"bool"}, Wire: Wire{"bool", 16, 1000, 1},
		Layout: IntegerLayout, Category: BoolCategory, Preferred: true,
		Text: BoolText, Binary: BoolBinary, JSON: JSONBoolean, Go: GoBool, Parquet: ParquetBoolean,
	},
	Int2Kind: {
		Name: "smallint", Aliases: []string{"int2"}, Wire: Wire{"int2", 21, 1005, 2},
		Layout: IntegerLayout, Category: NumberCategory,
		Text: IntegerText, Binary: Int2Binary, JSON: JSONNumber, Go: GoInt64, Parquet: ParquetInt16,
	},
	Int4Kind: {
		Name: "integer", Aliases: []string{"int", "int4"}, Wire: Wire{"int4", 23, 1007, 4},
		Layout: IntegerLayout, Category: NumberCategory,
		Text: IntegerText, Binary: Int4Binary, JSON: JSONNumber, Go: GoInt64, Parquet: ParquetInt32,
	},
	Int8Kind: {
		Name: "bigint", Aliases: []string{"int8", "oid"}, Wire: Wire{"int8", 20, 1016, 8},
		Layout: IntegerLayout, Category: NumberCategory,
		Text: IntegerText, Binary: LaneBinary, JSON: JSONNumber, Go: GoInt64, Parquet: ParquetInt64,
	},
	Float4Kind: {
		Name: "real", Aliases: []string{"float4"}, Wire: Wire{"float4", 700, 1021, 4},
		Layout: FloatLayout, Category: NumberCategory,
		Text: RealText, Binary: RealBinary, JSON: JSONNumber, Go: GoFloat64, Parquet: ParquetFloat,
	},
	Float8Kind: {
		Name: "double precision", Aliases: []string{"double", "float8", "float"}, Wire: Wire{"float8", 701, 1022, 8},
		Layout: FloatLayout, Category: NumberCategory, Preferred: true,
		Text: DoubleText, Binary: LaneBinary, JSON: JSONNumber, Go: GoFloat64, Parquet: ParquetDouble,
	},
	NumericKind: {
		Name: "numeric", Aliases: []string{"decimal", "dec"}, Wire: Wire{"numeric", 1700, 1231, -1},
		Layout: DecimalLayout, Category: NumberCategory,
		Text: DecimalText, Binary: DecimalBinary, JSON: JSONNumber, Go: GoString, Parquet: ParquetDecimal,
	},
	TextKind: {
		Name: "text", Aliases: []string{"name", "varchar"}, Wire: Wire{"text", 25, 1009, -1},
		Layout: TextLayout, Category: StringCategory, Preferred: true,
		Text: PlainText, Binary: TextBinary, JSON: JSONString, Go: GoString, Parquet: ParquetString,
	},
	DateKind: {
		Name: "date", Wire: Wire{"date", 1082, 1182, 4},
		Layout: IntegerLayout, Category: TimeCategory,
		Text: DateText, Binary: DateBinary, JSON: JSONString, Go: GoTime, Parquet: ParquetDate,
	},
	TimeKind: {
		Name: "time without time zone", Aliases: []string{"time"}, Wire: Wire{"time", 1083, 1183, 8},
		Layout: IntegerLayout, Category: TimeCategory,
		Text: TimeText, Binary: TimeBinary, JSON: JSONString, Go: GoString, Parquet: ParquetTime,
	},
	TimestampKind: {
		Name: "timestamp without time zone", Aliases: []string{"timestamp"}, Wire: Wire{"timestamp", 1114, 1115, 8},
		Layout: IntegerLayout, Category: TimeCategory,
		Text: TimestampText, Binary: TimestampBinary, JSON: JSONTimestamp, Go: GoTime, Parquet: ParquetTimestamp,
	},
	TimestampTZKind: {
		Name: "timestamp with time zone", Aliases: []string{"timestamptz"}, Wire: Wire{"timestamptz", 1184, 1185, 8},
		Layout: IntegerLayout, Category: TimeCategory, Preferred: true,
		Text: InstantText, Binary: TimestampBinary, JSON: JSONTimestamp, Go: GoTime, Parquet: ParquetInstant,
	},
	IntervalKind: {
		Name: "interval", Wire: Wire{"interval", 1186, 1187, 16},
		Layout: IntervalLayout, Category: IntervalCategory, Preferred: true,
		Text: IntervalText, Binary: IntervalBinary, JSON: JSONString, Go: GoString, Parquet: ParquetInterval,
	},
	JSONKind: {
		Name: "json", Wire: Wire{"json", 114, 199, -1},
		Layout: TextLayout, Key: jsontext.AppendKey, Category: JSONCategory,
		Text: JSONText, Binary: TextBinary, JSON: JSONDocument, Go: GoString, Parquet: ParquetJSON,
	},
	JSONBKind: {
		Name: "jsonb", Wire: Wire{"jsonb", 3802, 3807, -1},
		Layout: TextLayout, Key: jsontext.AppendKey, Category: JSONCategory, Preferred: true,
		Text: NormalJSONText, Binary: VersionedTextBinary, JSON: JSONDocument, Go: GoBytes, Parquet: ParquetJSON,
	},
	CharKind: {
		Name: "character", Aliases: []string{"char", "bpchar"}, Wire: Wire{"bpchar", 1042, 1014, -1},
		Layout: TextLayout, Key: appendUnpadded, Category: StringCategory,
		Text: PlainText, Binary: TextBinary, JSON: JSONString, Go: GoString, Parquet: ParquetString,
	},
	ByteaKind: {
		Name: "bytea", Wire: Wire{"bytea", 17, 1001, -1},
		Layout: BytesLayout, Category: ByteaCategory,
		Text: HexText, Binary: HeldBinary, JSON: JSONString, Go: GoBytes, Parquet: ParquetBinary,
	},
	UUIDKind: {
		Name: "uuid", Wire: Wire{"uuid", 2950, 2951, UUIDBytes},
		Layout: BytesLayout, Category: UUIDCategory,
		Text: UUIDText, Binary: HeldBinary, JSON: JSONString, Go: GoString, Parquet: ParquetUUID,
	},
	InetKind: {
		Name: "inet", Wire: Wire{"inet", 869, 1041, -1},
		Layout: BytesLayout, Category: NetworkCategory, Preferred: true,
		Text: HostText, Binary: AddressBinary, JSON: JSONString, Go: GoString, Parquet: ParquetString,
	},
	CIDRKind: {
		Name: "cidr", Wire: Wire{"cidr", 650, 651, -1},
		Layout: BytesLayout, Category: NetworkCategory,
		Text: NetworkText, Binary: AddressBinary, JSON: JSONString, Go: GoString, Parquet: ParquetString,
	},
	RecordKind: {
		Name: "record", Wire: Wire{"text", 25, 1009, -1},
		Layout: BytesLayout, Key: appendRecordKey, Category: RecordCategory,
		Text: RecordText, Binary: RecordBinary, JSON: JSONString, Go: GoString, Parquet: ParquetString,
	},
}

// SplitRecord takes apart the bytes of a record: the key by which it is ordered, its text, and the key's length in four bytes.
func SplitRecord(held []byte) (key, text []byte) {
	end := len(held) - 4
	if end < 0 {
		return nil, nil // a NULL
	}
	length := binary.BigEndian.Uint32(held[end:])
	return held[:length], held[length:end]
}

func appendRecordKey(dst, held []byte) []byte {
	key, _ := SplitRecord(held)
	return append(dst, key...)
}

// appendUnpadded is the key of char(n), whose trailing spaces do not count.
func appendUnpadded(dst, held []byte) []byte { return append(dst, bytes.TrimRight(held, " ")...) }

// Valid reports whether k is one of the kinds, which one read from a file need not be.
func (k Kind) Valid() bool { return int(k) < len(descriptors) }

// Describe returns the descriptor of t's kind, which for an array is that of its elements. It must not be changed.
func (t Type) Describe() *Descriptor { return &descriptors[t.Kind] }

// Scalars returns each type that SQL can name, without modifiers.
func Scalars() []Type {
	var all []Type
	for kind := UnknownKind + 1; kind.Valid(); kind++ {
		if kind != RecordKind {
			all = append(all, Type{Kind: kind})
		}
	}
	return all
}

// Missing is what code panics with on meeting a form for which it has no routine.
func (t Type) Missing(form string) string { return "type " + t.String() + " has no " + form + " form" }
