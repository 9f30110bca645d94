package textfile

import (
	"bytes"
	"cmp"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Writer writes rows as text. Each row is one call of Write, as PostgreSQL's protocol wants.
type Writer struct {
	out     io.Writer
	options Options
	dialect
	encoder    *encoding.Encoder
	names      []string
	keys       [][]byte // for JSON, each with what comes before its value
	forceQuote []bool
	special    [256]bool // the bytes that need quotes or a backslash
	rows       int64
	line, text []byte
}

// NewWriter returns a writer, which has written the header if there is one.
func NewWriter(out io.Writer, fields []types.Field, options Options) (*Writer, error) {
	options.Zone = cmp.Or(options.Zone, time.UTC)
	w := &Writer{out: out, options: options, dialect: options.dialect(), names: types.Names(fields)}
	if err := options.checkColumnSets(w.names); err != nil {
		return nil, err
	}
	if !isUTF8(options.Encoding) {
		w.encoder = options.Encoding.NewEncoder()
	}
	special := "\r\n" + string([]byte{w.delimiter, w.quote})
	if options.Format == CopyText {
		special += escapedControls + `\`
	}
	for _, b := range []byte(special) {
		w.special[b] = true
	}
	for i, name := range UniqueNames(w.names) {
		w.keys = append(w.keys, append(cell.JSON.AppendString([]byte(",")[:min(i, 1)], []byte(name)), ':'))
		w.forceQuote = append(w.forceQuote, options.ForceQuote.has(w.names[i]))
	}
	if options.Header != Yes || options.Format == JSON {
		return w, nil
	}
	for i, name := range w.names {
		w.appendCell(i, []byte(name), true, false)
	}
	return w, w.endLine()
}

// Write writes the rows of a batch.
func (w *Writer) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		if w.options.Format == JSON {
			w.appendObject(batch, row)
		} else {
			w.appendRecord(batch, row)
		}
		w.rows++
		if err := w.endLine(); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the text. It does not close the underlying writer.
func (w *Writer) Close() error {
	if !w.options.JSONArray {
		return nil
	}
	if w.rows == 0 {
		w.line = append(w.line, '[')
	}
	w.line = append(w.line, ']')
	return w.endLine()
}

// Release does nothing, as the writer holds only a row.
func (*Writer) Release() {}

func (w *Writer) endLine() (err error) {
	line := append(w.line, '\n')
	w.line = line[:0]
	if w.encoder != nil {
		original := line
		if line, err = w.encoder.Bytes(line); err != nil {
			return sqlerr.New(sqlerr.CharacterNotInRepertoire, "row %d has a character that the encoding %v lacks", w.rows, w.options.Encoding).
				WithDetail("The row is %q.", excerpt(original))
		}
	}
	_, err = w.out.Write(line)
	return err
}

func (w *Writer) appendRecord(batch *vector.Batch, row int) {
	for i, column := range batch.Cols {
		switch {
		case column.IsNull(row):
			w.separate(i)
			w.line = append(w.line, w.null...)
		case column.Type.HoldsText():
			w.appendCell(i, column.Text(row), true, w.forceQuote[i])
		default:
			w.text = textio.Append(w.text[:0], column, row, w.options.Zone)
			if w.options.Decimal == cell.DecimalComma && column.Type.IsNumber() {
				if point := bytes.IndexByte(w.text, '.'); point >= 0 {
					w.text[point] = ','
				}
			}
			w.appendCell(i, w.text, false, w.forceQuote[i])
		}
	}
	if w.options.Strictness == Lenient && len(batch.Cols) > 1 && len(w.line) == len(batch.Cols)-1 {
		w.line = append(w.line, `\N`...) // or the row would be taken for a blank one
	}
}

func (w *Writer) separate(position int) {
	if position > 0 {
		w.line = append(w.line, w.delimiter)
	}
}

func (w *Writer) appendCell(position int, text []byte, isText, quoted bool) {
	w.separate(position)
	if w.options.EscapeFormulas && isText && StartsFormula(text) {
		w.text = append(append(w.text[:0], '\''), text...)
		text = w.text
	}
	hasSpecial := false
	for _, b := range text {
		hasSpecial = hasSpecial || w.special[b]
	}
	switch {
	case w.options.Format == CopyText && (hasSpecial || w.wouldBeMark(text)):
		w.appendBackslashed(text)
	case w.options.Format == CSV && (hasSpecial || quoted || string(text) == w.null || isText && w.wouldChange(text) || w.wouldSplit(text)):
		w.appendQuoted(text)
	default:
		w.line = append(w.line, text...)
	}
}

// StartsFormula reports whether a spreadsheet would evaluate text, which some do after any white space.
func StartsFormula(text []byte) bool {
	trimmed := bytes.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) })
	first, _ := utf8.DecodeRune(trimmed)
	return strings.ContainsRune("=+-@＝＋－＠", first) || bytes.IndexAny(bytes.TrimLeft(text, " "), "\t\r") == 0
}

// wouldBeMark reports whether text that starts the line being written could be taken for a byte-order mark.
func (w *Writer) wouldBeMark(text []byte) bool {
	return len(w.line) == 0 && w.options.Strictness != Exact && bytes.HasPrefix(text, []byte(byteOrderMark))
}

// wouldSplit reports whether the only cell of a row would suggest another delimiter to a reader.
func (w *Writer) wouldSplit(text []byte) bool {
	return len(w.names) == 1 && w.options.Strictness != Exact && bytes.ContainsAny(text, ",;\t|")
}

// wouldChange reports whether unquoted text would be read back as something else.
func (w *Writer) wouldChange(text []byte) bool {
	if w.options.Strictness == Exact || len(text) == 0 {
		return string(text) == `\.` && len(w.names) == 1
	}
	switch string(text) {
	case "NULL", "NA", `\N`, `\.`:
		return true
	}
	if w.isSpace(text[0]) || w.isSpace(text[len(text)-1]) || w.wouldBeMark(text) {
		return true
	}
	if w.options.Strictness != Lenient {
		return false
	}
	startsRow := len(bytes.Trim(w.line, string(w.delimiter))) == 0
	return startsRow && (text[0] == '#' || isTotalLabel(text)) || isTotalHeading(text)
}

func (w *Writer) appendQuoted(text []byte) {
	w.line = append(w.line, w.quote)
	for _, b := range text {
		if b == w.quote || b == w.escape {
			w.line = append(w.line, w.escape)
		}
		w.line = append(w.line, b)
	}
	w.line = append(w.line, w.quote)
}

func (w *Writer) appendBackslashed(text []byte) {
	if w.wouldBeMark(text) {
		w.line = append(w.line, '\\')
	}
	for _, b := range text {
		if w.special[b] {
			if i := strings.IndexByte(escapedControls, b); i >= 0 {
				b = escapeLetters[i]
			}
			w.line = append(w.line, '\\')
		}
		w.line = append(w.line, b)
	}
}

func (w *Writer) appendObject(batch *vector.Batch, row int) {
	if w.options.JSONArray {
		w.line = append(w.line, "[,"[min(w.rows, 1)])
	}
	w.line = append(w.line, '{')
	for i, column := range batch.Cols {
		w.line = append(w.line, w.keys[i]...)
		w.line = cell.JSON.Append(w.line, column, row, w.options.Zone)
	}
	w.line = append(w.line, '}')
}
