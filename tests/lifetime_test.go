package tests

import (
	"database/sql"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

// resources are what the process holds. Only Linux tells more than the goroutines.
type resources struct{ goroutines, files, mappedGB int }

func held(t *testing.T) resources {
	r := resources{goroutines: runtime.NumGoroutine()}
	if runtime.GOOS != "linux" {
		return r
	}
	files, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	r.files, r.mappedGB = len(files), memoryBytes(t, 0)>>30
	return r
}

func awaitRelease(t *testing.T, before resources, released func(now resources) bool) {
	for deadline := time.Now().Add(time.Minute); !released(held(t)); time.Sleep(time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "held %+v, and now %+v", before, held(t))
	}
}

// memoryBytes returns a field of statm: 0 for what is mapped, 1 for what is resident.
func memoryBytes(t *testing.T, field int) int {
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	pages, err := strconv.Atoi(strings.Fields(string(statm))[field])
	require.NoError(t, err)
	return pages * os.Getpagesize()
}

func TestCloseReleasesEverythingThatIsStillInUse(t *testing.T) {
	const poolGB = 8
	path := filepath.Join(t.TempDir(), "a.db")
	warm := dbtest.Open(t, path)
	dbtest.Run(t, warm, "CREATE TABLE t AS SELECT i FROM generate_series(1, 200000) i")
	require.NoError(t, warm.Close())
	before := held(t)

	db := dbtest.Open(t, path+"?shared_buffers=8GB")
	rows, err := db.Query("SELECT a.i + b FROM t a, generate_series(1, 1000) b")
	require.NoError(t, err)
	require.True(t, rows.Next())
	tx, err := db.Begin()
	require.NoError(t, err)
	dbtest.Run(t, tx, "DELETE FROM t; CREATE TEMP TABLE scratch AS SELECT generate_series(1, 100000)")
	var started, ended sync.WaitGroup
	for _, query := range []string{"SELECT sum(i) FROM (" + dbtest.Endless + ")", "INSERT INTO t VALUES (1)"} {
		started.Add(1)
		ended.Go(func() {
			conn, err := db.Conn(t.Context())
			started.Done()
			if assert.NoError(t, err) {
				_, err = conn.ExecContext(t.Context(), query)
				assert.ErrorContains(t, err, "closed")
				assert.NoError(t, conn.Close())
			}
		})
	}
	started.Wait()
	require.NoError(t, db.Close())
	ended.Wait()

	// database/sql itself keeps a goroutine for the open transaction, and takes a moment to end its others.
	awaitRelease(t, before, func(now resources) bool {
		return now.goroutines <= before.goroutines+1 && now.files <= before.files && now.mappedGB < before.mappedGB+poolGB/2
	})
	require.NoFileExists(t, path+"-wal")
	require.False(t, rows.Next())
	dbtest.RequireCode(t, "08003", rows.Err())
	require.Error(t, tx.Commit())
	require.Error(t, db.Ping())
	require.Equal(t, 200000, dbtest.One[int](t, dbtest.Open(t, path), "SELECT count(*) FROM t"))
}

func TestCloseDuringAnAppend(t *testing.T) {
	db := dbtest.Open(t, "")
	dbtest.Run(t, db, "CREATE TABLE t (n int)")
	dbtest.RequireCode(t, "08003", minidb.Append(t.Context(), db, "t", nil, func(a *minidb.Appender) error {
		require.NoError(t, db.Close())
		return a.Row(1)
	}))
}

func TestTinyDatabasesTakeLittleMemory(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("resident memory is read from /proc")
	}
	const databases, mostEach = 20, 8 << 20 // the pool alone may touch two huge pages on each node it uses
	use := func() *sql.DB {
		db := dbtest.Open(t, "?numa=off")
		dbtest.Run(t, db, "CREATE TABLE t AS SELECT i FROM generate_series(1, 1000) i; SELECT sum(i) FROM t")
		return db
	}
	use()
	before := memoryBytes(t, 1)
	for range databases {
		use()
	}
	require.Less(t, memoryBytes(t, 1)-before, databases*mostEach)
}
