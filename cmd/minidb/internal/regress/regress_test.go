package regress

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/session/settings"
)

// defaultsOnly marks a file whose output depends on the settings, as a plan's does.
const defaultsOnly = "-- regress: default settings only"

// variants are settings that must change no result.
var variants = map[string][]string{
	"default":      nil,
	"tiny_batches": {"batch_rows=3", "threads=4"},
	"one_thread":   {"batch_rows=7", "threads=1"},
	"no_shortcuts": {"disable=all"},
}

func TestRegressionFiles(t *testing.T) {
	t.Chdir("../../../..") // the files name their data as `minidb test testdata/regress` finds it
	cases, err := Find("testdata/regress")
	require.NoError(t, err)
	for _, c := range cases {
		script, err := os.ReadFile(c.Script())
		require.NoError(t, err)
		for name, assignments := range variants {
			if assignments == nil || !strings.Contains(string(script), defaultsOnly) {
				t.Run(c.Name+"/"+name, func(t *testing.T) { requirePasses(t, c, assignments) })
			}
		}
	}
}

func requirePasses(t *testing.T, c Case, assignments []string) {
	values := settings.Defaults()
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		require.NoError(t, values.Configure(name, value))
	}
	output, err := c.Run(t.Context(), values)
	require.NoError(t, err)
	diff, err := c.Diff(output)
	require.NoError(t, err)
	if diff != "" {
		t.Fatalf("the output differs; if it is right, run `go run ./cmd/minidb test testdata/regress %s --update`\n%s", c.Name, diff)
	}
}
