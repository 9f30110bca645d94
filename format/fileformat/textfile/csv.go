package textfile

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
)

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func (d *dialect) endsCell(b byte) bool { return b == d.delimiter || isLineEnd(b) }

func (d *dialect) isSpace(b byte) bool { return (b == ' ' || b == '\t') && b != d.delimiter }

// afterLineEnd returns the position after the line end at pos.
func afterLineEnd(data []byte, pos int) int {
	if data[pos] == '\r' && data[pos+1] == '\n' {
		return pos + 2
	}
	return pos + 1
}

// csvRecord appends the cells of the record at the chunk's position, and moves past it.
func (d *dialect) csvRecord(c *chunk, cells []cell.Cell) ([]cell.Cell, *sqlerr.Error) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	delimiters, quotes := ones*uint64(d.delimiter), ones*uint64(d.quote)
	data, pos, emptyIsNull := c.data, c.pos, d.null == ""
	for {
		from := pos
		for {
			// The lowest high bit marks the first byte that is one of the four.
			word := binary.LittleEndian.Uint64(data[pos:])
			a, b, lf, cr := word^delimiters, word^quotes, word^(ones*'\n'), word^(ones*'\r')
			if found := ((a-ones)&^a | (b-ones)&^b | (lf-ones)&^lf | (cr-ones)&^cr) & highBits; found != 0 {
				pos += bits.TrailingZeros64(found) >> 3
				break
			}
			pos += 8
		}
		switch {
		case data[pos] == d.quote: // or a zero byte in a file without quotes, which is refused later
			next, end, err := d.cellWithQuote(c, from, pos)
			if err != nil {
				return cells, err
			}
			cells, pos = append(cells, next), end
		case emptyIsNull && pos > from && data[from] > ' ' && data[pos-1] > ' ':
			cells = append(cells, cell.New(from, pos, cell.Bare))
		default:
			cells = append(cells, d.bareCell(data, from, pos))
		}
		if data[pos] != d.delimiter {
			c.pos = afterLineEnd(data, pos)
			return cells, nil
		}
		if len(cells) == maxCells {
			return cells, c.fail(from, errTooManyColumns())
		}
		pos++
	}
}

func (d *dialect) bareCell(data []byte, from, to int) cell.Cell {
	for d.trim && from < to && d.isSpace(data[from]) {
		from++
	}
	for d.trim && from < to && d.isSpace(data[to-1]) {
		to--
	}
	if string(data[from:to]) == d.null {
		return cell.New(from, to, cell.Null)
	}
	if d.empty != "" && string(data[from:to]) == d.empty {
		return cell.New(from, from, cell.Quoted)
	}
	return cell.New(from, to, cell.Bare)
}

// opens reports whether the quote at a position starts quoted text.
func (d *dialect) opens(data []byte, at int) bool {
	if d.quoteAnywhere {
		return true
	}
	for at > 0 && d.isSpace(data[at-1]) {
		at--
	}
	return at == 0 || d.endsCell(data[at-1])
}

// closing finds the quote that ends the quoted text from a position on, or returns -1.
func (d *dialect) closing(data []byte, from int) (at int, escaped bool) {
	for at = from; at < len(data); at += 2 {
		if d.escape == d.quote {
			skip := bytes.IndexByte(data[at:], d.quote)
			if skip < 0 {
				break
			}
			at += skip
			if at+1 == len(data) || data[at+1] != d.quote {
				return at, escaped
			}
		} else {
			for ; at < len(data) && !d.isEscape(data, at); at++ {
				if data[at] == d.quote {
					return at, escaped
				}
			}
		}
		escaped = true
	}
	return -1, false
}

func (d *dialect) isEscape(data []byte, at int) bool {
	return data[at] == d.escape && at+1 < len(data) && (data[at+1] == d.quote || data[at+1] == d.escape)
}

func (d *dialect) appendUnescaped(dst, text []byte) []byte {
	for at := 0; at < len(text); at++ {
		if d.isEscape(text, at) {
			at++
		}
		dst = append(dst, text[at])
	}
	return dst
}

// cellWithQuote reads the cell at from, whose first quote is at open, and returns where it ends.
func (d *dialect) cellWithQuote(c *chunk, from, open int) (cell.Cell, int, *sqlerr.Error) {
	data := c.data[:c.end]
	if !d.opens(data, open) {
		end := open
		for !d.endsCell(data[end]) {
			end++
		}
		return d.bareCell(data, from, end), end, nil
	}
	closed, escaped := d.closing(data, open+1)
	if closed < 0 {
		return 0, 0, errUnterminated(c, open)
	}
	end := closed + 1
	if d.quoteAnywhere && (open > from || !d.endsCell(data[end])) {
		return d.partlyQuotedCell(c, from)
	}
	for d.isSpace(data[end]) {
		end++
	}
	if !d.endsCell(data[end]) {
		return 0, 0, c.fail(open, sqlerr.New(sqlerr.BadCopyFileFormat, "text follows the closing quote of a CSV field").
			WithDetail("The field starts with %q.", excerpt(data[open:end+1])).
			WithHint(`A quote inside quotes is written twice. The option escape names another way, and quote => '' turns quoting off.`))
	}
	if !escaped {
		return cell.New(open+1, closed, cell.Quoted), end, nil
	}
	start := len(c.data)
	c.data = d.appendUnescaped(c.data, data[open+1:closed])
	return c.unescapedCell(start, cell.Quoted), end, nil
}

func (d *dialect) partlyQuotedCell(c *chunk, pos int) (cell.Cell, int, *sqlerr.Error) {
	data, start := c.data[:c.end], len(c.data)
	for ; !d.endsCell(data[pos]); pos++ {
		if data[pos] != d.quote {
			c.data = append(c.data, data[pos])
			continue
		}
		closed, _ := d.closing(data, pos+1)
		if closed < 0 {
			return 0, 0, errUnterminated(c, pos)
		}
		c.data, pos = d.appendUnescaped(c.data, data[pos+1:closed]), closed
	}
	return c.unescapedCell(start, cell.Quoted), pos, nil
}

// unescapedCell makes a cell of what was appended to the chunk from start on.
func (c *chunk) unescapedCell(start int, form cell.Form) cell.Cell {
	var padding [cell.Padding]byte
	end := len(c.data)
	c.data = append(c.data, padding[:]...)
	return cell.New(start, end, form)
}

const unterminatedField = "unterminated CSV quoted field"

func errUnterminated(c *chunk, open int) *sqlerr.Error {
	return c.fail(open, sqlerr.New(sqlerr.BadCopyFileFormat, unterminatedField).
		WithDetail("The field starts with %q.", excerpt(c.data[open:c.end])))
}

// cutCSV hops from quote to quote, and keeps the last line end that it finds between them.
func (d *dialect) cutCSV(data []byte) (cut int) {
	for pos := 0; pos < len(data); {
		open := len(data)
		if skip := bytes.IndexByte(data[pos:], d.quote); skip >= 0 && d.quote != 0 {
			open = pos + skip
		}
		for at := min(open, len(data)-1) - 1; at >= pos; at-- {
			if data[at] == '\n' || data[at] == '\r' && data[at+1] != '\n' {
				cut = at + 1
				break
			}
		}
		pos = open + 1
		if open < len(data) && d.opens(data, open) && (d.comment == 0 || data[cut] != d.comment) {
			closed, _ := d.closing(data, pos)
			if closed < 0 {
				break
			}
			pos = closed + 1
		}
	}
	return cut
}
