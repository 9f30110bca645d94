// Package parquetfile reads and writes Parquet files. It is not supported API.
//
// parquet-go does the encodings; this package moves whole pages to and from vectors.
// That library panics on some damaged files, so every way into it defers file.blame.
package parquetfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Magic is how a Parquet file starts.
const Magic = "PAR1"

// Options controls a reader.
type Options struct {
	Env function.Env
	// Columns, if set, are the fields to read. The files' columns are cast to them.
	Columns     []types.Field
	UnionByName bool
	// BinaryAsText makes text of the columns that would be uuid or bytea.
	BinaryAsText bool
}

// Relation is the rows of some Parquet files, one file after another.
type Relation struct {
	name    string
	options Options
	files   []*file
	fields  []types.Field
	rows    int64
	passed  atomic.Int64 // rows that scans have read or skipped
}

type file struct {
	source  *fileio.Source
	parquet *parquet.File
	columns []*column // for each field of the relation; nil where the file lacks it
}

// Open reads the footers of the sources.
func Open(ctx context.Context, name string, sources []*fileio.Source, options Options) (*Relation, error) {
	r := &Relation{name: name, options: options, fields: slices.Clone(options.Columns)}
	for _, source := range sources {
		if err := ctx.Err(); err != nil {
			return nil, sqlerr.From(err)
		}
		f := &file{source: source}
		columns, err := f.open()
		if err != nil {
			return nil, err
		}
		if options.Columns != nil {
			err = r.placeDeclared(f, columns)
		} else {
			err = r.place(f, columns)
		}
		if err != nil {
			return nil, err
		}
		r.files, r.rows = append(r.files, f), r.rows+max(0, f.parquet.NumRows())
	}
	return r, nil
}

func (f *file) open() (columns []*column, err error) {
	defer f.blame(&err)
	stored, err := f.source.Open()
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	if f.parquet, err = openChecked(stored.SectionReader); err != nil {
		return nil, err
	}
	halves := halfFloatLeaves(f.parquet)
	noted := notedKinds(f.parquet)
	for _, node := range f.parquet.Root().Columns() {
		c := newColumn(node, halves)
		c.noted = noted[c.name]
		columns = append(columns, c)
	}
	if len(columns) == 0 {
		return nil, errors.New("it has no columns")
	}
	return columns, nil
}

// blame, when deferred, reports a panic or a plain error as damage to the file.
func (f *file) blame(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if _, worded := errors.AsType[*sqlerr.Error](*err); *err != nil && !worded {
		*err = sqlerr.New(sqlerr.BadCopyFileFormat, "file %q is not a valid Parquet file", f.source.Name()).
			WithDetail("%q", (*err).Error())
	}
}

// place matches a file's columns with the fields by name, widening a field's type where files differ.
func (r *Relation) place(f *file, columns []*column) error {
	mayAdd := len(r.files) == 0 || r.options.UnionByName
	f.columns = make([]*column, len(r.fields))
	unmarked := leavesTextUnmarked(f.parquet) || r.options.BinaryAsText
	for _, c := range columns {
		if unmarked {
			c.readBinaryAsText()
		}
		if r.options.BinaryAsText && c.sqlType.Kind == types.UUIDKind {
			c.noted = types.TextKind
		}
		field := slices.IndexFunc(r.fields, func(field types.Field) bool { return field.Name == c.name })
		if field < 0 || f.columns[field] != nil {
			if !mayAdd {
				return errOtherColumns(f)
			}
			r.fields, f.columns = append(r.fields, types.Field{Name: c.name, Type: c.fieldType()}), append(f.columns, c)
			continue
		}
		f.columns[field] = c
		if earlier := r.fields[field].Type; earlier != c.fieldType() {
			common, err := commonType(earlier, c.fieldType())
			if err != nil {
				return sqlerr.New(sqlerr.DatatypeMismatch, "column %q is of type %s in file %q, and of type %s in the files before it",
					c.name, c.fieldType(), f.source.Name(), earlier).WithHint("Declare the type to read it as with the option columns.")
			}
			r.fields[field].Type = common
		}
	}
	if !mayAdd && slices.Contains(f.columns, nil) {
		return errOtherColumns(f)
	}
	return nil
}

