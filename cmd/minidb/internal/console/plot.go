package console

import (
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/cmd/minidb/internal/plot"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/session"
)

// plot draws the statement that is being typed, or else the last result.
func (c *Console) plot(in invocation) error {
	columns, path := in.args, ""
	if last := filePath(columns[len(columns)-1]); len(columns) == 4 || len(columns) == 3 && strings.HasSuffix(strings.ToLower(last), ".svg") {
		columns, path = columns[:len(columns)-1], last
	}
	if sql := c.script.Take(); sql != "" {
		return c.executeInto(in.ctx, sql, func(result *session.Result) error { return c.plotResult(result, columns, path) })
	}
	switch {
	case c.kept.tooLarge():
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the last result was too large to keep").
			WithHint(`End the query with \plot in place of its semicolon.`)
	case !c.kept.complete:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "there is no result to plot").WithHint("Run a query first.")
	}
	chart, err := newChart(c.kept.fields, columns, c.kept.zone)
	if err != nil {
		return err
	}
	for _, batch := range c.kept.batches {
		if err := chart.Add(batch); err != nil {
			return err
		}
	}
	return c.showChart(chart, path)
}

func (c *Console) plotResult(result *session.Result, columns []string, path string) error {
	c.kept.begin(result, c.keepLimit())
	chart, err := newChart(result.Fields, columns, result.Zone)
	if err != nil {
		return err
	}
	for {
		batch, err := result.Next()
		if err != nil {
			return err
		}
		if batch == nil {
			c.kept.complete = true
			return c.showChart(chart, path)
		}
		c.kept.add(batch)
		if err := chart.Add(batch); err != nil {
			return err
		}
	}
}

func newChart(fields []types.Field, names []string, zone *time.Location) (*plot.Chart, error) {
	places := []int{0, 0, plot.NoLabel}
	for i, name := range names {
		var err error
		if places[i], err = findColumn(fields, name); err != nil {
			return nil, err
		}
	}
	return plot.New(fields, plot.Columns{X: places[0], Y: places[1], Label: places[2]}, zone)
}

// findColumn finds a column by its exact name, by its name in another case, or by its number.
func findColumn(fields []types.Field, name string) (int, error) {
	name = strings.Trim(name, `"`)
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	if i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) }); i >= 0 {
		return i, nil
	}
	if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(fields) {
		return number - 1, nil
	}
	return 0, sqlerr.New(sqlerr.UndefinedColumn, `the result has no column "%s"`, name).
		WithHint("Its columns are %s.", strings.Join(names, ", ")).Suggest(name, names)
}

func (c *Console) showChart(chart *plot.Chart, path string) error {
	c.stopProgress()
	if chart.Empty() {
		return sqlerr.New(sqlerr.DataException, "there are no points to plot")
	}
	if path != "" {
		if err := fileio.SpareDatabase(fileio.Anywhere{}, path); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(chart.SVG()), 0o666); err != nil {
			return fileError("write", path, err)
		}
		return c.confirm("Wrote %s.", render.Safe(path))
	}
	width, height := 80, 20
	if c.options.Screen != nil && c.redirected == nil {
		const tallest = 30
		width, height = c.options.Screen.Size()
		height = min(height-2, tallest)
	}
	var out io.Writer = checked{c.options.Stdout}
	if c.redirected != nil {
		out = fileWriter{c.redirected}
	}
	_, err := io.WriteString(out, chart.Terminal(width, height, c.options.Stdout.Color && c.redirected == nil))
	return err
}
