package plot

import (
	"image/color"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
)

// A picture's measures, in pixels.
const (
	pictureWidth   = 960
	outerMargin    = 20
	lineHeight     = 20
	textGap        = 8 // between a text and what it names
	baselineDrop   = 4 // from the middle of a text to its baseline
	characterWidth = 7 // a generous guess, as the reader's font is unknown
	textSize       = 12
	titleSize      = 15
)

var darkText, plainText = rgb(0x1f2328), rgb(0x57606a)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// Drawing is a picture as shapes on white, which can be written in either format. Later ones cover earlier, and texts cover all.
type Drawing struct {
	title  string
	height int
	boxes  []box
	paths  []path
	texts  []text
}

type position struct{ x, y float64 }

type box struct {
	position
	width, height float64
	colour        color.RGBA
	opacity       float64
}

// path is lines with round ends and joints. A run of one position is a dot.
type path struct {
	runs    [][]position
	colour  color.RGBA
	width   float64
	opacity float64
}

type text struct {
	position // of the baseline, at the anchor
	words    string
	textStyle
}

type textStyle struct {
	colour  color.RGBA
	anchor  anchor
	isTitle bool
}

// anchor tells which part of a text its position names, in halves of its width.
type anchor uint8

const (
	atStart anchor = iota
	atMiddle
	atEnd
)

// newDrawing begins a picture with its title and legend, and returns where the rest can begin.
func newDrawing(title string, l *legend) (_ *Drawing, top float64) {
	const swatch, betweenEntries = 11, 36
	d := &Drawing{title: title}
	x, baseline := float64(pictureWidth), 28.0
	d.write(outerMargin, baseline, title, textStyle{colour: darkText, isTitle: true})
	for _, entry := range l.entries() {
		width := float64(render.Width(entry.text)*characterWidth + betweenEntries)
		if x+width > pictureWidth {
			x, baseline = outerMargin, baseline+lineHeight+2
		}
		if entry.hasInk {
			d.fill(x, baseline-swatch+1, swatch, swatch, l.colour(entry.ink), 1)
		}
		d.write(x+swatch+5, baseline, entry.text, textStyle{colour: darkText})
		x += width
	}
	return d, baseline + 14
}

func (d *Drawing) fill(x, y, width, height float64, colour color.RGBA, opacity float64) {
	d.boxes = append(d.boxes, box{position{x, y}, width, height, colour, opacity})
}

// rule draws a thin line.
func (d *Drawing) rule(from, to position, colour color.RGBA, opacity float64) {
	d.paths = append(d.paths, path{[][]position{{from, to}}, colour, 1, opacity})
}

func (d *Drawing) stroke(runs [][]position, colour color.RGBA, width float64) {
	if len(runs) > 0 {
		d.paths = append(d.paths, path{runs, colour, width, 1})
	}
}

func (d *Drawing) write(x, y float64, words string, style textStyle) {
	d.texts = append(d.texts, text{position{x, y}, words, style})
}
