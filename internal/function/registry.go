package function

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/minidb/minidb/internal/value/types"
)

// The names under which special syntax resolves. No identifier that needs no quotes is spelt so.
const (
	ArrayConstructor = "ARRAY[...]"
	Subscript        = "[i]"   // of an array or JSON, and an index or a key
	Slice            = "[i:j]" // of an array and both bounds
)

// Parameters that stand for many types. Their kinds are none of package types'.
var (
	// anyElement and anyArray take the common type of all the arguments that they stand for.
	anyElement = types.Type{Kind: 255}
	anyArray   = anyElement.ArrayOf()
	// anyType takes an argument as it is, and anyScalar one that is not an array.
	anyType   = types.Type{Kind: 254}
	anyScalar = types.Type{Kind: 253}
)

// overload is one signature of a function or an operator.
type overload struct {
	params   []types.Type
	result   types.Type
	variadic bool // the last parameter takes one or more arguments

	rows       types.Type // for a function that returns a set, the type of its rows
	seesNulls  bool
	infallible bool
	yields     bool // it is chosen only where PostgreSQL has no overload for the call
	volatility Volatility
	newKernel  func(env *Env) Kernel
	// refine, if set, adjusts a call to its exact types and constant arguments.
	refine func(call *Scalar, args []Arg)
}

func takes(params ...types.Type) overload { return overload{params: params} }

// gives completes a signature with its result and its kernel.
func (o overload) gives(result types.Type, newKernel func(env *Env) Kernel) overload {
	o.result, o.newKernel = result, newKernel
	return o
}

func (o overload) repeated() overload  { o.variadic = true; return o }
func (o overload) nonStrict() overload { o.seesNulls = true; return o }
func (o overload) safe() overload      { o.infallible = true; return o }
func (o overload) stable() overload    { o.volatility = Stable; return o }
func (o overload) volatile() overload  { o.volatility = Volatile; return o }

// extension marks an overload that PostgreSQL lacks, so that it never changes what a call of PostgreSQL's means.
func (o overload) extension() overload {
	o.yields = true
	return o
}

// asSet marks a function that returns a set. Its kernel gives an array, whose elements are cast to the rows.
func (o overload) asSet(rows types.Type) overload {
	o.rows = rows
	return o
}

func (o overload) refined(refine func(call *Scalar, args []Arg)) overload {
	o.refine = refine
	return o
}

// family is all the overloads of one name.
type family struct {
	topic, doc string
	overloads  []overload
}

type registry map[string]*family

// define adds overloads under each of the space-separated names. The first description of a name stands.
func (r registry) define(names, doc string, overloads ...overload) {
	for name := range strings.FieldsSeq(names) {
		if r[name] == nil {
			r[name] = &family{doc: doc}
		}
		r[name].overloads = append(r[name].overloads, overloads...)
	}
}

var builtins = sync.OnceValue(func() registry {
	r := registry{}
	for _, topic := range []struct {
		name  string
		parts []func()
	}{
		{"Numbers", []func(){r.defineIntegers, r.defineFloats, r.defineNumerics, r.defineFloatMath, r.defineDegrees, r.defineNumericMath}},
		{"Text", []func(){r.defineText, r.defineFormatting}},
		{"Pattern matching", []func(){r.definePatterns, r.defineRegexCalls, r.definePadded}},
		{"Bytes", []func(){r.defineBytea, r.defineEncodings}},
		{"Dates and times", []func(){r.defineTimeOperators, r.defineTimeFields, r.defineTimeFunctions, r.defineTemplates}},
		{"Arrays", []func(){r.defineArrays}},
		{"JSON", []func(){r.defineJSON, r.defineJSONBuilders, r.defineJSONOperators, r.defineJSONChanges, r.nameJSONOperators}},
		{"Addresses", []func(){r.defineAddresses}},
		{"UUIDs", []func(){r.defineUUIDs}},
		{"Other functions", []func(){r.defineGeneral}},
	} {
		for _, define := range topic.parts {
			define()
		}
		for _, family := range r {
			family.topic = cmp.Or(family.topic, topic.name)
		}
	}
	return r
})

// Exists reports whether a built-in scalar function or operator has the name.
func Exists(name string) bool { return builtins()[name] != nil }

// RowType returns the type of the rows of a function that returns a set, and whether it is one.
// Resolve binds such a function to an array, whose elements the caller casts to that type.
func RowType(name string) (types.Type, bool) {
	if family := builtins()[name]; family != nil {
		return family.overloads[0].rows, family.overloads[0].rows != types.Unknown
	}
	return types.Unknown, false
}

// Names returns the names of the built-in scalar functions, in order. Operators are left out.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(builtins())), isOperator)
}

func isOperator(name string) bool {
	return name == ArrayConstructor || name != "" && strings.ContainsRune("+-*/<>=~!@#%^&|`?[", rune(name[0]))
}

// Entry describes one overload for people.
type Entry struct {
	Name, Args, Result, Doc, Topic string
	Operator                       bool
}

// List describes every built-in overload, in the order of the names.
func List() []Entry {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(builtins())) {
		family := builtins()[name]
		for _, o := range family.overloads {
			args := typeList(o.params)
			if o.variadic {
				args += ", ..."
			}
			result := typeName(o.result)
			if o.rows != types.Unknown {
				result = "setof " + typeName(o.rows)
			}
			entries = append(entries, Entry{name, args, result, family.doc, family.topic, isOperator(name)})
		}
	}
	return entries
}

func typeList(list []types.Type) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = typeName(t)
	}
	return strings.Join(names, ", ")
}

func typeName(t types.Type) string {
	switch t {
	case anyElement:
		return "anyelement"
	case anyArray:
		return "anyarray"
	case anyType:
		return "any"
	case anyScalar:
		return "anynonarray"
	}
	return t.Base().String()
}
