package textfile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// dialect is how a delimited file marks its cells.
type dialect struct {
	delimiter     byte
	quote, escape byte // zero if cells are never quoted
	comment       byte
	null          string
	empty         string // what stands for the empty text, if anything does
	// gap is the fewest spaces between two columns that are lined up with spaces. It is zero for a file with a delimiter.
	gap int
	// quoteAnywhere lets a quote open in the middle of a cell, as PostgreSQL does.
	// Otherwise one there is a plain character, as in 5" pipe.
	quoteAnywhere bool
	trim          bool
}

// dialect returns what the options say, with the format's defaults for the rest.
func (o *Options) dialect() dialect {
	d := dialect{delimiter: cmp.Or(o.Delimiter, ','), comment: o.Comment, quoteAnywhere: o.Strictness != Lenient}
	if o.Format == CopyText {
		d.delimiter, d.null = cmp.Or(o.Delimiter, '\t'), `\N`
	} else if !o.NoQuote {
		d.quote = cmp.Or(o.Quote, '"')
		d.escape = cmp.Or(o.Escape, d.quote)
	}
	if o.Null != nil {
		d.null = *o.Null
	}
	d.trim = o.Strictness == Lenient && !o.KeepSpaces
	return d
}

// chooseDialect tries what the options leave open.
func chooseDialect(sample *chunk, options *Options) *trial {
	base := options.dialect()
	delimiter, end, found := separatorLine(sample)
	if found && options.Strictness != Exact && options.Format == CSV {
		base.delimiter, sample.pos = cmp.Or(options.Delimiter, delimiter), end
		return tryQuoting(base, sample, options)
	}
	best := tryQuoting(base, sample, options)
	// What PostgreSQL would load is loaded as it would be.
	isPostgres := options.Strictness == Faithful &&
		(len(options.Columns) == 1 || best.width == len(options.Columns) && best.regular == len(best.records))
	if options.Delimiter != 0 || options.Strictness == Exact || options.Format == CopyText || isPostgres {
		return best
	}
	for _, delimiter := range []byte{';', '\t', '|'} {
		d := base
		d.delimiter = delimiter
		if delimiter != d.quote && bytes.IndexByte(sample.data, delimiter) >= 0 {
			t := tryQuoting(d, sample, options)
			if t.width > 1 && slices.Compare(t.rank(options), best.rank(options)) > 0 {
				best = t
			}
		}
	}
	if options.Strictness != Lenient || best.splits() {
		return best
	}
	if best.delimiter == ',' && best.isDecimalCommaColumn() {
		base.delimiter = ';'
		return try(base, *sample, options)
	}
	if len(options.Columns) == 1 {
		return best
	}
	return cmp.Or(tryAligned(base, sample, options), best)
}

// tryQuoting falls back on backslash escapes, and for tabs on no quoting, where doubled quotes fail.
func tryQuoting(d dialect, sample *chunk, options *Options) *trial {
	usual := try(d, *sample, options)
	if usual.err == nil || options.Strictness != Lenient || options.Quote != 0 || options.Escape != 0 {
		return usual
	}
	d.escape = '\\'
	backslashed := try(d, *sample, options)
	if backslashed.err == nil {
		return backslashed
	}
	if d.delimiter == '\t' {
		d.quote, d.escape = 0, 0
		return try(d, *sample, options)
	}
	return usual
}

// separatorLine reads the first line that tells Excel the delimiter, such as "sep=;".
func separatorLine(sample *chunk) (delimiter byte, end int, found bool) {
	const prefix = "sep="
	text := sample.data[sample.pos:sample.end]
	if len(text) < len(prefix)+2 || !bytes.HasPrefix(text, []byte(prefix)) || !isLineEnd(text[len(prefix)+1]) {
		return 0, 0, false
	}
	delimiter = text[len(prefix)]
	return delimiter, afterLineEnd(sample.data, sample.pos+len(prefix)+1), strings.IndexByte(",;\t|: ", delimiter) >= 0
}

// record is a line of a sample under one dialect.
type record struct {
	texts      []string
	classes    []cell.Class
	filled     int // cells that are not empty
	span       int // cells up to the last of those
	start, end int

	allQuoted, quotedFirst bool
	afterBlank             bool
	usualDelimiter         bool // it is split by a comma or a tab, which text seldom has without quotes
}

func (r *record) describe(data []byte, cells []cell.Cell) {
	r.allQuoted, r.quotedFirst = true, cells[0].Form() == cell.Quoted
	for i, c := range cells {
		class := cell.Empty
		if c.Form() != cell.Null {
			class = cell.Classify(c.Text(data))
		}
		r.texts, r.classes = append(r.texts, string(c.Text(data))), append(r.classes, class)
		r.allQuoted = r.allQuoted && c.Form() == cell.Quoted
		if c.Len() > 0 {
			r.filled, r.span = r.filled+1, i+1
		}
	}
}

