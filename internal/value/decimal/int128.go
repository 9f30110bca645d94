package decimal

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"
)

// Int128 is a signed integer in two's complement.
type Int128 struct {
	Hi int64
	Lo uint64
}

// wordDigits is the exponent of the largest power of ten in a uint64.
const wordDigits = 19

var powers = func() (table [MaxDigits + 1]Int128) {
	table[0].Lo = 1
	for i := 1; i < len(table); i++ {
		table[i], _ = table[i-1].mulWord(10)
	}
	return table
}()

// Pow10 returns 10^n, for n from 0 to 18.
func Pow10(n int8) int64 { return int64(powers[n].Lo) }

// Widen returns n as an Int128.
func Widen(n int64) Int128 { return Int128{n >> 63, uint64(n)} }

// Product returns a times b, which always has at most 38 digits.
func Product(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{int64(hi) - a>>63&b - b>>63&a, lo}
}

// Add returns x+y, wrapped. The sum of two values that fit either is right or does not fit.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{x.Hi + y.Hi + int64(carry), lo}
}

// AddInt64 returns x+n, wrapped.
func (x Int128) AddInt64(n int64) Int128 { return x.Add(Widen(n)) }

// Sub returns x-y, wrapped.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{x.Hi - y.Hi - int64(borrow), lo}
}

// Neg returns -x.
func (x Int128) Neg() Int128 { return Int128{}.Sub(x) }

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 { return x.negIf(x.Hi < 0) }

func (x Int128) negIf(negate bool) Int128 {
	if negate {
		return x.Neg()
	}
	return x
}

// IsZero reports whether x is zero.
func (x Int128) IsZero() bool { return x == Int128{} }

// Sign returns -1, 0 or 1.
func (x Int128) Sign() int { return x.Cmp(Int128{}) }

// Cmp orders x and y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// IsInt64 reports whether x is int64(x.Lo).
func (x Int128) IsInt64() bool { return x.Hi == int64(x.Lo)>>63 }

// Fits reports whether x has at most 38 digits.
func (x Int128) Fits() bool { return x.Abs().below(powers[MaxDigits]) }

// below compares x and y as unsigned numbers.
func (x Int128) below(y Int128) bool {
	_, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	_, borrow = bits.Sub64(uint64(x.Hi), uint64(y.Hi), borrow)
	return borrow != 0
}

// Digits returns how many digits x has. Zero has none.
func (x Int128) Digits() int {
	x = x.Abs()
	length := bits.Len64(x.Lo)
	if x.Hi != 0 {
		length = 64 + bits.Len64(uint64(x.Hi))
	}
	// 1233/4096 is just below log10(2), so the estimate is right or one short.
	estimate := length * 1233 >> 12
	if x.below(powers[estimate]) {
		return estimate
	}
	return estimate + 1
}

// mulWord multiplies a magnitude, and reports whether the product is below 2^127.
func (x Int128) mulWord(factor uint64) (Int128, bool) {
	lost, hi := bits.Mul64(uint64(x.Hi), factor)
	carry, lo := bits.Mul64(x.Lo, factor)
	hi, carry = bits.Add64(hi, carry, 0)
	return Int128{int64(hi), lo}, lost|carry|hi>>63 == 0
}

// divWord divides a magnitude.
func (x Int128) divWord(divisor uint64) (quotient Int128, remainder uint64) {
	hi, remainder := uint64(0), uint64(x.Hi)
	if remainder >= divisor {
		hi, remainder = remainder/divisor, remainder%divisor
	}
	lo, remainder := bits.Div64(remainder, x.Lo, divisor)
	return Int128{int64(hi), lo}, remainder
}

// shiftLeft returns x times 10^digits, and whether that fits.
func (x Int128) shiftLeft(digits int) (Int128, bool) {
	if digits == 0 {
		return x, true
	}
	magnitude, fits := x.Abs(), true
	for ; digits > 0 && fits; digits -= wordDigits {
		magnitude, fits = magnitude.mulWord(powers[min(digits, wordDigits)].Lo)
	}
	return magnitude.negIf(x.Hi < 0), fits && magnitude.below(powers[MaxDigits])
}

// shiftRight drops the last digits of x, at least one.
func (x Int128) shiftRight(digits int, mode Rounding) Int128 {
	magnitude, inexact, half := x.Abs(), false, false
	for digits = min(digits, MaxDigits+1); digits > 0; digits -= wordDigits {
		divisor := powers[min(digits, wordDigits)].Lo
		var remainder uint64
		magnitude, remainder = magnitude.divWord(divisor)
		inexact, half = inexact || remainder != 0, remainder >= divisor/2
	}
	if mode == Nearest && half || mode == Floor && inexact && x.Hi < 0 || mode == Ceiling && inexact && x.Hi >= 0 {
		magnitude = magnitude.AddInt64(1)
	}
	return magnitude.negIf(x.Hi < 0)
}

// Big returns x as a new big integer.
func (x Int128) Big() *big.Int {
	magnitude := x.Abs()
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], uint64(magnitude.Hi))
	binary.BigEndian.PutUint64(raw[8:], magnitude.Lo)
	n := new(big.Int).SetBytes(raw[:])
	if x.Hi < 0 {
		n.Neg(n)
	}
	return n
}

// narrow returns n as an Int128, and whether it fits.
func narrow(n *big.Int) (Int128, bool) {
	if n.BitLen() > 127 {
		return Int128{}, false
	}
	var raw [16]byte
	n.FillBytes(raw[:])
	x := Int128{int64(binary.BigEndian.Uint64(raw[:])), binary.BigEndian.Uint64(raw[8:])}
	return x.negIf(n.Sign() < 0), x.Fits()
}
