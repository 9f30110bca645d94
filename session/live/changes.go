package live

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
)

// Changes is what one transaction has done that concerns live views. No tracker hears of it before the commit,
// so rolling back is shortening a list.
type Changes struct {
	Views *Views

	events      []event
	memoryBytes int64 // of the inserted rows that are not in the file
	file        *spill.File
	// touched are the views that have news for subscribers, and warnings those for the writer, once the commit is durable.
	touched  []viewID
	warnings []*sqlerr.Error
}

type eventKind uint8

const (
	inserted eventKind = iota // rows into a table
	created                   // a view, perhaps with rows to backfill
	advanced
	replaced
	dropped
	idled
)

type event struct {
	kind eventKind
	view viewID  // unless inserted
	to   instant // if advanced

	// Rows are in one of three places, and have the columns that table had at the time.
	table    *catalog.Table
	rows     *vector.Batch
	spilled  *spill.Batches
	backfill rowsource.Relation
	count    int64
	closed   bool // to more rows, by a savepoint
}

// IsEmpty reports whether a commit has nothing to do.
func (c *Changes) IsEmpty() bool { return len(c.events) == 0 }

// Savepoint returns what RollbackTo takes.
func (c *Changes) Savepoint() int {
	if n := len(c.events); n > 0 {
		c.events[n-1].closed = true
	}
	return len(c.events)
}

// RollbackTo forgets what has happened since a savepoint.
func (c *Changes) RollbackTo(savepoint int) {
	c.events = slices.Delete(c.events, min(savepoint, len(c.events)), len(c.events))
}

// Close forgets everything.
func (c *Changes) Close() {
	_ = c.file.Close() // nothing in it is needed any more
	if len(c.events) > 0 && c.events[0].rows != nil && c.events[0].rows.Footprint() <= spareBatchBytes {
		c.Views.spare.Store(c.events[0].rows)
	}
	*c = Changes{Views: c.Views}
}

// spareBatchBytes is the most storage for inserted rows that is kept from one transaction to the next.
const spareBatchBytes = 2 << 20

// takeBatch returns an empty batch for a table's rows. A feed that had a new one for each commit would keep the collector busy.
func (v *Views) takeBatch(table *catalog.Table) *vector.Batch {
	spare := v.spare.Swap(nil)
	sameType := func(values *vector.Vector, column catalog.Column) bool { return values.Type == column.Type }
	if spare == nil || !slices.EqualFunc(spare.Cols, table.Columns, sameType) {
		return vector.NewBatch(table.Types())
	}
	spare.Reset()
	return spare
}

// Insert copies rows that have been inserted into a table, for the live views that read it.
func (c *Changes) Insert(host Host, table *catalog.Table, readers []*catalog.View, rows *vector.Batch) error {
	for _, view := range readers {
		if err := c.refuseLate(host, view, rows); err != nil {
			return err
		}
	}
	n := len(c.events)
	if n == 0 || !c.events[n-1].takes(table) {
		c.events = append(c.events, event{kind: inserted, table: table, rows: c.Views.takeBatch(table)})
	}
	e := &c.events[len(c.events)-1]
	before := e.rows.Footprint()
	if err := e.rows.Append(rows); err != nil {
		return err
	}
	e.count += int64(rows.Len)
	c.memoryBytes += e.rows.Footprint() - before
	if c.memoryBytes > ResourcesOf(host.Settings, nil, nil).HeldBytes {
		return c.spill(host.Settings.TempDirectory)
	}
	return nil
}

func (e *event) takes(table *catalog.Table) bool {
	return e.table == table && e.rows != nil && !e.closed && e.count < limits.eventRows
}

// spill moves the inserted rows from memory to a temporary file.
func (c *Changes) spill(dir string) (err error) {
	if c.file == nil {
		if c.file, err = spill.Create(dir); err != nil {
			return err
		}
	}
	for i := range c.events {
		e := &c.events[i]
		if e.rows == nil {
			continue
		}
		spilled := c.file.NewBatches(e.table.Types())
		if err := spilled.Write(e.rows); err != nil {
			return err
		}
		e.rows, e.spilled = nil, spilled
	}
	c.memoryBytes = 0
	return nil
}

