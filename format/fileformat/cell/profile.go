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

// Profile sums up the cells of a column. Profiles of its parts merge in any order.
type Profile struct {
	kinds kindSet
	words wordSet // the missing words among the cells
	// hasBare and longest describe the other cells.
	hasBare bool
	longest int

	point, comma numberProfile // under each convention
	twoWayNumber string        // a number that has a different value under each

	excluded   DateOrder // the orders that some date does not fit
	twoWayDate string    // a date that has a different value under another order
	slashed    bool      // some date that needs an order is not dotted
	shortYears bool

	scratch number
}

// doubleDigits is the most significant digits that a printed double has.
const doubleDigits = 17

// numberProfile sums up numbers under one convention.
type numberProfile struct {
	misfit       bool // some number fits only the other convention
	hasMark      bool
	hasGroupMark bool
	float        bool
	doubtful     bool
	beyondInt8   bool
	whole        int // the most digits before the mark
	digits       int // the most significant digits in a fraction, if that is over doubleDigits
	maxScale     int
	fewestPlaces int // one more than the least scale; zero before the first number
}

func (n *numberProfile) merge(other numberProfile) {
	n.misfit, n.hasMark, n.hasGroupMark = n.misfit || other.misfit, n.hasMark || other.hasMark, n.hasGroupMark || other.hasGroupMark
	n.float, n.doubtful, n.beyondInt8 = n.float || other.float, n.doubtful || other.doubtful, n.beyondInt8 || other.beyondInt8
	n.whole, n.digits, n.maxScale = max(n.whole, other.whole), max(n.digits, other.digits), max(n.maxScale, other.maxScale)
	if other.fewestPlaces != 0 {
		n.fewestPlaces = min(cmp.Or(n.fewestPlaces, other.fewestPlaces), other.fewestPlaces)
	}
}

func (n *numberProfile) addDigits(whole, scale int) {
	n.whole, n.maxScale = max(n.whole, whole), max(n.maxScale, scale)
	if n.fewestPlaces == 0 || scale < n.fewestPlaces {
		n.fewestPlaces = scale + 1
	}
}

func (n *numberProfile) add(x *number) {
	n.merge(numberProfile{hasMark: x.hasMark, hasGroupMark: x.hasGroupMark, float: x.float, doubtful: x.doubtful})
	if x.float {
		return
	}
	n.addDigits(x.whole, x.scale)
	if x.hasMark {
		significant := bytes.Trim(x.canonical, "-0.")
		n.digits = max(n.digits, len(significant)-bytes.Count(significant, []byte(".")))
	}
	if x.whole > plainDigits {
		_, err := strconv.ParseInt(borrow(x.canonical), 10, 64)
		n.beyondInt8 = n.beyondInt8 || err != nil
	}
}

// Merge adds another part of the column.
func (p *Profile) Merge(other *Profile) {
	p.kinds |= other.kinds
	p.words |= other.words
	p.hasBare, p.longest = p.hasBare || other.hasBare, max(p.longest, other.longest)
	p.point.merge(other.point)
	p.comma.merge(other.comma)
	p.excluded |= other.excluded
	p.twoWayNumber, p.twoWayDate = cmp.Or(p.twoWayNumber, other.twoWayNumber), cmp.Or(p.twoWayDate, other.twoWayDate)
	p.slashed, p.shortYears = p.slashed || other.slashed, p.shortYears || other.shortYears
}

// Add profiles cells. In JSON a string is never a number or a boolean. A declared column
// is profiled to its end even after text, since its conventions are still wanted.
func (p *Profile) Add(data []byte, cells []Cell, isJSON, declared bool) {
	widest := 0 // of the short whole numbers, which are most cells of most files
	for _, c := range cells {
		form := c.Form()
		if form == Bare {
			if _, ok := shortDigits(data, c); ok && (data[c.offset()] != '0' || c.Len() == 1) {
				widest = max(widest, c.Len())
				continue
			}
		}
		switch {
		case form == Null:
		case form == Nested:
			p.kinds |= nestedKind
		case p.kinds&textKind != 0 && !declared && c.Len() > longestWord:
			p.hasBare, p.longest = p.hasBare || form == Bare, max(p.longest, c.Len())
		default:
			if p.add(bytes.TrimSpace(c.Text(data)), form == Bare || !isJSON) {
				p.hasBare, p.longest = p.hasBare || form == Bare, max(p.longest, c.Len())
			}
		}
	}
	if widest > 0 {
		p.kinds, p.hasBare, p.longest = p.kinds|numberKind, true, max(p.longest, widest)
		p.point.addDigits(widest, 0)
		p.comma.addDigits(widest, 0)
	}
}

