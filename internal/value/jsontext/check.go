package jsontext

import (
	"encoding/json"
	"unsafe"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// MaxDepth is the most levels of a json value. It is encoding/json's limit.
	MaxDepth = 10_000
	// MaxNormalDepth is the most levels of a jsonb value, whose functions may pass over the text once for each level.
	MaxNormalDepth = 1000
	// MaxNormalBytes is the longest jsonb value. Respelling one cannot be interrupted, and this much takes about a second.
	MaxNormalBytes = 64 << 20
)

func errSyntax() *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json")
}

func errTooDeep(limit int) error {
	return sqlerr.New(sqlerr.StatementTooComplex, "JSON is nested too deeply").WithDetail("The limit is %d levels.", limit)
}

var errTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "JSON is too long for type jsonb").
	WithDetail("The limit is %d MB.", MaxNormalBytes>>20).WithHint("Type json holds longer values.")

// Check returns an error unless text is one JSON value.
func Check(text string) error {
	if json.Valid(unsafe.Slice(unsafe.StringData(text), len(text))) {
		return nil
	}
	if err := CheckDepth(text); err != nil {
		return err
	}
	return errSyntax()
}

// CheckDepth returns an error if text has more than MaxDepth levels. It must follow whatever wraps JSON in more JSON.
func CheckDepth(text string) error {
	if len(text) <= MaxDepth {
		return nil
	}
	for pos, depth := 0, 0; pos >= 0 && pos < len(text); {
		switch text[pos] {
		case '"':
			pos, _ = EndOfString(text, pos)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth > MaxDepth {
			return errTooDeep(MaxDepth)
		}
		pos++
	}
	return nil
}
