// Package textfile reads and writes CSV, PostgreSQL's text format, JSON Lines and plain lines.
// It is not supported API.
//
// A file is read twice. The survey, at Open, looks at every cell, so that a column's type fits
// all its values before any row is returned. Each scan then converts only the columns that it needs.
// Both cut the file into chunks of whole records under a lock, and split the chunks in parallel.
//
// What the options declare is never overruled. The rest is worked out from each file's own first lines (sniff.go) and
// cells (package cell), by rules that neither drop a row nor change a value: where two readings remain, there is an error.
package textfile

import (
	"time"

	"golang.org/x/text/encoding"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/value/types"
)

// Format is a way to write rows as text.
type Format uint8

// The formats.
const (
	CSV      Format = iota
	CopyText        // PostgreSQL's: tabs, backslash escapes and \N
	JSON
	Lines
)

// Choice is a yes or no that may be left to the data.
type Choice uint8

// The choices.
const (
	Detect Choice = iota
	Yes
	No
)

// Strictness is how far a reader departs from PostgreSQL's COPY.
type Strictness uint8

// The levels of strictness.
const (
	// Lenient takes a file as people save it.
	Lenient Strictness = iota
	// Faithful reads rows and text as PostgreSQL does, but detects the delimiter,
	// the header and the spelling of numbers and dates where no option gives them.
	Faithful
	// Exact detects nothing.
	Exact
)

// ColumnSet names some columns, or all of them.
type ColumnSet struct {
	All   bool
	Names []string
}

// Options controls a reader or a writer. The zero value detects everything about a CSV file.
type Options struct {
	Format     Format
	Strictness Strictness
	Zone       *time.Location
	Threads    int
	Memory     *memory.Budget

	// Encoding is nil for UTF-8. A byte-order mark overrides it.
	Encoding      encoding.Encoding
	Delimiter     byte
	Quote, Escape byte
	NoQuote       bool
	Comment       byte
	Null          *string
	Header        Choice
	MatchHeader   bool
	Skip          *int   // lines before the header
	SkipUnits     Choice // a row of units below the header
	SkipTotals    Choice
	KeepSpaces    bool
	KeepBlankRows bool
	PadRows       bool
	// Records is the key of the array that holds the rows, in JSON that is one outer object.
	Records string
	// IgnoreErrors leaves out the rows that cannot be read.
	IgnoreErrors bool

	Decimal   cell.Decimal
	DateOrder cell.DateOrder
	EpochUnit time.Duration // of times that are written as counts since 1970; or cell.SerialDay
	AllText   bool
	// Types declares the types of some columns. Columns declares all of them, in order.
	Types, Columns []types.Field
	// OtherNames are columns from outside the files, which Types may also name.
	OtherNames  []string
	UnionByName bool
	// SampleRows, if positive, ends the survey of each file after about so many rows.
	SampleRows int

	ForceNull, ForceNotNull ColumnSet

	// The rest is for writers.
	ForceQuote     ColumnSet
	EscapeFormulas bool
	JSONArray      bool

	// growing means that the file is being followed, so that its end so far is not its end.
	growing bool
	// chunkSize replaces defaultChunkSize in tests.
	chunkSize int
}
