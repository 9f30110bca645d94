package condition

import (
	"math"

	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// movingTerm is a term that changes from one row of a question to the next.
type movingTerm interface {
	// start prepares for the question in hand. The other methods serve only the rows past both limits of the result.
	start() warmUp
	// fill returns the numbers of at most scanRows rows. They are valid until the next call.
	fill(from, to int) []float64
	bounds(from, to int) interval
}

// warmUp tells about the first rows of a question, before a term follows its rule.
type warmUp struct {
	nullBefore int // the term is NULL for earlier rows
	sureFrom   int // it is not known for those between
}

func (w warmUp) and(other warmUp) warmUp {
	return warmUp{max(w.nullBefore, other.nullBefore), max(w.sureFrom, other.sureFrom)}
}

// scanRows is the most rows that are computed at once.
const scanRows = 128

type buffer [scanRows]float64

func (b *binder) moving(t formula.Term) movingTerm {
	if known := b.movers[t]; known != nil {
		return known
	}
	h := b.history
	c, track := h.columns.get(t.Column), h.trackOf(t.At.Variable)
	var m movingTerm
	switch cover := b.step.Cover(track.members); t.Kind {
	case formula.Value:
		m = b.laggingValue(t, c, track, cover)
	case formula.Count, formula.Sum:
		m = b.runningTotal(t, c, track, cover)
	case formula.Average:
		sum, count := t.Parts()
		m = &runningAverage{sum: b.shifted(sum), count: b.shifted(count), values: c}
	case formula.Maximum:
		m = b.runningMaximum(c, track, cover)
	default:
		m = b.runningDistinct(c, track, cover)
	}
	b.movers[t] = m
	return m
}

func (b *binder) shifted(t formula.Term) *shiftedTerm { return b.moving(t).(*shiftedTerm) }

// shiftedTerm is a column that all attempts share, plus a number that is fixed for a question.
type shiftedTerm struct {
	column *column
	offset float64
	locate func() warmUp // sets the offset; nil if that is zero and the term always follows its rule
	// earlier holds, for a total, the prefix sums of the run's rows alone. It is nil if the run adds nothing.
	earlier []float64
	out     *buffer
}

func (s *shiftedTerm) start() warmUp {
	if s.locate == nil {
		return warmUp{}
	}
	return s.locate()
}

func (s *shiftedTerm) fill(from, to int) []float64 {
	numbers := s.column.values()[from:to]
	if s.offset == 0 {
		return numbers
	}
	if s.out == nil {
		s.out = new(buffer)
	}
	out := s.out[:len(numbers)]
	for i, number := range numbers {
		out[i] = number + s.offset
	}
	return out
}

func (s *shiftedTerm) bounds(from, to int) interval {
	tree := s.column.index(nil)
	low, high := tree.Extremes(from, to)
	return interval{low + s.offset, high + s.offset, tree.HasNull(from, to)}
}

// before returns a total without the row under test.
func (s *shiftedTerm) before(row int) float64 {
	if s.earlier == nil {
		return s.offset
	}
	return s.earlier[row] + s.offset
}

// laggingValue is the row under test, or LAST(x, n) of a variable that has the run's rows: the column, moved along.
func (b *binder) laggingValue(t formula.Term, c *column, track *track, cover formula.Cover) *shiftedTerm {
	h, lag := b.history, t.At.Logical
	if !cover.Own {
		lag++
	}
	if lag == 0 {
		return &shiftedTerm{column: c}
	}
	lagging := c.derived(func(numbers []float64) {
		gap := min(lag, len(numbers))
		clear(numbers[:gap])
		copy(numbers[gap:], c.values())
	})
	lagging.present, lagging.distinct = c.present, c.distinct
	return &shiftedTerm{column: lagging, locate: func() warmUp { return warmUp{sureFrom: track.consecutiveSince(h.end) + lag} }}
}

// derived returns a column of as many rows, with no NULL.
func (c *column) derived(fill func(numbers []float64)) *column {
	return &column{space: c.space, rows: c.rows, present: c.rows, fill: fill}
}

// runningTotal is a count or a sum: the prefix sum at the row, less that at the run's beginning, plus the history's total.
func (b *binder) runningTotal(t formula.Term, c *column, track *track, cover formula.Cover) *shiftedTerm {
	h, only := b.history, b.runRowsOf(track)
	s := &shiftedTerm{}
	if cover.Run != formula.NoRows {
		s.earlier = c.sums(only)
	}
	s.column = c.derived(func(numbers []float64) {
		clear(numbers[copy(numbers, s.earlier):])
		for row, number := range c.values() {
			numbers[row] += orZero(number)
		}
	})
	switch {
	case !cover.Own:
		s.column.numbers = s.earlier[:c.rows]
	case cover.Run == formula.AllRows:
		s.column.numbers = s.earlier[1:]
	}
	count := b.counter(t)
	var history fixedTerm = count
	if t.Kind == formula.Sum {
		history = newFold(track, c, false)
	}
	firstValue := b.firstValueOf(t, cover, only)
	s.locate = func() warmUp {
		s.offset, _ = history.read()
		if s.earlier != nil {
			s.offset -= s.earlier[h.end]
		}
		if firstValue == nil {
			return warmUp{}
		}
		if counted, _ := count.read(); counted > 0 {
			return warmUp{}
		}
		return firstValue()
	}
	return s
}

// firstValueOf returns the function that tells from where on a sum is not NULL if the history gave it no value.
// It is nil for a total that is never NULL.
func (b *binder) firstValueOf(t formula.Term, cover formula.Cover, only *rowindex.Marks) func() warmUp {
	h := b.history
	_, count := t.Parts()
	presence := h.columns.get(count.Column)
	if t.Kind == formula.Count || cover.Own && !presence.hasNull() {
		return nil
	}
	own := presence.presentRows()
	ofRun := own.Intersect(only)
	next := func(marks *rowindex.Marks) int {
		if row := marks.Find(rowindex.Range{From: h.end, To: presence.rows}); row != rowindex.NoRow {
			return row
		}
		return never - 1
	}
	return func() warmUp {
		afterRun := never
		if cover.Run != formula.NoRows {
			afterRun = next(ofRun) + 1
		}
		switch {
		case !cover.Own:
			return warmUp{nullBefore: afterRun}
		case cover.Run == formula.AllRows:
			return warmUp{nullBefore: afterRun - 1}
		}
		return warmUp{nullBefore: next(own), sureFrom: afterRun}
	}
}

type runningAverage struct {
	sum, count *shiftedTerm
	values     *column
	out        buffer
}

func (a *runningAverage) start() warmUp { return a.sum.start().and(a.count.start()) }

func (a *runningAverage) fill(from, to int) []float64 {
	out := a.out[:to-from]
	rowindex.Divide(out, a.sum.offset, a.sum.column.values()[from:to], a.count.offset, a.count.column.values()[from:to])
	return out
}

// bounds lets all the rows of the range pull the average as far as their extremes could.
func (a *runningAverage) bounds(from, to int) interval {
	low, high := a.values.index(nil).Extremes(from, to)
	sum, count, added := a.sum.before(from), a.count.before(from), float64(to-from)
	switch {
	case count == 0:
		return interval{low, high, true}
	case math.IsNaN(low):
		return point(sum / count)
	}
	return interval{low: min(sum/count, (sum+added*low)/(count+added)), high: max(sum/count, (sum+added*high)/(count+added))}
}

type runningMaximum struct {
	history  *History
	earlier  *fold
	run, own *rowindex.Tree // what the run's rows and the row under test add, or nil

	asked        int64
	initial, key int64 // the history's maximum, and that with the run's rows before reached
	reached      int
	out          buffer
}

func (b *binder) runningMaximum(c *column, track *track, cover formula.Cover) *runningMaximum {
	m := &runningMaximum{history: b.history, earlier: newFold(track, c, true)}
	if cover.Run != formula.NoRows {
		m.run = c.index(b.runRowsOf(track))
	}
	if cover.Own {
		m.own = c.index(nil)
	}
	return m
}

func (m *runningMaximum) start() warmUp {
	if m.asked != m.history.asked {
		initial, _ := m.earlier.read()
		m.asked, m.initial = m.history.asked, rowindex.Key(initial)
		m.key, m.reached = m.initial, m.history.end
	}
	return warmUp{}
}

// before returns the key of the maximum without the row under test.
func (m *runningMaximum) before(row int) int64 {
	if row < m.reached {
		m.key, m.reached = m.initial, m.history.end
	}
	if row > m.reached && m.run != nil {
		_, high := m.run.Extremes(m.reached, row)
		m.key, m.reached = max(m.key, rowindex.Key(high)), row
	}
	return m.key
}

func (m *runningMaximum) fill(from, to int) []float64 {
	out, key := m.out[:to-from], m.before(from)
	if m.run == m.own {
		key = rowindex.Key(rowindex.RunningMaximum(out, m.run.Column()[from:to], rowindex.Number(key)))
	} else {
		for i := range out {
			out[i] = rowindex.Number(key)
			if m.own != nil {
				out[i] = greater(out[i], m.own.Column()[from+i])
			}
			if m.run != nil {
				key = max(key, rowindex.Key(m.run.Column()[from+i]))
			}
		}
	}
	m.key, m.reached = key, to
	return out
}

func (m *runningMaximum) bounds(from, to int) interval {
	least := rowindex.Number(m.before(from))
	result := interval{least, least, math.IsNaN(least)}
	for _, tree := range [...]*rowindex.Tree{m.run, m.own} {
		if tree == nil {
			continue
		}
		low, high := tree.Extremes(from, to)
		result.high = greater(result.high, high)
		if result.mayBeNull && !(result.low <= low) && !math.IsNaN(low) {
			result.low = low
		}
		if m.run == m.own {
			break
		}
	}
	return result
}

// runningDistinct is count(DISTINCT x) while its variable's rows are consecutive, or a choice's share of consecutive rows.
type runningDistinct struct {
	history *History
	track   *track
	index   *rowindex.Distinct
	cover   formula.Cover
	// ownCounts is set if every row that can be under test is one that the index counts.
	ownCounts bool

	first int // of the variable's rows
	out   buffer
}

func (b *binder) runningDistinct(c *column, track *track, cover formula.Cover) *runningDistinct {
	only := b.runRowsOf(track)
	d := &runningDistinct{history: b.history, track: track, cover: cover, index: c.space.NewDistinct(c.values(), c.distinct, only)}
	d.ownCounts = only == nil || b.accepted != nil && b.accepted.Intersect(only.Complement(c.rows)).Find(rowindex.Range{To: c.rows}) < 0
	return d
}

func (d *runningDistinct) start() warmUp {
	d.first = d.track.consecutiveSince(d.history.end)
	if d.history.end-d.first < d.track.count || d.cover.Run == formula.SomeRows && d.track.count > 0 {
		return warmUp{sureFrom: never}
	}
	return warmUp{}
}

func (d *runningDistinct) fill(from, to int) []float64 {
	out, count := d.out[:to-from], d.index.Count(d.first, from)
	for i := range out {
		isNew := d.index.IsNew(d.first, from+i)
		out[i] = float64(count)
		if d.cover.Own {
			out[i] = float64(count + isNew)
		}
		if d.index.Counts(from + i) {
			count += isNew
		}
	}
	return out
}

func (d *runningDistinct) bounds(from, to int) interval {
	var most int
	switch {
	case !d.cover.Own:
		most = d.index.Count(d.first, to-1)
	case d.ownCounts:
		most = d.index.Count(d.first, to)
	default:
		most = d.index.Count(d.first, to-1) + 1
	}
	return interval{low: float64(d.index.Count(d.first, from)), high: float64(most)}
}
