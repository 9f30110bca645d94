package parquetfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
)

// rowGroup is a morsel.
type rowGroup struct {
	file *file
	parquet.RowGroup
	chunks []format.ColumnChunk
}

// column returns the file's column for a field, or nil.
func (f *file) column(field int) *column {
	if field < len(f.columns) {
		return f.columns[field]
	}
	return nil
}

// Open starts a scan of the row groups that the request's bounds do not rule out.
func (r *Relation) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	return r.OpenSome(ctx, request, func(string) bool { return true })
}

// OpenSome is Open for the files whose names are wanted.
func (r *Relation) OpenSome(ctx context.Context, request rowsource.ScanRequest, wanted func(name string) bool) (rowsource.Reading, error) {
	request.BatchRows = cmp.Or(request.BatchRows, vector.DefaultBatchRows)
	g := &reading{ctx: ctx, relation: r, request: request}
	for _, f := range r.files {
		if !wanted(f.source.Name()) {
			r.passed.Add(f.parquet.NumRows())
		} else if err := g.addRowGroups(f); err != nil {
			return nil, err
		}
	}
	return g, nil
}

type reading struct {
	ctx      context.Context
	relation *Relation
	request  rowsource.ScanRequest
	groups   []rowGroup

	mu      sync.Mutex
	claimed int
	cursors []*cursor
}

func (g *reading) addRowGroups(f *file) (err error) {
	defer f.blame(&err)
	for _, field := range g.request.Fields {
		if c := f.column(field); c != nil && c.unreadable != nil {
			return c.unreadable
		}
	}
	for i, group := range f.parquet.RowGroups() {
		excludes := func(bound rowsource.Bound) bool { return ruledOut(group, f.column(bound.Field), bound) }
		if group.NumRows() > 0 && !slices.ContainsFunc(g.request.Bounds, excludes) {
			g.groups = append(g.groups, rowGroup{f, group, f.parquet.Metadata().RowGroups[i].Columns})
		} else {
			g.relation.passed.Add(group.NumRows())
		}
	}
	return nil
}

// ruledOut reports whether a row group's least and greatest values show that no row meets a bound.
// It trusts them only for signed integers, dates and times, on whose order all writers agree.
func ruledOut(group parquet.RowGroup, c *column, bound rowsource.Bound) bool {
	if c == nil || !c.sqlType.OrdersAsInteger() || c.sqlType.Kind != bound.Value.Type.Kind {
		return false
	}
	physical := c.node.Type()
	integer, _ := annotation(c.node).(*format.IntType)
	least, most, known := group.ColumnChunks()[c.node.Index()].(*parquet.FileColumnChunk).Bounds()
	if !known || physical.Kind() != parquet.Int32 && physical.Kind() != parquet.Int64 || integer != nil && !integer.IsSigned {
		return false
	}
	values := physical.NewValues(most.AppendBytes(least.Bytes()), nil)
	extremes := vector.New(c.sqlType)
	extremes.Resize(2)
	if _, decode := scalarType(physical); decode(extremes, &values) != nil {
		return false
	}
	return bound.RulesOut(cmp.Compare(extremes.Data[0], bound.Value.Lane), cmp.Compare(extremes.Data[1], bound.Value.Lane))
}

func (g *reading) NewCursor() rowsource.Cursor {
	c := &cursor{reading: g, held: g.request.Memory.Account("reading the pages of a Parquet file")}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.cursors = append(g.cursors, c)
	return c
}

func (g *reading) Close() error {
	for _, c := range g.cursors {
		c.release()
	}
	return nil
}

type cursor struct {
	*reading
	group   rowGroup
	left    int64 // rows of the group
	stored  *fileio.Bytes
	held    *memory.Account
	readers []columnReader
	batch   vector.Batch
}

// columnReader reads one requested field of a row group.
type columnReader struct {
	assembler             // its column is nil where the file lacks the field
	flat      *leafReader // unless the column is nested
	values    *vector.Vector
	cast      function.Kernel
}

func (c *cursor) Claim() (morsel int, ok bool, err error) {
	c.release()
	if err := c.ctx.Err(); err != nil {
		return 0, false, sqlerr.From(err)
	}
	c.mu.Lock()
	morsel = c.claimed
	c.claimed++
	c.mu.Unlock()
	if morsel >= len(c.groups) {
		return 0, false, nil
	}
	c.group, c.left = c.groups[morsel], c.groups[morsel].NumRows()
	return morsel, true, nil
}

