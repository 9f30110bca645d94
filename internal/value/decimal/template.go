package decimal

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Template is a pattern of to_char and to_number, such as FM9,990.00.
type Template struct {
	items        []templateItem
	whole, after int // the places before and after the point
	shift        int // the places after V
	zerosFrom    int // the first whole place that shows a leading zero
	zerosTo      int // the places after the point that keep their zeros under FM
	has          map[string]bool
	signLeads    bool // S comes before the digits
}

// templateItem is a keyword in upper case with its spelling, or literal text.
type templateItem struct{ keyword, text string }

var numberKeywords = []string{"EEEE", "FM", "MI", "PL", "PR", "RN", "SG", "TH", "9", "0", ".", ",", "B", "C", "D", "G", "L", "S", "V"}

// CompileTemplate reads a template.
func CompileTemplate(text string) (*Template, error) {
	t := &Template{has: map[string]bool{}, zerosFrom: math.MaxInt}
	for quoted := false; text != ""; {
		item := templateItem{text: text[:1]}
		known := slices.IndexFunc(numberKeywords, func(k string) bool { return strings.EqualFold(k, text[:min(len(k), len(text))]) })
		switch {
		case text[0] == '"':
			quoted, text = !quoted, text[1:]
			continue
		case text[0] == '\\' && len(text) > 1 && (quoted || text[1] == '"'):
			text = text[1:]
			item.text = text[:1]
		case !quoted && known >= 0:
			item = templateItem{numberKeywords[known], text[:len(numberKeywords[known])]}
			if err := t.note(item.keyword); err != nil {
				return nil, err
			}
		}
		t.items, text = append(t.items, item), text[len(item.text):]
	}
	return t, nil
}

func (t *Template) note(keyword string) error {
	switch keyword {
	case "9", "0":
		t.notePlace(keyword == "0")
	case ".", "D":
		keyword = "."
		if t.has["."] || t.has["V"] {
			return sqlerr.New(sqlerr.SyntaxError, "multiple decimal points")
		}
	case "S", "MI", "PL", "SG", "PR":
		if t.has["S"] || t.has["PR"] || (keyword == "S" || keyword == "PR") && (t.has["MI"] || t.has["PL"] || t.has["SG"]) {
			return sqlerr.New(sqlerr.SyntaxError, `cannot use "S" or "PR" together with another sign`)
		}
		t.signLeads = t.whole == 0 && !t.has["."]
	}
	t.has[keyword] = true
	return nil
}

func (t *Template) notePlace(zero bool) {
	if t.has["."] {
		t.after++
		if zero {
			t.zerosTo = t.after
		}
		return
	}
	if zero {
		t.zerosFrom = min(t.zerosFrom, t.whole)
	}
	t.whole++
	if t.has["V"] {
		t.shift++
	}
}

// Append writes a number.
func (t *Template) Append(dst []byte, d Decimal) ([]byte, error) {
	if t.has["EEEE"] {
		return t.appendScientific(dst, d)
	}
	d, err := FromBig(d.Coef.Big(), d.Scale-t.shift)
	if err != nil {
		return nil, err
	}
	d, err = d.Round(t.after, Nearest)
	if err != nil {
		return nil, err
	}
	whole, fraction, _ := strings.Cut(d.Abs().String(), ".")
	return t.lay(dst, d.Sign() < 0, whole, fraction+strings.Repeat("0", t.after-len(fraction))), nil
}

