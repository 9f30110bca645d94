package tests

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Each recipe of the cookbook is run, as it is written there, on random files with ties, gaps, repeats and missing values,
// and compared with a loop that does what its text says. The loops are in cookbook_loops_test.go.

// event is a row of any of the files.
type event struct {
	key     string
	second  int // since epoch
	kind    string
	value   int
	missing bool // the value is
}

var epoch = time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)

func (e event) time() time.Time { return epoch.Add(time.Duration(e.second) * time.Second) }

func (e event) timestamp() string { return e.time().Format(time.DateTime) }

func (e event) day() string { return e.time().Format(time.DateOnly) }

func (e event) valueText() string {
	if e.missing {
		return ""
	}
	return fmt.Sprint(e.value)
}

// shape describes random events.
type shape struct {
	keys, kinds []string
	gaps        []int // in seconds
	// The values are drawn from values, or else wander from start by steps.
	values       []int
	start        int
	steps        []int
	missingOneIn int
}

func pick[T any](random *rand.Rand, list []T) (picked T) {
	if len(list) > 0 {
		picked = list[random.IntN(len(list))]
	}
	return picked
}

func (s shape) generate(random *rand.Rand) []event {
	events, level, second := make([]event, 400), s.start, 0
	for i := range events {
		second += pick(random, s.gaps)
		level += pick(random, s.steps)
		events[i] = event{key: pick(random, s.keys), second: second, kind: pick(random, s.kinds), value: level + pick(random, s.values)}
		events[i].missing = s.missingOneIn > 0 && random.IntN(s.missingOneIn) == 0
	}
	return events
}

func byKey(events []event) map[string][]event {
	partitions := map[string][]event{}
	for _, e := range events {
		partitions[e.key] = append(partitions[e.key], e)
	}
	return partitions
}

// recipe is the check of one query of the cookbook.
type recipe struct {
	heading string
	number  int    // of the query under that heading
	columns string // to compare
	file    string
	header  string
	shape   shape
	line    func(event) string
	loop    func([]event) []string
}

func row(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }

func (r recipe) query(t *testing.T, cookbook string) string {
	_, section, found := strings.Cut(cookbook, "# "+r.heading+"\n")
	require.True(t, found)
	query := regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(section, -1)[r.number][1]
	return "SELECT " + r.columns + " FROM (" + query + ") AS recipe"
}

func writeEvents(t *testing.T, name, header string, events []event, line func(event) string) {
	lines := []string{header}
	for _, e := range events {
		lines = append(lines, line(e))
	}
	require.NoError(t, os.WriteFile("examples/"+name, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
}

// printedRows prints times as seconds since epoch.
func printedRows(t *testing.T, db *sql.DB, query string) (lines []string) {
	rows, err := db.Query(query)
	require.NoError(t, err)
	defer func() { require.NoError(t, rows.Close()) }()
	names, err := rows.Columns()
	require.NoError(t, err)
	for rows.Next() {
		values, places := make([]any, len(names)), make([]any, len(names))
		for i := range values {
			places[i] = &values[i]
		}
		require.NoError(t, rows.Scan(places...))
		for i, value := range values {
			if instant, isTime := value.(time.Time); isTime {
				values[i] = int(instant.Sub(epoch) / time.Second)
			}
		}
		lines = append(lines, row(values...))
	}
	require.NoError(t, rows.Err())
	return lines
}

func TestCookbookAgainstPlainLoops(t *testing.T) {
	cookbook, err := os.ReadFile("../docs/cookbook.md")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("examples", 0o755))
	db, err := sql.Open("minidb", "")
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	writeEvents(t, "rates.csv", "currency,since,rate", rates, func(e event) string { return e.key + "," + e.timestamp() + "," + e.valueText() })

	for _, r := range recipes {
		t.Run(r.heading, func(t *testing.T) {
			random, found := rand.New(rand.NewPCG(11, 12)), 0
			for range 10 {
				events := r.shape.generate(random)
				query := r.query(t, string(cookbook))
				if r.file == "" { // the recipe has its rows in VALUES
					var values []string
					for _, e := range events {
						values = append(values, r.line(e))
					}
					query = regexp.MustCompile(`VALUES .*\)\)`).ReplaceAllString(query, "VALUES "+strings.Join(values, ", ")+")")
				} else {
					writeEvents(t, r.file, r.header, events, r.line)
				}
				want, got := r.loop(events), printedRows(t, db, query)
				slices.Sort(want)
				slices.Sort(got)
				require.Equal(t, want, got)
				found += len(want)
			}
			require.GreaterOrEqual(t, found, 10, "the files must have something to find")
		})
	}
}
