package function

import (
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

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

func setPathLax(env *Env) rowFunc {
	set := jsonResult(withRoomForMembers(func(dst []byte, args arguments, row int) ([]byte, error) {
		switch treatment := args.textOr(4, row, "use_json_null"); {
		case len(args) > 4 && args[4].IsNull(row):
		case !args[2].IsNull(row), treatment == "use_json_null":
			return setPath(dst, args, row)
		case treatment == "delete_key":
			return deletePath(dst, args, row)
		case treatment == "return_target":
			return append(dst, args.json(0, row)...), nil
		case treatment == "raise_exception":
			return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "JSON value must not be null")
		}
		return nil, sqlerr.New(sqlerr.InvalidParameterValue,
			`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
	}))(env)
	return func(args arguments, row int, out *vector.Vector) error {
		if args[0].IsNull(row) || args[1].IsNull(row) || len(args) > 3 && args[3].IsNull(row) {
			out.SetNull(row)
			return nil
		}
		return set(args, row, out)
	}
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
	document, c := args.json(0, row), pathChange{action: action, steps: args[1].Elems, newValue: "null"}
	c.first, c.end = args.bounds(1, row)
	if action != deleteValue && !args[2].IsNull(row) {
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
