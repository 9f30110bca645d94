package keyset

import (
	"encoding/binary"
	"hash/crc32"
	"hash/maphash"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// column is what a set knows of one column of its keys.
type column struct {
	typ      types.Type
	interned internTable
	// filler is the word of a NULL, which its flag tells from the value. Being one of the column's, it widens no range.
	filler    int64
	hasFiller bool
}

// codingMode tells what becomes of a value that is too long for a word.
type codingMode uint8

const (
	interning codingMode = iota // it gets the next number if it has none
	finding                     // it is Missing if it has no number
	digesting                   // it is hashed, so different values may share a word
)

// coder reduces the values of a column to words, which are equal exactly where the values are.
type coder struct {
	*column
	mode    codingMode
	words   []int64
	bytes   []byte
	touched uint64

	dict      *vector.Dictionary
	dictWords []int64 // for each code of dict, or unknownWord
}

const unknownWord = math.MinInt64

func (c *coder) encode(v *vector.Vector) []int64 {
	if c.typ.OrdersAsInteger() && v.Nulls == nil {
		c.chooseFiller(v.Data, nil)
		return v.Data
	}
	c.words = vector.Sized(c.words, v.Len())
	switch t := c.typ; {
	case t.OrdersAsInteger():
		copy(c.words, v.Data)
	case t.IsFloat():
		for row, f := range v.Floats() {
			c.words[row] = floatWord(f)
		}
	case t.HoldsBytes() && v.Dict != nil && c.adopt(v.Dict, v.Len()):
		c.encodeCodes(v)
	case t.OrdersAsBytes():
		c.encodeTexts(v)
	default:
		for row := range c.words {
			if !v.IsNull(row) {
				c.words[row] = c.wordOf(v, row)
			}
		}
	}
	c.chooseFiller(c.words, v.Nulls)
	for row, null := range v.Nulls {
		mask := -vector.BoolLane(null)
		c.words[row] = c.words[row]&^mask | c.filler&mask
	}
	return c.words
}

func (c *coder) chooseFiller(words []int64, nulls []bool) {
	if c.mode != interning || c.hasFiller {
		return
	}
	c.hasFiller = true
	if nulls == nil {
		c.filler = words[0]
	} else if row := slices.Index(nulls, false); row >= 0 {
		c.filler = words[row]
	}
}

// floatWord makes the zeros equal, and all NaNs.
func floatWord(f float64) int64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return -1
	}
	return int64(math.Float64bits(f))
}

// adopt prepares to remember the word of each code, unless too few rows would gain from it.
func (c *coder) adopt(dict *vector.Dictionary, rows int) bool {
	const mostCodesPerRow = 32
	if dict != c.dict && dict.Len() <= mostCodesPerRow*rows {
		c.dict, c.dictWords = dict, vector.Sized(c.dictWords, dict.Len())
		for code := range c.dictWords {
			c.dictWords[code] = unknownWord
		}
	}
	return dict == c.dict
}

func (c *coder) encodeCodes(v *vector.Vector) {
	words, known := c.words[:len(v.Data)], c.dictWords
	for row, code := range v.Data {
		if known[code] == unknownWord {
			c.bytes = v.AppendKey(c.bytes[:0], row)
			known[code] = c.intern(c.bytes)
		}
		words[row] = known[code]
	}
}

func (c *coder) encodeTexts(v *vector.Vector) {
	if c.mode == digesting {
		for row := range c.words {
			c.words[row] = c.intern(v.Text(row))
		}
		return
	}
	var buffer [chunkRows]uint64
	for first := 0; first < len(c.words); first += chunkRows {
		hashes := buffer[:min(chunkRows, len(c.words)-first)]
		for i := range hashes {
			hashes[i] = maphash.Bytes(internSeed, v.Text(first+i))
		}
		c.touched += c.interned.touch(hashes)
		for i, hash := range hashes {
			c.words[first+i] = c.internHashed(v.Text(first+i), hash)
		}
	}
}

func (c *coder) intern(text []byte) int64 {
	if c.mode == digesting {
		return int64(crc32.Checksum(text, crc32.MakeTable(crc32.Castagnoli)))
	}
	return c.internHashed(text, maphash.Bytes(internSeed, text))
}

func (c *coder) internHashed(text []byte, hash uint64) int64 {
	id := c.interned.find(text, hash)
	if id == Missing && c.mode == interning {
		return c.interned.add(text, hash)
	}
	return id
}

// wordOf encodes a numeric, an interval, an array or a key. The low bits of the first two tell an interned value from one
// that is held in the word.
func (c *coder) wordOf(v *vector.Vector, row int) int64 {
	const scaleBits, internedScale = 6, 1<<6 - 1
	switch {
	case c.typ.OrdersByKey():
		c.bytes = v.AppendKey(c.bytes[:0], row)
		return c.intern(c.bytes)
	case c.typ.Is(types.NumericKind):
		if coef, scale, ok := shortNumeric(v, row); ok && scale < internedScale && coef<<scaleBits>>scaleBits == coef {
			return coef<<scaleBits | int64(scale)
		}
		return c.internValue(v, row)<<scaleBits | internedScale
	case c.typ.Is(types.IntervalKind):
		if length, fits := vector.IntervalMicros(v.High[row], v.Data[row]); fits {
			return length << 1
		}
		return c.internValue(v, row)<<1 | 1
	}
	return c.internValue(v, row)
}

// shortNumeric returns a numeric without trailing zeros, if its digits then fit a word.
func shortNumeric(v *vector.Vector, row int) (coef int64, scale int, ok bool) {
	coef, scale = v.Data[row], int(v.Scale)
	if !v.IsNarrow() {
		d := decimal.At(v, row).Trim(0)
		return int64(d.Coef.Lo), d.Scale, d.Coef.IsInt64()
	}
	for scale > 0 && coef%10 == 0 {
		coef, scale = coef/10, scale-1
	}
	return coef, scale, true
}

func (c *coder) internValue(v *vector.Vector, row int) int64 {
	c.bytes = appendCanonical(c.bytes[:0], v, row)
	return c.intern(c.bytes)
}

// appendCanonical writes bytes that are equal exactly where values are, and of which none is a prefix of another.
func appendCanonical(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, 0)
	}
	dst = append(dst, 1)
	switch t := v.Type; {
	case t.Array:
		from, to := vector.SpanBounds(v.Data[row])
		dst = appendWords(dst, int64(to-from))
		for elem := from; elem < to; elem++ {
			dst = appendCanonical(dst, v.Elems, elem)
		}
		return dst
	case t.HoldsBytes():
		lengthAt := len(dst)
		dst = v.AppendKey(append(dst, 0, 0, 0, 0), row)
		binary.BigEndian.PutUint32(dst[lengthAt:], uint32(len(dst)-lengthAt))
		return dst
	case t.IsFloat():
		return appendWords(dst, floatWord(v.Floats()[row]))
	case t.Kind == types.NumericKind:
		d := decimal.At(v, row).Trim(0)
		return appendWords(dst, d.Coef.Hi, int64(d.Coef.Lo), int64(d.Scale))
	case t.Kind == types.IntervalKind:
		days, micros := vector.IntervalLength(v.High[row], v.Data[row])
		return appendWords(dst, days, micros)
	}
	return appendWords(dst, v.Data[row])
}

func appendWords(dst []byte, words ...int64) []byte {
	for _, word := range words {
		dst = binary.AppendVarint(dst, word)
	}
	return dst
}
