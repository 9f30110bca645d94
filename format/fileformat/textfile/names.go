package textfile

import (
	"context"
	"regexp"
	"time"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// A column's type comes from its cells. In two cases the cells leave a doubt that the column's name can settle or raise.

var (
	// idName matches id, user_id, "Order ID" and userId.
	idName = regexp.MustCompile(`(?i:(^|[ _.-])id)$|[a-z]I[dD]$`)
	// dateName matches date, "Run Date", TradeDate, day and created_at, but not updates or visits_per_day.
	dateName = regexp.MustCompile(`(?i:(^|\PL)(date|datum|fecha|datetime|timestamp)(\PL|$)|^(day|ts|at)$|_(at|on)$)|[a-z]Date`)
)

// makeIDsIntegers undoes what pandas does to a column of ids with a gap, which it writes as 1001.0.
// Other such columns stay numeric: they may be measurements that happen to be whole, and dividing an integer drops the fraction.
func (r *Relation) makeIDsIntegers() {
	for field, column := range r.columns {
		if !column.Whole || !idName.MatchString(r.fields[field].Name) {
			continue
		}
		r.fields[field].Type = types.Int8
		for _, f := range r.files {
			f.spellings[field].Type = types.Int8
		}
	}
}

// serialDateNotices tells of each column that is named as dates, and starts with numbers that a spreadsheet has for dates.
// They stay numbers, which they may well be.
func (r *Relation) serialDateNotices(ctx context.Context) []*sqlerr.Error {
	var notices []*sqlerr.Error
	for field, column := range r.columns {
		name := r.fields[field].Name
		if !column.SerialSized || !dateName.MatchString(name) {
			continue
		}
		text, date := r.firstSerialDate(ctx, field)
		if text == "" {
			continue
		}
		meant := "date"
		if column.Type != types.Int8 && !column.Whole {
			meant = "timestamp"
		}
		notices = append(notices, sqlerr.New(sqlerr.DatatypeMismatch,
			"column %q is read as numbers, but may be a spreadsheet's dates, where %s is %s", name, text, date.Format(time.DateOnly)).
			WithHint("Say which is meant with the options types => %s, epoch_unit => 'spreadsheet', or with types => %s.",
				declaration(name, meant), declaration(name, column.Type.String())))
	}
	return notices
}

// firstSerialDate returns a field's first value and its date, if all the values of the first rows could be such dates.
func (r *Relation) firstSerialDate(ctx context.Context, field int) (first string, date time.Time) {
	pass := r.inspect(ctx, r.files, field)
	defer pass.chunks.close()
	c := pass.newCursor()
	if _, ok, _ := c.Claim(); !ok || c.nextCells() != nil { // an error is for the scan to report
		return "", date
	}
	for _, x := range c.cells(field) {
		text := x.Text(c.chunk.data)
		if x.Form() == cell.Null || cell.Classify(text) == cell.Empty {
			continue
		}
		day, plausible := cell.SerialDate(text)
		if !plausible {
			return "", date
		}
		if first == "" {
			first, date = string(text), day
		}
	}
	return first, date
}
