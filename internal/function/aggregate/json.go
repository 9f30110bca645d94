package aggregate

import (
	"cmp"
	"time"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func defineJSON(all map[string]definition) {
	for _, j := range []types.Type{types.JSON, types.JSONB} {
		name := j.String()
		all[name+"_agg"] = definition{
			params: "any, or a whole row", result: name, doc: "an array of the values, NULLs included",
			overloads: each(anyType), bind: bindJSON(j),
		}
		all[name+"_object_agg"] = definition{
			params: "key any, value any", result: name, doc: "an object of the keys and values",
			overloads: [][]types.Type{{anyType, anyType}}, bind: bindJSON(j),
		}
	}
}

func bindJSON(result types.Type) func(*Function) error {
	return func(f *Function) error {
		f.Result, f.required, f.OrderSensitive, f.method = result, nil, true, listing{args: f.Args}
		f.newCompute = func(env *function.Env) computeLists { return jsonLists{f, env}.compute }
		return nil
	}
}

// jsonLists makes an array of one argument, or an object of two.
type jsonLists struct {
	f   *Function
	env *function.Env
}

func (j jsonLists) compute(args []*vector.Vector, spans Spans, out *vector.Vector) error {
	// The spacing is PostgreSQL's.
	opening, separator, closing := "[", ", ", "]"
	isObject := len(j.f.Args) == 2
	if isObject {
		opening, closing = "{ ", " }"
	}
	values := args[len(j.f.Args)-1]
	onOwnLines := !isObject && (j.f.OfRows || values.Type.Array)
	out.Resize(len(spans.Starts))
	for i, start := range spans.Starts {
		if spans.Ends[i] <= start {
			out.SetNull(i)
			continue
		}
		from := len(out.Bytes)
		out.Bytes = append(out.Bytes, opening...)
		for row := int(start); row < int(spans.Ends[i]); row++ {
			if row > int(start) {
				out.Bytes = append(out.Bytes, separator...)
			}
			if row > int(start) && onOwnLines && !values.IsNull(row) {
				out.Bytes = append(out.Bytes, "\n "...)
			}
			if err := j.appendMember(out, args, row); err != nil {
				return err
			}
		}
		out.Bytes = append(out.Bytes, closing...)
		if err := function.FinishJSON(out, i, from, j.env); err != nil {
			return err
		}
	}
	return nil
}

func (j jsonLists) appendMember(out *vector.Vector, args []*vector.Vector, row int) (err error) {
	const rowsBetweenChecks = 1024
	var zone *time.Location
	if j.env != nil {
		zone = j.env.Zone
	}
	if len(j.f.Args) == 2 {
		out.Bytes, err = function.AppendJSONKey(out.Bytes, args[0], row, zone)
		if err != nil {
			return err
		}
	}
	out.Bytes = textio.StandardJSON.Append(out.Bytes, args[len(j.f.Args)-1], row, zone)
	if row%rowsBetweenChecks != 0 {
		return nil
	}
	return cmp.Or(j.env.Err(), j.env.Reserve(int64(len(out.Bytes))))
}
