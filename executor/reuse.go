package executor

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// A correlated subquery, a lateral join and a recursion open the same nodes again and again. Where an input of a
// filter or a join is the same each time, it is hashed once, and each later opening is a look-up.
var reusedInputs = shortcut.Register("reused_inputs")

// reusedTable is an input that is hashed at its second opening, since one that is opened once gains nothing.
type reusedTable struct{ openings atomic.Int64 }

// hashedInput has no table if the input was too large, or failed on a row that its reader might never have reached.
type hashedInput struct{ table *joinTable }

// reuse returns the table of build if it is worth having and fits, or else nil.
func (r *run) reuse(keys *joinKeys, build *plan.Project) (*joinTable, error) {
	home := r.invariantHome(build)
	if home == nil {
		return nil, nil
	}
	reused, _ := keep(home, build, func() (*reusedTable, error) { return &reusedTable{}, nil })
	if reused.openings.Add(1) == 1 {
		return nil, nil
	}
	hashed, err := keep(home, build, func() (*hashedInput, error) {
		account := r.Memory.Account("a join")
		home.onClose(func() error { account.Release(); return nil })
		table, err := r.within(r.env.Context, home).buildIfSmall(keys, build, account)
		if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return nil, err
		}
		if table == nil {
			account.Release()
		}
		return &hashedInput{table}, nil
	})
	if err != nil {
		return nil, err
	}
	return hashed.table, nil
}

func (r *run) buildIfSmall(keys *joinKeys, build *plan.Project, account *memory.Account) (*joinTable, error) {
	rows, rest, err := r.loadBuild(keys, build, account)
	switch {
	case err != nil:
		return nil, err
	case rest != nil:
		return nil, rest.close()
	}
	return r.newJoinTable(keys, rows)
}

// probeReusedTable returns nil if neither side of a join can be reused.
func (r *run) probeReusedTable(p *joinPlan, wanted []int) (source, error) {
	if !r.scope.repeats {
		return nil, nil
	}
	if p.node.Kind == plan.InnerJoin && p.node.Limit == 0 && len(p.keys.strict) > 0 && r.invariantHome(p.build) == nil {
		straight := p
		p = prepared(r, straight, func() *joinPlan { return planJoin(straight.node, wanted, true) })
	}
	table, err := r.reuse(&p.keys, p.build)
	if err != nil || table == nil {
		return nil, err
	}
	return r.openProbe(p, table)
}

// lookUpPlan is a filter as a join of one row, that of the enclosing queries, with its input.
type lookUpPlan struct {
	keys     joinKeys
	build    *plan.Project
	residual plan.Expr
}

func planLookUp(node *plan.Filter) *lookUpPlan {
	columns := node.Input.Columns()
	input := plan.NewColumnSet(columns...)
	p := &lookUpPlan{}
	isOuter := func(read []plan.Column) bool { return len(read) > 0 && !input.HasAny(read) }
	p.keys, p.residual = splitKeys(node.Condition, isOuter,
		func(read []plan.Column) bool { return len(read) > 0 && input.HasAll(read) })
	p.keys.search = planSearch(p.residual, columns, isOuter)
	p.build = projection(node.Input, slices.Concat(p.keys.right, plan.Refs(columns)))
	return p
}

// lookUp returns the rows of a filter's input that match its keys, or a nil source, and what is left of the condition.
func (r *run) lookUp(node *plan.Filter) (source, plan.Expr, error) {
	if !r.scope.repeats {
		return nil, node.Condition, nil
	}
	p := prepared(r, node, func() *lookUpPlan { return planLookUp(node) })
	// With nothing to look up, keeping the input saves only its opening, which matters if it is small.
	if !p.keys.narrow() && r.estimateWidth(node.Input) > 1 {
		return nil, node.Condition, nil
	}
	table, err := r.reuse(&p.keys, p.build)
	if err != nil || table == nil {
		return nil, node.Condition, err
	}
	matches, ok := r.outerMatches(p, table)
	switch {
	case !ok:
		return nil, node.Condition, nil
	case len(matches) == table.rows.Len:
		return r.batchSource(table.rows), p.residual, nil
	}
	return r.newRowRange(len(matches), func() rangeReader {
		out := vector.NewBatch(table.rows.Types())
		return func(from, to int) (*vector.Batch, error) {
			out.Gather(table.rows, matches[from:to])
			return out, nil
		}
	}), p.residual, nil
}

// outerMatches returns the rows of the table that may suit the enclosing queries' row.
// It reports false for a key that fails, which is an error only if the filter gets as far as computing it.
func (r *run) outerMatches(p *lookUpPlan, table *joinTable) ([]int32, bool) {
	oneRow := &vector.Batch{Len: 1}
	list, err := eval.CompileList(p.keys.left, nil, &r.env)
	if err != nil {
		return nil, false
	}
	key, err := list.Eval(oneRow)
	if err != nil {
		return nil, false
	}
	search := r.newSearch(p.keys.search, table, nil, &r.env)
	search.start(oneRow, table.find(table.keys.NewProber(), key))
	return search.candidates(0, allCandidates), true
}
