package storage

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

// model is what a database should hold: the rows of each table, and nil for each view. Its slices never change.
type model map[string][]row

func (m model) equal(other model) bool { return maps.EqualFunc(m, other, slices.Equal) }

func contents(db *DB) (model, error) {
	tx, err := connect(db).Begin()
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	m := model{}
	for _, def := range tx.Tables() {
		if m[def.Name], _, err = readRows(tx, def.Name); err != nil {
			return nil, err
		}
	}
	for _, view := range tx.Views() {
		m[view.Name] = nil
	}
	return m, nil
}

// action is a change that can be made to a database, and to a model of it.
type action struct {
	real   func(*Tx) error
	expect func(model)
}

// step is a transaction, or if it has no actions, maintenance that changes no row.
type step struct {
	actions  []action
	maintain func(*DB) error
}

func (s step) run(db *DB) error {
	if s.maintain != nil {
		return s.maintain(db)
	}
	return transact(db, func(tx *Tx) error {
		for _, a := range s.actions {
			if err := a.real(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s step) after(m model) model {
	m = maps.Clone(m)
	for _, a := range s.actions {
		a.expect(m)
	}
	return m
}

func commit(actions ...action) step { return step{actions: actions} }

var (
	checkpointStep = step{maintain: (*DB).Checkpoint}
	vacuumStep     = step{maintain: func(db *DB) error { return connect(db).Vacuum(background, 0) }}
)

// onTable is an action that does nothing if the table is missing, as it may be after a failed step.
func onTable(name string, real func(*Tx, *catalog.Table) error, expect func(model)) action {
	return action{
		real: func(tx *Tx) error {
			if def := find(tx, name); def != nil {
				return real(tx, def)
			}
			return nil
		},
		expect: func(m model) {
			if _, exists := m[name]; exists {
				expect(m)
			}
		},
	}
}

func dropping(name string) action {
	return onTable(name, (*Tx).DropTable, func(m model) { delete(m, name) })
}

func creating(name string) action {
	return action{
		real: func(tx *Tx) error {
			if err := dropping(name).real(tx); err != nil {
				return err
			}
			_, err := tx.CreateTable(rowTable(name, name == "a"))
			return err
		},
		expect: func(m model) { m[name] = nil },
	}
}

func appending(name string, rows []row) action {
	batch := batchOf(rows...)
	return onTable(name,
		func(tx *Tx, def *catalog.Table) error { return tx.Append(def, batch) },
		func(m model) { m[name] = slices.Concat(m[name], rows) })
}

func deleting(name string, doomed func(row) bool) action {
	return onTable(name,
		func(tx *Tx, _ *catalog.Table) error { return deleteWhere(tx, name, doomed) },
		func(m model) { m[name] = slices.DeleteFunc(slices.Clone(m[name]), doomed) })
}

func updating(name string, chosen func(row) bool) action {
	revise := func(rows []row) (places []int, revised []row) {
		for i, r := range rows {
			if chosen(r) {
				places, revised = append(places, i), append(revised, row{r.id, r.amount + 1, "changed"})
			}
		}
		return places, revised
	}
	return onTable(name,
		func(tx *Tx, def *catalog.Table) error {
			rows, ids, err := readRows(tx, name)
			if err != nil {
				return err
			}
			places, revised := revise(rows)
			for i, place := range places {
				ids[i] = ids[place]
			}
			return tx.Update(def, ids[:len(places)], batchOf(revised...))
		},
		func(m model) {
			_, revised := revise(m[name])
			m[name] = append(slices.DeleteFunc(slices.Clone(m[name]), chosen), revised...)
		})
}

func truncating(name string) action {
	return onTable(name, func(tx *Tx, def *catalog.Table) error { return tx.Truncate(def, false) }, func(m model) { m[name] = nil })
}

func renaming(name, to string) action {
	return onTable(name,
		func(tx *Tx, def *catalog.Table) error {
			def = def.Clone()
			def.Name = to
			dropErr := dropping(to).real(tx)
			_, err := tx.AlterTable(background, def)
			return errors.Join(dropErr, err)
		},
		func(m model) {
			m[to] = m[name]
			delete(m, name)
		})
}

func viewing(name string) action {
	return action{func(tx *Tx) error { return tx.PutView(&catalog.View{Name: name}) }, func(m model) { m[name] = nil }}
}

// undone runs an action and rolls back to before it.
func undone(a action) action {
	return action{
		real: func(tx *Tx) error {
			defer tx.RollbackTo(tx.Savepoint())
			return a.real(tx)
		},
		expect: func(model) {},
	}
}

// workload makes random steps, whose rows have IDs from nextID on.
type workload struct {
	*rand.Rand
	nextID int64
}

func newWorkload(seed uint64) *workload { return &workload{Rand: rand.New(rand.NewPCG(seed, 1))} }

func (w *workload) rows(n int) []row {
	w.nextID += int64(n)
	return someRows(w.nextID-int64(n), n)
}

func (w *workload) action() action {
	name, modulus, edge := [...]string{"a", "b"}[w.IntN(2)], 2+w.Int64N(40), w.Int64N(w.nextID+1)
	some := [...]func(row) bool{
		func(r row) bool { return r.id%modulus == 0 },
		func(r row) bool { return r.id%modulus != 0 },
		func(r row) bool { return r.id < edge },
		func(r row) bool { return r.id > edge },
	}[w.IntN(4)]
	switch chance := w.IntN(100); {
	case chance < 35:
		return appending(name, w.rows(1+w.IntN(3)))
	case chance < 55:
		return appending(name, w.rows(1+w.IntN(6000)))
	case chance < 60:
		return appending(name, w.rows(table.GroupRows/2+w.IntN(table.GroupRows)))
	case chance < 72:
		return deleting(name, some)
	case chance < 82:
		return updating(name, some)
	case chance < 92:
		return undone(w.action())
	case chance < 94:
		return truncating(name)
	case chance < 96:
		return renaming(name, "c")
	}
	return creating(name)
}

func (w *workload) step() step {
	switch w.IntN(20) {
	case 0, 1:
		return checkpointStep
	case 2:
		return vacuumStep
	}
	var s step
	for range 1 + w.IntN(3) {
		s.actions = append(s.actions, w.action())
	}
	return s
}

func requireContents(t testing.TB, db *DB, allowed ...model) model {
	t.Helper()
	found, err := contents(db)
	require.NoError(t, err)
	require.True(t, slices.ContainsFunc(allowed, found.equal), "the database differs from the model")
	return found
}

func TestRandomStepsMatchTheModel(t *testing.T) {
	for seed := range uint64(seeds(2)) {
		files, w, m := crashfs.New(seed), newWorkload(seed), model{}
		db := open(t, files)
		var reader *Tx // outlives many commits, checkpoints and vacuums
		var readersModel model
		for i := range 90 {
			s := w.step()
			if i == 0 {
				s = commit(creating("a"), creating("b"))
			}
			require.NoError(t, s.run(db), "seed %d, step %d", seed, i)
			m = requireContents(t, db, s.after(m))
			switch i % 15 {
			case 3:
				reader, readersModel = begin(t, db), m
			case 13:
				for name, want := range readersModel {
					rows, _, err := readRows(reader, name)
					require.NoError(t, err)
					require.True(t, slices.Equal(want, rows), "seed %d, step %d: the snapshot changed", seed, i)
				}
			case 14:
				files = files.PowerCut()
				db = open(t, files)
				requireContents(t, db, m)
				requireSound(t, db)
			}
		}
	}
}
