package textfile

import (
	"context"
	"fmt"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
)

// IsEmpty reports whether no file has a value for a field whose type was left open.
func (r *Relation) IsEmpty(field int) bool {
	return r.columns != nil && r.columns[field].Empty && r.options.SampleRows == 0
}

// Doubt returns an error for a field that is text only because of some odd cells. Finding the first takes a pass over
// the files, which the survey has made needless for nearly all columns of real text.
func (r *Relation) Doubt(ctx context.Context, field int) error {
	if r.columns == nil || !r.columns[field].Suspect {
		return nil
	}
	tally := cell.Tally{JSON: r.options.Format == JSON, KeepMarkers: r.options.Null != nil}
	err := r.inspect(ctx, r.files, field).eachChunk(func(c *cursor) error { return c.tally(&tally, field) })
	if err != nil {
		return err
	}
	return errOddCell(r.fields[field].Name, &tally)
}

func (c *cursor) tally(tally *cell.Tally, field int) error {
	for c.chunk.pos < c.chunk.end {
		if err := c.nextCells(); err != nil {
			return err
		}
		for row, x := range c.cells(field) {
			tally.Add(c.chunk.data, x, func() string {
				return fmt.Sprintf("file %q, line %d", c.FileName(), c.chunk.lineAt(int(c.table.starts[row])))
			})
		}
	}
	return nil
}

func errOddCell(column string, tally *cell.Tally) error {
	odd, likely := tally.Verdict()
	if odd == nil {
		return nil
	}
	text := excerpt([]byte(odd.Text))
	if odd.Quoted {
		return sqlerr.New(sqlerr.DatatypeMismatch, "column %q is text because it has numbers in quotes, such as %q (%s)",
			column, text, odd.Place).
			WithDetail("As text, 9 would come after 10.").
			WithHint("Say which is meant with the option types => %s or types => %s.", declaration(column, "numeric"), declaration(column, "text"))
	}
	kind, name, converter := "numbers", "numeric", "replace and a cast"
	if likely != types.Numeric {
		kind, name, converter = "dates or times", "timestamp", "to_timestamp"
	}
	err := sqlerr.New(sqlerr.DatatypeMismatch, "column %q is text because of %q (%s)", column, text, odd.Place).
		WithDetail("Most of its values are %s, which would be compared as text.", kind)
	if odd.Respelt {
		return err.WithHint("Convert it in the query, as with %s, or keep it as text with the option types => %s.",
			converter, declaration(column, "text"))
	}
	return err.WithHint("The option types => %s keeps it as text, to convert in the query. With types => %s, "+
		"add null => %s if that stands for no value, or on_error => 'ignore' to leave out such rows.",
		declaration(column, "text"), declaration(column, name), sqltext.QuoteString(text))
}

// declaration returns the value of the option types that gives a column a type.
func declaration(column, typeName string) string {
	return sqltext.QuoteString(sqltext.QuoteIdent(column) + " " + typeName)
}

// Notices tells of what is read as it is written, but may be meant otherwise.
func (r *Relation) Notices(ctx context.Context) []*sqlerr.Error {
	return append(r.serialDateNotices(ctx), r.sumsNotices()...)
}

// MissingColumnHint suggests the option records for JSON that has its rows inside an outer object.
func (r *Relation) MissingColumnHint() string {
	if r.wrapperKey == "" {
		return ""
	}
	return fmt.Sprintf("If the rows are the objects under the key %q, write read_json(%s, records => %s).",
		r.wrapperKey, sqltext.QuoteString(r.name), sqltext.QuoteString(r.wrapperKey))
}
