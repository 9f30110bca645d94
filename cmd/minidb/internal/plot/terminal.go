package plot

import (
	"fmt"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
)

// A Braille character is two dots wide and four high.
const (
	dotsWide, dotsHigh = 2, 4
	blankBraille       = '\u2800'
)

var brailleBits = [dotsHigh][dotsWide]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// Terminal draws a chart that is not empty in about so many columns and lines.
// Without colour, each label gets a marker of its own.
func (c *Chart) Terminal(width, height int, color bool) string {
	const linesRoundThePlot, leastWidth, leastHeight = 4, 20, 4
	height = max(height-linesRoundThePlot, leastHeight)
	yLabels, margin := make([]string, height), 0
	for _, t := range c.y.ticks(max(height/2, 2)) {
		yLabels[(height*dotsHigh-1-c.y.step(t.value, height*dotsHigh))/dotsHigh] = t.text
		margin = max(margin, len(t.text))
	}
	width = max(width-margin-3, leastWidth)
	dots, order := c.rasterise(width*dotsWide, height*dotsHigh), c.drawingOrder()

	var out strings.Builder
	fmt.Fprintln(&out, render.Bold.Paint(c.title(), color))
	for line, label := range yLabels {
		edge := "│"
		if label != "" {
			edge = "┤"
		}
		var cells strings.Builder
		for column := range width {
			cells.WriteString(c.cell(dots, order, column, line, color))
		}
		fmt.Fprintf(&out, "%*s %s%s\n", margin, label, edge, strings.TrimRight(cells.String(), " "))
	}
	out.WriteString(c.terminalXAxis(margin+2, width))
	out.WriteString(c.terminalLegend(margin+2+width, color))
	return out.String()
}

func (c *Chart) title() string { return oneLine(c.y.Name) + " by " + oneLine(c.x.Name) }

// oneLine makes a name from the data short and safe to print.
func oneLine(name string) string {
	const longestName = 32
	return render.Truncate(strings.NewReplacer("\n", " ", "\t", " ").Replace(render.Safe(name)), longestName)
}

// cell draws one character, in the ink of the topmost series in it.
func (c *Chart) cell(dots raster, order []uint8, column, line int, color bool) string {
	glyph, present := blankBraille, uint16(0)
	for y, bits := range brailleBits {
		for x, bit := range bits {
			if here := dots.at(column*dotsWide+x, line*dotsHigh+y); here != 0 {
				glyph, present = glyph|bit, present|here
			}
		}
	}
	for i := len(order) - 1; i >= 0; i-- {
		if present&(1<<order[i]) != 0 {
			return c.paint(glyph, order[i], color)
		}
	}
	return " "
}

func (c *Chart) paint(glyph rune, series uint8, color bool) string {
	if !color && series != 0 {
		glyph = inks[series].marker
	}
	return render.Style(inks[series].terminal).Paint(string(glyph), color && len(c.series) > 1)
}

func (c *Chart) terminalXAxis(margin, width int) string {
	const columnsPerTick = 12
	rule, labels := []rune(strings.Repeat("─", width)), ""
	for _, t := range c.x.ticks(max(width/columnsPerTick, 2)) {
		column := c.x.step(t.value, width*dotsWide) / dotsWide
		start := max(min(margin+column-len(t.text)/2, margin+width-len(t.text)), 0)
		if labels == "" || start > len(labels) {
			rule[column], labels = '┬', labels+strings.Repeat(" ", start-len(labels))+t.text
		}
	}
	return fmt.Sprintf("%*s└%s\n%s\n", margin-1, "", string(rule), labels)
}

func (c *Chart) terminalLegend(width int, color bool) string {
	var out strings.Builder
	used := 0
	for _, entry := range c.legend() {
		text, entryWidth := entry.text, render.Width(entry.text)
		if entry.hasInk {
			text, entryWidth = c.paint('⣿', entry.series, color)+" "+text, entryWidth+2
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

type legendEntry struct {
	text   string
	series uint8
	hasInk bool
}

// legend names the labels in the order of their first rows, and owns up to rows that are not drawn.
func (c *Chart) legend() []legendEntry {
	var entries []legendEntry
	for i := 1; i <= len(c.series) && c.columns.Label != NoLabel; i++ {
		index := uint8(i % len(c.series))
		if s := c.series[index]; s.rows > 0 {
			entries = append(entries, legendEntry{text: fmt.Sprintf("%s (%d)", oneLine(s.name), s.rows), series: index, hasInk: true})
		}
	}
	if c.skipped > 0 {
		entries = append(entries, legendEntry{text: fmt.Sprintf("not drawn: NULL or infinite (%d)", c.skipped)})
	}
	return entries
}
