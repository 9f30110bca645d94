package datetime

import "strconv"

// AppendDate writes a date in PostgreSQL's ISO style.
func AppendDate(dst []byte, date int64) []byte {
	if IsInfinite(date) {
		return appendInfinity(dst, date)
	}
	c := CivilOf(date)
	return appendEra(appendCivil(dst, c), c)
}

// AppendTime writes a time of day.
func AppendTime(dst []byte, clock int64) []byte { return appendClock(dst, uint64(clock)) }

// AppendTimestamp writes a timestamp without time zone.
func AppendTimestamp(dst []byte, t int64) []byte {
	if IsInfinite(t) {
		return appendInfinity(dst, t)
	}
	dst, c := appendLocal(dst, t)
	return appendEra(dst, c)
}

// AppendTimestamp writes an instant as the zone's local time and offset.
func (z *Zone) AppendTimestamp(dst []byte, t int64) []byte {
	if IsInfinite(t) {
		return appendInfinity(dst, t)
	}
	offset := z.Offset(t)
	dst, c := appendLocal(dst, t+offset)
	return appendEra(appendOffset(dst, offset), c)
}

func appendInfinity(dst []byte, t int64) []byte {
	if t < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendLocal(dst []byte, t int64) ([]byte, Civil) {
	date, clock := Split(t)
	c := CivilOf(date)
	return AppendTime(append(appendCivil(dst, c), ' '), clock), c
}

func appendCivil(dst []byte, c Civil) []byte {
	year, _ := c.eraYear()
	dst = appendPadded(dst, year, 4)
	dst = appendPair(append(dst, '-'), uint64(c.Month))
	return appendPair(append(dst, '-'), uint64(c.Day))
}

func appendEra(dst []byte, c Civil) []byte {
	if c.Year <= 0 {
		return append(dst, " BC"...)
	}
	return dst
}

func appendClock(dst []byte, micros uint64) []byte {
	dst = appendPadded(dst, int64(micros/Hour), 2)
	dst = appendPair(append(dst, ':'), micros/Minute%60)
	dst = appendPair(append(dst, ':'), micros/Second%60)
	if fraction := micros % Second; fraction != 0 {
		dst = appendPadded(append(dst, '.'), int64(fraction), 6)
		for dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	return dst
}

// appendOffset writes hours, and minutes and seconds only if they are needed.
func appendOffset(dst []byte, offset int64) []byte {
	dst, magnitude := appendSign(dst, offset)
	dst = appendPair(dst, magnitude/Hour)
	if magnitude%Hour != 0 {
		dst = appendPair(append(dst, ':'), magnitude/Minute%60)
	}
	if magnitude%Minute != 0 {
		dst = appendPair(append(dst, ':'), magnitude/Second%60)
	}
	return dst
}

func appendSign(dst []byte, n int64) (signed []byte, magnitude uint64) {
	if n < 0 {
		return append(dst, '-'), uint64(-n)
	}
	return append(dst, '+'), uint64(n)
}

func appendPair(dst []byte, n uint64) []byte { return append(dst, '0'+byte(n/10), '0'+byte(n%10)) }

// appendPadded writes at least width digits, after the sign if n is negative.
func appendPadded(dst []byte, n int64, width int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	for limit := int64(10); width > 1; width, limit = width-1, limit*10 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, n, 10)
}

// Append writes an interval in PostgreSQL's default style.
func (iv Interval) Append(dst []byte) []byte {
	start, afterNegative := len(dst), false
	// A positive part shows its sign if it follows a negative one.
	begin := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if n < 0 || afterNegative {
			dst, _ = appendSign(dst, n)
		}
		afterNegative = n < 0
	}
	for _, part := range [...]struct {
		n    int64
		unit string
	}{{int64(iv.Months / 12), " year"}, {int64(iv.Months % 12), " mon"}, {int64(iv.Days), " day"}} {
		if part.n == 0 {
			continue
		}
		begin(part.n)
		dst = append(strconv.AppendInt(dst, max(part.n, -part.n), 10), part.unit...)
		if part.n != 1 {
			dst = append(dst, 's')
		}
	}
	if iv.Micros != 0 || len(dst) == start {
		begin(iv.Micros)
		dst = appendClock(dst, uint64(max(iv.Micros, -iv.Micros)))
	}
	return dst
}
