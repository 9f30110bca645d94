package live

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/minidb/minidb/executor"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/storage/catalog"
)

// inTimeOrder hands a commit's rows to take as a tracker needs them: all at once, or else sorted by event time.
// A sort can spill, so a bulk load or a backfill may be of any size and in any order.
func inTimeOrder(host Host, pool *memory.Pool, t *tracker, source *catalog.Table, w work, take func(*vector.Batch) error) error {
	each := func(use func(*vector.Batch) error) error {
		for _, e := range w.arrivals {
			if err := e.each(host.Context, source, use); err != nil {
				return err
			}
		}
		return nil
	}
	if len(w.arrivals) == 0 || len(w.arrivals) == 1 && w.arrivals[0].rows != nil {
		return each(take)
	}

	// The sort reads all its input before it gives a row, so the tracker is never in two calls at once.
	fields := append(source.Fields(), types.Field{Type: types.Int8}, types.Field{Type: types.Int8})
	whole, fraction := vector.New(types.Int8), vector.New(types.Int8)
	timed := &feed{name: source.Name, fields: fields, rows: w.rows, run: func(yield func(*vector.Batch) error) error {
		return each(func(rows *vector.Batch) error {
			times, err := t.eventTimes(rows)
			if err != nil {
				return err
			}
			whole.Resize(rows.Len)
			fraction.Resize(rows.Len)
			for row, at := range times {
				whole.Data[row], fraction.Data[row] = at.whole, at.fraction
			}
			return yield(&vector.Batch{Cols: append(slices.Clip(rows.Cols), whole, fraction), Len: rows.Len})
		})
	}}
	input := &plan.Scan{Relation: timed}
	for i, field := range fields {
		input.Output = append(input.Output, plan.Column{ID: plan.ColumnID(i + 1), Type: field.Type})
		input.Fields = append(input.Fields, i)
	}
	n := len(source.Columns)
	sorting := &plan.Sort{Input: input, Keys: []plan.SortKey{{Column: input.Output[n]}, {Column: input.Output[n+1]}}}
	budget := pool.NewBudget(host.Settings.MemoryLimit)
	defer budget.Close()
	sorted := executor.Start(host.Context, sorting, executor.Options{Memory: budget, TempDir: host.Settings.TempDirectory})
	err := drain(sorted.Next, func(rows *vector.Batch) error { return take(&vector.Batch{Cols: rows.Cols[:n], Len: rows.Len}) })
	return cmp.Or(err, sorted.Close())
}

// feed is a relation whose rows a function produces, for one reader that wants all its fields. Each batch is a morsel.
type feed struct {
	name   string
	fields []types.Field
	rows   int64
	run    func(yield func(*vector.Batch) error) error
}

func (f *feed) Name() string          { return f.name }
func (f *feed) Fields() []types.Field { return f.fields }
func (f *feed) EstimateRows() int64   { return f.rows }

func (f *feed) Open(context.Context, rowsource.ScanRequest) (rowsource.Reading, error) {
	r := &feedReading{}
	r.next, r.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		r.err = f.run(func(batch *vector.Batch) error {
			if !yield(batch) {
				return errEnough
			}
			return nil
		})
	})
	return r, nil
}

type feedReading struct {
	next    func() (*vector.Batch, bool)
	stop    func()
	err     error
	morsels int
	claimed *vector.Batch
}

func (r *feedReading) NewCursor() rowsource.Cursor { return r }

func (r *feedReading) Close() error {
	r.stop()
	return nil
}

func (r *feedReading) Claim() (morsel int, ok bool, err error) {
	if r.claimed, ok = r.next(); !ok {
		return 0, false, r.err
	}
	r.morsels++
	return r.morsels - 1, true, nil
}

func (r *feedReading) Next() (*vector.Batch, error) {
	batch := r.claimed
	r.claimed = nil
	return batch, nil
}
