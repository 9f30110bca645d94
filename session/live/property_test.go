package live_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

var seeds = flag.Int("seeds", 200, "how many random views TestViewHoldsTheFinalMatches tries")

// world is a random live view, and a model of what its table has been given.
type world struct {
	*client
	t      *testing.T
	random *rand.Rand
	fs     *crashfs.FS
	rule   rule

	log          []string
	clock, rows  int
	onTime, late []row
	watermark    int
	seen         []string // the view's rows, with their seq
}

func TestViewHoldsTheFinalMatches(t *testing.T) {
	checked := 0
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if seed%2 == 1 {
				live.Strain(t)
			}
			random := rand.New(rand.NewPCG(uint64(seed), 18))
			w := &world{t: t, random: random, fs: crashfs.New(uint64(seed)), rule: randomRule(random), watermark: nullTime}
			w.client = open(t, w.fs, "db")
			w.run()
			checked++
		})
	}
	if flag.Lookup("test.run").Value.String() == "" {
		require.Greater(t, checked, *seeds*98/100, "too many random views were skipped")
	}
}

func (w *world) exec(format string, args ...any) {
	sql := fmt.Sprintf(format, args...)
	w.log = append(w.log, sql+";")
	_, err := w.try(sql)
	require.NoError(w.t, err, w.script())
}

func (w *world) script() string { return strings.Join(w.log, "\n") }

func (w *world) run() {
	w.exec(createEvents)
	var backfill []row
	if w.random.IntN(3) == 0 {
		backfill = w.insert()
	}
	w.exec("CREATE LIVE VIEW v WITH (lateness = %d) AS %s", w.rule.lateness, w.rule.query("e"))
	w.committed(backfill)
	for range 5 + w.random.IntN(12) {
		w.check()
		w.step()
	}
	w.check()
	w.exec("ALTER LIVE VIEW v ADVANCE TO 'infinity'")
	w.watermark = ended
	w.check()
	require.Equal(w.t, "0|0", w.one("SELECT open_keys, held_rows FROM live_views"))

	// The batch query stops at an error.
	if w.one("SELECT errors FROM live_views") != "0" {
		return
	}
	w.exec("%s", strings.Replace(createEvents, " e ", " on_time ", 1))
	if len(w.onTime) > 0 {
		w.exec("INSERT INTO on_time VALUES %s", valuesOf(w.onTime))
	}
	require.ElementsMatch(w.t, w.do(w.rule.query("on_time")), w.do("TABLE v"), w.script())
}

func (w *world) step() {
	switch w.random.IntN(14) {
	case 0:
		w.exec("BEGIN")
		w.insert()
		w.exec("ALTER LIVE VIEW v ADVANCE TO 'infinity'; ROLLBACK")
	case 1:
		w.exec("BEGIN")
		rows := w.insert()
		w.exec("SAVEPOINT s")
		w.insert()
		w.exec("ROLLBACK TO s")
		rows = append(rows, w.insert()...)
		w.exec("DELETE FROM e WHERE x = 1; COMMIT")
		w.committed(rows)
	case 2:
		w.log = append(w.log, "-- closed and opened")
		require.NoError(w.t, w.Database().Close())
		w.client = open(w.t, w.fs, "db")
	case 3:
		w.log = append(w.log, "-- the power is cut")
		w.fs = w.fs.PowerCut()
		w.client = open(w.t, w.fs, "db")
	case 4, 5:
		w.clock += w.random.IntN(8)
		w.exec("ALTER LIVE VIEW v ADVANCE TO %d", w.clock-3)
		w.watermark = max(w.watermark, w.clock-3)
	case 6:
		harmless := []string{"TRUNCATE e", "CLUSTER e BY (x)", "VACUUM", fmt.Sprintf("ALTER TABLE e ADD c%d text", len(w.log))}
		w.exec("%s", harmless[w.random.IntN(len(harmless))])
	case 7:
		w.log = append(w.log, "-- dumped and restored")
		w.fs = crashfs.New(w.random.Uint64())
		w.client = w.dumpAndRestore(w.fs, "db", createEvents, w.rule.query("e"))
	default:
		w.committed(w.insert())
	}
}

