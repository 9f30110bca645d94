package pattern

import (
	"context"
	"math"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window"
	"github.com/minidb/minidb/window/pattern/operand"
)

// helper runs one leg of a relay ahead of time, and keeps the output.
//
// It reports no error. It stops before it, as it does when its output is too large, and the relay goes on from there.
// So an error is raised only if the true scan meets it.
type helper struct {
	program *Program
	parent  context.Context
	env     eval.Env
	until   int // the end of its leg

	cancel context.CancelFunc
	// entry gets the position at which the helper has entered its leg, and is closed without one if it has given up.
	entry chan position
	done  chan struct{}

	// These belong to the helper's goroutine until it is done.
	scan      *scan    // made there too, so that it shares no cache line with the relay's
	reached   position // where the output ends
	starved   bool
	output    *vector.Batch
	account   *memory.Account
	mostBytes int64

	handed int // rows of the output
	view   *vector.Batch
}

func (p *Program) newHelper(env *eval.Env, threads int) *helper {
	const shareOfMemory = 32
	return &helper{
		program: p, parent: env.Context, env: *env,
		output: operand.NewBatch(p.node.Columns()), view: operand.NewBatch(p.node.Columns()),
		account: env.Memory.Account("the matches of a row pattern"), mostBytes: env.Memory.Limit() / int64(shareOfMemory*threads),
	}
}

// start runs the leg from one row of a block up to another. Either finish or stop must follow.
func (h *helper) start(block window.Block, from, until, runUp int) {
	h.env.Context, h.cancel = context.WithCancel(h.parent)
	h.entry, h.done = make(chan position, 1), make(chan struct{})
	h.until, h.handed, h.starved = until, 0, false
	h.output.Reset()
	go func() {
		defer close(h.done)
		defer close(h.entry)
		_ = h.run(block, from, runUp)
	}()
}

func (h *helper) run(block window.Block, from, runUp int) (err error) {
	defer sqlerr.Recover(&err)
	if h.scan == nil {
		if h.scan, err = h.program.newScan(&h.env); err != nil {
			return err
		}
	}
	h.scan.begin(block, position{from - runUp, from - runUp}, from)
	if err := h.runUp(runUp); err != nil || h.scan.starved {
		return err
	}
	h.reached = h.scan.at
	h.entry <- h.reached
	h.scan.extend(h.until)
	for {
		batch, err := h.scan.next()
		if err != nil {
			return err
		}
		if batch == nil {
			h.reached, h.starved = h.scan.at, h.scan.starved
			return nil
		}
		if err := h.keep(batch); err != nil {
			return err
		}
		h.reached = h.scan.at
		if bytes := h.output.Footprint(); bytes > h.mostBytes || !h.account.TryHold(bytes) {
			return nil
		}
	}
}

// runUp scans up to the leg. The true scan may never make these attempts, so they are given up if they take long.
func (h *helper) runUp(rows int) error {
	const mostStepsPerRow = 1 << 12
	w := h.scan.runner.worker
	w.lastStep = w.matcher.Steps() + int64(rows)*mostStepsPerRow
	defer func() { w.lastStep = math.MaxInt64 }()
	for {
		batch, err := h.scan.next()
		if batch == nil {
			return err
		}
	}
}

// keep adds all of a batch to the output, or none.
func (h *helper) keep(batch *vector.Batch) error {
	rows := h.output.Len
	err := h.output.Append(batch)
	if err != nil {
		h.output.Len = rows
	}
	return err
}

// enteredAt reports whether the helper has entered its leg at a position.
func (h *helper) enteredAt(at position) bool {
	entry, ok := <-h.entry
	return ok && entry == at
}

// finish waits for the output, and returns where that ends.
func (h *helper) finish() (reached position, starved bool) {
	<-h.done
	h.cancel()
	return h.reached, h.starved
}

func (h *helper) stop() {
	h.cancel()
	<-h.done
}

// nextOutput returns the next rows of a finished helper's output, or nil.
func (h *helper) nextOutput() *vector.Batch {
	from := h.handed
	if from == h.output.Len {
		return nil
	}
	h.handed = min(from+h.program.options.BatchRows, h.output.Len)
	h.view.View(h.output, from, h.handed)
	return h.view
}

func (h *helper) close() {
	if h.scan != nil {
		h.scan.runner.Close()
	}
	h.account.Release()
}
