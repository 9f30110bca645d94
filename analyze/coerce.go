package analyze

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

const castHint = "You will need to rewrite or cast the expression."

var errNestedArray = sqlerr.Unsupported("an array of more than one dimension")

// parameter stands for $n in a statement that is only described. Such a plan is never run.
type parameter struct {
	number int
	of     types.Type
}

func (p *parameter) Type() types.Type { return p.of }

func (a *analyzer) param(p *ast.Param) plan.Expr {
	known := len(a.Params)
	if a.describing {
		known = maxParams
	}
	if p.Number < 1 || p.Number > known || a.storedAt != 0 {
		return a.failf(p, sqlerr.UndefinedParameter, "there is no parameter $%d", p.Number)
	}
	if !a.describing {
		return &plan.Const{Value: a.Params[p.Number-1]}
	}
	for len(a.paramTypes) < p.Number {
		a.paramTypes = append(a.paramTypes, types.Unknown)
	}
	return &parameter{number: p.Number, of: a.paramTypes[p.Number-1]}
}

func (a *analyzer) literal(l *ast.Literal) plan.Expr {
	switch l.Kind {
	case ast.NullLiteral:
		return null(types.Unknown)
	case ast.BoolLiteral:
		return boolean(l.Text == "true")
	case ast.StringLiteral:
		return a.stringLiteral(l)
	case ast.IntegerLiteral:
		if n, err := strconv.ParseInt(l.Text, 10, 64); err == nil {
			if n == int64(int32(n)) {
				return integer(n, types.Int4)
			}
			return integer(n, types.Int8)
		}
	}
	value, err := textio.Parse(l.Text, types.Numeric, nil)
	// A literal such as 1e100 is beyond numeric's 38 digits, and is surely meant as a float.
	if (err != nil || a.wasFloat(value)) && strings.ContainsAny(l.Text, "eE") {
		value, err = textio.Parse(l.Text, types.Float8, nil)
	}
	if err != nil {
		return a.fail(l, err)
	}
	return &plan.Const{Value: value}
}

type castKey struct {
	from, to types.Type
	context  function.CastContext
}

// convert casts e to a type. A constant is cast at once, and a literal that does not fit is an error here.
func (a *analyzer) convert(e plan.Expr, to types.Type, context function.CastContext, at ast.Node) plan.Expr {
	if to.Kind == types.DateKind {
		e = onOwnClock(e)
	}
	from := e.Type()
	if from == to {
		return e
	}
	if p, ok := e.(*parameter); ok && from == types.Unknown {
		if a.paramTypes[p.number-1] == types.Unknown {
			a.paramTypes[p.number-1] = to.Base()
		}
		return a.convert(&parameter{number: p.number, of: a.paramTypes[p.number-1]}, to, context, at)
	}
	if constant, ok := e.(*plan.Const); ok && constant.Value.IsRaw() {
		value, err := textio.ReadRaw(constant.Value, to)
		if err != nil {
			return a.fail(at, err)
		}
		return a.convert(&plan.Const{Value: value}, to, context, at)
	}
	key := castKey{from, to, context}
	cast := a.casts[key]
	if cast == nil {
		var err error
		cast, err = function.Cast(from, to, context)
		if err != nil {
			a.fail(at, err)
			return null(to)
		}
		a.casts[key] = cast
	}
	if constant, ok := e.(*plan.Const); ok {
		value, err := a.castValue(constant.Value, cast)
		if err == nil {
			a.pin(constant, value)
			return &plan.Const{Value: value}
		}
		if from == types.Unknown {
			a.fail(at, err)
		}
	}
	return &plan.Call{Func: cast, Args: []plan.Expr{e}, Pos: a.pos(at)}
}

// castValue spares the commonest casts of a long VALUES list the making of a kernel.
func (a *analyzer) castValue(x vector.Value, cast *function.Scalar) (vector.Value, error) {
	to := cast.Result
	switch {
	case x.Null:
		return vector.Null(to), nil
	case x.Type.IsInteger() && to == types.Int8, x.Type == types.Unknown && to.TakesAnyText():
		x.Type = to
		return x, nil
	case x.Type == types.Unknown && to == types.Numeric:
		return textio.Parse(x.Text, to, nil)
	}
	return cast.Call(a.Env, x)
}

