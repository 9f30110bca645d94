package session_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

func TestOnlyABlindInsertGoesAheadOfASync(t *testing.T) {
	for sql, waits := range map[string]bool{
		"BEGIN; INSERT INTO t VALUES (2)":          false,
		"TABLE t":                                  false,
		"BEGIN; INSERT INTO t VALUES (2); TABLE t": true,
		"BEGIN; INSERT INTO t VALUES (2); DECLARE c CURSOR FOR TABLE t": true,
		"BEGIN; INSERT INTO t SELECT a + 1 FROM t":                      true,
		"BEGIN; INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING":        true,
		"BEGIN; SAVEPOINT s; INSERT INTO t VALUES (1)":                  true,
		"BEGIN; DELETE FROM t":                                          true,
		"DELETE FROM t WHERE a = 2":                                     true,
		"INSERT INTO t VALUES (1)":                                      true,
		"TABLE t FOR UPDATE":                                            true,
	} {
		synctest.Test(t, func(t *testing.T) {
			files, values := crashfs.New(1), settings.Defaults()
			values.Pool.Size, values.Pool.Heap = 4<<20, true
			db, err := session.OpenOn(files, "a.db", values)
			require.NoError(t, err)
			run := func(sql string) error {
				result, err := connect(t, db).Run(t.Context(), sql)
				if err != nil {
					return err
				}
				return result.Drain()
			}
			require.NoError(t, run("CREATE TABLE t (a int PRIMARY KEY)"))
			synced := make(chan struct{})
			files.Before = func(op crashfs.Op) error {
				if op.Kind == "sync" {
					<-synced
				}
				return nil
			}
			go func() { assert.NoError(t, run("INSERT INTO t VALUES (1)")) }()
			synctest.Wait()
			var answered atomic.Bool
			go func() {
				_ = run(sql) // an error is an answer too
				answered.Store(true)
			}()
			synctest.Wait()
			assert.Equal(t, waits, !answered.Load(), sql)
			close(synced)
			synctest.Wait()
			assert.True(t, answered.Load(), sql)
			require.NoError(t, db.Close())
		})
	}
}

func TestInsertThatWaitsForItsTurnSeesNewDefinitions(t *testing.T) {
	for change, want := range map[string]string{
		"INSERT INTO t VALUES (0, 0); DELETE FROM t":                           "1 10",
		"ALTER TABLE t ALTER b SET DEFAULT 20":                                 "1 20",
		"CREATE OR REPLACE FUNCTION usual() RETURNS int RETURN 30":             "1 30",
		"DROP TABLE t; CREATE TABLE t (c text DEFAULT 'new', a numeric(2, 1))": "new 1.0",
	} {
		synctest.Test(t, func(t *testing.T) {
			db := open(t, "")
			first, second := connect(t, db), connect(t, db)
			first.do("CREATE FUNCTION usual() RETURNS int RETURN 10; CREATE TABLE t (a int, b int DEFAULT usual()); BEGIN; " + change)
			go second.do("INSERT INTO t (a) VALUES (1)")
			synctest.Wait()
			first.do("COMMIT")
			synctest.Wait()
			assert.Equal(t, want, first.do("TABLE t"), change)
		})
	}
}

func TestInsertThatWaitsForItsTurnReadsNewRowsThroughAFunction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, "")
		first, second := connect(t, db), connect(t, db)
		first.do("CREATE TABLE t (id int); CREATE FUNCTION next_id() RETURNS int RETURN (SELECT coalesce(max(id), 0) + 1 FROM t)")
		first.do("BEGIN; INSERT INTO t VALUES (next_id())")
		go second.do("INSERT INTO t VALUES (next_id())")
		synctest.Wait()
		first.do("COMMIT")
		synctest.Wait()
		assert.Equal(t, "{1,2}", first.do("SELECT array_agg(id) FROM t"))
	})
}
