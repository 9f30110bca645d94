package gotypes

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const (
	tagName    = "minidb"
	morselRows = 1 << 16
)

// Slice is a slice of structs, or of pointers to them, as a rowsource.Relation. It reads the slice in place.
type Slice struct {
	name   string
	rows   reflect.Value
	fields []types.Field
	paths  [][]int // to each field within a struct
}

// NewSlice returns the relation of rows, which must be a slice.
func NewSlice(name string, rows any) (*Slice, error) {
	s := &Slice{name: name, rows: reflect.ValueOf(rows)}
	record := structOf(s.rows.Type().Elem())
	if record == nil {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, `table "%s" must be a slice of structs, not %s`, name, s.rows.Type())
	}
	var closed [][]int // fields whose own fields are no columns
	for _, field := range reflect.VisibleFields(record) {
		inside := func(outer []int) bool {
			return len(outer) < len(field.Index) && slices.Equal(outer, field.Index[:len(outer)])
		}
		name, option := tagOf(field)
		if slices.ContainsFunc(closed, inside) || field.Anonymous && name == "" && structOf(field.Type) != nil {
			continue
		}
		closed = append(closed, field.Index)
		if name != "-" && field.IsExported() {
			if err := s.addField(cmp.Or(name, strings.ToLower(field.Name)), option, field); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// tagOf returns the column's name in a field's own tag or else its db tag, and what follows a comma in its own.
func tagOf(field reflect.StructField) (name, option string) {
	name, option, _ = strings.Cut(field.Tag.Get(tagName), ",")
	shared, _, _ := strings.Cut(field.Tag.Get("db"), ",")
	return cmp.Or(name, shared), option
}

// structOf returns the struct that t is or points to, or nil if it is none or stands for one SQL value.
func structOf(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == timeType || isSpelled(t) || isNullable(t) {
		return nil
	}
	return t
}

func (s *Slice) addField(name, option string, field reflect.StructField) error {
	t := typeOf(field.Type, 0)
	if t == types.Text && isValuer(field.Type) {
		t = s.typeOfValuers(field.Index)
	}
	switch {
	case option == "date" && t.Kind == types.TimestampTZKind:
		t.Kind = types.DateKind
	case option != "":
		return sqlerr.New(sqlerr.InvalidParameterValue, `invalid option "%s" in the tag of field %s`, option, field.Name).
			WithHint(`The only option is "date", for a time.Time.`)
	}
	if t == types.Unknown {
		return errUnsupported(field.Type).WithDetail(`It is the type of field %s of table "%s".`, field.Name, s.name).
			WithHint("Tag the field `%s:\"-\"` to leave it out.", tagName)
	}
	if slices.ContainsFunc(s.fields, func(other types.Field) bool { return other.Name == name }) {
		return sqlerr.New(sqlerr.DuplicateColumn, `table "%s" has two columns named "%s"`, s.name, name)
	}
	s.fields, s.paths = append(s.fields, types.Field{Name: name, Type: t}), append(s.paths, field.Index)
	return nil
}

// Name returns the name that queries use.
func (s *Slice) Name() string { return s.name }

// Fields returns the columns.
func (s *Slice) Fields() []types.Field { return s.fields }

// EstimateRows returns the length of the slice.
func (s *Slice) EstimateRows() int64 { return int64(s.rows.Len()) }

// Open begins a pass over the slice.
func (s *Slice) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	return &sliceReading{ctx: ctx, slice: s, request: request}, nil
}

type sliceReading struct {
	ctx     context.Context
	slice   *Slice
	request rowsource.ScanRequest
	claimed atomic.Int64
}

func (r *sliceReading) Close() error { return nil }

func (r *sliceReading) NewCursor() rowsource.Cursor {
	c := &sliceCursor{sliceReading: r}
	for _, field := range r.request.Fields {
		builder := NewBuilder(r.slice.fields[field].Type, time.UTC)
		c.builders, c.batch.Cols = append(c.builders, builder), append(c.batch.Cols, builder.Vector)
	}
	return c
}

type sliceCursor struct {
	*sliceReading
	builders  []*Builder
	batch     vector.Batch
	next, end int
}

func (c *sliceCursor) Claim() (int, bool, error) {
	morsel := int(c.claimed.Add(1) - 1)
	c.next, c.end = morsel*morselRows, min((morsel+1)*morselRows, c.slice.rows.Len())
	return morsel, c.next < c.end, c.ctx.Err()
}

func (c *sliceCursor) Next() (*vector.Batch, error) {
	if c.next >= c.end {
		return nil, nil
	}
	c.batch.Len = min(c.end-c.next, cmp.Or(c.request.BatchRows, vector.DefaultBatchRows))
	for i, field := range c.request.Fields {
		if err := c.fill(c.builders[i], field); err != nil {
			return nil, err
		}
	}
	c.next += c.batch.Len
	return &c.batch, nil
}

// fieldOf returns a field of a struct. Behind a nil pointer it is not valid, which is NULL.
func fieldOf(x reflect.Value, path []int) reflect.Value {
	for _, step := range path {
		x = reflect.Indirect(x)
		if !x.IsValid() {
			break
		}
		x = x.Field(step)
	}
	return x
}

// fill converts one field of the next rows.
func (c *sliceCursor) fill(b *Builder, field int) error {
	rows, path, set := c.slice.rows, c.slice.paths[field], b.setPlain
	if reflect.PointerTo(structOf(rows.Type().Elem()).FieldByIndex(path).Type).Implements(valuerType) {
		set = b.convert
	}
	b.Start(c.batch.Len)
	for row := range c.batch.Len {
		if err := set(row, fieldOf(rows.Index(c.next+row), path)); err != nil {
			return sqlerr.From(err).WithDetail(`The value is in column "%s" of %s[%d].`, c.slice.fields[field].Name, c.slice.name, c.next+row)
		}
	}
	return nil
}
