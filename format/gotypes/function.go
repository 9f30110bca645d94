package gotypes

import (
	"cmp"
	"context"
	"reflect"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// goFunction is a function of the program's, and how to call it.
type goFunction struct {
	name         string
	value        reflect.Value
	takesContext bool
	params       []importer
	result       types.Type
}

// Function makes an SQL function of a Go func. That may take a context first, and may return an error last.
func Function(name string, fn any, volatile bool) (*function.Scalar, error) {
	invalid := func(format string, args ...any) error {
		return sqlerr.New(sqlerr.InvalidFunctionDefinition, "Go function %q "+format, append([]any{name}, args...)...)
	}
	f := &goFunction{name: name, value: reflect.ValueOf(fn)}
	if f.value.Kind() != reflect.Func || f.value.IsNil() {
		return nil, invalid("is a %T, not a func that can be called", fn)
	}
	t := f.value.Type()
	switch {
	case t.IsVariadic():
		return nil, invalid("is variadic; take a slice instead")
	case t.NumOut() == 0 || t.NumOut() > 2 || t.NumOut() == 2 && t.Out(1) != reflect.TypeFor[error]():
		return nil, invalid("must return a value, or a value and an error")
	}
	f.result = typeOf(t.Out(0), 0).Base()
	if f.result == types.Unknown {
		return nil, invalid("returns a %s, which has no SQL type", t.Out(0))
	}
	scalar := &function.Scalar{Name: name, Result: f.result, Strict: true, Volatility: function.Stable, External: true, NewKernel: f.newKernel}
	if volatile {
		scalar.Volatility = function.Volatile
	}
	for i := range t.NumIn() {
		if i == 0 && t.In(i) == reflect.TypeFor[context.Context]() {
			f.takesContext = true
			continue
		}
		param, ok := newImporter(t.In(i))
		if !ok {
			return nil, invalid("takes a %s, which no SQL value can become", t.In(i))
		}
		f.params, scalar.Args = append(f.params, param), append(scalar.Args, typeOf(t.In(i), 0).Base())
		scalar.Strict = scalar.Strict && !param.takesNull
	}
	return scalar, nil
}

// rowCall calls the function for one row, and stores its result.
type rowCall func(args []*vector.Vector, row int, out *vector.Vector) error

func (f *goFunction) newKernel(env *function.Env) function.Kernel {
	call := floatCall(f.value.Interface())
	if call == nil {
		call = f.reflectedCall(env)
	}
	return func(args []*vector.Vector, n int, out *vector.Vector) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = sqlerr.New(sqlerr.ExternalRoutineException, "function %s panicked: %v", f.name, cause)
			}
		}()
		out.Resize(n)
		clear(out.Data)
		for row := range n {
			if f.hasUnwantedNull(args, row) {
				out.SetNull(row)
				continue
			}
			err := call(args, row, out)
			// Nothing tells how long a call takes, so the statement may stop after any. That may also be why the call failed.
			if err := cmp.Or(env.Err(), err); err != nil {
				return err
			}
		}
		return nil
	}
}

func (f *goFunction) hasUnwantedNull(args []*vector.Vector, row int) bool {
	for i, arg := range args {
		if arg.IsNull(row) && !f.params[i].takesNull {
			return true
		}
	}
	return false
}

// floatCall spares the cost of reflection, which would be most of that of a distance or a score. It returns nil for other funcs.
func floatCall(fn any) rowCall {
	var compute func(x []*vector.Vector, row int) float64
	switch fn := fn.(type) {
	case func(a float64) float64:
		compute = func(x []*vector.Vector, i int) float64 { return fn(x[0].Floats()[i]) }
	case func(a, b float64) float64:
		compute = func(x []*vector.Vector, i int) float64 { return fn(x[0].Floats()[i], x[1].Floats()[i]) }
	case func(a, b, c float64) float64:
		compute = func(x []*vector.Vector, i int) float64 {
			return fn(x[0].Floats()[i], x[1].Floats()[i], x[2].Floats()[i])
		}
	case func(a, b, c, d float64) float64:
		compute = func(x []*vector.Vector, i int) float64 {
			return fn(x[0].Floats()[i], x[1].Floats()[i], x[2].Floats()[i], x[3].Floats()[i])
		}
	default:
		return nil
	}
	return func(args []*vector.Vector, row int, out *vector.Vector) error {
		out.Floats()[row] = compute(args, row)
		return nil
	}
}

func (f *goFunction) reflectedCall(env *function.Env) rowCall {
	exporter, builder := NewExporter(env.Zone), NewBuilder(f.result, env.Zone)
	in := make([]reflect.Value, f.value.Type().NumIn())
	for i := range in {
		in[i] = reflect.New(f.value.Type().In(i)).Elem()
	}
	values := in
	if f.takesContext {
		in[0].Set(reflect.ValueOf(cmp.Or(env.Context, context.Background())))
		values = in[1:]
	}
	return func(args []*vector.Vector, row int, out *vector.Vector) error {
		for i, param := range f.params {
			if err := param.set(values[i], exporter, args[i], row); err != nil {
				return sqlerr.New(sqlerr.InvalidParameterValue, "argument %d of function %s: %w", i+1, f.name, err)
			}
		}
		results := f.value.Call(in)
		if len(results) == 2 && !results[1].IsNil() {
			return sqlerr.New(sqlerr.ExternalRoutineException, "function %s failed: %w", f.name, results[1].Interface().(error))
		}
		builder.Vector = out
		return builder.Set(row, results[0].Interface())
	}
}
