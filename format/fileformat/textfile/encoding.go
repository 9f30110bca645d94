package textfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/minidb/minidb/internal/sqlerr"
)

var byteOrderMarks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xEF\xBB\xBF", unicode.UTF8},
	{"\xFF\xFE\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xFE\xFF", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xFF\xFE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xFE\xFF", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// decode returns a stream's text without its byte-order mark. Where the encoding is known the text
// should be UTF-8. Otherwise it may turn out to be Windows-1252.
func decode(stream io.Reader, given encoding.Encoding) (text io.Reader, known bool, err error) {
	const headSize = 64
	buffered := bufio.NewReaderSize(stream, headSize)
	head, err := buffered.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	for _, candidate := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(candidate.mark)) {
			_, _ = buffered.Discard(len(candidate.mark)) // those bytes are buffered
			given = candidate.encoding
			break
		}
	}
	if given == nil {
		given = unmarkedUTF16(head)
	}
	if given == nil || given == unicode.UTF8 {
		return buffered, given != nil, nil
	}
	return given.NewDecoder().Reader(buffered), true, nil
}

// unmarkedUTF16 knows UTF-16 by the zero halves of its ASCII characters.
func unmarkedUTF16(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch half := len(head) / 4; {
	case zeros[1] > half && zeros[0] <= zeros[1]/4:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case zeros[0] > half && zeros[1] <= zeros[0]/4:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// charset tells what the bytes beyond ASCII in a stretch of text are.
type charset struct {
	// The offsets, plus one, of the first UTF-8 sequence and of the first byte that is in none.
	unicodeAt, strayAt int
	// longRun is set by more stray letters in a row than Western European words have.
	longRun bool
}

func examine(text []byte) (found charset) {
	const highBits, longestRun = 0x8080808080808080, 3
	at := 0
	for ; at+32 <= len(text); at += 32 {
		block := text[at : at+32]
		le := binary.LittleEndian
		if (le.Uint64(block)|le.Uint64(block[8:])|le.Uint64(block[16:])|le.Uint64(block[24:]))&highBits != 0 {
			break
		}
	}
	valid := utf8.Valid(text[at:])
	for run := 0; at < len(text) && (!valid || found.unicodeAt == 0); at++ {
		if text[at] < utf8.RuneSelf {
			run = 0
		} else if _, size := utf8.DecodeRune(text[at:]); size > 1 {
			if found.unicodeAt == 0 {
				found.unicodeAt = at + 1
			}
			at += size - 1
		} else {
			if found.strayAt == 0 {
				found.strayAt = at + 1
			}
			run++
			found.longRun = found.longRun || run > longestRun
		}
	}
	return found
}

// appendRepaired appends text as UTF-8, reading its stray bytes as Windows-1252.
func appendRepaired(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		dst, text = utf8.AppendRune(dst, r), text[size:]
	}
	return dst
}

func errInvalidByte(b byte) *sqlerr.Error {
	err := sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, b)
	if b == 0 {
		return err.WithHint("Text cannot hold a zero byte. The file may be binary, or a spreadsheet that must first be saved as CSV.")
	}
	return err.WithHint("Name the file's encoding with the option encoding, such as 'windows-1252' or 'shift_jis'.")
}
