package live

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window/pattern"
)

// Resources are what a live pattern runs with.
type Resources struct {
	Zone      *time.Location
	Memory    *memory.Budget
	HeldBytes int64 // in memory, each of pending rows, settled rows and their indexes; more go to a temporary file
	TempDir   string
	Threads   int
	Disabled  shortcut.Set
}

// caller is the context of whoever a tracker works for at the moment. Compiled expressions keep it from one commit to the next.
type caller struct{ context.Context }

func (t *tracker) newEnv() *eval.Env {
	r := &t.resources
	functions := &function.Env{Zone: r.Zone, Context: &t.caller, Memory: r.Memory}
	return &eval.Env{Context: &t.caller, Functions: functions, Memory: r.Memory, Disabled: r.Disabled}
}

// listener hears what becomes of a tracker's rows. A batch is valid during the call.
type listener interface {
	matched(rows *vector.Batch) error
	late(rows *vector.Batch) error
	// ahead counts rows that are dated too far ahead to move the watermark.
	ahead(rows int)
	// failed reports an error that ended an attempt or dropped a row.
	failed(err *sqlerr.Error)
}

// tracker is the state of one live pattern. After an error it must be closed.
type tracker struct {
	query     *Query
	program   *pattern.Program
	options   Options
	resources Resources
	axis      axis
	env       *eval.Env
	caller    caller
	listener  listener
	journal   *journal // nil if nothing is to last

	watermark instant
	pending   pendingRows
	shards    []*shard
	unmatched int // rows that have settled since the last search

	// A source row has all the columns of the table or the file. scanned are the places of those that the query reads.
	scanned []int
	// A held row has the pattern's input columns, and then any that they were computed from. origins are the places
	// of all that they come from, which is what a journal stores.
	origins   []origin
	keyPlaces []int
	ordering  []order.Key

	eventTime, below, above *stage

	scratch
}

// origin is a column of the scan, and where held rows have it.
type origin struct{ scanned, held int }

// scratch is storage that a tracker uses again and again.
type scratch struct {
	times                       []instant
	settling, waiting, lateRows []int32
	tickets                     []ticket
	id                          []byte
	narrowed                    vector.Batch
	settled, ready, gathered    *vector.Batch
	sorter                      order.Sorter
}

// newTracker returns a tracker without rows, for source rows of the given types.
func newTracker(q *Query, options Options, source []types.Type, scanned []int, resources Resources) (*tracker, error) {
	t := &tracker{
		query: q, options: options, axis: axis{q.EventType()}, scanned: scanned, watermark: beginning,
		resources: resources, caller: caller{context.Background()},
	}
	t.env = t.newEnv()
	for _, column := range q.Pattern.PartitionBy {
		t.keyPlaces = append(t.keyPlaces, q.inputPlace(column))
	}
	for _, sortKey := range q.Pattern.OrderBy {
		t.ordering = append(t.ordering, order.Key{Column: q.inputPlace(sortKey.Column), Direction: order.Direction(sortKey.Direction)})
	}
	below := t.keepOrigins(q.below)
	heldTypes := make([]types.Type, len(below.exprs))
	for i, e := range below.exprs {
		heldTypes[i] = e.Type()
	}
	t.pending.shelf, t.pending.queue.Space = newShelf(source, resources), resources.newSpace("the pending rows of a live pattern")
	t.settled, t.ready, t.gathered = vector.NewBatch(pick(source, scanned)), vector.NewBatch(heldTypes), vector.NewBatch(source)

	var errs [4]error
	t.eventTime, errs[0] = newStage(selection{input: below.input, exprs: []plan.Expr{q.eventTime}}, t.env)
	t.below, errs[1] = newStage(below, t.env)
	t.above, errs[2] = newStage(q.above, t.env)
	t.program, errs[3] = pattern.Compile(q.Pattern, pattern.Options{Live: true, Disabled: resources.Disabled})
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	if err := t.addShards(1); err != nil {
		return nil, err
	}
	return t, nil
}

// keepOrigins extends a selection so that it also passes on each column that its results are computed from.
func (t *tracker) keepOrigins(s selection) selection {
	read := plan.NewColumnSet(plan.ColumnsRead(s.exprs...)...)
	s.exprs = slices.Clone(s.exprs)
	for place, column := range s.input {
		if !read[column.ID] {
			continue
		}
		held := slices.IndexFunc(s.exprs, func(e plan.Expr) bool { return plan.SameExpr(e, column.Ref()) })
		if held < 0 {
			held, s.exprs = len(s.exprs), append(s.exprs, column.Ref())
		}
		t.origins = append(t.origins, origin{scanned: place, held: held})
	}
	return s
}

// serve sets what the next calls work for.
func (t *tracker) serve(ctx context.Context, l listener) {
	t.caller.Context, t.listener = ctx, l
}

func (t *tracker) close() {
	t.pending.shelf.close()
	t.pending.queue.Free()
	for _, s := range t.shards {
		s.close()
	}
}

// settledBefore returns the time before which no row can come to stand in front of another.
func (t *tracker) settledBefore() instant {
	if len(t.ordering) > 1 || t.watermark == end {
		return t.watermark
	}
	// With one key, a row that comes later at the watermark itself sorts after those that are there.
	return instant{t.watermark.whole, t.watermark.fraction + 1}
}

