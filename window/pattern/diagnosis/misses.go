package diagnosis

import (
	"fmt"
	"strings"

	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// Missed counts a failed attempt, and describes it if it is among the nearest.
func (x *Examiner) Missed(attempt *rpr.Attempt, miss *rpr.Miss) error {
	f := &x.findings
	f.ended[miss.Step]++
	// A later start that is stopped by the same row has nothing new to tell.
	here := stop{attempt.Partition, miss.Step, x.rowNumber(attempt, miss.Row)}
	if here == x.lastStop {
		return nil
	}
	x.lastStop = here
	near := nearMiss{step: miss.Step, length: miss.Row - attempt.Start, row: x.rowNumber(attempt, attempt.Start)}
	full := len(f.misses) == maxNearMisses
	if full && near.step < f.misses[maxNearMisses-1].step {
		return nil
	}
	for _, key := range x.block.Node.PartitionBy {
		near.partition = append(near.partition, x.block.Column(key).Slice(attempt.Start, attempt.Start+1))
	}
	if full && compareMisses(near, f.misses[maxNearMisses-1]) >= 0 {
		return nil
	}
	start := "from " + x.describeRow(attempt, attempt.Start)
	if len(near.partition) > 0 {
		start = x.describeValues(x.block.Node.PartitionBy, attempt.Start) + ", " + start
	}
	for i, key := range near.partition {
		near.partition[i] = key.Clone()
	}
	near.lines = []string{"  " + start + ": " + x.describeLabels(miss.Replay())}
	for _, line := range x.describeStop(attempt, miss) {
		near.lines = append(near.lines, "    "+line)
	}
	f.addMisses(near)
	return x.block.Env.Context.Err()
}

// rowNumber counts from 1 in the partition.
func (x *Examiner) rowNumber(attempt *rpr.Attempt, row int) int64 {
	number := int64(row-attempt.PartitionStart) + 1
	if attempt.Partition == 0 {
		number += x.dropped
	}
	return number
}

func (x *Examiner) describeRow(attempt *rpr.Attempt, row int) string {
	text := fmt.Sprintf("row %d", x.rowNumber(attempt, row))
	var keys []plan.Column
	for _, key := range x.block.Node.OrderBy {
		keys = append(keys, key.Column)
	}
	if len(keys) > 0 {
		text += " (" + x.describeValues(keys, row) + ")"
	}
	return text
}

func (x *Examiner) describeValues(columns []plan.Column, row int) string {
	texts := make([]string, len(columns))
	for i, column := range columns {
		texts[i] = column.Name + " = " + x.describeValue(x.block.Column(column), row)
	}
	return strings.Join(texts, ", ")
}

func (x *Examiner) describeValue(v *vector.Vector, row int) string {
	const maxCharacters = 60
	if v.IsNull(row) {
		return "NULL"
	}
	text := string(textio.Append(nil, v, row, x.block.Env.Functions.Zone))
	if cut := textio.PrefixLength(text, maxCharacters); cut < len(text) {
		text = text[:cut] + "..."
	}
	if v.Type.HoldsText() {
		return sqltext.QuoteString(text)
	}
	return text
}

// describeLabels writes a run of one label with a count, and leaves out the middle of a long list.
func (x *Examiner) describeLabels(labels []rpr.Variable) string {
	const maxRuns = 12
	var runs []string
	for from, to := 0, 0; from < len(labels); from = to {
		for to < len(labels) && labels[to] == labels[from] {
			to++
		}
		runs = append(runs, x.block.Node.Variables[labels[from]].Name)
		if to-from > 1 {
			runs[len(runs)-1] += fmt.Sprintf("{%d}", to-from)
		}
	}
	switch {
	case len(runs) == 0:
		return "no row taken"
	case len(runs) > maxRuns:
		runs = append(append(runs[:maxRuns/2], "..."), runs[len(runs)-maxRuns/2+1:]...)
	}
	return strings.Join(runs, " ")
}

func (x *Examiner) describeStop(attempt *rpr.Attempt, miss *rpr.Miss) []string {
	step := x.diagnosis.steps[miss.Step]
	for len(step.Items) > 0 {
		step = step.Items[0]
	}
	name := step.Format(x.block.Names)
	if miss.Row == attempt.PartitionEnd {
		return []string{"stopped by the end of the partition, waiting for " + name}
	}
	place := "stopped at " + x.describeRow(attempt, miss.Row)
	switch {
	case step.Op == rpr.Start:
		return []string{place, "^: this is not the first row of the partition"}
	case step.Op == rpr.End:
		return []string{place, "$: the partition has not ended"}
	case miss.Row == attempt.FrameEnd:
		return []string{place, name + ": the row is outside the frame"}
	case miss.Row == miss.Limit:
		return []string{place, name + ": the row is outside the span of WITHIN"}
	}
	return []string{place, name + ": " + x.describeRefusal(step.Variable, miss.Row)}
}

// describeRefusal shows the first conjunct that is not true, with the values that it read.
func (x *Examiner) describeRefusal(v rpr.Variable, row int) string {
	format := x.block.Formatter()
	format.Zone = x.block.Env.Functions.Zone
	format.Annotate = func(e plan.Expr) (string, bool) {
		switch e.(type) {
		case *plan.Navigate, *plan.MatchAggregate, *plan.MatchNumber:
			if value, err := x.ValueAt(e, v, row); err == nil {
				return x.describeValue(value, 0), true
			}
		}
		return "", false
	}
	for _, conjunct := range plan.Conjuncts(x.block.Node.Variables[v].Condition) {
		switch truth, err := x.ValueAt(conjunct, v, row); {
		case err != nil:
			return format.Expr(conjunct) + " raises an error: " + err.Error()
		case truth.IsNull(0):
			return format.Expr(conjunct) + " is NULL"
		case truth.Data[0] == 0:
			return format.Expr(conjunct) + " is false"
		}
	}
	return "its volatile condition was not true"
}
