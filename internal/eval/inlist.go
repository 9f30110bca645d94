package eval

import (
	"slices"

	"github.com/minidb/minidb/internal/keyset"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

var hashedLists = shortcut.Register("hashed_lists")

// A comparison runs several times faster than a look-up, so fewer constants than this are tested one by one.
const leastHashedItems = 6

// listOperand is the ID under which the tests of a list read its operand. No plan has a negative one.
const listOperand plan.ColumnID = -1

// inList compiles to a disjunction: one look-up for the constants, and a comparison for each other item.
func (c *compiler) inList(e *plan.InList) testNode {
	node := &letTest{binder: binder{bound: c.value(e.Operand)}}
	operand := plan.Column{ID: listOperand, Type: e.Operand.Type()}
	defer c.bind(operand)()

	var constants []vector.Value
	others := slices.DeleteFunc(slices.Clone(e.List), func(item plan.Expr) bool {
		constant, ok := item.(*plan.Const)
		if ok {
			constants = append(constants, constant.Value)
		}
		return ok
	})
	either := &junction{isOr: true}
	if len(constants) < leastHashedItems || c.env.Disabled.Has(hashedLists) {
		others = e.List
	} else {
		either.operands = append(either.operands, guardedTest{node: c.membership(operand, constants)})
	}
	for _, item := range others {
		either.operands = append(either.operands, c.guardedTest(&plan.Compare{Op: plan.Equal, Left: operand.Ref(), Right: item}))
	}
	node.body = either
	return node
}

// membership tests a column against a set of constants.
type membership struct {
	operand valueNode
	members *keyset.Prober
	hasNull bool
	out     truth
}

func (c *compiler) membership(operand plan.Column, constants []vector.Value) testNode {
	m := &membership{operand: c.column(operand)}
	set := keyset.New([]types.Type{operand.Type}, c.env.Disabled)
	pending := []*vector.Vector{vector.New(operand.Type)}
	flush := func() {
		set.Insert(pending, pending[0].Len())
		pending[0].Reset()
	}
	for _, value := range constants {
		if value.Null {
			m.hasNull = true
			continue
		}
		// Numerics of different scales may have no common one.
		if value.Scale != pending[0].Scale || value.Type.Array {
			flush()
		}
		if err := pending[0].AppendValue(value); err != nil {
			c.fail(err)
			break
		}
	}
	flush()
	m.members = set.NewProber()
	return m
}

func (m *membership) test(batch *vector.Batch) (*truth, error) {
	v, err := m.operand.eval(batch)
	if err != nil {
		return nil, err
	}
	out := m.out.resize(batch.Len)
	ids := m.members.Find([]*vector.Vector{v}, batch.Len)
	for w := range out.yes {
		block, word := ids[w<<6:min(w<<6+blockRows, len(ids))], uint64(0)
		for i := len(block) - 1; i >= 0; i-- {
			word = word<<1 | uint64(uint32(^block[i])>>31)
		}
		out.yes[w] = word
	}
	out.complete()
	if m.hasNull {
		clear(out.no)
	}
	out.forget(v.Nulls)
	return out, nil
}
