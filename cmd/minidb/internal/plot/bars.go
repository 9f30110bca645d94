package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const mostBars = 200

type bar struct {
	group  int // bars of one name stand together
	name   string
	length float64
	value  string // as it is printed beside the bar
	ink    uint8
}

// bars is a chart of one bar for each value. They lie across the page, which leaves room for their names, in the order of the rows.
type bars struct {
	Spec
	fields []types.Field
	zone   *time.Location
	scale  axis // always takes in zero
	legend legend

	bars   []bar
	groups map[string]int
	label  *category
}

// hasLength reports whether a type's values are amounts, which a bar can show.
func hasLength(t types.Type) bool { return t.IsNumber() || t.Is(types.IntervalKind) }

func newBars(fields []types.Field, spec Spec, zone *time.Location) (*bars, error) {
	for _, y := range spec.Y {
		if !hasLength(fields[y].Type) {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, `cannot plot column "%s" of type %s`, fields[y].Name, fields[y].Type).
				WithHint("A bar takes a number or an interval.")
		}
	}
	c := &bars{Spec: spec, fields: fields, zone: zone, legend: legend{bare: true}, groups: map[string]int{}}
	if spec.Label == None {
		c.Label = spec.By
	}
	if c.Label != None {
		c.label = newCategory(c.Label)
	}
	return c, nil
}

// Add implements Chart.
func (c *bars) Add(batch *vector.Batch) error {
	for row := range batch.Len {
		if c.X == None && c.label == nil && len(c.bars) > 0 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "a chart of several rows needs a column for X").
				WithHint(`Write \plot X Y. With Y alone, each column of a single row is a bar.`)
		}
		for i := range c.Y {
			c.addBar(batch, row, i)
		}
		if len(c.bars) > mostBars {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "cannot plot more than %d bars", mostBars).
				WithHint("A text on an axis gives a bar for each row. Group or limit the rows, or cast the text to a number or a time.")
		}
	}
	slices.SortStableFunc(c.bars, func(a, b bar) int { return cmp.Compare(a.group, b.group) })
	return nil
}

// addBar adds the bar for the ith column of Y.
func (c *bars) addBar(batch *vector.Batch, row, i int) {
	values := batch.Cols[c.Y[i]]
	b := bar{name: c.fields[c.Y[i]].Name, length: coordinate(values, row, c.zone), value: c.printed(values, row)}
	if c.X != None {
		b.name = c.printed(batch.Cols[c.X], row)
	}
	switch {
	case !isFinite(b.length):
		b.length = 0 // its value tells why
	case values.Type.IsNumber() && !values.Type.IsInteger():
		b.value = rounded(b.value, b.length)
	}
	switch {
	case c.X != None && len(c.Y) > 1:
		b.ink, c.legend.names = inkOf(int32(i)+1), namesOfColumns(c.fields, c.Y)
	case c.label != nil:
		b.ink = inkOf(c.label.take(batch, row, c.zone))
		c.legend.names = c.label.names
	}
	if _, known := c.groups[b.name]; !known {
		c.groups[b.name] = len(c.groups)
	}
	b.group, b.name = c.groups[b.name], oneLine(b.name)
	c.scale.include(b.length)
	c.legend.rows[b.ink]++
	c.bars = append(c.bars, b)
}

// rounded shortens a number that has many decimals, as a quotient has.
func rounded(printed string, value float64) string {
	const longest, largestPlain = 8, 1e15
	switch magnitude := math.Abs(value); {
	case len(printed) <= longest:
		return printed
	case magnitude >= 1 && magnitude < largestPlain:
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

func (c *bars) printed(v *vector.Vector, row int) string {
	if v.IsNull(row) {
		return "NULL"
	}
	return string(textio.Append(nil, v, row, c.zone))
}

// Empty implements Chart.
func (c *bars) Empty() bool { return len(c.bars) == 0 }

// opensGroup reports whether the ith bar is the first of its name.
func (c *bars) opensGroup(i int) bool { return i == 0 || c.bars[i-1].group != c.bars[i].group }

// widest returns the most characters of a name and of a value.
func (c *bars) widest() (name, value int) {
	for _, b := range c.bars {
		name, value = max(name, render.Width(b.name)), max(value, len(b.value))
	}
	return name, value
}

// span returns where a bar begins and ends, from 0 to 1.
func (c *bars) span(b bar) (from, to float64) {
	if c.scale.halfSpan() == 0 {
		return 0, 0
	}
	return c.scale.fraction(min(b.length, 0)), c.scale.fraction(max(b.length, 0))
}

// Terminal implements Chart.
func (c *bars) Terminal(width, _ int, colored bool) string {
	const leastRoom = 10
	nameWidth, valueWidth := c.widest()
	room := float64(max(width-nameWidth-valueWidth-4, leastRoom))
	var out strings.Builder
	fmt.Fprintln(&out, render.Bold.Paint(c.title(c.fields), colored))
	for i, b := range c.bars {
		name := ""
		if c.opensGroup(i) {
			name = b.name
		}
		from, to := c.span(b)
		indent := math.Round(from * room)
		fmt.Fprintf(&out, "%*s%s │%*s%s %s\n",
			nameWidth-render.Width(name), "", name, int(indent), "", c.blocks(b, (to-from)*room, colored), b.value)
	}
	return out.String() + c.legend.terminal('█', width, colored)
}

// blocks draws a bar of so many columns, to an eighth where it is not made of markers. Only zero is invisible.
func (c *bars) blocks(b bar, columns float64, colored bool) string {
	if b.length == 0 {
		return ""
	}
	if !colored && b.ink != 0 {
		return strings.Repeat(string(inks[b.ink].marker), max(int(math.Round(columns)), 1))
	}
	eighths := max(int(math.Round(8*columns)), 1)
	if b.length < 0 {
		eighths = max((eighths+4)/8, 1) * 8 // it must end at the zero, and no block is filled from the right
	}
	blocks := strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
	return inks[b.ink].terminal.Paint(blocks, colored && c.legend.names != nil)
}

// Drawing implements Chart.
func (c *bars) Drawing() *Drawing {
	const thickness, betweenBars, betweenGroups = 20, 2, 8
	d, top := newDrawing(c.title(c.fields), &c.legend)
	nameWidth, valueWidth := c.widest()
	left := float64(outerMargin + nameWidth*characterWidth + textGap)
	room := pictureWidth - outerMargin - textGap - float64(valueWidth*characterWidth) - left
	y := top
	for i, b := range c.bars {
		if c.opensGroup(i) {
			y += betweenGroups
			d.write(left-textGap, y+thickness/2+baselineDrop, b.name, textStyle{colour: darkText, anchor: atEnd})
		}
		from, to := c.span(b)
		if b.length != 0 {
			d.fill(left+from*room, y, max((to-from)*room, 1), thickness, c.legend.colour(b.ink), 1)
		}
		d.write(left+to*room+textGap, y+thickness/2+baselineDrop, b.value, textStyle{colour: plainText})
		y += thickness + betweenBars
	}
	zero, _ := c.span(bar{})
	d.rule(position{left + zero*room, top}, position{left + zero*room, y + betweenGroups}, plainText, 1)
	d.height = int(y) + betweenGroups + outerMargin
	return d
}