// names reports whether a record has the name of each of columns.
func (r *record) names(columns []types.Field) bool {
	return !slices.ContainsFunc(columns, func(c types.Field) bool { return findName(r.texts, c.Name) < 0 })
}

// trial is a sample read under one dialect.
type trial struct {
	dialect
	records []record // without blank lines and declared comments
	err     *sqlerr.Error
	top     int // the first record of the table
	width   int // the commonest from there on
	regular int // records of that width
	values  int // cells of those that look like data, in thousandths
}

// A trial ends after so many full rows in a row, which no preamble has, or at either limit.
const (
	sampleRows                 = 200
	sampleRecords, sampleCells = 3000, 1 << 17
)

func try(d dialect, sample chunk, options *Options) *trial {
	t := &trial{dialect: d}
	sample.data = slices.Clip(sample.data)
	var cells []cell.Cell
	afterBlank, fullRows, cellCount := false, 0, 0
	for sample.pos < sample.end && fullRows < sampleRows && len(t.records) < sampleRecords && cellCount < sampleCells {
		r := record{start: sample.pos, afterBlank: afterBlank, usualDelimiter: d.delimiter == ',' || d.delimiter == '\t'}
		var err *sqlerr.Error
		cells, err = d.record(options.Format, &sample, cells[:0])
		if err != nil {
			// The sample may end inside quotes that the file closes.
			isCutShort := (!sample.last || options.growing) && strings.HasPrefix(err.Message, unterminatedField)
			if !isCutShort || len(t.records) == 0 {
				t.err = cmp.Or(t.err, err)
			}
			if !options.IgnoreErrors {
				break
			}
			sample.skipLine(r.start)
			continue
		}
		afterBlank = isBlank(cells, false)
		if len(cells) == 0 || afterBlank && options.Strictness == Lenient {
			continue
		}
		r.end = sample.pos
		r.describe(sample.data, cells)
		t.records, cellCount = append(t.records, r), cellCount+len(cells)
		fullRows++
		if len(cells) <= 2 && !r.hasValues() || len(cells) == 1 || r.isComment() || r.isSparse(len(cells)) {
			fullRows = 0
		}
	}
	t.findTop(options)
	t.measure()
	return t
}

// findTop passes over a preamble, unless an option says where the table starts.
func (t *trial) findTop(options *Options) {
	if options.Skip != nil || options.Header == No || options.Strictness == Exact || options.Format == CopyText || len(t.records) == 0 {
		return
	}
	top := preambleLength(t.records)
	switch {
	case options.Columns == nil:
		t.top = top
	case t.records[0].names(options.Columns):
	case isHeaderOf(options.Columns, &t.records[top]), options.Strictness == Lenient && t.records[max(top-1, 0)].isComment(),
		options.Strictness == Lenient && options.Header == Yes:
		t.top = top
	}
}

func (t *trial) measure() {
	counts := map[int]int{}
	for _, r := range t.records[t.top:] {
		width := len(r.texts)
		counts[width]++
		if counts[width] > t.regular || counts[width] == t.regular && width > t.width {
			t.width, t.regular = width, counts[width]
		}
	}
	for _, r := range t.records[t.top:] {
		for _, class := range r.classes {
			if len(r.texts) == t.width && class.IsValue() {
				t.values++
			}
		}
	}
	t.values = t.values * 1000 / max(1, t.regular*t.width)
}

// splitsFirst reports whether the delimiter divides the table's first record, so that the file is not of one column.
func (t *trial) splitsFirst() bool { return len(t.records) > 0 && len(t.records[t.top].texts) > 1 }

func (t *trial) splits() bool { return t.width > 1 && t.splitsFirst() }

// rank orders the readings of a sample: the likelier one has the greater first difference.
func (t *trial) rank(options *Options) []int {
	score := func(condition bool, points int) int {
		if condition {
			return points
		}
		return 0
	}
	splits := t.splits()
	reachesEnd := slices.ContainsFunc(t.records[max(0, len(t.records)-2):], func(r record) bool { return len(r.texts) == t.width })
	namesColumns := splits && t.records[t.top].names(options.Columns)
	return []int{
		score(namesColumns, len(options.Columns)), score(splits && t.width == len(options.Columns), 1),
		score(splits && reachesEnd, 1), score(splits, t.regular),
		score(t.splitsFirst(), 1), score(t.err == nil, 1), score(splits, t.values), score(splits, t.width),
	}
}

// isDecimalCommaColumn reports whether the sample is one name above numbers such as 1,5.
func (t *trial) isDecimalCommaColumn() bool {
	records := t.records[t.top:]
	if len(records) < 2 || t.splitsFirst() || records[0].classes[0] != cell.Words {
		return false
	}
	split := false
	for _, r := range records[1:] {
		if len(r.texts) > 2 || cell.Classify([]byte(strings.Join(r.texts, ","))) == cell.Words {
			return false
		}
		split = split || len(r.texts) == 2
	}
	return split
}