// AppendFloat writes a float, with no more decimals than its significant digits reach.
func (t *Template) AppendFloat(dst []byte, f float64, significant int) []byte {
	if t.has["EEEE"] && (math.IsInf(f, 0) || math.IsNaN(f)) {
		const exponentWidth = len("e+00")
		return append(dst, " "+strings.Repeat("#", t.whole)+"."+strings.Repeat("#", t.after+exponentWidth)...)
	}
	if t.has["EEEE"] {
		return append(appendBlankSign(dst, f < 0), strconv.FormatFloat(f, 'e', t.after, 64)...)
	}
	f *= math.Pow10(t.shift)
	decimals := min(t.after, max(significant-len(strconv.FormatFloat(math.Abs(f), 'f', 0, 64)), 0))
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(f), 'f', decimals, 64), ".")
	if math.IsInf(f, 0) {
		whole, fraction = "Infinity", strings.Repeat("0", t.after)
	}
	return t.lay(dst, math.Signbit(f) && !math.IsNaN(f), whole, fraction)
}

func appendBlankSign(dst []byte, negative bool) []byte {
	if negative {
		return dst
	}
	return append(dst, ' ')
}

func (t *Template) appendScientific(dst []byte, d Decimal) ([]byte, error) {
	exponent := 0
	if d.Sign() != 0 {
		exponent = d.WholeDigits() - 1
	}
	decimals := min(t.after, MaxDigits)
	d, err := Decimal{d.Coef, d.Scale + exponent}.Round(decimals, Nearest)
	dst = append(d.Append(appendBlankSign(dst, d.Sign() < 0), int8(decimals)), 'e', "+-"[exponent>>63&1])
	exponent = max(exponent, -exponent)
	return fmt.Appendf(dst, "%02d", exponent), err
}

// layout is the state of writing one number.
type layout struct {
	*Template
	dst             []byte
	negative        bool
	digits, decimal string // before the point, as wide as the template, and after it
	place           int
	pointless       bool
	started         bool // a digit or the point has been written
}

func (t *Template) lay(dst []byte, negative bool, whole, fraction string) []byte {
	if t.has["RN"] {
		return t.appendRoman(dst, negative, whole)
	}
	// A float that is too large to have decimals has no point either.
	decimals, pointless := len(fraction), fraction == "" && t.after > 0
	if t.has["FM"] {
		fraction = fraction[:max(len(strings.TrimRight(fraction, "0")), min(t.zerosTo, len(fraction)))]
	}
	switch {
	case len(whole) > t.whole:
		whole, fraction = strings.Repeat("#", t.whole), strings.Repeat("#", decimals)
	case whole == "0" && fraction != "":
		whole = ""
	}
	blanks := min(t.whole-len(whole), t.zerosFrom)
	l := layout{Template: t, dst: dst, negative: negative, decimal: fraction, pointless: pointless}
	l.digits = strings.Repeat(" ", blanks) + strings.Repeat("0", t.whole-len(whole)-blanks) + whole
	for _, item := range t.items {
		l.write(item)
	}
	return l.dst
}

func (l *layout) write(item templateItem) {
	switch item.keyword {
	case "":
		l.put(item.text)
	case "9", "0", ".", "D":
		l.writePlace(item.keyword == "." || item.keyword == "D")
	case ",", "G":
		if l.started {
			l.put(",")
		} else {
			l.pad()
		}
	case "L":
		l.put(" ")
	case "MI":
		l.putSign("-", "")
	case "PL":
		l.putSign("", "+")
	case "SG":
		l.putSign("-", "+")
	case "TH":
		if n, err := strconv.Atoi(strings.TrimSpace(l.digits[max(len(l.digits)-2, 0):])); err == nil && !l.negative && !l.has["."] {
			l.put(OrdinalSuffix(int64(n), item.text == "TH"))
		}
	}
}

func (l *layout) put(text string) { l.dst = append(l.dst, text...) }

func (l *layout) pad() {
	if !l.has["FM"] {
		l.put(" ")
	}
}

func (l *layout) putSign(ifNegative, otherwise string) {
	if l.negative {
		otherwise = ifNegative
	}
	l.put(otherwise)
	if otherwise == "" {
		l.pad()
	}
}

