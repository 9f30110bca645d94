package live

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window/pattern"
)

// search finds the matches that have become final, in the keys that have a new row or whose deadline has come.
func (t *tracker) search() error {
	if t.watermark == end {
		t.keys.enqueueAll()
	}
	// Skimming comes first, since it may put a deadline off.
	if err := t.skim(); err != nil {
		return err
	}
	t.keys.enqueueDue(t.watermark)
	if err := inBlocks(t.keys.queue, t.searchBlock); err != nil {
		return err
	}
	clear(t.keys.queue)
	t.keys.queue, t.unmatched = t.keys.queue[:0], 0
	if t.watermark == end {
		t.held.release(t.held.rows)
		t.keys = newKeyTable()
	}
	return t.held.tidy(t.keys.tickets)
}

// skim takes the keys whose new rows change nothing out of the queue: those rows lengthen a session, say, or fall into the gap
// of a funnel. That is told without the rows held, so a long attempt is not searched again for each row.
func (t *tracker) skim() error {
	behind := int32(t.stream.Behind())
	t.clearArrival()
	for _, k := range t.keys.queue {
		if k.seen <= behind {
			continue
		}
		t.addToArrival(k, k.rows[k.seen-behind:])
		t.skimmed, t.context = append(t.skimmed, k), append(t.context, behind)
		if len(t.tickets) < limits.blockRows {
			continue
		}
		if err := t.skimBlock(); err != nil {
			return err
		}
	}
	err := t.skimBlock()
	t.keys.queue = slices.DeleteFunc(t.keys.queue, func(k *key) bool { return !k.queued })
	return err
}

func (t *tracker) skimBlock() error {
	if len(t.skimmed) == 0 {
		return nil
	}
	if err := t.fillArrival(); err != nil {
		return err
	}
	wakes, err := t.stream.Skim(t.arrival, t.context)
	if err != nil {
		return err
	}
	for i, k := range t.skimmed {
		if wakes[i] {
			continue
		}
		k.queued, k.seen = false, int32(len(k.rows))
		t.journal.extendKey(k)
		if deadline, moved := t.stream.Postponed(&t.arrival, i); moved {
			t.setDeadline(k, deadline)
		}
	}
	t.clearArrival()
	return t.saveKeys()
}

func (t *tracker) clearArrival() {
	a := &t.arrival
	a.Starts, a.Cursors, t.tickets, t.skimmed, t.context = a.Starts[:0], a.Cursors[:0], t.tickets[:0], t.skimmed[:0], t.context[:0]
}

func (t *tracker) addToArrival(k *key, rows []ticket) {
	a := &t.arrival
	a.Starts, a.Cursors = append(a.Starts, int32(len(t.tickets))), append(a.Cursors, k.cursor)
	t.tickets = append(t.tickets, rows...)
}

// fillArrival fetches the rows of the keys that have been added.
func (t *tracker) fillArrival() error {
	if err := t.env.Context.Err(); err != nil {
		return err
	}
	rows, err := t.held.fetch(t.tickets)
	if err != nil {
		return err
	}
	t.input = vector.Batch{Cols: rows.Cols[:len(t.query.below.exprs)], Len: rows.Len}
	t.handed += int64(rows.Len)
	a := &t.arrival
	a.Starts = append(a.Starts, int32(rows.Len))
	a.Rows, a.Watermark, a.Ended = &t.input, t.axis.value(t.watermark), t.watermark == end
	return nil
}

// inBlocks calls use with as many keys at a time as fill a block.
func inBlocks(keys []*key, use func([]*key) error) error {
	for len(keys) > 0 {
		n := 0
		for rows := 0; n < len(keys) && rows < limits.blockRows; n++ {
			rows += max(len(keys[n].rows), 1)
		}
		if err := use(keys[:n]); err != nil {
			return err
		}
		keys = keys[n:]
	}
	return nil
}

func (t *tracker) searchBlock(keys []*key) error {
	a := &t.arrival
	t.clearArrival()
	for _, k := range keys {
		t.addToArrival(k, k.rows)
	}
	if err := t.fillArrival(); err != nil {
		return err
	}
	emit := func(matches *vector.Batch) error { return t.above.apply(matches, t.listener.matched, t.failedAbove) }
	failed := func(partition int, err error) { t.fail(err, pick(a.Rows.Cols, t.keyPlaces), int(a.Starts[partition])) }
	progress, err := t.stream.Advance(*a, emit, failed)
	if err != nil {
		return err
	}
	for i, k := range keys {
		t.update(k, &progress[i])
	}
	return t.saveKeys()
}

// update lets go of what the matcher no longer needs of a key.
func (t *tracker) update(k *key, progress *pattern.Progress) {
	k.queued, k.cursor = false, progress.Cursor
	if progress.Forget {
		t.held.release(len(k.rows))
		t.journal.forgetKey(k)
		t.keys.forget(k)
		return
	}
	t.held.release(progress.Keep)
	k.rows = slices.Delete(k.rows, 0, progress.Keep)
	if cap(k.rows) > spareRows && len(k.rows) < cap(k.rows)/4 {
		k.rows = slices.Clone(k.rows)
	}
	k.seen = int32(len(k.rows))
	t.journal.changeKey(k, progress.Keep)
	t.setDeadline(k, progress.Deadline)
}

func (t *tracker) setDeadline(k *key, deadline vector.Value) {
	at := t.axis.instantOf(deadline)
	if at == noTime || at == unreadable {
		at = end
	}
	t.keys.setDeadline(k, at)
}

// failedBelow reports the error of a source row.
func (t *tracker) failedBelow(row *vector.Batch, err error) {
	t.failOnRow(err, t.query.keys, t.query.below.input, row)
}

// failedAbove reports the error of a row that the pattern gave.
func (t *tracker) failedAbove(row *vector.Batch, err error) {
	var keys []plan.Expr
	for _, column := range t.query.Pattern.PartitionBy {
		keys = append(keys, column.Ref())
	}
	t.failOnRow(err, keys, t.query.above.input, row)
}

func (t *tracker) failOnRow(err error, keys []plan.Expr, columns []plan.Column, row *vector.Batch) {
	// If the key cannot be computed either, the error goes without it.
	var values []*vector.Vector
	if list, invalid := eval.CompileList(keys, columns, t.env); invalid == nil {
		if computed, invalid := list.Eval(row); invalid == nil {
			values = computed.Cols
		}
	}
	t.fail(err, values, 0)
}

// fail reports an error, and adds to its message the key that some vectors have in a row.
func (t *tracker) fail(err error, keys []*vector.Vector, row int) {
	const longestValue = 200
	var parts []string
	for i, values := range keys {
		value := textio.Format(values.Value(row), t.env.Functions.Zone)
		value = value[:textio.PrefixLength(value, longestValue)]
		if !values.IsNull(row) && !values.Type.IsNumber() {
			value = sqltext.QuoteString(value)
		}
		if name := t.query.Pattern.PartitionBy[i].Name; name != "" {
			value = name + " = " + value
		}
		parts = append(parts, value)
	}
	// Its position is in the text of the view.
	failure := sqlerr.From(err).At(0)
	if len(parts) > 0 {
		failure.Message += " (" + strings.Join(parts, ", ") + ")"
	}
	t.listener.failed(failure)
}
