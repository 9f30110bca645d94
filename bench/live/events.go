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

// event holds no pointer. If millions did, every collection during a load would spend its time on the benchmark's own input.
type event struct {
	visitor, micros   int64
	kind, sku, amount word
}

func (e event) time() time.Time { return time.UnixMicro(e.micros).UTC() }

// word is a place in words.
type word int32

var (
	words      []string
	wordPlaces = map[string]word{}
)

func wordOf(text string) word {
	place, known := wordPlaces[text]
	if !known {
		place = word(len(words))
		words, wordPlaces[text] = append(words, text), place
	}
	return place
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
			var visitor int64
			var ts time.Time
			var kind, sku, amount string
			err = rows.Scan(&visitor, &ts, &kind, &sku, &amount)
			events = append(events, event{visitor, ts.UnixMicro(), wordOf(kind), wordOf(sku), wordOf(amount)})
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
			var ts time.Time
			for i := range commit {
				e := &commit[i]
				ts = e.time()
				if err := a.Row(&e.visitor, &ts, &words[e.kind], &words[e.sku], &words[e.amount]); err != nil {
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
		if _, err := insert.Exec(e.visitor, e.time(), words[e.kind], words[e.sku], words[e.amount]); err != nil {
			return errors.Join(err, insert.Close())
		}
		committed(time.Since(start))
	}
	return insert.Close()
}

var firstEvent = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// strangers returns events from to to of a stream in which each event has a new visitor, and leaves an attempt open.
func strangers(from, to int, apart time.Duration) (events []event) {
	openers := []word{wordOf("denied"), wordOf("view"), wordOf("cart"), wordOf("login")}
	sku, amount := wordOf("sku-1"), wordOf("1.00")
	for i := from; i < to; i++ {
		at := firstEvent.Add(time.Duration(i) * apart)
		events = append(events, event{int64(1e9 + i), at.UnixMicro(), openers[uint(i)%uint(len(openers))], sku, amount})
	}
	return events
}
