package textfile

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
)

const totalWords = `(?:(?:grand |sub-? ?)?totals?|totale?|summe|sum|gesamt)`

var (
	// A plain label is such a word alone. A longer one starts or ends with it, as in "Movements Total" and in "Total Energies".
	plainTotalLabel  = regexp.MustCompile(`(?i)^` + totalWords + ` ?:?$`)
	longerTotalLabel = regexp.MustCompile(`(?i)^` + totalWords + `[ :(]| ` + totalWords + ` ?:?$`)
)

// totalSigns holds the signs that a row is sums of the rows above it.
type totalSigns struct {
	label       cell.Cell // if the row has one of either kind
	plainLabel  bool
	longerLabel bool
	// shaped means that the label stands in a column of values, or that the row leaves out what is not a number.
	shaped bool
}

func (f *file) totalSigns(data []byte, cells []cell.Cell) (signs totalSigns) {
	first := slices.IndexFunc(cells, func(c cell.Cell) bool { return c.Len() > 0 })
	if first < 0 {
		return signs
	}
	if !isTotalLabel(cells[first].Text(data)) {
		return f.groupTotalSigns(data, cells, first+1)
	}
	signs.label = cells[first]
	signs.plainLabel = plainTotalLabel.Match(signs.label.Text(data))
	signs.longerLabel = !signs.plainLabel
	for i, class := range f.classes {
		switch {
		case i == first:
			signs.shaped = signs.shaped || class.IsValue()
		case i >= len(cells) || cells[i].Len() == 0:
			signs.shaped = signs.shaped || class != cell.Empty && class != cell.Number
		case class == cell.Moment && cell.Classify(cells[i].Text(data)) == cell.Moment:
			signs.longerLabel = false // sums have no date
		}
	}
	return signs
}

// groupTotalSigns finds the label after the name of a group, as in "Trades,Total,,5000". There the word could well be data,
// so the row must also lack a date that the others have.
func (f *file) groupTotalSigns(data []byte, cells []cell.Cell, at int) totalSigns {
	if at >= len(cells) || !isTotalHeading(cells[at].Text(data)) {
		return totalSigns{}
	}
	for i, class := range f.classes {
		if class == cell.Moment && (i >= len(cells) || cells[i].Len() == 0) {
			return totalSigns{label: cells[at], plainLabel: true, shaped: true}
		}
	}
	return totalSigns{}
}

// isTotalHeading reports whether text is a plain label with a capital. Its first tests spare nearly all text the regular expression.
func isTotalHeading(text []byte) bool {
	const longest = len("Grand Totals :")
	return len(text) > 0 && len(text) <= longest && (text[0] == 'T' || text[0] == 'S' || text[0] == 'G') &&
		isTotalLabel(text) && plainTotalLabel.Match(text)
}

func isTotalLabel(text []byte) bool {
	// Most rows are spared the regular expressions: each of the words has one of these parts.
	hasPart := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	mayBe := slices.ContainsFunc([]string{"otal", "OTAL", "um", "UM", "samt", "SAMT"}, hasPart)
	return mayBe && (plainTotalLabel.Match(text) || longerTotalLabel.Match(text))
}

// isTotal reports whether skip_totals leaves out the record at start. A longer label could be a name,
// so its row must also have the shape of sums, or be the file's last.
func (c *chunk) isTotal(start int, cells []cell.Cell) bool {
	if c.file.endsWithSums && c.lineAt(start) == c.file.lastLine {
		return true
	}
	signs := c.file.totalSigns(c.data, cells)
	return signs.plainLabel || signs.longerLabel && (signs.shaped || c.lineAt(start) == c.file.lastLine)
}

// judgeLastRow tells whether the record at start would look like sums, were it the file's last.
func (c *chunk) judgeLastRow(start int, row *lastRow) {
	again := *c
	again.pos, again.data = start, slices.Clip(c.data)
	cells, err := c.file.record(CSV, &again, nil)
	if err != nil {
		return
	}
	row.onlyNumbers = c.file.hasOnlyNumbers(cells)
	if again.looksLikeTotals(cells) {
		row.totals = c.fail(start, errTotals("the last row"))
	}
}

// isHeadedAsTotal judges a row of a followed file, where any may be the last. As a mistake would stop a query
// that is meant to run for ever, the label must also have a capital, and the row the shape of sums.
func (c *chunk) isHeadedAsTotal(cells []cell.Cell) bool {
	signs := c.file.totalSigns(c.data, cells)
	return signs.shaped && signs.label.Text(c.data)[0] <= 'Z' && c.looksLikeTotals(cells)
}

func (c *chunk) looksLikeTotals(cells []cell.Cell) bool {
	signs := c.file.totalSigns(c.data, cells)
	if len(cells) < 2 || !signs.plainLabel && !signs.longerLabel {
		return false
	}
	// A file that quotes only what it must, as COPY TO does, shows by needless quotes that the word is data.
	isData := signs.label.Form() == cell.Quoted && !c.file.quotedHeader
	isHeading := signs.plainLabel && signs.label.Text(c.data)[0] <= 'Z' && slices.Contains(c.file.classes, cell.Number)
	return !isData && (signs.shaped || isHeading)
}

const totalsHint = "Set the option skip_totals to true to leave such rows out, or to false to read them as data."

func errTotals(which string) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, "%s looks like totals, not data", which).
		WithHint(totalsHint)
}
