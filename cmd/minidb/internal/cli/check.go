package cli

import (
	"context"
	"errors"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/storage"
)

const checkAbout = `Usage:
  minidb check [flags] DATABASE

Reads all of a database without changing it, and verifies its checksums, its structure and its keys.
The exit status is 1 if anything is damaged.
`

const checkExamples = `  minidb check shop.db
`

// check verifies a database file.
func (p process) check(ctx context.Context, args []string) (err error) {
	flags := newFlagSet(checkAbout, checkExamples)
	values, err := p.parse(flags, args)
	if err != nil {
		return err
	}
	if flags.NArg() != 1 || flags.Arg(0) == "" {
		return usageErrorf("check needs one database file")
	}
	db, err := storage.Open(flags.Arg(0), storage.Options{ReadOnly: true, Salvage: values.Salvage, Pool: values.Pool})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	report, err := db.Check(ctx)
	if err != nil {
		return err
	}
	for _, problem := range report.Problems {
		p.report(problem)
	}
	name := render.Safe(flags.Arg(0))
	if len(report.Problems) > 0 {
		return errors.Join(p.printf("%s: damaged; problems: %d\n", name, len(report.Problems)), errFailed)
	}
	return p.printf("%s: ok; tables: %d, rows: %d, pages: %d, free pages: %d\n", name, report.Tables, report.Rows, report.Pages, report.FreePages)
}
