package storage

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/table"
)

// version is everything in a store at one moment. It never changes.
type version struct {
	tables    []*table.Table      // by name
	views     []*catalog.View     // by name
	functions []*catalog.Function // by signature
	lastID    catalog.TableID
}

func (v *version) searchTables(name string) (int, bool) {
	return slices.BinarySearchFunc(v.tables, name, func(t *table.Table, name string) int { return strings.Compare(t.Def.Name, name) })
}

func (v *version) searchViews(name string) (int, bool) {
	return slices.BinarySearchFunc(v.views, name, func(view *catalog.View, name string) int { return strings.Compare(view.Name, name) })
}

func (v *version) lookup(name string) (*catalog.Table, *catalog.View) {
	if i, found := v.searchTables(name); found {
		return v.tables[i].Def, nil
	}
	if i, found := v.searchViews(name); found {
		return nil, v.views[i]
	}
	return nil, nil
}

// table returns the table with def's ID, or nil. The name only speeds the search.
func (v *version) table(def *catalog.Table) *table.Table {
	if i, found := v.searchTables(def.Name); found && v.tables[i].Def.ID == def.ID {
		return v.tables[i]
	}
	if i := slices.IndexFunc(v.tables, func(t *table.Table) bool { return t.Def.ID == def.ID }); i >= 0 {
		return v.tables[i]
	}
	return nil
}

// replaceTable returns v with t in place of old. Either may be nil.
func (v *version) replaceTable(old, t *table.Table) *version {
	next := *v
	next.tables = slices.Clone(v.tables)
	if old != nil {
		i, _ := next.searchTables(old.Def.Name)
		if t != nil && t.Def.Name == old.Def.Name && t.Def.ID == old.Def.ID {
			next.tables[i] = t
			return &next
		}
		next.tables = slices.Delete(next.tables, i, i+1)
	}
	if t != nil {
		i, _ := next.searchTables(t.Def.Name)
		next.tables, next.lastID = slices.Insert(next.tables, i, t), max(v.lastID, t.Def.ID)
	}
	return &next
}

// replaceView returns v with view, which may be nil, under name.
func (v *version) replaceView(name string, view *catalog.View) *version {
	next := *v
	next.views = slices.Clone(v.views)
	i, found := v.searchViews(name)
	if found {
		next.views = slices.Delete(next.views, i, i+1)
	}
	if view != nil {
		next.views = slices.Insert(next.views, i, view)
	}
	return &next
}

// replaceFunction returns v with f, which may be nil, under a signature.
func (v *version) replaceFunction(signature string, f *catalog.Function) *version {
	next := *v
	next.functions = slices.DeleteFunc(slices.Clone(v.functions), func(old *catalog.Function) bool { return old.Signature() == signature })
	if f != nil {
		next.functions = append(next.functions, f)
		slices.SortFunc(next.functions, bySignature)
	}
	return &next
}

func bySignature(a, b *catalog.Function) int { return strings.Compare(a.Signature(), b.Signature()) }

// difference returns the items that only now has, and those that only before has. Both are sorted by name.
func difference[T comparable](now, before []T, name func(T) string) (added, removed []T) {
	for len(now) > 0 && len(before) > 0 {
		switch {
		case now[0] == before[0]:
			now, before = now[1:], before[1:]
		case name(now[0]) == name(before[0]):
			added, removed, now, before = append(added, now[0]), append(removed, before[0]), now[1:], before[1:]
		case name(now[0]) < name(before[0]):
			added, now = append(added, now[0]), now[1:]
		default:
			removed, before = append(removed, before[0]), before[1:]
		}
	}
	return append(added, now...), append(removed, before...)
}

// tablesSince returns the tables that are new or changed since old, and those that are gone.
func (v *version) tablesSince(old *version) (changed, dropped []*table.Table) {
	changed, replaced := difference(v.tables, old.tables, func(t *table.Table) string { return t.Def.Name })
	return changed, slices.DeleteFunc(replaced, func(t *table.Table) bool { return v.table(t.Def) != nil })
}

// settle prepares the tables that changed since old for a commit.
func (v *version) settle(old *version) (*version, error) {
	changed, _ := v.tablesSince(old)
	for _, t := range changed {
		settled, err := t.Settle(old.table(t.Def))
		if err != nil {
			return nil, err
		}
		if settled != t {
			v = v.replaceTable(t, settled)
		}
	}
	return v, nil
}

// tailGrowth estimates the bytes of the rows that a record from old to v holds.
func (v *version) tailGrowth(old *version) (bytes int64) {
	changed, _ := v.tablesSince(old)
	for _, t := range changed {
		bytes += t.TailGrowth(old.table(t.Def))
	}
	return bytes
}

