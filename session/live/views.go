package live

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
)

// viewID tells live views apart, through renames and replacements. It is the ID of the journal.
type viewID = catalog.TableID

// Views is what a database keeps in memory for its live views.
type Views struct {
	store  *storage.DB
	memory *memory.Pool

	// Only the transaction that is the writer touches the caches.
	caches map[viewID]*cache

	spare atomic.Pointer[vector.Batch] // see takeBatch

	mu    sync.Mutex
	news  map[viewID]*news
	quiet map[viewID]*quietClock
	// sooner tells the keeper of the clocks that one is due earlier than it thought.
	sooner chan struct{}
}

// NewViews returns the live views of a database that has just been opened.
func NewViews(store *storage.DB, pool *memory.Pool) *Views {
	return &Views{
		store: store, memory: pool, caches: map[viewID]*cache{},
		news: map[viewID]*news{}, quiet: map[viewID]*quietClock{}, sooner: make(chan struct{}, 1),
	}
}

// Close frees memory and temporary files. No transaction may be open.
func (v *Views) Close() {
	for id := range v.caches {
		v.dropCache(id)
	}
}

// Host is the transaction, and its session, on whose behalf live views work.
type Host struct {
	Context  context.Context
	Tx       *storage.Tx
	Settings *settings.Values
	// Plan plans a live view's query. The fields of its scan are places in the source as it is now.
	Plan func(*catalog.View) (*Query, error)
}

// cache is a view's tracker, and what it was made from. It is good while the transaction sees the same three things.
// So nothing need tell it of a rollback or of a commit that failed.
type cache struct {
	view    *catalog.View
	source  *catalog.Table
	status  string
	decoded Status // status
	tracker *tracker
	budget  *memory.Budget
}

func (v *Views) dropCache(id viewID) {
	if c := v.caches[id]; c != nil {
		c.tracker.close()
		c.budget.Close()
		delete(v.caches, id)
	}
}

// load returns the cache of a view, which it rebuilds from the journal if need be.
func (v *Views) load(host Host, view *catalog.View, tables Tables) (*cache, error) {
	id, source := tables.journal.ID, SourceOf(host.Tx, view)
	if c := v.caches[id]; c != nil && c.view == view && c.status == tables.journal.State && sameColumns(c.source, source) {
		return c, nil
	}
	v.dropCache(id)
	c := &cache{view: view, source: source, budget: v.memory.NewBudget(host.Settings.MemoryLimit)}
	var err error
	if c.decoded, err = tables.Status(); err == nil {
		c.tracker, err = restore(host, view, tables, c.budget)
	}
	if err != nil {
		c.budget.Close()
		return nil, err
	}
	c.status, v.caches[id] = tables.journal.State, c
	return c, nil
}

// sameColumns looks past the changes to a definition that leave rows as they are. COPY with FOLLOW makes one in every commit.
func sameColumns(a, b *catalog.Table) bool {
	return a == b || slices.EqualFunc(a.Columns, b.Columns, func(x, y catalog.Column) bool { return x.ID == y.ID && x.Type == y.Type })
}

// emptyTracker returns a tracker for a view's present definition.
func emptyTracker(host Host, view *catalog.View, budget *memory.Budget) (*tracker, error) {
	query, err := host.Plan(view)
	if err != nil {
		return nil, err
	}
	options, err := optionsOf(view)
	if err != nil {
		return nil, err
	}
	zone, err := datetime.LoadZone(view.Live.Zone)
	if err != nil {
		return nil, err
	}
	// A relation would keep an old version of the table in memory.
	query.Scan.Relation = nil
	t, err := newTracker(query, options, SourceOf(host.Tx, view).Types(), query.Scan.Fields, ResourcesOf(host.Settings, zone, budget))
	if err == nil {
		t.serve(host.Context, nil)
	}
	return t, err
}

// restore rebuilds a view's tracker from its journal.
func restore(host Host, view *catalog.View, tables Tables, budget *memory.Budget) (*tracker, error) {
	status, err := tables.Status()
	if err != nil {
		return nil, err
	}
	t, err := emptyTracker(host, view, budget)
	if err != nil {
		return nil, err
	}
	columns := SourceOf(host.Tx, view).Columns
	stream := sections{use: func(kind byte, r *codec.Reader) error { return t.replay(kind, r, columns, &status) }}
	err = scanTable(host, tables.journal, func(pieces *vector.Batch) error {
		for row := range pieces.Len {
			if err := stream.add(pieces.Cols[0].Text(row)); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = stream.end(status.journalEnd)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	t.watermark, t.journal = status.watermark, &journal{source: columns, stream: status.journalEnd}
	// Deadlines and digests are not stored, nor are attempts that failed unseen: the next search finds them again.
	for _, s := range t.shards {
		s.keys.wakeAll()
	}
	return t, nil
}

func optionsOf(view *catalog.View) (Options, error) {
	given := make([]Option, len(view.Live.Options))
	for i, option := range view.Live.Options {
		given[i] = Option{Name: option.Name, Value: option.Value}
	}
	return ParseOptions(given, view.Live.EventType, 0)
}

// ResourcesOf returns what a session's settings allow a live pattern.
func ResourcesOf(values *settings.Values, zone *time.Location, budget *memory.Budget) Resources {
	return Resources{
		Zone: zone, Memory: budget, HeldBytes: values.MemoryLimit / limits.heldShare,
		TempDir: values.TempDirectory, Threads: values.Threads, Disabled: values.DisabledShortcuts(),
	}
}

func scanTable(host Host, table *catalog.Table, use func(*vector.Batch) error) error {
	relation, err := host.Tx.Relation(table)
	if err != nil {
		return err
	}
	return scan(host.Context, relation, nil, use)
}

// errEnough ends a scan early.
var errEnough = sqlerr.Internal("a scan was stopped")

// scan calls use with the batches of a relation, in order, and with all their columns.
func scan(ctx context.Context, relation rowsource.Relation, bounds []rowsource.Bound, use func(*vector.Batch) error) (err error) {
	request := rowsource.ScanRequest{Fields: make([]int, len(relation.Fields())), Bounds: bounds, BatchRows: vector.DefaultBatchRows}
	for i := range request.Fields {
		request.Fields[i] = i
	}
	reading, err := relation.Open(ctx, request)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, reading.Close()) }()
	cursor := reading.NewCursor()
	for {
		if _, claimed, err := cursor.Claim(); !claimed {
			return err
		}
		if err := drain(cursor.Next, use); err != nil {
			return err
		}
	}
}

func drain(next func() (*vector.Batch, error), use func(*vector.Batch) error) error {
	for {
		batch, err := next()
		if batch == nil || err != nil {
			return err
		}
		if err := use(batch); err != nil {
			return err
		}
	}
}
