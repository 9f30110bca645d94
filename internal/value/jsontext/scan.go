// Package jsontext finds its way through the text of JSON, and writes JSON's strings. It is not supported API.
//
// Undoing escapes is left to encoding/json. What is here checks a document, and finds where values begin
// and end, without copying or decoding what it passes over, which is all that a file's reader and "->" need.
package jsontext

import (
	"encoding/json"
	"iter"
	"strings"
)

// Spaces are the bytes that may stand between tokens.
const Spaces = " \t\r\n"

// IsSpace reports whether b is one of Spaces.
func IsSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }

// Trim removes the spaces round a value.
func Trim(text string) string { return strings.Trim(text, Spaces) }

// EndOfString returns the position after the string whose opening quote is at pos, or -1 if its line or the data
// ends first. A string is plain if it has no escape and no control character.
func EndOfString[Text string | []byte](data Text, pos int) (end int, plain bool) {
	plain = true
	for pos++; pos < len(data); pos++ {
		switch b := data[pos]; {
		case b == '"':
			return pos + 1, plain
		case b == '\\':
			pos++
			plain = false
		case b < ' ':
			if b == '\n' || b == '\r' {
				return -1, false
			}
			plain = false
		}
	}
	return -1, false
}

// EndOfNested returns the position after the bracket that closes the one at pos, or -1.
func EndOfNested[Text string | []byte](data Text, pos int) int {
	for depth := 0; pos >= 0 && pos < len(data); {
		switch data[pos] {
		case '"':
			pos, _ = EndOfString(data, pos)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return pos + 1
			}
		}
		pos++
	}
	return -1
}

// EndOfWord returns the position after the number, true, false or null that starts at pos.
func EndOfWord[Text string | []byte](data Text, pos int) int {
	for pos < len(data) && data[pos] > ' ' && data[pos] != ',' && data[pos] != '}' && data[pos] != ']' {
		pos++
	}
	return pos
}

// IsNumber reports whether a word is a number as JSON spells one.
func IsNumber[Text string | []byte](word Text) bool {
	at := 0
	skip := func(set string) bool {
		found := at < len(word) && (word[at] == set[0] || word[at] == set[len(set)-1])
		if found {
			at++
		}
		return found
	}
	digits := func() bool {
		from := at
		for at < len(word) && word[at]-'0' < 10 {
			at++
		}
		return at > from
	}
	skip("-")
	if !skip("0") && !digits() || skip(".") && !digits() {
		return false
	}
	if skip("eE") {
		skip("+-")
		return digits() && at == len(word)
	}
	return at == len(word)
}

// The rest of this file takes text that is known to be valid, and has no spaces round it.

// Kind is the type of a JSON value, as json_typeof names it.
type Kind string

// The kinds.
const (
	Null    Kind = "null"
	String  Kind = "string"
	Number  Kind = "number"
	Boolean Kind = "boolean"
	Array   Kind = "array"
	Object  Kind = "object"
)

// KindOf returns the type of a value.
func KindOf(value string) Kind {
	switch value[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

// nextToken returns the first position from pos on that is no space, comma or colon.
func nextToken(text string, pos int) int {
	for text[pos] <= ' ' || text[pos] == ',' || text[pos] == ':' {
		pos++
	}
	return pos
}

func isClosing(b byte) bool { return b == '}' || b == ']' }

func endOfValue(text string, pos int) int {
	switch text[pos] {
	case '"':
		end, _ := EndOfString(text, pos)
		return end
	case '{', '[':
		return EndOfNested(text, pos)
	}
	return EndOfWord(text, pos)
}

// Items yields the elements of an array, or the keys and values of an object in turn.
func Items(container string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for pos := nextToken(container, 1); !isClosing(container[pos]); {
			end := endOfValue(container, pos)
			if !yield(container[pos:end]) {
				return
			}
			pos = nextToken(container, end)
		}
	}
}

// Unquote returns the text of a string.
func Unquote(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(quoted), &text) // the string is valid
	return text
}

// Fields yields the keys of an object, with their quotes, and their values.
func Fields(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for pos := nextToken(object, 1); !isClosing(object[pos]); {
			keyEnd, _ := EndOfString(object, pos)
			value := nextToken(object, keyEnd)
			end := endOfValue(object, value)
			if !yield(object[pos:keyEnd], object[value:end]) {
				return
			}
			pos = nextToken(object, end)
		}
	}
}

// Tokens yields each bracket, comma, colon and scalar of a value, however deep.
func Tokens(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for pos := 0; pos < len(value); {
			end := pos + 1
			if strings.IndexByte(Spaces+"{}[],:", value[pos]) < 0 {
				end = endOfValue(value, pos)
			}
			if !IsSpace(value[pos]) && !yield(value[pos:end]) {
				return
			}
			pos = end
		}
	}
}
