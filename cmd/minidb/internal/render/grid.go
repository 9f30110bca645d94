package render

import (
	"bytes"

	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/vector"
)

// gridBytes is how much of a result is held back to align it. Beyond that it is printed
// in blocks of this size, and a column widens from the block that needs it.
const gridBytes = 16 << 20

// cell is a value's text in a grid.
type cell struct {
	from, to  int
	width     int32 // of its widest line
	multiline bool
	null      bool
}

const cellBytes = 24

// grid holds rows as text that is safe to print, with the width of each column.
type grid struct {
	printer
	// escape rewrites a value's safe text for the format, appending to dst.
	escape func(dst, text []byte) []byte

	text    []byte
	header  []cell
	cells   []cell // row by row
	rows    int    // in cells
	printed int64  // rows before those
	widths  []int
	safe    []byte
}

func newGrid(base printer, escape func(dst, text []byte) []byte) grid {
	g := grid{printer: base, escape: escape, widths: make([]int, len(base.fields))}
	for i, field := range g.fields {
		g.header = append(g.header, g.newCell([]byte(field.Name)))
		g.widths[i] = int(g.header[i].width)
	}
	return g
}

// add takes in a batch, and calls printBlock whenever the grid is full.
func (g *grid) add(batch *vector.Batch, printBlock func() error) error {
	null := []byte(g.Null)
	for row := range batch.Len {
		for i, column := range batch.Cols {
			var c cell
			if column.IsNull(row) {
				c = g.newCell(null)
				c.null = true
			} else {
				g.scratch = textio.Append(g.scratch[:0], column, row, g.zone)
				c = g.newCell(g.scratch)
			}
			g.cells, g.widths[i] = append(g.cells, c), max(g.widths[i], int(c.width))
		}
		if g.rows++; len(g.text)+len(g.cells)*cellBytes >= gridBytes {
			if err := g.drain(printBlock); err != nil {
				return err
			}
		}
	}
	if !g.AtOnce {
		return nil
	}
	if err := g.drain(printBlock); err != nil {
		return err
	}
	return g.flush()
}

// drain prints the rows that are held, and forgets them.
func (g *grid) drain(printBlock func() error) error {
	if err := printBlock(); err != nil {
		return err
	}
	g.printed, g.rows, g.cells = g.printed+int64(g.rows), 0, g.cells[:0]
	if len(g.header) > 0 {
		g.text = g.text[:g.header[len(g.header)-1].to]
	}
	return nil
}

func (g *grid) newCell(value []byte) cell {
	c := cell{from: len(g.text)}
	g.safe = appendSafe(g.safe[:0], value)
	g.text = g.escape(g.text, g.safe)
	c.to = len(g.text)
	for rest, more := g.text[c.from:], true; more; c.multiline = c.multiline || more {
		var line []byte
		line, rest, more = cutLine(rest)
		c.width = max(c.width, int32(lineWidth(line)))
	}
	return c
}

func (g *grid) row(i int) []cell { return g.cells[i*len(g.fields):][:len(g.fields)] }

func (g *grid) textOf(c cell) []byte { return g.text[c.from:c.to] }

func (g *grid) put(text string) { g.buffer = append(g.buffer, text...) }

func (g *grid) repeat(c byte, count int) {
	for range count {
		g.buffer = append(g.buffer, c)
	}
}

func cutLine(text []byte) (line, rest []byte, more bool) {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end], text[end+1:], true
	}
	return text, nil, false
}
