package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDump(t *testing.T) {
	dir := t.TempDir()
	path, script := filepath.Join(dir, "shop.db"), filepath.Join(dir, "shop.sql")
	minidb(t, "CREATE TABLE t AS SELECT 7 AS n", path)

	dumped := minidb(t, "", "dump", path)
	assert.Equal(t, outcome{stdout: "7\n"}, minidb(t, dumped.stdout+"TABLE t", "-q", "-t", "--csv"))
	assert.Equal(t, outcome{}, minidb(t, "", "dump", path, "-o", script))
	assert.Equal(t, outcome{stdout: "7\n"}, minidb(t, "", "-q", "-t", "--csv", "-f", script, "-c", "TABLE t"))

	assert.Contains(t, minidb(t, "", "dump", path, "-o", path).stderr, "55006")
	assert.Equal(t, exitFailure, minidb(t, "", "dump", filepath.Join(dir, "none.db")).status)
	assert.NoFileExists(t, filepath.Join(dir, "none.db"))
	assert.Equal(t, exitUsage, minidb(t, "", "dump").status)
}
