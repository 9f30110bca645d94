package function

import (
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// defineJSONBuilders adds the functions that make JSON of SQL values.
func (r registry) defineJSONBuilders() {
	texts := types.Text.ArrayOf()
	for _, j := range jsonTypes {
		name := j.String()
		r.define("to_"+name, "a value or a whole row as JSON", takes(anyType).gives(j, writingJSON(toJSON)).stable())
		for _, signature := range []overload{takes(), takes(anyType).repeated()} {
			r.define(name+"_build_array", "an array of the arguments",
				signature.gives(j, everyRow(jsonResult(buildArray))).nonStrict().stable())
			r.define(name+"_build_object", "an object of alternating keys and values",
				signature.gives(j, everyRow(jsonResult(buildObject))).nonStrict().stable())
		}
		r.define(name+"_object", "an object of an array of alternating keys and values, or of an array of each",
			takes(texts).gives(j, writingJSON(objectOfTexts)), takes(texts, texts).gives(j, writingJSON(objectOfTexts)))
	}
	j, b := types.JSON, types.Bool
	r.define("array_to_json", "an array as JSON, with each element on a line if the last argument is true",
		takes(anyArray).gives(j, writingJSON(toJSON)).stable(), takes(anyArray, b).gives(j, writingJSON(toJSONOnLines)).stable())
	r.define("row_to_json", "a whole row as JSON, with each field on a line if the last argument is true",
		takes(j).gives(j, stateless(relabel)).safe(), takes(j, b).gives(j, writingJSON(toJSONOnLines)))
}

func writingJSON(write builder) func(*Env) Kernel { return perRowWith(jsonResult(write)) }

// jsonResult adapts a function that appends JSON in any spelling, to give json or jsonb, whichever the call does.
func jsonResult(write builder) func(*Env) rowFunc {
	return func(env *Env) rowFunc {
		return func(args arguments, row int, out *vector.Vector) error {
			from := len(out.Bytes)
			extended, err := write(out.Bytes, args, row, env)
			if err != nil {
				return err
			}
			out.Bytes = extended
			return FinishJSON(out, row, from, env)
		}
	}
}

// FinishJSON gives a row of json or jsonb the JSON that was appended to Bytes since it was from bytes long.
func FinishJSON(out *vector.Vector, row, from int, env *Env) error {
	end := len(out.Bytes)
	if err := env.Reserve(int64(2*end - from)); err != nil {
		return err
	}
	written := unsafe.String(&out.Bytes[from], end-from)
	if out.Type.Kind == types.JSONKind {
		if err := jsontext.CheckDepth(written); err != nil {
			return err
		}
		return out.FinishText(row, from)
	}
	both, err := jsontext.AppendNormal(out.Bytes, written)
	if err != nil {
		return err
	}
	out.Bytes = slices.Delete(both, from, end)
	return out.FinishText(row, from)
}

func toJSON(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	return textio.StandardJSON.Append(dst, args[0], row, env.Zone), nil
}

func toJSONOnLines(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	value := jsontext.Trim(string(textio.StandardJSON.Append(nil, args[0], row, env.Zone)))
	if args.int(1, row) == 0 || !isJSONContainer(value) {
		return append(dst, value...), nil
	}
	dst = append(dst, value[0])
	place := 0
	for item := range jsontext.Items(value) {
		switch {
		case value[0] == '{' && objectValues(place):
			dst = append(dst, ':')
		case place > 0:
			dst = append(dst, ",\n "...)
		}
		dst = append(dst, item...)
		place++
	}
	return append(dst, value[len(value)-1]), nil
}

func buildArray(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	dst = append(dst, '[')
	for i, arg := range args {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = textio.StandardJSON.Append(dst, arg, row, env.Zone)
	}
	return append(dst, ']'), nil
}

func buildObject(dst []byte, args arguments, row int, env *Env) (_ []byte, err error) {
	if len(args)%2 != 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "argument list must have even number of elements")
	}
	dst = append(dst, '{')
	for i := 0; i < len(args); i += 2 {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst, err = AppendJSONKey(dst, args[i], row, env.Zone)
		if err != nil {
			return nil, err
		}
		dst = textio.StandardJSON.Append(dst, args[i+1], row, env.Zone)
	}
	return append(dst, '}'), nil
}

// AppendJSONKey appends a value as an object's key, and a colon.
func AppendJSONKey(dst []byte, keys *vector.Vector, row int, zone *time.Location) ([]byte, error) {
	switch {
	case keys.IsNull(row):
		return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "null value not allowed for object key")
	case keys.Type.Array || keys.Type.IsJSON() && isJSONContainer(jsontext.Trim(keys.BorrowString(row))):
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "key value must be scalar, not array, composite, or json")
	}
	start := len(dst)
	dst = textio.StandardJSON.Append(dst, keys, row, zone)
	if dst[start] != '"' {
		dst = textio.StandardJSON.QuoteTail(dst, start)
	}
	return append(dst, " : "...), nil
}

func objectOfTexts(dst []byte, args arguments, row int, _ *Env) (_ []byte, err error) {
	first, end := args.bounds(0, row)
	keys, values, stride, toValue := args[0].Elems, args[0].Elems, 2, 1
	matched := (end-first)%2 == 0
	if len(args) == 2 {
		firstValue, endValue := args.bounds(1, row)
		values, stride, toValue = args[1].Elems, 1, firstValue-first
		matched = endValue-firstValue == end-first
	}
	if !matched {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "there must be as many keys as values")
	}
	dst = append(dst, '{')
	for key := first; key < end; key += stride {
		if key > first {
			dst = append(dst, ", "...)
		}
		dst, err = AppendJSONKey(dst, keys, key, nil)
		if err != nil {
			return nil, err
		}
		dst = textio.StandardJSON.Append(dst, values, key+toValue, nil)
	}
	return append(dst, '}'), nil
}

// RowAsJSON returns the function that makes an object of a row. Its arguments are each field's name and then its value.
func RowAsJSON(args []types.Type) *Scalar {
	return &Scalar{Name: "row_to_json", Args: args, Result: types.JSON, Volatility: Stable, NewKernel: everyRow(jsonResult(buildRow))}
}

func buildRow(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	dst = append(dst, '{')
	for i, arg := range args {
		if i > 0 {
			dst = append(dst, ",:"[i%2])
		}
		dst = textio.StandardJSON.Append(dst, arg, row, env.Zone)
	}
	return append(dst, '}'), nil
}

// TakesRows reports whether the function or aggregate with a name takes a whole row, which it is given as an object.
func TakesRows(name string) bool {
	return slices.Contains([]string{
		"to_json", "row_to_json", "array_to_json", "json_build_array", "json_build_object", "json_agg", "json_object_agg",
	}, strings.Replace(name, "jsonb", "json", 1))
}

// normalizeJSON casts json to jsonb.
func normalizeJSON(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	document := args.text(0, row)
	dst, err := env.makeRoom(dst, int64(min(len(document), jsontext.MaxNormalBytes)))
	if err != nil {
		return nil, err
	}
	return jsontext.AppendNormal(dst, document)
}
