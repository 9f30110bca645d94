// Command alerts is a small alerting service. It takes logins from standard input, a line for each:
//
//	2025-03-01T09:00:00Z alice denied
//
// and prints an alert when someone gets in after three or more denials within ten minutes.
// Stop it at any moment and start it again with the same database: attempts go on where they were, and no alert is lost.
//
//	go run ./examples/alerts alerts.db
package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/minidb/minidb"
)

const schema = `
CREATE TABLE IF NOT EXISTS logins (at timestamptz, account text, outcome text);
CREATE TABLE IF NOT EXISTS handled AS SELECT 0::bigint AS seq;

CREATE LIVE VIEW IF NOT EXISTS break_ins WITH (lateness = '2 seconds', idle = '5 seconds') AS
SELECT * FROM logins MATCH_RECOGNIZE (
  PARTITION BY account ORDER BY at
  MEASURES count(denied.*) AS denials, accepted.at AS entered
  PATTERN (denied{3,} accepted) WITHIN INTERVAL '10 minutes'
  DEFINE denied AS outcome = 'denied', accepted AS outcome = 'accepted')`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: alerts DATABASE")
	}
	if err := run(context.Background(), os.Args[1], os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// run serves until the logins end and their alerts are sent.
func run(ctx context.Context, path string, logins io.Reader, alerts io.Writer) (err error) {
	// A late row, or an error in the rule, is a warning.
	connector, err := minidb.NewConnector(path, minidb.Options{Notice: func(n minidb.Notice) {
		if n.Severity == "WARNING" {
			log.Print(n.Message)
		}
	}})
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return err
	}

	subscribed, unsubscribe := context.WithCancel(ctx)
	defer unsubscribe()
	stored := make(chan error, 1)
	go func() {
		stored <- store(ctx, db, logins)
		unsubscribe()
	}()
	if err := send(subscribed, db, "SUBSCRIBE break_ins AFTER (SELECT seq FROM handled)", alerts); !errors.Is(err, context.Canceled) {
		return err
	}
	// With WAIT a subscription ends when it has given what there is.
	return errors.Join(<-stored, send(ctx, db, "SUBSCRIBE break_ins AFTER (SELECT seq FROM handled) WAIT '0 seconds'", alerts))
}

// store commits each login. The live view is matched in that commit.
func store(ctx context.Context, db *sql.DB, logins io.Reader) error {
	lines := bufio.NewScanner(logins)
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) != 3 {
			log.Printf("passed over %q", lines.Text())
			continue
		}
		at, err := time.Parse(time.RFC3339, fields[0])
		if err != nil {
			log.Print(err)
			continue
		}
		if _, err := db.ExecContext(ctx, "INSERT INTO logins VALUES ($1, $2, $3)", at, fields[1], fields[2]); err != nil {
			return err
		}
	}
	return lines.Err()
}

// send prints each alert, and then records its seq. A kill between the two repeats that one alert, with the same number.
func send(ctx context.Context, db *sql.DB, subscription string, alerts io.Writer) error {
	matches, err := db.QueryContext(ctx, subscription)
	if err != nil {
		return err
	}
	defer func() { _ = matches.Close() }() // Err tells all
	for matches.Next() {
		var seq, denials int64
		var account string
		var entered time.Time
		if err := matches.Scan(&seq, &account, &denials, &entered); err != nil {
			return err
		}
		_, err := fmt.Fprintf(alerts, "alert %d: %q got in at %s after %d denials\n", seq, account, entered.UTC().Format(time.RFC3339), denials)
		if err != nil {
			return err
		}
		if _, err := db.ExecContext(context.WithoutCancel(ctx), "UPDATE handled SET seq = $1", seq); err != nil {
			return err
		}
	}
	return matches.Err()
}
