package types

// The zero value of each of these enumerations is none of its members, so a descriptor that leaves one out fails the tests.

// Layout tells how package vector holds a kind. Code that moves, stores or spills values looks at nothing else.
type Layout uint8

// The layouts.
const (
	IntegerLayout  Layout = iota + 1 // one integer, which orders as the value does
	FloatLayout                      // the bits of a float64
	DecimalLayout                    // an integer of 64 or 128 bits, and a scale
	IntervalLayout                   // months, days and microseconds
	TextLayout                       // the UTF-8 that the value prints as
	BytesLayout                      // any bytes
)

// Category is a group of kinds that the resolution of calls treats as akin.
type Category uint8

// The categories.
const (
	UnknownCategory Category = iota + 1
	BoolCategory
	NumberCategory
	StringCategory
	TimeCategory
	IntervalCategory
	JSONCategory
	ByteaCategory
	UUIDCategory
	NetworkCategory
	RecordCategory
	ArrayCategory       // of every array; no kind has it
	PolymorphicCategory // of a parameter that takes many types; no kind has it
)

// TextForm names the routines of package textio that print and read a kind.
type TextForm uint8

// The text forms.
const (
	BoolText TextForm = iota + 1
	IntegerText
	RealText
	DoubleText
	DecimalText
	DateText
	TimeText
	TimestampText
	InstantText
	IntervalText
	PlainText
	JSONText       // checked, and kept as it was written
	NormalJSONText // respelt, with sorted keys
	HexText
	UUIDText
	HostText    // an address, and its mask unless that covers it all
	NetworkText // an address with no bit outside its mask, and the mask
	RecordText  // printed, but never read
)

// BinaryForm names the routines of package pgwire for PostgreSQL's binary format.
type BinaryForm uint8

// The binary forms.
const (
	BoolBinary BinaryForm = iota + 1
	Int2Binary
	Int4Binary
	LaneBinary // the eight bytes that are held
	RealBinary
	DecimalBinary
	DateBinary
	TimeBinary
	TimestampBinary
	IntervalBinary
	TextBinary          // the text form
	VersionedTextBinary // the same after a byte that says so
	HeldBinary          // the bytes that are held
	AddressBinary
	RecordBinary // the text form
)

// JSONForm tells textio.JSONStyle what a kind becomes in JSON.
type JSONForm uint8

// The JSON forms.
const (
	JSONBoolean JSONForm = iota + 1
	JSONNumber
	JSONString    // of the text form
	JSONTimestamp // the same, but that a style may ask for ISO 8601
	JSONDocument  // it is JSON already
)

// GoForm tells package gotypes what a kind becomes in a result.
type GoForm uint8

// The Go forms.
const (
	GoBool GoForm = iota + 1
	GoInt64
	GoFloat64
	GoTime
	GoString // of the text form
	GoBytes  // those that are held
)

// ParquetForm tells package parquetfile which of Parquet's types a kind is written as.
type ParquetForm uint8

// The Parquet forms.
const (
	ParquetBoolean ParquetForm = iota + 1
	ParquetInt16
	ParquetInt32
	ParquetInt64
	ParquetFloat
	ParquetDouble
	ParquetDecimal
	ParquetDate
	ParquetTime
	ParquetTimestamp
	ParquetInstant
	ParquetInterval
	ParquetString // of the text form
	ParquetJSON
	ParquetBinary
	ParquetUUID
)
