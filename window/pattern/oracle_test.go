package pattern_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/rpr/rprtest"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first random query")
	seeds     = flag.Uint64("seeds", 1000, "how many random queries to compare with the oracle")
)

func newSession(t testing.TB) *session.Session {
	db, err := session.Open("", settings.Defaults())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	s, err := db.NewSession(session.Options{})
	require.NoError(t, err)
	return s
}

// run returns the rows of the last statement, with commas between their values.
func run(t testing.TB, s *session.Session, sql string) (lines []string, err error) {
	result, err := s.Run(t.Context(), sql)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	for {
		batch, err := result.Next()
		if batch == nil {
			return lines, err
		}
		for row := range batch.Len {
			cells := make([]string, len(batch.Cols))
			for i, column := range batch.Cols {
				cells[i] = "NULL"
				if !column.IsNull(row) {
					cells[i] = string(textio.Append(nil, column, row, nil))
				}
			}
			lines = append(lines, strings.Join(cells, ","))
		}
	}
}

func mustRun(t testing.TB, s *session.Session, sql string) []string {
	lines, err := run(t, s, sql)
	require.NoError(t, err, sql)
	return lines
}

func TestRandomQueriesAgreeWithTheOracle(t *testing.T) {
	s, withRows := newSession(t), uint64(0)
	for seed := range *seeds {
		if compareWithOracle(t, s, *firstSeed+seed) > 0 {
			withRows++
		}
	}
	require.Greater(t, withRows, *seeds/2)
}

func FuzzQueries(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) { compareWithOracle(t, newSession(t), seed) })
}

// compareWithOracle returns how many rows it compared.
func compareWithOracle(t *testing.T, s *session.Session, seed uint64) int {
	random := rand.New(rand.NewPCG(seed, 0))
	q := randomQuery(random)
	want, wantErr := q.expected()
	if errors.Is(wantErr, rprtest.ErrTooSlow) {
		return 0
	}
	mustRun(t, s, q.setup())
	shortcuts := shortcut.All()
	patternShortcuts := slices.DeleteFunc(shortcut.All(), func(one shortcut.Shortcut) bool { return !strings.HasPrefix(string(one), "pattern_") })
	ofPatterns, ofAny := patternShortcuts[random.IntN(len(patternShortcuts))], shortcuts[random.IntN(len(shortcuts))]
	for _, off := range []shortcut.Set{nil, {ofPatterns}, {ofAny, "pattern_runs"}} {
		set := fmt.Sprintf("SET disable = '%s'; SET batch_rows = %d; SET threads = %d;\n", off, []int{1, 3, 4096}[random.IntN(3)], 1+random.IntN(3))
		got, err := run(t, s, set+q.sql())
		if wantErr != nil {
			require.Error(t, err, "seed %d\n%s%s", seed, set, q.sql())
			require.Contains(t, []sqlerr.Code{sqlerr.SkipToNonExistentRow, sqlerr.SkipToFirstRowOfMatch},
				sqlerr.From(err).Code, "seed %d: %v", seed, err)
			continue
		}
		require.NoError(t, err, "seed %d\n%s%s", seed, set, q.sql())
		slices.SortStableFunc(got, func(a, b string) int { return cmp.Compare(a[0], b[0]) })
		require.Equal(t, strings.Join(want, "\n"), strings.Join(got, "\n"), "seed %d\n%s%s", seed, set, q.sql())
	}
	if wantErr == nil && seed%4 == 0 {
		// A diagnosis must not depend on how the rows were cut up, but for what it says of the tests that the search happened to make.
		explain := func(set string) []string {
			return slices.DeleteFunc(mustRun(t, s, set+"; EXPLAIN PATTERN "+q.sql()), func(line string) bool {
				return strings.HasPrefix(line, "Warning: the condition of")
			})
		}
		require.Equal(t, explain("RESET disable; RESET batch_rows; SET threads = 1"),
			explain("SET batch_rows = 2; SET threads = 3"), "seed %d\n%s", seed, q.sql())
	}
	return len(want)
}
