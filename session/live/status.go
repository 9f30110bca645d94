package live

import (
	"sync"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
)

// Status is how far a live view has come. Each commit that feeds the view stores it in the journal's definition.
type Status struct {
	Matches   int64 // rows so far, which is the last seq
	OpenKeys  int64
	HeldRows  int64
	LateRows  int64
	Errors    int64
	LastError string

	commits       int64 // makes each status differ from the one before
	watermark     instant
	settledBefore instant // the journal's pending rows before this have settled
	replaced      bool    // the journal's keys belong to an earlier definition
	// The size of the journal, and what it was when it was last written anew.
	journalBytes, rewrittenBytes int64
	// journalEnd is the journal's last few bytes, which are not worth a row of its table yet.
	journalEnd []byte
}

func (s *Status) counters() []*int64 {
	return []*int64{
		&s.Matches, &s.OpenKeys, &s.HeldRows, &s.LateRows, &s.Errors, &s.commits, &s.journalBytes, &s.rewrittenBytes,
		&s.watermark.whole, &s.watermark.fraction, &s.settledBefore.whole, &s.settledBefore.fraction,
	}
}

func (s *Status) write(w *codec.Writer) {
	for _, counter := range s.counters() {
		w.Int(*counter)
	}
	w.Bool(s.replaced)
	w.Text(s.LastError)
	writeBytes(w, s.journalEnd)
}

func (s *Status) read(r *codec.Reader) {
	for _, counter := range s.counters() {
		*counter = r.Int()
	}
	s.replaced, s.LastError, s.journalEnd = r.Bool(), r.Text(), []byte(r.Text())
}

var statusWriters = sync.Pool{New: func() any { return new(codec.Writer) }}

func (s *Status) encode() string {
	w := statusWriters.Get().(*codec.Writer)
	defer statusWriters.Put(w)
	w.Bytes = w.Bytes[:0]
	s.write(w)
	return string(w.Bytes)
}

// Ended reports whether the view was advanced to infinity.
func (s *Status) Ended() bool { return s.watermark == end }

// Watermark returns the watermark as text, or false if there is none yet.
func (s *Status) Watermark(eventType types.Type, zone *time.Location) (string, bool) {
	if s.watermark == beginning {
		return "", false
	}
	return axis{eventType}.format(s.watermark, zone), true
}

// Tables are the hidden tables of a live view, as one transaction sees them.
type Tables struct {
	Matches *catalog.Table // the view's columns, and then seq
	Late    *catalog.Table // the columns of the source that the view reads
	journal *catalog.Table
}

// Seq is the column that numbers a live view's rows.
var Seq = types.Field{Name: "seq", Type: types.Int8}

// The endings of the hidden tables' names.
const (
	matchesSuffix = " matches"
	lateSuffix    = " late rows"
	journalSuffix = " journal"
)

// TablesOf finds the tables of a live view.
func TablesOf(tx *storage.Tx, view *catalog.View) (Tables, error) {
	var tables Tables
	tables.Matches, _ = tx.Lookup(view.Live.Tables+matchesSuffix, false)
	tables.Late, _ = tx.Lookup(view.Live.Tables+lateSuffix, false)
	tables.journal, _ = tx.Lookup(view.Live.Tables+journalSuffix, false)
	if tables.Matches == nil || tables.Late == nil || tables.journal == nil {
		return tables, sqlerr.New(sqlerr.DataCorrupted, "a table of live view %q is missing", view.Name)
	}
	return tables, nil
}

// Status returns the view's status as of its last commit.
func (t Tables) Status() (status Status, err error) {
	r := codec.NewReader([]byte(t.journal.State))
	status.read(r)
	return status, r.End()
}

func (t *Tables) setStatus(tx *storage.Tx, status *Status) (err error) {
	status.commits++
	t.journal, err = tx.SetState(t.journal, status.encode())
	return err
}

// On lists the live views that read a table.
func On(tx *storage.Tx, table *catalog.Table) []*catalog.View {
	var views []*catalog.View
	for _, view := range tx.Views() {
		if view.Live != nil && !table.Temporary && view.Uses[0].Name == table.Name {
			views = append(views, view)
		}
	}
	return views
}

// SourceOf returns the table that a live view reads.
func SourceOf(tx *storage.Tx, view *catalog.View) *catalog.Table {
	source, _ := tx.Lookup(view.Uses[0].Name, false)
	return source
}
