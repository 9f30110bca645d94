package pattern

import (
	"encoding/binary"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// AppendKey implements rpr.History. A key holds values rather than row numbers wherever it can,
// so that histories which no later test can tell apart share an entry.
func (h *history) AppendKey(key []byte, reads uint64, end int) []byte {
	if h.node.FrameNavigation {
		key = appendInt(key, min(end-h.attempt.FrameStart, h.behind))
	}
	for place, o := range h.keyed {
		if reads&keyBit(place) == 0 {
			continue
		}
		switch o.kind {
		case numberOperand:
			key = binary.AppendVarint(key, h.attempt.Number)
		case aggregateOperand:
			key = h.appendAggregate(key, o.aggregation, end)
		default:
			key = h.appendNavigation(key, o, end)
		}
	}
	return key
}

// appendNavigation covers every row that the position is on now, or will be on after more rows are taken.
func (h *history) appendNavigation(key []byte, o operand, end int) []byte {
	at := o.at
	count := h.count(at.variable, end)
	followsRow := at.variable == plan.Universal && !at.first
	if o.kind == classifierOperand {
		reach := max(-at.physical, 0)
		if followsRow {
			reach += at.logical
		}
		key = h.appendLabels(key, min(reach, len(h.labels)))
	}
	if followsRow {
		return appendInt(key, min(count, at.logical))
	}
	key = appendInt(key, min(count, at.logical+1))
	from, to := max(count-1-at.logical, 0), count
	if at.first {
		from, to = at.logical, min(count, at.logical+1)
	}
	for n := from; n < to; n++ {
		key = h.appendOperand(key, o, h.move(h.nth(at.variable, n), at.physical), end)
	}
	return key
}

func (h *history) appendOperand(key []byte, o operand, row, end int) []byte {
	switch {
	case row == rpr.NoRow:
		return append(key, 0)
	case o.kind == columnOperand:
		return appendValue(append(key, 1), h.block.Rows.Cols[o.column], row)
	case o.kind == classifierOperand && row >= end:
		return appendInt(append(key, 2), row)
	case o.kind == classifierOperand:
		return appendInt(append(key, 1), int(h.label(row)))
	}
	return append(key, 1)
}

func (h *history) appendLabels(key []byte, n int) []byte {
	key = appendInt(key, n)
	for _, label := range h.labels[len(h.labels)-n:] {
		key = appendInt(key, int(label))
	}
	return key
}

func (h *history) appendAggregate(key []byte, a *aggregation, end int) []byte {
	count := h.count(a.Variable, end)
	if a.countsRows() {
		return appendInt(key, count)
	}
	if r := h.registers[a]; r != nil && !r.spoiled() {
		return r.appendKey(append(key, 0))
	}
	key = appendInt(append(key, 1), count)
	for _, o := range a.members.operands {
		if o.kind == numberOperand {
			key = binary.AppendVarint(key, h.attempt.Number)
			continue
		}
		for _, row := range h.trackOf(a.Variable).rows {
			key = h.appendOperand(key, o, int(row), end)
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