// each calls use with the event's rows, as rows of the table that its source has since become.
func (e *event) each(ctx context.Context, source *catalog.Table, use func(*vector.Batch) error) error {
	reshaped := func(rows *vector.Batch) error {
		rows, err := reshape(rows, e.table.Columns, source.Columns)
		if err != nil {
			return err
		}
		return use(rows)
	}
	if sameColumns(e.table, source) {
		reshaped = use
	}
	switch {
	case e.rows != nil:
		return reshaped(e.rows)
	case e.spilled != nil:
		return drain(e.spilled.NewReader().Next, reshaped)
	}
	return scan(ctx, e.backfill, nil, reshaped)
}

// reshape gives rows other columns. One that they lack has the value that rows older than it have.
func reshape(rows *vector.Batch, from, to []catalog.Column) (*vector.Batch, error) {
	reshaped := &vector.Batch{Cols: make([]*vector.Vector, len(to)), Len: rows.Len}
	for place, c := range to {
		same := func(old catalog.Column) bool { return old.ID == c.ID && old.Type.Base() == c.Type.Base() }
		if at := slices.IndexFunc(from, same); at >= 0 {
			reshaped.Cols[place] = rows.Cols[at]
			continue
		}
		value := vector.Null(c.Type)
		if c.Backfill != nil {
			value = *c.Backfill
		}
		reshaped.Cols[place] = vector.New(c.Type)
		if err := reshaped.Cols[place].Fill(value, rows.Len); err != nil {
			return nil, err
		}
	}
	return reshaped, nil
}

// refuseLate is on_late = 'error'. The watermark cannot move while the transaction is the writer,
// so the statement that has the late row can be the one to fail.
func (c *Changes) refuseLate(host Host, view *catalog.View, rows *vector.Batch) error {
	refuses := func(option catalog.LiveOption) bool {
		return option.Name == "on_late" && strings.EqualFold(option.Value, "error")
	}
	if !slices.ContainsFunc(view.Live.Options, refuses) {
		return nil
	}
	tables, err := TablesOf(host.Tx, view)
	if err != nil {
		return err
	}
	cached, err := c.Views.load(host, view, tables)
	if err != nil || cached.tracker.watermark == end {
		return err
	}
	t := cached.tracker
	t.serve(host.Context, nil)
	times, err := t.eventTimes(rows)
	if err != nil {
		return err
	}
	t.lateRows = t.lateRows[:0]
	for row, at := range times {
		if at != unreadable && at.before(t.watermark) {
			t.lateRows = append(t.lateRows, int32(row))
		}
	}
	if err := t.excuseDropped(rows); err != nil || len(t.lateRows) == 0 {
		return err
	}
	late := sqlerr.New(sqlerr.CheckViolation, "row is too late for live view %q", view.Name)
	at, zone := times[t.lateRows[0]], host.Settings.Zone
	if at == noTime {
		return late.WithDetail("Its event time is NULL.")
	}
	return late.WithDetail("Its event time is %s, and the watermark is %s.", t.axis.format(at, zone), t.axis.format(t.watermark, zone))
}

