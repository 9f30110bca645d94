package console

import (
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/plot"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/session"
)

const plotUsage = `\plot X Y[,Y...] [LABEL] [by=COLUMN] [title=TEXT] [FILE.svg|FILE.png]`

// pictureFormats has an encoder for each extension.
var pictureFormats = map[string]func(*plot.Drawing, io.Writer) error{".svg": (*plot.Drawing).SVG, ".png": (*plot.Drawing).PNG}

// plot draws the statement that is being typed, or else the last result.
func (c *Console) plot(in invocation) error {
	if sql := c.script.Take(); sql != "" {
		return c.executeInto(in.ctx, sql, func(result *session.Result) error { return c.plotResult(result, in.args) })
	}
	switch {
	case c.kept.tooLarge():
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the last result was too large to keep").
			WithHint(`End the query with \plot in place of its semicolon.`)
	case !c.kept.complete:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "there is no result to plot").WithHint("Run a query first.")
	}
	chart, path, err := c.newChart(in.args)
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

func (c *Console) plotResult(result *session.Result, args []string) error {
	if result.Endless {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot plot a result that never ends")
	}
	c.kept.begin(result, c.keepLimit())
	chart, path, err := c.newChart(args)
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

// newChart reads the arguments of \plot for the latest result. The path is empty for a chart on the terminal.
func (c *Console) newChart(args []string) (_ plot.Chart, path string, err error) {
	fields, spec := c.kept.fields, plot.Spec{X: plot.None, Label: plot.None, By: plot.None}
	var columns []string
	for _, arg := range args {
		_, notColumn := findColumns(fields, arg)
		switch option, value, _ := strings.Cut(arg, "="); {
		case notColumn == nil:
			columns = append(columns, arg)
		case option == "title":
			spec.Title = unquoted(value)
		case option == "by":
			spec.By, err = findColumn(fields, value)
		case path == "" && len(columns) > 0 && (strings.ContainsAny(arg, "./") || len(columns) == 3):
			path = filePath(arg)
			err = checkPictureName(path)
		default:
			err = notColumn
		}
		if err != nil {
			return nil, "", err
		}
	}
	if err := placeColumns(&spec, fields, columns); err != nil {
		return nil, "", err
	}
	chart, err := plot.New(fields, spec, c.kept.zone)
	return chart, path, err
}

// placeColumns takes X, Y and LABEL, or else Y alone.
func placeColumns(spec *plot.Spec, fields []types.Field, columns []string) (err error) {
	switch len(columns) {
	case 1:
		spec.Y, err = findColumns(fields, columns[0])
		return err
	case 2, 3:
		spec.X, err = findColumn(fields, columns[0])
	default:
		return sqlerr.New(sqlerr.SyntaxError, `invalid arguments for \plot`).WithHint("The usage is %s", plotUsage)
	}
	if err == nil {
		spec.Y, err = findColumns(fields, columns[1])
	}
	if err == nil && len(columns) == 3 {
		spec.Label, err = findColumn(fields, columns[2])
	}
	return err
}

func checkPictureName(path string) error {
	if pictureFormats[strings.ToLower(filepath.Ext(path))] != nil {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, `cannot write a chart to "%s"`, path).
		WithHint("The name of a picture must end in .svg or .png.")
}

// findColumns finds one column, or several with commas between them.
func findColumns(fields []types.Field, list string) ([]int, error) {
	if place, err := findColumn(fields, list); err == nil {
		return []int{place}, nil
	}
	var places []int
	for name := range strings.SplitSeq(list, ",") {
		place, err := findColumn(fields, name)
		if err != nil {
			return nil, err
		}
		places = append(places, place)
	}
	return places, nil
}

// findColumn finds a column by its exact name, by its name in another case, or by its number.
func findColumn(fields []types.Field, name string) (int, error) {
	name = unquoted(name)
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

func (c *Console) showChart(chart plot.Chart, path string) error {
	c.stopProgress()
	if chart.Empty() {
		return sqlerr.New(sqlerr.DataException, "there are no points to plot")
	}
	if path != "" {
		return c.writePicture(chart.Drawing(), path)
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

func (c *Console) writePicture(drawing *plot.Drawing, path string) error {
	out, err := fileio.Create(fileio.Anywhere{}, path, fileio.Plain)
	if err != nil {
		return err
	}
	defer out.Abort()
	encode := pictureFormats[strings.ToLower(filepath.Ext(path))]
	if err := encode(drawing, out); err != nil {
		return err
	}
	if err := out.Commit(); err != nil {
		return err
	}
	return c.confirm("Wrote %s.", render.Safe(path))
}
