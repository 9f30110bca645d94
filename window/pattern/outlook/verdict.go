package outlook

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/condition"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/operand"
)

// test is a formula.Test whose terms have been looked up.
type test struct{ passes, doubt *node }

// node is a formula.Formula, likewise.
type node struct {
	op       formula.Op
	operands []*node

	rows  *column // for formula.Rows
	truth bool

	// The rest is for an inequality.
	*formula.Inequality
	products   []product
	whole      bool // all its numbers are
	identities bool // it is one half of an equality between two values of any type
}

type product struct {
	coefficient float64
	factors     []factor
}

// factor is a column of the row under test, or else a place among the terms.
type factor struct {
	current *column
	term    int
}

type compiler struct {
	outlook    *Outlook
	query      *operand.Query
	conditions *condition.Conditions
}

func (c *compiler) addTest(v rpr.Variable) {
	o, form := c.outlook, c.conditions.Test(v)
	// Every column is loaded, even one that no range needs, since that is how odd rows are found.
	form.Columns(func(column formula.Column) {
		switch column.View {
		case formula.Oddities:
			c.column(formula.Column{Source: column.Source})
		case formula.Faults:
			c.column(formula.Column{Source: column.Source, View: formula.Presence})
		}
	})
	t := test{passes: c.compile(form.Passes.Fold(withoutOddRows)), doubt: c.compile(form.Doubt.Fold(withoutOddRows))}
	o.tests = append(o.tests, t)
	if t.passes.op != formula.Always {
		o.tested |= rpr.MaskOf(v)
	}
	if t.doubt.op != formula.Never {
		o.doubted |= rpr.MaskOf(v)
	}
}

// withoutOddRows decides the inequalities that look for an odd row. A digest that has one answers nothing anyway.
func withoutOddRows(f *formula.Formula) *formula.Formula {
	looksForOddRows := func(t formula.Term) bool { return t.Column.View == formula.Faults || t.Column.View == formula.Oddities }
	if slices.ContainsFunc(f.Inequality.Polynomial.Terms(), looksForOddRows) {
		return formula.Constant(false)
	}
	return f
}

func (c *compiler) compile(f *formula.Formula) *node {
	n := &node{op: f.Op, truth: f.Truth}
	switch f.Op {
	case formula.Rows:
		n.rows = c.column(formula.Column{Source: f.Source})
	case formula.Positive:
		return c.compileInequality(f.Inequality.WithoutAverages())
	}
	for _, part := range f.Operands {
		n.operands = append(n.operands, c.compile(part))
	}
	return n
}

func (c *compiler) compileInequality(in *formula.Inequality) *node {
	if slices.ContainsFunc(in.Polynomial.Terms(), c.hasNoRange) {
		return &node{op: formula.Unknown}
	}
	n := &node{op: formula.Positive, Inequality: in, whole: true}
	for _, m := range in.Polynomial {
		p := product{coefficient: m.Coefficient / math.Pow10(m.Scale)}
		n.whole = n.whole && m.Scale == 0 && p.coefficient == math.Trunc(p.coefficient)
		for _, t := range m.Factors {
			column := c.column(t.Column)
			n.whole = n.whole && (column == nil || column.whole || t.Kind == formula.Distinct)
			n.identities = t.Kind == formula.Value && t.Column.View == formula.Identity
			p.factors = append(p.factors, c.factor(t, column))
		}
		n.products = append(n.products, p)
	}
	return n
}

// hasNoRange reports whether a term is MATCH_NUMBER(), or of a type whose order numbers do not keep.
func (c *compiler) hasNoRange(t formula.Term) bool {
	if t.Column.View != formula.Order {
		return t.Kind == formula.MatchNumber
	}
	of := c.conditions.SourceType(t.Column.Source)
	return !of.OrdersAsInteger() && !of.IsNumber() && !of.Is(types.IntervalKind)
}

func (c *compiler) column(of formula.Column) *column {
	if of.Source == formula.EveryRow {
		return nil
	}
	if of.View == formula.Order {
		of.View = formula.Numbers
	}
	o := c.outlook
	place := slices.IndexFunc(o.columns, func(known *column) bool { return known.Column == of })
	if place < 0 {
		place = len(o.columns)
		o.columns = append(o.columns, newColumn(of, c.conditions.SourceType(of.Source)))
	}
	return o.columns[place]
}

