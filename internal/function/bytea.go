package function

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"hash/crc32"
	"math/bits"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (r registry) defineBytea() {
	b, i := types.Bytea, types.Int4
	appends := func(f appender, params ...types.Type) overload {
		return takes(params...).gives(b, perRow(textResult(f)))
	}
	counts := func(result types.Type, count func(value []byte) int64) overload {
		return takes(b).gives(result, perRow(intResult(func(args arguments, row int) (int64, error) {
			return count(args[0].Text(row)), nil
		}))).safe()
	}
	r.define("length octet_length", "", counts(i, func(value []byte) int64 { return int64(len(value)) }))
	r.define("bit_count", "the number of bits that are 1", counts(types.Int8, countBits))
	r.define("||", "", appends(func(dst []byte, args arguments, row int) ([]byte, error) {
		return append(append(dst, args[0].Text(row)...), args[1].Text(row)...), nil
	}, b, b))
	r.define("substring substr", "", appends(someBytes, b, i).safe(), appends(someBytes, b, i, i))
	r.define("overlay", "", appends(overlayBytes, b, b, i), appends(overlayBytes, b, b, i, i))
	r.define("reverse", "", appends(reverseBytes, b).safe())
	r.define("btrim", "", appends(trimmingBytes(true, true), b, b).safe())
	r.define("ltrim", "", appends(trimmingBytes(true, false), b, b).safe())
	r.define("rtrim", "", appends(trimmingBytes(false, true), b, b).safe())
	r.define("position", "", takes(b, b).gives(i, perRow(intResult(func(args arguments, row int) (int64, error) {
		return int64(bytes.Index(args[0].Text(row), args[1].Text(row)) + 1), nil
	}))).safe())

	r.define("~~", "", overLatin1(like(false, false)))
	r.define("!~~", "", overLatin1(like(false, true)))
	r.define("like_escape", "", overLatin1(takes(types.Text, types.Text).appends(likeEscape)))

	r.define("get_byte", "the byte at a place counted from 0", takes(b, i).gives(i, perRow(intResult(aByte.get))))
	r.define("get_bit", "the bit at a place counted from the first byte's lowest", takes(b, types.Int8).gives(i, perRow(intResult(aBit.get))))
	r.define("set_byte", "the bytes with one replaced", appends(aByte.set, b, i, i))
	r.define("set_bit", "the bytes with one bit replaced", appends(aBit.set, b, types.Int8, i))

	r.define("md5", "", takes(b).builds(hashMD5).safe())
	r.define("sha224", "the SHA-224 hash", hashing(sha256.New224))
	r.define("sha256", "the SHA-256 hash", hashing(sha256.New))
	r.define("sha384", "the SHA-384 hash", hashing(sha512.New384))
	r.define("sha512", "the SHA-512 hash", hashing(sha512.New))
	r.define("crc32", "the CRC-32 checksum", counts(types.Int8, func(value []byte) int64 { return int64(crc32.ChecksumIEEE(value)) }))
	r.define("crc32c", "the CRC-32C checksum", counts(types.Int8, func(value []byte) int64 {
		return int64(crc32.Checksum(value, crc32.MakeTable(crc32.Castagnoli)))
	}))
}

func countBits(value []byte) (ones int64) {
	for _, b := range value {
		ones += int64(bits.OnesCount8(b))
	}
	return ones
}

// bytesBetween returns the bytes from one place up to another, counted from 1, as far as they exist.
func bytesBetween(value []byte, from, to int64) []byte {
	clamp := func(place int64) int64 { return min(max(place-1, 0), int64(len(value))) }
	return value[clamp(from):max(clamp(from), clamp(to))]
}

const pastAnyEnd = 1 << 40

func someBytes(dst []byte, args arguments, row int) ([]byte, error) {
	start, length := args.int(1, row), args.intOr(2, row, pastAnyEnd)
	if length < 0 {
		return nil, errNegativeLength
	}
	return append(dst, bytesBetween(args[0].Text(row), start, start+length)...), nil
}

