package textfile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
)

// delimitedSplitter splits CSV and PostgreSQL's text format.
type delimitedSplitter struct {
	options *Options
	cells   []cell.Cell // the latest record
	moves   []move
}

// move takes a cell of each record to its column.
type move struct {
	position int
	column   []cell.Cell
}

// record reads the record at the chunk's position. A comment has no cells.
func (d *dialect) record(format Format, c *chunk, cells []cell.Cell) ([]cell.Cell, *sqlerr.Error) {
	switch {
	case c.data[c.pos] == d.comment:
		c.pos = afterLineEnd(c.data, c.pos+bytes.IndexAny(c.data[c.pos:], "\r\n"))
		return cells, nil
	case format == CopyText:
		return d.textRecord(c, cells)
	}
	return d.csvRecord(c, cells)
}

func (s *delimitedSplitter) split(c *chunk, t *table) error {
	f, width := c.file, len(c.file.names)
	s.prepare(f, t)
	dropBlank := s.options.Strictness == Lenient && !s.options.KeepBlankRows && width > 1
	dropTotals := s.options.SkipTotals == Yes
	for c.pos < c.end && !t.full() {
		start := c.pos
		cells, err := f.record(s.options.Format, c, s.cells[:0])
		if err != nil {
			return err
		}
		if len(cells) == 0 || dropBlank && cells[0].Len() == 0 && isBlank(cells) || dropTotals && isTotal(c.data, cells) {
			continue
		}
		if len(cells) != width {
			if cells, err = s.fit(c, cells); err != nil {
				return c.fail(start, err.WithDetail("Expected %d fields and found %d in %q.", width, len(cells),
					excerpt(bytes.TrimRight(c.data[start:c.pos], "\r\n"))))
			}
			if cells == nil {
				continue
			}
		}
		row := len(t.starts)
		for _, m := range s.moves {
			m.column[row] = cells[m.position]
		}
		s.cells, t.starts = cells, append(t.starts, int32(start))
	}
	return nil
}

// prepare lists the moves, and makes NULL the columns that the file lacks.
func (s *delimitedSplitter) prepare(f *file, t *table) {
	s.moves = s.moves[:0]
	for position, field := range f.fieldAt {
		if field >= 0 && t.columns[field] != nil {
			s.moves = append(s.moves, move{position, t.columns[field]})
		}
	}
	if !s.options.UnionByName {
		return
	}
	for field, column := range t.columns {
		if !slices.Contains(f.fieldAt, field) {
			for row := range column {
				column[row] = cell.Missing
			}
		}
	}
}

// fit mends a record of the wrong width where that loses nothing. It returns nil for an empty line.
func (s *delimitedSplitter) fit(c *chunk, cells []cell.Cell) ([]cell.Cell, *sqlerr.Error) {
	names := c.file.names
	switch {
	case len(cells) == 1 && isBlank(cells) && s.options.Strictness != Exact && !s.options.PadRows:
		return nil, nil
	case len(cells) > len(names) && s.options.Strictness == Lenient && isBlank(cells[len(names):]):
		return cells[:len(names)], nil
	case len(cells) > len(names):
		return cells, sqlerr.New(sqlerr.BadCopyFileFormat, "extra data after last expected column").
			WithHint("A field that holds the delimiter must be in quotes. The options delimiter and skip override what was detected.")
	case !s.options.PadRows && !c.file.onlyUnnamedAfter(len(cells)):
		return cells, sqlerr.New(sqlerr.BadCopyFileFormat, "missing data for column %q", names[len(cells)]).
			WithHint("The option null_padding fills short rows with NULL.")
	}
	for len(cells) < len(names) {
		cells = append(cells, cell.Missing)
	}
	return cells, nil
}

// onlyUnnamedAfter reports whether the header has only a trailing delimiter from a position on.
func (f *file) onlyUnnamedAfter(position int) bool {
	return f.hasHeader && position == len(f.names)-1 && f.names[position] == defaultName(position)
}

func isBlank(cells []cell.Cell) bool {
	for _, c := range cells {
		if c.Len() > 0 {
			return false
		}
	}
	return true
}

// isTotal reports whether a record's first text is a word that spreadsheets put before sums.
func isTotal(data []byte, cells []cell.Cell) bool {
	for _, c := range cells {
		if c.Len() > 0 {
			label := strings.TrimSuffix(string(c.Text(data)), ":")
			return slices.ContainsFunc([]string{"total", "totals", "subtotal", "grand total", "sum"},
				func(word string) bool { return strings.EqualFold(word, label) })
		}
	}
	return false
}

// looksLikeTotals reports whether the record at start looks like sums below the data: it has
// the label, and that stands where the first record has a value, or it has a gap where that has none.
func (c *chunk) looksLikeTotals(start int) bool {
	again := *c
	again.pos, again.data = start, slices.Clip(c.data)
	cells, err := c.file.csvRecord(&again, nil)
	if err != nil || len(cells) < 2 || !isTotal(again.data, cells) {
		return false
	}
	label := slices.IndexFunc(cells, func(c cell.Cell) bool { return c.Len() > 0 })
	for i, class := range c.file.firstRecord[:min(len(cells), len(c.file.firstRecord))] {
		if i == label && class == cell.Value || cells[i].Len() == 0 && class != cell.Empty {
			return true
		}
	}
	return false
}
