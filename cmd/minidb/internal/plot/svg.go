package plot

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
)

// The picture's measures, in pixels.
const (
	svgWidth, plotHeight = 960, 320
	outerMargin          = 20
	padding              = 10 // between the extreme points and the plot's edge
	lineHeight           = 20
	narrowestBand        = 4
	characterWidth       = 7 // a generous guess, as the reader's font is unknown
)

const (
	// Up to mostVectorPoints each row is a vertex. Beyond, the chart is thinned to its pixels.
	mostVectorPoints = 4000
	// Up to mostMarkedPoints each row also gets a dot.
	mostMarkedPoints = 250
)

// picture is an SVG being drawn.
type picture struct {
	*Chart
	strings.Builder
	left, top, width int // of the plot
}

// SVG draws a chart that is not empty as a self-contained picture.
func (c *Chart) SVG() string {
	p := &picture{Chart: c}
	yTicks := c.y.ticks(7)
	for _, t := range yTicks {
		p.left = max(p.left, outerMargin+len(t.text)*characterWidth+8)
	}
	p.width = svgWidth - p.left - outerMargin
	p.text(outerMargin, 28, `font-size="15" font-weight="bold" fill="#1f2328"`, c.title())
	p.top = p.drawLegend(28)
	p.drawBands()
	p.drawAxes(yTicks)
	if len(c.points) <= mostVectorPoints {
		p.drawLines()
	} else {
		p.drawThinned()
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#57606a">`+"\n"+
		"<title>%s</title>\n"+`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n",
		svgWidth, p.top+plotHeight+2*outerMargin, escapeXML(c.title()), p.String())
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}

func (p *picture) printf(format string, args ...any) { fmt.Fprintf(&p.Builder, format+"\n", args...) }

func (p *picture) text(x, y float64, attributes, text string) {
	p.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, escapeXML(text))
}

func (p *picture) xOf(value float64) float64 {
	return float64(p.left+padding) + p.x.fraction(value)*float64(p.width-2*padding)
}

func (p *picture) yOf(value float64) float64 {
	return float64(p.top+padding) + (1-p.y.fraction(value))*(plotHeight-2*padding)
}

// drawLegend draws the legend under the title's baseline, and returns where the plot can begin.
func (p *picture) drawLegend(baseline int) int {
	x := svgWidth
	for _, entry := range p.legend() {
		width := render.Width(entry.text)*characterWidth + 36
		if x+width > svgWidth {
			x, baseline = outerMargin, baseline+lineHeight+2
		}
		if entry.hasInk {
			p.printf(`<rect x="%d" y="%d" width="11" height="11" rx="2" fill="%s"/>`, x, baseline-10, p.colour(entry.series))
		}
		p.text(float64(x+16), float64(baseline), `fill="#1f2328"`, entry.text)
		x += width
	}
	return baseline + 14
}

// colour is the series' ink, except that a chart with no labels need not be grey.
func (p *picture) colour(series uint8) string {
	if p.columns.Label == NoLabel {
		return inks[1].svg
	}
	return inks[series].svg
}

// drawBands shades the stretches of x that labelled rows cover, where those are a minority to be found at a glance.
func (p *picture) drawBands() {
	if p.series[0].rows*2 < len(p.points) || p.direction() == 0 {
		return
	}
	covered := make([]uint16, svgWidth+1)
	p.strokes(func(from, to point) {
		a, b := int(p.xOf(from.x)), int(p.xOf(to.x))
		for x := min(a, b); x < max(a, b, min(a, b)+1) && to.series != 0; x++ {
			covered[x] |= 1 << to.series
		}
	})
	for _, series := range p.drawingOrder() {
		eachRun(len(covered), func(x int) bool { return covered[x]&(1<<series) != 0 }, func(from, to int) {
			width := max(to-from, narrowestBand)
			p.printf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s" opacity="0.16"/>`,
				(from+to-width+1)/2, p.top, width, plotHeight, p.colour(series))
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

func (p *picture) drawAxes(yTicks []tick) {
	for _, t := range yTicks {
		p.printf(`<path d="M%d %.1fh%d" stroke="#1f2328" opacity="0.1"/>`, p.left, p.yOf(t.value), p.width)
		p.text(float64(p.left-8), p.yOf(t.value)+4, `text-anchor="end"`, t.text)
	}
	bottom := float64(p.top + plotHeight)
	p.printf(`<path d="M%d %.1fh%d" stroke="#57606a"/>`, p.left, bottom, p.width)
	for _, t := range p.x.ticks(9) {
		x, half := p.xOf(t.value), float64(len(t.text)*characterWidth)/2
		p.printf(`<path d="M%.1f %.1fv5" stroke="#57606a"/>`, x, bottom)
		p.text(min(max(x, half), svgWidth-half), bottom+lineHeight, `text-anchor="middle"`, t.text)
	}
}

// drawLines draws every row exactly.
func (p *picture) drawLines() {
	lines, dots := make([][]byte, len(p.series)), make([][]byte, len(p.series))
	var pen *point
	scattered := p.direction() == 0 || len(p.points) == 1
	p.strokes(func(from, to point) {
		line := &lines[to.series]
		if pen == nil || *pen != from || from.series != to.series {
			*line = fmt.Appendf(*line, "M%.1f %.1f", p.xOf(from.x), p.yOf(from.y))
		}
		*line, pen = fmt.Appendf(*line, "L%.1f %.1f", p.xOf(to.x), p.yOf(to.y)), &to
		if scattered || len(p.points) <= mostMarkedPoints && (to.series != 0 || len(p.series) == 1) {
			dots[to.series] = fmt.Appendf(dots[to.series], "M%.1f %.1fh0", p.xOf(to.x), p.yOf(to.y))
		}
	})
	for _, series := range p.drawingOrder() {
		p.drawPath(lines[series], series, lineWidth(series))
	}
	for _, series := range p.drawingOrder() {
		p.drawPath(dots[series], series, 5)
	}
}

// drawThinned draws, in each column of pixels, the stretches that each series touches.
func (p *picture) drawThinned() {
	dots := p.rasterise(p.width-2*padding+1, plotHeight-2*padding+1)
	for _, series := range p.drawingOrder() {
		var path []byte
		for x := range dots.width {
			eachRun(dots.height, func(y int) bool { return dots.at(x, y)&(1<<series) != 0 }, func(from, to int) {
				path = fmt.Appendf(path, "M%d %dv%d", p.left+padding+x, p.top+padding+from, to-1-from)
			})
		}
		p.drawPath(path, series, lineWidth(series))
	}
}

func lineWidth(series uint8) float64 {
	if series == 0 {
		return 1.3
	}
	return 2.2
}

func (p *picture) drawPath(path []byte, series uint8, width float64) {
	if len(path) > 0 {
		p.printf(`<path fill="none" stroke="%s" stroke-width="%g" stroke-linecap="round" stroke-linejoin="round" d="%s"/>`,
			p.colour(series), width, path)
	}
}
