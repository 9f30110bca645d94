package minidb_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

func TestFileURI(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	db := dbtest.Open(t, "file:a%20b.db")
	dbtest.Run(t, db, "CREATE TABLE t AS SELECT 7")
	require.NoError(t, db.Close())
	absolute := "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/a%20b.db"
	for _, name := range []string{"file:" + absolute, "file://" + absolute, "file://localhost" + absolute} {
		db := dbtest.Open(t, name+"?mode=ro")
		require.Equal(t, 7, dbtest.One[int](t, db, "TABLE t"))
		dbtest.RequireCode(t, "25006", dbtest.Failure(db, "DROP TABLE t"))
	}
	for _, name := range []string{"file::memory:", "file:x?mode=memory"} {
		dbtest.Run(t, dbtest.Open(t, name), "CREATE TABLE t (a int)")
	}
	for name, code := range map[string]string{"file://host/a": "22023", "file:a#b": "22023", "file:a?mode=rw": "0A000", "file:a?cache=shared": "42704"} {
		_, err := sql.Open("minidb", name)
		dbtest.RequireCode(t, code, err)
	}
	connector, err := minidb.NewConnector("file:b.db", minidb.Options{})
	require.NoError(t, err)
	dbtest.RequireCode(t, "22023", sql.OpenDB(connector).Ping())
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 1)
}

func TestErrorNamesItsTableColumnAndConstraint(t *testing.T) {
	db := dbtest.Open(t, "")
	dbtest.Run(t, db, "CREATE TABLE t (a int PRIMARY KEY, b int CHECK (b > 0), c int); INSERT INTO t VALUES (1, 1, NULL), (2, 1, NULL)")
	for query, want := range map[string][4]string{
		"INSERT INTO t VALUES (1)":                     {"23505", "t", "", "t_pkey"},
		"INSERT INTO t VALUES (NULL)":                  {"23502", "t", "a", ""},
		"UPDATE t SET b = 0":                           {"23514", "t", "", "t_b_check"},
		"ALTER TABLE t ADD UNIQUE (b)":                 {"23505", "t", "", "t_b_key"},
		"ALTER TABLE t ALTER c SET NOT NULL":           {"23502", "t", "c", ""},
		"ALTER TABLE t ADD CONSTRAINT x CHECK (a > 1)": {"23514", "t", "", "x"},
	} {
		err := dbtest.RequireCode(t, want[0], dbtest.Failure(db, query))
		require.Equal(t, want, [4]string{err.Code, err.Table, err.Column, err.Constraint}, query)
	}
}
