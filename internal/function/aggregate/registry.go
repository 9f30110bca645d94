package aggregate

import (
	"maps"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// definition is all the overloads of one name.
type definition struct {
	params, result, doc string // for people
	withinGroup         bool
	// overloads lists the parameters. types.Unknown stands for any type.
	overloads [][]types.Type
	// bind completes a function whose Args are set. Its Result starts as the first of them, and all are required.
	bind func(f *Function) error
}

var (
	anyType    = types.Unknown
	integers   = []types.Type{types.Int2, types.Int4, types.Int8}
	numbers    = []types.Type{types.Int2, types.Int4, types.Int8, types.Numeric, types.Float4, types.Float8}
	summable   = append(slices.Clip(numbers), types.Interval)
	floatPair  = [][]types.Type{{types.Float8, types.Float8}}
	joinable   = [][]types.Type{{types.Text, types.Text}, {types.Bytea, types.Bytea}}
	fractions  = types.Float8.ArrayOf()
	registered = definitions()
)

// each returns an overload of one parameter for each type.
func each(list ...types.Type) [][]types.Type { return slices.Collect(slices.Chunk(list, 1)) }

func definitions() map[string]definition {
	pair := [][]types.Type{{anyType, anyType}}
	all := map[string]definition{
		"count":      {"* or any", "bigint", "the number of rows, or of values that are not NULL", false, [][]types.Type{{}, {anyType}}, bindCount},
		"regr_count": {"y, x double precision", "bigint", "the number of rows where neither is NULL", false, floatPair, bindPairCount},
		"avg":        {"number or interval", "numeric, double precision or interval", "the mean", false, each(summable...), bindSum(true)},
		"min":        {"any", "the same", "the least value", false, each(anyType), bindExtreme(least)},
		"max":        {"any", "the same", "the greatest value", false, each(anyType), bindExtreme(greatest)},
		"bool_and":   {"boolean", "boolean", "whether all are true", false, each(types.Bool), bindExtreme(least)},
		"every":      {"boolean", "boolean", "whether all are true", false, each(types.Bool), bindExtreme(least)},
		"bool_or":    {"boolean", "boolean", "whether any is true", false, each(types.Bool), bindExtreme(greatest)},
		"bit_and":    {"integer", "the same", "the bits set in all", false, each(integers...), bindBitwise(bitwiseFold{flip: math.MaxUint64})},
		"bit_or":     {"integer", "the same", "the bits set in any", false, each(integers...), bindBitwise(bitwiseFold{})},
		"bit_xor":    {"integer", "the same", "the bits set in an odd number", false, each(integers...), bindBitwise(bitwiseFold{exclusive: true})},
		"any_value":  {"any", "the same", "the first value that is not NULL", false, each(anyType), bindPick(earliest)},
		"min_by":     {"value any, key any", "that of value", "the value in the first row with the least key", false, pair, bindPick(least)},
		"max_by":     {"value any, key any", "that of value", "the value in the first row with the greatest key", false, pair, bindPick(greatest)},
		"array_agg":  {"any", "an array", "the values, NULLs included", false, each(anyType), bindArrayAgg},
		"string_agg": {"value, delimiter: text or bytea", "the same", "the values joined", false, joinable, bindStringAgg},
		"mode":       {"", "that of the key", "the first of the most frequent keys of WITHIN GROUP", true, each(anyType), bindMode},
		"sum": {
			"number or interval", "bigint for integer, numeric for bigint, else the same", "the sum",
			false, each(summable...), bindSum(false),
		},
		"percentile_disc": {
			"fraction double precision, or an array", "that of the key, or an array",
			"the first key of WITHIN GROUP at or past the fraction", true,
			[][]types.Type{{types.Float8, anyType}, {fractions, anyType}}, bindPercentile(false),
		},
		"percentile_cont": {
			"fraction double precision, or an array", "double precision or interval, or an array",
			"the key of WITHIN GROUP at the fraction, interpolated", true,
			[][]types.Type{{types.Float8, types.Float8}, {types.Float8, types.Interval}, {fractions, types.Float8}, {fractions, types.Interval}},
			bindPercentile(true),
		},
	}
	all["median"] = definition{
		"number, time or interval", "numeric for an integer, timestamp for a date, else the same",
		"the middle value, or the mean of the middle two",
		false, each(halvable...), bindMedian,
	}
	for name, s := range map[string]spread{
		"var_pop": {}, "var_samp": {sample: true}, "variance": {sample: true},
		"stddev_pop": {root: true}, "stddev_samp": {sample: true, root: true}, "stddev": {sample: true, root: true},
	} {
		all[name] = definition{"number", "numeric, or double precision for floats", s.doc(), false, each(numbers...), s.bind}
	}
	for _, r := range regressions {
		all[r.name] = definition{"y, x double precision", "double precision", r.doc, false, floatPair, r.statistic.bind}
	}
	defineJSON(all)
	return all
}

// Exists reports whether an aggregate has the name.
func Exists(name string) bool { return registered[name].bind != nil }

// IsWithinGroup reports whether the aggregate of that name takes its last argument from WITHIN GROUP.
func IsWithinGroup(name string) bool { return registered[name].withinGroup }

// Names returns the names of the aggregates, in order.
func Names() []string { return slices.Sorted(maps.Keys(registered)) }

// List describes the aggregates, in the order of their names.
func List() []function.Entry {
	var entries []function.Entry
	for _, name := range Names() {
		d := registered[name]
		entries = append(entries, function.Entry{Name: name, Args: d.params, Result: d.result, Doc: d.doc})
	}
	return entries
}

// Resolve binds a call by PostgreSQL's rules. The caller casts each argument to its type in Args.
func Resolve(name string, args []types.Type) (*Function, error) {
	d := registered[name]
	var candidates [][]types.Type
	for _, params := range d.overloads {
		if len(params) == len(args) {
			candidates = append(candidates, instantiate(params, args))
		}
	}
	chosen, err := function.Choose(name, candidates, args)
	if err != nil {
		return nil, err
	}
	f := &Function{Name: name, Args: candidates[chosen], WithinGroup: d.withinGroup}
	for i, arg := range args {
		if arg.Base() == f.Args[i].Base() {
			f.Args[i] = arg
		}
		f.required, f.Result = append(f.required, i), f.Args[0]
	}
	if err := d.bind(f); err != nil {
		return nil, err
	}
	return f, nil
}

// instantiate gives the parameters that take any type those of the arguments.
func instantiate(params, args []types.Type) []types.Type {
	params = slices.Clone(params)
	for i, arg := range args {
		switch {
		case params[i] != anyType:
		case arg == types.Unknown:
			params[i] = types.Text
		default:
			params[i] = arg.Base()
		}
	}
	return params
}

func bindCount(f *Function) error {
	f.Result, f.method = types.Int8, counting{folding[int64]{countFold{}}}
	return nil
}

func bindPairCount(f *Function) error {
	f.Result, f.method = types.Int8, folding[int64]{countFold{}}
	return nil
}

// unconstrained returns the numeric type that prints with the decimals of t.
func unconstrained(t types.Type) types.Type {
	return types.Type{Kind: types.NumericKind, Scale: t.Scale}
}

func bindSum(average bool) func(*Function) error {
	return func(f *Function) error {
		switch arg := f.Args[0]; {
		case arg.Is(types.IntervalKind):
			f.method = folding[intervalSum]{intervalSumFold{average: average}}
		case arg.IsFloat():
			if average {
				f.Result = types.Float8
			}
			f.OrderSensitive, f.method = true, folding[floatSum]{floatSumFold{average: average, single: f.Result == types.Float4}}
		default:
			f.Result, f.method = unconstrained(arg), folding[exactSum]{exactSumFold{average: average}}
			if !average && (arg == types.Int2 || arg == types.Int4) {
				f.Result = types.Int8
			}
		}
		return nil
	}
}

func (s spread) bind(f *Function) error {
	if f.Args[0].IsFloat() {
		return statistic(s.ofMoments).bind(f)
	}
	f.Result, f.method = unconstrained(f.Args[0]), folding[exactMoments]{exactSpreadFold{s}}
	return nil
}

func (s spread) doc() string {
	of, what := "the population ", "variance"
	if s.sample {
		of = "the sample "
	}
	if s.root {
		what = "standard deviation"
	}
	return of + what
}

func (s statistic) bind(f *Function) error {
	f.Result, f.OrderSensitive, f.method = types.Float8, true, folding[moments]{momentsFold{s}}
	return nil
}

func bindExtreme(sense preference) func(*Function) error {
	return func(f *Function) error {
		f.ignoresDuplicates, f.method = true, picking{args: f.Args, sense: sense}
		if arg := f.Args[0]; arg.OrdersAsInteger() || arg.IsFloat() {
			f.method = folding[laneState]{newExtremeFold(sense == least, arg.IsFloat())}
		}
		if f.Result.IsVarchar() && !f.Result.Array { // PostgreSQL has min and max only for text
			f.Result = types.Text
		}
		return nil
	}
}

func bindBitwise(fold bitwiseFold) func(*Function) error {
	return func(f *Function) error {
		f.ignoresDuplicates, f.method = !fold.exclusive, folding[laneState]{fold}
		return nil
	}
}

func bindPick(sense preference) func(*Function) error {
	return func(f *Function) error {
		f.required, f.ignoresDuplicates, f.OrderSensitive = f.required[len(f.Args)-1:], true, true
		f.method = picking{args: f.Args, sense: sense}
		return nil
	}
}

var errNestedArray = sqlerr.Unsupported("an array of more than one dimension")

func bindArrayAgg(f *Function) error {
	if f.Args[0].Array {
		return errNestedArray
	}
	f.Result, f.required, f.OrderSensitive, f.method = f.Args[0].ArrayOf(), nil, true, listing{f.Args, arrayAgg}
	return nil
}

func bindStringAgg(f *Function) error {
	f.Result, f.required, f.OrderSensitive, f.method = f.Args[0].Base(), f.required[:1], true, listing{f.Args, stringAgg}
	return nil
}

func bindMode(f *Function) error {
	f.method = listing{f.Args, mode}
	return nil
}

func bindPercentile(continuous bool) func(*Function) error {
	return func(f *Function) error {
		computation := &percentile{}
		switch {
		case continuous && f.Args[1].IsFloat():
			computation.interpolate = interpolateFloats
		case continuous:
			computation.interpolate = interpolateIntervals
		}
		f.Result, f.required, f.method = f.Args[1], f.required[1:], listing{f.Args, computation.ofSorted}
		f.percentile = computation
		if f.Args[0].Array {
			if f.Result.Array {
				return errNestedArray
			}
			f.Result = f.Result.ArrayOf()
		}
		return nil
	}
}
