package condition

import (
	"math"

	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// fixedTerm is a term that is the same for all rows of a question.
type fixedTerm interface {
	// read returns its number, and the first row for which that is sure to be right.
	read() (number float64, sureFrom int)
}

// never is beyond every row.
const never = math.MaxInt32

func (b *binder) fixed(t formula.Term) fixedTerm {
	h := b.history
	if t.Kind == formula.MatchNumber {
		return matchNumber{h}
	}
	c, track := h.columns.get(t.Column), h.trackOf(t.At.Variable)
	switch cover := b.step.Cover(track.members); t.Kind {
	case formula.Value:
		if t.At.First {
			return &firstValue{h, track, c.values(), t.At.Logical, cover}
		}
		if cover.Own {
			t.At.Logical--
		}
		return &lastValue{track, c.values(), t.At.Logical}
	case formula.Count:
		return b.counter(t)
	case formula.Sum:
		return &fixedSum{sum: newFold(track, c, false), count: b.counter(t)}
	case formula.Average:
		return &fixedSum{sum: newFold(track, c, false), count: b.counter(t), divides: true}
	case formula.Maximum:
		return newFold(track, c, true)
	}
	return &fixedDistinct{track: track, column: c}
}

type matchNumber struct{ history *History }

func (m matchNumber) read() (float64, int) { return float64(m.history.attempt.Number), 0 }

// lastValue is LAST(x, back) of a variable that has none of the run's rows.
type lastValue struct {
	track   *track
	numbers []float64
	back    int
}

func (l *lastValue) read() (float64, int) {
	if l.back >= l.track.count {
		return rowindex.Null, 0
	}
	return l.numbers[l.track.nth(l.track.count-1-l.back)], 0
}

// firstValue is FIRST(x, passed).
type firstValue struct {
	history *History
	track   *track
	numbers []float64
	passed  int
	cover   formula.Cover
}

func (f *firstValue) read() (float64, int) {
	missing := f.passed - f.track.count
	switch row := f.history.end + missing; {
	case missing < 0:
		return f.numbers[f.track.nth(f.passed)], 0
	case f.cover.Run == formula.NoRows && (missing > 0 || !f.cover.Own), row >= len(f.numbers):
		return rowindex.Null, 0
	case f.cover.Run != formula.AllRows:
		return 0, never
	case f.cover.Own:
		// The run will take that row.
		return f.numbers[row], row
	default:
		return f.numbers[row], row + 1
	}
}

// counter counts the rows of a track in which a column is not NULL.
type counter struct {
	track *track
	fold  *fold // nil if every row counts
}

// counter returns the count of the values that an aggregate reads.
func (b *binder) counter(t formula.Term) counter {
	if t.Kind != formula.Count {
		_, t = t.Parts()
	}
	c, track := b.history.columns.get(t.Column), b.history.trackOf(t.At.Variable)
	if !c.hasNull() {
		return counter{track: track}
	}
	return counter{track, newFold(track, c, false)}
}

func (c counter) read() (float64, int) {
	if c.fold == nil {
		return float64(c.track.count), 0
	}
	return c.fold.read()
}

type fixedSum struct {
	sum     *fold
	count   counter
	divides bool
}

func (f *fixedSum) read() (float64, int) {
	count, _ := f.count.read()
	if count == 0 {
		return rowindex.Null, 0
	}
	sum, _ := f.sum.read()
	if f.divides {
		return sum / count, 0
	}
	return sum, 0
}

// fold is the sum or the maximum of a column over a track. Each stretch is a range query, and the result for
// all stretches before each one is kept, so that the cost does not grow with the match.
type fold struct {
	track   *track
	column  *column
	maximum bool
	earlier []partial // for each stretch
	window  rowindex.Window
	maxima  rowindex.Maxima // for sweeps
}

type partial struct {
	serial int64 // of the stretch
	result float64
}

func newFold(t *track, c *column, maximum bool) *fold {
	return &fold{track: t, column: c, maximum: maximum}
}

func (f *fold) read() (float64, int) {
	empty := 0.0
	if f.maximum {
		empty = rowindex.Null
	}
	if f.track.count == 0 {
		return empty, 0
	}
	stretches := f.track.stretches
	if len(stretches) == 1 && f.maximum {
		return f.greatestIn(&stretches[0]), 0
	}
	if len(stretches) == 1 {
		return f.through(empty, &stretches[0]), 0
	}
	known := min(len(f.earlier), len(stretches))
	for known > 0 && f.earlier[known-1].serial != stretches[known-1].serial {
		known--
	}
	f.earlier = f.earlier[:known]
	for i := known; i < len(stretches); i++ {
		result := empty
		if i > 0 {
			result = f.through(f.earlier[i-1].result, &stretches[i-1])
		}
		f.earlier = append(f.earlier, partial{stretches[i].serial, result})
	}
	return f.through(f.earlier[len(stretches)-1].result, &stretches[len(stretches)-1]), 0
}

// through adds a stretch to the result for those before it.
func (f *fold) through(before float64, s *stretch) float64 {
	if !f.maximum {
		sums := f.column.sums(nil)
		return before + (sums[s.to] - sums[s.from])
	}
	return greater(before, f.greatestIn(s))
}

func (f *fold) greatestIn(s *stretch) float64 {
	if f.column.tree == nil {
		f.column.index(nil)
	}
	return f.column.tree.Greatest(s.from, s.to, &f.window)
}

// greater returns the greater of two numbers, or the one that is not Null.
func greater(a, b float64) float64 { return rowindex.Number(max(rowindex.Key(a), rowindex.Key(b))) }

// fixedDistinct counts the different values in a track. Consecutive rows are a question for the index.
// Others are followed row by row, in a set that can forget its latest members.
type fixedDistinct struct {
	track  *track
	column *column
	index  *rowindex.Distinct

	seen    snapshot
	members []member
	places  []int32 // for each identity, its place in members if it is there
}

type member struct{ identity, rowsBefore int32 }

func (d *fixedDistinct) read() (float64, int) {
	c := d.column
	if d.track.count == 0 {
		return 0, 0
	}
	if len(d.track.stretches) == 1 {
		if d.index == nil {
			d.index = c.space.NewDistinct(c.values(), c.distinct, nil)
		}
		return float64(d.index.Count(d.track.stretches[0].from, d.track.stretches[0].to)), 0
	}
	if d.places == nil {
		d.places = make([]int32, c.distinct)
	}
	taken := d.seen.update(d.track)
	c.space.Steps += d.track.count - taken
	for len(d.members) > 0 && int(d.members[len(d.members)-1].rowsBefore) >= taken {
		d.members = d.members[:len(d.members)-1]
	}
	for from, to := range d.track.rowsFrom(taken) {
		for _, number := range c.values()[from:to] {
			if !math.IsNaN(number) && !d.has(int32(number)) {
				d.places[int(number)] = int32(len(d.members))
				d.members = append(d.members, member{int32(number), int32(taken)})
			}
			taken++
		}
	}
	return float64(len(d.members)), 0
}

func (d *fixedDistinct) has(identity int32) bool {
	place := int(d.places[identity])
	return place < len(d.members) && d.members[place].identity == identity
}
