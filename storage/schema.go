package storage

import (
	"context"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/table"
)

func (tx *Tx) version(temporary bool) *version {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return tx.branch(temporary).now
}

// Lookup returns the table or the view of that name among the temporary or the permanent ones, or two nils.
func (tx *Tx) Lookup(name string, temporary bool) (*catalog.Table, *catalog.View) {
	return tx.version(temporary).lookup(name)
}

// Find is Lookup among the temporary ones first, and then the permanent ones.
func (tx *Tx) Find(name string) (*catalog.Table, *catalog.View) {
	if def, view := tx.Lookup(name, true); def != nil || view != nil {
		return def, view
	}
	return tx.Lookup(name, false)
}

// Tables lists the temporary tables and then the others, each by name. It leaves out the hidden ones.
func (tx *Tx) Tables() []*catalog.Table {
	return slices.DeleteFunc(tx.allTables(), func(def *catalog.Table) bool { return def.Hidden })
}

func (tx *Tx) allTables() []*catalog.Table {
	var defs []*catalog.Table
	for _, t := range slices.Concat(tx.version(true).tables, tx.version(false).tables) {
		defs = append(defs, t.Def)
	}
	return defs
}

// Views lists the temporary views and then the others, each by name.
func (tx *Tx) Views() []*catalog.View {
	return slices.Concat(tx.version(true).views, tx.version(false).views)
}

func errExists(name string) error {
	return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name)
}

func errMissing(name string) error {
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, name)
}

// replaceTable puts t in place of old. Either may be nil.
func (b *branch) replaceTable(old, t *table.Table) error {
	if t != nil {
		if def, view := b.now.lookup(t.Def.Name); view != nil || def != nil && def.ID != t.Def.ID {
			return errExists(t.Def.Name)
		}
	}
	if t != old {
		b.now = b.now.replaceTable(old, t)
	}
	return nil
}

// changeTable replaces a table by edit's result, or drops it if that is nil.
func (tx *Tx) changeTable(def *catalog.Table, edit func(*branch, *table.Table) (*table.Table, error)) error {
	return tx.change(def.Temporary, func(b *branch) error {
		old := b.now.table(def)
		if old == nil {
			return errMissing(def.Name)
		}
		t, err := edit(b, old)
		if err != nil {
			return err
		}
		return b.replaceTable(old, t)
	})
}

// CreateTable adds an empty table, and returns its definition with the IDs set.
func (tx *Tx) CreateTable(def *catalog.Table) (created *catalog.Table, err error) {
	err = tx.change(def.Temporary, func(b *branch) error {
		id := b.now.lastID + 1
		if def.Temporary {
			id = firstTemporaryID + catalog.TableID(tx.conn.db.temporaryTables.Add(1))
		}
		t, err := table.New(&b.store.heap, id, def)
		if err != nil {
			return err
		}
		created = t.Def
		return b.replaceTable(nil, t)
	})
	return created, err
}

// AlterTable replaces the definition that has def's ID by def, an edited Clone, and returns it with new columns' IDs set.
// It verifies new keys and NOT NULL constraints against the rows, but not checks.
func (tx *Tx) AlterTable(ctx context.Context, def *catalog.Table) (altered *catalog.Table, err error) {
	err = tx.changeTable(def, func(_ *branch, old *table.Table) (*table.Table, error) {
		t, err := old.Alter(ctx, def)
		if err == nil {
			altered = t.Def
		}
		return t, err
	})
	return altered, err
}

// SetState replaces the State of a hidden table, and returns its new definition.
func (tx *Tx) SetState(def *catalog.Table, state string) (changed *catalog.Table, err error) {
	err = tx.changeTable(def, func(_ *branch, old *table.Table) (*table.Table, error) {
		t := old.WithState(state)
		changed = t.Def
		return t, nil
	})
	return changed, err
}

// DropTable removes a table, without regard to views.
func (tx *Tx) DropTable(def *catalog.Table) error {
	return tx.changeTable(def, func(b *branch, _ *table.Table) (*table.Table, error) {
		b.garbage = true
		return nil, nil
	})
}

// PutView adds a view, or replaces the one of that name.
func (tx *Tx) PutView(view *catalog.View) error {
	return tx.change(view.Temporary, func(b *branch) error {
		if def, _ := b.now.lookup(view.Name); def != nil {
			return errExists(view.Name)
		}
		b.now = b.now.replaceView(view.Name, view)
		return nil
	})
}

// DropView removes a view, without regard to other views.
func (tx *Tx) DropView(view *catalog.View) error {
	return tx.change(view.Temporary, func(b *branch) error {
		if _, found := b.now.lookup(view.Name); found == nil {
			return errMissing(view.Name)
		}
		b.now = b.now.replaceView(view.Name, nil)
		return nil
	})
}

// Functions lists the functions by signature. The caller must not change the list.
func (tx *Tx) Functions() []*catalog.Function { return tx.version(false).functions }

// FunctionsNamed lists the functions of one name.
func (tx *Tx) FunctionsNamed(name string) []*catalog.Function {
	var named []*catalog.Function
	for _, f := range tx.Functions() {
		if f.Name == name {
			named = append(named, f)
		}
	}
	return named
}

// PutFunction adds a function, or replaces the one with its signature.
func (tx *Tx) PutFunction(f *catalog.Function) error { return tx.replaceFunction(f.Signature(), f) }

// DropFunction removes the function with f's signature, without regard to what calls it.
func (tx *Tx) DropFunction(f *catalog.Function) error { return tx.replaceFunction(f.Signature(), nil) }

func (tx *Tx) replaceFunction(signature string, f *catalog.Function) error {
	return tx.change(false, func(b *branch) error {
		b.now = b.now.replaceFunction(signature, f)
		return nil
	})
}
