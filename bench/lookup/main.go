// Command lookup measures statements that name one row by a key in random order, in a small table and in a large one.
// Run it in the benchmark's directory, on a quiet machine:
//
//	go run ./lookup [flags]
package main

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	_ "github.com/minidb/minidb"
)

const (
	smallTable, largeTable = 10_000, 1_000_000
	// mostTimesSmall is the target for the large table.
	mostTimesSmall = 3
	// Row n has the key n * multiplier % modulus, so the keys are distinct and in no order.
	multiplier, modulus = 1_103_515_245, 1<<31 - 1
)

var count = flag.Int("count", 2000, "statements of each kind, of which the median is reported")

// works each give the number of the row that has a key.
var works = []struct{ name, sql string }{
	{"SELECT by primary key", "SELECT n, note FROM t WHERE id = $1"},
	{"SELECT by an index on text", "SELECT n, note FROM t WHERE code = 'k' || $1::bigint"},
	{"UPDATE by primary key", "UPDATE t SET note = 'changed' WHERE id = $1 RETURNING n, note"},
	{"DELETE by primary key", "DELETE FROM t WHERE id = $1 RETURNING n, note"},
}

func main() {
	flag.Parse()
	if *count < 1 || *count > smallTable {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "lookup:", err)
		os.Exit(1)
	}
}

func run() error {
	small, err := measure(smallTable)
	if err != nil {
		return err
	}
	large, err := measure(largeTable)
	if err != nil {
		return err
	}
	table := fmt.Sprintf("| work | 10,000 rows | 1,000,000 rows | ratio | at most %d |\n|---|---|---|---|---|\n", mostTimesSmall)
	for i, work := range works {
		ratio, verdict := large[i].Seconds()/small[i].Seconds(), "met"
		if ratio > mostTimesSmall {
			verdict = "MISSED"
		}
		table += fmt.Sprintf("| %s | %d µs | %d µs | %.1f | %s |\n", work.name, small[i].Microseconds(), large[i].Microseconds(), ratio, verdict)
	}
	_, err = fmt.Print(table)
	return err
}

// measure returns the median time of each work. The database is temporary, so that no sync hides the look-up.
func measure(rows int) (medians []time.Duration, err error) {
	db, err := sql.Open("minidb", "")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	_, err = db.Exec(`
		CREATE TABLE t (id bigint PRIMARY KEY, code text, n integer, note text);
		INSERT INTO t SELECT id, 'k' || id, n, 'note ' || n % 100
		FROM (SELECT n, n::bigint * $2 % $3 AS id FROM generate_series(0, $1 - 1) n) s;
		CREATE INDEX ON t (code)`, rows, multiplier, modulus)
	if err != nil {
		return nil, err
	}
	wanted := rand.New(rand.NewPCG(1, 1)).Perm(rows)[:*count]
	for _, work := range works {
		median, err := timeEach(db, work.sql, wanted)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", work.name, err)
		}
		medians = append(medians, median)
	}
	return medians, nil
}

func timeEach(db *sql.DB, query string, wanted []int) (time.Duration, error) {
	statement, err := db.Prepare(query)
	if err != nil {
		return 0, err
	}
	var times []time.Duration
	for _, want := range wanted {
		var n int
		var note string
		start := time.Now()
		if err := statement.QueryRow(want*multiplier%modulus).Scan(&n, &note); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
		if n != want {
			return 0, fmt.Errorf("got row %d for the key of row %d", n, want)
		}
	}
	slices.Sort(times)
	return times[len(times)/2], statement.Close()
}
