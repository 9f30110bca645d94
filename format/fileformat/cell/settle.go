package cell

import (
	"cmp"
	"math/bits"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// Spelling is a column's type with the conventions by which its cells are read.
type Spelling struct {
	Type types.Type
	// Ambiguity, if set, says why the column cannot be read until an option settles it.
	Ambiguity *sqlerr.Error

	lenient bool // or else only PostgreSQL's input syntax is read
	decimal Decimal
	order   DateOrder
	scale   int     // of a numeric column's vectors, or -1 to let the cells decide
	missing wordSet // the words that are NULL
	// quotedBlank makes "" NULL in a text column, for a file that quotes everything.
	quotedBlank bool
}

// Exact returns the spelling of PostgreSQL's COPY.
func Exact(t types.Type) Spelling {
	s := Spelling{Type: t, scale: -1}
	if t.Precision > 0 {
		s.scale = int(t.Scale)
	}
	return s
}

// Conventions is what the options and the look of a file say about its columns.
type Conventions struct {
	Decimal   Decimal
	Order     DateOrder
	Delimiter byte
	JSON      bool
	// KeepText keeps words such as NULL in text columns, and KeepWords keeps them everywhere.
	KeepText, KeepWords bool
	QuotedHeader        bool
}

// Column is a profiled column. Its type is Unknown unless it was declared.
type Column struct {
	types.Field
	Profile
}

// evidence is what the columns that are beyond doubt tell about the others.
type evidence struct {
	Conventions
	point, comma bool
	orders       DateOrder
	words        wordSet
	hasBare      bool
}

// Settle decides how each column of a file is read.
func Settle(columns []Column, conventions Conventions) []Spelling {
	e := evidence{Conventions: conventions}
	for i := range columns {
		e.gather(&columns[i].Profile)
	}
	spellings := make([]Spelling, len(columns))
	for i := range columns {
		spellings[i] = e.settle(&columns[i])
	}
	return spellings
}

func (e *evidence) gather(p *Profile) {
	e.hasBare = e.hasBare || p.hasBare
	if p.kinds != 0 && p.kinds&(textKind|nestedKind) == 0 {
		e.words |= p.words
	}
	if p.kinds == numberKind {
		e.point = e.point || p.comma.misfit && !p.point.misfit && p.point.hasMark
		e.comma = e.comma || p.point.misfit && !p.comma.misfit && p.comma.hasMark
	}
	if left := anyOrder &^ p.excluded; p.kinds&^momentKinds == 0 && bits.OnesCount8(uint8(left)) == 1 {
		e.orders |= left
	}
}

func (e *evidence) settle(column *Column) Spelling {
	s, p := Exact(column.Type), &column.Profile
	s.lenient = true
	decimal, decimalDoubt := e.decimal(column)
	order, orderDoubt := e.order(column)
	s.decimal, s.order = cmp.Or(decimal, DecimalPoint), order
	if s.Type == types.Unknown {
		s.Type = inferType(p, decimal, order)
	}
	switch {
	case s.Type.IsNumber():
		s.Ambiguity = decimalDoubt
		if numbers := p.numbers(decimal); s.scale < 0 && !numbers.float && p.kinds&^codeKind == numberKind {
			s.scale = numbers.maxScale
		}
	case s.Type.Is(types.DateKind), s.Type.Is(types.TimestampKind), s.Type.Is(types.TimestampTZKind):
		s.Ambiguity = orderDoubt
	}
	switch {
	case e.KeepWords && !s.Type.HoldsBytes():
		s.missing = blank
	case !s.Type.HoldsBytes():
		s.missing = ^wordSet(0)
	case !e.KeepWords && !e.KeepText && !e.JSON:
		s.missing, s.quotedBlank = e.missingInText(p), e.QuotedHeader && !e.hasBare
	}
	return s
}

// missingInText returns the unquoted words that are NULL among text. NA is also Namibia, so it
// needs a reason: the column quotes all its text, as R does, or the file has the word among numbers
// or dates and the column is not one of short codes.
func (e *evidence) missingInText(p *Profile) wordSet {
	const longestCode = 3
	switch {
	case !p.hasBare && p.longest > 0:
		return sqlNull | notAvailable | e.words&^blank
	case p.longest > longestCode || p.longest == 0:
		return sqlNull | e.words&^blank
	}
	return sqlNull | e.words&^(blank|notAvailable)
}

func (p *Profile) numbers(decimal Decimal) *numberProfile {
	if decimal == DecimalComma {
		return &p.comma
	}
	return &p.point
}

// decimal returns a column's convention for numbers, or zero if it has none.
func (e *evidence) decimal(column *Column) (Decimal, *sqlerr.Error) {
	p := &column.Profile
	onlyPoints, onlyCommas := e.point && !e.comma, e.comma && !e.point
	switch {
	case e.JSON:
		return DecimalPoint, nil
	case e.Decimal != 0:
		return e.Decimal, nil
	case p.point.misfit && p.comma.misfit:
		return 0, nil
	case p.point.misfit:
		// "192.168.100.200" is an address, and "1,2" beside 1.5 a list.
		if onlyCommas || e.Delimiter == ';' || p.comma.hasMark && !e.point {
			return DecimalComma, nil
		}
		return 0, nil
	case p.comma.misfit, p.twoWayNumber == "", onlyPoints:
		return DecimalPoint, nil
	case onlyCommas:
		return DecimalComma, nil
	case e.Delimiter == ',', e.Delimiter != ';' && !p.point.hasGroupMark:
		return DecimalPoint, nil
	}
	return DecimalPoint, sqlerr.New(sqlerr.InvalidTextRepresentation, "the numbers in column %q are ambiguous", column.Name).
		WithDetail("In %q the mark could come before decimals or between thousands, and no other value tells which.", p.twoWayNumber).
		WithHint("Set the option decimal_separator to '.' or ','.")
}

// order returns a column's order for dates, or zero if it has none.
func (e *evidence) order(column *Column) (DateOrder, *sqlerr.Error) {
	p := &column.Profile
	left := anyOrder &^ p.excluded
	first := left & -left
	switch {
	case e.Order != 0:
		return e.Order, nil
	case left == 0:
		return 0, sqlerr.New(sqlerr.InvalidDatetimeFormat, "column %q has dates with the day first and dates with the month first", column.Name).
			WithHint("Set the option date_order to 'DMY' or 'MDY' to find the rows that differ.")
	case p.shortYears && !p.slashed && column.Type == types.Unknown && p.kinds == dateKind && e.Delimiter != ';':
		return 0, nil // 1.2.10 is likelier a version
	case !p.slashed && left&DMY != 0: // nobody writes the month first between dots
		return DMY, nil
	case left == first, p.twoWayDate == "":
		return first, nil
	case bits.OnesCount8(uint8(e.orders)) == 1 && e.orders&left != 0:
		return e.orders, nil
	}
	return first, sqlerr.New(sqlerr.InvalidDatetimeFormat, "the dates in column %q are ambiguous", column.Name).
		WithDetail("%q can be read with its day and month in more than one order, and no other value tells which.", p.twoWayDate).
		WithHint("Set the option date_order to 'DMY', 'MDY' or 'YMD', as in read_csv('file.csv', date_order => 'DMY').")
}

func inferType(p *Profile, decimal Decimal, order DateOrder) types.Type {
	switch {
	case p.kinds&nestedKind != 0:
		return types.JSON
	case p.kinds == boolKind:
		return types.Bool
	case p.kinds == timeKind:
		return types.Time
	case p.kinds == numberKind && decimal != 0:
		return p.numbers(decimal).inferType()
	case p.kinds == 0 || p.kinds&^momentKinds != 0 || order == 0:
		return types.Text
	case p.kinds&zonedKind != 0:
		return types.TimestampTZ
	case p.kinds&timestampKind != 0:
		return types.Timestamp
	}
	return types.Date
}

func (n *numberProfile) inferType() types.Type {
	const (
		// Longer fractions are measurements or printed doubles, whose exact products would overflow.
		longestExactFraction = 6
		doubleWholeDigits    = 15
	)
	fitsNumeric := n.whole+n.maxScale <= types.MaxPrecision
	switch {
	case n.misfit, n.doubtful && n.maxScale == 0:
		return types.Text
	case n.float:
		return types.Float8
	case !n.hasMark && !n.beyondInt8:
		return types.Int8
	case n.maxScale > longestExactFraction && (n.digits <= doubleDigits || !fitsNumeric) && n.whole <= doubleWholeDigits:
		return types.Float8
	case fitsNumeric:
		return types.Type{Kind: types.NumericKind, Scale: int8(n.fewestPlaces - 1)}
	}
	return types.Text
}
