package storage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

func TestSecondWriterWaits(t *testing.T) {
	db := open(t, crashfs.New(1))
	first, second := begin(t, db), begin(t, db)
	require.NoError(t, first.Lock(background, 0))
	requireCode(t, sqlerr.LockNotAvailable, second.Lock(background, time.Millisecond))
	canceled, cancel := context.WithCancel(background)
	cancel()
	requireCode(t, sqlerr.QueryCanceled, second.Lock(canceled, 0))

	require.NoError(t, creating("t").real(first))
	require.Nil(t, find(begin(t, db), "t"))
	locked := make(chan error)
	go func() { locked <- second.Lock(background, 0) }()
	require.NoError(t, first.Commit())
	require.NoError(t, <-locked)
	require.NotNil(t, find(second, "t"))

	third := begin(t, db)
	go func() { locked <- third.Lock(background, 0) }()
	require.NoError(t, db.Close())
	require.ErrorIs(t, <-locked, errClosed)
	require.ErrorIs(t, second.Commit(), errClosed)
}

func TestWritingAfterAStaleReadIsRefused(t *testing.T) {
	db := openAt(t, "", Options{})
	require.NoError(t, commit(creating("a"), creating("b")).run(db))
	readA, readB := begin(t, db), begin(t, db)
	for name, tx := range map[string]*Tx{"a": readA, "b": readB} {
		_, _, err := readRows(tx, name)
		require.NoError(t, err)
	}
	require.NoError(t, commit(appending("a", someRows(0, 1))).run(db))
	requireCode(t, sqlerr.SerializationFailure, readA.Lock(background, 0))
	require.NoError(t, readB.Lock(background, 0))
	readB.Rollback()
	readA.Refresh()
	require.NoError(t, readA.Lock(background, 0))
}

func TestTemporaryTablesArePrivateAndNeedNoLock(t *testing.T) {
	files := crashfs.New(1)
	require.NoError(t, commit(creating("t")).run(open(t, files)))
	files = files.PowerCut()
	before := files.Files()
	db := openAt(t, testPath, Options{FS: files, Pool: smallPool, ReadOnly: true})
	conn, want := connect(db), someRows(0, 2*table.GroupRows)
	for _, end := range []func(*Tx){(*Tx).Rollback, func(tx *Tx) { require.NoError(t, tx.Commit()) }} {
		tx, err := conn.Begin()
		require.NoError(t, err)
		requireCode(t, sqlerr.ReadOnlyTransaction, tx.Lock(background, 0))
		def := rowTable("t", false)
		def.Temporary = true
		def, err = tx.CreateTable(def)
		require.NoError(t, err)
		require.NoError(t, tx.Append(def, batchOf(want...)))
		end(tx)
	}
	tx, err := conn.Begin()
	require.NoError(t, err)
	rows, _, err := readRows(tx, "t")
	require.NoError(t, err)
	require.Equal(t, want, rows)
	require.Empty(t, rowsOf(t, db, "t"))

	require.Equal(t, 3, files.OpenFiles(), "the table outgrew the pool")
	conn.Close()
	require.Equal(t, 2, files.OpenFiles())
	require.NoError(t, db.Close())
	require.Equal(t, before, files.Files())
}

func TestTablesAndViewsShareTheirNames(t *testing.T) {
	files := crashfs.New(1)
	db := open(t, files)
	def := create(t, db, rowTable("t", false))
	view := &catalog.View{Name: "v", SQL: "SELECT id FROM t", Columns: def.Fields()[:1], Uses: []catalog.Dependency{
		{Name: "t", Original: "old", Columns: []catalog.UsedColumn{{Name: "id", Original: "was", Read: true}}},
	}}
	write(t, db, func(tx *Tx) error { return viewing("v").real(tx) })
	write(t, db, func(tx *Tx) error { return viewing("gone").real(tx) })
	write(t, db, func(tx *Tx) error {
		requireCode(t, sqlerr.DuplicateTable, tx.PutView(&catalog.View{Name: "t"}))
		for _, name := range []string{"t", "v"} {
			_, err := tx.CreateTable(rowTable(name, false))
			requireCode(t, sqlerr.DuplicateTable, err)
		}
		require.NoError(t, tx.DropView(&catalog.View{Name: "gone"}))
		requireCode(t, sqlerr.UndefinedTable, tx.DropView(&catalog.View{Name: "gone"}))
		return tx.PutView(view)
	})
	require.Equal(t, []*catalog.View{view}, begin(t, open(t, files.PowerCut())).Views())
	require.NoError(t, db.Close())
	require.Equal(t, []*catalog.View{view}, begin(t, open(t, files)).Views())
}

