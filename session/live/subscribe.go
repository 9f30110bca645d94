package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
)

// news is what the subscribers of one view share.
type news struct {
	changed chan struct{} // closed by the next commit that has something for them; nil while none waits
	errors  []numberedError
}

type numberedError struct {
	number int64 // counts the view's errors from 1
	*sqlerr.Error
}

// newsOf needs the lock.
func (v *Views) newsOf(id viewID) *news {
	if v.news[id] == nil {
		v.news[id] = &news{}
	}
	return v.news[id]
}

func (v *Views) nextChange(id viewID) <-chan struct{} {
	v.mu.Lock()
	defer v.mu.Unlock()
	n := v.newsOf(id)
	if n.changed == nil {
		n.changed = make(chan struct{})
	}
	return n.changed
}

func (v *Views) announce(views []viewID) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, id := range views {
		if n := v.news[id]; n != nil && n.changed != nil {
			close(n.changed)
			n.changed = nil
		}
	}
}

// forget follows the dropping of a view.
func (v *Views) forget(id viewID) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.news, id)
	delete(v.quiet, id)
}

// noteErrors keeps the latest errors. Any that have the same numbers are those of a commit that failed.
func (v *Views) noteErrors(id viewID, before int64, errs []*sqlerr.Error) {
	if len(errs) == 0 {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	n := v.newsOf(id)
	n.errors = slices.DeleteFunc(n.errors, func(e numberedError) bool { return e.number > before })
	for i, err := range errs {
		n.errors = append(n.errors, numberedError{before + int64(i) + 1, err})
	}
	n.errors = slices.Delete(n.errors, 0, max(len(n.errors)-mostWarnings, 0))
}

func (v *Views) errorsBetween(id viewID, after, last int64) []numberedError {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(v.newsOf(id).errors), func(e numberedError) bool { return e.number <= after || e.number > last })
}

// Request is what SUBSCRIBE asks for.
type Request struct {
	View  string
	After *int64         // nil for the next match
	Wait  *time.Duration // nil for no end
	Warn  func(*sqlerr.Error)
}

// Subscription follows the rows of a live view by their seq. Between calls it holds nothing of the database.
type Subscription struct {
	Fields []types.Field // seq, and then the view's columns

	views   *Views
	ctx     context.Context
	request Request
	id      viewID
	tables  string // the view's, which a rename leaves alone

	after   int64 // the last seq that was read
	errors  int64 // that were told
	last    int64 // with Wait, the seq to end at; zero until a row has been found
	expired <-chan time.Time
	ended   bool
	rows    *vector.Batch
}

// fetchBytes is about how much of the view one snapshot is used to read.
const fetchBytes = 4 << 20

// Subscribe starts a subscription to the latest commit of a view.
func (v *Views) Subscribe(ctx context.Context, request Request) (*Subscription, error) {
	s := &Subscription{views: v, ctx: ctx, request: request}
	err := v.atLatest(func(tx *storage.Tx) error {
		_, view := tx.Lookup(request.View, false)
		if view == nil || view.Live == nil {
			return sqlerr.New(sqlerr.UndefinedTable, "live view %q does not exist in the latest commit", request.View)
		}
		tables, err := TablesOf(tx, view)
		if err != nil {
			return err
		}
		status, err := tables.Status()
		s.id, s.tables, s.after, s.errors = tables.journal.ID, view.Live.Tables, status.Matches, status.Errors
		s.Fields, s.rows = FieldsOf(view), vector.NewBatch(tables.Matches.Types())
		return err
	})
	if request.After != nil {
		s.after = max(*request.After, 0)
	}
	if request.Wait != nil {
		s.expired = time.After(*request.Wait)
	}
	return s, err
}

// FieldsOf returns the columns of a subscription.
func FieldsOf(view *catalog.View) []types.Field {
	return append([]types.Field{Seq}, view.Columns...)
}

func (v *Views) atLatest(read func(*storage.Tx) error) error {
	conn := v.store.Connect(nil)
	defer conn.Close()
	tx, err := conn.Begin()
	if err != nil {
		return err
	}
	return read(tx)
}

