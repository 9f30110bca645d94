package live

import (
	"context"
	"time"

	"github.com/minidb/minidb/storage"
)

// The option idle lets the clock move the watermark of a source that has gone quiet. Each move is a commit, made by
// a goroutine of the database when a row would settle or an attempt end, and otherwise now and then.

const (
	// leastTick keeps many deadlines that lie close together from being a commit each.
	leastTick = 20 * time.Millisecond
	// slowTick is the shortest time between moves that nothing waits for, and the wait after a commit that failed.
	slowTick = time.Second
)

// quietClock tells since when a view has had no row. It is not stored: time during which the database is closed does not
// count, or the backlog that a service loads after a restart would all be late.
type quietClock struct {
	since time.Time
	from  instant // the watermark at that time; noTime until the view is first loaded
	due   time.Time
}

// watermarkAt returns where the clock has moved the watermark to.
func (q *quietClock) watermarkAt(now time.Time, idle time.Duration) instant {
	quiet := now.Sub(q.since)
	if idle == off || quiet < idle || q.from == beginning || q.from == end {
		return beginning
	}
	return instant{whole: q.from.whole + quiet.Microseconds()}
}

// StartClocks looks for the views with idle of a database that has just been opened.
func (v *Views) StartClocks() error { return v.atLatest(v.startClocks) }

func (v *Views) startClocks(tx *storage.Tx) error {
	now := time.Now()
	for _, view := range tx.Views() {
		if view.Live == nil {
			continue
		}
		// A damaged view is reported when it is used.
		options, badOptions := optionsOf(view)
		tables, badTables := TablesOf(tx, view)
		if badOptions == nil && badTables == nil && options.idle != off {
			v.quiet[tables.journal.ID] = &quietClock{since: now, from: noTime, due: now.Add(options.idle)}
		}
	}
	return nil
}

func (v *Views) idleWatermark(id viewID, t *tracker, now time.Time) instant {
	v.mu.Lock()
	defer v.mu.Unlock()
	q := v.quiet[id]
	if q == nil {
		return beginning
	}
	if q.from == noTime {
		q.from = t.watermark
	}
	return q.watermarkAt(now, t.options.idle)
}

// setClock works out when a view that has just been matched next needs the clock. restart means that it was not the clock's doing.
func (v *Views) setClock(id viewID, t *tracker, restart bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	idle := t.options.idle
	if idle == off || t.watermark == end || t.watermark == beginning {
		delete(v.quiet, id)
		return
	}
	now, q := time.Now(), v.quiet[id]
	if q == nil {
		q, restart = &quietClock{}, true
		v.quiet[id] = q
	}
	was := q.due
	if restart {
		q.since, q.from = now, t.watermark
	}
	q.due = q.since.Add(idle)
	if !q.due.After(now) {
		wait := max(idle, slowTick)
		if next := min(t.pending.earliest().whole, t.earliestAlarm().whole); next < t.watermark.whole+wait.Microseconds() {
			wait = time.Duration(next-t.watermark.whole+1) * time.Microsecond
		}
		q.due = now.Add(max(wait, leastTick))
	}
	if was.IsZero() || q.due.Before(was) {
		select {
		case v.sooner <- struct{}{}:
		default:
		}
	}
}

// KeepClocks calls tick whenever a view's clock is due, until ctx ends. tick must commit a transaction that has called Idle.
func (v *Views) KeepClocks(ctx context.Context, tick func() error) {
	for {
		var due <-chan time.Time
		next, found := v.nextDue()
		if found {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return
		case <-v.sooner:
		case <-due:
			// Rows may have come meanwhile.
			if next, found = v.nextDue(); found && !next.After(time.Now()) && tick() != nil {
				v.postpone()
			}
		}
	}
}

func (v *Views) nextDue() (next time.Time, found bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, q := range v.quiet {
		if !found || q.due.Before(next) {
			next, found = q.due, true
		}
	}
	return next, found
}

// postpone follows a tick that failed, as when the disk is full or another writer would not end.
func (v *Views) postpone() {
	v.mu.Lock()
	defer v.mu.Unlock()
	now := time.Now()
	for _, q := range v.quiet {
		if q.due.Before(now) {
			q.due = now.Add(slowTick)
		}
	}
}

// Idle makes the commit move the watermarks whose clocks are due. The transaction must be the writer.
func (c *Changes) Idle(tx *storage.Tx) {
	exists := map[viewID]bool{}
	for _, view := range tx.Views() {
		if view.Live == nil {
			continue
		}
		if tables, err := TablesOf(tx, view); err == nil {
			exists[tables.journal.ID] = true
		}
	}
	v, now := c.Views, time.Now()
	v.mu.Lock()
	defer v.mu.Unlock()
	for id, q := range v.quiet {
		switch {
		case !exists[id]:
			delete(v.quiet, id)
		case !q.due.After(now):
			c.events = append(c.events, event{kind: idled, view: id})
		}
	}
}
