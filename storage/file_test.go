package storage

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/table"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

func filesOf(contents map[string][]byte) *crashfs.FS {
	files := crashfs.New(1)
	for path, data := range contents {
		files.Put(path, data)
	}
	return files
}

func flipped(contents map[string][]byte, path string, at int) map[string][]byte {
	contents = maps.Clone(contents)
	contents[path] = slices.Clone(contents[path])
	contents[path][at] ^= 0x40
	return contents
}

func requireRefusal(t *testing.T, contents map[string][]byte, code sqlerr.Code, message string) {
	t.Helper()
	files := filesOf(contents)
	_, err := Open(testPath, Options{FS: files, Pool: smallPool})
	requireCode(t, code, err)
	require.ErrorContains(t, err, message)
	require.Equal(t, contents, files.Files())
	require.Zero(t, files.OpenFiles())
}

// closedDatabase returns the files of a database that was closed with one table.
func closedDatabase(t *testing.T, rows []row) map[string][]byte {
	files := crashfs.New(1)
	db := open(t, files)
	create(t, db, rowTable("t", true), batchOf(rows...))
	require.NoError(t, db.Close())
	return files.Files()
}

func TestUnusableFilesAreRefusedUntouched(t *testing.T) {
	sound := closedDatabase(t, someRows(0, 20000))
	only := func(data []byte) map[string][]byte { return map[string][]byte{testPath: data} }
	for _, data := range [][]byte{[]byte("a,b\n1,2\n"), {0}, make([]byte, 4096), make([]byte, 1<<16), bytes.Repeat([]byte("SQLite"), 9999)} {
		requireRefusal(t, only(data), sqlerr.DataCorrupted, "is not a minidb database")
	}
	requireRefusal(t, flipped(sound, testPath, 8), sqlerr.FeatureNotSupported, "has a newer format")
	requireRefusal(t, flipped(flipped(sound, testPath, 20), testPath, 4096+20), sqlerr.DataCorrupted, "is damaged")
	for _, size := range []int{20, 100, 5000, 2 * buffer.PageSize, len(sound[testPath]) - 1} {
		requireRefusal(t, only(sound[testPath][:size]), sqlerr.DataCorrupted, "is damaged")
	}
}

func TestOneGoodHeaderIsEnoughForARescue(t *testing.T) {
	rows := someRows(0, 10)
	for _, at := range []int{0, 4096 + 30} {
		damaged := flipped(closedDatabase(t, rows), testPath, at)
		requireRefusal(t, damaged, sqlerr.DataCorrupted, "is damaged")
		files := filesOf(damaged)
		db := openAt(t, testPath, Options{FS: files, ReadOnly: true})
		report, err := db.Check(background)
		require.NoError(t, err)
		require.Len(t, report.Problems, 1)
		require.NoError(t, db.VacuumInto(background, "rescued"))
		require.Equal(t, rows, rowsOf(t, openAt(t, "rescued", Options{FS: files}), "t"))
		require.NoError(t, db.Close())
		require.NoError(t, openAt(t, testPath, Options{FS: files, Salvage: true}).Close())
		requireRecovery(t, files, model{"t": rows})
	}
}

func TestDamageToAnyPageIsAnErrorAndFailsTheCheck(t *testing.T) {
	sound, r := closedDatabase(t, someRows(0, 30000)), rand.New(rand.NewPCG(1, 2))
	for at := buffer.PageSize; at < len(sound[testPath]); at += buffer.PageSize {
		misplaced := map[string][]byte{testPath: slices.Clone(sound[testPath])}
		copy(misplaced[testPath][at:], sound[testPath][at-buffer.PageSize:at])
		for _, damaged := range []map[string][]byte{flipped(sound, testPath, at+r.IntN(buffer.PageSize)), misplaced} {
			files := filesOf(damaged)
			db, err := Open(testPath, Options{FS: files, Pool: smallPool})
			if err == nil {
				report, checkErr := db.Check(background)
				require.NoError(t, checkErr)
				require.NotEmpty(t, report.Problems)
				_, err = contents(db)
				require.NoError(t, db.Close())
				require.NoError(t, commit(dropping("t")).run(open(t, files.Kill())), "a damaged table can be dropped")
			}
			requireCode(t, sqlerr.DataCorrupted, err)
			require.Equal(t, damaged, files.Files())
		}
	}
}

