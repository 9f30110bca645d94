package condition

import (
	"encoding/binary"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// AppendKey implements rpr.History. A key holds values rather than row numbers wherever it can,
// so that histories which no later test can tell apart share an entry.
func (h *History) AppendKey(key []byte, reads uint64, end int) []byte {
	h.ask(end)
	if h.block.Node.FrameNavigation {
		key = appendInt(key, min(end-h.attempt.FrameStart, h.block.Behind))
	}
	for place, o := range h.conditions.keyed {
		if reads&keyBit(place) == 0 {
			continue
		}
		switch o.Kind {
		case operand.Number:
			key = binary.AppendVarint(key, h.attempt.Number)
		case operand.Aggregate:
			key = h.appendAggregate(key, o.Aggregation)
		default:
			key = h.appendNavigation(key, o)
		}
	}
	return key
}

// appendNavigation covers every row that the position is on now, or will be on after more rows are taken.
func (h *History) appendNavigation(key []byte, o operand.Operand) []byte {
	at, t := o.At, h.trackOf(o.At.Variable)
	followsRow := at.Variable == plan.Universal && !at.First
	if o.Kind == operand.Classifier {
		reach := max(-at.Physical, 0)
		if followsRow {
			reach += at.Logical
		}
		key = h.appendLabels(key, min(reach, len(h.labels)))
	}
	if followsRow {
		return appendInt(key, min(t.count, at.Logical))
	}
	key = appendInt(key, min(t.count, at.Logical+1))
	from, to := max(t.count-1-at.Logical, 0), t.count
	if at.First {
		from, to = at.Logical, min(t.count, at.Logical+1)
	}
	for n := from; n < to; n++ {
		key = h.appendOperand(key, o, h.move(t.nth(n), at.Physical))
	}
	return key
}

func (h *History) appendOperand(key []byte, o operand.Operand, row int) []byte {
	switch {
	case row == rpr.NoRow:
		return append(key, 0)
	case o.Kind == operand.Column:
		return appendValue(append(key, 1), h.block.Rows.Cols[o.Column], row)
	case o.Kind == operand.Classifier && row >= h.end:
		return appendInt(append(key, 2), row)
	case o.Kind == operand.Classifier:
		return appendInt(append(key, 1), int(h.label(row, h.end)))
	}
	return append(key, 1)
}

func (h *History) appendLabels(key []byte, n int) []byte {
	key = appendInt(key, n)
	for _, label := range h.labels[len(h.labels)-n:] {
		key = appendInt(key, int(label))
	}
	return key
}

func (h *History) appendAggregate(key []byte, a *operand.Aggregation) []byte {
	t := h.trackOf(a.Variable)
	if a.CountsRows() {
		return appendInt(key, t.count)
	}
	if r := h.registers[a]; r != nil {
		// After an error the rows themselves make the key, and the next test meets that error again.
		if usable, _ := r.catchUp(&h.space); usable {
			return r.appendKey(append(key, 0))
		}
	}
	key = appendInt(append(key, 1), t.count)
	for _, o := range a.Members.Operands {
		if o.Kind == operand.Number {
			key = binary.AppendVarint(key, h.attempt.Number)
			continue
		}
		for from, to := range t.rowsFrom(0) {
			for row := from; row < to; row++ {
				key = h.appendOperand(key, o, row)
			}
		}
	}
	return key
}

// appendValue appends the lanes of a row. Within one vector, equal lanes mean equal values.
func appendValue(key []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(key, 0)
	}
	key = binary.AppendVarint(append(key, 1), v.Data[row])
	if v.High != nil {
		key = binary.AppendVarint(key, v.High[row])
	}
	if v.Scales != nil {
		key = appendInt(key, v.ScaleAt(row))
	}
	return key
}

func appendInt(key []byte, n int) []byte { return binary.AppendVarint(key, int64(n)) }
