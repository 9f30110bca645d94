package live

import (
	"cmp"
	"errors"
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
	rows := t.unmatched
	if t.watermark == end {
		_, rows = t.settledCounts()
	}
	t.unmatched = 0
	return t.eachShard(rows, (*shard).search)
}

func (s *shard) search() error {
	watermark := s.tracker.watermark
	if watermark == end {
		s.keys.wakeAll()
	}
	s.keys.orderQueue()
	// Skimming comes first, since it may put a deadline off.
	if err := s.inBlocks(s.keys.queue, s.rowsToSkim, s.skimBlock); err != nil {
		return err
	}
	s.keys.queue = slices.DeleteFunc(s.keys.queue, func(n keyNumber) bool { return !s.keys.at(n).queued })
	s.keys.wakeDue(watermark)
	if err := s.inBlocks(s.keys.queue, s.allRows, s.searchBlock); err != nil {
		return err
	}
	s.keys.queue = s.keys.queue[:0]
	if watermark == end {
		s.held.release(s.held.rows)
		s.keys.free()
		s.keys = newKeyTable(s.keys.space, s.keys.ranges)
	}
	if err := s.keys.compact(); err != nil {
		return err
	}
	return s.tidyHeld()
}

func (s *shard) allRows(n keyNumber) (rows []ticket, wanted bool) { return s.keys.rows(n), true }

func (s *shard) rowsToSkim(n keyNumber) (rows []ticket, wanted bool) {
	rows = s.keys.rows(n)
	from, wanted := s.stream.SkimFrom(&s.keys.at(n).cursor, len(rows))
	return rows[from:], wanted
}

// inBlocks fetches the chosen rows of as many keys at a time as fill a block, and calls use with those keys.
func (s *shard) inBlocks(keys []keyNumber, choose func(keyNumber) ([]ticket, bool), use func([]keyNumber, *vector.Batch) error) error {
	for len(keys) > 0 {
		starts := s.arrival.Starts[:0]
		s.arrived, s.tickets = s.arrived[:0], s.tickets[:0]
		for ; len(keys) > 0 && max(len(s.tickets), len(s.arrived)) < limits.blockRows; keys = keys[1:] {
			rows, wanted := choose(keys[0])
			if wanted {
				s.arrived, starts = append(s.arrived, keys[0]), append(starts, int32(len(s.tickets)))
				s.tickets = append(s.tickets, rows...)
			}
		}
		if len(s.arrived) == 0 {
			break
		}
		s.arrival.Starts = append(starts, int32(len(s.tickets)))
		rows, err := s.held.fetch(s.tickets)
		if err = cmp.Or(err, s.env.Context.Err()); err != nil {
			return err
		}
		if err := use(s.arrived, rows); err != nil {
			return err
		}
	}
	return nil
}

// arrivalOf completes the arrival that inBlocks has begun.
func (s *shard) arrivalOf(rows *vector.Batch) *pattern.Arrival {
	t := s.tracker
	s.input = vector.Batch{Cols: rows.Cols[:len(t.query.below.exprs)], Len: rows.Len}
	s.handed += int64(rows.Len)
	a := &s.arrival
	a.Rows, a.Watermark, a.Ended = &s.input, t.axis.value(t.watermark), t.watermark == end
	return a
}

// skimBlock takes the keys that need no search out of the queue.
func (s *shard) skimBlock(keys []keyNumber, rows *vector.Batch) error {
	if err := s.stream.LoadToSkim(s.arrivalOf(rows)); err != nil {
		return err
	}
	for i, n := range keys {
		progress := s.stream.Skim(i, s.keys.partition(n), int(s.keys.at(n).rows.len))
		if progress == nil {
			continue
		}
		if err := s.update(n, progress); err != nil {
			return err
		}
	}
	return nil
}

func (s *shard) searchBlock(keys []keyNumber, rows *vector.Batch) error {
	if err := s.stream.LoadToSearch(s.arrivalOf(rows)); err != nil {
		return err
	}
	for i, n := range keys {
		progress, err := s.stream.Search(i, s.keys.partition(n))
		if err != nil {
			return err
		}
		if err := s.update(n, progress); err != nil {
			return err
		}
		if progress.Told {
			s.journal.noteProgress(s.keys, n)
		}
	}
	return errors.Join(s.stream.Flush(), s.journal.saveProgress())
}

// update lets go of what the matcher no longer needs of a key.
func (s *shard) update(n keyNumber, progress *pattern.Progress) error {
	s.keys.at(n).queued = false
	s.held.release(progress.Keep)
	if err := s.keys.trim(n, progress.Keep, progress.Waiting); err != nil || !progress.Moved {
		return err
	}
	deadline := s.tracker.axis.instantOf(progress.Deadline)
	if deadline == noTime || deadline == unreadable {
		deadline = end
	}
	return s.keys.setDeadline(n, deadline)
}

func (t *tracker) emit(matches *vector.Batch) error {
	return t.above.apply(matches, t.listener.matched, t.failedAbove)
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
	t.listener.failed(t.withKey(err, values, 0))
}

// withKey adds to the message of an error the key that some vectors have in a row.
func (t *tracker) withKey(err error, keys []*vector.Vector, row int) *sqlerr.Error {
	const longestValue = 200
	var parts []string
	for i, values := range keys {
		value := textio.Format(values.Value(row), t.resources.Zone)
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
	return failure
}
