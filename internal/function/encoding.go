package function

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (r registry) defineEncodings() {
	b, s := types.Bytea, types.Text
	r.define("encode", "bytes as text, in the form hex, base64 or escape", takes(b, s).builds(encodeBytes))
	r.define("decode", "the bytes that encode gave a text for", takes(s, s).gives(b, perRow(textResult(decodeBytes))))
	r.define("convert_to", "a text's bytes in UTF8 or LATIN1", takes(s, s).gives(b, perRow(textResult(convertTo))))
	r.define("convert_from", "the text of bytes in UTF8 or LATIN1", takes(b, s).appends(convertFrom))
}

// byteEncoding is a way to spell bytes as text.
type byteEncoding struct {
	encode     func(dst, value []byte) []byte
	decode     func(dst []byte, text string) ([]byte, error)
	mostGrowth int // characters for a byte
}

var byteEncodings = map[string]byteEncoding{
	"hex":    {hex.AppendEncode, textio.DecodeHex, 2},
	"base64": {encodeBase64, decodeBase64, 2},
	"escape": {encodeEscapes, textio.DecodeEscapes, 4},
}

func byteEncodingNamed(name string) (byteEncoding, error) {
	encoding, known := byteEncodings[strings.ToLower(name)]
	if !known {
		return encoding, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized encoding: "%s"`, name).
			WithHint("The encodings are hex, base64 and escape.")
	}
	return encoding, nil
}

func encodeBytes(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	encoding, err := byteEncodingNamed(args.text(1, row))
	if err != nil {
		return nil, err
	}
	value := args[0].Text(row)
	dst, err = env.makeRoom(dst, int64(encoding.mostGrowth*len(value)))
	if err != nil {
		return nil, err
	}
	return encoding.encode(dst, value), nil
}

func decodeBytes(dst []byte, args arguments, row int) ([]byte, error) {
	encoding, err := byteEncodingNamed(args.text(1, row))
	if err != nil {
		return nil, err
	}
	return encoding.decode(dst, args.text(0, row))
}

// encodeBase64 ends each full line of 76 characters, as PostgreSQL does.
func encodeBase64(dst, value []byte) []byte {
	const lineBytes = 57
	for line := range slices.Chunk(value, lineBytes) {
		dst = base64.StdEncoding.AppendEncode(dst, line)
		if len(line) == lineBytes {
			dst = append(dst, '\n')
		}
	}
	return dst
}

var withoutBlanks = strings.NewReplacer(" ", "", "\t", "") // the decoder itself skips the ends of lines

func decodeBase64(dst []byte, text string) ([]byte, error) {
	dst, err := base64.StdEncoding.AppendDecode(dst, []byte(withoutBlanks.Replace(text)))
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid base64 sequence").
			WithHint("The data has a symbol that is not of base64, lacks its padding, or is cut short.")
	}
	return dst, nil
}

func encodeEscapes(dst, value []byte) []byte {
	for _, b := range value {
		switch {
		case b == 0 || b >= utf8.RuneSelf:
			dst = fmt.Appendf(dst, `\%03o`, b)
		case b == '\\':
			dst = append(dst, `\\`...)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}

var withoutDashes = strings.NewReplacer("-", "", "_", "")

// isLatin1 tells the two character sets apart, and refuses any other.
func isLatin1(name string) (bool, error) {
	switch withoutDashes.Replace(strings.ToLower(name)) {
	case "utf8", "unicode":
		return false, nil
	case "latin1", "iso88591":
		return true, nil
	}
	return false, sqlerr.Unsupported(fmt.Sprintf("the encoding %q", name)).WithHint("The encodings are UTF8 and LATIN1.")
}

func convertTo(dst []byte, args arguments, row int) ([]byte, error) {
	latin1, err := isLatin1(args.text(1, row))
	if !latin1 {
		return append(dst, args.text(0, row)...), err
	}
	return toLatin1(dst, args, row)
}

func toLatin1(dst []byte, args arguments, row int) ([]byte, error) {
	for _, c := range args.text(0, row) {
		if c > unicode.MaxLatin1 {
			return nil, sqlerr.New(sqlerr.UntranslatableCharacter, `character "%c" has no equivalent in encoding "LATIN1"`, c)
		}
		dst = append(dst, byte(c))
	}
	return dst, nil
}

func convertFrom(dst []byte, args arguments, row int) ([]byte, error) {
	latin1, err := isLatin1(args.text(1, row))
	if err != nil {
		return nil, err
	}
	if !latin1 {
		return append(dst, args.text(0, row)...), textio.CheckText(args.text(0, row))
	}
	start := len(dst)
	dst, _ = fromLatin1(dst, args, row)
	return dst, textio.CheckText(string(dst[start:]))
}

func fromLatin1(dst []byte, args arguments, row int) ([]byte, error) {
	for _, b := range args[0].Text(row) {
		dst = utf8.AppendRune(dst, rune(b))
	}
	return dst, nil
}

// overLatin1 makes a function of two texts one of two byteas, by taking each byte for a character.
func overLatin1(o overload) overload {
	newKernel := func(env *Env) Kernel {
		widen, kernel := strictRows(env, textResult(fromLatin1)), o.newKernel(env)
		texts := []*vector.Vector{vector.New(types.Text), vector.New(types.Text)}
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			for i, text := range texts {
				if err := widen(args[i:i+1], n, text); err != nil {
					return err
				}
			}
			return kernel(texts, n, out)
		}
	}
	if o.result == types.Text {
		return takes(types.Bytea, types.Bytea).gives(types.Bytea, chained(newKernel, types.Text, perRow(textResult(toLatin1))))
	}
	return takes(types.Bytea, types.Bytea).gives(o.result, newKernel)
}
