package analyze

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// windowStage is one pass over the rows: a pattern with the calls that read its matches, or calls that share their keys.
type windowStage struct {
	windowKeys
	pattern *plan.Recognize
	calls   []*plan.WindowCall
}

// stageFor returns the stage that computes a call over w. A call that reads no frame ignores the pattern.
func (set *windowSet) stageFor(w *window, readsFrame bool) *windowStage {
	wanted := &windowStage{windowKeys: w.windowKeys}
	if readsFrame {
		wanted.pattern = w.pattern
	}
	for _, stage := range set.stages {
		if stage.pattern == wanted.pattern && stage.sameKeys(w.windowKeys) {
			return stage
		}
	}
	set.stages = append(set.stages, wanted)
	return wanted
}

func (k windowKeys) sameKeys(other windowKeys) bool {
	return slices.EqualFunc(k.partitionBy, other.partitionBy, plan.SameExpr) &&
		slices.EqualFunc(k.orderBy, other.orderBy, func(a, b plan.OrderExpr) bool {
			return a.Direction == b.Direction && plan.SameExpr(a.Expr, b.Expr)
		})
}

func (k windowKeys) exprs() []plan.Expr {
	return append(mapSlice(k.orderBy, func(key plan.OrderExpr) plan.Expr { return key.Expr }), k.partitionBy...)
}

// covers reports whether rows that tie on k also tie on other, so that ordering by other has left them as they were.
func (k windowKeys) covers(other windowKeys) bool {
	mine := k.exprs()
	return !slices.ContainsFunc(other.exprs(), func(e plan.Expr) bool {
		return !slices.ContainsFunc(mine, func(key plan.Expr) bool { return plan.SameExpr(key, e) })
	})
}

// orderFreeAggregates give the same result for any order of their rows.
var orderFreeAggregates = []string{"count", "sum", "avg", "min", "max", "bool_and", "bool_or", "every"}

// seesTies reports whether the stage's results depend on the order of rows that tie.
func (s *windowStage) seesTies() bool {
	return s.pattern != nil || slices.ContainsFunc(s.calls, func(call *plan.WindowCall) bool {
		if call.Func == plan.WindowAggregate {
			whole := call.Frame.Start.Kind == plan.UnboundedPreceding && call.Frame.End.Kind == plan.UnboundedFollowing
			return call.Frame.Unit == plan.Rows && !whole || !slices.Contains(orderFreeAggregates, call.Aggregate.Func.Name)
		}
		return call.Func < plan.Rank || call.Func > plan.CumeDist
	})
}

// stackWindows adds a node for each stage. Ties must keep the order of the input, which an earlier stage may have
// changed: then the rows are numbered first, and put back in order for the stage that would notice.
func (s *selection) stackWindows(node plan.Node, regroup func(plan.Expr) plan.Expr) plan.Node {
	stages := s.windows.stages
	slices.SortStableFunc(stages, func(a, b *windowStage) int {
		return cmp.Or(int(vector.BoolLane(b.seesTies())-vector.BoolLane(a.seesTies())), len(a.exprs())-len(b.exprs()))
	})
	restore := make([]bool, len(stages))
	for i := 1; i < len(stages); i++ {
		restore[i] = stages[i].seesTies() && !stages[i].covers(stages[i-1].windowKeys)
	}
	place := s.column("input_order", types.Int8)
	if slices.Contains(restore, true) {
		node = numbered(node, place)
	}
	for i, stage := range stages {
		if restore[i] {
			node = &plan.Sort{Input: node, Keys: []plan.SortKey{{Column: place}}}
		}
		node = s.stageNode(node, stage, regroup)
	}
	return node
}

// numbered adds a column that numbers the rows of input from one.
func numbered(input plan.Node, number plan.Column) plan.Node {
	call := &plan.WindowCall{Func: plan.RowNumber, Frame: defaultFrame, Output: number}
	return &plan.Window{Input: input, Pass: slices.Clone(input.Columns()), Calls: []*plan.WindowCall{call}}
}

func (s *selection) stageNode(input plan.Node, stage *windowStage, regroup func(plan.Expr) plan.Expr) plan.Node {
	pass := slices.Clone(input.Columns())
	input, keys := s.partitioning(input, stage.windowKeys, regroup)
	keys.PartitionBy = distinctColumns(keys.PartitionBy)
	var node plan.Node = &plan.Window{Input: input, Partitioning: keys, Pass: pass, Calls: stage.calls}
	if pattern := stage.pattern; pattern != nil {
		pattern.Input, pattern.Partitioning, pattern.Pass, pattern.Calls = input, keys, pass, stage.calls
		node = pattern
	}
	plan.ReplaceExprs(node, regroup)
	return node
}

// partitioning makes columns of the keys.
func (a *analyzer) partitioning(input plan.Node, keys windowKeys, regroup func(plan.Expr) plan.Expr) (plan.Node, plan.Partitioning) {
	p := a.extend(input)
	column := func(e plan.Expr) plan.Column { return p.key(regroup(e)) }
	partitioning := plan.Partitioning{
		PartitionBy: mapSlice(keys.partitionBy, column),
		OrderBy: mapSlice(keys.orderBy, func(key plan.OrderExpr) plan.SortKey {
			return plan.SortKey{Column: column(key.Expr), Direction: key.Direction}
		}),
	}
	return p.node(), partitioning
}
