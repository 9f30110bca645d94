package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb"
)

//go:embed sql
var files embed.FS

func text(name string) string {
	data, _ := files.ReadFile("sql/" + name) // it is embedded
	return string(data)
}

type rule struct{ name, query string }

var rules = func() (list []rule) {
	for _, found := range regexp.MustCompile(`(?m)^-- (l\w+):.*\n([^;]+);`).FindAllStringSubmatch(text("queries.sql"), -1) {
		list = append(list, rule{name: found[1], query: found[2]})
	}
	return list
}()

// knownAnswer returns the count of a rule's matches and the sum of their lengths, if that is known for so many events.
func (r rule) knownAnswer(events int) (answer string, known bool) {
	_, answer, known = strings.Cut(text("expected.tsv"), fmt.Sprintf("%s\t%d\t", r.name, events))
	answer, _, _ = strings.Cut(answer, "\n")
	return answer, known
}

// summary returns the query for the answer of a table or a subquery.
func summary(matches string) string { return "SELECT count(*), coalesce(sum(n), 0) FROM " + matches }

func (db database) answer(matches string) (string, error) {
	var count, rows int64
	err := db.QueryRow(summary(matches)).Scan(&count, &rows)
	return fmt.Sprint(count, ",", rows), err
}

type event struct {
	visitor           int64
	ts                time.Time
	kind, sku, amount string
}

// generate returns n events in their order of arrival, and writes them to a CSV file if it is given one.
func (b *bench) generate(n int, csv string) (events []event, err error) {
	err = b.withDatabase(nil, func(db database) error {
		script := strings.ReplaceAll(text("events.sql"), "{n}", fmt.Sprint(n))
		if csv != "" {
			script += "COPY arrivals TO '" + strings.ReplaceAll(csv, "'", "''") + "' (FORMAT csv, HEADER false)"
		}
		if _, err := db.Exec(script); err != nil {
			return err
		}
		rows, err := db.Query("SELECT visitor, ts, kind, sku, amount::text FROM arrivals")
		if err != nil {
			return err
		}
		for rows.Next() && err == nil {
			var e event
			err = rows.Scan(&e.visitor, &e.ts, &e.kind, &e.sku, &e.amount)
			events = append(events, e)
		}
		return errors.Join(err, rows.Err(), rows.Close())
	})
	return events, err
}

const commitRows = 10_000

// load appends events in durable commits of commitRows.
func (db database) load(events []event) error {
	for commit := range slices.Chunk(events, commitRows) {
		err := minidb.Append(context.Background(), db.DB, "events", nil, func(a *minidb.Appender) error {
			for i := range commit {
				e := &commit[i]
				if err := a.Row(&e.visitor, &e.ts, &e.kind, &e.sku, &e.amount); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// insertEach commits events one by one, and calls committed with the time that each took.
func (db database) insertEach(events iter.Seq[event], committed func(time.Duration)) error {
	insert, err := db.Prepare("INSERT INTO events VALUES ($1, $2, $3, $4, $5)")
	if err != nil {
		return err
	}
	for e := range events {
		start := time.Now()
		if _, err := insert.Exec(e.visitor, e.ts, e.kind, e.sku, e.amount); err != nil {
			return errors.Join(err, insert.Close())
		}
		committed(time.Since(start))
	}
	return insert.Close()
}

var firstEvent = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// strangers returns events from to to of a stream in which each event has a new visitor, and leaves an attempt open.
func strangers(from, to int, apart time.Duration) (events []event) {
	openers := []string{"denied", "view", "cart", "login"}
	for i := from; i < to; i++ {
		at := firstEvent.Add(time.Duration(i) * apart)
		events = append(events, event{visitor: int64(1e9 + i), ts: at, kind: openers[uint(i)%uint(len(openers))], sku: "sku-1", amount: "1.00"})
	}
	return events
}
