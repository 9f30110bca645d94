//go:build unix

package storage

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Windows lets no one remove or rename a file that is open, and has other links and permissions.

var oneRow = model{"t": someRows(0, 1)}

func openWithOneRow(t *testing.T) (*DB, string) {
	path := filepath.Join(t.TempDir(), "a.db")
	db := openAt(t, path, Options{Pool: smallPool})
	require.NoError(t, commit(creating("t"), appending("t", oneRow["t"])).run(db))
	return db, path
}

func addRow(db *DB) error { return commit(appending("t", someRows(1, 1))).run(db) }

func copyOf(t *testing.T, path string) *DB {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return open(t, filesOf(map[string][]byte{testPath: data}))
}

func TestCommitNoticesThatTheLogIsGone(t *testing.T) {
	for _, lose := range []func(string) error{os.Remove, func(path string) error { return os.Rename(path, path+".old") }} {
		db, path := openWithOneRow(t)
		require.NoError(t, lose(path+LogSuffix))
		requireCode(t, sqlerr.UndefinedFile, addRow(db))
		requireContents(t, copyOf(t, path), oneRow)
		require.NoError(t, addRow(db))
		require.FileExists(t, path+LogSuffix)
	}
}

func TestCommitNoticesThatTheFileWasRenamed(t *testing.T) {
	db, path := openWithOneRow(t)
	require.NoError(t, os.Rename(path, path+".new"))
	requireCode(t, sqlerr.UndefinedFile, addRow(db))
	requireCode(t, sqlerr.UndefinedFile, addRow(db))
	requireContents(t, copyOf(t, path+".new"), oneRow)
	require.NoError(t, db.Close())
	require.NoFileExists(t, path+LogSuffix)
}

func TestRemovedFileRefusesCommitsAndKeepsItsLog(t *testing.T) {
	db, path := openWithOneRow(t)
	require.NoError(t, os.Remove(path))
	requireCode(t, sqlerr.UndefinedFile, addRow(db))
	_, err := Open(path, Options{Pool: smallPool})
	requireCode(t, sqlerr.ObjectInUse, err)
	require.NoError(t, db.VacuumInto(background, path+".rescued"))
	requireContents(t, copyOf(t, path+".rescued"), oneRow)

	requireCode(t, sqlerr.UndefinedFile, db.Close())
	kept, err := filepath.Glob(path + LogSuffix + ".unapplied-*")
	require.NoError(t, err)
	require.Len(t, kept, 1)
	requireContents(t, openAt(t, path, Options{Pool: smallPool}), model{})
}

func TestCloseSparesTheLogOfANewDatabase(t *testing.T) {
	old, path := openWithOneRow(t)
	require.NoError(t, os.Remove(path))
	require.NoError(t, os.Remove(path+LogSuffix))
	require.NoError(t, commit(creating("u")).run(openAt(t, path, Options{Pool: smallPool})))
	require.NoError(t, old.Close())
	require.FileExists(t, path+LogSuffix)
}

func TestHardLinkToAFileThatHasALogIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	k := killedDatabase(t)
	require.NoError(t, os.WriteFile(path, k.files[testPath], 0o600))
	require.NoError(t, os.WriteFile(path+LogSuffix, k.files[logPath], 0o600))
	require.NoError(t, os.Link(path, path+".link"))
	_, err := Open(path+".link", Options{Pool: smallPool})
	require.ErrorContains(t, err, "is missing")
	requireContents(t, openAt(t, path, Options{Pool: smallPool}), model{"t": someRows(0, 3)})
}

func TestLogAndBackupAreAsPrivateAsTheDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	db := openAt(t, path, Options{})
	create(t, db, rowTable("t", false))
	require.NoError(t, db.VacuumInto(background, path+".copy"))
	for _, suffix := range []string{LogSuffix, ".copy"} {
		info, err := os.Stat(path + suffix)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestLogLiesBesideTheFileThatALinkLeadsTo(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "a.db"), filepath.Join(dir, "link.db")
	require.NoError(t, os.Symlink(path, link))
	create(t, openAt(t, link, Options{}), rowTable("t", false))
	require.FileExists(t, path+LogSuffix)
	_, err := Open(path, Options{})
	requireCode(t, sqlerr.ObjectInUse, err)
}
