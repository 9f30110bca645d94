package minidb_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/tests/dbtest"
)

func TestLockingBeforeReadingAvoidsSerializationFailures(t *testing.T) {
	const writers, each = 8, 20
	for _, read := range []string{"SELECT n FROM t WHERE id = 1 FOR UPDATE", "LOCK t; SELECT n FROM t"} {
		db := dbtest.Open(t, t.TempDir()+"/a.db")
		dbtest.Run(t, db, "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0)")
		increment := func() error {
			tx, err := db.Begin()
			if err != nil {
				return err
			}
			var n int
			readErr := tx.QueryRow(read).Scan(&n)
			_, err = tx.Exec("UPDATE t SET n = $1", n+1)
			return errors.Join(readErr, err, tx.Commit())
		}
		var group sync.WaitGroup
		for range writers {
			group.Go(func() {
				for range each {
					assert.NoError(t, increment())
				}
			})
		}
		group.Wait()
		require.Equal(t, writers*each, dbtest.One[int](t, db, "SELECT n FROM t"))

		holder, err := db.Begin()
		require.NoError(t, err)
		dbtest.Run(t, holder, read)
		dbtest.RequireCode(t, "55P03", dbtest.Failure(db, "TABLE t FOR UPDATE NOWAIT"))
		require.NoError(t, holder.Rollback())
	}
}

func TestLookUpReadsOneRowGroup(t *testing.T) {
	db := dbtest.Open(t, "")
	dbtest.Run(t, db, "CREATE TABLE t (id bigint PRIMARY KEY, n int)")
	dbtest.Run(t, db, "INSERT INTO t SELECT i::bigint * 7919 % 300007, i FROM generate_series(1, 300000) i")
	for _, statement := range []string{"SELECT n FROM t", "UPDATE t SET n = 0", "DELETE FROM t"} {
		plan := fmt.Sprint(dbtest.All(t, db, "EXPLAIN ANALYZE "+statement+" WHERE id = $1", 7919*2))
		require.Contains(t, plan, "Index: t_pkey")
		require.Regexp(t, "total=[12] skipped=[34]", plan, statement)
	}
}
