package plan

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Formatter writes expressions as SQL, for people to read. The zero Formatter is ready for use outside a pattern.
type Formatter struct {
	Zone      *time.Location    // for constants; UTC if nil
	Variables []PatternVariable // of the pattern that the expressions belong to
	// Column names a column, and Subquery a subquery's plan. Both are optional.
	Column   func(Column) string
	Subquery func(*Subquery) string
	// Annotate, if set, may return a note, such as its value, for an operand. The note follows it in parentheses,
	// and what lies inside that operand is not annotated.
	Annotate func(Expr) (note string, ok bool)

	qualifier VariableID // of the columns inside a navigation or an aggregate, plus one
	bound     map[ColumnID]string
}

// FormatExpr writes an expression that belongs to no pattern.
func FormatExpr(e Expr) string { return Formatter{}.Expr(e) }

// precedence tells how tightly a piece of text binds.
type precedence uint8

const (
	orLevel precedence = iota
	andLevel
	notLevel
	compareLevel
	operatorLevel
	sumLevel
	productLevel
	prefixLevel
	atomLevel
)

// Expr writes e.
func (f Formatter) Expr(e Expr) string { return f.operand(e, orLevel) }

// operand writes e, in parentheses if it binds less tightly than least.
func (f Formatter) operand(e Expr, least precedence) string {
	note, noted := "", false
	if f.Annotate != nil {
		note, noted = f.Annotate(e)
		if noted {
			f.Annotate, least = nil, prefixLevel
		}
	}
	text, level := f.format(e)
	if level < least {
		text = "(" + text + ")"
	}
	if noted {
		text += " (" + note + ")"
	}
	return text
}

func (f Formatter) list(exprs []Expr, separator string, least precedence) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = f.operand(e, least)
	}
	return strings.Join(texts, separator)
}

func (f Formatter) arguments(exprs []Expr) string { return f.list(exprs, ", ", orLevel) }

func (f Formatter) format(e Expr) (string, precedence) {
	switch e := e.(type) {
	case *Const:
		return f.constant(e.Value)
	case *ColumnRef:
		return f.column(e.Column), atomLevel
	case *Call:
		return f.call(e)
	case *Compare:
		return f.list([]Expr{e.Left, e.Right}, " "+e.Op.String()+" ", operatorLevel), compareLevel
	case *And:
		return f.list(e.Operands, " AND ", andLevel), andLevel
	case *Or:
		return f.list(e.Operands, " OR ", notLevel), orLevel
	case *Not:
		if test, ok := e.Operand.(*IsNull); ok {
			return f.operand(test.Operand, operatorLevel) + " IS NOT NULL", compareLevel
		}
		return "NOT " + f.operand(e.Operand, prefixLevel), notLevel
	case *IsNull:
		return f.operand(e.Operand, operatorLevel) + " IS NULL", compareLevel
	case *Case:
		return f.caseExpr(e), atomLevel
	case *Coalesce:
		return "COALESCE(" + f.arguments(e.Operands) + ")", atomLevel
	case *Let:
		return f.binding(e.Column, abridged(f.operand(e.Value, prefixLevel))).format(e.Body)
	case *InList:
		return f.inList(e), compareLevel
	case *Quantified:
		quantifier := map[bool]string{false: "ANY (", true: "ALL ("}[e.All]
		return f.binding(e.Element, quantifier+f.Expr(e.Array)+")").format(e.Test)
	case *Subquery:
		return f.subquery(e), atomLevel
	}
	return f.patternExpr(e), atomLevel
}

