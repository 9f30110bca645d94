package storage

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

// insertAhead commits one row as an INSERT does, building on commits that may not be durable yet.
func insertAhead(db *DB, id int64) error { return appendAhead(db, someRows(id, 1)...) }

func appendAhead(db *DB, rows ...row) error {
	tx, err := connect(db).Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := tx.LockAhead(background, 0); err != nil {
		return err
	}
	if err := tx.Append(find(tx, "a"), batchOf(rows...)); err != nil {
		return err
	}
	return tx.Commit()
}

// heldSync is a database whose next sync waits for its outcome, while more writers queue behind it.
type heldSync struct {
	db       *DB
	files    *crashfs.FS
	outcome  chan error
	syncs    atomic.Int32
	finished atomic.Int32
	writers  sync.WaitGroup
	errs     []error
}

// holdSync starts a writer for each ID in turn, and returns when all are waiting.
func holdSync(t *testing.T, ids ...int64) *heldSync {
	h := &heldSync{files: crashfs.New(1), outcome: make(chan error), errs: make([]error, len(ids))}
	h.db = open(t, h.files)
	require.NoError(t, commit(creating("a")).run(h.db))
	h.files.Before = func(op crashfs.Op) error {
		if op.Kind == "sync" && h.syncs.Add(1) == 1 {
			return <-h.outcome
		}
		return nil
	}
	for i, id := range ids {
		h.writers.Go(func() {
			h.errs[i] = insertAhead(h.db, id)
			h.finished.Add(1)
		})
		synctest.Wait()
	}
	return h
}

func TestWritersShareASyncAndAreNotSeenBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdSync(t, 0, 1, 2, 1, 3, 4)
		require.Zero(t, h.finished.Load(), "not even the duplicate is told")
		require.Empty(t, rowsOf(t, h.db, "a"))
		h.outcome <- nil
		h.writers.Wait()
		requireCode(t, sqlerr.UniqueViolation, h.errs[3])
		require.Equal(t, []error{nil, nil, nil, h.errs[3], nil, nil}, h.errs)
		require.EqualValues(t, 2, h.syncs.Load())
		requireRecovery(t, h.files.PowerCut(), model{"a": someRows(0, 5)})
	})
}

func TestFailedSyncTakesAlongTheCommitsThatBuildOnIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdSync(t, 0, 1, 2)
		late := begin(t, h.db)
		require.NoError(t, late.LockAhead(background, 0))
		require.NoError(t, late.Append(find(late, "a"), batchOf(someRows(3, 1)...)))
		h.outcome <- syscall.EIO
		h.writers.Wait()
		for _, err := range append(h.errs, late.Commit()) {
			requireCode(t, sqlerr.IOError, err)
		}
		require.NoError(t, insertAhead(h.db, 1))
		requireRecovery(t, h.files.PowerCut(), model{"a": someRows(1, 1)})
	})
}

func TestLargeCommitFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdSync(t, 0, 1)
		hold := h.files.Before
		h.files.Before = func(op crashfs.Op) error {
			if op.Length > largeCommitBytes {
				return syscall.ENOSPC
			}
			return hold(op)
		}
		var large, after error
		h.writers.Go(func() { large = appendAhead(h.db, row{id: 9, label: strings.Repeat("x", 2*largeCommitBytes)}) })
		synctest.Wait()
		h.writers.Go(func() { after = insertAhead(h.db, 2) })
		synctest.Wait()
		h.outcome <- nil
		h.writers.Wait()
		requireCode(t, sqlerr.DiskFull, large)
		require.NoError(t, errors.Join(h.errs[0], h.errs[1], after))
		requireRecovery(t, h.files.PowerCut(), model{"a": someRows(0, 3)})
	})
}

func TestConcurrentWritersLoseNothingThatWasAcknowledged(t *testing.T) {
	const writers, each = 8, 300
	files := crashfs.New(1)
	db := open(t, files)
	require.NoError(t, commit(creating("a")).run(db))
	var ops atomic.Int32
	files.Before = func(op crashfs.Op) error {
		if op.Kind != "read" && ops.Add(1)%97 == 0 {
			return syscall.EIO
		}
		return nil
	}
	var acknowledged [writers * each]bool
	var group sync.WaitGroup
	for writer := range int64(writers) {
		group.Go(func() {
			for id := writer * each; id < (writer+1)*each; id++ {
				acknowledged[id] = insertAhead(db, id) == nil
			}
		})
	}
	group.Wait()
	var found [writers * each]bool
	for _, r := range rowsOf(t, open(t, files.PowerCut()), "a") {
		found[r.id] = true
	}
	require.Equal(t, acknowledged, found)
	require.Contains(t, found, false)
	files.Before = nil
}

func TestVacuumAmongWritersKeepsEveryRow(t *testing.T) {
	const loaded, writers, each = 3 * table.GroupRows, 4, 150
	files := crashfs.New(1)
	db := open(t, files)
	require.NoError(t, commit(creating("a"), appending("a", someRows(0, loaded))).run(db))
	var group sync.WaitGroup
	for writer := range int64(writers) {
		group.Go(func() {
			for i := range int64(each) {
				assert.NoError(t, insertAhead(db, loaded+writer*each+i))
			}
		})
	}
	group.Go(func() {
		for rest := range int64(5) {
			assert.NoError(t, commit(deleting("a", func(r row) bool { return r.id < loaded && r.id%10 == rest })).run(db))
		}
	})
	for range 3 {
		require.NoError(t, vacuumStep.run(db))
	}
	group.Wait()
	after := open(t, files.PowerCut())
	requireSound(t, after)
	want := slices.DeleteFunc(someRows(0, loaded+writers*each), func(r row) bool { return r.id < loaded && r.id%10 < 5 })
	got := slices.SortedFunc(slices.Values(rowsOf(t, after, "a")), func(a, b row) int { return cmp.Compare(a.id, b.id) })
	require.True(t, slices.Equal(want, got))
}
