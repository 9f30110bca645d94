package window

import (
	"slices"
	"sort"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// function is a call of a window function, on the block that its geometry has loaded.
type function interface {
	needs() needs
	prepare() error
	// eval returns the results of the rows from to to, valid until the next call.
	eval(from, to int) (*vector.Vector, error)

	// The rest is for an open block.

	// settled returns how many of the first rows have results that no later block can change.
	settled() int
	// firstNeeded returns the first row that is needed for the results from the given row on.
	firstNeeded(row int) int
	// drop tells that the next block will lack the first rows of this one.
	drop(rows int) error
}

// needs tells how a function copes with a partition that comes in pieces.
type needs uint8

const (
	needsNeighbours needs = iota // the rows near the current one
	needsSummary                 // those, and a summary of the rows before them
	needsSurvey                  // those, and what a first pass learns of the rows after them
	needsWhole                   // all rows at once
)

func firstRowWhere(rows int, test func(row int) bool) int { return sort.Search(rows, test) }

// Options tells a Runner what it may use.
type Options struct {
	BatchRows int
	// HoldBytes is the size up to which a partition is gathered whole for the functions that find that easier.
	HoldBytes int64
	TempDir   string
}

// Runner computes a Window, a block at a time, for one goroutine.
type Runner struct {
	Options
	env       *eval.Env
	calls     []*plan.WindowCall
	functions []function
	needs     needs
	passed    []int // places in the input
	geometry

	next, end int // the rows of the block that are yet to be emitted
	keep      int
	ended     bool // the block has been emitted
	streaming bool // rows of this partition have been emitted
	replay    *replay
	out       vector.Batch
}

// NewRunner returns a runner, which the caller must close.
func NewRunner(node *plan.Window, options Options, env *eval.Env) (*Runner, error) {
	r, input := &Runner{Options: options, env: env, calls: node.Calls}, node.Input.Columns()
	placeOf := func(column plan.Column) int {
		return slices.IndexFunc(input, func(c plan.Column) bool { return c.ID == column.ID })
	}
	for _, key := range node.OrderBy {
		r.orderBy = append(r.orderBy, order.Key{Column: placeOf(key.Column), Direction: order.Direction(key.Direction)})
	}
	for _, column := range node.Pass {
		r.passed, r.out.Cols = append(r.passed, placeOf(column)), append(r.out.Cols, vector.New(column.Type))
	}
	for _, call := range node.Calls {
		f, err := newFunction(call, &r.geometry, node, env)
		if err != nil {
			return nil, err
		}
		r.functions, r.needs = append(r.functions, f), max(r.needs, f.needs())
	}
	return r, nil
}

func newFunction(call *plan.WindowCall, g *geometry, node *plan.Window, env *eval.Env) (_ function, err error) {
	switch {
	case call.Func >= plan.FirstValue:
		return newFrameFunction(call, g, node, env)
	case call.Func == plan.Lag || call.Func == plan.Lead:
		return newShift(call, g, node.Input.Columns(), env)
	}
	r := &ranking{geometry: g, function: call.Func, out: vector.New(call.Output.Type)}
	if call.Func == plan.Ntile {
		r.counts = vector.New(call.Args[0].Type())
		r.buckets, err = newLookup(node.Input.Columns(), env, call.Args[0])
	}
	return r, err
}

// Load takes the next block, which must not change until Next has returned nil.
func (r *Runner) Load(block Block) error {
	if !block.Continued {
		r.streaming, r.total = false, 0
	}
	switch {
	case r.replay != nil:
		return r.record(block)
	case !block.Open || r.streaming || r.needs == needsNeighbours:
	case r.needs == needsWhole || block.Rows.Footprint() < r.HoldBytes:
		r.next, r.end, r.keep, r.ended = 0, 0, 0, true
		return nil
	case r.needs == needsSurvey:
		return r.record(block)
	}
	return r.begin(block)
}

// begin prepares to emit the rows of a block that are settled and were not emitted before.
func (r *Runner) begin(block Block) error {
	if r.streaming {
		r.next, r.before = r.end-r.keep, r.before+int64(r.keep)
	} else {
		r.next, r.before = 0, 0
	}
	r.load(block)
	r.end, r.streaming, r.ended = block.Rows.Len, block.Open, false
	for i, f := range r.functions {
		if err := f.prepare(); err != nil {
			return sqlerr.Locate(err, r.calls[i].Pos)
		}
	}
	if !block.Open {
		return nil
	}
	// The last row always waits, so that there is a next row to ask about.
	r.end--
	for _, f := range r.functions {
		r.end = min(r.end, f.settled())
	}
	r.keep = r.end
	for _, f := range r.functions {
		r.keep = min(r.keep, f.firstNeeded(r.end))
	}
	return nil
}

// Next returns the next rows, valid until the next call, or nil at the end of the block.
func (r *Runner) Next() (*vector.Batch, error) {
	for r.next >= r.end {
		if err := r.endBlock(); err != nil {
			return nil, err
		}
		if more, err := r.replayNext(); !more {
			return nil, err
		}
	}
	if err := r.env.Context.Err(); err != nil {
		return nil, err
	}
	from, to := r.next, min(r.next+r.BatchRows, r.end)
	for _, f := range r.functions {
		if frame, ok := f.(*frameFunction); ok {
			to = frame.shorten(from, to)
		}
	}
	r.next, r.out.Len, r.out.Cols = to, to-from, r.out.Cols[:len(r.passed)]
	for i, place := range r.passed {
		r.out.Cols[i].View(r.Rows.Cols[place], from, to)
	}
	for i, f := range r.functions {
		results, err := f.eval(from, to)
		if err != nil {
			return nil, sqlerr.Locate(err, r.calls[i].Pos)
		}
		r.out.Cols = append(r.out.Cols, results)
	}
	return &r.out, nil
}

func (r *Runner) endBlock() error {
	wasEnded := r.ended
	r.ended = true
	if wasEnded || !r.Open || r.keep == 0 {
		return nil
	}
	for i, f := range r.functions {
		if err := f.drop(r.keep); err != nil {
			return sqlerr.Locate(err, r.calls[i].Pos)
		}
	}
	return nil
}

// Keep returns the first row of an open block that must begin the next one.
func (r *Runner) Keep() int { return r.keep }

// Close frees the runner's temporary file, if it has one.
func (r *Runner) Close() error { return r.endReplay() }
