package storage

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

// lookUpAmounts returns the IDs of the rows that have one of the amounts, and how many rows the scan gave.
func lookUpAmounts(t *testing.T, db *DB, amounts []int64) (ids []int64, read int) {
	tx := begin(t, db)
	defer tx.Rollback()
	relation, err := tx.Relation(find(tx, "b"))
	require.NoError(t, err)
	bound := rowsource.Bound{Field: 1, Op: compare.GreaterOrEqual, Value: vector.IntValue(slices.Min(amounts))}
	for _, amount := range amounts {
		bound.Among = append(bound.Among, vector.IntValue(amount))
	}
	require.NoError(t, scan(relation, rowsource.ScanRequest{Fields: []int{0, 1}, Bounds: []rowsource.Bound{bound}}, func(batch *vector.Batch) {
		read += batch.Len
		for i, amount := range batch.Cols[1].Data {
			if slices.Contains(amounts, amount) {
				ids = append(ids, batch.Cols[0].Data[i])
			}
		}
	}))
	return ids, read
}

func indexed(name string) *catalog.Table {
	def := rowTable(name, false)
	def.Indexes = []catalog.Index{{Name: "by_amount", Columns: []int{1, 2}}}
	return def
}

func TestLookUpsMatchTheModel(t *testing.T) {
	for seed := range uint64(seeds(2)) {
		db, w, m := open(t, crashfs.New(seed)), newWorkload(seed), model{"b": nil}
		create(t, db, indexed("b"))
		for range 25 {
			modulus := 2 + w.Int64N(50)
			some := func(r row) bool { return r.id%modulus == 0 }
			s := []step{
				commit(appending("b", w.rows(1+w.IntN(3)))), commit(appending("b", w.rows(w.IntN(table.GroupRows/2)))),
				commit(deleting("b", some)), commit(updating("b", some)), vacuumStep,
			}[w.IntN(5)]
			require.NoError(t, s.run(db))
			m = s.after(m)
			amounts := []int64{someRows(w.Int64N(w.nextID), 1)[0].amount}
			for range min(len(m["b"]), w.IntN(20)) {
				amounts = append(amounts, m["b"][w.IntN(len(m["b"]))].amount)
			}
			var want []int64
			for _, r := range m["b"] {
				if slices.Contains(amounts, r.amount) {
					want = append(want, r.id)
				}
			}
			got, _ := lookUpAmounts(t, db, amounts)
			require.Equal(t, want, got, "seed %d", seed)
		}
	}
}

func TestLookUpScansWhereThereIsNoMemoryForAnIndex(t *testing.T) {
	db, rows := open(t, crashfs.New(1)), someRows(0, 17*table.GroupRows)
	create(t, db, indexed("b"), batchOf(rows...))
	for _, limit := range []int64{0, db.indexLimit} {
		db.main.heap.IndexLimit = limit
		ids, read := lookUpAmounts(t, db, []int64{rows[100_000].amount})
		require.Equal(t, []int64{100_000}, ids)
		require.Equal(t, limit == 0, read > table.GroupRows)
	}
}
