package regress

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

var update = flag.Bool("update", false, "write the actual output into the docs")

// example matches a block of SQL, and the block of output that directly follows it, if one does.
// A block marked "sql syntax" is not run.
var example = regexp.MustCompile("(?ms)^```sql\n(.*?)^```$(?:\n+```text\n(.*?)^```$)?")

var trailingSpace = regexp.MustCompile(`(?m) +$`)

// reader follows the docs in a directory that holds a copy of the examples, and nothing else of value.
type reader struct {
	*console.Console
	shown bytes.Buffer
}

func newReader(t *testing.T, root string) *reader {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "docs"), 0o777))
	t.Chdir(dir)
	db, err := session.Open("", settings.Defaults())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	r := &reader{}
	stream := console.Stream{Writer: &r.shown}
	r.Console, err = console.New(db, console.Options{Stdout: stream, Stderr: stream, Quiet: true, KeepGoing: true})
	require.NoError(t, err)
	return r
}

// run returns what a script prints, less the spaces that editors strip.
func (r *reader) run(t *testing.T, script string) string {
	r.shown.Reset()
	require.NoError(t, r.RunReader(t.Context(), strings.NewReader(script), ""))
	return tidy(r.shown.String())
}

func tidy(output string) string {
	return strings.TrimRight(trailingSpace.ReplaceAllString(output, ""), "\n") + "\n"
}

func projectRoot(t *testing.T) string {
	root, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	return root
}

func TestDocs(t *testing.T) {
	root := projectRoot(t)
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	topPages, err := filepath.Glob(filepath.Join(root, "*.md"))
	require.NoError(t, err)
	for _, path := range append(pages, topPages...) {
		t.Run(filepath.Base(path), func(t *testing.T) { checkPage(t, newReader(t, root), path) })
	}
}

func checkPage(t *testing.T, r *reader, path string) {
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	updated := example.ReplaceAllStringFunc(string(page), func(block string) string {
		bounds := example.FindStringSubmatchIndex(block)
		sql := block[bounds[2]:bounds[3]]
		output := r.run(t, sql)
		if bounds[4] < 0 {
			assert.NotContains(t, output, "ERROR:  ", sql)
			return block
		}
		if !*update {
			assert.Equal(t, tidy(block[bounds[4]:bounds[5]]), output, "if the output is right, run this test with -update\n%s", sql)
		}
		return block[:bounds[4]] + output + block[bounds[5]:]
	})
	if *update && updated != string(page) {
		require.NoError(t, os.WriteFile(path, []byte(updated), 0o666))
	}
}

func TestExamples(t *testing.T) {
	root := projectRoot(t)
	r := newReader(t, root)
	scripts, err := filepath.Glob("examples/*.sql")
	require.NoError(t, err)
	for _, script := range scripts {
		assert.NotRegexp(t, `ERROR:|\(0 rows\)`, r.run(t, `\i `+script), script)
	}
	for _, made := range []string{"examples/prices.csv", "docs/v-shapes.svg"} {
		committed, err := os.ReadFile(filepath.Join(root, made))
		require.NoError(t, err)
		fresh, err := os.ReadFile(made)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(committed, fresh), "%s is not what its script in examples/ makes", made)
	}
}
