package textfile

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// Relation is the rows of some text files, one file after another.
type Relation struct {
	name      string
	options   Options
	files     []*file
	fields    []types.Field
	spellings []cell.Spelling
	rows      int64
	size      int64 // of the files as stored
	consumed  atomic.Int64
}

// Open finds out how the sources are laid out and what their columns hold.
func Open(ctx context.Context, name string, sources []*fileio.Source, options Options) (*Relation, error) {
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	options.Zone, options.chunkSize = cmp.Or(options.Zone, time.UTC), cmp.Or(options.chunkSize, defaultChunkSize)
	r := &Relation{name: name, options: options, fields: slices.Clone(options.Columns)}
	for _, source := range sources {
		if err := ctx.Err(); err != nil {
			return nil, sqlerr.From(err)
		}
		f, err := sniff(source, &r.options)
		if err == nil && (options.Format == CSV || options.Format == CopyText) {
			err = r.placeColumns(f)
		}
		if err != nil {
			return nil, err
		}
		r.files, r.size = append(r.files, f), r.size+source.Size()
	}
	const usualRowBytes = 64
	r.rows = r.size / usualRowBytes
	if options.Format == Lines {
		r.fields = lineFields
		return r, nil
	}
	if err := r.settle(ctx); err != nil {
		return nil, err
	}
	return r, options.checkColumnSets(fieldNames(r.fields))
}

// placeColumns matches a delimited file's columns with the relation's fields.
func (r *Relation) placeColumns(f *file) error {
	if r.options.Columns != nil {
		return r.placeDeclared(f)
	}
	isFirst := len(r.fields) == 0
	names := fieldNames(r.fields)
	for position, name := range f.names {
		field := findName(names, name)
		if isFirst || field >= 0 && slices.Contains(f.fieldAt, field) {
			field = -1
		} else if !f.hasHeader && len(f.names) == len(names) {
			field = position
		}
		if field < 0 && (isFirst || r.options.UnionByName) {
			field, r.fields = len(r.fields), append(r.fields, types.Field{Name: name})
		}
		f.fieldAt = append(f.fieldAt, field)
	}
	if len(f.names) > 0 && !r.options.UnionByName && (len(f.names) != len(r.fields) || slices.Contains(f.fieldAt, -1)) {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "file %q has other columns than the files before it", f.source.Name()).
			WithDetail("It has %q, and they have %q.", strings.Join(f.names, ", "), strings.Join(names, ", ")).
			WithHint("The option union_by_name reads all the columns, with NULL where a file lacks one.")
	}
	return nil
}

// placeDeclared goes by name if the header names every declared column, and by position otherwise.
func (r *Relation) placeDeclared(f *file) error {
	f.fieldAt = slices.Repeat([]int{-1}, len(f.names))
	byName := f.hasHeader && r.options.Strictness == Lenient
	for field := 0; byName && field < len(r.fields); field++ {
		position := findName(f.names, r.fields[field].Name)
		if byName = position >= 0 && f.fieldAt[position] < 0; byName {
			f.fieldAt[position] = field
		}
	}
	if byName {
		return nil
	}
	names := fieldNames(r.fields)
	if f.hasHeader && r.options.Strictness == Lenient {
		for position, name := range f.names {
			if field := findName(names, name); field >= 0 && field != position {
				return sqlerr.New(sqlerr.BadCopyFileFormat, "the header of file %q does not match the columns to load", f.source.Name()).
					WithDetail("It has %q, and they are %q.", strings.Join(f.names, ", "), strings.Join(names, ", ")).
					WithHint("List the columns in the file's order.")
			}
		}
	}
	f.names, f.fieldAt = names, everyPlace(len(names))
	return nil
}

// settle gives each field its type and spelling.
func (r *Relation) settle(ctx context.Context) error {
	o := &r.options
	if o.Strictness == Exact {
		for _, field := range r.fields {
			r.spellings = append(r.spellings, cell.Exact(field.Type))
		}
		return nil
	}
	for i := range r.fields {
		r.fields[i].Type = cmp.Or(r.fields[i].Type, o.declaredType(r.fields[i].Name))
	}
	columns, rows, err := runSurvey(ctx, r.files, r.fields, o)
	if err != nil {
		return err
	}
	columns = r.dropTrailingColumn(columns)
	if len(columns) == 0 {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "file %q is empty, so its columns are unknown", r.name).
			WithHint("Declare them with the option columns, such as columns => 'id bigint, name text'.")
	}
	for i := range columns {
		columns[i].Type = cmp.Or(columns[i].Type, o.declaredType(columns[i].Name))
	}
	first := r.files[0]
	r.spellings = cell.Settle(columns, cell.Conventions{
		Decimal: o.Decimal, Order: o.DateOrder, Delimiter: first.delimiter, JSON: o.Format == JSON,
		KeepText: o.Strictness != Lenient, KeepWords: o.Null != nil || o.Format == CopyText, QuotedHeader: first.quotedHeader,
	})
	r.fields, r.rows = r.fields[:0], rows
	for i, spelling := range r.spellings {
		r.fields = append(r.fields, types.Field{Name: columns[i].Name, Type: spelling.Type})
	}
	return nil
}

// dropTrailingColumn leaves out the columns without name or value that delimiters at the end of each line make.
func (r *Relation) dropTrailingColumn(columns []cell.Column) []cell.Column {
	for r.options.Format == CSV && r.options.Columns == nil && r.options.SampleRows == 0 && len(columns) > 1 {
		last := len(columns) - 1
		if columns[last].Name != defaultName(last) || !columns[last].IsEmpty() || !r.files[0].hasHeader {
			break
		}
		columns = columns[:last]
		for _, f := range r.files {
			if position := slices.Index(f.fieldAt, last); position >= 0 {
				f.fieldAt[position] = -1
			}
		}
	}
	return columns
}

// declaredType returns the type that the options give a column, or Unknown.
func (o *Options) declaredType(name string) types.Type {
	if i := findName(fieldNames(o.Types), name); i >= 0 {
		return o.Types[i].Type
	}
	if o.AllText {
		return types.Text
	}
	return types.Unknown
}

func (o *Options) checkColumnSets(names []string) error {
	for _, name := range slices.Concat(fieldNames(o.Types), o.ForceNull.Names, o.ForceNotNull.Names, o.ForceQuote.Names) {
		if findName(names, name) < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, "an option names column %q, which does not exist", name).
				WithDetail("The columns are %q.", strings.Join(names, ", "))
		}
	}
	return nil
}

func (s ColumnSet) has(name string) bool { return s.All || findName(s.Names, name) >= 0 }

// Name returns the path or pattern that the relation was opened by.
func (r *Relation) Name() string { return r.name }

// Fields returns the columns.
func (r *Relation) Fields() []types.Field { return r.fields }

// EstimateRows returns the number of rows, exactly if the files were surveyed to their end.
func (r *Relation) EstimateRows() int64 { return r.rows }

// Progress returns the share of the files that scans have read.
func (r *Relation) Progress() float64 { return float64(r.consumed.Load()) / float64(max(r.size, 1)) }

func fieldNames(fields []types.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func everyPlace(n int) []int {
	places := make([]int, n)
	for i := range places {
		places[i] = i
	}
	return places
}

// isValueType reports whether no word is a value of type t.
func isValueType(t types.Type) bool {
	return t.IsNumber() || t.OrdersAsInteger() && t.Kind != types.BoolKind
}