// eventTimes returns the time of each of some source rows, valid until the next call.
func (t *tracker) eventTimes(rows *vector.Batch) ([]instant, error) {
	t.times = t.times[:0]
	err := t.eventTime.apply(narrow(&t.narrowed, rows, t.scanned), func(times *vector.Batch) error {
		t.times = t.axis.appendInstants(t.times, times.Cols[0])
		return nil
	}, func(*vector.Batch, error) {
		t.times = append(t.times, unreadable)
	})
	return t.times, err
}

// lateness tells which watermark a row is judged by.
type lateness struct {
	below instant
	// rowByRow means the watermark that the rows before it left.
	rowByRow bool
}

// take adds source rows and moves the watermark. Unless they are judged row by row, those of a later call
// must be late or be no earlier than the watermark that this one leaves. Matches are found by search.
func (t *tracker) take(rows *vector.Batch, late lateness) error {
	times, err := t.eventTimes(rows)
	if err != nil {
		return err
	}
	t.moveWatermark(times, late)
	bound := t.settledBefore()
	if t.pending.shelf.file != nil {
		// The pending rows that settle now may not fit in memory, so the new ones are merged with them in the queue.
		bound = beginning
	}
	t.settling, t.waiting, t.lateRows = t.settling[:0], t.waiting[:0], t.lateRows[:0]
	for row, at := range times {
		switch {
		case at == unreadable:
			err = errors.Join(err, t.reportUnreadable(rows, row))
		case at == noTime:
			t.lateRows = append(t.lateRows, int32(row))
		case at.before(bound):
			t.settling = append(t.settling, int32(row))
		default:
			t.waiting = append(t.waiting, int32(row))
		}
	}
	if err == nil {
		err = t.excuseDropped(rows)
	}
	if err == nil && len(t.lateRows) > 0 {
		t.gathered.Gather(rows, t.lateRows)
		err = t.listener.late(t.gathered)
	}
	if err == nil && len(t.waiting) > 0 {
		err = errors.Join(t.journal.addPending(rows, t.waiting), t.pending.add(rows, t.waiting, times))
	}
	if err != nil {
		return err
	}
	return t.settle(rows, t.settling)
}

// excuseDropped takes out of lateRows those that a filter drops. The batch query never sees them, so nothing is lost.
func (t *tracker) excuseDropped(rows *vector.Batch) (err error) {
	t.lateRows, err = t.below.appendUndropped(t.lateRows[:0], narrow(&t.narrowed, rows, t.scanned), t.lateRows)
	return err
}

// moveWatermark also replaces the time of each late row by noTime.
func (t *tracker) moveWatermark(times []instant, late lateness) {
	horizon := t.axis.horizon(time.Now(), t.env.Functions.Zone, t.options.maxAhead)
	latest, ahead := beginning, 0
	for row, at := range times {
		switch {
		case at == unreadable:
		case at.before(late.below):
			times[row] = noTime
		case horizon.before(at):
			ahead++
		case latest.before(at):
			latest = at
			t.watermark = later(t.watermark, t.axis.minus(latest, t.options.lateness))
			if late.rowByRow {
				late.below = t.watermark
			}
		}
	}
	if ahead > 0 {
		t.listener.ahead(ahead)
	}
}

// reportUnreadable raises the error of a row that has no event time, unless a filter drops the row first.
func (t *tracker) reportUnreadable(rows *vector.Batch, row int) error {
	t.gathered.Gather(rows, []int32{int32(row)})
	one := narrow(&t.narrowed, t.gathered, t.scanned)
	return t.below.apply(one, func(*vector.Batch) error {
		t.failedBelow(one, errFarOut)
		return nil
	}, t.failedBelow)
}

// advance moves the watermark without a row.
func (t *tracker) advance(to instant) error {
	t.watermark = later(t.watermark, to)
	return t.settle(nil, nil)
}

// settle hands their keys the pending rows that the watermark has passed, and the listed source rows.
func (t *tracker) settle(rows *vector.Batch, listed []int32) error {
	bound := t.settledBefore()
	t.ready.Reset()
	for t.pending.earliest().before(bound) {
		t.tickets = t.pending.removeBefore(bound, t.tickets[:0])
		passed, err := t.pending.shelf.fetch(t.tickets)
		if err == nil {
			err = t.below.apply(narrow(&t.narrowed, passed, t.scanned), t.ready.Append, t.failedBelow)
		}
		// Pending rows come in order, so unless others must be sorted in they need not be in memory together.
		if err == nil && len(listed) == 0 {
			err = t.holdReady()
		}
		if err != nil {
			return err
		}
	}
	if len(listed) > 0 {
		t.settled.Gather(narrow(&t.narrowed, rows, t.scanned), listed)
		if err := t.below.apply(t.settled, t.ready.Append, t.failedBelow); err != nil {
			return err
		}
	}
	return errors.Join(t.holdReady(), t.pending.tidy())
}

// holdReady sorts the rows that have just settled, and hands them to their keys.
func (t *tracker) holdReady() error {
	if t.ready.Len == 0 {
		return nil
	}
	defer t.ready.Reset()
	sorted, _ := t.sorter.Sort(t.ready.Cols, t.ready.Len, t.ordering)
	return t.hold(t.ready, sorted)
}
