package live

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
)

const (
	// A journal is written anew when it has grown by journalGrowth times.
	journalGrowth = 4
	// mostWarnings is how many errors of one view a writer is told one by one, and how many a subscriber can look back at.
	mostWarnings = 100
)

// Match brings the live views up to date with the changes. It is the transaction's last work before it commits.
func (c *Changes) Match(host Host) error {
	for _, view := range host.Tx.Views() {
		if view.Live == nil {
			continue
		}
		if err := c.matchView(host, view); err != nil {
			return err
		}
	}
	for _, e := range c.events {
		if e.kind == dropped {
			c.Views.dropCache(e.view)
			c.touched = append(c.touched, e.view)
		}
	}
	return nil
}

// Publish follows a commit that has succeeded. It wakes subscribers, and returns the warnings for the writer.
func (c *Changes) Publish() []*sqlerr.Error {
	if c.IsEmpty() {
		return nil
	}
	c.Views.announce(c.touched)
	for _, e := range c.events {
		if e.kind == dropped {
			c.Views.forget(e.view)
		}
	}
	return c.warnings
}

// work is what a transaction has for one view.
type work struct {
	needed   bool
	arrivals []*event
	rows     int64
	advance  instant
	idled    bool
}

func (c *Changes) workFor(id viewID, source *catalog.Table) work {
	w := work{advance: beginning}
	for i := range c.events {
		e := &c.events[i]
		if e.view != id && (e.kind != inserted || e.table.ID != source.ID) {
			continue
		}
		switch w.needed = true; e.kind {
		case created:
			// What was inserted before is part of the backfill, or is not wanted.
			w.arrivals, w.rows = nil, 0
		case advanced:
			w.advance = later(w.advance, e.to)
		case idled:
			w.idled = true
		}
		if e.count > 0 {
			w.arrivals, w.rows = append(w.arrivals, e), w.rows+e.count
		}
	}
	return w
}

// commit is the work of one transaction on one view. It is the tracker's listener.
type commit struct {
	Host
	*cache
	pool           *memory.Pool
	tables         Tables
	before, status Status
	aheadRows      int
	errors         []*sqlerr.Error // the first few
}

func (c *Changes) matchView(host Host, view *catalog.View) error {
	tables, err := TablesOf(host.Tx, view)
	if err != nil {
		return err
	}
	id := tables.journal.ID
	w := c.workFor(id, SourceOf(host.Tx, view))
	if !w.needed {
		return nil
	}
	m := &commit{Host: host, pool: c.Views.memory, tables: tables}
	if m.cache, err = c.Views.load(host, view, tables); err != nil {
		return err
	}
	// From here the cache is ahead of the tables. If anything fails, the next writer will not take it.
	m.before, m.status, m.cache.status = m.decoded, m.decoded, ""
	if w.idled && w.rows == 0 {
		w.advance = later(w.advance, c.Views.idleWatermark(id, m.tracker, time.Now()))
	}
	if err := m.run(w); err != nil {
		return sqlerr.From(err).At(0)
	}
	m.cache.status, m.decoded = m.tables.journal.State, m.status

	c.Views.setClock(id, m.tracker, !w.idled || w.rows > 0)
	c.Views.noteErrors(id, m.before.Errors, m.errors)
	c.warnings = append(c.warnings, m.warnings(w.rows)...)
	if m.status.Matches > m.before.Matches || m.status.Errors > m.before.Errors || m.status.Ended() {
		c.touched = append(c.touched, id)
	}
	return nil
}

func (m *commit) run(w work) error {
	t := m.tracker
	t.serve(m.Context, m)
	defer t.serve(context.Background(), nil)
	t.journal.store = m.extendJournal

	late := lateness{below: t.watermark}
	err := inTimeOrder(m.Host, m.pool, t, m.source, w, func(rows *vector.Batch) error {
		if err := t.take(rows, late); err != nil {
			return err
		}
		// Held rows may be searched again each time, so at least as many new ones must pay for that.
		if _, held := t.settledCounts(); t.unmatched < max(limits.searchRows, held/2) {
			return nil
		}
		return t.search()
	})
	if err != nil {
		return err
	}
	if err := t.advance(w.advance); err != nil {
		return err
	}
	if err := t.search(); err != nil {
		return err
	}
	return m.save()
}

