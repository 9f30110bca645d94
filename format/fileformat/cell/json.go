package cell

import (
	"encoding/json"
	"unicode"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/textio"
)

// JSON is how files spell values in JSON: each on one line, with timestamps as RFC 3339 has them.
var JSON = &textio.JSONStyle{
	Escapes:        jsontext.Escapes{Short: "\n\r\t", Also: func(r rune) bool { return r == unicode.MaxASCII }},
	ISOTimestamps:  true,
	AppendDocument: appendOnOneLine,
}

func appendOnOneLine(dst, document []byte) []byte {
	for _, b := range document {
		if b == '\n' || b == '\r' { // valid JSON has these only between tokens
			b = ' '
		}
		dst = append(dst, b)
	}
	return dst
}

// appendArrayLiteral respells a JSON array as a SQL one.
func appendArrayLiteral(dst, array []byte) ([]byte, error) {
	var elements []json.RawMessage
	if json.Unmarshal(array, &elements) != nil {
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected a JSON array")
	}
	dst = append(dst, '{')
	for i, element := range elements {
		if i > 0 {
			dst = append(dst, ',')
		}
		if string(element) == "null" {
			dst = append(dst, "NULL"...)
			continue
		}
		var text string
		if json.Unmarshal(element, &text) != nil {
			text = string(element)
		}
		dst = append(dst, '"')
		for _, b := range []byte(text) {
			if b == '"' || b == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, b)
		}
		dst = append(dst, '"')
	}
	return append(dst, '}'), nil
}
