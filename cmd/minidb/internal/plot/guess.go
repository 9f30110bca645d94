package plot

import (
	"math"
	"slices"
)

// Rows of several series, drawn as one line, make a zigzag. Where the user has named no column that tells the series apart,
// the chart looks for one. The title then says which it took.

const (
	mostGuessedLines = 50
	mostCandidates   = 6
	// sampledPoints is how many of the first points are looked at.
	sampledPoints = 100_000
)

// lineCandidates returns the columns that may give the lines, the likeliest first.
func (c *lines) lineCandidates() []int {
	if c.By != None {
		return []int{c.By}
	}
	var columns []int
	if c.Label != None {
		columns = append(columns, c.Label)
	}
	for column, field := range c.fields {
		drawn := column == c.X || column == c.Label || slices.Contains(c.Y, column)
		if !drawn && (field.Type.HoldsBytes() || field.Type.IsInteger()) && len(columns) < mostCandidates {
			columns = append(columns, column)
		}
	}
	return columns
}

// guessLines returns the first candidate that gives lines, or none.
func (c *lines) guessLines() []*category {
	var sample []int // the places of points of the first column
	distinct := map[float64]bool{}
	for i, p := range c.points[:min(len(c.points), sampledPoints)] {
		if p.column == 0 {
			sample, distinct[p.x] = append(sample, i), true
		}
	}
	repeats := 4*len(distinct) <= 3*len(sample)
	for i, candidate := range c.by {
		// The first of the names is NULL's. A label that is NULL for some rows marks matches, not series.
		values := len(candidate.names) - 1
		if values < 2 || 2*values > len(sample) || slices.Contains(candidate.codes, 0) {
			continue
		}
		if repeats && c.separates(candidate, sample) || c.smooths(candidate, sample) {
			return c.by[i : i+1]
		}
	}
	return nil
}

// separates reports whether the points that share an x nearly always differ in a category, as prices of one day do in their symbol.
func (c *lines) separates(by *category, sample []int) bool {
	type place struct {
		x    float64
		code int32
	}
	taken := map[place]bool{}
	for _, i := range sample {
		taken[place{c.points[i].x, by.codes[i]}] = true
	}
	return 20*len(taken) >= 19*len(sample)
}

// smooths reports whether points in the order of x take turns between a category's values, and would travel much less
// up and down as a line for each. That is so for sensors that report at different moments.
func (c *lines) smooths(by *category, sample []int) bool {
	var together, apart float64
	var turns, forward, backward int
	latest := map[int32]float64{}
	for n, i := range sample {
		p, code := c.points[i], by.codes[i]
		if y, seen := latest[code]; seen {
			apart += math.Abs(p.y - y)
		}
		latest[code] = p.y
		before := sample[max(n-1, 0)]
		together += math.Abs(p.y - c.points[before].y)
		if code != by.codes[before] {
			turns++
		}
		if step := p.x - c.points[before].x; step > 0 {
			forward++
		} else if step < 0 {
			backward++
		}
	}
	inOrder := forward == 0 || backward == 0
	return inOrder && 4*turns >= len(sample) && 2*apart < together
}
