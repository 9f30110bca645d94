package cell

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	// plainDigits is the most digits that always fit an int64.
	plainDigits = 18
	// A program that prints a double in full gives so many significant digits.
	fewestDoubleDigits, mostDoubleDigits = 15, 17
	// exactInDouble is where a double starts to skip whole numbers.
	exactInDouble = 1 << 53
)

var powersOfTen = [plainDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// shortDigits loads a cell of one to eight digits as a word of eight digit values, the first in the lowest byte.
func shortDigits(data []byte, c Cell) (digits uint64, ok bool) {
	const zeros, overNine, highBits = 0x3030303030303030, 0x7676767676767676, 0x8080808080808080
	digits = (binary.LittleEndian.Uint64(data[c.offset():]) ^ zeros) << (uint(64-8*c.Len()) & 63)
	return digits, uint(c.Len()-1) < 8 && (digits+overNine|digits)&highBits == 0
}

// digitsValue adds up the result of shortDigits: pairs first, then fours, then both halves.
func digitsValue(digits uint64) int64 {
	digits = (digits*10 + digits>>8) & 0x00FF00FF00FF00FF
	digits = (digits*100 + digits>>16) & 0x0000FFFF0000FFFF
	return int64(uint32(digits*10000 + digits>>32))
}

// scanPlain reads an optional minus sign and at most 18 digits, with point perhaps between two of them.
func scanPlain(text []byte, point byte) (mantissa int64, whole, scale int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	whole = len(text)
	for i, b := range text {
		switch {
		case isDigit(b):
			mantissa = mantissa*10 + int64(b-'0')
		case b == point && scale == 0 && i+1 < len(text):
			whole, scale = i, len(text)-i-1
		default:
			return 0, 0, 0, false
		}
	}
	if negative {
		mantissa = -mantissa
	}
	return mantissa, whole, scale, whole > 0 && whole+scale <= plainDigits
}

// Decimal is the way in which a column marks the fraction of a number.
type Decimal uint8

// The zero Decimal leaves the choice to the data.
const (
	DecimalPoint Decimal = 1 + iota // 1,234.5
	DecimalComma                    // 1.234,5
)

func (d Decimal) marks() (point, group byte) {
	if d == DecimalComma {
		return ',', '.'
	}
	return '.', ','
}

// other returns the opposite convention.
func (d Decimal) other() Decimal {
	if d == DecimalComma {
		return DecimalPoint
	}
	return DecimalComma
}

// number is a number as a person or a spreadsheet wrote it.
type number struct {
	canonical    []byte // as SQL writes it
	currency     []byte // its sign, such as $ or R$
	whole, scale int    // digits before and after the decimal mark, once an exponent is applied
	hasMark      bool   // it has the decimal mark
	hasGroupMark bool   // it groups digits with the other convention's decimal mark
	hasExponent  bool
	float        bool // only a double holds it: it is NaN, infinite, or has a far exponent
	code         bool // read as a number it would lose a leading zero, or a telephone number's plus
	doubtful     bool // on its own it is likelier text, as are "(12)" and "555 123 456"
}

// scan reads text under one convention, reusing n's storage.
func (n *number) scan(text []byte, decimal Decimal) bool {
	*n = number{canonical: n.canonical[:0]}
	const fullWidthLead = 0xEF // of the digits and signs that East Asian keyboards type
	if len(text) > 0 && text[0] == fullWidthLead {
		text = width.Fold.Bytes(text)
	}
	unsigned := n.scanSign(text)
	if isFloatWord(unsigned) {
		n.canonical, n.float = append(n.canonical, unsigned...), true
		return true
	}
	// The sign stands on either side of a currency's: -$5, - $5 or $-5.
	amount, currency := cutCurrency(bytes.TrimPrefix(unsigned, []byte(" ")))
	if currency != nil {
		unsigned, n.currency = amount, currency
	}
	if len(n.currency) > 0 && len(n.canonical) == 0 {
		unsigned = n.scanSign(unsigned)
	}
	point, group := decimal.marks()
	rest, ok := n.scanWhole(unsigned, group)
	if len(rest) > 0 && rest[0] == point {
		n.hasMark, n.scale = true, countDigits(rest[1:])
		n.canonical = append(append(n.canonical, '.'), rest[1:1+n.scale]...)
		n.doubtful = n.scale == 0
		rest = rest[1+n.scale:]
	}
	if !ok || n.whole+n.scale == 0 {
		return false
	}
	const shortestTelephone = 8
	n.code = n.whole > 1 && unsigned[0] == '0' || text[0] == '+' && n.whole >= shortestTelephone && !n.hasMark
	n.doubtful = n.doubtful && len(n.currency) == 0
	return len(rest) == 0 || n.scanExponent(rest)
}

// cutCurrency takes a currency's sign off either end of an amount. Up to two capitals may stand before a leading one, as in US$.
func cutCurrency(text []byte) (amount, currency []byte) {
	if len(text) == 0 || isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return text, nil
	}
	capitals := 0
	for capitals < min(2, len(text)) && text[capitals]-'A' < 26 {
		capitals++
	}
	first, size := utf8.DecodeRune(text[capitals:])
	if unicode.Is(unicode.Sc, first) {
		return bytes.TrimSpace(text[capitals+size:]), text[:capitals+size]
	}
	last, size := utf8.DecodeLastRune(text)
	if unicode.Is(unicode.Sc, last) {
		return bytes.TrimSpace(text[:len(text)-size]), text[len(text)-size:]
	}
	return text, nil
}

