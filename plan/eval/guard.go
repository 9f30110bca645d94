package eval

import (
	"slices"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

var eagerBranches = shortcut.Register("eager_branches")

// Gathering the wanted rows costs more than cheap work on all, unless fewer than one in this many is wanted.
const sparseRatio = 16

// guard runs a part of an expression that only some rows reach, so that the others cause no error and no side effect.
// A cheap part is first tried on all rows; if that fails, it is run again on the wanted ones alone.
type guard struct {
	reads  []int // the places of the columns that the part reads
	eager  bool
	rows   []int32
	subset vector.Batch
}

// guarding returns the guard of the nodes that compile builds.
func (c *compiler) guarding(compile func()) guard {
	reads, costly := len(c.reads), c.costly
	compile()
	return guard{reads: c.reads[reads:], eager: c.costly == costly && !c.env.Disabled.Has(eagerBranches)}
}

func (g *guard) triesAll(rows, wanted int) bool { return g.eager && wanted*sparseRatio >= rows }

// narrow returns the wanted rows of the columns that the part reads, and lists them in g.rows.
func (g *guard) narrow(batch *vector.Batch, wanted vector.Bitmap) *vector.Batch {
	g.rows = wanted.AppendRows(g.rows[:0])
	return g.gather(batch, g.rows)
}

func (g *guard) gather(batch *vector.Batch, rows []int32) *vector.Batch {
	if g.subset.Cols == nil {
		g.subset.Cols = make([]*vector.Vector, len(batch.Cols))
		// Places past the batch are bound inside the part.
		g.reads = slices.DeleteFunc(slices.Clone(g.reads), func(place int) bool { return place >= len(batch.Cols) })
		slices.Sort(g.reads)
		g.reads = slices.Compact(g.reads)
		for _, place := range g.reads {
			g.subset.Cols[place] = &vector.Vector{Type: batch.Cols[place].Type}
		}
	}
	for _, place := range g.reads {
		g.subset.Cols[place].Gather(batch.Cols[place], rows)
	}
	g.subset.Len = len(rows)
	return &g.subset
}

type guardedTest struct {
	guard
	node testNode
	out  truth
}

func (c *compiler) guardedTest(e plan.Expr) (g guardedTest) {
	var node testNode
	g.guard = c.guarding(func() { node = c.test(e) })
	g.node = node
	return g
}

// test computes the truth of the count wanted rows. That of the others is arbitrary.
func (g *guardedTest) test(batch *vector.Batch, wanted vector.Bitmap, count int) (*truth, error) {
	if count == batch.Len {
		return g.node.test(batch)
	}
	if g.triesAll(batch.Len, count) {
		if t, err := g.node.test(batch); err == nil {
			return t, nil
		}
		g.eager = false
	}
	t, err := g.node.test(g.narrow(batch, wanted))
	if err != nil {
		return nil, err
	}
	out := g.out.resize(batch.Len)
	clear(out.yes)
	clear(out.no)
	for i, row := range g.rows {
		out.yes[row>>6] |= t.yes[i>>6] >> (i & 63) & 1 << (row & 63)
		out.no[row>>6] |= t.no[i>>6] >> (i & 63) & 1 << (row & 63)
	}
	return out, nil
}

type guardedValue struct {
	guard
	node valueNode
}

func (c *compiler) guardedValue(e plan.Expr) (g guardedValue) {
	var node valueNode
	g.guard = c.guarding(func() { node = c.value(e) })
	g.node = node
	return g
}

// eval computes the values of the count wanted rows. If the result is compact it holds only those;
// otherwise it has a row for each of the batch's.
func (g *guardedValue) eval(batch *vector.Batch, wanted vector.Bitmap, count int) (v *vector.Vector, compact bool, err error) {
	if _, isColumn := g.node.(columnAt); isColumn || count == batch.Len || isConstant(g.node) {
		v, err = g.node.eval(batch)
		return v, false, err
	}
	if g.triesAll(batch.Len, count) {
		v, err = g.node.eval(batch)
		if err == nil {
			return v, false, nil
		}
		g.eager = false
	}
	v, err = g.node.eval(g.narrow(batch, wanted))
	return v, true, err
}
