// Package condition tests the conditions of DEFINE. It is not supported API.
//
// A conjunct that reads only the row and its neighbours is computed for a whole block, as a bitmap (bitmaps.go).
// The others read the match so far, which a History keeps (history.go). It answers the matcher's questions about many rows
// at once from their formulas (bind.go), and leaves to the ordinary evaluator what those cannot tell (evaluator.go).
package condition

import (
	"iter"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/operand"
)

var (
	bitmapShortcut  = shortcut.Register("pattern_bitmaps")
	formulaShortcut = shortcut.Register("pattern_formulas")
	indexShortcut   = shortcut.Register("pattern_indexes")
)

// Conditions is a compiled DEFINE clause. It never changes, so workers share it.
type Conditions struct {
	query     *operand.Query
	variables []definition
	// Specs tells the matcher what each variable depends on, and Labelled whether any reads the labels of earlier rows.
	Specs    []rpr.VariableSpec
	Labelled bool

	rowReads operand.Lowering // of the row-local conjuncts and the sources
	sources  formula.Sources
	lowered  []plan.Expr       // the sources, by rowReads; nil for one that no formula reads in the end
	compared []formula.Column  // those that are seen in the views Order and Identity
	keyed    []operand.Operand // what is read of the history; a place here gives the bit in Specs
}

// definition is one variable's condition, split by what its conjuncts read.
type definition struct {
	// rowLocal joins the conjuncts that read only the row and its fixed neighbours. It is lowered by Conditions.rowReads.
	rowLocal plan.Expr
	// historic is the other conjuncts, and test their form.
	historic  []plan.Expr
	test      formula.Test
	conjuncts []conjunct // the same, one by one

	// whole is all of the condition, in its own order, for the rows that need the last word.
	whole plan.Expr
	reads operand.Lowering
}

// Simplified returns the conditions of the primary variables, for Compile. A variable that accepts every row has nil.
func Simplified(q *operand.Query) []plan.Expr {
	conditions := make([]plan.Expr, len(q.Names))
	for v := range conditions {
		if e := q.Node.Variables[v].Condition; e != nil {
			conditions[v] = Simplify(q, e, rpr.Variable(v))
		}
	}
	return conditions
}

// Simplify uses the fact that the row under test is labelled v.
func Simplify(q *operand.Query, e plan.Expr, v rpr.Variable) plan.Expr {
	switch e := e.(type) {
	case *plan.Navigate:
		if e.First || e.Logical != 0 || !q.Set(e.Variable)[v] {
			navigate := *e
			navigate.Variable = universalIfAll(q, e.Variable)
			return &navigate
		}
		if e.Physical == 0 {
			return formula.OnCurrentRow(q, withLabel(e.Arg, q.Names[v]))
		}
		return &plan.Navigate{Variable: plan.Universal, Physical: e.Physical, Arg: e.Arg}
	case *plan.MatchAggregate:
		return &plan.MatchAggregate{Variable: universalIfAll(q, e.Variable), Call: e.Call}
	}
	return plan.MapOperands(e, func(part plan.Expr) plan.Expr { return Simplify(q, part, v) })
}

// universalIfAll replaces a variable that has every row by the universal one, whose rows need not be recorded.
func universalIfAll(q *operand.Query, id plan.VariableID) plan.VariableID {
	if slices.Contains(q.Set(id), false) {
		return id
	}
	return plan.Universal
}

func withLabel(e plan.Expr, name string) plan.Expr {
	if _, ok := e.(*plan.Classifier); ok {
		return &plan.Const{Value: vector.TextValue(name)}
	}
	return plan.MapOperands(e, func(part plan.Expr) plan.Expr { return withLabel(part, name) })
}

