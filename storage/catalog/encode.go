package catalog

import (
	"math"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/storage/codec"
)

// Each definition is the fields that all have, and then its options. A new field is a new option,
// with a row in docs/file-format.md.

func (t *Table) options() []codec.Option {
	return []codec.Option{
		codec.TextOption(1, &t.Comment),
		codec.ListOption(2, &t.Indexes, writeIndex, t.readIndex),
		codec.BoolOption(3, &t.Hidden),
		codec.TextOption(4, &t.State),
		codec.ListOption(5, &t.Followed, writeFollowed, readFollowed),
	}
}

func (c *Column) options() []codec.Option {
	return []codec.Option{
		codec.TextOption(1, &c.Comment),
		codec.IntOption(2, &c.Identity),
		codec.IntOption(3, &c.Start),
		codec.IntOption(4, &c.Step),
		codec.ListOption(5, &c.Calls, (*codec.Writer).Text, (*codec.Reader).Text),
		codec.BoolOption(6, &c.Format1),
	}
}

func (c *Check) options() []codec.Option {
	return []codec.Option{
		codec.TextOption(1, &c.Comment),
		codec.ListOption(2, &c.Calls, (*codec.Writer).Text, (*codec.Reader).Text),
		codec.BoolOption(3, &c.Format1),
	}
}

func (k *Key) options() []codec.Option {
	return []codec.Option{
		codec.TextOption(1, &k.Comment),
		codec.BoolOption(2, &k.IndexOnly),
	}
}

func (x *Index) options() []codec.Option {
	return []codec.Option{
		codec.TextOption(1, &x.Comment),
	}
}

func (v *View) options() []codec.Option {
	return []codec.Option{
		codec.TextOption(1, &v.Comment),
		codec.ListOption(2, &v.ColumnComments, (*codec.Writer).Text, (*codec.Reader).Text),
		codec.BoolOption(3, &v.Format1),
		codec.PointerOption(4, &v.Live, writeLiveView, readLiveView),
		codec.ListOption(5, &v.Calls, (*codec.Writer).Text, (*codec.Reader).Text),
	}
}

func (f *Function) options() []codec.Option {
	return []codec.Option{
		codec.TextOption(1, &f.Comment),
		codec.ListOption(2, &f.Calls, (*codec.Writer).Text, (*codec.Reader).Text),
	}
}

// Write writes the definition of a permanent table, without its ID.
func (t *Table) Write(w *codec.Writer) {
	w.Text(t.Name)
	codec.List(w, t.Columns, func(c Column) { writeColumn(w, c) })
	codec.List(w, t.Checks, func(check Check) { writeCheck(w, check) })
	codec.List(w, t.Keys, func(key Key) { writeKey(w, key) })
	w.Options(t.options())
}

// ReadTable reads what Table.Write wrote.
func ReadTable(r *codec.Reader, id TableID) *Table {
	t := &Table{ID: id, Name: r.Text()}
	t.Columns = codec.ReadList(r, func() Column { return readColumn(r) })
	t.Checks = codec.ReadList(r, func() Check { return t.readCheck(r) })
	t.Keys = codec.ReadList(r, func() Key { return t.readKey(r) })
	r.Options(t.options())
	return t
}

func writeColumn(w *codec.Writer, c Column) {
	w.Uint(uint64(c.ID))
	w.Text(c.Name)
	w.Type(c.Type)
	w.Bool(c.NotNull)
	w.Text(c.Default)
	w.Bool(c.Serial)
	w.Bool(c.Backfill != nil)
	if c.Backfill != nil {
		w.Value(c.Type, *c.Backfill)
	}
	w.Options(c.options())
}

func readColumn(r *codec.Reader) Column {
	c := Column{
		ID: ColumnID(r.Count(math.MaxUint32)), Name: r.Text(), Type: r.Type(), NotNull: r.Bool(), Default: r.Text(), Serial: r.Bool(),
	}
	if r.Bool() {
		c.Backfill = new(r.Value(c.Type))
	}
	c.Format1 = r.Format == 1
	r.Options(c.options())
	return c
}

