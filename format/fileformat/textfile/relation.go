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

// UsualRowBytes estimates the rows of a file that has not been surveyed.
const UsualRowBytes = 64

// Relation is the rows of some text files, one file after another.
type Relation struct {
	name    string
	options Options
	files   []*file
	fields  []types.Field
	columns []cell.Column // what the survey found, for each field; nil if there was none
	checked []int         // the fields in which a value that does not fit leaves its row out
	// wrapperKey is a key that seems to hold the records of a JSON file.
	wrapperKey string
	rows       int64
	size       int64 // of the files as stored
	consumed   atomic.Int64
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
	r.rows = r.size / UsualRowBytes
	if options.Format == Lines {
		var err error
		r.fields, err = fieldsOfLines(options.Columns)
		return r, err
	}
	if err := r.settle(ctx); err != nil {
		return nil, err
	}
	return r, options.checkColumnSets(types.Names(r.fields))
}

// placeColumns matches a delimited file's columns with the relation's fields.
func (r *Relation) placeColumns(f *file) error {
	if r.options.Columns != nil {
		return r.placeDeclared(f)
	}
	isFirst := len(r.fields) == 0
	names := types.Names(r.fields)
	for position, name := range f.names {
		field := findName(names, name)
		if isFirst || field >= 0 && slices.Contains(f.fieldAt, field) {
			field = -1
		} else if !f.hasHeader && len(f.names) == len(names) {
			field = position
		}
		if field < 0 && (isFirst || r.options.UnionByName) {
			field, r.fields = len(r.fields), append(r.fields, types.Field{Name: name, Type: r.options.DeclaredType(name)})
		}
		if field >= 0 && f.types != nil {
			r.fields[field].Type = cmp.Or(r.fields[field].Type, f.types[position])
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
		byName = position >= 0 && f.fieldAt[position] < 0
		if byName {
			f.fieldAt[position] = field
		}
	}
	if byName {
		return nil
	}
	names := types.Names(r.fields)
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

// settle gives each field its type, and its spelling in each file.
func (r *Relation) settle(ctx context.Context) error {
	o := &r.options
	if o.Strictness == Exact {
		for _, f := range r.files {
			for _, field := range r.fields {
				f.spellings = append(f.spellings, cell.Exact(field.Type))
			}
		}
		r.checkFields()
		return nil
	}
	found, err := runSurvey(ctx, r.files, r.fields, o)
	if err != nil {
		return err
	}
	r.fields, r.rows, r.wrapperKey = found.fields, found.rows, found.wrapperKey
	r.dropTrailingColumns(found.files)
	if len(r.fields) == 0 {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "file %q is empty, so its columns are unknown", r.name).
			WithHint("Declare them with the option columns, such as columns => 'id bigint, name text'.")
	}
	declared := make([]types.Type, len(r.fields))
	for i, field := range r.fields {
		declared[i] = field.Type
	}
	r.checkFields()
	var spellings [][]cell.Spelling
	r.columns, spellings = cell.Settle(declared, found.files)
	for i, f := range r.files {
		f.spellings = spellings[i]
	}
	for i, column := range r.columns {
		r.fields[i].Type = column.Type
	}
	r.makeIDsIntegers()
	for _, f := range found.mayEndWithSums {
		f.endsWithSums = r.lastRowAddsUp(ctx, f)
	}
	return nil
}

// conventions returns what the options and a file's look say about its cells.
func (f *file) conventions(o *Options) cell.Conventions {
	return cell.Conventions{
		Decimal: o.Decimal, Order: o.DateOrder, EpochUnit: f.epochUnit, Delimiter: f.delimiter, JSON: o.Format == JSON,
		Faithful: o.Strictness != Lenient, NullDeclared: o.Null != nil || f.null != "", QuotedHeader: f.quotedHeader,
	}
}

// dropTrailingColumns leaves out the columns without name or value that delimiters at the end of each line make.
func (r *Relation) dropTrailingColumns(profiled []cell.File) {
	for r.options.Format == CSV && r.options.Columns == nil && r.options.SampleRows == 0 && len(r.fields) > 1 {
		last := len(r.fields) - 1
		hasValues := slices.ContainsFunc(profiled, func(f cell.File) bool { return !f.Profiles[last].IsEmpty() })
		if r.fields[last].Name != defaultName(last) || hasValues || !r.files[0].hasHeader {
			return
		}
		r.fields = r.fields[:last]
		for i, f := range r.files {
			profiled[i].Profiles = profiled[i].Profiles[:last]
			position := slices.Index(f.fieldAt, last)
			if position >= 0 {
				f.fieldAt[position] = -1
			}
		}
	}
}

// DeclaredType returns the type that the options give a column, or Unknown.
func (o *Options) DeclaredType(name string) types.Type {
	if i := findName(types.Names(o.Types), name); i >= 0 {
		return o.Types[i].Type
	}
	if o.AllText {
		return types.Text
	}
	return types.Unknown
}

func (o *Options) checkColumnSets(names []string) error {
	for _, name := range slices.Concat(types.Names(o.Types), o.ForceNull.Names, o.ForceNotNull.Names, o.ForceQuote.Names) {
		if findName(names, name) < 0 && findName(o.OtherNames, name) < 0 {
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
