package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

func isSign(c byte) bool   { return c == '+' || c == '-' }
func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' <= '\r'-'\t' }

// isFiller reports whether a byte between fields is ignored, as spaces and most punctuation are.
func isFiller(c byte) bool {
	return isSpace(c) || c > ' ' && c <= '~' && !isLetter(c) && !isDigit(c) && !isSign(c) && c != '.'
}

// span returns the length of the prefix whose bytes pass a test.
func span(text string, test func(c byte) bool) int {
	n := 0
	for n < len(text) && test(text[n]) {
		n++
	}
	return n
}

func byteAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

// number reads a field that must be all digits.
func number(digits string) (int64, error) { return numberUpTo(digits, math.MaxInt32) }

func numberUpTo(digits string, most int64) (int64, error) {
	if digits == "" {
		return 0, errSyntax
	}
	var n int64
	for i := range len(digits) {
		if !isDigit(digits[i]) {
			return 0, errSyntax
		}
		n = 10*n + int64(digits[i]-'0')
		if n > most {
			return 0, errFieldRange
		}
	}
	return n, nil
}

// parseClock reads h:m, h:m:s.f or m:s.f, with any number of hours.
func parseClock(text string) (int64, error) {
	text, fraction, hasFraction := strings.Cut(text, ".")
	hourText, rest, _ := strings.Cut(text, ":")
	minuteText, secondText, hasSeconds := strings.Cut(rest, ":")
	switch {
	case !hasSeconds && hasFraction:
		hourText, minuteText, secondText = "0", hourText, minuteText
	case !hasSeconds:
		secondText = "0"
	}
	hours, hourErr := numberUpTo(hourText, math.MaxInt64/Hour)
	minutes, minuteErr := number(minuteText)
	seconds, secondErr := number(secondText)
	micros, fractionErr := parseFraction(fraction)
	if err := errors.Join(hourErr, minuteErr, secondErr, fractionErr); err != nil {
		return 0, err
	}
	clock, fits := checkedAdd(hours*Hour, minutes*Minute+seconds*Second+micros)
	if minutes > 59 || seconds > 60 || !fits {
		return 0, errFieldRange
	}
	return clock, nil
}

// parseFraction turns the decimals of a second into microseconds.
func parseFraction(digits string) (int64, error) {
	const exactDigits = 6
	if span(digits, isDigit) < len(digits) {
		return 0, errSyntax
	}
	if len(digits) > exactDigits {
		f, err := strconv.ParseFloat("."+digits, 64)
		return int64(math.RoundToEven(f * Second)), err
	}
	var micros int64
	for i := range exactDigits {
		micros = 10*micros + int64(max(byteAt(digits, i), '0')-'0')
	}
	return micros, nil
}