func (t *Table) readPlaces(r *codec.Reader) []int {
	return codec.ReadList(r, func() int { return r.Count(len(t.Columns) - 1) })
}

func writeCheck(w *codec.Writer, check Check) {
	w.Text(check.Name)
	w.Text(check.SQL)
	codec.List(w, check.Columns, w.Count)
	w.Options(check.options())
}

func (t *Table) readCheck(r *codec.Reader) Check {
	check := Check{Name: r.Text(), SQL: r.Text(), Columns: t.readPlaces(r)}
	check.Format1 = r.Format == 1
	r.Options(check.options())
	return check
}

func writeKey(w *codec.Writer, key Key) {
	w.Text(key.Name)
	w.Bool(key.Primary)
	codec.List(w, key.Columns, w.Count)
	w.Options(key.options())
}

func (t *Table) readKey(r *codec.Reader) Key {
	key := Key{Name: r.Text(), Primary: r.Bool(), Columns: t.readPlaces(r)}
	r.Require(len(key.Columns) > 0)
	r.Options(key.options())
	return key
}

func writeFollowed(w *codec.Writer, file FollowedFile) {
	w.Text(file.Name)
	w.Uint(uint64(file.Offset))
	w.Uint(uint64(file.Lines))
	w.Uint(file.Mark)
}

func readFollowed(r *codec.Reader) FollowedFile {
	file := FollowedFile{Name: r.Text(), Offset: int64(r.Uint()), Lines: int64(r.Uint()), Mark: r.Uint()}
	r.Require(file.Offset >= 0 && file.Lines >= 0)
	return file
}

func writeIndex(w *codec.Writer, index Index) {
	w.Text(index.Name)
	codec.List(w, index.Columns, w.Count)
	w.Options(index.options())
}

func (t *Table) readIndex(r *codec.Reader) Index {
	index := Index{Name: r.Text(), Columns: t.readPlaces(r)}
	r.Require(len(index.Columns) > 0)
	r.Options(index.options())
	return index
}

// Write writes a permanent view, which uses nothing temporary.
func (v *View) Write(w *codec.Writer) {
	w.Text(v.Name)
	w.Text(v.SQL)
	writeFields(w, v.Columns)
	writeDependencies(w, v.Uses)
	w.Options(v.options())
}

// ReadView reads what View.Write wrote.
func ReadView(r *codec.Reader) *View {
	v := &View{Name: r.Text(), SQL: r.Text(), Columns: readFields(r), Uses: readDependencies(r)}
	v.Format1 = r.Format == 1
	r.Options(v.options())
	return v
}

// Write writes a function.
func (f *Function) Write(w *codec.Writer) {
	w.Text(f.Name)
	writeFields(w, f.Params)
	w.Type(f.Result)
	w.Text(f.SQL)
	w.Options(f.options())
}

// ReadFunction reads what Function.Write wrote.
func ReadFunction(r *codec.Reader) *Function {
	f := &Function{Name: r.Text(), Params: readFields(r), Result: r.Type(), SQL: r.Text()}
	r.Options(f.options())
	return f
}

func writeFields(w *codec.Writer, fields []types.Field) {
	codec.List(w, fields, func(field types.Field) {
		w.Text(field.Name)
		w.Type(field.Type)
	})
}

func readFields(r *codec.Reader) []types.Field {
	return codec.ReadList(r, func() types.Field { return types.Field{Name: r.Text(), Type: r.Type()} })
}

func writeDependencies(w *codec.Writer, uses []Dependency) {
	codec.List(w, uses, func(d Dependency) {
		w.Text(d.Name)
		w.Text(d.Original)
		codec.List(w, d.Columns, func(c UsedColumn) {
			w.Text(c.Name)
			w.Text(c.Original)
			w.Bool(c.Read)
		})
	})
}

func readDependencies(r *codec.Reader) []Dependency {
	usedColumn := func() UsedColumn { return UsedColumn{Name: r.Text(), Original: r.Text(), Read: r.Bool()} }
	return codec.ReadList(r, func() Dependency {
		return Dependency{Name: r.Text(), Original: r.Text(), Columns: codec.ReadList(r, usedColumn)}
	})
}
