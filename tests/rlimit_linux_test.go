//go:build !race

package tests

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/tests/dbtest"
)

// The test runs itself again under each limit, which the race detector would not fit.
// With default settings, a runaway query must fail and the process live.
func TestDefaultsFollowResourceLimits(t *testing.T) {
	const limitedVariable = "MINIDB_TEST_LIMITED"
	if os.Getenv(limitedVariable) != "" {
		db := dbtest.Open(t, "")
		dbtest.RequireCode(t, outOfMemory, dbtest.Failure(db, "SELECT array_agg(i) FROM generate_series(1, 1000000000000) i"))
		require.Equal(t, 1, dbtest.One[int](t, db, "SELECT 1"))
		return
	}
	for _, limit := range []string{"-v 3000000", "-d 600000"} {
		command := exec.Command("sh", "-c", "ulimit "+limit+` && exec "$0" -test.run "$1"`, os.Args[0], t.Name())
		command.Env = append(os.Environ(), limitedVariable+"=1")
		output, err := command.CombinedOutput()
		assert.NoError(t, err, "ulimit %s: %s", limit, output)
	}
}
