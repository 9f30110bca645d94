package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
)

type outcome struct {
	status         int
	stdout, stderr string
}

func minidb(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	p := process{stdin: strings.NewReader(stdin), stdout: console.Stream{Writer: &stdout}, stderr: console.Stream{Writer: &stderr}}
	status := p.main(t.Context(), args)
	return outcome{status, stdout.String(), stderr.String()}
}

func writeFile(t *testing.T, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func TestSourcesRunInOrder(t *testing.T) {
	script := writeFile(t, filepath.Join(t.TempDir(), "a.sql"), "\ufeffINSERT INTO t\r\nVALUES (2) RETURNING n")
	assert.Equal(t, outcome{stdout: "CREATE TABLE\nINSERT 0 1\nn\n2\nINSERT 0 1\nsum\n3\nend\n"},
		minidb(t, "SELECT sum(n) FROM t", "--csv", "-c", "CREATE TABLE t (n int); INSERT INTO t VALUES (1)", "-f", script, "-f", "-", "-c", `\echo end`))
}

func TestOutputFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"-q":                       " a  | b \n----+---\n =x |  \n(1 row)\n\n",
		"-t --csv --null NA":       "=x,NA\n",
		"--csv --escape-formulas":  "a,b\n'=x,\n",
		"-x":                       "-[ RECORD 1 ]\na | =x\nb | \n\n",
		"--csv --format jsonl":     `{"a":"=x","b":null}` + "\n",
		"-qt --format=tsv --null=": "=x\t\n",
	} {
		assert.Equal(t, outcome{stdout: want}, minidb(t, "SELECT '=x' AS a, NULL::int AS b", strings.Fields(flags)...), flags)
	}
}

func TestErrorStopsAScript(t *testing.T) {
	const script = "SELECT 1;\n-- comment\nSELECT\n  nope;\nSELECT 2;"
	const message = "ERROR:  column \"nope\" does not exist (SQLSTATE 42703)\nLINE 2:   nope;\n          ^\n"
	assert.Equal(t, outcome{1, "1\n", message}, minidb(t, script, "-t", "--csv"))
	assert.Equal(t, outcome{1, "1\n2\n", message}, minidb(t, script, "-t", "--csv", "--keep-going"))
	path := writeFile(t, filepath.Join(t.TempDir(), "a.sql"), script)
	assert.Equal(t, outcome{1, "1\n", message + "CONTEXT:  " + path + ", line 3\n"}, minidb(t, "", "-t", "--csv", "-f", path, "-c", "SELECT 3"))
	assert.Equal(t, outcome{1, "", "ERROR:  could not open file \"missing.sql\": no such file or directory (SQLSTATE 58P01)\n"},
		minidb(t, "", "-f", "missing.sql"))
}

func TestBadUsage(t *testing.T) {
	for _, args := range [][]string{
		{"--nope"}, {"-c"}, {"--format", "xml"}, {"--set", "threads"}, {"--set", "nope=1"}, {"a.db", "b.db"}, {"select 1"}, {"test"}, {"check"},
		{"report.sql"}, {"events.CSV"},
	} {
		got := minidb(t, "", args...)
		assert.Equal(t, exitUsage, got.status, args)
		assert.Contains(t, got.stderr, "minidb --help", args)
		assert.Empty(t, got.stdout, args)
	}
}

func TestHelpAndVersion(t *testing.T) {
	for _, args := range []string{"--help", "test -h", "check --help"} {
		got := minidb(t, "", strings.Fields(args)...)
		assert.Zero(t, got.status)
		assert.Regexp(t, `(?s)Usage:.*--set NAME=VALUE.*Examples:`, got.stdout)
	}
	assert.Regexp(t, `^minidb \S+ \(go`, minidb(t, "", "--version").stdout)
}

func TestDatabaseFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.db")
	require.Equal(t, outcome{}, minidb(t, "", path, "-qc", "CREATE TABLE t AS SELECT 7 AS n"))
	assert.Equal(t, outcome{stdout: "7\n3\n"}, minidb(t, "TABLE t; SHOW threads", "-t", path, "--csv", "--set", "threads=3"))
	assert.Contains(t, minidb(t, "", "check", path).stdout, "ok; tables: 1, rows: 1,")
	assert.Equal(t, exitFailure, minidb(t, "", "check", writeFile(t, path, strings.Repeat("not a database", 9000))).status)
	assert.Equal(t, exitFailure, minidb(t, "", "check", path+".missing").status)
	assert.NoFileExists(t, path+".missing")
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestOutputThatFails(t *testing.T) {
	const endless = "SELECT * FROM generate_series(1, 1000000000000)"
	for _, sql := range []string{endless, "COPY (" + endless + ") TO STDOUT", `\echo x`} {
		for cause, want := range map[error]outcome{
			syscall.EPIPE:  {status: exitClosedPipe},
			syscall.ENOSPC: {status: exitFailure, stderr: "minidb: could not write output: no space left on device\n"},
		} {
			var stderr bytes.Buffer
			p := process{stdout: console.Stream{Writer: failingWriter{cause}}, stderr: console.Stream{Writer: &stderr}}
			status := p.main(t.Context(), []string{"--csv", "--keep-going", "-c", sql, "-c", "SELECT nope"})
			assert.Equal(t, want, outcome{status: status, stderr: stderr.String()}, sql)
		}
	}
}

func TestRegressionFiles(t *testing.T) {
	dir := t.TempDir()
	script := writeFile(t, filepath.Join(dir, "sql", "one.sql"), "-- note\n\nSELECT 1 AS n;\nSELECT 1 / 0;\n")
	assert.Equal(t, exitFailure, minidb(t, "", "test", dir).status)
	assert.Equal(t, outcome{stdout: "updated  one\n1 passed, 0 failed\n"}, minidb(t, "", "test", dir, "--update"))
	expected, err := os.ReadFile(filepath.Join(dir, "expected", "one.out"))
	require.NoError(t, err)
	assert.Contains(t, string(expected), "-- note\nSELECT 1 AS n;\n n \n---\n 1\n(1 row)\n\nSELECT 1 / 0;\nERROR:  division by zero (SQLSTATE 22012)\n")
	assert.Equal(t, outcome{stdout: "ok       one\n1 passed, 0 failed\n"}, minidb(t, "", "test", dir, "one"))

	writeFile(t, script, "SELECT 2 AS n;\n")
	got := minidb(t, "", "test", dir)
	assert.Equal(t, exitFailure, got.status)
	assert.Regexp(t, `(?s)FAILED   one.*\n- 1\n.*0 passed, 1 failed`, got.stdout)
}
