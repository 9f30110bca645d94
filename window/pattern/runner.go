package pattern

import (
	"math"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
	"github.com/minidb/minidb/window/pattern/diagnosis"
)

// Runner matches a program against one block of a query's rows after another. It belongs to one goroutine.
type Runner struct {
	worker   *worker
	examiner *diagnosis.Examiner // nil unless there is a diagnosis

	partitions []int32
	dropped    int64 // rows of the block's first partition that came before the block
	behind     int   // how many rows before an undecided attempt are kept
	batchRows  int   // the most rows that a batch of matches may cover
}

// NewRunner returns a runner for one worker. The caller must close it.
func (p *Program) NewRunner(env *eval.Env) (*Runner, error) {
	w, err := p.newWorker(env)
	if err != nil {
		return nil, err
	}
	r := &Runner{worker: w, behind: p.query.Behind, batchRows: math.MaxInt}
	if w.emitter.ListsRows() {
		r.batchRows = p.options.BatchRows
	}
	host := w.host()
	if d := p.options.Diagnosis; d != nil {
		r.examiner = d.NewExaminer(w.block, p.conditions, w.bitmaps, w.history)
		host.History, host.Missed = r.examiner, r.examiner.Missed
		r.behind = max(r.behind, 1) // to see a tie between two blocks
	}
	w.matcher = p.matcher.NewMatcher(host)
	return r, nil
}

// SetHorizon gives the furthest value of the first ordering key in the whole input. Timeouts need it.
func (r *Runner) SetHorizon(key vector.Value) error { return r.worker.spans.setHorizon(key) }

// Load begins a block, which must stay unchanged until Next has returned nil.
func (r *Runner) Load(block window.Block) error {
	w := r.worker
	resume := rpr.Progress{Row: block.Lead}
	if block.Continued {
		resume = r.carryOver()
	} else {
		w.emitter.Covered, r.dropped = block.Lead, 0
	}
	end := block.Rows.Len - block.Trail
	r.partitions = append(r.partitions[:0], block.Starts...)
	r.partitions[len(r.partitions)-1] = int32(end)
	if err := w.load(block.Rows, block.Starts, r.partitions, int(vector.BoolLane(block.Open))); err != nil {
		return err
	}
	w.matcher.Scan(0, resume, end)
	if r.examiner != nil {
		return r.examiner.ExamineBlock(block, r.dropped)
	}
	return nil
}

// carryOver returns the progress of an open block in terms of the next.
func (r *Runner) carryOver() rpr.Progress {
	w, keep, last := r.worker, r.Keep(), len(r.partitions)-2
	if last > 0 {
		r.dropped = 0
	}
	r.dropped += int64(keep) - int64(r.partitions[last])
	progress := w.matcher.Progress()
	progress.Row -= keep
	progress.Truncated = r.dropped > 0
	w.emitter.Covered = max(w.emitter.Covered-keep, 0)
	return progress
}

// Next returns the block's next output rows, at least one, or nil at its end. They are valid until the next call.
func (r *Runner) Next() (*vector.Batch, error) {
	w := r.worker
	for !w.matcher.Done() {
		// A batch of matches and their segments should stay in the first-level caches while it is measured.
		found, err := w.find(max(w.program.options.BatchRows/4, 1), r.batchRows)
		if err != nil {
			return nil, err
		}
		if r.examiner != nil {
			r.examiner.CountMatches(found)
		}
		batch, err := w.emitter.Emit(found, w.matcher.Progress().Row)
		if err != nil || batch.Len > 0 {
			return batch, err
		}
	}
	return nil, nil
}

// Keep returns the first row of an open block that the next block must begin with. Next must have returned nil.
func (r *Runner) Keep() int {
	row, last := r.worker.matcher.Progress().Row, r.partitions[len(r.partitions)-2:]
	if r.examiner != nil {
		// It has yet to examine the last rows, whose NEXT had not come.
		row = min(row, int(last[1])-r.worker.block.Ahead)
	}
	return max(row-r.behind, int(last[0]))
}

// Steps returns how much work the search has done, in a unit that does not depend on the machine.
func (r *Runner) Steps() int64 { return r.worker.matcher.Steps() }

// Close returns the runner's memory to the budget, and hands in its findings if there is a diagnosis.
func (r *Runner) Close() {
	r.worker.account.Release()
	if r.examiner != nil {
		r.examiner.Close()
		r.examiner = nil
	}
}
