package plot

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// chartOf charts count rows. An empty label is NULL.
func chartOf(t *testing.T, count int, row func(i int) (x, y float64, label string)) *lines {
	fields := []types.Field{{Name: "x", Type: types.Float8}, {Name: "y", Type: types.Float8}, {Name: "label", Type: types.Text}}
	batch := vector.NewBatch([]types.Type{types.Float8, types.Float8, types.Text})
	batch.Len = count
	for _, column := range batch.Cols {
		column.Resize(count)
	}
	for i := range count {
		var label string
		batch.Cols[0].Floats()[i], batch.Cols[1].Floats()[i], label = row(i)
		if batch.Cols[2].SetString(i, label); label == "" {
			batch.Cols[2].SetNull(i)
		}
	}
	chart, err := newLines(fields, Spec{X: 0, Y: []int{1}, Label: 2, By: None}, time.UTC)
	require.NoError(t, err)
	require.NoError(t, chart.Add(batch))
	chart.arrange()
	return chart
}

func svgOf(t *testing.T, chart Chart) string {
	var out strings.Builder
	require.NoError(t, chart.Drawing().SVG(&out))
	return out.String()
}

func TestTerminalChart(t *testing.T) {
	chart := chartOf(t, 6, func(i int) (float64, float64, string) {
		return float64(i), []float64{2, 2, 0, 2, 2, math.NaN()}[i], []string{"", "", "DOWN", "UP", "", ""}[i]
	})
	assert.Equal(t, `y by x
2 ┤⠉⠉⠉⠉⠉●●      ▲▲⠉⠉⠉⠉⠉
1 ┤      ●●    ▲▲
  │       ●●  ▲▲
0 ┤         ●▲▲
  └┬─────────┬────────┬
   0         2        4
  ● DOWN (1)  ▲ UP (1)
  ⣿ no label (3)
  not drawn: NULL or infinite (1)
`, chart.Terminal(24, 8, false))
	assert.NotContains(t, chart.Terminal(24, 8, false), "\x1b")
	assert.Contains(t, chart.Terminal(24, 8, true), "\x1b[94m⣿\x1b[0m DOWN (1)")
}

func TestThinningKeepsPeaks(t *testing.T) {
	const count, width, height = 1_000_000, 100, 51
	chart := chartOf(t, count, func(i int) (float64, float64, string) {
		switch i {
		case count / 4:
			return float64(i), 100, "peak"
		case count / 4 * 3:
			return float64(i), -100, ""
		}
		return float64(i), math.Sin(float64(i)), ""
	})
	dots := chart.rasterise(width, height)
	assert.Equal(t, uint16(1<<1), dots.at(25, 0)&(1<<1))
	assert.NotZero(t, dots.at(74, height-1))
	assert.Zero(t, dots.at(50, 0))
	assert.Contains(t, strings.Split(chart.Terminal(80, 20, false), "\n")[1], "●")
	assert.Less(t, len(svgOf(t, chart)), 50_000)
}

func TestLabelsCannotEscapeTheirText(t *testing.T) {
	chart := chartOf(t, 20, func(i int) (float64, float64, string) {
		return float64(i), 1, "</text><script>&\x1b\uffff" + string(rune('a'+i))
	})
	var picture struct {
		Texts  []string `xml:"text"`
		Script []string `xml:"script"`
	}
	require.NoError(t, xml.Unmarshal([]byte(svgOf(t, chart)), &picture))
	assert.Empty(t, picture.Script)
	assert.Contains(t, picture.Texts, "</text><script>&\\x1B\ufffda (1)")
	assert.Contains(t, picture.Texts, "others (13)")
	assert.NotContains(t, chart.Terminal(80, 20, false), "\x1b")
}

