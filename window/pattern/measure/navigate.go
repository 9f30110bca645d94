package measure

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// locate returns the row at a position for each viewpoint, or rpr.NoRow.
func (m *measurer) locate(at operand.Position) []int32 {
	if m.isLocated && m.located == at {
		return m.rows
	}
	m.located, m.isLocated = at, true
	view, matches := m.view, m.view.found.List
	m.rows = vector.Sized(m.rows, len(view.match))
	switch {
	case view.end == nil:
		m.locateInMatches(m.rows, at)
	case at.Final:
		m.matchRows = vector.Sized(m.matchRows, len(matches))
		m.locateInMatches(m.matchRows, at)
		for i, match := range view.match {
			m.rows[i] = m.matchRows[match]
		}
	case at.Variable == plan.Universal:
		for i, match := range view.match {
			m.rows[i] = at.Among(matches[match].Start, view.end[i])
		}
	default:
		v := m.listed(at.Variable)
		for i, match := range view.match {
			m.rows[i] = at.Among(v.offsets[match], v.seen[i])
			if m.rows[i] != rpr.NoRow {
				m.rows[i] = v.members.Rows[m.rows[i]]
			}
		}
	}
	if at.Physical != 0 {
		for i, row := range m.rows {
			if match := &matches[view.match[i]]; row != rpr.NoRow {
				m.rows[i] = int32(m.block.Step(int(row), at.Physical, int(match.Partition), int(match.Origin)))
			}
		}
	}
	return m.rows
}

// locateInMatches applies FIRST or LAST to each whole match.
func (m *measurer) locateInMatches(rows []int32, at operand.Position) {
	matches := m.view.found.List[:len(rows)]
	if at.Variable == plan.Universal {
		for i := range matches {
			rows[i] = at.Among(matches[i].Start, matches[i].End)
		}
		return
	}
	switch index := m.variables[at.Variable].index; {
	case at.First && at.Logical == 0:
		index.FirstRows(rows)
	case at.First:
		for i := range matches {
			rows[i] = index.Nth(&matches[i], int64(at.Logical))
		}
	case at.Logical == 0:
		index.LastRows(rows)
	default:
		countdown := m.countdowns[at.Anchor()]
		for i := range matches {
			rows[i] = countdown.Row(&matches[i])
		}
	}
}

// labelsAt returns the label at a position for each viewpoint. Labels after a running view's end can be seen.
func (m *measurer) labelsAt(at operand.Position) []rpr.Variable {
	view := m.view
	if at == operand.CurrentRow && view.end != nil {
		return view.label
	}
	segments := view.found.Segments
	m.labelsOfOperands = m.labelsOfOperands[:0]
	// Within a match the rows never go back, so one walk over its segments serves all its viewpoints.
	previous, cursor := int32(-1), int32(0)
	for i, row := range m.locate(at) {
		match := &view.found.List[view.match[i]]
		if view.match[i] != previous {
			previous, cursor = view.match[i], match.Head
		}
		label := operand.NoLabel
		if match.Start <= row && row < match.End {
			if row >= segments[match.Last].From {
				cursor = match.Last
			}
			for row >= segments[cursor].To {
				cursor = segments[cursor].Next
			}
			label = segments[cursor].Variable
		}
		m.labelsOfOperands = append(m.labelsOfOperands, label)
	}
	return m.labelsOfOperands
}
