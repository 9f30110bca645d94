// Package dump writes a database as SQL that minidb loads again whole, and PostgreSQL where it has the features.
// It is not supported API.
//
// Tables come first, with their rows. Functions and views follow, each after what it needs. A default or a check that calls
// a function is added once that exists. There is no transaction around it all,
// so that PostgreSQL loads everything but the statements that it refuses.
package dump

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
)

const preamble = `-- A minidb database. Load it with: minidb NEW.db -f THIS.sql

SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SET TimeZone = 'UTC';
`

// dumper writes one snapshot. After a failure, which it keeps, it writes nothing.
type dumper struct {
	ctx     context.Context
	session *session.Session
	tx      *storage.Tx
	out     io.Writer
	err     error

	viewsWritten, functionsWritten map[string]bool // by name, and by signature
}

// Write writes all of a database as of one moment.
func Write(ctx context.Context, db *session.Database, out io.Writer) (err error) {
	d := &dumper{ctx: ctx, out: out, viewsWritten: map[string]bool{}, functionsWritten: map[string]bool{}}
	d.session, err = db.NewSession(session.Options{
		CopyOut:  func(session.CopyFormat) (io.Writer, error) { return out, nil },
		Settings: []session.Assignment{{Name: "TimeZone", Value: "UTC"}},
	})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, d.session.Close()) }()
	d.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
	if d.err != nil {
		return d.err
	}
	d.tx, err = d.session.Snapshot()
	if err != nil {
		return err
	}
	d.database()
	return d.err
}

func (d *dumper) database() {
	d.printf("%s", preamble)
	tables := slices.SortedFunc(slices.Values(d.tx.Tables()), func(a, b *catalog.Table) int { return cmp.Compare(a.Name, b.Name) })
	for _, table := range tables {
		d.table(table)
	}
	for _, table := range tables {
		d.callingParts(table)
	}
	for _, view := range d.tx.Views() {
		d.view(view)
	}
	for _, function := range d.tx.Functions() {
		d.function(function)
	}
}

func (d *dumper) printf(format string, args ...any) {
	if d.err == nil {
		_, d.err = fmt.Fprintf(d.out, format, args...)
	}
}

// run runs a statement on the database that is being dumped.
func (d *dumper) run(sql string) {
	if d.err != nil {
		return
	}
	result, err := d.session.Run(d.ctx, sql)
	if err == nil {
		err = result.Drain()
	}
	d.err = err
}

func (d *dumper) comment(target, text string) {
	if text != "" {
		d.printf("COMMENT ON %s IS %s;\n", target, sqltext.QuoteString(text))
	}
}

// quote writes a name that neither engine takes for a keyword.
func quote(name string) string {
	if slices.Contains(reservedInPostgreSQL, name) {
		return `"` + name + `"`
	}
	return sqltext.QuoteIdent(name)
}

// reservedInPostgreSQL are the words that are names in minidb, and not there.
var reservedInPostgreSQL = []string{
	"authorization", "binary", "collation", "concurrently", "grant", "initially", "system_user", "user",
}

// qualified keeps a table or a view from being taken for a built-in one of the same name.
func qualified(name string) string { return "public." + quote(name) }
