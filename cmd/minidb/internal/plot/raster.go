package plot

// raster is a chart thinned to a grid of dots. Every row is drawn, so no peak is lost however many rows share a dot.
type raster struct {
	width, height int
	dots          []uint16 // a bit for each ink that touches the dot; row 0 is the top
}

func (c *lines) rasterise(width, height int) raster {
	r := raster{width: width, height: height, dots: make([]uint16, width*height)}
	place := func(p point) (x, y int) { return c.x.step(p.x, width), height - 1 - c.y.step(p.y, height) }
	c.strokes(func(from, to point) {
		fromX, fromY := place(from)
		toX, toY := place(to)
		// The first dot is the earlier row's, and keeps its colour.
		steps := max(abs(toX-fromX), abs(toY-fromY), 1)
		for i := 1; i <= steps; i++ {
			r.dots[between(fromY, toY, i, steps)*width+between(fromX, toX, i, steps)] |= 1 << to.ink
		}
	})
	return r
}

func (r raster) at(x, y int) uint16 { return r.dots[y*r.width+x] }

// between returns the whole number nearest to i steps of the way between two that are not negative.
func between(from, to, i, steps int) int { return (from*(steps-i) + to*i + steps/2) / steps }

func abs(n int) int { return max(n, -n) }
