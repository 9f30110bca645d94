package textio

import (
	"regexp"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func parseArray(text string, t types.Type, zone *time.Location) (vector.Value, error) {
	array, leastScale := vector.Value{Type: t}, int8(types.MaxPrecision)
	err := SplitArray(text, func(element string, null bool) error {
		if null {
			array.Elems = append(array.Elems, vector.Null(t.Elem()))
			return nil
		}
		x, err := Parse(element, t.Elem(), zone)
		leastScale = min(leastScale, x.Type.Scale)
		array.Type.Scale, array.Elems = leastScale, append(array.Elems, x)
		return err
	})
	return array, err
}

var arrayBounds = regexp.MustCompile(`^(\[[-+\d:]+\])+\s*=`)

// SplitArray hands the text of each element of an array's literal to add, and stops at its first error.
func SplitArray(text string, add func(element string, null bool) error) error {
	malformed := func() error {
		return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, text)
	}
	rest, opened := strings.CutPrefix(trim(text), "{")
	if !opened && arrayBounds.MatchString(rest) {
		return sqlerr.Unsupported("an array literal with bounds")
	}
	if !opened {
		return malformed()
	}
	rest = trim(rest)
	switch {
	case rest == "}":
		return nil
	case strings.HasPrefix(rest, "{"):
		return sqlerr.Unsupported("a multidimensional array")
	}
	for delimiter := byte(','); delimiter == ','; {
		element, quoted, length := scanElement(rest)
		if length == len(rest) || element == "" && !quoted || rest[length] != ',' && rest[length] != '}' {
			return malformed()
		}
		delimiter, rest = rest[length], trim(rest[length+1:])
		if err := add(element, !quoted && strings.EqualFold(element, "null")); err != nil {
			return err
		}
	}
	if rest != "" {
		return malformed()
	}
	return nil
}

// scanElement reads one element and the spaces after it. An element with a backslash counts as quoted.
func scanElement(text string) (element string, quoted bool, length int) {
	var unescaped []byte
	inQuotes, kept := strings.HasPrefix(text, `"`), 0
	if inQuotes {
		length = 1
	}
	for ; length < len(text); length++ {
		switch c := text[length]; {
		case c == '\\' && length+1 < len(text):
			length++
			unescaped = append(unescaped, text[length])
			quoted, kept = true, len(unescaped)
		case inQuotes && c == '"':
			return string(unescaped), true, len(text) - len(strings.TrimLeft(text[length+1:], spaces))
		case !inQuotes && strings.IndexByte(`,{}"`, c) >= 0:
			return string(unescaped[:kept]), quoted, length
		default:
			unescaped = append(unescaped, c)
			if strings.IndexByte(spaces, c) < 0 {
				kept = len(unescaped)
			}
		}
	}
	return "", false, length
}
