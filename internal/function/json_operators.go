package function

import (
	"bytes"
	"cmp"

	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// defineJSONOperators adds the tests that PostgreSQL has only for jsonb.
func (r registry) defineJSONOperators() {
	s, b := types.Text, types.Bool
	for _, j := range jsonTypes {
		r.define("@>", "", takes(j, j).gives(b, containing(0, 1)).safe())
		r.define("<@", "", takes(j, j).gives(b, containing(1, 0)).safe())
		r.define("?", "whether a JSON object has a key, or an array a string", takes(j, s).gives(b, perRow(intResult(
			func(args arguments, row int) (int64, error) {
				return vector.BoolLane(jsonHas(args.json(0, row), args.text(1, row))), nil
			}))).safe())
		r.define("?|", "whether JSON has any of some keys", takes(j, s.ArrayOf()).gives(b, hasKeys(true)).safe())
		r.define("?&", "whether JSON has all of some keys", takes(j, s.ArrayOf()).gives(b, hasKeys(false)).safe())
	}
}

// nameJSONOperators adds the functions behind the operators, for clients that take a question mark for a parameter.
func (r registry) nameJSONOperators() {
	for name, operator := range map[string]string{
		"jsonb_contains": "@>", "jsonb_contained": "<@", "jsonb_exists": "?", "jsonb_exists_any": "?|", "jsonb_exists_all": "?&",
		"jsonb_concat": "||", "jsonb_delete": "-", "jsonb_delete_path": "#-",
	} {
		for _, o := range r[operator].overloads {
			if o.params[0] == types.JSONB {
				r.define(name, "the operator "+operator, o)
			}
		}
	}
}

func isJSONContainer(value string) bool { return value[0] == '{' || value[0] == '[' }

func containing(wholeArg, partArg int) func(*Env) Kernel {
	return perRowWith(func(env *Env) rowFunc {
		c := &jsonSearch{watch: watch{env: env}}
		return intResult(func(args arguments, row int) (int64, error) {
			whole, part := args.json(wholeArg, row), args.json(partArg, row)
			search := c.contains
			if whole[0] == '[' && !isJSONContainer(part) {
				search = c.hasElement
			}
			found := search(whole, part)
			return vector.BoolLane(found), c.err
		})
	})
}

// jsonSearch tests whether one document contains another.
type jsonSearch struct {
	watch watch // the search can take quadratic time
	err   error
	keys  []byte
}

// allows notes that so many bytes are to be scanned, and reports whether to go on.
func (c *jsonSearch) allows(bytes int) bool {
	c.err = cmp.Or(c.err, c.watch.spend(bytes))
	return c.err == nil
}

func (c *jsonSearch) contains(whole, part string) bool {
	kind := jsontext.KindOf(part)
	switch {
	case kind != jsontext.KindOf(whole) || !c.allows(len(whole)):
		return false
	case kind == jsontext.Object:
		for key, wanted := range jsontext.Fields(part) {
			name := jsontext.Unquote(key)
			field := jsonField(whole, name)
			found := field != "" && c.contains(field, wanted)
			// A key that json repeats counts only with its last value.
			if !c.allows(len(whole)) || !found && jsonField(part, name) == wanted {
				return false
			}
		}
		return true
	case kind == jsontext.Array:
		for wanted := range jsontext.Items(part) {
			if !c.hasElement(whole, wanted) {
				return false
			}
		}
		return true
	case whole == part:
		return true
	case kind == jsontext.String:
		return jsontext.Unquote(whole) == jsontext.Unquote(part)
	}
	first := jsontext.AppendKey(c.keys[:0], []byte(whole))
	c.keys = jsontext.AppendKey(first, []byte(part))
	return bytes.Equal(c.keys[:len(first)], c.keys[len(first):])
}

func (c *jsonSearch) hasElement(array, wanted string) bool {
	if !c.allows(len(array)) {
		return false
	}
	for element := range jsontext.Items(array) {
		if c.contains(element, wanted) {
			return true
		}
	}
	return false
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
func hasKeys(decisive bool) func(*Env) Kernel {
	return perRowWith(func(env *Env) rowFunc {
		w := watch{env: env}
		return intResult(func(args arguments, row int) (int64, error) {
			value, keys := args.json(0, row), args[1].Elems
			from, to := args.bounds(1, row)
			for i := from; i < to; i++ {
				if err := w.spend(len(value)); err != nil {
					return 0, err
				}
				if !keys.IsNull(i) && jsonHas(value, keys.BorrowString(i)) == decisive {
					return vector.BoolLane(decisive), nil
				}
			}
			return vector.BoolLane(!decisive), nil
		})
	})
}
