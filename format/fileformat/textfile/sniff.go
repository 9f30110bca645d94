package textfile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	sampleSize    = 128 << 10
	sampleRecords = 200
)

// sniff looks at the start of a source to learn how it is laid out.
func sniff(source *fileio.Source, options *Options) (*file, error) {
	f := &file{source: source, newline: '\n'}
	sample, length, err := readSample(f, options)
	if err != nil {
		return nil, err
	}
	text := sample.data[:sample.end]
	if options.Skip != nil {
		for range *options.Skip {
			if sample.pos == sample.end {
				break
			}
			sample.pos = afterLineEnd(sample.data, sample.pos+bytes.IndexAny(text[sample.pos:], "\r\n"))
		}
	}
	switch options.Format {
	case JSON:
		f.layout = sniffJSON(text[sample.pos:])
	case CSV, CopyText:
		if err := f.sniffDelimited(sample, options); err != nil {
			return nil, err
		}
	}
	f.skipBytes, f.skipLines = min(sample.pos, length), sample.lineAt(sample.pos)-1
	return f, nil
}

// readSample returns the first lines of a file, and how many of their bytes the file holds.
func readSample(f *file, options *Options) (sample *chunk, length int, err error) {
	stream, err := f.source.Stream()
	if err != nil {
		return nil, 0, err
	}
	defer stream.Close()
	text, _, err := decode(stream, options.Encoding)
	if err != nil {
		return nil, 0, err
	}
	const fewestLines = 20
	sample = &chunk{file: f, line: 1}
	lines := 0
	if options.Skip != nil {
		lines = -*options.Skip
	}
	for size := sampleSize; ; size *= 2 {
		if sample.data, sample.last, err = readUpTo(text, sample.data, size); err != nil {
			return nil, 0, err
		}
		feeds, returns := bytes.Count(sample.data, []byte{'\n'}), bytes.Count(sample.data, []byte{'\r'})
		if f.newline = '\n'; returns > 2*feeds && (options.Format != Lines || feeds == 0) {
			f.newline = '\r'
		}
		if sample.last || lines+max(feeds, returns) >= fewestLines || size >= maxChunkSize || options.Format == JSON && lines == 0 {
			break
		}
	}
	if end := bytes.LastIndexByte(sample.data, f.newline); !sample.last && end >= 0 {
		sample.data = sample.data[:end+1]
	}
	if length = len(sample.data); length > 0 && !isLineEnd(sample.data[length-1]) {
		sample.data = append(sample.data, '\n')
	}
	sample.seal(len(sample.data))
	if at := bytes.IndexByte(sample.data[:sample.end], 0); at >= 0 && options.Format != Lines {
		return nil, 0, sample.fail(at, errInvalidByte(0))
	}
	return sample, length, nil
}

// record is a line of a sample under one dialect.
type record struct {
	texts      []string
	classes    []cell.Class
	filled     int // cells that are not empty
	allQuoted  bool
	afterBlank bool
	start, end int
}

// trial is a sample read under one dialect.
type trial struct {
	dialect
	records []record // without blank lines and comments
	err     *sqlerr.Error
	width   int // the commonest
	regular int // records of that width
	values  int // cells of those that look like data, in thousandths
}

func try(d dialect, sample chunk, options *Options) *trial {
	t := &trial{dialect: d}
	sample.data = slices.Clip(sample.data)
	var cells []cell.Cell
	for afterBlank := false; sample.pos < sample.end && len(t.records) < sampleRecords; {
		r := record{start: sample.pos, afterBlank: afterBlank, allQuoted: true}
		var err *sqlerr.Error
		if cells, err = d.record(options.Format, &sample, cells[:0]); err != nil {
			if sample.last || !strings.HasPrefix(err.Message, unterminatedField) || len(t.records) == 0 {
				t.err = err
			}
			break
		}
		if afterBlank = isBlank(cells); len(cells) == 0 || afterBlank && options.Strictness == Lenient {
			continue
		}
		r.end = sample.pos
		r.describe(sample.data, cells)
		t.records = append(t.records, r)
	}
	t.measure()
	return t
}

