package textfile

import (
	"bytes"
	"slices"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
)

// delimitedSplitter splits CSV and PostgreSQL's text format.
type delimitedSplitter struct {
	options *Options
	cells   []cell.Cell // room for a record
	moves   []move
	// suspectStarts marks the first bytes of the records that must be examined, even if they are full and as wide as the header.
	suspectStarts [256]bool
}

// move takes a cell of each record to its column.
type move struct {
	position int
	column   []cell.Cell
}

// record reads the record at the chunk's position. A comment has no cells.
func (d *dialect) record(format Format, c *chunk, cells []cell.Cell) ([]cell.Cell, *sqlerr.Error) {
	switch {
	case c.data[c.pos] == d.comment && d.comment != 0:
		c.skipLine(c.pos)
		return cells, nil
	case d.gap > 0:
		return d.alignedRecord(c, cells), nil
	case format == CopyText:
		return d.textRecord(c, cells)
	}
	return d.csvRecord(c, cells)
}

func (s *delimitedSplitter) split(c *chunk, t *table) *sqlerr.Error {
	f, width := c.file, len(c.file.names)
	s.prepare(f, t)
	s.markSuspectStarts(f)
	s.cells = slices.Grow(s.cells[:0], width)
	for c.pos < c.end && !t.full() {
		start := c.pos
		c.recordStart = start
		cells, err := f.record(s.options.Format, c, s.cells[:0])
		if err != nil {
			return err
		}
		isOrdinary := len(cells) > 0 && len(cells) == width && cells[0].Len() > 0 && !s.suspectStarts[c.data[start]] && c.pos <= c.validEnd
		if !isOrdinary {
			s.cells = cells
			cells, err = s.examine(c, cells)
			if err != nil {
				return err
			}
			if cells == nil {
				continue
			}
		}
		row := len(t.starts)
		for _, m := range s.moves {
			m.column[row] = cells[m.position]
		}
		t.starts = append(t.starts, int32(start))
	}
	return nil
}

// examine checks the latest record, and returns its cells at the file's width, or nil if it is no row of data.
func (s *delimitedSplitter) examine(c *chunk, cells []cell.Cell) ([]cell.Cell, *sqlerr.Error) {
	f, start, width := c.file, c.recordStart, len(c.file.names)
	lenient := s.options.Strictness == Lenient
	switch {
	case len(cells) == 0,
		lenient && !s.options.KeepBlankRows && width > 1 && isBlank(cells, !f.quotedHeader),
		s.options.SkipTotals == Yes && c.isTotal(start, cells),
		lenient && f.isLaterComment(c.data[start:], len(cells)),
		f.repeatsHeader(c.data[start:c.pos]):
		return nil, nil
	case s.refusesTotals() && c.isHeadedAsTotal(cells):
		return nil, c.fail(start, errTotals("a row"))
	}
	if err := c.checkText(start); err != nil {
		return nil, err
	}
	if len(cells) == width {
		return cells, nil
	}
	fitted, err := s.fit(c, cells)
	if err != nil {
		line := bytes.TrimRight(c.data[start:c.pos], "\r\n")
		return nil, c.fail(start, err.WithDetail("Expected %d fields and found %d in %q.", width, len(cells), excerpt(line)))
	}
	return fitted, nil
}

// refusesTotals reports whether any row may be the last, as in a followed file.
func (s *delimitedSplitter) refusesTotals() bool {
	o := s.options
	return o.growing && o.Strictness == Lenient && o.SkipTotals == Detect && o.Format == CSV
}

// markSuspectStarts notes the bytes with which a comment or the header starts. A row of totals may start with any.
func (s *delimitedSplitter) markSuspectStarts(f *file) {
	seeksTotals := s.options.SkipTotals == Yes || s.refusesTotals()
	for b := range s.suspectStarts {
		s.suspectStarts[b] = seeksTotals
	}
	s.suspectStarts['#'], s.suspectStarts[byteOrderMark[0]] = true, true
	if len(f.headerLine) > 0 {
		s.suspectStarts[f.headerLine[0]] = true
	}
}

// skipRecord goes on after a bad record, or after its first line if its end was not found.
func (s *delimitedSplitter) skipRecord(c *chunk, _ *table) bool {
	if c.pos == c.recordStart {
		c.skipLine(c.pos)
	}
	return true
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
	case len(cells) == 1 && isBlank(cells, false) && s.options.Strictness != Exact && !s.options.PadRows:
		return nil, nil
	case len(cells) > len(names) && s.options.Strictness == Lenient && isBlank(cells[len(names):], false):
		return cells[:len(names)], nil
	case c.data[c.recordStart] == '#' && s.options.Format == CSV && !s.options.PadRows:
		return cells, errWidth(names, len(cells)).WithHint("The option comment => '#' leaves out lines that start so.")
	case len(cells) > len(names):
		return cells, errWidth(names, len(cells)).
			WithHint("A field that holds the delimiter must be in quotes. The options delimiter and skip override what was detected. " +
				"If later rows have more columns, name them all in the option columns, and add null_padding.")
	case !s.options.PadRows && !c.file.onlyUnnamedAfter(len(cells)):
		return cells, errWidth(names, len(cells)).WithHint("The option null_padding fills short rows with NULL, and on_error can leave them out.")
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

func errWidth(names []string, found int) *sqlerr.Error {
	if found > len(names) {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "extra data after last expected column")
	}
	return sqlerr.New(sqlerr.BadCopyFileFormat, "missing data for column %q", names[found])
}

// isBlank reports whether cells hold nothing. Where quotes count, "" is something: the empty text.
func isBlank(cells []cell.Cell, quotesCount bool) bool {
	return !slices.ContainsFunc(cells, func(c cell.Cell) bool { return c.Len() > 0 || quotesCount && c.Form() == cell.Quoted })
}
