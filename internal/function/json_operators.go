package function

import (
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// defineJSONOperators adds the operators that PostgreSQL has only for jsonb.
func (r registry) defineJSONOperators() {
	j, s, b := types.JSON, types.Text, types.Bool
	contains := func(whole, part int) func(*Env) Kernel {
		return perRow(intResult(func(args arguments, row int) (int64, error) {
			whole, part := jsontext.Trim(args.text(whole, row)), jsontext.Trim(args.text(part, row))
			if whole[0] == '[' && !isJSONContainer(part) {
				part = "[" + part + "]"
			}
			return vector.BoolLane(jsonContains(whole, part)), nil
		}))
	}
	r.define("@>", "", takes(j, j).gives(b, contains(0, 1)).safe())
	r.define("<@", "", takes(j, j).gives(b, contains(1, 0)).safe())
	r.define("?", "whether a JSON object has a key, or an array a string", takes(j, s).gives(b, perRow(intResult(
		func(args arguments, row int) (int64, error) {
			return vector.BoolLane(jsonHas(jsontext.Trim(args.text(0, row)), args.text(1, row))), nil
		}))).safe())
	r.define("?|", "whether JSON has any of some keys", takes(j, s.ArrayOf()).gives(b, perRow(intResult(hasKeys(true)))).safe())
	r.define("?&", "whether JSON has all of some keys", takes(j, s.ArrayOf()).gives(b, perRow(intResult(hasKeys(false)))).safe())
	r.define("||", "", takes(j, j).gives(j, perRow(textResult(concatenateJSON))))
	r.define("-", "", takes(j, s).gives(j, perRow(textResult(withoutKey))), takes(j, types.Int4).gives(j, perRow(textResult(withoutElement))))
}

func isJSONContainer(value string) bool { return value[0] == '{' || value[0] == '[' }

// jsonMember is a key, with its quotes, and a value. An array's members have no keys.
type jsonMember struct{ key, value string }

// jsonMembers lists an array, an object without the earlier of repeated keys, or a scalar as an array of itself.
func jsonMembers(value string) (members []jsonMember) {
	if !isJSONContainer(value) {
		return []jsonMember{{value: value}}
	}
	key := ""
	for token := range jsontext.Items(value) {
		if value[0] == '{' && key == "" {
			key = token
		} else {
			members, key = append(members, jsonMember{key, token}), ""
		}
	}
	if value[0] == '[' {
		return members
	}
	return withDistinctKeys(members)
}

// withDistinctKeys gives each key its first place and its last value.
func withDistinctKeys(members []jsonMember) []jsonMember {
	places, distinct := make(map[string]int, len(members)), members[:0]
	for _, member := range members {
		key := jsontext.Unquote(member.key)
		if place, seen := places[key]; seen {
			distinct[place] = member
		} else {
			places[key], distinct = len(distinct), append(distinct, member)
		}
	}
	return distinct
}

func appendMembers(dst []byte, members []jsonMember, isObject bool) []byte {
	brackets := "[]"
	if isObject {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i, member := range members {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if isObject {
			dst = append(append(dst, member.key...), ": "...)
		}
		dst = append(dst, member.value...)
	}
	return append(dst, brackets[1])
}

func jsonContains(whole, part string) bool {
	kind := jsontext.KindOf(part)
	switch {
	case kind != jsontext.KindOf(whole):
		return false
	case kind == "string":
		return jsontext.Unquote(whole) == jsontext.Unquote(part)
	case kind == "number":
		return sameJSONNumber(whole, part)
	case !isJSONContainer(part):
		return whole == part
	}
	for _, wanted := range jsonMembers(part) {
		found := false
		if kind == "object" {
			field := jsonField(whole, jsontext.Unquote(wanted.key))
			found = field != "" && jsonContains(field, wanted.value)
		} else {
			for element := range jsontext.Items(whole) {
				if found = jsonContains(element, wanted.value); found {
					break
				}
			}
		}
		if !found {
			return false
		}
	}
	return true
}

// sameJSONNumber compares as written the numbers whose exponents are out of all range.
func sameJSONNumber(a, b string) bool {
	if a == b {
		return true
	}
	x, _, errX := apd.NewFromString(a)
	y, _, errY := apd.NewFromString(b)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}

func jsonHas(value, key string) bool {
	if value[0] == '{' {
		return jsonField(value, key) != ""
	}
	if value[0] == '[' {
		for element := range jsontext.Items(value) {
			if isJSONString(element, key) {
				return true
			}
		}
	}
	return isJSONString(value, key)
}

func isJSONString(value, text string) bool { return value[0] == '"' && jsontext.Unquote(value) == text }

// hasKeys stops at the first key whose presence is decisive.
func hasKeys(decisive bool) func(args arguments, row int) (int64, error) {
	return func(args arguments, row int) (int64, error) {
		value, keys := jsontext.Trim(args.text(0, row)), args[1].Elems
		from, to := args.bounds(1, row)
		for i := from; i < to; i++ {
			if !keys.IsNull(i) && jsonHas(value, keys.BorrowString(i)) == decisive {
				return vector.BoolLane(decisive), nil
			}
		}
		return vector.BoolLane(!decisive), nil
	}
}

func concatenateJSON(dst []byte, args arguments, row int) ([]byte, error) {
	left, right := jsontext.Trim(args.text(0, row)), jsontext.Trim(args.text(1, row))
	if left[0] == '{' && right[0] == '{' {
		return appendMembers(dst, withDistinctKeys(append(jsonMembers(left), jsonMembers(right)...)), true), nil
	}
	elements := func(value string) []jsonMember {
		if value[0] == '{' {
			return []jsonMember{{value: value}}
		}
		return jsonMembers(value)
	}
	return appendMembers(dst, append(elements(left), elements(right)...), false), nil
}

func withoutKey(dst []byte, args arguments, row int) ([]byte, error) {
	value, key := jsontext.Trim(args.text(0, row)), args.text(1, row)
	if !isJSONContainer(value) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot delete from scalar")
	}
	isObject := value[0] == '{'
	return appendMembers(dst, slices.DeleteFunc(jsonMembers(value), func(m jsonMember) bool {
		return isObject && isJSONString(m.key, key) || !isObject && isJSONString(m.value, key)
	}), isObject), nil
}

func withoutElement(dst []byte, args arguments, row int) ([]byte, error) {
	value, index := jsontext.Trim(args.text(0, row)), int(args.int(1, row))
	if value[0] != '[' {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot delete from %s using an integer index", jsontext.KindOf(value))
	}
	members := jsonMembers(value)
	if index < 0 {
		index += len(members)
	}
	if 0 <= index && index < len(members) {
		members = slices.Delete(members, index, index+1)
	}
	return appendMembers(dst, members, false), nil
}
