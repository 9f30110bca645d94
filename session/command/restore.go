package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
)

// restore gives a table or a view the name and the columns that a view knows it by.
func restore(table *analyze.Table, now object, use *catalog.Dependency) error {
	table.Name, table.Writable = use.Original, false
	fields := now.fields()
	if slices.EqualFunc(fields, use.Columns, func(field types.Field, column catalog.UsedColumn) bool {
		return field.Name == column.Name && field.Name == column.Original
	}) {
		return nil
	}
	// A session's temporary views do not keep other sessions from replacing what they read.
	for i, column := range use.Columns {
		if now.view != nil && (i >= len(fields) || fields[i].Name != column.Name) ||
			now.table != nil && column.Read && now.table.ColumnIndex(column.Name) < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, "column %q of %s, which a view reads, no longer exists", column.Name, now)
		}
	}
	if now.view != nil {
		names := quoteAll(table.View.Columns)
		table.View.Columns = table.View.Columns[:len(use.Columns)]
		table.View.SQL = fmt.Sprintf("SELECT %s FROM (%s\n) AS v (%s)",
			strings.Join(names[:len(use.Columns)], ", "), table.View.SQL, strings.Join(names, ", "))
		return nil
	}
	stored, _ := storedRelation(table.Relation)
	shape := &formerShape{Relation: stored}
	for _, column := range use.Columns {
		// A column that was dropped keeps its place. The view does not read it, so any other can stand in.
		place := max(now.table.ColumnIndex(column.Name), 0)
		shape.places = append(shape.places, place)
		shape.fields = append(shape.fields, types.Field{Name: column.Original, Type: fields[place].Type})
	}
	table.Relation = shape
	return nil
}

func quoteAll(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = sqltext.QuoteIdent(name)
	}
	return quoted
}

// storedRelation returns the table behind a relation, if it is one.
func storedRelation(relation rowsource.Relation) (*storage.Relation, bool) {
	if shape, ok := relation.(*formerShape); ok {
		return shape.Relation, true
	}
	stored, ok := relation.(*storage.Relation)
	return stored, ok
}

// formerShape is a table with the columns that it once had.
type formerShape struct {
	*storage.Relation
	fields []types.Field
	places []int // of each field, in the table as it is now
}

func (s *formerShape) Fields() []types.Field { return s.fields }

func (s *formerShape) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	request.Fields, request.Bounds = slices.Clone(request.Fields), s.storedBounds(request.Bounds)
	for i, field := range request.Fields {
		request.Fields[i] = s.places[field]
	}
	return s.Relation.Open(ctx, request)
}

func (s *formerShape) IndexFor(bounds []rowsource.Bound) string {
	return s.Relation.IndexFor(s.storedBounds(bounds))
}

func (s *formerShape) storedBounds(bounds []rowsource.Bound) []rowsource.Bound {
	bounds = slices.Clone(bounds)
	for i, bound := range bounds {
		bounds[i].Field = s.places[bound.Field]
	}
	return bounds
}

func (s *formerShape) OrderedBy(keys []rowsource.FieldOrder) bool {
	keys = slices.Clone(keys)
	for i, key := range keys {
		keys[i].Field = s.places[key.Field]
	}
	return s.Relation.OrderedBy(keys)
}
