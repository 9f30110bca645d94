package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/plan"
)

// A join finds the rows of a probe row's key by hashing. What is left of its condition may still tell where among those
// rows the partners are. A search uses that to list fewer candidates. Unless it proves the whole condition,
// that is still tested in full, and the rows keep their order, so only the time changes.

// searchPlan has either a band or alternatives.
type searchPlan struct {
	columns      []plan.Column // of the table
	band         *band
	alternatives []alternative
	complete     bool // the band's bounds are all of the condition
}

// alternative is an operand of an OR, as a join of its own.
type alternative struct {
	keys joinKeys
	band *band // or nil
}

// band is what the inequalities of a condition say. "b.ts BETWEEN a.ts AND a.ts + 60" bounds one value from both sides.
// "b.began <= a.ended AND b.ended >= a.began" bounds a first value and a second.
type band struct {
	first  *boundedValue
	second *boundedValue // or nil
}

// boundedValue is an expression of the table's row, and what it must be less or greater than.
type boundedValue struct {
	value  plan.Expr
	bounds []bound
}

// bound is the rest of a comparison "value op limit", where limit is an expression of the probe row.
type bound struct {
	op    compare.Op
	limit plan.Expr
	// finiteOnly marks a bound that was derived by arithmetic, which infinities and NaN do not obey.
	finiteOnly bool
	written    bool // it is a conjunct of the condition, and not merely implied by one
}

func (v *boundedValue) isTwoSided() bool {
	return slices.ContainsFunc(v.bounds, func(b bound) bool { return b.op.IsLess() != v.bounds[0].op.IsLess() })
}

func (v *boundedValue) writtenBounds() int {
	if v == nil {
		return 0
	}
	return len(slices.DeleteFunc(slices.Clone(v.bounds), func(b bound) bool { return !b.written }))
}

// mostAlternatives bounds the indexes of one join.
const mostAlternatives = 16

// bytesPerRow bounds what the search's indexes add to a row of the table.
func (p *searchPlan) bytesPerRow() int {
	const (
		bandBytes = 3*8 + 4*4 + order.SorterRowBytes
		keyBytes  = 2 * 8
	)
	if p == nil {
		return 0
	}
	return max(bandBytes, len(p.alternatives)*(keyBytes+indexBytesPerRow))
}

// searchPlanner tells the two sides of a join apart.
type searchPlanner struct {
	table   plan.ColumnSet
	isProbe func(read []plan.Column) bool
}

// planSearch returns nil if the condition tells nothing of where the partners are.
func planSearch(condition plan.Expr, columns []plan.Column, isProbe func([]plan.Column) bool) *searchPlan {
	p := searchPlanner{table: plan.NewColumnSet(columns...), isProbe: isProbe}
	conjuncts := plainConjuncts(condition, mostLets)
	for _, conjunct := range conjuncts {
		if alternatives := p.alternatives(conjunct, conjuncts); alternatives != nil {
			return &searchPlan{columns: columns, alternatives: alternatives}
		}
	}
	if band := p.band(conjuncts); band != nil {
		written := band.first.writtenBounds() + band.second.writtenBounds()
		return &searchPlan{columns: columns, band: band, complete: isPlain(condition) && written == len(conjuncts)}
	}
	return nil
}

func (p searchPlanner) isTable(read []plan.Column) bool { return len(read) > 0 && p.table.HasAll(read) }
func (p searchPlanner) ofTable(e plan.Expr) bool        { return p.isTable(plan.ColumnsRead(e)) }
func (p searchPlanner) ofProbe(e plan.Expr) bool        { return p.isProbe(plan.ColumnsRead(e)) }

// mostLets bounds the copies that spelling out shared values can make.
const mostLets = 3

// plainConjuncts returns the conjuncts that a search may compute again, with what BETWEEN shares spelt out.
func plainConjuncts(condition plan.Expr, lets int) []plan.Expr {
	var conjuncts []plan.Expr
	for _, conjunct := range plan.Conjuncts(condition) {
		let, isLet := conjunct.(*plan.Let)
		switch {
		case isLet && lets > 0:
			spelt := plan.Substitute(let.Body, map[plan.ColumnID]plan.Expr{let.Column.ID: let.Value})
			conjuncts = append(conjuncts, plainConjuncts(spelt, lets-1)...)
		case isPlain(conjunct):
			conjuncts = append(conjuncts, conjunct)
		}
	}
	return conjuncts
}

func isPlain(e plan.Expr) bool { return !plan.IsVolatile(e) && !plan.HasSubquery(e) }

// disjuncts returns the conditions that e joins by OR, taking x IN (a, b) for x = a OR x = b.
func disjuncts(e plan.Expr) []plan.Expr {
	var operands []plan.Expr
	switch e := e.(type) {
	case *plan.Or:
		for _, operand := range e.Operands {
			operands = append(operands, disjuncts(operand)...)
		}
	case *plan.InList:
		for _, item := range e.List {
			operands = append(operands, &plan.Compare{Op: compare.Equal, Left: e.Operand, Right: item})
		}
	default:
		operands = append(operands, e)
	}
	return operands
}

// alternatives returns nil unless each operand of an OR can be searched for. The other conjuncts hold for all of them.
func (p searchPlanner) alternatives(or plan.Expr, others []plan.Expr) []alternative {
	operands := disjuncts(or)
	if len(operands) < 2 || len(operands) > mostAlternatives || p.ofTable(or) || p.ofProbe(or) {
		return nil
	}
	alternatives := make([]alternative, len(operands))
	for i, operand := range operands {
		keys, rest := splitKeys(plan.Conjunction(plainConjuncts(operand, mostLets)), p.isProbe, p.isTable)
		own := plan.Conjuncts(rest)
		// A condition on one side, as in "a.id = b.id OR b.id IS NULL", is a key that equals true on the other.
		for _, conjunct := range own {
			if p.ofTable(conjunct) {
				keys.add(trueConstant, conjunct, true)
			} else if p.ofProbe(conjunct) {
				keys.add(conjunct, trueConstant, true)
			}
		}
		if len(keys.strict) == 0 && p.band(own) == nil {
			return nil
		}
		alternatives[i] = alternative{keys: keys, band: p.band(slices.Concat(own, others))}
	}
	return alternatives
}

// band returns the first value that is bounded from both sides, or else the first two that are bounded at all, or nil.
func (p searchPlanner) band(conjuncts []plan.Expr) *band {
	var values []*boundedValue
	note := func(value plan.Expr, b bound) {
		if !p.ofTable(value) || !p.ofProbe(b.limit) {
			return
		}
		at := slices.IndexFunc(values, func(v *boundedValue) bool { return plan.SameExpr(v.value, value) })
		if at < 0 {
			at, values = len(values), append(values, &boundedValue{value: value})
		}
		values[at].bounds = append(values[at].bounds, b)
	}
	for _, conjunct := range conjuncts {
		for _, c := range inequalities(conjunct) {
			note(c.left, bound{op: c.op, limit: c.right, finiteOnly: c.finiteOnly, written: c.written})
			note(c.right, bound{op: c.op.Mirrored(), limit: c.left, finiteOnly: c.finiteOnly, written: c.written})
		}
	}
	switch at := slices.IndexFunc(values, (*boundedValue).isTwoSided); {
	case at >= 0:
		return &band{first: values[at]}
	case len(values) > 1 && values[0].bounds[0].op.IsGreater():
		return &band{first: values[1], second: values[0]} // an index is quickest with the starts of intervals first
	case len(values) > 1:
		return &band{first: values[0], second: values[1]}
	case len(values) == 1:
		return &band{first: values[0]}
	}
	return nil
}
