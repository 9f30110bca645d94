package executor

import (
	"context"
	"errors"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/plan/keyset"
)

// run is the setting in which nodes open: the statement's options, and what enclosing nodes have bound. It never changes.
type run struct {
	*Options
	env   eval.Env
	scope *scope
}

func newRun(options *Options, env eval.Env) *run {
	root := &scope{}
	root.statement = root
	return (&run{Options: options, env: env}).within(env.Context, root)
}

// within returns the run of another context and scope.
func (r *run) within(ctx context.Context, s *scope) *run {
	inner := &run{Options: r.Options, env: r.env, scope: s}
	inner.env.Context, inner.env.Outer, inner.env.Subqueries = ctx, s.outer, inner
	return inner
}

// open makes a node's rows ready to be read. After an error nothing is left to close.
func (r *run) open(node plan.Node) (source, error) { return r.openFor(node, demand{limit: allRows}) }

// demand is what the reader of a node promises. An operator may ignore it.
type demand struct {
	columns []plan.Expr // if not nil, only the columns that these read are looked at
	limit   int64       // only so many rows are read, or allRows
}

// allRows is the limit of a reader that wants every row.
const allRows = -1

// wanted returns the places of the columns that the reader looks at.
func (d demand) wanted(columns []plan.Column) []int {
	read := plan.NewColumnSet(plan.ColumnsRead(d.columns...)...)
	places := make([]int, 0, len(columns))
	for place, column := range columns {
		if d.columns == nil || read[column.ID] {
			places = append(places, place)
		}
	}
	return places
}

func (r *run) openFor(node plan.Node, d demand) (source, error) {
	src, err := r.measure(node, func() (source, error) { return r.openOperator(node, d) })
	if err != nil {
		return nil, err
	}
	return r.narrowed(node, src), nil
}

func (r *run) openOperator(node plan.Node, d demand) (source, error) {
	switch node := node.(type) {
	case *plan.Scan:
		return r.openScan(node)
	case *plan.Values:
		return r.openValues(node), nil
	case *plan.Expand:
		return r.openExpand(node)
	case *plan.Filter:
		return r.openFilter(node, d)
	case *plan.Project:
		return r.openProject(node, d)
	case *plan.Join:
		return r.openJoin(node, d)
	case *plan.Aggregate:
		return r.openAggregate(node)
	case *plan.Sort:
		return r.openSort(node, d.limit)
	case *plan.DistinctOn:
		return r.openDistinctOn(node)
	case *plan.Limit:
		return r.openLimit(node)
	case *plan.SetOperation:
		return r.openSetOperation(node)
	case *plan.With:
		return r.openWith(node, d)
	case *plan.CommonScan:
		return r.openCommonScan(node)
	case *plan.Recursion:
		return r.openRecursion(node)
	case *plan.WorkScan:
		return r.openWorkScan(node)
	case *plan.Window:
		return r.openWindow(node)
	case *plan.Recognize:
		return r.openRecognize(node)
	}
	return nil, sqlerr.Internal("cannot run %T", node)
}

// available returns the most that an account could hold now.
func (r *run) available(account *memory.Account) int64 {
	return min(r.Memory.Free()+account.Held(), tooLarge-1)
}

// mayGrow charges an operator that could spill instead. It leaves the operators around it as much as it takes itself.
func (r *run) mayGrow(account *memory.Account, bytes int64) bool {
	return (bytes <= account.Held() || bytes <= r.available(account)/2) && account.TryHold(bytes)
}

// tooLarge is the footprint of what has more rows than 32 bits can number. No machine has so much.
const tooLarge = 1 << 58

func keysFootprint(keys *keyset.Set) int64 {
	if keys.Len() > keyset.MaxLen {
		return tooLarge
	}
	return keys.Footprint()
}

func rowsFootprint(rows *vector.Batch) int64 {
	if rows.Len > keyset.MaxLen {
		return tooLarge
	}
	return rows.Footprint()
}

// releasing returns src, which releases an account when it closes.
func releasing(src source, account *memory.Account) source {
	return &closing{src, func() error { account.Release(); return nil }}
}

// closeAfter closes what a failed operator had opened, and returns its error.
func closeAfter(err error, close func() error) error { return errors.Join(err, close()) }
