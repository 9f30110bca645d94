package diagnosis

import (
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
	"github.com/minidb/minidb/window/pattern/condition"
	"github.com/minidb/minidb/window/pattern/operand"
)

// Examiner gathers one runner's findings for a diagnosis. It stands between the matcher and the history to watch the tests.
type Examiner struct {
	*condition.History
	diagnosis  *Diagnosis
	block      *operand.Block
	conditions *condition.Conditions
	bitmaps    *condition.Bitmaps

	findings findings
	lastStop stop
	dropped  int64 // rows of the block's first partition that came before the block
	examined int64 // rows of the last partition so far
}

// stop is where an attempt failed, in terms that outlast the block.
type stop struct {
	partition, step int
	row             int64
}

// NewExaminer returns an examiner for one runner, which must close it.
func (d *Diagnosis) NewExaminer(b *operand.Block, c *condition.Conditions, bitmaps *condition.Bitmaps, h *condition.History) *Examiner {
	return &Examiner{History: h, diagnosis: d, block: b, conditions: c, bitmaps: bitmaps, findings: d.newFindings()}
}

// Close hands in the findings.
func (x *Examiner) Close() { x.diagnosis.add(&x.findings) }

// ExamineBlock looks at the rows that it has not seen before. So many rows of the first partition came before the block.
func (x *Examiner) ExamineBlock(block window.Block, dropped int64) error {
	last := len(block.Starts) - 2
	from, to := int(x.examined-dropped), block.Rows.Len
	if !block.Continued {
		from, x.lastStop = 0, stop{}
	}
	if block.Open {
		to = max(to-x.block.Ahead, int(block.Starts[last]), from) // NEXT of the others has not come
	}
	x.dropped, x.examined = dropped, int64(to)-int64(block.Starts[last])
	if last == 0 {
		x.examined += dropped
	}
	x.findings.rows += int64(to - from)
	x.findings.partitions += int64(last+1) - vector.BoolLane(block.Continued)
	for i, end := range block.Starts[1:] {
		for row := max(int(block.Starts[i])+1, from); row < min(int(end), to); row++ {
			x.findings.ties += vector.BoolLane(x.tiesWithPrevious(row))
		}
	}
	for v, seen := range x.findings.outcomes {
		if x.conditions.HasBitmap(rpr.Variable(v)) && seen&wasTrue == 0 {
			if err := x.examineRowLocal(rpr.Variable(v), from, to); err != nil && !operand.IsDataError(err) {
				return err
			}
		}
	}
	return nil
}

func (x *Examiner) tiesWithPrevious(row int) bool {
	return !slices.ContainsFunc(x.block.Node.OrderBy, func(key plan.SortKey) bool {
		column := x.block.Column(key.Column)
		return vector.Compare(column, row-1, column, row) != 0
	})
}

func (x *Examiner) examineRowLocal(v rpr.Variable, from, to int) error {
	truths, err := x.bitmaps.Truths(v, from, to)
	if err != nil {
		return err
	}
	var seen outcomes
	for row := range truths.Len() {
		seen |= outcomeOf(truths, row)
	}
	// If some row passes these conjuncts, the tests of the others have the last word.
	if x.conditions.HasTest(v) {
		seen &^= wasTrue
	}
	x.findings.outcomes[v] |= seen
	return nil
}

func outcomeOf(truths *vector.Vector, row int) outcomes {
	switch {
	case truths.IsNull(row):
		return wasNull
	case truths.Data[row] == 0:
		return wasFalse
	}
	return wasTrue
}

// Take implements rpr.History.
func (x *Examiner) Take(v rpr.Variable, from, to int) (int, error) {
	reached, err := x.History.Take(v, from, to)
	switch seen := &x.findings.outcomes[v]; {
	case !x.conditions.HasTest(v) || err != nil:
	case reached > from:
		*seen |= wasTrue
	case *seen&(wasTrue|wasFalse) == 0:
		if truth, err := x.ValueAt(x.block.Node.Variables[v].Condition, v, from); err == nil {
			*seen |= outcomeOf(truth, 0)
		}
	}
	return reached, err
}

// Seek implements rpr.History. It is never sure, so that Take sees each row that passes.
func (x *Examiner) Seek(q *rpr.Question) (int, bool, error) {
	row, _, err := x.History.Seek(q)
	return row, false, err
}

// CountMatches must see every batch.
func (x *Examiner) CountMatches(found *rpr.Matches) {
	for i := range found.List {
		if match := &found.List[i]; match.Partial {
			x.findings.timeouts++
		} else {
			x.findings.matches++
			x.findings.empty += vector.BoolLane(match.Start == match.End)
		}
	}
}
