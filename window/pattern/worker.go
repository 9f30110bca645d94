package pattern

import (
	"errors"
	"math"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/condition"
	"github.com/minidb/minidb/window/pattern/measure"
	"github.com/minidb/minidb/window/pattern/operand"
)

// worker is all that one goroutine needs to match a block of rows. Runners and streams differ only in how they drive it.
type worker struct {
	program *Program
	block   *operand.Block
	spans   *spans // nil if there is no span
	bitmaps *condition.Bitmaps
	history *condition.History
	emitter *measure.Emitter
	matcher *rpr.Matcher // set by the worker's owner, from host
	account *memory.Account
	// lastStep ends the search when the matcher has made so many steps.
	lastStep int64

	accepts [][]uint64
	noRows  []uint64
}

func (p *Program) newWorker(env *eval.Env) (*worker, error) {
	w := &worker{program: p, account: env.Memory.Account("the search for a row pattern"), lastStep: math.MaxInt64}
	var err error
	if w.block, err = p.query.NewBlock(env); err != nil {
		return nil, err
	}
	if p.span != nil {
		if w.spans, err = newSpans(p.span, p.query, env); err != nil {
			return nil, err
		}
		w.block.Expired = w.spans.expired
	}
	if w.bitmaps, err = p.conditions.NewBitmaps(env); err != nil {
		return nil, err
	}
	if w.history, err = p.conditions.NewHistory(w.block, w.bitmaps); err != nil {
		return nil, err
	}
	w.emitter, err = measure.NewEmitter(w.block)
	return w, err
}

func (w *worker) host() rpr.Host {
	host := rpr.Host{History: w.history, Poll: w.poll}
	if w.block.Frames != nil {
		host.FrameEnd = w.block.Frames.End
	}
	if w.spans != nil {
		host.SpanEnd, host.InSpan = w.spans.end, w.spans.covers
	}
	return host
}

var errOutOfSteps = errors.New("the search has used up its steps")

func (w *worker) poll(bytes int64) error {
	if w.matcher.Steps() > w.lastStep {
		return errOutOfSteps
	}
	if err := w.block.Env.Context.Err(); err != nil {
		return err
	}
	return w.account.Hold(bytes + w.bitmaps.Footprint() + w.history.Footprint())
}

// load begins a block whose partitions begin at starts. The matcher sees them as partitions has them,
// which may leave out rows at the end, and takes so many of the last for open.
func (w *worker) load(rows *vector.Batch, starts, partitions []int32, open int) error {
	if err := w.block.Load(rows, starts); err != nil {
		return err
	}
	if w.spans != nil {
		if err := w.spans.load(rows); err != nil {
			return err
		}
	}
	if err := w.bitmaps.Load(rows, starts); err != nil {
		return err
	}
	if err := w.history.Load(); err != nil {
		return err
	}
	if err := w.emitter.Load(); err != nil {
		return err
	}
	w.accepts = append(w.accepts[:0], w.bitmaps.Accepts...)
	for v := range w.accepts {
		// An empty bitmap lets the guards rule out every path through the variable. A diagnosis must see its tests.
		if w.history.NeverPasses(rpr.Variable(v)) && w.program.options.Diagnosis == nil {
			w.noRows = vector.Sized(w.noRows, vector.BitmapWords(rows.Len))
			w.accepts[v] = w.noRows
		}
	}
	return w.matcher.Load(rpr.Input{
		Partitions: partitions, Open: open, Accepts: w.accepts, Roles: w.history.Roles, Exhaustive: w.bitmaps.HasFaults(),
	})
}

// find is Matcher.Find with SQL's errors.
func (w *worker) find(maxMatches, maxRows int) (*rpr.Matches, error) {
	found, err := w.matcher.Find(maxMatches, maxRows)
	switch skip := w.block.Node.Skip; {
	case err == nil:
	case errors.Is(err, rpr.ErrSkipToNoRow):
		err = sqlerr.New(sqlerr.SkipToNonExistentRow, `cannot skip to pattern variable "%s", which has no row in the match`,
			w.block.Node.Variables[skip.Variable].Name).At(skip.Pos).
			WithHint("Skip to a variable that every match has, or to a SUBSET that includes one.")
	case errors.Is(err, rpr.ErrSkipToFirstRow):
		err = sqlerr.New(sqlerr.SkipToFirstRowOfMatch, "cannot skip to the first row of the match").At(skip.Pos).
			WithHint("The same match would be found for ever. Use AFTER MATCH SKIP TO NEXT ROW.")
	}
	return found, err
}
