package cell

import (
	"bytes"
	"cmp"
	"strconv"
)

// kindSet holds the kinds of value that a column was seen to have.
type kindSet uint16

const (
	boolKind kindSet = 1 << iota
	numberKind
	codeKind // digits that would change if read as a number
	dateKind
	timestampKind
	zonedKind
	timeKind
	textKind
	nestedKind

	momentKinds = dateKind | timestampKind | zonedKind
)

// Profile sums up the cells of a column in one file. Profiles of its parts merge in any order.
type Profile struct {
	kinds      kindSet
	hasMarkers bool // of missing values, other than the empty cell
	hasBare    bool // some value is not in quotes
	// values counts the cells that are not missing, and words estimates how many are nothing like a number or a date.
	values, words int
	// Of the cells that came after the column was known to be text, samples were looked at, and passedOver have come since the last.
	samples, passedOver int

	point, comma  numberProfile // under each convention
	currency      string        // the first sign
	otherCurrency bool

	excluded DateOrder // the orders that some date does not fit
	// Among the dates that need an order, some have dots between their parts, some another mark, and some two-digit years.
	dotted, slashed, shortYears bool

	scratch number
}

// numberFacts holds what some number of a column showed.
type numberFacts uint16

const (
	misfit       numberFacts = 1 << iota // it fits only the other convention
	hasMark                              // it has the decimal mark
	hasBothMarks                         // and a mark between thousands as well
	hasFraction                          // the mark is followed by something other than one zero
	hasExponent
	needsDouble
	beyondDoubt // it is not like "(12)" or "555 123 456"
	beyondInt8
	beyondDouble // a double would change its whole part
)

// longestExactFraction is the most decimals that are never taken for those of a printed double.
const longestExactFraction = 9

// numberProfile sums up numbers under one convention.
type numberProfile struct {
	facts        numberFacts
	whole        int // the most digits before the mark
	digits       int // the most significant digits of a number with a long fraction
	maxScale     int
	fewestPlaces int // one more than the least scale; zero before the first number
}

func (n *numberProfile) has(facts numberFacts) bool { return n.facts&facts != 0 }

func (n *numberProfile) note(fact numberFacts, holds bool) {
	if holds {
		n.facts |= fact
	}
}

func (n *numberProfile) merge(other *numberProfile) {
	n.facts |= other.facts
	n.digits = max(n.digits, other.digits)
	if other.fewestPlaces != 0 {
		n.addDigits(other.whole, other.maxScale)
		n.addDigits(other.whole, other.fewestPlaces-1)
	}
}

func (n *numberProfile) addDigits(whole, scale int) {
	n.whole, n.maxScale = max(n.whole, whole), max(n.maxScale, scale)
	if n.fewestPlaces == 0 || scale < n.fewestPlaces {
		n.fewestPlaces = scale + 1
	}
}

func (n *numberProfile) addPlain(whole, scale int) {
	n.facts |= beyondDoubt
	n.addDigits(whole, scale)
}

func (n *numberProfile) add(x *number) {
	n.note(hasMark, x.hasMark)
	n.note(hasBothMarks, x.hasMark && x.hasGroupMark)
	n.note(hasFraction, x.hasMark && (x.whole == 0 || !bytes.HasSuffix(x.canonical, []byte(".0"))))
	n.note(hasExponent, x.hasExponent)
	n.note(needsDouble, x.float)
	n.note(beyondDoubt, !x.doubtful)
	if x.float {
		return
	}
	n.addDigits(x.whole, x.scale)
	if x.hasExponent {
		return
	}
	if x.scale > longestExactFraction {
		significant := bytes.Trim(x.canonical, "-0.")
		n.digits = max(n.digits, len(significant)-bytes.Count(significant, []byte(".")))
	}
	if x.whole > fewestDoubleDigits {
		whole, _, _ := bytes.Cut(x.canonical, []byte("."))
		value, err := strconv.ParseInt(borrow(whole), 10, 64)
		n.note(beyondInt8, err != nil)
		n.note(beyondDouble, value > exactInDouble || value < -exactInDouble)
	}
}

