package textfile

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minidb/minidb/internal/sqlerr"
)

const byteOrderMark = "\uFEFF"

// Decode returns a stream's text. A byte-order mark decides its encoding, else the given one. UTF-8 is passed on unchecked.
func Decode(stream io.Reader, given encoding.Encoding) io.Reader {
	if isUTF8(given) {
		given = encoding.Nop
	}
	return transform.NewReader(bufio.NewReaderSize(stream, 64<<10), unicode.BOMOverride(given.NewDecoder()))
}

func isUTF8(e encoding.Encoding) bool { return e == nil || e == unicode.UTF8 }

// validPrefix returns how many bytes of text come before the first that is zero or not UTF-8.
func validPrefix(text []byte) int {
	text, _, _ = bytes.Cut(text, []byte{0})
	if utf8.Valid(text) {
		return len(text)
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}

// checkText fails if the record from start to the chunk's position holds such a byte. Records must come in order.
func (c *chunk) checkText(start int) *sqlerr.Error {
	if c.pos <= c.validEnd {
		return nil
	}
	c.validEnd = start + validPrefix(c.data[start:c.end])
	if c.pos <= c.validEnd {
		return nil
	}
	return c.fail(c.validEnd, errInvalidByte(c.data[c.validEnd]))
}

// replaceInvalid puts U+FFFD in the place of such bytes, for read_lines. A crash leaves zeros in a log.
func (c *chunk) replaceInvalid() {
	text := c.data[:c.end]
	if validPrefix(text) < len(text) {
		replacement := []byte(string(utf8.RuneError))
		c.data = bytes.ReplaceAll(bytes.ToValidUTF8(text, replacement), []byte{0}, replacement)
		c.seal(len(c.data))
	}
}

func errInvalidByte(b byte) *sqlerr.Error {
	err := sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, b)
	if b == 0 {
		return err.WithHint("Text cannot hold a zero byte. The file may be binary, or need the option encoding, such as 'utf-16le'.")
	}
	return err.WithHint("Name the file's encoding with the option encoding, such as 'windows-1252'.")
}
