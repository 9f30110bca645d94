package cell

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Converter turns the cells of one column into vectors. It has shortcuts for the usual
// spellings, and leaves the rest, and all errors, to package textio.
type Converter struct {
	spelling Spelling
	zone     *time.Location
	isJSON   bool
	number   number
	scratch  []byte
}

// NewConverter returns a converter for one worker. Times without an offset are in zone.
func NewConverter(spelling Spelling, zone *time.Location, isJSON bool) *Converter {
	return &Converter{spelling: spelling, zone: zone, isJSON: isJSON}
}

// Convert fills dst, whose text stays in data. On an error it also returns the row at fault.
func (c *Converter) Convert(dst *vector.Vector, data []byte, cells []Cell) (row int, err error) {
	switch t := c.spelling.Type; {
	case t.TakesAnyText():
		c.texts(dst, data, cells)
		return 0, nil
	case t.IsInteger():
		return c.integers(dst, data, cells)
	case t.Is(types.Float8Kind):
		return c.lanes(dst, data, cells, c.double)
	case t.Is(types.BoolKind):
		return c.lanes(dst, data, cells, c.boolean)
	case t.Is(types.DateKind), t.Is(types.TimeKind), t.Is(types.TimestampKind), t.Is(types.TimestampTZKind):
		return c.lanes(dst, data, cells, c.moment)
	case t.Is(types.NumericKind) && c.shortNumerics(dst, data, cells):
		return 0, nil
	}
	return c.general(dst, data, cells)
}

func (c *Converter) texts(dst *vector.Vector, data []byte, cells []Cell) {
	dst.Resize(len(cells))
	dst.ShareHeap(&vector.Vector{Bytes: data})
	lanes := dst.Data[:len(cells)]
	for row, cell := range cells {
		lanes[row] = vector.Span(cell.offset(), cell.Len())
		if (cell.Len() <= len("NULL") || cell.Form() == Null) && c.isNullText(data, cell) {
			dst.SetNull(row)
		}
	}
}

func (c *Converter) isNullText(data []byte, cell Cell) bool {
	if cell.Form() == Quoted {
		return c.spelling.quotedBlank && cell.Len() == 0
	}
	return cell.Form() == Null || slices.Contains(c.spelling.nullWords, borrow(cell.Text(data)))
}

// value returns the text of a cell that is not of a text type, and false for a NULL.
func (c *Converter) value(data []byte, cell Cell) ([]byte, bool) {
	text := cell.Text(data)
	if !c.spelling.lenient {
		return text, cell.Form() != Null
	}
	text = bytes.TrimSpace(text)
	missing := cell.Form() == Null || len(text) == 0 || c.spelling.markers && IsMarker(text)
	return text, !missing
}

func (c *Converter) lanes(dst *vector.Vector, data []byte, cells []Cell, parse func([]byte) (int64, error)) (row int, err error) {
	dst.Resize(len(cells))
	for row, cell := range cells {
		if text, present := c.value(data, cell); !present {
			dst.SetNull(row)
		} else if dst.Data[row], err = parse(text); err != nil {
			return row, err
		}
	}
	return 0, nil
}

func (c *Converter) parse(text []byte) (int64, error) {
	value, err := textio.Parse(string(text), c.spelling.Type, c.zone)
	return value.Lane, err
}

// canonical respells a number as SQL writes it. Other text is left for textio to judge.
func (c *Converter) canonical(text []byte) ([]byte, error) {
	s, n := &c.spelling, &c.number
	if !s.lenient {
		return text, nil
	}
	if bytes.ContainsAny(text, s.unsureMarks) && n.scan(text, s.decimal.other()) {
		return nil, errAmbiguousNumber(text)
	}
	fits := n.scan(text, s.decimal)
	switch {
	case fits && len(n.currency) > 0 && string(n.currency) != s.currency && s.currency != "":
		return nil, errOtherCurrency(text, s.currency)
	case fits:
		return n.canonical, nil
	case s.decimal == DecimalComma && bytes.IndexByte(text, '.') >= 0: // which textio would accept
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for a number with a decimal comma: %q", text)
	}
	return text, nil
}

func (c *Converter) integers(dst *vector.Vector, data []byte, cells []Cell) (row int, err error) {
	var limit int64 = math.MaxInt64
	switch c.spelling.Type.Kind {
	case types.Int2Kind:
		limit = math.MaxInt16
	case types.Int4Kind:
		limit = math.MaxInt32
	}
	dst.Resize(len(cells))
	lanes := dst.Data[:len(cells)]
	for row, cell := range cells {
		digits, isShort := shortDigits(data, cell)
		lanes[row] = digitsValue(digits)
		if isShort && lanes[row] <= limit && cell.Form() != Null {
			continue
		}
		if text, present := c.value(data, cell); !present {
			dst.SetNull(row)
		} else if lanes[row], err = c.integer(text, limit); err != nil {
			return row, err
		}
	}
	return 0, nil
}

