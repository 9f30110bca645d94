package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/plan/keyset"
)

var summarizedSubqueries = shortcut.Register("summarized_subqueries")

// anyTester computes ANY the plain way: it tests one row of arguments against every row of a subquery.
type anyTester struct {
	env      *eval.Env
	expr     *eval.Expr
	repeated *vector.Batch
	copies   []int32
	pairs    vector.Batch
}

func newAnyTester(test plan.Expr, args, columns []plan.Column, env *eval.Env) (*anyTester, error) {
	expr, err := eval.Compile(test, slices.Concat(args, columns), env)
	return &anyTester{env: env, expr: expr, repeated: vector.NewBatch(columnTypes(args))}, err
}

func (t *anyTester) test(args []*vector.Vector, row int, next func() (*vector.Batch, error)) (vector.Value, error) {
	result := vector.BoolValue(false)
	for {
		batch, err := next()
		if err != nil || batch == nil {
			return result, err
		}
		t.copies = vector.Sized(t.copies, batch.Len)
		for i := range t.copies {
			t.copies[i] = int32(row)
		}
		t.repeated.Gather(&vector.Batch{Cols: args}, t.copies)
		t.pairs.Cols, t.pairs.Len = append(append(t.pairs.Cols[:0], t.repeated.Cols...), batch.Cols...), batch.Len
		outcomes, err := t.expr.Eval(&t.pairs)
		if err != nil {
			return result, err
		}
		for i, outcome := range outcomes.Data {
			if outcomes.IsNull(i) {
				result = vector.Null(types.Bool)
			} else if outcome != 0 {
				return vector.BoolValue(true), nil
			}
		}
	}
}

// testAll is test for rows in memory.
func (t *anyTester) testAll(args []*vector.Vector, row int, rows []*vector.Batch) (vector.Value, error) {
	return t.test(args, row, func() (batch *vector.Batch, err error) {
		if len(rows) > 0 {
			batch, rows = rows[0], rows[1:]
		}
		return batch, t.env.Context.Err()
	})
}

// anyPlan is the test of an uncorrelated ANY, as comparisons of outer with inner expressions where it has that form.
type anyPlan struct {
	op    compare.Op  // Equal may join several pairs
	outer []plan.Expr // nil for any other form
	inner plan.Node
	// test reads the columns of inner, and either those that stand for outer or the subquery's arguments.
	test         plan.Expr
	outerColumns []plan.Column
}

func asComparison(e plan.Expr) (*plan.Compare, bool) {
	if not, ok := e.(*plan.Not); ok {
		if c, ok := asComparison(not.Operand); ok {
			return &plan.Compare{Op: c.Op.Negated(), Left: c.Left, Right: c.Right}, true
		}
	}
	c, ok := e.(*plan.Compare)
	return c, ok
}

func (s *subquery) planAny() *anyPlan {
	plain := &anyPlan{inner: s.Plan, test: s.Test}
	if s.run.Disabled.Has(summarizedSubqueries) {
		return plain
	}
	p, columns, conjuncts := &anyPlan{}, plan.NewColumnSet(s.Plan.Columns()...), plan.Conjuncts(s.Test)
	var inner []plan.Expr
	for _, conjunct := range conjuncts {
		c, ok := asComparison(conjunct)
		if !ok || c.Op >= compare.NotDistinct || c.Op != compare.Equal && len(conjuncts) > 1 ||
			columns.HasAny(plan.ColumnsRead(c.Left)) || !columns.HasAll(plan.ColumnsRead(c.Right)) {
			return plain
		}
		p.op, p.outer, inner = c.Op, append(p.outer, c.Left), append(inner, c.Right)
	}
	p.inner = projection(s.Plan, inner)
	for i, column := range p.inner.Columns() {
		p.outerColumns = append(p.outerColumns, temporaryColumn(len(inner)+i, p.outer[i]))
		conjuncts[i] = &plan.Compare{Op: p.op, Left: p.outerColumns[i].Ref(), Right: column.Ref()}
	}
	p.test = plan.Conjunction(conjuncts)
	return p
}

// anySummary is as much of an uncorrelated subquery's rows as ANY needs.
type anySummary struct {
	// For an ordering or <>, the least, the greatest and a NULL. For IN, the distinct rows, or with one column just any one.
	rows     []*vector.Batch
	keys     *keyset.Set     // for IN
	withNull []*vector.Batch // for IN, the distinct rows that hold a NULL
	bytes    int64
}

func (s *subquery) summarize(p *anyPlan, home *scope) (*anySummary, error) {
	summary, account := &anySummary{}, s.run.Memory.Account("a subquery")
	home.onClose(func() error { account.Release(); return nil })
	add := summary.addAll
	switch {
	case p.outer != nil && p.op == compare.Equal:
		summary.keys, add = keyset.New(columnTypes(p.inner.Columns()), s.run.Disabled), summary.addMembers
	case p.outer != nil:
		add = summary.addExtremes
	}
	return summary, s.run.within(s.env.Context, home).readAll(p.inner, func(batch *vector.Batch) error {
		if err := add(batch); err != nil {
			return err
		}
		return summary.charge(account)
	})
}

func (a *anySummary) charge(account *memory.Account) error {
	if a.keys != nil {
		return account.Hold(a.bytes + keysFootprint(a.keys))
	}
	return account.Hold(a.bytes)
}

func (a *anySummary) addAll(batch *vector.Batch) error {
	a.rows = append(a.rows, batch.Clone())
	a.bytes += a.rows[len(a.rows)-1].Footprint()
	return nil
}

func (a *anySummary) addRows(list *[]*vector.Batch, batch *vector.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	kept := vector.NewBatch(batch.Types())
	err := kept.AppendRows(batch, rows)
	*list, a.bytes = append(*list, kept), a.bytes+kept.Footprint()
	return err
}

