package eval

import (
	"slices"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/keyset"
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

	var constants, others []plan.Expr
	for _, item := range e.List {
		if c.isFixed(item) {
			constants = append(constants, item)
		} else {
			others = append(others, item)
		}
	}
	either := &junction{isOr: true}
	if len(constants) < leastHashedItems || c.env.Disabled.Has(hashedLists) {
		others = e.List
	} else {
		m := &membership{operand: c.column(operand), env: c.env}
		m.fill = func() error { return m.addConstants(constants, operand.Type) }
		either.operands = append(either.operands, guardedTest{node: m})
	}
	for _, item := range others {
		either.operands = append(either.operands, c.guardedTest(&plan.Compare{Op: compare.Equal, Left: operand.Ref(), Right: item}))
	}
	node.body = either
	return node
}

// isFixed reports whether e has one value for all rows.
func (c *compiler) isFixed(e plan.Expr) bool {
	if _, ok := e.(*plan.Const); ok {
		return true
	}
	return !plan.IsVolatile(e) && !slices.ContainsFunc(plan.ColumnsRead(e), func(read plan.Column) bool {
		return slices.ContainsFunc(c.scope, func(column plan.Column) bool { return column.ID == read.ID })
	})
}

// arrayMembership compiles "x = ANY (array)" and "x <> ALL (array)" to a look-up if the array is fixed, or returns nil.
func (c *compiler) arrayMembership(e *plan.Quantified) testNode {
	test, ok := e.Test.(*plan.Compare)
	isMembership := ok && (test.Op == compare.Equal && !e.All || test.Op == compare.NotEqual && e.All)
	if !isMembership || c.env.Disabled.Has(hashedLists) {
		return nil
	}
	element := plan.NewColumnSet(e.Element)
	if !c.isFixed(e.Array) || !c.isFixed(test.Right) || element.HasAny(plan.ColumnsRead(test.Left)) {
		return nil
	}
	c.costly++
	m := &membership{operand: c.value(test.Left), env: c.env}
	m.fill = func() error { return m.addElements(e, test.Right) }
	if e.All {
		return negation{m}
	}
	return m
}

// membership tests a value against a set, which it fills when a row first needs it.
type membership struct {
	operand valueNode
	env     *Env
	fill    func() error

	set     *keyset.Set
	members *keyset.Prober
	hasNull bool
	out     truth
}

func (m *membership) add(values *vector.Vector) {
	if m.set == nil {
		m.set = keyset.New([]types.Type{values.Type}, m.env.Disabled)
	}
	m.set.Insert([]*vector.Vector{values}, values.Len())
	m.hasNull = m.hasNull || values.HasNulls()
}

func (m *membership) addConstants(constants []plan.Expr, t types.Type) error {
	pending := vector.New(t)
	for _, e := range constants {
		value, err := Constant(e, m.env)
		if err != nil {
			return err
		}
		if err := pending.AppendValue(value); err != nil {
			return err
		}
	}
	m.add(pending)
	return nil
}

// addElements adds what member makes of each element of the array.
func (m *membership) addElements(e *plan.Quantified, member plan.Expr) error {
	c := compiler{env: m.env}
	arrayNode := c.value(e.Array)
	c.bind(e.Element)
	memberNode := c.value(member)
	if c.err != nil {
		return c.err
	}
	array, err := arrayNode.eval(&vector.Batch{Len: 1})
	if err != nil {
		return err
	}
	from, to := vector.SpanBounds(array.Data[0])
	m.hasNull = array.IsNull(0)
	if m.hasNull || from == to {
		return nil
	}
	values, err := memberNode.eval(&vector.Batch{Cols: []*vector.Vector{array.Elems.Slice(from, to)}, Len: to - from})
	if err == nil {
		m.add(values)
	}
	return err
}

func (m *membership) test(batch *vector.Batch) (*truth, error) {
	if m.fill != nil && batch.Len > 0 {
		if err := m.fill(); err != nil {
			return nil, err
		}
		m.fill = nil
		if m.set != nil {
			m.members = m.set.NewProber()
		}
	}
	out := m.out.fill(batch.Len, false)
	if m.members != nil {
		v, err := m.operand.eval(batch)
		if err != nil {
			return nil, err
		}
		packFound(out.yes, m.members.Find([]*vector.Vector{v}, batch.Len))
		out.complete()
		out.forget(v.Nulls)
	}
	if m.hasNull {
		clear(out.no)
	}
	return out, nil
}

func packFound(found vector.Bitmap, ids []int32) {
	for w := range found {
		block, word := ids[w<<6:min(w<<6+blockRows, len(ids))], uint64(0)
		for i := len(block) - 1; i >= 0; i-- {
			word = word<<1 | uint64(uint32(^block[i])>>31)
		}
		found[w] = word
	}
}