// appendCommit appends the log record that leads from old to v.
func (v *version) appendCommit(record []byte, old *version) ([]byte, error) {
	w := codec.Writer{Bytes: record}
	changed, dropped := v.tablesSince(old)
	codec.List(&w, dropped, func(t *table.Table) { w.Uint(uint64(t.Def.ID)) })
	w.Count(len(changed))
	for _, t := range changed {
		w.Uint(uint64(t.Def.ID))
		if err := t.WriteChange(&w, old.table(t.Def)); err != nil {
			return nil, err
		}
	}
	added, removed := difference(v.views, old.views, func(view *catalog.View) string { return view.Name })
	codec.List(&w, removed, func(view *catalog.View) { w.Text(view.Name) })
	codec.List(&w, added, func(view *catalog.View) { view.Write(&w) })
	created, gone := difference(v.functions, old.functions, (*catalog.Function).Signature)
	codec.List(&w, gone, func(f *catalog.Function) { w.Text(f.Signature()) })
	codec.List(&w, created, func(f *catalog.Function) { f.Write(&w) })
	return w.Bytes, nil
}

// draft is a version that recovery is putting together.
type draft struct {
	heap      *table.Heap
	tables    map[catalog.TableID]*table.Table
	views     map[string]*catalog.View
	functions map[string]*catalog.Function
	lastID    catalog.TableID
	format    int // of the file
}

func newDraft(heap *table.Heap, format int) *draft {
	return &draft{
		heap: heap, format: format,
		tables: map[catalog.TableID]*table.Table{}, views: map[string]*catalog.View{}, functions: map[string]*catalog.Function{},
	}
}

func readID(r *codec.Reader) catalog.TableID { return catalog.TableID(r.Count(math.MaxInt64)) }

// applyCommit applies what appendCommit wrote.
func (d *draft) applyCommit(record []byte) (err error) {
	r := codec.NewReader(record)
	r.Format = d.format
	r.Each(func() { delete(d.tables, readID(r)) })
	r.Each(func() {
		id := readID(r)
		d.tables[id], err = table.ReadChange(r, d.heap, id, d.tables[id])
		d.lastID = max(d.lastID, id)
		r.Require(err == nil)
	})
	if err != nil {
		return err
	}
	r.Each(func() { delete(d.views, r.Text()) })
	d.readViews(r)
	if d.format > 1 {
		r.Each(func() { delete(d.functions, r.Text()) })
		d.readFunctions(r)
	}
	return r.End()
}

func (d *draft) readFunctions(r *codec.Reader) {
	r.Each(func() {
		f := catalog.ReadFunction(r)
		d.functions[f.Signature()] = f
	})
}

func (d *draft) readViews(r *codec.Reader) {
	r.Each(func() {
		view := catalog.ReadView(r)
		d.views[view.Name] = view
	})
}

// encodeRoot returns a checkpoint's catalog, given where each table's list of row groups is.
func (v *version) encodeRoot(lists map[*table.Rows]pager.Blob) []byte {
	var w codec.Writer
	w.Uint(uint64(v.lastID))
	codec.List(&w, v.tables, func(t *table.Table) {
		w.Uint(uint64(t.Def.ID))
		t.WriteSaved(&w, lists[t.Rows()])
	})
	codec.List(&w, v.views, func(view *catalog.View) { view.Write(&w) })
	codec.List(&w, v.functions, func(f *catalog.Function) { f.Write(&w) })
	return w.Bytes
}

// readRoot reads what encodeRoot wrote, and fills lists.
func (d *draft) readRoot(r *codec.Reader, lists map[*table.Rows]pager.Blob) {
	r.Format = d.format
	d.lastID = readID(r)
	r.Each(func() {
		id := readID(r)
		t, list := table.ReadSaved(r, d.heap, id)
		d.tables[id], lists[t.Rows()] = t, list
	})
	d.readViews(r)
	if d.format > 1 {
		d.readFunctions(r)
	}
}

func (d *draft) version() *version {
	v := &version{lastID: d.lastID, functions: slices.SortedFunc(maps.Values(d.functions), bySignature)}
	for _, t := range d.tables {
		v.tables = append(v.tables, t)
	}
	for _, view := range d.views {
		v.views = append(v.views, view)
	}
	slices.SortFunc(v.tables, func(a, b *table.Table) int { return strings.Compare(a.Def.Name, b.Def.Name) })
	slices.SortFunc(v.views, func(a, b *catalog.View) int { return strings.Compare(a.Name, b.Name) })
	return v
}
