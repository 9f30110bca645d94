package jsontext

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Escapes tells how a string's characters are spelt where JSON leaves a choice.
type Escapes struct {
	// Short lists the control characters that are written as a backslash and a letter, and not by their codes.
	Short string
	// Also picks characters past ASCII's printable ones to be written by their codes. It may be nil.
	Also func(r rune) bool
}

// Standard is PostgreSQL's spelling.
var Standard = Escapes{Short: controlsWithLetters}

const controlsWithLetters, controlLetters = "\b\f\n\r\t", "bfnrt"

// AppendString appends text as a JSON string.
func (e Escapes) AppendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(text); {
		c, size := text[i], 1
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c >= ' ' && (c <= '~' || e.Also == nil):
			dst = append(dst, c)
		case strings.IndexByte(e.Short, c) >= 0:
			dst = append(dst, '\\', controlLetters[strings.IndexByte(controlsWithLetters, c)])
		default:
			var r rune
			r, size = utf8.DecodeRune(text[i:])
			if r < ' ' || e.Also(r) {
				dst = fmt.Appendf(dst, `\u%04x`, r)
			} else {
				dst = utf8.AppendRune(dst, r)
			}
		}
		i += size
	}
	return append(dst, '"')
}
