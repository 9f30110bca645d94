package render

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Error words an error in psql's way, with the line of sql that it points at.
func Error(err *sqlerr.Error, sql string, color bool) string {
	return Red.Paint("ERROR:", color) + "  " + Safe(err.Error()) + "\n" + particulars(err, sql, color)
}

// Notice words a message whose severity is NOTICE or WARNING.
func Notice(severity string, notice *sqlerr.Error, color bool) string {
	return Yellow.Paint(severity+":", color) + "  " + Safe(notice.Message) + "\n" + particulars(notice, "", color)
}

func particulars(err *sqlerr.Error, sql string, color bool) string {
	var text string
	if offset := int(err.Pos) - 1; sql != "" && 0 <= offset && offset <= len(sql) {
		line, column := quoteLine(sql, offset)
		text = line + "\n" + strings.Repeat(" ", column) + Red.Paint("^", color) + "\n"
	}
	if err.Detail != "" {
		text += "DETAIL:  " + Safe(err.Detail) + "\n"
	}
	if err.Hint != "" {
		text += "HINT:  " + Safe(err.Hint) + "\n"
	}
	return text
}

// quoteLine returns "LINE n: ..." for the line that holds offset, and the terminal column of offset in that.
// Of a long line it shows the part round offset, by psql's measures.
func quoteLine(sql string, offset int) (string, int) {
	const shownWidth, leastAfter = 60, 10
	start := strings.LastIndexAny(sql[:offset], "\r\n") + 1
	end := len(sql)
	if length := strings.IndexAny(sql[offset:], "\r\n"); length >= 0 {
		end = offset + length
	}
	// Only this much can be shown, however long the line is.
	const reach = shownWidth * utf8.UTFMax * 2
	from, to := max(start, offset-reach), min(end, offset+reach)
	spaced := strings.NewReplacer("\t", " ")
	before, after := Safe(spaced.Replace(sql[from:offset])), Safe(spaced.Replace(sql[offset:to]))

	label, ellipsis := fmt.Sprintf("LINE %d: ", 1+strings.Count(sql[:start], "\n")), ""
	if room := max(shownWidth-Width(before), leastAfter); Width(after) > room {
		after, ellipsis = widths.Truncate(after, room, ""), "..."
	}
	if Width(before)+Width(after) > shownWidth {
		label += "..."
		for Width(before)+Width(after) > shownWidth {
			_, size := utf8.DecodeRuneInString(before)
			before = before[size:]
		}
	}
	return label + before + after + ellipsis, len(label) + Width(before)
}
