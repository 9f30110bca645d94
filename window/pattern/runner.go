package pattern

import (
	"errors"
	"math"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
)

// Runner matches a program against one block after another. It belongs to one goroutine.
type Runner struct {
	state    blockState
	bitmaps  *bitmaps
	history  *history
	matcher  *rpr.Matcher
	emitter  *emitter
	examiner *examiner // nil unless there is a diagnosis
	account  *memory.Account

	input     rpr.Input
	dropped   int64 // rows of the block's first partition that came before the block
	repeated  int   // rows at the block's start that the matcher has seen before
	horizon   *vector.Value
	batchRows int // the most rows that a batch of matches may cover
}

// NewRunner returns a runner for one worker. The caller must close it.
func (p *Program) NewRunner(env *eval.Env) (*Runner, error) {
	r := &Runner{state: blockState{Program: p, env: env}, account: env.Memory.Account("the search for a row pattern")}
	s := &r.state
	var errs [5]error
	s.frames, errs[0] = newFrames(p, env)
	s.spans, errs[1] = newSpans(p, env)
	r.bitmaps, errs[2] = newBitmaps(p, env)
	r.history, errs[3] = newHistory(s)
	r.emitter, errs[4] = newEmitter(s)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, sqlerr.From(err)
	}
	host := rpr.Host{History: r.history, Poll: r.poll}
	if s.frames != nil {
		host.FrameEnd = r.frameEnd
	}
	if s.spans != nil {
		host.SpanEnd, host.InSpan = s.spans.end, s.spans.covers
	}
	if p.options.Diagnosis != nil {
		r.examiner = newExaminer(r)
		host.History, host.Missed = r.examiner, r.examiner.missed
	}
	r.matcher, r.batchRows = p.matcher.NewMatcher(host), r.rowsPerBatch()
	return r, nil
}

// rowsPerBatch limits a batch by the rows that its matches cover only if something will list those rows.
func (r *Runner) rowsPerBatch() int {
	s := &r.state
	listsRows := s.node.Output != plan.OneRowPerMatch && s.node.Output != plan.WindowRows
	for _, a := range r.emitter.measurer.aggregators {
		listsRows = listsRows || !a.direct()
	}
	if listsRows {
		return s.options.BatchRows
	}
	return math.MaxInt
}

// SetHorizon gives the furthest value of the first ordering key in the whole input. See Program.NeedsHorizon.
func (r *Runner) SetHorizon(key vector.Value) { r.horizon = &key }

// Load begins a block, which must stay unchanged until Next has returned nil.
func (r *Runner) Load(block window.Block) error {
	s := &r.state
	r.resume(&block)
	s.block = block
	s.serial++
	if err := r.loadLimits(); err != nil {
		return err
	}
	if err := r.bitmaps.load(&s.block); err != nil {
		return err
	}
	if err := r.history.load(r.bitmaps); err != nil {
		return err
	}
	if err := r.emitter.load(); err != nil {
		return err
	}
	in := &r.input
	in.Accepts, in.Roles, in.Exhaustive = r.bitmaps.accepts, r.history.roles, r.bitmaps.hasFaults()
	in.Partitions, in.Open = append(in.Partitions[:0], block.Starts...), block.Open
	last := len(in.Partitions) - 1
	in.Partitions[last] -= int32(block.Trail)
	if block.Open {
		// A row cannot be judged until the rows that NEXT reads from it have come.
		in.Partitions[last] = int32(max(int(in.Partitions[last])-s.ahead, int(in.Partitions[last-1])))
	}
	if r.examiner != nil {
		if err := r.examiner.examineBlock(); err != nil {
			return err
		}
	}
	return r.matcher.Load(*in)
}

