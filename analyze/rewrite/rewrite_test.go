package rewrite_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

var update = flag.Bool("update", false, "rewrite the expected plans")

type database struct {
	*testing.T
	session *session.Session
}

func newDatabase(t *testing.T, setup string) database {
	db, err := session.Open("", settings.Defaults())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	s, err := db.NewSession(session.Options{})
	require.NoError(t, err)
	d := database{t, s}
	d.lines(setup)
	return d
}

// lines runs a statement without the named rules, and returns a line for each row.
func (d database) lines(sql string, off ...string) []string {
	result, err := d.session.Run(d.Context(), "SET disable = '"+strings.Join(off, ",")+"'; "+sql)
	require.NoError(d, err, sql)
	var lines []string
	for {
		batch, err := result.Next()
		require.NoError(d, err, sql)
		if batch == nil {
			return lines
		}
		for row := range batch.Len {
			cells := make([]string, len(batch.Cols))
			for i, column := range batch.Cols {
				if !column.IsNull(row) {
					cells[i] = textio.Format(column.Value(row), time.UTC)
				}
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
	}
}

func (d database) requireSameRows(sql string, off ...string) {
	want, got := d.lines(sql, rewrite.Names()...), d.lines(sql, off...)
	slices.Sort(want)
	slices.Sort(got)
	require.Equal(d, want, got, "without %v: %s", off, sql)
}

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

// Each rule's file shows plans just before and just after it runs, also where it must change nothing.
func TestPlans(t *testing.T) {
	d, rules := newDatabase(t, readFile(t, "tables.sql")), rewrite.Names()
	for i, rule := range rules {
		var got strings.Builder
		for query := range strings.Lines(readFile(t, rule+".sql")) {
			d.requireSameRows(query)
			before, after := d.lines("EXPLAIN "+query, rules[i:]...), d.lines("EXPLAIN "+query, rules[i+1:]...)
			if slices.Equal(before, after) {
				fmt.Fprintf(&got, "%s-- unchanged\n%s\n\n", query, strings.Join(before, "\n"))
			} else {
				fmt.Fprintf(&got, "%s-- before\n%s\n-- after\n%s\n\n", query, strings.Join(before, "\n"), strings.Join(after, "\n"))
			}
		}
		if *update {
			require.NoError(t, os.WriteFile(filepath.Join("testdata", rule+".out"), []byte(got.String()), 0o666))
		}
		assert.Equal(t, readFile(t, rule+".out"), got.String(), "if the plans are right, run this test with -update")
	}
}

// A cross product of even a few of these tables would never finish.
func TestSixtyTablesMakeNoCrossProduct(t *testing.T) {
	d := newDatabase(t, "CREATE TABLE t AS SELECT i AS k, (i + 1) % 500 AS next FROM generate_series(0, 499) AS i")
	const tables = 60
	var from, where []string
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(tables) {
		if from = append(from, fmt.Sprint("t t", i)); i > 0 {
			where = append(where, fmt.Sprintf("t%d.next = t%d.k", i-1, i))
		}
	}
	query := "SELECT count(*), max(t59.k) FILTER (WHERE t0.k = 0) FROM " + strings.Join(from, ", ") + " WHERE " + strings.Join(where, " AND ")
	require.Equal(t, []string{"500|59"}, d.lines(query))
}
