// Package executor runs plans over column batches. It is not supported API.
//
// Opening a node gives a source, whose rows are cut into numbered morsels. Each worker has a cursor that claims one
// morsel after another. A streaming operator wraps the cursors of its input, so a whole pipeline runs in one worker
// without a hand-over. An operator that needs all its input first consumes it while it opens, and is then a new source.
// Morsel numbers give the order of the rows, so no result depends on the number of threads.
package executor

import (
	"context"
	"errors"
	"time"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window/pattern/diagnosis"
)

// Options tells how to run a plan. The zero value runs it in one thread, in UTC, with no limit on memory.
type Options struct {
	Functions  *function.Env
	Threads    int
	BatchRows  int
	Memory     *memory.Budget
	TempDir    string // for spilled rows; empty for the system's
	Disabled   shortcut.Set
	Statistics *Statistics // if set, it is filled in as the plan runs
	// Diagnoses collect what EXPLAIN PATTERN reports, for the patterns that have one.
	Diagnoses map[*plan.Recognize]*diagnosis.Diagnosis
}

// Execution is a running plan. It is not safe for concurrent use.
type Execution struct {
	root  *run
	node  plan.Node
	rows  *stream
	lent  *memory.Account // for a batch of long values, while the caller has it
	ended bool
	err   error
}

// Start prepares to run a plan. The work is done by Next, and ends early if ctx does. The caller must call Close.
func Start(ctx context.Context, node plan.Node, options Options) *Execution {
	options.Threads = max(options.Threads, 1)
	if options.BatchRows <= 0 {
		options.BatchRows = vector.DefaultBatchRows
	}
	if options.Functions == nil {
		options.Functions = &function.Env{Zone: time.UTC, Now: time.Now()}
	}
	env := eval.Env{Context: ctx, Functions: options.Functions, Memory: options.Memory, Disabled: options.Disabled}
	return &Execution{root: newRun(&options, env), node: node, lent: options.Memory.Account("a row of the result")}
}

// Next returns the next rows, at least one, or nil at the end. They are valid until the next call of Next or Close.
// An error is a *sqlerr.Error, and is final.
func (e *Execution) Next() (*vector.Batch, error) {
	if e.ended {
		return nil, e.err
	}
	batch, err := e.next()
	if err != nil {
		e.ended, e.err = true, sqlerr.From(err)
		return nil, e.err
	}
	e.ended = batch == nil
	return batch, nil
}

func (e *Execution) next() (batch *vector.Batch, err error) {
	defer sqlerr.Recover(&err)
	if err := e.root.env.Context.Err(); err != nil {
		return nil, err
	}
	if e.rows == nil {
		e.rows, err = e.root.openStream(e.node)
		if err != nil {
			return nil, err
		}
	}
	e.lent.Release()
	batch, err = e.rows.next()
	if batch != nil && batch.Len == 1 && batch.Footprint() > vector.BatchBytes(e.root.Memory.Limit()) {
		err = e.lent.Hold(min(batch.Footprint(), batch.UncodedWidth(0, 1)))
	}
	return batch, err
}

// Close stops all workers, and frees memory and temporary files. It may be called at any time, and again.
func (e *Execution) Close() (err error) {
	defer sqlerr.Recover(&err)
	e.ended = true
	e.lent.Release()
	defer func() { err = errors.Join(err, e.root.scope.close()) }()
	if rows := e.rows; rows != nil {
		e.rows = nil
		return rows.close()
	}
	return nil
}