// resume carries the progress of an open block over to the next.
func (r *Runner) resume(block *window.Block) {
	in := &r.input
	if !block.Continued {
		in.Resume, in.Truncated, r.emitter.covered, r.dropped, r.repeated = rpr.Progress{Row: block.Lead}, false, block.Lead, 0, 0
		return
	}
	keep, last := r.Keep(), len(in.Partitions)-2
	if last > 0 {
		r.dropped = 0
	}
	r.dropped += int64(keep) - int64(in.Partitions[last])
	r.repeated = int(in.Partitions[last+1]) - keep
	in.Resume, in.Truncated = r.matcher.Progress(), r.dropped > 0
	in.Resume.Row -= keep
	r.emitter.covered = max(r.emitter.covered-keep, 0)
}

func (r *Runner) loadLimits() error {
	s := &r.state
	if s.frames != nil {
		if err := s.frames.load(s.block.Rows); err != nil {
			return err
		}
	}
	if s.spans == nil {
		return nil
	}
	if r.horizon != nil && s.spans.horizon == nil {
		key := plan.Substitute(s.node.Within.Key, map[plan.ColumnID]plan.Expr{s.node.OrderBy[0].Column.ID: &plan.Const{Value: *r.horizon}})
		horizon, err := eval.Constant(key, s.env)
		if err != nil {
			return err
		}
		if s.spans.horizon, err = horizon.Vector(); err != nil {
			return err
		}
	}
	return s.spans.load(s.block.Rows)
}

// frameEnd looks past the rows that the matcher may judge, since navigation depends on where the frame really ends.
func (r *Runner) frameEnd(row, end int) int {
	s := &r.state
	if partitions := r.input.Partitions; s.block.Open && row >= int(partitions[len(partitions)-2]) {
		end = s.block.Rows.Len
	}
	return s.frames.end(row, end)
}

func (r *Runner) poll(bytes int64) error {
	if err := r.state.env.Context.Err(); err != nil {
		return err
	}
	return r.account.Hold(bytes + r.bitmaps.operands.Footprint())
}

// Next returns the block's next output rows, at least one, or nil at its end. They are valid until the next call.
func (r *Runner) Next() (*vector.Batch, error) {
	for !r.matcher.Done() {
		// A batch of matches and their segments should stay in the first-level caches while it is measured.
		found, err := r.matcher.Find(max(r.state.options.BatchRows/4, 1), r.batchRows)
		if err != nil {
			return nil, r.skipError(err)
		}
		if r.examiner != nil {
			r.examiner.countMatches(found)
		}
		batch, err := r.emitter.emit(found, r.matcher.Progress().Row)
		if err != nil || batch.Len > 0 {
			return batch, err
		}
	}
	return nil, nil
}

func (r *Runner) skipError(err error) error {
	skip := r.state.node.Skip
	switch {
	case errors.Is(err, rpr.ErrSkipToNoRow):
		return sqlerr.New(sqlerr.SkipToNonExistentRow, `cannot skip to pattern variable "%s", which has no row in the match`,
			r.state.node.Variables[skip.Variable].Name).At(skip.Pos).
			WithHint("Skip to a variable that every match has, or to a SUBSET that includes one.")
	case errors.Is(err, rpr.ErrSkipToFirstRow):
		return sqlerr.New(sqlerr.SkipToFirstRowOfMatch, "cannot skip to the first row of the match").At(skip.Pos).
			WithHint("The same match would be found for ever. Use AFTER MATCH SKIP TO NEXT ROW.")
	}
	return err
}

// Keep returns the first row of an open block that the next block must begin with. Next must have returned nil.
func (r *Runner) Keep() int {
	partitions := r.input.Partitions
	return max(r.matcher.Progress().Row-r.state.behind, int(partitions[len(partitions)-2]))
}

// Close returns the runner's memory to the budget, and hands in its findings if there is a diagnosis.
func (r *Runner) Close() {
	r.account.Release()
	if r.examiner != nil {
		r.state.options.Diagnosis.add(&r.examiner.findings)
		r.examiner = nil
	}
}