// Create stores a new live view, and makes its tables.
func (c *Changes) Create(host Host, view *catalog.View, backfill bool) error {
	tx, source := host.Tx, SourceOf(host.Tx, view)
	for number := 1; view.Live.Tables == ""; number++ {
		// No name in SQL can hold a NUL.
		name := fmt.Sprintf("\x00live view %d", number)
		if taken, _ := tx.Lookup(name+journalSuffix, false); taken == nil {
			view.Live.Tables = name
		}
	}
	create := func(suffix, state string, fields ...types.Field) (*catalog.Table, error) {
		def := &catalog.Table{Name: view.Live.Tables + suffix, Hidden: true, State: state}
		for _, field := range fields {
			def.Columns = append(def.Columns, catalog.Column{Name: field.Name, Type: field.Type})
		}
		return tx.CreateTable(def)
	}
	if _, err := create(matchesSuffix, "", append(slices.Clip(view.Columns), Seq)...); err != nil {
		return err
	}
	if _, err := create(lateSuffix, "", pick(source.Fields(), ReadPlaces(view, source))...); err != nil {
		return err
	}
	status := Status{watermark: beginning, settledBefore: beginning}
	journal, err := create(journalSuffix, status.encode(), types.Field{Name: "piece", Type: types.Text})
	if err != nil {
		return err
	}
	e := event{kind: created, view: journal.ID, table: source}
	if backfill {
		if e.backfill, err = tx.Relation(source); err != nil {
			return err
		}
		e.count = e.backfill.EstimateRows()
	}
	c.events = append(c.events, e)
	return tx.PutView(view)
}

// ReadPlaces returns the places of the source's columns that a live view reads.
func ReadPlaces(view *catalog.View, source *catalog.Table) []int {
	var places []int
	for place, column := range source.Columns {
		if slices.Contains(view.Live.Reads, column.ID) {
			places = append(places, place)
		}
	}
	return places
}

// Replace gives a live view a new definition, which has the old one's Tables. It returns how many keys lose their attempts.
func (c *Changes) Replace(host Host, view *catalog.View) (openKeys int64, err error) {
	tables, err := TablesOf(host.Tx, view)
	if err != nil {
		return 0, err
	}
	status, err := tables.Status()
	if err != nil {
		return 0, err
	}
	openKeys, status.OpenKeys, status.replaced = status.OpenKeys, 0, true
	if err := tables.setStatus(host.Tx, &status); err != nil {
		return 0, err
	}

	// Late rows keep their values in the columns that both definitions read.
	source, late := SourceOf(host.Tx, view), tables.Late.Clone()
	late.Columns = nil
	for _, field := range pick(source.Fields(), ReadPlaces(view, source)) {
		column := catalog.Column{Name: field.Name, Type: field.Type}
		if old := tables.Late.ColumnIndex(field.Name); old >= 0 {
			column = tables.Late.Columns[old]
		}
		late.Columns = append(late.Columns, column)
	}
	if _, err := host.Tx.AlterTable(host.Context, late); err != nil {
		return 0, err
	}
	c.events = append(c.events, event{kind: replaced, view: tables.journal.ID})
	return openKeys, host.Tx.PutView(view)
}

// Drop removes a live view and its tables.
func (c *Changes) Drop(host Host, view *catalog.View) error {
	tables, err := TablesOf(host.Tx, view)
	if err != nil {
		return err
	}
	for _, table := range []*catalog.Table{tables.Matches, tables.Late, tables.journal} {
		if err := host.Tx.DropTable(table); err != nil {
			return err
		}
	}
	c.events = append(c.events, event{kind: dropped, view: tables.journal.ID})
	return host.Tx.DropView(view)
}

// Advance promises that no row before a value of the event time's kind will come. Nil ends the input.
func (c *Changes) Advance(host Host, view *catalog.View, to *vector.Value) error {
	tables, err := TablesOf(host.Tx, view)
	if err != nil {
		return err
	}
	x, at := axis{view.Live.EventType}, end
	if to != nil {
		at = x.instantOf(*to)
	}
	switch {
	case at == noTime:
		return sqlerr.New(sqlerr.NullValueNotAllowed, "cannot advance to NULL")
	case at == unreadable || to != nil && x.IsFloat() && math.IsNaN(to.Float()):
		return errFarOut
	case x.horizon(time.Time{}, nil, off).before(at):
		at = end
	}
	c.events = append(c.events, event{kind: advanced, view: tables.journal.ID, to: at})
	return nil
}
