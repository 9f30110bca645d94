package textfile

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
)

// alignedRecord is csvRecord for columns that are lined up with spaces. Fewer spaces than the dialect's gap belong to the cell.
func (d *dialect) alignedRecord(c *chunk, cells []cell.Cell) []cell.Cell {
	data, pos := c.data, c.pos
	isSpace := func(at int) bool { return data[at] == ' ' || data[at] == '\t' }
	for len(cells) < maxCells {
		for isSpace(pos) {
			pos++
		}
		if isLineEnd(data[pos]) {
			break
		}
		from := pos
		for !isLineEnd(data[pos]) && (!isSpace(pos) || d.gap > 1 && data[pos] == ' ' && !isSpace(pos+1)) {
			pos++
		}
		cells = append(cells, d.bareCell(data, from, pos))
	}
	c.skipLine(pos)
	return cells
}

// tryAligned reads a sample as such columns, or returns nil. Every row must have the same number of cells,
// and some column must hold values, so that a list of names or of times is not cut up.
func tryAligned(d dialect, sample *chunk, options *Options) *trial {
	d.delimiter, d.quote, d.escape = ' ', 0, 0
	for _, gap := range []int{1, 2} {
		d.gap = gap
		t := try(d, *sample, options)
		rows := slices.DeleteFunc(slices.Clone(t.records[t.top:]), func(r record) bool { return r.isComment() })
		if len(rows) < 2 || t.width < 2 || t.regular < len(rows) {
			continue
		}
		last := &rows[len(rows)-1]
		line := string(sample.data[last.start:last.end])
		classes := columnClasses(rows[1:], t.width)
		isPadded := slices.ContainsFunc(rows, func(r record) bool { return strings.Contains(string(sample.data[r.start:r.end]), "  ") })
		holdsValues := slices.ContainsFunc(classes, cell.Class.IsValue) && (isPadded || !slices.Contains(classes, cell.Words))
		if holdsValues && !cell.Classify([]byte(line)).IsValue() {
			return t
		}
	}
	return nil
}

// commentedNames returns the names in a comment right above the rows of such a file, as in "# year month ppm", or nil.
func (t *trial) commentedNames() []string {
	if t.gap == 0 || t.top == 0 {
		return nil
	}
	texts := t.records[t.top-1].texts
	if texts[0] != "#" || len(texts)-1 != t.width {
		return nil
	}
	return texts[1:]
}
