package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"

	_ "github.com/minidb/minidb"
	"github.com/minidb/minidb/internal/sqltext"
)

const childFlag = "child"

// job is work on minidb or DuckDB. Each has a process of its own, so that the peak memory is its own too.
type job struct {
	Engine, Path string
	Threads      int
	MemoryLimit  string

	Create []string // statements to run on the file, instead of a query

	SQL     string
	Runs    int
	Profile string
}

// outcome is the answer to a query, and what it cost.
type outcome struct {
	Answer, Version string
	Times           []time.Duration
	Peak            int64
}

func (j job) runInChild(ctx context.Context) (o outcome, _ error) {
	self, err := os.Executable()
	if err != nil {
		return o, err
	}
	request, err := json.Marshal(j)
	if err != nil {
		return o, err
	}
	var complaint strings.Builder
	child := exec.CommandContext(ctx, self, "-"+childFlag)
	child.Stdin, child.Stderr = bytes.NewReader(request), &complaint
	reply, err := child.Output()
	if err != nil {
		return o, fmt.Errorf("%w: %s", err, strings.TrimSpace(complaint.String()))
	}
	err = json.Unmarshal(reply, &o)
	return o, err
}

func serveJob(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	var j job
	if err := json.NewDecoder(in).Decode(&j); err != nil {
		return err
	}
	source, setup := j.connection()
	db, err := sql.Open(j.Engine, source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1)
	for _, statement := range append(setup, j.Create...) {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%.60s: %w", statement, err)
		}
	}
	var o outcome
	if j.SQL != "" {
		if o, err = j.timeQuery(ctx, db); err != nil {
			return err
		}
	}
	return json.NewEncoder(out).Encode(o)
}

// connection returns the data source and the statements that prepare a session. Both engines get to query from
// memory: minidb from a buffer pool that holds the tables, DuckDB from copies of them in an in-memory database.
func (j job) connection() (source string, setup []string) {
	setup = []string{fmt.Sprintf("SET threads = %d", j.Threads)}
	switch {
	case j.Engine == "minidb" && j.MemoryLimit != "":
		return j.Path + "?shared_buffers=" + boundedPool, append(setup, "SET memory_limit = "+sqltext.QuoteString(j.MemoryLimit))
	case j.Engine == "minidb":
		return j.Path + "?shared_buffers=1GB", setup
	case j.SQL == "":
		return j.Path, append(setup, "SET integer_division = true")
	}
	setup = append(setup, "ATTACH "+sqltext.QuoteString(j.Path)+" AS file (READ_ONLY)")
	for _, table := range tablesIn(j.SQL) {
		setup = append(setup, fmt.Sprintf("CREATE TABLE %[1]s AS FROM file.%[1]s", table))
	}
	return "", append(setup, "DETACH file")
}

func (j job) timeQuery(ctx context.Context, db *sql.DB) (o outcome, err error) {
	if j.Profile != "" {
		stop, err := startProfile(j.Profile)
		if err != nil {
			return o, err
		}
		defer stop()
	}
	o, err = timeRuns(j.Runs, j.MemoryLimit == "", func() (string, error) { return queryRow(ctx, db, j.SQL) })
	o.Peak = peakMemory(os.Getpid())
	if err == nil && j.Engine == "duckdb" {
		o.Version, err = queryRow(ctx, db, "SELECT version()")
	}
	return o, err
}

func startProfile(path string) (stop func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		if err := file.Close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}, pprof.StartCPUProfile(file)
}

// queryRow returns a query's only row as text.
func queryRow(ctx context.Context, db *sql.DB, query string) (_ string, err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	columns, err := rows.Columns()
	if err != nil {
		return "", err
	}
	var texts []string
	for rows.Next() {
		values, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return "", err
		}
		for _, value := range values {
			if text, ok := value.([]byte); ok {
				value = string(text)
			}
			texts = append(texts, fmt.Sprint(value))
		}
	}
	return strings.Join(texts, ","), rows.Err()
}
