package cli

import (
	"bufio"
	"context"
	"errors"
	"os/signal"
	"syscall"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/dump"
)

const dumpAbout = `Usage:
  minidb dump [flags] DATABASE

Writes a database as SQL that minidb loads again whole, and PostgreSQL too where it has the features.
The database is not changed.
`

const dumpExamples = `  minidb dump shop.db -o shop.sql
  minidb dump shop.db | minidb copy.db
  minidb dump shop.db | psql shop
`

// dump writes a database as SQL.
func (p process) dump(ctx context.Context, args []string) (err error) {
	flags := newFlagSet(dumpAbout, dumpExamples)
	path := flags.StringP("output", "o", "", "write to `FILE`, which appears whole or not at all")
	values, err := p.parse(flags, args)
	if err != nil {
		return err
	}
	if flags.NArg() != 1 || flags.Arg(0) == "" {
		return usageErrorf("dump needs one database file")
	}
	values.ReadOnly = true
	db, err := session.Open(flags.Arg(0), values)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if *path != "" {
		return dumpToFile(ctx, db, *path)
	}
	out := bufio.NewWriter(p.stdout)
	if err := dump.Write(ctx, db, out); err != nil {
		return err
	}
	return out.Flush()
}

func dumpToFile(ctx context.Context, db *session.Database, path string) error {
	// An interrupted dump leaves no temporary file behind.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	out, err := fileio.Create(fileio.Anywhere{}, path, fileio.Plain)
	if err != nil {
		return err
	}
	defer out.Abort()
	if err := dump.Write(ctx, db, out); err != nil {
		return err
	}
	return out.Commit()
}
