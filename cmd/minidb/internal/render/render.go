// Package render prints results and errors for people and for other programs. It is not supported API.
package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Format is a way to print rows.
type Format string

// The formats.
const (
	Table    Format = "table"
	CSV      Format = "csv"
	TSV      Format = "tsv"
	JSON     Format = "json"
	JSONL    Format = "jsonl"
	Markdown Format = "markdown"
)

// Formats lists the names that ParseFormat takes.
var Formats = []string{string(Table), string(CSV), string(TSV), string(JSON), string(JSONL), string(Markdown)}

// ParseFormat finds a format by its name, or by psql's name for it.
func ParseFormat(name string) (Format, error) {
	name = strings.ToLower(name)
	switch {
	case name == "aligned":
		return Table, nil
	case slices.Contains(Formats, name):
		return Format(name), nil
	}
	return "", fmt.Errorf("unknown format %q; the formats are %s", name, strings.Join(Formats, ", "))
}

// Expansion tells when a table is printed a field to a line.
type Expansion uint8

// The choices of expansion.
const (
	ExpandNever Expansion = iota
	ExpandAlways
	ExpandIfWide // if the table is wider than Options.Width
)

// Options choose how a result looks. The zero Options print a table.
type Options struct {
	Format     Format
	Null       string // how NULL prints, except in JSON
	TuplesOnly bool   // no header and no row count
	Expand     Expansion
	Width      int // of the terminal; zero if there is none
	Color      bool
	// GuardFormulas puts an apostrophe before CSV and TSV text that a spreadsheet would run as a formula.
	GuardFormulas bool
	Title         string // above a table
	NoCount       bool   // no row count below a table
	AtOnce        bool   // hold no batch back: a column widens when a later one needs it
}

// IsTable reports whether the format is the table.
func (o Options) IsTable() bool { return o.Format == Table || o.Format == "" }

// Writer prints the batches of one result.
type Writer interface {
	// Write prints a batch, or holds it back to align it with later ones.
	Write(batch *vector.Batch) error
	// Finish prints whatever follows the last row. It is not called for a result that failed.
	Finish() error
}

// New returns a writer for a result with the given fields, whose times print in zone.
// Nothing is printed before the first call of the writer.
func New(out io.Writer, fields []types.Field, zone *time.Location, options Options) Writer {
	base := printer{out: out, fields: fields, zone: zone, Options: options}
	switch options.Format {
	case CSV:
		return newDelimited(base, ',')
	case TSV:
		return newDelimited(base, '\t')
	case JSON, JSONL:
		return newJSON(base)
	case Markdown:
		return newMarkdown(base)
	default:
		return newTable(base)
	}
}

// Texts prints rows of text, such as a description of tables.
func Texts(out io.Writer, names []string, rows [][]string, options Options) error {
	fields := make([]types.Field, len(names))
	batch := &vector.Batch{Len: len(rows)}
	for column, name := range names {
		fields[column] = types.Field{Name: name, Type: types.Text}
		texts := vector.New(types.Text)
		texts.Resize(len(rows))
		for i, row := range rows {
			texts.SetString(i, row[column])
		}
		batch.Cols = append(batch.Cols, texts)
	}
	w := New(out, fields, time.UTC, options)
	if err := w.Write(batch); err != nil {
		return err
	}
	return w.Finish()
}

// printer is what the formats share.
type printer struct {
	Options
	out     io.Writer
	fields  []types.Field
	zone    *time.Location
	buffer  []byte // printed and not yet written
	scratch []byte // one value's text
}

// flushBytes makes writes few while the buffer stays in the processor's cache.
const flushBytes = 64 << 10

func (p *printer) flushIfFull() error {
	if len(p.buffer) < flushBytes {
		return nil
	}
	return p.flush()
}

func (p *printer) flush() error {
	_, err := p.out.Write(p.buffer)
	p.buffer = p.buffer[:0]
	return err
}
