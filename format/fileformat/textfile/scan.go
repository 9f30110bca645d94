package textfile

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// lineFields are the columns of read_lines.
var lineFields = []types.Field{{Name: "line", Type: types.Int8}, {Name: "text", Type: types.Text}}

// Open starts a scan. A morsel is a chunk.
func (r *Relation) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	for _, field := range request.Fields {
		if r.spellings != nil && r.spellings[field].Ambiguity != nil {
			ambiguity := *r.spellings[field].Ambiguity
			ambiguity.Message += fmt.Sprintf(" (file %q)", r.name)
			return nil, &ambiguity
		}
	}
	request.BatchRows = cmp.Or(request.BatchRows, vector.DefaultBatchRows)
	return &reading{relation: r, request: request, chunks: chunker{ctx: ctx, options: &r.options, files: r.files, consumed: &r.consumed}}, nil
}

type reading struct {
	relation *Relation
	request  rowsource.ScanRequest
	chunks   chunker
}

func (g *reading) Close() error {
	g.chunks.close()
	return nil
}

func (g *reading) NewCursor() rowsource.Cursor {
	r := g.relation
	c := &cursor{reading: g, options: &r.options}
	for _, field := range g.request.Fields {
		c.batch.Cols = append(c.batch.Cols, vector.New(r.fields[field].Type))
		if r.spellings != nil {
			c.converters = append(c.converters, cell.NewConverter(r.spellings[field], r.options.Zone, r.options.Format == JSON))
		}
	}
	if r.options.Format != Lines {
		c.table, c.splitter = newTable(fieldNames(r.fields), g.request.Fields, g.request.BatchRows), newSplitter(&r.options)
	}
	return c
}

type cursor struct {
	*reading
	options    *Options
	chunk      chunk
	repaired   bool
	table      *table
	splitter   splitter
	converters []*cell.Converter
	batch      vector.Batch

	line  int // of the chunk's position, for read_lines
	spans []int64
}

func (c *cursor) Claim() (morsel int, ok bool, err error) {
	c.repaired = false
	return c.chunks.next(&c.chunk)
}

// FileName returns the name of the file that the claimed morsel is from.
func (c *cursor) FileName() string { return c.chunk.file.source.Name() }

func (c *cursor) Next() (*vector.Batch, error) {
	if !c.repaired {
		if _, err := c.chunk.repair(c.options.Format); err != nil {
			return nil, err
		}
		c.repaired, c.line = true, c.chunk.line
	}
	if c.options.Format == Lines {
		return c.nextLines(), nil
	}
	if c.chunk.pos == c.chunk.end {
		return nil, nil
	}
	if err := nextRows(c.splitter, &c.chunk, c.table); err != nil || c.table.len() == 0 {
		return nil, err
	}
	c.batch.Len = c.table.len()
	var failure error
	failedRow := c.batch.Len
	for i, field := range c.request.Fields {
		cells := c.table.columns[field][:c.batch.Len]
		c.force(c.table.names[field], cells)
		if row, err := c.converters[i].Convert(c.batch.Cols[i], c.chunk.data, cells); err != nil && row < failedRow {
			failure, failedRow = c.badValue(field, row, err), row
		}
	}
	if failure != nil {
		return nil, failure
	}
	return &c.batch, nil
}

// force applies the options FORCE_NULL and FORCE_NOT_NULL.
func (c *cursor) force(name string, cells []cell.Cell) {
	null, notNull := c.options.ForceNull.has(name), c.options.ForceNotNull.has(name)
	if !null && !notNull {
		return
	}
	for row, x := range cells {
		if notNull && x.Form() == cell.Null {
			cells[row] = x.As(cell.Quoted)
		} else if null && x.Form() == cell.Quoted && string(x.Text(c.chunk.data)) == c.chunk.file.null {
			cells[row] = x.As(cell.Null)
		}
	}
}

func (c *cursor) badValue(field, row int, cause error) error {
	err := sqlerr.From(cause)
	value := c.table.columns[field][row].Text(c.chunk.data)
	if short := excerpt(value); !strings.Contains(err.Message, `"`+short+`"`) {
		err = err.WithDetail("The value is %q. %s", short, err.Detail)
		err.Message, err.Detail = strings.Replace(err.Message, string(value)+`"`, short+`"`, 1), strings.TrimSpace(err.Detail)
	}
	if c.options.SampleRows > 0 {
		err = err.WithHint("The column's type was chosen from a sample. Leave out sample_size, or declare the type with the option types.")
	}
	return locate(err, c.FileName(), c.chunk.lineAt(int(c.table.starts[row])), fmt.Sprintf(", column %q", c.table.names[field]))
}

func (c *cursor) nextLines() *vector.Batch {
	k := &c.chunk
	for c.spans = c.spans[:0]; k.pos < k.end && len(c.spans) < c.request.BatchRows; {
		text, _, _ := bytes.Cut(k.data[k.pos:k.end], []byte{k.file.newline})
		end := min(k.end, k.pos+len(text)+1)
		c.spans, k.pos = append(c.spans, vector.Span(k.pos, len(bytes.TrimRight(text, "\r\n")))), end
	}
	if c.batch.Len = len(c.spans); c.batch.Len == 0 {
		return nil
	}
	for _, column := range c.batch.Cols {
		if column.Resize(c.batch.Len); column.Type == types.Text {
			column.ShareHeap(&vector.Vector{Bytes: k.data})
			copy(column.Data, c.spans)
			continue
		}
		for row := range column.Data {
			column.Data[row] = int64(c.line + row)
		}
	}
	c.line += c.batch.Len
	return &c.batch
}