func (r *record) describe(data []byte, cells []cell.Cell) {
	for _, c := range cells {
		class := cell.Classify(c.Text(data))
		if c.Form() == cell.Null {
			class = cell.Empty
		}
		r.texts, r.classes = append(r.texts, string(appendRepaired(nil, c.Text(data)))), append(r.classes, class)
		r.allQuoted = r.allQuoted && c.Form() == cell.Quoted
		if c.Len() > 0 {
			r.filled++
		}
	}
}

func (t *trial) measure() {
	counts := map[int]int{}
	// Lines without a delimiter at the start may be a preamble that is longer than the table.
	for _, r := range t.records[max(0, slices.IndexFunc(t.records, func(r record) bool { return len(r.texts) > 1 })):] {
		width := len(r.texts)
		if counts[width]++; counts[width] > t.regular || counts[width] == t.regular && width > t.width {
			t.width, t.regular = width, counts[width]
		}
	}
	for _, r := range t.records {
		for _, class := range r.classes {
			if len(r.texts) == t.width && class == cell.Value {
				t.values++
			}
		}
	}
	t.values = t.values * 1000 / max(1, t.regular*t.width)
}

// splitsHeader reports whether the delimiter at least divides the first record, so that the file is ragged rather than of one column.
func (t *trial) splitsHeader() bool { return len(t.records) > 0 && len(t.records[0].texts) > 1 }

// compare ranks two readings of a sample, the likelier one higher.
func (t *trial) compare(other *trial, wantedWidth int) int {
	rank := func(t *trial) []int {
		score := func(condition bool, points int) int {
			if condition {
				return points
			}
			return 0
		}
		splits := t.width > 1 && (t.splitsHeader() || t.titleRows() > 0)
		return []int{
			score(splits && t.width == wantedWidth, 1), score(splits, t.regular), score(t.splitsHeader(), 1),
			score(t.err == nil, 1), score(splits, t.values), score(splits, t.width),
		}
	}
	return slices.Compare(rank(t), rank(other))
}

// chooseDialect tries what the options leave open.
func chooseDialect(sample *chunk, options *Options) *trial {
	base := options.dialect()
	if delimiter, end, found := separatorLine(sample); found && options.Strictness != Exact {
		base.delimiter, sample.pos = cmp.Or(options.Delimiter, delimiter), end
		return tryQuoting(base, sample, options)
	}
	best := tryQuoting(base, sample, options)
	if options.Delimiter != 0 || options.Strictness == Exact || options.Format == CopyText || len(options.Columns) == 1 && options.Strictness == Faithful {
		return best
	}
	for _, base.delimiter = range []byte{';', '\t', '|'} {
		if base.delimiter != base.quote && bytes.IndexByte(sample.data, base.delimiter) >= 0 {
			if t := tryQuoting(base, sample, options); t.compare(best, len(options.Columns)) > 0 && t.width > 1 {
				best = t
			}
		}
	}
	if best.delimiter == ',' && options.Strictness == Lenient && best.isDecimalCommaColumn() {
		base.delimiter = ';'
		return try(base, *sample, options)
	}
	return best
}

// isDecimalCommaColumn reports whether the sample is one name above numbers such as 1,5.
func (t *trial) isDecimalCommaColumn() bool {
	if len(t.records) < 2 || t.splitsHeader() || t.records[0].classes[0] != cell.Words {
		return false
	}
	split := false
	for _, r := range t.records[1:] {
		if len(r.texts) > 2 || cell.Classify([]byte(strings.Join(r.texts, ","))) == cell.Words {
			return false
		}
		split = split || len(r.texts) == 2
	}
	return split
}

// tryQuoting falls back on backslash escapes, and for tabs on no quoting, where doubled quotes fail.
func tryQuoting(d dialect, sample *chunk, options *Options) *trial {
	usual := try(d, *sample, options)
	if usual.err == nil || options.Strictness != Lenient || options.Quote != 0 || options.Escape != 0 {
		return usual
	}
	d.escape = '\\'
	if t := try(d, *sample, options); t.err == nil {
		return t
	}
	if d.quote, d.escape = 0, 0; d.delimiter == '\t' {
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
