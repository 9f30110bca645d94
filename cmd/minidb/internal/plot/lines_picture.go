package plot

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
)

// The measures of a picture of lines, in pixels.
const (
	plotHeight    = 320
	padding       = 10 // between the extreme points and the plot's edge
	narrowestBand = 4
	dotWidth      = 5
	leaderLength  = 14 // of the stroke from a line's end to its name
)

const (
	// Up to mostVectorPoints each row is a vertex. Beyond, the chart is thinned to its pixels.
	mostVectorPoints = 4000
	// Up to mostMarkedPoints each row also gets a dot.
	mostMarkedPoints = 250
	// Up to mostNamedLines have their names at their ends, where the legend does not give those.
	mostNamedLines = 16
)

// linePicture is a chart of lines being drawn.
type linePicture struct {
	*lines
	out              *Drawing
	left, top, width float64 // of the plot
}

// Drawing implements Chart.
func (c *lines) Drawing() *Drawing {
	c.arrange()
	p := &linePicture{lines: c}
	p.out, p.top = newDrawing(c.title(), &c.legend)
	yTicks, ends := c.y.ticks(7), c.namedEnds()
	for _, t := range yTicks {
		p.left = max(p.left, float64(outerMargin+len(t.text)*characterWidth+textGap))
	}
	right := 0
	for _, end := range ends {
		right = max(right, leaderLength+render.Width(c.nameOfLine(end))*characterWidth)
	}
	p.width = pictureWidth - p.left - outerMargin - float64(right)
	p.drawBands()
	p.drawAxes(yTicks)
	if len(c.points) <= mostVectorPoints {
		p.drawLines()
	} else {
		p.drawThinned()
	}
	p.drawNames(ends)
	p.out.height = int(p.top) + plotHeight + 2*outerMargin
	return p.out
}

func (p *linePicture) xOf(value float64) float64 {
	return p.left + padding + p.x.fraction(value)*(p.width-2*padding)
}

func (p *linePicture) yOf(value float64) float64 {
	return p.top + padding + (1-p.y.fraction(value))*(plotHeight-2*padding)
}

func (p *linePicture) at(pt point) position { return position{p.xOf(pt.x), p.yOf(pt.y)} }

// drawBands shades the stretches of x that labelled rows cover, where those are a minority to be found at a glance on one line.
func (p *linePicture) drawBands() {
	if p.legend.rows[0]*2 < len(p.points) || p.direction == 0 || len(p.by) > 0 {
		return
	}
	covered := make([]uint16, pictureWidth+1)
	p.strokes(func(from, to point) {
		a, b := int(p.xOf(from.x)), int(p.xOf(to.x))
		for x := min(a, b); x < max(a, b, min(a, b)+1) && to.ink != 0; x++ {
			covered[x] |= 1 << to.ink
		}
	})
	for _, ink := range p.drawingOrder() {
		eachRun(len(covered), func(x int) bool { return covered[x]&(1<<ink) != 0 }, func(from, to int) {
			width := max(to-from, narrowestBand)
			p.out.fill(float64((from+to-width+1)/2), p.top, float64(width), plotHeight, p.legend.colour(ink), 0.16)
		})
	}
}

// eachRun calls found with the bounds of each run of numbers below count that have a property.
func eachRun(count int, has func(int) bool, found func(from, to int)) {
	for i := 0; i < count; i++ {
		from := i
		for i < count && has(i) {
			i++
		}
		if i > from {
			found(from, i)
		}
	}
}

func (p *linePicture) drawAxes(yTicks []tick) {
	const tickLength = 5
	right, bottom := p.left+p.width, p.top+plotHeight
	for _, t := range yTicks {
		y := p.yOf(t.value)
		p.out.rule(position{p.left, y}, position{right, y}, darkText, 0.1)
		p.out.write(p.left-textGap, y+baselineDrop, t.text, textStyle{colour: plainText, anchor: atEnd})
	}
	marks := [][]position{{{p.left, bottom}, {right, bottom}}}
	for _, t := range p.x.ticks(9) {
		x, half := p.xOf(t.value), float64(len(t.text)*characterWidth)/2
		marks = append(marks, []position{{x, bottom}, {x, bottom + tickLength}})
		p.out.write(min(max(x, half), pictureWidth-half), bottom+lineHeight, t.text, textStyle{colour: plainText, anchor: atMiddle})
	}
	p.out.stroke(marks, plainText, 1)
}