// add profiles one text, and reports whether it is a value rather than a missing word.
func (p *Profile) add(text []byte, mayBeLiteral bool) bool {
	if word := missingWord(text); word != 0 {
		p.words |= word
		return false
	}
	if mayBeLiteral && p.addPlain(text) || p.addMoment(text) {
		return true
	}
	if _, isBool := scanBool(text); isBool && mayBeLiteral {
		p.kinds |= boolKind
	} else if !mayBeLiteral && !isFloatWord(bytes.TrimPrefix(text, []byte("-"))) || !p.addNumber(text) {
		p.kinds |= textKind
	}
	return true
}

// addPlain is a shortcut for the numbers that need no thought.
func (p *Profile) addPlain(text []byte) bool {
	_, whole, scale, ok := scanPlain(text, '.')
	mayBeGrouped := scale == 3 && whole <= 3 && !p.comma.misfit
	if !ok || mayBeGrouped || scale > 0 && whole+scale > doubleDigits || whole > 1 && (text[0] == '0' || text[0] == '-' && text[1] == '0') {
		return false
	}
	p.kinds |= numberKind
	p.point.addDigits(whole, scale)
	if scale == 0 {
		p.comma.addDigits(whole, 0)
	} else {
		p.point.hasMark, p.comma.misfit = true, true
	}
	return true
}

func (p *Profile) addNumber(text []byte) bool {
	x := &p.scratch
	var isCode, hasMarks bool
	fits := func(decimal Decimal, profile *numberProfile) bool {
		if !x.scan(text, decimal) || x.float && !fitsDouble(x.canonical) {
			return false
		}
		profile.add(x)
		isCode, hasMarks = isCode || x.code, x.hasMark || x.hasGroupMark
		return true
	}
	fitsPoint, fitsComma := fits(DecimalPoint, &p.point), fits(DecimalComma, &p.comma)
	if !fitsPoint && !fitsComma {
		return false
	}
	p.point.misfit, p.comma.misfit = p.point.misfit || !fitsPoint, p.comma.misfit || !fitsComma
	if fitsPoint && fitsComma && hasMarks && p.twoWayNumber == "" {
		p.twoWayNumber = string(text)
	}
	if p.kinds |= numberKind; isCode {
		p.kinds |= codeKind
	}
	return true
}

func fitsDouble(canonical []byte) bool {
	_, ok := parseDouble(canonical)
	return ok
}

// parseDouble fails on a number that overflows or vanishes.
func parseDouble(canonical []byte) (float64, bool) {
	f, err := strconv.ParseFloat(borrow(canonical), 64)
	if end := bytes.IndexAny(canonical, "eE"); f == 0 && end > 0 && bytes.ContainsAny(canonical[:end], "123456789") {
		return 0, false
	}
	return f, err == nil
}

func (p *Profile) addMoment(text []byte) bool {
	var m moment
	if !m.scan(text) || m.hasDate && !p.addDate(&m, text) {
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

func (p *Profile) addDate(m *moment, text []byte) bool {
	if m.orders == 0 {
		_, valid := m.days(0)
		return valid
	}
	var fitting DateOrder
	var previous int64
	for _, order := range [...]DateOrder{DMY, MDY, YMD} {
		if days, valid := m.days(order); valid {
			if fitting != 0 && days != previous && p.twoWayDate == "" {
				p.twoWayDate = string(text)
			}
			fitting, previous = fitting|order, days
		}
	}
	if fitting == 0 {
		return false
	}
	p.excluded |= anyOrder &^ fitting
	p.slashed, p.shortYears = p.slashed || !m.dotted, p.shortYears || m.shortYear
	return true
}

// IsEmpty reports whether no cell of the column holds anything.
func (p *Profile) IsEmpty() bool { return p.kinds == 0 && p.words&^blank == 0 }
