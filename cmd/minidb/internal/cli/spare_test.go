package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
)

func TestNoOutputLandsOnADatabase(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.db", "other.db"} {
		require.Zero(t, minidb(t, "", name, "-c", "CREATE TABLE t AS SELECT 1 AS x, 2 AS y").status)
	}
	require.NoError(t, os.Link("a.db", "hard"))
	require.NoError(t, os.Symlink("a.db", "soft.svg"))
	require.NoError(t, os.Symlink("a.db-wal", "log.svg"))
	absolute, err := filepath.Abs("a.db")
	require.NoError(t, err)
	for _, before := range []string{"TABLE t", "UPDATE t SET x = 1 RETURNING *"} { // without and with a log
		for _, name := range []string{"a.db", absolute, "./a.db-wal", "hard", "soft.svg", "log.svg", "other.db", "other.db-wal"} {
			outputs := []string{`\o '` + name + `'`, "COPY t TO '" + name + "' (FORMAT csv)", "VACUUM INTO '" + name + "'"}
			if strings.HasSuffix(name, ".svg") {
				outputs = append(outputs, `\plot x y `+name)
			}
			for _, output := range outputs {
				got := minidb(t, "", "a.db", "-c", before, "-c", output, "-c", "SELECT 1")
				require.Contains(t, got.stderr, "55006", output)
			}
		}
	}

	appended, err := os.OpenFile("hard", os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	var stderr strings.Builder
	p := process{stdout: console.Stream{Writer: appended}, stderr: console.Stream{Writer: &stderr}}
	require.Equal(t, exitUsage, p.main(t.Context(), []string{"a.db", "-c", "TABLE t"}))
	require.NoError(t, appended.Close())
	require.Equal(t, "1,2\n", minidb(t, "", "a.db", "-t", "--csv", "-c", "TABLE t").stdout)
}
