package render

import (
	"bytes"

	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/vector"
)

// delimited prints CSV and TSV, with the quoting of RFC 4180.
type delimited struct {
	printer
	delimiter byte
	null      []byte
}

func newDelimited(base printer, delimiter byte) *delimited {
	d := &delimited{printer: base, delimiter: delimiter}
	d.null = d.appendQuoted(nil, []byte(d.Null))
	if !d.TuplesOnly {
		for i, field := range d.fields {
			if i > 0 {
				d.buffer = append(d.buffer, delimiter)
			}
			d.appendText([]byte(field.Name))
		}
		d.buffer = append(d.buffer, '\n')
	}
	return d
}

func (d *delimited) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		for i, column := range batch.Cols {
			if i > 0 {
				d.buffer = append(d.buffer, d.delimiter)
			}
			switch {
			case column.IsNull(row):
				d.buffer = append(d.buffer, d.null...)
			case column.Type.Array:
				d.scratch = textio.Append(d.scratch[:0], column, row, d.zone)
				d.buffer = d.appendQuoted(d.buffer, d.scratch)
			case column.Type.HoldsText():
				d.appendText(column.Text(row))
			case column.Type.HoldsBytes():
				d.scratch = textio.Append(d.scratch[:0], column, row, d.zone)
				d.appendText(d.scratch)
			default:
				d.buffer = textio.Append(d.buffer, column, row, d.zone)
			}
		}
		d.buffer = append(d.buffer, '\n')
		if err := d.flushIfFull(); err != nil {
			return err
		}
	}
	return d.flush()
}

func (d *delimited) Finish() error { return d.flush() }

func (d *delimited) appendText(text []byte) {
	if d.GuardFormulas && textfile.StartsFormula(text) {
		d.scratch = append(append(d.scratch[:0], '\''), text...)
		text = d.scratch
	}
	d.buffer = d.appendQuoted(d.buffer, text)
}

func (d *delimited) appendQuoted(dst, text []byte) []byte {
	if !d.needsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for part := range bytes.SplitAfterSeq(text, []byte{'"'}) {
		dst = append(dst, part...)
		if bytes.HasSuffix(part, []byte{'"'}) {
			dst = append(dst, '"')
		}
	}
	return append(dst, '"')
}

func (d *delimited) needsQuotes(text []byte) bool {
	for _, c := range text {
		if c == d.delimiter || c == '"' || c == '\n' || c == '\r' {
			return true
		}
	}
	// Unquoted, this would end the data of a COPY.
	return string(text) == `\.`
}
