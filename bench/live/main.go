// Command live measures live views: their throughput beside Flink's, what they add to a commit, and what they hold.
// It checks every answer. Run it in the benchmark's directory, on a quiet machine:
//
//	go run ./live [flags]
//
// It exits with status 1 if an answer is wrong. A missed target is only marked.
package main

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	_ "github.com/minidb/minidb"
)

var sections = []struct {
	name string
	run  func(*bench) error
}{
	{"stream", (*bench).stream},
	{"commit", (*bench).singleRowCommits},
	{"delay", (*bench).subscriberDelay},
	{"writers", (*bench).concurrentWriters},
	{"steady", (*bench).steadyState},
}

// bench is what the flags choose, and the directory of the run.
type bench struct {
	sections, parent, flink, profile      string
	rows, steadyRows, keys, commits, runs int

	dir       string
	databases int
}

func main() {
	var b bench
	flag.StringVar(&b.sections, "sections", "stream,commit,delay,writers,steady", "the parts to run")
	flag.StringVar(&b.parent, "dir", ".", "where to put the databases; its disk decides what a commit costs")
	flag.StringVar(&b.flink, "flink", "../scripts/flink", "the script that runs Flink; empty for none")
	flag.StringVar(&b.profile, "profile", "", "write a CPU profile to this file")
	flag.IntVar(&b.rows, "rows", 2_000_000, "events in the stream")
	flag.IntVar(&b.steadyRows, "steady-rows", 20_000_000, "events of ever new keys")
	flag.IntVar(&b.keys, "keys", 1_000_000, "open keys beside which a commit is timed")
	flag.IntVar(&b.commits, "commits", 2000, "single-row commits in each run")
	flag.IntVar(&b.runs, "runs", 3, "runs of minidb, of which the median counts")
	flag.Parse()
	if min(b.rows, b.steadyRows, b.keys, b.commits, b.runs) < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := b.run(); err != nil {
		fmt.Fprintln(os.Stderr, "live:", err)
		os.Exit(1)
	}
}

func (b *bench) run() (err error) {
	if b.dir, err = os.MkdirTemp(b.parent, "live-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.profile != "" {
		file, err := os.Create(b.profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	for _, section := range sections {
		if !slices.Contains(strings.Split(b.sections, ","), section.name) {
			continue
		}
		if err := section.run(b); err != nil {
			return fmt.Errorf("%s: %w", section.name, err)
		}
		fmt.Println()
	}
	return nil
}

// database is a file with the table of events.
type database struct {
	*sql.DB
	path string
}

// withDatabase calls use with a new database that has live views of some rules.
func (b *bench) withDatabase(views []rule, use func(database) error) (err error) {
	b.databases++
	db := database{path: filepath.Join(b.dir, fmt.Sprint(b.databases, ".db"))}
	if db.DB, err = sql.Open("minidb", db.path); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close(), os.Remove(db.path)) }()
	script := "CREATE TABLE events (visitor bigint, ts timestamp, kind text, sku text, amount numeric(12, 2))"
	for _, r := range views {
		script += fmt.Sprintf("; CREATE LIVE VIEW %s WITH (lateness = '3 seconds') AS %s", r.name, r.query)
	}
	if _, err := db.Exec(script); err != nil {
		return err
	}
	return use(db)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func printHeader(title string, columns ...string) {
	fmt.Printf("### %s\n\n| %s |\n%s|\n", title, strings.Join(columns, " | "), strings.Repeat("|---", len(columns)))
}

func printRow(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%d ms", d.Milliseconds()) }

func microseconds(d time.Duration) string { return fmt.Sprintf("%d µs", d.Microseconds()) }

func atMost(ratio, target float64) string { return judge(ratio, "≤", target, ratio <= target) }

func atLeast(ratio, target float64) string { return judge(ratio, "≥", target, ratio >= target) }

func judge(ratio float64, relation string, target float64, met bool) string {
	if met {
		return fmt.Sprintf("%.2f (%s %v)", ratio, relation, target)
	}
	return fmt.Sprintf("**%.2f, missed** (%s %v)", ratio, relation, target)
}
