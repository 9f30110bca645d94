package function

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Arg is what is known of an argument before the call runs.
type Arg struct {
	Type  types.Type
	Const *vector.Value // its value, if it is a constant
}

// Resolve binds a call of a function or an operator by PostgreSQL's rules. An operator with one argument is a prefix.
// The caller casts each argument to its type in Args, in the Explicit context.
// Extra holds more functions to choose from, such as those that act on a session.
func Resolve(name string, args []Arg, extra ...*Scalar) (*Scalar, error) {
	given := make([]types.Type, len(args))
	for i, arg := range args {
		given[i] = arg.Type
	}
	overloads := overloadsOf(name, extra)
	if len(overloads) == 0 && !isOperator(name) {
		known := Names()
		for _, s := range extra {
			known = append(known, s.Name)
		}
		return nil, noSuchCall(name, given).Suggest(name, known)
	}
	if construct, unifies := unifyingConstructs[name]; unifies && len(given) > 0 {
		common, err := CommonType(construct, given)
		if err != nil {
			return nil, err
		}
		if name == ArrayConstructor && common.Array {
			return nil, sqlerr.Unsupported("a multidimensional array")
		}
	}
	chosen, err := chooseOverload(name, overloads, given)
	if err == nil && chosen.yields {
		standard := slices.DeleteFunc(slices.Clone(overloads), func(o overload) bool { return o.yields })
		if preferred, err := chooseOverload(name, standard, given); err == nil {
			chosen = preferred
		}
	}
	if err != nil {
		return nil, err
	}
	return chosen.bind(name, args, given)
}

func chooseOverload(name string, overloads []overload, given []types.Type) (overload, error) {
	candidates := make([][]types.Type, len(overloads))
	for i, o := range overloads {
		candidates[i] = o.paramsFor(len(given))
	}
	chosen, err := Choose(name, candidates, given)
	if err != nil {
		return overload{}, err
	}
	return overloads[chosen], nil
}

// unifyingConstructs are syntax rather than functions, so a mismatch of types is reported as CASE reports it.
var unifyingConstructs = map[string]string{ArrayConstructor: "ARRAY", "greatest": "GREATEST", "least": "LEAST"}

func overloadsOf(name string, extra []*Scalar) []overload {
	var overloads []overload
	if family := builtins()[name]; family != nil {
		overloads = slices.Clip(family.overloads)
	}
	for _, s := range extra {
		if s.Name == name {
			overloads = append(overloads, overload{
				params: s.Args, result: s.Result, seesNulls: !s.Strict, infallible: s.Infallible,
				volatility: s.Volatility, newKernel: s.NewKernel,
			})
		}
	}
	return overloads
}

// paramsFor returns the parameters for a call with n arguments, with a variadic one repeated.
func (o overload) paramsFor(n int) []types.Type {
	if !o.variadic || n <= len(o.params) {
		return o.params
	}
	return slices.Concat(o.params, slices.Repeat(o.params[len(o.params)-1:], n-len(o.params)))
}

func (o overload) bind(name string, args []Arg, given []types.Type) (*Scalar, error) {
	params := o.paramsFor(len(args))
	element, _ := elementType(params, given)
	if element.Kind == types.UnknownKind {
		if slices.Contains(params, anyArray) && !slices.Contains(params, anyElement) {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
		}
		element = types.Text
	}
	concrete := func(param, arg types.Type) types.Type {
		switch {
		case param == anyElement:
			return element
		case param == anyArray:
			return element.ArrayOf()
		case (param == anyType || param == anyScalar) && arg.Kind == types.UnknownKind:
			return types.Text
		case param == anyType || param == anyScalar || param == arg.Base() && !arg.HasSeconds():
			return arg
		}
		return param
	}
	call := &Scalar{
		Name: name, Args: make([]types.Type, len(args)), Result: concrete(o.result, types.Unknown),
		Strict: !o.seesNulls, Infallible: o.infallible, Volatility: o.volatility, NewKernel: o.newKernel,
	}
	for i, param := range params {
		call.Args[i] = concrete(param, given[i])
	}
	if o.refine != nil {
		o.refine(call, args)
	}
	return call, nil
}

// elementType returns what anyElement stands for in a call, which is Unknown if no argument tells.
func elementType(params, args []types.Type) (element types.Type, consistent bool) {
	var elements []types.Type
	for i, param := range params {
		switch arg := args[i]; {
		case arg.Kind == types.UnknownKind && param.Kind == anyElement.Kind:
			elements = append(elements, types.Unknown)
		case param == anyArray && !arg.Array, param == anyElement && arg.Array && slices.Contains(params, anyArray):
			return types.Unknown, false
		case param == anyArray:
			elements = append(elements, arg.Elem())
		case param == anyElement:
			elements = append(elements, arg)
		}
	}
	if !slices.ContainsFunc(elements, func(t types.Type) bool { return t != types.Unknown }) {
		return types.Unknown, true
	}
	element, err := CommonType("", elements)
	return element, err == nil
}

// Choose returns the index of the list of parameters that PostgreSQL would pick for the arguments.
func Choose(name string, candidates [][]types.Type, args []types.Type) (int, error) {
	c := choice{candidates: candidates, args: args}
	for i, params := range candidates {
		if accepts(params, args) {
			c.left = append(c.left, i)
		}
	}
	if len(c.left) == 0 {
		return 0, noSuchCall(name, args)
	}
	if isOperator(name) && len(args) == 2 {
		c.preferLikeOperands()
	}
	c.keepBest(func(param, arg types.Type) bool { return param == arg.Base() })
	c.keepBest(func(param, arg types.Type) bool {
		return param == arg.Base() || isPreferred(param) && categoryOf(param) == categoryOf(arg)
	})
	c.resolveUnknowns()
	c.assumeOneType()
	if len(c.left) > 1 {
		return 0, ambiguousCall(name, args)
	}
	return c.left[0], nil
}