// insert adds a few rows, with disorder, ties and some that are late.
func (w *world) insert() (rows []row) {
	for range 1 + w.random.IntN(3)*w.random.IntN(4) {
		w.rows++
		w.clock += w.random.IntN(3)
		e := row{id: w.rows, key: w.random.IntN(2), ts: w.clock, tie: w.random.IntN(2), x: w.random.IntN(4)}
		switch w.random.IntN(30) {
		case 0:
			e.ts = nullTime
		case 1, 2, 3, 4, 5, 6:
			e.ts -= w.random.IntN(8)
		}
		rows = append(rows, e)
	}
	w.exec("INSERT INTO e VALUES %s", valuesOf(rows))
	return rows
}

func valuesOf(rows []row) string {
	var texts []string
	for _, e := range rows {
		texts = append(texts, e.String())
	}
	return strings.Join(texts, ", ")
}

func (w *world) committed(rows []row) {
	before := w.watermark
	for _, e := range rows {
		if e.ts == nullTime || e.ts < before {
			if !w.rule.drops(e) {
				w.late = append(w.late, e)
			}
			continue
		}
		w.onTime, w.watermark = append(w.onTime, e), max(w.watermark, e.ts-w.rule.lateness)
	}
}

func (w *world) check() {
	want, errors := w.final(w.onTime, w.watermark)
	got := w.do("TABLE v")
	require.Empty(w.t, without(want, got), w.script())
	if w.rule.mayDecideEarly() {
		w.requireCertain(got, len(want))
		require.Equal(w.t, "t", w.one(fmt.Sprintf("SELECT errors >= %d FROM live_views", errors)), w.script())
	} else {
		require.Empty(w.t, without(got, want), w.script())
		require.Equal(w.t, fmt.Sprint(errors), w.one("SELECT errors FROM live_views"), w.script())
	}
	require.Equal(w.t, fmt.Sprintf("%d|%d|%[2]d", len(got), len(w.late)),
		w.one("SELECT matches, late_rows, (SELECT count(*) FROM late_rows('v')) FROM live_views"), w.script())

	// What a reader has seen never changes, and the rest follows it.
	rest := w.do(fmt.Sprintf("SUBSCRIBE v AFTER %d WAIT '0 seconds'", len(w.seen)))
	w.seen = append(w.seen, rest...)
	require.Equal(w.t, w.seen, w.do("SELECT seq, * FROM v ORDER BY seq"), w.script())
}

func (w *world) final(onTime []row, watermark int) (output []string, errors int) {
	output, errors, err := w.rule.final(onTime, watermark)
	if err != nil {
		w.t.Skip("the plain matcher has no answer: ", err)
	}
	return output, errors
}

// requireCertain checks that a view which has more than its final rows has only rows of the batch answer, however the input goes on.
func (w *world) requireCertain(got []string, final int) {
	if len(got) == final {
		return
	}
	w.t.Log("decided early: ", w.rule.query("e"))
	const futures, longestFuture = 100, 5
	for future := range futures {
		rows, ts := slices.Clone(w.onTime), w.watermark
		for i := range future % longestFuture * 2 {
			ts += w.random.IntN(3)
			rows = append(rows, row{id: w.rows + 1 + i, key: w.random.IntN(2), ts: ts, tie: w.random.IntN(2), x: w.random.IntN(4)})
		}
		if w.watermark == ended {
			rows = w.onTime
		}
		batch, _ := w.final(rows, ended)
		require.Empty(w.t, without(got, batch), "%s\n-- and then %s", w.script(), valuesOf(rows[len(w.onTime):]))
	}
}

// without returns what is left of some rows after taking out one for each of the others.
func without(rows, others []string) []string {
	rows = slices.Clone(rows)
	for _, other := range others {
		if at := slices.Index(rows, other); at >= 0 {
			rows = slices.Delete(rows, at, at+1)
		}
	}
	return rows
}