// save ends the journal's changes, and stores the status.
func (m *commit) save() error {
	t, s := m.tracker, &m.status
	size := s.journalBytes + int64(len(t.journal.stream))
	openKeys, settled := t.settledCounts()
	holdsNothing := openKeys == 0 && t.pending.shelf.rows == 0
	rewrite := s.replaced || s.outgrown(size) || holdsNothing && size > limits.journalBytes || t.watermark == end && size > 0
	t.journal.store = m.storePiece
	if rewrite {
		t.journal.stream, s.journalBytes = t.journal.stream[:0], 0
		if err := m.Tx.Truncate(m.tables.journal, false); err != nil {
			return err
		}
		if err := t.saveAll(); err != nil {
			return err
		}
	}
	if len(t.journal.stream) > limits.endBytes {
		if err := t.journal.flush(); err != nil {
			return err
		}
	}
	s.journalEnd = t.journal.stream
	if rewrite {
		s.rewrittenBytes, s.replaced = s.journalBytes, false
	}
	s.watermark, s.settledBefore = t.watermark, t.settledBefore()
	s.OpenKeys, s.HeldRows = int64(openKeys), int64(settled+t.pending.shelf.rows)
	return m.tables.setStatus(m.Tx, s)
}

// outgrown reports whether a journal of some size is due to be written anew.
func (s *Status) outgrown(size int64) bool {
	return size > max(limits.journalBytes, journalGrowth*s.rewrittenBytes)
}

// extendJournal stores a piece, unless the commit is sure to write the journal anew.
func (m *commit) extendJournal(piece []byte) error {
	if m.status.outgrown(m.status.journalBytes + int64(len(piece))) {
		m.status.journalBytes += int64(len(piece))
		return nil
	}
	return m.storePiece(piece)
}

func (m *commit) storePiece(piece []byte) error {
	m.status.journalBytes += int64(len(piece))
	return appendPiece(m.Tx, m.tables.journal, piece)
}

func appendPiece(tx *storage.Tx, journal *catalog.Table, piece []byte) error {
	text := &vector.Vector{Type: types.Text, Data: []int64{vector.Span(0, len(piece))}, Bytes: piece}
	return tx.Append(journal, &vector.Batch{Cols: []*vector.Vector{text}, Len: 1})
}

func (m *commit) matched(rows *vector.Batch) error {
	seq := vector.New(Seq.Type)
	seq.Resize(rows.Len)
	for row := range seq.Data {
		m.status.Matches++
		seq.Data[row] = m.status.Matches
	}
	return m.Tx.Append(m.tables.Matches, &vector.Batch{Cols: append(slices.Clip(rows.Cols), seq), Len: rows.Len})
}

func (m *commit) late(rows *vector.Batch) error {
	m.status.LateRows += int64(rows.Len)
	return m.Tx.Append(m.tables.Late, narrow(&vector.Batch{}, rows, ReadPlaces(m.view, m.source)))
}

func (m *commit) ahead(rows int) { m.aheadRows += rows }

func (m *commit) failed(err *sqlerr.Error) {
	m.status.Errors++
	m.status.LastError = err.Message
	if len(m.errors) < mostWarnings {
		m.errors = append(m.errors, err)
	}
}

func (m *commit) warnings(inserted int64) []*sqlerr.Error {
	var list []*sqlerr.Error
	name := m.view.Name
	switch late := m.status.LateRows - m.before.LateRows; {
	case m.before.Ended() && inserted > 0:
		list = append(list, sqlerr.New(sqlerr.Warning, "live view %q has ended, and did not match %s", name, countOf(inserted, "row")).
			WithDetail("It was advanced to infinity."))
	case late > 0:
		list = append(list, sqlerr.New(sqlerr.Warning, "%s came too late for live view %q", countOf(late, "row"), name).
			WithDetail("%s", lateReason(m.tracker.axis, m.before.watermark, m.Settings.Zone)).
			WithHint("See late_rows(%s).", sqltext.QuoteString(name)))
	}
	if m.aheadRows > 0 {
		list = append(list, sqlerr.New(sqlerr.Warning, "live view %q holds back %s dated in the future", name, countOf(m.aheadRows, "row")).
			WithDetail("%s", aheadReason))
	}
	for _, err := range m.errors {
		list = append(list, errorWarning(name, err))
	}
	if untold := m.status.Errors - m.before.Errors - int64(len(m.errors)); untold > 0 {
		list = append(list, untoldWarning(name, untold, m.status.LastError))
	}
	return list
}

const aheadReason = "A row that is further ahead of the clock than max_ahead does not move the watermark, and waits for it."

func lateReason(x axis, watermark instant, zone *time.Location) string {
	if watermark == beginning {
		return "A row is late if its event time is NULL."
	}
	return "A row is late if its event time is NULL or before the watermark, " + x.format(watermark, zone) + "."
}

func errorWarning(view string, err *sqlerr.Error) *sqlerr.Error {
	warning := *err
	warning.Message = fmt.Sprintf("error in live view %q: %s", view, err.Message)
	return &warning
}

func untoldWarning(view string, count int64, last string) *sqlerr.Error {
	return sqlerr.New(sqlerr.Warning, "%s in live view %q", countOf(count, "more error"), view).WithDetail("The last was: %s.", last)
}

func countOf[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
