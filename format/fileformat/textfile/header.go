package textfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
)

// sniffDelimited finds a file's dialect and columns, and moves the sample to the first record of data.
func (f *file) sniffDelimited(sample *chunk, options *Options) error {
	t := chooseDialect(sample, options)
	f.dialect = t.dialect
	records := t.records
	if options.Skip == nil && options.Header != No && (options.Strictness == Lenient || options.Strictness == Faithful && t.width == len(options.Columns)) {
		if titles := t.titleRows(); titles > 0 && isHeader(records[titles:], options) {
			records = records[titles:]
		}
	}
	if len(records) == 0 {
		if t.err != nil {
			return t.err
		}
		f.names = fieldNames(options.Columns)
		return nil
	}
	first := &records[0]
	if len(first.texts) > maxColumns {
		return sample.fail(first.start, errTooManyColumns())
	}
	if f.hasHeader = isHeader(records, options); !f.hasHeader {
		f.names, f.firstRecord = UniqueNames(make([]string, len(first.texts))), first.classes
		return nil
	}
	f.names, f.quotedHeader, sample.pos = UniqueNames(first.texts), first.allQuoted, first.end
	if options.MatchHeader {
		if err := matchHeader(first.texts, fieldNames(options.Columns)); err != nil {
			return sample.fail(first.start, err)
		}
	}
	return f.sniffBody(sample, records[1:], options)
}

// sniffBody looks at the records below the header.
func (f *file) sniffBody(sample *chunk, body []record, options *Options) error {
	switch {
	case len(body) == 0, options.SkipUnits == No:
	case options.SkipUnits == Yes:
		sample.pos, body = body[0].end, body[1:]
	case options.Strictness == Lenient && !options.AllText && isUnitsRow(&body[0], body[1:]):
		return sample.fail(body[0].start, sqlerr.New(sqlerr.BadCopyFileFormat, "the row below the header looks like units or more names, not data").
			WithDetail("It holds %q.", excerpt([]byte(strings.Join(body[0].texts, ", ")))).
			WithHint("Set the option skip_units to true to leave it out, or to false to read it as data."))
	}
	if len(body) > 0 {
		f.firstRecord = body[0].classes
	}
	return nil
}

// valueColumns tells for each of width columns whether most of its cells look like data rather than words.
func valueColumns(records []record, width int) []bool {
	balance := make([]int, width)
	for _, r := range records {
		for i, class := range r.classes[:min(width, len(r.classes))] {
			switch class {
			case cell.Value:
				balance[i]++
			case cell.Words:
				balance[i]--
			}
		}
	}
	holdsValues := make([]bool, width)
	for i := range balance {
		holdsValues[i] = balance[i] > 0
	}
	return holdsValues
}

// above counts a record's words, and its values, that stand above columns of values.
func (r *record) above(body []record) (words, values int) {
	for i, holdsValues := range valueColumns(body, len(r.classes)) {
		if holdsValues && r.classes[i] == cell.Words {
			words++
		} else if holdsValues && r.classes[i] == cell.Value {
			values++
		}
	}
	return words, values
}

// titleRows counts the records before the header: a title, details of the export, names of groups.
// They must be sparser than the table, and what follows them must be a header beyond doubt.
func (t *trial) titleRows() int {
	isSparse := func(r record) bool {
		return len(r.texts) < t.width || r.filled < t.width && r.filled <= max(2, (t.width+1)/2)
	}
	for titles := 1; titles < len(t.records) && isSparse(t.records[titles-1]); titles++ {
		header := &t.records[titles]
		if len(header.texts) != t.width || isSparse(*header) && header.filled <= t.records[titles-1].filled+1 && !header.afterBlank {
			continue
		}
		if words, values := header.above(t.records[titles+1:]); words > 0 && values == 0 && !t.isUnitsBelowHeader(titles) {
			return titles
		}
		if t.standsApart(titles) && header.filled == t.width && !slices.Contains(header.classes, cell.Value) {
			return titles
		}
	}
	return 0
}

