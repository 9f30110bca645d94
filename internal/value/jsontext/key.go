package jsontext

import (
	"encoding/binary"
	"unsafe"
)

// The tags that begin the key of a value, in jsonb's order.
const (
	emptyDocumentTag byte = iota // an empty array is less than any scalar, but only at the top
	nullTag
	stringTag
	negativeTag
	zeroTag
	positiveTag
	falseTag
	trueTag
	arrayTag
	objectTag
)

// AppendKey appends bytes that compare as PostgreSQL compares jsonb, and so are equal exactly for equal values.
// Spaces, escapes, the order of keys and the spelling of numbers make no difference.
//
// A key is a tag and then: for a string its bytes; for a number its exponent and digits; for an array or an object
// its length and the keys of its contents. No key is a prefix of another, so they can follow each other unmarked.
func AppendKey(dst, document []byte) []byte {
	text := Trim(unsafe.String(unsafe.SliceData(document), len(document)))
	switch {
	case text == "": // the lane of a NULL
		return dst
	case text[0] == '[' && isClosing(text[nextToken(text, 1)]):
		return append(dst, emptyDocumentTag)
	}
	dst, _ = appendKeyAt(dst, text, 0)
	return dst
}

// appendKeyAt appends the key of the value at pos, and returns where the value ends.
func appendKeyAt(dst []byte, text string, pos int) (_ []byte, end int) {
	switch text[pos] {
	case '[':
		return appendArrayKey(dst, text, pos)
	case '{':
		return appendObjectKey(dst, text, pos)
	case '"':
		end, _ = EndOfString(text, pos)
		return appendStringKey(dst, Unquote(text[pos:end])), end
	case 'n':
		return append(dst, nullTag), pos + len("null")
	case 'f':
		return append(dst, falseTag), pos + len("false")
	case 't':
		return append(dst, trueTag), pos + len("true")
	}
	end = EndOfWord(text, pos)
	return appendNumberKey(dst, splitNumber(text[pos:end])), end
}

func appendArrayKey(dst []byte, text string, pos int) (_ []byte, end int) {
	lengthAt, length := len(dst)+1, uint32(0)
	dst = append(dst, arrayTag, 0, 0, 0, 0)
	for pos = nextToken(text, pos+1); !isClosing(text[pos]); pos = nextToken(text, pos) {
		dst, pos = appendKeyAt(dst, text, pos)
		length++
	}
	binary.BigEndian.PutUint32(dst[lengthAt:], length)
	return dst, pos + 1
}

func appendObjectKey(dst []byte, text string, pos int) (_ []byte, end int) {
	lengthAt := len(dst) + 1
	dst = append(dst, objectTag, 0, 0, 0, 0)
	members := make([]written, 0, 8)
	for pos = nextToken(text, pos+1); !isClosing(text[pos]); pos = nextToken(text, pos) {
		end, _ = EndOfString(text, pos)
		key, from := Unquote(text[pos:end]), len(dst)
		dst, pos = appendKeyAt(appendStringKey(dst, key), text, nextToken(text, end))
		members = append(members, written{key, from, len(dst)})
	}
	dst, length := sortMembers(dst, members)
	binary.BigEndian.PutUint32(dst[lengthAt:], uint32(length))
	return dst, pos + 1
}

// appendStringKey adds one to each byte, for which UTF-8 leaves room, so that a zero can end the string.
func appendStringKey(dst []byte, text string) []byte {
	dst = append(dst, stringTag)
	for i := range len(text) {
		dst = append(dst, text[i]+1)
	}
	return append(dst, 0)
}

func appendNumberKey(dst []byte, n number) []byte {
	from, to := n.significant()
	if from == to {
		return append(dst, zeroTag)
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint64(append(dst, positiveTag), uint64(n.point-from)^1<<63)
	for place := from; place < to; place++ {
		dst = append(dst, n.digit(place))
	}
	dst = append(dst, 0)
	if n.negative { // the greater the magnitude, the less the number
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
		dst[start] = negativeTag
	}
	return dst
}
