package plot

import (
	"fmt"
	"image/color"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/value/types"
)

// ink is how a series is drawn.
type ink struct {
	picture  color.RGBA
	terminal render.Style
	marker   rune // on a terminal without colour
}

// inks holds grey for rows with no label, then colours after Okabe and Ito's, which colour-blind readers tell apart.
// Series beyond these share the last.
var inks = []ink{
	{rgb(0x8b949e), "90", 0},
	{rgb(0x0072b2), "94", '●'}, {rgb(0xd55e00), "91", '▲'}, {rgb(0x009e73), "92", '■'}, {rgb(0xcc79a7), "95", '◆'},
	{rgb(0xe69f00), "93", '▼'}, {rgb(0x56b4e9), "96", '○'}, {rgb(0x7b3294), "35", '□'}, {rgb(0x4d3b1f), "33", '+'},
}

// inkOf returns the place in inks for a category's code.
func inkOf(code int32) uint8 { return uint8(min(int(code), len(inks)-1)) }

// legend tells what the inks of a chart stand for.
type legend struct {
	names   []string // by code; nil if the chart has one ink
	rows    [16]int  // by ink
	skipped int      // values that are NULL or not finite
	// bare leaves out the counts of rows, which beside bars would be taken for their values.
	bare bool
}

type legendEntry struct {
	text   string
	ink    uint8
	hasInk bool
}

// entries names the inks in the order of their first rows, and owns up to what is not drawn.
func (l *legend) entries() []legendEntry {
	var entries []legendEntry
	for i := 1; i <= len(inks) && l.names != nil; i++ {
		ink := uint8(i % len(inks))
		if l.rows[ink] == 0 {
			continue
		}
		name := oneLine(l.names[ink])
		switch {
		case ink == 0:
			name = "no label"
		case i == len(inks)-1 && len(l.names) > len(inks):
			name = "others"
		}
		if !l.bare {
			name = fmt.Sprintf("%s (%d)", name, l.rows[ink])
		}
		entries = append(entries, legendEntry{text: name, ink: ink, hasInk: true})
	}
	if l.skipped > 0 {
		entries = append(entries, legendEntry{text: fmt.Sprintf("not drawn: NULL or infinite (%d)", l.skipped)})
	}
	return entries
}

// colour is an ink's, except that a chart with one ink need not be grey.
func (l *legend) colour(ink uint8) color.RGBA {
	if l.names == nil {
		return inks[1].picture
	}
	return inks[ink].picture
}

// paint writes a glyph in an ink, or without colour that ink's marker in its place.
func (l *legend) paint(glyph rune, ink uint8, colored bool) string {
	if !colored && ink != 0 {
		glyph = inks[ink].marker
	}
	return inks[ink].terminal.Paint(string(glyph), colored && l.names != nil)
}

// terminal writes the entries, each after a sample of the glyph, in lines of a width.
func (l *legend) terminal(glyph rune, width int, colored bool) string {
	var out strings.Builder
	used := 0
	for _, entry := range l.entries() {
		text, entryWidth := entry.text, render.Width(entry.text)
		if entry.hasInk {
			text, entryWidth = l.paint(glyph, entry.ink, colored)+" "+text, entryWidth+2
		}
		if used > 0 && used+entryWidth+2 > width {
			out.WriteString("\n")
			used = 0
		}
		out.WriteString("  " + text)
		used += entryWidth + 2
	}
	if used > 0 {
		out.WriteString("\n")
	}
	return out.String()
}

// namesOfColumns returns the names of a legend in which each column has an ink.
func namesOfColumns(fields []types.Field, columns []int) []string {
	names := []string{""}
	for _, column := range columns {
		names = append(names, fields[column].Name)
	}
	return names
}
