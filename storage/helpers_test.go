package storage

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/vfs"
)

const testPath = "test.db"

var background = context.Background()

// smallPool has eight buffers, on the heap, so that recycled ones are poisoned and the race detector sees them.
var smallPool = buffer.Config{Size: 8 * buffer.PageSize, Heap: true}

func open(t testing.TB, files vfs.FS) *DB {
	t.Helper()
	return openAt(t, testPath, Options{FS: files, Pool: smallPool})
}

func openAt(t testing.TB, path string, options Options) *DB {
	t.Helper()
	db, err := Open(path, options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func connect(db *DB) *Conn {
	return db.Connect(func(x vector.Value) string { return fmt.Sprint(x.Text, x.Lane) })
}

func begin(t testing.TB, db *DB) *Tx {
	t.Helper()
	tx, err := connect(db).Begin()
	require.NoError(t, err)
	return tx
}

// transact runs edit as the writer, and commits.
func transact(db *DB, edit func(*Tx) error) error {
	tx, err := connect(db).Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := tx.Lock(background, 0); err != nil {
		return err
	}
	if err := edit(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func write(t testing.TB, db *DB, edit func(*Tx) error) {
	t.Helper()
	require.NoError(t, transact(db, edit))
}

func find(tx *Tx, name string) *catalog.Table {
	def, _ := tx.Find(name)
	return def
}

func requireCode(t testing.TB, code sqlerr.Code, err error) {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, code, sqlerr.From(err).Code, "%v", err)
}

func requireSound(t testing.TB, db *DB) Report {
	t.Helper()
	report, err := db.Check(background)
	require.NoError(t, err)
	require.Empty(t, report.Problems)
	return report
}

// row is a row of the tables that most tests use. An empty label is stored as NULL.
type row struct {
	id, amount int64
	label      string
}

var labels = [...]string{"", "buy", "cart", "search", "view"}

func rowTable(name string, keyed bool) *catalog.Table {
	def := &catalog.Table{Name: name, Columns: []catalog.Column{
		{Name: "id", Type: types.Int8, NotNull: true}, {Name: "amount", Type: types.Int8}, {Name: "label", Type: types.Text},
	}}
	if keyed {
		def.Keys = []catalog.Key{{Name: name + "_pkey", Primary: true, Columns: []int{0}}}
	}
	return def
}

// someRows returns n rows with IDs from first, and amounts that do not compress.
func someRows(first int64, n int) []row {
	rows := make([]row, n)
	for i := range rows {
		id := first + int64(i)
		rows[i] = row{id, id * id * 48271 % 2147483647, labels[(id%7)*(id%7)%7%5]}
	}
	return rows
}

func batchOf(rows ...row) *vector.Batch {
	batch := vector.NewBatch([]types.Type{types.Int8, types.Int8, types.Text})
	batch.Len = len(rows)
	for _, v := range batch.Cols {
		v.Resize(len(rows))
	}
	for i, r := range rows {
		batch.Cols[0].Data[i], batch.Cols[1].Data[i] = r.id, r.amount
		if batch.Cols[2].SetString(i, r.label); r.label == "" {
			batch.Cols[2].SetNull(i)
		}
	}
	return batch
}

func create(t testing.TB, db *DB, def *catalog.Table, batches ...*vector.Batch) *catalog.Table {
	t.Helper()
	write(t, db, func(tx *Tx) (err error) {
		def, err = tx.CreateTable(def)
		for _, batch := range batches {
			require.NoError(t, tx.Append(def, batch))
		}
		return err
	})
	return def
}

func scan(relation rowsource.Relation, request rowsource.ScanRequest, use func(*vector.Batch)) error {
	reading, err := relation.Open(background, request)
	if err != nil {
		return err
	}
	for cursor := reading.NewCursor(); ; {
		if _, claimed, err := cursor.Claim(); !claimed {
			return err
		}
		for batch, err := cursor.Next(); batch != nil || err != nil; batch, err = cursor.Next() {
			if err != nil {
				return err
			}
			use(batch)
		}
	}
}

// readRows returns a table's rows and their IDs.
func readRows(tx *Tx, name string) (rows []row, ids []int64, err error) {
	def := find(tx, name)
	if def == nil {
		return nil, nil, errMissing(name)
	}
	relation, err := tx.Relation(def)
	if err != nil {
		return nil, nil, err
	}
	rows, ids = make([]row, 0, relation.EstimateRows()), make([]int64, 0, relation.EstimateRows())
	err = scan(relation, rowsource.ScanRequest{Fields: []int{0, 1, rowsource.RowIDField, 2}}, func(batch *vector.Batch) {
		ids = append(ids, batch.Cols[2].Data...)
		for i := range batch.Len {
			r := row{id: batch.Cols[0].Data[i], amount: batch.Cols[1].Data[i]}
			if label := batch.Cols[3]; label.Dict != nil && !label.IsNull(i) {
				r.label = label.BorrowString(i) // a dictionary never changes
			} else if !label.IsNull(i) {
				r.label = string(label.Text(i))
			}
			rows = append(rows, r)
		}
	})
	return rows, ids, err
}

func rowsOf(t testing.TB, db *DB, name string) []row {
	t.Helper()
	tx := begin(t, db)
	defer tx.Rollback()
	rows, _, err := readRows(tx, name)
	require.NoError(t, err)
	return rows
}

// valuesOf returns every value of a table, a row at a time.
func valuesOf(t testing.TB, tx *Tx, def *catalog.Table) (rows [][]vector.Value) {
	t.Helper()
	relation, err := tx.Relation(def)
	require.NoError(t, err)
	var request rowsource.ScanRequest
	for place := range def.Columns {
		request.Fields = append(request.Fields, place)
	}
	require.NoError(t, scan(relation, request, func(batch *vector.Batch) {
		for i := range batch.Len {
			var values []vector.Value
			for _, v := range batch.Cols {
				values = append(values, v.Value(i))
			}
			rows = append(rows, values)
		}
	}))
	return rows
}

func deleteWhere(tx *Tx, name string, doomed func(row) bool) error {
	rows, ids, err := readRows(tx, name)
	if err != nil {
		return err
	}
	var chosen []int64
	for i, r := range rows {
		if doomed(r) {
			chosen = append(chosen, ids[i])
		}
	}
	_, err = tx.Delete(find(tx, name), chosen)
	return err
}
