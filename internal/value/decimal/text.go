package decimal

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Append writes d without trailing zeros, but with at least minScale decimals.
func (d Decimal) Append(dst []byte, minScale int8) []byte {
	d = d.Trim(max(int(minScale), 0))
	if d.Coef.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [MaxDigits + 1]byte
	digits := appendDigits(buffer[:0], d.Coef.Abs())
	whole := len(digits) - d.Scale
	if whole > 0 {
		dst = append(dst, digits[:whole]...)
	} else {
		dst = append(dst, '0')
	}
	if d.Scale == 0 && minScale <= 0 {
		return dst
	}
	dst = appendZeros(append(dst, '.'), -whole)
	return appendZeros(append(dst, digits[max(whole, 0):]...), int(minScale)-d.Scale)
}

func (d Decimal) String() string { return string(d.Append(nil, 0)) }

func appendDigits(dst []byte, magnitude Int128) []byte {
	if magnitude.Hi == 0 {
		return strconv.AppendUint(dst, magnitude.Lo, 10)
	}
	upper, lower := magnitude.divWord(powers[wordDigits].Lo)
	dst = appendZeros(strconv.AppendUint(dst, upper.Lo, 10), wordDigits-max(Int128{Lo: lower}.Digits(), 1))
	return strconv.AppendUint(dst, lower, 10)
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

// Parse reads a number with an optional sign, point and exponent. Its scale is that written, as far as it fits;
// decimals that do not fit are rounded.
func Parse(text string) (Decimal, error) {
	body, negative := cutSign(strings.Trim(text, " \t\n\r\f\v"))
	mantissa, length := scanMantissa(body)
	exponent, valid := 0, mantissa.seen
	if rest := body[length:]; valid && rest != "" {
		parsed, err := strconv.ParseInt(rest[1:], 10, 32)
		exponent, valid = int(parsed), rest[0]|0x20 == 'e' && !errors.Is(err, strconv.ErrSyntax)
		if valid && err != nil {
			return Decimal{}, ErrOverflow
		}
	}
	if !valid {
		return parseUnusual(text, body, negative)
	}
	coef, scale := mantissa.coef, mantissa.scale-exponent
	switch {
	case scale > MaxScale:
		return Decimal{}, errUnderflow
	case mantissa.roundUp && scale > 0 && !coef.AddInt64(1).Fits():
		coef, scale = powers[MaxDigits-1], scale-1
	case mantissa.roundUp:
		coef = coef.AddInt64(1)
	}
	coef, fits := coef.shiftLeft(min(max(-scale, 0), MaxDigits+1))
	if !fits || !coef.Fits() {
		return Decimal{}, ErrOverflow
	}
	return Decimal{coef.negIf(negative), max(scale, 0)}, nil
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// mantissa is the first MaxDigits significant digits of a number.
type mantissa struct {
	coef    Int128
	scale   int
	seen    bool // there was a digit
	roundUp bool // the first digit dropped was 5 or more
}

func scanMantissa(text string) (m mantissa, length int) {
	significant, afterPoint := 0, false
	for ; length < len(text); length++ {
		switch c := text[length]; {
		case c == '.' && !afterPoint:
			afterPoint = true
			continue
		case c == '_' && length > 0 && length+1 < len(text) && text[length-1]-'0' <= 9 && text[length+1]-'0' <= 9:
			continue
		case c-'0' > 9:
			return m, length
		case significant < MaxDigits:
			m.coef, _ = m.coef.mulWord(10)
			m.coef = m.coef.AddInt64(int64(c - '0'))
		default:
			m.roundUp = m.roundUp || significant == MaxDigits && c >= '5'
			m.scale--
		}
		m.seen = true
		if !m.coef.IsZero() {
			significant++
		}
		if afterPoint {
			m.scale++
		}
	}
	return m, length
}

var errNotFinite = sqlerr.Unsupported("a numeric NaN or infinity").WithHint("Use double precision.")

// parseUnusual reads what is not in decimal: an integer after 0x, 0o or 0b.
func parseUnusual(text, body string, negative bool) (Decimal, error) {
	body = strings.ToLower(body)
	switch {
	case body == "nan", body == "inf", body == "infinity":
		return Decimal{}, errNotFinite
	case len(body) > 2 && body[0] == '0' && strings.Contains("xob", body[1:2]):
		// Even 128 binary digits with underscores between them are shorter than this, and reading a long text is slow.
		const longest = 1000
		if len(body) > longest {
			return Decimal{}, ErrOverflow
		}
		if n, valid := new(big.Int).SetString(body, 0); valid {
			if coef, fits := narrow(n); fits {
				return Decimal{Coef: coef.negIf(negative)}, nil
			}
			return Decimal{}, ErrOverflow
		}
	}
	return Decimal{}, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, text)
}

// Both operands of a division are exact float64 values within these bounds, so the quotient is correctly rounded.
const (
	exactFloatCoef  = 1 << 53
	exactFloatScale = 22
)

// Float64 returns the nearest float64.
func (d Decimal) Float64() float64 {
	if n := int64(d.Coef.Lo); d.Coef.IsInt64() && -exactFloatCoef <= n && n <= exactFloatCoef && d.Scale <= exactFloatScale {
		return float64(n) / math.Pow10(d.Scale)
	}
	return d.parseFloat(64)
}

// Float32 returns the nearest float32.
func (d Decimal) Float32() float32 { return float32(d.parseFloat(32)) }

func (d Decimal) parseFloat(bitSize int) float64 {
	var buffer [MaxDigits + len("-e-16383")]byte
	text := Decimal{Coef: d.Coef}.Append(buffer[:0], 0)
	text = strconv.AppendInt(append(text, 'e'), int64(-d.Scale), 10)
	// No Decimal is too large for either size.
	f, _ := strconv.ParseFloat(string(text), bitSize)
	return f
}

// FromFloat returns f rounded to the given number of significant digits.
func FromFloat(f float64, digits int) (Decimal, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return Decimal{}, errNotFinite
	}
	var buffer [32]byte
	d, err := Parse(string(strconv.AppendFloat(buffer[:0], f, 'e', digits-1, 64)))
	return d.Trim(0), err
}
