package render

import (
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// widths ignores the locale, so that output is the same everywhere.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

// Width returns the columns that a line of text takes on a terminal.
func Width(text string) int { return lineWidth([]byte(text)) }

func lineWidth(line []byte) int {
	for _, c := range line {
		if c >= utf8.RuneSelf {
			return widths.StringWidth(string(line))
		}
	}
	return len(line)
}

// Truncate cuts text to a width, and marks the cut.
func Truncate(text string, width int) string { return widths.Truncate(text, width, "…") }

func isPlain(c byte) bool { return ' ' <= c && c <= '~' }

// drivesTerminal reports whether a terminal would act on r: a control character, or one that reorders the text after it.
func drivesTerminal(r rune) bool {
	return r < ' ' || 0x7f <= r && r <= 0x9f || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// appendSafe appends text with everything that a terminal would act on spelt out as psql does it.
// Line feeds and tabs are kept.
func appendSafe(dst, text []byte) []byte {
	for len(text) > 0 {
		plain := 0
		for plain < len(text) && (isPlain(text[plain]) || text[plain] == '\n' || text[plain] == '\t') {
			plain++
		}
		dst, text = append(dst, text[:plain]...), text[plain:]
		if len(text) == 0 {
			break
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\r':
			dst = append(dst, `\r`...)
		case size == 1:
			dst = fmt.Appendf(dst, `\x%02X`, text[0])
		case drivesTerminal(r):
			dst = fmt.Appendf(dst, `\u%04X`, r)
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}

// Safe returns text with everything that a terminal would act on spelt out, except line feeds and tabs.
func Safe(text string) string { return string(appendSafe(nil, []byte(text))) }

// Guard applies Safe to all that is written to out. It is for formats that must keep their data exact
// in a file, when they go to a terminal instead.
func Guard(out io.Writer) io.Writer { return &guard{out: out} }

type guard struct {
	out     io.Writer
	partial []byte // the start of a character that the last write cut
	buffer  []byte
}

func (g *guard) Write(data []byte) (int, error) {
	text := slices.Concat(g.partial, data)
	whole := len(text)
	for i := max(0, len(text)-utf8.UTFMax+1); i < len(text); i++ {
		if !utf8.FullRune(text[i:]) {
			whole = i
			break
		}
	}
	g.buffer, g.partial = appendSafe(g.buffer[:0], text[:whole]), text[whole:]
	if _, err := g.out.Write(g.buffer); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Style is a terminal's code for a look.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "1;31"
	Yellow Style = "1;33"
)

// Paint returns text in the style, if color is set.
func (s Style) Paint(text string, color bool) string {
	return string(s.append(nil, []byte(text), color))
}

func (s Style) append(dst, text []byte, color bool) []byte {
	if !color || s == Plain {
		return append(dst, text...)
	}
	dst = append(append(append(dst, "\x1b["...), s...), 'm')
	return append(append(dst, text...), "\x1b[0m"...)
}