// Compile prepares the simplified conditions of the primary variables.
func Compile(q *operand.Query, conditions []plan.Expr) *Conditions {
	c := &Conditions{query: q, rowReads: operand.Lowering{Input: q.Input}, Specs: make([]rpr.VariableSpec, len(conditions))}
	for v, e := range conditions {
		c.variables = append(c.variables, c.define(rpr.Variable(v), e))
		_, c.Specs[v].Ahead = operand.Reach(e)
	}
	c.lowered = make([]plan.Expr, len(c.sources.Exprs))
	for _, d := range c.variables {
		d.test.Columns(c.need)
		for _, part := range d.conjuncts {
			part.test.Columns(c.need)
		}
	}
	for place, o := range c.keyed {
		c.Labelled = c.Labelled || readsLabels(o)
		for v, writes := range c.writers(o) {
			if writes {
				c.Specs[v].Writes |= keyBit(place)
			}
			if writes && place < lastKeyBit && c.readsLatestRow(o) {
				c.Specs[v].Overwrites |= keyBit(place)
			}
		}
	}
	return c
}

func (c *Conditions) need(column formula.Column) {
	if column.Source == formula.EveryRow {
		return
	}
	if c.lowered[column.Source] == nil {
		c.lowered[column.Source] = c.rowReads.Lower(c.sources.Exprs[column.Source])
	}
	column.Negated = false
	if (column.View == formula.Order || column.View == formula.Identity) && !slices.Contains(c.compared, column) {
		c.compared = append(c.compared, column)
	}
}

func (c *Conditions) define(v rpr.Variable, e plan.Expr) definition {
	d := definition{reads: operand.Lowering{Input: c.query.Input}}
	d.test = formula.Test{Passes: formula.Constant(true), Doubt: formula.Constant(false)}
	if e == nil {
		return d
	}
	var rowLocal []plan.Expr
	for _, conjunct := range plan.Conjuncts(e) {
		if c.ReadsHistory(conjunct) || c.query.Disabled.Has(bitmapShortcut) {
			d.historic = append(d.historic, conjunct)
		} else {
			rowLocal = append(rowLocal, c.rowReads.Lower(conjunct))
		}
	}
	d.rowLocal, d.whole = plan.Conjunction(rowLocal), d.reads.Lower(withQuotients(e))
	if d.historic != nil {
		d.test = c.formOf(&c.sources, v, plan.Conjunction(d.historic))
	}
	for _, o := range d.reads.Operands {
		if c.isRowLocal(o) {
			continue
		}
		if !slices.Contains(c.keyed, o) {
			c.keyed = append(c.keyed, o)
		}
		c.Specs[v].Reads |= keyBit(slices.Index(c.keyed, o))
	}
	d.conjuncts = c.splitTest(v, &d)
	for _, part := range d.conjuncts {
		c.Specs[v].Conjuncts = append(c.Specs[v].Conjuncts, part.reads)
	}
	c.Specs[v].Narrow = slices.ContainsFunc(d.historic, isEquality)
	return d
}

func isEquality(e plan.Expr) bool {
	comparison, ok := e.(*plan.Compare)
	return ok && comparison.Op == compare.Equal
}

func (c *Conditions) formOf(sources *formula.Sources, v rpr.Variable, e plan.Expr) formula.Test {
	if c.query.Disabled.Has(formulaShortcut) {
		return formula.Opaque
	}
	return sources.Of(c.query, v, e)
}

// Method returns how a simplified conjunct is answered in a step.
func (c *Conditions) Method(step formula.Step, conjunct plan.Expr) formula.Method {
	return step.Method(c.formOf(&formula.Sources{}, step.Variable, conjunct).Passes)
}

// HasBitmap reports whether some conjunct of a variable reads only the row.
func (c *Conditions) HasBitmap(v rpr.Variable) bool { return c.variables[v].rowLocal != nil }

// HasTest reports whether some conjunct of a variable is not in its bitmap.
func (c *Conditions) HasTest(v rpr.Variable) bool { return c.variables[v].historic != nil }

// HasTests reports whether any variable has a test.
func (c *Conditions) HasTests() bool {
	return slices.ContainsFunc(c.variables, func(d definition) bool { return d.historic != nil })
}

const lastKeyBit = 63

