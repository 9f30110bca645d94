package function

import (
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// A json value is its text, which was checked on the way in. So these functions only have to find their way through it.

func (r registry) defineJSON() {
	j, s := types.JSON, types.Text
	for _, result := range []types.Type{j, s} {
		arrow, path, suffix, as := "->", "#>", "", ""
		if result == s {
			arrow, path, suffix, as = "->>", "#>>", "_text", ", as text"
		}
		r.define(arrow, "an object's field, or an array's element counted from 0"+as,
			takes(j, s).gives(result, navigating(fieldOf)).safe(), takes(j, types.Int4).gives(result, navigating(elementOf)).safe())
		r.define(path, "the value at a path"+as, takes(j, s.ArrayOf()).gives(result, navigating(followArray)).safe())
		r.define("json_extract_path"+suffix+" jsonb_extract_path"+suffix, "the value at a path"+as,
			takes(j, s).repeated().gives(result, navigating(followArguments)).safe())
		r.define("json_array_elements"+suffix+" jsonb_array_elements"+suffix, "the elements of an array"+as,
			takes(j).gives(result.ArrayOf(), listing("array", 1)).asSet(result))
	}
	r.define("json_object_keys jsonb_object_keys", "the keys of an object", takes(j).gives(s.ArrayOf(), listing("object", 2)).asSet(s))
	r.define("json_typeof jsonb_typeof", "object, array, string, number, boolean or null",
		takes(j).cuts(func(args arguments, row int) (string, error) {
			return string(jsontext.KindOf(jsontext.Trim(args.text(0, row)))), nil
		}).safe())
	r.define("json_array_length jsonb_array_length", "the number of elements", takes(j).gives(types.Int4, perRow(intResult(jsonLength))))
	r.define("to_json to_jsonb", "a value as JSON", takes(anyType).gives(j, printing(
		func(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
			return textio.StandardJSON.Append(dst, args[0], row, env.Zone), nil
		})).stable())
	for _, signature := range []overload{takes(), takes(anyType).repeated()} {
		r.define("json_build_array jsonb_build_array", "an array of the arguments", signature.gives(j, everyRow(buildArray)).nonStrict().stable())
		r.define("json_build_object jsonb_build_object", "an object of alternating keys and values",
			signature.gives(j, everyRow(buildObject)).nonStrict().stable())
	}
}

// jsonField returns the last value with a key. Like the other steps, it returns "" if it finds nothing.
func jsonField(value, key string) (found string) {
	if !strings.HasPrefix(value, "{") {
		return ""
	}
	isKey, wanted := true, false
	for token := range jsontext.Items(value) {
		if isKey {
			wanted = jsontext.Unquote(token) == key
		} else if wanted {
			found = token
		}
		isKey = !isKey
	}
	return found
}

func countTokens(container string) (n int64) {
	for range jsontext.Items(container) {
		n++
	}
	return n
}

func jsonElement(value string, index int64) string {
	if !strings.HasPrefix(value, "[") {
		return ""
	}
	if index < 0 {
		index += countTokens(value)
	}
	for token := range jsontext.Items(value) {
		if index--; index == -1 {
			return token
		}
	}
	return ""
}

func jsonStep(value, step string) string {
	if strings.HasPrefix(value, "[") {
		if index, err := strconv.ParseInt(step, 10, 32); err == nil {
			return jsonElement(value, index)
		}
	}
	return jsonField(value, step)
}

func fieldOf(value string, args arguments, row int) string {
	return jsonField(value, args.text(1, row))
}

func elementOf(value string, args arguments, row int) string {
	return jsonElement(value, args.int(1, row))
}

func followArguments(value string, args arguments, row int) string {
	for _, step := range args[1:] {
		value = jsonStep(value, step.BorrowString(row))
	}
	return value
}

func followArray(value string, args arguments, row int) string {
	from, to := args.bounds(1, row)
	for i := from; i < to; i++ {
		if args[1].Elems.IsNull(i) {
			return ""
		}
		value = jsonStep(value, args[1].Elems.BorrowString(i))
	}
	return value
}

// navigating makes the kernel of a function that finds a value, and gives it as JSON or as text.
func navigating(find func(value string, args arguments, row int) string) func(*Env) Kernel {
	return perRow(func(args arguments, row int, out *vector.Vector) error {
		setFound(out, row, find(jsontext.Trim(args.text(0, row)), args, row))
		return nil
	})
}

func setFound(out *vector.Vector, row int, value string) {
	switch asText := out.Type.Kind == types.TextKind; {
	case value == "", asText && value == "null":
		out.SetNull(row)
	case asText && value[0] == '"':
		out.SetString(row, jsontext.Unquote(value))
	default:
		out.SetString(row, value)
	}
}

// listing makes the kernel of a function that gives every stride'th token of an array or an object.
func listing(kind jsontext.Kind, stride int) func(*Env) Kernel {
	return perRow(func(args arguments, row int, out *vector.Vector) error {
		value, first, seen := jsontext.Trim(args.text(0, row)), out.Elems.Len(), 0
		if jsontext.KindOf(value) != kind {
			return sqlerr.New(sqlerr.InvalidParameterValue, "expected a json %s, found json %s", kind, jsontext.KindOf(value))
		}
		for token := range jsontext.Items(value) {
			if seen%stride == 0 {
				setFound(out.Elems, addRow(out.Elems), token)
			}
			seen++
		}
		return finishArray(out, row, first)
	})
}

func jsonLength(args arguments, row int) (int64, error) {
	value := jsontext.Trim(args.text(0, row))
	if value[0] != '[' {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "cannot get array length of a non-array")
	}
	return countTokens(value), nil
}

func buildArray(env *Env) rowFunc {
	return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
		dst = append(dst, '[')
		for i, arg := range args {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst = textio.StandardJSON.Append(dst, arg, row, env.Zone)
		}
		return append(dst, ']'), nil
	})
}

func buildObject(env *Env) rowFunc {
	return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
		if len(args)%2 != 0 {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "argument list must have even number of elements")
		}
		dst = append(dst, '{')
		for i := 0; i < len(args); i += 2 {
			if args[i].IsNull(row) {
				return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "null value not allowed for object key")
			}
			if i > 0 {
				dst = append(dst, ", "...)
			}
			if key := textio.StandardJSON.Append(nil, args[i], row, env.Zone); key[0] == '"' {
				dst = append(dst, key...)
			} else {
				dst = jsontext.Standard.AppendString(dst, key)
			}
			dst = append(dst, " : "...)
			dst = textio.StandardJSON.Append(dst, args[i+1], row, env.Zone)
		}
		return append(dst, '}'), nil
	})
}
