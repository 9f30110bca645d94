package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqltext"
)

// bench is one run of the benchmark.
type bench struct {
	options
	ctx      context.Context
	trino    *trinoServer
	results  map[trial]result
	versions map[string]string
	failures []error
	data     *dataset
}

// trial is one query on one engine.
type trial struct {
	engine, name, layout, sql string
	rows, threads             int
	memoryLimit               string // and a small buffer pool, if set
}

// result is what a trial took. The zero value stands for one that was left out or failed.
type result struct {
	time time.Duration
	peak int64 // resident bytes, or zero where unknown
}

func newBench(ctx context.Context, o options) (b *bench, err error) {
	if o.dir, err = filepath.Abs(o.dir); err != nil {
		return nil, err
	}
	b = &bench{options: o, ctx: ctx, results: map[trial]result{}, versions: map[string]string{}, trino: &trinoServer{}}
	return b, os.MkdirAll(o.dir, 0o700)
}

// chosen returns the workloads that the flags allow.
func (b *bench) chosen(workloads ...workload) []workload {
	return slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool {
		return len(b.workloads) > 0 && !slices.ContainsFunc(b.workloads, func(prefix string) bool { return strings.HasPrefix(w.name, prefix) })
	})
}

// measure runs a workload, unless that has been done already, and checks its answer. A change alters the usual trial.
func (b *bench) measure(engine string, w workload, layout string, changes ...func(*trial)) result {
	t := trial{engine: engine, name: w.name, layout: layout, sql: w.sql, rows: b.rows, threads: b.threads}
	for _, change := range changes {
		change(&t)
	}
	t.sql = expand(t.sql, t.layout, t.rows)
	if known, ok := b.results[t]; ok || engine != "minidb" && !b.peers.has(engine) || b.ctx.Err() != nil {
		return known
	}
	if b.data == nil || b.data.rows != t.rows {
		b.data = &dataset{rows: t.rows}
	}
	outcome, err := b.perform(t, w)
	if want := w.loop(b.data).String(); err == nil && outcome.Answer != want {
		err = fmt.Errorf("the answer is %s, and should be %s", outcome.Answer, want)
	}
	label := fmt.Sprintf("%s, %s, %s, %d rows", engine, w.name, layout, t.rows)
	if b.results[t] = (result{}); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", label, err)
		b.failures = append(b.failures, fmt.Errorf("%s: %w", label, err))
		return result{}
	}
	slices.Sort(outcome.Times)
	b.results[t], b.versions[engine] = result{outcome.Times[len(outcome.Times)/2], outcome.Peak}, outcome.Version
	fmt.Fprintf(os.Stderr, "%s: %s\n", label, b.results[t].milliseconds())
	return b.results[t]
}

func (b *bench) perform(t trial, w workload) (outcome, error) {
	switch t.engine {
	case "loop":
		return timeRuns(3*b.runs, true, func() (string, error) { return w.loop(b.data).String(), nil })
	case "trino":
		return b.performOnTrino(t)
	}
	j := job{Engine: t.engine, Path: b.databasePath(t.engine, t.rows), Threads: t.threads, SQL: t.sql, Runs: b.runs, MemoryLimit: t.memoryLimit}
	if err := b.makeTables(j, t.rows); err != nil {
		return outcome{}, err
	}
	if t.memoryLimit != "" {
		j.Runs = 1
	}
	if b.profile != "" && t.engine == "minidb" {
		j.Profile = filepath.Join(b.profile, t.name+"_"+t.layout+".prof")
	}
	return j.runInChild(b.ctx)
}

func (b *bench) databasePath(engine string, rows int) string {
	return filepath.Join(b.dir, fmt.Sprintf("rows%d.%s", rows, engine))
}

// makeTables creates those tables of a job's query that its database lacks.
func (b *bench) makeTables(j job, rows int) error {
	_, err := job{Engine: j.Engine, Path: j.Path, Threads: b.threads, Create: definitionsFor(j.SQL, rows)}.runInChild(b.ctx)
	return err
}

// export writes one of minidb's tables to a file whose extension tells the format, unless the file exists.
func (b *bench) export(table, path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	query := "SELECT * FROM " + table
	format := map[string]string{".csv": "FORMAT csv, HEADER", ".parquet": "FORMAT parquet"}[filepath.Ext(path)]
	statements := append(definitionsFor(query, b.rows), fmt.Sprintf("COPY (%s) TO %s (%s)", query, sqltext.QuoteString(path), format))
	_, err := job{Engine: "minidb", Path: b.databasePath("minidb", b.rows), Threads: b.threads, Create: statements}.runInChild(b.ctx)
	return err
}

func timeRuns(runs int, warmUp bool, query func() (string, error)) (o outcome, err error) {
	if warmUp {
		if o.Answer, err = query(); err != nil {
			return o, err
		}
	}
	for range runs {
		start := time.Now()
		answer, err := query()
		if err == nil && o.Answer != "" && answer != o.Answer {
			err = fmt.Errorf("one run gave %s, and another %s", o.Answer, answer)
		}
		if err != nil {
			return o, err
		}
		o.Answer, o.Times = answer, append(o.Times, time.Since(start))
	}
	return o, nil
}

func (b *bench) printSetting() {
	fmt.Printf("%d rows, %d threads on %d cores of %s, %s/%s, %s",
		b.rows, b.threads, runtime.NumCPU(), processorName(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, engine := range slices.Sorted(maps.Keys(b.versions)) {
		if version := b.versions[engine]; version != "" {
			fmt.Printf(", %s %s", engine, version)
		}
	}
	fmt.Printf(".\nA time is the median of %d warm runs (Trino: %d) unless its table says otherwise. "+
		"Memory is the peak resident size of the process, data included.\n", b.runs, b.trinoRuns)
}

// procField returns a field of one of Linux's files under /proc, or "" where there is none.
func procField(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func processorName() string {
	if name := procField("/proc/cpuinfo", "model name"); name != "" {
		return name
	}
	return "an unknown processor"
}

// peakMemory returns the most bytes that a process has had resident, or zero if the system does not say.
func peakMemory(pid int) (bytes int64) {
	if _, err := fmt.Sscanf(procField(fmt.Sprintf("/proc/%d/status", pid), "VmHWM"), "%d kB", &bytes); err != nil {
		return 0
	}
	return bytes << 10
}
