package textfile

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
)

// sniffDelimited finds a file's dialect and columns, and moves the sample to the first record of data.
func (f *file) sniffDelimited(sample *chunk, options *Options) error {
	t := chooseDialect(sample, options)
	f.dialect = t.dialect
	records := t.records[t.top:]
	if len(records) == 0 {
		if t.err != nil && !options.IgnoreErrors && !options.growing {
			return t.err
		}
		f.names = types.Names(options.Columns)
		return nil
	}
	first := &records[0]
	if t.top > 0 {
		sample.pos, f.hasComments = first.start, t.records[0].isComment()
	}
	if len(first.texts) > maxColumns {
		return sample.fail(first.start, errTooManyColumns())
	}
	f.hasHeader = isHeader(records, options)
	if !f.hasHeader {
		names := make([]string, len(first.texts))
		copy(names, t.commentedNames())
		f.names, f.classes = UniqueNames(names), columnClasses(records, len(names))
		return nil
	}
	f.names, f.quotedHeader, sample.pos = UniqueNames(first.texts), first.quotesEverything(), first.end
	if err := sample.checkText(first.start); err != nil {
		return err
	}
	if options.MatchHeader {
		if err := matchHeader(first.texts, types.Names(options.Columns)); err != nil {
			return sample.fail(first.start, err)
		}
	}
	body := records[1:]
	if options.Strictness == Lenient {
		f.headerLine = bytes.Clone(bytes.TrimRight(sample.data[first.start:first.end], "\r\n"))
		body = slices.DeleteFunc(body, func(r record) bool {
			return f.isLaterComment(sample.data[r.start:], len(r.texts)) || f.repeatsHeader(sample.data[r.start:r.end])
		})
	}
	err := f.skipUnits(sample, body, options)
	if len(f.names) == 1 || !slices.ContainsFunc(f.classes, cell.Class.IsValue) {
		f.headerLine = nil
	}
	return err
}

// repeatsHeader reports whether a line is the header again, as where files were joined or a logger has started anew.
func (f *file) repeatsHeader(line []byte) bool {
	if len(f.headerLine) == 0 || line[0] != f.headerLine[0] && line[0] != byteOrderMark[0] {
		return false
	}
	rest, found := bytes.CutPrefix(bytes.TrimPrefix(line, []byte(byteOrderMark)), f.headerLine)
	return found && len(rest) > 0 && isLineEnd(rest[0])
}

// quotesEverything reports whether every name of a header has quotes, even one that has no need of them.
func (r *record) quotesEverything() bool {
	return r.allQuoted && slices.ContainsFunc(r.texts, func(name string) bool {
		isPlain := name == strings.TrimSpace(name) && !strings.ContainsAny(name, "#\",;|\t\r\n")
		return isPlain && !cell.IsMarker([]byte(name)) && !isTotalLabel([]byte(name))
	})
}

// skipUnits deals with the rows of units that loggers and spreadsheets put below the header.
func (f *file) skipUnits(sample *chunk, body []record, options *Options) error {
	f.classes = columnClasses(body, len(f.names))
	for position := range f.classes {
		declared := f.declaredAt(position, options)
		if declared != types.Unknown && !isValueType(declared) {
			f.classes[position] = cell.Words
		} else if declared != types.Unknown && len(body) > 0 && position < len(body[0].texts) && isValueOf(declared, body[0].texts[position]) {
			body[0].classes[position] = cell.Number
		}
	}
	const mostRows = 4
	count := 0
	for count < min(len(body), mostRows) && (f.isUnitsRow(&body[count]) || count == 0 && options.SkipUnits == Yes) {
		count++
	}
	switch {
	case count == 0, options.SkipUnits == No:
	case options.SkipUnits == Yes:
		sample.pos = body[count-1].end
	case options.Strictness == Lenient && !options.IgnoreErrors &&
		!slices.ContainsFunc(body[count:], func(r record) bool { return f.isUnitsRow(&r) }):
		return sample.fail(body[0].start, sqlerr.New(sqlerr.BadCopyFileFormat,
			"the row below the header looks like units or more names, not data").
			WithDetail("It holds %q.", excerpt([]byte(strings.Join(body[0].texts, ", ")))).
			WithHint("Set the option skip_units to true to leave out such rows, or to false to read them as data. "+
				"The options comment and skip leave out other lines."))
	}
	return nil
}

