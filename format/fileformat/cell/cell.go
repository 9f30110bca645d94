// Package cell reads values as people spell them in text files: it profiles a column's cells,
// settles the column's type and conventions, and converts cells to vectors. It is not supported API.
package cell

import (
	"bytes"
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

// wordSet holds words that stand for a missing value.
type wordSet uint8

const (
	sqlNull      wordSet = 1 << iota // NULL and \N
	notAvailable                     // NA
	notApplicable
	lowerNull
	pythonNone
	blank
)

func missingWord(text []byte) wordSet {
	switch string(text) {
	case "NULL", `\N`:
		return sqlNull
	case "NA":
		return notAvailable
	case "N/A", "n/a", "#N/A":
		return notApplicable
	case "null":
		return lowerNull
	case "None":
		return pythonNone
	case "":
		return blank
	}
	return 0
}

// longestWord is the length of the longest missing word.
const longestWord = 4

// scanBool reads the words that mark a column as boolean.
func scanBool(text []byte) (value, ok bool) {
	value = bytes.EqualFold(text, []byte("true"))
	return value, value || bytes.EqualFold(text, []byte("false"))
}

// Class is what one cell looks like on its own.
type Class uint8

// The classes.
const (
	Empty Class = iota // nothing, or a word for a missing value
	Value              // a number, code, boolean, date or time
	Words
)

// Classify tells whether text looks like data or could be a name.
func Classify(text []byte) Class {
	var p Profile
	p.add(bytes.TrimSpace(text), true)
	switch {
	case p.kinds == 0:
		return Empty
	case p.kinds&textKind != 0:
		return Words
	}
	return Value
}

func isDigit(b byte) bool { return b-'0' < 10 }

// borrow returns text as a string that is valid while text is unchanged.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// IsMissingWord reports whether text can stand for NULL when it is not quoted.
func IsMissingWord(text []byte) bool { return missingWord(text) != 0 }
