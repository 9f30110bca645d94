package plot

import (
	"cmp"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// mostPoints is about a gigabyte and a half.
const mostPoints = 50_000_000

type point struct {
	x, y   float64
	line   int32
	column uint8 // its place in Spec.Y
	ink    uint8
}

// lines is a chart of points, which are joined where they follow each other along x.
type lines struct {
	Spec
	fields []types.Field
	zone   *time.Location
	x, y   axis
	legend legend

	points []point
	label  *category // each category has a code for each point
	// by holds the column that gives the lines, or until the chart is arranged those that may.
	by        []*category
	arranged  bool
	direction float64 // 1 or -1 if the points run along x that way, and 0 if they are in no order
}

func newLines(fields []types.Field, spec Spec, zone *time.Location) (_ *lines, err error) {
	c := &lines{Spec: spec, fields: fields, zone: zone}
	if c.x, err = newAxis(fields[spec.X]); err != nil {
		return nil, err
	}
	if c.y, err = sharedAxis(fields, spec.Y); err != nil {
		return nil, err
	}
	if spec.Label != None {
		c.label = newCategory(spec.Label)
	}
	for _, column := range c.lineCandidates() {
		c.by = append(c.by, newCategory(column))
	}
	return c, nil
}

// Add implements Chart.
func (c *lines) Add(batch *vector.Batch) error {
	if len(c.points)+batch.Len*len(c.Y) > mostPoints {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "cannot plot more than %d points", mostPoints)
	}
	for row := range batch.Len {
		x := coordinate(batch.Cols[c.X], row, c.zone)
		for i, column := range c.Y {
			y := coordinate(batch.Cols[column], row, c.zone)
			if !isFinite(x) || !isFinite(y) {
				c.legend.skipped++
				continue
			}
			c.x.include(x)
			c.y.include(y)
			c.points = append(c.points, point{x: x, y: y, column: uint8(i)})
			if c.label != nil {
				c.label.take(batch, row, c.zone)
			}
			for _, candidate := range c.by {
				candidate.take(batch, row, c.zone)
			}
		}
	}
	if c.By == None {
		c.by = slices.DeleteFunc(c.by, func(candidate *category) bool { return len(candidate.names) > mostGuessedLines })
	}
	return nil
}

// Empty implements Chart.
func (c *lines) Empty() bool { return len(c.points) == 0 }

// arrange gives each point its line and its ink, and puts the points of a line together.
func (c *lines) arrange() {
	if c.arranged {
		return
	}
	c.arranged = true
	if c.By == None {
		c.by = c.guessLines()
	}
	var inked *category
	switch {
	case len(c.Y) > 1:
		c.legend.names = namesOfColumns(c.fields, c.Y)
	case c.label != nil:
		inked, c.legend.names = c.label, c.label.names
	case len(c.by) > 0:
		inked, c.legend.names = c.by[0], c.by[0].names
	}
	for i := range c.points {
		p := &c.points[i]
		if len(c.by) > 0 {
			p.line = c.by[0].codes[i]
		}
		if inked != nil {
			p.ink = inkOf(inked.codes[i])
		} else if len(c.Y) > 1 {
			p.ink = inkOf(int32(p.column) + 1)
		}
		c.legend.rows[p.ink]++
	}
	switch {
	case len(c.by) > 0:
		slices.SortStableFunc(c.points, compareAlongLines)
	case len(c.Y) > 1:
		slices.SortStableFunc(c.points, compareLines)
	}
	c.direction = direction(c.points)
	if c.direction == 0 && c.x.isTime() {
		c.joinIfSeries()
	}
}

// joinIfSeries joins points that came in no order, as after GROUP BY, if each has a time of its own.
func (c *lines) joinIfSeries() {
	slices.SortStableFunc(c.points, compareAlongLines)
	for i := 1; i < len(c.points); i++ {
		if compareAlongLines(c.points[i-1], c.points[i]) == 0 {
			return
		}
	}
	c.direction = 1
}

func compareAlongLines(a, b point) int { return cmp.Or(compareLines(a, b), cmp.Compare(a.x, b.x)) }

func compareLines(a, b point) int {
	return cmp.Or(cmp.Compare(a.column, b.column), cmp.Compare(a.line, b.line))
}

// direction returns 1 or -1 if the points of each line mostly run along x that way, and 0 if they are in no order.
func direction(points []point) float64 {
	var forward, backward int
	for i := 1; i < len(points); i++ {
		switch step := points[i].x - points[i-1].x; {
		case compareLines(points[i-1], points[i]) != 0:
		case step > 0:
			forward++
		case step < 0:
			backward++
		}
	}
	// A partition that no column tells from the one before begins with one step against the order.
	switch {
	case backward*3 <= forward:
		return 1
	case forward*3 <= backward:
		return -1
	}
	return 0
}

// strokes calls draw for each point with the one that its line comes from: the point before it if they run
// on in order there, and else the point itself. So a row's colour shows the move that led to it.
func (c *lines) strokes(draw func(from, to point)) {
	for i, p := range c.points {
		from := c.points[max(i-1, 0)]
		if c.direction == 0 || compareLines(from, p) != 0 || (p.x-from.x)*c.direction < 0 {
			from = p
		}
		draw(from, p)
	}
}

// drawingOrder lists the inks that have points, grey first and the rarest last, so that none is hidden.
func (c *lines) drawingOrder() []uint8 {
	rows := &c.legend.rows
	var order []uint8
	for ink := range uint8(len(inks)) {
		if rows[ink] > 0 {
			order = append(order, ink)
		}
	}
	slices.SortStableFunc(order, func(a, b uint8) int { return cmp.Or(cmp.Compare(min(a, 1), min(b, 1)), cmp.Compare(rows[b], rows[a])) })
	return order
}

// namesLines reports whether the lines need names of their own, as the inks stand for something else or are too few.
func (c *lines) namesLines() bool {
	if len(c.by) == 0 {
		return false
	}
	return len(c.Y) > 1 || c.label != nil && c.Label != c.by[0].column || len(c.by[0].names) > len(inks)
}

func (c *lines) title() string {
	title := c.Spec.title(c.fields)
	if c.Title == "" && len(c.by) > 0 {
		title += ", for each " + oneLine(c.fields[c.by[0].column].Name)
	}
	return title
}