func TestLocksOnTheRealFileSystem(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.db")
	refused := func(code sqlerr.Code, path string, readOnly bool) {
		t.Helper()
		_, err := Open(path, Options{ReadOnly: readOnly})
		requireCode(t, code, err)
	}
	refused(sqlerr.UndefinedFile, path, true)
	refused(sqlerr.IOError, dir, true)
	db := openAt(t, path, Options{})
	create(t, db, rowTable("t", false))
	require.FileExists(t, path+LogSuffix)
	refused(sqlerr.ObjectInUse, path, false)
	refused(sqlerr.ObjectInUse, path, true)
	requireCode(t, sqlerr.DuplicateFile, db.VacuumInto(background, path))
	require.NoError(t, db.Close())
	require.NoFileExists(t, path+LogSuffix)

	openAt(t, path, Options{ReadOnly: true})
	require.Empty(t, rowsOf(t, openAt(t, path, Options{ReadOnly: true}), "t"))
	refused(sqlerr.ObjectInUse, path, false)
}

func TestOpeningReadsTheSameForAnySize(t *testing.T) {
	bytesRead := func(rows int) (bytes int) {
		files := filesOf(closedDatabase(t, someRows(0, rows)))
		files.Before = func(op crashfs.Op) error {
			bytes += op.Length
			return nil
		}
		open(t, files)
		return bytes
	}
	require.Equal(t, bytesRead(100), bytesRead(8*table.GroupRows))
}

func TestSmallCommitsLeaveOneGroupAndABoundedLog(t *testing.T) {
	const commits, each = 6000, 10
	files := crashfs.New(1)
	db := open(t, files)
	def := create(t, db, rowTable("t", true))
	for i := range int64(commits) {
		rows := someRows(i*each, each)
		rows[0].label = string(make([]byte, 500))
		require.NoError(t, commit(action{real: func(tx *Tx) error { return tx.Append(def, batchOf(rows...)) }}).run(db))
	}
	relation, batches := relationOf(t, db, def), 0
	require.NoError(t, scan(relation, rowsource.ScanRequest{}, func(*vector.Batch) { batches++ }))
	require.EqualValues(t, 1, relation.Stats().Groups)
	require.Less(t, batches, 32)
	require.Less(t, len(files.Files()[testPath+LogSuffix]), checkpointLogBytes*3/2)
	require.EqualValues(t, commits*each, requireSound(t, open(t, files.PowerCut())).Rows)
}

func TestFreedPagesAreReusedAndVacuumShrinksTheFile(t *testing.T) {
	files, rows := crashfs.New(1), someRows(0, 8*table.GroupRows)
	db := open(t, files)
	size := func() int { return len(files.Files()[testPath]) }
	reload := commit(creating("t"), appending("t", rows))
	require.NoError(t, reload.run(db))
	once := size()
	for range 4 {
		require.NoError(t, db.Checkpoint())
		require.NoError(t, reload.run(db))
	}
	require.Less(t, size(), once*5/2)

	kept := func(r row) bool { return r.id%10 < 6 }
	require.NoError(t, commit(deleting("t", func(r row) bool { return !kept(r) })).run(db))
	require.NoError(t, connect(db).Vacuum(background, 0))
	require.NoError(t, db.VacuumInto(background, "copy"))
	require.Less(t, size(), len(files.Files()["copy"])*11/10)
	requireContents(t, db, model{"t": slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !kept(r) })})

	require.NoError(t, commit(dropping("t")).run(db))
	require.NoError(t, connect(db).Vacuum(background, 0))
	require.LessOrEqual(t, size(), 3*buffer.PageSize)
}

