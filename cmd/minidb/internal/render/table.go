package render

import (
	"bytes"
	"fmt"

	"github.com/minidb/minidb/internal/value/vector"
)

// table prints psql's aligned and expanded forms, byte for byte.
type table struct {
	grid
	started  bool
	expanded bool
	unshown  [][]byte // for each cell of the row being printed, its lines that are yet to come; nil for none
}

func newTable(base printer) *table {
	return &table{grid: newGrid(base, expandTabs), unshown: make([][]byte, len(base.fields))}
}

func expandTabs(dst, text []byte) []byte {
	const tabStop = 8
	column := 0
	for {
		before, after, found := bytes.Cut(text, []byte{'\t'})
		dst = append(dst, before...)
		if !found {
			return dst
		}
		if lastBreak := bytes.LastIndexByte(before, '\n'); lastBreak >= 0 {
			column, before = 0, before[lastBreak+1:]
		}
		column += lineWidth(before)
		spaces := tabStop - column%tabStop
		dst, text, column = append(dst, "        "[:spaces]...), after, column+spaces
	}
}

func (t *table) Write(batch *vector.Batch) error { return t.add(batch, t.printBlock) }

func (t *table) Finish() error {
	if err := t.drain(t.printBlock); err != nil {
		return err
	}
	switch {
	case t.TuplesOnly || t.NoCount || t.expanded && t.printed > 0:
	case t.printed == 1:
		t.put("(1 row)\n")
	default:
		t.put(fmt.Sprintf("(%d rows)\n", t.printed))
	}
	if !t.NoCount {
		t.put("\n")
	}
	return t.flush()
}

func (t *table) printBlock() error {
	if !t.started {
		t.started = true
		// One column, as of EXPLAIN, would be no narrower in records.
		tooWide := len(t.fields) > 1 && 0 < t.Width && t.Width < t.totalWidth()
		t.expanded = t.Expand == ExpandAlways || t.Expand == ExpandIfWide && tooWide
		if !t.expanded && !t.TuplesOnly {
			t.printHeader()
		}
		if t.expanded && !t.TuplesOnly && t.Title != "" {
			t.put(Bold.Paint(Safe(t.Title), t.Color) + "\n")
		}
	}
	if t.expanded {
		return t.printRecords()
	}
	for i := 0; i < t.rows && len(t.fields) > 0; i++ {
		t.printRow(t.row(i), false)
		if err := t.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) totalWidth() int {
	total := -1
	for _, width := range t.widths {
		total += width + 3
	}
	return total
}

func (t *table) printHeader() {
	if title := Safe(t.Title); title != "" {
		t.repeat(' ', (t.totalWidth()-Width(title))/2)
		t.put(Bold.Paint(title, t.Color) + "\n")
	}
	if len(t.fields) == 0 {
		t.put("--\n")
		return
	}
	t.printRow(t.header, true)
	for i, width := range t.widths {
		if i > 0 {
			t.put("+")
		}
		t.repeat('-', width+2)
	}
	t.put("\n")
}

// printRow prints as many lines as the row's tallest cell has. A + marks a cell that goes on.
func (t *table) printRow(cells []cell, isHeader bool) {
	for i, c := range cells {
		t.unshown[i] = t.textOf(c)
	}
	for first, anyMore := true, true; anyMore; first = false {
		anyMore = false
		for i, c := range cells {
			ended := !first && t.unshown[i] == nil
			line, width, more := t.unshown[i], int(c.width), false
			t.unshown[i] = nil
			if c.multiline || ended {
				line, t.unshown[i], more = cutLine(line)
				width = lineWidth(line)
			}
			before, style := 0, Plain
			switch spare := t.widths[i] - width; {
			case isHeader:
				before, style = spare/2, Bold
			case t.fields[i].Type.IsNumber() && !ended:
				before = spare
			}
			if c.null && len(line) > 0 {
				style = Faint
			}
			t.repeat(' ', 1+before)
			t.buffer = style.append(t.buffer, line, t.Color)
			t.endCell(t.widths[i]-width-before, more, i == len(cells)-1, isHeader)
			anyMore = anyMore || more
		}
		t.put("\n")
	}
}

func (t *table) endCell(spare int, more, last, isHeader bool) {
	switch {
	case more:
		t.repeat(' ', spare)
		t.put("+")
	case !last || isHeader:
		t.repeat(' ', spare+1)
	}
	if !last {
		t.put("|")
	}
}

// printRecords prints the expanded form.
func (t *table) printRecords() error {
	nameWidth, valueWidth := 0, 0
	for _, c := range t.header {
		nameWidth = max(nameWidth, int(c.width))
	}
	for _, c := range t.cells {
		valueWidth = max(valueWidth, int(c.width))
	}
	rule := bytes.Repeat([]byte{'-'}, nameWidth+valueWidth+3)
	rule[nameWidth+1] = '+'
	if t.Width > 0 {
		rule = rule[:min(len(rule), t.Width)]
	}
	for i := range t.rows {
		number := t.printed + int64(i) + 1
		if !t.TuplesOnly {
			label := fmt.Sprintf("-[ RECORD %d ]", number)
			t.put(label + string(rule[min(len(label), len(rule)):]) + "\n")
		} else if number > 1 {
			t.put(string(rule) + "\n")
		}
		for column, c := range t.row(i) {
			t.printField(t.textOf(t.header[column]), t.textOf(c), nameWidth, valueWidth)
		}
		if err := t.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) printField(names, values []byte, nameWidth, valueWidth int) {
	for moreNames, moreValues := true, true; moreNames || moreValues; {
		var name, value []byte
		name, names, moreNames = cutLine(names)
		t.buffer = Bold.append(t.buffer, name, t.Color)
		t.endCell(nameWidth-lineWidth(name), moreNames, false, false)
		if moreValues {
			value, values, moreValues = cutLine(values)
			t.buffer = append(append(t.buffer, ' '), value...)
			t.endCell(valueWidth-lineWidth(value), moreValues, true, false)
		}
		t.put("\n")
	}
}
