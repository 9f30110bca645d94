package minidb_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/minidb/minidb"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Find each dip in a price: some falls, and then some rises.
func Example() {
	db, err := sql.Open("minidb", "") // a temporary database; give a path to keep it
	must(err)
	defer func() { must(db.Close()) }()

	_, err = db.Exec(`
		CREATE TABLE prices (day integer, price numeric(6, 2));
		INSERT INTO prices VALUES (1, 10), (2, 8.5), (3, 7), (4, 9), (5, 12), (6, 11), (7, 13)`)
	must(err)

	rows, err := db.Query(`
		SELECT began, ended, bottom FROM prices MATCH_RECOGNIZE (
			ORDER BY day
			MEASURES FIRST(down.day) AS began, LAST(up.day) AS ended, LAST(down.price) AS bottom
			PATTERN (down+ up+)
			DEFINE down AS price < PREV(price), up AS price > PREV(price))`)
	must(err)
	for rows.Next() {
		var began, ended int
		var bottom float64
		must(rows.Scan(&began, &ended, &bottom))
		fmt.Printf("days %d to %d, down to %.2f\n", began, ended, bottom)
	}
	must(rows.Err())
	// Output:
	// days 2 to 5, down to 7.00
	// days 6 to 7, down to 11.00
}

// Find, in the program's own data, a login that succeeds after several that failed.
func ExampleTable() {
	type Login struct {
		Account string
		At      time.Time
		OK      bool
	}
	minute := func(n int) time.Time { return time.Date(2025, 1, 1, 9, n, 0, 0, time.UTC) }
	logins := []Login{
		{"ana", minute(0), false}, {"bo", minute(1), false}, {"ana", minute(2), false},
		{"ana", minute(3), true}, {"bo", minute(50), false}, {"bo", minute(51), true},
	}

	db, err := sql.Open("minidb", "")
	must(err)
	defer func() { must(db.Close()) }()

	var account string
	var failures int
	must(db.QueryRow(`
		SELECT account, failures FROM logins MATCH_RECOGNIZE (
			PARTITION BY account ORDER BY at
			MEASURES count(bad.*) AS failures
			PATTERN (bad{2,} good)
			DEFINE bad AS NOT ok, good AS ok AND at <= FIRST(at) + $1)`,
		minidb.Table("logins", logins), 10*time.Minute).Scan(&account, &failures))
	fmt.Println(account, "got in after", failures, "failures")
	// Output: ana got in after 2 failures
}

func ExampleAppend() {
	db, err := sql.Open("minidb", "")
	must(err)
	defer func() { must(db.Close()) }()
	_, err = db.Exec("CREATE TABLE readings (sensor text, at timestamptz, value double precision)")
	must(err)

	start := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	must(minidb.Append(context.Background(), db, "readings", nil, func(a *minidb.Appender) error {
		for i := range 10_000 {
			if err := a.Row("boiler", start.Add(time.Duration(i)*time.Second), float64(i%100)); err != nil {
				return err
			}
		}
		return nil
	}))

	var count int
	var last time.Time
	must(db.QueryRow("SELECT count(*), max(at) FROM readings").Scan(&count, &last))
	fmt.Println(count, last)
	// Output: 10000 2025-01-01 02:46:39 +0000 UTC
}

func ExampleNewConnector() {
	connector, err := minidb.NewConnector("", minidb.Options{SharedBuffers: 64 << 20, TimeZone: "Europe/Paris"})
	must(err)
	db := sql.OpenDB(connector)
	defer func() { must(db.Close()) }()

	var noon time.Time
	must(db.QueryRow("SELECT timestamptz '2025-07-01 12:00 UTC'").Scan(&noon))
	fmt.Println(noon)
	// Output: 2025-07-01 14:00:00 +0200 CEST
}

func ExampleArray() {
	db, err := sql.Open("minidb", "")
	must(err)
	defer func() { must(db.Close()) }()

	var squares minidb.Array[int]
	must(db.QueryRow("SELECT array_agg(n * n) FROM unnest($1) AS n", []int{1, 2, 3}).Scan(&squares))
	fmt.Println(squares)
	// Output: [1 4 9]
}

func ExampleError() {
	db, err := sql.Open("minidb", "")
	must(err)
	defer func() { must(db.Close()) }()

	_, err = db.Exec("SELECT prise FROM (VALUES (1)) AS t (price)")
	var failure *minidb.Error
	if errors.As(err, &failure) {
		fmt.Println(failure.Code, failure.Position, failure.Message)
	}
	// Output: 42703 8 column "prise" does not exist
}
