package textfile

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
)

// The characters that PostgreSQL's text format writes after a backslash, and those they stand for.
const escapeLetters, escapedControls = "bfnrtv", "\b\f\n\r\t\v"

// textRecord is csvRecord for PostgreSQL's text format.
func (d *dialect) textRecord(c *chunk, cells []cell.Cell) ([]cell.Cell, *sqlerr.Error) {
	data, pos := c.data, c.pos
	for {
		from, escaped := pos, false
		for ; !d.endsCell(data[pos]); pos++ {
			if data[pos] == '\\' && pos+2 < c.end {
				pos, escaped = pos+1, true
			}
		}
		next := d.bareCell(data, from, pos)
		if escaped && next.Form() != cell.Null {
			var err *sqlerr.Error
			if next, err = unescapeCopyText(c, data[from:pos]); err != nil {
				return cells, c.fail(from, err)
			}
		}
		cells = append(cells, next)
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

func unescapeCopyText(c *chunk, text []byte) (cell.Cell, *sqlerr.Error) {
	start := len(c.data)
	for len(text) > 0 {
		b, size := text[0], 1
		if b == '\\' && len(text) > 1 {
			if text[1] == '.' {
				return 0, sqlerr.New(sqlerr.BadCopyFileFormat, "end-of-copy marker is not alone on the last line")
			}
			b, size = readEscape(text[1:])
			size++
		}
		if b == 0 {
			return 0, errInvalidByte(0)
		}
		c.data, text = append(c.data, b), text[size:]
	}
	if unescaped := c.data[start:]; !utf8.Valid(unescaped) {
		return 0, errInvalidByte(unescaped[validPrefix(unescaped)])
	}
	return c.unescapedCell(start, cell.Quoted), nil
}

// readEscape reads what follows a backslash: a letter, up to three octal digits, or x and up to two hexadecimal ones.
func readEscape(text []byte) (b byte, size int) {
	if i := strings.IndexByte(escapeLetters, text[0]); i >= 0 {
		return escapedControls[i], 1
	}
	skip, base := 0, 8
	if text[0] == 'x' {
		skip, base = 1, 16
	}
	for size = min(3, len(text)); size > skip; size-- {
		if value, err := strconv.ParseUint(string(text[skip:size]), base, 16); err == nil {
			return byte(value), size
		}
	}
	return text[0], 1
}

// cutCopyText passes over the line ends that a backslash makes data.
func cutCopyText(data []byte) int {
	for end := len(data) - 1; ; {
		end = bytes.LastIndexAny(data[:end], "\r\n")
		if end < 0 {
			return 0
		}
		if backslashes := end - len(bytes.TrimRight(data[:end], `\`)); backslashes%2 == 0 && afterLineEnd(data, end) == end+1 {
			return end + 1
		}
	}
}
