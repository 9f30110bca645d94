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

// Terminal implements Chart.
func (c *lines) Terminal(width, height int, color bool) string {
	c.arrange()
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
	out.WriteString(c.legend.terminal('⣿', margin+2+width, color))
	return out.String()
}

// cell draws one character, in the topmost of the inks in it.
func (c *lines) cell(dots raster, order []uint8, column, line int, color bool) string {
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
			return c.legend.paint(glyph, order[i], color)
		}
	}
	return " "
}

func (c *lines) terminalXAxis(margin, width int) string {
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
