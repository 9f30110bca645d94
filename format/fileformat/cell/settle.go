package cell

import (
	"math/bits"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/value/types"
)

// Spelling is a column's type with the conventions by which its cells are read in one file.
// It may leave a convention open. Then a cell that would need it is an error, and the others are read.
type Spelling struct {
	Type types.Type

	lenient bool // or else only PostgreSQL's input syntax is read
	markers bool // NA, a dash and their kind are NULL, unless the type is text

	decimal     Decimal
	unsureMarks string // those of "." and "," that could come before decimals or between thousands
	currency    string
	scale       int // of a numeric column's vectors, or -1 to let the cells decide

	orders      DateOrder // those that remain possible
	mixedOrders bool
	epochUnit   time.Duration

	nullWords   []string // the unquoted words that are NULL among text
	quotedBlank bool     // "" is NULL among text, for a file that quotes everything
}

// Exact returns the spelling of PostgreSQL's COPY.
func Exact(t types.Type) Spelling {
	s := Spelling{Type: t, scale: -1, decimal: DecimalPoint}
	if t.Precision > 0 {
		s.scale = int(t.Scale)
	}
	return s
}

// plainMark returns the decimal mark that the shortcuts may take for granted, or a byte that no cell has.
func (s *Spelling) plainMark() byte {
	point, _ := s.decimal.marks()
	if s.unsureMarks != "" && strings.IndexByte(s.unsureMarks, point) >= 0 {
		return 0
	}
	return point
}

// Conventions is what the options and the look of a file say about its columns.
type Conventions struct {
	Decimal   Decimal
	Order     DateOrder
	EpochUnit time.Duration
	Delimiter byte
	JSON      bool
	// Faithful reads text, and the numbers that nothing else explains, as PostgreSQL does.
	Faithful bool
	// NullDeclared means that the spelling of NULL was given, so that no other word stands for it.
	NullDeclared bool
	QuotedHeader bool
}

// File is the profiles of a file's cells, one for each column of the relation.
type File struct {
	Conventions
	Profiles []Profile
}

// Column is what all the files say of a column.
type Column struct {
	Type types.Type
	// Empty means that no file has a value in it, so that any type would do as well as text.
	Empty bool
	// Suspect means that it is text, but perhaps only for a few odd cells. A Tally tells.
	Suspect bool
	// Whole means that it is numeric only because whole numbers are written as 12.0.
	Whole bool
	// SerialSized means that its greatest number has as many digits as a spreadsheet's number for a day.
	SerialSized bool
}

// Settle gives each column its type, and its spelling in each file. A declared type is Unknown where none was declared.
// The files share the types, but each has only its own evidence for its conventions.
func Settle(declared []types.Type, files []File) ([]Column, [][]Spelling) {
	spellings := make([][]Spelling, len(files))
	sums := make([]summary, len(declared))
	for i := range files {
		e := gatherEvidence(&files[i], declared)
		for field := range declared {
			profile := &files[i].Profiles[field]
			spelling, fits := e.spell(profile, declared[field])
			spellings[i] = append(spellings[i], spelling)
			sums[field].add(profile, spelling.decimal, fits)
		}
	}
	columns := make([]Column, len(declared))
	for field, sum := range sums {
		column := sum.column(declared[field])
		columns[field] = column
		for i := range files {
			s := &spellings[i][field]
			s.Type, s.currency = column.Type, sum.currency
			if s.scale < 0 && sum.kinds&^codeKind == numberKind && !sum.chosen.has(needsDouble) {
				s.scale = sum.chosen.maxScale
			}
		}
	}
	return columns, spellings
}

// evidence is what the columns of a file that are beyond doubt tell about its others.
type evidence struct {
	Conventions
	point, comma bool // some column has that decimal mark
	orders       DateOrder
	hasBare      bool
}

func gatherEvidence(file *File, declared []types.Type) *evidence {
	e := &evidence{Conventions: file.Conventions}
	for field := range file.Profiles {
		p := &file.Profiles[field]
		e.hasBare = e.hasBare || p.hasBare
		detected := declared[field] == types.Unknown
		if p.kinds == numberKind && (detected || declared[field].IsNumber()) {
			e.point = e.point || p.onlyFits(DecimalPoint) && p.point.has(hasMark)
			e.comma = e.comma || p.onlyFits(DecimalComma) && p.comma.has(hasMark)
		}
		left := anyOrder &^ p.excluded
		if p.kinds&^momentKinds == 0 && p.slashed && bits.OnesCount8(uint8(left)) == 1 && (detected || !declared[field].HoldsText()) {
			e.orders |= left
		}
	}
	return e
}

func (p *Profile) onlyFits(decimal Decimal) bool {
	return !p.numbers(decimal).has(misfit) && p.numbers(decimal.other()).has(misfit)
}

// spell chooses a column's conventions in one file, and tells whether its values can be read under them.
func (e *evidence) spell(p *Profile, declared types.Type) (s Spelling, fits bool) {
	s = Exact(declared)
	s.lenient, s.markers, s.epochUnit = true, !e.NullDeclared, e.EpochUnit
	s.decimal, s.unsureMarks = e.decimal(p)
	s.orders, s.mixedOrders = e.dateOrders(p), p.excluded == anyOrder
	if !e.NullDeclared && !e.Faithful && !e.JSON {
		s.nullWords, s.quotedBlank = e.nullWords(p, declared), e.QuotedHeader && !e.hasBare
	}
	if e.NullDeclared && p.hasMarkers {
		return s, false
	}
	if p.kinds == numberKind {
		return s, e.Decimal != 0 || s.decimal == DecimalPoint || e.believesComma()
	}
	isVersion := p.kinds == dateKind && p.shortYears && !p.slashed && e.Delimiter != ';' // such as 1.2.10
	return s, e.Order != 0 || !s.mixedOrders && !isVersion
}

