package storage

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/vfs/crashfs"
	"github.com/minidb/minidb/storage/wal"
)

const logPath = testPath + LogSuffix

// killed is a database whose table has one row in the checkpoint, and two in the log.
type killed struct {
	files          map[string][]byte
	beforeLast     map[string][]byte // before the last commit
	older          map[string][]byte // before the checkpoint
	lastStart, end int               // of the last record
}

func killedDatabase(t *testing.T) (k killed) {
	files := crashfs.New(1)
	db := open(t, files)
	logEnd := func() int { return wal.RecordsAt + int(db.main.journal.log.Size()) }
	require.NoError(t, commit(creating("t"), appending("t", someRows(0, 1))).run(db))
	k.older = files.Files()
	require.NoError(t, db.Checkpoint())
	require.NoError(t, commit(appending("t", someRows(1, 1))).run(db))
	k.beforeLast, k.lastStart = files.Files(), logEnd()
	require.NoError(t, commit(appending("t", someRows(2, 1))).run(db))
	k.files, k.end = files.Files(), logEnd()
	return k
}

func pair(file, log []byte) map[string][]byte { return map[string][]byte{testPath: file, logPath: log} }

// requireSalvage expects a refusal, and then that salvage gives the contents and keeps every byte of the log.
func requireSalvage(t *testing.T, contents map[string][]byte, message string, want model) {
	t.Helper()
	requireRefusal(t, contents, sqlerr.DataCorrupted, message)
	files := filesOf(contents)
	if _, exists := contents[testPath]; exists {
		_, err := Open(testPath, Options{FS: files, Pool: smallPool, ReadOnly: true})
		require.ErrorContains(t, err, message)
		db := openAt(t, testPath, Options{FS: files, Pool: smallPool, ReadOnly: true, Salvage: true})
		requireContents(t, db, want)
		require.NoError(t, db.Close())
		require.Equal(t, contents, files.Files())
	}
	requireContents(t, openAt(t, testPath, Options{FS: files, Pool: smallPool, Salvage: true}), want)
	after := files.PowerCut()
	requireLogKept(t, after, contents[logPath])
	requireRecovery(t, after, want)
}

func requireLogKept(t *testing.T, files *crashfs.FS, log []byte) {
	t.Helper()
	var kept []byte
	for path, data := range files.Files() {
		if strings.HasPrefix(path, logPath+".unapplied-") {
			kept = data
		}
	}
	require.Equal(t, string(log), string(kept))
}

func TestLostCommitsAreRefusedUntilSalvaged(t *testing.T) {
	k, other := killedDatabase(t), killedDatabase(t)
	file, log := k.files[testPath], k.files[logPath]
	rows := func(n int) model { return model{"t": someRows(0, n)} }
	const foreign = "does not belong to this database"

	requireRecovery(t, filesOf(k.files), rows(3))
	requireSalvage(t, map[string][]byte{testPath: file}, "is missing", rows(1))
	requireSalvage(t, pair(file, nil), "is damaged", rows(1))
	requireSalvage(t, pair(file, other.files[logPath]), foreign, rows(1))
	requireSalvage(t, pair(file, k.older[logPath]), foreign, rows(1))
	requireSalvage(t, pair(k.older[testPath], log), foreign, model{})
	requireSalvage(t, pair(file, k.beforeLast[logPath]), "is damaged", rows(2))
	requireSalvage(t, flipped(k.files, logPath, 10), "is damaged", rows(3))
	requireSalvage(t, map[string][]byte{logPath: log}, foreign, model{})

	closed := closedDatabase(t, someRows(0, 5))[testPath]
	requireSalvage(t, pair(closed, log), foreign, rows(5))
	requireSalvage(t, pair(closed, []byte("someone's notes")), foreign, rows(5))
}

func TestTornLogTailIsToldFromDamage(t *testing.T) {
	k, two := killedDatabase(t), model{"t": someRows(0, 2)}
	for at := wal.RecordsAt; at < k.lastStart; at++ {
		requireRefusal(t, flipped(k.files, logPath, at), sqlerr.DataCorrupted, `log file "test.db-wal" is damaged`)
	}
	for at := k.lastStart; at < k.end; at++ {
		for _, log := range [][]byte{flipped(k.files, logPath, at)[logPath], k.files[logPath][:at]} {
			requireSalvage(t, pair(k.files[testPath], log), "is damaged", two)
			requireRecovery(t, filesOf(pair(k.beforeLast[testPath], log)), two) // the commit has no receipt
		}
	}
}