// keyBit returns the bit of a place in Conditions.keyed. All late places share the last, which only makes keys longer.
func keyBit(place int) uint64 { return 1 << min(place, lastKeyBit) }

// ReadsHistory reports whether a simplified expression reads more than the row and its fixed neighbours.
func (c *Conditions) ReadsHistory(e plan.Expr) bool {
	return slices.ContainsFunc(c.query.Reads(e), func(o operand.Operand) bool { return !c.isRowLocal(o) })
}

// HistoryReads yields, for each thing that a simplified expression reads of the history, the variables whose rows can change it,
// or nil, and whether it depends on labels.
func (c *Conditions) HistoryReads(e plan.Expr) iter.Seq2[rpr.Set, bool] {
	return func(yield func(rpr.Set, bool) bool) {
		for _, o := range c.query.Reads(e) {
			if !c.isRowLocal(o) && !yield(c.writers(o), readsLabels(o)) {
				return
			}
		}
	}
}

func (c *Conditions) isRowLocal(o operand.Operand) bool {
	return o.ReadsRow() && (o.At == operand.CurrentRow || o.At.Anchor() == operand.CurrentRow && !c.query.Node.FrameNavigation)
}

// readsLatestRow reports whether an operand depends on nothing but the last row that its variable took.
func (c *Conditions) readsLatestRow(o operand.Operand) bool {
	return o.ReadsRow() && !o.At.First && o.At.Logical == 0 && !c.query.Node.FrameNavigation
}

func readsLabels(o operand.Operand) bool {
	return o.Kind == operand.Classifier || o.Kind == operand.Aggregate && !o.Aggregation.ReadsOnlyColumns()
}

// variableOf returns the variable whose rows an operand reads.
func variableOf(o operand.Operand) plan.VariableID {
	switch o.Kind {
	case operand.Aggregate:
		return o.Aggregation.Variable
	case operand.Number:
		return plan.Universal
	}
	return o.At.Variable
}

// writers returns the variables whose rows can change an operand.
func (c *Conditions) writers(o operand.Operand) rpr.Set {
	switch {
	case readsLabels(o):
		return c.query.Set(plan.Universal)
	case o.Kind == operand.Number, o.ReadsRow() && o.At.Anchor() == operand.Position{Variable: plan.Universal, First: true}:
		return nil // these are fixed when the attempt begins
	}
	return c.query.Set(variableOf(o))
}

// withQuotients writes each average as a sum divided by a count, which registers can keep.
func withQuotients(e plan.Expr) plan.Expr {
	if average, ok := e.(*plan.MatchAggregate); ok {
		return quotientOfAverage(average)
	}
	return plan.MapOperands(e, withQuotients)
}

// quotientOfAverage leaves other aggregates alone.
func quotientOfAverage(e *plan.MatchAggregate) plan.Expr {
	call := e.Call
	if call.Func.Name != "avg" || call.Distinct || plan.IsVolatile(e) ||
		!call.Args[0].Type().IsNumber() || call.Args[0].Type().Is(types.Float4Kind) {
		return e
	}
	result := e.Type().Base()
	quotient := &plan.Call{Pos: call.Pos}
	var args []function.Arg
	for _, name := range []string{"sum", "count"} {
		part := *call
		var err error
		if part.Func, err = aggregate.Resolve(name, []types.Type{call.Args[0].Type()}); err != nil {
			return e
		}
		var term plan.Expr = &plan.MatchAggregate{Variable: e.Variable, Call: &part}
		if term.Type().Base() != result {
			cast, err := function.Cast(term.Type(), result, function.Implicit)
			if err != nil {
				return e
			}
			term = &plan.Call{Func: cast, Args: []plan.Expr{term}}
		}
		quotient.Args, args = append(quotient.Args, term), append(args, function.Arg{Type: term.Type()})
	}
	var err error
	if quotient.Func, err = function.Resolve("/", args); err != nil {
		return e
	}
	quotient.Func.Result = e.Type()
	return quotient
}