func (n *number) scanSign(text []byte) (unsigned []byte) {
	const minusSign = "\u2212"
	switch last := len(text) - 1; {
	case last < 1:
		return text
	case text[0] == '+':
		return text[1:]
	case text[0] == '-':
		unsigned = text[1:]
	case bytes.HasPrefix(text, []byte(minusSign)):
		unsigned = text[len(minusSign):]
	case text[0] == '(' && text[last] == ')':
		unsigned, n.doubtful = text[1:last], true
	case text[last] == '-':
		unsigned, n.doubtful = text[:last], true
	default:
		return text
	}
	n.canonical = append(n.canonical, '-')
	return unsigned
}

// scanWhole reads the digits before the decimal mark. Groups have three digits, or two
// before the last as in India.
func (n *number) scanWhole(text []byte, group byte) (rest []byte, ok bool) {
	n.whole = countDigits(text)
	n.canonical, rest = append(n.canonical, text[:n.whole]...), text[n.whole:]
	mark := rest[:groupMarkLength(rest, group)]
	if len(mark) == 0 {
		return rest, true
	}
	if n.whole == 0 || n.whole > 3 || text[0] == '0' {
		return nil, false
	}
	n.hasGroupMark = mark[0] == group
	n.doubtful = n.doubtful || mark[0] == ' '
	size := 0
	for bytes.HasPrefix(rest, mark) {
		rest = rest[len(mark):]
		size = countDigits(rest)
		if size != 3 && (size != 2 || mark[0] != ',') {
			return nil, false
		}
		n.whole += size
		n.canonical, rest = append(n.canonical, rest[:size]...), rest[size:]
	}
	const addressDots = 3 // as in 192.168.100.200
	n.doubtful = n.doubtful || mark[0] == '.' && bytes.Count(text, mark) == addressDots
	return rest, size == 3
}

func groupMarkLength(text []byte, group byte) int {
	if len(text) == 0 {
		return 0
	}
	if text[0] == group || text[0] == ' ' || text[0] == '\'' {
		return 1
	}
	for _, mark := range [...]string{"\u00a0", "\u202f", "\u2009", "\u2019"} {
		if bytes.HasPrefix(text, []byte(mark)) {
			return len(mark)
		}
	}
	return 0
}

func countDigits(text []byte) int {
	for i, b := range text {
		if !isDigit(b) {
			return i
		}
	}
	return len(text)
}

// scanExponent accepts no more than three digits, so that a hexadecimal id such as 12e45678 stays text.
func (n *number) scanExponent(text []byte) bool {
	const longest = len("e-308")
	if text[0]|0x20 != 'e' || len(text) > longest || countDigits(text[1:]) > 3 {
		return false
	}
	exponent, err := strconv.Atoi(borrow(text[1:]))
	if err != nil {
		return false
	}
	written := n.whole + n.scale
	n.canonical, n.hasExponent = append(n.canonical, text...), true
	n.whole, n.scale = max(0, n.whole+exponent), max(0, n.scale-exponent)
	n.float = written >= fewestDoubleDigits || max(n.whole, n.scale) > plainDigits
	if n.float {
		_, fits := parseDouble(n.canonical)
		return fits
	}
	return true
}

// parseDouble fails on a number that overflows or vanishes.
func parseDouble(canonical []byte) (float64, bool) {
	f, err := strconv.ParseFloat(borrow(canonical), 64)
	end := bytes.IndexAny(canonical, "eE")
	vanished := f == 0 && end > 0 && bytes.ContainsAny(canonical[:end], "123456789")
	return f, err == nil && !vanished
}

func isFloatWord(text []byte) bool {
	switch string(text) {
	case "NaN", "nan", "NAN", "Infinity", "infinity", "Inf", "inf", "INF":
		return true
	}
	return false
}
