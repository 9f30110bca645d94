package analyze

import (
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// patternFuncs are the functions that exist only in MEASURES and DEFINE.
var patternFuncs = map[string]bool{
	"prev": true, "next": true, "first": true, "last": true, "classifier": true, "match_number": true, "match_status": true,
}

var (
	errMisplacedSemantics = sqlerr.New(sqlerr.SyntaxError,
		"RUNNING and FINAL are allowed only before FIRST, LAST or an aggregate, in MEASURES or DEFINE")
	errPatternSubquery = sqlerr.New(sqlerr.InvalidColumnReference,
		"a subquery in MEASURES or DEFINE cannot use pattern variables or columns from outside itself").
		WithHint("Compute the value in the pattern's input.")
)

// patternScope is the state of the analysis of one measure or condition.
type patternScope struct {
	*patternVariables
	defining bool
	open     *openCall // the navigation or aggregate whose arguments are being analyzed
}

// openCall finds the one variable that the arguments of a navigation or an aggregate use.
type openCall struct {
	name      string
	aggregate bool
	inOffset  bool
	variable  plan.VariableID
	readsRow  bool // variable has been set
}

// names reports whether a qualifier is a pattern variable.
func (p *patternScope) names(qualifier []ast.Ident) bool {
	if p == nil || len(qualifier) != 1 {
		return false
	}
	_, known := p.ids[variableName(qualifier[0])]
	return known
}

// rowValue returns what reads value from a row of a variable: inside a call, the call's row, and otherwise the last.
func (p *patternScope) rowValue(value plan.Expr, variable plan.VariableID, at ast.Node) plan.Expr {
	open := p.open
	switch {
	case open == nil:
		return &plan.Navigate{Variable: variable, Arg: value}
	case open.inOffset:
		return p.fail(at, open.variableOffset())
	case open.readsRow && open.variable != variable:
		return p.fail(at, sqlerr.New(sqlerr.SyntaxError, "all columns in a call of %s must use the same pattern variable", open.name).
			WithDetail("This one uses %s, and an earlier one %s.", p.describe(variable), p.describe(open.variable)))
	}
	open.variable, open.readsRow = variable, true
	return value
}

func (p *patternScope) describe(variable plan.VariableID) string {
	if variable == plan.Universal {
		return "none, which means every row of the match"
	}
	return `"` + p.spellings[variable] + `"`
}

func (c *openCall) variableOffset() error {
	return sqlerr.New(sqlerr.SyntaxError, "the offset of %s must be a constant", c.name)
}

func (b *binder) patternColumn(ref *ast.ColumnRef) plan.Expr {
	variable := b.qualifyingVariable(ref.Qualifier, ref)
	column, found := b.pick(ref.Name, b.scope.columns, ref)
	if found {
		return b.pattern.rowValue(b.read(column, ref), variable, ref)
	}
	for level := b.outer; level != nil && len(ref.Qualifier) == 0; level = level.outer {
		if matchName(ref.Name, level.scope.columns, columnName) != nil {
			return b.fail(ref, b.outerColumnError())
		}
	}
	err := b.noSuchColumn(ref, b.scope.columns)
	if len(ref.Qualifier) == 0 && b.pattern.names([]ast.Ident{ref.Name}) {
		err = err.WithHint("A pattern variable is no value. Read one of its columns, or count its rows with count(%s.*).", ref.Name.Spelling)
	}
	if matchName(ref.Name, b.pattern.node.Measures, func(m plan.Measure) string { return m.Output.Name }) != nil {
		err = err.WithHint("A measure cannot be read in MEASURES or DEFINE. Repeat its expression.")
	}
	return b.fail(ref, err)
}

func (b *binder) outerColumnError() error {
	return sqlerr.New(sqlerr.InvalidColumnReference, "a column of an outer query cannot be used in %s", b.clause).
		WithHint("Add it to the pattern's input.")
}

// qualifyingVariable returns the variable that qualifies a column or a star.
func (b *binder) qualifyingVariable(qualifier []ast.Ident, at ast.Node) plan.VariableID {
	if len(qualifier) == 0 {
		return plan.Universal
	}
	if !b.pattern.names(qualifier) {
		if len(qualifier) > 1 || b.scope.table(qualifier) != nil {
			b.fail(at, sqlerr.New(sqlerr.SyntaxError, `"%s" cannot qualify a column in %s`, dotted(qualifier), b.clause).
				WithHint("Write the column alone, or after a pattern variable."))
		}
		for level := b.outer; level != nil; level = level.outer {
			if level.scope.table(qualifier) != nil {
				b.fail(at, b.outerColumnError())
			}
		}
	}
	return b.pattern.find(qualifier[0])
}

func (b *binder) patternCall(e *ast.Call) plan.Expr {
	name := e.Func.Name.Name
	b.refuseDecorations(e)
	if e.Semantics != ast.SemanticsUnspecified && name != "first" && name != "last" {
		b.fail(e, errMisplacedSemantics)
	}
	switch name {
	case "classifier":
		return b.classifier(e)
	case "match_number":
		if b.pattern.node.Output == plan.WindowRows {
			b.fail(e, sqlerr.New(sqlerr.WindowingError, "MATCH_NUMBER is not allowed in a window").WithHint("MATCH_RECOGNIZE has it."))
		}
		return b.matchProperty(e, &plan.MatchNumber{})
	case "match_status":
		if b.pattern.defining {
			b.fail(e, sqlerr.New(sqlerr.SyntaxError, "MATCH_STATUS is not allowed in DEFINE").
				WithDetail("The status is known only once the attempt has ended."))
		}
		return b.matchProperty(e, &plan.MatchStatus{})
	}
	return b.navigation(e)
}

func (b *binder) matchProperty(e *ast.Call, property plan.Expr) plan.Expr {
	if len(e.Args) > 0 {
		return b.failf(e, sqlerr.UndefinedFunction, "%s takes no arguments", callName(e))
	}
	if open := b.pattern.open; open != nil && open.inOffset {
		return b.fail(e, open.variableOffset())
	}
	return property
}

func callName(e *ast.Call) string { return strings.ToUpper(e.Func.Name.Name) }

func (b *binder) classifier(e *ast.Call) plan.Expr {
	variable := plan.Universal
	if len(e.Args) > 0 {
		ref, ok := e.Args[0].(*ast.ColumnRef)
		if !ok || len(ref.Qualifier) > 0 || len(e.Args) > 1 {
			return b.failf(e, sqlerr.UndefinedFunction, "CLASSIFIER takes no argument, or one pattern variable")
		}
		variable = b.pattern.find(ref.Name)
	}
	return b.pattern.rowValue(&plan.Classifier{}, variable, e)
}

// openFor begins the arguments of a navigation or an aggregate, and returns nil if the call may not stand here.
func (p *patternScope) openFor(e *ast.Call, name string, isAggregate bool) *openCall {
	switch outer := p.open; {
	case outer == nil:
		p.open = &openCall{name: name, aggregate: isAggregate, variable: plan.Universal}
		return p.open
	case outer.inOffset:
		p.fail(e, outer.variableOffset())
	case outer.aggregate && isAggregate:
		p.fail(e, errNestedAggregate)
	case outer.aggregate || isAggregate:
		p.fail(e, sqlerr.New(sqlerr.SyntaxError, "%s cannot be nested inside %s", name, outer.name).
			WithDetail("Aggregates and navigation cannot contain each other."))
	default:
		p.fail(e, sqlerr.New(sqlerr.SyntaxError, "%s cannot be nested inside %s here", name, outer.name).
			WithHint("The only nesting allowed is FIRST or LAST as the whole first argument of PREV or NEXT."))
	}
	return nil
}

// isFinal reports whether a call reads the whole match where that differs from reading it so far.
func (p *patternScope) isFinal(e *ast.Call) bool {
	if e.Semantics == ast.Final && p.defining {
		p.fail(e, sqlerr.New(sqlerr.SyntaxError, "FINAL is not allowed in DEFINE").WithDetail("A condition sees only the match so far."))
	}
	return e.Semantics == ast.Final
}

func isLogicalNavigation(e ast.Expr) bool {
	call, ok := e.(*ast.Call)
	return ok && call.Func.Schema.IsZero() && (call.Func.Name.Name == "first" || call.Func.Name.Name == "last")
}

// navigation analyzes PREV, NEXT, FIRST or LAST.
func (b *binder) navigation(e *ast.Call) plan.Expr {
	name := callName(e)
	if len(e.Args) < 1 || len(e.Args) > 2 {
		return b.failf(e, sqlerr.UndefinedFunction, "%s takes a value and, optionally, an offset", name)
	}
	logical := isLogicalNavigation(e)
	var inner plan.Expr
	if !logical && isLogicalNavigation(e.Args[0]) && b.pattern.open == nil {
		inner = b.expr(e.Args[0])
	}
	open := b.pattern.openFor(e, name, false)
	if open == nil {
		return null(types.Unknown)
	}
	defer func() { b.pattern.open = nil }()
	node, compound := inner.(*plan.Navigate)
	if !compound {
		arg := b.typed(b.expr(e.Args[0]), e.Args[0])
		if !open.readsRow {
			return b.failf(e.Args[0], sqlerr.SyntaxError, "the argument of %s must contain a column or CLASSIFIER()", name)
		}
		node = &plan.Navigate{Variable: open.variable, First: name == "FIRST", Final: b.pattern.isFinal(e), Arg: arg}
	}
	switch {
	case logical:
		node.Logical = b.offset(e, open, 0)
	case name == "PREV":
		node.Physical = -b.offset(e, open, 1)
	default:
		node.Physical = b.offset(e, open, 1)
	}
	return node
}

// farthestOffset is beyond any partition, and small enough to add to a row's number.
const farthestOffset = 1 << 60

func (b *binder) offset(e *ast.Call, open *openCall, absent int64) int64 {
	if len(e.Args) < 2 {
		return absent
	}
	at := e.Args[1]
	open.inOffset = true
	offset := b.expr(at)
	if !isConstant(offset) {
		b.fail(at, open.variableOffset())
	}
	if !function.CanCast(offset.Type(), types.Int8, function.Implicit) {
		b.failf(at, sqlerr.DatatypeMismatch, "the offset of %s must be an integer, not type %s", open.name, offset.Type().Base())
	}
	value, known := b.evaluate(b.convert(offset, types.Int8, function.Implicit, at), at)
	switch {
	case !known:
		return absent
	case value.Null:
		b.failf(at, sqlerr.NullValueNotAllowed, "the offset of %s must not be null", open.name)
	case value.Lane < 0:
		opposite := map[string]string{"PREV": "NEXT", "NEXT": "PREV", "FIRST": "LAST", "LAST": "FIRST"}[open.name]
		b.fail(at, sqlerr.New(sqlerr.InvalidParameterValue, "the offset of %s must not be negative", open.name).
			WithHint("%s counts in the other direction.", opposite))
	}
	return min(value.Lane, farthestOffset)
}

// matchAggregate analyzes an aggregate over the rows of a variable.
func (b *binder) matchAggregate(e *ast.Call) plan.Expr {
	open := b.pattern.openFor(e, e.Func.Name.Name, true)
	if open == nil {
		return null(types.Unknown)
	}
	defer func() { b.pattern.open = nil }()
	if len(e.Args) == 1 && e.Func.Name.Name == "count" && !e.Distinct {
		if star, ok := e.Args[0].(*ast.Star); ok {
			open.variable, open.readsRow = b.qualifyingVariable(star.Qualifier, star), true
			rows := *e
			rows.Args, e = nil, &rows
		}
	}
	call := b.aggregateCall(e)
	if call == nil {
		return null(types.Unknown)
	}
	return &plan.MatchAggregate{Variable: open.variable, Final: b.pattern.isFinal(e), Call: call}
}