// nullWords returns the unquoted words that are NULL among text. None is a surname and NA is Namibia, so they
// are kept, except for the NA of a file that quotes its header and its text, as R does.
func (e *evidence) nullWords(p *Profile, declared types.Type) []string {
	words := []string{`\N`}
	if declared == types.Unknown {
		words = append(words, "NULL")
	}
	if e.QuotedHeader && !p.hasBare {
		words = append(words, "NA")
	}
	return words
}

// decimal returns a column's convention for numbers, and the marks whose meaning is still open in a number such as 1,234.
//
// The column's own values come first, then the file's other columns of numbers, then the delimiter. Reading 1.234 as a
// thousand would be far from what SQL reads, so it takes two signs: a decimal comma, and semicolons or a number with both marks.
func (e *evidence) decimal(p *Profile) (_ Decimal, unsureMarks string) {
	semicolons := e.Delimiter == ';'
	switch {
	case e.JSON:
		return DecimalPoint, ""
	case e.Decimal != 0:
		return e.Decimal, ""
	case p.onlyFits(DecimalPoint):
		return DecimalPoint, ""
	case p.onlyFits(DecimalComma) && (semicolons || p.comma.has(hasBothMarks)):
		return DecimalComma, ""
	case p.onlyFits(DecimalComma):
		return DecimalComma, "."
	case e.point && !e.comma:
		return DecimalPoint, ""
	case e.comma && !e.point && semicolons:
		return DecimalComma, ""
	case e.comma && !e.point && e.Delimiter != ',':
		return DecimalComma, "."
	case e.comma, semicolons && !e.Faithful:
		return DecimalPoint, ".,"
	case e.Delimiter == ',':
		return DecimalPoint, ""
	}
	return DecimalPoint, ","
}

// believesComma reports whether a column that fits the decimal comma is one of numbers:
// 192.168.100.200 is an address, and 1,2 beside a column that has 1.5 is a list.
func (e *evidence) believesComma() bool {
	return e.Delimiter == ';' || e.comma && !e.point
}

// dateOrders returns the orders in which a column's dates may be meant.
func (e *evidence) dateOrders(p *Profile) DateOrder {
	left := anyOrder &^ p.excluded
	switch {
	case e.Order != 0:
		return e.Order
	case left == 0:
		return anyOrder
	case p.dotted && !p.slashed && left&DMY != 0: // nobody writes the month first between dots
		return DMY
	case bits.OnesCount8(uint8(e.orders)) == 1 && e.orders&left != 0:
		return e.orders
	}
	return left
}

// summary sums up a column over all the files, with each one's numbers under its own convention.
type summary struct {
	Profile
	chosen numberProfile
	unfit  bool
}

func (s *summary) add(p *Profile, decimal Decimal, fits bool) {
	s.Merge(p)
	s.chosen.merge(p.numbers(decimal))
	s.unfit = s.unfit || !fits
}

func (s *summary) column(declared types.Type) Column {
	if declared != types.Unknown {
		return Column{Type: declared}
	}
	t := s.inferType()
	// A Tally objects at a quarter of words or less. The margin is for the error of the sample.
	mostlyWords := 3*s.words > 2*s.values
	return Column{
		Type:        t,
		Whole:       t.Is(types.NumericKind) && !s.chosen.has(hasFraction|hasExponent) && s.chosen.whole < plainDigits,
		SerialSized: t.IsNumber() && s.chosen.whole == serialDigits && s.currency == "",
		Empty:       s.kinds == 0 && !s.unfit,
		Suspect:     t == types.Text && s.values > 0 && !mostlyWords && s.kinds&codeKind == 0,
	}
}

func (s *summary) inferType() types.Type {
	switch {
	case s.kinds&nestedKind != 0:
		return types.JSON
	case s.unfit:
		return types.Text
	case s.kinds == boolKind:
		return types.Bool
	case s.kinds == timeKind:
		return types.Time
	case s.kinds == numberKind && !s.otherCurrency:
		return s.chosen.inferType()
	case s.kinds == 0 || s.kinds&^momentKinds != 0:
		return types.Text
	case s.kinds&zonedKind != 0:
		return types.TimestampTZ
	case s.kinds&timestampKind != 0:
		return types.Timestamp
	}
	return types.Date
}

// inferType keeps numbers exact, unless they need a double or were plainly printed from doubles. It never picks a type that loses a digit.
func (n *numberProfile) inferType() types.Type {
	fitsNumeric := !n.has(needsDouble) && n.whole+n.maxScale <= types.MaxPrecision
	fitsDouble := !n.has(beyondDouble) && n.digits <= mostDoubleDigits
	printedDoubles := n.digits >= fewestDoubleDigits && n.fewestPlaces-1 < n.maxScale
	switch {
	case n.has(misfit), !n.has(beyondDoubt):
		return types.Text
	case !n.has(hasMark | hasExponent | needsDouble | beyondInt8):
		return types.Int8
	case fitsDouble && (printedDoubles || !fitsNumeric):
		return types.Float8
	case fitsNumeric:
		return types.Type{Kind: types.NumericKind, Scale: int8(n.fewestPlaces - 1)}
	}
	return types.Text
}
