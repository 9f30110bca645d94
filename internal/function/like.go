package function

import (
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/minidb/minidb/internal/regex"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// anyCharacter stands for _ in a compiled pattern. No UTF-8 text holds this byte.
const anyCharacter = 0xff

// likePattern is the pieces between a pattern's % signs.
type likePattern []likePiece

type likePiece struct {
	text       string
	characters int64
	literal    bool // it has no anyCharacter
}

func compileLike(pattern string, env *Env) (likePattern, error) {
	if err := env.Reserve(int64(strings.Count(pattern, "%")) * int64(unsafe.Sizeof(likePiece{}))); err != nil {
		return nil, err
	}
	var pieces likePattern
	var text []byte
	endPiece := func() {
		piece := string(text)
		pieces, text = append(pieces, likePiece{piece, characterCount(piece), strings.IndexByte(piece, anyCharacter) < 0}), text[:0]
	}
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '%':
			if len(pieces) == 0 || len(text) > 0 {
				endPiece()
			}
		case '_':
			text = append(text, anyCharacter)
		case '\\':
			i++
			if i == len(pattern) {
				return nil, sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
			}
			fallthrough
		default:
			text = append(text, pattern[i])
		}
	}
	endPiece()
	return pieces, nil
}

// matches needs no backtracking: the earliest place for each inner piece leaves the most room for the rest.
func (p likePattern) matches(text string, w *watch) (found bool, err error) {
	text, found = p[0].cutPrefix(text)
	if !found || len(p) == 1 {
		return found && text == "", nil
	}
	for _, piece := range p[1 : len(p)-1] {
		text, found, err = piece.cutFirst(text, w)
		if !found {
			return false, err
		}
	}
	last := p[len(p)-1]
	if last.literal {
		return strings.HasSuffix(text, last.text), nil
	}
	_, tail := splitAt(text, characterCount(text)-last.characters)
	_, found = last.cutPrefix(tail)
	return found, nil
}

func (p likePiece) cutPrefix(text string) (rest string, found bool) {
	if p.literal {
		return strings.CutPrefix(text, p.text)
	}
	for i := range len(p.text) {
		size := 1
		switch {
		case text == "":
			return "", false
		case p.text[i] == anyCharacter:
			_, size = utf8.DecodeRuneInString(text)
		case p.text[i] != text[0]:
			return "", false
		}
		text = text[size:]
	}
	return text, true
}

// cutFirst returns what follows the first place where the piece matches.
func (p likePiece) cutFirst(text string, w *watch) (rest string, found bool, err error) {
	if p.literal {
		_, rest, found = strings.Cut(text, p.text)
		return rest, found, nil
	}
	lead := p.text[:strings.IndexByte(p.text, anyCharacter)]
	for text != "" && err == nil {
		start := strings.Index(text, lead)
		if start < 0 {
			break
		}
		rest, found = p.cutPrefix(text[start:])
		if found {
			return rest, true, nil
		}
		_, size := utf8.DecodeRuneInString(text[start:])
		text, err = text[start+size:], w.spend(start+len(p.text))
	}
	return "", false, err
}

func like(ignoreCase, negated bool) overload {
	return takes(types.Text, types.Text).gives(types.Bool, perRowWith(func(env *Env) rowFunc {
		patterns := lastUsed[likePattern]{build: func(pattern string) (likePattern, error) {
			if ignoreCase {
				pattern = strings.ToLower(pattern)
			}
			return compileLike(pattern, env)
		}}
		w := watch{env: env}
		var lowered []byte
		return func(args arguments, row int, out *vector.Vector) error {
			pattern, err := patterns.get(args.text(1, row))
			if err != nil {
				return err
			}
			text := args.text(0, row)
			if ignoreCase {
				lowered, err = lowerCase.build(lowered[:0], args, row, env)
				if err != nil {
					return err
				}
				text = unsafe.String(unsafe.SliceData(lowered), len(lowered))
			}
			found, err := pattern.matches(text, &w)
			out.Data[row] = vector.BoolLane(found != negated)
			return err
		}
	})).refined(func(call *Scalar, args []Arg) {
		call.Infallible = args[1].Const != nil && !strings.HasSuffix(args[1].Const.Text, `\`)
	})
}

// escapeCharacter checks what follows ESCAPE, and returns -1 if it is empty.
func escapeCharacter(escape string) (rune, error) {
	switch c, size := utf8.DecodeRuneInString(escape); {
	case escape == "":
		return -1, nil
	case size < len(escape):
		return 0, sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	default:
		return c, nil
	}
}

// likeEscape rewrites a pattern so that its escape character is the backslash.
func likeEscape(dst []byte, args arguments, row int) ([]byte, error) {
	escape, err := escapeCharacter(args.text(1, row))
	escaped := false
	for _, c := range args.text(0, row) {
		switch {
		case c == escape && !escaped:
			dst, escaped = append(dst, '\\'), true
		case c == '\\' && !escaped:
			dst = append(dst, `\\`...)
		default:
			dst, escaped = utf8.AppendRune(dst, c), false
		}
	}
	return dst, err
}

const beforeCapture, afterCapture = "){1,1}?(", "){1,1}(?:"

// similarToRegexp translates a SIMILAR TO pattern. What lies between two escaped quotes is captured.
func similarToRegexp(pattern, escapeText string) (string, error) {
	escape, err := escapeCharacter(escapeText)
	if err != nil {
		return "", err
	}
	if len(pattern) > regex.MaxSize {
		return "", regex.ErrTooComplex
	}
	separators := []string{beforeCapture, afterCapture}
	out, escaped := []byte("^(?:"), false
	var brackets bracketDepth
	for _, c := range pattern {
		wasEscaped, outside := escaped, brackets.depth == 0
		escaped = c == escape && !escaped
		switch {
		case escaped:
		case wasEscaped && c == '"' && outside:
			if len(separators) == 0 {
				return "", sqlerr.New(sqlerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			out, separators = append(out, separators[0]...), separators[1:]
		case wasEscaped, c == '\\', outside && strings.ContainsRune(".^$", c):
			out = utf8.AppendRune(append(out, '\\'), c)
			brackets.opening = ""
		case outside && similarOperators[c] != "":
			out = append(out, similarOperators[c]...)
		default:
			out = utf8.AppendRune(out, c)
			brackets.pass(c)
		}
	}
	return string(out) + ")$", nil
}

var similarOperators = map[rune]string{'%': ".*", '_': ".", '(': "(?:"}

// bracketDepth follows the brackets of a SIMILAR pattern, such as [^]a[:digit:]].
type bracketDepth struct {
	depth   int
	opening string // [ or [^ just after a set has opened, where a ] does not close it
}

func (b *bracketDepth) pass(c rune) {
	opening := b.opening
	b.opening = ""
	switch {
	case c == '[':
		b.depth++
		if b.depth == 1 {
			b.opening = "["
		}
	case c == '^' && opening == "[":
		b.opening = "[^"
	case c == ']' && b.depth > 0 && opening == "":
		b.depth--
	}
}
