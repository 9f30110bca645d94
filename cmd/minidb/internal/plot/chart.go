// Package plot draws a result's rows as a chart, on a terminal or as SVG, with a colour for each label.
// It is not supported API.
package plot

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// NoLabel stands for the label column of a chart that has none.
const NoLabel = -1

// Columns are the places in a result of the columns to draw.
type Columns struct{ X, Y, Label int }

// ink is how a label is drawn.
type ink struct {
	svg      string // colour
	terminal string // colour code
	marker   rune   // on a terminal without colour
}

// inks holds grey for rows with no label, then colours after Okabe and Ito's, which colour-blind readers tell apart.
// Labels beyond these share the last.
var inks = []ink{
	{"#8b949e", "90", 0},
	{"#0072b2", "94", '●'}, {"#d55e00", "91", '▲'}, {"#009e73", "92", '■'}, {"#cc79a7", "95", '◆'},
	{"#e69f00", "93", '▼'}, {"#56b4e9", "96", '○'}, {"#7b3294", "35", '□'}, {"#4d3b1f", "33", '+'},
}

// series is the rows of one label. The first series is those with none.
type series struct {
	name string
	rows int
}

type point struct {
	x, y   float64
	series uint8
}

// Chart collects rows and draws them.
type Chart struct {
	columns Columns
	x, y    axis
	zone    *time.Location

	points   []point
	series   []series
	seriesOf map[string]uint8
	skipped  int // rows whose x or y is NULL or not finite
	text     []byte
}

// New returns an empty chart for a result with the given fields, whose times are shown in zone.
func New(fields []types.Field, columns Columns, zone *time.Location) (*Chart, error) {
	c := &Chart{columns: columns, zone: zone, series: []series{{name: "no label"}}, seriesOf: map[string]uint8{}}
	var err error
	if c.x, err = newAxis(fields[columns.X]); err != nil {
		return nil, err
	}
	if c.y, err = newAxis(fields[columns.Y]); err != nil {
		return nil, err
	}
	return c, nil
}

// Add takes in a batch of the result.
func (c *Chart) Add(batch *vector.Batch) error {
	// At 24 bytes a point this is about a gigabyte.
	const mostPoints = 50_000_000
	if len(c.points)+batch.Len > mostPoints {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "cannot plot more than %d rows", mostPoints)
	}
	for row := range batch.Len {
		p := point{x: c.coordinate(batch.Cols[c.columns.X], row), y: c.coordinate(batch.Cols[c.columns.Y], row)}
		if !isFinite(p.x) || !isFinite(p.y) {
			c.skipped++
			continue
		}
		if c.columns.Label != NoLabel {
			p.series = c.seriesFor(batch.Cols[c.columns.Label], row)
		}
		c.x.include(p.x)
		c.y.include(p.y)
		c.points = append(c.points, p)
		c.series[p.series].rows++
	}
	return nil
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// coordinate returns a number as it is, a time as seconds on the wall clock since 1970, and NULL as NaN.
func (c *Chart) coordinate(v *vector.Vector, row int) float64 {
	lane := v.Data[row]
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
		return math.NaN()
	case v.Type.IsFloat():
		return v.Floats()[row]
	case kind == types.NumericKind:
		return decimal.At(v, row).Float64()
	case v.Type.IsInteger() || kind == types.BoolKind:
		return float64(lane)
	case lane == math.MinInt64 || lane == math.MaxInt64:
		return math.Inf(1)
	case kind == types.DateKind:
		return float64(lane) * day
	case kind == types.TimestampTZKind:
		_, offset := time.UnixMicro(lane).In(c.zone).Zone()
		return float64(lane)/1e6 + float64(offset)
	default:
		return float64(lane) / 1e6
	}
}

func (c *Chart) seriesFor(labels *vector.Vector, row int) uint8 {
	if labels.IsNull(row) {
		return 0
	}
	c.text = textio.Append(c.text[:0], labels, row, c.zone)
	if index, known := c.seriesOf[string(c.text)]; known {
		return index
	}
	index := uint8(len(c.series))
	if len(c.series) == len(inks) {
		c.series[index-1].name = "others"
		return index - 1
	}
	c.series, c.seriesOf[string(c.text)] = append(c.series, series{name: string(c.text)}), index
	return index
}

// Empty reports whether there is no point to draw.
func (c *Chart) Empty() bool { return len(c.points) == 0 }

// drawingOrder lists the series that have rows, the unlabelled first and the rarest last, so that none is hidden.
func (c *Chart) drawingOrder() []uint8 {
	var order []uint8
	for i := 1; i < len(c.series); i++ {
		order = append(order, uint8(i))
	}
	slices.SortStableFunc(order, func(a, b uint8) int { return cmp.Compare(c.series[b].rows, c.series[a].rows) })
	if c.series[0].rows > 0 {
		order = slices.Insert(order, 0, 0)
	}
	return order
}

// direction returns 1 or -1 if the rows mostly run along x that way, and 0 if they are in no order.
func (c *Chart) direction() float64 {
	var forward, backward int
	for i := 1; i < len(c.points); i++ {
		switch step := c.points[i].x - c.points[i-1].x; {
		case step > 0:
			forward++
		case step < 0:
			backward++
		}
	}
	// Each partition after the first begins with one step against the order.
	switch {
	case backward*3 <= forward:
		return 1
	case forward*3 <= backward:
		return -1
	}
	return 0
}

// strokes calls draw for each row with the point that its line comes from: the row before it if the rows run
// on in order there, and else the row itself. So a row's colour shows the move that led to it.
func (c *Chart) strokes(draw func(from, to point)) {
	direction := c.direction()
	for i, p := range c.points {
		if i > 0 && direction != 0 && (p.x-c.points[i-1].x)*direction >= 0 {
			draw(c.points[i-1], p)
		} else {
			draw(p, p)
		}
	}
}
