package condition

import (
	"slices"

	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/operand"
)

// The matcher may look ahead for a step before it knows all that the step reads. A row that fails one conjunct fails the test,
// so the conjuncts that read only what is known already rule rows out.

// conjunct is one of a variable's conjuncts that read the history.
type conjunct struct {
	reads uint64 // as in rpr.VariableSpec
	test  formula.Test
}

// splitTest returns the conjuncts of a definition whose operands are in Conditions.keyed.
func (c *Conditions) splitTest(v rpr.Variable, d *definition) (conjuncts []conjunct) {
	if len(d.historic) == 1 {
		return []conjunct{{c.Specs[v].Reads, d.test}}
	}
	for _, e := range d.historic {
		conjuncts = append(conjuncts, conjunct{c.partsRead(e, d), c.formOf(&c.sources, v, e)})
	}
	return conjuncts
}

// partsRead returns what one conjunct reads of the history. An aggregate stands for all those of the definition.
func (c *Conditions) partsRead(e plan.Expr, d *definition) (reads uint64) {
	own := c.query.Reads(e)
	aggregates := slices.ContainsFunc(own, func(o operand.Operand) bool { return o.Kind == operand.Aggregate })
	for _, o := range d.reads.Operands {
		if !c.isRowLocal(o) && (slices.Contains(own, o) || aggregates && o.Kind == operand.Aggregate) {
			reads |= keyBit(slices.Index(c.keyed, o))
		}
	}
	return reads
}

// partialBinding is the binding for the questions about one run that leave out some conjuncts.
type partialBinding struct {
	*binding
	run     *rpr.Run
	unknown uint64
}

func (h *History) partialBinding(q *rpr.Question) *binding {
	variable := &h.variables[q.Variable]
	for _, known := range variable.partial {
		if known.run == q.Run && known.unknown == q.Unknown {
			return known.binding
		}
	}
	var required []*formula.Formula
	for _, part := range h.conditions.variables[q.Variable].conjuncts {
		if part.reads&q.Unknown == 0 && part.test.Doubt.Fold(h.decide).Op == formula.Never {
			required = append(required, part.test.Passes)
		}
	}
	passes := &formula.Formula{Op: formula.And, Operands: required}
	test := formula.Test{Passes: passes.Fold(h.decide), Doubt: formula.Constant(false)}
	b := h.bind(formula.Step{Query: h.block.Query, Run: q.Run.Variables, Variable: q.Variable}, test)
	variable.partial = append(variable.partial, partialBinding{b, q.Run, q.Unknown})
	return b
}
