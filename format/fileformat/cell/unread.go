package cell

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// Some cells are numbers or dates to their writer, in spellings that are not read: 5%, 1.5K, "3 März 2024". They stay text.
// As text they would sort wrongly, so they count with the numbers and dates when a Tally judges their column.

// These match what stands beside a number to say what it counts: 5%, 21°C, 12 kg, 120ms, 1.5K, EUR 5, <0.5.
// Only a few letters count without a space before them, since 12A is a seat.
var (
	unitBefore = regexp.MustCompile(`^(?:[A-Z]{3} |USD|EUR|GBP|[<>≤≥] ?|\p{Cf})`)
	unitAfter  = regexp.MustCompile(`^(?:\pZ?[%‰]|\pZ?°[CF]?|\pZ\pL[\pL/²³]{0,3}|[KMB]|[kKMGT]i?B|[kmc]?[gm]|[mµn]s|min|h|k?Wh?)$`)
)

// resembles reports whether text is such a number.
func (n *number) resembles(text []byte) bool {
	amount, currency := cutCurrency(text)
	if currency != nil && string(amount) == "-" { // a spreadsheet's zero, or no amount at all
		return true
	}
	const longestUnit = 8
	amount = text
	end := bytes.LastIndexAny(text, "0123456789)") + 1
	if after := text[end:]; len(after) > 0 && len(after) <= longestUnit && unitAfter.Match(after) {
		amount = text[:end]
	}
	if !isDigit(text[0]) {
		amount = amount[min(len(unitBefore.Find(text)), len(amount)):]
	}
	return len(amount) < len(text) && n.scanEither(amount)
}

const (
	monthName = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`
	dayNumber = `\d\d?(?:st|nd|rd|th|\.)?`
	clockPart = `(?:,? (?:at |- )?|[T_:;])\d\d?[:.h]\d\d(?:[:.]\d\d(?:[:.,]\d+)?)?(?: ?[ap]\.?m\.?)?(?: \pL{2,5})?`
)

// unreadMoment matches the dates and times that are not read. It leaves out those such as 2024-01, which sort rightly as text.
// It is large, so it is compiled on first use and not when a program starts.
var unreadMoment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:` + strings.Join(unreadSpellings, "|") + `)$`)
})

var unreadSpellings = []string{
	dayNumber + `[ -]?(?:de )?\pL{3,10}\.?,?[ -]?(?:de )?(?:19|20)\d\d(?:` + clockPart + `)?`, // 3 März 2024, 03JAN2024
	dayNumber + `[ -]?` + monthName + `(?:[ -]?\d\d)?(?:` + clockPart + `)?`,                  // 3 Jan, 03-JAN-24 09.30.00
	monthName + `[ -]+(?:\d{4}|` + dayNumber + `(?:,? \d{4})?(?:` + clockPart + `)?)`,         // Jan 2024, March 3rd, Mar  4 02:10:01
	`\d\d?[-/.]\d\d?[-/.]\d{2,4}` + clockPart,                                                 // 31/01/2024 09.30
	`(?:\d\d?/|Q[1-4][ -])(?:19|20)\d\d`,                                                      // 01/2024, Q1 2024
	`\d{4}[年년] ?\d\d?[月월].{0,20}`,
	`\d{4}-\d\d-\d\d[T ][\d:.+Z-]+(?:\[[\w/+-]+\]| \pL+/[\w/+-]+)`, // with the name of a zone
	`\d+ days?,? \d\d?:[\d:.]+`,                                    // Python's spans
	`\d{2,5}:[0-5]\d(?::[0-5]\d)?`,                                 // more than a day, or minutes and seconds
}

// resemblesMoment reports whether text, which is not read as a date or a time, is one.
func resemblesMoment(text []byte) bool {
	if !mayBeMoment(text) {
		return false
	}
	var m moment
	hasNamedZone := !m.scan(text) && m.namedZone && m.hasDate
	return hasNamedZone || unreadMoment().Match(text)
}

// mayBeMoment spares addresses, hashes and sentences the regular expression. A date is short, or else has spaces and a year or a clock.
func mayBeMoment(text []byte) bool {
	const shortest, longestShort, longest = len("3Jan"), len("September 3rd"), 64
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	switch {
	case len(text) < shortest, len(text) > longest, has("::"):
		return false
	case len(text) <= longestShort:
		return bytes.Count(text, []byte(".")) <= 2
	}
	return has(":") || (has(" ") || text[len(text)-1] >= utf8.RuneSelf) && (has("19") || has("20") || has("."))
}
