package function

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
)

// defineJSONChanges adds the functions that give a changed copy of a document.
func (r registry) defineJSONChanges() {
	s, path, b := types.Text, types.Text.ArrayOf(), types.Bool
	for _, j := range jsonTypes {
		name := j.String()
		r.define("||", "", takes(j, j).gives(j, rewritingJSON(concatenateJSON)))
		r.define("-", "", takes(j, s).gives(j, rewritingJSON(withoutKeys)), takes(j, path).gives(j, rewritingJSON(withoutKeys)),
			takes(j, types.Int4).gives(j, rewritingJSON(withoutElement)))
		r.define("#-", "JSON without the value at a path", takes(j, path).gives(j, rewritingJSON(deletePath)))
		r.define(name+"_set", "JSON with the value at a path replaced, or added unless the last argument is false",
			takes(j, path, j).gives(j, rewritingJSON(setPath)), takes(j, path, j, b).gives(j, rewritingJSON(setPath)))
		for _, params := range [][]types.Type{{j, path, j}, {j, path, j, b}, {j, path, j, b, s}} {
			r.define(name+"_set_lax", "the same as "+name+"_set, but for a NULL value it does as the last argument says: "+
				"use_json_null, delete_key, return_target or raise_exception", takes(params...).gives(j, everyRow(setPathLax)).nonStrict())
		}
		r.define(name+"_insert", "JSON with a value added at a path, or after it if the last argument is true",
			takes(j, path, j).gives(j, rewritingJSON(insertAtPath)), takes(j, path, j, b).gives(j, rewritingJSON(insertAtPath)))
		r.define(name+"_strip_nulls", "JSON without the fields that are null, and without such elements if the last argument is true",
			takes(j).gives(j, writingJSON(stripNulls)), takes(j, b).gives(j, writingJSON(stripNulls)))
		r.define(name+"_pretty", "JSON as indented text", takes(j).builds(indentJSON))
	}
}

// jsonMember is a key, with its quotes, and a value. An array's members have no keys.
type jsonMember struct{ key, value string }

// rewritingJSON is writingJSON for a function that lists members, for which it asks for room.
func rewritingJSON(write appender) func(*Env) Kernel { return writingJSON(withRoomForMembers(write)) }

func withRoomForMembers(write appender) builder {
	const memberBytes = 96 // with its place in a map
	return func(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
		members := 0
		for _, arg := range args {
			if arg.Type.IsJSON() {
				members += strings.Count(arg.BorrowString(row), ",")
			}
		}
		if err := env.Reserve(int64(members) * memberBytes); err != nil {
			return nil, err
		}
		return write(dst, args, row)
	}
}

// jsonMembers lists an array, an object without the earlier of repeated keys, or a scalar as an array of itself.
func jsonMembers(value string) (members []jsonMember) {
	switch value[0] {
	case '{':
		for key, field := range jsontext.Fields(value) {
			members = append(members, jsonMember{key, field})
		}
		return withDistinctKeys(members)
	case '[':
		for element := range jsontext.Items(value) {
			members = append(members, jsonMember{value: element})
		}
		return members
	}
	return []jsonMember{{value: value}}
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

func concatenateJSON(dst []byte, args arguments, row int) ([]byte, error) {
	left, right := args.json(0, row), args.json(1, row)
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

// withoutKeys takes one key or an array of them. From an array it deletes the strings that equal one.
func withoutKeys(dst []byte, args arguments, row int) ([]byte, error) {
	value, unwanted := args.json(0, row), map[string]bool{}
	if !isJSONContainer(value) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot delete from scalar")
	}
	keys, from, to := args[1], row, row+1
	if keys.Type.Array {
		keys = keys.Elems
		from, to = args.bounds(1, row)
	}
	for i := from; i < to; i++ {
		if !keys.IsNull(i) {
			unwanted[keys.BorrowString(i)] = true
		}
	}
	isObject := value[0] == '{'
	return appendMembers(dst, slices.DeleteFunc(jsonMembers(value), func(m jsonMember) bool {
		if isObject {
			return unwanted[jsontext.Unquote(m.key)]
		}
		return m.value[0] == '"' && unwanted[jsontext.Unquote(m.value)]
	}), isObject), nil
}

func withoutElement(dst []byte, args arguments, row int) ([]byte, error) {
	value, index := args.json(0, row), int(args.int(1, row))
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

func stripNulls(dst []byte, args arguments, row int, _ *Env) ([]byte, error) {
	start, fromArrays := len(dst), args.intOr(1, row, 0) != 0
	item := start // where the latest element or field begins, with the comma before it
	for token := range jsontext.Tokens(args.json(0, row)) {
		isField := len(dst) > start && dst[len(dst)-1] == ':'
		isFirst := len(dst) == start || dst[len(dst)-1] == '[' || dst[len(dst)-1] == '{'
		switch {
		case token == ",":
			continue
		case token == "null" && isField:
			dst = dst[:item]
			continue
		case token == "null" && fromArrays && len(dst) > start:
			continue
		case token != ":" && token != "]" && token != "}" && !isField:
			item = len(dst)
			if !isFirst {
				dst = append(dst, ',')
			}
		}
		dst = append(dst, token...)
	}
	return dst, nil
}

func indentJSON(dst []byte, args arguments, row int, env *Env) (_ []byte, err error) {
	const indent = "    "
	depth, previous := 0, ""
	for token := range jsontext.Tokens(args.json(0, row)) {
		closes := token == "]" || token == "}"
		if closes {
			depth--
		}
		if closes || previous == "," || previous == "[" || previous == "{" {
			dst, err = env.makeRoom(dst, int64(1+depth*len(indent)+len(token)))
			if err != nil {
				return nil, err
			}
			dst = append(dst, '\n')
			for range depth {
				dst = append(dst, indent...)
			}
		}
		dst, previous = append(dst, token...), token
		switch token {
		case ":":
			dst = append(dst, ' ')
		case "[", "{":
			depth++
		}
	}
	return dst, nil
}
