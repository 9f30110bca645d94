package function

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (r registry) defineFormatting() {
	s := types.Text
	joined := perRowWith(func(env *Env) rowFunc {
		return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
			dst, err := env.makeRoom(dst, args[0].Width(row, row+1)+args[1].Width(row, row+1))
			if err != nil {
				return nil, err
			}
			return appendAsText(appendAsText(dst, args[0], row, env), args[1], row, env), nil
		})
	})
	r.define("||", "concatenation of texts, of arrays or of JSON values",
		takes(s, s).builds(func(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
			first, second := args[0].Text(row), args[1].Text(row)
			dst, err := env.makeRoom(dst, int64(len(first)+len(second)))
			if err != nil {
				return nil, err
			}
			return append(append(dst, first...), second...), nil
		}),
		takes(s, anyScalar).gives(s, joined).stable(), takes(anyScalar, s).gives(s, joined).stable())
	r.define("concat", "the arguments that are not NULL, joined", takes(anyType).repeated().gives(s, everyRow(func(env *Env) rowFunc {
		return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
			return appendJoined(dst, "", args, row, env)
		})
	})).nonStrict().stable())
	r.define("concat_ws", "the same as concat, with the first argument between the others",
		takes(s, anyType).repeated().gives(s, printing(func(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
			return appendJoined(dst, args.text(0, row), args[1:], row, env)
		})).nonStrict().stable())
	r.define("format", "a text with %s, %I and %L replaced by the other arguments",
		takes(s).gives(s, printing(format)), takes(s, anyType).repeated().gives(s, printing(format)).nonStrict().stable())
	r.define("quote_ident", "a name, quoted if SQL needs it", takes(s).cuts(func(args arguments, row int) (string, error) {
		return quoteIdent(args.text(0, row)), nil
	}))
	quoted := everyRow(func(env *Env) rowFunc {
		return stringResult(func(args arguments, row int) (string, error) {
			if args[0].IsNull(row) {
				return "NULL", nil
			}
			return sqltext.QuoteLiteral(string(appendAsText(nil, args[0], row, env))), nil
		})
	})
	r.define("quote_nullable", "a value as a string literal, or the word NULL", takes(anyType).gives(s, quoted).nonStrict().stable())
	r.define("quote_literal", "a value as a string literal", takes(anyType).gives(s, printing(
		func(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
			return append(dst, sqltext.QuoteLiteral(string(appendAsText(nil, args[0], row, env)))...), nil
		})).stable())
}

// printing is strictInFirst for a text function that prints values, and so needs the time zone.
func printing(f builder) func(*Env) Kernel { return strictInFirstWith(building(f)) }

func appendJoined(dst []byte, separator string, args arguments, row int, env *Env) (_ []byte, err error) {
	lead := ""
	for _, arg := range args {
		if arg.IsNull(row) {
			continue
		}
		dst, err = env.makeRoom(dst, int64(len(lead))+arg.Width(row, row+1))
		if err != nil {
			return nil, err
		}
		dst, lead = textio.Append(append(dst, lead...), arg, row, env.Zone), separator
	}
	return dst, nil
}

// restrictedWords are names to minidb's parser, but need quotes in some places of PostgreSQL's.
var restrictedWords = strings.Fields(`
	authorization bigint binary bit boolean char character coalesce collation concurrently dec decimal exists extract float
	grant greatest grouping initially inout int integer interval json json_array json_arrayagg json_exists json_object
	json_objectagg json_query json_scalar json_serialize json_table json_value least merge_action national nchar none
	normalize nullif numeric out overlay position precision real row setof smallint substring system_user time timestamp
	treat trim user varchar xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot
	xmlserialize xmltable`)

// quoteIdent also quotes what PostgreSQL would: its restricted words, and every name that is not ASCII.
func quoteIdent(name string) string {
	quoted := sqltext.QuoteIdent(name)
	if quoted == name && (characterCount(name) < int64(len(name)) || slices.Contains(restrictedWords, name)) {
		return `"` + name + `"`
	}
	return quoted
}

// specifier is what follows a % in format(): a position, a flag, a width or where to find it, and a type.
var specifier = regexp.MustCompile(`^(?:(\d+)\$)?(-*)(?:(\d+)|(\*)(?:(\d+)\$)?)?([sIL])`)

// formatter is the state of one call of format().
type formatter struct {
	args arguments
	row  int
	env  *Env
	last int // the argument last used
}

func format(dst []byte, args arguments, row int, env *Env) (_ []byte, err error) {
	f := formatter{args: args, row: row, env: env}
	for template := args.text(0, row); err == nil; {
		literal, rest, found := strings.Cut(template, "%")
		dst = append(dst, literal...)
		switch {
		case !found:
			return dst, nil
		case strings.HasPrefix(rest, "%"):
			dst, template = append(dst, '%'), rest[1:]
		case strings.HasPrefix(rest, "s"):
			var text string
			text, err = f.convert("", "s")
			if err == nil {
				dst, err = env.appendText(dst, text)
			}
			template = rest[1:]
		default:
			dst, template, err = f.appendSpecified(dst, rest)
		}
		if err == nil {
			err = env.Err()
		}
	}
	return nil, err
}

func (f *formatter) appendSpecified(dst []byte, template string) (_ []byte, rest string, err error) {
	parts := specifier.FindStringSubmatch(template)
	if parts == nil {
		return nil, "", sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized format() type specifier").
			WithHint(`For a single "%%" use "%%%%".`)
	}
	position, leftAligned, widthText, indirect, widthPosition, kind := parts[1], parts[2] != "", parts[3], parts[4] != "", parts[5], parts[6]
	if indirect {
		widthText, err = f.convert(widthPosition, "s")
		if err != nil {
			return nil, "", err
		}
	}
	var width vector.Value
	if widthText != "" {
		width, err = textio.Parse(widthText, types.Int4, nil)
		if err != nil {
			return nil, "", err
		}
	}
	text, err := f.convert(position, kind)
	if err != nil {
		return nil, "", err
	}
	dst, err = f.env.makeRoom(dst, int64(len(text)))
	if err != nil {
		return nil, "", err
	}
	before, after := text, ""
	if !leftAligned && width.Lane > 0 {
		before, after = "", text
	}
	dst, err = appendRepeated(append(dst, before...), " ", max(width.Lane, -width.Lane)-characterCount(text), f.env)
	return append(dst, after...), template[len(parts[0]):], err
}

// convert returns the text of the argument at a position, or of the next one.
func (f *formatter) convert(position, kind string) (string, error) {
	f.last++
	if position != "" {
		f.last, _ = strconv.Atoi(position)
	}
	switch {
	case f.last == 0:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1")
	case f.last >= len(f.args):
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "too few arguments for format()")
	}
	switch arg := f.args[f.last]; {
	case arg.IsNull(f.row) && kind == "I":
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case arg.IsNull(f.row) && kind == "L":
		return "NULL", nil
	case arg.IsNull(f.row):
		return "", nil
	}
	switch text := string(textio.Append(nil, f.args[f.last], f.row, f.env.Zone)); kind {
	case "I":
		return quoteIdent(text), nil
	case "L":
		return sqltext.QuoteLiteral(text), nil
	default:
		return text, nil
	}
}