// typed gives a literal that nothing else has typed the type text.
func (a *analyzer) typed(e plan.Expr, at ast.Node) plan.Expr {
	if e.Type() == types.Unknown {
		return a.convert(e, types.Text, function.Implicit, at)
	}
	return e
}

// expect casts the argument of a construct, such as WHERE or LIMIT, to the type that it must have.
func (a *analyzer) expect(e plan.Expr, to types.Type, context function.CastContext, construct string, at ast.Node) plan.Expr {
	e = a.suitedTo(e, to, context, at)
	if !function.CanCast(e.Type(), to, context) {
		a.failf(at, sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, to, e.Type().Base())
		return null(to)
	}
	return a.convert(e, to, context, at)
}

func (b *binder) condition(e ast.Expr, construct string) plan.Expr {
	return b.expect(b.expr(e), types.Bool, function.Assignment, construct, e)
}

// predicate is condition for a clause that asks only whether it is true, so that NULL and false are alike.
func (b *binder) predicate(e ast.Expr, construct string) plan.Expr {
	b.tested = conjunctsOf(e)
	return b.condition(e, construct)
}

func conjunctsOf(e ast.Expr) []ast.Expr {
	and, ok := e.(*ast.Logic)
	if !ok || and.Op != ast.And {
		return []ast.Expr{e}
	}
	return slices.Concat(mapSlice(and.Operands, conjunctsOf)...)
}

// assign casts a value to be stored in a column.
func (a *analyzer) assign(e plan.Expr, column types.Field, at ast.Node) plan.Expr {
	e = a.suitedTo(e, column.Type, function.Assignment, at)
	if !function.CanCast(e.Type(), column.Type, function.Assignment) {
		return a.fail(at, sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" is of type %s but expression is of type %s`,
			column.Name, column.Type.Base(), e.Type().Base()).WithHint(castHint))
	}
	return a.convert(e, column.Type, function.Assignment, at)
}

// unify casts exprs, in place, to the one type of a construct such as CASE. The position of each is at(i).
func (a *analyzer) unify(construct string, exprs []plan.Expr, at func(i int) ast.Node) types.Type {
	meetDates(exprs)
	a.suitEachOther(construct, exprs, at)
	list := typesOf(exprs)
	common, err := function.CommonType(construct, list)
	if err != nil {
		culprit := sort.Search(len(list)-1, func(i int) bool {
			_, err := function.CommonType(construct, list[:i+1])
			return err != nil
		})
		a.fail(at(culprit), err)
		return types.Text
	}
	for i, e := range exprs {
		exprs[i] = a.convert(e, common, function.Implicit, at(i))
	}
	return common
}

func (b *binder) cast(e *ast.Cast) plan.Expr {
	switch {
	case e.Try:
		return b.tryCast(e)
	case namesObject(e.Type):
		return b.objectCast(e, b.operands(e.Operand))
	case e.Type.FirstField != "" && e.Type.ArrayDims == 0:
		return b.qualifiedInterval(e)
	}
	to, err := TypeIn(b.Catalog, e.Type)
	if err != nil {
		return b.fail(e, err)
	}
	to = b.typeMeant(to)
	switch operand := e.Operand.(type) {
	case *ast.Cast:
		if namesObject(operand.Type) {
			return b.convert(b.objectAs(operand, to), to, function.Explicit, e)
		}
	case *ast.Array:
		if to.Array {
			return b.convert(b.array(operand, to.Elem()), to, function.Explicit, e)
		}
	case *ast.Literal:
		if operand.Kind == ast.StringLiteral {
			return b.convert(b.literal(operand), to, function.Explicit, operand)
		}
	}
	value := b.convert(b.expr(e.Operand), to, function.Explicit, e)
	b.detection.declare(value)
	return value
}

// sortKey types a value that rows are ordered by.
func (a *analyzer) sortKey(e plan.Expr, at ast.Node) plan.Expr {
	a.refuseDoubtful(operand{e, at})
	return a.typed(e, at)
}