func TestOnlyRowsInOrderAreJoined(t *testing.T) {
	joins := func(xs ...float64) (count int) {
		chartOf(t, len(xs), func(i int) (float64, float64, string) { return xs[i], float64(i), "" }).strokes(func(from, to point) {
			if from != to {
				count++
			}
		})
		return count
	}
	assert.Equal(t, 3, joins(4, 3, 2, 1))
	assert.Equal(t, 4, joins(1, 2, 3, 1, 2, 3))
	assert.Equal(t, 0, joins(1, 5, 2, 4, 3))
}

func TestSeriesGetTheirOwnLines(t *testing.T) {
	// crossings counts the strokes from a row of one label to a row of another.
	crossings := func(chart *lines) (count int) {
		chart.strokes(func(from, to point) {
			if from.ink != to.ink {
				count++
			}
		})
		return count
	}
	names := []string{"a", "b"}
	sameTimes := chartOf(t, 20, func(i int) (float64, float64, string) { return float64(i / 2), float64(i), names[i%2] })
	assert.Zero(t, crossings(sameTimes))
	assert.Equal(t, "y by x, for each label", sameTimes.title())
	ownTimes := chartOf(t, 20, func(i int) (float64, float64, string) { return float64(i), float64(100*(i%2) + i), names[i%2] })
	assert.Zero(t, crossings(ownTimes))
	// The rises and falls of one line are not two series.
	wave := chartOf(t, 20, func(i int) (float64, float64, string) { return float64(i), math.Abs(float64(i%6 - 3)), names[i/3%2] })
	assert.Equal(t, 6, crossings(wave))
}

func TestPNGHasTheLineWhereItBelongs(t *testing.T) {
	drawing := chartOf(t, 2, func(i int) (float64, float64, string) { return float64(i), 5, "flat" }).Drawing()
	var file bytes.Buffer
	require.NoError(t, drawing.PNG(&file))
	picture, err := png.Decode(&file)
	require.NoError(t, err)
	line := drawing.paths[len(drawing.paths)-1].runs[0][0]
	assert.Equal(t, inks[1].picture, picture.At(pixel(pictureWidth/2), pixel(line.y)))
	assert.Equal(t, rgb(0xffffff), picture.At(pixel(pictureWidth/2), pixel(line.y+10)))
}

func TestExtremeValues(t *testing.T) {
	for _, values := range [][]float64{{7}, {-math.MaxFloat64, math.MaxFloat64}, {0, 5e-324}, {0, 2e-323}, {1e18, 1e18 + 128}} {
		chart := chartOf(t, len(values), func(i int) (float64, float64, string) { return values[i], values[i], "" })
		assert.NotRegexp(t, "NaN|Inf", svgOf(t, chart)+chart.Terminal(10, 3, false), values)
	}
}

func TestTicks(t *testing.T) {
	newYear := float64(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Unix())
	for _, c := range []struct {
		kind      types.Type
		low, high float64
		want      string
	}{
		{types.Float8, -0.15, 0.35, "-0.1|0.0|0.1|0.2|0.3"},
		{types.Int4, 1, 2, "1|2"},
		{types.Date, newYear, newYear + 2*day, "2024-01-01|2024-01-02|2024-01-03"},
		{types.Date, newYear + day, newYear + 400*day, "2024-04|2024-07|2024-10|2025-01"},
		{types.Date, newYear, newYear + 3000*day, "2024|2026|2028|2030|2032"},
		{types.Timestamp, newYear, newYear + hour, "00:00|00:15|00:30|00:45|01:00"},
		{types.Timestamp, newYear + hour, newYear + day, "Jan 1 06:00|Jan 1 12:00|Jan 1 18:00|Jan 2 00:00"},
		{types.Timestamp, newYear, newYear, "2024-01-01 00:00:00"},
	} {
		var texts []string
		for _, tick := range (&axis{Field: types.Field{Type: c.kind}, low: c.low, high: c.high, whole: c.kind == types.Int4}).ticks(5) {
			texts = append(texts, tick.text)
		}
		assert.Equal(t, c.want, strings.Join(texts, "|"))
	}
}