func (a *anySummary) addMembers(batch *vector.Batch) error {
	_, added := a.keys.Insert(batch.Cols, batch.Len)
	if len(batch.Cols) > 1 || a.rows == nil {
		if err := a.addRows(&a.rows, batch, added); err != nil {
			return err
		}
	}
	return a.addRows(&a.withNull, batch, slices.DeleteFunc(added, func(row int32) bool { return !hasNull(batch, int(row)) }))
}

func hasNull(batch *vector.Batch, row int) bool {
	return slices.ContainsFunc(batch.Cols, func(v *vector.Vector) bool { return v.IsNull(row) })
}

func (a *anySummary) addExtremes(batch *vector.Batch) error {
	candidates := vector.NewBatch(batch.Types())
	for _, rows := range append(a.rows, batch) {
		if err := candidates.AppendRows(rows, extremes(rows.Cols[0])); err != nil {
			return err
		}
	}
	a.rows, a.bytes = nil, 0
	return a.addRows(&a.rows, candidates, extremes(candidates.Cols[0]))
}

// extremes returns the rows of the least value, the greatest and a NULL, as far as v has them.
func extremes(v *vector.Vector) []int32 {
	least, greatest, null := -1, -1, -1
	for row := range v.Len() {
		switch {
		case v.IsNull(row):
			null = row
		case least < 0:
			least, greatest = row, row
		case vector.Compare(v, row, v, least) < 0:
			least = row
		case vector.Compare(v, row, v, greatest) > 0:
			greatest = row
		}
	}
	return slices.DeleteFunc([]int32{int32(least), int32(greatest), int32(null)}, func(row int32) bool { return row < 0 })
}

// sharedAny returns the kernel of an uncorrelated ANY, whose summary all workers share.
func (s *subquery) sharedAny() (function.Kernel, error) {
	k := &anyKernel{subquery: s, plan: prepared(s.run, s.Subquery, s.planAny)}
	var err error
	tested := s.args
	if k.plan.outer != nil {
		tested = k.plan.outerColumns
		k.outer, err = eval.CompileList(k.plan.outer, s.args, s.env)
		if err != nil {
			return nil, err
		}
	}
	k.tester, err = newAnyTester(k.plan.test, tested, k.plan.inner.Columns(), s.env)
	return k.apply, err
}

type anyKernel struct {
	*subquery
	plan    *anyPlan
	outer   *eval.List
	tester  *anyTester
	summary *anySummary
	prober  *keyset.Prober
}

func (k *anyKernel) apply(args []*vector.Vector, n int, out *vector.Vector) (err error) {
	if k.summary == nil {
		home := k.run.home(k.Plan)
		summary, err := keep(home, k.Subquery, func() (*anySummary, error) { return k.summarize(k.plan, home) })
		if err != nil {
			return err
		}
		k.summary = summary
	}
	out.Resize(n)
	clear(out.Data)
	if k.summary.rows == nil {
		return nil
	}
	operands := &vector.Batch{Cols: args, Len: n}
	if k.outer != nil {
		operands, err = k.outer.Eval(operands)
		if err != nil {
			return err
		}
	}
	switch {
	case k.summary.keys != nil:
		return k.lookUp(operands, out)
	case k.outer != nil:
		return k.compareWithExtremes(operands, out)
	}
	for row := 0; row < n && err == nil; row++ {
		err = k.testRow(operands, row, k.summary.rows, out)
	}
	return err
}

func (k *anyKernel) testRow(operands *vector.Batch, row int, rows []*vector.Batch, out *vector.Vector) error {
	value, err := k.tester.testAll(operands.Cols, row, rows)
	out.Data[row] = value.Lane
	if value.Null {
		out.SetNull(row)
	}
	return err
}

func (k *anyKernel) lookUp(operands *vector.Batch, out *vector.Vector) (err error) {
	if k.prober == nil {
		k.prober = k.summary.keys.NewProber()
	}
	ids := k.prober.Find(operands.Cols, operands.Len)
	for row, id := range ids {
		out.Data[row] = vector.BoolLane(id != keyset.Missing)
	}
	if k.summary.withNull == nil && !slices.ContainsFunc(operands.Cols, (*vector.Vector).HasNulls) {
		return nil
	}
	// A row that is not a member may still be unknown, if it agrees with one wherever neither is NULL.
	for row := 0; row < len(ids) && err == nil; row++ {
		candidates := k.summary.withNull
		if hasNull(operands, row) {
			candidates = k.summary.rows
		} else if ids[row] != keyset.Missing || candidates == nil {
			continue
		}
		if len(operands.Cols) == 1 {
			out.SetNull(row)
		} else {
			err = k.testRow(operands, row, candidates, out)
		}
	}
	return err
}

// compareWithExtremes turns the tester round: each of the few extremes is tested against all operands.
func (k *anyKernel) compareWithExtremes(operands *vector.Batch, out *vector.Vector) error {
	extremes := k.summary.rows[0].Cols[0]
	repeated, nulls := vector.New(extremes.Type), out.EnsureNulls()
	for i := range extremes.Len() {
		if err := repeated.Fill(extremes.Value(i), operands.Len); err != nil {
			return err
		}
		outcomes, err := k.tester.expr.Eval(&vector.Batch{Cols: []*vector.Vector{operands.Cols[0], repeated}, Len: operands.Len})
		if err != nil {
			return err
		}
		for row, outcome := range outcomes.Data {
			out.Data[row] |= outcome
			nulls[row] = out.Data[row] == 0 && (nulls[row] || outcomes.IsNull(row))
		}
	}
	return nil
}