// Merge adds another part of the column.
func (p *Profile) Merge(other *Profile) {
	p.kinds |= other.kinds
	p.hasMarkers = p.hasMarkers || other.hasMarkers
	p.hasBare = p.hasBare || other.hasBare
	p.values += other.values
	p.words += other.words
	p.point.merge(&other.point)
	p.comma.merge(&other.comma)
	p.addCurrency(other.currency)
	p.otherCurrency = p.otherCurrency || other.otherCurrency
	p.excluded |= other.excluded
	p.dotted = p.dotted || other.dotted
	p.slashed = p.slashed || other.slashed
	p.shortYears = p.shortYears || other.shortYears
}

// Add profiles cells. In JSON a string is never a number or a boolean.
//
// Once a column has text, all that is left to learn is whether it is mostly words, and a sample tells that.
// A column that is declared as something else still needs all its conventions.
func (p *Profile) Add(data []byte, cells []Cell, isJSON, declared bool) {
	widest := 0 // of the short whole numbers, which are most cells of most files
	for _, c := range cells {
		form := c.Form()
		if form == Bare {
			_, isShort := shortDigits(data, c)
			if isShort && (data[c.offset()] != '0' || c.Len() == 1) {
				widest = max(widest, c.Len())
				p.values++
				continue
			}
		}
		switch {
		case form == Null:
		case form == Nested:
			p.kinds |= nestedKind
		case p.kinds&textKind != 0 && !declared:
			p.addToText(c.Text(data), form, isJSON)
		case p.add(bytes.TrimSpace(c.Text(data)), form == Bare || !isJSON):
			p.hasBare = p.hasBare || form == Bare
			p.values++
		}
	}
	if widest > 0 {
		p.kinds, p.hasBare = p.kinds|numberKind, true
		p.point.addPlain(widest, 0)
		p.comma.addPlain(widest, 0)
	}
}

// The sample of a text column starts with every cell, and takes a longer step after each samplesPerStep.
// The steps are primes, so that no cycle of rows keeps pace with them.
var sampleSteps = [...]int{1, 11, 61, 509}

const samplesPerStep = 64

// addToText counts a cell of a column that is text. One that is sampled stands for those that were passed over.
func (p *Profile) addToText(text []byte, form Form, isJSON bool) {
	const longestMarker = 12
	if len(text) <= longestMarker && IsMarker(text) {
		p.hasMarkers = p.hasMarkers || len(text) > 0
		return
	}
	p.hasBare = p.hasBare || form == Bare
	p.values++
	p.passedOver++
	weight := sampleSteps[min(p.samples/samplesPerStep, len(sampleSteps)-1)]
	if p.passedOver < weight {
		return
	}
	p.samples, p.passedOver = p.samples+1, 0
	before := p.words
	p.add(bytes.TrimSpace(text), form == Bare || !isJSON)
	p.words = before + weight*(p.words-before)
}

// add profiles one text, and reports whether it is a value rather than a marker.
func (p *Profile) add(text []byte, mayBeLiteral bool) bool {
	if mayBeLiteral && p.addPlain(text) {
		return true
	}
	if IsMarker(text) {
		p.hasMarkers = p.hasMarkers || len(text) > 0
		return false
	}
	mayBeNumber := mayBeLiteral || isFloatWord(bytes.TrimPrefix(text, []byte("-")))
	if mayStartValue(text) {
		if p.addMoment(text) || mayBeNumber && p.addNumber(text) {
			return true
		}
		if !mayBeNumber && p.scratch.scanEither(text) || p.scratch.resembles(text) || resemblesMoment(text) {
			p.kinds |= textKind
			return true
		}
	}
	p.words++
	_, isBool := scanBool(text)
	if isBool && mayBeLiteral {
		p.kinds |= boolKind
	} else {
		p.kinds |= textKind
	}
	return true
}

