package eval

import (
	"errors"
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

var errZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")

// scalar returns a strict function of one bigint.
func scalar(result types.Type, f func(int64) (vector.Value, error)) *function.Scalar {
	kernel := func(args []*vector.Vector, n int, out *vector.Vector) error {
		out.Reset()
		for row := range n {
			value, err := vector.Null(result), error(nil)
			if !args[0].IsNull(row) {
				value, err = f(args[0].Data[row])
			}
			if err = errors.Join(err, out.AppendValue(value)); err != nil {
				return err
			}
		}
		return nil
	}
	return &function.Scalar{Args: []types.Type{types.Int8}, Result: result, NewKernel: func(*function.Env) function.Kernel { return kernel }}
}

var (
	sixOver = scalar(types.Int8, func(n int64) (vector.Value, error) {
		if n == 0 {
			return vector.IntValue(0), errZero
		}
		return vector.IntValue(6 / n), nil
	})
	spell = scalar(types.Text, func(n int64) (vector.Value, error) { return vector.TextValue(strconv.Itoa(int(n))), nil })
	upTo  = scalar(types.Int8.ArrayOf(), func(n int64) (vector.Value, error) {
		elems := []vector.Value{vector.IntValue(1), vector.IntValue(2), vector.Null(types.Int8), vector.IntValue(4)}
		return vector.Value{Type: types.Int8.ArrayOf(), Elems: elems[:n&3]}, nil
	})
)

// generator makes random expressions over bigint columns.
type generator struct {
	*rand.Rand
	columns []plan.Column
	lastID  plan.ColumnID
}

func (g *generator) integer() vector.Value {
	if g.IntN(8) == 0 {
		return vector.Null(types.Int8)
	}
	return vector.IntValue(g.Int64N(7))
}

func (g *generator) list(t types.Type, depth, most int) []plan.Expr {
	exprs := make([]plan.Expr, 1+g.IntN(most))
	for i := range exprs {
		exprs[i] = g.expr(t, depth)
	}
	return exprs
}

func (g *generator) newColumn() plan.Column {
	g.lastID++
	return plan.Column{ID: g.lastID, Type: types.Int8}
}

func (g *generator) expr(t types.Type, depth int) plan.Expr {
	switch depth--; {
	case depth > 0 && g.IntN(4) == 0:
		e := &plan.Case{Else: g.expr(t, depth), Result: t}
		for _, result := range g.list(t, depth, 2) {
			e.Whens = append(e.Whens, plan.When{Condition: g.expr(types.Bool, depth), Result: result})
		}
		return e
	case depth > 0 && g.IntN(6) == 0:
		return &plan.Coalesce{Operands: g.list(t, depth, 3), Result: t}
	case depth > 0 && g.IntN(8) == 0:
		e := &plan.Let{Column: g.newColumn(), Value: g.expr(types.Int8, depth)}
		g.columns = append(g.columns, e.Column)
		e.Body, g.columns = g.expr(t, depth), g.columns[:len(g.columns)-1:len(g.columns)-1]
		return e
	case t == types.Bool:
		return g.condition(depth)
	case t == types.Text:
		return &plan.Call{Func: spell, Args: g.list(types.Int8, depth, 1)}
	case depth > 0 && g.IntN(4) == 0:
		return &plan.Call{Func: sixOver, Args: g.list(t, depth, 1)}
	case g.IntN(3) == 0:
		return &plan.Const{Value: g.integer()}
	}
	return g.columns[g.IntN(len(g.columns))].Ref()
}

func (g *generator) condition(depth int) plan.Expr {
	operand := []types.Type{types.Int8, types.Int8, types.Text}[g.IntN(3)]
	switch choice := g.IntN(8); {
	case depth <= 0 || choice < 2:
		return &plan.Compare{Op: compare.Op(g.IntN(8)), Left: g.expr(operand, depth), Right: g.expr(operand, depth)}
	case choice == 2:
		return &plan.And{Operands: g.list(types.Bool, depth, 3)}
	case choice == 3:
		return &plan.Or{Operands: g.list(types.Bool, depth, 3)}
	case choice == 4:
		return &plan.Not{Operand: g.expr(types.Bool, depth)}
	case choice == 5:
		return &plan.IsNull{Operand: g.expr(operand, depth)}
	case choice == 6:
		return &plan.InList{Operand: g.expr(types.Int8, depth), List: g.list(types.Int8, 0, 24)}
	}
	e := &plan.Quantified{All: g.IntN(2) == 0, Array: &plan.Call{Func: upTo, Args: g.list(types.Int8, depth, 1)}, Element: g.newColumn()}
	if g.IntN(2) == 0 {
		array, _ := interpret(&plan.Call{Func: upTo, Args: []plan.Expr{&plan.Const{Value: g.integer()}}}, nil)
		e.Array = &plan.Const{Value: array}
	}
	e.Test = &plan.Compare{Op: compare.Op(g.IntN(3)), Left: g.expr(types.Int8, 0), Right: e.Element.Ref()}
	return e
}

type row map[plan.ColumnID]vector.Value

func (r row) with(column plan.Column, value vector.Value) row {
	extended := maps.Clone(r)
	extended[column.ID] = value
	return extended
}

func asVector(value vector.Value) *vector.Vector {
	v, _ := value.Vector()
	return v
}

// interpret is the definition of an expression's value, one row at a time.
func interpret(e plan.Expr, r row) (vector.Value, error) {
	switch e := e.(type) {
	case *plan.Const:
		return e.Value, nil
	case *plan.ColumnRef:
		return r[e.Column.ID], nil
	case *plan.And:
		return interpretJunction(e.Operands, r, 0)
	case *plan.Or:
		return interpretJunction(e.Operands, r, 1)
	case *plan.Case:
		for _, when := range e.Whens {
			if test, err := interpret(when.Condition, r); err != nil {
				return test, err
			} else if !test.Null && test.Lane == 1 {
				return interpret(when.Result, r)
			}
		}
		return interpret(e.Else, r)
	}
	operands := plan.Operands(e)
	first, err := interpret(operands[0], r)
	if err != nil {
		return first, err
	}
	return interpretRest(e, first, r)
}

// interpretRest finishes an expression whose first operand is known.
func interpretRest(e plan.Expr, first vector.Value, r row) (vector.Value, error) {
	var tests []plan.Expr
	switch e := e.(type) {
	case *plan.Call:
		out := vector.New(e.Type())
		if err := e.Func.NewKernel(nil)([]*vector.Vector{asVector(first)}, 1, out); err != nil {
			return first, err
		}
		return out.Value(0), nil
	case *plan.Compare:
		second, err := interpret(e.Right, r)
		if err != nil {
			return second, err
		}
		return compareValues(e.Op, asVector(first), 0, asVector(second), 0), nil
	case *plan.Not:
		first.Lane ^= vector.BoolLane(!first.Null)
	case *plan.IsNull:
		return vector.BoolValue(first.Null), nil
	case *plan.Let:
		return interpret(e.Body, r.with(e.Column, first))
	case *plan.Coalesce:
		if first.Null && len(e.Operands) > 1 {
			return interpret(&plan.Coalesce{Operands: e.Operands[1:]}, r)
		}
	case *plan.InList:
		for _, item := range e.List {
			tests = append(tests, &plan.Compare{Left: &plan.Const{Value: first}, Right: item})
		}
		return interpretJunction(tests, r, 1)
	case *plan.Quantified:
		if first.Null {
			return vector.Null(types.Bool), nil
		}
		for _, elem := range first.Elems {
			tests = append(tests, &plan.Let{Column: e.Element, Value: &plan.Const{Value: elem}, Body: e.Test})
		}
		return interpretJunction(tests, r, vector.BoolLane(!e.All))
	}
	return first, nil
}

func interpretJunction(operands []plan.Expr, r row, decisive int64) (vector.Value, error) {
	result := vector.BoolValue(decisive == 0)
	for _, operand := range operands {
		value, err := interpret(operand, r)
		if err != nil || !value.Null && value.Lane == decisive {
			return value, err
		}
		if value.Null {
			result = value
		}
	}
	return result, nil
}

// A batch must fail if one of its rows does, and otherwise give each row's value.
func TestBatchesAgreeWithRowByRow(t *testing.T) {
	for seed := range uint64(1500) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		columns := []plan.Column{g.newColumn(), g.newColumn(), g.newColumn()}
		g.columns = columns
		e, env := g.expr([]types.Type{types.Int8, types.Bool, types.Text}[seed%3], 5), newEnv()
		if seed%4 == 0 {
			env.Disabled = shortcut.All()
		}
		compiled, err := Compile(e, columns, env)
		require.NoError(t, err)
		for _, rows := range []int{70, 1, 0, 20} {
			batch, mayFail := vector.NewBatch([]types.Type{types.Int8, types.Int8, types.Int8}), g.IntN(4) == 0
			var want []vector.Value
			var wantErr error
			for range rows {
				r := row{1: g.integer(), 2: g.integer(), 3: g.integer()}
				value, err := interpret(e, r)
				if err != nil && !mayFail {
					continue
				}
				want, wantErr, batch.Len = append(want, value), errors.Join(wantErr, err), batch.Len+1
				for i, column := range batch.Cols {
					require.NoError(t, column.AppendValue(r[columns[i].ID]))
				}
			}
			got, err := compiled.Eval(batch)
			if wantErr != nil {
				require.ErrorContains(t, err, errZero.Message, "seed %d", seed)
				continue
			}
			require.NoError(t, err, "seed %d", seed)
			var have []vector.Value
			for i := range got.Len() {
				have = append(have, got.Value(i))
			}
			require.Equal(t, want, have, "seed %d", seed)
		}
	}
}

func TestConstantReadsOuterRows(t *testing.T) {
	column, env := plan.Column{ID: 9, Name: "x", Type: types.Int8}, newEnv()
	call := &plan.Call{Func: sixOver, Args: []plan.Expr{column.Ref()}, Pos: 12}
	_, err := Constant(call, env)
	require.ErrorContains(t, err, `column "x" (9) is not in scope`)

	outermost := &Bindings{Columns: []plan.Column{column}, Values: []vector.Value{vector.IntValue(2)}}
	env.Outer = &Bindings{Outer: outermost}
	value, err := Constant(call, env)
	require.NoError(t, err)
	require.Equal(t, vector.IntValue(3), value)

	outermost.Values[0] = vector.IntValue(0)
	_, err = Constant(call, env)
	require.Equal(t, errZero.At(12), err)
}