// FileName returns the name of the file that the claimed morsel is from.
func (c *cursor) FileName() string { return c.group.file.source.Name() }

func (c *cursor) start() (err error) {
	if c.stored, err = c.group.file.source.Open(); err != nil {
		return err
	}
	c.readers, c.batch.Cols = make([]columnReader, len(c.request.Fields)), nil
	for i, field := range c.request.Fields {
		r, t := &c.readers[i], c.relation.fields[field].Type
		r.column, r.zone, r.values = c.group.file.column(field), c.relation.options.Env.Zone, vector.New(t)
		c.batch.Cols = append(c.batch.Cols, r.values)
		if r.column == nil {
			continue
		}
		if r.cast, err = c.relation.cast(r.column, t); err != nil {
			return err
		} else if r.cast != nil {
			r.values = vector.New(r.column.sqlType)
		}
		r.leaves = map[*parquet.Column]*leafReader{}
		for _, leaf := range r.column.leaves {
			pages, err := c.openPages(leaf.Index())
			if err != nil {
				return c.inColumn(r.column, err)
			}
			r.leaves[leaf] = r.column.newLeafReader(leaf, pages)
		}
		if !r.column.node.Repeated() {
			r.flat = r.leaves[r.column.node]
		}
	}
	return nil
}

// openPages checks a column chunk of the claimed group, and charges for the memory that reading it takes.
func (c *cursor) openPages(column int) (parquet.Pages, error) {
	chunk := &c.group.chunks[column].MetaData
	if chunk.Codec == format.LZO {
		return nil, sqlerr.Unsupported("Parquet's compression LZO")
	}
	pages, err := checkPages(c.stored.SectionReader, chunk)
	if err != nil {
		return nil, err
	}
	repacks := needsRepacking(chunk, pages)
	if repacks {
		pages.held += chunk.TotalCompressedSize + pages.plain
	}
	if err := c.held.Hold(c.held.Held() + pages.held); err != nil {
		return nil, err
	}
	if repacks {
		return repack(c.stored.SectionReader, c.group, column)
	}
	return c.group.ColumnChunks()[column].(*parquet.FileColumnChunk).PagesFrom(c.stored), nil
}

func (c *cursor) release() {
	c.held.Release()
	for _, r := range c.readers {
		for _, leaf := range r.leaves {
			_ = leaf.pages.Close() // only returns buffers
		}
	}
	c.readers = nil
	if c.stored != nil {
		c.stored.Close()
		c.stored = nil
	}
}

func (c *cursor) Next() (_ *vector.Batch, err error) {
	if c.left == 0 {
		return nil, nil
	}
	defer c.group.file.blame(&err)
	if c.stored == nil {
		if err := c.start(); err != nil {
			return nil, err
		}
	}
	rows := int(min(c.left, int64(c.request.BatchRows)))
	for _, r := range c.readers {
		if r.flat != nil {
			inPage, err := r.flat.need()
			if err != nil {
				return nil, c.inColumn(r.column, err)
			}
			rows = min(rows, inPage)
		}
	}
	for i := range c.readers {
		if err := c.readers[i].read(c.batch.Cols[i], rows); err != nil {
			return nil, c.inColumn(c.readers[i].column, err)
		}
	}
	c.left, c.batch.Len = c.left-int64(rows), rows
	c.relation.passed.Add(int64(rows))
	return &c.batch, nil
}

func (c *cursor) inColumn(column *column, err error) error {
	worded, ok := errors.AsType[*sqlerr.Error](err)
	if !ok {
		return err
	}
	located := *worded
	located.Message += fmt.Sprintf(" (file %q, column %q)", c.FileName(), column.name)
	return &located
}

func (r *columnReader) read(dst *vector.Vector, rows int) error {
	switch {
	case r.column == nil:
		dst.FillNull(rows)
	case r.flat != nil:
		r.values.View(r.flat.entries, r.flat.next, r.flat.next+rows)
		r.flat.next += rows
	default:
		if err := r.fill(r.values, rows); err != nil {
			return err
		}
	}
	if r.cast == nil {
		return nil
	}
	return r.cast([]*vector.Vector{r.values}, rows, dst)
}