func TestRelationsFailAfterTheirTransaction(t *testing.T) {
	db := open(t, crashfs.New(1))
	def := create(t, db, rowTable("t", false), batchOf(someRows(0, 1000)...))
	tx := begin(t, db)
	relation, err := tx.Relation(def)
	require.NoError(t, err)
	reading, err := relation.Open(background, rowsource.ScanRequest{Fields: []int{1}})
	require.NoError(t, err)
	tx.Rollback()
	_, err = relation.Open(background, rowsource.ScanRequest{})
	require.ErrorIs(t, err, errEnded)

	for range 2 { // the second takes over the first table's page
		require.NoError(t, commit(creating("t"), appending("t", someRows(5000, 1000))).run(db))
	}
	cursor := reading.NewCursor()
	_, _, err = cursor.Claim()
	require.NoError(t, err)
	_, err = cursor.Next()
	requireCode(t, sqlerr.DataCorrupted, err)
}

func total(tx *Tx) (sum, count int64, err error) {
	relation, err := tx.Relation(find(tx, "accounts"))
	if err != nil {
		return 0, 0, err
	}
	err = scan(relation, rowsource.ScanRequest{Fields: []int{1}}, func(batch *vector.Batch) {
		for _, amount := range batch.Cols[0].Data {
			sum += amount
		}
		count += int64(batch.Len)
	})
	return sum, count, err
}

// transfer moves amounts along a stretch of accounts, one row at a time or many at once.
func transfer(tx *Tx, r *rand.Rand, accounts int) error {
	def, n := find(tx, "accounts"), [...]int{2, 2, 700, 5000}[r.IntN(4)]
	ids, err := tx.FindKey(def, 0, batchOf(someRows(int64(r.IntN(accounts-n)), n)...))
	if err != nil {
		return err
	}
	rows, err := tx.Fetch(def, ids)
	if err != nil {
		return err
	}
	amount, half := r.Int64N(1000), vector.NewBatch(def.Types())
	for i := range n {
		rows.Cols[1].Data[i] += amount * int64(i/(n/2)*2-1)
	}
	for _, from := range []int{0, n / 2} {
		half.View(rows, from, from+n/2)
		if err := tx.Update(def, ids[from:from+n/2], half); err != nil {
			return err
		}
	}
	return nil
}

func TestConcurrentTransfersKeepTheTotal(t *testing.T) {
	const accounts, writers, readers, rounds = 4 * table.GroupRows, 3, 3, 25
	files := crashfs.New(1)
	db := open(t, files)
	create(t, db, rowTable("accounts", true), batchOf(someRows(0, accounts)...))
	require.Greater(t, len(files.Files()[testPath]), 4*db.Pool().Buffers()*buffer.PageSize)
	verify := func(db *DB, want int64) (int64, error) {
		tx, err := connect(db).Begin()
		if err != nil {
			return 0, err
		}
		defer tx.Rollback()
		sum, count, err := total(tx)
		if err == nil && (count != accounts || want != 0 && sum != want) {
			err = fmt.Errorf("%d accounts hold %d", count, sum)
		}
		return sum, err
	}
	want, err := verify(db, 0)
	require.NoError(t, err)

	var writing, reading sync.WaitGroup
	var done atomic.Bool
	for seed := range uint64(writers) {
		writing.Go(func() {
			r := rand.New(rand.NewPCG(seed, 0))
			for round := range rounds {
				assert.NoError(t, transact(db, func(tx *Tx) error {
					if r.IntN(5) == 0 {
						defer tx.RollbackTo(tx.Savepoint())
					}
					return transfer(tx, r, accounts)
				}))
				if round%10 == 5 {
					assert.NoError(t, [...]step{checkpointStep, vacuumStep}[r.IntN(2)].run(db))
				}
			}
		})
	}
	for range readers {
		reading.Go(func() {
			for more := true; more; more = !done.Load() {
				_, err := verify(db, want)
				assert.NoError(t, err)
			}
		})
	}
	for i := range 2 {
		backup := fmt.Sprint("backup", i)
		require.NoError(t, db.VacuumInto(background, backup))
		_, err = verify(openAt(t, backup, Options{FS: files.PowerCut(), Pool: smallPool}), want)
		require.NoError(t, err)
	}
	writing.Wait()
	done.Store(true)
	reading.Wait()
	requireSound(t, db)
	_, err = verify(open(t, files.PowerCut()), want)
	require.NoError(t, err)
}