func TestCommitRefusesALogThatAppearedMeanwhile(t *testing.T) {
	files, foreign := filesOf(closedDatabase(t, nil)), killedDatabase(t).files[logPath]
	db := open(t, files)
	files.Put(logPath, foreign)
	requireCode(t, sqlerr.DataCorrupted, commit(creating("u")).run(db))
	require.NoError(t, db.Close())
	require.Equal(t, foreign, files.Files()[logPath])
}

func format1(t *testing.T) map[string][]byte {
	file, err := os.ReadFile("../testdata/format/v1.db")
	require.NoError(t, err)
	log, err := os.ReadFile("../testdata/format/v1.db" + LogSuffix)
	require.NoError(t, err)
	return pair(file, log)
}

// digest prints the definitions, the numbers of rows, and every value of the table that the log of the sample changes.
func digest(t *testing.T, files *crashfs.FS, readOnly bool) string {
	db := openAt(t, testPath, Options{FS: files, ReadOnly: readOnly})
	tx := begin(t, db)
	text := fmt.Sprint(valuesOf(t, tx, find(tx, "every_type")), requireSound(t, db).Rows)
	for _, def := range tx.Tables() {
		if def.Name != "new" {
			text += fmt.Sprint(def.Name, def.Fields(), def.Checks, def.Keys)
		}
	}
	for _, view := range tx.Views() {
		text += fmt.Sprint(*view)
	}
	tx.Rollback()
	require.NoError(t, db.Close())
	return text
}

func TestMigrationSurvivesACrashAtEachStep(t *testing.T) {
	sample := format1(t)
	untouched := filesOf(sample)
	want := digest(t, untouched, true)
	require.Equal(t, sample, untouched.Files(), "a read-only open writes nothing")

	files, crashes := filesOf(sample), 0
	files.Before = func(op crashfs.Op) error {
		if op.Kind != "read" && !t.Failed() {
			crashes++
			for _, image := range []*crashfs.FS{files.Kill(), files.PowerCut(), files.PowerCut()} {
				require.Equal(t, want, digest(t, image, false), "%+v", op)
				require.Equal(t, want, digest(t, image, true), "%+v", op)
			}
		}
		return nil
	}
	db := open(t, files)
	require.NoError(t, commit(creating("new")).run(db))
	require.Equal(t, pager.FormatVersion, db.main.journal.saved.header.Format)
	require.Greater(t, crashes, 10)
	files.Before = nil
}

func TestFormat1IsMigratedOnlyByAChange(t *testing.T) {
	closed := maps.Clone(format1(t))
	delete(closed, logPath)
	files := filesOf(closed)
	require.NoError(t, open(t, files).Close())
	require.Equal(t, closed, files.Files())
}

func TestFormat1KeepsALogThatItCannotApply(t *testing.T) {
	sample := format1(t)
	requireRefusal(t, pair(sample[testPath], killedDatabase(t).files[logPath]), sqlerr.DataCorrupted, "does not belong")

	headless := killedDatabase(t).files[logPath][wal.RecordsAt:] // as another database of format 1 would have it
	files := filesOf(pair(sample[testPath], headless))
	require.NoError(t, open(t, files).Close())
	requireLogKept(t, files, headless)
}

func TestFunctionsOutlastTheLogAndACheckpoint(t *testing.T) {
	files := crashfs.New(1)
	db := open(t, files)
	plain, overload := &catalog.Function{Name: "f"}, &catalog.Function{Name: "f", Params: []types.Field{{Type: types.Int8}}}
	write(t, db, func(tx *Tx) error { return errors.Join(tx.PutFunction(overload), tx.PutFunction(plain)) })
	require.NoError(t, db.Checkpoint())
	require.Equal(t, []*catalog.Function{plain, overload}, begin(t, open(t, files.PowerCut())).FunctionsNamed("f"))
	replaced := &catalog.Function{Name: "f", SQL: "new"}
	write(t, db, func(tx *Tx) error { return errors.Join(tx.DropFunction(overload), tx.PutFunction(replaced)) })
	require.Equal(t, []*catalog.Function{replaced}, begin(t, open(t, files.PowerCut())).Functions())
}
