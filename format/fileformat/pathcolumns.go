package fileformat

import (
	"context"
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// pathColumn is a column that has one value for each file: the file's name, or part of a folder's.
type pathColumn struct {
	types.Field
	values map[string]vector.Value // by the file's name; a file that is absent has NULL
}

func (c *pathColumn) valueFor(file string) vector.Value {
	value, present := c.values[file]
	if !present {
		return vector.Null(c.Type)
	}
	return value
}

// rulesOut reports whether no row of a file can meet a bound on the column.
func (c *pathColumn) rulesOut(file string, bound rowsource.Bound) bool {
	value, limit := vector.New(c.Type), vector.New(bound.Value.Type)
	if c.Type.Kind != limit.Type.Kind || value.AppendValue(c.valueFor(file)) != nil || limit.AppendValue(bound.Value) != nil {
		return false
	}
	if value.IsNull(0) {
		return bound.Op != compare.Distinct
	}
	order := vector.Compare(value, 0, limit, 0)
	return bound.RulesOut(order, order)
}

// origin tells where a field comes from.
type origin struct {
	path  *pathColumn // or nil for a column inside the files
	inner int         // the place of that one
}

// pathRelation adds such columns to those inside the files, and skips the files that a filter on them rules out.
type pathRelation struct {
	fileRelation
	fields  []types.Field
	origins []origin
}

func newPathRelation(inner fileRelation) *pathRelation {
	r := &pathRelation{fileRelation: inner, fields: slices.Clone(inner.Fields())}
	for place := range r.fields {
		r.origins = append(r.origins, origin{inner: place})
	}
	return r
}

func (r *pathRelation) insert(place int, column *pathColumn) {
	r.fields = slices.Insert(r.fields, place, column.Field)
	r.origins = slices.Insert(r.origins, place, origin{path: column})
}

func (r *pathRelation) Fields() []types.Field { return r.fields }

// detected returns the relation that has detected a field's type, or nil.
func (r *pathRelation) detected(field int) rowsource.DetectedRelation {
	inner, _ := r.fileRelation.(rowsource.DetectedRelation)
	if r.origins[field].path != nil {
		return nil
	}
	return inner
}

func (r *pathRelation) IsEmpty(field int) bool {
	inner := r.detected(field)
	return inner != nil && inner.IsEmpty(r.origins[field].inner)
}

func (r *pathRelation) Doubt(ctx context.Context, field int) error {
	inner := r.detected(field)
	if inner == nil {
		return nil
	}
	return inner.Doubt(ctx, r.origins[field].inner)
}

func (r *pathRelation) MissingColumnHint() string {
	inner := r.detected(0)
	if inner == nil {
		return ""
	}
	return inner.MissingColumnHint()
}

func (r *pathRelation) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	inner := request
	inner.Fields, inner.Bounds = nil, nil
	for _, field := range request.Fields {
		if r.origins[field].path == nil {
			inner.Fields = append(inner.Fields, r.origins[field].inner)
		}
	}
	for _, bound := range request.Bounds {
		if r.origins[bound.Field].path == nil {
			bound.Field = r.origins[bound.Field].inner
			inner.Bounds = append(inner.Bounds, bound)
		}
	}
	reading, err := r.OpenSome(ctx, inner, func(file string) bool {
		return !slices.ContainsFunc(request.Bounds, func(bound rowsource.Bound) bool {
			column := r.origins[bound.Field].path
			return column != nil && column.rulesOut(file, bound)
		})
	})
	if err != nil {
		return nil, err
	}
	return &pathReading{Reading: reading, relation: r, fields: request.Fields}, nil
}

type pathReading struct {
	rowsource.Reading
	relation *pathRelation
	fields   []int
}

// fileCursor is a cursor of either kind of file.
type fileCursor interface {
	rowsource.Cursor
	FileName() string
}

func (g *pathReading) NewCursor() rowsource.Cursor {
	c := &pathCursor{fileCursor: g.Reading.NewCursor().(fileCursor), reading: g}
	for _, field := range g.fields {
		c.batch.Cols = append(c.batch.Cols, vector.New(g.relation.fields[field].Type))
	}
	return c
}

type pathCursor struct {
	fileCursor
	reading *pathReading
	batch   vector.Batch
}

func (c *pathCursor) Next() (*vector.Batch, error) {
	rows, err := c.fileCursor.Next()
	if rows == nil || err != nil {
		return nil, err
	}
	c.batch.Len = rows.Len
	inner := rows.Cols
	for i, field := range c.reading.fields {
		column := c.reading.relation.origins[field].path
		if column == nil {
			c.batch.Cols[i], inner = inner[0], inner[1:]
		} else if err := c.batch.Cols[i].Fill(column.valueFor(c.FileName()), rows.Len); err != nil {
			return nil, err
		}
	}
	return &c.batch, nil
}
