// Command commit measures writing: the appender's rate, single-row commits against SQLite's in the same run,
// and what a service does: many writers, a load in many commits, and inserts during a vacuum.
// Run it in the benchmark's directory, on a quiet machine:
//
//	go run ./commit [flags]
package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"github.com/minidb/minidb"
)

const (
	createTable = "CREATE TABLE ticks (sym text, ts bigint, price double precision, vol integer)"
	insertRow   = "INSERT INTO ticks VALUES ($1, $2, $3, $4)"
	// The targets.
	leastRowsPerSecond = 5e6
	mostTimesSQLite    = 1.0
)

var (
	parent  = flag.String("dir", ".", "where to put the databases; its disk decides what a commit costs")
	rows    = flag.Int("rows", 5_000_000, "rows in each load")
	commits = flag.Int("commits", 1000, "commits in each round")
	rounds  = flag.Int("rounds", 7, "rounds, of which the median is reported")
)

var symbols = func() (symbols [1000]string) {
	for i := range symbols {
		symbols[i] = fmt.Sprintf("S%04d", i)
	}
	return symbols
}()

func tick(i int) (sym string, ts int64, price float64, vol int) {
	return symbols[i%len(symbols)], int64(i), float64(i*7919%100_003) / 100, i * 31 % 1000
}

func main() {
	flag.Parse()
	if min(*rows, *commits, *rounds) < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "commit:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	dir, err := os.MkdirTemp(*parent, "commit-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var loads, pointerLoads, ours, theirs, together, feeds, stalls []time.Duration
	// The rounds alternate, so that a change in the disk's speed touches both engines.
	for round := range *rounds {
		path := filepath.Join(dir, fmt.Sprint(round))
		err := errors.Join(
			measure(&loads, "minidb", path+"-load.db", *rows, load),
			measure(&pointerLoads, "minidb", path+"-pointers.db", *rows, loadPointers),
			measure(&ours, "minidb", path+".db", *commits, insertEach),
			measure(&theirs, "sqlite3", path+".sqlite?_journal_mode=WAL&_synchronous=FULL", *commits, insertEachIntoSQLite),
			measure(&together, "minidb", path+"-together.db", *commits*togetherFactor, insertTogether),
			measure(&feeds, "minidb", path+"-feed.db", fedRows, feed))
		if err != nil {
			return err
		}
		stall, err := longestInsertDuringVacuum(path + "-load.db")
		if err != nil {
			return err
		}
		stalls = append(stalls, stall)
	}
	rate := func(times []time.Duration) float64 { return float64(*rows) / median(times).Seconds() }
	ratio := median(ours).Seconds() / median(theirs).Seconds()
	each := func(times []time.Duration) float64 { return median(times).Seconds() * 1e6 / float64(*commits) }
	gain := togetherFactor * median(ours).Seconds() / median(together).Seconds()
	_, err = fmt.Printf(`| work | minidb | SQLite | target |
|---|---|---|---|
| appender, four columns, commit included | %.1fM rows/s | | at least %.0fM: %s |
| the same, given pointers | %.1fM rows/s | | |
| single-row commit | %.0f µs | %.0f µs | %.2f times, at most %.1f: %s |
| single-row commits of %d writers, each | %.0f µs | | %.1f times the rows of one, at least %d: %s |
| %d rows in commits of %d | %d ms | | |
| longest single-row commit during VACUUM | %d ms | | |
`, rate(loads)/1e6, leastRowsPerSecond/1e6, verdict(rate(loads) >= leastRowsPerSecond), rate(pointerLoads)/1e6,
		each(ours), each(theirs), ratio, mostTimesSQLite, verdict(ratio <= mostTimesSQLite),
		manyWriters, each(together)/togetherFactor, gain, leastTimesOneWriter, verdict(gain >= leastTimesOneWriter),
		fedRows, feedBatch, median(feeds).Milliseconds(), median(stalls).Milliseconds())
	return err
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

// measure times the writing of n rows to a new database, and checks that they arrived.
func measure(times *[]time.Duration, driver, name string, n int, write func(*sql.DB, int) error) (err error) {
	db, err := sql.Open(driver, name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.Exec(createTable); err != nil {
		return err
	}
	start := time.Now()
	if err := write(db, n); err != nil {
		return err
	}
	*times = append(*times, time.Since(start))
	var count, sum int
	if err := db.QueryRow("SELECT count(*), sum(ts) FROM ticks").Scan(&count, &sum); err != nil {
		return err
	}
	if count != n || sum != n*(n-1)/2 {
		return fmt.Errorf("%s has %d rows that add up to %d, after %d were written", driver, count, sum, n)
	}
	return nil
}

func load(db *sql.DB, n int) error {
	return minidb.Append(context.Background(), db, "ticks", nil, func(a *minidb.Appender) error {
		for i := range n {
			if err := a.Row(tick(i)); err != nil {
				return err
			}
		}
		return nil
	})
}

func loadPointers(db *sql.DB, n int) error {
	return minidb.Append(context.Background(), db, "ticks", nil, addPointers(0, n))
}

func addPointers(from, to int) func(*minidb.Appender) error {
	return func(a *minidb.Appender) (err error) {
		sym, ts, price, vol := tick(0)
		for i := from; i < to && err == nil; i++ {
			sym, ts, price, vol = tick(i)
			err = a.Row(&sym, &ts, &price, &vol)
		}
		return err
	}
}

func insertEach(db *sql.DB, n int) error {
	insert, err := db.Prepare(insertRow)
	if err != nil {
		return err
	}
	for i := 0; i < n && err == nil; i++ {
		_, err = insert.Exec(tick(i))
	}
	return errors.Join(err, insert.Close())
}

// insertEachIntoSQLite first makes sure that SQLite is as durable as minidb.
func insertEachIntoSQLite(db *sql.DB, n int) error {
	const full = 2
	var mode string
	var synchronous int
	if err := db.QueryRow("SELECT * FROM pragma_journal_mode, pragma_synchronous").Scan(&mode, &synchronous); err != nil {
		return err
	}
	if mode != "wal" || synchronous != full {
		return fmt.Errorf("SQLite has journal_mode %s and synchronous %d", mode, synchronous)
	}
	return insertEach(db, n)
}
