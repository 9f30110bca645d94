package storage

import (
	"flag"
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

var seedsFlag = flag.Int("seeds", 0, "run the seeded tests with this many seeds, and their bulk loads at full size")

func seeds(byDefault int) int {
	if *seedsFlag > 0 {
		return *seedsFlag
	}
	return byDefault
}

// script passes through every way of writing: small commits, a sealed tail, a bulk load, compaction, checkpoints and
// a vacuum. With whole, the load fills a row group before its commit. Seeds after the first add random steps.
func script(seed uint64, whole bool) []step {
	w, load := newWorkload(seed), 9000
	if whole {
		load += table.GroupRows
	}
	steps := []step{
		commit(creating("a"), appending("a", w.rows(3))),
		commit(appending("a", w.rows(1))),
		commit(creating("b"), appending("b", w.rows(load)), viewing("v")),
		checkpointStep,
		commit(appending("a", w.rows(600)), undone(appending("b", w.rows(5)))),
		commit(deleting("b", func(r row) bool { return r.id%5 > 0 }), updating("a", func(r row) bool { return r.id < 3 })),
		checkpointStep,
		commit(renaming("a", "c"), appending("b", w.rows(2000))),
		vacuumStep,
		commit(dropping("c"), appending("b", w.rows(1))),
	}
	for range min(seed, 1) * 5 {
		steps = append(steps, w.step())
	}
	return append(steps, step{maintain: (*DB).Close})
}

// requireRecovery opens what a crash left, and expects one of the allowed states, and a database that still works.
func requireRecovery(t *testing.T, files *crashfs.FS, allowed ...model) {
	t.Helper()
	db, err := Open(testPath, Options{FS: files, Pool: smallPool})
	require.NoError(t, err)
	found := requireContents(t, db, allowed...)
	requireSound(t, db)
	next := commit(creating("next"), appending("next", someRows(0, 1)))
	require.NoError(t, next.run(db))
	again, err := Open(testPath, Options{FS: files.PowerCut(), Pool: smallPool, ReadOnly: true})
	require.NoError(t, err)
	requireContents(t, again, next.after(found))
	require.NoError(t, again.Close())
	require.NoError(t, db.Close())
}

// requireInterruptedRecovery cuts the power again before each write and sync of the recovery.
func requireInterruptedRecovery(t *testing.T, files *crashfs.FS, allowed ...model) {
	t.Helper()
	files.Before = func(op crashfs.Op) error {
		if op.Kind != "read" {
			db, err := Open(testPath, Options{FS: files.PowerCut(), Pool: smallPool})
			require.NoError(t, err, "%+v", op)
			requireContents(t, db, allowed...)
			require.NoError(t, db.Close())
		}
		return nil
	}
	db, err := Open(testPath, Options{FS: files, Pool: smallPool})
	require.NoError(t, err)
	files.Before = nil
	require.NoError(t, db.Close())
}

func TestCrashBeforeEachWriteAndSync(t *testing.T) {
	for seed := range uint64(seeds(1)) {
		files, before, after, crashes := crashfs.New(seed), model{}, model{}, 0
		files.Before = func(op crashfs.Op) error {
			if op.Kind == "read" || t.Failed() { // a failure unwinds through more writes
				return nil
			}
			crashes++
			requireRecovery(t, files.PowerCut(), before, after)
			if op.Kind == "sync" { // when the most is unsaved
				requireRecovery(t, files.Kill(), before, after)
				requireInterruptedRecovery(t, files.PowerCut(), before, after)
				requireInterruptedRecovery(t, files.Kill(), before, after)
			}
			return nil
		}
		db := open(t, files)
		for _, s := range script(seed, true) {
			after = s.after(before)
			require.NoError(t, s.run(db))
			before = after
			requireRecovery(t, files.PowerCut(), after)
		}
		require.Greater(t, crashes, 70)
	}
}

// TestFailEachOperation fails the first operation, then the second, and so on: once, and for the rest of its step.
func TestFailEachOperation(t *testing.T) {
	for seed := range uint64(seeds(1)) {
		steps := script(seed, *seedsFlag > 0)
		for _, lasting := range []bool{false, true} {
			t.Run(fmt.Sprintf("seed=%d,lasting=%t", seed, lasting), func(t *testing.T) {
				failAt := 1
				for runWithFault(t, seed, steps, failAt, lasting) {
					failAt++
				}
				require.Greater(t, failAt, 70)
			})
		}
	}
}

// runWithFault reports whether the steps got as far as the fault.
func runWithFault(t *testing.T, seed uint64, steps []step, failAt int, lasting bool) bool {
	files, m, count, broken := crashfs.New(seed<<32|uint64(failAt)), model{}, 0, false
	db, err := Open(testPath, Options{FS: files, Pool: smallPool})
	require.NoError(t, err)
	files.Before = func(op crashfs.Op) error {
		if count++; count != failAt && !broken {
			return nil
		}
		if broken = lasting; op.Kind == "write" {
			return syscall.ENOSPC
		}
		return syscall.EIO
	}
	allowed := []model{m}
	for i, s := range steps {
		earlier := count
		err := s.run(db)
		broken = false
		switch {
		case err == nil && s.maintain == nil:
			m = s.after(m)
			allowed = []model{m}
		case err != nil:
			require.Contains(t, []sqlerr.Code{sqlerr.DiskFull, sqlerr.IOError}, sqlerr.From(err).Code, "fault %d: %v", failAt, err)
			require.True(t, earlier < failAt && failAt <= count, "fault %d outlived its cause: %v", failAt, err)
			if lasting { // the record could not be erased, so it may be found whole
				allowed = append(allowed, s.after(m))
			}
		}
		if earlier < failAt && failAt <= count {
			requireRecovery(t, files.PowerCut(), allowed...)
			requireRecovery(t, files.Kill(), allowed...)
			if i < len(steps)-1 {
				requireContents(t, db, m)
			}
		}
	}
	require.Zero(t, files.OpenFiles())
	requireRecovery(t, files.PowerCut(), m)
	return count >= failAt
}

func TestFailEachOperationOfRecovery(t *testing.T) {
	files, m := crashfs.New(1), model{}
	db := open(t, files)
	for _, s := range script(0, false)[:6] {
		require.NoError(t, s.run(db))
		m = s.after(m)
	}
	var halfSwitched *crashfs.FS // one copy of the header is new, and the other old
	files.Before = func(op crashfs.Op) error {
		if op.Kind == "write" && op.Path == testPath && op.Offset == 4096 {
			halfSwitched = files.Kill()
		}
		return nil
	}
	logged := files.Kill()
	require.NoError(t, db.Checkpoint())
	for want, image := range map[*model]*crashfs.FS{&m: logged, new(m): halfSwitched, {}: crashfs.New(2)} {
		for failAt := 1; ; failAt++ {
			attempt, count := image.Kill(), 0
			attempt.Before = func(crashfs.Op) error {
				if count++; count == failAt {
					return syscall.EIO
				}
				return nil
			}
			db, err := Open(testPath, Options{FS: attempt, Pool: smallPool})
			attempt.Before = nil
			if count < failAt {
				require.NoError(t, err)
				require.NoError(t, db.Close())
				break
			}
			requireCode(t, sqlerr.IOError, err)
			require.Zero(t, attempt.OpenFiles())
			requireRecovery(t, attempt, *want)
		}
	}
}

func TestCreationThatWasKilledBeforeItsSyncIsCompleted(t *testing.T) {
	for seed := range uint64(20) {
		files := crashfs.New(seed)
		files.Before = func(op crashfs.Op) error {
			if op.Kind == "sync" {
				requireRecovery(t, files.Kill(), model{})
			}
			return nil
		}
		open(t, files)
	}
}

func TestFailedSyncOfACheckpointDoomsTheOpenLoad(t *testing.T) {
	files := crashfs.New(1)
	db := open(t, files)
	def := create(t, db, rowTable("t", false))
	err := transact(db, func(tx *Tx) error {
		require.NoError(t, tx.Append(def, batchOf(someRows(0, table.GroupRows)...)))
		files.Before = func(op crashfs.Op) error {
			if op.Kind == "sync" {
				return syscall.EIO
			}
			return nil
		}
		requireCode(t, sqlerr.IOError, db.Checkpoint())
		files.Before = nil
		return nil
	})
	requireCode(t, sqlerr.IOError, err)
	requireRecovery(t, files.PowerCut(), model{"t": nil})
}

func TestOrderOfWritesAndSyncs(t *testing.T) {
	files := crashfs.New(1)
	var trace []string
	files.Before = func(op crashfs.Op) error {
		if op.Kind == "write" && op.Path == testPath {
			trace = append(trace, fmt.Sprintf("write %s at %d", op.Path, op.Offset))
		} else if op.Kind != "read" {
			trace = append(trace, op.Kind+" "+op.Path)
		}
		return nil
	}
	expect := func(want ...string) {
		t.Helper()
		require.Equal(t, want, trace)
		trace = nil
	}
	db := open(t, files)
	expect("create test.db", "write test.db at 0", "sync test.db")
	require.NoError(t, commit(creating("t")).run(db))
	switchHeader := []string{
		"write test.db at 0", "sync test.db", "write test.db-wal", "sync test.db-wal", "write test.db at 4096", "sync test.db",
	}
	record := []string{"write test.db-wal", "sync test.db-wal", "write test.db at 8192"}
	expect(slices.Concat([]string{"create test.db-wal", "syncdir test.db-wal"}, switchHeader, record)...)
	require.NoError(t, commit(appending("t", someRows(0, 1))).run(db))
	expect(record...)
	require.NoError(t, commit(appending("t", someRows(1, 1000))).run(db))
	expect(slices.Concat([]string{"write test.db at 32768", "sync test.db"}, record)...)
	rowsOf(t, db, "t")
	write(t, db, func(*Tx) error { return nil })
	expect()
	require.NoError(t, db.Close())
	catalog := []string{"write test.db at 65536", "write test.db at 98304", "sync test.db"}
	expect(slices.Concat(catalog, switchHeader, []string{"remove test.db-wal"})...)
}
