package minidb_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

func TestTransactionDoesNotReturnToThePool(t *testing.T) {
	for _, left := range []string{"BEGIN", "BEGIN; INSERT INTO t VALUES (0)", "BEGIN READ ONLY"} {
		path := filepath.Join(t.TempDir(), "a.db")
		db := dbtest.Open(t, path)
		db.SetMaxOpenConns(1)
		dbtest.Run(t, db, "CREATE TABLE t (a int); CREATE TEMP TABLE kept (a int)")
		conn, err := db.Conn(t.Context())
		require.NoError(t, err)
		_, err = conn.ExecContext(t.Context(), left)
		require.NoError(t, errors.Join(err, conn.Close()))
		dbtest.Run(t, db, "INSERT INTO t VALUES (1); TABLE kept")
		require.NoError(t, db.Close())
		require.Equal(t, 1, dbtest.One[int](t, dbtest.Open(t, path), "SELECT min(a) FROM t"), left)
	}
}

func TestEndOfATransactionThatThePoolEndedIsAnError(t *testing.T) {
	db := dbtest.Open(t, "")
	for _, end := range []string{"COMMIT", "ROLLBACK"} {
		dbtest.Run(t, db, end)
		dbtest.Run(t, db, "BEGIN")
		dbtest.RequireCode(t, "25P01", dbtest.Failure(db, end))
	}
}

func TestAppendJoinsATx(t *testing.T) {
	db := dbtest.Open(t, "")
	dbtest.Run(t, db, "CREATE TABLE t (a int)")
	addOne := func(a *minidb.Appender) error { return a.Row(1) }
	for _, commits := range []bool{false, true} {
		tx, err := db.Begin()
		require.NoError(t, err)
		require.NoError(t, minidb.Append(t.Context(), tx, "t", nil, addOne))
		mine := errors.New("mine")
		require.Same(t, mine, minidb.Append(t.Context(), tx, "t", nil, func(a *minidb.Appender) error {
			require.NoError(t, addOne(a))
			return mine
		}))
		require.PanicsWithValue(t, "mine", func() {
			_ = minidb.Append(t.Context(), tx, "t", nil, func(*minidb.Appender) error { panic("mine") })
		})
		require.Zero(t, dbtest.One[int](t, db, "SELECT count(*) FROM t"))
		if commits {
			require.NoError(t, tx.Commit())
		} else {
			require.NoError(t, tx.Rollback())
		}
		require.Error(t, minidb.Append(t.Context(), tx, "t", nil, addOne))
	}
	require.Equal(t, 1, dbtest.One[int](t, db, "SELECT count(*) FROM t"))
}
