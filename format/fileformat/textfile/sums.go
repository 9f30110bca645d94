package textfile

import (
	"context"
	"math"
	"slices"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// A spreadsheet's row of sums often has no label. It is known by its shape, and then by adding the column up.
// That could be chance, or a subtotal that the user has exported, so it gets a notice rather than an error.

// fewestAddends keeps small files from adding up by chance.
const fewestAddends = 3

// hasOnlyNumbers reports whether a record leaves all the columns of words and dates empty, where the file has some.
func (f *file) hasOnlyNumbers(cells []cell.Cell) bool {
	others := 0
	for i, class := range f.classes {
		if class == cell.Number || class == cell.Empty {
			continue
		}
		if i < len(cells) && cells[i].Len() > 0 {
			return false
		}
		others++
	}
	return others > 0
}

// lastRowAddsUp reports whether, in some column of a file, the last row holds the sum of the others. It takes a pass over the file.
func (r *Relation) lastRowAddsUp(ctx context.Context, f *file) bool {
	var numbers []int
	for field := range r.fields {
		if r.fields[field].Type.IsNumber() {
			numbers = append(numbers, field)
		}
	}
	sums := make([]runningSum, len(numbers))
	err := r.inspect(ctx, []*file{f}, numbers...).eachChunk(func(c *cursor) error { return c.addUp(sums) })
	return err == nil && slices.ContainsFunc(sums, runningSum.endsWithSum) // an error is for the scan to report
}

// addUp adds the rows of the claimed chunk to a sum for each column.
func (c *cursor) addUp(sums []runningSum) error {
	for {
		batch, err := c.Next()
		if batch == nil {
			return err
		}
		for i, column := range batch.Cols {
			for row := range batch.Len {
				sums[i].add(numberAt(column, row))
			}
		}
	}
}

// numberAt returns zero for NULL.
func numberAt(column *vector.Vector, row int) float64 {
	switch {
	case column.IsNull(row):
		return 0
	case column.Type.IsFloat():
		return column.Floats()[row]
	case column.Type.Is(types.NumericKind):
		return decimal.At(column, row).Float64()
	}
	return float64(column.Data[row])
}

type runningSum struct {
	last, before float64
	addends      int // the numbers before the last that are not zero
}

func (s *runningSum) add(x float64) {
	if s.last != 0 {
		s.addends++
	}
	s.before += s.last
	s.last = x
}

func (s runningSum) endsWithSum() bool {
	const tolerance = 1e-7 // for the rounding of floats
	return s.addends >= fewestAddends && s.last != 0 && math.Abs(s.last-s.before) <= tolerance*math.Abs(s.last)
}

// sumsNotices tells of the first file that ends with such a row, unless an option has said what to do with it.
func (r *Relation) sumsNotices() []*sqlerr.Error {
	at := slices.IndexFunc(r.files, func(f *file) bool { return f.endsWithSums })
	if at < 0 || r.options.SkipTotals != Detect {
		return nil
	}
	f := r.files[at]
	notice := sqlerr.New(sqlerr.BadCopyFileFormat, "the last row is read as data, but holds the sum of the rows above").WithHint(totalsHint)
	return []*sqlerr.Error{locate(notice, f.source.Name(), f.lastLine, "")}
}
