package plot

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"image/color"
	"io"
	"strings"
)

// SVG writes a self-contained picture.
func (d *Drawing) SVG(w io.Writer) error {
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }
	printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `, pictureWidth, d.height)
	printf(`font-family="Helvetica, Arial, sans-serif" font-size="%d">`+"\n", textSize)
	printf("<title>%s</title>\n"+`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n", escapeXML(d.title))
	for _, b := range d.boxes {
		printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%g" fill="%s" opacity="%g"/>`+"\n",
			b.x, b.y, b.width, b.height, hex(b.colour), b.opacity)
	}
	for _, p := range d.paths {
		printf(`<path fill="none" stroke="%s" stroke-width="%g" opacity="%g" `, hex(p.colour), p.width, p.opacity)
		printf(`stroke-linecap="round" stroke-linejoin="round" d="%s"/>`+"\n", pathData(p.runs))
	}
	for _, t := range d.texts {
		printf(`<text x="%.1f" y="%.1f" fill="%s" text-anchor="%s"`, t.x, t.y, hex(t.colour), [...]string{"start", "middle", "end"}[t.anchor])
		if t.isTitle {
			printf(` font-size="%d" font-weight="bold"`, titleSize)
		}
		printf(">%s</text>\n", escapeXML(t.words))
	}
	printf("</svg>\n")
	return out.Flush()
}

func pathData(runs [][]position) (data []byte) {
	// Four digits keep a tenth of a pixel, and write a whole one without decimals.
	const coordinates = "%.4g %.4g"
	for _, run := range runs {
		data = fmt.Appendf(data, "M"+coordinates, run[0].x, run[0].y)
		if len(run) == 1 {
			data = append(data, "h0"...)
		}
		for _, p := range run[1:] {
			data = fmt.Appendf(data, "L"+coordinates, p.x, p.y)
		}
	}
	return data
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}