func (c *Converter) integer(text []byte, limit int64) (int64, error) {
	value, _, scale, ok := scanPlain(text, '.')
	if ok && scale == 0 && -limit <= value && value <= limit {
		return value, nil
	}
	text, err := c.canonical(text)
	if err != nil {
		return 0, err
	}
	value, _, scale, ok = scanPlain(text, '.')
	if unit := powersOfTen[min(scale, plainDigits)]; ok && c.spelling.lenient && value%unit == 0 && max(value, -value)/unit <= limit {
		return value / unit, nil // also 12.0, as pandas writes a column with gaps
	}
	return c.parse(text)
}

func (c *Converter) double(text []byte) (int64, error) {
	// The quotient of two doubles that are exact is correctly rounded.
	value, _, scale, ok := scanPlain(text, c.spelling.plainMark())
	if ok && max(value, -value) < exactInDouble && (value != 0 || text[0] != '-') {
		return int64(math.Float64bits(float64(value) / float64(powersOfTen[scale]))), nil
	}
	text, err := c.canonical(text)
	if err != nil {
		return 0, err
	}
	if c.spelling.lenient && isDigit(text[len(text)-1]) && !bytes.ContainsAny(text, "xX_") {
		float, fits := parseDouble(text)
		if fits {
			return int64(math.Float64bits(float)), nil
		}
	}
	return c.parse(text)
}

func (c *Converter) boolean(text []byte) (int64, error) {
	if value, ok := scanBool(text); ok {
		return vector.BoolLane(value), nil
	}
	return c.parse(text)
}

// shortNumerics converts a column whose values all fit a lane at a known scale, or gives up.
func (c *Converter) shortNumerics(dst *vector.Vector, data []byte, cells []Cell) bool {
	scale, digits := c.spelling.scale, plainDigits
	if precision := int(c.spelling.Type.Precision); precision > 0 {
		digits = min(digits, precision)
	}
	if scale < 0 || scale > digits {
		return false
	}
	dst.Resize(len(cells))
	dst.Scale = int8(scale)
	point := c.spelling.plainMark()
	for row, cell := range cells {
		value, whole, places, ok := scanPlain(cell.Text(data), point)
		if !ok || cell.Form() == Null {
			if _, present := c.value(data, cell); present {
				return false
			}
			dst.SetNull(row)
			continue
		}
		if places > scale || whole+scale > digits {
			return false
		}
		dst.Data[row] = value * powersOfTen[scale-places]
	}
	return true
}

func (c *Converter) moment(text []byte) (int64, error) {
	var m moment
	kind := c.spelling.Type.Kind
	scanned := m.scan(text)
	if !scanned && c.spelling.lenient && kind != types.TimeKind {
		count := withDecimalPoint(text)
		if c.isEpoch(count) {
			return c.epoch(count)
		}
	}
	if !scanned || m.hasDate == (kind == types.TimeKind) || m.orders != 0 && !c.spelling.lenient {
		return c.parse(text)
	}
	if !m.hasDate {
		return m.micros, nil
	}
	days, valid, agreed := m.daysIn(c.spelling.orders)
	local := days*microsPerDay + m.micros
	switch {
	case !agreed:
		return 0, errAmbiguousDate(text, c.spelling.mixedOrders)
	case !valid:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date/time field value out of range: %q", text)
	case kind == types.DateKind:
		return days, nil
	case kind == types.TimestampKind:
		return local, nil
	case m.hasZone || c.zone == time.UTC:
		return local - m.offset, nil
	}
	return c.parseWallClock(time.UnixMicro(local).UTC())
}

func (c *Converter) general(dst *vector.Vector, data []byte, cells []Cell) (row int, err error) {
	dst.Reset()
	for row, cell := range cells {
		text, present := c.value(data, cell)
		if c.spelling.Type.HoldsText() || c.spelling.Type == types.Bytea {
			text, present = cell.Text(data), !c.isNullText(data, cell)
		}
		if !present {
			dst.AppendNulls(1)
			continue
		}
		text, err = c.respell(text, cell.Form())
		if err == nil {
			err = textio.AppendParsed(dst, borrow(text), c.zone)
		}
		if err != nil {
			return row, err
		}
	}
	return 0, nil
}

// respell puts a cell's text into the input syntax of the column's type.
func (c *Converter) respell(text []byte, form Form) (_ []byte, err error) {
	switch t := c.spelling.Type; {
	case t.IsNumber():
		return c.canonical(text)
	case c.isJSON && t.IsJSON() && (form == Quoted || isFloatWord(bytes.TrimPrefix(text, []byte("-")))):
		c.scratch = JSON.AppendString(c.scratch[:0], text)
		return c.scratch, nil
	case form == Nested && t.Array:
		c.scratch, err = appendArrayLiteral(c.scratch[:0], text)
		return c.scratch, err
	}
	return text, nil
}
