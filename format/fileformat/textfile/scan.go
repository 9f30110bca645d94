package textfile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Open starts a scan. A morsel is a chunk.
func (r *Relation) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	return r.OpenSome(ctx, request, func(string) bool { return true })
}

// OpenSome starts a scan of the files whose names are wanted.
func (r *Relation) OpenSome(ctx context.Context, request rowsource.ScanRequest, wanted func(name string) bool) (rowsource.Reading, error) {
	files := slices.DeleteFunc(slices.Clone(r.files), func(f *file) bool { return !wanted(f.source.Name()) })
	return r.read(request, newChunker(ctx, files, &r.options, &r.consumed)), nil
}

func (r *Relation) read(request rowsource.ScanRequest, chunks chunkSource) *reading {
	request.BatchRows = cmp.Or(request.BatchRows, vector.DefaultBatchRows)
	return &reading{relation: r, request: request, chunks: chunks}
}

// inspect starts a pass of the reader's own, which does not count as a query's progress.
func (r *Relation) inspect(ctx context.Context, files []*file, fields ...int) *reading {
	return r.read(rowsource.ScanRequest{Fields: fields}, newChunker(ctx, files, &r.options, new(atomic.Int64)))
}

// eachChunk gives visit a cursor at each chunk in turn, and ends the pass.
func (g *reading) eachChunk(visit func(*cursor) error) error {
	defer g.chunks.close()
	c := g.newCursor()
	for {
		_, ok, err := c.Claim()
		if !ok {
			return err
		}
		if err := visit(c); err != nil {
			return err
		}
	}
}

// chunkSource hands out the chunks of a pass, in order.
type chunkSource interface {
	// next fills c with the next chunk and returns its number, or false at the end.
	next(c *chunk) (number int, ok bool, err error)
	close()
}

type reading struct {
	relation *Relation
	request  rowsource.ScanRequest
	chunks   chunkSource
	rejects  *Rejects // takes note of the rows that are left out, unless it is nil
}

func (g *reading) Close() error {
	g.chunks.close()
	return nil
}

func (g *reading) NewCursor() rowsource.Cursor { return g.newCursor() }

func (g *reading) newCursor() *cursor {
	r := g.relation
	c := &cursor{reading: g, options: &r.options, converters: make([]*cell.Converter, len(r.fields))}
	for _, field := range g.request.Fields {
		c.batch.Cols = append(c.batch.Cols, vector.New(r.fields[field].Type))
	}
	if r.options.Format != Lines {
		c.table = newTable(types.Names(r.fields), slices.Concat(g.request.Fields, r.checked), g.request.BatchRows)
		c.splitter = newSplitter(&r.options)
	}
	return c
}

type cursor struct {
	*reading
	options  *Options
	chunk    chunk
	number   int // of the chunk
	table    *table
	splitter splitter
	batch    vector.Batch

	converting *file             // the file whose spellings the converters have
	converters []*cell.Converter // by field, each made when it is first needed

	line  int // of the chunk's position, for read_lines
	spans []int64
}

func (c *cursor) Claim() (morsel int, ok bool, err error) {
	c.number, ok, err = c.chunks.next(&c.chunk)
	c.line = c.chunk.line
	return c.number, ok, err
}

// FileName returns the name of the file that the claimed morsel is from.
func (c *cursor) FileName() string { return c.chunk.file.source.Name() }

func (c *cursor) Next() (*vector.Batch, error) {
	if c.options.Format == Lines {
		return c.nextLines(), nil
	}
	if err := c.nextCells(); err != nil || c.table.len() == 0 {
		return nil, err
	}
	c.batch.Len = c.table.len()
	var failure error
	failedRow := c.batch.Len
	for i, field := range c.request.Fields {
		row, err := c.converter(field).Convert(c.batch.Cols[i], c.chunk.data, c.cells(field))
		if err != nil && row < failedRow {
			failure, failedRow = c.badValue(field, row, err), row
		}
	}
	if failure != nil {
		return nil, failure
	}
	return &c.batch, nil
}

// nextCells fills the table with the next records of the chunk. It leaves it empty only at the chunk's end.
func (c *cursor) nextCells() error {
	var reject func(int, error)
	if c.options.IgnoreErrors {
		reject = c.reject
	}
	c.table.starts = c.table.starts[:0]
	for c.table.len() == 0 && c.chunk.pos < c.chunk.end {
		if err := nextRows(c.splitter, &c.chunk, c.table, reject); err != nil {
			return err
		}
		for field, cells := range c.table.columns {
			if cells != nil {
				c.force(c.table.names[field], c.cells(field))
			}
		}
		if err := c.rejectMisfits(); err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) cells(field int) []cell.Cell { return c.table.columns[field][:c.table.len()] }

func (c *cursor) converter(field int) *cell.Converter {
	if c.converting != c.chunk.file {
		c.converting = c.chunk.file
		clear(c.converters)
	}
	if c.converters[field] == nil {
		c.converters[field] = cell.NewConverter(c.converting.spellings[field], c.options.Zone, c.options.Format == JSON)
	}
	return c.converters[field]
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
	f, start := c.chunk.file, int(c.table.starts[row])
	switch {
	case err.Hint != "":
	case c.options.SampleRows > 0 && c.options.Columns == nil && c.options.DeclaredType(c.table.names[field]) == types.Unknown:
		err = err.WithHint("The column's type was chosen from the first rows. Declare it with the option types.")
	case c.chunk.first && start == 0 && !f.hasHeader && c.options.Format == CSV && c.options.Header == Detect:
		err = err.WithHint("If this row is the header, say so with the option header.")
	}
	return locate(err, c.FileName(), c.chunk.lineAt(start), fmt.Sprintf(", column %q", c.table.names[field]))
}
