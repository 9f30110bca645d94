// Package cell reads values as people spell them in text files: it profiles a column's cells,
// settles the column's type and conventions, and converts cells to vectors. It is not supported API.
package cell

import (
	"bytes"
	"regexp"
	"unsafe"
)

// Form tells how a cell was written.
type Form uint8

// The forms.
const (
	Bare   Form = iota // unquoted; in JSON a number, true or false
	Quoted             // with its quotes and escapes removed
	Null
	Nested // a JSON object or array
)

// Cell is a stretch of a buffer, with its form. The buffer must go on for at least
// Padding bytes after it, so that it can be read a word at a time.
type Cell uint64

// Padding is the number of readable bytes that must follow a cell.
const Padding = 8

// Missing is a cell that a record does not have.
const Missing = Cell(Null)

// New returns the cell from from to to, which must be below 2^31.
func New(from, to int, form Form) Cell { return Cell(from)<<33 | Cell(to-from)<<2 | Cell(form) }

// Form returns the cell's form.
func (c Cell) Form() Form { return Form(c & 3) }

// As returns the cell with another form.
func (c Cell) As(form Form) Cell { return c&^3 | Cell(form) }

// Len returns the number of bytes in the cell.
func (c Cell) Len() int { return int(c >> 2 & (1<<31 - 1)) }

func (c Cell) offset() int { return int(c >> 33) }

// Text returns the cell's part of data.
func (c Cell) Text(data []byte) []byte { return data[c.offset() : c.offset()+c.Len()] }

// IsMarker reports whether text is one of the ways to write that a number, a date or a boolean is missing.
func IsMarker(text []byte) bool {
	switch string(text) {
	case "", "NULL", "null", `\N`, "None", "NA", "N/A", "n/a", "<NA>", "NaT", "-", "--", "\u2013", "\u2014", "#N/A", "#NV":
		return true
	}
	return text[0] == '#' && spreadsheetError.Match(text)
}

// spreadsheetError matches #DIV/0!, #NAME? and their kind, in any language.
var spreadsheetError = regexp.MustCompile(`^#[¡¿]?\p{Lu}[\p{Lu}/0]+[!?]$`)

// scanBool reads the words that mark a column as boolean.
func scanBool(text []byte) (value, ok bool) {
	value = bytes.EqualFold(text, []byte("true"))
	return value, value || bytes.EqualFold(text, []byte("false"))
}

// Class is what one cell looks like on its own.
type Class uint8

// The classes.
const (
	Empty Class = iota // nothing, or a marker of a missing value
	Words
	Number // also a code such as 007
	Moment // a date, a time or both
	Truth
)

// IsValue reports whether a cell of the class looks like data rather than a name.
func (c Class) IsValue() bool { return c > Words }

// Classify tells what text looks like.
func Classify(text []byte) Class {
	var p Profile
	p.add(bytes.TrimSpace(text), true)
	switch {
	case p.kinds == 0:
		return Empty
	case p.kinds&numberKind != 0:
		return Number
	case p.kinds&(momentKinds|timeKind) != 0:
		return Moment
	case p.kinds == boolKind:
		return Truth
	}
	return Words
}

func isDigit(b byte) bool { return b-'0' < 10 }

// borrow returns text as a string that is valid while text is unchanged.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