// Next waits for the next rows, which are valid until the next call. It returns nil at the end.
func (s *Subscription) Next() (*vector.Batch, error) {
	for !s.ended {
		// The channel is taken first, so that a commit between the look and the wait is not missed.
		changed := s.views.nextChange(s.id)
		var warnings []*sqlerr.Error
		err := s.views.atLatest(func(tx *storage.Tx) (err error) {
			warnings, err = s.look(tx)
			return err
		})
		if err = cmp.Or(s.ctx.Err(), err); err != nil {
			return nil, sqlerr.From(err)
		}
		for _, warning := range warnings {
			s.request.Warn(warning)
		}
		if s.rows.Len > 0 {
			last := len(s.rows.Cols) - 1
			return &vector.Batch{Cols: slices.Concat(s.rows.Cols[last:], s.rows.Cols[:last]), Len: s.rows.Len}, nil
		}
		if s.ended {
			break
		}
		select {
		case <-changed:
		case <-s.expired:
			s.ended = true
		case <-s.ctx.Done():
			return nil, sqlerr.From(s.ctx.Err())
		}
	}
	return nil, nil
}

// look reads the next rows that a snapshot has, and returns warnings of the errors that are new in it.
func (s *Subscription) look(tx *storage.Tx) ([]*sqlerr.Error, error) {
	s.rows.Reset()
	tables, err := TablesOf(tx, &catalog.View{Live: &catalog.LiveView{Tables: s.tables}})
	if err != nil || tables.journal.ID != s.id {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "live view %q was dropped", s.request.View)
	}
	status, err := tables.Status()
	if err != nil {
		return nil, err
	}
	if s.after < status.Matches {
		if err := s.fetch(tx, tables.Matches, status.Matches); err != nil {
			return nil, err
		}
	}
	if s.request.Wait != nil && s.last == 0 && s.rows.Len > 0 {
		s.last = status.Matches
	}
	noMore := status.Ended() || s.views.store.ReadOnly()
	s.ended = noMore && s.after >= status.Matches || s.last > 0 && s.after >= s.last
	return s.newErrors(&status), nil
}

func (s *Subscription) fetch(tx *storage.Tx, matches *catalog.Table, newest int64) error {
	if rows := lastRows(tx, matches, s.after, newest); rows != nil {
		s.after = newest
		return s.rows.Append(rows)
	}
	relation, err := tx.Relation(matches)
	if err != nil {
		return err
	}
	seq := len(matches.Columns) - 1
	bound := rowsource.Bound{Field: seq, Op: compare.Greater, Value: vector.IntValue(s.after)}
	err = scan(s.ctx, relation, []rowsource.Bound{bound}, func(rows *vector.Batch) error {
		first, _ := slices.BinarySearch(rows.Cols[seq].Data, s.after+1)
		if first == rows.Len {
			return nil
		}
		s.after = rows.Cols[seq].Data[rows.Len-1]
		if err := s.rows.AppendRange(rows, first, rows.Len); err != nil {
			return err
		}
		if s.rows.Len >= vector.DefaultBatchRows && s.rows.Footprint() >= fetchBytes {
			return errEnough
		}
		return nil
	})
	switch {
	case errors.Is(err, errEnough):
		return nil
	case err == nil:
		// The newest rows may have been deleted.
		s.after = newest
	}
	return err
}

// lastRows spares a subscriber that keeps up a scan. It returns the rows after one seq and up to the newest,
// if they are few and still lie together at the end of the table.
func lastRows(tx *storage.Tx, matches *catalog.Table, after, newest int64) *vector.Batch {
	const few = 256
	next, err := tx.NextRowID(matches)
	if err != nil || newest-after > min(few, next) {
		return nil
	}
	var ids []int64
	for id := next - (newest - after); id < next; id++ {
		ids = append(ids, id)
	}
	// A row that is not there is an error. Any other will meet the scan too.
	rows, err := tx.Fetch(matches, ids)
	if err != nil || rows.Cols[len(rows.Cols)-1].Data[0] != after+1 {
		return nil
	}
	return rows
}

func (s *Subscription) newErrors(status *Status) (warnings []*sqlerr.Error) {
	if status.Errors == s.errors {
		return nil
	}
	for _, e := range s.views.errorsBetween(s.id, s.errors, status.Errors) {
		warnings = append(warnings, errorWarning(s.request.View, e.Error))
	}
	if untold := status.Errors - s.errors - int64(len(warnings)); untold > 0 {
		warnings = append(warnings, untoldWarning(s.request.View, untold, status.LastError))
	}
	s.errors = status.Errors
	return warnings
}

// Close does nothing: there is nothing to give back.
func (s *Subscription) Close() error { return nil }
