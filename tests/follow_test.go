package tests

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/minidb/minidb"
)

func TestCopyFollowsAFileAcrossRestarts(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, text string) {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		require.NoError(t, err)
		_, err = file.WriteString(text)
		require.NoError(t, err)
		require.NoError(t, file.Close())
	}
	// follow opens the database, and runs a COPY until the table has the wanted rows.
	follow := func(statement, want string, meanwhile func(*sql.DB)) error {
		db, err := sql.Open("minidb", "x.db")
		require.NoError(t, err)
		defer func() { require.NoError(t, db.Close()) }()
		_, err = db.Exec("CREATE TABLE IF NOT EXISTS t (n int, s text)")
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		ended := make(chan error, 1)
		go func() {
			_, err := db.ExecContext(ctx, statement)
			ended <- err
		}()
		for got := ""; got != want; time.Sleep(5 * time.Millisecond) {
			if len(ended) > 0 {
				return <-ended
			}
			require.NoError(t, db.QueryRow("SELECT coalesce(string_agg(n || s, ' '), '') FROM t").Scan(&got))
			if got != "" && meanwhile != nil {
				meanwhile(db)
				meanwhile = nil
			}
		}
		cancel()
		require.Error(t, <-ended)
		return nil
	}
	const copyLog = "COPY t FROM 'app.log' (FOLLOW)"

	write("app.log", "s,n\na,1\nb")
	require.NoError(t, follow(copyLog, "1a 0own 2b", func(db *sql.DB) {
		_, err := db.Exec("INSERT INTO t VALUES (0, 'own')") // the COPY holds no lock while it waits
		require.NoError(t, err)
		write("app.log", ",2\nc")
	}))

	write("app.log", ",3\n")
	absolute, err := filepath.Abs("app.log")
	require.NoError(t, err)
	require.NoError(t, follow("COPY t FROM '"+absolute+"' (FOLLOW)", "1a 0own 2b 3c", nil))

	write("app.log", "d,4\n")
	require.NoError(t, os.Rename("app.log", "app.log.2"))
	write("app.log.1", "n,s\n5,e\n")
	write("app.log", "n,s\n6,f\n")
	require.NoError(t, follow(copyLog, "1a 0own 2b 3c 4d 5e 6f", nil))

	write("app.log", "bad,g\n7,g\n")
	assert.ErrorContains(t, follow(copyLog, "never", nil), `(file "app.log", line 3, column "n")`)
	require.NoError(t, follow("COPY t FROM 'app.log' (FOLLOW, ON_ERROR ignore)", "1a 0own 2b 3c 4d 5e 6f 7g", nil))

	require.NoError(t, os.WriteFile("app.log", []byte("n,s\n8,h\n"), 0o644))
	assert.ErrorContains(t, follow(copyLog, "never", nil), "is gone")
	require.NoError(t, follow("COPY t FROM 'app.log' (FOLLOW restart)", "1a 0own 2b 3c 4d 5e 6f 7g 8h", nil))
	assert.ErrorContains(t, follow("BEGIN; "+copyLog, "never", nil), "inside a transaction block")
}
