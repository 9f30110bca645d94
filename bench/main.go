// Command bench measures minidb against Trino, DuckDB and hand-written loops, checks every answer, and prints
// the ratios as Markdown. Run it in its own directory, on a quiet machine:
//
//	go run . [flags]
//
// It exits with status 1 if an answer is wrong or a query fails. A missed target is only marked.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// options is what the flags choose.
type options struct {
	sections, workloads, layouts, peers list
	rows, threads, runs, trinoRuns      int
	dir, profile                        string
}

// list is a flag of names separated by commas.
type list []string

func (l *list) String() string { return strings.Join(*l, ",") }

func (l *list) Set(value string) error {
	*l = strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
	return nil
}

func (l list) has(name string) bool { return slices.Contains(l, name) }

var (
	allLayouts = list{"ord", "mix", "shuf"}
	allPeers   = list{"trino", "duckdb", "loop"}
)

func main() {
	o := options{layouts: allLayouts, peers: allPeers}
	var known list
	for _, s := range sections {
		known = append(known, s.name)
		if s.byDefault {
			o.sections = append(o.sections, s.name)
		}
	}
	flag.Var(&o.sections, "sections", "the parts to run, of "+known.String())
	flag.Var(&o.workloads, "workloads", "run only the workloads whose names begin so, such as 01,b1")
	flag.Var(&o.layouts, "layouts", "the orders of the rows")
	flag.Var(&o.peers, "peers", "what to compare with; may be empty")
	flag.IntVar(&o.rows, "rows", standardRows, "rows in each table, a multiple of 20000")
	flag.IntVar(&o.threads, "threads", runtime.NumCPU(), "threads for minidb and DuckDB")
	flag.IntVar(&o.runs, "runs", 7, "timed runs after one to warm up; the median counts")
	flag.IntVar(&o.trinoRuns, "trino-runs", 1, "the same for Trino, which warms up once for all layouts")
	flag.StringVar(&o.dir, "dir", "", "keep the data in this directory, and use what is there (default: a temporary one)")
	flag.StringVar(&o.profile, "profile", "", "write a CPU profile of each of minidb's workloads into this directory")
	child := flag.Bool(childFlag, false, "run one job from standard input, as the benchmark does for each measurement")
	flag.Parse()

	usage := errors.Join(only(o.sections, known), only(o.layouts, allLayouts), only(o.peers, allPeers))
	if o.rows <= 0 || o.rows%(10*ticksPerSymbol) != 0 || min(o.threads, o.runs, o.trinoRuns) < 1 || flag.NArg() > 0 {
		usage = errors.Join(usage, errors.New("counts must be positive, -rows a multiple of 20000, and no argument may follow the flags"))
	}
	if usage != nil {
		fmt.Fprintln(os.Stderr, "bench:", usage)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *child {
		err = serveJob(ctx, os.Stdin, os.Stdout)
	} else {
		err = run(ctx, o)
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func only(chosen, known list) error {
	for _, name := range chosen {
		if !known.has(name) {
			return fmt.Errorf("%q is not one of %s", name, known.String())
		}
	}
	return nil
}

func run(ctx context.Context, o options) (err error) {
	if o.dir == "" {
		if o.dir, err = os.MkdirTemp("", "minidb-bench-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(o.dir)) }()
	}
	b, err := newBench(ctx, o)
	if err != nil {
		return err
	}
	defer b.trino.stop()
	for _, s := range sections {
		if o.sections.has(s.name) && ctx.Err() == nil {
			s.run(b)
		}
	}
	b.printSetting()
	return errors.Join(append(b.failures, ctx.Err())...)
}
