package catalog

import (
	"math"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/storage/codec"
)

// Write writes the definition of a permanent table, without its ID.
func (t *Table) Write(w *codec.Writer) {
	w.Text(t.Name)
	codec.List(w, t.Columns, func(c Column) {
		w.Uint(uint64(c.ID))
		w.Text(c.Name)
		w.Type(c.Type)
		w.Bool(c.NotNull)
		w.Text(c.Default)
		w.Bool(c.Serial)
		if w.Bool(c.Backfill != nil); c.Backfill != nil {
			w.Value(c.Type, *c.Backfill)
		}
	})
	codec.List(w, t.Checks, func(check Check) {
		w.Text(check.Name)
		w.Text(check.SQL)
		codec.List(w, check.Columns, w.Count)
	})
	codec.List(w, t.Keys, func(key Key) {
		w.Text(key.Name)
		w.Bool(key.Primary)
		codec.List(w, key.Columns, w.Count)
	})
}

// ReadTable reads what Table.Write wrote.
func ReadTable(r *codec.Reader, id TableID) *Table {
	t := &Table{ID: id, Name: r.Text()}
	t.Columns = codec.ReadList(r, func() Column {
		c := Column{
			ID: ColumnID(r.Count(math.MaxUint32)), Name: r.Text(), Type: r.Type(), NotNull: r.Bool(), Default: r.Text(), Serial: r.Bool(),
		}
		if r.Bool() {
			c.Backfill = new(r.Value(c.Type))
		}
		return c
	})
	places := func() []int { return codec.ReadList(r, func() int { return r.Count(len(t.Columns) - 1) }) }
	t.Checks = codec.ReadList(r, func() Check { return Check{Name: r.Text(), SQL: r.Text(), Columns: places()} })
	t.Keys = codec.ReadList(r, func() Key {
		key := Key{Name: r.Text(), Primary: r.Bool(), Columns: places()}
		r.Require(len(key.Columns) > 0)
		return key
	})
	return t
}

// Write writes a permanent view, which uses nothing temporary.
func (v *View) Write(w *codec.Writer) {
	w.Text(v.Name)
	w.Text(v.SQL)
	codec.List(w, v.Columns, func(field types.Field) {
		w.Text(field.Name)
		w.Type(field.Type)
	})
	codec.List(w, v.Uses, func(d Dependency) {
		w.Text(d.Name)
		w.Text(d.Original)
		codec.List(w, d.Columns, func(c UsedColumn) {
			w.Text(c.Name)
			w.Text(c.Original)
			w.Bool(c.Read)
		})
	})
}

// ReadView reads what View.Write wrote.
func ReadView(r *codec.Reader) *View {
	usedColumn := func() UsedColumn { return UsedColumn{Name: r.Text(), Original: r.Text(), Read: r.Bool()} }
	return &View{
		Name: r.Text(), SQL: r.Text(),
		Columns: codec.ReadList(r, func() types.Field { return types.Field{Name: r.Text(), Type: r.Type()} }),
		Uses: codec.ReadList(r, func() Dependency {
			return Dependency{Name: r.Text(), Original: r.Text(), Columns: codec.ReadList(r, usedColumn)}
		}),
	}
}
