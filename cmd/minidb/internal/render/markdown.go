package render

import "github.com/minidb/minidb/internal/value/vector"

// markdown prints a table of GitHub's Markdown, aligned so that its source reads well too.
type markdown struct {
	grid
	started bool
}

func newMarkdown(base printer) *markdown {
	const shortestRule = 3
	m := &markdown{grid: newGrid(base, escapeMarkdown)}
	for i, width := range m.widths {
		m.widths[i] = max(width, shortestRule)
	}
	return m
}

// escapeMarkdown keeps text from ending its cell, and from becoming HTML, a link or emphasis.
func escapeMarkdown(dst, text []byte) []byte {
	for _, c := range text {
		switch c {
		case '\n':
			dst = append(dst, "<br>"...)
		case '\t':
			dst = append(dst, ' ')
		case '\\', '|', '<', '[', '*', '`':
			dst = append(dst, '\\', c)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

func (m *markdown) Write(batch *vector.Batch) error { return m.add(batch, m.printBlock) }

func (m *markdown) Finish() error {
	if err := m.drain(m.printBlock); err != nil {
		return err
	}
	return m.flush()
}

func (m *markdown) printBlock() error {
	if !m.started && !m.TuplesOnly {
		m.printHeader()
	}
	m.started = true
	for i := range m.rows {
		m.printRow(m.row(i))
		if err := m.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (m *markdown) printHeader() {
	m.printRow(m.header)
	for i, width := range m.widths {
		m.put("|")
		m.repeat('-', width+1)
		if m.fields[i].Type.IsNumber() {
			m.put(":")
		} else {
			m.put("-")
		}
	}
	m.put("|\n")
}

func (m *markdown) printRow(cells []cell) {
	for i, c := range cells {
		before, after := 0, m.widths[i]-int(c.width)
		if m.fields[i].Type.IsNumber() {
			before, after = after, before
		}
		m.put("|")
		m.repeat(' ', before+1)
		m.buffer = append(m.buffer, m.textOf(c)...)
		m.repeat(' ', after+1)
	}
	m.put("|\n")
}