func overlayBytes(dst []byte, args arguments, row int) ([]byte, error) {
	value, patch, start := args[0].Text(row), args[1].Text(row), args.int(2, row)
	end := start + args.intOr(3, row, int64(len(patch)))
	switch {
	case start < 1:
		return nil, errNegativeLength
	case end != int64(int32(end)):
		return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, "integer out of range")
	}
	dst = append(append(dst, bytesBetween(value, 1, start)...), patch...)
	return append(dst, bytesBetween(value, end, pastAnyEnd)...), nil
}

func reverseBytes(dst []byte, args arguments, row int) ([]byte, error) {
	start := len(dst)
	dst = append(dst, args[0].Text(row)...)
	slices.Reverse(dst[start:])
	return dst, nil
}

func trimmingBytes(start, end bool) appender {
	return func(dst []byte, args arguments, row int) ([]byte, error) {
		value, unwanted := args[0].Text(row), args.text(1, row)
		for start && len(value) > 0 && strings.IndexByte(unwanted, value[0]) >= 0 {
			value = value[1:]
		}
		for end && len(value) > 0 && strings.IndexByte(unwanted, value[len(value)-1]) >= 0 {
			value = value[:len(value)-1]
		}
		return append(dst, value...), nil
	}
}

// bitWidth is the size of the parts that a bytea is read in.
type bitWidth int64

const aBit, aByte bitWidth = 1, 8

func (w bitWidth) mask() byte { return byte(1<<w - 1) }

// locate returns the byte that holds a part, and how far up in it the part is.
func (w bitWidth) locate(args arguments, row int) (place, shift int64, err error) {
	index, parts := args.int(1, row), 8*int64(len(args[0].Text(row)))/int64(w)
	if index < 0 || index >= parts {
		return 0, 0, sqlerr.New(sqlerr.ArraySubscriptError, "index %d out of valid range, 0..%d", index, parts-1)
	}
	return index * int64(w) / 8, index * int64(w) % 8, nil
}

func (w bitWidth) get(args arguments, row int) (int64, error) {
	place, shift, err := w.locate(args, row)
	if err != nil {
		return 0, err
	}
	return int64(args[0].Text(row)[place] >> shift & w.mask()), nil
}

func (w bitWidth) set(dst []byte, args arguments, row int) ([]byte, error) {
	place, shift, err := w.locate(args, row)
	part := args.int(2, row)
	switch {
	case err != nil:
		return nil, err
	case w == aBit && part != 0 && part != 1:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	place += int64(len(dst))
	dst = append(dst, args[0].Text(row)...)
	dst[place] = dst[place]&^(w.mask()<<shift) | byte(part)<<shift
	return dst, nil
}

func hashing(newHash func() hash.Hash) overload {
	return takes(types.Bytea).gives(types.Bytea, perRowWith(func(env *Env) rowFunc {
		h := newHash()
		return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
			return appendHash(dst, h, args[0].Text(row), env)
		})
	})).safe()
}

func appendHash(dst []byte, h hash.Hash, value []byte, env *Env) ([]byte, error) {
	h.Reset()
	for piece := range slices.Chunk(value, workPerLook) {
		if err := env.Err(); err != nil {
			return dst, err
		}
		h.Write(piece)
	}
	return h.Sum(dst), nil
}

// integerToBytes casts an integer to its two's complement, with the highest byte first.
func integerToBytes(dst []byte, args arguments, row int) ([]byte, error) {
	for place := args[0].Type.Describe().Wire.Size - 1; place >= 0; place-- {
		dst = append(dst, byte(args.int(0, row)>>(8*place)))
	}
	return dst, nil
}

// bytesToInteger undoes integerToBytes. Fewer bytes than the type has are a number that is not negative.
func bytesToInteger(args arguments, row int, out *vector.Vector) error {
	value, size := args[0].Text(row), int(out.Type.Describe().Wire.Size)
	if len(value) > size {
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", out.Type)
	}
	var n int64
	for _, b := range value {
		n = n<<8 | int64(b)
	}
	unused := 64 - 8*size
	out.Data[row] = n << unused >> unused
	return nil
}
