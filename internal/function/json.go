package function

import (
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// A json value is its text, which was checked on the way in. A jsonb value is the same in one normal spelling, and so
// is every part of it. So one kernel serves both types, and only has to find its way through the text.
var jsonTypes = []types.Type{types.JSON, types.JSONB}

// json returns a document without the spaces round it.
func (a arguments) json(arg, row int) string { return jsontext.Trim(a.text(arg, row)) }

// defineJSON adds the functions that read a document.
func (r registry) defineJSON() {
	s, i := types.Text, types.Int4
	for _, j := range jsonTypes {
		name := j.String()
		for _, result := range []types.Type{j, s} {
			arrow, path, suffix, as := "->", "#>", "", ""
			if result == s {
				arrow, path, suffix, as = "->>", "#>>", "_text", ", as text"
			}
			r.define(arrow, "an object's field, or an array's element counted from 0"+as,
				takes(j, s).finds(result, fieldOf), takes(j, i).finds(result, elementOf))
			r.define(path, "the value at a path"+as, takes(j, s.ArrayOf()).finds(result, followArray))
			r.define(name+"_extract_path"+suffix, "the value at a path"+as, takes(j, s).repeated().finds(result, followArguments))
			r.define(name+"_array_elements"+suffix, "the elements of an array"+as,
				takes(j).gives(result.ArrayOf(), listing(jsontext.Array, arrayElements)).asSet(result))
		}
		r.define(Subscript, "", takes(j, s).finds(j, followArguments), takes(j, i).finds(j, followIndex))
		r.define(name+"_object_keys", "the keys of an object", takes(j).gives(s.ArrayOf(), listing(jsontext.Object, objectKeys)).asSet(s))
		r.define(name+"_typeof", "object, array, string, number, boolean or null", takes(j).cuts(func(args arguments, row int) (string, error) {
			return string(jsontext.KindOf(args.json(0, row))), nil
		}).safe())
		r.define(name+"_array_length", "the number of elements", takes(j).gives(i, perRow(intResult(jsonLength))))
	}
}

// jsonField returns the last value with a key. Like the other steps, it returns "" if it finds nothing.
func jsonField(value, key string) (found string) {
	if !strings.HasPrefix(value, "{") {
		return ""
	}
	for quoted, field := range jsontext.Fields(value) {
		if isJSONString(quoted, key) {
			found = field
		}
	}
	return found
}

func countItems(container string) (n int) {
	for range jsontext.Items(container) {
		n++
	}
	return n
}

func jsonElement(value string, index int) string {
	if !strings.HasPrefix(value, "[") {
		return ""
	}
	if index < 0 {
		index += countItems(value)
	}
	for element := range jsontext.Items(value) {
		if index == 0 {
			return element
		}
		index--
	}
	return ""
}

func jsonStep(value, step string) string {
	if strings.HasPrefix(value, "[") {
		if index, isIndex := parseIndex(step); isIndex {
			return jsonElement(value, index)
		}
	}
	return jsonField(value, step)
}

func fieldOf(value string, args arguments, row int) string {
	return jsonField(value, args.text(1, row))
}

// elementOf takes a jsonb scalar for an array of itself, as PostgreSQL does.
func elementOf(value string, args arguments, row int) string {
	index := int(args.int(1, row))
	if args[0].Type == types.JSONB && !isJSONContainer(value) && (index == 0 || index == -1) {
		return value
	}
	return jsonElement(value, index)
}

func followIndex(value string, args arguments, row int) string {
	return jsonStep(value, strconv.FormatInt(args.int(1, row), 10))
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

// finds completes the signature of a function that finds a value, and gives it as JSON or as text.
func (o overload) finds(result types.Type, find func(value string, args arguments, row int) string) overload {
	// Only json can hold a string that is no text.
	o.infallible = result.IsJSON() || o.params[0] == types.JSONB
	return o.gives(result, perRow(func(args arguments, row int, out *vector.Vector) error {
		return setFound(out, row, find(args.json(0, row), args, row))
	}))
}

func setFound(out *vector.Vector, row int, value string) (err error) {
	asText := out.Type.Kind == types.TextKind
	if value == "" || asText && value == "null" {
		out.SetNull(row)
		return nil
	}
	if asText && value[0] == '"' {
		value, err = jsontext.Text(value)
	}
	out.SetString(row, value)
	return err
}

func expectJSON(kind jsontext.Kind, value string) error {
	if jsontext.KindOf(value) != kind {
		return sqlerr.New(sqlerr.InvalidParameterValue, "expected a json %s, found json %s", kind, jsontext.KindOf(value))
	}
	return nil
}

// These choose among the items of a container, by their places.
func arrayElements(int) bool      { return true }
func objectKeys(place int) bool   { return place%2 == 0 }
func objectValues(place int) bool { return place%2 == 1 }

// listing makes the kernel of a function that gives some items of an array or an object.
func listing(kind jsontext.Kind, wanted func(place int) bool) func(*Env) Kernel {
	return perRowWith(func(env *Env) rowFunc {
		return func(args arguments, row int, out *vector.Vector) error {
			value, first, place := args.json(0, row), out.Elems.Len(), 0
			if err := expectJSON(kind, value); err != nil {
				return err
			}
			for item := range jsontext.Items(value) {
				place++
				if !wanted(place - 1) {
					continue
				}
				if err := env.makeElementRoom(out.Elems, 1, len(item)); err != nil {
					return err
				}
				if err := setFound(out.Elems, addRow(out.Elems), item); err != nil {
					return err
				}
			}
			return finishArray(out, row, first)
		}
	})
}

func jsonLength(args arguments, row int) (int64, error) {
	value := args.json(0, row)
	if value[0] != '[' {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "cannot get array length of a non-array")
	}
	return int64(countItems(value)), nil
}
