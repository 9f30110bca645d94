package plot

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// density is the pixels of a PNG to one of the drawing, which keeps it sharp on a fine screen.
const density = 2

// PNG writes the picture as pixels. Its font has the Latin, Greek and Cyrillic letters.
func (d *Drawing) PNG(w io.Writer) error {
	canvas := image.NewRGBA(image.Rect(0, 0, density*pictureWidth, density*d.height))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	for _, b := range d.boxes {
		area := image.Rect(pixel(b.x), pixel(b.y), pixel(b.x+b.width), pixel(b.y+b.height))
		draw.Draw(canvas, area, paint(b.colour, b.opacity), image.Point{}, draw.Over)
	}
	outline := new(vector.Rasterizer)
	for _, p := range d.paths {
		outline.Reset(canvas.Rect.Dx(), canvas.Rect.Dy())
		for _, run := range p.runs {
			for i := min(1, len(run)-1); i < len(run); i++ {
				addSegment(outline, run[max(i-1, 0)], run[i], p.width/2)
			}
		}
		outline.Draw(canvas, canvas.Rect, paint(p.colour, p.opacity), image.Point{})
	}
	if err := d.drawTexts(canvas); err != nil {
		return err
	}
	return png.Encode(w, canvas)
}

func pixel(measure float64) int { return int(math.Round(density * measure)) }

func paint(c color.RGBA, opacity float64) image.Image {
	return image.NewUniform(color.NRGBA{R: c.R, G: c.G, B: c.B, A: uint8(0xff * opacity)})
}

// addSegment outlines a line with a half circle at each end. All outlines turn the same way, so where they overlap they add up.
func addSegment(outline *vector.Rasterizer, from, to position, radius float64) {
	const corners = 6 // of a half circle
	heading := math.Atan2(to.y-from.y, to.x-from.x)
	move := outline.MoveTo
	for end, centre := range [...]position{to, from} {
		for corner := range corners + 1 {
			sin, cos := math.Sincos(heading + math.Pi*(float64(end)-0.5+float64(corner)/corners))
			move(float32(density*(centre.x+radius*cos)), float32(density*(centre.y+radius*sin)))
			move = outline.LineTo
		}
	}
	outline.ClosePath()
}

func (d *Drawing) drawTexts(canvas draw.Image) error {
	plain, err := newFace(goregular.TTF, textSize)
	if err != nil {
		return err
	}
	bold, err := newFace(gobold.TTF, titleSize)
	if err != nil {
		return err
	}
	for _, t := range d.texts {
		pen := font.Drawer{Dst: canvas, Src: paint(t.colour, 1), Face: plain, Dot: fixed.P(pixel(t.x), pixel(t.y))}
		if t.isTitle {
			pen.Face = bold
		}
		pen.Dot.X -= pen.MeasureString(t.words) * fixed.Int26_6(t.anchor) / 2
		pen.DrawString(t.words)
	}
	return nil
}

func newFace(file []byte, size float64) (font.Face, error) {
	const pointsPerInch = 72 // so that a point is a pixel
	parsed, err := opentype.Parse(file)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: density * size, DPI: pointsPerInch})
}
