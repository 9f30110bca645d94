package analyze

import (
	"maps"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

var windowFuncs = map[string]plan.WindowFunc{
	"row_number": plan.RowNumber, "rank": plan.Rank, "dense_rank": plan.DenseRank, "percent_rank": plan.PercentRank,
	"cume_dist": plan.CumeDist, "ntile": plan.Ntile, "lag": plan.Lag, "lead": plan.Lead,
	"first_value": plan.FirstValue, "last_value": plan.LastValue, "nth_value": plan.NthValue,
}

// windowSet collects the windows of one SELECT.
type windowSet struct {
	named   map[string]*window
	stages  []*windowStage
	results []plan.Column
}

// window is an analyzed window specification.
type window struct {
	windowKeys
	frame   plan.Frame
	framed  bool            // the frame was written
	pattern *plan.Recognize // without its input and keys
}

type windowKeys struct {
	partitionBy []plan.Expr
	orderBy     []plan.OrderExpr
}

var defaultFrame = plan.Frame{Unit: plan.Range, End: plan.FrameBound{Kind: plan.CurrentRow}}

func (s *selection) namedWindows(definitions []*ast.NamedWindow) {
	s.windows.named = map[string]*window{}
	for _, definition := range definitions {
		if s.windows.named[definition.Name.Name] != nil {
			s.failf(definition, sqlerr.WindowingError, `window "%s" is already defined`, definition.Name.Name)
		}
		s.windows.named[definition.Name.Name] = s.outputBinder("WINDOW").window(definition.Window)
	}
}

// measuring returns the name of a window that has the measure, if there is one.
func (set *windowSet) measuring(measure ast.Ident) string {
	if set == nil {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(set.named)) {
		pattern := set.named[name].pattern
		if pattern != nil && matchName(measure, mapSlice(pattern.Measures, measureOutput), columnName) != nil {
			return name
		}
	}
	return ""
}

func (b *binder) window(spec *ast.Window) *window {
	w := &window{frame: defaultFrame}
	if !spec.Base.IsZero() {
		base := b.windows.named[spec.Base.Name]
		if base == nil {
			b.fail(spec.Base, sqlerr.New(sqlerr.UndefinedObject, `window "%s" does not exist`, spec.Base.Name).
				Suggest(spec.Base.Name, slices.Sorted(maps.Keys(b.windows.named))))
			return w
		}
		if spec.Reference {
			return base
		}
		b.checkInheritance(spec, base)
		w.windowKeys = base.windowKeys
	}
	inside := *b
	inside.windows, inside.sets, inside.clause = nil, nil, "window definitions"
	keys := inside.windowKeys(spec.PartitionBy, spec.OrderBy)
	w.partitionBy, w.orderBy = slices.Concat(w.partitionBy, keys.partitionBy), slices.Concat(w.orderBy, keys.orderBy)
	w.framed = spec.Frame != nil
	if spec.Recognition != nil {
		w.pattern = inside.patternWindow(spec, w.orderBy)
	} else if w.framed {
		w.frame = inside.frame(spec.Frame, w.orderBy)
	}
	return w
}

func (b *binder) windowKeys(partitionBy []ast.Expr, orderBy []*ast.OrderItem) windowKeys {
	if len(partitionBy) > maxColumns {
		b.fail(partitionBy[maxColumns], errTooManyTargets)
	} else if len(orderBy) > maxColumns {
		b.fail(orderBy[maxColumns], errTooManyTargets)
	}
	return windowKeys{
		partitionBy: mapSlice(fieldsOfRows(partitionBy), func(e ast.Expr) plan.Expr { return b.typed(b.expr(e), e) }),
		orderBy:     b.orderExprs(orderBy),
	}
}

func (a *analyzer) checkInheritance(spec *ast.Window, base *window) {
	name := spec.Base.Name
	switch {
	case spec.PartitionBy != nil:
		a.failf(spec, sqlerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`, name)
	case spec.OrderBy != nil && len(base.orderBy) > 0:
		a.failf(spec, sqlerr.WindowingError, `cannot override ORDER BY clause of window "%s"`, name)
	case base.framed:
		a.fail(spec, sqlerr.New(sqlerr.WindowingError, `cannot copy window "%s" because it has a frame clause`, name).
			WithHint("To use the window as it is, write OVER %s without parentheses.", name))
	}
}

var frameUnitNames = [...]string{ast.Rows: "ROWS", ast.Range: "RANGE", ast.Groups: "GROUPS"}

// frame relies on the units, bounds and exclusions having the same numbers in the syntax tree and in the plan.
func (b *binder) frame(frame *ast.Frame, order []plan.OrderExpr) plan.Frame {
	if frame.Unit == ast.Groups && len(order) == 0 {
		b.failf(frame, sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
	}
	unit := frameUnitNames[frame.Unit]
	inside := b.forClause("window " + unit)
	bound := func(bound ast.FrameBound) plan.FrameBound {
		analyzed := plan.FrameBound{Kind: plan.BoundKind(bound.Kind), Pos: b.pos(bound)}
		switch {
		case bound.Offset == nil:
		case frame.Unit == ast.Range:
			analyzed.Offset = b.rangeOffset(inside.withoutColumns(bound.Offset, unit), order, bound.Offset)
		default:
			analyzed.Offset = b.expect(inside.withoutColumns(bound.Offset, unit), types.Int8, function.Assignment, unit, bound.Offset)
		}
		return analyzed
	}
	return plan.Frame{Unit: plan.FrameUnit(frame.Unit), Start: bound(frame.Start), End: bound(frame.End), Exclude: plan.Exclusion(frame.Exclude)}
}

func (a *analyzer) rangeOffset(offset plan.Expr, order []plan.OrderExpr, at ast.Node) plan.Expr {
	if len(order) != 1 {
		return a.failf(at, sqlerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	}
	order[0].Expr = a.keyFor(order[0].Expr, offset)
	key := order[0].Expr.Type().Base()
	to := key
	switch {
	case key.IsInteger():
		to = types.Int8
	case key.IsFloat():
		to = types.Float8
	case isTemporal(key):
		to = types.Interval
	case key != types.Numeric:
		return a.failf(at, sqlerr.FeatureNotSupported, "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s", key)
	}
	if !function.CanCast(offset.Type(), to, function.Implicit) {
		return a.fail(at, sqlerr.New(sqlerr.FeatureNotSupported,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s and offset type %s", key, offset.Type().Base()).
			WithHint("Cast the offset value to an appropriate type."))
	}
	return a.convert(offset, to, function.Implicit, at)
}

func isTemporal(t types.Type) bool {
	return slices.Contains([]types.Type{types.Date, types.Time, types.Timestamp, types.TimestampTZ, types.Interval}, t.Base())
}

// allowsWindows checks that a window function or a measure may stand here.
func (b *binder) allowsWindows(at ast.Node) bool {
	switch {
	case b.windows != nil && len(b.windows.results) >= maxColumns:
		b.failf(at, sqlerr.TooManyColumns, "a query can have at most %d window function calls", maxColumns)
	case b.windows != nil:
	case b.inAggregate:
		b.failf(at, sqlerr.GroupingError, "aggregate function calls cannot contain window function calls")
	default:
		b.failf(at, sqlerr.WindowingError, "window functions are not allowed in %s", b.clause)
	}
	return b.err == nil
}

func (b *binder) windowCall(e *ast.Call) plan.Expr {
	if !b.allowsWindows(e) {
		return null(types.Unknown)
	}
	name := e.Func.Name.Name
	inside := *b
	inside.windows, inside.sets, inside.clause = nil, nil, "the arguments of a window function"
	call := &plan.WindowCall{Func: plan.WindowAggregate, IgnoreNulls: e.Nulls == ast.IgnoreNulls, Frame: defaultFrame, Pos: b.pos(e)}
	var result types.Type
	if f, ok := windowFuncs[name]; ok {
		call.Func = f
		call.Args, result = inside.windowArguments(f, e)
	} else {
		call.Aggregate = inside.aggregateCall(e)
	}
	if call.Aggregate != nil {
		result = call.Aggregate.Func.Result
	}
	w := b.window(e.Over)
	if b.err != nil {
		return null(types.Unknown)
	}
	readsFrame := call.Func >= plan.FirstValue
	if readsFrame {
		call.Frame = w.frame
	}
	stage := b.windows.stageFor(w, readsFrame)
	if place := slices.IndexFunc(stage.calls, func(other *plan.WindowCall) bool { return sameWindowCall(call, other) }); place >= 0 {
		return stage.calls[place].Output.Ref()
	}
	call.Output = b.column(name, result)
	b.detection.derive(call.Output, pickedOver(call)...)
	stage.calls, b.windows.results = append(stage.calls, call), append(b.windows.results, call.Output)
	return call.Output.Ref()
}

func sameWindowCall(a, b *plan.WindowCall) bool {
	sameBound := func(a, b plan.FrameBound) bool { return a.Kind == b.Kind && plan.SameExpr(a.Offset, b.Offset) }
	return a.Func == b.Func && a.IgnoreNulls == b.IgnoreNulls && slices.EqualFunc(a.Args, b.Args, plan.SameExpr) &&
		(a.Aggregate == nil || plan.SameAggregate(a.Aggregate, b.Aggregate)) &&
		a.Frame.Unit == b.Frame.Unit && a.Frame.Exclude == b.Frame.Exclude &&
		sameBound(a.Frame.Start, b.Frame.Start) && sameBound(a.Frame.End, b.Frame.End)
}

// windowArguments checks the call of a window function that is no aggregate, and fills in its defaults.
func (b *binder) windowArguments(f plan.WindowFunc, e *ast.Call) ([]plan.Expr, types.Type) {
	plain := *e
	plain.Over, plain.Star = nil, e.Star && f > plan.CumeDist
	if f >= plan.Lag {
		plain.Nulls = ast.NullsUnspecified
	}
	if e.Filter != nil || e.Distinct || e.OrderBy != nil {
		b.fail(e, sqlerr.Unsupported("DISTINCT, ORDER BY or FILTER in a window function that is no aggregate"))
	}
	b.refuseDecorations(&plain)
	args := b.operands(e.Args...)
	count := func(place int) plan.Expr {
		if !function.CanCast(args[place].Type(), types.Int8, function.Implicit) {
			return b.fail(e, noSuchOverload(e.Func.Name.Name, args))
		}
		return b.convert(args[place].Expr, types.Int8, function.Implicit, args[place].at)
	}
	switch n := len(args); {
	case f <= plan.DenseRank && n == 0:
		return nil, types.Int8
	case (f == plan.PercentRank || f == plan.CumeDist) && n == 0:
		return nil, types.Float8
	case f == plan.Ntile && n == 1:
		return []plan.Expr{count(0)}, types.Int4
	case (f == plan.Lag || f == plan.Lead) && n >= 1 && n <= 3:
		args = append(args, []operand{{integer(1, types.Int8), e}, {null(args[0].Type()), e}}[n-1:]...)
		if _, err := function.CommonType("", []types.Type{args[0].Type(), args[2].Type()}); err != nil {
			break
		}
		values, common := b.unified("", []operand{args[0], args[2]})
		return []plan.Expr{values[0], count(1), values[1]}, common
	case (f == plan.FirstValue || f == plan.LastValue) && n == 1:
		value := b.typed(args[0].Expr, args[0].at)
		return []plan.Expr{value}, value.Type()
	case f == plan.NthValue && n == 2:
		value := b.typed(args[0].Expr, args[0].at)
		return []plan.Expr{value, count(1)}, value.Type()
	}
	return nil, b.fail(e, noSuchOverload(e.Func.Name.Name, args)).Type()
}

func (b *binder) measureRef(e *ast.MeasureRef) plan.Expr {
	if !b.allowsWindows(e) {
		return null(types.Unknown)
	}
	w := b.window(e.Over)
	var outputs []plan.Column
	if w.pattern != nil {
		outputs = mapSlice(w.pattern.Measures, measureOutput)
	}
	places := matchName(e.Name, outputs, columnName)
	switch {
	case len(places) == 0:
		return b.fail(e, sqlerr.New(sqlerr.UndefinedColumn, `measure "%s" is not defined in the window`, e.Name.Name).
			WithHint("Define it under MEASURES, or write %s() to call a function.", e.Name.Name).
			Suggest(e.Name.Name, mapSlice(outputs, columnName)))
	case len(places) > 1:
		return b.failf(e, sqlerr.AmbiguousColumn, `measure "%s" is defined more than once in the window`, e.Name.Name)
	}
	b.windows.stageFor(w, true)
	if !slices.Contains(b.windows.results, outputs[places[0]]) {
		b.windows.results = append(b.windows.results, outputs[places[0]])
	}
	return outputs[places[0]].Ref()
}
