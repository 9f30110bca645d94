package condition

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// labelTable is a condition on the label at one position, such as PREV(CLASSIFIER()) = 'UP', computed once for each label.
type labelTable struct {
	at operand.Position
	// truths has a row for no row at all, one for a row outside the match, and then one for each variable.
	truths *vector.Vector
}

const labelOffset = 2

func newLabelTable(e plan.Expr, block *operand.Block) (*labelTable, error) {
	reads := operand.Lowering{Input: block.Input}
	lowered := reads.Lower(e)
	labels := []rpr.Variable{operand.NoLabel, operand.NoLabel}
	for v := range block.Names {
		labels = append(labels, rpr.Variable(v))
	}
	cases := operand.NewBatch(reads.Columns)
	cases.Len = len(labels)
	for i, o := range reads.Operands {
		out := cases.Cols[i]
		if o.Kind == operand.Classifier {
			block.FillLabels(out, labels)
			continue
		}
		out.Resize(len(labels))
		for row := range labels {
			out.Data[row] = vector.BoolLane(row > 0)
		}
	}
	truths, err := evaluate(lowered, reads.Columns, cases, block.Env)
	return &labelTable{at: reads.Operands[0].At, truths: truths}, err
}

// labelTest tests the last row of the history by a label table.
type labelTest struct {
	history *History
	table   *labelTable
	truth   bool
}

func (t *labelTest) find(r rowindex.Range, pass bool) int {
	h, truths, place := t.history, t.table.truths, 0
	if row := h.locate(t.table.at, h.trackOf(t.table.at.Variable).count); row != rpr.NoRow {
		place = labelOffset + int(h.label(row, h.end))
	}
	return constant(!truths.IsNull(place) && truths.Data[place] == vector.BoolLane(t.truth)).find(r, pass)
}