// drawLines draws every row exactly.
func (p *linePicture) drawLines() {
	runs, dots := map[color.RGBA][][]position{}, map[color.RGBA][][]position{}
	scattered := p.direction == 0 || len(p.points) == 1
	p.strokes(func(from, to point) {
		colour := p.colourOf(to)
		own := runs[colour]
		switch {
		case from == to:
			own = append(own, []position{p.at(to)})
		case from.ink != to.ink:
			own = append(own, []position{p.at(from), p.at(to)})
		default:
			own[len(own)-1] = append(own[len(own)-1], p.at(to))
		}
		runs[colour] = own
		if scattered || len(p.points) <= mostMarkedPoints && (to.ink != 0 || p.legend.names == nil) {
			dots[colour] = append(dots[colour], []position{p.at(to)})
		}
	})
	for _, grey := range greys[1:] {
		p.out.stroke(runs[grey], grey, p.lineWidth(0))
	}
	for _, ink := range p.drawingOrder() {
		colour := p.legend.colour(ink)
		p.out.stroke(runs[colour], colour, p.lineWidth(ink))
	}
	for _, ink := range p.drawingOrder() {
		colour := p.legend.colour(ink)
		p.out.stroke(dots[colour], colour, dotWidth)
	}
}

// greys tell lines apart where the colours are taken by labels.
var greys = []color.RGBA{inks[0].picture, rgb(0x24292f), rgb(0xc2c8cf)}

func (p *linePicture) colourOf(pt point) color.RGBA {
	if pt.ink == 0 && p.namesLines() {
		return greys[max(int(pt.line)-1, 0)%len(greys)]
	}
	return p.legend.colour(pt.ink)
}

// drawThinned draws, in each column of pixels, the stretches that each ink touches.
func (p *linePicture) drawThinned() {
	dots := p.rasterise(int(p.width)-2*padding+1, plotHeight-2*padding+1)
	place := func(x, y int) position { return position{p.left + float64(padding+x), p.top + float64(padding+y)} }
	for _, ink := range p.drawingOrder() {
		var runs [][]position
		for x := range dots.width {
			eachRun(dots.height, func(y int) bool { return dots.at(x, y)&(1<<ink) != 0 }, func(from, to int) {
				runs = append(runs, []position{place(x, from), place(x, to-1)})
			})
		}
		p.out.stroke(runs, p.legend.colour(ink), p.lineWidth(ink))
	}
}

// lineWidth makes labelled rows stand out from those without a label, if there are any.
func (p *linePicture) lineWidth(ink uint8) float64 {
	if ink == 0 || p.legend.rows[0] == 0 && len(p.points) > mostMarkedPoints {
		return 1.3
	}
	return 2.2
}

// namedEnds returns the last point of each line that needs its name beside it, from the top down.
func (c *lines) namedEnds() (ends []point) {
	if !c.namesLines() {
		return nil
	}
	for i, p := range c.points {
		if i+1 == len(c.points) || compareLines(p, c.points[i+1]) != 0 {
			ends = append(ends, p)
		}
	}
	if len(ends) > mostNamedLines {
		return nil
	}
	slices.SortFunc(ends, func(a, b point) int { return cmp.Compare(b.y, a.y) })
	return ends
}

func (c *lines) nameOfLine(p point) string { return oneLine(c.by[0].names[p.line]) }

// drawNames moves a name down where it would cover the one above, and keeps room for those below.
func (p *linePicture) drawNames(ends []point) {
	const spacing = textSize + 2
	y := math.Inf(-1)
	for i, end := range ends {
		lowest := p.top + plotHeight - float64((len(ends)-i)*spacing-spacing/2)
		y = min(max(p.yOf(end.y), y+spacing), lowest)
		x := p.xOf(end.x) + leaderLength
		p.out.rule(p.at(end), position{x, y}, plainText, 0.5)
		p.out.write(x+textGap/2, y+baselineDrop, p.nameOfLine(end), textStyle{colour: darkText})
	}
}
