package pattern

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// locate returns the row at a position for each viewpoint, or rpr.NoRow.
func (m *measurer) locate(at position) []int32 {
	if m.isLocated && m.located == at {
		return m.rows
	}
	m.located, m.isLocated = at, true
	view, matches := m.view, m.view.found.List
	m.rows = vector.Sized(m.rows, len(view.match))
	switch {
	case view.end == nil:
		m.locateInMatches(m.rows, at)
	case at.final:
		m.matchRows = vector.Sized(m.matchRows, len(matches))
		m.locateInMatches(m.matchRows, at)
		for i, match := range view.match {
			m.rows[i] = m.matchRows[match]
		}
	case at.variable == plan.Universal:
		for i, match := range view.match {
			m.rows[i] = at.among(matches[match].Start, view.end[i])
		}
	default:
		v := m.listed(at.variable)
		for i, match := range view.match {
			if m.rows[i] = at.among(v.offsets[match], v.seen[i]); m.rows[i] != rpr.NoRow {
				m.rows[i] = v.rows[m.rows[i]]
			}
		}
	}
	if at.physical != 0 {
		for i, row := range m.rows {
			if match := &matches[view.match[i]]; row != rpr.NoRow {
				m.rows[i] = int32(m.step(int(row), at.physical, int(match.Partition), int(match.Origin)))
			}
		}
	}
	return m.rows
}

// among applies FIRST or LAST to a range.
func (at *position) among(from, to int32) int32 {
	switch {
	case at.logical >= int(to-from):
		return rpr.NoRow
	case at.first:
		return from + int32(at.logical)
	}
	return to - 1 - int32(at.logical)
}

// locateInMatches applies FIRST or LAST to each whole match.
func (m *measurer) locateInMatches(rows []int32, at position) {
	matches := m.view.found.List[:len(rows)]
	if at.variable == plan.Universal {
		for i := range matches {
			rows[i] = at.among(matches[i].Start, matches[i].End)
		}
		return
	}
	switch index := m.variables[at.variable].index; {
	case at.first && at.logical == 0:
		index.FirstRows(rows)
	case at.first:
		for i := range matches {
			rows[i] = index.Nth(&matches[i], int64(at.logical))
		}
	case at.logical == 0:
		index.LastRows(rows)
	default:
		countdown := m.countdowns[at.anchor()]
		for i := range matches {
			rows[i] = countdown.Row(&matches[i])
		}
	}
}

// labelsAt returns the label at a position for each viewpoint. Labels after a running view's end can be seen.
func (m *measurer) labelsAt(at position) []rpr.Variable {
	view := m.view
	if at == currentRow && view.end != nil {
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
		label := noLabel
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