// writePlace writes a digit or the point, and the signs that cling to the first and the last.
func (l *layout) writePlace(point bool) {
	text := "."
	switch {
	case point && l.pointless:
		text = ""
	case point:
	case l.place < l.whole:
		text = l.digits[l.place : l.place+1]
	case l.place-l.whole < len(l.decimal):
		text = l.decimal[l.place-l.whole:][:1]
	default:
		text = ""
	}
	if text == " " {
		l.pad()
	} else {
		l.start()
		l.put(text)
	}
	if !point {
		l.place++
	}
	if last := l.place == l.whole+l.after && (point || l.after > 0 || !l.has["."]); last && l.has["PR"] {
		l.putSign(">", "")
	} else if last && l.has["S"] && !l.signLeads {
		l.putSign("-", "+")
	}
}

func (l *layout) start() {
	switch {
	case l.started, l.has["MI"], l.has["SG"], l.has["S"] && !l.signLeads:
	case l.has["S"]:
		l.putSign("-", "+")
	case l.has["PR"]:
		l.putSign("<", "")
	default:
		l.putSign("-", "")
	}
	l.started = true
}

// OrdinalSuffix returns the st, nd, rd or th of a number.
func OrdinalSuffix(n int64, upper bool) string {
	suffixes := "thstndrd"
	if upper {
		suffixes = "THSTNDRD"
	}
	n = max(n, -n) % 100
	if n/10 == 1 || n%10 > 3 {
		n = 0
	}
	return suffixes[n%10*2:][:2]
}

func (t *Template) appendRoman(dst []byte, negative bool, whole string) []byte {
	const width, letters = 15, "MDCLXVI"
	numeral := strings.Repeat("#", width)
	if n, err := strconv.Atoi(whole); err == nil && !negative && n >= 1 && n < 4000 {
		numeral = strings.Repeat("M", n/1000)
		for i, unit := range [...]int{100, 10, 1} {
			form := [...]string{"", "1", "11", "111", "15", "5", "51", "511", "5111", "1X"}[n/unit%10]
			numeral += strings.NewReplacer("X", letters[2*i:][:1], "5", letters[2*i+1:][:1], "1", letters[2*i+2:][:1]).Replace(form)
		}
	}
	if slices.Contains(t.items, templateItem{"RN", "rn"}) {
		numeral = strings.ToLower(numeral)
	}
	if !t.has["FM"] {
		numeral = strings.Repeat(" ", width-len(numeral)) + numeral
	}
	return append(dst, numeral...)
}

// Scan reads a number. Each place of the template takes one character, and skips it unless it is a digit.
func (t *Template) Scan(text string) (Decimal, error) {
	if t.has["EEEE"] || t.has["RN"] || t.has["V"] {
		return Decimal{}, sqlerr.Unsupported("EEEE, RN or V in to_number")
	}
	var number []byte
	rest, afterPoint, decimals := text, false, 0
	for _, item := range t.items {
		switch item.keyword {
		case "9", "0", ".", "D":
			rest = strings.TrimPrefix(rest, " ")
			if len(number) == 0 && rest != "" && strings.IndexByte("+-<", rest[0]) >= 0 {
				rest = rest[1:]
			}
			if rest == "" {
				continue
			}
			if c := rest[0]; c == '.' && t.has["."] && !afterPoint {
				number, afterPoint = append(number, c), true
			} else if c-'0' <= 9 && (!afterPoint || decimals < t.after) {
				number = append(number, c)
				if afterPoint {
					decimals++
				}
			}
			rest = rest[1:]
		case ",", "G":
			rest = strings.TrimPrefix(rest, ",")
		case "", "L", "MI", "PL", "SG":
			if rest != "" && strings.IndexByte("0123456789.,", rest[0]) < 0 {
				rest = rest[1:]
			}
		}
	}
	d, err := Parse(string(number))
	if strings.Contains(text, "-") || t.has["PR"] && strings.Contains(text, "<") {
		d = d.Neg()
	}
	return d, err
}
