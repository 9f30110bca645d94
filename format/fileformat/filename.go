package fileformat

import (
	"context"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// fileNameColumn is the usual name of the column that tells which file a row is from.
const fileNameColumn = "filename"

// namedRelation adds that column after a relation's own.
type namedRelation struct {
	fileRelation
	fields []types.Field
}

func withFileName(relation fileRelation, name string) (rowsource.Relation, error) {
	if slices.ContainsFunc(relation.Fields(), func(field types.Field) bool { return strings.EqualFold(field.Name, name) }) {
		return nil, sqlerr.New(sqlerr.DuplicateColumn, "the file already has a column %q", name).
			WithHint("Give the option another name for its column, as in filename => 'source'.")
	}
	return &namedRelation{relation, append(slices.Clip(relation.Fields()), types.Field{Name: name, Type: types.Text})}, nil
}

func (r *namedRelation) Fields() []types.Field { return r.fields }

func (r *namedRelation) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	fields, nameField := request.Fields, len(r.fields)-1
	request.Fields = slices.DeleteFunc(slices.Clone(fields), func(field int) bool { return field == nameField })
	request.Bounds = slices.DeleteFunc(slices.Clone(request.Bounds), func(b rowsource.Bound) bool { return b.Field == nameField })
	reading, err := r.fileRelation.Open(ctx, request)
	if err != nil || len(request.Fields) == len(fields) {
		return reading, err
	}
	return &namedReading{reading, fields, nameField}, nil
}

type namedReading struct {
	rowsource.Reading
	fields    []int
	nameField int
}

// fileCursor is a cursor of either kind of file.
type fileCursor interface {
	rowsource.Cursor
	FileName() string
}

func (g *namedReading) NewCursor() rowsource.Cursor {
	return &namedCursor{fileCursor: g.Reading.NewCursor().(fileCursor), reading: g, names: vector.New(types.Text)}
}

type namedCursor struct {
	fileCursor
	reading *namedReading
	name    *vector.Dictionary
	names   *vector.Vector
	batch   vector.Batch
}

func (c *namedCursor) Next() (*vector.Batch, error) {
	rows, err := c.fileCursor.Next()
	if rows == nil || err != nil {
		return nil, err
	}
	if c.name == nil || string(c.name.Bytes) != c.FileName() {
		c.name = vector.NewDictionary([]string{c.FileName()})
	}
	c.names.Resize(rows.Len)
	clear(c.names.Data)
	c.names.Dict, c.names.Const = c.name, true
	c.batch.Cols, c.batch.Len = c.batch.Cols[:0], rows.Len
	own := rows.Cols
	for _, field := range c.reading.fields {
		if field == c.reading.nameField {
			c.batch.Cols = append(c.batch.Cols, c.names)
		} else {
			c.batch.Cols, own = append(c.batch.Cols, own[0]), own[1:]
		}
	}
	return &c.batch, nil
}