func TestBackupIsWholeOrNoDatabase(t *testing.T) {
	want := model{"t": someRows(0, 3000)}
	files := filesOf(closedDatabase(t, want["t"]))
	db := open(t, files)
	for failAt := 1; ; failAt++ {
		count := 0
		files.Before = func(op crashfs.Op) error {
			if op.Path != "backup" {
				return nil
			}
			if backup, err := Open("backup", Options{FS: files.PowerCut(), Pool: smallPool, ReadOnly: true}); err == nil {
				requireContents(t, backup, want)
				require.NoError(t, backup.Close())
			}
			if count++; count == failAt {
				return syscall.ENOSPC
			}
			return nil
		}
		err := db.VacuumInto(background, "backup")
		if count < failAt {
			require.NoError(t, err)
			break
		}
		requireCode(t, sqlerr.DiskFull, err)
		require.NotContains(t, files.Files(), "backup")
	}
	requireContents(t, openAt(t, "backup", Options{FS: files.PowerCut()}), want)
}

// TestVacuumLetsWritersIn commits in the middle of each rewrite, which would never return if the vacuum were the writer then.
func TestVacuumLetsWritersIn(t *testing.T) {
	files, w := crashfs.New(1), newWorkload(1)
	db := open(t, files)
	m := model{}
	run := func(s step) {
		require.NoError(t, s.run(db))
		m = s.after(m)
	}
	run(commit(creating("b"), appending("b", w.rows(3*rewriteGroups*table.GroupRows/2))))
	run(commit(deleting("b", func(r row) bool { return r.id%10 == 0 })))
	commits := 0
	observed := func(s *store) rewriter {
		compact := vacuum{ctx: background}.compacting(s)
		return func(tbl *table.Table, heap *table.Heap, span table.Span) (*table.Rewrite, error) {
			if span.Most == rewriteGroups {
				commits++
				run(commit(appending("b", w.rows(3))))
				if commits == 1 {
					run(commit(deleting("b", func(r row) bool { return r.id == 1 })))
				}
			}
			return compact(tbl, heap, span)
		}
	}
	tx := begin(t, db)
	def := find(tx, "b")
	tx.Rollback()
	require.NoError(t, vacuum{ctx: background, conn: connect(db)}.rewriteTable(db.main, def, observed(db.main)))
	require.Greater(t, commits, 2)
	requireContents(t, open(t, files.PowerCut()), m)
	tx = begin(t, db)
	_, ids, err := readRows(tx, "b")
	require.NoError(t, err)
	groups := slices.CompactFunc(ids, func(a, b int64) bool { return a/table.GroupRows == b/table.GroupRows })
	require.Len(t, groups, len(m["b"])/table.GroupRows+2, "all are full but the last of the old rows, and that of the new")
}

func TestFileLevelsOffWhenOldRowsAreDeleted(t *testing.T) {
	const each, kept = 10_000, 15
	files, w := crashfs.New(1), newWorkload(1)
	db := open(t, files)
	require.NoError(t, commit(creating("b")).run(db))
	var peak, written int64
	files.Before = func(op crashfs.Op) error {
		if op.Kind == "write" && op.Path == testPath {
			written += int64(op.Length)
		}
		return nil
	}
	for range 8 * kept {
		rows := w.rows(each)
		require.NoError(t, commit(appending("b", rows), deleting("b", func(r row) bool { return r.id < w.nextID-kept*each })).run(db))
		size, err := db.main.heap.Pager.Size()
		require.NoError(t, err)
		peak = max(peak, size)
	}
	const bound = 2 * checkpointGarbagePages * buffer.PageSize // the rows that are kept take less than the garbage may
	require.Less(t, peak, int64(bound))
	require.Greater(t, written, int64(2*bound))
}
