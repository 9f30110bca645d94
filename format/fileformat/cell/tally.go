package cell

import (
	"bytes"
	"slices"

	"github.com/minidb/minidb/internal/value/types"
)

func (n *number) scanEither(text []byte) bool {
	return n.scan(text, DecimalPoint) || n.scan(text, DecimalComma)
}

// test is something that all the cells of a column must have in common for it to get a type.
type test int

// The tests for numbers and those for dates, each from the coarsest on.
const (
	isNumber test = iota
	fitsPoint
	fitsComma
	inOneCurrency
	isExact

	isMoment
	fitsDMY
	fitsMDY
	fitsYMD
	hasDate
	lacksDate

	testCount
)

// OddCell is a cell that kept its column from being read as numbers or dates.
type OddCell struct {
	Text  string
	Place string
	// Quoted means that it is a number inside the quotes of a JSON string.
	Quoted bool
	// Respelt means that it is a number or a date like the others, but in a form that is not read, such as 5%.
	Respelt bool

	position int
}

// Tally looks at each cell of a text column, in order, to tell whether the column is numbers or dates but for a few.
type Tally struct {
	JSON bool
	// KeepMarkers counts NA and its kind as words, for a file whose NULL was declared.
	KeepMarkers bool

	values, numbers, moments int
	hasCode                  bool
	currency                 string
	passed                   [testCount]int
	firstFailure             [testCount]*OddCell
	scratch                  number
}

// Add counts a cell. It calls place only for the few that may turn out to be the odd one.
func (t *Tally) Add(data []byte, c Cell, place func() string) {
	text := bytes.TrimSpace(c.Text(data))
	if c.Form() == Null || len(text) == 0 || IsMarker(text) && !t.KeepMarkers {
		return
	}
	t.values++
	var passes [testCount]bool
	quotedNumber, counted := false, t.numbers+t.moments
	switch {
	case t.addMoment(text, &passes):
	case t.addNumber(text, &passes):
		quotedNumber = t.JSON && c.Form() == Quoted && !t.scratch.float
		passes[isNumber] = !quotedNumber
	case t.scratch.resembles(text):
		t.numbers++
	}
	for test, passed := range passes {
		if passed {
			t.passed[test]++
		} else if t.firstFailure[test] == nil {
			isUnread := t.numbers+t.moments > counted && !slices.Contains(passes[:], true)
			t.firstFailure[test] = &OddCell{Text: string(text), Place: place(), Quoted: quotedNumber, Respelt: isUnread, position: t.values}
		}
	}
}

func (t *Tally) addMoment(text []byte, passes *[testCount]bool) bool {
	var m moment
	if !m.scan(text) {
		isUnread := resemblesMoment(text)
		if isUnread {
			t.moments++
		}
		return isUnread
	}
	if m.dotted && m.shortYear && !m.hasTime { // likelier a version
		return true
	}
	fitting := anyOrder
	if m.hasDate {
		fitting = m.fittingOrders()
	}
	if fitting == 0 {
		return false
	}
	t.moments++
	passes[isMoment], passes[hasDate], passes[lacksDate] = true, m.hasDate, !m.hasDate
	passes[fitsDMY], passes[fitsMDY], passes[fitsYMD] = fitting&DMY != 0, fitting&MDY != 0, fitting&YMD != 0
	return true
}

func (t *Tally) addNumber(text []byte, passes *[testCount]bool) bool {
	x := &t.scratch
	point, comma := x.scan(text, DecimalPoint), x.scan(text, DecimalComma)
	if !comma && !x.scan(text, DecimalPoint) {
		return false
	}
	if !point && !x.hasMark && bytes.Count(text, []byte(".")) == 3 { // an address such as 192.168.100.200
		return true
	}
	if t.currency == "" {
		t.currency = string(x.currency)
	}
	t.numbers++
	t.hasCode = t.hasCode || x.code
	passes[fitsPoint], passes[fitsComma] = point, comma
	passes[inOneCurrency] = len(x.currency) == 0 || string(x.currency) == t.currency
	passes[isExact] = !x.float && !x.doubtful && x.whole+x.scale <= types.MaxPrecision
	return true
}

// Verdict returns the first odd cell of a column in which three values of four are numbers, or dates and times, and
// the type that it would have without such cells. It returns nil for any other column, and for one of codes.
func (t *Tally) Verdict() (*OddCell, types.Type) {
	switch {
	case t.hasCode || t.values == 0:
		return nil, types.Text
	case 4*t.numbers >= 3*t.values:
		return t.firstOdd(isNumber, t.commonest(fitsPoint, fitsComma), inOneCurrency, isExact), types.Numeric
	case 4*t.moments >= 3*t.values:
		return t.firstOdd(isMoment, t.commonest(hasDate, lacksDate), t.commonest(fitsDMY, fitsMDY, fitsYMD)), types.Timestamp
	}
	return nil, types.Text
}

// commonest returns the test that most cells pass, or among equals the one that fails last.
func (t *Tally) commonest(best test, others ...test) test {
	for _, other := range others {
		ties := t.passed[other] == t.passed[best] && t.firstFailure[best] != nil
		if t.passed[other] > t.passed[best] || ties && t.firstFailure[other].position > t.firstFailure[best].position {
			best = other
		}
	}
	return best
}

func (t *Tally) firstOdd(tests ...test) *OddCell {
	for _, test := range tests {
		if t.firstFailure[test] != nil {
			return t.firstFailure[test]
		}
	}
	return nil
}
