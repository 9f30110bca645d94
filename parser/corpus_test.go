package parser

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outsideFiles reads the files of an outside suite, which are not distributed with minidb.
func outsideFiles(t *testing.T, pattern string) map[string][]byte {
	paths, err := filepath.Glob(filepath.Join("../../shared", pattern))
	require.NoError(t, err)
	if len(paths) == 0 {
		t.Skipf("the outside suite %s is not beside this checkout", pattern)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		files[path], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	return files
}

func assertScriptParses(t *testing.T, name, script string) {
	for _, piece := range Split(script) {
		_, err := Parse(piece.Text)
		assert.NoError(t, err, "%s: %s", name, piece.Text)
	}
}

func TestConformanceCasesParse(t *testing.T) {
	for _, content := range outsideFiles(t, "conformance/*.jsonl") {
		for line := range bytes.Lines(content) {
			var c struct {
				ID, SQL string
				Setup   []string
				Error   bool
			}
			require.NoError(t, json.Unmarshal(line, &c))
			if setup := strings.Join(c.Setup, ";\n"); !strings.Contains(setup, "PARTITION BY RANGE") { // minidb has no partitioned tables
				assertScriptParses(t, c.ID, setup)
			}
			if !c.Error {
				assertScriptParses(t, c.ID, c.SQL)
			} else if _, err := Parse(c.SQL); err != nil {
				assert.NotRegexp(t, `SQLSTATE (0A|XX)`, err.Error(), c.ID)
			}
		}
	}
}

func TestLogicTestsParse(t *testing.T) {
	record := regexp.MustCompile(`(?s)^(?:skipif (?:mysql|mssql|oracle|sqlite)[^\n]*\n)*(?:query [^\n]*|statement ok)\n(.*)`)
	for path, content := range outsideFiles(t, "sqllogictest/*.test") {
		for block := range strings.SplitSeq(string(content), "\n\n") {
			block, _, _ = strings.Cut(block, "\n----")
			if match := record.FindStringSubmatch(block); match != nil {
				assertScriptParses(t, path, match[1])
			}
		}
	}
}

func TestBenchmarkQueriesParse(t *testing.T) {
	placeholders := strings.NewReplacer("{layout}", "ord", "{n}", "1000")
	for _, pattern := range []string{"bench/*.sql", "bench/queries/*.sql"} {
		for path, content := range outsideFiles(t, pattern) {
			assertScriptParses(t, path, placeholders.Replace(string(content)))
		}
	}
}
