package textfile

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
)

// bodyWindow is how many of the records below a row are looked at to judge it.
const bodyWindow = 50

// preambleLength counts the records above the table: a title, details of the export, names of groups, comments.
//
// They are left out only if a header beyond doubt follows them, and they do not look like rows themselves.
// Failing that, only comments are, and a row that does not fit the first one gives its error.
func preambleLength(records []record) int {
	if labels := labelledValues(records); labels > 0 {
		return labels
	}
	for i := range records {
		if startsTable(records, i) {
			if isPreamble(records[:i], &records[i]) {
				return i
			}
			break
		}
	}
	return leadingComments(records)
}

// labelledValues counts lines such as "Account,1234" above a blank line and a table that has values in place of their labels.
// They need a rule of their own, as above a table of two columns they are full rows.
func labelledValues(records []record) int {
	at := slices.IndexFunc(records, func(r record) bool { return r.filled > 2 || r.classes[0] != cell.Words }) - 1
	if at < 1 || !records[at].afterBlank || !records[at+1].classes[0].IsValue() || !startsTable(records, at) {
		return 0
	}
	return at
}

// startsTable reports whether a record is a full row of names above rows of its own width.
func startsTable(records []record, at int) bool {
	header := &records[at]
	body := records[at+1 : min(len(records), at+1+bodyWindow)]
	if header.isComment() || header.hasValues() && !isSeries(header, body) {
		return false
	}
	fitting, span := 0, header.span
	for i := range body {
		if body[i].fits(header) {
			fitting++
			span = max(span, body[i].span)
		}
	}
	if header.isSparse(span) || 2*fitting <= len(body) {
		return false
	}
	unlike, _ := header.compareWith(body)
	return unlike > 0 || header.filled == span && span > 1 && standsApart(records[:at], header)
}

// standsApart reports whether lines are a title even above a table that is all text. Without a blank line,
// they could also be the start of a single column that holds the delimiter.
func standsApart(lines []record, header *record) bool {
	const longestTitle = 2
	hasRow := slices.ContainsFunc(lines, func(r record) bool { return r.filled > 1 && !r.isComment() })
	isSentence := func(r record) bool { return strings.Contains(r.texts[0], " ") }
	return len(lines) > 0 && (header.afterBlank ||
		!hasRow && len(lines) <= longestTitle && isSentence(lines[0]) && (header.span > 2 || header.usualDelimiter))
}

// isPreamble reports whether the lines above a header can be left out without losing a row of data.
func isPreamble(lines []record, header *record) bool {
	lines = slices.DeleteFunc(slices.Clone(lines), func(r record) bool { return r.isComment() })
	valueLines := 0
	for i := range lines {
		line := &lines[i]
		if line.classes[0].IsValue() {
			valueLines += line.filled
		}
		isRow := line.fits(header) && !line.isSparse(header.span)
		if isRow || valueLines > 1 || line.filled > 1 && line.repeatsNames(header) {
			return false
		}
	}
	return !isTable(lines, header.afterBlank)
}

// isTable reports whether lines are rows of one width with a column of values below the first.
// Labels with their values are not, if colons or a blank line show them to be details.
func isTable(lines []record, beforeBlank bool) bool {
	if len(lines) < 2 || lines[0].filled < 2 {
		return false
	}
	for i := range lines {
		isDetail := strings.HasSuffix(lines[i].texts[0], ":") || beforeBlank && lines[i].filled <= 2
		if isDetail || len(lines[i].texts) != len(lines[0].texts) {
			return false
		}
	}
	for column, class := range lines[1].classes {
		differs := func(r record) bool { return r.classes[column] != class }
		if class.IsValue() && !slices.ContainsFunc(lines[1:], differs) {
			return true
		}
	}
	return false
}

// leadingComments counts the lines at the top that start as comments do, up to the first that could be a row or the header.
func leadingComments(records []record) int {
	count := slices.IndexFunc(records, func(r record) bool { return !r.isComment() })
	for i := range max(count, 0) {
		line, first := &records[i], &records[count]
		isProse := line.texts[0][0] != '#' || strings.HasPrefix(line.texts[0], "# ")
		couldBeHeader := i == count-1 && len(line.texts) > 1 && first.hasValues()
		if len(line.texts) == len(first.texts) && (!isProse || couldBeHeader) {
			return i
		}
	}
	return max(count, 0)
}

func (r *record) isComment() bool {
	starts := func(mark string) bool { return strings.HasPrefix(r.texts[0], mark) }
	return !r.quotedFirst && (starts("#") || starts("% ") || starts("// "))
}

// isLaterComment judges a line below the header. One that starts with # could be a row, so it takes two of
// three signs: the file starts with comments, a space follows the #, and the line does not fit the columns.
func (f *file) isLaterComment(line []byte, cells int) bool {
	if line[0] != '#' {
		return false
	}
	isProse, misfits := line[1] == ' ', cells != len(f.names)
	return f.hasComments && (isProse || misfits) || isProse && misfits
}

func (r *record) hasValues() bool { return slices.ContainsFunc(r.classes, cell.Class.IsValue) }

// fits reports whether a record is as wide as a header, but for delimiters at the end of either.
func (r *record) fits(header *record) bool {
	return len(r.texts) >= header.span && r.span <= len(header.texts)
}

// isSparse reports whether a record fills too little of a width to name its columns. A header may leave out an index's name.
func (r *record) isSparse(width int) bool {
	filled := r.filled
	if r.texts[0] == "" {
		filled++
	}
	return filled < width && filled <= max(2, (width+1)/2)
}

func (r *record) repeatsNames(header *record) bool {
	return !slices.ContainsFunc(r.texts, func(text string) bool { return text != "" && findName(header.texts, text) < 0 })
}