// commonType is SQL's, except that it loses no digit. A real has too few for an integer, and a double for a long decimal.
// A bigint seldom needs all its digits, so there each value is checked as it is read.
func commonType(a, b types.Type) (types.Type, error) {
	common, err := function.CommonType("read_parquet", []types.Type{a, b})
	if err != nil || !common.Elem().IsFloat() {
		return common, err
	}
	const doubleDigits = 15
	if max(a.Precision, b.Precision) > doubleDigits {
		return common, errors.New("a double would lose digits")
	}
	common.Kind = types.Float8Kind
	return common, nil
}

// checkingDigits makes a cast from bigint to double precision fail for a value that it would change.
func checkingDigits(cast function.Kernel) function.Kernel {
	const exactInDouble = 1 << 53
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		integers := cmp.Or(args[0].Elems, args[0])
		for row, value := range integers.Data {
			if (value > exactInDouble || value < -exactInDouble) && !integers.IsNull(row) {
				return sqlerr.New(sqlerr.NumericValueOutOfRange, "%d would lose digits in double precision", value).
					WithDetail("Other files have floats in its column.").
					WithHint("Declare the type to read it as with the option columns.")
			}
		}
		return cast(args, n, out)
	}
}

func errOtherColumns(f *file) error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, "file %q has other columns than the files before it", f.source.Name()).
		WithHint("The option union_by_name reads all the columns, with NULL where a file lacks one.")
}

// placeDeclared goes by name if the file has every declared column. It goes by position if
// the file has as many, and none under the name of another.
func (r *Relation) placeDeclared(f *file, columns []*column) error {
	byPosition := len(columns) == len(r.fields)
	for field, declared := range r.fields {
		position := slices.IndexFunc(columns, func(c *column) bool { return c.name == declared.Name })
		if position < 0 {
			position = slices.IndexFunc(columns, func(c *column) bool { return strings.EqualFold(c.name, declared.Name) })
		}
		if position >= 0 {
			f.columns, byPosition = append(f.columns, columns[position]), byPosition && position == field
		}
	}
	if byPosition {
		f.columns = columns
	}
	if len(f.columns) == len(r.fields) {
		for field, c := range f.columns {
			if kind := r.fields[field].Type.Kind; kind != types.ByteaKind && kind != types.UUIDKind {
				c.readBinaryAsText()
			}
		}
		return nil
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return sqlerr.New(sqlerr.BadCopyFileFormat, "the columns of file %q do not match the columns to load", f.source.Name()).
		WithDetail("It has %q.", strings.Join(names, ", "))
}

// cast returns the kernel that gives a column its field's type, or nil if it has that type.
func (r *Relation) cast(c *column, to types.Type) (function.Kernel, error) {
	if c.sqlType == to {
		return nil, nil
	}
	context := function.Assignment
	if c.sqlType.Elem() == types.Text && !to.Elem().IsString() || to.IsJSON() || to.Kind == types.UUIDKind {
		context = function.Explicit
	}
	scalar, err := function.Cast(c.sqlType, to, context)
	if err != nil {
		return nil, sqlerr.From(err).WithDetail("It is needed for column %q of %q.", c.name, r.name)
	}
	kernel := scalar.NewKernel(&r.options.Env)
	if r.options.Columns == nil && c.sqlType.Kind == types.Int8Kind && to.Kind == types.Float8Kind {
		kernel = checkingDigits(kernel)
	}
	return kernel, nil
}

// Name returns the path or pattern that the relation was opened by.
func (r *Relation) Name() string { return r.name }

// Fields returns the columns.
func (r *Relation) Fields() []types.Field { return r.fields }

// EstimateRows returns the number of rows.
func (r *Relation) EstimateRows() int64 { return r.rows }

// Progress returns the share of the rows that scans have read or skipped.
func (r *Relation) Progress() float64 { return float64(r.passed.Load()) / float64(max(r.rows, 1)) }
