package pattern

import (
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
)

// examiner gathers one runner's findings for a diagnosis. It stands between the matcher and the history to watch the tests.
type examiner struct {
	*history
	runner   *Runner
	findings findings
	lastStop stop
}

// stop is where an attempt failed, in terms that outlast the block.
type stop struct {
	partition, step int
	row             int64
}

func newExaminer(r *Runner) *examiner {
	return &examiner{history: r.history, runner: r, findings: newFindings(r.state.Program)}
}

// examineBlock looks at the rows that the matcher has not seen before.
func (x *examiner) examineBlock() error {
	partitions := x.runner.input.Partitions
	from, to := x.runner.repeated, int(partitions[len(partitions)-1])
	x.findings.rows += int64(to - from)
	x.findings.partitions += int64(len(partitions)-1) - vector.BoolLane(x.block.Continued)
	if !x.block.Continued {
		x.lastStop = stop{}
	}
	for i, end := range partitions[1:] {
		for row := max(int(partitions[i])+1, from); row < int(end); row++ {
			x.findings.ties += vector.BoolLane(x.tiesWithPrevious(row))
		}
	}
	for v, c := range x.conditions {
		if c.rowLocal != nil && x.findings.outcomes[v]&wasTrue == 0 {
			if err := x.examineRowLocal(v, from, to); err != nil && !isDataError(err) {
				return err
			}
		}
	}
	return nil
}

func (x *examiner) tiesWithPrevious(row int) bool {
	return !slices.ContainsFunc(x.node.OrderBy, func(key plan.SortKey) bool {
		column := x.column(key.Column)
		return vector.Compare(column, row-1, column, row) != 0
	})
}

func (x *examiner) column(column plan.Column) *vector.Vector {
	return x.block.Rows.Cols[columnIndex(x.input, column)]
}

func (x *examiner) examineRowLocal(v, from, to int) error {
	c, b := &x.conditions[v], x.runner.bitmaps
	b.part.View(b.operands, from, to)
	truths, err := x.evaluate(c.rowLocal, &x.rowLocal, b.part)
	if err != nil {
		return err
	}
	var seen outcomes
	for row := range truths.Len() {
		seen |= outcomeOf(truths, row)
	}
	// If some row passes these conjuncts, the tests of the others have the last word.
	if c.historic != nil && seen&wasTrue != 0 {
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

func (x *examiner) evaluate(lowered plan.Expr, l *lowering, operands *vector.Batch) (*vector.Vector, error) {
	expr, err := eval.Compile(lowered, l.columns, x.env)
	if err != nil {
		return nil, err
	}
	return expr.Eval(operands)
}

// Take implements rpr.History.
func (x *examiner) Take(v rpr.Variable, from, to int) (int, error) {
	reached, err := x.history.Take(v, from, to)
	switch seen := &x.findings.outcomes[v]; {
	case x.conditions[v].historic == nil || err != nil:
	case reached > from:
		*seen |= wasTrue
	case *seen&(wasTrue|wasFalse) == 0:
		x.push(v, from, from+1)
		if truth, err := x.valueAt(x.node.Variables[v].Condition, v, from); err == nil {
			*seen |= outcomeOf(truth, 0)
		}
		x.Rewind(from)
	}
	return reached, err
}

// valueAt evaluates a part of v's condition on the last row of the history.
func (x *examiner) valueAt(e plan.Expr, v rpr.Variable, row int) (*vector.Vector, error) {
	in, err := x.fillOperands(v, row)
	if err != nil {
		return nil, err
	}
	// The program's lowering already has every operand, and is shared, so a copy does the work.
	l := x.conditions[v].operands
	l.operands, l.columns = slices.Clip(l.operands), slices.Clip(l.columns)
	return x.evaluate(l.lower(x.simplify(e, v)), &x.conditions[v].operands, in.operands)
}

func (x *examiner) countMatches(found *rpr.Matches) {
	for i := range found.List {
		if match := &found.List[i]; match.Partial {
			x.findings.timeouts++
		} else {
			x.findings.matches++
			x.findings.empty += vector.BoolLane(match.Start == match.End)
		}
	}
}
