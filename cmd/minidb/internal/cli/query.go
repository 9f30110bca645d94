package cli

import (
	"context"
	"errors"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/cmd/minidb/internal/shell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/session"
)

const queryAbout = `minidb finds patterns in ordered rows with SQL.

Usage:
  minidb [flags] [DATABASE]   run SQL; with a terminal and no -c or -f, start the shell
  minidb test DIR             run regression files
  minidb check DATABASE       verify a database file
  minidb dump DATABASE        write a database as SQL
  minidb serve [DATABASE]     serve PostgreSQL clients

With no DATABASE file the database is temporary. The exit status is 0, 1 after any SQL error,
or 2 for bad usage. Each subcommand has its own --help.
`

const queryExamples = `  minidb                                        the shell; try \h pattern
  minidb -c "SELECT * FROM 'prices.csv' LIMIT 5"
  minidb shop.db -f report.sql --csv > report.csv
  minidb -v file=today.csv -v limit=5 -f rule.sql
  cat prices.csv | minidb -c "SELECT count(*) FROM '/dev/stdin'"
  minidb -c "SELECT * FROM 'prices.csv' MATCH_RECOGNIZE (
               ORDER BY day MEASURES FIRST(day) AS began, LAST(day) AS ended
               PATTERN (up{3,}) DEFINE up AS price > PREV(price))"
`

// source is the argument of one -c or -f.
type source struct {
	text   string
	isFile bool
}

// queryFlags is what the command line asks for, where it has no subcommand.
type queryFlags struct {
	sources []source
	options console.Options
	trino   trinoFlags
	version bool
}

func (q *queryFlags) declare(flags *flagSet) {
	add := func(isFile bool) func(string) error {
		return func(text string) error {
			q.sources = append(q.sources, source{text: text, isFile: isFile})
			return nil
		}
	}
	look := &q.options.Look
	look.Expand, q.options.Variables = render.ExpandIfWide, console.Variables{}
	setFormat := func(name string) (err error) {
		look.Format, err = render.ParseFormat(name)
		return err
	}
	flags.FuncP("command", "c", "run `SQL` or a backslash command; repeatable", add(false))
	flags.FuncP("file", "f", "run a script `FILE`, or standard input for -; repeatable", add(true))
	flags.FuncP("variable", "v", "set a variable, as `NAME=VALUE`, for :NAME and :'NAME' in SQL; repeatable", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("write NAME=VALUE")
		}
		return q.options.Variables.Set(name, value)
	})
	flags.BoolVarP(&q.options.Quiet, "quiet", "q", false, "print no command tags")
	flags.BoolVarP(&look.TuplesOnly, "tuples-only", "t", false, "print no header or row count")
	flags.Func("format", "print rows in `FORMAT`: "+strings.Join(render.Formats, ", "), setFormat)
	flags.BoolFunc("csv", "the same as --format csv", func(string) error { return setFormat("csv") })
	flags.BoolFuncP("expanded", "x", "print each field on a line of its own", func(string) error {
		look.Expand = render.ExpandAlways
		return nil
	})
	flags.StringVar(&look.Null, "null", "", "print NULL as `TEXT`")
	flags.BoolVar(&look.GuardFormulas, "escape-formulas", false, "keep a spreadsheet from running CSV or TSV text as a formula")
	flags.BoolVar(&q.options.KeepGoing, "keep-going", false, "carry on after an error")
	q.trino.declare(flags)
	flags.BoolVarP(&q.version, "version", "V", false, "print the version")
}

// query runs SQL from the command line, from scripts or in the shell.
func (p process) query(ctx context.Context, args []string) (err error) {
	var q queryFlags
	flags := newFlagSet(queryAbout, queryExamples)
	q.declare(flags)
	values, err := p.parse(flags, args)
	switch {
	case err != nil:
		return err
	case q.version:
		return p.printf("minidb %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	case flags.NArg() > 1:
		return usageErrorf("unexpected argument %q; SQL goes after -c", flags.Arg(1))
	case looksLikeSQL(flags.Arg(0)):
		return usageErrorf("%q would be the name of a new database; SQL goes after -c", flags.Arg(0))
	case strings.EqualFold(filepath.Ext(flags.Arg(0)), ".sql"):
		return usageErrorf("%q would be the name of the database; a script goes after -f", flags.Arg(0))
	case slices.Contains(dataExtensions, strings.ToLower(filepath.Ext(flags.Arg(0)))):
		return usageErrorf("%q would be the name of the database; to read a file, write SELECT * FROM %s",
			flags.Arg(0), sqltext.QuoteString(flags.Arg(0)))
	}
	disconnect, err := q.trino.connect(flags, &q.options, p.stdout)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disconnect()) }()
	db, err := session.Open(flags.Arg(0), values)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	q.options.Stdin, q.options.Stdout, q.options.Stderr = p.stdin, p.stdout, p.stderr
	if len(q.sources) == 0 && p.interactive {
		return shell.Run(ctx, db, q.options, shell.Title{Version: version(), Path: flags.Arg(0)})
	}
	if len(q.sources) == 0 {
		q.sources = []source{{text: "-", isFile: true}}
	}
	client, err := console.New(db, q.options)
	if err != nil {
		return err
	}
	return interruptibly(ctx, func(ctx context.Context) error { return p.runSources(ctx, client, q) })
}

var dataExtensions = []string{".csv", ".tsv", ".json", ".jsonl", ".parquet"}

// looksLikeSQL catches a forgotten -c.
func looksLikeSQL(path string) bool {
	verb, _, hasMore := strings.Cut(strings.ToLower(path), " ")
	return hasMore && (verb == "select" || verb == "with" || verb == "create" || verb == "insert" || verb == "explain")
}

func (p process) runSources(ctx context.Context, client *console.Console, q queryFlags) (err error) {
	for _, s := range q.sources {
		switch {
		case !s.isFile:
			err = client.RunString(ctx, s.text)
		case s.text == "-":
			err = client.RunReader(ctx, p.stdin, "")
		default:
			err = client.RunFile(ctx, s.text)
		}
		if _, unreadable := errors.AsType[*sqlerr.Error](err); unreadable && q.options.KeepGoing {
			client.Report(err, "")
			err = nil
		}
		if err != nil {
			break
		}
	}
	if errors.Is(err, console.ErrQuit) || errors.Is(err, console.ErrStopped) {
		err = nil
	}
	if err == nil && client.Failed() {
		err = errFailed
	}
	return errors.Join(err, client.Close())
}

// interruptibly runs work until it ends or the process is told to stop.
func interruptibly(ctx context.Context, work func(context.Context) error) error {
	// Work that waits for input never sees its context end, and is left behind after this long.
	const grace = 500 * time.Millisecond
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer sqlerr.Recover(&err)
		err = work(ctx)
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case err := <-done:
			return errors.Join(errInterrupted, err)
		case <-time.After(grace):
		}
	}
	return errInterrupted
}

// version returns the module's version, which the go command records in the program.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
