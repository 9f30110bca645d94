package textio

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/inet"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// AppendHeld reads a value of a type that is held as bytes, and appends those.
func AppendHeld(dst []byte, text string, t types.Type) ([]byte, error) {
	switch t.Describe().Text {
	case types.PlainText:
		fitted, err := FitLength(text, t)
		return append(dst, fitted...), err
	case types.JSONText:
		if err := jsontext.Check(text); err != nil {
			return dst, err
		}
		return append(dst, text...), nil
	case types.NormalJSONText:
		return jsontext.ParseNormal(dst, text)
	case types.HexText:
		if digits, isHex := strings.CutPrefix(text, `\x`); isHex {
			return DecodeHex(dst, digits)
		}
		return DecodeEscapes(dst, text)
	case types.RecordText:
		return dst, sqlerr.Unsupported("input of a record")
	case types.UUIDText:
		return decodeUUID(dst, text)
	case types.HostText:
		p, err := inet.ParseHost(text)
		return inet.Append(dst, p), err
	case types.NetworkText:
		p, err := inet.ParseNetwork(text)
		return inet.Append(dst, p), err
	}
	panic(t.Missing("text"))
}

// DecodeHex appends the bytes that pairs of hexadecimal digits stand for. Spaces may stand between the pairs.
func DecodeHex(dst []byte, digits string) ([]byte, error) {
	for digits = strings.TrimLeft(digits, jsontext.Spaces); digits != ""; digits = strings.TrimLeft(digits[2:], jsontext.Spaces) {
		for i := range min(len(digits), 2) {
			if hexValue(digits[i]) < 0 {
				bad, _ := utf8.DecodeRuneInString(digits[i:])
				return dst, sqlerr.New(sqlerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, bad)
			}
		}
		if len(digits) == 1 {
			return dst, sqlerr.New(sqlerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
		}
		dst = append(dst, byte(hexValue(digits[0])<<4|hexValue(digits[1])))
	}
	return dst, nil
}

// hexValue returns the value of a hexadecimal digit, or -1.
func hexValue(digit byte) int {
	const lowerCase = 'a' - 'A'
	switch {
	case digit-'0' < 10:
		return int(digit - '0')
	case digit|lowerCase-'a' < 6:
		return int(digit|lowerCase-'a') + 10
	}
	return -1
}

// DecodeEscapes appends the bytes of a text in which \\ is a backslash, and \ and three octal digits any byte.
func DecodeEscapes(dst []byte, text string) ([]byte, error) {
	const octalDigits = 3
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		dst = append(dst, plain...)
		if !escaped {
			return dst, nil
		}
		if strings.HasPrefix(rest, `\`) {
			dst, text = append(dst, '\\'), rest[1:]
			continue
		}
		b, err := strconv.ParseUint(rest[:min(len(rest), octalDigits)], 8, 8)
		if err != nil || len(rest) < octalDigits {
			return dst, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
		dst, text = append(dst, byte(b)), rest[octalDigits:]
	}
}

// decodeUUID reads 32 hexadecimal digits, perhaps in braces. A hyphen may follow any four of them but the last.
func decodeUUID(dst []byte, text string) ([]byte, error) {
	rest := text
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
	}
	for i := range types.UUIDBytes {
		if i > 0 && i%2 == 0 {
			rest = strings.TrimPrefix(rest, "-")
		}
		if len(rest) < 2 || hexValue(rest[0])|hexValue(rest[1]) < 0 {
			return dst, syntaxError(text, types.UUID)
		}
		dst, rest = append(dst, byte(hexValue(rest[0])<<4|hexValue(rest[1]))), rest[2:]
	}
	if rest != "" {
		return dst, syntaxError(text, types.UUID)
	}
	return dst, nil
}

func appendUUID(dst, held []byte) []byte {
	for _, size := range [...]int{4, 2, 2, 2} {
		dst = append(hex.AppendEncode(dst, held[:size]), '-')
		held = held[size:]
	}
	return hex.AppendEncode(dst, held)
}

// CheckText returns an error unless a string can be SQL text.
func CheckText(text string) error {
	switch {
	case len(text) > vector.MaxLength:
		return vector.ErrTooLong
	case !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0:
		return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`).
			WithHint("Text must be valid UTF-8, without a zero byte. Other bytes need type bytea.")
	}
	return nil
}

// ReadRaw prepares a vector.RawValue for a cast. It is a bytea as it is, or a uuid if it is as long as one.
// For any other type it is a literal, so it must be text.
func ReadRaw(raw vector.Value, to types.Type) (vector.Value, error) {
	if to == types.Bytea || to == types.UUID && len(raw.Text) == types.UUIDBytes {
		return vector.Value{Type: to, Text: raw.Text}, nil
	}
	return vector.Value{Type: types.Unknown, Text: raw.Text}, CheckText(raw.Text)
}