func accepts(params, args []types.Type) bool {
	if len(params) != len(args) {
		return false
	}
	for i, param := range params {
		switch param {
		case anyElement, anyArray, anyType:
		case anyScalar:
			if args[i].Array {
				return false
			}
		default:
			if !CanCast(args[i], param, Implicit) {
				return false
			}
		}
	}
	_, consistent := elementType(params, args)
	return consistent
}

// choice narrows down the candidates that accept a call. No step leaves none.
type choice struct {
	candidates [][]types.Type
	args       []types.Type
	left       []int
}

func (c *choice) keep(test func(params []types.Type) bool) {
	kept := slices.DeleteFunc(slices.Clone(c.left), func(i int) bool { return !test(c.candidates[i]) })
	if len(kept) > 0 {
		c.left = kept
	}
}

// preferLikeOperands takes an unknown operand to be of the other's type, if an operator has just those types.
func (c *choice) preferLikeOperands() {
	for i, arg := range c.args {
		if other := c.args[1-i].Base(); arg.Kind == types.UnknownKind {
			c.keep(func(params []types.Type) bool { return params[0] == other && params[1] == other })
		}
	}
}

// keepBest keeps the candidates with the most typed arguments that match.
func (c *choice) keepBest(matches func(param, arg types.Type) bool) {
	score := func(params []types.Type) (n int) {
		for i, arg := range c.args {
			if arg.Kind != types.UnknownKind && matches(params[i], arg) {
				n++
			}
		}
		return n
	}
	best := 0
	for _, i := range c.left {
		best = max(best, score(c.candidates[i]))
	}
	c.keep(func(params []types.Type) bool { return score(params) == best })
}

// resolveUnknowns gives each unknown argument the string category if a candidate takes it,
// or else the category that all agree on, and within it the preferred type.
func (c *choice) resolveUnknowns() {
	var tests []func(params []types.Type) bool
	for position, arg := range c.args {
		if arg.Kind != types.UnknownKind {
			continue
		}
		chosen, agreed := categoryOf(c.candidates[c.left[0]][position]), true
		for _, i := range c.left {
			category := categoryOf(c.candidates[i][position])
			if category == types.StringCategory {
				chosen, agreed = category, true
				break
			}
			agreed = agreed && category == chosen
		}
		if !agreed {
			return
		}
		preferred := slices.ContainsFunc(c.left, func(i int) bool {
			param := c.candidates[i][position]
			return categoryOf(param) == chosen && isPreferred(param)
		})
		tests = append(tests, func(params []types.Type) bool {
			return categoryOf(params[position]) == chosen && (!preferred || isPreferred(params[position]))
		})
	}
	c.keep(func(params []types.Type) bool {
		return !slices.ContainsFunc(tests, func(test func([]types.Type) bool) bool { return !test(params) })
	})
}

// assumeOneType takes the unknown arguments to be of the type of the others, if those have one.
func (c *choice) assumeOneType() {
	known := types.Unknown
	for _, arg := range c.args {
		if arg.Kind == types.UnknownKind {
			continue
		}
		if known != types.Unknown && known != arg.Base() {
			return
		}
		known = arg.Base()
	}
	assumed := slices.Repeat([]types.Type{known}, len(c.args))
	c.keep(func(params []types.Type) bool { return accepts(params, assumed) })
}

func operatorText(op string, args []types.Type) string {
	if len(args) == 2 {
		return typeName(args[0]) + " " + op + " " + typeName(args[1])
	}
	return op + " " + typeList(args)
}

func noSuchCall(name string, args []types.Type) *sqlerr.Error {
	const hint = "No %s matches the given name and argument types. You might need to add explicit type casts."
	switch {
	case name == ArrayConstructor:
		return sqlerr.New(sqlerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	case (name == Subscript || name == Slice) && args[0].Array:
		return sqlerr.New(sqlerr.DatatypeMismatch, "array subscript must have type integer")
	case (name == Subscript || name == Slice) && args[0].IsJSON():
		return sqlerr.New(sqlerr.DatatypeMismatch, "a subscript of JSON must be one integer or text")
	case lacksForJSON(name, args):
		return sqlerr.Unsupported("a JSON path").WithHint("Take a field with -> or ->>, or test containment with @>.")
	case name == "@@":
		return sqlerr.Unsupported("text search").WithHint("Use ILIKE or a regular expression.")
	case name == Subscript || name == Slice:
		return sqlerr.New(sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", typeName(args[0]))
	case isOperator(name):
		return sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", operatorText(name, args)).WithHint(hint, "operator")
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "function %s(%s) does not exist", name, typeList(args)).WithHint(hint, "function")
}

func ambiguousCall(name string, args []types.Type) *sqlerr.Error {
	const hint = "Could not choose a best candidate %s. You might need to add explicit type casts."
	if isOperator(name) {
		return sqlerr.New(sqlerr.AmbiguousFunction, "operator is not unique: %s", operatorText(name, args)).WithHint(hint, "operator")
	}
	return sqlerr.New(sqlerr.AmbiguousFunction, "function %s(%s) is not unique", name, typeList(args)).WithHint(hint, "function")
}

// Call applies s to one row of values, which have the types in Args.
func (s *Scalar) Call(env *Env, values ...vector.Value) (vector.Value, error) {
	args := make([]*vector.Vector, len(values))
	for i, x := range values {
		var err error
		args[i], err = x.Vector()
		if err != nil {
			return vector.Value{}, err
		}
	}
	out := vector.New(s.Result)
	if err := s.NewKernel(env)(args, 1, out); err != nil {
		return vector.Value{}, err
	}
	return out.Value(0), nil
}