// mayStartValue is a quick test that rules out most words. What starts with three letters must be a month, a weekday or the like.
func mayStartValue(text []byte) bool {
	if len(text) < 3 || !isLetter(text[0]) {
		return true
	}
	if !isLetter(text[1]) || !isLetter(text[2]) { // US$5 and Q1 2024, but not S0001
		return !isDigit(text[1]) && !isDigit(text[2]) || text[0] == 'Q' && !isDigit(text[2])
	}
	switch start := [3]byte{text[0] | 0x20, text[1] | 0x20, text[2] | 0x20}; string(start[:]) {
	case "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
		"mon", "tue", "wed", "thu", "fri", "sat", "sun", "nan", "inf", "usd", "eur", "gbp":
		return true
	}
	return len(text) > 4 && text[3] == ' ' && text[2] < 'a' // EUR 5
}

func isLetter(b byte) bool { return b|0x20-'a' < 26 }

// addPlain is a shortcut for the numbers that need no thought.
func (p *Profile) addPlain(text []byte) bool {
	mantissa, whole, scale, ok := scanPlain(text, '.')
	if !ok {
		return false
	}
	size := max(mantissa, -mantissa)
	mayBeGrouped := scale == 3 && whole <= 3 && !p.comma.has(misfit)
	isCode := whole > 1 && size < powersOfTen[whole+scale-1]
	if mayBeGrouped || isCode || size > exactInDouble && scale <= longestExactFraction && !p.point.has(beyondDouble) {
		return false
	}
	p.kinds |= numberKind
	p.point.addPlain(whole, scale)
	if scale == 0 {
		p.comma.addPlain(whole, 0)
		return true
	}
	p.point.facts |= hasMark
	p.point.note(hasFraction, scale > 1 || text[len(text)-1] != '0')
	p.comma.facts |= misfit
	for scale > longestExactFraction && p.point.digits < plainDigits && size >= powersOfTen[p.point.digits] {
		p.point.digits++
	}
	return true
}

func (p *Profile) addNumber(text []byte) bool {
	x := &p.scratch
	fits := func(decimal Decimal) bool {
		if !x.scan(text, decimal) {
			return false
		}
		p.numbers(decimal).add(x)
		p.addCurrency(borrow(x.currency))
		if x.code {
			p.kinds |= codeKind
		}
		return true
	}
	fitsPoint, fitsComma := fits(DecimalPoint), fits(DecimalComma)
	if !fitsPoint && !fitsComma {
		return false
	}
	p.kinds |= numberKind
	p.point.note(misfit, !fitsPoint)
	p.comma.note(misfit, !fitsComma)
	return true
}

func (p *Profile) numbers(decimal Decimal) *numberProfile {
	if decimal == DecimalComma {
		return &p.comma
	}
	return &p.point
}

func (p *Profile) addCurrency(sign string) {
	if sign != "" && sign != p.currency {
		p.otherCurrency = p.currency != ""
		p.currency = cmp.Or(p.currency, string([]byte(sign))) // the sign may be borrowed
	}
}

func (p *Profile) addMoment(text []byte) bool {
	var m moment
	if !m.scan(text) || m.hasDate && !p.addDate(&m) {
		return false
	}
	switch {
	case !m.hasDate:
		p.kinds |= timeKind
	case m.hasZone:
		p.kinds |= zonedKind
	case m.hasTime:
		p.kinds |= timestampKind
	default:
		p.kinds |= dateKind
	}
	return true
}

func (p *Profile) addDate(m *moment) bool {
	fitting := m.fittingOrders()
	if fitting != 0 && m.orders != 0 {
		p.excluded |= anyOrder &^ fitting
		p.dotted = p.dotted || m.dotted
		p.slashed = p.slashed || !m.dotted
		p.shortYears = p.shortYears || m.shortYear
	}
	return fitting != 0
}

// IsEmpty reports whether no cell of the column holds anything.
func (p *Profile) IsEmpty() bool { return p.kinds == 0 && !p.hasMarkers }