func (c *compiler) factor(t formula.Term, of *column) factor {
	if t.IsCurrentRow() {
		return factor{current: of, term: -1}
	}
	o := c.outlook
	place := slices.IndexFunc(o.terms, func(known term) bool { return known.Kind == t.Kind && known.At == t.At && known.column == of })
	if place < 0 {
		place = len(o.terms)
		o.terms = append(o.terms, term{Term: t, column: of, members: c.members(t.At.Variable)})
	}
	return factor{term: place}
}

func (c *compiler) members(id plan.VariableID) (members rpr.Mask) {
	for v, member := range c.query.Set(id) {
		if member {
			members |= rpr.MaskOf(rpr.Variable(v))
		}
	}
	return members
}

// verdict is what a formula gives for all the attempts of a digest. AND is the least of two, and OR the greatest.
type verdict uint8

const (
	no verdict = iota
	perhaps
	yes
)

func verdictOf(mayHold, mustHold bool) verdict {
	switch {
	case !mayHold:
		return no
	case mustHold:
		return yes
	}
	return perhaps
}

// view is a row under test, and the ranges of the attempts that it is tested in.
type view struct {
	outlook      *Outlook
	ranges       []Range
	row          int
	trustsHashes bool
}

func (v *view) mayRaise(variable rpr.Variable) bool {
	return v.judge(v.outlook.tests[variable].doubt) != no
}

func (v *view) judge(n *node) verdict {
	switch n.op {
	case formula.Never:
		return no
	case formula.Always:
		return yes
	case formula.Not:
		return yes - v.judge(n.operands[0])
	case formula.And, formula.Or:
		return v.judgeJunction(n)
	case formula.Choose:
		condition, then, otherwise := v.judge(n.operands[0]), v.judge(n.operands[1]), v.judge(n.operands[2])
		return max(min(condition, then), min(yes-condition, otherwise), min(then, otherwise))
	case formula.Rows:
		value := n.rows.numbers[v.row]
		return verdictOf(!math.IsNaN(value) && (value != 0) == n.truth, true)
	case formula.Positive:
		if n.identities {
			return v.judgeIdentities(n)
		}
		return v.judgeInequality(n)
	}
	return perhaps
}

func (v *view) judgeJunction(n *node) verdict {
	decisive := no
	if n.op == formula.Or {
		decisive = yes
	}
	result := yes - decisive
	for _, part := range n.operands {
		switch v.judge(part) {
		case decisive:
			return decisive
		case perhaps:
			result = perhaps
		}
	}
	return result
}

func (v *view) read(f factor) Range {
	if f.current != nil {
		return f.current.at(v.row)
	}
	return v.ranges[f.term]
}

func (v *view) judgeInequality(n *node) verdict {
	var low, high, size float64
	mayBeNull := false
	for _, p := range n.products {
		least, most := p.coefficient, p.coefficient
		for _, f := range p.factors {
			r := v.read(f)
			if !r.hasNumber() {
				return no
			}
			mayBeNull = mayBeNull || r.mayBeNull()
			a, b, c, d := least*r.low, least*r.high, most*r.low, most*r.high
			least, most = lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))
		}
		low, high, size = low+least, high+most, size+greater(-least, most)
	}
	exact := n.Verbatim || n.whole && size < n.ExactBelow
	if !exact {
		low, high = low-size*n.Rounding, high+size*n.Rounding
	}
	return verdictOf(n.holdsFor(high), n.holdsFor(low) && !mayBeNull)
}

func (n *node) holdsFor(number float64) bool { return number > 0 || number == 0 && !n.Strict }

// judgeIdentities judges a - b, which a formula always has both ways round. So where the values differ, any order of them
// gives the same result, and that of their terms serves.
func (v *view) judgeIdentities(n *node) verdict {
	left, right := &n.products[0], &n.products[1]
	a, b := v.read(left.factors[0]), v.read(right.factors[0])
	present := !a.mayBeNull() && !b.mayBeNull()
	switch {
	case !a.hasNumber() || !b.hasNumber():
		return no
	case !mayShareValue(&a, &b) && left.factors[0].term < right.factors[0].term:
		return verdictOf(n.holdsFor(left.coefficient), present)
	case !mayShareValue(&a, &b) && left.factors[0].term > right.factors[0].term:
		return verdictOf(n.holdsFor(right.coefficient), present)
	case v.trustsHashes && a.low == b.high && a.high == b.low:
		return verdictOf(n.holdsFor(0), present)
	}
	return perhaps
}
