package function

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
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
		r.define(name+"_insert", "JSON with a value added at a path, or after it if the last argument is true",
			takes(j, path, j).gives(j, rewritingJSON(insertAtPath)), takes(j, path, j, b).gives(j, rewritingJSON(insertAtPath)))
		r.define(name+"_strip_nulls", "JSON without the fields that are null, and without such elements if the last argument is true",
			takes(j).gives(j, writingJSON(stripNulls)), takes(j, b).gives(j, writingJSON(stripNulls)))
		r.define(name+"_pretty", "JSON as indented text", takes(j).gives(s, printing(indentJSON)))
	}
}

// jsonMember is a key, with its quotes, and a value. An array's members have no keys.
type jsonMember struct{ key, value string }

// rewritingJSON is writingJSON for a function that lists members, for which it asks for room.
func rewritingJSON(write appender) func(*Env) Kernel {
	const memberBytes = 96 // with its place in a map
	return writingJSON(func(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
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
	})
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

// pathAction is what a pathChange does at the end of its path.
type pathAction uint8

const (
	deleteValue pathAction = iota
	replaceValue
	replaceOrAdd
	insertBefore
	insertAfter
	// assignValue is SET j[a][b] = value, which also makes what is missing on the way, and fills an array's gaps with null.
	assignValue
)

// pathChange changes a document at one path.
type pathChange struct {
	action   pathAction
	steps    *vector.Vector // the path is its rows from first to end
	first    int
	end      int
	newValue string
}

func deletePath(dst []byte, args arguments, row int) ([]byte, error) {
	return changePath(dst, args, row, deleteValue)
}

func setPath(dst []byte, args arguments, row int) ([]byte, error) {
	if args.intOr(3, row, 1) == 0 {
		return changePath(dst, args, row, replaceValue)
	}
	return changePath(dst, args, row, replaceOrAdd)
}

func insertAtPath(dst []byte, args arguments, row int) ([]byte, error) {
	if args.intOr(3, row, 0) == 0 {
		return changePath(dst, args, row, insertBefore)
	}
	return changePath(dst, args, row, insertAfter)
}

// AssignSubscript returns the function of a document, a path and a value that gives what SET j[a][b] = value stores.
func AssignSubscript(document types.Type) *Scalar {
	assign := func(dst []byte, args arguments, row int) ([]byte, error) {
		return changePath(dst, args, row, assignValue)
	}
	return &Scalar{
		Name: "json_assign", Args: []types.Type{document, types.Text.ArrayOf(), document}, Result: document,
		Strict: true, NewKernel: rewritingJSON(assign),
	}
}

// changePath takes a document, a path and, unless it deletes, a value.
func changePath(dst []byte, args arguments, row int, action pathAction) ([]byte, error) {
	document, c := args.json(0, row), pathChange{action: action, steps: args[1].Elems}
	c.first, c.end = args.bounds(1, row)
	if action != deleteValue {
		c.newValue = args.json(2, row)
	}
	switch {
	case !isJSONContainer(document) && action == deleteValue:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot delete path in scalar")
	case !isJSONContainer(document):
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot set path in scalar")
	case c.end-c.first > jsontext.MaxNormalDepth:
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "a path can have at most %d steps", jsontext.MaxNormalDepth)
	case c.first == c.end, action <= replaceValue && countItems(document) == 0:
		return append(dst, document...), nil
	}
	changed, err := c.apply(document, c.first)
	return append(dst, changed...), err
}

// apply returns a value with the change made at the steps from one on. An empty value is one that is missing.
func (c *pathChange) apply(value string, step int) (_ string, err error) {
	if step == c.end {
		return c.newValue, nil
	}
	if c.steps.IsNull(step) {
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, "path element at position %d is null", step-c.first+1)
	}
	if value == "" {
		value = "{}"
		if _, isIndex := parseIndex(c.steps.BorrowString(step)); isIndex {
			value = "[]"
		}
	}
	var members []jsonMember
	switch {
	case value[0] == '{':
		members, err = c.applyToObject(jsonMembers(value), step)
	case value[0] == '[':
		members, err = c.applyToArray(jsonMembers(value), step)
	case c.action == assignValue:
		return "", errExistingKey.WithDetail("The path assumes key is a composite object, but it is a scalar value.")
	default:
		return value, nil
	}
	return string(appendMembers(nil, members, value[0] == '{')), err
}

var errExistingKey = sqlerr.New(sqlerr.InvalidParameterValue, "cannot replace existing key")

// adds reports whether a member that is missing at a step is made.
func (c *pathChange) adds(step int) bool {
	return c.action == assignValue || c.action >= replaceOrAdd && step == c.end-1
}

func (c *pathChange) inserts(step int) bool {
	return (c.action == insertBefore || c.action == insertAfter) && step == c.end-1
}

func (c *pathChange) applyToObject(members []jsonMember, step int) ([]jsonMember, error) {
	key := c.steps.BorrowString(step)
	place := slices.IndexFunc(members, func(m jsonMember) bool { return isJSONString(m.key, key) })
	switch {
	case place >= 0 && c.inserts(step):
		return nil, errExistingKey.WithHint("Try using the function jsonb_set to replace key value.")
	case place < 0 && !c.adds(step):
		return members, nil
	case place < 0:
		place = len(members)
		members = append(members, jsonMember{key: string(jsontext.Standard.AppendString(nil, []byte(key)))})
	}
	return c.applyToMember(members, place, step)
}

func (c *pathChange) applyToArray(members []jsonMember, step int) ([]jsonMember, error) {
	const longestGap = 1 << 20
	place, isIndex := parseIndex(c.steps.BorrowString(step))
	if !isIndex {
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`,
			step-c.first+1, c.steps.BorrowString(step))
	}
	if place < 0 {
		place += len(members)
	}
	exists := 0 <= place && place < len(members)
	switch {
	case exists && !c.inserts(step):
		return c.applyToMember(members, place, step)
	case !c.adds(step):
		return members, nil
	case exists && c.action == insertAfter:
		place++
	case c.action == assignValue && (place < 0 || place-len(members) > longestGap):
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "path element at position %d is out of range: %s",
			step-c.first+1, c.steps.BorrowString(step))
	case c.action == assignValue:
		members = append(members, slices.Repeat([]jsonMember{{value: "null"}}, place-len(members))...)
	}
	place = min(max(place, 0), len(members))
	return c.applyToMember(slices.Insert(members, place, jsonMember{}), place, step)
}

func (c *pathChange) applyToMember(members []jsonMember, place, step int) (_ []jsonMember, err error) {
	if c.action == deleteValue && step == c.end-1 {
		return slices.Delete(members, place, place+1), nil
	}
	members[place].value, err = c.apply(members[place].value, step+1)
	return members, err
}

// parseIndex reads a step of a path as a place in an array.
func parseIndex(step string) (int, bool) {
	index, err := strconv.ParseInt(strings.TrimLeft(step, jsontext.Spaces), 10, 32)
	return int(index), err == nil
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

func indentJSON(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	const indent = "    "
	depth, previous := 0, ""
	for token := range jsontext.Tokens(args.json(0, row)) {
		closes := token == "]" || token == "}"
		if closes {
			depth--
		}
		if closes || previous == "," || previous == "[" || previous == "{" {
			if err := cmp.Or(env.Reserve(int64(len(dst))), checkRoom(dst, 0)); err != nil {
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
