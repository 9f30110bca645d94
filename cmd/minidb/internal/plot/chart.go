// Package plot draws a result's rows as lines or bars, on a terminal or as a picture. It is not supported API.
package plot

import (
	"math"
	"strings"
	"time"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// None stands for a column that a chart does without.
const None = -1

// Spec tells what to draw. Columns are places in the result.
type Spec struct {
	X     int // if None, each column of Y is a bar
	Y     []int
	Label int // gives the colours
	By    int // gives the lines
	Title string
}

// Chart collects rows, and then draws them.
type Chart interface {
	// Add takes in a batch of the result.
	Add(batch *vector.Batch) error
	// Empty reports whether there is nothing to draw. The methods below need something.
	Empty() bool
	// Terminal draws in about so many columns and lines. Without colour, each label gets a marker of its own.
	Terminal(width, height int, color bool) string
	// Drawing draws for a picture.
	Drawing() *Drawing
}

// New returns an empty chart for a result with the given fields, whose times are shown in zone.
// It has bars if one of the two columns holds names, and otherwise lines.
func New(fields []types.Field, spec Spec, zone *time.Location) (Chart, error) {
	if len(spec.Y) > 1 && spec.Label != None {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "a chart of several columns cannot have a label too").
			WithHint("Each column has a colour. For a line for each partition, write by=COLUMN.")
	}
	if spec.X != None && len(spec.Y) == 1 && hasLength(fields[spec.X].Type) && holdsNames(fields[spec.Y[0]].Type) {
		spec.X, spec.Y = spec.Y[0], []int{spec.X}
	}
	if spec.X == None || holdsNames(fields[spec.X].Type) {
		return newBars(fields, spec, zone)
	}
	return newLines(fields, spec, zone)
}

func holdsNames(t types.Type) bool { return t.HoldsBytes() || t.Array }

// title returns the title that was given, or else one made of the columns' names.
func (s Spec) title(fields []types.Field) string {
	const longestTitle = 100
	if s.Title != "" {
		return shortened(s.Title, longestTitle)
	}
	var names []string
	for _, y := range s.Y {
		names = append(names, oneLine(fields[y].Name))
	}
	title := strings.Join(names, ", ")
	if s.X != None {
		title += " by " + oneLine(fields[s.X].Name)
	}
	return shortened(title, longestTitle)
}

// oneLine makes a name from the data short and safe to print.
func oneLine(name string) string {
	const longestName = 32
	return shortened(name, longestName)
}

func shortened(text string, width int) string {
	return render.Truncate(strings.NewReplacer("\n", " ", "\t", " ").Replace(render.Safe(text)), width)
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// coordinate returns a number as it is, a time as seconds on the wall clock since 1970, an interval as seconds, and NULL as NaN.
func coordinate(v *vector.Vector, row int, zone *time.Location) float64 {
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
	case kind == types.IntervalKind:
		seconds, micros := datetime.IntervalAt(v, row).Seconds()
		return float64(seconds) + float64(micros)/1e6
	case datetime.IsInfinite(lane):
		return math.Inf(1)
	case kind == types.DateKind:
		return float64(lane) * day
	case kind == types.TimestampTZKind:
		_, offset := time.UnixMicro(lane).In(zone).Zone()
		return float64(lane)/1e6 + float64(offset)
	default:
		return float64(lane) / 1e6
	}
}

// category numbers the distinct values of a column, from 1 in the order of their first rows. NULL is 0.
type category struct {
	column int
	codes  []int32 // of the rows taken
	names  []string
	byName map[string]int32
	text   []byte
}

func newCategory(column int) *category {
	return &category{column: column, names: []string{"NULL"}, byName: map[string]int32{}}
}

// take adds a row, and returns its code.
func (c *category) take(batch *vector.Batch, row int, zone *time.Location) (code int32) {
	if v := batch.Cols[c.column]; !v.IsNull(row) {
		c.text = textio.Append(c.text[:0], v, row, zone)
		code = c.byName[string(c.text)]
		if code == 0 {
			code = int32(len(c.names))
			c.names = append(c.names, string(c.text))
			c.byName[c.names[code]] = code
		}
	}
	c.codes = append(c.codes, code)
	return code
}