// abridged shortens text that will be repeated, which nesting would otherwise make exponentially long.
func abridged(text string) string {
	const longest = 200
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

func (f Formatter) binding(column Column, text string) Formatter {
	bound := map[ColumnID]string{column.ID: text}
	maps.Copy(bound, f.bound)
	f.bound = bound
	return f
}

func (f Formatter) column(column Column) string {
	if text, ok := f.bound[column.ID]; ok {
		return text
	}
	name := column.Name
	if f.Column != nil {
		name = f.Column(column)
	}
	if f.qualifier > 0 {
		return f.variable() + "." + name
	}
	return name
}

func (f Formatter) constant(value vector.Value) (string, precedence) {
	switch {
	case value.Null:
		return "NULL", atomLevel
	case value.Type.Is(types.BoolKind):
		return strconv.FormatBool(value.Lane != 0), atomLevel
	}
	text := textio.Format(value, cmp.Or(f.Zone, time.UTC))
	if value.Type.IsNumber() && !strings.ContainsAny(text, "NI") {
		return text, prefixLevel
	}
	text = sqltext.QuoteString(text)
	if !value.Type.HoldsText() {
		text += "::" + value.Type.Base().String()
	}
	return text, atomLevel
}

var (
	operatorLevels = map[string]precedence{"+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "%": productLevel}
	operatorWords  = map[string]string{"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE"}
)

// IsCast reports whether the call is a cast.
func (e *Call) IsCast() bool { return e.Func.Name == "cast" }

// IsOperator reports whether the call is written as a prefix or an infix.
func (e *Call) IsOperator() bool { return strings.ContainsAny(e.Func.Name[:1], "+-*/<>=~!@#%^&|?") }

func (f Formatter) call(e *Call) (string, precedence) {
	switch name := e.Func.Name; {
	case e.IsCast() && e.Func.Infallible && e.Type().IsNumber() && e.Args[0].Type().IsNumber():
		// A number that is only widened reads better without the cast.
		return f.operand(e.Args[0], prefixLevel), prefixLevel
	case name == function.TryCastName:
		return "TRY_CAST(" + f.Expr(e.Args[0]) + " AS " + e.Type().String() + ")", atomLevel
	case e.IsCast():
		return f.operand(e.Args[0], atomLevel) + "::" + e.Type().String(), atomLevel
	case name == function.ArrayConstructor:
		return "ARRAY[" + f.arguments(e.Args) + "]", atomLevel
	case name == function.Subscript || name == function.Slice:
		return f.operand(e.Args[0], atomLevel) + "[" + f.list(e.Args[1:], ":", orLevel) + "]", atomLevel
	case !e.IsOperator():
		return name + "(" + f.arguments(e.Args) + ")", atomLevel
	case len(e.Args) == 1:
		return name + f.operand(e.Args[0], atomLevel), prefixLevel
	default:
		level := cmp.Or(operatorLevels[name], operatorLevel)
		if name == "^" {
			return f.list(e.Args, " ^ ", atomLevel), productLevel
		}
		return f.operand(e.Args[0], level) + " " + cmp.Or(operatorWords[name], name) + " " + f.operand(e.Args[1], level+1), level
	}
}

func (f Formatter) caseExpr(e *Case) string {
	var text strings.Builder
	text.WriteString("CASE")
	for _, when := range e.Whens {
		text.WriteString(" WHEN " + f.Expr(when.Condition) + " THEN " + f.Expr(when.Result))
	}
	if constant, ok := e.Else.(*Const); !ok || !constant.Value.Null {
		text.WriteString(" ELSE " + f.Expr(e.Else))
	}
	return text.String() + " END"
}

func (f Formatter) inList(e *InList) string {
	const shown = 20
	items := f.arguments(e.List[:min(len(e.List), shown)])
	if len(e.List) > shown {
		items += fmt.Sprintf(", and %d more", len(e.List)-shown)
	}
	return f.operand(e.Operand, operatorLevel) + " IN (" + items + ")"
}

func (f Formatter) subquery(e *Subquery) string {
	name := "subquery"
	if f.Subquery != nil {
		name = f.Subquery(e)
	}
	switch e.Kind {
	case ExistsSubquery:
		return "EXISTS (" + name + ")"
	case ArraySubquery:
		return "ARRAY(" + name + ")"
	case AnySubquery:
		for _, column := range e.Plan.Columns() {
			f = f.binding(column, "("+name+")."+column.Name)
		}
		return "ANY (" + f.Expr(e.Test) + ")"
	}
	return "(" + name + ")"
}

// Aggregate writes the call of an aggregate.
func (f Formatter) Aggregate(call *AggregateCall) string {
	args, order := call.Args, make([]string, len(call.OrderBy))
	for i, key := range call.OrderBy {
		order[i] = f.Expr(key.Expr) + key.Suffix()
	}
	var inside, after string
	if aggregate.IsWithinGroup(call.Func.Name) {
		args, after = args[:len(args)-len(order)], " WITHIN GROUP (ORDER BY "+strings.Join(order, ", ")+")"
	} else if len(order) > 0 {
		inside = " ORDER BY " + strings.Join(order, ", ")
	}
	inside = f.arguments(args) + inside
	switch {
	case len(call.Args) == 0:
		f.Column = nil
		inside = f.column(Column{Name: "*"})
	case call.Distinct:
		inside = "DISTINCT " + inside
	}
	if call.Filter != nil {
		after += " FILTER (WHERE " + f.Expr(call.Filter) + ")"
	}
	return call.Func.Name + "(" + inside + ")" + after
}

func (f Formatter) variable() string {
	if id := int(f.qualifier) - 1; id < 0 || id >= len(f.Variables) {
		return ""
	}
	return f.Variables[f.qualifier-1].Name
}

func (f Formatter) patternExpr(e Expr) string {
	final := map[bool]string{true: "FINAL "}
	switch e := e.(type) {
	case *Navigate:
		f.qualifier, f.Annotate = e.Variable+1, nil
		text := f.Expr(e.Arg)
		_, isColumn := e.Arg.(*ColumnRef)
		_, isClassifier := e.Arg.(*Classifier)
		if e.First || e.Final || e.Logical > 0 || e.Physical == 0 && !isColumn && !isClassifier {
			text = final[e.Final] + navigation(map[bool]string{true: "FIRST", false: "LAST"}[e.First], text, e.Logical, 0)
		}
		switch {
		case e.Physical < 0:
			return navigation("PREV", text, -e.Physical, 1)
		case e.Physical > 0:
			return navigation("NEXT", text, e.Physical, 1)
		}
		return text
	case *MatchAggregate:
		f.qualifier, f.Annotate = e.Variable+1, nil
		return final[e.Final] + f.Aggregate(e.Call)
	case *Classifier:
		return "CLASSIFIER(" + f.variable() + ")"
	case *MatchNumber:
		return "MATCH_NUMBER()"
	case *MatchStatus:
		return "MATCH_STATUS()"
	}
	return "?"
}

func navigation(name, arg string, offset, absent int64) string {
	if offset == absent {
		return name + "(" + arg + ")"
	}
	return fmt.Sprintf("%s(%s, %d)", name, arg, offset)
}
