package parser

import (
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

const (
	// MaxBytes bounds a statement's text, well inside what a position can count.
	MaxBytes = 256 << 20
	// MaxTokens bounds a tree's size to about a gigabyte.
	MaxTokens = 16_000_000
	// MaxDepth bounds the nesting of parentheses and the depth of a tree. A recursive pass
	// over such a tree needs a few megabytes of stack, of the gigabyte that Go allows.
	MaxDepth = 5000
	// maxParam is the most parameters that PostgreSQL's protocol can carry.
	maxParam = 65535
)

func tooDeep() *sqlerr.Error {
	return sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply").
		WithDetail("The limit is %d levels. Each operator of a chain such as a + b + c is a level.", MaxDepth)
}

func tooLong(unit string, limit int) *sqlerr.Error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "statement is too long").
		WithDetail("The limit is %d %s.", limit, unit).WithHint("Load large data with COPY.")
}

func checkText(text string) *sqlerr.Error {
	if len(text) > MaxBytes {
		return tooLong("bytes", MaxBytes)
	}
	if offset := firstInvalidByte(text); offset >= 0 {
		return invalidByte(text[offset]).At(position(offset))
	}
	return nil
}

// firstInvalidByte finds a NUL or a byte that is not UTF-8, or returns -1.
func firstInvalidByte(text string) int {
	if utf8.ValidString(text) {
		return strings.IndexByte(text, 0)
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRuneInString(text[offset:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return offset
		}
		offset += size
	}
}

func invalidByte(b byte) *sqlerr.Error {
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, b)
}

// checkDepth refuses a tree that is deeper than MaxDepth.
func checkDepth(tree any, tokens int) *sqlerr.Error {
	// No token adds more levels than this: TABLE t is a query, a select, an item and a star.
	const levelsPerToken = 4
	if tokens*levelsPerToken <= MaxDepth {
		return nil
	}
	if node := nodeBelow(reflect.ValueOf(tree), MaxDepth); node != nil {
		return tooDeep().At(node.Pos())
	}
	return nil
}

// nodeBelow returns a node that lies more than depth levels down in v, if there is one.
// It uses reflection so that no kind of node can be forgotten.
func nodeBelow(v reflect.Value, depth int) ast.Node {
	switch v.Kind() {
	case reflect.Interface:
		return nodeBelow(v.Elem(), depth)
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		if depth == 0 {
			return v.Interface().(ast.Node)
		}
		return nodeBelow(v.Elem(), depth-1)
	case reflect.Struct:
		for i := range v.NumField() {
			if node := nodeBelow(v.Field(i), depth); node != nil {
				return node
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			if node := nodeBelow(v.Index(i), depth); node != nil {
				return node
			}
		}
	}
	return nil
}