// standsApart reports whether the lines before a record are a title even if all the table is text.
// Without a blank line they could also be the start of a single column that holds the delimiter.
func (t *trial) standsApart(header int) bool {
	title, signs := t.records[header-1], 0
	for _, sign := range []bool{t.width > 2, strings.Contains(title.texts[0], " "), t.delimiter == ',' || t.delimiter == '\t'} {
		if sign {
			signs++
		}
	}
	return title.filled == 1 && 2*header < len(t.records) && (t.records[header].afterBlank || len(title.texts) == 1 && signs > 1)
}

// isUnitsBelowHeader reports whether a record has fewer names than the full-width one above it.
func (t *trial) isUnitsBelowHeader(i int) bool {
	return len(t.records[i-1].texts) == t.width && t.records[i].filled <= t.records[i-1].filled && !t.records[i].afterBlank
}

func isHeader(records []record, options *Options) bool {
	first := &records[0]
	if options.Header != Detect || options.Strictness == Exact || options.Format == CopyText {
		return options.Header == Yes
	}
	words, _ := first.above(records[1:])
	if options.Columns == nil {
		return words > 0 || !slices.Contains(first.classes, cell.Value) || isYears(first.texts, first.classes)
	}
	// A first row that is merely bad data must give its error, not vanish.
	names, matches, misfits := fieldNames(options.Columns), 0, 0
	for i, text := range first.texts {
		if findName(names, strings.TrimSpace(text)) >= 0 {
			matches++
		}
		if i < len(names) && first.classes[i] == cell.Words && isValueType(options.Columns[i].Type) {
			misfits++
		}
	}
	return matches >= min(len(names), len(first.texts)) || !slices.Contains(first.classes, cell.Value) &&
		(misfits > 0 && (matches > 0 || options.Strictness == Lenient && len(names) > 1) || misfits > 1)
}

// isYears reports whether a row is a name and then successive years, as above a pivoted table.
func isYears(texts []string, classes []cell.Class) bool {
	from := slices.Index(classes, cell.Value)
	first, err := strconv.Atoi(texts[from])
	if err != nil || from == 0 || len(texts)-from < 2 || first < 1800 || first > 2200 {
		return false
	}
	for i, text := range texts[from:] {
		if text != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

func isUnitsRow(r *record, body []record) bool {
	words, values := r.above(body)
	if values > 0 || words == 0 || len(r.texts) < 2 {
		return false
	}
	holdsValues := valueColumns(body, len(r.classes))
	for _, other := range body {
		for i, class := range other.classes[:min(len(holdsValues), len(other.classes))] {
			if holdsValues[i] && class == cell.Words && r.classes[i] == cell.Words {
				return false
			}
		}
	}
	return words > 1 || r.filled < len(r.texts) && len(body) > 1
}

func matchHeader(texts, names []string) *sqlerr.Error {
	if len(texts) != len(names) {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "wrong number of fields in header line: got %d, expected %d", len(texts), len(names))
	}
	for i, name := range names {
		if texts[i] != name {
			return sqlerr.New(sqlerr.BadCopyFileFormat, "column name mismatch in header line field %d: got %q, expected %q", i+1, texts[i], name)
		}
	}
	return nil
}

func defaultName(position int) string { return "column" + strconv.Itoa(position+1) }

// UniqueNames gives an empty name its place, as in column3, and a repeated one a number, as in price_2.
func UniqueNames(texts []string) []string {
	names, written, taken := make([]string, len(texts)), map[string]bool{}, map[string]bool{}
	for i, text := range texts {
		names[i] = strings.TrimSpace(text)
		written[names[i]] = true
	}
	for i, name := range names {
		isOwn := name != ""
		if !isOwn {
			name = defaultName(i)
		}
		names[i] = name
		for n := 2; taken[names[i]] || !isOwn && written[names[i]]; n++ {
			names[i], isOwn = name+"_"+strconv.Itoa(n), false
		}
		taken[names[i]] = true
	}
	return names
}