// declaredAt returns the type that the options give one of a file's columns, or Unknown.
func (f *file) declaredAt(position int, options *Options) types.Type {
	if options.Columns == nil {
		return options.DeclaredType(f.names[position])
	}
	field := findName(types.Names(options.Columns), f.names[position])
	if field < 0 {
		field = min(position, len(options.Columns)-1)
	}
	return options.Columns[field].Type
}

// isUnitsRow reports whether a row has no value, and words in columns of values: in several, or in one and nowhere else.
// So a row of data with one bad cell is not taken for units.
func (f *file) isUnitsRow(r *record) bool {
	units, words := 0, 0
	for i, class := range f.classes[:min(len(f.classes), len(r.classes))] {
		if r.classes[i] != cell.Words {
			continue
		}
		words++
		if class.IsValue() {
			units++
		}
	}
	return !r.hasValues() && len(r.texts) > 1 && (units > 1 || units == 1 && (words == 1 || r.isUnderline()))
}

// isUnderline reports whether a row is all dashes, as below the header that a database's client prints.
func (r *record) isUnderline() bool {
	return strings.Trim(strings.Join(r.texts, ""), "-=") == ""
}

// columnClasses returns what most of each column's cells look like. Values win a tie with words.
func columnClasses(records []record, width int) []cell.Class {
	counts := make([][cell.Truth + 1]int, width)
	for _, r := range records {
		for i, class := range r.classes[:min(width, len(r.classes))] {
			counts[i][class]++
		}
	}
	classes := make([]cell.Class, width)
	for i := range classes {
		most := 1
		for class := cell.Words; class <= cell.Truth; class++ {
			if counts[i][class] >= most {
				classes[i], most = class, counts[i][class]
			}
		}
	}
	return classes
}

// compareWith counts a record's cells that are unlike the columns of values below them, and those that are like them.
func (r *record) compareWith(body []record) (unlike, like int) {
	for i, class := range columnClasses(body, len(r.classes)) {
		switch {
		case !class.IsValue() || r.classes[i] == cell.Empty:
		case r.classes[i] == class:
			like++
		default:
			unlike++
		}
	}
	return unlike, like
}

// isHeader judges the first of records. A row that is merely bad data must not vanish, so one value in its place rules it out.
func isHeader(records []record, options *Options) bool {
	first, body := &records[0], records[1:]
	switch {
	case options.Header != Detect || options.Strictness == Exact || options.Format == CopyText:
		return options.Header == Yes
	case options.Columns != nil:
		return isHeaderOf(options.Columns, first)
	}
	unlike, like := first.compareWith(body)
	return !first.hasValues() || unlike > 0 && like == 0 || isSeries(first, body)
}

// isHeaderOf reports whether a row names declared columns, or else is nothing but different words above several columns of values.
func isHeaderOf(columns []types.Field, first *record) bool {
	names, matches, misfits := types.Names(columns), 0, 0
	for i, text := range first.texts {
		if findName(names, strings.TrimSpace(text)) >= 0 {
			matches++
		}
		if i < len(names) && first.classes[i] == cell.Words && isValueType(columns[i].Type) && !isValueOf(columns[i].Type, text) {
			misfits++
		}
	}
	if matches >= min(len(names), first.span) && matches > 0 {
		return true
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(first.texts[:first.span])))) == first.span
	return !first.hasValues() && (misfits > 0 && matches > 0 || misfits > 1 && distinct)
}

// isValueOf reports whether SQL reads text as a value of a type, as it does "infinity" for a date.
func isValueOf(t types.Type, text string) bool {
	_, err := textio.Parse(text, t, time.UTC)
	return err == nil
}

// isSeries reports whether a row is names and then the years or the 0, 1, 2 above a pivoted table.
func isSeries(r *record, body []record) bool {
	const firstYear, lastYear = 1800, 2200
	from := slices.IndexFunc(r.classes, cell.Class.IsValue)
	if from == 0 || r.span-from < 2 {
		return false
	}
	years, counts, previous := true, true, 0
	for i, text := range r.texts[from:r.span] {
		n, _ := strconv.Atoi(text) // zero for anything else
		years = years && max(firstYear, previous+1) <= n && n <= lastYear
		counts = counts && text == strconv.Itoa(i)
		previous = n
	}
	unlike, _ := r.compareWith(body)
	successive := years && r.texts[from] == strconv.Itoa(previous-(r.span-from-1))
	return successive || (years || counts) && (unlike > 0 || r.texts[0] == "")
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
